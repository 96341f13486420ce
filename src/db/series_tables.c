/* Rows out of the kernels: the table functions rl_points, rl_steps and rl_increases. */
#include "db/internal.h"
#include "kernel/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a stretch's values for one column go. */
typedef struct destination {
    duckdb_vector vector;
    size_t row;
    rl_modulus modulus;
} destination;

static void write_times(destination to, rl_stretch from) {
    int64_t *out = (int64_t *)duckdb_vector_get_data(to.vector) + to.row;
    for (size_t i = 0; i < from.count; i++)
        out[i] = rl_series_at(from.series, from.first + i)->time;
}

static void write_values(destination to, rl_stretch from) {
    double *out = (double *)duckdb_vector_get_data(to.vector) + to.row;
    for (size_t i = 0; i < from.count; i++)
        out[i] = rl_series_at(from.series, from.first + i)->value;
}

static void write_increases(destination to, rl_stretch from) {
    double *out = (double *)duckdb_vector_get_data(to.vector) + to.row;
    for (size_t i = 0; i < from.count; i++) {
        rl_increase increase = rl_series_increase(from.series, from.first + i, to.modulus);
        out[i] = increase.value;
        if (!increase.is_known)
            rl_vector_set_null(to.vector, to.row + i);
    }
}

static void write_falls(destination to, rl_stretch from) {
    bool *out = (bool *)duckdb_vector_get_data(to.vector) + to.row;
    for (size_t i = 0; i < from.count; i++)
        out[i] = rl_series_increase(from.series, from.first + i, to.modulus).fell;
}

/* Long text is not copied: it stays in the set, which outlives every statement. */
static void write_key_part(destination to, const rl_key_part *part, size_t count) {
    duckdb_string_t *out = (duckdb_string_t *)duckdb_vector_get_data(to.vector) + to.row;
    for (size_t i = 0; i < count; i++) {
        if (part->length == RL_KEY_NULL_LENGTH)
            rl_vector_set_null(to.vector, to.row + i);
        else
            memcpy(&out[i], part, sizeof *part);
    }
}

typedef struct column {
    const char *name;
    void (*write)(destination to, rl_stretch from);
    duckdb_type type;
    bool of_next_sample;
} column;

enum { MAX_COLUMNS = 4 };

typedef struct table {
    const char *name;
    bool of_steps, takes_modulus;
    size_t column_count; /* after those of the key */
    column columns[MAX_COLUMNS];
} table;

static const table tables[] = {
    {
        .name = "rl_points",
        .column_count = 2,
        .columns = {{"t", write_times, DUCKDB_TYPE_BIGINT, false},
                    {"v", write_values, DUCKDB_TYPE_DOUBLE, false}},
    },
    {
        .name = "rl_steps",
        .of_steps = true,
        .column_count = 4,
        .columns = {{"t0", write_times, DUCKDB_TYPE_BIGINT, false},
                    {"t1", write_times, DUCKDB_TYPE_BIGINT, true},
                    {"v0", write_values, DUCKDB_TYPE_DOUBLE, false},
                    {"v1", write_values, DUCKDB_TYPE_DOUBLE, true}},
    },
    {
        .name = "rl_increases",
        .of_steps = true,
        .takes_modulus = true,
        .column_count = 4,
        .columns = {{"t0", write_times, DUCKDB_TYPE_BIGINT, false},
                    {"t1", write_times, DUCKDB_TYPE_BIGINT, true},
                    {"v", write_increases, DUCKDB_TYPE_DOUBLE, false},
                    {"fell", write_falls, DUCKDB_TYPE_BOOLEAN, false}},
    },
};

/* A function and its arguments. The registered one, without arguments, is the pattern for each. */
typedef struct binding {
    rl_db *db;
    const table *table;
    const rl_series_set *set;
    rl_modulus modulus;
} binding;

/* One execution, shared by its threads. */
typedef struct execution {
    rl_scan scan;
    size_t wanted_count;
    size_t wanted[]; /* the columns that the statement uses, by position in the whole table */
} execution;

static void *allocate(rl_db *db, size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        db->out_of_memory = true;
    return memory;
}

/* NULL reads as `otherwise`. */
static double parameter(duckdb_bind_info info, size_t index, double otherwise) {
    duckdb_value value = duckdb_bind_get_parameter(info, index);
    double number = duckdb_is_null_value(value) ? otherwise : duckdb_get_double(value);
    duckdb_destroy_value(&value);
    return number;
}

static void declare_column(duckdb_bind_info info, const char *name, duckdb_type id) {
    duckdb_logical_type type = duckdb_create_logical_type(id);
    duckdb_bind_add_result_column(info, name, type);
    duckdb_destroy_logical_type(&type);
}

static void declare_columns(duckdb_bind_info info, const binding *bound) {
    for (size_t i = 0; i < bound->set->keys.width; i++) {
        char name[sizeof "k18446744073709551615"];
        snprintf(name, sizeof name, "k%zu", i);
        declare_column(info, name, DUCKDB_TYPE_VARCHAR);
    }
    for (size_t i = 0; i < bound->table->column_count; i++)
        declare_column(info, bound->table->columns[i].name, bound->table->columns[i].type);
}

static void bind_table(duckdb_bind_info info) {
    const binding *pattern = duckdb_bind_get_extra_info(info);
    binding *bound = allocate(pattern->db, sizeof *bound);
    if (!bound) {
        duckdb_bind_set_error(info, "out of memory");
        return;
    }
    duckdb_bind_set_bind_data(info, bound, free);
    *bound = *pattern;

    double number = parameter(info, 0, -1);
    bound->set = number < 0x1p63 ? rl_db_set(bound->db, (int64_t)number) : NULL;
    if (!bound->set) {
        duckdb_bind_set_error(info, "there is no such set of series");
        return;
    }
    if (bound->table->takes_modulus)
        bound->modulus = (rl_modulus){parameter(info, 1, 0), parameter(info, 2, 0)};
    declare_columns(info, bound);
    rl_scan scan = {.set = bound->set, .of_steps = bound->table->of_steps};
    duckdb_bind_set_cardinality(info, rl_scan_size(&scan), true);
}

static void *allocate_state(duckdb_init_info info, size_t size) {
    const binding *bound = duckdb_init_get_bind_data(info);
    void *state = allocate(bound->db, size);
    if (state)
        duckdb_init_set_init_data(info, state, free);
    else
        duckdb_init_set_error(info, "out of memory");
    return state;
}

static void begin_execution(duckdb_init_info info) {
    const binding *bound = duckdb_init_get_bind_data(info);
    size_t count = duckdb_init_get_column_count(info);
    execution *run = allocate_state(info, sizeof *run + count * sizeof run->wanted[0]);
    if (!run)
        return;
    run->scan.set = bound->set;
    run->scan.of_steps = bound->table->of_steps;
    run->wanted_count = count;
    for (size_t i = 0; i < count; i++)
        run->wanted[i] = duckdb_init_get_column_index(info, i);
    duckdb_init_set_max_threads(info, rl_series_set_samples(bound->set) / RL_SCAN_UNIT + 1);
}

static void begin_thread(duckdb_init_info info) {
    allocate_state(info, sizeof(rl_scan_place));
}

/* A count may ask for a row number in place of a column, and never reads it. */
static void write_column(destination to, const binding *bound, size_t position, rl_stretch from) {
    size_t width = bound->set->keys.width;
    if (position < width) {
        write_key_part(to, &from.key[position], from.count);
    } else if (position - width < bound->table->column_count) {
        const column *wanted = &bound->table->columns[position - width];
        from.first += wanted->of_next_sample ? 1 : 0;
        wanted->write(to, from);
    }
}

static void emit(duckdb_function_info info, duckdb_data_chunk output) {
    const binding *bound = duckdb_function_get_bind_data(info);
    execution *run = duckdb_function_get_init_data(info);
    rl_scan_place *place = duckdb_function_get_local_init_data(info);

    size_t capacity = duckdb_vector_size();
    size_t rows = 0;
    rl_stretch stretch;
    while (rows < capacity && rl_scan_next(&stretch, &run->scan, place, capacity - rows)) {
        for (size_t i = 0; i < run->wanted_count; i++) {
            destination to = {duckdb_data_chunk_get_vector(output, i), rows, bound->modulus};
            write_column(to, bound, run->wanted[i], stretch);
        }
        rows += stretch.count;
    }
    duckdb_data_chunk_set_size(output, rows);
}

static void declare_parameter(duckdb_table_function function, duckdb_type id) {
    duckdb_logical_type type = duckdb_create_logical_type(id);
    duckdb_table_function_add_parameter(function, type);
    duckdb_destroy_logical_type(&type);
}

static bool register_table(rl_db *db, const table *registered) {
    binding *pattern = RL_NEW(&db->arena, binding);
    *pattern = (binding){.db = db, .table = registered};

    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, registered->name);
    declare_parameter(function, DUCKDB_TYPE_BIGINT);
    if (registered->takes_modulus) {
        declare_parameter(function, DUCKDB_TYPE_DOUBLE);
        declare_parameter(function, DUCKDB_TYPE_DOUBLE);
    }
    duckdb_table_function_set_extra_info(function, pattern, NULL);
    duckdb_table_function_set_bind(function, bind_table);
    duckdb_table_function_set_init(function, begin_execution);
    duckdb_table_function_set_local_init(function, begin_thread);
    duckdb_table_function_set_function(function, emit);
    duckdb_table_function_supports_projection_pushdown(function, true);
    bool ok = duckdb_register_table_function(db->connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    return ok;
}

bool rl_db_register_series_tables(rl_db *db) {
    for (size_t i = 0; i < RL_COUNT_OF(tables); i++)
        if (!register_table(db, &tables[i]))
            return false;
    return true;
}
