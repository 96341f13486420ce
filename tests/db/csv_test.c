#include "db/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char path[] = "/tmp/racklens-csv-XXXXXX";

static int make_file(void **state) {
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state) {
    (void)state;
    return unlink(path);
}

static void write_file(const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void lines_are_split_or_refused(void **state) {
    static const char refused[] = "error: the file is not plain CSV";
    static const struct {
        const char *text, *expected;
    } cases[] = {
        {"a,b\n", ""},
        {"\"a\",\"b\"\n1,2", "1 2"},
        {"a,b\r\n1,\r\n\r\n,é\n\n3,twelve bytes\r\n4,thirteen byte\r",
         "1 NULL NULL é 3 twelve bytes 4 thirteen byte"},
        {"a,b\n1\n2\n", refused},
        {"a,b\n1,2,\n", refused},
        {"a,b\n1,\"2\"\n", refused},
        {"a,b\n1,2\r3\n", refused},
        {"a,b\n1,\xE9\n", refused},
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        write_file(cases[i].text);
        expect_answer(*state, rl_format(&arena, "FROM rl_read_csv(['%s'], 44, 1, 2)", path),
                      cases[i].expected);
    }
    rl_arena_release(&arena);
}

static void expect_as_duckdb_reads(rl_db *db, const char *test) {
    rl_arena arena = {0};
    const char *ours =
        "CREATE OR REPLACE TABLE ours AS FROM rl_read_csv(['%1$s', '%1$s'], 44, 1, 3) WHERE %2$s";
    assert_int_equal(rl_db_execute_unordered(db, rl_format(&arena, ours, path, test), NULL), RL_OK);
    execute(db, rl_format(&arena,
                          "CREATE OR REPLACE TABLE theirs AS FROM read_csv(['%1$s', '%1$s'],"
                          " auto_detect = false, header = true, columns = {f0: 'VARCHAR',"
                          " f1: 'VARCHAR', f2: 'VARCHAR'}) WHERE %2$s",
                          path, test));
    expect_answer(db,
                  "SELECT count(*), (SELECT count(*) > 0 FROM theirs) FROM ((FROM ours EXCEPT ALL"
                  " FROM theirs) UNION ALL (FROM theirs EXCEPT ALL FROM ours))",
                  "0 true");
    rl_arena_release(&arena);
}

/* Lines of 64 bytes, after headers of three lengths, end before, at and after each block's edge. */
static void blocks_share_out_every_line_once(void **state) {
    static const char text[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ123";
    for (int shift = -1; shift <= 1; shift++) {
        FILE *file = fopen(path, "wb");
        assert_non_null(file);
        fprintf(file, "a,b,%0*d\n", 59 + shift, 0);
        for (int row = 0; row < 20000; row++) {
            int cut = row % (int)sizeof text;
            fprintf(file, "%06d,%.*s,%s\n", row, cut, text, text + cut);
            if (row == 16300)
                fprintf(file, "long,,%0*d\n", 64 * 1000 - 7, 0);
        }
        assert_int_equal(fclose(file), 0);
        expect_as_duckdb_reads(*state, "true");
        /* DuckDB saves up what little a filter lets through, while the block is filled again. */
        expect_as_duckdb_reads(*state, "f0 LIKE '%777'");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        db_test(lines_are_split_or_refused),
        db_test(blocks_share_out_every_line_once),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
