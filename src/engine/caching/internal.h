/* One run's use of the cache. docs/cache.md says what is kept, and what each key holds. */
#ifndef RL_ENGINE_CACHING_INTERNAL_H
#define RL_ENGINE_CACHING_INTERNAL_H

#include "cache/cache.h"
#include "engine/caching.h"

/* The stamp covers its side file too. */
typedef struct rl_stamped_file {
    const char *path, *stamp;
    int64_t bytes, modified_us;
} rl_stamped_file;

typedef RL_ARRAY(rl_stamped_file) rl_stamped_files;

/* Some of a dataset's cells, in an order that does not depend on the plan. */
typedef struct rl_cell_set {
    rl_source_spec spec;
    const char *key; /* of the cells and of how their files are read */
} rl_cell_set;

/* A dataset as it was when the run began. */
typedef struct rl_watched_dataset {
    const rl_plan_dataset *dataset;
    const char *identity; /* NULL for one that cannot be identified; then no more is set */
    rl_stamped_files files;
    bool is_parquet;
    rl_cell_set wanted, all; /* by the plan, and by any question of its catalog */
    bool is_divisible;       /* known to have the same rows whichever cells are read */
    bool needs_measuring;    /* neither the plan nor the cache has its interval */
} rl_watched_dataset;

/* A step, and what came of it. */
typedef struct rl_memo {
    const char *key; /* NULL if its result cannot be kept */
    bool is_table;   /* it runs, and is kept as one */
    bool is_recalled;
    rl_strings clocks;       /* the datasets whose intervals it asked for */
    rl_strings review_notes; /* from its review... */
    rl_strings read_notes;   /* ...and, if it is recalled, from opening its dataset */
} rl_memo;

typedef struct rl_caching {
    rl_cache *cache;
    bool reviews;
    const char *settings; /* all about the run as a whole that bears on a result, but "now" */
    RL_ARRAY(rl_watched_dataset) datasets;
    rl_memo *memos;   /* by the steps' indexes */
    rl_memo *current; /* or NULL */
} rl_caching;

/* inputs.c */
rl_stopper rl_stopper_of(const rl_session *session);
/* Empty for a zone that has no file. */
const char *rl_stamp_zone(rl_session *session, const char *name);
rl_watched_dataset rl_watch(rl_session *session, const rl_plan_dataset *dataset);
rl_watched_dataset *rl_watched_dataset_named(const rl_session *session, const char *name);
bool rl_files_are_unchanged(rl_session *session, const rl_watched_dataset *watched,
                            rl_stamped_files files);
/* Whether it still has those very files, and the run has read no others. */
bool rl_is_unchanged(rl_session *session, const rl_watched_dataset *watched);
void rl_learn_divisible(rl_session *session, rl_watched_dataset *watched);
/* Of the rows that this plan reads from it. NULL if it has no identity. */
const char *rl_rows_key(rl_session *session, const rl_watched_dataset *watched);
size_t rl_cell_position(const rl_cell_set *cells, const rl_source_column *column);
/* The notes that reading it has given so far. */
rl_strings rl_notes_on_reading(rl_session *session, const char *name);

/* facts.c. An entry's facts as JSON, which the caller releases; NULL if there is no entry. */
json_t *rl_recall(rl_cache_entry *out, rl_session *session, const char *key);
/* Takes `facts`, which may be NULL, as `rows` may. */
void rl_remember(rl_session *session, rl_cache_entry entry, json_t *facts, rl_cache_file *rows);
bool rl_is_remembered(rl_session *session, const char *key);
/* The whole of `json` as text for a key; NULL if it holds bytes that JSON cannot. Takes `json`. */
const char *rl_key_text(rl_arena *arena, json_t *json);
/* Copies that outlive `object`. */
rl_strings rl_recalled_texts(rl_arena *arena, const json_t *object, const char *key);
/* The statement that writes a table, or a query in parentheses. */
const char *rl_sql_write_rows(rl_plan_stage *stage, const char *from, const rl_cache_file *draft);

/* keys.c. The first gives each memo its key, from what is known by now. */
void rl_key_steps(rl_session *session);
void rl_learn_closed_spans(rl_session *session);
/* The datasets whose intervals a step's parameters name. */
rl_strings rl_clocks_of(rl_arena *arena, const rl_step *step);

/* results.c and intervals.c */
void rl_store_results(rl_session *session);
void rl_store_intervals(rl_session *session);

#endif
