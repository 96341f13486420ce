#include "parquet/pages.h"

#include "parquet/encoding.h"
#include "parquet/snappy.h"

#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* The table of write_seeds.py, as text. */
static const char *expected(rl_arena *arena, const char *column, size_t row) {
    int i = (int)row;
    uint64_t wide = row * row * 0x9E3779B97F4A7C15 + (UINT64_C(1) << 63);
    if (rl_equal(column, "wide"))
        return rl_format(arena, "%lld", (long long)wide);
    if (rl_equal(column, "narrow"))
        return i % 7 == 3 ? "null" : rl_format(arena, "%d", 3 * i - 100);
    if (rl_equal(column, "double"))
        return i < 70 ? "null" : rl_format(arena, "%g", i % 5 / 4.0);
    if (rl_equal(column, "float"))
        return rl_format(arena, "%g", floor(i / 30.0) - 1.5);
    return i % 11 == 0 ? "null" : rl_format(arena, "node%d", i % 40);
}

static const char *found(rl_arena *arena, const rl_parquet_page *page, rl_parquet_type type,
                         size_t row) {
    uint64_t value = page->values[row];
    if (page->is_present && !page->is_present[row])
        return value == page->text_count ? "null" : "a null with a value";
    if (type == RL_PARQUET_BYTES)
        return rl_copy(arena, page->texts[value]);
    double real;
    memcpy(&real, &value, sizeof real);
    return rl_parquet_is_whole(type) ? rl_format(arena, "%lld", (long long)value)
                                     : rl_format(arena, "%g", real);
}

static void check_column(rl_parquet_pages *pages, const char *path, const char *name) {
    rl_arena arena = {0};
    rl_parquet_footer footer;
    assert_true(rl_parquet_footer_read(&footer, &arena, path));
    const rl_parquet_column *column = rl_parquet_footer_column(&footer, name);
    rl_parquet_chunks chunks = rl_parquet_footer_chunks(&arena, &footer, &column, 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t rows = 0;
    RL_EACH (chunk, chunks) {
        rl_parquet_pages_begin(pages, file, chunk);
        for (rl_parquet_page page; rl_parquet_pages_next(&page, pages);)
            for (size_t i = 0; i < page.rows; i++)
                assert_string_equal(found(&arena, &page, column->type, i),
                                    expected(&arena, name, rows++));
    }
    if (rows != 150)
        fail_msg("%s: %zu rows of %s", path, rows, name);
    close(file);
    rl_arena_release(&arena);
}

static void every_way_of_writing_is_read(void **state) {
    (void)state;
    const char *ways[] = {"snappy", "plain", "pages", "overflow", "second", "encoded", "duckdb"};
    const char *columns[] = {"wide", "narrow", "double", "float", "text"};
    rl_parquet_pages *pages = rl_parquet_pages_create();
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(ways); i++)
        for (size_t j = 0; j < RL_COUNT_OF(columns); j++)
            check_column(pages,
                         rl_format(&arena, RL_SOURCE_DIR "/tests/fuzz/seeds/parquet/%s", ways[i]),
                         columns[j]);
    rl_arena_release(&arena);
    rl_parquet_pages_destroy(pages);
}

#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

static void snappy_takes_every_element_and_refuses_damage(void **state) {
    (void)state;
    static const struct {
        rl_slice packed;
        size_t size;
        const char *text; /* NULL if it is damaged */
    } cases[] = {
        {BYTES("\0"), 0, ""},
        {BYTES("\3\10xyz"), 3, "xyz"},
        {BYTES("\3\360\2xyz"), 3, "xyz"},
        {BYTES("\10\14wxyz\1\4"), 8, "wxyzwxyz"},
        {BYTES("\11\4xy\15\2"), 9, "xyxyxyxyx"},
        {BYTES("\5\10xyz\6\3\0"), 5, "xyzxy"},
        {BYTES("\5\10xyz\7\3\0\0\0"), 5, "xyzxy"},
        {BYTES("\35\40rstuvwxyz\116\11\0"), 29, "rstuvwxyzrstuvwxyzrstuvwxyzrs"},
        {BYTES("\4\10xyz"), 3, NULL},
        {BYTES("\4\10xyz"), 4, NULL},
        {BYTES("\2\10xyz"), 2, NULL},
        {BYTES("\3\10xy"), 3, NULL},
        {BYTES("\3\10xyz\0z"), 3, NULL},
        {BYTES("\5\10xyz\6\4\0"), 5, NULL},
        {BYTES("\5\10xyz\6\0\0"), 5, NULL},
    };
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        char in[32 + RL_PARQUET_PADDING] = {0};
        char out[32 + RL_PARQUET_PADDING] = {0};
        memcpy(in, cases[i].packed.data, cases[i].packed.length);
        bool is_whole =
            rl_snappy_unpack(out, cases[i].size, (rl_slice){in, cases[i].packed.length});
        if (is_whole != (cases[i].text != NULL) ||
            (cases[i].text && memcmp(out, cases[i].text, cases[i].size) != 0))
            fail_msg("case %zu", i);
    }
}

static void a_run_is_no_wider_than_its_width(void **state) {
    (void)state;
    uint64_t values[2] = {0};
    assert_true(rl_decode_runs(values, 2, (rl_slice)BYTES("\4\3"), 2));
    assert_int_equal(values[1], 3);
    assert_false(rl_decode_runs(values, 2, (rl_slice)BYTES("\4\3"), 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_writing_is_read),
        cmocka_unit_test(a_run_is_no_wider_than_its_width),
        cmocka_unit_test(snappy_takes_every_element_and_refuses_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
