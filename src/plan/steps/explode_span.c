/* Puts rows in time buckets. An instant is in one; a stretch is cut into a row for each that it
 * touches. "every" is a duration, aligned to the epoch, or a period of the plan's calendar. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"every", RL_PARAMETER_TEXT, true},
    /* An instant that rounding has moved out of the plan's range counts at the range's edge. */
    {"in_range", RL_PARAMETER_FLAG, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const char *every = rl_step_text(step, "every");
    rl_period period;
    int64_t width_us = 0;
    if (!rl_period_parse(&period, every) && !(rl_duration_parse(&width_us, every) && width_us))
        return rl_step_fault(err, "'%s' is neither a duration nor a calendar period", every);
    bool is_instant = rl_step_has(step, "_time");
    if (!is_instant && !rl_has_stretch(step))
        return rl_step_fault(err, "its input has no time");
    rl_step_add(step, plan,
                is_instant ? RL_STRINGS("_bucket")
                           : RL_STRINGS("_bucket", "_bucket_end", "_from", "_to"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "%s buckets, one every %s",
                     rl_step_has(step, "_time") ? "put in" : "cut into",
                     rl_step_text(step, "every"));
}

static rl_ruler ruler_of(const rl_plan *plan, const rl_step *step) {
    const char *every = rl_step_text(step, "every");
    rl_ruler ruler = {.zone = plan->zone};
    if (!rl_period_parse(&ruler.period, every) && !rl_duration_parse(&ruler.width, every))
        ruler.width = 0;
    return ruler;
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    rows.is_ruled_in_range = rl_step_flag(step, "in_range");
    if (rows.ruler || rows.is_averaged || (rows.of_steps && rows.is_portioned) ||
        (rows.is_ruled_in_range && !rows.tick_us))
        return (rl_held){0};
    rl_ruler *ruler = RL_NEW(stage->arena, rl_ruler);
    *ruler = ruler_of(stage->plan, step);
    rows.ruler = ruler;
    return rows;
}

/* Buckets are numbered in order. RL_SQL_PERIOD goes from a time to its bucket's number, and
 * RL_SQL_PERIOD_START back. */
static const char *translate(rl_plan_stage *stage, const rl_step *step, rl_phrase way,
                             const char *x) {
    int64_t width_us = ruler_of(stage->plan, step).width;
    if (!width_us)
        return rl_say(stage, way, x, rl_string(stage, rl_step_text(step, "every")),
                      rl_string(stage, rl_plan_timezone(stage->plan)));
    const char *width = rl_integer(stage, width_us);
    return way == RL_SQL_PERIOD ? rl_say(stage, RL_SQL_FLOOR_DIVIDE, x, width)
                                : rl_sql(stage, "(%s) * %s", x, width);
}

static const char *write_instants(rl_plan_stage *stage, const rl_step *step) {
    const char *time = "_time";
    if (rl_step_flag(step, "in_range") && rl_plan_has_range(stage->plan))
        time =
            rl_sql(stage, "least(greatest(_time, %s), %s)", rl_integer(stage, stage->plan->from_us),
                   rl_integer(stage, stage->plan->to_us - 1));
    const char *index = translate(stage, step, RL_SQL_PERIOD, time);
    return rl_map(stage, step,
                  RL_STRINGS("_bucket", translate(stage, step, RL_SQL_PERIOD_START, index)));
}

static const char *with_each(rl_plan_stage *stage, const char *from, const char *first,
                             const char *last, const char *name) {
    return rl_sql(stage, "(SELECT *, %s AS %s FROM %s)",
                  rl_say(stage, RL_SQL_EACH_NUMBER, first, last), name, from);
}

/* SQL lists a row's numbers whole, heeding neither the memory limit nor a cancellation. So narrow
 * buckets are numbered in stages: by runs of a minute or more, and then within each run. */
enum { RUNS_IN_RUN = 1024 };

/* The rows of `from`, with each number of a bucket of that width that their stretch touches. */
static const char *numbered(rl_plan_stage *stage, const char *from, rl_stretch stretch,
                            int64_t width_us, const char *name) {
    const char *width = rl_integer(stage, width_us);
    const char *first = rl_say(stage, RL_SQL_FLOOR_DIVIDE, stretch.from, width);
    const char *last = rl_say(stage, RL_SQL_FLOOR_DIVIDE, rl_last_instant(stage, stretch), width);
    if (width_us < 60 * RL_SECOND_US) {
        const char *run = rl_sql(stage, "%s_run", name);
        from = numbered(stage, from, stretch, width_us * RUNS_IN_RUN, run);
        first = rl_sql(stage, "greatest(%s, %s * %d)", first, run, RUNS_IN_RUN);
        last = rl_sql(stage, "least(%s, (%s + 1) * %d - 1)", last, run, RUNS_IN_RUN);
    }
    return with_each(stage, from, first, last, name);
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    if (rl_step_has(step, "_time"))
        return write_instants(stage, step);
    rl_stretch stretch = rl_stretch_of(stage, step->inputs.items[0], "");
    const char *input = rl_input(stage, step, 0);
    int64_t width_us = ruler_of(stage->plan, step).width;
    const char *rows =
        width_us ? numbered(stage, input, stretch, width_us, "_index")
                 : with_each(stage, input, translate(stage, step, RL_SQL_PERIOD, stretch.from),
                             translate(stage, step, RL_SQL_PERIOD, rl_last_instant(stage, stretch)),
                             "_index");
    return rl_sql(
        stage,
        "SELECT %s\nFROM (SELECT *, %s AS _bucket, %s AS _bucket_end\n"
        "FROM %s)\n"
        "WHERE _index IS NULL OR _bucket < _bucket_end",
        rl_output(stage, step, "",
                  RL_STRINGS("_from", rl_sql(stage, "greatest(%s, _bucket)", stretch.from), "_to",
                             rl_sql(stage, "least(%s, _bucket_end)", stretch.to))),
        translate(stage, step, RL_SQL_PERIOD_START, "_index"),
        translate(stage, step, RL_SQL_PERIOD_START, "_index + 1"), rows);
}

const rl_step_kind rl_step_explode_span = {
    .op = "explode_span",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
