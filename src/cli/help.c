#include "cli/help.h"

#include "cli/arguments.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "render/display.h"

#include <string.h>

enum { COMMAND_COLUMN = 11, OPTION_COLUMN = 24, HELP_WIDTH = 80 };

static void add_flags(rl_help *help, rl_arena *arena, const rl_command *command,
                      const char *heading, rl_cli_flag_list flags) {
    if (flags.count)
        rl_help_add_section(help, arena, heading);
    RL_EACH (flag, flags) {
        const char *name =
            flag->letter ? rl_format(arena, "%s, %s", flag->letter, flag->name) : flag->name;
        const char *text = flag->help;
        if (flag->option == RL_CLI_FORMAT)
            text = rl_format(arena, "%s; %s %s",
                             rl_join_words(arena, rl_command_formats(arena, command), "or"),
                             command->options & RL_CLI_OUTPUT ? rl_format(arena, "%s, else", text)
                                                              : "by default",
                             command->formats[0]);
        rl_help_add_entry(help, arena, name, flag->argument, text);
    }
}

static void add_commands(rl_help *help, rl_arena *arena, const char *heading,
                         const rl_command *const *commands) {
    rl_help_add_section(help, arena, heading);
    for (; *commands; commands++) {
        rl_help_add_entry(help, arena, rl_command_word(*commands), NULL, (*commands)->summary);
        RL_PUSH(arena, &help->related, rl_format(arena, "racklens %s", (*commands)->name));
    }
}

static rl_help help_of_program(rl_arena *arena) {
    rl_help help = {
        .command = "racklens",
        .summary = "ask questions of a computing centre's monitoring files",
        .examples = "  racklens demo\n"
                    "  racklens list\n"
                    "  racklens query heat --by application,rack\n"
                    "  racklens query energy:kWh --by user --sort -energy --limit 10\n",
        .usage = "  racklens COMMAND [ARGUMENT]...\n"
                 "  racklens COMMAND --help\n"
                 "  racklens --version\n",
        .details = "A catalog, racklens.yaml, says what your files' columns mean.\n"
                   "'racklens demo' writes one to start from.\n",
    };
    add_commands(&help, arena, "Commands", rl_commands_under(NULL));
    RL_PUSH(arena, &help.related, "racklens-agent");
    return help;
}

rl_help rl_help_of(rl_arena *arena, const rl_command *command) {
    if (!command)
        return help_of_program(arena);
    rl_help help = {
        .command = rl_format(arena, "racklens %s", command->name),
        .summary = command->summary,
        .examples = command->examples,
        .usage =
            rl_format(arena, "  racklens %s%s%s [OPTION]...\n", command->name,
                      command->operands ? " " : "", command->operands ? command->operands : ""),
        .details = command->details,
    };
    size_t parent_length = strlen(help.command) - strlen(rl_command_word(command)) - strlen(" ");
    RL_PUSH(arena, &help.related, rl_copy(arena, (rl_slice){help.command, parent_length}));
    if (command->subcommands)
        add_commands(&help, arena, "Subcommands", command->subcommands);
    add_flags(&help, arena, command, "The question", rl_question_flags(arena, command));
    add_flags(&help, arena, command, "Options", rl_command_flags(arena, command));
    return help;
}

static void print_heading(rl_printer *printer, const char *heading) {
    rl_print_char(printer, '\n');
    rl_print_style(printer, RL_STYLE_BOLD);
    rl_print(printer, heading);
    rl_print_char(printer, ':');
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_print_char(printer, '\n');
}

static void print_entry(rl_printer *printer, const rl_help_entry *entry) {
    size_t column = entry->term[0] == '-' ? OPTION_COLUMN : COMMAND_COLUMN;
    size_t used = strlen("  ") + strlen(entry->term);
    rl_print(printer, "  ");
    rl_print(printer, entry->term);
    if (used + strlen("  ") > column) {
        rl_print_char(printer, '\n');
        used = 0;
    }
    rl_print_repeat(printer, " ", column - used);
    rl_display_wrapped(printer, entry->text, column, HELP_WIDTH);
    rl_print_char(printer, '\n');
}

rl_status rl_help_print(FILE *out, const rl_invocation *call, const rl_command *command,
                        rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, out);
    rl_help help = rl_help_of(call->arena, command);
    rl_print(&printer, rl_format(call->arena, "%s: %s\n", help.command, help.summary));
    print_heading(&printer, "Examples");
    rl_print(&printer, help.examples);
    print_heading(&printer, "Usage");
    rl_print(&printer, rl_format(call->arena, "%s\n%s", help.usage, help.details));
    RL_EACH (section, help.sections) {
        print_heading(&printer, section->heading);
        RL_EACH (entry, section->entries)
            print_entry(&printer, entry);
    }
    rl_status status = rl_printer_flush(&printer, err);
    return rl_signals_pipe_closed() ? RL_OK : status;
}
