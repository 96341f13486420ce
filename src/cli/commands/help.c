#include "cli/help.h"

static rl_status run_help(const rl_invocation *call, rl_error *err) {
    const rl_command *command = NULL;
    rl_status status = RL_OK;
    if (call->words.count)
        status = rl_command_find(&command, call->arena, call->words.items[0], err);
    return status == RL_OK ? rl_help_print(stdout, call, command, err) : status;
}

const rl_command rl_command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "show a command's examples and options",
    .examples = "  racklens help query\n",
    .details = "Without COMMAND it lists the commands.\n",
    .most_operands = 1,
    .run = run_help,
};
