#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/bookmark.h"
#include "cli/events/sender.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "react/reactor.h"

#include <pthread.h>
#include <stdlib.h>

#define GRACE_US (5 * RL_SECOND_US)
#define SAVE_EVERY_US RL_SECOND_US
#define SAVE_IN_A_LULL_US (60 * RL_SECOND_US)

typedef struct session {
    rl_feed feed;
    rl_reactor *reactor;
    rl_sender sender;
    pthread_mutex_t sending;
    rl_bookmark bookmark; /* if it has a path */
    int64_t saved_us;
    bool has_news;
    bool is_rehearsal; /* a dry run over the past, by the events' own clock */
    int64_t clock_us;  /* which is this */
} session;

static void say(void *context, const char *line) {
    const session *s = context;
    char time[RL_TIME_TEXT_SIZE];
    int64_t time_us = s->is_rehearsal ? s->clock_us : rl_time_now();
    printf("%s %s\n", rl_time_format(time, time_us - time_us % RL_SECOND_US, NULL), line);
    fflush(stdout);
}

static rl_status publish(void *context, const rl_event *event, rl_error *err) {
    session *s = context;
    pthread_mutex_lock(&s->sending);
    rl_status status = rl_sender_send(&s->sender, event, err);
    pthread_mutex_unlock(&s->sending);
    return status;
}

static rl_status take(void *context, const rl_event *event, rl_error *err) {
    (void)err;
    session *s = context;
    int64_t time_us = event->accepted_us ? event->accepted_us : event->time_us;
    s->clock_us = time_us > s->clock_us ? time_us : s->clock_us;
    s->has_news = true;
    rl_reactor_take(s->reactor, event, s->is_rehearsal ? s->clock_us : rl_steady_us());
    return RL_OK;
}

static rl_status catch_up(void *context, const rl_event *event, rl_error *err) {
    const session *s = context;
    return event->accepted_us < s->bookmark.first_us ? RL_OK : take(context, event, err);
}

static void keep_bookmark(session *s, int64_t wait_us) {
    rl_error err = {0};
    if (!s->bookmark.path || rl_steady_us() - s->saved_us < wait_us)
        return;
    if (rl_bookmark_save(&s->bookmark, &s->feed, &err) != RL_OK)
        rl_cli_warn(s->feed.call, "%s", err.message);
    s->saved_us = rl_steady_us();
    s->has_news = false;
}

static void use_lull(session *s) {
    if (rl_subscriber_descriptor(s->feed.subscriber) >= 0)
        s->bookmark.reached_us = rl_time_now();
    if (pthread_mutex_trylock(&s->sending) == 0) {
        rl_sender_keep_up(&s->sender);
        pthread_mutex_unlock(&s->sending);
    }
}

static void take_live(session *s, const rl_event *event) {
    if (rl_event_is_missed(event))
        rl_cli_warn(s->feed.call, "the agent could not deliver some events");
    if (event->accepted_us > s->bookmark.reached_us && event->accepted_us <= rl_time_now())
        s->bookmark.reached_us = event->accepted_us;
    take(s, event, NULL);
}

static void follow(session *s) {
    while (!rl_events_should_stop()) {
        rl_event event;
        if (rl_feed_next(&event, &s->feed))
            take_live(s, &event);
        else
            use_lull(s);
        rl_reactor_tend(s->reactor, rl_steady_us());
        keep_bookmark(s, s->has_news ? SAVE_EVERY_US : SAVE_IN_A_LULL_US);
    }
}

static rl_status run_live(session *s, bool is_dry, rl_error *err) {
    const rl_invocation *call = s->feed.call;
    s->bookmark.path = rl_own_argument(call, "--bookmark");
    s->bookmark.first_us = s->feed.since_us == INT64_MIN ? rl_time_now() : s->feed.since_us;
    rl_status status = s->bookmark.path ? rl_bookmark_open(&s->bookmark, &s->feed, err) : RL_OK;
    if (status == RL_OK && !is_dry)
        status = rl_sender_open(&s->sender, call, s->feed.socket, err);
    if (status == RL_OK)
        status = rl_feed_subscribe(&s->feed, err);
    if (status != RL_OK)
        return status;
    if (s->feed.since_us != INT64_MIN)
        status = rl_feed_read_past(&s->feed, catch_up, s, err);
    if (status == RL_OK)
        status = rl_events_ready(call, is_dry ? "watching, in a dry run" : "reacting", err);
    if (status == RL_OK)
        follow(s);
    keep_bookmark(s, 0);
    return status;
}

static rl_status check_flags(const rl_invocation *call, bool is_dry, rl_error *err) {
    if (!call->words.count)
        return rl_fail(err, RL_ERR_USAGE, NULL, "events react needs a file of reactions");
    /* A file can name any user. */
    if (!is_dry && (rl_own_argument(call, "--input") || rl_own_argument(call, "--until")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--input and --until are only for a --dry-run");
    if (is_dry && rl_own_argument(call, "--bookmark"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "a --dry-run must not move a --bookmark");
    return RL_OK;
}

/* Commands run elsewhere, and publish to the same agent. */
static void pass_socket_on(const char *socket) {
    socket = socket ? socket : getenv("RACKLENS_SOCKET");
    char *whole = socket ? realpath(socket, NULL) : NULL;
    if (socket)
        setenv("RACKLENS_SOCKET", whole ? whole : socket, 1);
    free(whole);
}

static rl_status run_react(const rl_invocation *call, rl_error *err) {
    session s = {.sending = PTHREAD_MUTEX_INITIALIZER};
    rl_reactions reactions = {0};
    bool is_dry = rl_own_argument(call, "--dry-run");
    rl_status status = check_flags(call, is_dry, err);
    if (status == RL_OK)
        status = rl_reactions_read(&reactions, call->arena, call->words.items[0], err);
    RL_EACH (reaction, reactions)
        RL_EACH (wanted, reaction->wanted)
            RL_PUSH(call->arena, &s.feed.wanted, *wanted);
    if (status == RL_OK)
        status = rl_feed_prepare(&s.feed, call, err);
    if (status != RL_OK)
        return status;

    pass_socket_on(s.feed.socket);
    rl_signals_allow_longer();
    s.is_rehearsal =
        is_dry && (s.feed.input || s.feed.since_us != INT64_MIN || s.feed.until_us != INT64_MAX);
    s.reactor =
        rl_reactor_start(call->arena, reactions, &(rl_reactor_options){is_dry, say, publish, &s});
    status = s.is_rehearsal ? rl_feed_read_past(&s.feed, take, &s, err) : run_live(&s, is_dry, err);
    rl_feed_close(&s.feed);
    rl_reactor_stop(s.reactor, GRACE_US);
    status = rl_sender_finish(&s.sender, status, err);
    return rl_stdout_finish(status, err);
}

const rl_command rl_events_react = {
    .name = "events react",
    .operands = "FILE",
    .summary = "run commands, webhooks, mail and logs on events",
    .examples = "  racklens events react reactions.yaml --dry-run --since 1d\n"
                "  racklens events react reactions.yaml --bookmark reactions.bookmark\n",
    .details = "FILE maps subscriptions to actions:\n\n"
               "  reactions:\n"
               "    recover:\n"
               "      on: event_space=site.storage.all, severity=fatal\n"
               "      command: [./recover, \"{node}\"]\n"
               "      limit: 1 in 10m per node\n\n"
               "It prints a line for each action, and for what it holds back.\n",
    .options = RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--dry-run", NULL, NULL,
             "only say what would be done; with --since, --until or --input, to past events alone"},
            RL_SINCE_FLAG("start with the events since a time, or since so long ago"),
            RL_UNTIL_FLAG,
            RL_INPUT_FLAG,
            {RL_CLI_OWN, "--bookmark", NULL, "FILE",
             "note how far it has come, and go on from there after a restart"},
            RL_READY_FLAG,
            RL_SOCKET_FLAG,
            {0},
        },
    .most_operands = 1,
    .run = run_react,
};
