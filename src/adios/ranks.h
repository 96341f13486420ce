/* The processes that relay one stream together. Every rank calls each function, in one order. */
#ifndef RL_ADIOS_RANKS_H
#define RL_ADIOS_RANKS_H

#include "base/error.h"

#include <adios2_c.h>
#include <stdbool.h>

/* `rl_ranks alone = {.count = 1};` never touches MPI. */
typedef struct rl_ranks {
    int self, count;
    bool has_mpi;
    rl_status failure; /* once they have agreed on one */
} rl_ranks;

/* Starts MPI if mpiexec or the like started this process. `*out` is fit for use regardless. */
RL_MUST_CHECK rl_status rl_ranks_join(rl_ranks *out, rl_error *err);
void rl_ranks_leave(rl_ranks *ranks);

/* NULL on failure. `configuration` may be NULL. */
adios2_adios *rl_ranks_start_adios(const rl_ranks *ranks, const char *configuration);

/* Fails on every rank if `status` is a failure on any, or has ever been. The lowest such rank tells
 * racklens of its `err`. */
RL_MUST_CHECK rl_status rl_ranks_agree(rl_ranks *ranks, rl_status status, rl_error *err);
bool rl_ranks_any(const rl_ranks *ranks, bool mine);
/* `out` gets `size` bytes from each rank. */
void rl_ranks_gather(void *out, const rl_ranks *ranks, const void *mine, size_t size);

typedef struct rl_rank_parcel {
    char *bytes;
    size_t size;
} rl_rank_parcel;

/* Each array has a parcel for each rank, of the size that that rank expects. */
void rl_ranks_trade(const rl_rank_parcel *incoming, const rl_ranks *ranks,
                    const rl_rank_parcel *outgoing);

#endif
