/* A change to a store's segments, made whole or not at all: new files are written aside, moved into
 * place, and then swapped for the old ones in one transaction. */
#ifndef RL_STORE_REVISION_H
#define RL_STORE_REVISION_H

#include "store/folder.h"
#include "store/locks.h"
#include "store/slab_writer.h"

/* Set the first four, and zero the rest. */
typedef struct rl_revision {
    const char *store;
    rl_manifest *manifest;
    rl_lock job; /* which the caller holds */
    const atomic_bool *stops;

    int64_t first_log; /* that is still unsealed after it; 0 for no change */
    rl_arena arena;
    rl_segments added, retired;
} rl_revision;

/* Writes the slabs, which are of one table and day, as a layer. */
RL_MUST_CHECK rl_status rl_revision_add_layer(rl_revision *revision, rl_slab_list slabs,
                                              int64_t sequence, int64_t level, rl_error *err);
/* Makes the change if `status` is RL_OK, and either way releases the revision. */
RL_MUST_CHECK rl_status rl_revision_finish(rl_revision *revision, rl_status status, rl_error *err);

/* For when retiring these segments has just failed. A full disk has no room even to record that, so
 * if that was the cause, and nobody is reading, their files go first. True means try again. */
bool rl_remove_to_make_room(const char *store, rl_manifest *manifest, rl_segments segments);

/* Removes what an unfinished revision of this job left, and the files that no reader still needs.
 */
RL_MUST_CHECK rl_status rl_collect_garbage(const char *store, rl_manifest *manifest, rl_lock job,
                                           rl_error *err);

#endif
