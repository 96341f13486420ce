/* The latest edition of something that never changes once it is made. Threads borrow it, and an
 * edition that has been replaced lasts until the last of them gives it back. */
#ifndef RL_SERVER_LATEST_H
#define RL_SERVER_LATEST_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct rl_edition {
    int64_t version;
    void *content;
    void (*destroy)(void *content);
    atomic_size_t holders;
} rl_edition;

/* Sets the content and how to destroy it, and may correct the version. */
typedef rl_status rl_edition_maker(rl_edition *edition, void *context, rl_error *err);

/* `rl_latest latest = {.lock = PTHREAD_MUTEX_INITIALIZER};` */
typedef struct rl_latest {
    pthread_mutex_t lock;
    rl_edition *edition;
} rl_latest;

/* Makes a new edition first, unless the last has that version and it is not negative. */
RL_MUST_CHECK rl_status rl_latest_borrow(rl_edition **out, rl_latest *latest, int64_t version,
                                         rl_edition_maker *make, void *context, rl_error *err);
/* Accepts NULL. */
void rl_edition_give_back(rl_edition *edition);
void rl_latest_release(rl_latest *latest);

#endif
