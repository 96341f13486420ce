/* Views that are made only once a statement names them.
 *
 * Making one takes half a millisecond, and more for each view beneath it. Most of a plan's are
 * never read, since the kernels do their work, or are read only through a later one. */
#include "db/internal.h"

#include <ctype.h>

void rl_db_define_view(rl_db *db, const char *name, const char *query) {
    rl_views *views = &db->views;
    rl_index_add(&views->names, &db->arena, rl_slice_of(name));
    RL_PUSH(&db->arena, &views->all, {.query = rl_copy(&db->arena, rl_slice_of(query))});
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* A word in a string may be taken for a name, which costs only time. */
static void mark_named(bool *is_named, const rl_views *views, const char *sql) {
    while (*sql) {
        rl_slice word = {sql, 0};
        while (is_in_name(sql[word.length]))
            word.length++;
        is_named[rl_index_find(&views->names, word)] = true;
        sql += word.length ? word.length : 1;
    }
}

/* With the unmade views beneath it as common table expressions. */
static const char *statement_for(rl_arena *arena, const rl_views *views, size_t number) {
    bool *is_named = RL_NEW_ARRAY(arena, bool, views->all.count + 1);
    is_named[number] = true;
    for (size_t i = number + 1; i-- > 0;)
        if (is_named[i] && !views->all.items[i].is_made)
            mark_named(is_named, views, views->all.items[i].query);
    rl_strings parts = {0};
    for (size_t i = 0; i <= number; i++)
        if (is_named[i] && !views->all.items[i].is_made)
            RL_PUSH(arena, &parts,
                    rl_format(arena, "%s AS NOT MATERIALIZED (%s\n)",
                              views->names.names.items[i].data, views->all.items[i].query));
    return rl_format(arena, "CREATE VIEW %1$s AS WITH %2$s SELECT * FROM %1$s",
                     views->names.names.items[number].data, rl_join(arena, parts, ",\n"));
}

rl_status rl_db_make_views(rl_db *db, const char *sql, rl_error *err) {
    rl_views *views = &db->views;
    if (views->is_making || !views->all.count)
        return RL_OK;
    rl_arena scratch = {0};
    bool *is_named = RL_NEW_ARRAY(&scratch, bool, views->all.count + 1);
    mark_named(is_named, views, sql);
    rl_status status = RL_OK;
    views->is_making = true;
    for (size_t i = 0; status == RL_OK && i < views->all.count; i++)
        if (is_named[i] && !views->all.items[i].is_made) {
            status = rl_db_execute(db, statement_for(&scratch, views, i), err);
            views->all.items[i].is_made = status == RL_OK;
        }
    views->is_making = false;
    rl_arena_release(&scratch);
    return status;
}
