/* A database for each test, and tables of SQL with what it should give. */
#ifndef RL_TESTS_DB_FIXTURE_H
#define RL_TESTS_DB_FIXTURE_H

#include "db/db.h"
#include "kernel/support.h"

#include <string.h>

static inline int open_db(void **state) {
    return rl_db_create((rl_db **)state, &(rl_db_options){.threads = 4}, NULL) != RL_OK;
}

static inline int close_db(void **state) {
    rl_db_destroy(*state);
    return 0;
}

#define db_test(test) cmocka_unit_test_setup_teardown(test, open_db, close_db)

static inline void execute(rl_db *db, const char *sql) {
    rl_error err;
    if (rl_db_execute(db, sql, &err) != RL_OK)
        fail_msg("%s\n  failed: %s", sql, err.message);
}

/* `expected` is the cells with spaces between them and NULL for NULL, or "error: " and the message
 * of an RL_ERR_INPUT. */
static inline void expect_answer(rl_db *db, const char *sql, const char *expected) {
    rl_arena arena = {0};
    rl_strings cells;
    rl_error err;
    rl_status status = rl_db_ask(&cells, &arena, db, sql, &err);
    RL_EACH (cell, cells)
        *cell = *cell ? *cell : "NULL";
    const char *kind = status == RL_ERR_INPUT ? "error" : "failure";
    const char *answer = status == RL_OK ? rl_join(&arena, cells, " ")
                                         : rl_format(&arena, "%s: %s", kind, err.message);
    if (!rl_equal(answer, expected))
        fail_msg("%s\n  gave:     %s\n  expected: %s", sql, answer, expected);
    rl_arena_release(&arena);
}

typedef struct sql_case {
    const char *sql, *expected;
} sql_case;

static inline void expect_answers(rl_db *db, const sql_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        expect_answer(db, cases[i].sql, cases[i].expected);
}

#endif
