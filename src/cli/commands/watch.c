#include "base/time.h"
#include "catalog/catalog.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/shell.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "collect/collect.h"
#include "ingest/points.h"

enum { INTERVAL_S = 2, SEAL_BYTES = 8 << 20 };

static const rl_cli_flag flags[] = {
    {RL_CLI_OWN, "--interval", NULL, "DURATION", "the time between samples; 2s by default"},
    {0},
};

static void say(void *call, const char *message) {
    rl_cli_note(call, "%s", message);
}

static void welcome(const rl_invocation *call, rl_store *store, const rl_collector *collector) {
    const char *catalog = NULL;
    bool is_found_alone =
        !call->store && rl_catalog_find(&catalog, call->arena, NULL, NULL) == RL_OK && !catalog;
    const char *path = rl_shell_word(call->arena, call->store ? call->store : rl_store_path(store));
    rl_cli_note(call, "watching %s into %s until Ctrl-C; in another terminal, try:",
                rl_collector_node(collector), path);
    rl_cli_note(call, "racklens query memory_used --by time%s%s", is_found_alone ? "" : " --store ",
                is_found_alone ? "" : path);
}

static rl_status watch(const rl_invocation *call, rl_store *store, rl_collector *collector,
                       int64_t interval_us, rl_error *err) {
    rl_text lines = {.arena = call->arena};
    rl_status status = RL_OK;
    for (int64_t time_us = 0, count = 0; status == RL_OK && !rl_signals_stop();) {
        if (!rl_boundary_wait(&time_us, interval_us, -1))
            continue;
        lines.length = 0;
        rl_collector_sample(&lines, collector, time_us);
        status =
            rl_ingest_points(&(rl_points_outcome){0}, store, (rl_slice){lines.data, lines.length},
                             &(rl_points_options){.now_us = time_us}, err);
        if (status == RL_OK && !count++)
            welcome(call, store, collector);
    }
    if (status == RL_OK)
        rl_signals_await_stop(); /* it has come, and is how watching ends */
    return status;
}

static rl_status run_watch(const rl_invocation *call, rl_error *err) {
    rl_collect_options options = {INTERVAL_S * RL_SECOND_US, .say = say, .context = (void *)call};
    rl_collector *collector = NULL;
    rl_store *store = NULL;
    rl_status status = rl_own_duration(&options.interval_us, call, "--interval", err);
    if (status == RL_OK)
        status = rl_cli_open_store(&store, call, (rl_store_options){.seal_bytes = SEAL_BYTES}, err);
    if (status == RL_OK)
        status = rl_collector_create(&collector, &options, err);
    if (status == RL_OK)
        status = watch(call, store, collector, options.interval_us, err);
    rl_collector_destroy(collector);
    rl_store_close(store);
    return status;
}

const rl_command rl_command_watch = {
    .name = "watch",
    .summary = "sample this machine into a store",
    .examples = "  racklens watch &\n"
                "  racklens query memory_used --by time\n",
    .details = "Samples what racklens-agent does, with no server. With no --store it writes to\n"
               "your own, racklens/store in $XDG_DATA_HOME or ~/.local/share, which questions\n"
               "use wherever they find no catalog.\n",
    .options = RL_CLI_STORE | RL_CLI_QUIET,
    .own_flags = flags,
    .run = run_watch,
};
