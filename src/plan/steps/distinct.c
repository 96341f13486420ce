/* The distinct combinations of some columns. With "of", each combination of those columns also
 * drops the rows that it has a fuller form of, as "once" does in plan/join.h. */
#include "plan/held.h"
#include "plan/join.h"

static const rl_parameter parameters[] = {
    {"columns", RL_PARAMETER_COLUMNS, true},
    {"of", RL_PARAMETER_COLUMNS, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)err;
    step->columns = (rl_strings){0};
    rl_step_add(step, plan, rl_step_list(&plan->arena, step, "of"));
    rl_step_add(step, plan, rl_step_list(&plan->arena, step, "columns"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    const char *columns = rl_step_words(arena, step, "columns", "answer row");
    return rl_step_list(arena, step, "of").count
               ? rl_format(arena, "count each source row once for each %s", columns)
               : rl_format(arena, "list each %s", rl_step_words(arena, step, "columns", "row"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings of = rl_step_list(stage->arena, step, "of");
    const char *query =
        rl_sql(stage, "SELECT DISTINCT %s FROM %s", rl_output(stage, step, "", (rl_strings){0}),
               rl_members_of(stage, step->inputs.items[0], step->columns));
    if (!of.count)
        return query;
    return rl_fullest(stage, rl_keep(stage, step, "all", query), of,
                      rl_step_list(stage->arena, step, "columns"));
}

const rl_step_kind rl_step_distinct = {
    .op = "distinct",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_SMALL,
    .derive = derive,
    .describe = describe,
    .write = write,
};
