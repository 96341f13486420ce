/* A report's arguments: checking them, and putting them into questions.
 *
 * They may come from anyone. Each stays within one word that is never an option's name, and reaches
 * SQL only as a literal in a table of its own. */
#include "analysis/internal.h"
#include "plan/question/question.h"
#include "plan/step.h"
#include "sql/quote.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_COUNT_DIGITS = 6 };

static const char **value_of(const rl_report *report, const rl_analysis_parameter *parameter) {
    return &report->values[parameter - report->order.analysis->parameters.items];
}

const char *rl_argument(const rl_report *report, const char *name) {
    return *value_of(report,
                     rl_analysis_parameter_named(report->order.analysis, rl_slice_of(name)));
}

static rl_status refuse_name(rl_report *report, const char *name, rl_error *err) {
    const rl_analysis *analysis = report->order.analysis;
    rl_strings names = {0};
    RL_EACH (parameter, analysis->parameters)
        RL_PUSH(&report->arena, &names, parameter->name);
    rl_error_set(err, RL_ERR_USAGE, NULL, "%s has no parameter '%s'", analysis->name, name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "it has %s", rl_join_words(&report->arena, names, "and"));
    return RL_ERR_USAGE;
}

static rl_status take(rl_report *report, const char *name, const char *value, rl_error *err) {
    const rl_analysis_parameter *parameter =
        rl_analysis_parameter_named(report->order.analysis, rl_slice_of(name));
    if (!parameter)
        return refuse_name(report, name, err);
    const char **own = value_of(report, parameter);
    if (*own && *value && parameter->kind != RL_ARGUMENT_FILTER)
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' is given twice", name);
    if (*value)
        *own = *own ? rl_format(&report->arena, "%s,%s", *own, value) : value;
    return RL_OK;
}

static rl_status parse(rl_question *out, rl_report *report, rl_strings words, rl_error *err) {
    return rl_question_parse(out, &report->arena, report->order.catalog, words, NULL, err);
}

/* It goes into a summary, so must have none of its own, and an amount becomes its rate. */
static rl_status check_measure(const char **value, rl_report *report, const char *name,
                               rl_error *err) {
    rl_arena *arena = &report->arena;
    rl_slice units = rl_slice_of(*value);
    const char *bare = rl_copy(arena, rl_slice_cut(&units, ':'));
    rl_slice inner = rl_slice_of(bare);
    if (rl_slice_strip_start(&inner, "rate("))
        rl_slice_strip_end(&inner, ")");
    if (*bare == '-' || strpbrk(rl_copy(arena, inner), "()="))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "'%s' takes a measure, such as power or rate(bytes_read):MB/s, not '%s'",
                       name, *value);
    rl_question question;
    rl_status status = parse(&question, report, RL_STRINGS(bare), err);
    if (status != RL_OK)
        return status;
    const rl_value *column = question.columns.items[0];
    if (column->type != RL_ANSWER_NUMBER)
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' takes a measure, and %s is none", name, bare);
    if (rl_quantity_is_amount(column->quantity))
        *value = rl_format(arena, "rate(%s)%s", bare, *value + strlen(bare));
    return parse(&question, report, RL_STRINGS(*value), err);
}

static rl_status settle(rl_report *report, const rl_analysis_parameter *parameter, rl_error *err) {
    const char **value = value_of(report, parameter);
    *value = *value ? *value : parameter->fallback;
    if (!*value)
        return parameter->is_required ? rl_fail(err, RL_ERR_USAGE, NULL, "%s needs '%s'",
                                                report->order.analysis->name, parameter->name)
                                      : RL_OK;
    size_t digits = strspn(*value, "0123456789");
    if (parameter->kind == RL_ARGUMENT_COUNT &&
        ((*value)[digits] || digits > MOST_COUNT_DIGITS || strspn(*value, "0") == digits))
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' takes a number from 1 to 999999, not '%s'",
                       parameter->name, *value);
    return parameter->kind == RL_ARGUMENT_MEASURE
               ? check_measure(value, report, parameter->name, err)
               : RL_OK;
}

/* A question of nothing but the arguments finds their faults, and fixes "now". */
static rl_status read_options(rl_report *report, rl_error *err) {
    rl_strings words = {0};
    RL_PUSH(&report->arena, &words, "time");
    RL_EACH (parameter, report->order.analysis->parameters) {
        const char *value = *value_of(report, parameter);
        if (value && parameter->kind == RL_ARGUMENT_OPTION)
            RL_PUSH(&report->arena, &words,
                    rl_format(&report->arena, "--%s=%s", parameter->name, value));
        if (value && parameter->kind == RL_ARGUMENT_FILTER)
            RL_PUSH(&report->arena, &words,
                    rl_format(&report->arena, "--where=%s",
                              rl_test_of_members(&report->arena, parameter->name, value)));
    }
    rl_question question;
    rl_status status = parse(&question, report, words, err);
    report->range = (rl_time_range){question.from_us, question.to_us};
    return status;
}

rl_status rl_bind_arguments(rl_report *report, rl_error *err) {
    const rl_analysis *analysis = report->order.analysis;
    rl_strings given = report->order.arguments;
    report->values = RL_NEW_ARRAY(&report->arena, const char *, analysis->parameters.count);
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && i < given.count; i += 2)
        status = take(report, given.items[i], given.items[i + 1], err);
    for (size_t i = 0; status == RL_OK && i < analysis->parameters.count; i++)
        status = settle(report, &analysis->parameters.items[i], err);
    return status == RL_OK ? read_options(report, err) : status;
}

const char *rl_fill_word(rl_report *report, const char *word, const char *every) {
    rl_text text = {.arena = &report->arena};
    rl_slice rest = rl_slice_of(word);
    rl_slice before;
    const char *units = ""; /* a measure's follow the summary around it */
    for (rl_slice name; (name = rl_take_placeholder(&before, &rest)).data;) {
        const char *value =
            rl_slice_is(name, "every") ? every : rl_argument(report, rl_copy(&report->arena, name));
        size_t length = strcspn(value, ":");
        rl_text_append(&text, before);
        rl_text_append(&text, (rl_slice){value, length});
        units = value + length;
    }
    rl_text_append(&text, before);
    rl_text_add(&text, "%s", strchr(word, ':') ? "" : units);
    return rl_text_get(&text);
}

static void add_option(rl_report *report, rl_strings *words, const char *flag, const char *value) {
    if (!value)
        return;
    RL_PUSH(&report->arena, words, flag);
    RL_PUSH(&report->arena, words, value);
}

static const char *time_text(rl_arena *arena, int64_t time_us) {
    char text[RL_TIME_TEXT_SIZE];
    return rl_time_in_range(time_us) ? rl_format(arena, "%s", rl_time_format(text, time_us, NULL))
                                     : NULL;
}

/* Beneath a principal's tests, an answer would pass off their own part as the whole. */
rl_status rl_check_ignoring(const rl_report *report, rl_strings ignored, rl_error *err) {
    return ignored.count && rl_is_scoped(report->order.principal)
               ? rl_fail(err, RL_ERR_NO_ANSWER, NULL, RL_NEEDS_EVERY_JOB)
               : RL_OK;
}

rl_time_range rl_range_ignoring(const rl_report *report, rl_strings ignored) {
    return rl_strings_has(ignored, "job") && rl_argument(report, "job") ? report->extent
                                                                        : report->range;
}

rl_strings rl_filter_words(rl_report *report, rl_strings ignored, rl_time_range range) {
    rl_arena *arena = &report->arena;
    rl_strings words = {0};
    RL_EACH (parameter, report->order.analysis->parameters) {
        const char *value = *value_of(report, parameter);
        if (value && parameter->kind == RL_ARGUMENT_FILTER &&
            !rl_strings_has(ignored, parameter->name))
            add_option(report, &words, "--where",
                       rl_test_of_members(arena, parameter->name, value));
    }
    add_option(report, &words, "--from", time_text(arena, range.from_us));
    add_option(report, &words, "--to", time_text(arena, range.to_us));
    add_option(report, &words, "--timezone", rl_argument(report, "timezone"));
    add_option(report, &words, "--using", rl_argument(report, "using"));
    return words;
}

static const char *members_sql(rl_arena *arena, const char *list) {
    rl_strings members = {0};
    for (rl_slice rest = rl_slice_of(list); rest.data;)
        RL_PUSH(arena, &members,
                rl_sql_string(arena, rl_copy(arena, rl_slice_trim(rl_slice_cut(&rest, ',')))));
    return rl_format(arena, "[%s]", rl_join(arena, members, ", "));
}

const char *rl_arguments_sql(rl_report *report, rl_time_range range, const char *every) {
    rl_arena *arena = &report->arena;
    rl_strings columns = {0};
    RL_EACH (parameter, report->order.analysis->parameters) {
        const char *value = *value_of(report, parameter);
        if (parameter->kind == RL_ARGUMENT_COUNT ||
            (parameter->kind == RL_ARGUMENT_FILTER && parameter->is_required))
            RL_PUSH(
                arena, &columns,
                rl_format(arena, "%s AS %s",
                          parameter->kind == RL_ARGUMENT_COUNT ? value : members_sql(arena, value),
                          rl_sql_name(arena, parameter->name)));
    }
    int64_t every_us = 0;
    const char *from = time_text(arena, range.from_us);
    const char *to = time_text(arena, range.to_us);
    RL_PUSH(arena, &columns,
            rl_format(arena, "TIMESTAMPTZ '%s' AS \"from\", TIMESTAMPTZ '%s' AS \"to\"",
                      from ? from : "-infinity", to ? to : "infinity"));
    RL_PUSH(arena, &columns,
            every && rl_duration_parse(&every_us, every)
                ? rl_format(arena, "to_microseconds(%" PRId64 ") AS every", every_us)
                : "NULL::INTERVAL AS every");
    return rl_format(arena, "SELECT %s", rl_join(arena, columns, ", "));
}
