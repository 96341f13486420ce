/* The syntax of formulas: `base_frequency * rate(aperf) / rate(mperf)`,
 * `temperature[aisle=hot] - {20 degC}`. */
#ifndef RL_MEANING_FORMULA_H
#define RL_MEANING_FORMULA_H

#include "base/text.h"

enum { RL_MAX_OPERANDS = 26, RL_MAX_FORMULA_LENGTH = 8000 };

/* `aisle=hot` */
typedef struct rl_binding {
    const char *dimension, *member;
} rl_binding;

typedef RL_ARRAY(rl_binding) rl_bindings;

typedef struct rl_operand {
    const char *text; /* as written, without blanks; equal operands are listed once */
    const char *name;
    bool is_rate;
    rl_bindings bindings;
} rl_operand;

typedef enum rl_term_kind {
    RL_TERM_NUMBER, /* with `units` if it was written in braces */
    RL_TERM_OPERAND,
    RL_TERM_NEGATE,
    RL_TERM_ADD,
    RL_TERM_SUBTRACT,
    RL_TERM_MULTIPLY,
    RL_TERM_DIVIDE,
    RL_TERM_POWER, /* `left` to the whole power `number` */
    RL_TERM_ABS,
    RL_TERM_SQRT,
    RL_TERM_LN,
    RL_TERM_EXP,
    RL_TERM_MIN,
    RL_TERM_MAX,
} rl_term_kind;

typedef struct rl_term {
    rl_term_kind kind;
    const struct rl_term *left, *right;
    double number;
    const char *units;
    size_t operand;
} rl_term;

typedef struct rl_formula {
    const rl_term *root;
    RL_ARRAY(rl_operand) operands; /* in order of first appearance */
} rl_formula;

/* Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_formula_parse(rl_formula *out, rl_arena *arena, const char *text,
                                         rl_error *err);

/* "+" or "sqrt": how an operator or function is written. */
const char *rl_term_spelling(rl_term_kind kind);

/* The length of the name (a letter, then letters, digits and '_') that starts `text`. */
size_t rl_name_length(const char *text);

#endif
