#include "alarm/alert/reading.h"

#include "base/ascii.h"
#include "base/number.h"
#include "plan/question/question.h"

#include <math.h>

enum { MOST_GROUPS = 100000, MOST_KEYS = 16 };

static const int64_t least_patience_us = 60 * RL_SECOND_US;

static const rl_value *first_number(const rl_question *question) {
    RL_EACH (column, question->columns)
        if ((*column)->type == RL_ANSWER_NUMBER || (*column)->type == RL_ANSWER_COUNT)
            return *column;
    return NULL;
}

/* A level means just what it would in --having. */
static bool convert(double *out, const rl_reader *reader, const rl_catalog *catalog,
                    const rl_question *question, rl_level level) {
    if (rl_number_parse(out, rl_slice_of(level.text)))
        return true;
    if (question->sql)
        return rl_reject(reader, level.where,
                         "what --sql gives has no units, so '%s' must be a bare number",
                         level.text);
    const char *test =
        rl_format(reader->arena, "--having=%s>%s", first_number(question)->name, level.text);
    rl_strings words = rl_strings_concat(reader->arena, question->words, (rl_strings){&test, 1});
    rl_question tested;
    if (rl_question_parse(&tested, reader->arena, catalog, words, NULL, reader->err) != RL_OK)
        return rl_passes(reader, level.where, false);
    *out = tested.having.items[tested.having.count - 1]->numbers.items[0];
    return true;
}

static bool prepare(rl_alert_reading *out, rl_question *question, const rl_reader *reader,
                    const rl_alert *alert, const rl_catalog *catalog) {
    if (rl_question_parse(question, reader->arena, catalog, alert->words, NULL, reader->err) !=
        RL_OK)
        return rl_passes(reader, alert->where, false);
    if (!question->sql && question->by_time) {
        rl_reject(reader, alert->where, "an alert cannot be by time: each time would be a group");
        rl_error_hint(reader->err, "summarise the latest rows, as with --from -5m");
        return false;
    }
    if (!question->sql && !first_number(question))
        return rl_reject(reader, alert->where, "the question has no number to hold to a threshold");
    if (!convert(&out->threshold, reader, catalog, question, alert->threshold) ||
        !convert(&out->clear, reader, catalog, question, alert->clear))
        return false;
    return (alert->is_above ? out->clear <= out->threshold : out->clear >= out->threshold) ||
           rl_reject(reader, alert->clear.where, "'%s' is %s the threshold, so cannot clear it",
                     alert->clear.text, alert->is_above ? "above" : "below");
}

rl_status rl_alert_check(bool *has_range, const rl_alert *alert, const rl_inquiry *inquiry,
                         rl_error *err) {
    rl_arena arena = {0};
    rl_catalog *catalog = NULL;
    rl_question question = {0};
    *has_range = true;
    if (rl_catalog_open_store(&catalog, inquiry->store, inquiry->catalog, NULL) != RL_OK)
        return RL_OK;
    bool is_sound =
        prepare(&(rl_alert_reading){0}, &question, &(rl_reader){&arena, err}, alert, catalog);
    *has_range = is_sound && rl_question_has_range(&question);
    rl_catalog_destroy(catalog);
    rl_arena_release(&arena);
    return is_sound ? RL_OK : RL_ERR_INPUT;
}

/* A column's name as a detail's, which is none of those that an alert's events have anyway. */
static const char *key_name(rl_arena *arena, const char *name) {
    static const char *taken[] = {RL_BEFORE_KEYS, RL_AFTER_KEYS, "measure",   "value",
                                  "units",        "direction",   "threshold", "clear",
                                  "since",        "reason",      ""};
    bool is_taken = rl_strings_has((rl_strings){taken, RL_COUNT_OF(taken)}, name);
    char *key = rl_format(arena, "%.*s%s", RL_LONGEST_EVENT_NAME, name, is_taken ? "_key" : "");
    for (char *c = key; *c; c++)
        *c = (char)(rl_is_letter(*c) || rl_is_digit(*c) ? *c : '_');
    return key;
}

typedef struct collector {
    rl_alert_reading *out;
    rl_arena *arena;
} collector;

static rl_status keep_group(void *context, rl_headings fields, const rl_cell *cells,
                            rl_error *err) {
    const collector *c = context;
    rl_text keys = {.arena = c->arena};
    size_t at = fields.count, key_count = 0;
    for (size_t i = 0; i < fields.count; i++) {
        const rl_heading *field = &fields.items[i];
        if (field->is_key && ++key_count <= MOST_KEYS)
            rl_detail_add(&keys, key_name(c->arena, field->name),
                          rl_cell_words(c->arena, field, &cells[i]));
        else if (at == fields.count &&
                 (field->type == RL_TYPE_NUMBER || field->type == RL_TYPE_INTEGER))
            at = i;
    }
    if (at == fields.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the answer has no number to hold to a threshold");
    if (key_count > MOST_KEYS || c->out->groups.count == MOST_GROUPS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "an alert's answer may have %d rows and %d keys",
                       MOST_GROUPS, MOST_KEYS);
    const rl_heading *field = &fields.items[at];
    double value = field->type == RL_TYPE_NUMBER ? cells[at].number : (double)cells[at].integer;
    if (cells[at].missing || isnan(value))
        return RL_OK;
    if (!c->out->groups.count) {
        c->out->measure = rl_fitted(c->arena, rl_slice_of(field->name), RL_LONGEST_EVENT_LABEL);
        c->out->units = rl_fitted(c->arena, rl_slice_of(field->units ? field->units : ""),
                                  RL_LONGEST_EVENT_LABEL);
    }
    RL_PUSH(c->arena, &c->out->groups, {{rl_text_get(&keys), keys.length}, value});
    return RL_OK;
}

rl_status rl_alert_read(rl_alert_reading *out, rl_arena *arena, const rl_alert *alert,
                        const rl_inquiry *inquiry, rl_error *err) {
    int64_t patience_us =
        alert->interval_us > least_patience_us ? alert->interval_us : least_patience_us;
    rl_catalog *catalog = NULL;
    *out = (rl_alert_reading){.measure = "", .units = ""};
    rl_status status = rl_catalog_open_store(&catalog, inquiry->store, inquiry->catalog, err);
    if (status == RL_OK &&
        !prepare(out, &(rl_question){0}, &(rl_reader){arena, err}, alert, catalog))
        status = RL_ERR_INPUT;
    if (status == RL_OK)
        status = rl_inquire(inquiry, catalog, alert->words, patience_us, keep_group,
                            &(collector){out, arena}, err);
    rl_catalog_destroy(catalog);
    return status;
}
