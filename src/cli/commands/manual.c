#include "cli/help.h"
#include "cli/output.h"

static rl_status write_pages(const rl_invocation *call, const rl_command *command, rl_error *err) {
    rl_help help = rl_help_of(call->arena, command);
    const char *path =
        rl_format(call->arena, "%s/%s.1", call->words.count ? call->words.items[0] : ".",
                  rl_man_name(call->arena, help.command));
    rl_output output;
    rl_status status = rl_output_prepare_at(&output, call, path, err);
    if (status == RL_OK)
        status = rl_output_open(&output, err);
    if (status == RL_OK)
        rl_man_write(output.file, call->arena, &help);
    status = rl_output_finish(&output, status, err);
    for (const rl_command *const *each = rl_commands_under(command); status == RL_OK && *each;
         each++)
        status = write_pages(call, *each, err);
    return status;
}

static rl_status run_manual(const rl_invocation *call, rl_error *err) {
    return write_pages(call, NULL, err);
}

const rl_command rl_command_manual = {
    .name = "__manual",
    .operands = "[FOLDER]",
    .summary = "write the man pages",
    .examples = "  racklens __manual man1\n",
    .details = "For the build. It may change in any release.\n",
    .most_operands = 1,
    .run = run_manual,
};
