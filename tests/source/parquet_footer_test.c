#include "parquet/footer.h"

#include "db/db.h"

#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct fixture {
    rl_arena arena;
    char path[32];
} fixture;

/* Three row groups, with nested columns among the others. */
static int write_file(void **state) {
    static fixture f = {.path = "/tmp/racklens-footer-XXXXXX"};
    *state = &f;
    rl_db *db = NULL;
    rl_error err;
    int file = mkstemp(f.path);
    if (file < 0 || close(file) != 0 || rl_db_create(&db, &(rl_db_options){0}, &err) != RL_OK)
        return -1;
    const char *sql = rl_format(
        &f.arena,
        "COPY (SELECT {small: 7, kin: {deep: 8}} AS nest, [i] AS list, (i - 5)::INTEGER AS small,"
        " make_timestamp(i * 1000000) AS us, make_timestamp(i * 1000000)::TIMESTAMP_NS AS ns,"
        " DATE '1970-01-03' AS day, (i / 2)::FLOAT AS half, CASE WHEN i < 2048 THEN i END AS early,"
        " (i * 800000)::UINTEGER AS large, 'a' || i AS text FROM range(5000) r(i))"
        " TO '%s' (FORMAT parquet, ROW_GROUP_SIZE 2048, USE_TMP_FILE false)",
        f.path);
    rl_status status = rl_db_execute(db, sql, &err);
    rl_db_destroy(db);
    return status == RL_OK ? 0 : -1;
}

static int remove_file(void **state) {
    fixture *f = *state;
    rl_arena_release(&f->arena);
    return unlink(f->path);
}

static void statistics_span_all_row_groups(void **state) {
    static const struct {
        const char *name;
        double least, greatest, per_second;
        bool may_be_null;
    } cases[] = {
        {"small", -5, 4994, 0, false},
        {"us", 0, 4999e6, 1e6, false},
        {"ns", 0, 4999e9, 1e9, false},
        {"day", 2, 2, 1.0 / 86400, false},
        {"half", 0, 2499.5, 0, false},
        {"early", 0, 2047, 0, true},
        {"large", -INFINITY, INFINITY, 0, false},
        {"text", -INFINITY, INFINITY, 0, false},
    };
    fixture *f = *state;
    rl_parquet_footer footer;
    assert_true(rl_parquet_footer_read(&footer, &f->arena, f->path));
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const rl_parquet_column *found = rl_parquet_footer_column(&footer, cases[i].name);
        if (!found || found->statistics.least != cases[i].least ||
            found->statistics.greatest != cases[i].greatest ||
            found->per_second != cases[i].per_second ||
            found->statistics.may_be_null != cases[i].may_be_null)
            fail_msg("column %s", cases[i].name);
    }
    assert_null(rl_parquet_footer_column(&footer, "nest"));
    assert_null(rl_parquet_footer_column(&footer, "deep"));
}

static rl_slice footer_bytes(fixture *f) {
    FILE *file = fopen(f->path, "rb");
    unsigned char tail[8] = {0};
    assert_true(file && fseek(file, -8, SEEK_END) == 0 && fread(tail, 1, 8, file) == 8);
    size_t length = tail[0] | (size_t)tail[1] << 8;
    char *bytes = rl_arena_alloc(&f->arena, length, 1);
    assert_true(fseek(file, -8 - (long)length, SEEK_END) == 0 &&
                fread(bytes, 1, length, file) == length && fclose(file) == 0);
    return (rl_slice){bytes, length};
}

/* In memory of just its size, so that a sanitizer sees any read beyond it. */
static bool parses(rl_slice bytes, size_t position, int flipped) {
    rl_arena arena = {0};
    char *copy = rl_arena_alloc(&arena, bytes.length, 1);
    memcpy(copy, bytes.data, bytes.length);
    copy[position] = (char)(copy[position] ^ flipped);
    rl_parquet_footer footer;
    bool is_parsed = rl_parquet_footer_parse(&footer, &arena, (rl_slice){copy, bytes.length});
    assert_true(is_parsed || (!footer.schema.length && !footer.columns.count));
    rl_arena_release(&arena);
    return is_parsed;
}

static void a_damaged_footer_is_survived(void **state) {
    rl_slice bytes = footer_bytes(*state);
    assert_true(parses(bytes, 0, 0));
    for (size_t i = 1; i < bytes.length; i++) {
        assert_false(parses((rl_slice){bytes.data, i}, 0, 0));
        parses(bytes, i, 0xFF);
        parses(bytes, i, 1 << i % 8);
    }
    char nested[4096];
    memset(nested, 0x1C, sizeof nested);
    assert_false(parses((rl_slice){nested, sizeof nested}, 0, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_span_all_row_groups),
        cmocka_unit_test(a_damaged_footer_is_survived),
    };
    return cmocka_run_group_tests(tests, write_file, remove_file);
}
