/* Looking at a whole store, and copying it. None of this changes it or holds up a writer. */
#ifndef RL_STORE_INSPECT_H
#define RL_STORE_INSPECT_H

#include "store/snapshot.h"

#include <stdatomic.h>

/* Rows and values are counted as they lie, so one that was written twice counts twice until its day
 * is compacted. */
typedef struct rl_table_figures {
    const rl_store_table *table;
    int64_t rows, values, files, bytes;
    int64_t unsealed_rows;
    int64_t from_us,
        to_us;       /* the first is the greater if no row has a time; INT64_MAX is "still going" */
    int64_t keep_us; /* 0 or less for ever */
} rl_table_figures;

typedef struct rl_store_figures {
    RL_ARRAY(rl_table_figures) tables;
    int64_t log_bytes, manifest_bytes;
} rl_store_figures;

/* In the snapshot's arena. */
RL_MUST_CHECK rl_status rl_store_measure(rl_store_figures *out, rl_snapshot *snapshot,
                                         rl_error *err);

typedef struct rl_store_verdict {
    int64_t files, bytes; /* that were checked */
    rl_strings damage;    /* a sentence for each file */
    rl_strings remarks;   /* on what is harmless */
} rl_store_verdict;

/* Checks the manifest, and every byte of the logs and segments. The verdict is in the snapshot's
 * arena; damage is not a failure. */
RL_MUST_CHECK rl_status rl_store_verify(rl_store_verdict *out, rl_snapshot *snapshot,
                                        const atomic_bool *stops, rl_error *err);
/* Makes a store of its own in `folder`, which appears only once it is whole and on disk. Any other
 * SQLite database in the store's folder is copied too. */
RL_MUST_CHECK rl_status rl_store_back_up(const char *store, const char *folder,
                                         const atomic_bool *stops, rl_error *err);

#endif
