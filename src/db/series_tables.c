/* Rows out of the kernels: the table functions rl_rows and rl_results. */
#include "db/internal.h"
#include "kernel/cursor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_PER_THREAD = 1 << 16 };

/* A function and its argument. The registered one, without an argument, is the pattern for each. */
typedef struct binding {
    rl_db *db;
    rl_offer_kind kind;
    const rl_flow *flow;
    const rl_results *results;
    size_t rows;
} binding;

/* One execution, shared by its threads. */
typedef struct execution {
    atomic_size_t claimed;
    size_t wanted_count;
    size_t wanted[]; /* the columns that the statement uses, by position in the whole table */
} execution;

/* One thread's place in a flow. */
typedef struct place {
    rl_flow_cursor *cursor;
    const rl_flow_series *series;
    const rl_batch *batch;
    size_t row;
} place;

/* Writing values */

typedef struct destination {
    duckdb_vector vector;
    size_t row;
} destination;

/* `data` is the vector's. */
static inline void write_number(destination to, void *data, rl_vector_type type, const void *from) {
    rl_word word;
    memcpy(&word, from, sizeof word);
    ((rl_word *)data)[to.row] = word;
    if (type == RL_VECTOR_REAL ? isnan(word.real) : word.whole == RL_NO_TIME)
        rl_vector_set_null(to.vector, to.row);
}

static inline void write_numbers(destination to, rl_vector_type type, const void *from,
                                 size_t count) {
    void *data = duckdb_vector_get_data(to.vector);
    for (size_t i = 0; i < count; i++, to.row++)
        write_number(to, data, type, (const rl_word *)from + i);
}

/* Long text is not copied: it stays in the workspace, which outlives every statement. */
static inline void write_part(destination to, void *data, rl_vector_type type,
                              const rl_key_part *part) {
    if (rl_key_part_is_null(part))
        rl_vector_set_null(to.vector, to.row);
    else if (type == RL_VECTOR_TEXT)
        memcpy((rl_key_part *)data + to.row, part, sizeof *part);
    else
        memcpy((int64_t *)data + to.row, part->tail, sizeof part->tail);
}

/* A count may ask for a row number in place of a column, and never reads it. */
static void write_batch(destination to, const rl_flow *flow, size_t column, const place *from,
                        size_t count) {
    const rl_batch *batch = from->batch;
    size_t width = flow->keys->width;
    if (column < width) {
        const rl_key_part *part = rl_key_index_get(flow->keys, from->series->key) + column;
        void *data = duckdb_vector_get_data(to.vector);
        for (size_t i = 0; i < count; i++)
            write_part((destination){to.vector, to.row + i}, data, RL_VECTOR_TEXT, part);
    } else if (column < width + 2) {
        const int64_t *times = column == width ? batch->starts : batch->times;
        write_numbers(to, RL_VECTOR_WHOLE, times + from->row, count);
    } else if (column - width - 2 < flow->slot_count) {
        write_numbers(to, RL_VECTOR_REAL, batch->slots[column - width - 2] + from->row, count);
    }
}

static uint32_t number_at(const char *field) {
    uint32_t number;
    memcpy(&number, field, sizeof number);
    return number;
}

static void write_results(duckdb_vector vector, const rl_results *results, rl_results_column column,
                          size_t first, size_t count) {
    void *data = duckdb_vector_get_data(vector);
    const char *row = (const char *)results->rows + first * results->row_size;
    for (destination to = {vector, 0}; to.row < count; to.row++, row += results->row_size) {
        const char *field =
            column.offset + (column.is_inherited ? (const char *)results->parents +
                                                       number_at(row) * results->parent_size
                                                 : row);
        if (column.keys)
            write_part(to, data, column.type,
                       rl_key_index_get(column.keys, number_at(field)) + column.part);
        else
            write_number(to, data, column.type, field);
    }
}

/* False at the end of the flow. */
static bool find_rows(place *at) {
    while (!at->batch || at->row == at->batch->count) {
        at->batch = rl_flow_cursor_next(at->cursor);
        at->row = 0;
        if (!at->batch && !(at->series = rl_flow_cursor_advance(at->cursor)))
            return false;
    }
    return true;
}

static size_t emit_flow(duckdb_data_chunk output, const rl_flow *flow, const execution *run,
                        place *at) {
    size_t capacity = duckdb_vector_size();
    size_t rows = 0;
    while (rows < capacity && find_rows(at)) {
        size_t count = at->batch->count - at->row;
        count = count < capacity - rows ? count : capacity - rows;
        for (size_t i = 0; i < run->wanted_count; i++)
            write_batch((destination){duckdb_data_chunk_get_vector(output, i), rows}, flow,
                        run->wanted[i], at, count);
        at->row += count;
        rows += count;
    }
    return rows;
}

static size_t emit_results(duckdb_data_chunk output, const rl_results *results, execution *run) {
    size_t capacity = duckdb_vector_size();
    size_t first = atomic_fetch_add(&run->claimed, capacity);
    if (first >= results->row_count)
        return 0;
    size_t rows = results->row_count - first < capacity ? results->row_count - first : capacity;
    for (size_t i = 0; i < run->wanted_count; i++)
        if (run->wanted[i] < results->columns.count)
            write_results(duckdb_data_chunk_get_vector(output, i), results,
                          results->columns.items[run->wanted[i]], first, rows);
    return rows;
}

/* A kernel that fails only stops giving rows, so the statement must be failed for it. */
static void emit(duckdb_function_info info, duckdb_data_chunk output) {
    const binding *bound = duckdb_function_get_bind_data(info);
    execution *run = duckdb_function_get_init_data(info);
    place *at = duckdb_function_get_local_init_data(info);
    size_t rows = 0;
    if (bound->results)
        rows = emit_results(output, bound->results, run);
    else if (at->cursor || (at->cursor = rl_flow_cursor_create(bound->flow, &run->claimed)))
        rows = emit_flow(output, bound->flow, run, at);
    duckdb_data_chunk_set_size(output, rows);
    if (!rl_workspace_goes_on(&bound->db->workspace))
        duckdb_function_set_error(info, "the samples cannot be read");
}

/* Binding and beginning */

static void *allocate(rl_db *db, size_t size) {
    return rl_workspace_calloc(&db->workspace, 1, size);
}

void rl_db_declare_column(duckdb_bind_info info, const char *prefix, size_t position,
                          rl_vector_type type) {
    static const duckdb_type ids[] = {[RL_VECTOR_TEXT] = DUCKDB_TYPE_VARCHAR,
                                      [RL_VECTOR_WHOLE] = DUCKDB_TYPE_BIGINT,
                                      [RL_VECTOR_REAL] = DUCKDB_TYPE_DOUBLE};
    char name[sizeof "_c18446744073709551615"];
    snprintf(name, sizeof name, "%s%zu", prefix, position);
    duckdb_logical_type logical = duckdb_create_logical_type(ids[type]);
    duckdb_bind_add_result_column(info, name, logical);
    duckdb_destroy_logical_type(&logical);
}

static void bind_flow(duckdb_bind_info info, binding *bound, const rl_flow *flow) {
    size_t width = flow->keys->width;
    for (size_t i = 0; i < width + 2 + flow->slot_count; i++)
        rl_db_declare_column(info, "_c", i,
                             i < width       ? RL_VECTOR_TEXT
                             : i < width + 2 ? RL_VECTOR_WHOLE
                                             : RL_VECTOR_REAL);
    bound->flow = flow;
    bound->rows = flow->source_rows;
}

static void bind_results(duckdb_bind_info info, binding *bound, const rl_results *results) {
    for (size_t i = 0; i < results->columns.count; i++)
        rl_db_declare_column(info, "_c", i, results->columns.items[i].type);
    bound->results = results;
    bound->rows = results->row_count;
}

const void *rl_db_bound_offer(rl_db *db, duckdb_bind_info info, rl_offer_kind kind) {
    duckdb_value number = duckdb_bind_get_parameter(info, 0);
    const void *offered = rl_workspace_offered(
        &db->workspace, kind, duckdb_is_null_value(number) ? -1 : duckdb_get_int64(number));
    duckdb_destroy_value(&number);
    if (!offered)
        duckdb_bind_set_error(info, "the kernels have no such rows");
    return offered;
}

static void bind_table(duckdb_bind_info info) {
    const binding *pattern = duckdb_bind_get_extra_info(info);
    const void *offered = rl_db_bound_offer(pattern->db, info, pattern->kind);
    if (!offered)
        return;
    binding *bound = allocate(pattern->db, sizeof *bound);
    if (!bound) {
        duckdb_bind_set_error(info, "out of memory");
        return;
    }
    duckdb_bind_set_bind_data(info, bound, free);
    *bound = *pattern;
    if (bound->kind == RL_OFFER_FLOW)
        bind_flow(info, bound, offered);
    else
        bind_results(info, bound, offered);
    duckdb_bind_set_cardinality(info, bound->rows, false);
}

static void *allocate_state(duckdb_init_info info, size_t size, void (*destroy)(void *)) {
    const binding *bound = duckdb_init_get_bind_data(info);
    void *state = allocate(bound->db, size);
    if (state)
        duckdb_init_set_init_data(info, state, destroy);
    else
        duckdb_init_set_error(info, "out of memory");
    return state;
}

static void begin_execution(duckdb_init_info info) {
    const binding *bound = duckdb_init_get_bind_data(info);
    size_t count = duckdb_init_get_column_count(info);
    execution *run = allocate_state(info, sizeof *run + count * sizeof run->wanted[0], free);
    if (!run)
        return;
    run->wanted_count = count;
    for (size_t i = 0; i < count; i++)
        run->wanted[i] = duckdb_init_get_column_index(info, i);
    duckdb_init_set_max_threads(info, bound->rows / ROWS_PER_THREAD + 1);
}

static void end_thread(void *at) {
    rl_flow_cursor_destroy(((place *)at)->cursor);
    free(at);
}

static void begin_thread(duckdb_init_info info) {
    allocate_state(info, sizeof(place), end_thread);
}

bool rl_db_register_offer_table(rl_db *db, const char *name, duckdb_table_function function) {
    duckdb_logical_type number = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_table_function_set_name(function, name);
    duckdb_table_function_add_parameter(function, number);
    bool ok = duckdb_register_table_function(db->connection, function) == DuckDBSuccess;
    duckdb_destroy_logical_type(&number);
    duckdb_destroy_table_function(&function);
    return ok;
}

static bool register_table(rl_db *db, const char *name, rl_offer_kind kind) {
    binding *pattern = RL_NEW(&db->lasting, binding);
    *pattern = (binding){.db = db, .kind = kind};

    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_extra_info(function, pattern, NULL);
    duckdb_table_function_set_bind(function, bind_table);
    duckdb_table_function_set_init(function, begin_execution);
    duckdb_table_function_set_local_init(function, begin_thread);
    duckdb_table_function_set_function(function, emit);
    duckdb_table_function_supports_projection_pushdown(function, true);
    return rl_db_register_offer_table(db, name, function);
}

bool rl_db_register_series_tables(rl_db *db) {
    return register_table(db, "rl_rows", RL_OFFER_FLOW) &&
           register_table(db, "rl_results", RL_OFFER_RESULTS);
}
