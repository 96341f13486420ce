/* What the stages of `add` share, and the stages in order. */
#ifndef RL_ADD_ADDER_H
#define RL_ADD_ADDER_H

#include "add/add.h"
#include "add/files.h"
#include "add/guess/guess.h"
#include "catalog/catalog.h"
#include "db/db.h"
#include "format/reader.h"

typedef struct rl_adder {
    rl_arena *arena;
    rl_stopper stopper;
    const rl_catalog *catalog; /* as it was */
    const char *folder;        /* the catalog's, absolute */
    rl_db *db;                 /* NULL until a Parquet file needs it */
    rl_loose_files files;
    rl_index identities; /* of the files, in their order */
    rl_strings names;    /* that datasets have taken */
} rl_adder;

static inline bool rl_adder_must_stop(const rl_adder *adder) {
    return rl_should_stop(adder->stopper);
}

/* kind.c: what one file is. */

typedef struct rl_file_kind {
    const char *format;
    const rl_record_format *records; /* if it brings its own meanings; else it is a table */
} rl_file_kind;

/* Fails, with a message that says why to skip it, if the file is of no kind. */
RL_MUST_CHECK rl_status rl_recognise_file(rl_file_kind *out, const char *path, rl_error *err);
/* Whether `format`, or with NULL any, reads the file by way of another, as LDMS does a .HEADER. */
bool rl_is_companion(const char *format, const char *path);

/* What a format's survey says of its tables together. */
typedef struct rl_outline {
    bool has_node, has_job, has_time;
    bool is_static;     /* it describes hardware, and a date in its name is no sample's time */
    const char *fields; /* equal for files that have the same */
    const char *table;  /* the first with times, or else any */
    rl_strings times;   /* that one's time fields */
} rl_outline;

RL_MUST_CHECK rl_status rl_outline_file(rl_outline *out, rl_arena *arena,
                                        const rl_record_format *format, const char *path,
                                        rl_error *err);

/* header.c: what a table's columns are called. */

extern const char rl_no_table[]; /* a reason to skip a file */

/* Each name once. Given these, the reader finds the same header. */
RL_MUST_CHECK rl_status rl_find_csv_names(rl_strings *out, rl_arena *arena,
                                          const rl_dictionary *dictionary, const char *path,
                                          rl_error *err);
/* Fails, with the reason to skip the file, unless these can be a table's columns. */
RL_MUST_CHECK rl_status rl_check_header(rl_strings names, rl_error *err);

/* sampling.c: a table's first rows. */

typedef struct rl_sampling {
    const char *format, *path;
    rl_settings settings;
    size_t most_rows;
    rl_strings each;      /* any columns for each of whose combinations that many rows are wanted */
    size_t rows_searched; /* for those combinations */
} rl_sampling;

/* With no rows wanted, it gives only the names. After a failure, `out` has the rows before it. */
RL_MUST_CHECK rl_status rl_sample_file(rl_sample *out, rl_arena *arena, rl_adder *adder,
                                       const rl_sampling *sampling, rl_error *err);

/* groups.c: files of one kind. */

typedef struct rl_group {
    rl_file_kind kind;
    rl_loose_files files;
    rl_outline outline;        /* of the first, if its format has one */
    const char *title;         /* the name that may say what a table measures */
    bool names_hosts;          /* the files seem to be named after hosts */
    const rl_dataset *dataset; /* that has files of this kind already, or NULL */
} rl_group;

typedef RL_ARRAY(rl_group *) rl_groups;

/* Puts each file in a group, or says why it is skipped. */
rl_groups rl_group_files(rl_adder *adder);
/* The first times of a file, read as the group's are. False if that fails. */
bool rl_sample_times(rl_sample *out, rl_arena *arena, const rl_group *group, const char *path);
/* The group's paths as the catalog will have them. */
rl_strings rl_group_paths(const rl_adder *adder, const rl_group *group);
/* The widest globs that match no other file now. A skipped file that they match, and that the
 * group's format reads, joins the group. */
rl_strings rl_group_globs(rl_adder *adder, rl_group *group, bool any_node);

/* tables.c: an unknown table's shape and meanings. */

typedef struct rl_table_proposal {
    rl_guess guess;
    rl_yaml_entries settings;
    rl_strings advice;
} rl_table_proposal;

/* From the group's largest file. Fails with the reason to skip it. */
RL_MUST_CHECK rl_status rl_propose_table(rl_table_proposal *out, rl_adder *adder,
                                         const rl_group *group, rl_error *err);

/* proposal.c: a group as datasets. */

typedef struct rl_proposal {
    rl_group *group;
    rl_yaml_entry entry; /* unless it only adds paths to the group's dataset */
    rl_yaml_entries declarations;
    rl_added report;
} rl_proposal;

typedef RL_ARRAY(rl_proposal) rl_proposals;

/* Adds one for the group, or one for each table of a database; else skips the group's files. */
void rl_propose(rl_proposals *proposals, rl_adder *adder, rl_group *group);
void rl_skip_group(const rl_adder *adder, rl_group *group, const rl_error *why);
/* An error as the reason for skipping a file. */
const char *rl_reason_of(rl_arena *arena, const rl_error *err);

/* questions.c */

/* Up to three that the planner accepts, about the datasets that `old` lacks where possible. */
rl_questions rl_suggest_questions(rl_arena *arena, const rl_catalog *catalog, const rl_catalog *old,
                                  rl_stopper stopper);

#endif
