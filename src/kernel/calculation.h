/* Arithmetic on columns of doubles, as a program for a stack. */
#ifndef RL_KERNEL_CALCULATION_H
#define RL_KERNEL_CALCULATION_H

#include "base/arena.h"

/* Rows in a batch: few enough for all its columns to stay in the first cache. */
enum { RL_BATCH_ROWS = 512 };

/* NaN is missing. It spreads, and results outside a function's domain and on dividing by zero. */
typedef enum rl_code {
    RL_CODE_NUMBER, /* pushes `number` */
    RL_CODE_SLOT,   /* pushes column number `slot` */
    /* These replace the top. */
    RL_CODE_NEGATE,
    RL_CODE_POWER, /* to `number` */
    RL_CODE_ABS,
    RL_CODE_SQRT,
    RL_CODE_LN,
    RL_CODE_EXP,
    /* These replace the top two, of which the lower is on the left. */
    RL_CODE_ADD,
    RL_CODE_SUBTRACT,
    RL_CODE_MULTIPLY,
    RL_CODE_DIVIDE,
    RL_CODE_MIN,
    RL_CODE_MAX,
} rl_code;

typedef struct rl_instruction {
    rl_code code;
    double number;
    size_t slot;
} rl_instruction;

/* It leaves one column on the stack. */
typedef RL_ARRAY(rl_instruction) rl_calculation;

/* How many doubles of `stack` it needs. */
size_t rl_calculation_stack_size(rl_calculation calculation);
/* `out` may be one of the slots. */
void rl_calculate(double *out, rl_calculation calculation, double *const *slots, size_t rows,
                  double *stack);

#endif
