/* Makes one stream of the two ways by which other nodes' events come: directly, which is quick and
 * may lose, repeat or reorder them, and through the journal, which is late but whole and in order.
 *
 * For each origin it keeps a watermark: every event up to that has been passed on, or was not
 * wanted. A direct parcel that needs an event above the watermark is held until that comes. */
#ifndef RL_BACKPLANE_WEAVE_H
#define RL_BACKPLANE_WEAVE_H

#include "backplane/parcel.h"

typedef struct rl_origin {
    uint64_t id, watermark;
    int64_t heard_us;
    struct rl_held_event *held, *last_held; /* in order */
} rl_origin;

/* Zero it, and set the first three. With no `interests` it takes only the journal's parcels. */
typedef struct rl_weave {
    const rl_interests *interests;
    void (*pass)(void *context, const rl_event *event);
    void *context;

    rl_origin *origins; /* by id */
    size_t count, held_bytes;
    uint64_t repaired; /* events that only the journal brought */
} rl_weave;

void rl_weave_release(rl_weave *weave);

/* False if it could not pass the parcel on, so the journal should be swept. */
bool rl_weave_direct(rl_weave *weave, const rl_parcel *parcel);
/* It must be given, in order, every parcel in the journal that the interests may want. False if
 * memory has run out, and it should be given again. */
bool rl_weave_journaled(rl_weave *weave, const rl_parcel *parcel);

/* For events that an earlier agent passed on. */
void rl_weave_recall(rl_weave *weave, uint64_t id, uint64_t sequence);
/* Forgets the parcels that have waited long, which the journal will bring if anything does, and
 * the origins that it can no longer hold anything of. */
void rl_weave_prune(rl_weave *weave, int64_t now_us);

#endif
