/* rl_read_csv: plain CSV files as a table of text, at a fraction of the cost of DuckDB's scanner.
 * It fails at anything else, and leaves it to a careful reader to say why. */
#include "db/csv_block.h"
#include "db/internal.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { FILES, DELIMITER, HEADER_LINES, FIELD_COUNT, PARAMETER_COUNT };
enum { MOST_FIELDS = 1000000, USUAL_FIELD_BYTES = 10 };

typedef struct binding {
    rl_db *db;
    rl_arena arena;
    RL_ARRAY(rl_csv_part) parts; /* some 40 bytes for each half megabyte */
    char delimiter;
    size_t field_count;
} binding;

typedef struct execution {
    rl_db *db;
    atomic_size_t next_part;
    size_t wanted_count;
    size_t wanted[]; /* the field of each column */
} execution;

typedef struct column {
    duckdb_vector vector;
    duckdb_string_t *slots; /* NULL if the field is not wanted */
} column;

typedef struct worker {
    rl_csv_block block;
    column columns[]; /* by field */
} worker;

/* Binding */

static void destroy_binding(void *bound) {
    rl_arena_release(&((binding *)bound)->arena);
}

/* The files are read as far as they reach now. Gives their size, or -1. */
static int64_t list_parts(binding *bound, duckdb_value files, int64_t header_lines) {
    int64_t bytes = 0;
    for (idx_t i = 0; i < duckdb_get_list_size(files); i++) {
        duckdb_value file = duckdb_get_list_child(files, i);
        char *text = duckdb_is_null_value(file) ? NULL : duckdb_get_varchar(file);
        const char *path = rl_copy(&bound->arena, rl_slice_of(text ? text : ""));
        duckdb_free(text);
        duckdb_destroy_value(&file);
        struct stat facts;
        if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
            return -1;
        for (int64_t start = 0; start < facts.st_size; start += RL_BLOCK_BYTES)
            RL_PUSH(&bound->arena, &bound->parts, {path, facts.st_size, start, header_lines});
        bytes += facts.st_size;
    }
    return bytes;
}

static bool bind_parameters(duckdb_bind_info info, binding *bound, const duckdb_value *values) {
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        if (duckdb_is_null_value(values[i]))
            return false;
    int64_t delimiter = duckdb_get_int64(values[DELIMITER]);
    int64_t field_count = duckdb_get_int64(values[FIELD_COUNT]);
    int64_t bytes = list_parts(bound, values[FILES], duckdb_get_int64(values[HEADER_LINES]));
    if (delimiter < 1 || delimiter > INT8_MAX || field_count < 1 || field_count > MOST_FIELDS ||
        bytes < 0)
        return false;
    bound->delimiter = (char)delimiter;
    bound->field_count = (size_t)field_count;

    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    for (size_t i = 0; i < bound->field_count; i++)
        duckdb_bind_add_result_column(info, rl_format(&bound->arena, "f%zu", i), text);
    duckdb_destroy_logical_type(&text);
    duckdb_bind_set_cardinality(info, (idx_t)(bytes / field_count / USUAL_FIELD_BYTES), false);
    return true;
}

static void bind_table(duckdb_bind_info info) {
    rl_arena arena = {0};
    binding *bound = RL_NEW(&arena, binding);
    *bound = (binding){.db = duckdb_bind_get_extra_info(info), .arena = arena};
    duckdb_bind_set_bind_data(info, bound, destroy_binding);

    duckdb_value values[PARAMETER_COUNT];
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        values[i] = duckdb_bind_get_parameter(info, i);
    if (!bind_parameters(info, bound, values))
        duckdb_bind_set_error(info, "rl_read_csv needs regular files and their layout");
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        duckdb_destroy_value(&values[i]);
}

/* Starting */

static void *allocate_state(duckdb_init_info info, size_t size, duckdb_delete_callback_t destroy) {
    void *state = calloc(1, size);
    if (state) {
        duckdb_init_set_init_data(info, state, destroy);
    } else {
        ((const binding *)duckdb_init_get_bind_data(info))->db->out_of_memory = true;
        duckdb_init_set_error(info, "out of memory");
    }
    return state;
}

static void end_execution(void *run) {
    ((execution *)run)->db->scan_done = 0;
    free(run);
}

static void begin_execution(duckdb_init_info info) {
    const binding *bound = duckdb_init_get_bind_data(info);
    size_t count = duckdb_init_get_column_count(info);
    execution *run = allocate_state(info, sizeof *run + count * sizeof(size_t), end_execution);
    if (!run)
        return;
    run->db = bound->db;
    run->wanted_count = count;
    for (size_t i = 0; i < count; i++)
        run->wanted[i] = duckdb_init_get_column_index(info, i);
    duckdb_init_set_max_threads(info, bound->parts.count ? bound->parts.count : 1);
}

static void end_thread(void *state) {
    rl_csv_block_release(&((worker *)state)->block);
    free(state);
}

static void begin_thread(duckdb_init_info info) {
    const binding *bound = duckdb_init_get_bind_data(info);
    worker *w = allocate_state(info, sizeof *w + bound->field_count * sizeof(column), end_thread);
    if (w)
        w->block.delimiter = bound->delimiter;
}

/* Scanning */

/* A long cell is left in the block, which lasts until the thread is asked for more rows. A short
 * one is copied with what follows it, and that is masked off, since its slot must end in zeros. */
static inline void write_cell(column to, size_t row, rl_slice cell) {
    enum { SHORT = sizeof to.slots->value.inlined.inlined };
    static const unsigned char masks[2 * SHORT] = {255, 255, 255, 255, 255, 255,
                                                   255, 255, 255, 255, 255, 255};
    duckdb_string_t *slot = &to.slots[row];
    slot->value.inlined.length = (uint32_t)cell.length;
    if (cell.length > SHORT) {
        memcpy(slot->value.pointer.prefix, cell.data, sizeof slot->value.pointer.prefix);
        slot->value.pointer.ptr = (char *)cell.data;
        return;
    }
    uint32_t words[SHORT / sizeof(uint32_t)];
    uint32_t kept[RL_COUNT_OF(words)];
    memcpy(words, cell.data, SHORT);
    memcpy(kept, masks + SHORT - cell.length, SHORT);
    memcpy(slot->value.inlined.inlined,
           (uint32_t[]){words[0] & kept[0], words[1] & kept[1], words[2] & kept[2]}, SHORT);
    if (cell.length == 0)
        rl_vector_set_null(to.vector, row);
}

/* Fills the columns from what is left of the block. False at a row of another width. */
static bool split_rows(size_t *rows, worker *w, size_t field_count, size_t capacity) {
    rl_csv_block block = w->block; /* a copy can stay in registers */
    size_t row = 0;
    while (row < capacity && block.at != block.end) {
        rl_slice cell;
        if (*block.at == '\n' || *block.at == '\r') {
            rl_csv_block_take(&cell, &block);
            continue;
        }
        for (size_t field = 0; field < field_count; field++) {
            if (rl_csv_block_take(&cell, &block) != (field + 1 == field_count))
                return false;
            if (w->columns[field].slots)
                write_cell(w->columns[field], row, cell);
        }
        row++;
    }
    w->block = block;
    *rows = row;
    return true;
}

static void emit(duckdb_function_info info, duckdb_data_chunk output) {
    const binding *bound = duckdb_function_get_bind_data(info);
    execution *run = duckdb_function_get_init_data(info);
    worker *w = duckdb_function_get_local_init_data(info);
    /* A count may ask for a row number in place of a column, and never reads it. */
    for (size_t i = 0; i < run->wanted_count; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(output, i);
        if (run->wanted[i] < bound->field_count)
            w->columns[run->wanted[i]] = (column){vector, duckdb_vector_get_data(vector)};
    }

    size_t rows = 0;
    bool is_plain = true;
    while (is_plain && rows == 0) {
        if (w->block.at == w->block.end) {
            size_t part = run->next_part++;
            if (part >= bound->parts.count)
                break;
            bound->db->scan_done = (double)part / (double)bound->parts.count;
            is_plain = rl_csv_block_read(&w->block, &bound->parts.items[part]);
        }
        is_plain = is_plain && split_rows(&rows, w, bound->field_count, duckdb_vector_size());
    }
    if (is_plain)
        duckdb_data_chunk_set_size(output, rows);
    else
        duckdb_function_set_error(info, "the file is not plain CSV");
}

bool rl_db_register_csv_table(rl_db *db) {
    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_logical_type texts = duckdb_create_list_type(text);
    duckdb_logical_type whole = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "rl_read_csv");
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        duckdb_table_function_add_parameter(function, i == FILES ? texts : whole);
    duckdb_table_function_set_extra_info(function, db, NULL);
    duckdb_table_function_set_bind(function, bind_table);
    duckdb_table_function_set_init(function, begin_execution);
    duckdb_table_function_set_local_init(function, begin_thread);
    duckdb_table_function_set_function(function, emit);
    duckdb_table_function_supports_projection_pushdown(function, true);
    bool ok = duckdb_register_table_function(db->connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    duckdb_destroy_logical_type(&whole);
    duckdb_destroy_logical_type(&texts);
    duckdb_destroy_logical_type(&text);
    return ok;
}
