/* Numbers as text, whatever the locale. */
#ifndef RL_BASE_NUMBER_H
#define RL_BASE_NUMBER_H

#include "base/text.h"

#include <stdint.h>

enum { RL_NUMBER_TEXT_SIZE = 32 };

/* Whether a measured cell is empty, NaN, NA, N/A, null or None, in any case, blanks aside. */
bool rl_is_missing(rl_slice cell);

/* A finite decimal number, correctly rounded, with optional sign, exponent and blanks around. */
bool rl_number_parse(double *out, rl_slice text);
/* As rl_number_parse, for the longest number that starts `text`. Returns its length, or 0. */
size_t rl_number_prefix(double *out, rl_slice text);
/* What rounding to a double took from a number of 2^53 or more whose whole part fits 64 bits (or
 * is 2^64), else 0. A counter is the pair (number, residue), which keeps its differences exact. */
double rl_number_residue(rl_slice text);
/* The number times 10^`places`, exactly, less any fraction that is left. False if `text` is not a
 * number or the result does not fit. */
bool rl_number_scaled(int64_t *out, rl_slice text, int places);

/* A positive number of bytes, with a unit in any case: 500MB, 1.5 GiB. */
bool rl_size_parse(int64_t *bytes, const char *text);
/* To three digits: "1.5 MB". */
const char *rl_size_words(rl_arena *arena, int64_t bytes);

/* The shortest text that reads back exactly; whole numbers under 1e15 have no point or exponent.
 * Returns `out`. */
char *rl_number_format(char out[RL_NUMBER_TEXT_SIZE], double number);

#endif
