#include "alarm/alert/sentry.h"
#include "base/small_file.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/crier.h"
#include "cli/signals.h"

#include <poll.h>

enum { NAP_MS = 50 };

/* Those that stand for keys of the file come first. */
enum { SETTING_COUNT = 7 };

static const rl_cli_flag flags[] = {
    {RL_CLI_OWN, "--above", NULL, "LEVEL", "for a question given here: fire above LEVEL"},
    {RL_CLI_OWN, "--below", NULL, "LEVEL", "or below it"},
    {RL_CLI_OWN, "--clear", NULL, "LEVEL", "end only once it is back at LEVEL"},
    {RL_CLI_OWN, "--for", NULL, "DURATION", "fire only once it has passed for that long"},
    {RL_CLI_OWN, "--interval", NULL, "DURATION", "how often to ask; 1m by default"},
    {RL_CLI_OWN, "--severity", NULL, "info|warning|error|fatal",
     "of its events; warning by default"},
    {RL_CLI_OWN, "--missing", NULL, "tell|fine", "if data is missing; tell by default"},
    {RL_CLI_OWN, "--name", NULL, "NAME", "its name, and so its events'; threshold by default"},
    {RL_CLI_OWN, "--once", NULL, NULL, "ask each question once, and end"},
    {RL_CLI_OWN, "--dry-run", NULL, NULL, "print the events, and publish nothing"},
    RL_READY_FLAG,
    RL_SOCKET_FLAG,
    {0},
};

typedef struct post {
    rl_sentry sentry;
    int64_t due_us; /* steady */
} post;

typedef struct service {
    const rl_invocation *call;
    rl_inquiry inquiry;
    rl_crier crier;
    rl_alerts alerts;
    post *posts;
    bool is_once;
} service;

static rl_status read_alerts(rl_alerts *out, const rl_invocation *call, rl_error *err) {
    const char *name = rl_own_argument(call, "--name");
    rl_strings settings = {0};
    for (const rl_cli_flag *flag = flags; flag < flags + SETTING_COUNT; flag++)
        if (rl_own_argument(call, flag->name)) {
            RL_PUSH(call->arena, &settings, flag->name + 2);
            RL_PUSH(call->arena, &settings, rl_own_argument(call, flag->name));
        }
    if (call->words.count == 1 && !settings.count && !name) {
        rl_slice yaml;
        const char *file = call->words.items[0];
        rl_status status = rl_small_file_read(&yaml, call->arena, file, err);
        return status == RL_OK ? rl_alerts_parse(out, call->arena, yaml, file, err) : status;
    }
    if (!call->words.count ||
        !(rl_own_argument(call, "--above") || rl_own_argument(call, "--below"))) {
        rl_error_set(err, RL_ERR_USAGE, NULL,
                     "give either a file of alerts, or a question with --above or --below");
        rl_error_hint(err, "see 'racklens events alert --help'");
        return RL_ERR_USAGE;
    }
    RL_PUSH(call->arena, out, {0});
    return rl_alert_make(out->items, call->arena, name ? name : "threshold", call->words, settings,
                         err);
}

static rl_status check(const service *s, rl_alert *alert, rl_error *err) {
    bool has_range = false;
    if (rl_alert_check(&has_range, alert, &s->inquiry, err) != RL_OK)
        return err->status = alert->where.file ? RL_ERR_INPUT : RL_ERR_USAGE;
    if (s->is_once && alert->for_us && !rl_own_argument(s->call, "--dry-run")) {
        rl_error_set(err, RL_ERR_USAGE, &alert->where,
                     "'%s' could never fire with --once, since it has a 'for'", alert->name);
        rl_error_hint(err,
                      "ask for the least over that long instead, as in 'min(power) --from -5m'");
        return RL_ERR_USAGE;
    }
    alert->for_us = s->is_once ? 0 : alert->for_us;
    if (!has_range)
        rl_cli_warn(s->call, "'%s' has no --from, so old rows count as much as new ones",
                    alert->name);
    return RL_OK;
}

static void recall(void *context, const rl_event *event) {
    const service *s = context;
    for (size_t i = 0; i < s->alerts.count; i++)
        rl_sentry_recall(&s->posts[i].sentry, event);
}

/* False if the question failed. */
static bool ask(service *s, post *at) {
    int64_t now_us = rl_time_now();
    rl_arena arena = {0};
    rl_alert_reading reading;
    rl_error failure = {0};
    rl_status status = rl_alert_read(&reading, &arena, at->sentry.alert, &s->inquiry, &failure);
    if (status == RL_OK)
        rl_sentry_judge(&at->sentry, &reading, now_us);
    else if (!*rl_signals_flag())
        rl_sentry_fail(&at->sentry, &failure, now_us);
    if (status != RL_OK && s->is_once && !*rl_signals_flag())
        rl_report_error(s->call, &failure);
    rl_arena_release(&arena);
    return status == RL_OK;
}

static rl_status ask_once(service *s, rl_error *err) {
    bool is_answered = true;
    for (size_t i = 0; i < s->alerts.count && !*rl_signals_flag(); i++)
        is_answered &= ask(s, &s->posts[i]);
    rl_status status = rl_crier_finish(&s->crier, RL_OK, err);
    if (status != RL_OK || is_answered)
        return status;
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s", ""); /* each failure has been reported */
}

static rl_status keep_asking(service *s, rl_error *err) {
    rl_status status = rl_events_ready(s->call, "watching the thresholds", err);
    while (status == RL_OK && !rl_events_should_stop() &&
           !(s->crier.is_dry && s->crier.refusal.status != RL_OK)) {
        post *next = s->posts;
        for (post *each = s->posts; each < s->posts + s->alerts.count; each++)
            next = each->due_us < next->due_us ? each : next;
        int64_t late_us = rl_steady_us() - next->due_us,
                interval_us = next->sentry.alert->interval_us;
        rl_sender_keep_up(&s->crier.sender);
        if (late_us < 0) {
            poll(NULL, 0, NAP_MS);
            continue;
        }
        next->due_us += late_us < interval_us ? 0 : late_us;
        ask(s, next);
        next->due_us += interval_us;
    }
    return rl_crier_finish(&s->crier, status, err);
}

static rl_status run_alert(const rl_invocation *call, rl_error *err) {
    service s = {call, rl_events_inquiry(call), .is_once = rl_own_argument(call, "--once") != NULL};
    rl_status status = read_alerts(&s.alerts, call, err);
    for (size_t i = 0; status == RL_OK && i < s.alerts.count; i++)
        status = check(&s, &s.alerts.items[i], err);
    if (status == RL_OK)
        status = rl_crier_open(&s.crier, call, err);
    if (status != RL_OK)
        return status;
    s.posts = RL_NEW_ARRAY(call->arena, post, s.alerts.count);
    for (size_t i = 0; i < s.alerts.count; i++)
        s.posts[i].sentry = (rl_sentry){&s.alerts.items[i], .outlet = rl_crier_outlet(&s.crier)};
    if (!s.crier.is_dry)
        status = rl_crier_recall(&s.crier, RL_ALERT_SPACE, 0, recall, &s, err);
    if (status == RL_OK)
        status = s.is_once ? ask_once(&s, err) : keep_asking(&s, err);
    else
        status = rl_crier_finish(&s.crier, status, err);
    for (size_t i = 0; i < s.alerts.count; i++)
        rl_sentry_release(&s.posts[i].sentry);
    return status;
}

const rl_command rl_events_alert = {
    .name = "events alert",
    .operands = "FILE | VALUE...",
    .summary = "publish events when answers pass thresholds",
    .examples = "  racklens events alert alerts.yaml --store /var/lib/racklens\n"
                "  racklens events alert alerts.yaml --once --dry-run\n"
                "  racklens events alert 'max(power)' --by node --from -5m --above 0.9kW\n",
    .details = "Asks each question again and again. It publishes in racklens.alert.threshold\n"
               "when a row of the answer begins to pass its threshold, and when that ends. It\n"
               "also does so when data is missing, or the question fails.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_FORMAT | RL_CLI_QUIET | RL_CLI_THREADS |
               RL_CLI_MEMORY,
    .own_flags = flags,
    .formats = rl_notice_forms,
    .takes_question = true,
    .run = run_alert,
};
