/* Judges the steps of a stream, each against those before it. Every rank calls each function, and
 * all fail if one does. */
#ifndef RL_ADIOS_INSPECTOR_H
#define RL_ADIOS_INSPECTOR_H

#include "adios/part.h"
#include "detect/thresholds.h"

/* Zero is closed. */
typedef struct rl_rank_checker {
    rl_arena arena;
    rl_ranks *ranks;
    rl_strings wanted;
    rl_threshold_file *thresholds;
    rl_checker *checker;
    RL_ARRAY(struct rl_track) tracks; /* of each variable that has been checked */
} rl_rank_checker;

/* Close `*out` even on failure. */
RL_MUST_CHECK rl_status rl_rank_checker_open(rl_rank_checker *out, rl_ranks *ranks,
                                             const rl_orders *orders, rl_error *err);
void rl_rank_checker_close(rl_rank_checker *inspector);

/* The first rank tells racklens of each variable's verdict. */
RL_MUST_CHECK rl_status rl_rank_checker_judge(bool *is_suspect, rl_rank_checker *inspector,
                                              const rl_adios_step *step, rl_error *err);
/* For the end of a stream: warns if nothing, or something that was named, was never checked. */
void rl_rank_checker_review(const rl_rank_checker *inspector);

#endif
