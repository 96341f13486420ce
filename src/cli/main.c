#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <racklens/racklens.h>

enum { EXIT_ANSWERED = 0, EXIT_FAILED = 1, EXIT_MISUSED = 2, EXIT_ALARM = 3, EXIT_BY_SIGNAL = 128 };

static rl_status print_version(rl_error *err) {
    printf("racklens %s\n", rl_version());
    return rl_stdout_finish(RL_OK, err);
}

static rl_status dispatch(rl_invocation *call, const char *const *words, rl_error *err) {
    if (rl_equal(words[0], "--version") || rl_equal(words[0], "-V"))
        return print_version(err);
    bool wants_help = rl_equal(words[0], "--help") || rl_equal(words[0], "-h");
    rl_status status =
        rl_command_find(&call->command, call->arena, wants_help ? "help" : words[0], err);
    if (status == RL_OK && call->command->subcommands && words[1] && words[1][0] != '-')
        status = rl_command_find(&call->command, call->arena, *++words, err);
    if (status != RL_OK)
        return status;
    status = rl_arguments_parse(call, words + 1, err);
    if (call->help)
        return rl_help_print(stdout, call, call->command, err);
    if (call->command->subcommands) {
        if (words[1])
            return rl_command_find(&call->command, call->arena, words[1], err);
        rl_help_print(stderr, call, call->command, NULL);
        return RL_ERR_USAGE;
    }
    return status == RL_OK ? call->command->run(call, err) : status;
}

static int conclude(const rl_invocation *call, rl_status status, rl_error *err) {
    /* Whatever failed after a signal failed because of it. */
    int stop = rl_signals_stop();
    if (stop)
        status = rl_fail(err, RL_ERR_CANCELLED, NULL, "interrupted");
    if (status != RL_OK && err->message[0])
        rl_report_error(call, err);
    if (stop)
        return EXIT_BY_SIGNAL + stop;
    if (status == RL_ERR_SUSPECT)
        return EXIT_ALARM;
    return status == RL_OK ? EXIT_ANSWERED : status == RL_ERR_USAGE ? EXIT_MISUSED : EXIT_FAILED;
}

int main(int argc, char **argv) {
    rl_arena arena = {0};
    rl_invocation call = {.arena = &arena};
    rl_error err = {0};
    rl_signals_install();

    rl_status status = RL_ERR_USAGE;
    if (argc > 1)
        status = dispatch(&call, (const char *const *)argv + 1, &err);
    else
        rl_help_print(stderr, &call, NULL, NULL);
    int code = conclude(&call, status, &err);
    rl_arena_release(&arena);
    return code;
}
