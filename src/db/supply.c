/* The table function rl_supplied. */
#include "db/supply.h"

#include "db/internal.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct execution {
    const rl_supply *supply;
    void *pass;
    rl_cell cells[];
} execution;

const char *rl_db_supply(rl_arena *arena, rl_db *db, const rl_supply *supply) {
    return rl_format(arena, "SELECT * FROM rl_supplied(%zu)",
                     rl_workspace_offer(&db->workspace, RL_OFFER_SUPPLY, supply));
}

static void bind_supply(duckdb_bind_info info) {
    const rl_supply *supply =
        rl_db_bound_offer(duckdb_bind_get_extra_info(info), info, RL_OFFER_SUPPLY);
    if (!supply)
        return;
    for (size_t i = 0; i < supply->types.count; i++) {
        rl_type type = supply->types.items[i];
        rl_db_declare_column(info, "c", i,
                             type == RL_TYPE_TEXT     ? RL_VECTOR_TEXT
                             : type == RL_TYPE_NUMBER ? RL_VECTOR_REAL
                                                      : RL_VECTOR_WHOLE);
    }
    duckdb_bind_set_bind_data(info, (void *)supply, NULL);
    duckdb_bind_set_cardinality(info, supply->rows, false);
}

static void end_execution(void *state) {
    execution *run = state;
    run->supply->end(run->pass);
    free(run);
}

static void begin_execution(duckdb_init_info info) {
    const rl_supply *supply = duckdb_init_get_bind_data(info);
    execution *run = malloc(sizeof *run + supply->types.count * RL_VECTOR_ROWS * sizeof(rl_cell));
    if (run && (run->pass = supply->begin(supply))) {
        run->supply = supply;
        duckdb_init_set_init_data(info, run, end_execution);
        return;
    }
    free(run);
    duckdb_init_set_error(info, "out of memory");
}

static void emit(duckdb_function_info info, duckdb_data_chunk output) {
    execution *run = duckdb_function_get_init_data(info);
    rl_error err;
    size_t rows = 0;
    if (run->supply->next(run->cells, &rows, run->pass, &err) != RL_OK) {
        duckdb_function_set_error(info, err.message);
        return;
    }
    for (size_t i = 0; i < run->supply->types.count; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(output, i);
        void *data = duckdb_vector_get_data(vector);
        for (size_t row = 0; row < rows; row++)
            rl_vector_set_cell(vector, data, row, run->supply->types.items[i],
                               &run->cells[i * RL_VECTOR_ROWS + row]);
    }
    duckdb_data_chunk_set_size(output, rows);
}

bool rl_db_register_supply(rl_db *db) {
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_extra_info(function, db, NULL);
    duckdb_table_function_set_bind(function, bind_supply);
    duckdb_table_function_set_init(function, begin_execution);
    duckdb_table_function_set_function(function, emit);
    return rl_db_register_offer_table(db, "rl_supplied", function);
}
