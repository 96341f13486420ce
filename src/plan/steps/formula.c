/* Arithmetic on each row. The operands a, b, c... are the columns _a, _b, _c..., and the result is
 * _value. A row with a missing operand, or whose result is not a finite number, is dropped. */
#include "meaning/formula.h"
#include "plan/held.h"
#include "plan/review.h"

#include <assert.h>

static const rl_parameter parameters[] = {
    {"formula", RL_PARAMETER_TEXT, true},
    {"gives", RL_PARAMETER_TEXT, true},     /* for the reader */
    {"amount", RL_PARAMETER_FLAG, false},   /* carry the operands' tilts through */
    {"expect", RL_PARAMETER_OBJECT, false}, /* {"_b": "cores"}: note the rows that lack it */
    {0},
};

static rl_strings operand_columns(rl_arena *arena, const rl_formula *formula, const char *suffix) {
    rl_strings columns = {0};
    RL_EACH (operand, formula->operands)
        RL_PUSH(arena, &columns, rl_format(arena, "_%s%s", operand->text, suffix));
    return columns;
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_formula formula;
    if (rl_formula_parse(&formula, &plan->arena, rl_step_text(step, "formula"), err) != RL_OK)
        return false;
    rl_strings operands = operand_columns(&plan->arena, &formula, "");
    rl_strings tilts = operand_columns(&plan->arena, &formula, "_tilt");
    RL_EACH (tilt, tilts)
        if (rl_step_flag(step, "amount") && rl_step_has(step, *tilt))
            rl_step_add(step, plan, RL_STRINGS("_tilt"));
    json_t *expected = json_object_get(step->json, "expect");
    RL_EACH_KEY (column, expected)
        if (!rl_strings_has(operands, column) || !rl_json_text(expected, column))
            return rl_step_fault(err, "'expect' gives the names of operands, and '%s' is not one",
                                 column);
    rl_step_drop(step, plan, operands);
    rl_step_drop(step, plan, tilts);
    rl_step_add(step, plan, RL_STRINGS("_value"));
    return rl_step_needs(step->inputs.items[0], operands, err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "compute %s = %s", rl_step_text(step, "gives"),
                     rl_step_text(step, "formula"));
}

/* Nothing here may raise an error, or differ between engines, at the edge of a function's domain.
 */
static const char *spell(rl_plan_stage *stage, const rl_term *term, rl_strings operands) {
    const char *left = term->left ? spell(stage, term->left, operands) : NULL;
    const char *right = term->right ? spell(stage, term->right, operands) : NULL;
    switch (term->kind) {
    case RL_TERM_NUMBER:
        return rl_number(stage, term->number);
    case RL_TERM_OPERAND:
        assert(term->operand < operands.count);
        return operands.items[term->operand];
    case RL_TERM_NEGATE:
        return rl_sql(stage, "(-%s)", left);
    case RL_TERM_DIVIDE:
        return rl_sql(stage, "(%s / nullif(%s, 0))", left, right);
    case RL_TERM_POWER:
        return rl_sql(stage, "power(%s, %d)", left, (int)term->number);
    case RL_TERM_SQRT:
        /* Of a negative number it is missing, since min() would pass over NaN. */
        return rl_sql(stage, "power(nullif(greatest(%s, -1e-300), -1e-300), 5e-1)", left);
    case RL_TERM_LN:
        return rl_sql(stage, "ln(nullif(greatest(%s, 0), 0))", left);
    case RL_TERM_ABS:
    case RL_TERM_EXP:
        return rl_sql(stage, "%s(%s)", rl_term_spelling(term->kind), left);
    case RL_TERM_MIN:
    case RL_TERM_MAX:
        /* least() and greatest() would skip a side that is missing. */
        return rl_sql(stage,
                      "CASE WHEN %1$s %3$c %2$s THEN %1$s WHEN %1$s IS NOT NULL THEN %2$s END",
                      left, right, term->kind == RL_TERM_MIN ? '<' : '>');
    default:
        return rl_sql(stage, "(%s %s %s)", left, rl_term_spelling(term->kind), right);
    }
}

/* The formula with each operand that has a tilt moved by it: `sign` is '-' for the pace at the
 * step's start, '+' for that at its end, and 0 for the operands as they are. */
static const char *evaluate(rl_plan_stage *stage, const rl_step *step, const rl_formula *formula,
                            char sign) {
    rl_strings operands = operand_columns(stage->arena, formula, "");
    RL_EACH (operand, operands) {
        const char *tilt = rl_sql(stage, "%s_tilt", *operand);
        *operand = rl_name(stage, *operand);
        if (sign && rl_step_has(step->inputs.items[0], tilt))
            *operand = rl_sql(stage, "(%s %c %s)", *operand, sign, rl_name(stage, tilt));
    }
    return spell(stage, formula->root, operands);
}

static rl_formula formula_of(rl_plan_stage *stage, const rl_step *step) {
    rl_formula formula;
    rl_status checked_by_derive =
        rl_formula_parse(&formula, stage->arena, rl_step_text(step, "formula"), NULL);
    (void)checked_by_derive;
    return formula;
}

static const char *has_operands(rl_plan_stage *stage, const rl_formula *formula) {
    return rl_present(stage, "", operand_columns(stage->arena, formula, ""));
}

static void compile(rl_plan_stage *stage, rl_calculation *out, const rl_term *term,
                    rl_positions slots) {
    static const rl_code codes[] = {[RL_TERM_NUMBER] = RL_CODE_NUMBER,
                                    [RL_TERM_OPERAND] = RL_CODE_SLOT,
                                    [RL_TERM_NEGATE] = RL_CODE_NEGATE,
                                    [RL_TERM_ADD] = RL_CODE_ADD,
                                    [RL_TERM_SUBTRACT] = RL_CODE_SUBTRACT,
                                    [RL_TERM_MULTIPLY] = RL_CODE_MULTIPLY,
                                    [RL_TERM_DIVIDE] = RL_CODE_DIVIDE,
                                    [RL_TERM_POWER] = RL_CODE_POWER,
                                    [RL_TERM_ABS] = RL_CODE_ABS,
                                    [RL_TERM_SQRT] = RL_CODE_SQRT,
                                    [RL_TERM_LN] = RL_CODE_LN,
                                    [RL_TERM_EXP] = RL_CODE_EXP,
                                    [RL_TERM_MIN] = RL_CODE_MIN,
                                    [RL_TERM_MAX] = RL_CODE_MAX};
    if (term->left)
        compile(stage, out, term->left, slots);
    if (term->right)
        compile(stage, out, term->right, slots);
    assert(term->kind != RL_TERM_OPERAND || term->operand < slots.count);
    RL_PUSH(stage->arena, out,
            {codes[term->kind], term->number,
             term->kind == RL_TERM_OPERAND ? slots.items[term->operand] : 0});
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_step_has(step, "_tilt") ? (rl_held){0} : rl_held_input(stage, step);
    rl_formula formula = formula_of(stage, step);
    rl_strings operands = operand_columns(stage->arena, &formula, "");
    rl_positions slots = {0};
    RL_EACH (operand, operands) {
        size_t slot = rl_held_slot(&rows, *operand);
        RL_PUSH(stage->arena, &slots, slot);
        rl_held_then(stage, &rows, (rl_op){RL_OP_PRESENT, .slot = slot});
    }
    rl_op op = {RL_OP_CALCULATE, .slot = rl_held_slot_for(stage, &rows, "_value")};
    compile(stage, &op.calculation, formula.root, slots);
    rl_held_then(stage, &rows, op);
    rl_held_then(stage, &rows, (rl_op){RL_OP_FINITE, .slot = op.slot});
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_formula formula = formula_of(stage, step);
    const char *tilt =
        rl_sql(stage, "coalesce((%s - %s) / 2, 0)", evaluate(stage, step, &formula, '+'),
               evaluate(stage, step, &formula, '-'));
    return rl_sql(stage, "SELECT * FROM (%s WHERE %s)\nWHERE %s",
                  rl_map(stage, step,
                         RL_STRINGS("_value", evaluate(stage, step, &formula, 0), "_tilt", tilt)),
                  has_operands(stage, &formula), rl_say(stage, RL_SQL_IS_FINITE, "_value"));
}

static bool can_fail(const rl_term *term) {
    if (!term)
        return false;
    bool is_partial = term->kind >= RL_TERM_POWER ||
                      (term->kind == RL_TERM_DIVIDE && term->right->kind != RL_TERM_NUMBER);
    return is_partial || can_fail(term->left) || can_fail(term->right);
}

static void review_operand(rl_plan_stage *stage, const rl_step *step, const char *column,
                           const char *name) {
    double lacking = *rl_ask_numbers(stage, 1,
                                     rl_sql(stage, "SELECT count(*) - count(%s) FROM %s",
                                            rl_name(stage, column), rl_input(stage, step, 0)));
    if (lacking > 0)
        rl_note(stage, "%s: %s of %s left out for having no %s", rl_step_text(step, "gives"),
                rl_counted(stage, lacking, "row"), step->subject, name);
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    json_t *expected = json_object_get(step->json, "expect");
    RL_EACH_KEY (column, expected)
        review_operand(stage, step, column, rl_json_text(expected, column));
    rl_formula formula = formula_of(stage, step);
    if (!can_fail(formula.root))
        return;
    const rl_flow *flow = rl_held_of(stage, step).flow;
    double undefined =
        flow ? rl_flow_tally(flow).lost_rows
             : *rl_ask_numbers(
                   stage, 1,
                   rl_sql(stage, "SELECT count(*) FROM %s WHERE %s AND %s IS NOT TRUE",
                          rl_input(stage, step, 0), has_operands(stage, &formula),
                          rl_say(stage, RL_SQL_IS_FINITE, evaluate(stage, step, &formula, 0))));
    if (undefined > 0)
        rl_note(stage, "%s: %s left out where the rule has no value, as on dividing by zero",
                rl_step_text(step, "gives"), rl_counted(stage, undefined, "row"));
}

const rl_step_kind rl_step_formula = {
    .op = "formula",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .review = review,
};
