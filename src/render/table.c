#include "render/display.h"
#include "render/layout.h"
#include "render/render.h"

/* A longer cell pushes its own row out of line, rather than widening every row. */
enum { WIDEST_COLUMN = 64 };

typedef struct aligned_table {
    const rl_layout *layouts;
    size_t count;
} aligned_table;

static size_t column_width(const rl_layout *layout) {
    return layout->width < WIDEST_COLUMN ? layout->width : WIDEST_COLUMN;
}

/* Numbers stand to the right and all else to the left. No line ends in spaces. */
static void print_aligned(rl_printer *printer, const aligned_table *table, size_t index,
                          rl_slice text) {
    const rl_layout *layout = &table->layouts[index];
    size_t used = rl_display_width(text);
    size_t padding = used < column_width(layout) ? column_width(layout) - used : 0;
    size_t before = rl_layout_is_numeric(layout) ? padding : 0;
    rl_print_repeat(printer, " ", before);
    rl_display(printer, text);
    if (index + 1 < table->count)
        rl_print_repeat(printer, " ", padding - before + RL_LAYOUT_GUTTER);
}

static void print_header(rl_printer *printer, const aligned_table *table) {
    rl_print_style(printer, RL_STYLE_BOLD);
    for (size_t i = 0; i < table->count; i++)
        print_aligned(printer, table, i, rl_slice_of(table->layouts[i].title));
    rl_print_style(printer, RL_STYLE_DIM);
    rl_print_char(printer, '\n');
    for (size_t i = 0; i < table->count; i++) {
        rl_print_repeat(printer, " ", i > 0 ? RL_LAYOUT_GUTTER : 0);
        rl_print_repeat(printer, "-", column_width(&table->layouts[i]));
    }
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_print_char(printer, '\n');
}

static void print_row(rl_printer *printer, const rl_cell *row, void *context) {
    const aligned_table *table = context;
    for (size_t i = 0; i < table->count; i++) {
        char buffer[RL_LAYOUT_TEXT_SIZE];
        print_aligned(printer, table, i, rl_layout_cell_text(buffer, &table->layouts[i], &row[i]));
    }
    rl_print_char(printer, '\n');
}

rl_status rl_render_table(FILE *out, rl_cursor *rows, const rl_render_options *options,
                          rl_error *err) {
    rl_arena arena = {0};
    rl_layout *layouts = NULL;
    rl_status status = rl_layout_measure(&layouts, &arena, rows, options, err);
    if (status == RL_OK) {
        rl_printer printer = {.file = out, .color = options->color};
        aligned_table table = {layouts, rows->fields.count};
        print_header(&printer, &table);
        status = rl_print_rows(&printer, rows, print_row, &table, err);
    }
    rl_arena_release(&arena);
    return status;
}
