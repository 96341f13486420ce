/* racklens/stage.h: checked put and get between the programs of one node, through `racklens stage
 * serve`. Link with -lracklens-stage.
 *
 * A variable is an array of 1 to 3 dimensions, whose first index is the fastest. Writers put boxes
 * of it. A version is complete once they cover it, and is then checked. Readers get any boxes.
 *
 * One thread at a time uses an rl_stage, in the process that opened it. The library starts no
 * thread and leaves signals alone. If the service ends, or owes an answer for 5 s, that call and
 * all later ones fail with RL_ERR_SYSTEM. A wrong name, type, box or size is RL_ERR_USAGE. */
#ifndef RACKLENS_STAGE_H
#define RACKLENS_STAGE_H

#include <racklens/error.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rl_stage rl_stage;

typedef enum rl_stage_type { RL_STAGE_FLOAT = 1, RL_STAGE_DOUBLE = 2 } rl_stage_type;

/* Only the variable's own dimensions are read. */
typedef struct rl_stage_box {
    int64_t start[3], count[3];
} rl_stage_box;

typedef enum rl_stage_state {
    RL_STAGE_PENDING = 0, /* not complete, or not yet checked */
    RL_STAGE_CLEAN = 1,
    RL_STAGE_SUSPECT = 2,
} rl_stage_state;

typedef struct rl_stage_verdict {
    rl_stage_state state;
    int is_checked; /* 0 if it is pending, or the service's --stride or --no-check let it pass */
    /* Why it is suspect: a detector, "checksum", or "failed" if the check could not be made. */
    char detector[16];
    int64_t at[3];
    double value, score, limit;
} rl_stage_verdict;

/* A time-out is in milliseconds: 0 does not wait, and this waits for as long as the service runs.
 * A call that runs out of time fails with RL_ERR_TIMEOUT, about 1 s late if the service is silent.
 */
#define RL_STAGE_FOREVER (-1)

/* Flags of rl_stage_get. */
#define RL_STAGE_ACCEPT_PENDING 1U /* as soon as the box has been put */
#define RL_STAGE_ACCEPT_SUSPECT 2U
#define RL_STAGE_AWAIT_REPAIR 4U /* if it is suspect, wait until it is put anew or accepted */

/* With a NULL `socket` it is $RACKLENS_STAGE, or else the user's usual one. */
RL_API RL_MUST_CHECK rl_status rl_stage_open(rl_stage **out, const char *socket, rl_error *err);
/* Accepts NULL. Complete versions stay. */
RL_API void rl_stage_close(rl_stage *stage);

/* Every writer calls it before it puts, with the same type and shape. */
RL_API RL_MUST_CHECK rl_status rl_stage_define(rl_stage *stage, const char *name,
                                               rl_stage_type type, int dimensions,
                                               const int64_t *shape, rl_error *err);

/* Waits until it is defined. The lengths past its dimensions are 1. */
RL_API RL_MUST_CHECK rl_status rl_stage_describe(rl_stage_type *type, int *dimensions,
                                                 int64_t shape[3], rl_stage *stage,
                                                 const char *name, int timeout_ms, rl_error *err);

/* Copies `size` bytes, which must be just those of the box. It waits for room, but not for a
 * verdict. A version is 0 or more. Putting the same box with the same values again does nothing,
 * and any other overlap is refused. Fails with RL_ERR_CANCELLED if it is rolled back meanwhile. */
RL_API RL_MUST_CHECK rl_status rl_stage_put(rl_stage *stage, const char *name, int64_t version,
                                            rl_stage_type type, const rl_stage_box *box,
                                            const void *values, size_t size, int timeout_ms,
                                            rl_error *err);

/* Waits until the version is clean. Fails with RL_ERR_SUSPECT if it is suspect, or if the values
 * have changed since they were put, and with RL_ERR_NO_ANSWER if it was released and is gone. After
 * a failure `out` holds nothing of use. */
RL_API RL_MUST_CHECK rl_status rl_stage_get(void *out, size_t size, rl_stage *stage,
                                            const char *name, int64_t version, rl_stage_type type,
                                            const rl_stage_box *box, unsigned flags, int timeout_ms,
                                            rl_error *err);

/* Waits for a verdict. Running out of time is no failure here: the state is then pending. */
RL_API RL_MUST_CHECK rl_status rl_stage_await(rl_stage_verdict *out, rl_stage *stage,
                                              const char *name, int64_t version, int timeout_ms,
                                              rl_error *err);

/* Says that its alarm was false, which makes a suspect version clean. Fails with RL_ERR_SUSPECT if
 * it failed a checksum, and with RL_ERR_USAGE if it has no verdict. */
RL_API RL_MUST_CHECK rl_status rl_stage_accept(rl_stage *stage, const char *name, int64_t version,
                                               rl_error *err);

/* The latest clean version that no suspect one comes before, or -1. It can still be got, even if it
 * is released. One that --stride let pass does not count. */
RL_API RL_MUST_CHECK rl_status rl_stage_last_clean(int64_t *out, rl_stage *stage, const char *name,
                                                   rl_error *err);
/* Forgets the versions after that one, which may be -1, so that they can be put again. One writer
 * calls it, while the others wait. */
RL_API RL_MUST_CHECK rl_status rl_stage_roll_back(rl_stage *stage, const char *name,
                                                  int64_t version, rl_error *err);
/* Says that no reader needs that version or earlier ones, so that their memory can be used again.
 * Nothing else but a roll-back makes room. It holds for those not yet put too, until a roll-back.
 */
RL_API RL_MUST_CHECK rl_status rl_stage_release(rl_stage *stage, const char *name, int64_t version,
                                                rl_error *err);

#ifdef __cplusplus
}
#endif

#endif
