#include "base/time.h"
#include "cli/arguments.h"
#include "cli/events/feed.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <inttypes.h>

typedef struct watcher {
    rl_feed feed;
    uint64_t seen, count; /* with a count of 0, there is never enough */
} watcher;

static rl_status show(void *context, const rl_event *event, rl_error *err) {
    watcher *w = context;
    w->seen += !rl_event_is_missed(event);
    w->feed.has_enough = w->count && w->seen == w->count;
    return rl_events_print(w->feed.call, event, err);
}

static rl_status watch(watcher *w, int64_t timeout_us, rl_error *err) {
    int64_t deadline_us = timeout_us ? rl_steady_us() + timeout_us : INT64_MAX;
    rl_status status = RL_OK;
    if (w->feed.since_us != INT64_MIN)
        status = rl_feed_read_past(&w->feed, show, w, err);
    while (status == RL_OK && !w->feed.has_enough && rl_steady_us() < deadline_us) {
        rl_event event;
        /* A script that waits for a count must not take a signal for its arrival. */
        if (w->count ? rl_signals_stop() : rl_events_should_stop())
            return RL_OK;
        if (rl_feed_next(&event, &w->feed))
            status = show(w, &event, err);
    }
    if (status == RL_OK && w->seen < w->count)
        return rl_fail(err, RL_ERR_SYSTEM, NULL,
                       "only %" PRIu64 " of %" PRIu64 " events came in %s", w->seen, w->count,
                       rl_own_argument(w->feed.call, "--timeout"));
    return status;
}

static rl_status run_watch(const rl_invocation *call, rl_error *err) {
    watcher w = {0};
    int64_t timeout_us = 0;
    rl_status status = rl_feed_prepare(&w.feed, call, err);
    if (status == RL_OK)
        status = rl_own_number(&w.count, call, "--count", 1, INT64_MAX, err);
    if (status == RL_OK)
        status = rl_own_duration(&timeout_us, call, "--timeout", err);
    if (status == RL_OK)
        status = rl_feed_subscribe(&w.feed, err);
    if (status == RL_OK)
        status = rl_events_ready(call, "watching", err);
    if (status == RL_OK)
        status = watch(&w, timeout_us, err);
    rl_feed_close(&w.feed);
    return rl_stdout_finish(status, err);
}

const rl_command rl_events_watch = {
    .name = "events watch",
    .operands = "[SUBSCRIPTION]...",
    .summary = "show events as they come",
    .examples =
        "  racklens events watch\n"
        "  racklens events watch severity=error severity=fatal --since 10m\n"
        "  racklens events watch 'event_name=TARGET_BACK,jobid=42' --count 1 --timeout 1h\n",
    .details = "It shows those that match any SUBSCRIPTION. That is terms joined by commas, all\n"
               "of which must hold: event_space=A.B.C, where a part may be 'all', event_name,\n"
               "severity, jobid, host_name and client_name.\n",
    .options = RL_CLI_FORMAT | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            RL_SINCE_FLAG("start with the events since a time, or since so long ago"),
            {RL_CLI_OWN, "--count", NULL, "N", "end after N events"},
            {RL_CLI_OWN, "--timeout", NULL, "DURATION",
             "end after that long, and fail if --count was not reached"},
            RL_READY_FLAG,
            RL_SOCKET_FLAG,
            {0},
        },
    .formats = rl_notice_forms,
    .most_operands = RL_MOST_SUBSCRIPTIONS,
    .run = run_watch,
};
