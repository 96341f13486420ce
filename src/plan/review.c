#include "plan/review.h"

#include "base/number.h"
#include "plan/overlay.h"

#include <math.h>
#include <stdlib.h>

double rl_number_in(const char *cell) {
    double number = 0;
    return cell && rl_number_parse(&number, rl_slice_of(cell)) ? number : 0;
}

const double *rl_ask_numbers(rl_plan_stage *stage, size_t count, const char *query) {
    const char **cells = stage->engine->ask(stage, count, query);
    double *numbers = RL_NEW_ARRAY(stage->arena, double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = rl_number_in(cells[i]);
    return numbers;
}

void rl_note(rl_plan_stage *stage, const char *format, ...) {
    va_list args;
    va_start(args, format);
    stage->engine->note(stage, rl_vformat(stage->arena, format, args));
    va_end(args);
}

static const char *grouped(rl_plan_stage *stage, long long count) {
    return count < 1000 ? rl_sql(stage, "%lld", count)
                        : rl_sql(stage, "%s,%03lld", grouped(stage, count / 1000), count % 1000);
}

const char *rl_counted(rl_plan_stage *stage, double count, const char *noun) {
    const char *digits = grouped(stage, llround(count));
    return *noun ? rl_sql(stage, "%s %s%s", digits, noun, count == 1 ? "" : "s") : digits;
}

const char *rl_percent(rl_plan_stage *stage, double part, double whole) {
    long tenths = lround(fmax(-1e6, fmin(1e6, 1000 * part / whole)));
    if (tenths == 0 && part != 0)
        return "under 0.1%";
    if (tenths == 1000 && part < whole)
        return "over 99.9%";
    return tenths % 10 ? rl_sql(stage, "%ld.%ld%%", tenths / 10, labs(tenths % 10))
                       : rl_sql(stage, "%ld%%", tenths / 10);
}

const char *rl_duration(rl_plan_stage *stage, double duration_us) {
    const double second = RL_SECOND_US;
    double rounded = duration_us > 60 * second ? round(duration_us / second) * second : duration_us;
    return rl_duration_format(rl_arena_alloc(stage->arena, RL_TIME_TEXT_SIZE, 1),
                              llround(fmin(rounded, (double)RL_FOREVER)));
}

const char *rl_in_range(rl_plan_stage *stage, rl_stretch stretch) {
    return rl_sql(stage, "%s < %s AND %s > %s", stretch.from, rl_integer(stage, stage->plan->to_us),
                  stretch.to, rl_integer(stage, stage->plan->from_us));
}

/* The ways in which two spellings of one name differ, each with how to remove the difference.
 * They add up: the second is tried on names that have been through the first. */
static const struct {
    const char *cause, *pattern, *replacement;
} spellings[] = {
    {"a domain suffix", "[.:][A-Za-z].*$|:[0-9]+$", ""},
    {"zero padding", "(^|[^0-9])0+([0-9])", "\\1\\2"},
    {"case or blanks", "\\s+", ""},
};

static const char *respell(rl_plan_stage *stage, const char *name, size_t last) {
    for (size_t i = 0; i <= last; i++)
        name = rl_replace_all(stage, name, spellings[i].pattern, spellings[i].replacement);
    return last + 1 == RL_COUNT_OF(spellings) ? rl_sql(stage, "lower(%s)", name) : name;
}

/* Gives the cause, with an example, if some of the names in `lost` are in `other` respelled. */
static const char *find_respelling(rl_plan_stage *stage, const char *lost, const char *other) {
    const char *cause = NULL;
    /* From the last, since names that it cannot match, none can. */
    for (size_t i = RL_COUNT_OF(spellings); i-- > 0;) {
        const char **pair = stage->engine->ask(
            stage, 2,
            rl_sql(stage,
                   "SELECT a.k, b.k FROM (%s) a JOIN (%s) b ON %s = %s ORDER BY 1, 2 LIMIT 1", lost,
                   other, respell(stage, "a.k", i), respell(stage, "b.k", i)));
        if (!pair[0] || !pair[1])
            break;
        cause = rl_sql(stage, "the names differ by %s ('%s' and '%s')", spellings[i].cause, pair[0],
                       pair[1]);
    }
    return cause;
}

static void review_key(rl_plan_stage *stage, const rl_step *step, const char *key) {
    const char *names[2];
    for (size_t side = 0; side < 2; side++)
        names[side] = rl_sql(stage, "SELECT DISTINCT %1$s AS k FROM %2$s WHERE %1$s IS NOT NULL",
                             rl_name(stage, key),
                             side ? rl_link_members(stage, step, key)
                                  : rl_members_of(stage, step->inputs.items[0], RL_STRINGS(key)));
    const char **found = stage->engine->ask(
        stage, 4,
        rl_sql(stage,
               "SELECT count(a.k), count(a.k) FILTER (WHERE b.k IS NULL),\n"
               "min(a.k) FILTER (WHERE b.k IS NULL), min(b.k) FILTER (WHERE a.k IS NULL)\n"
               "FROM (%s) a FULL JOIN (%s) b ON a.k = b.k",
               names[0], names[1]));
    double all = rl_number_in(found[0]);
    double lost = rl_number_in(found[1]);
    if (lost == 0)
        return;
    const char *cause =
        found[3] ? find_respelling(stage, rl_sql(stage, "%s EXCEPT %s", names[0], names[1]),
                                   rl_sql(stage, "%s EXCEPT %s", names[1], names[0]))
                 : NULL;
    /* A node that ran no job is nothing to remark on, unless none did. */
    const rl_step *link = step->inputs.items[1];
    bool needs_span = rl_step_flag(step, "divide") && !rl_has_time(step->inputs.items[0]) &&
                      rl_step_has(step, "_start");
    if (!cause && rl_has_stretch(link) && !needs_span && (lost < all || !found[3]))
        return;
    if (!cause && lost == all && found[3])
        cause = rl_sql(stage, "its names look like '%s'", found[3]);
    rl_note(stage, "%s of %s in %s, such as '%s', %s not in %s%s%s", rl_counted(stage, lost, ""),
            rl_counted(stage, all, key), step->subject, found[2], lost == 1 ? "is" : "are",
            link->subject, cause ? ": " : "", cause ? cause : "");
}

void rl_review_keys(rl_plan_stage *stage, const rl_step *step, rl_strings keys) {
    if (rl_equal(step->subject, step->inputs.items[1]->subject))
        return;
    RL_EACH (key, keys)
        if (**key != '_')
            review_key(stage, step, *key);
}

static const char *range_words(rl_plan_stage *stage, const double *range) {
    char first[RL_TIME_TEXT_SIZE];
    char last[RL_TIME_TEXT_SIZE];
    return rl_sql(stage, "%s to %s", rl_time_format(first, llround(range[0]), NULL),
                  rl_time_format(last, llround(range[1]), NULL));
}

void rl_review_times(rl_plan_stage *stage, const char *left_name, const char *left_query,
                     const char *right_name, const char *right_query) {
    const double *left = rl_ask_numbers(stage, 2, left_query);
    const double *right = rl_ask_numbers(stage, 2, right_query);
    if ((left[0] == 0 && left[1] == 0) || (right[0] == 0 && right[1] == 0))
        return;
    double overlap = fmin(left[1], right[1]) - fmax(left[0], right[0]);
    if (overlap >= 0 && 2 * overlap >= fmin(left[1] - left[0], right[1] - right[0]))
        return;
    rl_note(stage, "the times of %s (%s) and %s (%s) %s: check each one's timezone and units",
            left_name, range_words(stage, left), right_name, range_words(stage, right),
            overlap <= 0 ? "do not overlap" : "hardly overlap");
}

static rl_op_tally count_gaps(rl_plan_stage *stage, const rl_step *step, int64_t window_us) {
    const rl_flow *flow = rl_held_of(stage, step).flow;
    if (flow)
        return rl_flow_tally(flow);
    const double *found = rl_ask_numbers(
        stage, 3,
        rl_sql(
            stage,
            "SELECT count(*) FILTER (WHERE _gap), sum(_length) FILTER (WHERE _gap), sum(_length)\n"
            "FROM (SELECT _end - _start >= %s AS _gap, least(_end, %s) - greatest(_start, %s) AS "
            "_length\n"
            "FROM %s) WHERE _length > 0",
            rl_integer(stage, window_us), rl_integer(stage, stage->plan->to_us),
            rl_integer(stage, stage->plan->from_us), rl_helper(stage, step, "pairs")));
    return (rl_op_tally){.lost_rows = found[0], .lost_time = found[1], .time = found[2]};
}

void rl_review_gaps(rl_plan_stage *stage, const rl_step *step) {
    int64_t window_us = rl_window_us(stage, rl_step_text(step, "clock"));
    rl_op_tally gaps = count_gaps(stage, step, window_us);
    if (gaps.lost_rows > 0)
        rl_note(stage, "%s: %s of %s or more, %s of its series' time, %s no rate or amount",
                step->subject, rl_counted(stage, gaps.lost_rows, "gap"),
                rl_duration(stage, (double)window_us), rl_percent(stage, gaps.lost_time, gaps.time),
                gaps.lost_rows == 1 ? "gives" : "give");
}
