/* Columns that stand in a file's name, for the files that DuckDB scans. */
#ifndef RL_SOURCE_NAMED_FILE_H
#define RL_SOURCE_NAMED_FILE_H

#include "source/file_format.h"

/* A reader of only the other columns. It borrows `spec`, which this fills in. */
rl_dataset_reader rl_reader_of_stored(rl_source_spec *spec, const rl_dataset_reader *reader);
/* The format's `inspect`, with those columns as constants. */
RL_MUST_CHECK rl_status rl_inspect_named(rl_scan *out, const rl_file_format *format,
                                         const rl_dataset_reader *reader, const char *path,
                                         rl_stream *stream, rl_error *err);

#endif
