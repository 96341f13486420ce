#include "base/digits.h"

#include "base/number.h"

const uint64_t rl_powers_of_ten[] = {
    UINT64_C(1),
    UINT64_C(10),
    UINT64_C(100),
    UINT64_C(1000),
    UINT64_C(10000),
    UINT64_C(100000),
    UINT64_C(1000000),
    UINT64_C(10000000),
    UINT64_C(100000000),
    UINT64_C(1000000000),
    UINT64_C(10000000000),
    UINT64_C(100000000000),
    UINT64_C(1000000000000),
    UINT64_C(10000000000000),
    UINT64_C(100000000000000),
    UINT64_C(1000000000000000),
    UINT64_C(10000000000000000),
    UINT64_C(100000000000000000),
    UINT64_C(1000000000000000000),
    UINT64_C(10000000000000000000),
};

bool rl_digits_parse(int64_t *out, rl_slice text) {
    return rl_is_digits(text) && rl_number_scaled(out, text, 0);
}

char *rl_write_digits(char *out, uint64_t number, int width) {
    while (width <= RL_SAFE_DIGITS && number >= rl_powers_of_ten[width])
        width++;
    for (int i = width; i-- > 0; number /= 10)
        out[i] = (char)('0' + number % 10);
    return out + width;
}

char *rl_write_fraction(char *out, uint64_t fraction, int places) {
    if (fraction == 0)
        return out;
    for (; fraction % 10000 == 0; fraction /= 10000)
        places -= 4;
    for (; fraction % 10 == 0; fraction /= 10)
        places--;
    *out = '.';
    return rl_write_digits(out + 1, fraction, places);
}
