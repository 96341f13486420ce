#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/events.h"
#include "cli/shell.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "record/recorder.h"

#include <inttypes.h>

/* Catching up comes first even if it is to follow, so that a wrong socket is an error. */
static rl_status record(const rl_invocation *call, rl_recorder *recorder, const char *store,
                        rl_error *err) {
    bool follows = rl_own_argument(call, "--follow") != NULL;
    rl_status status = rl_recorder_catch_up(recorder, err);
    if (status != RL_OK)
        return follows && rl_events_should_stop() ? RL_OK : status;
    int64_t count = rl_recorder_written(recorder);
    rl_cli_note(call, "recorded %" PRId64 " event%s in %s%s", count, count == 1 ? "" : "s",
                rl_shell_word(call->arena, store), follows ? "; following until Ctrl-C" : "");
    if (follows) {
        rl_recorder_follow(recorder);
        rl_signals_await_stop(); /* it has come, and is how following ends */
    }
    return RL_OK;
}

static rl_status run_record(const rl_invocation *call, rl_error *err) {
    rl_recorder_options options = {.socket = rl_events_socket(call),
                                   .should_stop = rl_signals_flag(),
                                   .say = rl_cli_warn_of_line,
                                   .context = (void *)call};
    rl_store *store = NULL;
    rl_recorder *recorder = NULL;
    rl_signals_allow_longer();
    rl_status status = rl_cli_open_store(&store, call, (rl_store_options){0}, err);
    if (status == RL_OK) {
        options.store = rl_store_path(store);
        status = rl_recorder_open(&recorder, &options, err);
    }
    if (status == RL_OK)
        status = record(call, recorder, call->store ? call->store : options.store, err);
    rl_recorder_close(recorder);
    rl_store_close(store);
    return status;
}

const rl_command rl_events_record = {
    .name = "events record",
    .summary = "keep events in a store, for questions",
    .examples = "  racklens events record --store metrics\n"
                "  racklens events record --store metrics --follow\n"
                "  racklens query faults --by application,rack --store metrics\n",
    .details = "Stores the events that have come since it last ran, each once, in the table\n"
               "fault_events. 'racklens serve --events' does the same within a server.\n",
    .options = RL_CLI_STORE | RL_CLI_CATALOG | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--follow", NULL, NULL, "go on storing events as they come"},
            RL_SOCKET_FLAG,
            {0},
        },
    .run = run_record,
};
