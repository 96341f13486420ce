#include "cli/reporting.h"

#include "analysis/analysis.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/progress.h"
#include "cli/shell.h"
#include "cli/show.h"
#include "cli/terminal.h"
#include "render/display.h"

#include <stdlib.h>

const char *rl_cli_analyses(const rl_invocation *call) {
    const char *folder = rl_own_argument(call, "--analyses");
    folder = folder ? folder : getenv("RACKLENS_ANALYSES");
    return folder && *folder ? folder : NULL;
}

static const char *command_of(rl_arena *arena, const rl_panel_view *panel) {
    rl_text text = {.arena = arena};
    rl_text_add(&text, "racklens query");
    RL_EACH (word, panel->words)
        rl_text_add(&text, " %s", rl_shell_word(arena, *word));
    if (panel->sql)
        rl_text_add(&text, " --sql %s", rl_shell_word(arena, panel->sql));
    return rl_text_get(&text);
}

static void print_line(rl_printer *printer, rl_style style, const char *text) {
    rl_print_style(printer, style);
    rl_display_wrapped(printer, text, 0, rl_terminal_width(printer->file));
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_print_char(printer, '\n');
}

static rl_status print_heading(const rl_report_view *view, const rl_panel_view *panel,
                               rl_error *err) {
    rl_arena *arena = view->call->arena;
    FILE *file = view->output->file;
    rl_printer printer = rl_terminal_printer(view->call, file);
    rl_print_repeat(&printer, "\n", view->shown > 0);
    print_line(&printer, RL_STYLE_BOLD, rl_format(arena, "%s [%s]", panel->title, panel->name));
    if (panel->lack) {
        print_line(&printer, RL_STYLE_DIM, rl_format(arena, "No answer: %s", panel->lack));
    } else if (!panel->rows) {
        rl_display_lines(&printer, rl_slice_of(command_of(arena, panel)));
        rl_print_char(&printer, '\n');
    } else if (panel->about) {
        print_line(&printer, RL_STYLE_DIM, panel->about);
    }
    return rl_printer_flush(&printer, err);
}

/* Among other panels, hundreds of buckets are better drawn than listed. */
static rl_status show_rows(const rl_report_view *view, const rl_panel_view *panel, rl_error *err) {
    rl_invocation call = *view->call;
    rl_render_options options = {.zone_name = view->timezone ? view->timezone : "UTC",
                                 .for_spreadsheets = true};
    rl_status status = rl_zone_load(&options.zone, call.arena, options.zone_name, err);
    call.plot |= !rl_own_argument(&call, "--panel") && rl_is_over_time(panel->chart);
    if (status == RL_OK)
        status = rl_show_rows(&call, view->output, panel->rows, options, err);
    if (status != RL_ERR_USAGE || !call.plot)
        return status;
    call.plot = false; /* they cannot be drawn */
    return rl_show_rows(&call, view->output, panel->rows, options, err);
}

rl_status rl_show_panel(rl_report_view *view, const rl_panel_view *panel, rl_error *err) {
    rl_arena *arena = view->call->arena;
    rl_progress_wipe();
    rl_status status =
        rl_equal(view->call->format, "table") ? print_heading(view, panel, err) : RL_OK;
    view->shown++;
    if (status == RL_OK && panel->rows)
        status = show_rows(view, panel, err);
    rl_strings fresh = {0};
    RL_EACH (note, panel->notes)
        if (status == RL_OK && !rl_strings_has(view->said, *note)) {
            RL_PUSH(arena, &fresh, *note);
            RL_PUSH(arena, &view->said, rl_copy(arena, rl_slice_of(*note)));
        }
    rl_report_notes(view->call, fresh);
    return status;
}
