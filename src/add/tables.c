/* An unknown table: whether it is one at all, whether it is long or wide, and what it means. */
#include "add/adder.h"

#include "add/guess/shape.h"
#include "base/number.h"
#include "format/spelling.h"

#include <string.h>

enum { ROWS_SAMPLED = 20000, ROWS_OF_A_METRIC = 3000, MOST_COLUMNS = 5000 };

static const char no_table[] = "neither a table nor of a format that racklens knows";

typedef struct study {
    rl_adder *adder;
    const rl_group *group;
    rl_sampling sampling;
    rl_arena scratch;
} study;

static bool is_data(const char *name) {
    double number = 0;
    int64_t time_us = 0;
    return rl_number_parse(&number, rl_slice_of(name)) || strchr(name, '=') ||
           rl_time_parse(&time_us, rl_slice_of(name), NULL, RL_EPOCH_BY_SIZE) ||
           rl_date_spelling(rl_slice_of(name)).is_valid;
}

rl_status rl_check_header(rl_strings names, rl_error *err) {
    size_t data = 0;
    RL_EACH (name, names)
        data += is_data(*name);
    if (names.count < 2)
        return rl_fail(err, RL_ERR_INPUT, NULL, no_table);
    if (data * 4 <= names.count)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "it may be a table, but has no header");
    rl_error_hint(err, "for sacct's output, write a dataset with 'format: sacct' and its 'fields'");
    return RL_ERR_INPUT;
}

static void suggest(rl_table_proposal *out, const study *s, rl_yaml_entry setting,
                    const char *advice) {
    setting.is_off = true;
    RL_PUSH(s->adder->arena, &out->settings, setting);
    RL_PUSH(s->adder->arena, &out->advice, advice);
}

static void guess_sample(rl_table_proposal *out, study *s, rl_sample *sample) {
    rl_arena *arena = s->adder->arena;
    if (sample->names.count > MOST_COLUMNS)
        return;
    if (rl_equal(s->sampling.format, "csv") && !rl_sample_respell(sample, &s->scratch))
        suggest(out, s,
                (rl_yaml_entry){"decimal", "comma", .remark = "or point: 1,250 could be either"},
                "numbers such as 1,250 could be read two ways: set 'decimal'");
    RL_EACH (name, sample->names)
        *name = rl_copy(arena, rl_slice_of(*name));
    out->guess = rl_guess_table(arena, &s->adder->catalog->dictionary, sample, s->group->title,
                                s->group->names_hosts);
}

/* Fills `out` if the table is long or wide. A fault in its rows is known from the flat sample. */
static void reshape(rl_table_proposal *out, study *s, const rl_sample *flat) {
    rl_arena *arena = s->adder->arena;
    rl_strings pair = rl_find_long(arena, flat);
    const char *pattern = !pair.count && rl_equal(s->sampling.format, "csv")
                              ? rl_find_wide(arena, &s->adder->catalog->dictionary, flat->names)
                              : NULL;
    rl_sampling sampling = s->sampling;
    rl_setting wide = {"wide", {&pattern, 1}};
    if (pair.count) {
        RL_PUSH(arena, &out->settings,
                {"long", rl_yaml_list(arena, pair), .remark = "guess: a row for each metric"});
        sampling.each = pair.items[0];
        sampling.most_rows = ROWS_OF_A_METRIC;
    } else if (pattern) {
        RL_PUSH(arena, &out->settings,
                {"wide", rl_yaml_text(arena, pattern),
                 .remark = "guess: a column for each node and metric"});
        sampling.settings = (rl_settings){&wide, 1};
    } else {
        return;
    }
    rl_sample sample;
    if (rl_sample_file(&sample, &s->scratch, s->adder, &sampling, &(rl_error){0}) != RL_OK &&
        !sample.cells.count)
        return;
    if (pair.count)
        sample = rl_spread_long(&s->scratch, &sample);
    guess_sample(out, s, &sample);
}

static rl_status propose(rl_table_proposal *out, study *s, rl_error *err) {
    rl_sample sample;
    rl_error fault = {0};
    bool is_faulty = rl_sample_file(&sample, &s->scratch, s->adder, &s->sampling, &fault) != RL_OK;
    const char *cause = rl_reason_of(&s->scratch, &fault);
    if (!sample.cells.count && !is_faulty)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s, or a header with no rows", no_table);
    rl_table_proposal reshaped = {0};
    reshape(&reshaped, s, &sample);
    guess_sample(out, s, &sample);
    /* Beside `sensor`, a `value` may be one quantity, which the file's name gives. */
    if (reshaped.guess.has_measures || (reshaped.guess.has_time && !out->guess.has_measures))
        *out = reshaped;
    if (!out->guess.columns.count)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "more than %d columns, in no pattern of nodes and metrics", MOST_COLUMNS);
    if (!is_faulty)
        return RL_OK;
    /* Prose has commas too. */
    if (out->guess.used_count < 2)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s",
                       rl_equal(s->sampling.format, "csv") ? no_table : cause);
    suggest(
        out, s, (rl_yaml_entry){"on_error", "skip", .remark = "to pass over bad rows"},
        rl_format(s->adder->arena, "%s has a fault: %s", rl_path_name(s->sampling.path), cause));
    return RL_OK;
}

rl_status rl_propose_table(rl_table_proposal *out, rl_adder *adder, const rl_group *group,
                           rl_error *err) {
    const rl_loose_file *largest = group->files.items[0];
    RL_EACH (file, group->files)
        largest = (*file)->size > largest->size ? *file : largest;
    study s = {adder, group, {group->kind.format, largest->path, {0}, ROWS_SAMPLED, NULL}, {0}};
    *out = (rl_table_proposal){0};
    rl_status status = propose(out, &s, err);
    rl_arena_release(&s.scratch);
    return status;
}
