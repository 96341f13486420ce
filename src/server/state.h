/* A server from the inside. */
#ifndef RL_SERVER_STATE_H
#define RL_SERVER_STATE_H

#include "server/buffer.h"
#include "server/connections.h"
#include "server/latest.h"
#include "server/ledger.h"
#include "server/listener.h"
#include "server/pool.h"
#include "server/server.h"
#include "store/store.h"

/* Each kind of work has threads and a queue of its own, so that none waits for another. */
typedef enum rl_lane {
    RL_LANE_WRITES,
    RL_LANE_QUESTIONS,
    RL_LANE_CHORES,
    RL_LANE_BOARDS,    /* which never wait for a cluster */
    RL_LANE_REPLAYS,   /* which may have a file to read first */
    RL_LANE_HDFS,      /* a few questions to a NameNode */
    RL_LANE_DOWNLOADS, /* a piece of a file */
    RL_LANE_CHANGES,   /* those that are brief */
    RL_LANE_COPIES,    /* and those that take as long as their files are large */
    RL_LANE_COUNT,
    RL_LANE_NONE = RL_LANE_COUNT, /* for what is answered at once, on the network's thread */
} rl_lane;

enum { RL_STATUS_CODES = 600, RL_LOG_KINDS = 61 };

struct rl_server {
    rl_arena arena; /* unchanged once it has started */
    rl_server_options options;
    const char *first_token;
    atomic_bool is_stopping;

    rl_store *store;
    rl_ledger *ledger;
    rl_latest keyring, catalog;

    rl_listener listener;
    struct MHD_Daemon *daemon;
    rl_connections *connections;
    rl_pool *lanes[RL_LANE_COUNT];
    rl_budget write_budget, answer_budget, upload_budget;
    atomic_int downloads;
    struct rl_clusters *clusters;
    struct rl_replays *replays;
    struct rl_scraper *scraper;
    struct rl_recorder *recorder; /* may be NULL */
    pthread_t recording;
    struct rl_db_spares *spares; /* may be NULL */
    struct rl_trimmer *trimmer;

    atomic_llong replies[RL_STATUS_CODES];
    atomic_llong questions, question_us, bad_lines;
    struct rl_log_kind {
        atomic_llong period, lines;
    } logged[RL_LOG_KINDS];
};

/* Tells the operator, unless it has used that format too often in the last ten seconds. */
RL_PRINTF(2, 3) void rl_server_log(rl_server *server, const char *format, ...);
/* The content is an rl_catalog with all that the store has now. The caller gives it back. */
RL_MUST_CHECK rl_status rl_server_catalog(rl_edition **out, rl_server *server, rl_error *err);

#endif
