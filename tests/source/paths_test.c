#include "source/reading.h"

#include <stdatomic.h>
#include <unistd.h>

/* Each file has one row, which holds its name. */
static void put_named(bench *b, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        put(b->folder, names[i], rl_format(b->arena, "a\n%s\n", names[i]));
    declare(b, "a");
}

static void globs_find_each_file_once(void **state) {
    static const char *const names[] = {"b.csv",     "a.csv",        ".hidden.csv", "d/c.csv",
                                        "d/e/f.csv", "d/.git/g.csv", "x.csv/h.txt"};
    static const struct {
        const char *paths, *expected;
    } cases[] = {
        {"*.csv", "a.csv|b.csv"},
        {"b.csv [ab].cs?", "b.csv|a.csv"},
        {"a.csv d/../a.csv link", "a.csv"},
        {"**/*.csv", "a.csv|b.csv|d/c.csv|d/e/f.csv"},
        {"d/**", "d/c.csv|d/e/f.csv"},
        {"?/*/f.csv", "d/e/f.csv"},
        {".*.csv", ".hidden.csv"},
        {"a.csv *.tsv", "catalog:1: no file matches '*.tsv'..."},
        {"nowhere/*.csv", "catalog:1: no file matches..."},
        {"z.csv", "catalog:1: the file 'z.csv' does not exist..."},
        {"d", "catalog:1: 'd' is a folder; name the files..."},
        {"brok*", "catalog:1: cannot read 'broken'..."},
        {"pipe", "catalog:1: 'pipe' is a pipe or a device..."},
    };
    bench *b = *state;
    put_named(b, names, RL_COUNT_OF(names));
    assert_int_equal(symlink("a.csv", path_in(b->folder, "link")), 0);
    assert_int_equal(symlink("gone", path_in(b->folder, "broken")), 0);
    assert_int_equal(symlink("..", path_in(b->folder, "d/loop")), 0);
    assert_int_equal(mkfifo(path_in(b->folder, "pipe"), 0600), 0);
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        point_at(b, cases[i].paths);
        expect(b, cases[i].expected);
    }
}

static void odd_names_are_taken_literally(void **state) {
    static const char *const names[] = {
        "r[1]/f.csv", "r1/f.csv",  "s*.csv",     "st.csv",     "q?.csv",   "qq.csv",
        "it's.csv",   "a=5/f.csv", "f0=5/f.csv", "back\\.csv", "{x}ü.csv", "not.csv.gz",
    };
    bench *b = *state;
    put_named(b, names, RL_COUNT_OF(names));
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        point_at(b, names[i]);
        expect(b, names[i]);
    }
    point_at(b, "r[1]/*.csv");
    expect(b, "r[1]/f.csv");
    put_parquet(b, "a=5/p[1]", "SELECT 'stored' AS a");
    put_parquet(b, "a=5/p1", "SELECT 'other' AS a");
    point_at(b, "a=5/p[1]");
    expect(b, "stored");
    put(b->folder, "\xFF.bad", "a\n1\n");
    point_at(b, "*.bad");
    expect(b, "\xFF.bad:0: the file's path is not valid UTF-8...");
}

static void one_dataset_may_mix_layouts_and_formats(void **state) {
    bench *b = *state;
    put(b->folder, "1", "a,b\nn1,1\n");
    put(b->folder, "2", "");
    put_bytes(b->folder, "3", pack(b->folder, RL_GZIP, rl_slice_of("b;x;a\r\n3;;n3\r\n")));
    put_bytes(b->folder, "4", pack(b->folder, RL_ZSTD, rl_slice_of("{\"b\":4,\"a\":\"n4\"}")));
    put_parquet(b, "5", "SELECT 5 AS b, 'n5' AS a");
    point_at(b, "*");
    declare(b, "a,b:number");
    /* Files that different readers take come in no particular order. */
    b->summary = "string_agg(c0 || '=' || c1, ' ' ORDER BY c0)";
    expect(b, "n1=1.0 n3=3.0 n4=4.0 n5=5.0");
    assert_int_equal(b->source.files.count, 5);
    assert_false(b->source.is_columnar);

    put(b->folder, "6", "a,b\nn6,6\nn6,six\n");
    put(b->folder, "7", "a,b\nn7,seven\n");
    expect(b, "6:3: 'six' in column 'b' is not a number...");
    put(b->folder, "8", "a,c\n");
    expect(b, "catalog:2: there is no column 'b' in 8...");
}

static bool keep_going(void *context, double done) {
    (void)done;
    return !*(atomic_bool *)context;
}

static void cancelling_stops_opening_and_blaming(void **state) {
    bench *b = *state;
    static atomic_bool must_stop;
    rl_db_destroy(b->db);
    assert_int_equal(
        rl_db_create(&b->db,
                     &(rl_db_options){.threads = 1, .watch = keep_going, .context = &must_stop},
                     NULL),
        RL_OK);
    put(b->folder, "f.csv", "a\nx\n");
    point_at(b, "f.csv");
    declare(b, "a:number");
    expect(b, "f.csv:2: 'x'...");

    must_stop = true;
    while (!rl_db_cancelled(b->db))
        usleep(1000);
    assert_false(rl_source_blame(&b->source, b->db, NULL));
    assert_int_equal(rl_source_open(&b->source, b->arena, b->db, &b->spec, NULL), RL_ERR_CANCELLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        bench_test(globs_find_each_file_once),
        bench_test(odd_names_are_taken_literally),
        bench_test(one_dataset_may_mix_layouts_and_formats),
        bench_test(cancelling_stops_opening_and_blaming),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
