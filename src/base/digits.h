/* Runs of decimal digits, read eight at a time. Inline, since they run on every cell. */
#ifndef RL_BASE_DIGITS_H
#define RL_BASE_DIGITS_H

#include "base/scanner.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Any number of this many digits fits 64 bits. */
enum { RL_SAFE_DIGITS = 19 };

#define RL_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight characters, the first in the lowest byte. */
static inline uint64_t rl_word_at(const char *text) {
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

/* Whether eight characters follow `form`, a literal such as "00:00:00" in which 0 is any digit.
 * Byte i of `*pairs` is then the number that digits i and i + 1 make. */
static inline bool rl_match_digits(uint64_t *pairs, const char *text, const char form[static 8]) {
    uint64_t is_mark = (rl_word_at(form) ^ RL_EVERY_BYTE('0')) + RL_EVERY_BYTE(0x7F);
    uint64_t slack = RL_EVERY_BYTE(0x7F - 9) + 9 * (is_mark >> 7 & RL_EVERY_BYTE(1));
    uint64_t values = rl_word_at(text) ^ rl_word_at(form);
    *pairs = values * 10 + (values >> 8);
    /* With its slack, a value over 9 (or over 0, for a mark) reaches its byte's top bit. */
    return !((values | (values + slack)) & RL_EVERY_BYTE(0x80));
}

static inline int rl_pair_at(uint64_t pairs, int index) {
    return (int)(pairs >> 8 * index & 0xFF);
}

/* Steps over digits, appends them to `*number`, which may wrap around, and counts them. */
static inline size_t rl_scan_digits(uint64_t *number, rl_scanner *s) {
    const char *at = s->at;
    uint64_t sum = *number;
    for (uint64_t pairs = 0; s->end - at >= 8 && rl_match_digits(&pairs, at, "00000000"); at += 8) {
        pairs &= UINT64_C(0x00FF00FF00FF00FF);
        uint64_t fours = pairs * 100 + (pairs >> 16);
        sum = sum * 100000000 + (fours & 0xFFFF) * 10000 + (fours >> 32 & 0xFFFF);
    }
    for (; at != s->end && rl_is_digit(*at); at++)
        sum = sum * 10 + (unsigned)(*at - '0');
    size_t count = (size_t)(at - s->at);
    s->at = at;
    *number = sum;
    return count;
}

/* A text of digits alone, with no sign, point or blank, whose number fits. */
bool rl_digits_parse(int64_t *out, rl_slice text);

/* 10^`exponent`, for an exponent from 0 to RL_SAFE_DIGITS. */
extern const uint64_t rl_powers_of_ten[RL_SAFE_DIGITS + 1];

/* Writes `number`, with zeros before it to fill `width`, and no terminator. Returns the end. */
char *rl_write_digits(char *out, uint64_t number, int width);
/* Writes a point and the `places` digits of `fraction` less their trailing zeros, or for 0 nothing.
 * Returns the end. */
char *rl_write_fraction(char *out, uint64_t fraction, int places);

#endif
