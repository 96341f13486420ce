#include "cli/demo/narration.h"

#include "cli/arguments.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "render/display.h"

enum { PART_WIDTH = 11 };

rl_status rl_narrate(const rl_invocation *call, rl_style style, const char *text, size_t width,
                     rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, stdout);
    rl_print_style(&printer, style);
    rl_display_wrapped(&printer, text, 0, width);
    rl_print_style(&printer, RL_STYLE_PLAIN);
    rl_print(&printer, "\n\n");
    return rl_printer_flush(&printer, err);
}

rl_status rl_narrate_step(const rl_invocation *call, const char *part, const char *text,
                          rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, stdout);
    rl_print_style(&printer, RL_STYLE_BOLD);
    rl_print(&printer, rl_format(call->arena, "%-*s", PART_WIDTH, part));
    rl_print_style(&printer, RL_STYLE_PLAIN);
    rl_display_wrapped(&printer, text, PART_WIDTH, RL_PROSE_WIDTH);
    rl_print_char(&printer, '\n');
    return rl_printer_flush(&printer, err);
}

rl_status rl_narrate_command(const rl_invocation *call, const rl_command *command,
                             const char *catalog, const char *const *words, rl_error *err) {
    rl_text typed = {.arena = call->arena};
    rl_text_add(&typed, "$ racklens %s --catalog %s", command->name,
                rl_shell_word(call->arena, catalog));
    for (const char *const *word = words; *word; word++)
        rl_text_add(&typed, " %s", rl_shell_word(call->arena, *word));

    rl_invocation inner = *call;
    inner.command = command;
    inner.words = inner.own = (rl_strings){0};
    inner.catalog = catalog;
    rl_status status = rl_arguments_parse(&inner, words, err);
    if (status == RL_OK)
        status = rl_narrate(call, RL_STYLE_ACCENT, rl_text_get(&typed), 0, err);
    if (status == RL_OK)
        status = command->run(&inner, err);
    if (status == RL_OK)
        putchar('\n');
    return status;
}
