#include "cli/command.h"

const rl_command *const rl_commands[] = {
    &rl_command_add,
    &rl_command_query,
    &rl_command_explain,
    &rl_command_run,
    &rl_command_report,
    &rl_command_why,
    &rl_command_list,
    &rl_command_check,
    &rl_command_cache,
    &rl_command_import,
    &rl_command_watch,
    &rl_command_store,
    &rl_command_serve,
    &rl_command_token,
    &rl_command_demo,
    &rl_command_help,
    NULL,
};

rl_status rl_command_find(const rl_command **out, rl_arena *arena, const char *name,
                          rl_error *err) {
    rl_strings names = {0};
    for (const rl_command *const *command = rl_commands; *command; command++) {
        if (rl_equal((*command)->name, name)) {
            *out = *command;
            return RL_OK;
        }
        RL_PUSH(arena, &names, (*command)->name);
    }
    if (name[0] == '-') {
        rl_error_set(err, RL_ERR_USAGE, NULL, "expected a command before '%s'", name);
        rl_error_hint(err, "options follow the command; see 'racklens --help'");
        return RL_ERR_USAGE;
    }
    rl_error_set(err, RL_ERR_USAGE, NULL, "unknown command '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "the commands are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_USAGE;
}
