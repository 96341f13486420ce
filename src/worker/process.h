/* Starting and reaping the interpreter. */
#ifndef RL_WORKER_PROCESS_H
#define RL_WORKER_PROCESS_H

#include "base/child.h"

typedef struct rl_process {
    rl_child keeper;
    int socket;
} rl_process;

/* The interpreter's name. */
const char *rl_python(void);
/* It waits for the opening message. `file` names the module. */
RL_MUST_CHECK rl_status rl_process_start(rl_process *out, const char *file, rl_error *err);
void rl_process_end(rl_process process);

#endif
