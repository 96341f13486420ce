/* Writing vectorised scalar SQL functions in C. For src/db only.
 *
 * A function is called on many threads at once, each time with a batch of rows. Rows with NULL
 * arguments reach it too, and their data is garbage: test rl_argument_is_null first. */
#ifndef RL_DB_FUNCTION_H
#define RL_DB_FUNCTION_H

#include "base/zone.h"
#include "db/db.h"

#include <duckdb.h>
#include <string.h>

enum { RL_FUNCTION_MAX_PARAMETERS = 8 };

/* One batch. */
typedef struct rl_call {
    rl_db *db;
    size_t rows, argument_count;
    void *results; /* `rows` of the result's C type; text goes through rl_call_set_text */
    duckdb_vector output;
    duckdb_data_chunk input;
    duckdb_function_info info;
} rl_call;

typedef struct rl_function {
    const char *name;
    duckdb_type parameters[RL_FUNCTION_MAX_PARAMETERS]; /* up to the first zero */
    duckdb_type result;                                 /* DUCKDB_TYPE_LIST is VARCHAR[] */
    duckdb_type takes_more; /* any number of arguments of this type follow the parameters */
    bool sees_null;         /* else DuckDB may answer a constant NULL argument with NULL itself */
    bool is_volatile;       /* called exactly once for every row */
    void (*run)(const rl_call *call);
} rl_function;

/* The functions are static. Adjacent ones of one name are overloads. */
RL_MUST_CHECK bool rl_db_register(rl_db *db, const rl_function *functions, size_t count);

/* One argument's values for the whole batch. */
typedef struct rl_argument {
    const void *data;
    const uint64_t *validity; /* NULL if no row is NULL */
} rl_argument;

rl_argument rl_argument_of(duckdb_vector vector);
rl_argument rl_call_argument(const rl_call *call, size_t index);

static inline bool rl_argument_is_null(rl_argument argument, size_t row) {
    return argument.validity && !(argument.validity[row / 64] >> (row % 64) & 1);
}

static inline int64_t rl_argument_bigint(rl_argument argument, size_t row) {
    return ((const int64_t *)argument.data)[row];
}

static inline double rl_argument_double(rl_argument argument, size_t row) {
    return ((const double *)argument.data)[row];
}

/* A VARCHAR or BLOB, valid during the call. */
static inline rl_slice rl_argument_text(rl_argument argument, size_t row) {
    const duckdb_string_t *text = (const duckdb_string_t *)argument.data + row;
    size_t length = text->value.inlined.length;
    bool is_inlined = length <= sizeof text->value.inlined.inlined;
    return (rl_slice){is_inlined ? text->value.inlined.inlined : text->value.pointer.ptr, length};
}

/* A NULL reads as an empty cell. */
static inline rl_slice rl_argument_cell(rl_argument cells, size_t row) {
    return rl_argument_is_null(cells, row) ? (rl_slice){"", 0} : rl_argument_text(cells, row);
}

void rl_vector_set_null(duckdb_vector vector, size_t row);
/* Empty text is NULL. A short string lies within its slot, so it can be written without DuckDB's
 * help, which would check it for UTF-8 once more. */
static inline void rl_vector_set_text(duckdb_vector vector, duckdb_string_t *slots, size_t row,
                                      rl_slice text) {
    if (text.length == 0) {
        rl_vector_set_null(vector, row);
    } else if (text.length > sizeof slots->value.inlined.inlined) {
        duckdb_vector_assign_string_element_len(vector, row, text.data, text.length);
    } else {
        slots[row] = (duckdb_string_t){.value.inlined.length = (uint32_t)text.length};
        memcpy(slots[row].value.inlined.inlined, text.data, text.length);
    }
}

/* `data` is the vector's, which is a VARCHAR, a DOUBLE or else a BIGINT. */
static inline void rl_vector_set_cell(duckdb_vector vector, void *data, size_t row, rl_type type,
                                      const rl_cell *cell) {
    if (cell->missing)
        rl_vector_set_null(vector, row);
    else if (type == RL_TYPE_TEXT)
        rl_vector_set_text(vector, data, row, cell->text);
    else if (type == RL_TYPE_NUMBER)
        ((double *)data)[row] = cell->number;
    else
        ((int64_t *)data)[row] = cell->integer;
}

/* Gives the first argument as the result, which must be of its type, without copying it. */
void rl_call_pass_on(const rl_call *call);
/* Makes the result NULL wherever `argument` is, and only there. */
void rl_call_copy_nulls(const rl_call *call, rl_argument argument);
void rl_call_set_null(const rl_call *call, size_t row);
/* Copies `text`, which must be UTF-8 unless the result is a BLOB. */
void rl_call_set_text(const rl_call *call, size_t row, rl_slice text);
/* Fails the statement with RL_ERR_INPUT and this message. The function should then return. */
RL_PRINTF(2, 3) void rl_call_fail(const rl_call *call, const char *format, ...);
/* Fails the statement with RL_ERR_SYSTEM. */
void rl_call_fail_memory(const rl_call *call);

/* The zone that a constant VARCHAR argument names; a NULL name is UTC. It is loaded once and lives
 * as long as the database. Returns false, having failed the call, if there is no such zone or the
 * argument differs between rows. */
RL_MUST_CHECK bool rl_call_zone(const rl_zone **out, const rl_call *call, size_t index);
/* An argument that must be the same text in every row; `data` is NULL for NULL. Returns false,
 * having failed the call, if it is not. */
RL_MUST_CHECK bool rl_call_constant(rl_slice *out, const rl_call *call, size_t index);

#endif
