/* Asking an alert's question once. */
#ifndef RL_ALARM_ALERT_READING_H
#define RL_ALARM_ALERT_READING_H

#include "alarm/alert/alert.h"
#include "alarm/inquiry.h"

/* In an event's details, a group's keys lie between these two. */
#define RL_BEFORE_KEYS "alert"
#define RL_AFTER_KEYS "question"

typedef struct rl_group_value {
    rl_slice keys; /* as details */
    double value;
} rl_group_value;

typedef struct rl_alert_reading {
    const char *measure, *units; /* of the answer's first value; "" if there are none */
    double threshold, clear;     /* in those units */
    RL_ARRAY(rl_group_value) groups;
} rl_alert_reading;

/* Finds what is wrong with the alert itself, such as an unknown name, and reads no data. A catalog
 * that cannot be opened is not its fault. `*has_range` says whether it looks only so far back. */
RL_MUST_CHECK rl_status rl_alert_check(bool *has_range, const rl_alert *alert,
                                       const rl_inquiry *inquiry, rl_error *err);
RL_MUST_CHECK rl_status rl_alert_read(rl_alert_reading *out, rl_arena *arena, const rl_alert *alert,
                                      const rl_inquiry *inquiry, rl_error *err);

#endif
