#include "base/number.h"

#include "base/digits.h"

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

static const double tens[LARGEST_EXACT_TEN + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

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

static uint64_t power_of_five(int exponent) {
    int half = exponent / 2;
    int rest = exponent - half;
    return (rl_powers_of_ten[half] >> half) * (rl_powers_of_ten[rest] >> rest);
}

/* Of an exponent within the range of normal numbers. */
static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* digits / 10^places by one long division, for the 17 digits that programs print. The quotient
 * has ten bits to spare, so a remainder marked in the lowest makes it round as the true one. */
static double divide_exactly(uint64_t digits, int places) {
    uint64_t divisor = power_of_five(places);
    int digits_shift = __builtin_clzll(digits) + 63;
    int divisor_shift = __builtin_clzll(divisor);
    uint128 dividend = (uint128)digits << digits_shift;
    divisor <<= divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (uint128)quotient * divisor != dividend;
    return (double)quotient * power_of_two(divisor_shift - digits_shift - places);
}

/* digits / 10^places, correctly rounded, for up to LARGEST_EXACT_TEN places. */
static inline double move_point(uint64_t digits, int places) {
    /* One operation on two exact operands rounds once, and so correctly. */
    return digits <= TWO_TO_53 ? (double)(int64_t)digits / tens[places]
                               : divide_exactly(digits, places);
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
    uint64_t digits = 0;
    if (!append_digits(&digits, d->whole) || !append_digits(&digits, d->fraction))
        return convert_slowly(d);
    int64_t exponent = d->exponent - (int64_t)d->fraction.length;
    if (exponent == 0 || digits == 0)
        return (double)digits;
    if (exponent < 0 && exponent >= -LARGEST_EXACT_TEN)
        return move_point(digits, (int)-exponent);
    if (exponent > 0 && exponent <= LARGEST_EXACT_TEN && digits <= TWO_TO_53)
        return (double)digits * tens[exponent];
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

/* Nearly every cell is a plain number: no blank, plus or exponent, and digits that fit 64 bits. */
typedef struct plain {
    bool is_negative;
    uint64_t digits;
    size_t places;
} plain;

__attribute__((always_inline)) static inline bool scan_plain(plain *out, rl_slice text) {
    rl_scanner s = rl_scanner_of(text);
    *out = (plain){.is_negative = rl_scan_take(&s, '-')};
    size_t count = rl_scan_digits(&out->digits, &s);
    if (rl_scan_take(&s, '.'))
        out->places = rl_scan_digits(&out->digits, &s);
    count += out->places;
    return rl_scan_done(&s) && count > 0 && count <= RL_SAFE_DIGITS;
}

__attribute__((noinline)) static bool parse_any(double *out, rl_slice text) {
    text = rl_slice_trim(text);
    double number = 0;
    if (!text.length || rl_number_prefix(&number, text) != text.length)
        return false;
    *out = number;
    return true;
}

bool rl_number_parse(double *out, rl_slice text) {
    plain p;
    if (!scan_plain(&p, text))
        return parse_any(out, text);
    double size = move_point(p.digits, (int)p.places);
    *out = p.is_negative ? -size : size;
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
    plain p;
    if (scan_plain(&p, text) && (p.digits < TWO_TO_53 || p.places >= 4))
        return 0; /* 19 digits with 4 places leave 15 */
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

/* size * 10^places, rounded half to even as printf does. That takes at most 53 + 47 bits. */
static uint64_t round_to_places(double size, int places) {
    int exponent = 0;
    uint64_t significand = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    uint128 product = (uint128)significand * power_of_five(places);
    int shift = DBL_MANT_DIG - exponent - places;
    uint128 is_odd = product >> shift & 1;
    return (uint64_t)((product + ((uint128)1 << (shift - 1)) - 1 + is_odd) >> shift);
}

/* What the loop in rl_number_format finds, for a size that %g writes without an exponent. */
static char *write_fixed(char *out, double size) {
    int places = DBL_DIG;
    if (size < 1)
        places += (size < 0.1) + (size < 0.01) + (size < 0.001);
    for (int i = 0; size >= tens[i]; i++)
        places--;
    int most_places = places + DBL_DECIMAL_DIG - DBL_DIG;
    uint64_t digits = round_to_places(size, places);
    while (places < most_places && move_point(digits, places) != size)
        digits = round_to_places(size, ++places);
    /* The digits read back, so they have not been rounded up to the next whole number. */
    uint64_t whole = (uint64_t)size;
    uint64_t fraction = whole ? digits - whole * rl_powers_of_ten[places] : digits;
    return rl_write_fraction(rl_write_digits(out, whole, 1), fraction, places);
}

char *rl_number_format(char out[RL_NUMBER_TEXT_SIZE], double number) {
    if (!isfinite(number)) {
        snprintf(out, RL_NUMBER_TEXT_SIZE, "%s",
                 isnan(number) ? "nan"
                 : number < 0  ? "-inf"
                               : "inf");
        return out;
    }
    double size = fabs(number);
    if (size == 0 || (size >= 1e-4 && size < 1e15)) {
        char *start = out;
        if (number < 0)
            *start++ = '-';
        bool is_whole = size == (double)(int64_t)size;
        *(is_whole ? rl_write_digits(start, (uint64_t)size, 1) : write_fixed(start, size)) = '\0';
        return out;
    }
    /* %g drops trailing zeros, so 15 digits also finds any shorter form of a normal number. */
    for (int digits = size < DBL_MIN ? 1 : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out, RL_NUMBER_TEXT_SIZE, "%.*g", digits < 17 ? digits : 17, number);
        restore_point(out);
        double read_back = 0;
        if (rl_number_parse(&read_back, rl_slice_of(out)) && read_back == number)
            break;
    }
    return out;
}

bool rl_size_parse(int64_t *bytes, const char *text) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},    {"tb", 1e12},
                 {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
    double number = 0;
    size_t length = rl_number_prefix(&number, rl_slice_of(text));
    for (size_t i = 0; length && i < RL_COUNT_OF(units); i++) {
        double size = number * units[i].bytes;
        if (rl_is_word(rl_slice_trim(rl_slice_of(text + length)), units[i].name) && size >= 1 &&
            size < 0x1p62) {
            *bytes = (int64_t)size;
            return true;
        }
    }
    return false;
}

const char *rl_size_words(rl_arena *arena, int64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    return rl_format(arena, "%.3g %s", amount, units[unit]);
}
