/* Defines the kernels named KERNELS, for the vectors that lanes.h is told of. */
#ifndef RL_DETECT_KERNELS_TABLE_H
#define RL_DETECT_KERNELS_TABLE_H

#include "detect/kernels/pointwise.h"
#include "detect/kernels/predict.h"
#if REAL_BITS == 64
#include "detect/kernels/slom.h"
#endif

const rl_detect_kernels KERNELS = {
    .scan = scan,
    .temporal = temporal,
    .changes = changes,
    .predict = predict,
#if REAL_BITS == 64
    .scaled = scaled,
    .distances = distances,
    .slom = slom,
#endif
};

#endif
