/* Cutting time into buckets. */
#ifndef RL_KERNEL_RULER_H
#define RL_KERNEL_RULER_H

#include "base/calendar.h"
#include "base/time.h"

typedef struct rl_ruler {
    int64_t width; /* counted from 1970; or 0 for the periods of a calendar */
    rl_period period;
    const rl_zone *zone;
} rl_ruler;

typedef struct rl_bucket {
    int64_t number, start, end;
} rl_bucket;

static inline rl_bucket rl_bucket_at(const rl_ruler *ruler, int64_t time) {
    if (ruler->width) {
        int64_t number = rl_floor_divide(time, ruler->width);
        return (rl_bucket){number, number * ruler->width, (number + 1) * ruler->width};
    }
    int64_t number = rl_period_index(ruler->period, time, ruler->zone);
    return (rl_bucket){number, rl_period_start(ruler->period, number, ruler->zone),
                       rl_period_start(ruler->period, number + 1, ruler->zone)};
}

#endif
