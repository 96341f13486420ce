#include "cli/stage/client.h"
#include "cli/stage/inputs.h"

#include <stdlib.h>
#include <string.h>

typedef struct putting {
    rl_stage_target target;
    int64_t count;
} putting;

static rl_status put_frame(void *context, const rl_field_input *input, void *values,
                           rl_error *err) {
    putting *so_far = context;
    const rl_stage_target *target = &so_far->target;
    const rl_grid *grid = &input->frame.grid;
    rl_stage_type type = grid->type == RL_FIELD_F32 ? RL_STAGE_FLOAT : RL_STAGE_DOUBLE;
    rl_stage_box all = {0};
    memcpy(all.count, grid->shape, sizeof all.count);

    int64_t version;
    rl_status status =
        rl_stage_define(target->stage, target->variable, type, grid->dimensions, grid->shape, err);
    if (status == RL_OK && __builtin_add_overflow(target->version, so_far->count++, &version))
        status = rl_fail(err, RL_ERR_USAGE, NULL, "no version is left for '%s'", input->path);
    if (status == RL_OK)
        status = rl_stage_put(target->stage, target->variable, version, type, &all, values,
                              rl_grid_bytes(grid), target->timeout_ms, err);
    free(values);
    return status;
}

static rl_status run_put(const rl_invocation *call, rl_error *err) {
    if (!call->words.count)
        return rl_fail(err, RL_ERR_USAGE, NULL, "name a file to put");
    putting so_far = {0};
    rl_status status = rl_stage_target_open(&so_far.target, call, err);
    if (status == RL_OK)
        status = rl_inputs_visit(call, call->words, put_frame, &so_far, err);
    rl_stage_close(so_far.target.stage);
    return status;
}

const rl_command rl_stage_command_put = {
    .name = "stage put",
    .operands = "FILE...",
    .summary = "put files into a service, as successive versions",
    .examples = "  racklens stage put step-*.npy --variable heat --variable-version 0\n",
    .details = "The first is --variable-version. It waits for room, but not for verdicts.\n",
    .own_flags =
        (const rl_cli_flag[]){
            RL_STAGE_TARGET_FLAGS,
            {RL_CLI_OWN, "--type", NULL, "f32|f64", "of a raw file's values"},
            {RL_CLI_OWN, "--shape", NULL, "SHAPE", "of a raw file, fastest index first"},
            {0},
        },
    .most_operands = SIZE_MAX,
    .run = run_put,
};
