/* Rows that come as cells of text, from our own readers or a database, loaded into a table. */
#ifndef RL_SOURCE_RECORDS_H
#define RL_SOURCE_RECORDS_H

#include "source/file_format.h"

rl_type rl_type_of_reading(rl_reading reading);

/* Gives every row to the sink, whose slots are `reader->names`. */
typedef rl_status rl_producer(void *context, rl_sink *sink, rl_error *err);

/* Gives a SELECT of the spec's columns, in the reader's arena, and adds to the reader's tallies. */
RL_MUST_CHECK rl_status rl_records_load(const char **out, const rl_dataset_reader *reader,
                                        rl_producer *produce, void *context, rl_error *err);

typedef struct rl_record_file {
    const char *path;
    const rl_record_format *format;
} rl_record_file;

typedef RL_ARRAY(rl_record_file) rl_record_files;

/* The same for files, with the fields in their names. If they are all of the dataset's, a column
 * that none has is a fault. */
RL_MUST_CHECK rl_status rl_records_load_files(const char **out, const rl_dataset_reader *reader,
                                              rl_record_files files, bool are_all, rl_error *err);

/* Adds to the reader's notes that `what`, as for rl_sink_note, holds of each of these files. */
void rl_note_files(const rl_dataset_reader *reader, const char *what, rl_strings paths);

#endif
