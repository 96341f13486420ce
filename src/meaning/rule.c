/* Each term keeps the units that it was written in for as long as it can, offset included. Two
 * readings in degC are subtracted as they are, which cancels the offset and rounds nothing; a
 * reading moves to an absolute scale only when it is multiplied by another quantity. */
#include "meaning/rule.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_BASE_POWER = 100 };

typedef struct quantity {
    const char *arithmetic; /* NULL after a failure */
    const char *written;    /* for messages */
    rl_unit unit;
    bool is_reading; /* a temperature on a scale, not a difference of two */
    bool is_constant;
    double constant;
} quantity;

typedef struct compiler {
    rl_arena *arena;
    const rl_dictionary *dictionary;
    const rl_dimension *target;
    const rl_formula *formula;
    rl_error *err;
} compiler;

static quantity compile(const compiler *c, const rl_term *term);

static bool holds_readings(const rl_dimension *dimension) {
    return rl_unit_is_temperature(dimension->unit) && !dimension->difference;
}

static const char *number(const compiler *c, double x) {
    return rl_number_format(rl_arena_alloc(c->arena, RL_NUMBER_TEXT_SIZE, 1), x);
}

static const char *apply(const compiler *c, const char *left, char sign, double right,
                         double neutral) {
    return right == neutral ? left
                            : rl_format(c->arena, "(%s %c %s)", left, sign, number(c, right));
}

static quantity convert(const compiler *c, quantity q, rl_unit to) {
    rl_conversion conversion = rl_conversion_between(q.unit, to);
    q.arithmetic = apply(c, q.arithmetic, '+', conversion.before, 0);
    q.arithmetic = apply(c, q.arithmetic, '*', conversion.multiply, 1);
    q.arithmetic = apply(c, q.arithmetic, '/', conversion.divide, 1);
    q.arithmetic = apply(c, q.arithmetic, '+', conversion.after, 0);
    q.constant = rl_conversion_apply(conversion, q.constant);
    q.unit = to;
    return q;
}

/* A constant such as {5 degC} is a difference, unless its context made it a reading. */
static quantity settle(quantity q, bool is_reading) {
    if (q.is_constant && rl_unit_is_temperature(q.unit)) {
        q.is_reading = is_reading;
        q.unit.offset = is_reading ? q.unit.offset : 0;
    }
    return q;
}

static quantity from_zero(const compiler *c, quantity q) {
    q = settle(q, false);
    rl_unit absolute = q.unit;
    absolute.offset = 0;
    return convert(c, q, absolute);
}

static quantity combine(const compiler *c, rl_term_kind kind, quantity left, quantity right,
                        rl_unit unit) {
    const char *sign = rl_term_spelling(kind);
    if (kind >= RL_TERM_MIN)
        return (quantity){
            rl_format(c->arena, "%s(%s, %s)", sign, left.arithmetic, right.arithmetic),
            rl_format(c->arena, "%s(%s, %s)", sign, left.written, right.written), unit,
            .is_reading = left.is_reading};
    return (quantity){rl_format(c->arena, "(%s %s %s)", left.arithmetic, sign, right.arithmetic),
                      rl_format(c->arena, "(%s %s %s)", left.written, sign, right.written), unit,
                      .is_reading = false};
}

static quantity compile_operand(const compiler *c, size_t index) {
    const rl_operand *operand = &c->formula->operands.items[index];
    const rl_dimension *dimension = rl_dictionary_need(c->dictionary, operand->name, c->err);
    if (!dimension)
        return (quantity){0};
    if (!rl_is_measure(dimension) || (operand->is_rate && dimension->kind != RL_KIND_AMOUNT)) {
        rl_error_set(c->err, RL_ERR_INPUT, NULL,
                     "'%s' means nothing in a formula: %s is of kind %s", operand->text,
                     dimension->name, rl_kind_names[dimension->kind]);
        return (quantity){0};
    }
    RL_EACH (binding, operand->bindings) {
        const rl_dimension *key = rl_dictionary_need(c->dictionary, binding->dimension, c->err);
        if (key && !rl_is_key(key))
            rl_error_set(c->err, RL_ERR_INPUT, NULL, "%s in '%s' is not a place or a label",
                         key->name, operand->text);
        if (!key || !rl_is_key(key))
            return (quantity){0};
    }
    return (quantity){rl_format(c->arena, "%c", (char)('a' + index)), operand->text,
                      operand->is_rate ? rl_unit_product(dimension->unit, RL_UNIT_SECOND, -1)
                                       : dimension->unit,
                      .is_reading = holds_readings(dimension)};
}

static quantity compile_number(const compiler *c, const rl_term *term) {
    const char *digits = number(c, term->number);
    quantity q = {term->number < 0 ? rl_format(c->arena, "(%s)", digits) : digits, digits,
                  RL_UNIT_ONE, .is_constant = true, .constant = term->number};
    if (!term->units)
        return q;
    q.written = rl_format(c->arena, "{%s %s}", digits, term->units);
    bool known = rl_unit_parse(&q.unit, c->dictionary->units, term->units, c->err) == RL_OK;
    return known ? q : (quantity){0};
}

static bool is_plain_zero(quantity q) {
    return q.is_constant && q.constant == 0 && rl_unit_converts(q.unit, RL_UNIT_ONE);
}

/* Sums, differences, min and max: both sides in the left one's scale. */
static quantity compile_like(const compiler *c, rl_term_kind kind, quantity left, quantity right) {
    bool compares = kind >= RL_TERM_MIN;
    if (compares && is_plain_zero(right))
        right.unit = left.unit; /* max(x, 0) needs no units */
    else if (compares && is_plain_zero(left))
        left.unit = right.unit;
    if (!rl_unit_converts(left.unit, right.unit)) {
        rl_error_set(c->err, RL_ERR_INPUT, NULL, "the units of %s and %s do not fit each other",
                     left.written, right.written);
        rl_error_hint(c->err, "a constant with units goes in braces, as in {20 W}");
        return (quantity){0};
    }
    /* In `t - {20 degC}` the constant is a reading if the rule gives a difference, and the other
     * way about. */
    bool other_reads = left.is_reading || right.is_reading;
    bool constant_reads = compares ? other_reads : other_reads != holds_readings(c->target);
    left = settle(left, constant_reads);
    right = settle(right, constant_reads);

    rl_unit unit = left.unit;
    if (compares)
        return combine(c, kind, left, convert(c, right, unit), unit);
    rl_unit scaled = unit;
    scaled.offset = right.unit.offset;
    unit.offset += kind == RL_TERM_ADD ? scaled.offset : -scaled.offset;
    quantity sum = combine(c, kind, left, convert(c, right, scaled), unit);
    sum.is_reading = kind == RL_TERM_ADD ? left.is_reading || right.is_reading
                                         : left.is_reading && !right.is_reading;
    return sum;
}

static bool is_plain_factor(quantity q) {
    return q.is_constant && q.constant != 0 && rl_unit_equal(q.unit, RL_UNIT_ONE);
}

static quantity compile_product(const compiler *c, rl_term_kind kind, quantity left,
                                quantity right) {
    int power = kind == RL_TERM_MULTIPLY ? 1 : -1;
    /* A plain factor scales the offset too, so that (a + b) / 2 is a reading again. */
    bool scales_left = is_plain_factor(right) && !left.is_constant;
    if (scales_left || (power == 1 && is_plain_factor(left) && !right.is_constant)) {
        quantity scaled = scales_left ? left : right;
        double factor = scales_left ? right.constant : left.constant;
        scaled.unit.offset *= pow(factor, power);
        quantity product = combine(c, kind, left, right, scaled.unit);
        product.is_reading = scaled.is_reading;
        return product;
    }
    left = from_zero(c, left);
    right = from_zero(c, right);
    return combine(c, kind, left, right, rl_unit_product(left.unit, right.unit, power));
}

static bool halve_powers(rl_unit *unit) {
    bool even = true;
    unit->scale = sqrt(unit->scale);
    for (int i = 0; i < RL_MAX_BASE_UNITS; i++) {
        even = even && unit->powers[i] % 2 == 0;
        unit->powers[i] /= 2;
    }
    return even;
}

static quantity compile_unary(const compiler *c, const rl_term *term, quantity inner) {
    const char *name = rl_term_spelling(term->kind);
    quantity q = from_zero(c, inner);
    if (term->kind == RL_TERM_POWER)
        return (quantity){rl_format(c->arena, "(%s ^ %d)", q.arithmetic, (int)term->number),
                          rl_format(c->arena, "%s^%d", q.written, (int)term->number),
                          rl_unit_product(RL_UNIT_ONE, q.unit, (int)term->number), .constant = 0};

    bool fits = term->kind != RL_TERM_SQRT || halve_powers(&q.unit);
    if (term->kind == RL_TERM_LN || term->kind == RL_TERM_EXP) {
        fits = rl_unit_converts(q.unit, RL_UNIT_ONE);
        q = fits ? convert(c, q, RL_UNIT_ONE) : q;
    }
    if (!fits) {
        rl_error_set(c->err, RL_ERR_INPUT, NULL, "the units of %s have no %s", q.written, name);
        return (quantity){0};
    }
    return (quantity){rl_format(c->arena, "(%s(%s))", name, q.arithmetic),
                      rl_format(c->arena, "%s(%s)", name, q.written), q.unit, .constant = 0};
}

static quantity compile_term(const compiler *c, const rl_term *term) {
    if (term->kind == RL_TERM_NUMBER)
        return compile_number(c, term);
    if (term->kind == RL_TERM_OPERAND)
        return compile_operand(c, term->operand);
    quantity left = compile(c, term->left);
    if (!left.arithmetic || !term->right)
        return left.arithmetic ? compile_unary(c, term, left) : left;
    quantity right = compile(c, term->right);
    if (!right.arithmetic)
        return right;
    if (term->kind == RL_TERM_MULTIPLY || term->kind == RL_TERM_DIVIDE)
        return compile_product(c, term->kind, left, right);
    return compile_like(c, term->kind, left, right);
}

static quantity compile(const compiler *c, const rl_term *term) {
    quantity q = compile_term(c, term);
    bool sane = q.unit.scale > 1e-100 && q.unit.scale < 1e100 && fabs(q.unit.offset) < 1e100;
    for (int i = 0; i < RL_MAX_BASE_UNITS; i++)
        sane = sane && abs(q.unit.powers[i]) <= LARGEST_BASE_POWER;
    if (!q.arithmetic || sane)
        return q;
    rl_error_set(c->err, RL_ERR_INPUT, NULL, "the units of %s are out of range", q.written);
    return (quantity){0};
}

rl_status rl_rule_compile(rl_rule *rule, rl_arena *arena, const rl_dictionary *dictionary,
                          const rl_dimension *target, rl_error *err) {
    rl_status status = rl_formula_parse(&rule->formula, arena, rule->text, err);
    if (status != RL_OK)
        return status;
    if (!rule->formula.operands.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the rule for %s names no value", target->name);

    rl_arena scratch = {0};
    compiler c = {&scratch, dictionary, target, &rule->formula, err};
    quantity result = compile(&c, rule->formula.root);
    if (result.arithmetic && rl_unit_converts(result.unit, target->unit)) {
        rule->arithmetic =
            rl_copy(arena, rl_slice_of(convert(&c, result, target->unit).arithmetic));
    } else if (result.arithmetic) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the units of '%s' do not fit %s, which is in %s",
                     rule->text, target->name, target->units);
        rl_error_hint(err, "change the dimension's units, or give a constant its units in braces");
    }
    rl_arena_release(&scratch);
    return rule->arithmetic ? RL_OK : RL_ERR_INPUT;
}
