/* One bar per row. Bars start at zero, so their lengths compare; negative ones run to the left. */
#include "render/plot.h"

#include <math.h>

typedef struct bar_chart {
    const rl_plot *plot;
    size_t measure;
    size_t number_width;
    double left, right; /* the columns on each side of zero */
    double per_column;  /* how much of the measure a column stands for */
} bar_chart;

static bar_chart scale_chart(const rl_plot *plot, size_t measure) {
    const rl_layout *layout = &plot->layouts[measure];
    bar_chart chart = {plot, measure, .number_width = layout->width};
    if (chart.number_width > plot->room / 2)
        chart.number_width = (size_t)fmax((double)layout->cell_width, (double)plot->room / 2);
    double columns = fmax((double)plot->room - (double)chart.number_width - RL_LAYOUT_GUTTER, 1);
    double below = fmax(-layout->least, 0);
    double above = fmax(layout->greatest, 0);
    chart.per_column = below / columns + above / columns;
    chart.left = chart.per_column > 0 ? fmin(round(below / chart.per_column), columns) : 0;
    chart.right = columns - chart.left;
    return chart;
}

static void print_bar(rl_printer *printer, const bar_chart *chart, double number) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    double length = fabs(number) / chart->per_column;
    if (number < 0) {
        size_t halves = (size_t)fmin(fmax(round(2 * length), 1), 2 * chart->left);
        rl_print_repeat(printer, " ", (size_t)chart->left - (halves + 1) / 2);
        rl_print_repeat(printer, "▐", halves % 2);
        rl_print_repeat(printer, "█", halves / 2);
    } else {
        size_t parts = (size_t)fmin(fmax(round(8 * length), 1), 8 * chart->right);
        rl_print_repeat(printer, " ", (size_t)chart->left);
        rl_print_repeat(printer, "█", parts / 8);
        rl_print(printer, eighths[parts % 8]);
    }
}

static void print_row(rl_printer *printer, const rl_cell *row, void *context) {
    const bar_chart *chart = context;
    const rl_layout *layout = &chart->plot->layouts[chart->measure];
    const rl_cell *cell = &row[chart->measure];
    char buffer[RL_LAYOUT_TEXT_SIZE];
    rl_plot_labels(chart->plot, row);
    rl_plot_right(chart->plot, rl_layout_cell_text(buffer, layout, cell), chart->number_width);
    double number = rl_layout_number(layout, cell);
    if (isfinite(number) && number != 0) {
        rl_print_repeat(printer, " ", RL_LAYOUT_GUTTER);
        rl_print_style(printer, RL_STYLE_ACCENT);
        print_bar(printer, chart, number);
        rl_print_style(printer, RL_STYLE_PLAIN);
    }
    rl_print_char(printer, '\n');
}

rl_status rl_plot_bars(const rl_plot *plot, rl_error *err) {
    rl_status status = RL_OK;
    for (size_t i = 0; i < plot->measures.count && status == RL_OK; i++) {
        bar_chart chart = scale_chart(plot, plot->measures.items[i]);
        rl_print_repeat(plot->printer, "\n", i > 0);
        rl_print_style(plot->printer, RL_STYLE_BOLD);
        rl_plot_labels(plot, NULL);
        rl_plot_right(plot, rl_slice_of(plot->layouts[chart.measure].title), chart.number_width);
        rl_print_style(plot->printer, RL_STYLE_PLAIN);
        rl_print_char(plot->printer, '\n');
        status = rl_print_rows(plot->printer, plot->rows, print_row, &chart, err);
    }
    return status;
}
