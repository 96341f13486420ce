/* The SQLite database that says what a store holds. One thread at a time uses a connection.
 *
 * The first failure stays in it and makes later calls do nothing, until it is checked:
 *
 *     for (rl_row *row = RL_SELECT(m, "SELECT a FROM t WHERE b = ?", b); rl_row_next(row);)
 *         use(rl_row_whole(row, 0));
 *     return rl_manifest_check(m, err);
 */
#ifndef RL_STORE_MANIFEST_H
#define RL_STORE_MANIFEST_H

#include "base/text.h"

#include <stdint.h>

enum { RL_STORE_FORMAT = 1 };

typedef struct rl_manifest rl_manifest;
typedef struct rl_row rl_row;

typedef enum rl_manifest_use { RL_TO_READ, RL_TO_WRITE, RL_TO_CREATE } rl_manifest_use;

RL_MUST_CHECK rl_status rl_manifest_open(rl_manifest **out, const char *store, rl_manifest_use use,
                                         rl_error *err);
/* Accepts NULL. */
void rl_manifest_close(rl_manifest *manifest);
/* Gives, and forgets, the first failure. If the disk was full, errno is then ENOSPC. */
RL_MUST_CHECK rl_status rl_manifest_check(rl_manifest *manifest, rl_error *err);

/* A transaction that may write. It is kept only if `status` and the manifest have no failure. */
void rl_manifest_begin(rl_manifest *manifest);
RL_MUST_CHECK rl_status rl_manifest_commit(rl_manifest *manifest, rl_status status, rl_error *err);

/* A parameter. Its bytes are borrowed until the last row. */
typedef struct rl_parameter_value {
    enum { RL_IS_WHOLE, RL_IS_WORDS, RL_IS_BYTES } kind;
    int64_t whole;
    rl_slice bytes;
} rl_parameter_value;

static inline rl_parameter_value rl_whole(int64_t number) {
    return (rl_parameter_value){.kind = RL_IS_WHOLE, .whole = number};
}

/* Accepts NULL. */
static inline rl_parameter_value rl_words(const char *text) {
    return (rl_parameter_value){RL_IS_WORDS, .bytes = text ? rl_slice_of(text) : (rl_slice){0}};
}

static inline rl_parameter_value rl_bytes(rl_slice bytes) {
    return (rl_parameter_value){RL_IS_BYTES, .bytes = bytes};
}

/* `sql` is a literal, and is prepared once. Its rows must be read to their end. */
rl_row *rl_manifest_select(rl_manifest *manifest, const char *sql,
                           const rl_parameter_value *values);
/* Gives the first cell of the result as a number, or 0. */
int64_t rl_manifest_run(rl_manifest *manifest, const char *sql, const rl_parameter_value *values);

#define RL_SELECT(m, sql, ...) rl_manifest_select(m, sql, (rl_parameter_value[]){__VA_ARGS__})
#define RL_RUN(m, sql, ...) rl_manifest_run(m, sql, (rl_parameter_value[]){__VA_ARGS__})

bool rl_row_next(rl_row *row);
int64_t rl_row_whole(const rl_row *row, int column);
/* Copies. A NULL gives NULL. */
const char *rl_row_words(rl_arena *arena, const rl_row *row, int column);
rl_slice rl_row_bytes(rl_arena *arena, const rl_row *row, int column);

/* Copies a SQLite database to a new file with its mode, but writable: the manifest as `manifest`
 * sees it, or if that is NULL the file at `from`. */
RL_MUST_CHECK rl_status rl_database_copy(rl_manifest *manifest, const char *from, const char *to,
                                         rl_error *err);

#endif
