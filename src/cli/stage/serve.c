#include "base/number.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/shell.h"
#include "cli/signals.h"
#include "cli/stage/checking.h"
#include "cli/stage/client.h"
#include "depot/depot.h"

#include <unistd.h>

enum { USUAL_NICENESS = 10, MOST_NICENESS = 19 };

static rl_status read_options(rl_depot_options *out, const rl_invocation *call, rl_error *err) {
    rl_checking checking;
    uint64_t every = 1, niceness = USUAL_NICENESS;
    int64_t memory = sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE);
    if (rl_checking_read(&checking, call, err) != RL_OK ||
        rl_own_size(&memory, call, "--memory", err) != RL_OK ||
        rl_own_number(&every, call, "--stride", 1, INT64_MAX, err) != RL_OK ||
        rl_own_number(&niceness, call, "--nice", 0, MOST_NICENESS, err) != RL_OK)
        return RL_ERR_USAGE;
    if (rl_own_argument(call, "--no-check")) {
        if (checking.thresholds || rl_own_argument(call, "--stride"))
            return rl_fail(err, RL_ERR_USAGE, NULL,
                           "--no-check cannot go with --thresholds or --stride");
        every = 0;
    }
    *out = (rl_depot_options){.socket = rl_own_argument(call, "--stage"),
                              .memory = memory,
                              .every = (int64_t)every,
                              .niceness = (int)niceness,
                              .thresholds = checking.thresholds,
                              .checker = checking.checker,
                              .herald = checking.herald};
    return RL_OK;
}

static rl_status run_serve(const rl_invocation *call, rl_error *err) {
    rl_depot_options options;
    rl_depot *depot = NULL;
    rl_signals_allow_longer();
    rl_status status = read_options(&options, call, err);
    if (status == RL_OK)
        status = rl_depot_open(&depot, &options, err);
    if (status != RL_OK)
        return status;
    rl_cli_note(call, "staging up to %s at %s, until Ctrl-C",
                rl_size_words(call->arena, options.memory),
                rl_shell_word(call->arena, rl_depot_socket(depot)));
    rl_depot_serve(depot, rl_signals_flag());
    rl_signals_await_stop(); /* it has come, and is how serving ends */
    rl_depot_close(depot);
    return RL_OK;
}

const rl_command rl_stage_command_serve = {
    .name = "stage serve",
    .summary = "hold this node's fields in memory, and check each version",
    .examples = "  racklens stage serve --thresholds thresholds.json\n"
                "  racklens stage serve --thresholds thresholds.json --memory 8GB --publish\n",
    .details = "Programs put and get through libracklens-stage. Only your own can reach it. The\n"
               "socket appears once it is ready, and what is staged ends with the service. The\n"
               "thresholds are read again whenever their file changes.\n",
    .options = RL_CHECKING_OPTIONS,
    .own_flags =
        (const rl_cli_flag[]){
            RL_STAGE_FLAG,
            {RL_CLI_OWN, "--memory", NULL, "SIZE",
             "beyond which puts wait; by default a quarter of the machine's"},
            {RL_CLI_OWN, "--stride", NULL, "N", "check only the versions at multiples of N"},
            {RL_CLI_OWN, "--no-check", NULL, NULL,
             "check none; a get still verifies its checksums"},
            {RL_CLI_OWN, "--nice", NULL, "N", "how far checks yield to others: 0 to 19, or 10"},
            RL_CHECKING_FLAGS,
            RL_OWN_NODE_FLAG,
            {0},
        },
    .run = run_serve,
};
