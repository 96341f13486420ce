/* What a file format supplies. To add one, write <name>_file.c and list it in formats.c. */
#ifndef RL_SOURCE_FILE_FORMAT_H
#define RL_SOURCE_FILE_FORMAT_H

#include "format/paths.h"
#include "format/reader.h"
#include "source/source.h"

/* One dataset being read. */
typedef struct rl_dataset_reader {
    const rl_source_spec *spec;
    const rl_zone *zone;
    rl_strings names; /* of the spec's columns, each once */
    rl_db *db;
    rl_arena *arena; /* scratch, for one file */
    struct rl_key_census *census;
    rl_tallies *tallies;
    struct rl_known_schemas *schemas;
} rl_dataset_reader;

/* For formats whose every row names its own columns: the names met so far, in all files. */
typedef struct rl_key_census {
    rl_arena *arena;
    rl_strings keys;
    const char *first_file; /* that had a row, or NULL */
} rl_key_census;

/* For formats whose files say what their columns are: those met so far, in all files. */
typedef struct rl_known_schemas {
    rl_arena *arena;
    RL_ARRAY(struct rl_known_schema *) list;
} rl_known_schemas;

/* A SELECT of the spec's columns, with a gap for a list of files. Files whose scans are equal are
 * read together. */
typedef struct rl_scan {
    const char *before, *after;      /* NULL for a file with nothing in it */
    const char *schema;              /* whatever else must be equal, or NULL */
    const rl_record_format *records; /* in place of all that: our own reader for this file */
    bool may_be_cut;     /* the file ends, with no line end, inside a field that is read */
    int64_t plain_bytes; /* the file's size, if rl_read_csv scans it */
    const rl_portable_file *portable; /* if it is, but for the path and the header's line */
    const char *before_as_stored;     /* `before`, with names left as they are stored; or NULL */
    bool has_every_time;              /* see rl_source */
    bool is_irrelevant;               /* none of its rows is among those that the spec chooses */
} rl_scan;

typedef struct rl_file_format {
    const char *name;
    const char *suffixes[4]; /* up to a NULL; for when no format recognises the content */
    bool is_columnar;
    /* Whether `head`, the first bytes, can only be this format. May be NULL. */
    bool (*recognises)(rl_slice head);
    /* Reads as little of the file as shows that it has the columns and how to scan it. */
    rl_status (*inspect)(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                         rl_stream *stream, rl_error *err);
    /* Reads all of it, and fails with RL_ERR_INPUT and the place of the first fault. NULL if there
     * is a record format of this name, which the source turns to when it must be careful. */
    rl_status (*check)(const rl_dataset_reader *reader, const char *path, rl_stream *stream,
                       rl_error *err);
} rl_file_format;

extern const rl_file_format rl_csv_file, rl_jsonl_file, rl_ldms_file, rl_parquet_file;

/* The index in `reader->names` of a column's name. */
size_t rl_dataset_reader_slot(const rl_dataset_reader *reader, const rl_source_column *column);
/* Stops once the database has been cancelled. */
rl_stopper rl_db_stopper(const rl_db *db);
/* Fails with RL_ERR_CANCELLED once the database has been cancelled. */
RL_MUST_CHECK rl_status rl_dataset_reader_poll(const rl_dataset_reader *reader, rl_error *err);
/* The position in `header` of each of `reader->names`. Fails, blaming the catalog, if one is absent
 * or repeated; `holder` says whose header it is. */
RL_MUST_CHECK rl_status rl_dataset_reader_locate(size_t **out, const rl_dataset_reader *reader,
                                                 rl_strings header, const char *holder,
                                                 rl_error *err);

#endif
