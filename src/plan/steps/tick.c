/* Moves each sample to the nearest multiple of its clock's interval, the later on a tie, so that
 * series on slightly different clocks can be added. */
#include "plan/held.h"

static const rl_parameter parameters[] = {{"clock", RL_PARAMETER_CLOCK, true}, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)plan;
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_time"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "move each sample to the nearest tick of %s",
                     rl_step_text(step, "clock"));
}

static int64_t tick_us(rl_plan_stage *stage, const rl_step *step) {
    rl_plan_dataset *clock = rl_plan_find_dataset(stage->plan, rl_step_text(step, "clock"));
    int64_t interval_us = stage->engine->interval_us(stage, clock);
    return interval_us ? interval_us : 1;
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    if (rl_held_is_placed(rows))
        return (rl_held){0};
    rows.tick_us = tick_us(stage, step);
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    int64_t interval_us = tick_us(stage, step);
    const char *interval = rl_integer(stage, interval_us);
    const char *shifted = rl_sql(stage, "r._time + %s", rl_integer(stage, interval_us / 2));
    return rl_map(stage, step,
                  RL_STRINGS("_time", rl_sql(stage, "%s * %s",
                                             rl_say(stage, RL_SQL_FLOOR_DIVIDE, shifted, interval),
                                             interval)));
}

const rl_step_kind rl_step_tick = {
    .op = "tick",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT,
};
