/* A change in an alert as an event, and back. */
#ifndef RL_ALARM_ALERT_NEWS_H
#define RL_ALARM_ALERT_NEWS_H

#include "alarm/alert/reading.h"

typedef enum rl_alert_news_kind {
    RL_NEWS_BEGAN,
    RL_NEWS_CLEARED,
    RL_NEWS_GONE,
    RL_NEWS_NO_DATA,
    RL_NEWS_DATA_BACK,
    RL_NEWS_FAILED,
    RL_NEWS_ANSWERED,
    RL_NEWS_NONE,
} rl_alert_news_kind;

typedef struct rl_alert_news {
    rl_alert_news_kind kind;
    rl_slice keys; /* none if it is about the whole alert */
    double value;
    int64_t since_us;
    const rl_error *failure;
} rl_alert_news;

/* `reading` is NULL with a failure. */
rl_event rl_alert_news_write(rl_arena *arena, const rl_alert *alert,
                             const rl_alert_reading *reading, const rl_alert_news *news,
                             int64_t now_us);
/* RL_NEWS_NONE unless the event is of that alert. */
rl_alert_news_kind rl_alert_news_read(rl_slice *keys, const rl_alert *alert, const rl_event *event);
/* When its group began to pass the threshold. */
int64_t rl_alert_news_since(const rl_event *event);

#endif
