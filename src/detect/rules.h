/* What a check comes to, worked out once so that every path follows the same rules. README.md has
 * the arithmetic. */
#ifndef RL_DETECT_RULES_H
#define RL_DETECT_RULES_H

#include "detect/detect.h"

/* Scaled values are held within these, so that no sum of them overflows. */
#define RL_SLOM_MOST 0x1p1000
#define RL_PREDICT_MOST 0x1p100

/* Predict's tolerance where all is flat, and at the most for each axis. */
#define RL_PREDICT_CALM 1.125
#define RL_PREDICT_ROUGH 6.0

typedef struct rl_rules {
    rl_grid grid;
    unsigned detectors; /* those that have something to go by */
    int history;        /* how many earlier versions are read */
    int axes;           /* up to the last that is longer than 1 */
    int halo[RL_AXES];  /* how far beyond a region is read */
    bool wraps[RL_AXES];
    double limits[RL_DETECTOR_COUNT];
    double scale, low, high;
    /* The field's type holds these exactly. */
    double inverse;             /* of the scale */
    double gain;                /* of predict's tolerance, for each unit of roughness */
    double fill;                /* NaN if there is none */
    double safe_low, safe_high; /* a value from one to the other is finite and in range */
    bool is_nan_fill;
    bool looks_across; /* predict does, on this grid and with this history */
} rl_rules;

/* Fails with RL_ERR_USAGE if the check makes no sense. */
RL_MUST_CHECK rl_status rl_rules_make(rl_rules *out, const rl_check *check, rl_error *err);

static inline bool rl_rules_run(const rl_rules *rules, rl_detector detector) {
    return rules->detectors & RL_DETECTOR_BIT(detector);
}

/* Moves `highest` to that point if the score is higher, or as high, not 0, and comes first. Only
 * `score` and `at` are touched. */
void rl_finding_raise(rl_finding *highest, double score, const int64_t at[RL_AXES]);

/* For a field that lacks that point. `version` is 0 for the one judged, then counts back. */
rl_status rl_rules_fail_lacking(const rl_rules *rules, int version, const int64_t at[RL_AXES],
                                rl_error *err);

#endif
