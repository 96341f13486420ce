#include "adios/ranks.h"

#include "adios/tell.h"
#include "base/number.h"
#include "base/text.h"
#include "base/time.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A rank that has failed waits this long for the others, which may be stuck without it. */
#define FAILED_PATIENCE_US (10 * RL_SECOND_US)

enum { MOST_MESSAGE_BYTES = 1 << 30 };

/* 0 if there is no launcher. */
static int64_t launched_count(void) {
    static const char *const names[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        int64_t count;
        if (text && rl_number_scaled(&count, rl_slice_of(text), 0))
            return count;
    }
    return getenv("PMI_PORT") || getenv("PMI_RANK") || getenv("PMIX_RANK");
}

/* MPICH 5 keeps the name of a node's shared memory until MPI_Finalize, for ranks that may join
 * late, so a kill would leave it for good. Once all have it mapped, it can do without. */
static void unlink_shared_memory(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        char *path = strchr(line, '/');
        if (path && rl_slice_strip_start(&(rl_slice){path, strlen(path)}, "/dev/shm/mpich_")) {
            path[strcspn(path, "\n")] = '\0';
            unlink(path); /* another rank may have been first */
        }
    }
    free(line);
    fclose(maps);
}

rl_status rl_ranks_join(rl_ranks *out, rl_error *err) {
    int64_t launched = launched_count();
    *out = (rl_ranks){.count = 1, .has_mpi = launched > 0};
    if (!out->has_mpi)
        return RL_OK;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    unlink_shared_memory();
    MPI_Comm_rank(MPI_COMM_WORLD, &out->self);
    MPI_Comm_size(MPI_COMM_WORLD, &out->count);
    if (out->count > 1 || launched == 1)
        return RL_OK;
    /* Else each would relay the whole stream, to the same place. */
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "%d ranks were started, but MPI finds each alone",
                 (int)launched);
    rl_error_hint(err, "use the mpiexec of the MPI that ADIOS2 was built with");
    return RL_ERR_SYSTEM;
}

void rl_ranks_leave(rl_ranks *ranks) {
    if (ranks->has_mpi)
        MPI_Finalize();
    ranks->has_mpi = false;
}

adios2_adios *rl_ranks_start_adios(const rl_ranks *ranks, const char *configuration) {
    configuration = configuration ? configuration : "";
    return ranks->has_mpi ? adios2_init_config_mpi(configuration, MPI_COMM_WORLD)
                          : adios2_init_config_serial(configuration);
}

static void tell_failure(const rl_ranks *ranks, const rl_error *err) {
    rl_news news = {.kind = RL_NEWS_FAILURE, .failure = *err};
    if (ranks->self > 0) {
        rl_location where = {err->file[0] ? err->file : NULL, err->line, err->column};
        rl_error_set(&news.failure, err->status, &where, "on rank %d, %s", ranks->self,
                     err->message);
        rl_error_hint(&news.failure, "%s", err->hint);
    }
    rl_tell_news(news, NULL);
}

rl_status rl_ranks_agree(rl_ranks *ranks, rl_status status, rl_error *err) {
    if (ranks->failure != RL_OK)
        return ranks->failure;
    if (status != RL_OK) {
        tell_failure(ranks, err);
        rl_tell_doing(FAILED_PATIENCE_US, "waiting for the other ranks");
    }
    struct {
        int rank, status;
    } first = {status == RL_OK ? INT_MAX : ranks->self, (int)status};
    if (ranks->count > 1)
        MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
    ranks->failure = (rl_status)first.status;
    if (ranks->failure != RL_OK && first.rank != ranks->self)
        rl_tell_news((rl_news){.kind = RL_NEWS_FAILURE, .failure.status = ranks->failure}, NULL);
    return ranks->failure;
}

bool rl_ranks_any(const rl_ranks *ranks, bool mine) {
    int any = mine;
    if (ranks->count > 1)
        MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    return any;
}

void rl_ranks_gather(void *out, const rl_ranks *ranks, const void *mine, size_t size) {
    if (ranks->count > 1)
        MPI_Allgather(mine, (int)size, MPI_BYTE, out, (int)size, MPI_BYTE, MPI_COMM_WORLD);
    else
        memcpy(out, mine, size);
}

/* MPI counts in an int. */
static int message_size(const rl_rank_parcel *parcel, size_t done) {
    return parcel->size - done < MOST_MESSAGE_BYTES ? (int)(parcel->size - done)
                                                    : MOST_MESSAGE_BYTES;
}

void rl_ranks_trade(const rl_rank_parcel *incoming, const rl_ranks *ranks,
                    const rl_rank_parcel *outgoing) {
    rl_arena scratch = {0};
    RL_ARRAY(MPI_Request) requests = {0};
    for (int peer = 0; peer < ranks->count; peer++) {
        const rl_rank_parcel *in = &incoming[peer], *out = &outgoing[peer];
        for (size_t done = 0; done < in->size; done += MOST_MESSAGE_BYTES) {
            RL_PUSH(&scratch, &requests, MPI_REQUEST_NULL);
            MPI_Irecv(in->bytes + done, message_size(in, done), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                      &requests.items[requests.count - 1]);
        }
        for (size_t done = 0; done < out->size; done += MOST_MESSAGE_BYTES) {
            RL_PUSH(&scratch, &requests, MPI_REQUEST_NULL);
            MPI_Isend(out->bytes + done, message_size(out, done), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                      &requests.items[requests.count - 1]);
        }
    }
    RL_EACH (request, requests)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    rl_arena_release(&scratch);
}
