/* Bytes from malloc, for a buffer that grows and shrinks with its traffic. */
#ifndef RL_BASE_BYTES_H
#define RL_BASE_BYTES_H

#include "base/text.h"

/* Zero is empty. What does not fit in memory is left out, and sets `is_torn`. */
typedef struct rl_bytes {
    char *data;
    size_t length, capacity;
    bool is_torn;
} rl_bytes;

/* Makes room for `more` after `length`. */
bool rl_bytes_reserve(rl_bytes *bytes, size_t more);
void rl_bytes_append(rl_bytes *bytes, rl_slice more);
/* Takes `count` off the start. */
void rl_bytes_drop(rl_bytes *bytes, size_t count);
void rl_bytes_release(rl_bytes *bytes);

static inline rl_slice rl_bytes_from(const rl_bytes *bytes, size_t start) {
    return bytes->data ? (rl_slice){bytes->data + start, bytes->length - start} : (rl_slice){"", 0};
}

#endif
