/* One row for each combination of "by" that has any, with a summary of _value and the number of
 * _rows behind it. */
#include "base/number.h"
#include "plan/held.h"
#include "plan/stored_totals.h"
#include "plan/subtotals.h"

static const rl_parameter parameters[] = {
    {"by", RL_PARAMETER_COLUMNS, true},
    {"summary", RL_PARAMETER_TEXT,
     true},                             /* mean, min, max, sum, count, last, or p95 and the like */
    {"of", RL_PARAMETER_COLUMN, false}, /* in place of _value */
    {"into", RL_PARAMETER_TEXT, false}, /* likewise */
    {"text", RL_PARAMETER_FLAG, false}, /* it summarises a label */
    {0},
};

static const char *column_for(const rl_step *step, const char *parameter) {
    return rl_step_text(step, parameter) ? rl_step_text(step, parameter) : "_value";
}

static const char *order_column(const rl_step *step) {
    return rl_step_has(step->inputs.items[0], "_time") ? "_time" : "_start";
}

static bool is_percentile(double *percent, const char *summary) {
    return *summary == 'p' && rl_number_parse(percent, rl_slice_of(summary + 1)) && *percent >= 0 &&
           *percent <= 100;
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const rl_step *input = step->inputs.items[0];
    const char *summary = rl_step_text(step, "summary");
    double percent = 0;
    if (!rl_strings_has(RL_STRINGS("mean", "min", "max", "sum", "count", "last"), summary) &&
        !is_percentile(&percent, summary))
        return rl_step_fault(err, "unknown summary '%s'", summary);
    step->columns = rl_step_list(&plan->arena, step, "by");
    rl_step_add(step, plan, RL_STRINGS(column_for(step, "into"), "_rows"));
    return rl_step_needs(input, RL_STRINGS(column_for(step, "of")), err) &&
           (!rl_equal(summary, "last") ||
            rl_step_needs(input, RL_STRINGS(order_column(step)), err));
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    rl_strings by = rl_step_list(arena, step, "by");
    rl_strings words = {0};
    RL_EACH (column, by) {
        bool is_time = rl_strings_has(RL_STRINGS("_time", "_bucket", "_end"), *column);
        if (is_time || **column != '_' || rl_equal(*column, "_row"))
            rl_strings_add(arena, &words,
                           is_time           ? "time"
                           : **column == '_' ? "source row"
                                             : *column);
    }
    return rl_format(arena, "take the %s %s%s", rl_step_text(step, "summary"),
                     words.count ? "for each " : "of all", rl_join_words(arena, words, "and"));
}

static const char *aggregate(rl_plan_stage *stage, const rl_step *step) {
    const char *summary = rl_step_text(step, "summary");
    const char *of = rl_name(stage, column_for(step, "of"));
    double percent = 0;
    if (is_percentile(&percent, summary))
        return rl_say(stage, RL_SQL_QUANTILE, of, rl_number(stage, percent / 100));
    /* Several rows may be last together. */
    if (rl_equal(summary, "last"))
        return rl_sql(stage, "%s(%s) FILTER (WHERE %s IS NOT DISTINCT FROM _latest)",
                      rl_step_flag(step, "text") ? "max" : "avg", of, order_column(step));
    return rl_sql(stage, "%s(%s)", rl_equal(summary, "mean") ? "avg" : summary, of);
}

/* Those of `by` that must be in the flow's key. */
static rl_strings own_columns(rl_plan_stage *stage, rl_held rows, rl_strings by) {
    rl_strings own = {0};
    RL_EACH (column, by)
        if (!rl_strings_has(rows.taken, *column) && !(rows.tick_us && rl_equal(*column, "_time")) &&
            !(rows.ruler && rl_equal(*column, "_bucket")))
            RL_PUSH(stage->arena, &own, *column);
    return own;
}

static bool has_all(rl_strings by, rl_strings columns) {
    RL_EACH (column, columns)
        if (!*column || !rl_strings_has(by, *column))
            return false;
    return true;
}

/* The mean of each series in each tick is left to the fold. So is a sum over no more than one
 * series, which changes nothing. */
static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_strings by = rl_step_list(stage->arena, step, "by");
    if (!rl_strings_has(by, "_time") || rl_step_text(step, "of") || rl_step_text(step, "into"))
        return (rl_held){0};
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    if (!rows.tick_us || !has_all(by, rows.taken) ||
        !rl_equal(rl_step_text(step, "summary"), rows.is_averaged ? "sum" : "mean"))
        return (rl_held){0};
    if (rows.is_averaged)
        return has_all(by, rows.key) ? rows : (rl_held){0};

    rl_strings on = {0};
    RL_EACH (part, rows.on)
        RL_PUSH(stage->arena, &on, rows.key.items[*part]);
    rl_strings own = own_columns(stage, rows, by);
    rl_positions parts = rl_held_parts(stage, &rows, own);
    if (!has_all(own, on))
        return (rl_held){0};
    rows.flow = rl_flow_regroup(rows.flow, parts);
    rows.key = own;
    rows.on = rl_held_parts(stage, &rows, on);
    rows.is_averaged = true;
    return rows;
}

/* A relation with the kernels' partial totals, or NULL if they cannot make them. */
static const char *fold(rl_plan_stage *stage, const rl_step *step, rl_strings by) {
    const char *of = column_for(step, "of");
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    rl_strings own = own_columns(stage, rows, by);
    bool is_bounded = rows.is_clipped || rows.is_ruled_in_range;
    rl_fold fold = {.slot = rl_held_slot(&rows, of),
                    .by = rl_held_parts(stage, &rows, own),
                    .overlay = rows.overlay,
                    .on = rows.on,
                    .takes_share = rows.takes_share,
                    .of_steps = rows.of_steps,
                    .from = is_bounded ? stage->plan->from_us : -RL_FOREVER,
                    .to = is_bounded ? stage->plan->to_us : RL_FOREVER,
                    .is_amount = rows.is_amount,
                    .tilt_slot = rows.tilt_slot,
                    .takes_seconds = rows.takes_seconds,
                    .ruler = rows.ruler,
                    .tick = rows.tick_us,
                    .is_by_tick = rows.tick_us && rl_strings_has(by, "_time")};
    fold.flow = rows.flow;
    if (!rows.flow || (rows.is_portioned && !rl_equal(of, "_value")) ||
        (rows.tick_us && !rows.is_averaged))
        return NULL;
    const rl_results *totals = rl_fold_run(&fold);
    rl_strings names = rl_strings_concat(
        stage->arena, rl_strings_concat(stage->arena, own, rows.taken),
        RL_STRINGS(fold.is_by_tick ? "_time" : NULL, fold.ruler ? "_bucket" : NULL, "_rows",
                   "_count", "_sum", "_min", "_max"));
    return totals ? rl_held_results(stage, totals, names) : NULL;
}

static const char *of_totals(const char *summary) {
    static const char *const forms[][2] = {{"mean", "sum(_sum) / nullif(sum(_count), 0)"},
                                           {"sum", "sum(_sum)"},
                                           {"count", "CAST(sum(_count) AS BIGINT)"},
                                           {"min", "min(_min)"},
                                           {"max", "max(_max)"}};
    for (size_t i = 0; i < RL_COUNT_OF(forms); i++)
        if (rl_equal(forms[i][0], summary))
            return forms[i][1];
    return NULL;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings by = rl_step_list(stage->arena, step, "by");
    const char *combined = of_totals(rl_step_text(step, "summary"));
    const char *totals = rl_subtotals_of(stage, step->inputs.items[0]);
    if (!totals && rl_combines_totals(step))
        totals = rl_stored_totals(stage, step->inputs.items[0]);
    if (rl_held_of(stage, step).flow)
        stage->kernels->steps[step->index].is_emitted = true;
    else if (!totals && combined)
        totals = fold(stage, step, by);
    const char *from = totals ? totals : rl_input(stage, step, 0);
    if (rl_equal(rl_step_text(step, "summary"), "last"))
        from = rl_sql(stage, "(SELECT *, max(%s) OVER (%s) AS _latest FROM %s)", order_column(step),
                      rl_partition_by(stage, by), from);
    const char *rows = totals || rl_step_has(step->inputs.items[0], "_rows")
                           ? "CAST(sum(_rows) AS BIGINT)"
                           : "count(*)";
    return rl_sql(stage, "SELECT %s FROM %s r%s HAVING count(*) > 0",
                  rl_output(stage, step, "",
                            RL_STRINGS(column_for(step, "into"),
                                       totals ? combined : aggregate(stage, step), "_rows", rows)),
                  from, rl_group_by(stage, by));
}

const rl_step_kind rl_step_summary = {
    .op = "summary",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
