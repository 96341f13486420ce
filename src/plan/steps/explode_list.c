/* A row for each member of a list. A row whose list is empty stays, with no member. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"list", RL_PARAMETER_COLUMN, true},
    {"into", RL_PARAMETER_TEXT, true},
    {"divide", RL_PARAMETER_TEXTS, false}, /* columns split equally; one that is new starts at 1 */
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)err;
    rl_step_add(step, plan, RL_STRINGS(rl_step_text(step, "into")));
    rl_step_add(step, plan, rl_step_list(&plan->arena, step, "divide"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "explode the list into a row for each %s%s", rl_step_text(step, "into"),
                     rl_step_list(arena, step, "divide").count ? ", dividing equally" : "");
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings divided = rl_step_list(stage->arena, step, "divide");
    rl_strings computed = {0};
    RL_PUSH(stage->arena, &computed, rl_step_text(step, "into"));
    RL_PUSH(stage->arena, &computed, rl_say(stage, RL_SQL_EACH_MEMBER, "_members"));
    RL_EACH (column, divided) {
        bool is_new = !rl_step_has(step->inputs.items[0], *column);
        RL_PUSH(stage->arena, &computed, *column);
        RL_PUSH(stage->arena, &computed,
                rl_sql(stage, "%s / greatest(%s, 1)", is_new ? "1e0" : rl_name(stage, *column),
                       rl_say(stage, RL_SQL_LENGTH, "_members")));
    }
    return rl_sql(stage, "SELECT %s\nFROM (SELECT *, %s AS _members FROM %s)",
                  rl_output(stage, step, "", computed),
                  rl_say(stage, RL_SQL_MEMBERS, rl_name(stage, rl_step_text(step, "list"))),
                  rl_input(stage, step, 0));
}

const rl_step_kind rl_step_explode_list = {
    .op = "explode_list",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
};
