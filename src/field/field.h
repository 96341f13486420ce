/* A field is floating-point values on a grid of up to three dimensions. Everywhere the first index
 * is the fastest, and a dimension that is not used has the length 1. */
#ifndef RL_FIELD_FIELD_H
#define RL_FIELD_FIELD_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RL_AXES = 3 };

/* So that no count of points or of bytes overflows. */
#define RL_GRID_MOST_POINTS (INT64_C(1) << 56)

typedef enum rl_field_type { RL_FIELD_F32, RL_FIELD_F64 } rl_field_type;

static inline size_t rl_field_type_size(rl_field_type type) {
    return type == RL_FIELD_F32 ? sizeof(float) : sizeof(double);
}

static inline double rl_field_value(const void *values, rl_field_type type, int64_t index) {
    return type == RL_FIELD_F32 ? ((const float *)values)[index] : ((const double *)values)[index];
}

/* "f32" or "f64". */
const char *rl_field_type_name(rl_field_type type);
bool rl_field_type_parse(rl_field_type *out, const char *name);

/* From `low` up to `high`, which is left out. */
typedef struct rl_box {
    int64_t low[RL_AXES], high[RL_AXES];
} rl_box;

static inline rl_box rl_box_of_point(const int64_t at[RL_AXES]) {
    return (rl_box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
}

/* 0 if it is empty. */
int64_t rl_box_points(rl_box box);
/* What both have, which may be empty. */
rl_box rl_box_meet(rl_box a, rl_box b);
bool rl_box_holds(rl_box outer, rl_box inner);
rl_box rl_box_widen(rl_box box, int64_t margin);

/* Of that point among the box's values. */
static inline int64_t rl_box_index(rl_box box, const int64_t at[RL_AXES]) {
    int64_t index = 0;
    for (int axis = RL_AXES - 1; axis >= 0; axis--)
        index = index * (box.high[axis] - box.low[axis]) + at[axis] - box.low[axis];
    return index;
}

typedef struct rl_grid {
    rl_field_type type;
    int dimensions;
    int64_t shape[RL_AXES];
} rl_grid;

/* Reads `dimensions` lengths. Fails with RL_ERR_USAGE if there is no such grid. */
RL_MUST_CHECK rl_status rl_grid_make(rl_grid *out, rl_field_type type, int dimensions,
                                     const int64_t *shape, rl_error *err);
bool rl_grid_equal(const rl_grid *a, const rl_grid *b);
rl_box rl_grid_box(const rl_grid *grid);
size_t rl_grid_bytes(const rl_grid *grid);
/* The point with that index among the grid's values. */
void rl_grid_point(int64_t out[RL_AXES], const rl_grid *grid, int64_t index);

enum { RL_AXES_TEXT_SIZE = 72 };

/* A shape as "128x128x41" with 'x', or a point as "3,0,7" with ','. Returns `out`. */
char *rl_axes_text(char out[RL_AXES_TEXT_SIZE], const int64_t *numbers, int dimensions,
                   char separator);

/* Every value of a box, without gaps. */
typedef struct rl_piece {
    rl_box box;
    const void *values;
} rl_piece;

/* As much of a field as is at hand, in pieces that do not overlap. They are borrowed. */
typedef struct rl_field {
    rl_grid grid;
    const rl_piece *pieces;
    size_t count;
} rl_field;

/* Copies what `piece` has of `box` to its place in `out`, which holds that box. Returns how many
 * points that was. */
int64_t rl_piece_copy(void *out, rl_box box, const rl_piece *piece, rl_field_type type);
/* The same for every piece. False if they leave some of the box unwritten. */
bool rl_field_gather(void *out, rl_box box, const rl_field *field);

#endif
