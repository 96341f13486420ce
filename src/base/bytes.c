#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPACITY = 1024 };

bool rl_bytes_reserve(rl_bytes *bytes, size_t more) {
    if (bytes->data && bytes->capacity - bytes->length >= more)
        return true;
    size_t capacity = bytes->capacity ? 2 * bytes->capacity : LEAST_CAPACITY;
    capacity = capacity - bytes->length < more ? bytes->length + more : capacity;
    char *larger = realloc(bytes->data, capacity);
    bytes->is_torn |= !larger;
    if (larger)
        *bytes = (rl_bytes){larger, bytes->length, capacity, bytes->is_torn};
    return larger != NULL;
}

void rl_bytes_append(rl_bytes *bytes, rl_slice more) {
    if (!rl_bytes_reserve(bytes, more.length) || !more.length)
        return;
    memcpy(bytes->data + bytes->length, more.data, more.length);
    bytes->length += more.length;
}

void rl_bytes_drop(rl_bytes *bytes, size_t count) {
    bytes->length -= count;
    if (count && bytes->length)
        memmove(bytes->data, bytes->data + count, bytes->length);
}

void rl_bytes_release(rl_bytes *bytes) {
    free(bytes->data);
    *bytes = (rl_bytes){0};
}
