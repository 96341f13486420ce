/* Where a Spark Connect server is, and how to be let in. */
#ifndef RL_SPARK_SERVER_H
#define RL_SPARK_SERVER_H

#include "base/text.h"

typedef struct rl_spark_server {
    const char *place; /* "host:port" */
    const char *user;
    const char *token;   /* NULL for none. It must never be shown */
    const char *ca_file; /* NULL for the system's authorities */
    bool is_loopback, uses_tls;
    double patience_s; /* for any sign of life */
} rl_spark_server;

/* Reads sc://HOST[:PORT][/;use_ssl=true;user_id=NAME] and the variables in docs/spark.md. Contacts
 * nothing, and never quotes the address, in which someone may have put a token. */
RL_MUST_CHECK rl_status rl_spark_server_parse(rl_spark_server *out, rl_arena *arena,
                                              const char *address, rl_error *err);

#endif
