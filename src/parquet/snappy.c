/* After the whole length come elements. The low two bits of each one's first byte, its tag, say
 * whether it is literal, or copies earlier output from a distance given in 1, 2 or 4 more bytes. */
#include "parquet/snappy.h"

#include "parquet/thrift.h"

#include <endian.h>
#include <string.h>

enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };
enum { SHORT = 16, LONGEST_IN_TAG = 60 };

typedef struct cursor {
    const char *in, *in_end;
    char *start, *out, *out_end;
} cursor;

static inline size_t near_length(size_t tag) {
    return 4 + (tag >> 2 & 7);
}

/* What is copied may overlap what it is copied to, and then repeats. */
static void repeat(char *out, size_t distance, size_t length) {
    const char *from = out - distance;
    if (distance >= sizeof(uint64_t))
        for (size_t i = 0; i < length; i += sizeof(uint64_t))
            memcpy(out + i, from + i, sizeof(uint64_t));
    else
        for (size_t i = 0; i < length; i++)
            out[i] = from[i];
}

/* Any element, with every check. */
static bool take_element(cursor *c) {
    rl_thrift t = {.rest = {c->in, (size_t)(c->in_end - c->in)}};
    size_t tag = rl_little_endian(rl_thrift_take(&t, 1));
    size_t kind = tag & 3;
    size_t length = kind == NEAR_COPY ? near_length(tag) : (tag >> 2) + 1;
    if (kind == LITERAL && length > LONGEST_IN_TAG)
        length = rl_little_endian(rl_thrift_take(&t, length - LONGEST_IN_TAG)) + 1;
    rl_slice rest = rl_thrift_take(&t, kind == LITERAL ? length : kind == FAR_COPY ? 4 : kind);
    if (t.failed || length > (size_t)(c->out_end - c->out))
        return false;
    if (kind == LITERAL) {
        memcpy(c->out, rest.data, length);
    } else {
        size_t distance = rl_little_endian(rest) + (kind == NEAR_COPY ? tag >> 5 << 8 : 0);
        if (distance == 0 || distance > (size_t)(c->out - c->start))
            return false;
        repeat(c->out, distance, length);
    }
    c->in = t.rest.data;
    c->out += length;
    return true;
}

/* Up to the first element that is long, overlaps its own output or is at fault. Each moves SHORT
 * bytes, whatever its length. The two usual kinds of copy follow no pattern, so masks tell them
 * apart rather than a branch. */
static void take_short_elements(cursor *c) {
    cursor at = *c;
    while (at.in < at.in_end && at.out < at.out_end) {
        size_t tag = (unsigned char)*at.in;
        size_t length = (tag >> 2) + 1;
        if ((tag & 3) == LITERAL) {
            if (length > SHORT)
                break;
            memcpy(at.out, at.in + 1, SHORT);
            at.in += 1 + length;
            at.out += length;
            continue;
        }
        uint16_t next;
        memcpy(&next, at.in + 1, sizeof next);
        size_t near = -(tag & NEAR_COPY);
        size_t distance = (le16toh(next) & ~(near << 8)) | (tag >> 5 << 8 & near);
        length = (length & ~near) | (near_length(tag) & near);
        if ((tag & 3) == FAR_COPY || length > SHORT || distance < length ||
            distance > (size_t)(at.out - at.start))
            break;
        memmove(at.out, at.out - distance, SHORT);
        at.in += 1 + (tag & 3);
        at.out += length;
    }
    *c = at;
}

bool rl_snappy_unpack(char *out, size_t size, rl_slice in) {
    rl_thrift t = {.rest = in};
    if (rl_thrift_varint(&t) != size || t.failed)
        return false;
    cursor c = {t.rest.data, in.data + in.length, out, out, out + size};
    for (;;) {
        take_short_elements(&c);
        if (c.in >= c.in_end || c.out >= c.out_end)
            return c.in == c.in_end && c.out == c.out_end;
        if (!take_element(&c))
            return false;
    }
}
