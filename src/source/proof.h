/* What a Parquet file's statistics prove. A column that cannot hold a bad cell needs no check. */
#ifndef RL_SOURCE_PROOF_H
#define RL_SOURCE_PROOF_H

#include "base/time.h"
#include "parquet/footer.h"

/* How many of a column's stored units make a second, if all its times lie in the years 1980 to
 * 2199; else 0. In those, each number is a time, and its size leaves no doubt of its unit. */
static inline double rl_proven_per_second(const rl_parquet_column *column, rl_epoch_unit unit) {
    static const double first_s = 315532800;
    static const double last_s = 7258118400;
    static const double units[] = {
        [RL_EPOCH_S] = 1, [RL_EPOCH_MS] = 1e3, [RL_EPOCH_US] = 1e6, [RL_EPOCH_NS] = 1e9};
    rl_parquet_statistics known = column->statistics;
    double per_second = units[unit];
    for (size_t i = RL_EPOCH_S; unit == RL_EPOCH_BY_SIZE && i <= RL_EPOCH_NS; i++)
        if (known.least >= first_s * units[i])
            per_second = units[i];
    if (column->per_second > 0)
        per_second = column->per_second;
    return known.least >= first_s * per_second && known.greatest < last_s * per_second ? per_second
                                                                                       : 0;
}

/* Whether all of some rows have a time, and one over `slack_s` outside [from_us, to_us). */
static inline bool rl_are_proven_outside(rl_parquet_statistics times, double per_second,
                                         double slack_s, int64_t from_us, int64_t to_us) {
    return per_second > 0 && !times.may_be_null &&
           (times.greatest / per_second + slack_s < (double)from_us / 1e6 ||
            times.least / per_second - slack_s > (double)to_us / 1e6);
}

#endif
