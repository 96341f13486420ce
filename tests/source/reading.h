/* Reading a dataset as the engine does, and giving the outcome as one string. */
#ifndef RL_TESTS_SOURCE_READING_H
#define RL_TESTS_SOURCE_READING_H

#include "format/files.h"
#include "source/source.h"

typedef struct bench {
    folder *folder;
    rl_arena *arena;
    rl_db *db;
    rl_source_spec spec;
    rl_source source;
    const char *summary; /* what to select from the rows; NULL for all */
} bench;

static inline int open_bench(void **state) {
    static bench b;
    if (make_folder(state))
        return 1;
    b = (bench){.folder = *state, .spec = {.dataset = "d", .declared = {"catalog", 1, 0}}};
    b.arena = &b.folder->arena;
    *state = &b;
    return rl_db_create(&b.db, &(rl_db_options){.threads = 2}, NULL) != RL_OK;
}

static inline int close_bench(void **state) {
    bench *b = *state;
    rl_db_destroy(b->db);
    return remove_folder(&(void *){b->folder});
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)

static inline void execute(bench *b, const char *sql) {
    rl_error err;
    if (rl_db_execute(b->db, sql, &err) != RL_OK)
        fail_msg("%s\n  failed: %s", sql, err.message);
}

static inline void put_parquet(bench *b, const char *name, const char *select) {
    execute(b, rl_format(b->arena, "COPY (%s) TO '%s' (FORMAT parquet)", select,
                         path_in(b->folder, name)));
}

/* `columns` is like "node,watts:number"; the default reading is a name. */
static inline void declare(bench *b, const char *columns) {
    static const char *const readings[] = {"name", "label", "list",  "number", "residue",
                                           "time", "edge",  "start", "end"};
    b->spec.columns.count = 0;
    char *rest = rl_copy(b->arena, rl_slice_of(columns));
    for (char *item; *columns && (item = strsep(&rest, ","));) {
        rl_source_column column = {.name = strsep(&item, ":"), .declared = {"catalog", 2, 0}};
        for (size_t i = 0; i < RL_COUNT_OF(readings); i++)
            if (rl_equal(item, readings[i]))
                column.reading = (rl_reading)i;
        RL_PUSH(b->arena, &b->spec.columns, column);
    }
}

/* `paths` are relative, with spaces between them. */
static inline void point_at(bench *b, const char *paths) {
    b->spec.paths.count = 0;
    char *rest = rl_copy(b->arena, rl_slice_of(paths));
    for (char *name; (name = strsep(&rest, " "));)
        RL_PUSH(b->arena, &b->spec.paths, path_in(b->folder, name));
}

static inline const char *describe_error(bench *b, const rl_error *err) {
    assert_int_equal(err->status, RL_ERR_INPUT);
    char *text =
        rl_format(b->arena, "%s:%d: %s; %s", err->file, err->line, err->message, err->hint);
    const char *prefix = path_in(b->folder, "");
    for (char *at; (at = strstr(text, prefix));)
        memmove(at, at + strlen(prefix), strlen(at + strlen(prefix)) + 1);
    return text;
}

static inline rl_status read_cells(rl_strings *out, bench *b, rl_error *err) {
    rl_status status = rl_source_open(&b->source, b->arena, b->db, &b->spec, err);
    if (status != RL_OK)
        return status;
    const char *sql =
        rl_format(b->arena, "SELECT %s FROM (%s)", b->summary ? b->summary : "*", b->source.select);
    status = rl_db_ask(out, b->arena, b->db, sql, err);
    if (!b->source.can_be_careful && rl_source_blame(&b->source, b->db, err) != (status != RL_OK))
        fail_msg("%s\n  only %s found a fault: %s", sql, status ? "DuckDB" : "blame", err->message);
    return status;
}

/* The cells between bars, with - for NULL; or "file:line: message; hint". Also checks that the bulk
 * scan and the search for a fault agree on whether there is one. */
static inline const char *outcome(bench *b) {
    rl_error err;
    rl_strings cells = {0};
    rl_status status = read_cells(&cells, b, &err);
    if (status != RL_OK && b->source.can_be_careful) {
        b->spec.is_careful = true;
        status = read_cells(&cells, b, &err);
        b->spec.is_careful = false;
    }
    if (status != RL_OK)
        return describe_error(b, &err);
    RL_EACH (cell, cells)
        *cell = *cell ? *cell : "-";
    return rl_join(b->arena, cells, "|");
}

/* An `expected` that ends in "..." need only start the outcome. */
static inline void expect(bench *b, const char *expected) {
    const char *actual = outcome(b);
    size_t length = strlen(expected);
    bool is_prefix = length >= 3 && rl_equal(expected + length - 3, "...");
    if (is_prefix ? strncmp(actual, expected, length - 3) != 0 : !rl_equal(actual, expected))
        fail_msg("\n  gave:     %s\n  expected: %s", actual, expected);
}

typedef struct file_case {
    const char *columns;
    rl_slice content;
    const char *expected;
} file_case;

/* Tries each case in a file of that name, in every compression. */
static inline void expect_cases(bench *b, const char *name, const file_case *cases, size_t count) {
    point_at(b, name);
    for (size_t i = 0; i < count; i++)
        for (rl_compression compression = RL_PLAIN; compression <= RL_ZSTD; compression++) {
            put_bytes(b->folder, name, pack(b->folder, compression, cases[i].content));
            declare(b, cases[i].columns);
            expect(b, cases[i].expected);
        }
}

#endif
