#include "source/named_file.h"

#include "format/filename.h"
#include "source/cell.h"
#include "sql/quote.h"

#include <inttypes.h>

static rl_strings fields_in_name(const rl_dataset_reader *reader) {
    const char *pattern = rl_setting_text(reader->spec->settings, "filename");
    rl_strings fields = {0};
    return pattern && rl_filename_fields(&fields, reader->arena, pattern, NULL) == RL_OK
               ? fields
               : (rl_strings){0};
}

rl_dataset_reader rl_reader_of_stored(rl_source_spec *spec, const rl_dataset_reader *reader) {
    rl_strings fields = fields_in_name(reader);
    rl_dataset_reader stored = *reader;
    *spec = *reader->spec;
    spec->columns.items = NULL;
    spec->columns.count = 0;
    stored.spec = spec;
    stored.names = (rl_strings){0};
    RL_EACH (column, reader->spec->columns)
        if (!rl_strings_has(fields, column->name)) {
            RL_PUSH(reader->arena, &spec->columns, *column);
            rl_strings_add(reader->arena, &stored.names, column->name);
        }
    return stored;
}

static const char *literal(rl_arena *arena, rl_reading reading, rl_cell cell) {
    if (reading <= RL_READ_LIST)
        return cell.missing ? "NULL::VARCHAR" : rl_sql_string(arena, rl_copy(arena, cell.text));
    if (reading <= RL_READ_RESIDUE)
        return cell.missing ? "NULL::DOUBLE" : rl_sql_number(arena, cell.number);
    return cell.missing ? "NULL::BIGINT" : rl_format(arena, "(%" PRId64 ")::BIGINT", cell.integer);
}

rl_status rl_inspect_named(rl_scan *out, const rl_file_format *format,
                           const rl_dataset_reader *reader, const char *path, rl_stream *stream,
                           rl_error *err) {
    rl_arena *arena = reader->arena;
    rl_source_spec spec;
    rl_dataset_reader stored = rl_reader_of_stored(&spec, reader);
    rl_strings fields = fields_in_name(reader);
    rl_strings cells = {0};
    rl_status status =
        rl_filename_cells(&cells, arena, rl_setting_text(spec.settings, "filename"), path, err);
    if (status == RL_OK)
        status = format->inspect(out, &stored, path, stream, err);

    rl_strings items = {0};
    size_t stored_count = 0;
    RL_EACH (column, reader->spec->columns) {
        const char *item = NULL;
        for (size_t i = 0; status == RL_OK && i < fields.count && i < cells.count; i++) {
            rl_cell cell;
            if (rl_equal(fields.items[i], column->name) &&
                (status = rl_cell_read(&cell, reader, column, rl_slice_of(cells.items[i]), err)) ==
                    RL_OK)
                item = literal(arena, column->reading, cell);
        }
        item = item ? item : rl_format(arena, "inside.c%zu", stored_count++);
        RL_PUSH(arena, &items, rl_format(arena, "%s AS c%zu", item, items.count));
    }
    if (status == RL_OK && out->before && items.count) {
        out->before =
            rl_format(arena, "SELECT %s FROM (%s", rl_join(arena, items, ", "), out->before);
        if (out->before_as_stored)
            out->before_as_stored = rl_format(arena, "SELECT %s FROM (%s",
                                              rl_join(arena, items, ", "), out->before_as_stored);
        out->after = rl_format(arena, "%s) AS inside", out->after);
    }
    return status;
}
