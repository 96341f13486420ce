/* Looks for silently corrupted values in a field. A score depends only on the values near its
 * point, and never on the pieces that they came in, on the threads, or on the path that worked it
 * out. */
#ifndef RL_DETECT_DETECT_H
#define RL_DETECT_DETECT_H

#include "field/field.h"

typedef enum rl_detector {
    RL_DETECT_NON_FINITE, /* NaN or an infinity, which scores infinity */
    RL_DETECT_RANGE,      /* scores how far outside it lies, over the scale */
    RL_DETECT_SLOM,
    RL_DETECT_TEMPORAL, /* the baseline: extrapolates each point from its own past */
    RL_DETECT_PREDICT,  /* ours: from its neighbours, and from earlier versions if there are any */
    RL_DETECTOR_COUNT
} rl_detector;

/* "non_finite", "range", "slom", "temporal" and "predict". */
extern const char *const rl_detector_names[RL_DETECTOR_COUNT];

/* A set of detectors is the sum of these. */
#define RL_DETECTOR_BIT(detector) (1U << (detector))

enum {
    RL_DETECT_HALO = 4,   /* a score depends on no point that is further along any axis */
    RL_DETECT_HISTORY = 3 /* nor on more earlier versions */
};

/* As much of RL_DETECT_HALO as this grid needs. */
static inline int rl_detect_halo(const rl_grid *grid) {
    return grid->dimensions == 1 ? RL_DETECT_HALO : 2;
}

/* What is normal for one variable. */
typedef struct rl_thresholds {
    unsigned detectors;
    double scale;     /* values are divided by it: the range that they had in training */
    double low, high; /* what they may be */
    bool has_fill;    /* points with this value, which may be NaN, are nobody's neighbours */
    double fill;
    bool is_periodic[RL_AXES];
    /* With no history, predict allows a point what it misses the neighbours by. Limits hold only
     * for the score that they were trained with. */
    bool looks_across;
    rl_grid grid; /* of the training; it has no dimensions if that is not known */
    /* A higher score is an alarm. By detector, and by the number of earlier versions at hand.
     * Where predict's is NaN, that many were not trained for, and fewer are used. */
    double limits[RL_DETECTOR_COUNT][RL_DETECT_HISTORY + 1];
} rl_thresholds;

/* For a variable that nobody has trained: only values that are not finite are alarms. */
rl_thresholds rl_thresholds_untrained(void);

/* How many of that many earlier versions a check uses. */
int rl_thresholds_history(const rl_thresholds *thresholds, int at_hand);

/* The largest error in one value, in the variable's units, that can pass a check with that many
 * earlier versions, if the field would have passed without it. Infinity if nothing bounds it. */
double rl_thresholds_error_bound(const rl_thresholds *thresholds, int history);

enum { RL_DOUBT_SIZE = 512 };

/* True, with a warning about the variable `name`, if `grid` has the trained one's size in another
 * type or shape. That is most likely a mistake, and one that need raise no alarm. */
bool rl_thresholds_doubt(char out[RL_DOUBT_SIZE], const rl_thresholds *thresholds, const char *name,
                         const rl_grid *grid);

/* Where the halo wraps round a periodic axis, the fields have those points in their own places. */
typedef struct rl_check {
    const rl_field *field;
    rl_box region; /* to judge. The field has it, and all of the grid within the halo of it */
    const rl_field *earlier[RL_DETECT_HISTORY]; /* clean and as wide, the latest first; then NULL */
    const rl_thresholds *thresholds;
} rl_check;

typedef struct rl_finding {
    rl_detector detector;
    int64_t at[RL_AXES];
    double value, score, limit;
} rl_finding;

typedef struct rl_findings {
    bool is_suspect;
    rl_finding alarm; /* if it is suspect, the one to tell of */
    /* Each detector's highest score, at the first point that has it. It is 0, with no point, if
     * nothing scored more or the detector did not run. */
    rl_finding highest[RL_DETECTOR_COUNT];
} rl_findings;

/* Makes `into`, which may start as zero, the findings of both regions, in either order. */
void rl_findings_merge(rl_findings *into, const rl_findings *other);

typedef enum rl_detect_path {
    RL_PATH_AUTO, /* the widest that this processor has */
    RL_PATH_SCALAR,
    RL_PATH_AVX2,
    RL_PATH_AVX512,
    RL_PATH_OPENCL,
    RL_PATH_HYBRID, /* OpenCL and the processor share the work */
    RL_PATH_COUNT
} rl_detect_path;

/* "auto", "scalar", "avx2", "avx512", "opencl" and "hybrid". */
extern const char *const rl_detect_path_names[RL_PATH_COUNT];

/* Zero gives the defaults. */
typedef struct rl_checker_options {
    rl_detect_path path;
    int threads; /* all cores */
} rl_checker_options;

/* Threads, buffers and a device. One thread at a time uses it, and its priority is inherited. */
typedef struct rl_checker rl_checker;

/* Fails with RL_ERR_SYSTEM if this machine lacks the path. */
RL_MUST_CHECK rl_status rl_checker_create(rl_checker **out, const rl_checker_options *options,
                                          rl_error *err);
/* Accepts NULL. */
void rl_checker_destroy(rl_checker *checker);

/* Fails with RL_ERR_USAGE if the fields lack a point that is needed, or differ in their grids. */
RL_MUST_CHECK rl_status rl_checker_run(rl_findings *out, rl_checker *checker, const rl_check *check,
                                       rl_error *err);

#endif
