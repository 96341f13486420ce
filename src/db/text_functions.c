/* rl_list and rl_natural. */
#include "base/list.h"
#include "base/natural.h"
#include "db/internal.h"

#include <stdlib.h>
#include <string.h>

static bool append_members(const rl_call *call, size_t row, rl_strings members) {
    idx_t offset = duckdb_list_vector_get_size(call->output);
    if (duckdb_list_vector_reserve(call->output, offset + members.count) != DuckDBSuccess ||
        duckdb_list_vector_set_size(call->output, offset + members.count) != DuckDBSuccess) {
        rl_call_fail_memory(call);
        return false;
    }
    duckdb_vector child = duckdb_list_vector_get_child(call->output);
    duckdb_string_t *slots = duckdb_vector_get_data(child);
    for (size_t i = 0; i < members.count; i++)
        rl_vector_set_text(child, slots, offset + i, rl_slice_of(members.items[i]));
    ((duckdb_list_entry *)call->results)[row] = (duckdb_list_entry){offset, members.count};
    return true;
}

static bool expand_list(const rl_call *call, rl_arena *scratch, size_t row, rl_slice text) {
    /* One batch of long lists can take seconds. */
    if (rl_db_cancelled(call->db)) {
        rl_call_fail(call, "cancelled");
        return false;
    }
    rl_strings members;
    rl_error err;
    if (rl_list_expand(&members, scratch, text, &err) == RL_OK)
        return append_members(call, row, members);
    rl_call_fail(call, "%s", err.message);
    return false;
}

static void list(const rl_call *call) {
    rl_argument texts = rl_call_argument(call, 0);
    rl_arena scratch = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < call->rows; row++) {
        if (rl_argument_is_null(texts, row)) {
            ((duckdb_list_entry *)call->results)[row] = (duckdb_list_entry){0};
            rl_call_set_null(call, row);
        } else {
            ok = expand_list(call, &scratch, row, rl_argument_text(texts, row));
            rl_arena_clear(&scratch);
        }
    }
    rl_arena_release(&scratch);
}

static void natural(const rl_call *call) {
    rl_argument texts = rl_call_argument(call, 0);
    size_t longest = 1;
    for (size_t row = 0; row < call->rows; row++)
        if (!rl_argument_is_null(texts, row) && rl_argument_text(texts, row).length > longest)
            longest = rl_argument_text(texts, row).length;

    unsigned char *key = malloc(RL_NATURAL_GROWTH * longest);
    if (!key) {
        rl_call_fail_memory(call);
        return;
    }
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(texts, row))
            rl_call_set_null(call, row);
        else
            rl_call_set_text(call, row, rl_natural_key(key, rl_argument_text(texts, row)));
    }
    free(key);
}

bool rl_db_register_text_functions(rl_db *db) {
    static const rl_function functions[] = {
        {"rl_list", {DUCKDB_TYPE_VARCHAR}, DUCKDB_TYPE_LIST, .run = list},
        {"rl_natural", {DUCKDB_TYPE_VARCHAR}, DUCKDB_TYPE_BLOB, .run = natural},
    };
    return rl_db_register(db, functions, RL_COUNT_OF(functions));
}
