/* What racklens asks of racklens-adios2, on that program's command line. */
#ifndef RL_RELAY_ORDERS_H
#define RL_RELAY_ORDERS_H

#include "base/text.h"

#include <stdint.h>

typedef struct rl_stream_orders {
    const char *name;
    const char *engine;    /* NULL leaves it to the configuration, or else to the name */
    rl_strings parameters; /* each KEY=VALUE */
} rl_stream_orders;

typedef enum rl_relay_task {
    RL_TASK_RELAY,
    RL_TASK_LIST, /* the fields of `from` */
    RL_TASK_READ, /* those that are asked for */
} rl_relay_task;

/* Its text is borrowed, and all else is of one type, so that one table can spell it. */
typedef struct rl_orders {
    int64_t task;
    rl_stream_orders from, to, quarantine;
    const char *configuration; /* ADIOS2's own file, or NULL */
    const char *thresholds;    /* or NULL */
    rl_strings variables;      /* to check; none means all */
    int64_t path, threads;     /* as in rl_checker_options */
    int64_t skips_unreadable;
    int64_t timeout_us, open_timeout_us;
} rl_orders;

/* For the program's own start and end, which a short wait for a stream must not cut off. */
int64_t rl_orders_start_timeout_us(const rl_orders *orders);

/* Appends the arguments that rl_orders_parse reads. */
void rl_orders_spell(rl_strings *words, rl_arena *arena, const rl_orders *orders);
/* `words` end with NULL. False unless this release of racklens spelled them. */
bool rl_orders_parse(rl_orders *out, rl_arena *arena, char *const *words);

#endif
