/* The locks by which processes share a store. */
#ifndef RL_STORE_LOCKS_H
#define RL_STORE_LOCKS_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Each lock is a byte of the lock file, and belongs to one opening of it. The kernel lets go of a
 * dead process's locks. */
typedef enum rl_lock { RL_LOCK_APPEND, RL_LOCK_SEAL, RL_LOCK_COMPACT, RL_LOCK_CREATE } rl_lock;

/* Gives the descriptor, or -1 after failing. Closing it lets go of all its locks. */
int rl_locks_open(const char *store, bool writes, rl_error *err);
/* False if it failed, or would have had to wait. */
bool rl_lock_take(int locks, rl_lock lock, bool waits);
void rl_lock_release(int locks, rl_lock lock);

/* A reader pins every generation of the manifest, finds out which it has, and pins again from
 * that one on. Files that a generation has are kept while it is pinned. */
bool rl_pin_generations(int locks, int64_t from);
bool rl_is_generation_pinned(int locks, int64_t generation);

#endif
