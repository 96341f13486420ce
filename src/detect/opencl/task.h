/* What the host and the kernels tell each other. It is both C and OpenCL C, in which these types
 * have the same sizes. */
#ifndef RL_DETECT_OPENCL_TASK_H
#define RL_DETECT_OPENCL_TASK_H

/* A group of work-items judges this many points in a row. */
enum { RL_CL_GROUP_POINTS = 4096 };

/* One slab. Its values come in a frame, which has as much of its halo as the grid does. */
typedef struct rl_cl_task {
    double scale, low, high, inverse, gain, fill; /* as in rl_rules */
    int frame[3], slab[3];                        /* their lengths */
    int start[3];                                 /* of the slab in the frame */
    int history, is_nan_fill, is_line, looks_across;
    unsigned detectors;
    unsigned serial;
} rl_cl_task;

/* A detector's highest score in one group. */
typedef struct rl_cl_peak {
    double score;
    int point;       /* its index in the slab */
    unsigned serial; /* the task's, so that what was never written cannot pass for clean */
} rl_cl_peak;

#endif
