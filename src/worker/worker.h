/* A Python module at work in a process of its own, within limits of time and memory. README.md has
 * the messages, and docs/modules.md the rules. One thread at a time, and `err` is never NULL. */
#ifndef RL_WORKER_WORKER_H
#define RL_WORKER_WORKER_H

#include "format/paths.h"

#include <jansson.h>

/* A worker runs this text, whatever becomes of the file meanwhile. */
typedef struct rl_module {
    const char *file;
    rl_slice text;
    /* What a built-in one imports from its folder: a path, then its text, and at last NULL. */
    const char *const *neighbours;
} rl_module;

/* `path` is borrowed. */
RL_MUST_CHECK rl_status rl_module_read(rl_module *out, rl_arena *arena, const char *path,
                                       rl_error *err);

typedef struct rl_worker rl_worker;

typedef struct rl_worker_options {
    rl_module module;   /* borrowed for as long as the worker */
    rl_stopper stopper; /* asked during every wait; true fails it with RL_ERR_CANCELLED */
    /* Others wait on it, so it has a short time from its start, whoever is listening meanwhile. */
    bool is_urgent;
} rl_worker_options;

RL_MUST_CHECK rl_status rl_worker_start(rl_worker **out, const rl_worker_options *options,
                                        rl_error *err);
/* Ends and reaps it, with all that it has started. Accepts NULL. */
void rl_worker_stop(rl_worker *worker);

/* Takes the reference. NULL, as json_pack gives for text that is not UTF-8, is a failure. */
RL_MUST_CHECK rl_status rl_worker_send(rl_worker *worker, json_t *message, rl_error *err);
/* The message lasts until the next call. One that reports an error is that failure, and the worker
 * is still of use only after RL_ERR_USAGE or RL_ERR_NO_ANSWER. */
RL_MUST_CHECK rl_status rl_worker_receive(json_t **out, rl_worker *worker, rl_error *err);
/* The failure for a message that makes no sense. */
rl_status rl_worker_garbled(const rl_worker *worker, rl_error *err);

#endif
