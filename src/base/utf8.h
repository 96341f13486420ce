/* Checking and showing bytes that should be UTF-8. */
#ifndef RL_BASE_UTF8_H
#define RL_BASE_UTF8_H

#include "base/text.h"

#include <stdint.h>

enum { RL_EXCERPT_SIZE = 72 };

/* Overlong forms and surrogates are not valid. */
bool rl_utf8_is_valid(rl_slice text);
/* The length of the longest start of `text` that is valid. */
size_t rl_utf8_valid_length(rl_slice text);
/* Takes the first character off `*rest`, which is not empty. A stray byte gives U+FFFD. */
uint32_t rl_utf8_take(rl_slice *rest);
/* Writes a character in up to four bytes, and gives their number. */
size_t rl_utf8_write(char *out, uint32_t code);
/* The start of `text` as valid UTF-8 for a message, with \xNN for each control character or stray
 * byte, and "..." if there is more. Returns `out`. */
char *rl_excerpt(char out[RL_EXCERPT_SIZE], rl_slice text);

#endif
