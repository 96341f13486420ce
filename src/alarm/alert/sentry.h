/* Follows one alert from reading to reading, and sends an event for each change. It reads no clock,
 * and asks nobody. */
#ifndef RL_ALARM_ALERT_SENTRY_H
#define RL_ALARM_ALERT_SENTRY_H

#include "alarm/alert/reading.h"
#include "base/index.h"

typedef struct rl_group_state {
    bool is_firing, is_missing; /* as its events have told */
    bool is_passing;            /* at each reading since `since_us` */
    int64_t since_us;
    int64_t seen_us; /* when it was last read, or first missed */
} rl_group_state;

/* To start one, set only the first two. */
typedef struct rl_sentry {
    const rl_alert *alert;
    rl_bulletin_sink outlet;

    bool is_failing, is_empty; /* as its events have told */
    rl_arena arena;
    rl_index keys;
    RL_ARRAY(rl_group_state) groups;
} rl_sentry;

void rl_sentry_release(rl_sentry *sentry);

/* After a restart: each event that an earlier sentry sent, in order. Other alerts' are ignored. */
void rl_sentry_recall(rl_sentry *sentry, const rl_event *event);

void rl_sentry_judge(rl_sentry *sentry, const rl_alert_reading *reading, int64_t now_us);
/* In place of a reading. What fires goes on firing. */
void rl_sentry_fail(rl_sentry *sentry, const rl_error *failure, int64_t now_us);

#endif
