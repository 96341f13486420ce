/* A session on a Spark Connect server, which runs SQL. One thread at a time uses it.
 *
 * A statement that Spark itself refuses or fails is RL_ERR_INPUT. A server that is lost, silent or
 * unwilling is RL_ERR_SYSTEM, and nothing that it had sent is used. */
#ifndef RL_SPARK_CLIENT_H
#define RL_SPARK_CLIENT_H

#include "spark/server.h"

typedef struct rl_spark rl_spark;

typedef struct rl_spark_options {
    rl_spark_server server;
    rl_strings settings; /* names and values in turn */
    /* Asked 20 times a second. True stops the statement on the server, with RL_ERR_CANCELLED. */
    bool (*is_cancelled)(const void *context);
    const void *context;
} rl_spark_options;

/* What `options` points to is borrowed. */
RL_MUST_CHECK rl_status rl_spark_connect(rl_spark **out, const rl_spark_options *options,
                                         rl_error *err);
/* Ends the session, and with it whatever it still runs. Accepts NULL. */
void rl_spark_close(rl_spark *spark);

RL_MUST_CHECK rl_status rl_spark_execute(rl_spark *spark, const char *sql, rl_error *err);
/* For a query that gives at most one cell, of text that is not NULL. `*out` is NULL for none. */
RL_MUST_CHECK rl_status rl_spark_ask(const char **out, rl_arena *arena, rl_spark *spark,
                                     const char *query, rl_error *err);

#endif
