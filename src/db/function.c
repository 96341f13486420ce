#include "db/function.h"

#include "db/internal.h"

#include <string.h>

typedef struct registration {
    rl_db *db;
    const rl_function *function;
} registration;

static void dispatch(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const registration *registered = duckdb_scalar_function_get_extra_info(info);
    rl_call call = {
        .db = registered->db,
        .rows = duckdb_data_chunk_get_size(input),
        .argument_count = duckdb_data_chunk_get_column_count(input),
        .results = duckdb_vector_get_data(output),
        .output = output,
        .input = input,
        .info = info,
    };
    if (call.rows > 0)
        registered->function->run(&call);
}

static void declare(duckdb_scalar_function scalar, duckdb_type id,
                    void (*role)(duckdb_scalar_function, duckdb_logical_type)) {
    bool is_list = id == DUCKDB_TYPE_LIST;
    duckdb_logical_type type = duckdb_create_logical_type(is_list ? DUCKDB_TYPE_VARCHAR : id);
    if (is_list) {
        duckdb_logical_type member = type;
        type = duckdb_create_list_type(member);
        duckdb_destroy_logical_type(&member);
    }
    role(scalar, type);
    duckdb_destroy_logical_type(&type);
}

static bool add_overload(duckdb_scalar_function_set set, rl_db *db, const rl_function *function) {
    registration *registered = RL_NEW(&db->lasting, registration);
    *registered = (registration){db, function};

    duckdb_scalar_function scalar = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(scalar, function->name);
    duckdb_scalar_function_set_function(scalar, dispatch);
    duckdb_scalar_function_set_extra_info(scalar, registered, NULL);
    declare(scalar, function->result, duckdb_scalar_function_set_return_type);
    for (size_t i = 0; i < RL_FUNCTION_MAX_PARAMETERS && function->parameters[i]; i++)
        declare(scalar, function->parameters[i], duckdb_scalar_function_add_parameter);
    if (function->takes_more)
        declare(scalar, function->takes_more, duckdb_scalar_function_set_varargs);
    if (function->sees_null)
        duckdb_scalar_function_set_special_handling(scalar);
    if (function->is_volatile)
        duckdb_scalar_function_set_volatile(scalar);

    bool ok = duckdb_add_scalar_function_to_set(set, scalar) == DuckDBSuccess;
    duckdb_destroy_scalar_function(&scalar);
    return ok;
}

bool rl_db_register(rl_db *db, const rl_function *functions, size_t count) {
    bool ok = true;
    for (size_t i = 0; ok && i < count;) {
        const char *name = functions[i].name;
        duckdb_scalar_function_set set = duckdb_create_scalar_function_set(name);
        for (; ok && i < count && rl_equal(functions[i].name, name); i++)
            ok = add_overload(set, db, &functions[i]);
        ok = ok && duckdb_register_scalar_function_set(db->connection, set) == DuckDBSuccess;
        duckdb_destroy_scalar_function_set(&set);
    }
    return ok;
}

rl_argument rl_argument_of(duckdb_vector vector) {
    return (rl_argument){duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}

rl_argument rl_call_argument(const rl_call *call, size_t index) {
    return rl_argument_of(duckdb_data_chunk_get_vector(call->input, index));
}

void rl_vector_set_null(duckdb_vector vector, size_t row) {
    duckdb_vector_ensure_validity_writable(vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
}

void rl_call_pass_on(const rl_call *call) {
    duckdb_vector_reference_vector(call->output, duckdb_data_chunk_get_vector(call->input, 0));
}

void rl_call_copy_nulls(const rl_call *call, rl_argument argument) {
    if (!argument.validity)
        return;
    duckdb_vector_ensure_validity_writable(call->output);
    memcpy(duckdb_vector_get_validity(call->output), argument.validity,
           (call->rows + 63) / 64 * sizeof *argument.validity);
}

void rl_call_set_null(const rl_call *call, size_t row) {
    rl_vector_set_null(call->output, row);
}

void rl_call_set_text(const rl_call *call, size_t row, rl_slice text) {
    duckdb_vector_assign_string_element_len(call->output, row, text.data ? text.data : "",
                                            text.length);
}

void rl_call_fail(const rl_call *call, const char *format, ...) {
    rl_arena scratch = {0};
    va_list args;
    va_start(args, format);
    duckdb_scalar_function_set_error(call->info, rl_vformat(&scratch, format, args));
    va_end(args);
    rl_arena_release(&scratch);
}

void rl_call_fail_memory(const rl_call *call) {
    call->db->out_of_memory = true;
    duckdb_scalar_function_set_error(call->info, "out of memory");
}

static rl_slice text_or_null(rl_argument argument, size_t row) {
    return rl_argument_is_null(argument, row) ? (rl_slice){0} : rl_argument_text(argument, row);
}

static bool same_text(rl_slice a, rl_slice b) {
    if (a.length != b.length || !a.data || !b.data)
        return !a.data && !b.data;
    return a.data == b.data || memcmp(a.data, b.data, a.length) == 0;
}

/* Whether every row holds the same bits, as in a constant that DuckDB has spread over the batch. */
static bool is_repeated(rl_argument argument, size_t rows) {
    const duckdb_string_t *texts = argument.data;
    if (!argument.validity)
        return memcmp(texts, texts + 1, (rows - 1) * sizeof *texts) == 0;
    uint64_t present = rows % 64 ? argument.validity[rows / 64] << (64 - rows % 64) : 0;
    for (size_t i = 0; i < rows / 64; i++)
        present |= argument.validity[i];
    return !present;
}

bool rl_call_constant(rl_slice *out, const rl_call *call, size_t index) {
    rl_argument argument = rl_call_argument(call, index);
    *out = text_or_null(argument, 0);
    if (is_repeated(argument, call->rows))
        return true;
    for (size_t row = 1; row < call->rows; row++) {
        if (!same_text(*out, text_or_null(argument, row))) {
            rl_call_fail(call, "argument %zu must be the same in every row", index + 1);
            return false;
        }
    }
    return true;
}

static rl_status find_zone(const rl_zone **out, rl_zone_cache *cache, rl_slice name,
                           rl_error *err) {
    RL_EACH (known, cache->zones) {
        if (same_text(rl_slice_of(known->name), name)) {
            *out = known->zone;
            return RL_OK;
        }
    }
    const char *copy = rl_copy(&cache->arena, name);
    rl_status status = rl_zone_load(out, &cache->arena, copy, err);
    if (status == RL_OK)
        RL_PUSH(&cache->arena, &cache->zones, {copy, *out});
    return status;
}

bool rl_call_zone(const rl_zone **out, const rl_call *call, size_t index) {
    *out = NULL;
    rl_slice name;
    if (!rl_call_constant(&name, call, index))
        return false;
    if (!name.data)
        return true;

    rl_zone_cache *cache = &call->db->zone_cache;
    rl_error err;
    pthread_mutex_lock(&cache->lock);
    rl_status status = find_zone(out, cache, name, &err);
    pthread_mutex_unlock(&cache->lock);
    if (status != RL_OK)
        rl_call_fail(call, "%s", err.message);
    return status == RL_OK;
}
