/* A dataset's files as one typed relation in DuckDB. */
#ifndef RL_SOURCE_SOURCE_H
#define RL_SOURCE_SOURCE_H

#include "base/time.h"
#include "database/fetch.h"
#include "db/db.h"
#include "format/settings.h"
#include "source/tally.h"

/* How to read a cell. Blanks around it are dropped, and an empty one is always NULL;
 * "missing" is rl_is_missing. */
typedef enum rl_reading {
    RL_READ_NAME,       /* VARCHAR, as written */
    RL_READ_LABEL,      /* VARCHAR, as written; NULL if missing */
    RL_READ_LIST,       /* VARCHAR that rl_list accepts; NULL if missing */
    RL_READ_NUMBER,     /* DOUBLE, finite; NULL if missing */
    RL_READ_RESIDUE,    /* DOUBLE, see rl_number_residue; never NULL where the number is not */
    RL_READ_TIME,       /* BIGINT microseconds; NULL if missing */
    RL_READ_EDGE,       /* a time that is also NULL if 0 */
    RL_READ_SPAN_START, /* the first edge of `[start,end]` */
    RL_READ_SPAN_END,   /* its second */
} rl_reading;

typedef struct rl_source_column {
    const char *name; /* in the files; it may be asked for in several readings */
    rl_reading reading;
    rl_epoch_unit epoch_unit;
    rl_location declared; /* blamed if the files lack it */
} rl_source_column;

typedef RL_ARRAY(rl_source_column) rl_source_columns;

/* `row` has a cell for each of the spec's columns. */
typedef struct rl_cell_taker {
    rl_status (*take)(void *context, const rl_cell *row, rl_error *err);
    void *context;
} rl_cell_taker;

typedef struct rl_source_spec {
    const char *dataset;
    rl_strings paths;   /* absolute; each a file or a glob, where ** spans folders */
    const char *format; /* NULL to tell from each file */
    rl_settings settings;
    char delimiter;  /* 0 to tell from each file's first lines */
    bool is_careful; /* our own readers, which cope with more than DuckDB's and name a fault's line
                      */
    const char *timezone; /* for times without an offset; NULL for UTC */
    const char *relation; /* in place of paths: the SQL name of a table that holds the rows */
    rl_row_choice
        choice; /* the rows that can matter, for a database, a store or Parquet. Zero is all */
    rl_source_columns columns;
    rl_cell_taker taker;  /* for source/drain.h */
    rl_location declared; /* blamed if a path matches nothing */
} rl_source_spec;

/* A Parquet file that has a source's columns as its own. */
typedef struct rl_plain_file {
    const char *path;
    rl_source_columns columns; /* one for each of the spec's */
} rl_plain_file;

/* What source/parquet_samples.h needs. It has no files unless all that matter are plain. */
typedef struct rl_plain_parquet {
    RL_ARRAY(rl_plain_file) files;
    bool has_zone;
    bool is_bounded; /* only rows with no time, or one in [from_us, to_us), can matter */
    int64_t from_us, to_us;
} rl_plain_parquet;

typedef struct rl_source {
    /* A SELECT of every row, with the spec's columns as c0, c1, ... (or one dummy column if there
     * are none). Running it fails on a cell that cannot be read: then call rl_source_blame. */
    const char *select;
    bool is_drained;       /* in place of that: the spec's taker has had every row */
    bool is_columnar;      /* cheap to scan again, so not worth copying into a table */
    bool is_slow_in_order; /* to copy it on all cores takes rl_db_execute_unordered */
    bool has_every_time;   /* the files' statistics show that no RL_READ_TIME cell is NULL or bad */
    /* If names are passed on untouched: for each column of them, a table of its distinct cells. */
    const char **members;
    rl_strings files;
    rl_plain_parquet plain;
    const struct rl_stored_source *stored; /* if it is a table of a store... */
    const struct rl_supply *supply;        /* ...whose rows come from this */
    rl_strings notes;                      /* "1 cut-off last line skipped (a.csv:7)" */
    rl_tallies tallies;                    /* that those put into words */
    bool can_be_careful; /* opening it again with `is_careful` would read some file another way */
    struct rl_source_state *state;
} rl_source;

bool rl_is_store(const char *format);
/* Whether it gives only the members that its spec chooses of that field. */
bool rl_source_looks_up(const rl_source *source, const char *field);
/* The damaged files that reading has met so far, each named from its store's folder. */
rl_strings rl_stored_damage(rl_arena *arena, rl_db *db);
/* The name of the format in which the spec would read that file. */
RL_MUST_CHECK rl_status rl_source_format(const char **out, const rl_source_spec *spec,
                                         const char *path, rl_error *err);

/* Finds the files, reads their headers and checks that each has the columns. Compressed files are
 * unpacked once to check that they are whole, so open a source once per query. `spec` is borrowed
 * for as long as the source, which lives in `arena`. */
RL_MUST_CHECK rl_status rl_source_open(rl_source *out, rl_arena *arena, rl_db *db,
                                       const rl_source_spec *spec, rl_error *err);
/* A file that another engine could read for itself: Parquet, or CSV that looks clean and has its
 * header on the first line, neither compressed nor reshaped by a setting. */
typedef struct rl_portable_file {
    const char *path;
    rl_strings types; /* Parquet: DuckDB's name for the type of each of the spec's columns */
    char delimiter;   /* the rest is for CSV, and this is 0 for Parquet */
    const char *header_line;
    rl_strings header;
    size_t *positions; /* in that, of each of the spec's columns */
} rl_portable_file;

typedef RL_ARRAY(rl_portable_file) rl_portable_files;

/* The dataset's files if all are portable. Otherwise none, as after any fault, which opening it
 * names.
 */
rl_portable_files rl_source_portable_files(rl_arena *arena, rl_db *db, const rl_source_spec *spec);

/* For a source that is to be scanned in place. Looks at each distinct name once and, if all are
 * stored just as they would be read, has `select` pass them on untouched. DuckDB can then group and
 * test them by their codes in Parquet's dictionaries. Its tables' names start with `prefix`. */
RL_MUST_CHECK rl_status rl_source_vet_names(rl_source *source, rl_arena *arena, rl_db *db,
                                            const char *prefix, rl_error *err);
/* Reads the files again, in order, for the first fault. If there is one, puts its file, line and
 * cause in `err` and returns true; else leaves `err` alone. Worth calling whatever the failed
 * statement's status: DuckDB 1.5 reports some invalid UTF-8 as an internal error. */
bool rl_source_blame(const rl_source *source, rl_db *db, rl_error *err);

#endif
