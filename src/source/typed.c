#include "source/typed.h"

#include "base/utf8.h"
#include "source/cell.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* DuckDB reports some damage as a failure of I/O, so ask whether it still works. */
static bool is_fault_of_rows(const rl_dataset_reader *reader, const rl_error *cause) {
    return cause->status == RL_ERR_INPUT ||
           (cause->status == RL_ERR_SYSTEM && !strstr(cause->message, "out of memory") &&
            rl_db_execute(reader->db, "SELECT 1", NULL) == RL_OK);
}

rl_status rl_typed_ask(rl_strings *out, const rl_dataset_reader *reader, const char *sql,
                       const char *complaint, rl_error *err) {
    rl_error cause;
    rl_status status = rl_db_ask(out, reader->arena, reader->db, sql, &cause);
    if (status == RL_OK)
        return RL_OK;
    if (is_fault_of_rows(reader, &cause))
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s: %s", complaint, cause.message);
    return rl_fail(err, status, NULL, "%s", cause.message);
}

rl_status rl_typed_describe(rl_typed_rows *out, const rl_dataset_reader *reader, const char *from,
                            const rl_strings *header, const char *holder, rl_error *err) {
    rl_arena *arena = reader->arena;
    rl_strings pairs;
    rl_status status = rl_db_ask(&pairs, arena, reader->db, rl_sql_describe(arena, from), err);
    if (status != RL_OK)
        return status;
    rl_strings names = {0};
    for (size_t i = 0; i < pairs.count; i += 2)
        RL_PUSH(arena, &names, pairs.items[i]);

    size_t *positions = NULL;
    bool has_header = header && header->count == names.count;
    status =
        rl_dataset_reader_locate(&positions, reader, has_header ? *header : names, holder, err);
    if (status != RL_OK)
        return status;
    *out = (rl_typed_rows){from, RL_NEW_ARRAY(arena, rl_typed_column, reader->names.count)};
    for (size_t i = 0; i < reader->names.count; i++)
        out->columns[i] = (rl_typed_column){pairs.items[2 * positions[i]],
                                            pairs.items[2 * positions[i] + 1], NULL};
    return RL_OK;
}

static rl_error explain(const rl_dataset_reader *reader, const rl_source_column *column,
                        rl_slice cell) {
    rl_error cause;
    char shown[RL_EXCERPT_SIZE];
    /* The text of a value can look sound when the value is not, as that of stray bytes does. */
    if (rl_cell_check(reader, column, cell, &cause) == RL_OK)
        rl_error_set(&cause, RL_ERR_INPUT, NULL, "'%s' in column '%s' is not valid for its meaning",
                     rl_excerpt(shown, cell), column->name);
    return cause;
}

rl_status rl_typed_check(const rl_dataset_reader *reader, const rl_typed_rows *rows,
                         const char *noun, rl_error *err) {
    const char *complaint = rl_format(reader->arena, "cannot read the %s", noun);
    long long first_row = LLONG_MAX;
    rl_error cause = {0};
    RL_EACH (column, reader->spec->columns) {
        rl_strings found;
        const char *sql = rl_sql_first_bad_cell(reader, rows, column);
        rl_status status = rl_typed_ask(&found, reader, sql, complaint, err);
        if (status != RL_OK)
            return status;
        long long row =
            found.count && found.items[1] ? strtoll(found.items[0], NULL, 10) : LLONG_MAX;
        if (row < first_row) {
            first_row = row;
            rl_slice cell = rl_slice_of(found.items[1]);
            cell.length += rl_equal(found.items[2], "true"); /* it was cut at its first NUL */
            cause = explain(reader, column, cell);
        }
    }
    /* DuckDB does not read a column whose type shows that no cell can be bad. */
    if (first_row == LLONG_MAX)
        return rl_typed_ask(&(rl_strings){0}, reader, rl_sql_read_everything(reader, rows),
                            complaint, err);
    rl_error_set(err, RL_ERR_INPUT, NULL, "row %lld of the %s: %s", first_row, noun, cause.message);
    rl_error_hint(err, "%s", cause.hint);
    return RL_ERR_INPUT;
}
