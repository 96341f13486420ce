/* LDMS files through DuckDB's CSV scanner, where they are whole and have every column. */
#include "format/readers/ldms/header.h"
#include "source/scan_sql.h"

static rl_status inspect(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                         rl_stream *stream, rl_error *err) {
    rl_strings names;
    rl_status status = rl_ldms_first_names(&names, reader->arena, path, stream, err);
    if (status != RL_OK || !names.count)
        return status;
    rl_csv_layout layout = {.delimiter = ',',
                            .field_count = names.count,
                            .lacks_header = !rl_ldms_is_header(rl_stream_window(stream))};
    if (rl_stream_is_complete(stream) || rl_stream_last_byte(stream) != '\n' ||
        rl_dataset_reader_locate(&layout.positions, reader, names, path, NULL) != RL_OK) {
        out->records = rl_record_format_named("ldms");
        return RL_OK;
    }
    *out = rl_sql_scan_csv(reader, rl_stream_compression(stream), &layout);
    for (size_t i = 0; i < reader->spec->columns.count; i++)
        if (rl_equal(reader->spec->columns.items[i].name, RL_LDMS_JOB)) {
            out->before = rl_format(reader->arena,
                                    "SELECT * REPLACE (nullif(c%1$zu, '0') AS c%1$zu) FROM (%2$s",
                                    i, out->before);
            out->after = rl_format(reader->arena, "%s)", out->after);
        }
    return RL_OK;
}

const rl_file_format rl_ldms_file = {.name = "ldms", .inspect = inspect};
