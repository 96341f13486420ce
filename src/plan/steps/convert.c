/* Unit conversion: _value becomes (_value + before) * multiply / divide + after. The names of the
 * units are for the reader. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"from", RL_PARAMETER_TEXT, true},
    {"to", RL_PARAMETER_TEXT, true},
    {"before", RL_PARAMETER_NUMBER, false},
    {"multiply", RL_PARAMETER_NUMBER, false},
    {"divide", RL_PARAMETER_NUMBER, false},
    {"after", RL_PARAMETER_NUMBER, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)plan;
    const json_t *divisor = json_object_get(step->json, "divide");
    if (divisor && json_number_value(divisor) == 0)
        return rl_step_fault(err, "'divide' cannot be 0");
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "convert from %s to %s", rl_step_text(step, "from"),
                     rl_step_text(step, "to"));
}

static const char *apply(rl_plan_stage *stage, const rl_step *step, const char *value, char sign,
                         const char *parameter) {
    const json_t *number = json_object_get(step->json, parameter);
    return number ? rl_sql(stage, "(%s %c %s)", value, sign,
                           rl_number(stage, json_number_value(number)))
                  : value;
}

static const char *scale(rl_plan_stage *stage, const rl_step *step, const char *value) {
    return apply(stage, step, apply(stage, step, value, '*', "multiply"), '/', "divide");
}

static void add_instructions(rl_plan_stage *stage, rl_calculation *calculation, const rl_step *step,
                             rl_code code, const char *parameter) {
    const json_t *number = json_object_get(step->json, parameter);
    if (!number)
        return;
    RL_PUSH(stage->arena, calculation, {RL_CODE_NUMBER, .number = json_number_value(number)});
    RL_PUSH(stage->arena, calculation, {.code = code});
}

static void hold_column(rl_plan_stage *stage, rl_held *rows, const rl_step *step,
                        const char *column) {
    bool has_offsets = rl_equal(column, "_value");
    rl_op op = {RL_OP_CALCULATE, .slot = rl_held_slot(rows, column)};
    RL_PUSH(stage->arena, &op.calculation, {RL_CODE_SLOT, .slot = op.slot});
    if (has_offsets)
        add_instructions(stage, &op.calculation, step, RL_CODE_ADD, "before");
    add_instructions(stage, &op.calculation, step, RL_CODE_MULTIPLY, "multiply");
    add_instructions(stage, &op.calculation, step, RL_CODE_DIVIDE, "divide");
    if (has_offsets)
        add_instructions(stage, &op.calculation, step, RL_CODE_ADD, "after");
    rl_held_then(stage, rows, op);
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    hold_column(stage, &rows, step, "_value");
    if (rl_step_has(step, "_tilt"))
        hold_column(stage, &rows, step, "_tilt");
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *value = scale(stage, step, apply(stage, step, "_value", '+', "before"));
    return rl_map(stage, step,
                  RL_STRINGS("_value", apply(stage, step, value, '+', "after"), "_tilt",
                             scale(stage, step, "_tilt")));
}

const rl_step_kind rl_step_convert = {
    .op = "convert",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
