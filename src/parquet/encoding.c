/* As Encodings.md of parquet-format describes them. Its variable-length numbers are Thrift's. */
#include "parquet/encoding.h"

#include "base/digits.h"
#include "parquet/thrift.h"

#include <endian.h>
#include <string.h>

enum { WIDEST_RUN = 32, WIDEST_IN_ONE_LOAD = 57, LONGEST_BLOCK = 1 << 20 };

static size_t smaller(uint64_t a, size_t b) {
    return a < b ? a : b;
}

/* Takes the first `count` of the numbers that are packed at `bytes`. */
static void unpack(uint64_t *out, size_t count, const char *bytes, unsigned width) {
    uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    for (size_t i = 0, bit = 0; i < count; i++, bit += width)
        out[i] = rl_word_at(bytes + bit / 8) >> bit % 8 & mask;
    for (size_t i = 0, bit = 0; width > WIDEST_IN_ONE_LOAD && i < count; i++, bit += width)
        out[i] |= rl_word_at(bytes + bit / 8 + 1) << (8 - bit % 8) & mask;
}

bool rl_decode_plain(uint64_t *out, size_t count, rl_slice bytes, size_t size) {
    if (count > bytes.length / size)
        return false;
    if (size == sizeof *out && BYTE_ORDER == LITTLE_ENDIAN)
        memcpy(out, bytes.data, count * size);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = rl_word_at(bytes.data + i * size);
    return true;
}

/* Every number's first byte, then every second byte, and so on. */
static inline void join_bytes(uint64_t *restrict out, size_t count,
                              const unsigned char *restrict bytes, size_t size) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (size_t j = 0; j < size; j++)
            word |= (uint64_t)bytes[j * count + i] << 8 * j;
        out[i] = word;
    }
}

bool rl_decode_split(uint64_t *out, size_t count, rl_slice bytes, size_t size) {
    if (count * size != bytes.length)
        return false;
    if (size == sizeof(uint64_t))
        join_bytes(out, count, (const unsigned char *)bytes.data, sizeof(uint64_t));
    else
        join_bytes(out, count, (const unsigned char *)bytes.data, sizeof(uint32_t));
    return true;
}

/* A block is its least difference, the widths of its parts, and then those, packed. */
/* Gives the last sum. Times at a steady interval have no width. */
static uint64_t add_deltas(uint64_t *out, size_t count, const char *bytes, unsigned width,
                           uint64_t value, uint64_t least) {
    if (!width) {
        for (size_t i = 0; i < count; i++)
            out[i] = value += least;
    } else if (width <= WIDEST_IN_ONE_LOAD) {
        uint64_t mask = (UINT64_C(1) << width) - 1;
        for (size_t i = 0, bit = 0; i < count; i++, bit += width)
            out[i] = value += least + (rl_word_at(bytes + bit / 8) >> bit % 8 & mask);
    } else {
        unpack(out, count, bytes, width);
        for (size_t i = 0; i < count; i++)
            out[i] = value += least + out[i];
    }
    return value;
}

bool rl_decode_deltas(uint64_t *out, size_t count, rl_slice bytes) {
    rl_thrift t = {.rest = bytes};
    uint64_t block_length = rl_thrift_varint(&t);
    uint64_t parts = rl_thrift_varint(&t);
    uint64_t total = rl_thrift_varint(&t);
    uint64_t value = (uint64_t)rl_thrift_integer(&t);
    uint64_t part_length = parts ? block_length / parts : 0;
    if (total != count || block_length > LONGEST_BLOCK || !part_length || part_length % 8)
        return false;
    size_t done = 0;
    if (count)
        out[done++] = value;
    while (done < count && !t.failed) {
        uint64_t least = (uint64_t)rl_thrift_integer(&t);
        rl_slice widths = rl_thrift_take(&t, parts);
        for (size_t i = 0; i < widths.length && done < count; i++) {
            unsigned width = (unsigned char)widths.data[i];
            rl_slice packed = rl_thrift_take(&t, part_length / 8 * width);
            if (width > 64 || t.failed)
                return false;
            size_t end = done + smaller(part_length, count - done);
            value = add_deltas(out + done, end - done, packed.data, width, value, least);
            done = end;
        }
    }
    return !t.failed;
}

/* A run's header is twice its length; or, if odd, tells how many groups of eight are packed. */
bool rl_decode_runs(uint64_t *out, size_t count, rl_slice bytes, unsigned width) {
    rl_thrift t = {.rest = bytes, .failed = width > WIDEST_RUN};
    for (size_t done = 0, length; done < count && !t.failed; done += length) {
        uint64_t header = rl_thrift_varint(&t);
        if (header % 2) {
            length = smaller(8 * smaller(header / 2, count), count - done);
            rl_slice packed = rl_thrift_take(&t, (length * width + 7) / 8);
            unpack(out + done, t.failed ? 0 : length, packed.data, width);
        } else {
            length = smaller(header / 2, count - done);
            uint64_t value = rl_little_endian(rl_thrift_take(&t, (width + 7) / 8));
            if (value >> width)
                return false;
            for (size_t i = 0; i < length; i++)
                out[done + i] = value;
        }
    }
    return !t.failed;
}

bool rl_are_all_ones(size_t count, rl_slice bytes) {
    rl_thrift t = {.rest = bytes};
    uint64_t header = rl_thrift_varint(&t);
    return header % 2 == 0 && header / 2 >= count && rl_little_endian(rl_thrift_take(&t, 1)) == 1;
}

bool rl_decode_texts(rl_slice *out, size_t count, rl_slice bytes) {
    rl_thrift t = {.rest = bytes};
    for (size_t i = 0; i < count && !t.failed; i++)
        out[i] = rl_thrift_take(&t, rl_little_endian(rl_thrift_take(&t, sizeof(uint32_t))));
    return !t.failed;
}
