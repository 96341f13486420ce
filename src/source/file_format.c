#include "source/file_format.h"

#include "base/utf8.h"

enum { MOST_NAMES_SHOWN = 40 };

static size_t position_of(const char *name, rl_strings names, size_t from) {
    while (from < names.count && !rl_equal(names.items[from], name))
        from++;
    return from;
}

size_t rl_dataset_reader_slot(const rl_dataset_reader *reader, const rl_source_column *column) {
    return position_of(column->name, reader->names, 0);
}

static bool is_cancelled(const void *db) {
    return rl_db_cancelled(db);
}

rl_stopper rl_db_stopper(const rl_db *db) {
    return (rl_stopper){is_cancelled, db};
}

rl_status rl_dataset_reader_poll(const rl_dataset_reader *reader, rl_error *err) {
    return rl_db_cancelled(reader->db) ? rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled") : RL_OK;
}

static const char *show_names(rl_arena *arena, rl_strings names) {
    rl_strings shown = {0};
    char excerpt[RL_EXCERPT_SIZE];
    for (size_t i = 0; i < names.count && i < MOST_NAMES_SHOWN; i++)
        RL_PUSH(arena, &shown,
                rl_format(arena, "'%s'", rl_excerpt(excerpt, rl_slice_of(names.items[i]))));
    if (names.count > shown.count)
        RL_PUSH(arena, &shown, rl_format(arena, "%zu more", names.count - shown.count));
    return shown.count ? rl_join_words(arena, shown, "and") : "none";
}

static rl_status unknown_column(const rl_dataset_reader *reader, const rl_source_column *column,
                                rl_strings header, const char *holder, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, &column->declared, "there is no column '%s' in %s",
                 column->name, holder);
    const char *names = show_names(reader->arena, header);
    const char *nearest = rl_nearest(column->name, header);
    char excerpt[RL_EXCERPT_SIZE];
    if (nearest)
        rl_error_hint(err, "did you mean '%s'? It has %s",
                      rl_excerpt(excerpt, rl_slice_of(nearest)), names);
    else
        rl_error_hint(err, "it has %s", names);
    return RL_ERR_INPUT;
}

rl_status rl_dataset_reader_locate(size_t **out, const rl_dataset_reader *reader, rl_strings header,
                                   const char *holder, rl_error *err) {
    *out = RL_NEW_ARRAY(reader->arena, size_t, reader->names.count);
    RL_EACH (column, reader->spec->columns) {
        size_t first = position_of(column->name, header, 0);
        if (first == header.count)
            return unknown_column(reader, column, header, holder, err);
        size_t second = position_of(column->name, header, first + 1);
        if (second < header.count)
            return rl_fail(err, RL_ERR_INPUT, &column->declared,
                           "columns %zu and %zu of %s are both called '%s'", first + 1, second + 1,
                           holder, column->name);
        (*out)[rl_dataset_reader_slot(reader, column)] = first;
    }
    return RL_OK;
}
