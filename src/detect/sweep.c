#include "detect/sweep.h"

#include "detect/reader.h"

#include <assert.h>
#include <string.h>

/* A tile is as wide and as tall as lets five of its planes stay in a core's own cache. */
enum { TILE_WIDTH = 512, FLAT_TILE_WIDTH = 2048, PLANE_BYTES = 80 << 10 };

enum { HALO_BYTES = RL_DETECT_HALO * sizeof(double) };

/* The last few planes of a tile, with their halos. */
typedef struct ring {
    char *planes[5]; /* the newest first; each at the tile's first point */
    int depth;
    int64_t point_bytes, row_bytes;
} ring;

typedef struct tile {
    const rl_rules *rules;
    const rl_detect_kernels *own, *wide; /* for the field's type, and for doubles */
    rl_finding *highest;
    rl_row_reader readers[1 + RL_DETECT_HISTORY];
    uintptr_t coming[1 + RL_DETECT_HISTORY];
    rl_box box;
    int64_t width;
    bool is_loop; /* it has all of a first axis that wraps, so a row's halo is its own other end */
    ring changes, scaled, distances;
} tile;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* A row's first point is aligned. Its halo and a kernel's overrun lie in a vector to either side.
 */
static int64_t padded_bytes(int64_t width, int64_t point_bytes) {
    return ((width * point_bytes + RL_VECTOR_BYTES - 1) / RL_VECTOR_BYTES + 3) * RL_VECTOR_BYTES;
}

/* Returns the end of what it took of `space`. */
static char *ring_place(ring *r, char *space, const tile *t, int depth, int64_t point_bytes) {
    const int halo = t->rules->halo[1];
    *r = (ring){.depth = t->rules->axes == 3 ? depth : 1,
                .point_bytes = point_bytes,
                .row_bytes = padded_bytes(t->width, point_bytes)};
    for (int age = 0; age < 5; age++)
        r->planes[age] = space + halo * r->row_bytes + RL_VECTOR_BYTES;
    int64_t plane_bytes = (t->box.high[1] - t->box.low[1] + 2 * halo) * r->row_bytes;
    for (int age = 0; age < r->depth; age++)
        r->planes[age] += age * plane_bytes;
    return space + r->depth * plane_bytes;
}

static void ring_turn(ring *r) {
    for (int age = 1; age < r->depth; age++) {
        char *older = r->planes[age];
        r->planes[age] = r->planes[0];
        r->planes[0] = older;
    }
}

/* In the newest plane. `x` and `y` count from the tile's first point. */
static char *ring_point(const ring *r, int64_t x, int64_t y) {
    return r->planes[0] + y * r->row_bytes + x * r->point_bytes;
}

/* Onto that row of the middle plane, which is the plane `z` of the grid. It starts `margin` points
 * early, and ends half as many late. */
static inline void ring_window(rl_window *out, const ring *r, const tile *t, int64_t margin,
                               int64_t y, int64_t z) {
    *out = (rl_window){.at = {t->box.low[0] - margin, t->box.low[1] + y, z},
                       .count = t->width + margin + margin / 2,
                       .coming = t->coming,
                       .stride = r->point_bytes == 4 ? r->row_bytes / 4 : r->row_bytes / 8};
    int64_t offset = y * r->row_bytes - margin * r->point_bytes;
    for (int age = 0; age < r->depth; age++)
        out->planes[2 + r->depth / 2 - age] = r->planes[age] + offset;
}

/* Every bit set is a NaN of either type. */
static void mark_absent(char *first, int64_t bytes) {
    memset(first, 0xFF, (size_t)bytes);
}

/* Fills the newest plane's row `y` by `kernel`, and marks what `row` leaves of it as absent. */
static inline void ring_fill(const ring *r, const tile *t, int64_t y, const rl_field_row *row,
                             void (*kernel)(void *, const rl_field_row *, const rl_rules *)) {
    char *padded = ring_point(r, 0, y) - RL_VECTOR_BYTES;
    if (row->count == 0) {
        mark_absent(padded, r->row_bytes);
        return;
    }
    char *first = ring_point(r, row->at[0] - t->box.low[0], y);
    char *end = first + row->count * r->point_bytes;
    mark_absent(padded, RL_VECTOR_BYTES);
    kernel(first, row, t->rules);
    if (t->is_loop) {
        memmove(first - HALO_BYTES, end - HALO_BYTES, HALO_BYTES);
        memmove(end, first, HALO_BYTES);
    } else {
        mark_absent(end, HALO_BYTES);
    }
}

static bool is_within(const tile *t, int axis, int64_t index, int margin) {
    return index >= t->box.low[axis] - margin && index < t->box.high[axis] + margin;
}

/* The tile's row with its halo, as far as the grid has it. */
static rl_status read_row(rl_field_row *out, tile *t, int64_t y, int64_t z, rl_error *err) {
    const rl_rules *rules = t->rules;
    const int64_t *shape = rules->grid.shape;
    int64_t low = t->box.low[0] - rules->halo[0], high = t->box.high[0] + rules->halo[0];
    if (!rules->wraps[0] || t->is_loop) {
        low = low > 0 ? low : 0;
        high = least(high, shape[0]);
    }
    y = rules->wraps[1] ? rl_wrapped(y, shape[1]) : y;
    z = rules->wraps[2] ? rl_wrapped(z, shape[2]) : z;
    *out = (rl_field_row){.at = {low, y, z}};
    if (y < 0 || y >= shape[1] || z < 0 || z >= shape[2])
        return RL_OK;
    out->count = high - low;
    for (int version = 0; version <= rules->history; version++) {
        out->versions[version] = rl_row_reader_get(&t->readers[version], out->at, out->count);
        if (!out->versions[version])
            return rl_rules_fail_lacking(rules, version, t->readers[version].lacking, err);
    }
    for (int version = 0; version <= RL_DETECT_HISTORY; version++)
        t->coming[version] = t->readers[version <= rules->history ? version : 0].coming;
    out->coming = t->coming[rules->history];
    return RL_OK;
}

static void judge_points(const tile *t, const rl_field_row *with_halo) {
    int64_t skipped = (t->box.low[0] - with_halo->at[0]) * t->changes.point_bytes;
    rl_field_row row = {.at = {t->box.low[0], with_halo->at[1], with_halo->at[2]},
                        .count = t->width};
    _Alignas(RL_VECTOR_BYTES) char short_rows[1 + RL_DETECT_HISTORY][2 * RL_VECTOR_BYTES];
    for (int version = 0; version <= t->rules->history; version++) {
        row.versions[version] = (const char *)with_halo->versions[version] + skipped;
        /* Without its halo, the row may be shorter than a vector. */
        if (row.count < RL_READER_LEAST_POINTS) {
            memset(short_rows[version], 0, sizeof short_rows[version]);
            row.versions[version] = memcpy(short_rows[version], row.versions[version],
                                           (size_t)(row.count * t->changes.point_bytes));
        }
    }
    if (rl_rules_run(t->rules, RL_DETECT_NON_FINITE) || rl_rules_run(t->rules, RL_DETECT_RANGE))
        t->own->scan(t->highest, &row, t->rules);
    if (rl_rules_run(t->rules, RL_DETECT_TEMPORAL))
        t->own->temporal(&t->highest[RL_DETECT_TEMPORAL], &row, t->rules);
}

/* The row at `y` and `z` is the last that the one a halo behind it was waiting for. */
static void advance_predict(const tile *t, const rl_field_row *row, int64_t y, int64_t z) {
    const int *halo = t->rules->halo;
    ring_fill(&t->changes, t, y - t->box.low[1], row, t->own->changes);
    y -= halo[1];
    z -= halo[2];
    if (is_within(t, 1, y, 0) && is_within(t, 2, z, 0)) {
        rl_window window;
        ring_window(&window, &t->changes, t, 0, y - t->box.low[1], z);
        t->own->predict(&t->highest[RL_DETECT_PREDICT], &window, t->rules);
    }
}

/* Likewise, in two steps of half a halo. Along a row d starts further out, to stay aligned. */
static void advance_slom(const tile *t, const rl_field_row *row, int64_t y, int64_t z) {
    const int *halo = t->rules->halo;
    const int step[RL_AXES] = {RL_DETECT_HALO, halo[1] / 2, halo[2] / 2};
    ring_fill(&t->scaled, t, y - t->box.low[1], row, t->wide->scaled);
    y -= step[1];
    z -= step[2];
    if (is_within(t, 1, y, step[1]) && is_within(t, 2, z, step[2])) {
        rl_window window;
        ring_window(&window, &t->scaled, t, step[0], y - t->box.low[1], z);
        t->wide->distances(ring_point(&t->distances, -step[0], y - t->box.low[1]), &window,
                           t->rules);
    }
    y -= step[1];
    z -= step[2];
    if (is_within(t, 1, y, 0) && is_within(t, 2, z, 0)) {
        rl_window window;
        ring_window(&window, &t->distances, t, 0, y - t->box.low[1], z);
        t->wide->slom(&t->highest[RL_DETECT_SLOM], &window, t->rules);
    }
}

static void place_buffers(tile *t, char *buffers) {
    int64_t point_bytes = (int64_t)rl_field_type_size(t->rules->grid.type);
    char *space = buffers;
    for (int version = 0; version <= t->rules->history; version++) {
        t->readers[version].spare = space;
        space += padded_bytes(t->width, point_bytes);
    }
    space = ring_place(&t->changes, space, t, 5, point_bytes);
    space = ring_place(&t->scaled, space, t, 3, sizeof(double));
    space = ring_place(&t->distances, space, t, 3, sizeof(double));
    assert(space <= buffers + RL_SWEEP_BYTES);
    (void)space;
}

static rl_status sweep_tile(tile *t, rl_error *err) {
    const int *halo = t->rules->halo;
    for (int64_t z = t->box.low[2] - halo[2]; z < t->box.high[2] + halo[2]; z++) {
        ring_turn(&t->changes);
        ring_turn(&t->scaled);
        ring_turn(&t->distances);
        for (int64_t y = t->box.low[1] - halo[1]; y < t->box.high[1] + halo[1]; y++) {
            rl_field_row row;
            rl_status status = read_row(&row, t, y, z, err);
            if (status != RL_OK)
                return status;
            if (rl_rules_run(t->rules, RL_DETECT_PREDICT))
                advance_predict(t, &row, y, z);
            if (rl_rules_run(t->rules, RL_DETECT_SLOM))
                advance_slom(t, &row, y, z);
            if (is_within(t, 1, y, 0) && is_within(t, 2, z, 0))
                judge_points(t, &row);
        }
    }
    return RL_OK;
}

/* The length of the fewest equal parts that are no longer than `most`. */
static int64_t share_of(int64_t length, int64_t most) {
    int64_t parts = (length + most - 1) / most;
    return (length + parts - 1) / parts;
}

rl_status rl_sweep_run(rl_finding highest[RL_DETECTOR_COUNT], const rl_sweep *sweep, rl_box box,
                       rl_error *err) {
    const rl_rules *rules = sweep->rules;
    bool is_narrow = rules->grid.type == RL_FIELD_F32;
    tile t = {.rules = rules,
              .own = is_narrow ? sweep->path.f32 : sweep->path.f64,
              .wide = sweep->path.f64,
              .highest = highest,
              .readers = {{.field = sweep->check->field}}};
    for (int version = 1; version <= rules->history; version++)
        t.readers[version].field = sweep->check->earlier[version - 1];

    bool is_flat = rules->axes < 3;
    int64_t width = share_of(box.high[0] - box.low[0], is_flat ? FLAT_TILE_WIDTH : TILE_WIDTH);
    int64_t row_bytes =
        padded_bytes(width, is_narrow && !rl_rules_run(rules, RL_DETECT_SLOM) ? 4 : 8);
    int64_t height =
        share_of(box.high[1] - box.low[1], (is_flat ? 5 : 1) * PLANE_BYTES / row_bytes);
    for (int64_t y = box.low[1]; y < box.high[1]; y += height)
        for (int64_t x = box.low[0]; x < box.high[0]; x += width) {
            t.box = rl_box_meet(box, (rl_box){{x, y, 0}, {x + width, y + height, INT64_MAX}});
            t.width = t.box.high[0] - x;
            t.is_loop = rules->wraps[0] && t.width == rules->grid.shape[0];
            place_buffers(&t, sweep->buffers);
            rl_status status = sweep_tile(&t, err);
            if (status != RL_OK)
                return status;
        }
    return RL_OK;
}
