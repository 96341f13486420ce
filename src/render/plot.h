/* What bars and sparklines share: the part that each column plays, and the labels at the left. */
#ifndef RL_RENDER_PLOT_H
#define RL_RENDER_PLOT_H

#include "render/layout.h"

typedef struct rl_plot {
    rl_arena *arena;
    rl_cursor *rows;
    rl_printer *printer;
    rl_layout *layouts;        /* one per field; those of labels are narrowed to fit */
    RL_ARRAY(size_t) labels;   /* the fields that name a line */
    RL_ARRAY(size_t) measures; /* the fields to draw, each as a block of its own */
    bool is_over_time;
    size_t time;         /* the field along a sparkline */
    size_t labels_width; /* gutters included */
    size_t room;         /* the columns to the right of the labels */
} rl_plot;

/* The labels of `row`, or their titles if it is NULL. */
void rl_plot_labels(const rl_plot *plot, const rl_cell *row);
/* `text` at the right of `width` columns. */
void rl_plot_right(const rl_plot *plot, rl_slice text, size_t width);

RL_MUST_CHECK rl_status rl_plot_bars(const rl_plot *plot, rl_error *err);
RL_MUST_CHECK rl_status rl_plot_sparklines(const rl_plot *plot, rl_error *err);

#endif
