#include "base/time.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/stage/client.h"

#include <stdlib.h>
#include <unistd.h>

/* Of the time-out, which began then. */
static int time_left_ms(const rl_stage_target *target, int64_t start_us) {
    int64_t spent_ms = (rl_steady_us() - start_us) / 1000;
    if (target->timeout_ms == RL_STAGE_FOREVER)
        return RL_STAGE_FOREVER;
    return spent_ms < target->timeout_ms ? target->timeout_ms - (int)spent_ms : 0;
}

static rl_status copy(rl_output *output, const rl_stage_target *target, unsigned flags,
                      rl_error *err) {
    int64_t start_us = rl_steady_us();
    rl_stage_type type;
    int dimensions;
    rl_stage_box all = {0};
    rl_status status = rl_stage_describe(&type, &dimensions, all.count, target->stage,
                                         target->variable, target->timeout_ms, err);
    if (status != RL_OK)
        return status;
    size_t size = (size_t)(all.count[0] * all.count[1] * all.count[2]) *
                  (type == RL_STAGE_FLOAT ? sizeof(float) : sizeof(double));
    void *values = malloc(size);
    if (!values)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for %zu bytes", size);
    status = rl_stage_get(values, size, target->stage, target->variable, target->version, type,
                          &all, flags, time_left_ms(target, start_us), err);
    if (status == RL_OK)
        status = rl_output_fill(output, (rl_slice){values, size}, err);
    free(values);
    return status;
}

/* A reader that leaves early is otherwise no failure, but this may be the only copy. */
static rl_status release(const rl_stage_target *target, rl_error *err) {
    if (rl_signals_pipe_closed())
        return rl_fail(err, RL_ERR_SYSTEM, NULL,
                       "the reader left early, so the version was not released");
    return rl_stage_release(target->stage, target->variable, target->version, err);
}

static rl_status run_get(const rl_invocation *call, rl_error *err) {
    if (!call->output && isatty(STDOUT_FILENO))
        return rl_fail(err, RL_ERR_USAGE, NULL, "raw values are not for a terminal: give -o FILE");
    rl_output output;
    rl_stage_target target = {0};
    unsigned flags = rl_own_argument(call, "--suspect") ? RL_STAGE_ACCEPT_SUSPECT : 0;
    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK)
        status = rl_stage_target_open(&target, call, err);
    if (status == RL_OK)
        status = copy(&output, &target, flags, err);
    if (status == RL_OK && rl_own_argument(call, "--release"))
        status = release(&target, err);
    rl_stage_close(target.stage);
    return status;
}

const rl_command rl_stage_command_get = {
    .name = "stage get",
    .summary = "write a staged version as a raw file",
    .examples = "  racklens stage get --variable heat --variable-version 410 -o heat.raw\n",
    .details = "It waits for the verdict, and exits with 3 if the version is suspect. The first\n"
               "index is the fastest.\n",
    .options = RL_CLI_OUTPUT,
    .own_flags =
        (const rl_cli_flag[]){
            RL_STAGE_TARGET_FLAGS,
            {RL_CLI_OWN, "--suspect", NULL, NULL, "get it even if it is suspect"},
            {RL_CLI_OWN, "--release", NULL, NULL, "then release it, and the versions before it"},
            {0},
        },
    .run = run_get,
};
