#include "meaning/formula.h"

#include "base/ascii.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_NESTING = 200, LARGEST_POWER = 9 };

static const char *const spellings[] = {
    [RL_TERM_NEGATE] = "-",   [RL_TERM_ADD] = "+",     [RL_TERM_SUBTRACT] = "-",
    [RL_TERM_MULTIPLY] = "*", [RL_TERM_DIVIDE] = "/",  [RL_TERM_POWER] = "^",
    [RL_TERM_ABS] = "abs",    [RL_TERM_SQRT] = "sqrt", [RL_TERM_LN] = "ln",
    [RL_TERM_EXP] = "exp",    [RL_TERM_MIN] = "min",   [RL_TERM_MAX] = "max",
};

const char *rl_term_spelling(rl_term_kind kind) {
    return spellings[kind];
}

size_t rl_name_length(const char *text) {
    size_t length = rl_is_letter(text[0]);
    while (length &&
           (rl_is_letter(text[length]) || text[length] == '_' || rl_is_digit(text[length])))
        length++;
    return length;
}

/* Recursive descent. A function that fails has set `err`, and gives NULL or false. */
typedef struct parser {
    rl_arena *arena;
    const char *at;
    int depth;
    rl_formula *formula;
    rl_error *err;
} parser;

static const rl_term *parse_sum(parser *p);

static void skip_blanks(parser *p) {
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, char wanted) {
    skip_blanks(p);
    if (*p->at != wanted)
        return false;
    p->at++;
    return true;
}

static const rl_term *expected(parser *p, const char *what) {
    if (*p->at)
        rl_error_set(p->err, RL_ERR_INPUT, NULL, "expected %s at '%.30s'", what, p->at);
    else
        rl_error_set(p->err, RL_ERR_INPUT, NULL, "expected %s at the end of the formula", what);
    return NULL;
}

static bool expect(parser *p, char wanted) {
    if (take(p, wanted))
        return true;
    expected(p, rl_format(p->arena, "'%c'", wanted));
    return false;
}

static const rl_term *make(parser *p, rl_term term) {
    rl_term *copy = RL_NEW(p->arena, rl_term);
    *copy = term;
    return copy;
}

static const char *take_text(parser *p, size_t length) {
    const char *text = rl_copy(p->arena, rl_slice_trim((rl_slice){p->at, length}));
    p->at += length;
    return text;
}

static const char *parse_name(parser *p) {
    skip_blanks(p);
    size_t length = rl_name_length(p->at);
    if (!length)
        expected(p, "a name, a number or '('");
    return length ? take_text(p, length) : NULL;
}

static bool take_number(parser *p, double *out) {
    skip_blanks(p);
    size_t length = rl_number_prefix(out, rl_slice_of(p->at));
    p->at += length;
    return length > 0;
}

static const char *parse_member(parser *p) {
    skip_blanks(p);
    const char quote[] = {*p->at, '\0'};
    if (!take(p, '"') && !take(p, '\''))
        return take_text(p, strcspn(p->at, ",]"));
    const char *member = take_text(p, strcspn(p->at, quote));
    return expect(p, quote[0]) ? member : NULL;
}

static bool parse_bindings(parser *p, rl_bindings *out) {
    if (!take(p, '['))
        return true;
    do {
        const char *dimension = parse_name(p);
        const char *member = dimension && expect(p, '=') ? parse_member(p) : NULL;
        if (!member)
            return false;
        RL_PUSH(p->arena, out, (rl_binding){dimension, member});
    } while (take(p, ','));
    return expect(p, ']');
}

static const char *spell_operand(rl_arena *arena, const rl_operand *operand) {
    rl_strings pairs = {0};
    RL_EACH (binding, operand->bindings)
        RL_PUSH(arena, &pairs, rl_format(arena, "%s=%s", binding->dimension, binding->member));
    const char *text = operand->name;
    if (pairs.count)
        text = rl_format(arena, "%s[%s]", text, rl_join(arena, pairs, ","));
    return operand->is_rate ? rl_format(arena, "rate(%s)", text) : text;
}

/* After the name, and for a rate after "rate(" and the name. */
static const rl_term *parse_operand(parser *p, const char *name, bool is_rate) {
    rl_operand operand = {.name = name, .is_rate = is_rate};
    if (!name || !parse_bindings(p, &operand.bindings))
        return NULL;
    if (is_rate && !(expect(p, ')') && parse_bindings(p, &operand.bindings)))
        return NULL;
    operand.text = spell_operand(p->arena, &operand);

    size_t index = 0;
    size_t count = p->formula->operands.count;
    while (index < count && !rl_equal(p->formula->operands.items[index].text, operand.text))
        index++;
    if (index == RL_MAX_OPERANDS) {
        rl_error_set(p->err, RL_ERR_INPUT, NULL, "more than %d operands", RL_MAX_OPERANDS);
        return NULL;
    }
    if (index == count)
        RL_PUSH(p->arena, &p->formula->operands, operand);
    return make(p, (rl_term){.kind = RL_TERM_OPERAND, .operand = index});
}

static const rl_term *parse_call(parser *p, const char *name) {
    rl_term call = {.kind = RL_TERM_ABS};
    while (call.kind <= RL_TERM_MAX && !rl_equal(spellings[call.kind], name))
        call.kind++;
    if (call.kind > RL_TERM_MAX) {
        rl_error_set(p->err, RL_ERR_INPUT, NULL, "unknown function '%s'", name);
        rl_error_hint(p->err, "a formula has rate, abs, sqrt, ln, exp, min and max");
        return NULL;
    }
    call.left = parse_sum(p);
    if (call.left && call.kind >= RL_TERM_MIN) {
        call.right = expect(p, ',') ? parse_sum(p) : NULL;
        if (!call.right)
            return NULL;
    }
    return call.left && expect(p, ')') ? make(p, call) : NULL;
}

static const rl_term *parse_constant(parser *p) {
    rl_term constant = {.kind = RL_TERM_NUMBER};
    if (!take_number(p, &constant.number))
        return expected(p, "a number");
    const char *units = take_text(p, strcspn(p->at, "}"));
    constant.units = units[0] == '/' ? rl_format(p->arena, "1%s", units) : units[0] ? units : NULL;
    return expect(p, '}') ? make(p, constant) : NULL;
}

static const rl_term *parse_atom(parser *p) {
    if (take(p, '(')) {
        const rl_term *inner = parse_sum(p);
        return inner && expect(p, ')') ? inner : NULL;
    }
    if (take(p, '{'))
        return parse_constant(p);
    double number = 0;
    if (take_number(p, &number))
        return make(p, (rl_term){.kind = RL_TERM_NUMBER, .number = number});
    const char *name = parse_name(p);
    if (!name || !take(p, '('))
        return parse_operand(p, name, false);
    return rl_equal(name, "rate") ? parse_operand(p, parse_name(p), true) : parse_call(p, name);
}

static const rl_term *parse_power(parser *p) {
    rl_term power = {.kind = RL_TERM_POWER, .left = parse_atom(p)};
    if (!power.left || !take(p, '^'))
        return power.left;
    if (!take_number(p, &power.number) || power.number != floor(power.number) ||
        fabs(power.number) > LARGEST_POWER)
        return expected(p, "a whole power from -9 to 9");
    return make(p, power);
}

static const rl_term *parse_factor(parser *p) {
    if (p->depth == DEEPEST_NESTING) {
        rl_error_set(p->err, RL_ERR_INPUT, NULL, "nested more than %d deep", DEEPEST_NESTING);
        return NULL;
    }
    p->depth++;
    bool negated = take(p, '-');
    const rl_term *term = negated ? parse_factor(p) : parse_power(p);
    p->depth--;
    return term && negated ? make(p, (rl_term){.kind = RL_TERM_NEGATE, .left = term}) : term;
}

/* A left-associative run of `first` and the operator listed after it. */
static const rl_term *parse_run(parser *p, rl_term_kind first, const rl_term *(*part)(parser *)) {
    const rl_term *left = part(p);
    while (left) {
        rl_term_kind kind = take(p, spellings[first][0]) ? first : first + 1;
        if (kind != first && !take(p, spellings[kind][0]))
            break;
        const rl_term *right = part(p);
        left = right ? make(p, (rl_term){.kind = kind, .left = left, .right = right}) : NULL;
    }
    return left;
}

static const rl_term *parse_product(parser *p) {
    return parse_run(p, RL_TERM_MULTIPLY, parse_factor);
}

static const rl_term *parse_sum(parser *p) {
    return parse_run(p, RL_TERM_ADD, parse_product);
}

rl_status rl_formula_parse(rl_formula *out, rl_arena *arena, const char *text, rl_error *err) {
    *out = (rl_formula){0};
    if (strlen(text) > RL_MAX_FORMULA_LENGTH)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a formula is at most %d characters long",
                       RL_MAX_FORMULA_LENGTH);
    parser p = {.arena = arena, .at = text, .formula = out, .err = err};
    out->root = parse_sum(&p);
    skip_blanks(&p);
    if (out->root && *p.at) {
        out->root = expected(&p, "an operator");
        rl_error_hint(err, "a constant with units goes in braces, as in {0.12 USD/kWh}");
    }
    return out->root ? RL_OK : RL_ERR_INPUT;
}
