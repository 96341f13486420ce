/* A user's own SELECT over an answer, which it knows by the name "table". Its columns are not known
 * until it runs, so it is the last step, or the input of a "read". */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"table", RL_PARAMETER_TEXT, true},
    {"sql", RL_PARAMETER_TEXT, true},
    {"dataset", RL_PARAMETER_TEXT, false}, /* the SQL rule that this is, to blame for a fault */
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)plan, (void)err;
    step->columns = (rl_strings){0};
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "run %s", rl_step_text(step, "sql"));
}

static rl_users_part users_part(rl_arena *arena, const rl_step *step) {
    const char *rule = rl_step_text(step, "dataset");
    return (rl_users_part){rule ? rl_format(arena, "SQL rule %s", rule) : "--sql", rule};
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "WITH %s AS (SELECT * FROM %s)\nSELECT * FROM (%s)",
                  rl_name(stage, rl_step_text(step, "table")), rl_input(stage, step, 0),
                  stage->engine->subquery(stage, rl_step_text(step, "sql")));
}

const rl_step_kind rl_step_sql = {
    .op = "sql",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_SMALL,
    .derive = derive,
    .describe = describe,
    .users_part = users_part,
    .write = write,
};
