#include "cli/events/feed.h"
#include "cli/output.h"

static rl_status show(void *context, const rl_event *event, rl_error *err) {
    const rl_feed *feed = context;
    return rl_events_print(feed->call, event, err);
}

static rl_status run_history(const rl_invocation *call, rl_error *err) {
    rl_feed feed = {0};
    rl_status status = rl_feed_prepare(&feed, call, err);
    if (status == RL_OK)
        status = rl_feed_read_past(&feed, show, &feed, err);
    return rl_stdout_finish(status, err);
}

const rl_command rl_events_history = {
    .name = "events history",
    .operands = "[SUBSCRIPTION]...",
    .summary = "show past events",
    .examples = "  racklens events history --since 2h\n"
                "  racklens events history jobid=4711 --format json > 4711.jsonl\n",
    .details = "It shows what the backplane still keeps, each agent's in order. Subscriptions\n"
               "are as for 'racklens events watch'.\n",
    .options = RL_CLI_FORMAT,
    .own_flags =
        (const rl_cli_flag[]){
            RL_PAST_FLAGS,
            RL_SOCKET_FLAG,
            {0},
        },
    .formats = rl_notice_forms,
    .most_operands = RL_MOST_SUBSCRIPTIONS,
    .run = run_history,
};
