#ifndef RL_IMPORT_INTERNAL_H
#define RL_IMPORT_INTERNAL_H

#include "catalog/catalog.h"
#include "import/import.h"
#include "source/drain.h"
#include "store/intake.h"
#include "store/settings.h"

/* A dataset of the catalog and its further tables, which are all read from the same sources. */
typedef struct rl_family {
    const char *name;
    const rl_dataset *model; /* has the paths and the settings */
    rl_datasets members;
    uint64_t hash;   /* see rl_family_hash */
    rl_strings only; /* if there are any, the real paths or globs that its files must be among */
} rl_family;

struct rl_import {
    rl_arena arena;
    const rl_import_options *options;
    rl_catalog *catalog; /* or NULL */
    RL_ARRAY(rl_family) families;
    rl_strings point_files; /* of line protocol, for the tables that collectors write */
    rl_strings skipped;     /* notes on the other files that were named */
    rl_db *db;

    int64_t sacct_from_us;         /* until it has been asked for */
    const char *sacct_id;          /* the column that names a job, in this round */
    int64_t waited_us, seals_seen; /* since sealing last got anywhere */

    rl_arena round_arena, last_round_arena;
    rl_import_outcome outcome;
    rl_imported *current;
    rl_tallies tallies; /* of the current one */
    double done;
    rl_strings faults, earlier_faults; /* that this round, and the last, have reported */
};

/* choice.c. Fills in the catalog, the families and the files of points. */
RL_MUST_CHECK rl_status rl_import_choose(rl_import *import, rl_error *err);
bool rl_family_has(const rl_family *family, const char *path);

/* import.c. Says what is being done, and fails if it is time to stop. */
RL_MUST_CHECK rl_status rl_import_announce(const rl_import *import, rl_error *err);
/* Whether to try again after that refusal, having waited. */
bool rl_import_waits_out(rl_import *import, rl_refusal why);

/* marks.c. `family` is NULL for line protocol. The first gives NULL for a source that has no mark,
 * and notes, once, that it was read with another `timezone` or `clock_offset`. */
RL_MUST_CHECK rl_status rl_import_mark(const char **out, rl_arena *arena, rl_import *import,
                                       const rl_family *family, const char *source, rl_error *err);
RL_MUST_CHECK rl_status rl_import_set_mark(const rl_import *import, const rl_family *family,
                                           const char *source, const char *mark, rl_error *err);

/* mapping.c */

/* A field of the stored table, and the source's columns that it comes from. */
typedef struct rl_mapped_field {
    rl_store_field field;
    size_t column;
    bool has_residue;   /* in the column after */
    bool is_undeclared; /* so its text may be a number */
} rl_mapped_field;

typedef struct rl_mapping {
    const char *table, *options;
    rl_source_spec spec; /* without a taker */
    RL_ARRAY(rl_mapped_field) fields;
    rl_strings absent; /* the dataset's values that this source lacks */
    rl_timing timing;
    bool is_sparse;
    int64_t offset_us;
    size_t time, submit; /* columns: the time or the start, and the submission; or SIZE_MAX */
} rl_mapping;

/* How to read the family's source at `path`, which is NULL for a server. */
rl_source_spec rl_family_spec(rl_arena *arena, const rl_family *family, const char *path);
/* `dataset` is NULL for a table that the catalog finds no meaning in. */
rl_mapping rl_map_table(rl_arena *arena, const rl_family *family, const rl_dataset *dataset,
                        const rl_found_table *found, const char *path);
/* Fails if the store has the table with other keys or meanings, which its rows would then take. */
RL_MUST_CHECK rl_status rl_check_mapping(const rl_mapping *mapping, rl_store *store, rl_error *err);

/* rows.c */

/* One reading of one source. */
typedef struct rl_pass {
    const rl_family *family;
    const char *path;
    bool is_tail; /* one row follows another, so none is looked for among the earlier ones */
    int64_t rows; /* so far, over all its tables */
    int64_t rows_to_skip;
    /* Called when all the rows so far are on disk. May be NULL. */
    rl_status (*checkpoint)(struct rl_pass *pass, rl_import *import, rl_error *err);
    /* Whether to leave out a row, given a value for each of the mapping's fields. May be NULL. */
    bool (*skips)(const rl_mapping *mapping, const rl_stored_value *values);
    rl_tallies tallies; /* in the round's arena */
} rl_pass;

RL_MUST_CHECK rl_status rl_import_rows(rl_pass *pass, rl_import *import, rl_error *err);

/* files.c. Each imports what is new in a source. */
RL_MUST_CHECK rl_status rl_import_source(rl_import *import, const rl_family *family,
                                         const char *path, rl_error *err);
RL_MUST_CHECK rl_status rl_import_points(rl_import *import, const char *path, rl_error *err);
/* Changes with whatever decides which rows and cells the family's sources give. */
uint64_t rl_family_hash(const rl_family *family);
/* A file in memory that has a path. Gives its descriptor, or -1 after failing. */
int rl_memory_file(const char **path, rl_arena *arena, rl_error *err);

/* tail.c */
bool rl_can_tail(const rl_family *family, const char *path);
RL_MUST_CHECK rl_status rl_import_tail(rl_import *import, const rl_family *family, const char *path,
                                       rl_error *err);

/* sacct.c */
#define RL_SACCT_TABLE "jobs"
RL_MUST_CHECK rl_status rl_import_sacct(rl_import *import, rl_error *err);

#endif
