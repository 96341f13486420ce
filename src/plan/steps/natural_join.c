/* Joins on keys alone. See plan/join.h. */
#include "plan/join.h"
#include "plan/overlay.h"
#include "plan/review.h"
#include "plan/subtotals.h"

static const rl_parameter parameters[] = {RL_JOIN_PARAMETERS, {0}};

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_join_describe(arena, step, "");
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_to_join(stage, step);
    rl_stretch always = {rl_integer(stage, -RL_FOREVER), rl_integer(stage, RL_FOREVER)};
    if (rows.flow)
        rl_join_overlay(stage, step, always, NULL);
    return rl_held_joined(stage, step, rows);
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    const char *members = rl_join_members(stage, step, rl_input(stage, step, 1), keys);
    rl_keep_subtotals(stage, step, members);
    return rl_sql(stage, "SELECT %s\nFROM %s r %s (%s) m ON %s",
                  rl_output(stage, step, "r.", rl_join_columns(stage, step)),
                  rl_input(stage, step, 0), rl_join_keyword(step), members,
                  rl_same(stage, "r", "m", keys));
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    if (rl_step_flag(step, "review"))
        rl_review_keys(stage, step, rl_step_list(stage->arena, step, "on"));
}

const rl_step_kind rl_step_natural_join = {
    .op = "natural_join",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .derive = rl_join_derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .review = review,
};
