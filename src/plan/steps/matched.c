/* Drops a summary's rows that reach no member of some key, and notes how much that is. */
#include "plan/review.h"

static const rl_parameter parameters[] = {
    {"keys", RL_PARAMETER_COLUMNS, true},
    {"of", RL_PARAMETER_TEXT, true},       /* for the reader */
    {"adds_up", RL_PARAMETER_FLAG, false}, /* so the note can give a share of the whole */
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)plan;
    return !rl_step_flag(step, "adds_up") ||
           rl_step_needs(step->inputs.items[0], RL_STRINGS("_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "leave out what reaches no %s",
                     rl_join_words(arena, rl_step_list(arena, step, "keys"), "or"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "SELECT * FROM %s WHERE %s", rl_input(stage, step, 0),
                  rl_present(stage, "", rl_step_list(stage->arena, step, "keys")));
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    if (!rl_step_has(step, "_rows"))
        return;
    rl_strings keys = rl_step_list(stage->arena, step, "keys");
    const char *weight = rl_step_flag(step, "adds_up") ? "abs(_value)" : "_rows";
    rl_text query = {.arena = stage->arena};
    rl_text_add(&query, "SELECT sum(%1$s), sum(%1$s) FILTER (WHERE NOT (%2$s))", weight,
                rl_present(stage, "", keys));
    RL_EACH (key, keys)
        rl_text_add(&query, ", count(*) - count(%s)", rl_name(stage, *key));
    rl_text_add(&query, " FROM %s", rl_input(stage, step, 0));
    const double *found = rl_ask_numbers(stage, 2 + keys.count, rl_text_get(&query));
    if (found[1] == 0)
        return;

    rl_strings lacking = {0};
    for (size_t i = 0; i < keys.count; i++)
        if (found[2 + i] > 0)
            RL_PUSH(stage->arena, &lacking, keys.items[i]);
    rl_note(stage, "%s: %s left out for having no %s (see --unmatched)", rl_step_text(step, "of"),
            rl_step_flag(step, "adds_up") ? rl_percent(stage, found[1], found[0])
                                          : rl_counted(stage, found[1], "row"),
            rl_join_words(stage->arena, lacking, "or"));
}

const rl_step_kind rl_step_matched = {
    .op = "matched",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .rereads = RL_FIRST_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .review = review,
};
