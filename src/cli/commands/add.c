#include "add/add.h"
#include "cli/output.h"
#include "cli/shell.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "render/display.h"

#include <string.h>

enum { DEFAULT_WIDTH = 100, MOST_LISTED = 12, MOST_FILES_LISTED = 3 };

typedef struct report {
    rl_arena *arena;
    rl_printer *printer;
    size_t width;
} report;

static const char *some_of(rl_arena *arena, rl_strings items, size_t most) {
    if (items.count <= most + 1)
        return rl_join(arena, items, ", ");
    return rl_format(arena, "%s and %zu more",
                     rl_join(arena, (rl_strings){items.items, most}, ", "), items.count - most);
}

static void print_line(const report *r, rl_style style, const char *label, const char *text) {
    rl_print_style(r->printer, style);
    rl_display(r->printer, rl_slice_of(label));
    rl_print_style(r->printer, RL_STYLE_PLAIN);
    rl_display_wrapped(r->printer, text, rl_display_width(rl_slice_of(label)), r->width);
    rl_print_char(r->printer, '\n');
}

static void print_added(const report *r, const rl_added *added) {
    static const char *const verbs[] = {[RL_ADDED_NEW] = "Added",
                                        [RL_ADDED_COMMENTED] = "Added, but commented out,",
                                        [RL_ADDED_TO_OLD] = "Extended"};
    const char *count =
        added->file_count > 1 ? rl_format(r->arena, ", %zu files", added->file_count) : "";
    print_line(r, RL_STYLE_BOLD, rl_format(r->arena, "%s %s: ", verbs[added->how], added->name),
               rl_format(r->arena, "%s (%s%s)", some_of(r->arena, added->paths, MOST_FILES_LISTED),
                         added->format, count));
    if (added->gives.count && added->how == RL_ADDED_NEW)
        print_line(r, RL_STYLE_PLAIN, "  gives          ",
                   some_of(r->arena, added->gives, MOST_LISTED));
    RL_EACH (units, added->guessed_units)
        print_line(r, RL_STYLE_WARNING, "  units guessed  ", *units);
    if (added->unused.count)
        print_line(r, RL_STYLE_PLAIN, "  commented out  ",
                   some_of(r->arena, added->unused, MOST_LISTED));
    RL_EACH (advice, added->advice)
        print_line(r, RL_STYLE_WARNING, "  check          ", *advice);
}

static void print_questions(const report *r, const rl_invocation *call, rl_questions questions) {
    rl_print(r->printer, questions.count ? "\nNow you can ask:\n" : "");
    RL_EACH (question, questions) {
        rl_text line = {.arena = r->arena};
        rl_text_add(&line, "  racklens query");
        if (call->catalog)
            rl_text_add(&line, " --catalog %s", rl_shell_word(r->arena, call->catalog));
        RL_EACH (word, *question)
            rl_text_add(&line, " %s", rl_shell_word(r->arena, *word));
        print_line(r, RL_STYLE_ACCENT, rl_text_get(&line), "");
    }
}

static rl_status print_addition(const rl_invocation *call, const rl_addition *addition,
                                rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, stdout);
    size_t width = rl_terminal_width(stdout);
    report r = {call->arena, &printer, width ? width : DEFAULT_WIDTH};
    RL_EACH (added, addition->added)
        print_added(&r, added);
    RL_EACH (skipped, addition->skipped) {
        print_line(&r, RL_STYLE_BOLD, "Skipped ",
                   some_of(r.arena, skipped->files, MOST_FILES_LISTED));
        print_line(&r, RL_STYLE_PLAIN, "  ", skipped->why);
    }
    if (addition->yaml) {
        rl_print_char(&printer, '\n');
        print_line(&r, RL_STYLE_PLAIN, addition->is_new ? "Wrote " : "Extended ",
                   rl_format(r.arena, "%s, where each guess has a comment.", addition->catalog));
    }
    print_questions(&r, call, addition->questions);
    return rl_stdout_finish(rl_printer_flush(&printer, err), err);
}

static rl_status write_catalog(const rl_invocation *call, const rl_addition *addition,
                               rl_error *err) {
    rl_output output;
    rl_status status = rl_output_prepare_at(&output, call, addition->catalog, err);
    if (status == RL_OK && !output.target)
        return rl_fail(err, RL_ERR_USAGE, NULL, "the catalog '%s' is not a regular file",
                       addition->catalog);
    return status == RL_OK ? rl_output_fill(&output, rl_slice_of(addition->yaml), err) : status;
}

static rl_status run_add(const rl_invocation *call, rl_error *err) {
    if (!call->words.count || rl_strings_has(call->words, "")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "add needs a file, a folder or a glob");
        rl_error_hint(err, "try 'racklens add .'");
        return RL_ERR_USAGE;
    }
    rl_addition addition;
    rl_status status = rl_addition_prepare(&addition, call->arena, call->catalog, call->words,
                                           (rl_stopper){rl_signals_should_stop, NULL}, err);
    if (status == RL_OK && addition.yaml)
        status = write_catalog(call, &addition, err);
    if (status == RL_OK)
        status = print_addition(call, &addition, err);
    if (status == RL_OK && !addition.yaml && !addition.known_count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "found nothing to add");
    return status;
}

const rl_command rl_command_add = {
    .name = "add",
    .operands = "PATH...",
    .summary = "put files in the catalog, working out what they mean",
    .examples = "  racklens add sacct.txt ldms/ topology.conf\n"
                "  racklens add 'bmc/*.csv.gz' --catalog site.yaml\n",
    .details = "Recognises each file, gathers those of one kind into a dataset, and writes or\n"
               "extends the catalog, keeping what is there. For a table of no known format it\n"
               "guesses what the columns mean, and marks each guess with a comment.\n",
    .options = RL_CLI_CATALOG,
    .most_operands = SIZE_MAX,
    .run = run_add,
};
