#include "catalog/catalog.h"
#include "cli/remote.h"
#include "cli/show.h"
#include "cli/terminal.h"
#include "plan/survey.h"
#include "render/display.h"
#include "render/sheet.h"

#include <fnmatch.h>

enum { DEFAULT_WIDTH = 100, GUTTER = 2 };

static bool matches(const char *pattern, const rl_offer *offer) {
    return fnmatch(pattern, offer->name, 0) == 0;
}

static rl_status refuse_pattern(rl_arena *arena, rl_offers offers, const char *pattern,
                                rl_error *err) {
    rl_strings names = {0};
    RL_EACH (offer, offers)
        RL_PUSH(arena, &names, offer->name);
    rl_error_set(err, RL_ERR_NO_ANSWER, NULL, "the catalog offers no value that matches '%s'",
                 pattern);
    if (!rl_hint_nearest(err, pattern, names))
        rl_error_hint(err, "'racklens list' shows them all");
    return RL_ERR_NO_ANSWER;
}

/* Keeps the offers that any pattern matches. Each pattern must match one. */
static rl_status narrow(rl_offers *offers, rl_arena *arena, rl_strings patterns, rl_error *err) {
    rl_offers kept = {0};
    rl_strings used = {0};
    RL_EACH (offer, *offers) {
        bool is_wanted = !patterns.count;
        RL_EACH (pattern, patterns)
            if (matches(*pattern, offer)) {
                is_wanted = true;
                rl_strings_add(arena, &used, *pattern);
            }
        if (is_wanted)
            RL_PUSH(arena, &kept, *offer);
    }
    RL_EACH (pattern, patterns)
        if (!rl_strings_has(used, *pattern))
            return refuse_pattern(arena, *offers, *pattern, err);
    *offers = kept;
    return RL_OK;
}

static rl_cursor *as_rows(rl_arena *arena, rl_offers offers) {
    static const rl_heading fields[] = {
        {.name = "name"},    {.name = "kind"},    {.name = "units"},
        {.name = "sources"}, {.name = "reaches"},
    };
    rl_sheet *sheet = rl_sheet_create(arena, fields, RL_COUNT_OF(fields));
    RL_EACH (offer, offers) {
        rl_sheet_add_text(sheet, offer->name);
        rl_sheet_add_text(sheet, offer->kind);
        rl_sheet_add_text(sheet, offer->units);
        rl_sheet_add_text(sheet, rl_join(arena, offer->sources, "; "));
        rl_sheet_add_text(sheet, rl_join(arena, offer->reaches, ","));
    }
    return &sheet->cursor;
}

/* The table for people. A value may reach dozens of dimensions, and many values reach the same, so
 * each such set is written once, above its values. */
typedef struct listing {
    rl_arena *arena;
    rl_printer *printer;
    size_t width;
    size_t columns[3]; /* the widths of name, kind and units */
} listing;

static rl_slice leading_cell(const rl_offer *offer, size_t column) {
    const char *cells[] = {offer->name, offer->kind, offer->units ? offer->units : ""};
    return rl_slice_of(cells[column]);
}

static void print_offer(const listing *list, const rl_offer *offer) {
    size_t used = GUTTER;
    rl_print_repeat(list->printer, " ", GUTTER);
    for (size_t i = 0; i < RL_COUNT_OF(list->columns); i++) {
        rl_slice cell = leading_cell(offer, i);
        rl_display(list->printer, cell);
        rl_print_repeat(list->printer, " ", list->columns[i] - rl_display_width(cell) + GUTTER);
        used += list->columns[i] + GUTTER;
    }
    rl_display_wrapped(list->printer, rl_join(list->arena, offer->sources, "; "), used,
                       list->width);
    rl_print_char(list->printer, '\n');
}

static void print_reach(const listing *list, const char *reach) {
    rl_print_style(list->printer, RL_STYLE_BOLD);
    rl_print(list->printer, "By ");
    rl_display_wrapped(list->printer, reach[0] ? reach : "no dimension", sizeof "By", list->width);
    rl_print_style(list->printer, RL_STYLE_PLAIN);
    rl_print_char(list->printer, '\n');
}

static rl_status print_listing(const rl_invocation *call, FILE *file, rl_offers offers,
                               rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, file);
    size_t width = rl_terminal_width(file);
    listing list = {call->arena, &printer, .width = width ? width : DEFAULT_WIDTH};
    const char **reach_of = RL_NEW_ARRAY(call->arena, const char *, offers.count);
    rl_strings reaches = {0};
    for (size_t i = 0; i < offers.count; i++) {
        reach_of[i] = rl_join(call->arena, offers.items[i].reaches, ", ");
        rl_strings_add(call->arena, &reaches, reach_of[i]);
        for (size_t j = 0; j < RL_COUNT_OF(list.columns); j++) {
            size_t cell = rl_display_width(leading_cell(&offers.items[i], j));
            list.columns[j] = cell > list.columns[j] ? cell : list.columns[j];
        }
    }
    RL_EACH (reach, reaches) {
        rl_print_repeat(&printer, "\n", reach != reaches.items);
        print_reach(&list, *reach);
        for (size_t i = 0; i < offers.count; i++)
            if (rl_equal(reach_of[i], *reach))
                print_offer(&list, &offers.items[i]);
    }
    return rl_printer_flush(&printer, err);
}

static rl_status show_offers(const rl_invocation *call, rl_offers offers, rl_error *err) {
    rl_output output;
    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK)
        status = rl_output_open(&output, err);
    if (status == RL_OK && rl_equal(call->format, "table"))
        status = print_listing(call, output.file, offers, err);
    else if (status == RL_OK)
        status =
            rl_show_rows(call, &output, as_rows(call->arena, offers), (rl_render_options){0}, err);
    return rl_output_finish(&output, status, err);
}

static rl_status list_remotely(const rl_invocation *call, rl_error *err) {
    rl_offers offers;
    rl_status status = rl_remote_offers(&offers, call, err);
    if (status == RL_OK)
        status = narrow(&offers, call->arena, call->words, err);
    return status == RL_OK ? show_offers(call, offers, err) : status;
}

static rl_status run_list(const rl_invocation *call, rl_error *err) {
    if (rl_is_remote(call))
        return list_remotely(call, err);
    rl_catalog *catalog = NULL;
    rl_status status = rl_catalog_open_store(&catalog, call->store, call->catalog, err);
    if (status != RL_OK)
        return status;
    rl_offers offers = rl_offers_of(call->arena, catalog);
    status = narrow(&offers, call->arena, call->words, err);
    if (status == RL_OK)
        status = show_offers(call, offers, err);
    rl_catalog_destroy(catalog);
    return status;
}

const rl_command rl_command_list = {
    .name = "list",
    .operands = "[VALUE]...",
    .summary = "show what can be asked",
    .examples = "  racklens list\n"
                "  racklens list energy '*temperature'\n"
                "  racklens list --format csv\n",
    .details = "Shows each value, stored or derivable, with its kind, its units and where it\n"
               "comes from, under the dimensions that it can be asked by. A VALUE may be a\n"
               "glob. No data is read.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING,
    .own_flags = rl_remote_flags,
    .formats = rl_row_formats,
    .most_operands = SIZE_MAX,
    .run = run_list,
};
