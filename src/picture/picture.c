#include "picture/picture.h"

#include "base/sort.h"
#include "train/flip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void choose_axes(rl_picture *picture, const rl_grid *grid) {
    int unused = grid->shape[2] == 1 ? 2 : grid->shape[1] == 1 ? 1 : grid->shape[0] == 1 ? 0 : 2;
    picture->across = unused == 0 ? 1 : 0;
    picture->down = unused == 2 ? 1 : 2;
}

/* Returns how many points that leaves along the axis. */
static int64_t open_out(rl_box *box, const rl_grid *grid, int axis, int64_t most) {
    int64_t length = grid->shape[axis] < most ? grid->shape[axis] : most;
    int64_t low = box->low[axis] - length / 2, last_low = grid->shape[axis] - length;
    box->low[axis] = low < 0 ? 0 : low > last_low ? last_low : low;
    box->high[axis] = box->low[axis] + length;
    return length;
}

/* The extremes are left out, or a corrupt value would leave one colour for all the others. */
static void choose_range(rl_picture *picture, rl_arena *arena, const double *values, size_t count) {
    double *sorted = RL_NEW_ARRAY(arena, double, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            sorted[used++] = values[i];
    rl_sort_numbers(sorted, used);
    size_t skipped = used > 2 ? 1 + used / 500 : 0;
    picture->low = used ? sorted[skipped] : 0;
    picture->high = used ? sorted[used - 1 - skipped] : 0;
}

static unsigned char shade_of(const rl_picture *picture, double value) {
    if (!isfinite(value))
        return RL_PICTURE_SHADES;
    double share = (value - picture->low) / (picture->high - picture->low);
    return (unsigned char)(fmin(fmax(share, 0), 1) * (RL_PICTURE_SHADES - 1));
}

rl_picture rl_picture_take(rl_arena *arena, const rl_grid *grid, const void *values,
                           const int64_t at[RL_AXES], const rl_thresholds *thresholds,
                           int64_t most_width, int64_t most_height) {
    rl_picture picture = {.box = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}}};
    choose_axes(&picture, grid);
    picture.width = open_out(&picture.box, grid, picture.across, most_width);
    picture.height = open_out(&picture.box, grid, picture.down, most_height);
    picture.mark_x = at[picture.across] - picture.box.low[picture.across];
    picture.mark_y = at[picture.down] - picture.box.low[picture.down];

    size_t count = (size_t)(picture.width * picture.height);
    void *slice = rl_arena_alloc(arena, count, rl_field_type_size(grid->type));
    rl_piece_copy(slice, picture.box, &(rl_piece){rl_grid_box(grid), values}, grid->type);
    double *shown = RL_NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        double value = rl_field_value(slice, grid->type, (int64_t)i);
        shown[i] = rl_is_fill(value, grid->type, thresholds) ? NAN : value;
    }
    choose_range(&picture, arena, shown, count);
    unsigned char *cells = RL_NEW_ARRAY(arena, unsigned char, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = shade_of(&picture, shown[i]);
    picture.cells = cells;
    return picture;
}

/* From dark blue through green to yellow, ever lighter, and with no red, which is the mark's. */
void rl_picture_color(unsigned char out[3], int shade) {
    static const int stops[][3] = {
        {20, 20, 80}, {40, 90, 150}, {35, 155, 145}, {115, 205, 95}, {250, 240, 90}};
    enum { STEP = RL_PICTURE_SHADES / (RL_COUNT_OF(stops) - 1) };
    if (shade >= RL_PICTURE_SHADES) {
        memset(out, 128, 3);
        return;
    }
    const int *from = stops[shade / STEP], *to = stops[shade / STEP + 1];
    for (int i = 0; i < 3; i++)
        out[i] = (unsigned char)(from[i] + (to[i] - from[i]) * (shade % STEP) / STEP);
}
