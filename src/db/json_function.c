/* rl_json_cells(line, key, ...) -> VARCHAR[]: see rl_json_object_pick. NULL for a blank line. */
#include "base/json_object.h"
#include "db/internal.h"

#include <stdlib.h>
#include <string.h>

/* `slices` has room for the keys and then their cells; `scratch` for the longest line. */
static void split_json_lines(const rl_call *call, rl_slice *slices, char *scratch) {
    size_t count = call->argument_count - 1;
    rl_slice *cells = slices + count;
    for (size_t i = 0; i < count; i++)
        slices[i] = rl_argument_cell(rl_call_argument(call, i + 1), 0);

    rl_argument lines = rl_call_argument(call, 0);
    duckdb_list_entry *lists = call->results;
    duckdb_vector members = duckdb_list_vector_get_child(call->output);
    duckdb_string_t *slots = duckdb_vector_get_data(members);
    rl_error err;
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice line = rl_slice_trim(rl_argument_cell(lines, row));
        lists[row] = (duckdb_list_entry){row * count, count};
        if (!line.length) {
            memset(cells, 0, count * sizeof *cells);
            rl_call_set_null(call, row);
        } else if (rl_json_object_pick(cells, line, scratch, slices, count, &err) != RL_OK) {
            rl_call_fail(call, "%s", err.message);
            return;
        }
        for (size_t i = 0; i < count; i++)
            rl_vector_set_text(members, slots, row * count + i, cells[i]);
    }
}

static void read_json_cells(const rl_call *call) {
    rl_argument lines = rl_call_argument(call, 0);
    size_t longest = 0;
    for (size_t row = 0; row < call->rows; row++)
        if (rl_argument_cell(lines, row).length > longest)
            longest = rl_argument_cell(lines, row).length;

    size_t member_count = call->rows * (call->argument_count - 1);
    rl_slice *slices = calloc(call->argument_count, 2 * sizeof *slices);
    char *scratch = malloc(longest + 1);
    if (slices && scratch &&
        duckdb_list_vector_reserve(call->output, member_count) == DuckDBSuccess &&
        duckdb_list_vector_set_size(call->output, member_count) == DuckDBSuccess)
        split_json_lines(call, slices, scratch);
    else
        rl_call_fail_memory(call);
    free(slices);
    free(scratch);
}

bool rl_db_register_json_function(rl_db *db) {
    static const rl_function function = {
        .name = "rl_json_cells",
        .parameters = {DUCKDB_TYPE_VARCHAR},
        .result = DUCKDB_TYPE_LIST,
        .takes_more = DUCKDB_TYPE_VARCHAR,
        /* Or DuckDB would parse each line again for every filter that it pushes down. */
        .is_volatile = true,
        .run = read_json_cells,
    };
    return rl_db_register(db, &function, 1);
}
