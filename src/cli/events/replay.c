#include "base/time.h"
#include "cli/arguments.h"
#include "cli/events/feed.h"
#include "cli/events/sender.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "event/history.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <strings.h>

enum { NAP_MS = 100, MOST_REPEATS = 1000000 };

typedef struct player {
    rl_feed feed;
    rl_sender sender; /* opened only for --to-socket */
    double speed;
    int64_t latest_us; /* the time of the latest event so far, or 0 */
    double due_s;      /* by the steady clock */
} player;

/* An event whose clock is behind the others' comes at once. */
static void keep_pace(player *p, int64_t time_us) {
    if (!p->latest_us)
        p->due_s = rl_steady_s();
    else if (time_us > p->latest_us)
        p->due_s += (double)(time_us - p->latest_us) / RL_SECOND_US / p->speed;
    p->latest_us = time_us > p->latest_us ? time_us : p->latest_us;
    for (double left_s; (left_s = p->due_s - rl_steady_s()) > 0 && !rl_signals_stop();)
        poll(NULL, 0, (int)fmin(NAP_MS, ceil(left_s * 1000)));
}

/* A summary cannot be published, but its repeats can be, to be quenched again. */
static rl_status publish_again(player *p, const rl_event *past, rl_error *err) {
    if (strcasecmp(past->space, RL_AGENT_SPACE) == 0)
        return RL_OK;
    if (past->repeats > MOST_REPEATS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a summary of over %d repeats cannot be replayed",
                       MOST_REPEATS);
    rl_event event = *past;
    event.time_us = 0;
    event.may_quench = past->repeats > 0;
    rl_status status = RL_OK;
    for (uint64_t i = 0; status == RL_OK && i < rl_event_count(past); i++)
        status = rl_sender_send(&p->sender, &event, err);
    return status;
}

static rl_status play(void *context, const rl_event *event, rl_error *err) {
    player *p = context;
    keep_pace(p, event->time_us);
    if (rl_signals_stop())
        return RL_OK;
    rl_status status = p->sender.publisher ? publish_again(p, event, err) : RL_OK;
    return status == RL_OK ? rl_events_print(p->feed.call, event, err) : status;
}

static const char *fact(rl_slice state, const char *key) {
    const char *value = rl_detail_named(&(rl_event){.details = state}, key);
    return value ? value : "";
}

/* The agents are asked, since one socket can have many names. */
static rl_status check_target(const rl_feed *feed, const char *target, rl_error *err) {
    rl_slice theirs, ours = {0};
    rl_status status = rl_agent_state(&theirs, feed->call->arena, target, err);
    if (status == RL_OK)
        status = rl_agent_state(&ours, feed->call->arena, feed->socket, err);
    if (status != RL_OK && !(feed->input && theirs.length))
        return status;
    bool is_alone = strncmp(fact(theirs, "nats"), "none", strlen("none")) == 0;
    if (is_alone && !(rl_equal(fact(theirs, "socket"), fact(ours, "socket")) &&
                      rl_equal(fact(theirs, "node"), fact(ours, "node"))))
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL,
                 "the agent at %s is %s, so old events would be stored and acted on again", target,
                 is_alone ? "the one in use here" : "joined to others");
    rl_error_hint(err, "start one for the trial: racklens-agent --socket trial.sock");
    return RL_ERR_USAGE;
}

static rl_status run_replay(const rl_invocation *call, rl_error *err) {
    player p = {.speed = 1};
    const char *target = rl_own_argument(call, "--to-socket");
    rl_status status = rl_own_speed(&p.speed, call, err);
    if (status == RL_OK)
        status = rl_feed_prepare(&p.feed, call, err);
    if (status == RL_OK && target)
        status = check_target(&p.feed, target, err);
    if (status == RL_OK && target)
        status = rl_sender_open(&p.sender, call, target, err);
    if (status == RL_OK)
        status = rl_feed_read_past(&p.feed, play, &p, err);
    status = rl_sender_finish(&p.sender, status, err);
    return rl_stdout_finish(status, err);
}

const rl_command rl_events_replay = {
    .name = "events replay",
    .operands = "[SUBSCRIPTION]...",
    .summary = "give past events again, at their pace",
    .examples = "  racklens events replay --since 1h --speed 60\n"
                "  racklens events replay --input outage.jsonl --to-socket trial.sock\n",
    .details = "It prints each event when its turn comes. With --to-socket it also publishes\n"
               "it to an agent that was started for a trial, and is joined to no other.\n",
    .options = RL_CLI_FORMAT,
    .own_flags =
        (const rl_cli_flag[]){
            RL_PAST_FLAGS,
            {RL_CLI_OWN, "--speed", NULL, "FACTOR", "how many times as fast, or max"},
            {RL_CLI_OWN, "--to-socket", NULL, "SOCKET", "the agent to publish them to"},
            RL_SOCKET_FLAG,
            {0},
        },
    .formats = rl_notice_forms,
    .most_operands = RL_MOST_SUBSCRIPTIONS,
    .run = run_replay,
};
