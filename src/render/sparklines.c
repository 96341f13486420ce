/* One line per series, all on one time axis and one scale. Rows may come in any order: each falls
 * into a bin, one per column of the line, so memory grows with the series and not with the rows. */
#include "base/index.h"
#include "base/sort.h"
#include "render/display.h"
#include "render/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SERIES = 10000, WIDEST_BIN = 4 };

/* Times are doubles here: a microsecond is far below a column. */
typedef struct bin {
    bool has_rows;
    double first_us, last_us;
    double least, greatest; /* NAN if no row has a value */
} bin;

typedef struct series {
    rl_cell *labels; /* indexed by field */
    bin *bins;
} series;

typedef struct spark_chart {
    const rl_plot *plot;
    RL_ARRAY(series *) series; /* in order of first appearance */
    rl_index numbers;          /* of those, by their labels */
    rl_text key;               /* room to spell a row's */
    int64_t first_us, last_us;
    uint64_t grain_us; /* the longest step whose multiples hit every row's time */
    size_t bin_count;
    size_t bin_width;    /* in columns */
    size_t number_width; /* of the min and max after each line; 0 if there is no room */
} spark_chart;

static rl_slice label_bytes(const rl_plot *plot, const rl_cell *row, size_t field) {
    if (row[field].missing)
        return rl_slice_of("");
    if (plot->layouts[field].field.type == RL_TYPE_TEXT)
        return row[field].text;
    return (rl_slice){(const char *)&row[field].integer, sizeof row[field].integer};
}

/* The next one if its labels are new. */
static size_t series_number(spark_chart *chart, const rl_cell *row) {
    chart->key.length = 0;
    RL_EACH (label, chart->plot->labels) {
        rl_slice bytes = label_bytes(chart->plot, row, *label);
        rl_text_append(&chart->key, (rl_slice){(const char *)&bytes.length, sizeof bytes.length});
        rl_text_append(&chart->key, bytes);
    }
    return rl_index_add(&chart->numbers, chart->plot->arena,
                        (rl_slice){rl_text_get(&chart->key), chart->key.length});
}

static series *series_of(spark_chart *chart, const rl_cell *row) {
    const rl_plot *plot = chart->plot;
    size_t number = series_number(chart, row);
    if (number < chart->series.count)
        return chart->series.items[number];
    series *line = RL_NEW(plot->arena, series);
    line->labels = RL_NEW_ARRAY(plot->arena, rl_cell, plot->rows->fields.count);
    RL_EACH (label, plot->labels) {
        rl_cell *cell = &line->labels[*label];
        *cell = row[*label];
        if (!cell->missing && plot->layouts[*label].field.type == RL_TYPE_TEXT)
            cell->text.data = rl_copy(plot->arena, cell->text);
    }
    RL_PUSH(plot->arena, &chart->series, line);
    return line;
}

static rl_status add_series(spark_chart *chart, const rl_cell *row, rl_error *err) {
    series_of(chart, row);
    if (chart->series.count <= MOST_SERIES)
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "cannot plot more than %d series", MOST_SERIES);
    rl_error_hint(err, "group by fewer dimensions, or narrow the question with --where");
    return RL_ERR_USAGE;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return a ? common_divisor(b % a, a) : b;
}

/* Finds the series and the extent of the axis. A row with no time has no place on it. */
static rl_status survey(spark_chart *chart, rl_error *err) {
    rl_cursor *rows = chart->plot->rows;
    const rl_cell *row = NULL;
    rl_status status = rows->rewind(rows, err);
    while (status == RL_OK && (status = rows->next(&row, rows, err)) == RL_OK && row) {
        if (row[chart->plot->time].missing)
            continue;
        int64_t time_us = row[chart->plot->time].integer;
        chart->first_us = time_us < chart->first_us ? time_us : chart->first_us;
        chart->last_us = time_us > chart->last_us ? time_us : chart->last_us;
        chart->grain_us =
            common_divisor(chart->grain_us, (uint64_t)time_us - (uint64_t)chart->first_us);
        chart->grain_us =
            common_divisor(chart->grain_us, (uint64_t)chart->last_us - (uint64_t)time_us);
        status = add_series(chart, row, err);
    }
    return status;
}

static double axis_length_us(const spark_chart *chart) {
    return fmax((double)chart->last_us - (double)chart->first_us, 1);
}

/* No more bins than the rows' own spacing allows, so that a missing bucket is an empty bin. */
static void make_bins(spark_chart *chart) {
    const rl_plot *plot = chart->plot;
    size_t number_width = strlen("min");
    RL_EACH (measure, plot->measures)
        if (plot->layouts[*measure].cell_width > number_width)
            number_width = plot->layouts[*measure].cell_width;
    size_t numbers = 2 * (RL_LAYOUT_GUTTER + number_width);
    bool has_numbers = 3 * numbers <= 2 * plot->room;
    size_t room = has_numbers ? plot->room - numbers : plot->room;
    chart->number_width = has_numbers ? number_width : 0;

    double steps = chart->grain_us ? round(axis_length_us(chart) / (double)chart->grain_us) : 0;
    chart->bin_count = (size_t)fmax(fmin(steps + 1, (double)room), 1);
    chart->bin_width = (size_t)fmax(fmin((double)room / (double)chart->bin_count, WIDEST_BIN), 1);
    RL_EACH (line, chart->series)
        (*line)->bins = RL_NEW_ARRAY(plot->arena, bin, chart->bin_count);
}

static size_t bin_at(const spark_chart *chart, double time_us) {
    double along = fmin((time_us - (double)chart->first_us) / axis_length_us(chart), 1);
    return (size_t)round(along * (double)(chart->bin_count - 1));
}

static void add_sample(bin *to, double time_us, double number) {
    if (!to->has_rows)
        *to = (bin){true, time_us, time_us, NAN, NAN};
    to->first_us = fmin(to->first_us, time_us);
    to->last_us = fmax(to->last_us, time_us);
    if (isfinite(number)) {
        to->least = fmin(to->least, number);
        to->greatest = fmax(to->greatest, number);
    }
}

static rl_status fill_bins(spark_chart *chart, size_t measure, rl_error *err) {
    const rl_plot *plot = chart->plot;
    RL_EACH (line, chart->series)
        for (size_t i = 0; i < chart->bin_count; i++)
            (*line)->bins[i] = (bin){.least = NAN, .greatest = NAN};
    const rl_cell *row = NULL;
    rl_status status = plot->rows->rewind(plot->rows, err);
    while (status == RL_OK && (status = plot->rows->next(&row, plot->rows, err)) == RL_OK && row) {
        if (row[plot->time].missing)
            continue;
        double time_us = (double)row[plot->time].integer;
        add_sample(&series_of(chart, row)->bins[bin_at(chart, time_us)], time_us,
                   rl_layout_number(&plot->layouts[measure], &row[measure]));
    }
    return status;
}

/* The median time from one bin's last row to the next row of its series. */
static double usual_step_us(const spark_chart *chart) {
    rl_arena scratch = {0};
    double *steps = RL_NEW_ARRAY(&scratch, double, chart->series.count * chart->bin_count + 1);
    size_t count = 0;
    RL_EACH (line, chart->series) {
        const bin *previous = NULL;
        for (const bin *at = (*line)->bins; at < (*line)->bins + chart->bin_count; at++) {
            if (at->has_rows && previous)
                steps[count++] = at->first_us - previous->last_us;
            previous = at->has_rows ? at : previous;
        }
    }
    rl_sort_numbers(steps, count);
    double median = count ? steps[(count - 1) / 2] : 0;
    rl_arena_release(&scratch);
    return median;
}

/* Bins can be finer than uneven samples. Those between samples one step apart are no gap. */
static void bridge_steps(const spark_chart *chart, series *line, double step_us) {
    bin *previous = NULL;
    for (bin *at = line->bins; at < line->bins + chart->bin_count; at++) {
        if (!at->has_rows)
            continue;
        if (previous && at->first_us - previous->last_us <= 1.5 * step_us)
            for (bin *between = previous + 1; between < at; between++)
                *between = *previous;
        previous = at;
    }
}

/* A bin shows its highest value, so that no peak is averaged away, or its lowest if that stands out
 * twice as far from the series' usual level. */
static const char *bin_glyph(const bin *at, double usual, const rl_layout *layout) {
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (isnan(at->greatest))
        return " ";
    double shown = usual - at->least > 2 * fabs(at->greatest - usual) ? at->least : at->greatest;
    double range = layout->greatest / 2 - layout->least / 2; /* halved, so it cannot overflow */
    double height = range > 0 ? (shown / 2 - layout->least / 2) / range : shown == 0 ? 0 : 0.5;
    return levels[(size_t)round(height * 7)];
}

static void print_beside(const spark_chart *chart, rl_slice text) {
    if (chart->number_width)
        rl_plot_right(chart->plot, text, RL_LAYOUT_GUTTER + chart->number_width);
}

static void print_extreme(const spark_chart *chart, const rl_layout *layout, double number) {
    char buffer[RL_LAYOUT_TEXT_SIZE];
    print_beside(chart,
                 isnan(number) ? rl_slice_of("-") : rl_layout_number_text(buffer, layout, number));
}

static void print_line(const spark_chart *chart, const series *line, const rl_layout *layout) {
    rl_printer *printer = chart->plot->printer;
    double least = NAN;
    double greatest = NAN;
    double usual = 0;
    double seen = 0;
    for (const bin *at = line->bins; at < line->bins + chart->bin_count; at++) {
        least = fmin(least, at->least);
        greatest = fmax(greatest, at->greatest);
        if (!isnan(at->greatest))
            usual += (at->least / 2 + at->greatest / 2 - usual) / ++seen;
    }
    rl_plot_labels(chart->plot, line->labels);
    rl_print_style(printer, RL_STYLE_ACCENT);
    for (size_t i = 0; i < chart->bin_count; i++)
        rl_print_repeat(printer, bin_glyph(&line->bins[i], usual, layout), chart->bin_width);
    rl_print_style(printer, RL_STYLE_PLAIN);
    print_extreme(chart, layout, least);
    print_extreme(chart, layout, greatest);
    rl_print_char(printer, '\n');
}

static void print_header(const spark_chart *chart, const rl_layout *layout) {
    const rl_plot *plot = chart->plot;
    size_t width = chart->bin_count * chart->bin_width;
    rl_slice title = rl_slice_of(layout->title);
    rl_print_style(plot->printer, RL_STYLE_BOLD);
    if (rl_display_width(title) > width) {
        rl_display_cut(plot->printer, title, plot->labels_width + plot->room);
        rl_print_char(plot->printer, '\n');
        title = rl_slice_of("");
    }
    rl_plot_labels(plot, NULL);
    rl_print_repeat(plot->printer, " ", width - rl_display_cut(plot->printer, title, width));
    print_beside(chart, rl_slice_of("min"));
    print_beside(chart, rl_slice_of("max"));
    rl_print_style(plot->printer, RL_STYLE_PLAIN);
    rl_print_char(plot->printer, '\n');
}

static void print_axis(const spark_chart *chart) {
    const rl_plot *plot = chart->plot;
    const rl_layout *time = &plot->layouts[plot->time];
    char buffers[2][RL_LAYOUT_TEXT_SIZE];
    rl_slice first = rl_layout_cell_text(buffers[0], time, &(rl_cell){.integer = chart->first_us});
    rl_slice last = rl_layout_cell_text(buffers[1], time, &(rl_cell){.integer = chart->last_us});
    const char *text = rl_format(plot->arena, "%s: %s to %s", time->title, first.data, last.data);
    rl_print_char(plot->printer, '\n');
    rl_print_style(plot->printer, RL_STYLE_DIM);
    rl_display_wrapped(plot->printer, text, 0, plot->labels_width + plot->room);
    rl_print_style(plot->printer, RL_STYLE_PLAIN);
    rl_print_char(plot->printer, '\n');
}

static rl_status print_block(spark_chart *chart, size_t measure, rl_error *err) {
    rl_status status = fill_bins(chart, measure, err);
    if (status != RL_OK)
        return status;
    const rl_layout *layout = &chart->plot->layouts[measure];
    double step_us = usual_step_us(chart);
    print_header(chart, layout);
    RL_EACH (line, chart->series) {
        bridge_steps(chart, *line, step_us);
        print_line(chart, *line, layout);
    }
    return RL_OK;
}

rl_status rl_plot_sparklines(const rl_plot *plot, rl_error *err) {
    spark_chart chart = {
        .plot = plot,
        .key.arena = plot->arena,
        .first_us = INT64_MAX,
        .last_us = INT64_MIN,
    };
    rl_status status = survey(&chart, err);
    make_bins(&chart);
    for (size_t i = 0; i < plot->measures.count && status == RL_OK; i++) {
        rl_print_repeat(plot->printer, "\n", i > 0);
        status = print_block(&chart, plot->measures.items[i], err);
    }
    if (status != RL_OK)
        return status;
    if (chart.series.count)
        print_axis(&chart);
    return rl_printer_flush(plot->printer, err);
}
