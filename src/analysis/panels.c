/* From a panel to a plan: the first of its phrasings that the catalog can answer. */
#include "analysis/internal.h"
#include "sql/quote.h"

#include <string.h>

typedef struct attempt {
    rl_report *report;
    const rl_phrasing *phrasing;
    rl_strings filters;
    const char *every;
    bool *is_left_out; /* for each word */
    rl_planned *planned;
} attempt;

static bool is_optional(const char *word) {
    rl_slice rest = rl_slice_of(word);
    return rl_slice_strip_end(&rest, "?") && !strchr(word, '~');
}

static const char *word_at(const attempt *a, size_t index) {
    const char *word = a->phrasing->words.items[index];
    rl_slice bare = {word, strlen(word) - is_optional(word)};
    return rl_fill_word(a->report, rl_copy(&a->report->arena, bare), a->every);
}

/* Keeps the plan that it had if this fails. */
static rl_status plan_words(attempt *a, rl_error *err) {
    rl_report *report = a->report;
    rl_strings words = {0};
    for (size_t i = 0; i < a->phrasing->words.count; i++)
        if (!a->is_left_out[i])
            RL_PUSH(&report->arena, &words, word_at(a, i));
    words = rl_strings_concat(&report->arena, words, a->filters);
    rl_plan *plan = NULL;
    rl_status status =
        rl_plan_create(&plan, report->order.catalog, words, report->order.principal, err);
    if (status == RL_OK) {
        rl_plan_destroy(a->planned->plan);
        a->planned->plan = plan;
        a->planned->shown.words = words;
    }
    return status;
}

/* Starts with none of the optional values, and takes in each that can be answered. */
static rl_status plan_what_it_can(attempt *a, rl_error *err) {
    rl_strings words = a->phrasing->words;
    rl_status status = plan_words(a, err);
    if (status != RL_ERR_NO_ANSWER)
        return status;
    for (size_t i = 0; i < words.count; i++)
        a->is_left_out[i] = is_optional(words.items[i]);
    for (size_t i = 0; i < words.count; i++) {
        rl_error lack;
        if (!a->is_left_out[i])
            continue;
        a->is_left_out[i] = false;
        a->is_left_out[i] = plan_words(a, &lack) != RL_OK;
        if (a->is_left_out[i])
            RL_PUSH(
                &a->report->arena, &a->planned->notes,
                rl_format(&a->report->arena, "%s is left out: %s", word_at(a, i), lack.message));
    }
    return a->planned->plan || plan_words(a, NULL) == RL_OK ? RL_OK : status;
}

static bool has_buckets(const rl_phrasing *phrasing) {
    RL_EACH (word, phrasing->words) {
        rl_slice rest = rl_slice_of(*word);
        rl_slice before;
        for (rl_slice name; (name = rl_take_placeholder(&before, &rest)).data;)
            if (rl_slice_is(name, "every"))
                return true;
    }
    return false;
}

/* Runs `select` with the rows of `rows` as the table `name`. */
static const char *with(rl_arena *arena, const char *name, const char *rows, const char *select) {
    return rl_format(arena, "WITH %s AS (%s\n)\nSELECT * FROM (%s\n)", name,
                     rl_sql_without_ending(arena, rows), rl_sql_without_ending(arena, select));
}

/* One SELECT over `answer`, since that is what --sql takes. */
static const char *sql_of(const attempt *a, rl_time_range range) {
    rl_arena *arena = &a->report->arena;
    const char *first = a->phrasing->sql;
    const char *second = a->planned->shown.panel->sql;
    const char *sql = first && second ? with(arena, "answer", first, second)
                      : first         ? first
                                      : second;
    if (!sql || !strcasestr(sql, "arguments"))
        return sql;
    return with(arena, "arguments", rl_arguments_sql(a->report, range, a->planned->shown.every),
                sql);
}

static rl_status plan_phrasing(rl_planned *planned, rl_report *report, const rl_phrasing *phrasing,
                               rl_error *err) {
    rl_strings ignored = planned->shown.panel->ignores;
    rl_time_range range = rl_range_ignoring(report, ignored);
    const char *every = rl_argument(report, "every");
    attempt a = {report,
                 phrasing,
                 rl_filter_words(report, ignored, range),
                 every ? every : RL_ANY_BUCKETS,
                 RL_NEW_ARRAY(&report->arena, bool, phrasing->words.count),
                 planned};
    planned->notes = (rl_strings){0};
    rl_status status = plan_what_it_can(&a, err);
    if (status == RL_OK && has_buckets(phrasing) && !every) {
        status = rl_fit_buckets(&a.every, report, planned->plan, err);
        if (status == RL_OK)
            status = plan_words(&a, err);
    }
    if (status == RL_OK) {
        planned->shown.every = has_buckets(phrasing) ? a.every : NULL;
        planned->shown.sql = sql_of(&a, range);
    }
    return status;
}

rl_status rl_plan_panel(rl_planned *out, rl_report *report, const rl_panel *panel, rl_error *err) {
    rl_error *lack = RL_NEW(&report->arena, rl_error);
    *out = (rl_planned){.shown = {panel, .lack = lack}};
    if (rl_check_ignoring(report, panel->ignores, lack) != RL_OK)
        return RL_OK;
    RL_EACH (phrasing, panel->phrasings) {
        rl_error cause;
        rl_status status = plan_phrasing(out, report, phrasing, &cause);
        if (status == RL_OK) {
            out->shown.lack = NULL;
            return RL_OK;
        }
        rl_plan_destroy(out->plan);
        out->plan = NULL;
        if (status == RL_ERR_USAGE)
            rl_error_locate(&cause, &panel->where);
        if (status != RL_ERR_NO_ANSWER) {
            *err = cause;
            return status;
        }
        if (phrasing == panel->phrasings.items)
            *lack = cause;
    }
    return RL_OK;
}
