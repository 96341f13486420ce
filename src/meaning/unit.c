#include "meaning/unit.h"

#include <math.h>
#include <string.h>

/* Scales come out of a few multiplications, so they are off by a few last bits at most. */
static bool close_to(double a, double b) {
    return fabs(a - b) <= 1e-14 * fmax(fabs(a), fabs(b));
}

bool rl_unit_converts(rl_unit a, rl_unit b) {
    return memcmp(a.powers, b.powers, sizeof a.powers) == 0;
}

bool rl_unit_equal(rl_unit a, rl_unit b) {
    return rl_unit_converts(a, b) && close_to(a.scale, b.scale) && close_to(a.offset, b.offset);
}

bool rl_unit_is_temperature(rl_unit unit) {
    return rl_unit_converts(unit, (rl_unit){.powers[RL_BASE_KELVIN] = 1});
}

rl_unit rl_unit_product(rl_unit a, rl_unit b, int power) {
    rl_unit product = {.scale = a.scale * pow(b.scale, power)};
    for (int i = 0; i < RL_MAX_BASE_UNITS; i++)
        product.powers[i] = a.powers[i] + b.powers[i] * power;
    return product;
}

/* Writes `ratio` as a quotient of whole numbers, one of them small, if it is one. */
static rl_conversion as_fraction(double ratio) {
    for (int small = 1; small <= 1000; small++) {
        if (close_to(ratio * small, round(ratio * small)) && ratio * small < 1e13)
            return (rl_conversion){.multiply = round(ratio * small), .divide = small};
        if (close_to(small / ratio, round(small / ratio)) && small / ratio < 1e13)
            return (rl_conversion){.multiply = small, .divide = round(small / ratio)};
    }
    return (rl_conversion){.multiply = ratio, .divide = 1};
}

/* Rounds `x` to hundredths if it is that already, but for rounding. */
static bool snap(double *x) {
    double short_form = round(*x * 100) / 100;
    if (fabs(*x - short_form) > 1e-10)
        return false;
    *x = short_form + 0.0; /* never -0 */
    return true;
}

rl_conversion rl_conversion_between(rl_unit from, rl_unit to) {
    rl_conversion conversion = as_fraction(from.scale / to.scale);
    double before = (from.offset - to.offset) / from.scale;
    double after = (from.offset - to.offset) / to.scale;
    if (!snap(&after) && snap(&before))
        conversion.before = before;
    else
        conversion.after = after;
    return conversion;
}

bool rl_conversion_is_identity(rl_conversion conversion) {
    return conversion.multiply == conversion.divide && conversion.before == 0 &&
           conversion.after == 0;
}

double rl_conversion_apply(rl_conversion conversion, double x) {
    return (x + conversion.before) * conversion.multiply / conversion.divide + conversion.after;
}
