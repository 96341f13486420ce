#include "parquet/write/chunk.h"

#include "parquet/numbers.h"
#include "parquet/write/encoding.h"
#include "parquet/write/thrift.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { QUICK_LEVEL = 1, THOROUGH_LEVEL = 9 };
enum { CHUNKS_PER_QUICK_TRIAL = 64, CHUNKS_PER_THOROUGH_TRIAL = 4 };
enum { SHORTEST_RUN = 8, SHORTEST_RUN_OF_BYTES = 512, MOST_TEXT_BYTES = 1 << 30 };

/* In order of preference, where they come out the same size. */
typedef enum method { DELTAS, CODES, DELTAS_IN_BYTES, CODES_IN_BYTES, AS_THEY_ARE, METHODS } method;

struct rl_parquet_encoder {
    rl_arena arena;
    rl_arena scratch; /* for one chunk */
    bool is_thorough, has_failed;
    ZSTD_CCtx *zstd;
    method chosen;

    const rl_parquet_values *values;
    uint64_t *present; /* the values that are not null */
    size_t count;
    uint64_t *codes, *entries;
    size_t entry_count; /* 0 until the dictionary has been made */
    uint32_t *slots;    /* a hash table of entries' numbers plus 1 */

    uint8_t *page; /* starts with the definition levels */
    size_t level_bytes;
    rl_text packed, out;
};

rl_parquet_encoder *rl_parquet_encoder_create(size_t most_rows, bool is_thorough) {
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd)
        return NULL;
    rl_arena arena = {0};
    rl_parquet_encoder *e = RL_NEW(&arena, rl_parquet_encoder);
    *e =
        (rl_parquet_encoder){.is_thorough = is_thorough,
                             .zstd = zstd,
                             .present = RL_NEW_ARRAY(&arena, uint64_t, most_rows),
                             .codes = RL_NEW_ARRAY(&arena, uint64_t, most_rows),
                             .entries = RL_NEW_ARRAY(&arena, uint64_t, most_rows),
                             .slots = RL_NEW_ARRAY(&arena, uint32_t, 4 * most_rows),
                             .page = RL_NEW_ARRAY(&arena, uint8_t, 2 * rl_encoding_room(most_rows)),
                             .packed.arena = &e->arena,
                             .out.arena = &e->arena};
    e->arena = arena;
    return e;
}

void rl_parquet_encoder_destroy(rl_parquet_encoder *encoder) {
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    rl_arena_release(&encoder->scratch);
    rl_arena_release(&encoder->arena);
}

static void take_values(rl_parquet_encoder *e, const rl_parquet_values *values) {
    size_t count = 0;
    for (size_t i = 0; i < values->rows; i++) {
        e->codes[i] = values->tags[i] == values->tag;
        e->present[count] = values->words[i];
        count += e->codes[i];
    }
    uint8_t *levels = e->page + sizeof(uint32_t);
    uint32_t length =
        (uint32_t)(rl_encode_runs(levels, e->codes, values->rows, 1, 4 * (size_t)SHORTEST_RUN) -
                   levels);
    memcpy(e->page, &length, sizeof length);
    e->level_bytes = sizeof length + length;
    e->values = values;
    e->count = count;
    e->entry_count = 0;
}

static void make_dictionary(rl_parquet_encoder *e) {
    unsigned bits = rl_bits_in(e->count) + 1;
    size_t mask = ((size_t)1 << bits) - 1;
    memset(e->slots, 0, (mask + 1) * sizeof *e->slots);
    for (size_t i = 0; i < e->count; i++) {
        uint64_t value = e->present[i];
        size_t at = (value ^ value >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
        while (e->slots[at] && e->entries[e->slots[at] - 1] != value)
            at = (at + 1) & mask;
        if (!e->slots[at]) {
            e->entries[e->entry_count++] = value;
            e->slots[at] = (uint32_t)e->entry_count;
        }
        e->codes[i] = e->slots[at] - 1;
    }
}

static rl_slice dictionary_bytes(rl_parquet_encoder *e) {
    if (e->values->kind != RL_PARQUET_KIND_TEXT)
        return (rl_slice){(const char *)e->entries, e->entry_count * sizeof *e->entries};
    rl_text bytes = {.arena = &e->scratch};
    for (size_t i = 0; i < e->entry_count && !e->has_failed; i++) {
        rl_slice text = e->values->texts[e->entries[i]];
        uint32_t length = (uint32_t)text.length;
        rl_text_append(&bytes, (rl_slice){(const char *)&length, sizeof length});
        rl_text_append(&bytes, text);
        e->has_failed |= bytes.length > MOST_TEXT_BYTES;
    }
    return (rl_slice){bytes.data, bytes.length};
}

static rl_slice compress(rl_parquet_encoder *e, rl_slice body, int level) {
    size_t room = ZSTD_compressBound(body.length);
    if (e->packed.capacity < room)
        e->packed = (rl_text){.data = rl_arena_alloc(&e->arena, 2, room), .capacity = 2 * room};
    size_t length = ZSTD_compressCCtx(e->zstd, e->packed.data, room, body.data, body.length, level);
    e->has_failed |= ZSTD_isError(length) != 0;
    return (rl_slice){e->packed.data, e->has_failed ? 0 : length};
}

static void add_page(rl_parquet_summary *s, rl_parquet_encoder *e, int type, rl_slice body,
                     int level) {
    rl_slice packed = compress(e, body, level);
    size_t start = e->out.length;
    rl_struct header = {.out = &e->out};
    rl_struct_i32(&header, 1, type);
    rl_struct_i32(&header, 2, (int64_t)body.length);
    rl_struct_i32(&header, 3, (int64_t)packed.length);
    rl_struct details = rl_struct_inner(&header, type == DATA_PAGE ? 5 : 7);
    rl_struct_i32(&details, 1, (int64_t)(type == DATA_PAGE ? s->rows : e->entry_count));
    rl_struct_i32(&details, 2, type == DATA_PAGE ? s->encoding : PLAIN);
    for (unsigned id = 3; type == DATA_PAGE && id <= 4; id++)
        rl_struct_i32(&details, id, RLE);
    rl_struct_end(&details);
    rl_struct_end(&header);
    s->unpacked_bytes += e->out.length - start + body.length;
    rl_text_append(&e->out, packed);
    s->bytes = e->out.length;
}

static uint8_t *put_codes(uint8_t *out, const rl_parquet_encoder *e, bool in_whole_bytes) {
    unsigned width = rl_bits_in((e->entry_count - 1) | 1);
    *out = (uint8_t)(in_whole_bytes ? (width + 7) & ~7U : width);
    return rl_encode_runs(out + 1, e->codes, e->count, *out,
                          in_whole_bytes ? SHORTEST_RUN_OF_BYTES : SHORTEST_RUN);
}

static rl_parquet_summary encode(rl_parquet_encoder *e, method how, int level) {
    rl_parquet_summary s = {.rows = e->values->rows, .nulls = e->values->rows - e->count};
    uint8_t *end = e->page + e->level_bytes;
    e->out.length = 0;
    if (how == AS_THEY_ARE) {
        s.encoding = PLAIN;
        end = mempcpy(end, e->present, e->count * sizeof *e->present);
    } else if (how == DELTAS || how == DELTAS_IN_BYTES) {
        s.encoding = DELTA_BINARY_PACKED;
        end = rl_encode_deltas(end, e->present, e->count, how == DELTAS_IN_BYTES);
    } else {
        s.encoding = RLE_DICTIONARY;
        if (!e->entry_count)
            make_dictionary(e);
        add_page(&s, e, DICTIONARY_PAGE, dictionary_bytes(e), level);
        s.dictionary_bytes = s.bytes;
        end = put_codes(end, e, how == CODES_IN_BYTES);
    }
    add_page(&s, e, DATA_PAGE, (rl_slice){(char *)e->page, (size_t)(end - e->page)}, level);
    return s;
}

static bool suits(method how, const rl_parquet_encoder *e) {
    rl_parquet_type type = rl_parquet_type_of(e->values->kind);
    bool is_whole = type == RL_PARQUET_INT64;
    return how == CODES || (how == DELTAS && is_whole) ||
           (how == AS_THEY_ARE && type == RL_PARQUET_DOUBLE) ||
           (e->is_thorough && (how == CODES_IN_BYTES || is_whole));
}

static method best_method(rl_parquet_encoder *e, int level) {
    method best = CODES;
    size_t fewest = SIZE_MAX;
    for (method how = 0; how < METHODS; how++) {
        size_t bytes = suits(how, e) ? encode(e, how, level).bytes : SIZE_MAX;
        best = bytes < fewest ? how : best;
        fewest = bytes < fewest ? bytes : fewest;
    }
    return best;
}

rl_slice rl_parquet_encode(rl_parquet_summary *out, rl_parquet_encoder *encoder,
                           const rl_parquet_values *values, size_t position) {
    int level = encoder->is_thorough ? THOROUGH_LEVEL : QUICK_LEVEL;
    size_t period = encoder->is_thorough ? CHUNKS_PER_THOROUGH_TRIAL : CHUNKS_PER_QUICK_TRIAL;
    take_values(encoder, values);
    if (position % period == 0)
        encoder->chosen = METHODS;
    if (encoder->chosen == METHODS && encoder->count)
        encoder->chosen = best_method(encoder, level);
    *out = encode(encoder, encoder->count ? encoder->chosen : AS_THEY_ARE, level);
    rl_arena_clear(&encoder->scratch);
    return (rl_slice){encoder->out.data, encoder->has_failed ? 0 : encoder->out.length};
}
