/* The kernel's usual text: lines of words, most of which are counts. */
#ifndef RL_COLLECT_WORDS_H
#define RL_COLLECT_WORDS_H

#include "base/text.h"

#include <stdint.h>

/* Each takes something off the start of `*rest`. A word is empty if only blanks are left. */
bool rl_take_line(rl_slice *out, rl_slice *rest);
rl_slice rl_take_word(rl_slice *rest);
/* Up to `most` counts, as far as the first word that is none. Returns how many. */
size_t rl_take_counts(uint64_t *out, rl_slice *rest, size_t most);

/* Decimal digits that fit 64 bits, and nothing else. */
bool rl_count_parse(uint64_t *out, rl_slice word);
/* What follows `key` on the first line whose first word it is; empty if there is no such line. */
rl_slice rl_keyed_words(rl_slice text, const char *key);
/* The first of those words, if it is a count. */
bool rl_keyed_count(uint64_t *out, rl_slice text, const char *key);

#endif
