/* A table as an Arrow C stream. All batches are converted at the start and own their memory, which
 * is what lets the stream outlive the database. */
#include <racklens/arrow.h>

#include "db/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int32_t read_length(const char *bytes) {
    int32_t length;
    memcpy(&length, bytes, sizeof length);
    return length;
}

static size_t metadata_size(const char *metadata) {
    size_t size = sizeof(int32_t);
    for (int32_t texts = 2 * read_length(metadata); texts > 0; texts--)
        size += sizeof(int32_t) + (size_t)read_length(metadata + size);
    return size;
}

static char *write_text(char *out, rl_slice text) {
    int32_t length = (int32_t)text.length;
    memcpy(out, &length, sizeof length);
    memcpy(out + sizeof length, text.data, text.length);
    return out + sizeof length + text.length;
}

static bool add_metadata(struct ArrowSchema *schema, rl_slice key, rl_slice value) {
    size_t size = schema->metadata ? metadata_size(schema->metadata) : sizeof(int32_t);
    int32_t pairs = schema->metadata ? read_length(schema->metadata) + 1 : 1;
    char *metadata =
        realloc((void *)schema->metadata, size + 2 * sizeof(int32_t) + key.length + value.length);
    if (!metadata)
        return false;
    memcpy(metadata, &pairs, sizeof pairs);
    write_text(write_text(metadata + size, key), value);
    schema->metadata = metadata;
    return true;
}

/* A consumer may have moved the child away, which leaves it marked as released. */
static void release_child(struct ArrowSchema *child) {
    if (child && child->release)
        child->release(child);
    free(child);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        release_child(schema->children[i]);
    release_child(schema->dictionary);
    free((void *)schema->children);
    free((void *)schema->format);
    free((void *)schema->name);
    free((void *)schema->metadata);
    schema->release = NULL;
}

static bool copy_schema(struct ArrowSchema *out, const struct ArrowSchema *schema);

static bool copy_child(struct ArrowSchema **out, const struct ArrowSchema *child) {
    *out = malloc(sizeof **out);
    return *out && copy_schema(*out, child);
}

static bool copy_parts(struct ArrowSchema *out, const struct ArrowSchema *schema) {
    out->format = strdup(schema->format);
    out->name = strdup(schema->name ? schema->name : "");
    out->children =
        (struct ArrowSchema **)calloc((size_t)schema->n_children + 1, sizeof(struct ArrowSchema *));
    if (!out->format || !out->name || !out->children)
        return false;
    if (schema->metadata) {
        size_t size = metadata_size(schema->metadata);
        char *metadata = malloc(size);
        if (!metadata)
            return false;
        out->metadata = memcpy(metadata, schema->metadata, size);
    }
    out->n_children = schema->n_children;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (!copy_child(&out->children[i], schema->children[i]))
            return false;
    return !schema->dictionary || copy_child(&out->dictionary, schema->dictionary);
}

/* On failure `out` is marked as released. */
static bool copy_schema(struct ArrowSchema *out, const struct ArrowSchema *schema) {
    *out = (struct ArrowSchema){.flags = schema->flags, .release = release_schema};
    if (!copy_parts(out, schema))
        release_schema(out);
    return out->release != NULL;
}

typedef struct stream_state {
    struct ArrowSchema schema;
    struct ArrowArray *batches; /* those before `next` are the consumer's */
    size_t next, count, capacity;
    const char *last_error;
} stream_state;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    stream_state *state = stream->private_data;
    state->last_error = copy_schema(out, &state->schema) ? NULL : "out of memory";
    return state->last_error ? ENOMEM : 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    stream_state *state = stream->private_data;
    *out = state->next < state->count ? state->batches[state->next++] : (struct ArrowArray){0};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((const stream_state *)stream->private_data)->last_error;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream_state *state = stream->private_data;
    for (size_t i = state->next; i < state->count; i++)
        state->batches[i].release(&state->batches[i]);
    if (state->schema.release)
        state->schema.release(&state->schema);
    free(state->batches);
    free(state);
    stream->release = NULL;
}

/* Consumes the outcome of one of DuckDB's conversions. */
static rl_status check(duckdb_error_data outcome, rl_error *err) {
    rl_status status = RL_OK;
    if (outcome && duckdb_error_data_has_error(outcome))
        status = rl_db_fail(err, duckdb_error_data_error_type(outcome),
                            duckdb_error_data_message(outcome));
    duckdb_destroy_error_data(&outcome);
    return status;
}

static rl_status convert_schema(struct ArrowSchema *out, duckdb_arrow_options options,
                                duckdb_result *result, rl_error *err) {
    rl_arena scratch = {0};
    size_t count = duckdb_column_count(result);
    duckdb_logical_type *types = RL_NEW_ARRAY(&scratch, duckdb_logical_type, count);
    const char **names = RL_NEW_ARRAY(&scratch, const char *, count);
    for (size_t i = 0; i < count; i++) {
        types[i] = duckdb_column_logical_type(result, i);
        names[i] = duckdb_column_name(result, i);
    }
    /* Copied, because only a schema of our own making can take more metadata. */
    struct ArrowSchema theirs = {0};
    rl_status status = check(duckdb_to_arrow_schema(options, types, names, count, &theirs), err);
    if (status == RL_OK && !copy_schema(out, &theirs))
        status = rl_db_fail_memory(err);
    if (theirs.release)
        theirs.release(&theirs);
    for (size_t i = 0; i < count; i++)
        duckdb_destroy_logical_type(&types[i]);
    rl_arena_release(&scratch);
    return status;
}

static rl_status add_units(struct ArrowSchema *schema, rl_fields fields, rl_error *err) {
    for (size_t i = 0; i < fields.count && i < (size_t)schema->n_children; i++) {
        const char *units = fields.items[i].units;
        if (units && !add_metadata(schema->children[i], rl_slice_of("units"), rl_slice_of(units)))
            return rl_db_fail_memory(err);
    }
    return RL_OK;
}

static rl_status add_batch(stream_state *state, duckdb_arrow_options options,
                           duckdb_data_chunk chunk, rl_error *err) {
    if (state->count == state->capacity) {
        size_t capacity = 2 * state->capacity + 1;
        struct ArrowArray *batches = realloc(state->batches, capacity * sizeof *batches);
        if (!batches)
            return rl_db_fail_memory(err);
        state->batches = batches;
        state->capacity = capacity;
    }
    struct ArrowArray batch = {0};
    rl_status status = check(duckdb_data_chunk_to_arrow(options, chunk, &batch), err);
    if (status == RL_OK)
        state->batches[state->count++] = batch;
    return status;
}

static rl_status convert(stream_state *state, rl_db *db, duckdb_result *result, rl_error *err) {
    duckdb_arrow_options options = NULL;
    duckdb_connection_get_arrow_options(db->connection, &options);
    rl_status status = convert_schema(&state->schema, options, result, err);
    duckdb_data_chunk chunk;
    while (status == RL_OK && (status = rl_db_fetch(&chunk, db, result, err)) == RL_OK && chunk) {
        status = add_batch(state, options, chunk, err);
        duckdb_destroy_data_chunk(&chunk);
    }
    duckdb_destroy_arrow_options(&options);
    return status;
}

static rl_status fill(stream_state *state, rl_db *db, const char *table, rl_error *err) {
    rl_arena scratch = {0};
    duckdb_result result;
    rl_status status =
        rl_db_query(&result, db, rl_format(&scratch, "SELECT * FROM %s", table), err);
    rl_arena_release(&scratch);
    if (status != RL_OK)
        return status;
    status = convert(state, db, &result, err);
    duckdb_destroy_result(&result);
    return status;
}

rl_status rl_db_stream(struct ArrowArrayStream *out, rl_db *db, const char *table, rl_fields fields,
                       rl_error *err) {
    *out = (struct ArrowArrayStream){0};
    stream_state *state = calloc(1, sizeof *state);
    if (!state)
        return rl_db_fail_memory(err);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};

    rl_status status = fill(state, db, table, err);
    if (status == RL_OK)
        status = add_units(&state->schema, fields, err);
    if (status != RL_OK)
        release_stream(out);
    return status;
}
