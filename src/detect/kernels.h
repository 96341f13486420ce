/* The detectors' work on one row, for one type and one width of vector. */
#ifndef RL_DETECT_KERNELS_H
#define RL_DETECT_KERNELS_H

#include "detect/rules.h"

/* Of the widest vector. Kernels read and write up to this far beyond a row of a plane. */
enum { RL_VECTOR_BYTES = 64 };

/* Points along the first axis, as a reader gives them. */
typedef struct rl_field_row {
    int64_t at[RL_AXES], count;
    const void *versions[1 + RL_DETECT_HISTORY];
    uintptr_t coming; /* where the oldest's next row is likely to be */
} rl_field_row;

/* A row of a plane, in which absent points are NaN, and what lies round it. */
typedef struct rl_window {
    int64_t at[RL_AXES], count;
    const void *planes[5];   /* its first point, from two planes before to two after */
    int64_t stride;          /* in points, to the next row */
    const uintptr_t *coming; /* for each version, used or not, where its next row is likely to be */
} rl_window;

typedef struct rl_detect_kernels {
    /* non_finite and range. */
    void (*scan)(rl_finding highest[RL_DETECTOR_COUNT], const rl_field_row *row,
                 const rl_rules *rules);
    void (*temporal)(rl_finding *highest, const rl_field_row *row, const rl_rules *rules);
    /* Predict's two stages: w, and the score. */
    void (*changes)(void *out, const rl_field_row *row, const rl_rules *rules);
    void (*predict)(rl_finding *highest, const rl_window *changes, const rl_rules *rules);
    /* SLOM's three: v, d and the score. Only those for doubles have them, and take either type. */
    void (*scaled)(void *out, const rl_field_row *row, const rl_rules *rules);
    void (*distances)(void *out, const rl_window *scaled, const rl_rules *rules);
    void (*slom)(rl_finding *highest, const rl_window *distances, const rl_rules *rules);
} rl_detect_kernels;

typedef struct rl_cpu_path {
    const rl_detect_kernels *f32, *f64;
} rl_cpu_path;

extern const rl_detect_kernels rl_scalar_f32, rl_scalar_f64;
#ifdef __x86_64__
extern const rl_detect_kernels rl_avx2_f32, rl_avx2_f64, rl_avx512_f32, rl_avx512_f64;
#endif

#endif
