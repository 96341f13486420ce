/* Units as plain values, and the arithmetic between them. */
#ifndef RL_MEANING_UNIT_H
#define RL_MEANING_UNIT_H

#include <stdbool.h>

/* The first base units; those of SI that nobody here names, and a site's own, follow. */
enum { RL_BASE_SECOND, RL_BASE_KELVIN, RL_MAX_BASE_UNITS = 32 };

/* A reading x in this unit is `scale * x + offset` in the product of base units. */
typedef struct rl_unit {
    double scale, offset;
    int powers[RL_MAX_BASE_UNITS];
} rl_unit;

#define RL_UNIT_ONE ((rl_unit){.scale = 1})
#define RL_UNIT_SECOND ((rl_unit){.scale = 1, .powers[RL_BASE_SECOND] = 1})

bool rl_unit_converts(rl_unit a, rl_unit b);
bool rl_unit_equal(rl_unit a, rl_unit b);
bool rl_unit_is_temperature(rl_unit unit);
/* a * b^power, without offsets. */
rl_unit rl_unit_product(rl_unit a, rl_unit b, int power);

/* (x + before) * multiply / divide + after, in the form that rounds least: 86 degF is exactly
 * 30 degC as (86 - 32) * 5 / 9, and a test such as `temperature>=30` depends on that. */
typedef struct rl_conversion {
    double before, multiply, divide, after;
} rl_conversion;

/* The units must convert. */
rl_conversion rl_conversion_between(rl_unit from, rl_unit to);
bool rl_conversion_is_identity(rl_conversion conversion);
double rl_conversion_apply(rl_conversion conversion, double x);

#endif
