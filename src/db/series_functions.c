/* Rows into the kernels: a stock through rl_sink, anything small through a consumer, and probes by
 * rl_interpolate and rl_locate. */
#include "db/internal.h"
#include "kernel/set.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_COLUMNS = 1 + RL_STOCK_MOST_VALUES + RL_KEY_MOST_PARTS };

/* Parquet gives a column that could hold nulls a mask, whether or not it does. */
static const uint64_t *validity_of(duckdb_vector vector, size_t rows) {
    const uint64_t *validity = duckdb_vector_get_validity(vector);
    uint64_t nulls = validity && rows % 64 ? ~validity[rows / 64] << (64 - rows % 64) : 0;
    for (size_t i = 0; validity && i < rows / 64; i++)
        nulls |= ~validity[i];
    return nulls ? validity : NULL;
}

/* False if there are too many columns, or one is of a type that no kernel takes. */
static bool vectors_of(rl_vector out[MOST_COLUMNS], duckdb_data_chunk chunk) {
    size_t count = duckdb_data_chunk_get_column_count(chunk);
    size_t rows = duckdb_data_chunk_get_size(chunk);
    for (size_t i = 0; i < count && i < MOST_COLUMNS; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        duckdb_logical_type type = duckdb_vector_get_column_type(vector);
        duckdb_type id = duckdb_get_type_id(type);
        duckdb_destroy_logical_type(&type);
        if (id != DUCKDB_TYPE_VARCHAR && id != DUCKDB_TYPE_BIGINT && id != DUCKDB_TYPE_DOUBLE)
            return false;
        out[i] = (rl_vector){id == DUCKDB_TYPE_VARCHAR  ? RL_VECTOR_TEXT
                             : id == DUCKDB_TYPE_BIGINT ? RL_VECTOR_WHOLE
                                                        : RL_VECTOR_REAL,
                             duckdb_vector_get_data(vector), validity_of(vector, rows)};
    }
    return count <= MOST_COLUMNS && rows <= RL_VECTOR_ROWS;
}

rl_status rl_db_feed(bool *is_fed, rl_db *db, const char *query, rl_consumer *consumer,
                     void *context, rl_error *err) {
    duckdb_result result;
    rl_status status = rl_db_query(&result, db, query, err);
    *is_fed = status == RL_OK;
    if (status != RL_OK)
        return status;
    duckdb_data_chunk chunk;
    while (*is_fed && (status = rl_db_fetch(&chunk, db, &result, err)) == RL_OK && chunk) {
        rl_vector columns[MOST_COLUMNS];
        *is_fed = vectors_of(columns, chunk) &&
                  consumer(context, columns, duckdb_data_chunk_get_size(chunk));
        duckdb_destroy_data_chunk(&chunk);
    }
    duckdb_destroy_result(&result);
    return status == RL_OK ? rl_db_check_kernels(db, err) : status;
}

static bool fits(const rl_stock *stock, const rl_vector *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (columns[i].type != (i == 0               ? RL_VECTOR_WHOLE
                                : i < stock->columns ? RL_VECTOR_REAL
                                                     : RL_VECTOR_TEXT))
            return false;
    return count == stock->columns + stock->keys.width;
}

/* rl_sink(time, values..., KEY) -> false */
static void sink_rows(const rl_call *call) {
    rl_stock *stock = call->db->stock;
    rl_vector columns[MOST_COLUMNS];
    if (!stock || !vectors_of(columns, call->input) || !fits(stock, columns, call->argument_count))
        rl_call_fail(call, "rl_sink is for racklens's own use");
    else if (!rl_stock_add(stock, columns, call->rows))
        rl_call_fail(call, "the samples cannot be kept");
    memset(call->results, false, call->rows * sizeof(bool));
}

/* DuckDB skips even a volatile function whose result nothing uses, and a filter is the cheapest
 * use. */
static const char *sink_sql(rl_arena *arena, const rl_samples_query *query) {
    rl_text arguments = {.arena = arena};
    rl_text_add(&arguments, "CAST(%s AS BIGINT)", query->time);
    RL_EACH (value, query->values)
        rl_text_add(&arguments, ", CAST(%s AS DOUBLE)", *value);
    RL_EACH (part, query->key)
        rl_text_add(&arguments, ", CAST(%s AS VARCHAR)", *part);
    return rl_format(arena, "SELECT count(*) FROM (SELECT * FROM %s\n) WHERE rl_sink(%s)",
                     query->from, rl_text_get(&arguments));
}

rl_status rl_db_hold(const rl_flow **out, rl_db *db, const rl_samples_query *query, rl_error *err) {
    *out = NULL;
    if (query->key.count > RL_KEY_MOST_PARTS ||
        query->values.count > (query->only_totals ? RL_STOCK_MOST_TOTALLED : RL_STOCK_MOST_VALUES))
        return RL_OK;
    rl_stock *stock = rl_stock_create(&db->workspace, query->key.count, query->values.count);
    if (query->only_totals)
        rl_stock_keep_only_totals(stock);
    rl_arena scratch = {0};
    db->stock = stock;
    rl_status status = rl_db_execute(db, sink_sql(&scratch, query), err);
    db->stock = NULL;
    rl_arena_release(&scratch);
    if (status == RL_OK && rl_stock_finish(stock))
        *out = rl_flow_create(stock);
    if (!*out)
        rl_stock_abandon(stock);
    return status == RL_OK ? rl_db_check_kernels(db, err) : status;
}

/* The set that the first argument names, with the call's arguments. NULL after failing the call. */
static rl_series_set *begin_probing(rl_vector *arguments, const rl_call *call, size_t first_key) {
    rl_argument numbers = rl_call_argument(call, 0);
    int64_t number = rl_argument_bigint(numbers, 0);
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(numbers, row) || rl_argument_bigint(numbers, row) != number) {
            rl_call_fail(call, "the set of series must be the same number in every row");
            return NULL;
        }
    }
    const rl_series_set *set = rl_workspace_offered(&call->db->workspace, RL_OFFER_SET, number);
    if (!set)
        rl_call_fail(call, "there is no set of series %" PRId64, number);
    else if (call->argument_count - first_key != set->keys->width ||
             !vectors_of(arguments, call->input))
        rl_call_fail(call, "the series have keys of %zu parts, not %zu", set->keys->width,
                     call->argument_count - first_key);
    else
        return (rl_series_set *)set;
    return NULL;
}

static void interpolate(const rl_call *call) {
    rl_vector arguments[MOST_COLUMNS];
    rl_series_set *set = begin_probing(arguments, call, 3);
    double *values = call->results;
    if (!set)
        return;
    if (!rl_series_set_interpolate(values, set,
                                   (rl_probes){&arguments[2], &arguments[3], call->rows},
                                   rl_vector_whole(&arguments[1], 0, 0))) {
        rl_call_fail_memory(call);
        return;
    }
    for (size_t row = 0; row < call->rows; row++)
        if (isnan(values[row]))
            rl_call_set_null(call, row);
}

static void locate(const rl_call *call) {
    rl_vector arguments[MOST_COLUMNS];
    rl_series_set *set = begin_probing(arguments, call, 2);
    double values[RL_VECTOR_ROWS];
    if (!set)
        return;
    if (!rl_series_set_locate(values, set, (rl_probes){&arguments[1], &arguments[2], call->rows})) {
        rl_call_fail_memory(call);
        return;
    }
    int64_t *results = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        if (isnan(values[row])) {
            rl_call_set_null(call, row);
        } else if (values[row] >= -0x1p63 && values[row] < 0x1p63) {
            results[row] = (int64_t)values[row];
        } else {
            rl_call_fail(call, "rl_locate found %g, which is no BIGINT", values[row]);
            return;
        }
    }
}

bool rl_db_register_series_functions(rl_db *db) {
    static const rl_function functions[] = {
        {
            .name = "rl_sink",
            .parameters = {DUCKDB_TYPE_BIGINT},
            .result = DUCKDB_TYPE_BOOLEAN,
            .takes_more = DUCKDB_TYPE_ANY,
            .sees_null = true,
            .is_volatile = true,
            .run = sink_rows,
        },
        {
            .name = "rl_interpolate",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT},
            .result = DUCKDB_TYPE_DOUBLE,
            .takes_more = DUCKDB_TYPE_VARCHAR,
            .sees_null = true,
            .run = interpolate,
        },
        {
            .name = "rl_locate",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT},
            .result = DUCKDB_TYPE_BIGINT,
            .takes_more = DUCKDB_TYPE_VARCHAR,
            .sees_null = true,
            .run = locate,
        },
    };
    return rl_db_register(db, functions, RL_COUNT_OF(functions));
}
