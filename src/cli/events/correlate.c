#include "alarm/storm/correlator.h"
#include "alarm/storm/survey.h"
#include "base/small_file.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/crier.h"
#include "cli/events/feed.h"
#include "cli/signals.h"

#include <poll.h>

enum { MOST_STRANGERS = 16, NAP_MS = 10 };

static const int64_t hour_us = 3600 * RL_SECOND_US;
static const int64_t longest_start_us = 5 * RL_SECOND_US;

typedef struct service {
    const rl_invocation *call;
    rl_storm_rules rules;
    rl_inquiry inquiry;
    rl_crier crier;
    rl_feed feed;
    rl_correlator *correlator;
    rl_surveyor *surveyor;
    int64_t clock_us; /* to add to steady time, so that setting the wall clock changes nothing */
    int64_t heard_us; /* when the last event arrived */
    int64_t complaint_us; /* when it may next warn of overflows */
    uint64_t overflows;
    rl_strings strangers; /* users whose events it has said do not count */
} service;

static int64_t now_us(const service *s) {
    return s->clock_us + rl_steady_us();
}

static rl_status read_rules(service *s, rl_error *err) {
    rl_arena *arena = s->call->arena;
    const char *file = s->call->words.count ? s->call->words.items[0] : NULL;
    rl_slice yaml = {0};
    rl_status status = file ? rl_small_file_read(&yaml, arena, file, err) : RL_OK;
    if (status == RL_OK)
        status = rl_storm_rules_parse(&s->rules, arena, yaml, file, err);
    if (status != RL_OK)
        return status;
    RL_EACH (category, s->rules.categories)
        if (category->path)
            RL_PUSH(arena, &s->feed.wanted, category->wanted);
    /* A misspelt dimension would silence its rule for good. */
    RL_EACH (each, s->rules.expected)
        if (rl_survey_check(&s->inquiry, each->dimension, err) != RL_OK) {
            rl_error_locate(err, &each->where);
            return RL_ERR_INPUT;
        }
    return RL_OK;
}

static void learn(service *s, const char *dimension, rl_relation *relation,
                  const rl_error *failure) {
    if (relation)
        rl_correlator_learn(s->correlator, relation);
    else if (failure && !*rl_signals_flag())
        rl_cli_warn(s->call, "cannot learn each node's %s: %s", dimension, failure->message);
}

static void take_surveys(service *s) {
    for (size_t i = 0; i < s->rules.dimensions.count; i++) {
        rl_relation *relation = NULL;
        rl_error failure;
        rl_status status = rl_surveyor_take(&relation, s->surveyor, i, &failure);
        learn(s, s->rules.dimensions.items[i], relation, status == RL_OK ? NULL : &failure);
    }
}

static void add(service *s, const rl_event *event, int64_t arrived_us) {
    s->heard_us = arrived_us > s->heard_us ? arrived_us : s->heard_us;
    if (rl_correlator_add(s->correlator, event, arrived_us) ||
        s->strangers.count == MOST_STRANGERS || rl_strings_has(s->strangers, event->user))
        return;
    rl_arena *arena = s->call->arena;
    RL_PUSH(arena, &s->strangers, rl_copy(arena, rl_slice_of(event->user)));
    rl_cli_warn(s->call, "%s from the user '%s' does not count, since 'users' lacks that name",
                event->name, event->user);
}

static void tell_overflows(service *s) {
    uint64_t overflows = rl_correlator_overflows(s->correlator);
    if (overflows == s->overflows || now_us(s) < s->complaint_us)
        return;
    rl_cli_warn(s->call, "there is too much at once, so composites leave some events out");
    s->overflows = overflows;
    s->complaint_us = now_us(s) + hour_us;
}

/* History does not say when an event would have reached us, but its agent had it a moment before.
 */
static rl_status add_past(void *context, const rl_event *event, rl_error *err) {
    service *s = context;
    int64_t arrived_us = event->accepted_us ? event->accepted_us : event->time_us;
    (void)err;
    add(s, event, arrived_us < now_us(s) ? arrived_us : now_us(s));
    return RL_OK;
}

static rl_status rehearse(service *s, rl_error *err) {
    if (s->feed.since_us == INT64_MIN && !s->feed.input)
        s->feed.since_us =
            (s->feed.until_us == INT64_MAX ? now_us(s) : s->feed.until_us) - 24 * hour_us;
    int64_t from_us = s->feed.since_us == INT64_MIN ? 0 : s->feed.since_us - hour_us;
    RL_EACH (dimension, s->rules.dimensions) {
        rl_relation *relation = NULL;
        rl_error failure;
        rl_status status = rl_survey(&relation, &s->inquiry, *dimension, from_us, &failure);
        learn(s, *dimension, relation, status == RL_OK ? NULL : &failure);
    }
    rl_status status = rl_feed_read_past(&s->feed, add_past, s, err);
    if (status == RL_OK && !*rl_signals_flag())
        rl_correlator_drain(s->correlator);
    tell_overflows(s);
    return status;
}

static void recall(void *correlator, const rl_event *event) {
    rl_correlator_recall(correlator, event);
}

static rl_status catch_up(service *s, int64_t since_us, rl_error *err) {
    s->feed.since_us = since_us;
    return rl_feed_read_past(&s->feed, add_past, s, err);
}

/* Takes up where the last correlator left off. Live events wait in the agent meanwhile. */
static rl_status resume(service *s, rl_error *err) {
    int64_t deadline_us = now_us(s) + longest_start_us;
    while (!rl_surveyor_is_ready(s->surveyor) && now_us(s) < deadline_us && !*rl_signals_flag())
        poll(NULL, 0, NAP_MS);
    take_surveys(s);
    rl_status status =
        rl_crier_recall(&s->crier, RL_STORM_SPACE, rl_correlator_recall_from(now_us(s)), recall,
                        s->correlator, err);
    return status == RL_OK ? catch_up(s, rl_correlator_replay_from(s->correlator, now_us(s)), err)
                           : status;
}

static void serve(service *s) {
    for (int64_t chores_us = 0; !rl_events_should_stop();) {
        rl_event event;
        rl_error failure;
        bool has_event = rl_feed_next(&event, &s->feed);
        if (has_event && !rl_event_is_missed(&event))
            add(s, &event, now_us(s));
        else if (has_event && catch_up(s, s->heard_us - hour_us, &failure) != RL_OK)
            rl_cli_warn(s->call, "some events were missed: %s", failure.message);
        if (has_event && now_us(s) < chores_us)
            continue;
        chores_us = now_us(s) + RL_SECOND_US / 10;
        take_surveys(s);
        rl_correlator_advance(s->correlator, now_us(s));
        if (rl_correlator_is_gathering(s->correlator))
            rl_surveyor_hurry(s->surveyor);
        rl_sender_keep_up(&s->crier.sender);
        tell_overflows(s);
    }
}

static rl_status start(service *s, rl_error *err) {
    int64_t refresh_us = 60 * RL_SECOND_US;
    rl_status status = rl_own_duration(&refresh_us, s->call, "--refresh", err);
    if (status == RL_OK)
        status = rl_feed_subscribe(&s->feed, err);
    if (status == RL_OK)
        status = rl_surveyor_start(&s->surveyor, &s->inquiry, s->rules.dimensions, refresh_us, err);
    if (status == RL_OK)
        status = resume(s, err);
    if (status == RL_OK)
        status = rl_events_ready(s->call, "correlating", err);
    if (status == RL_OK)
        serve(s);
    return status;
}

static rl_status run_correlate(const rl_invocation *call, rl_error *err) {
    if (!rl_own_argument(call, "--dry-run") &&
        (rl_own_argument(call, "--since") || rl_own_argument(call, "--until") ||
         rl_own_argument(call, "--input")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--since, --until and --input need --dry-run");
    service s = {call, .inquiry = rl_events_inquiry(call),
                 .clock_us = rl_time_now() - rl_steady_us()};
    rl_status status = read_rules(&s, err);
    if (status == RL_OK)
        status = rl_feed_prepare(&s.feed, call, err);
    if (status == RL_OK)
        status = rl_crier_open(&s.crier, call, err);
    if (status == RL_OK) {
        RL_PUSH(call->arena, &s.rules.users, s.crier.user);
        s.correlator = rl_correlator_create(&s.rules, rl_crier_outlet(&s.crier));
        status = s.crier.is_dry ? rehearse(&s, err) : start(&s, err);
    }
    rl_surveyor_stop(s.surveyor);
    rl_correlator_destroy(s.correlator);
    rl_feed_close(&s.feed);
    return rl_crier_finish(&s.crier, status, err);
}

const rl_command rl_events_correlate = {
    .name = "events correlate",
    .operands = "[FILE]",
    .summary = "make one composite event of each storm",
    .examples = "  racklens events correlate --store /var/lib/racklens\n"
                "  racklens events correlate storms.yaml --dry-run --since 7d\n",
    .details = "Publishes in racklens.storm.composite when a storm begins and when it ends, as\n"
               "when many nodes of one rack fail. The catalog says which racks and jobs those\n"
               "nodes have. FILE adds categories and rules to the built-in ones. Run one\n"
               "correlator for the whole backplane.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_FORMAT | RL_CLI_QUIET | RL_CLI_THREADS |
               RL_CLI_MEMORY,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--refresh", NULL, "DURATION",
             "how often to ask the catalog; 1m by default"},
            {RL_CLI_OWN, "--dry-run", NULL, NULL,
             "print the composites of past events, publish nothing, and end"},
            RL_SINCE_FLAG("for --dry-run: a time, or so long ago; 24h by default"),
            RL_UNTIL_FLAG,
            RL_INPUT_FLAG,
            RL_READY_FLAG,
            RL_SOCKET_FLAG,
            {0},
        },
    .formats = rl_notice_forms,
    .most_operands = 1,
    .run = run_correlate,
};
