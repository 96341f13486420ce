/* Spans laid over one another: for each key, time is cut into segments at every start and end, and
 * each segment lists what holds throughout it. See plan/join.h for the terms. */
#ifndef RL_KERNEL_OVERLAY_H
#define RL_KERNEL_OVERLAY_H

#include "kernel/set.h"

/* A span is a row of: its start and end; its key, as text; the columns that are taken; those of its
 * claim; then, each if it is wanted, its weight or share, and a label. */
typedef struct rl_overlay_shape {
    size_t key_width, taken_width;
    /* Each segment is divided among its spans' distinct claims: by weight, or else equally. */
    bool divides;
    size_t claim_width;
    bool has_number; /* a weight if it divides, else a share */
    bool has_label;
    bool is_once;
    bool keeps_unmatched; /* a segment that no span holds has one member, all null */
    int64_t forever;      /* segments run from its negative to it */
} rl_overlay_shape;

typedef struct rl_segment {
    int64_t number, from, to;
    int64_t claims; /* if it is divided */
    size_t first_member;
    uint32_t key;
    atomic_bool is_reached; /* by some row */
} rl_segment;

/* The spans of a segment that agree on the taken columns. */
typedef struct rl_overlay_member {
    uint32_t segment, taken;
    double share;
} rl_overlay_member;

typedef struct rl_span {
    int64_t from, to;
    double number;
    uint32_t key, taken, claim, label;
} rl_span;

typedef struct rl_overlay {
    rl_workspace *workspace;
    rl_overlay_shape shape;
    rl_key_index keys, taken, claims, labels;
    rl_vector_type taken_types[RL_KEY_MOST_PARTS];
    rl_span *spans; /* once it is finished, `from` and `to` number segments */
    size_t span_count, span_capacity;
    bool is_too_large;

    rl_segment *segments; /* in order of key and time, and one more to end the members */
    size_t segment_count;
    size_t *first_segment; /* for each key, and then their end */
    rl_overlay_member *members;
    size_t member_count;
    uint32_t nothing; /* the taken key that is all null */
    bool is_reached_known;
} rl_overlay;

rl_overlay *rl_overlay_create(rl_workspace *workspace, rl_overlay_shape shape);
/* An rl_consumer of spans. */
bool rl_overlay_add(void *overlay, const rl_vector *columns, size_t rows);
/* False after failing, or if it would pass the memory limit. */
bool rl_overlay_finish(rl_overlay *overlay);

/* Frees at once one that is not to be used. */
void rl_overlay_abandon(rl_overlay *overlay);

/* Each key that was given, once. NULL after failing. */
const rl_results *rl_overlay_keys(const rl_overlay *overlay);
/* Key, number, from, to and claims. */
const rl_results *rl_overlay_segments(const rl_overlay *overlay);
/* Those of the segment, then the taken columns and the share. */
const rl_results *rl_overlay_members(const rl_overlay *overlay);
/* For each key, its segments' numbers by their starts. NULL after failing. */
rl_series_set *rl_overlay_index(const rl_overlay *overlay);

/* An rl_consumer of the numbers of segments that rows reach. */
bool rl_overlay_reach(void *overlay, const rl_vector *columns, size_t rows);

typedef struct rl_label_counts {
    size_t held, reached;
} rl_label_counts;

/* How many distinct labels hold a segment that overlaps a range, and how many a reached one. */
rl_label_counts rl_overlay_count_labels(const rl_overlay *overlay, int64_t from, int64_t to);

#endif
