#include "train/flip.h"

#include <math.h>

enum { MOST_DRAWS = 1000 };

/* SplitMix64. */
static uint64_t next_random(uint64_t *seed) {
    uint64_t bits = *seed += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static void toggle(rl_sequence *sequence, const rl_flip *flip) {
    size_t size = rl_field_type_size(sequence->fields[0].grid.type), byte = (size_t)flip->bit / 8;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        byte = size - 1 - byte;
    unsigned char *value = (unsigned char *)sequence->values[0] + (size_t)flip->index * size;
    value[byte] ^= (unsigned char)(1U << flip->bit % 8);
}

bool rl_is_fill(double value, rl_field_type type, const rl_thresholds *thresholds) {
    double fill = type == RL_FIELD_F32 ? (float)thresholds->fill : thresholds->fill;
    return thresholds->has_fill && (value == fill || (isnan(value) && isnan(fill)));
}

bool rl_flip_draw(rl_flip *out, uint64_t *seed, rl_sequence *sequence,
                  const rl_thresholds *thresholds, double least) {
    rl_field_type type = sequence->fields[0].grid.type;
    uint64_t points = (uint64_t)rl_box_points(sequence->pieces[0].box);
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        out->index = (int64_t)(next_random(seed) % points);
        out->bit = (int)(next_random(seed) % (8 * rl_field_type_size(type)));
        double clean = rl_field_value(sequence->values[0], type, out->index);
        toggle(sequence, out);
        double flipped = rl_field_value(sequence->values[0], type, out->index);
        toggle(sequence, out);
        out->error = isfinite(flipped) ? fabs(flipped - clean) / thresholds->scale : INFINITY;
        if (out->error > least && !rl_is_fill(clean, type, thresholds))
            return true;
    }
    return false;
}

rl_status rl_flip_try(rl_findings *out, rl_checker *checker, rl_sequence *sequence, int history,
                      const rl_thresholds *thresholds, const rl_flip *flip, rl_error *err) {
    rl_check check = rl_sequence_check(sequence, history, thresholds);
    const rl_grid *grid = &check.field->grid;
    int64_t at[RL_AXES];
    rl_grid_point(at, grid, flip->index);
    check.region =
        rl_box_meet(check.region, rl_box_widen(rl_box_of_point(at), rl_detect_halo(grid)));
    toggle(sequence, flip);
    rl_status status = rl_checker_run(out, checker, &check, err);
    toggle(sequence, flip);
    return status;
}
