/* One line of a Lustre `stats` or `job_stats` file, or of `lctl get_param` on them. */
#ifndef RL_FORMAT_READERS_LUSTRE_LINE_H
#define RL_FORMAT_READERS_LUSTRE_LINE_H

#include "base/text.h"

typedef enum rl_lustre_kind {
    RL_LUSTRE_UNKNOWN,
    RL_LUSTRE_PARAMETER, /* "llite.fs-ffff01.stats=": `name` is "llite", and `value` the device */
    RL_LUSTRE_JOB_STATS, /* "job_stats:" */
    RL_LUSTRE_JOB,       /* "- job_id: 7": `value` */
    RL_LUSTRE_TIME,      /* "snapshot_time 1.5 secs.nsecs" and the like: `name` and `value` */
    RL_LUSTRE_COUNTER,   /* `name`, with its samples in `value` */
} rl_lustre_kind;

/* The slices point into the line, and are empty where it has no such part. */
typedef struct rl_lustre_line {
    rl_lustre_kind kind;
    rl_slice name, value;
    rl_slice unit, min, max, sum; /* of a counter */
    bool is_of_job;               /* a time or counter, spelled as in job_stats */
} rl_lustre_line;

/* `text` is trimmed. */
rl_lustre_line rl_lustre_line_parse(rl_slice text);

#endif
