/* What the kernels of one question work with, and all that they make.
 *
 * A failure stays: the function that met it gives NULL or false, and every pass over rows then
 * stops early. So a caller may go on, and look at `fault` once before it trusts a result. */
#ifndef RL_KERNEL_WORKSPACE_H
#define RL_KERNEL_WORKSPACE_H

#include "base/arena.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct rl_possession {
    void *object;
    void (*release)(void *object);
} rl_possession;

/* What SQL can read, by the number that rl_workspace_offer gave it. */
typedef enum rl_offer_kind {
    RL_OFFER_FLOW,
    RL_OFFER_RESULTS,
    RL_OFFER_SET,
    RL_OFFER_SUPPLY
} rl_offer_kind;

typedef struct rl_offered {
    rl_offer_kind kind;
    const void *object;
} rl_offered;

/* The owner sets the first four, and zeroes the rest. */
typedef struct rl_workspace {
    size_t threads;
    size_t memory_limit; /* in bytes, for samples and spans; keys are not counted */
    const char *spill_folder;
    const atomic_bool *cancelled;

    atomic_int fault; /* the first errno value, or 0 */
    size_t memory_used;
    rl_arena arena;
    RL_ARRAY(rl_possession) possessions;
    RL_ARRAY(rl_offered) offers;
} rl_workspace;

void rl_workspace_release(rl_workspace *workspace);

/* For any thread. The first records the errno value `fault`, and gives false. */
bool rl_workspace_fail(rl_workspace *workspace, int fault);
bool rl_workspace_goes_on(rl_workspace *workspace);
/* Zeroed memory that the caller frees, or NULL after failing. */
void *rl_workspace_calloc(rl_workspace *workspace, size_t count, size_t size);
/* Makes room in `*items`, a pointer from malloc, for item number `count`. */
bool rl_workspace_grow(rl_workspace *workspace, void *items, size_t *capacity, size_t count,
                       size_t size);

/* The rest are for the owner's thread. */

/* Zeroed memory that lasts as long as the workspace, or NULL after failing. */
void *rl_workspace_array(rl_workspace *workspace, size_t count, size_t size);
/* A small zeroed object that is given to `release` at the end. */
void *rl_workspace_object(rl_workspace *workspace, size_t size, void (*release)(void *object));
size_t rl_workspace_memory_left(const rl_workspace *workspace);

size_t rl_workspace_offer(rl_workspace *workspace, rl_offer_kind kind, const void *object);
/* NULL unless `number` is an offer of that kind. */
const void *rl_workspace_offered(const rl_workspace *workspace, rl_offer_kind kind, int64_t number);

/* Calls `work` on as many threads at once as `rows` are worth, this one among them. */
void rl_workspace_share(rl_workspace *workspace, size_t rows, void *(*work)(void *), void *context);

#endif
