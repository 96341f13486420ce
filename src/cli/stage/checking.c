#include "cli/stage/checking.h"

#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/events.h"
#include "event/event.h"

static rl_status read_path(rl_detect_path *out, const rl_invocation *call, rl_error *err) {
    const char *name = rl_own_argument(call, "--path");
    for (*out = RL_PATH_AUTO; *out < RL_PATH_COUNT; ++*out)
        if (!name || rl_equal(name, rl_detect_path_names[*out]))
            return RL_OK;
    rl_strings names = {(const char **)rl_detect_path_names, RL_PATH_COUNT};
    return rl_fail(err, RL_ERR_USAGE, NULL, "--path takes %s, not '%s'",
                   rl_join_words(call->arena, names, "or"), name);
}

rl_status rl_checking_read(rl_checking *out, const rl_invocation *call, rl_error *err) {
    bool publishes = rl_own_argument(call, "--publish") != NULL;
    if (!publishes && rl_own_argument(call, "--socket")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "--socket is the fault agent's, and needs --publish");
        rl_error_hint(err, "the staging service's socket is --stage");
        return RL_ERR_USAGE;
    }
    const char *node = rl_own_argument(call, "--node");
    if (node && !rl_is_node_name(rl_slice_of(node)))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--node takes a name of up to %d ASCII characters, with no blanks",
                       RL_LONGEST_EVENT_LABEL);
    *out = (rl_checking){
        .thresholds = rl_own_argument(call, "--thresholds"),
        .checker.threads = call->threads,
        .herald = {.store = rl_own_argument(call, "--store"),
                   .node = node,
                   .publishes = publishes,
                   .socket = publishes ? rl_events_socket(call) : NULL,
                   .say = rl_cli_warn_of_line,
                   .context = (void *)call},
    };
    return read_path(&out->checker.path, call, err);
}
