/* Which jobs each device listed in this poll and in the one before. */
#ifndef RL_FORMAT_READERS_LUSTRE_POLLS_H
#define RL_FORMAT_READERS_LUSTRE_POLLS_H

#include "base/index.h"

/* Zero is empty. */
typedef struct rl_lustre_polls {
    struct rl_lustre_poll {
        rl_arena arena;
        rl_index entries;
    } latest, previous;
} rl_lustre_polls;

typedef enum rl_lustre_sighting {
    RL_LUSTRE_FIRST,    /* the device was not in the previous poll */
    RL_LUSTRE_NEW,      /* it was, without this job */
    RL_LUSTRE_KNOWN,    /* it was, with this job */
    RL_LUSTRE_REPEATED, /* this poll has the job on this device already */
    RL_LUSTRE_TOO_MANY, /* a name is over 256 bytes, or this poll has 2,000,000 entries */
} rl_lustre_sighting;

/* Records that this poll lists the device, even with no jobs. False as for RL_LUSTRE_TOO_MANY. */
bool rl_lustre_polls_add_device(rl_lustre_polls *polls, rl_slice device);
rl_lustre_sighting rl_lustre_polls_add_job(rl_lustre_polls *polls, rl_slice device, rl_slice job);
void rl_lustre_polls_next(rl_lustre_polls *polls);
void rl_lustre_polls_release(rl_lustre_polls *polls);

#endif
