/* What the writer encodes, the reader gives back. Other programs read its files in tests/store. */
#include "base/support.h"
#include "parquet/encoding.h"
#include "parquet/numbers.h"
#include "parquet/pages.h"
#include "parquet/write/encoding.h"
#include "parquet/write/footer.h"

enum { MOST_ROWS = 5000, TEXTS = 700, TAG = 3 };

static const size_t COUNTS[] = {1, 2, 7, 8, 9, 32, 33, 34, 128, 129, 130, 257, 1031, MOST_ROWS};

typedef enum shape { SAME, RISING, SAWTOOTH, EXTREMES, FEW, RUNS, NOISE, WIDENING, SHAPES } shape;
typedef enum gaps { NO_GAPS, ALL_GAPS, SCATTERED, STRETCHES, ALL_BUT_LAST, GAPS } gaps;

static uint64_t seed = 1;
static uint64_t words[MOST_ROWS], decoded[MOST_ROWS + 256];
static uint8_t tags[MOST_ROWS];
static rl_slice texts[TEXTS];

static uint64_t word_for(shape how, size_t i) {
    static const uint64_t extremes[] = {0,
                                        1,
                                        UINT64_MAX,
                                        INT64_MAX,
                                        (uint64_t)INT64_MIN, /* and -0.0 */
                                        (uint64_t)INT64_MIN + 1,
                                        UINT64_C(0x7FF0000000000000),
                                        UINT64_C(0x7FF8000000000001)};
    uint64_t dice = next_random(&seed);
    switch (how) {
    case SAME:
        return (uint64_t)INT64_MIN;
    case RISING:
        return (uint64_t)INT64_MAX - 2000 + 10 * i + dice % 3;
    case SAWTOOTH:
        return 1700000000000000 + i % 50 * 10000000;
    case EXTREMES:
        return extremes[dice % RL_COUNT_OF(extremes)];
    case FEW:
        return dice % 5 * UINT64_C(0x0123456789ABCDEF);
    case RUNS:
        return i && dice % (i < 1000 ? 12 : 700) ? words[i - 1] : next_random(&seed);
    case WIDENING:
        return dice >> (63 - i / 32 % 64);
    default:
        return dice;
    }
}

/* In memory of just the room that the contract gives, so that a sanitizer sees an overrun. */
static uint8_t *room_for(size_t count) {
    uint8_t *room = malloc(rl_encoding_room(count));
    assert_non_null(room);
    return room;
}

static void deltas_of_every_shape_come_back(void **state) {
    (void)state;
    for (size_t c = 0; c < RL_COUNT_OF(COUNTS); c++)
        for (unsigned variant = 0; variant < 2 * SHAPES; variant++) {
            size_t count = COUNTS[c];
            for (size_t i = 0; i < count; i++)
                words[i] = word_for(variant / 2, i);
            uint8_t *bytes = room_for(count);
            size_t length = (size_t)(rl_encode_deltas(bytes, words, count, variant % 2) - bytes);
            assert_true(rl_decode_deltas(decoded, count, (rl_slice){(char *)bytes, length}));
            assert_memory_equal(decoded, words, count * sizeof *words);
            free(bytes);
        }
}

static void runs_of_every_width_come_back(void **state) {
    (void)state;
    static const size_t shortest[] = {8, 32, 512};
    for (unsigned width = 1; width <= 32; width++)
        for (size_t c = 0; c < RL_COUNT_OF(COUNTS); c++)
            for (shape how = 0; how < SHAPES; how++) {
                size_t count = COUNTS[c];
                for (size_t i = 0; i < count; i++)
                    words[i] = word_for(how, i) & (UINT64_MAX >> (64 - width));
                uint8_t *bytes = room_for(count);
                const uint8_t *end =
                    rl_encode_runs(bytes, words, count, width, shortest[(c + width) % 3]);
                assert_true(rl_decode_runs(
                    decoded, count, (rl_slice){(char *)bytes, (size_t)(end - bytes)}, width));
                assert_memory_equal(decoded, words, count * sizeof *words);
                free(bytes);
            }
}

static rl_parquet_values make_values(rl_parquet_kind kind, size_t rows, shape how, gaps where) {
    for (size_t i = 0; i < rows; i++) {
        bool is_gap = where == ALL_GAPS || (where == SCATTERED && next_random(&seed) % 3 == 0) ||
                      (where == STRETCHES && i / 45 % 2 == 0) ||
                      (where == ALL_BUT_LAST && i + 1 < rows);
        tags[i] = is_gap ? (uint8_t)(i % TAG) : TAG;
        words[i] = kind == RL_PARQUET_KIND_TEXT ? word_for(how, i) % TEXTS : word_for(how, i);
    }
    return (rl_parquet_values){kind, rows, tags, TAG, words, texts};
}

/* Gives the number of nulls. */
static size_t expect_chunk(rl_parquet_pages *pages, const char *bytes, rl_parquet_chunk chunk,
                           const rl_parquet_values *values) {
    rl_parquet_page page;
    size_t nulls = 0;
    rl_parquet_pages_begin_in(pages, bytes, &chunk);
    assert_true(rl_parquet_pages_next(&page, pages));
    assert_int_equal(page.rows, values->rows);
    for (size_t i = 0; i < page.rows; i++) {
        bool is_present = !page.is_present || page.is_present[i];
        assert_int_equal(is_present, tags[i] == TAG);
        nulls += !is_present;
        if (is_present && values->kind == RL_PARQUET_KIND_TEXT)
            assert_true(rl_slice_equal(page.texts[page.values[i]], texts[words[i]]));
        else if (is_present)
            assert_int_equal(page.values[i], words[i]);
    }
    assert_false(rl_parquet_pages_next(&page, pages));
    return nulls;
}

/* Gives a bit for the encoding that was used. */
static unsigned round_trip(rl_parquet_encoder *encoder, rl_parquet_pages *pages,
                           rl_parquet_values values, size_t position) {
    rl_parquet_summary summary;
    rl_slice bytes = rl_parquet_encode(&summary, encoder, &values, position);
    rl_parquet_chunk chunk = {rl_parquet_type_of(values.kind), true, ZSTD, (int64_t)values.rows,
                              .bytes = (int64_t)bytes.length};
    assert_int_equal(summary.bytes, bytes.length);
    assert_int_equal(summary.nulls, expect_chunk(pages, bytes.data, chunk, &values));
    return summary.nulls < summary.rows ? 1U << summary.encoding : 0;
}

/* The second chunk of a column has to do with the encoding that suited the first. */
static void chunks_come_back_in_every_encoding(void **state) {
    (void)state;
    static const size_t counts[] = {1, 130, MOST_ROWS};
    static const unsigned whole = 1U << PLAIN | 1U << DELTA_BINARY_PACKED | 1U << RLE_DICTIONARY;
    static const unsigned expected[] = {whole, whole, 1U << PLAIN | 1U << RLE_DICTIONARY, whole,
                                        1U << RLE_DICTIONARY};
    rl_parquet_pages *pages = rl_parquet_pages_create();
    for (rl_parquet_kind kind = 0; kind <= RL_PARQUET_KIND_TEXT; kind++) {
        unsigned used = 0;
        for (size_t c = 0; c < 2 * RL_COUNT_OF(counts); c++) {
            size_t rows = counts[c / 2];
            rl_parquet_encoder *encoder = rl_parquet_encoder_create(rows, c % 2);
            for (unsigned i = 0; i < SHAPES * GAPS; i++) {
                used |= round_trip(encoder, pages, make_values(kind, rows, i / GAPS, i % GAPS), 0);
                shape how = (shape)(next_random(&seed) % SHAPES);
                gaps where = (gaps)(next_random(&seed) % GAPS);
                used |= round_trip(encoder, pages, make_values(kind, rows, how, where), 1);
            }
            rl_parquet_encoder_destroy(encoder);
        }
        assert_int_equal(used, expected[kind]);
    }
    rl_parquet_pages_destroy(pages);
}

/* Thrift spells a list's length in another way from 15 on. */
static void the_footer_leads_to_every_chunk(void **state) {
    enum { COLUMNS = 20, GROUPS = 16 };
    static const rl_parquet_meaning meanings[] = {RL_PARQUET_AS_STORED, RL_PARQUET_OTHER,
                                                  RL_PARQUET_AS_STORED, RL_PARQUET_INSTANT,
                                                  RL_PARQUET_TEXT};
    rl_arena *arena = *state;
    rl_parquet_encoder *encoder = rl_parquet_encoder_create(100 + GROUPS, false);
    rl_parquet_pages *pages = rl_parquet_pages_create();
    rl_text file = {.arena = arena};
    rl_parquet_columns columns = {0};
    rl_text_add(&file, RL_PARQUET_MAGIC);
    for (unsigned c = 0; c < COLUMNS; c++) {
        rl_parquet_summary *chunks = RL_NEW_ARRAY(arena, rl_parquet_summary, GROUPS);
        RL_PUSH(arena, &columns, {rl_format(arena, "é.\"%u\"", c), c % 5, chunks});
        for (unsigned g = 0; g < GROUPS; g++) {
            seed = c * GROUPS + g;
            rl_parquet_values values = make_values(c % 5, 100 + g, c % SHAPES, g % GAPS);
            rl_text_append(&file, rl_parquet_encode(&chunks[g], encoder, &values, g));
            chunks[g].offset = file.length - chunks[g].bytes;
        }
    }
    rl_slice end = rl_parquet_footer_bytes(arena, columns, GROUPS,
                                           (rl_strings){(const char *[]){"key", "value"}, 2});
    uint32_t length = 0;
    memcpy(&length, end.data + end.length - 8, sizeof length);
    assert_int_equal(length, end.length - 8);
    assert_memory_equal(end.data + end.length - 4, "PAR1", 4);

    rl_parquet_footer footer;
    assert_true(rl_parquet_footer_parse(&footer, arena, (rl_slice){end.data, length}));
    assert_int_equal(footer.columns.count, COLUMNS);
    for (unsigned c = 0; c < COLUMNS; c++) {
        const rl_parquet_column *column = rl_parquet_footer_column(&footer, columns.items[c].name);
        assert_ptr_equal(column, &footer.columns.items[c]);
        assert_int_equal(column->meaning, meanings[c % 5]);
        rl_parquet_chunks chunks = rl_parquet_footer_chunks(arena, &footer, &column, 1);
        assert_int_equal(chunks.count, GROUPS);
        for (unsigned g = 0; g < GROUPS; g++) {
            seed = c * GROUPS + g;
            rl_parquet_values values = make_values(c % 5, 100 + g, c % SHAPES, g % GAPS);
            expect_chunk(pages, file.data + chunks.items[g].offset, chunks.items[g], &values);
        }
    }
    rl_parquet_pages_destroy(pages);
    rl_parquet_encoder_destroy(encoder);
}

int main(void) {
    rl_arena arena = {0};
    texts[0] = rl_slice_of("");
    for (int i = 1; i < TEXTS; i++)
        texts[i] = rl_slice_of(rl_format(&arena, "n%0*d", i % 90, i));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deltas_of_every_shape_come_back),
        cmocka_unit_test(runs_of_every_width_come_back),
        cmocka_unit_test(chunks_come_back_in_every_encoding),
        cmocka_unit_test_prestate(the_footer_leads_to_every_chunk, &arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rl_arena_release(&arena);
    return failures;
}
