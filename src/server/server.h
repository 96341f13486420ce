/* The HTTP server of a store. docs/server.md is its manual, and README.md here follows a request
 * through it. */
#ifndef RL_SERVER_SERVER_H
#define RL_SERVER_SERVER_H

#include "server/hadoop/sources.h"
#include "server/limits.h"

typedef struct rl_server rl_server;

/* What they point to must outlast the server. */
typedef struct rl_server_options {
    const char *store;               /* a folder, which is made if need be */
    const char *catalog;             /* of what lies beside the store; may be NULL */
    const char *analyses;            /* a site's folder of them; may be NULL */
    bool is_simulated;               /* the data is, and the page says so */
    int64_t seal_bytes, seal_age_us; /* 0 for the store's defaults */

    const char *listen;            /* HOST:PORT */
    const char *certificate, *key; /* PEM files; NULL for no TLS */
    rl_strings hosts;              /* further names that clients know it by */
    const char *admin_token;       /* if NULL, the first start makes one */

    rl_strings scrape_targets; /* see targets.h */
    const char *scrape_file;   /* of more; may be NULL */
    int64_t scrape_every_us;

    const char *events; /* the socket of an agent whose events to record; may be NULL */
    rl_hadoop_sources hadoop;

    rl_limits limits;
    int threads; /* for each question; 0 for all cores */
    /* Takes a line for the operator, on any thread. It may hold a client's text. */
    void (*log)(void *context, const char *line);
    void *context;
} rl_server_options;

/* Returns once it is listening. Its threads take no signals. */
RL_MUST_CHECK rl_status rl_server_start(rl_server **out, const rl_server_options *options,
                                        rl_error *err);
/* With the port that it has. */
const char *rl_server_url(const rl_server *server);
/* The secret of the administrator's token if this start made one, else NULL. */
const char *rl_server_first_token(const rl_server *server);
/* Finishes the writes that it has taken, gives up all else, and frees it. Accepts NULL. */
void rl_server_stop(rl_server *server);

#endif
