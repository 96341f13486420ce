/* Each page follows its PageHeader, whose fields have the numbers of parquet.thrift. */
#include "parquet/pages.h"

#include "parquet/encoding.h"
#include "parquet/numbers.h"
#include "parquet/snappy.h"
#include "parquet/thrift.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

enum { LONGEST_HEADER = 2048, MOST_PAGE_ROWS = 1 << 20, MOST_PAGE_BYTES = 1 << 24 };

typedef struct buffer {
    void *data;
    size_t size;
} buffer;

struct rl_parquet_pages {
    int file;
    const char *bytes;     /* in place of the file, or NULL */
    rl_parquet_chunk rest; /* of the chunk */
    /* Its entries are `numbers`, or else `texts` that lie in `text_bytes`. */
    bool has_dictionary, is_dictionary_new;
    size_t entries;
    buffer stored, unpacked, values, levels, numbers, texts, text_bytes;
    ZSTD_DCtx *zstd;
};

rl_parquet_pages *rl_parquet_pages_create(void) {
    return calloc(1, sizeof(rl_parquet_pages));
}

void rl_parquet_pages_destroy(rl_parquet_pages *pages) {
    if (!pages)
        return;
    buffer all[] = {pages->stored,  pages->unpacked, pages->values,    pages->levels,
                    pages->numbers, pages->texts,    pages->text_bytes};
    for (size_t i = 0; i < RL_COUNT_OF(all); i++)
        free(all[i].data);
    ZSTD_freeDCtx(pages->zstd);
    free(pages);
}

void rl_parquet_pages_begin(rl_parquet_pages *pages, int file, const rl_parquet_chunk *chunk) {
    pages->file = file;
    pages->bytes = NULL;
    pages->rest = *chunk;
    pages->has_dictionary = false;
    pages->entries = 0;
}

void rl_parquet_pages_begin_in(rl_parquet_pages *pages, const char *bytes,
                               const rl_parquet_chunk *chunk) {
    rl_parquet_pages_begin(pages, -1, chunk);
    pages->bytes = bytes;
    pages->rest.offset = 0;
}

/* Room for `size` bytes and the padding, in place of what it held. NULL if memory ran out. */
static void *room_in(buffer *b, size_t size) {
    if (!b->data || size > b->size) {
        free(b->data);
        *b = (buffer){calloc(size + RL_PARQUET_PADDING, 1), size};
    }
    return b->data;
}

/* Reading a page */

typedef struct header {
    int64_t type, size, stored_size;
    int64_t rows, encoding;
    int64_t level_encoding;           /* the first version's */
    int64_t level_size, nesting_size; /* the second's, whose levels are never compressed */
    bool is_left_uncompressed;
} header;

/* The three kinds of page number these fields differently. */
static void read_details(header *h, rl_thrift *t, int64_t *const *fields, size_t count) {
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (f.type == RL_WIRE_I32 && f.id - 1 < count && fields[f.id - 1])
            *fields[f.id - 1] = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 7, RL_WIRE_FALSE))
            h->is_left_uncompressed = true;
        else
            rl_thrift_skip(t, f.type);
    }
}

static header parse_header(rl_thrift *t) {
    header h = {.type = -1};
    int64_t *const sizes[] = {&h.type, &h.size, &h.stored_size};
    int64_t *const first[] = {&h.rows, &h.encoding, &h.level_encoding};
    int64_t *const second[] = {&h.rows, NULL, NULL, &h.encoding, &h.level_size, &h.nesting_size};
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (f.type == RL_WIRE_I32 && f.id - 1 < RL_COUNT_OF(sizes))
            *sizes[f.id - 1] = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 5, RL_WIRE_STRUCT) || rl_thrift_is(f, 7, RL_WIRE_STRUCT))
            read_details(&h, t, first, RL_COUNT_OF(first));
        else if (rl_thrift_is(f, 8, RL_WIRE_STRUCT))
            read_details(&h, t, second, RL_COUNT_OF(second));
        else
            rl_thrift_skip(t, f.type);
    }
    return h;
}

static bool is_within(int64_t number, int64_t most) {
    return number >= 0 && number <= most;
}

static bool is_possible(const header *h, int64_t most_bytes) {
    return is_within(h->size, most_bytes) && is_within(h->stored_size, most_bytes) &&
           is_within(h->rows, MOST_PAGE_ROWS) && is_within(h->level_size, h->size) &&
           h->level_size <= h->stored_size && h->nesting_size == 0;
}

/* As pread, from `skipped` bytes into the rest of the chunk. */
static ssize_t fetch(void *out, size_t length, int64_t skipped, const rl_parquet_pages *p) {
    if (!p->bytes)
        return pread(p->file, out, length, p->rest.offset + skipped);
    size_t left = (size_t)(p->rest.bytes - skipped);
    memcpy(out, p->bytes + p->rest.offset + skipped, length < left ? length : left);
    return (ssize_t)(length < left ? length : left);
}

static bool read_page(header *h, rl_parquet_pages *p) {
    char head[LONGEST_HEADER];
    ssize_t got = fetch(head, sizeof head, 0, p);
    rl_thrift t = {.rest = {head, got > 0 ? (size_t)got : 0}};
    *h = parse_header(&t);
    int64_t length = t.rest.data - head;
    if (t.failed || !is_possible(h, p->bytes ? INT32_MAX : MOST_PAGE_BYTES) ||
        length + h->stored_size > p->rest.bytes)
        return false;
    char *stored = room_in(&p->stored, (size_t)h->stored_size);
    if (!stored || fetch(stored, (size_t)h->stored_size, length, p) != h->stored_size)
        return false;
    p->rest.offset += length + h->stored_size;
    p->rest.bytes -= length + h->stored_size;
    return true;
}

static bool decompress(char *out, size_t size, rl_slice in, rl_parquet_pages *p) {
    switch (p->rest.codec) {
    case SNAPPY:
        return rl_snappy_unpack(out, size, in);
    case ZSTD:
        p->zstd = p->zstd ? p->zstd : ZSTD_createDCtx();
        return p->zstd && ZSTD_decompressDCtx(p->zstd, out, size, in.data, in.length) == size;
    case LZ4_RAW:
        return LZ4_decompress_safe(in.data, out, (int)in.length, (int)size) == (int)size;
    default:
        return false;
    }
}

/* What follows the second version's levels. */
static bool unpack_body(rl_slice *out, const header *h, rl_parquet_pages *p) {
    rl_slice stored = {(char *)p->stored.data + h->level_size,
                       (size_t)(h->stored_size - h->level_size)};
    *out = stored;
    if (p->rest.codec == UNCOMPRESSED || h->is_left_uncompressed || !stored.length)
        return true;
    size_t size = (size_t)(h->size - h->level_size);
    char *body = room_in(&p->unpacked, size);
    *out = (rl_slice){body, size};
    return body && decompress(body, size, stored, p);
}

/* Decoding it */

static void widen(uint64_t *values, size_t count, rl_parquet_type type) {
    for (size_t i = 0; type == RL_PARQUET_INT32 && i < count; i++)
        values[i] = (uint64_t)(int32_t)values[i];
    for (size_t i = 0; type == RL_PARQUET_FLOAT && i < count; i++) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)values[i]}, sizeof narrow);
        memcpy(&values[i], &(double){narrow}, sizeof(double));
    }
}

static bool decode_numbers(uint64_t *out, size_t count, rl_slice bytes, int64_t encoding,
                           rl_parquet_type type) {
    size_t size = type == RL_PARQUET_INT32 || type == RL_PARQUET_FLOAT ? 4 : 8;
    bool is_whole = rl_parquet_is_whole(type);
    if (!is_whole && type != RL_PARQUET_FLOAT && type != RL_PARQUET_DOUBLE)
        return false;
    bool is_decoded = encoding == PLAIN   ? rl_decode_plain(out, count, bytes, size)
                      : encoding == SPLIT ? rl_decode_split(out, count, bytes, size)
                                          : encoding == DELTA_BINARY_PACKED && is_whole &&
                                                rl_decode_deltas(out, count, bytes);
    widen(out, is_decoded ? count : 0, type);
    return is_decoded;
}

static bool take_dictionary(rl_parquet_pages *p, size_t count, rl_slice bytes) {
    p->entries = count;
    p->has_dictionary = p->is_dictionary_new = true;
    if (p->rest.type != RL_PARQUET_BYTES) {
        uint64_t *numbers = room_in(&p->numbers, count * sizeof *numbers);
        return numbers && decode_numbers(numbers, count, bytes, PLAIN, p->rest.type);
    }
    char *copy = room_in(&p->text_bytes, bytes.length);
    rl_slice *texts = room_in(&p->texts, count * sizeof *texts);
    return copy && texts &&
           rl_decode_texts(texts, count,
                           (rl_slice){memcpy(copy, bytes.data, bytes.length), bytes.length});
}

static bool decode_codes(uint64_t *out, size_t count, rl_slice bytes, const rl_parquet_pages *p) {
    if (!p->has_dictionary || !bytes.length ||
        !rl_decode_runs(out, count, (rl_slice){bytes.data + 1, bytes.length - 1},
                        (unsigned char)*bytes.data))
        return false;
    uint64_t beyond = 0; /* whose top bit a code past the last sets */
    for (size_t i = 0, last = p->entries - 1; i < count; i++)
        beyond |= last - out[i];
    if (beyond >> 63)
        return false;
    const uint64_t *numbers = p->numbers.data;
    for (size_t i = 0; p->rest.type != RL_PARQUET_BYTES && i < count; i++)
        out[i] = numbers[out[i]];
    return true;
}

/* A page of plain texts is its own dictionary, and the end of the chunk's. */
static bool decode_values(uint64_t *out, size_t count, rl_slice bytes, int64_t encoding,
                          rl_parquet_pages *p) {
    if (encoding == PLAIN_DICTIONARY || encoding == RLE_DICTIONARY)
        return !count || decode_codes(out, count, bytes, p);
    if (p->rest.type != RL_PARQUET_BYTES)
        return !count || decode_numbers(out, count, bytes, encoding, p->rest.type);
    for (size_t i = 0; i < count; i++)
        out[i] = i;
    bool is_decoded = encoding == PLAIN && take_dictionary(p, count, bytes);
    p->has_dictionary = false;
    return is_decoded;
}

/* Sets `is_present`, and takes the first version's levels off `body`. */
static bool decode_levels(rl_parquet_page *out, rl_slice *body, const header *h,
                          rl_parquet_pages *p) {
    rl_slice levels = {p->stored.data, (size_t)h->level_size};
    if (h->type == DATA_PAGE) {
        rl_thrift t = {.rest = *body, .failed = h->level_encoding != RLE};
        levels = rl_thrift_take(&t, rl_little_endian(rl_thrift_take(&t, sizeof(uint32_t))));
        *body = t.rest;
        if (t.failed)
            return false;
    }
    if (rl_are_all_ones(out->rows, levels))
        return true;
    uint64_t *is_present = room_in(&p->levels, out->rows * sizeof *is_present);
    out->is_present = is_present;
    return is_present && rl_decode_runs(is_present, out->rows, levels, 1);
}

/* Only values that are present are stored, so they are moved to their rows, from the last. */
static bool decode_page(rl_parquet_page *out, rl_slice body, const header *h, rl_parquet_pages *p) {
    size_t rows = (size_t)h->rows;
    *out = (rl_parquet_page){.rows = rows, .values = room_in(&p->values, rows * sizeof(uint64_t))};
    if (!out->values || (p->rest.is_optional && !decode_levels(out, &body, h, p)))
        return false;
    size_t present = rows;
    for (size_t i = 0; out->is_present && i < rows; i++)
        present -= !out->is_present[i];
    if (!decode_values(out->values, present, body, h->encoding, p))
        return false;
    out->texts = p->texts.data;
    out->text_count = p->rest.type == RL_PARQUET_BYTES ? p->entries : 0;
    out->has_new_texts = p->is_dictionary_new && p->rest.type == RL_PARQUET_BYTES;
    p->is_dictionary_new = false;
    out->is_present = present < rows ? out->is_present : NULL;
    for (size_t i = rows; out->is_present && i-- > 0;)
        out->values[i] = out->is_present[i] ? out->values[--present] : out->text_count;
    return true;
}

bool rl_parquet_pages_next(rl_parquet_page *out, rl_parquet_pages *pages) {
    header h;
    rl_slice body;
    while (read_page(&h, pages) && unpack_body(&body, &h, pages)) {
        if (h.type == DICTIONARY_PAGE) {
            if (!take_dictionary(pages, (size_t)h.rows, body))
                return false;
        } else if ((h.type != DATA_PAGE && h.type != DATA_PAGE_V2) || h.rows > pages->rest.rows) {
            return false;
        } else if (h.rows) {
            pages->rest.rows -= h.rows;
            return decode_page(out, body, &h, pages);
        }
    }
    return false;
}
