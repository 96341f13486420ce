/* Parquet files, as DuckDB reads them. */
#include "source/long_table.h"
#include "source/typed.h"

#include <stdlib.h>
#include <string.h>

/* The byte after the magic is a Thrift field header, which tells it from a column called PAR1. */
static bool recognises(rl_slice head) {
    return head.length > 4 && memcmp(head.data, "PAR1", 4) == 0 && head.data[4] == '\x15';
}

/* The root's children, from (name, number of children) pairs in which parents come first. */
static rl_strings top_level_names(rl_arena *arena, rl_strings nodes) {
    rl_strings names = {0};
    long long descendants = 0;
    for (size_t i = 2; i < nodes.count; i += 2) {
        if (descendants == 0)
            RL_PUSH(arena, &names, nodes.items[i] ? nodes.items[i] : "");
        else
            descendants--;
        descendants += strtoll(nodes.items[i + 1], NULL, 10);
    }
    return names;
}

static rl_status read_header(rl_strings *out, const rl_dataset_reader *reader, const char *file,
                             rl_error *err) {
    rl_strings nodes;
    rl_status status = rl_typed_ask(&nodes, reader, rl_sql_parquet_schema(reader->arena, file),
                                    "the Parquet file is cut short or damaged", err);
    if (status == RL_OK)
        *out = top_level_names(reader->arena, nodes);
    return status;
}

/* What DuckDB has said of one file holds for all that have its schema. */
struct rl_known_schema {
    rl_slice encoded;
    rl_strings header;
    rl_typed_column *columns;
};

static const struct rl_known_schema *recall(const rl_dataset_reader *reader, rl_slice encoded) {
    if (reader->schemas && encoded.length)
        RL_EACH (known, reader->schemas->list)
            if (rl_slice_equal((*known)->encoded, encoded))
                return *known;
    return NULL;
}

static void remember(const rl_dataset_reader *reader, struct rl_known_schema schema) {
    if (!reader->schemas || !schema.encoded.length)
        return;
    rl_arena *arena = reader->schemas->arena;
    struct rl_known_schema *known = RL_NEW(arena, struct rl_known_schema);
    *known = (struct rl_known_schema){{rl_copy(arena, schema.encoded), schema.encoded.length},
                                      rl_strings_copy(arena, schema.header),
                                      RL_NEW_ARRAY(arena, rl_typed_column, reader->names.count)};
    for (size_t i = 0; i < reader->names.count; i++) {
        known->columns[i].name = rl_copy(arena, rl_slice_of(schema.columns[i].name));
        known->columns[i].type = rl_copy(arena, rl_slice_of(schema.columns[i].type));
    }
    RL_PUSH(arena, &reader->schemas->list, known);
}

static rl_status check_head(const rl_stream *stream, rl_error *err) {
    rl_slice head = rl_stream_window(stream);
    if (head.length < 4 || memcmp(head.data, "PAR", 3) != 0)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the file is %s",
                       head.length ? "not Parquet" : "empty, which no Parquet file is");
    if (rl_stream_compression(stream) != RL_PLAIN)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a Parquet file must be unpacked to be read");
    return RL_OK;
}

/* `encoded` is the file's schema, or empty. */
static rl_status describe(rl_typed_rows *out, rl_scan *around, const rl_dataset_reader *reader,
                          const char *path, rl_slice encoded, rl_error *err) {
    const struct rl_known_schema *known = recall(reader, encoded);
    const char *file = NULL;
    rl_strings stored = known ? known->header : (rl_strings){0};
    rl_status status = rl_sql_file(&file, reader->arena, reader->db, path, err);
    if (status == RL_OK && !known)
        status = read_header(&stored, reader, file, err);
    if (status != RL_OK)
        return status;
    const char *from = rl_sql_parquet_rows(reader->arena, file);
    rl_strings header = rl_strings_copy(reader->arena, stored);
    status = rl_long_widen(around, &header, reader, from, path, err);
    if (status != RL_OK)
        return status;
    from = rl_format(reader->arena, "%s%s%s", around->before, from, around->after);
    if (known) {
        *out = (rl_typed_rows){from, known->columns};
        return RL_OK;
    }
    status = rl_typed_describe(out, reader, from, &header, path, err);
    if (status == RL_OK)
        remember(reader, (struct rl_known_schema){encoded, stored, out->columns});
    return status;
}

/* DuckDB renames a column that differs from another only in case. */
static const rl_portable_file *as_portable(const rl_dataset_reader *reader,
                                           const rl_typed_rows *rows) {
    rl_portable_file *file = RL_NEW(reader->arena, rl_portable_file);
    RL_EACH (column, reader->spec->columns) {
        const rl_typed_column *stored = &rows->columns[rl_dataset_reader_slot(reader, column)];
        if (!rl_equal(stored->name, column->name))
            return NULL;
        RL_PUSH(reader->arena, &file->types, stored->type);
    }
    return file;
}

static rl_status inspect(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                         rl_stream *stream, rl_error *err) {
    rl_status status = check_head(stream, err);
    if (status != RL_OK)
        return status;
    rl_parquet_footer footer;
    rl_parquet_footer_read(&footer, reader->arena, path);
    rl_typed_rows rows;
    rl_scan around;
    status = describe(&rows, &around, reader, path, footer.schema, err);
    if (status != RL_OK)
        return status;
    rl_typed_column *columns = RL_NEW_ARRAY(reader->arena, rl_typed_column, reader->names.count);
    for (size_t i = 0; i < reader->names.count; i++) {
        columns[i] = rows.columns[i];
        columns[i].stored = rl_parquet_footer_column(&footer, reader->names.items[i]);
    }
    *out = rl_sql_scan_parquet(reader, columns, &around);
    out->portable = *around.before ? NULL : as_portable(reader, &rows);
    return RL_OK;
}

static rl_status check(const rl_dataset_reader *reader, const char *path, rl_stream *stream,
                       rl_error *err) {
    rl_typed_rows rows;
    rl_scan around;
    rl_status status = check_head(stream, err);
    if (status == RL_OK)
        status = describe(&rows, &around, reader, path, (rl_slice){0}, err);
    if (status == RL_OK)
        status = rl_typed_check(reader, &rows, "Parquet file", err);
    return status;
}

const rl_file_format rl_parquet_file = {
    .name = "parquet",
    .suffixes = {".parquet", ".pq"},
    .is_columnar = true,
    .recognises = recognises,
    .inspect = inspect,
    .check = check,
};
