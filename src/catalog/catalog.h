/* A catalog: the dictionary, and the datasets with what their columns mean. It knows no rows. */
#ifndef RL_CATALOG_CATALOG_H
#define RL_CATALOG_CATALOG_H

#include "base/time.h"
#include "cache/settings.h"
#include "format/settings.h"
#include "meaning/dictionary.h"

#include <racklens/racklens.h>

/* A column's `as:`. */
typedef enum rl_form {
    RL_FORM_PLAIN,
    RL_FORM_LIST,
    RL_FORM_START,
    RL_FORM_END,
    RL_FORM_SPAN,
    RL_FORM_SUBMIT,
    RL_FORM_COUNTER,
    RL_FORM_COUNT,
} rl_form;

/* NULL for the plain form. */
extern const char *const rl_form_names[RL_FORM_COUNT];

typedef struct rl_column {
    const char *name;
    rl_location where;
    const rl_dimension *dimension;
    bool is_domain;
    rl_form form;
    bool inclusive;
    bool means_none;      /* an empty cell says that there is no member, not that none is known */
    bool is_stand_in;     /* see rl_found_field */
    const char *units;    /* a measure's always; a time's if it says */
    rl_unit unit;         /* a measure's */
    const char *wraps_at; /* as written, since a double may not hold it; or NULL */
    rl_bindings at;       /* sorted by dimension */
} rl_column;

/* How rows lie in time. No dataset has steps: the planner derives them. */
typedef enum rl_timing {
    RL_TIMELESS,
    RL_SAMPLES,
    RL_EVENTS,
    RL_SPANS,
    RL_STEPS, /* each from one sample to the next */
} rl_timing;

/* How to respell a dataset's host names, in this order. */
typedef struct rl_name_rules {
    bool drops_port, drops_domain, lowers;
    const char *pattern, *replacement; /* or NULL */
    int digits;                        /* to write the last number with; 0 to leave it */
    rl_strings aliases;                /* each name, then the one that it becomes */
    rl_strings stamps;                 /* as a catalog's, of the file that they came from */
} rl_name_rules;

typedef struct rl_dataset {
    const char *name;
    size_t index;
    rl_location where;
    RL_ARRAY(rl_column) columns;
    rl_timing timing;
    bool is_sparse;                  /* values meet by their domains, not by being on one row */
    int64_t interval_us;             /* 0 if it is to be measured */
    const char *timezone;            /* or NULL */
    int64_t clock_offset_us;         /* to add to its times */
    const rl_name_rules *node_names; /* or NULL */

    /* Its rows are in files... */
    rl_strings paths; /* absolute */
    rl_location paths_where;
    const char *format; /* or NULL */
    rl_settings settings;
    const struct rl_dataset *parent; /* of which this is a further table, or NULL */

    /* ...or it is a SQL rule: `sql` over the answer to the question in the words `takes`. */
    const char *sql;
    rl_strings takes;
} rl_dataset;

typedef RL_ARRAY(const rl_dataset *) rl_datasets;

/* The dataset that the catalog declares: this one, or that of which it is a further table. */
static inline const rl_dataset *rl_dataset_head(const rl_dataset *dataset) {
    return dataset->parent ? dataset->parent : dataset;
}

/* The name of the dataset for one of the tables of `head`. */
const char *rl_further_table_name(rl_arena *arena, const char *head, const char *table);

struct rl_catalog {
    rl_arena arena;
    const char *file;
    rl_strings stamps; /* each file that was read, then how it stood just before */
    rl_dictionary dictionary;
    rl_datasets datasets;
    rl_cache_settings cache;
    /* If it was opened without any store, its own units, dimensions, applications and formulas: a
     * section, a name, then YAML. */
    rl_strings definitions;
    bool shadows; /* it has its own meaning for some name in format_names.yaml */
};

/* The file that rl_catalog_open would take for `path`, or NULL if it would find none. */
RL_MUST_CHECK rl_status rl_catalog_find(const char **out, rl_arena *arena, const char *path,
                                        rl_error *err);
/* A catalog file's text, which holds no NUL. */
RL_MUST_CHECK rl_status rl_catalog_read(const char **out, rl_arena *arena, const char *path,
                                        rl_error *err);
/* As rl_catalog_open, but without any store, and as though the file at `path`, which need not
 * exist, held `yaml` unless that is NULL. */
RL_MUST_CHECK rl_status rl_catalog_open_text(rl_catalog **out, const char *path, const char *yaml,
                                             rl_error *err);

/* The datasets of the store in that folder, beside those of the catalog at `path`. With NULL for
 * `path` there are no others. It takes the place of any store that the catalog names. With NULL
 * for `store` this is rl_catalog_open of a file. */
RL_MUST_CHECK rl_status rl_catalog_open_store(rl_catalog **out, const char *store, const char *path,
                                              rl_error *err);

/* The store for a command that was given none: that of the catalog at `path` unless it is NULL,
 * else $RACKLENS_STORE, else that of the usual catalog, else the user's own. It need not exist. */
RL_MUST_CHECK rl_status rl_catalog_find_store(const char **out, rl_arena *arena, const char *path,
                                              rl_error *err);

/* Whether one of its own files, or one of aliases, has been written or replaced since it was
 * opened. */
bool rl_catalog_is_stale(const rl_catalog *catalog);

/* NULL if there is none. */
const rl_dataset *rl_catalog_dataset(const rl_catalog *catalog, const char *name);
/* The dataset's time column in that form, or NULL. */
const rl_column *rl_dataset_time(const rl_dataset *dataset, rl_form form);
/* Its column for `dimension` that has no `at:`, or NULL. */
const rl_column *rl_dataset_column(const rl_dataset *dataset, const rl_dimension *dimension);
/* The column in which some of its events name a member, such as their job; or NULL. */
const rl_column *rl_dataset_naming(const rl_dataset *dataset);

#endif
