/* Counts the distinct members of a place or label over all the inputs, for each "by". A member is
 * told by its name and by whichever of the places "around" it an input has.
 *
 * Inputs that name different places cannot be matched member by member: n1 in one may be either
 * cluster's n1 in another. So for each name, the inputs that tell most members apart decide. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"by", RL_PARAMETER_KEYS, true},
    {"of", RL_PARAMETER_TEXT, true},
    {"around", RL_PARAMETER_TEXTS, true},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    RL_EACH (input, step->inputs)
        if (!rl_step_needs(*input, RL_STRINGS(rl_step_text(step, "of")), err))
            return false;
    step->columns = rl_step_list(&plan->arena, step, "by");
    rl_step_add(step, plan, RL_STRINGS("_value"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "count each distinct %s", rl_step_text(step, "of"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings by = rl_step_list(stage->arena, step, "by");
    rl_strings around = rl_step_list(stage->arena, step, "around");
    const char *lead = rl_leading(stage, "", by);
    const char *member = rl_name(stage, rl_step_text(step, "of"));

    rl_text common = {.arena = stage->arena};
    for (size_t i = 0; i < around.count; i++) {
        bool everywhere = true;
        RL_EACH (input, step->inputs)
            everywhere = everywhere && rl_step_has(*input, around.items[i]);
        if (everywhere)
            rl_text_add(&common, "_around%zu, ", i);
    }
    rl_strings parts = {0};
    RL_EACH (input, step->inputs) {
        rl_text places = {.arena = stage->arena};
        rl_text signature = {.arena = stage->arena};
        for (size_t i = 0; i < around.count; i++) {
            bool has = rl_step_has(*input, around.items[i]);
            rl_text_add(&places, "%s AS _around%zu, ",
                        has ? rl_name(stage, around.items[i]) : "NULL", i);
            rl_text_add(&signature, "%d", has);
        }
        RL_PUSH(stage->arena, &parts,
                rl_sql(stage,
                       "SELECT %s%s%s AS _member, '%s' AS _told_by FROM %s WHERE %s IS NOT NULL",
                       lead, rl_text_get(&places), member, rl_text_get(&signature),
                       rl_relation(stage, *input), member));
    }
    return rl_sql(
        stage,
        "SELECT %1$sCAST(sum(_count) AS BIGINT) AS _value\n"
        "FROM (SELECT %1$smax(_count) AS _count\n"
        "FROM (SELECT %1$s%2$s_member, count(*) AS _count FROM (SELECT DISTINCT * FROM (%3$s))\n"
        "GROUP BY %1$s%2$s_member, _told_by)\nGROUP BY %1$s%2$s_member)%4$s",
        lead, rl_text_get(&common), rl_union_all(stage, parts), rl_group_by(stage, by));
}

const rl_step_kind rl_step_count_members = {
    .op = "count_members",
    .least_inputs = 1,
    .most_inputs = SIZE_MAX,
    .parameters = parameters,
    .effort = RL_EFFORT_SMALL,
    .derive = derive,
    .describe = describe,
    .write = write,
};
