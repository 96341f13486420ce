#include "base/number.h"

#include "base/scanner.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

enum {
    /* No midpoint between two doubles has more significant digits than this. */
    DECISIVE_DIGITS = 768,
    LARGEST_EXACT_TEN = 22,   /* the last power of ten that a double holds */
    LARGEST_64_BIT_FIVE = 27, /* the last power of five that 64 bits hold */
};

#define EXPONENT_CAP INT64_C(1000000000000)
#define TWO_TO_53 (UINT64_C(1) << 53)
#define TWO_TO_64 ((uint128)1 << 64)

/* A number as written: whole.fraction times 10^exponent. */
typedef struct decimal {
    bool is_negative;
    rl_slice whole, fraction;
    int64_t exponent;
} decimal;

bool rl_is_missing(rl_slice cell) {
    if (cell.length && rl_is_digit(cell.data[0]))
        return false;
    cell = rl_slice_trim(cell);
    return cell.length == 0 || rl_is_word(cell, "nan") || rl_is_word(cell, "na") ||
           rl_is_word(cell, "n/a") || rl_is_word(cell, "null") || rl_is_word(cell, "none");
}

/* An `e` with no digits after it belongs to whatever follows, as in "5eV". */
static int64_t scan_exponent(rl_scanner *s) {
    rl_scanner ahead = *s;
    if (!rl_scan_take(&ahead, 'e') && !rl_scan_take(&ahead, 'E'))
        return 0;
    bool is_negative = rl_scan_minus(&ahead);
    rl_slice digits = rl_scan_while(&ahead, rl_is_digit);
    int64_t exponent = 0;
    for (size_t i = 0; i < digits.length && exponent < EXPONENT_CAP; i++)
        exponent = exponent * 10 + (digits.data[i] - '0');
    if (digits.length)
        *s = ahead;
    return is_negative ? -exponent : exponent;
}

/* Returns the length of the number that starts `text`, or 0. */
static inline size_t scan_decimal(decimal *out, rl_slice text) {
    rl_scanner s = rl_scanner_of(text);
    out->is_negative = rl_scan_minus(&s);
    out->whole = rl_scan_while(&s, rl_is_digit);
    out->fraction = rl_scan_take(&s, '.') ? rl_scan_while(&s, rl_is_digit) : (rl_slice){s.at, 0};
    if (out->whole.length + out->fraction.length == 0)
        return 0;
    out->exponent = scan_exponent(&s);
    return rl_scan_since(&s, text.data).length;
}

static bool scan_cell(decimal *out, rl_slice text) {
    text = rl_slice_trim(text);
    return text.length && scan_decimal(out, text) == text.length;
}

static size_t digit_count(const decimal *d) {
    return d->whole.length + d->fraction.length;
}

/* Counts across the point, and goes on with zeros. */
static char digit_at(const decimal *d, size_t index) {
    if (index < d->whole.length)
        return d->whole.data[index];
    if (index < digit_count(d))
        return d->fraction.data[index - d->whole.length];
    return '0';
}

static bool append_digits(uint64_t *number, rl_slice digits) {
    for (size_t i = 0; i < digits.length; i++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, digits.data[i] - '0', number))
            return false;
    return true;
}

/* digits / 10^places by one long division, for the 17 digits that programs print. The quotient
 * has ten bits to spare, so a remainder marked in the lowest makes it round as the true one. */
static double divide_exactly(uint64_t digits, int places) {
    uint64_t divisor = 1;
    for (int i = 0; i < places; i++)
        divisor *= 5;
    int digits_shift = __builtin_clzll(digits) + 63;
    int divisor_shift = __builtin_clzll(divisor);
    uint128 dividend = (uint128)digits << digits_shift;
    divisor <<= divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (uint128)quotient * divisor != dividend;
    return ldexp((double)quotient, divisor_shift - digits_shift - places);
}

/* Any number at all. It is respelled without a point, which is all that the locale affects. */
static double convert_slowly(const decimal *d) {
    char text[DECISIVE_DIGITS + RL_NUMBER_TEXT_SIZE];
    size_t length = 0;
    int64_t exponent = d->exponent - (int64_t)d->fraction.length;
    bool has_more = false;
    for (size_t i = 0; i < digit_count(d); i++) {
        char digit = digit_at(d, i);
        if (length == DECISIVE_DIGITS) {
            has_more |= digit != '0';
            exponent++;
        } else if (length || digit != '0') {
            text[length++] = digit;
        }
    }
    snprintf(text + length, sizeof text - length, "%de%" PRId64, has_more, exponent - 1);
    return strtod(text, NULL);
}

static inline double magnitude(const decimal *d) {
    static const double tens[LARGEST_EXACT_TEN + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    uint64_t digits = 0;
    if (!append_digits(&digits, d->whole) || !append_digits(&digits, d->fraction))
        return convert_slowly(d);
    int64_t exponent = d->exponent - (int64_t)d->fraction.length;
    if (exponent == 0 || digits == 0)
        return (double)digits;
    /* One operation on two exact operands rounds once, and so correctly. */
    if (digits <= TWO_TO_53 && exponent >= -LARGEST_EXACT_TEN && exponent <= LARGEST_EXACT_TEN)
        return exponent < 0 ? (double)digits / tens[-exponent] : (double)digits * tens[exponent];
    if (exponent < 0 && exponent >= -LARGEST_64_BIT_FIVE)
        return divide_exactly(digits, (int)-exponent);
    return convert_slowly(d);
}

size_t rl_number_prefix(double *out, rl_slice text) {
    decimal d;
    size_t length = scan_decimal(&d, text);
    if (!length)
        return 0;
    double size = magnitude(&d);
    if (size > DBL_MAX)
        return 0;
    *out = d.is_negative ? -size : size;
    return length;
}

bool rl_number_parse(double *out, rl_slice text) {
    text = rl_slice_trim(text);
    double number = 0;
    if (!text.length || rl_number_prefix(&number, text) != text.length)
        return false;
    *out = number;
    return true;
}

/* How many digits stand before the point once it has moved `places` to the right. */
static size_t point_index(const decimal *d, int places) {
    int64_t index = (int64_t)d->whole.length + d->exponent + places;
    return index < 0 ? 0 : (size_t)index;
}

/* The number that the first `count` digits make, or something above 2^64 if it is. */
static uint128 leading_digits(const decimal *d, size_t count) {
    uint128 number = 0;
    for (size_t i = 0; i < count && number <= TWO_TO_64 && (number || i < digit_count(d)); i++)
        number = number * 10 + (unsigned)(digit_at(d, i) - '0');
    return number;
}

double rl_number_residue(rl_slice text) {
    decimal d;
    if (!scan_cell(&d, text))
        return 0;
    size_t point = point_index(&d, 0);
    if (point <= DBL_DIG)
        return 0;
    uint128 whole = leading_digits(&d, point);
    if (whole < TWO_TO_53 || whole > TWO_TO_64)
        return 0;
    double fraction = 0;
    for (size_t i = digit_count(&d); i > point; i--)
        fraction = (fraction + (digit_at(&d, i - 1) - '0')) / 10;
    double residue = (double)(int64_t)((int128)whole - (int128)magnitude(&d)) + fraction;
    return d.is_negative ? 0 - residue : residue;
}

bool rl_number_scaled(int64_t *out, rl_slice text, int places) {
    decimal d;
    if (!scan_cell(&d, text))
        return false;
    uint128 whole = leading_digits(&d, point_index(&d, places));
    if (whole > INT64_MAX)
        return false;
    *out = d.is_negative ? -(int64_t)whole : (int64_t)whole;
    return true;
}

/* The locale's decimal point may be any string. */
static void restore_point(char *text) {
    char *point = text + strspn(text, "-0123456789");
    if (*point && *point != 'e') {
        const char *rest = point + strcspn(point, "0123456789");
        memmove(point + 1, rest, strlen(rest) + 1);
        *point = '.';
    }
}

char *rl_number_format(char out[RL_NUMBER_TEXT_SIZE], double number) {
    if (!isfinite(number)) {
        snprintf(out, RL_NUMBER_TEXT_SIZE, "%s",
                 isnan(number) ? "nan"
                 : number < 0  ? "-inf"
                               : "inf");
        return out;
    }
    if (fabs(number) < 1e15 && number == (double)(int64_t)number) {
        snprintf(out, RL_NUMBER_TEXT_SIZE, "%" PRId64, (int64_t)number);
        return out;
    }
    /* %g drops trailing zeros, so 15 digits also finds any shorter form of a normal number. */
    for (int digits = fabs(number) < DBL_MIN ? 1 : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out, RL_NUMBER_TEXT_SIZE, "%.*g", digits < 17 ? digits : 17, number);
        restore_point(out);
        double read_back = 0;
        if (rl_number_parse(&read_back, rl_slice_of(out)) && read_back == number)
            break;
    }
    return out;
}
