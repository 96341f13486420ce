#include "database/contents.h"

#include <setjmp.h>
#include <sqlite3.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static void lists_tables_then_views_with_their_first_rows(void **state) {
    (void)state;
    char path[] = "/tmp/racklens-contents-XXXXXX";
    close(mkstemp(path));
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(db,
                     "CREATE TABLE \"z\"\"\" (id INTEGER PRIMARY KEY AUTOINCREMENT, w);"
                     "INSERT INTO \"z\"\"\" (w) VALUES (0.1 + 0.2), (NULL), ('third');"
                     "CREATE TABLE empty (a TEXT); CREATE TABLE gone (a);"
                     "CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone",
                     NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(db);

    rl_arena arena = {0};
    rl_listed_tables tables;
    rl_error err;
    rl_database_options options = {.kind = RL_SQLITE, .address = path};
    assert_int_equal(rl_sqlite_list(&tables, &arena, &options, 2, &err), RL_OK);
    rl_text seen = {.arena = &arena};
    RL_EACH (table, tables)
        rl_text_add(&seen, "%s [%s] [%s] %s\n", table->name, rl_join(&arena, table->columns, ","),
                    rl_join(&arena, table->cells, ","), table->fault ? table->fault : "sound");
    assert_string_equal(rl_text_get(&seen), "empty [a] [] sound\n"
                                            "z\" [id,w] [1,0.30000000000000004,2,] sound\n"
                                            "broken [] [] SQLite: no such table: main.gone\n");

    unlink(path);
    assert_int_equal(rl_sqlite_list(&tables, &arena, &options, 2, &err), RL_ERR_INPUT);
    assert_int_not_equal(access(path, F_OK), 0);
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_tables_then_views_with_their_first_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
