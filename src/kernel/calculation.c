#include "kernel/calculation.h"

#include <math.h>
#include <string.h>

size_t rl_calculation_stack_size(rl_calculation calculation) {
    size_t depth = 0;
    size_t deepest = 0;
    RL_EACH (instruction, calculation) {
        depth += instruction->code <= RL_CODE_SLOT;
        depth -= instruction->code >= RL_CODE_ADD;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest * RL_BATCH_ROWS;
}

/* Sets each `x[i]`. With the choice outside the loop, the compiler can use vector instructions. */
#define SET_EACH(value)                                                                            \
    for (size_t i = 0; i < rows; i++)                                                              \
    x[i] = (value)

static void replace(double *x, const rl_instruction *instruction, size_t rows) {
    switch (instruction->code) {
    case RL_CODE_NEGATE:
        SET_EACH(-x[i]);
        break;
    case RL_CODE_POWER:
        SET_EACH(isnan(x[i]) ? x[i] : pow(x[i], instruction->number));
        break;
    case RL_CODE_ABS:
        SET_EACH(fabs(x[i]));
        break;
    case RL_CODE_SQRT:
        SET_EACH(x[i] >= 0 ? sqrt(x[i]) : NAN);
        break;
    case RL_CODE_LN:
        SET_EACH(x[i] > 0 ? log(x[i]) : NAN);
        break;
    case RL_CODE_EXP:
        SET_EACH(exp(x[i]));
        break;
    default:
        SET_EACH(instruction->number);
    }
}

static void combine(double *restrict x, const double *restrict y, rl_code code, size_t rows) {
    switch (code) {
    case RL_CODE_ADD:
        SET_EACH(x[i] + y[i]);
        break;
    case RL_CODE_SUBTRACT:
        SET_EACH(x[i] - y[i]);
        break;
    case RL_CODE_MULTIPLY:
        SET_EACH(x[i] * y[i]);
        break;
    case RL_CODE_DIVIDE:
        SET_EACH(x[i] / (y[i] == 0 ? NAN : y[i]));
        break;
    case RL_CODE_MIN:
        SET_EACH(x[i] < y[i] || isnan(x[i]) ? x[i] : y[i]);
        break;
    default:
        SET_EACH(x[i] > y[i] || isnan(x[i]) ? x[i] : y[i]);
    }
}

static void calculate_batch(double *out, rl_calculation calculation, double *const *slots,
                            size_t first, size_t rows, double *stack) {
    double *above = stack; /* the top column ends here */
    RL_EACH (instruction, calculation) {
        if (instruction->code <= RL_CODE_SLOT)
            above += RL_BATCH_ROWS;
        if (instruction->code >= RL_CODE_ADD)
            above -= RL_BATCH_ROWS;
        double *top = above - RL_BATCH_ROWS;
        if (instruction->code == RL_CODE_SLOT)
            memcpy(top, slots[instruction->slot] + first, rows * sizeof *top);
        else if (instruction->code >= RL_CODE_ADD)
            combine(top, above, instruction->code, rows);
        else
            replace(top, instruction, rows);
    }
    memcpy(out + first, stack, rows * sizeof *out);
}

void rl_calculate(double *out, rl_calculation calculation, double *const *slots, size_t rows,
                  double *stack) {
    for (size_t first = 0; first < rows; first += RL_BATCH_ROWS)
        calculate_batch(out, calculation, slots, first,
                        rows - first < RL_BATCH_ROWS ? rows - first : RL_BATCH_ROWS, stack);
}
