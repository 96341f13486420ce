/* Lines as they come, from a file, a pipe or /dev/kmsg. They end with LF or CR LF, or with CR in
 * text that has had no LF. Elsewhere a CR may be anybody's, and must not start a line. */
#ifndef RL_BRIDGE_TAIL_H
#define RL_BRIDGE_TAIL_H

#include "base/text.h"

#include <stdint.h>

enum { RL_LONGEST_TAIL_LINE = 128 << 10 };

typedef struct rl_tail {
    const char *path; /* "-" is stdin */
    bool follows;     /* waits at a file's end, and goes on after it is truncated or replaced */
    bool skips_past;  /* starts at the end of a file or of /dev/kmsg */

    int64_t number;    /* of the latest line, from 1 */
    bool is_too_long;  /* it was, and only its start was given */
    bool is_kmsg;      /* so its uptimes are this machine's */
    uint64_t overruns; /* how often the kernel has overwritten what was still to be read */
    bool has_ended;

    int file;
    bool is_regular, has_had_lf;
    char *buffer;
    size_t start, end;
} rl_tail;

/* The first three members are set, and the rest are zero. Close it whatever the outcome. */
RL_MUST_CHECK rl_status rl_tail_open(rl_tail *tail, rl_arena *arena, rl_error *err);
void rl_tail_close(rl_tail *tail);
/* A line without its end, which lasts until the next call. Its `data` is NULL at the end, or if
 * none came in a tenth of a second. */
RL_MUST_CHECK rl_status rl_tail_next(rl_slice *line, rl_tail *tail, rl_error *err);

#endif
