#include "format/readers/lustre/polls.h"

#include <stdio.h>

enum { MAX_NAME = 256, MAX_ENTRIES = 2000000 };

static bool has(const struct rl_lustre_poll *poll, rl_slice key) {
    return rl_index_find(&poll->entries, key) < poll->entries.names.count;
}

bool rl_lustre_polls_add_device(rl_lustre_polls *polls, rl_slice device) {
    return device.length <= MAX_NAME &&
           rl_index_add(&polls->latest.entries, &polls->latest.arena, device) < MAX_ENTRIES;
}

rl_lustre_sighting rl_lustre_polls_add_job(rl_lustre_polls *polls, rl_slice device, rl_slice job) {
    if (job.length > MAX_NAME || !rl_lustre_polls_add_device(polls, device))
        return RL_LUSTRE_TOO_MANY;
    /* No name holds a line end. */
    char text[2 * MAX_NAME + 2];
    snprintf(text, sizeof text, "%.*s\n%.*s", (int)device.length, device.data, (int)job.length,
             job.data);
    rl_slice key = rl_slice_of(text);
    if (has(&polls->latest, key))
        return RL_LUSTRE_REPEATED;
    if (rl_index_add(&polls->latest.entries, &polls->latest.arena, key) >= MAX_ENTRIES)
        return RL_LUSTRE_TOO_MANY;
    if (!has(&polls->previous, device))
        return RL_LUSTRE_FIRST;
    return has(&polls->previous, key) ? RL_LUSTRE_KNOWN : RL_LUSTRE_NEW;
}

void rl_lustre_polls_next(rl_lustre_polls *polls) {
    rl_arena_release(&polls->previous.arena);
    *polls = (rl_lustre_polls){.previous = polls->latest};
}

void rl_lustre_polls_release(rl_lustre_polls *polls) {
    rl_arena_release(&polls->previous.arena);
    rl_arena_release(&polls->latest.arena);
}
