#include "base/index.h"
#include "base/scratch.h"
#include "base/thread.h"
#include "catalog/catalog.h"
#include "db/db.h"
#include "record/recorder.h"
#include "server/daemon.h"
#include "server/hadoop/clusters.h"
#include "server/hadoop/replays.h"
#include "server/heaps.h"
#include "server/scraper.h"
#include "server/state.h"
#include "server/targets.h"
#include "store/folder.h"
#include "store/log_index.h"

#include <signal.h>
#include <sys/resource.h>

enum {
    LOG_PERIOD_S = 10,
    LINES_IN_PERIOD = 20,
    LONGEST_LINE = 2048,
    SPARE_FILES = 1024, /* for the store, and the files that questions read */
    MOST_SCRAPES_AT_ONCE = 4096,
    LEAST_BUDGET = 4 << 20,
};

/* Writers spend their time waiting for a sync that they share, so there are many. */
static const rl_pool_options lane_options[RL_LANE_COUNT] = {
    [RL_LANE_WRITES] = {.threads = 64, .longest_queue = 16384},
    [RL_LANE_QUESTIONS] = {.threads = 4, .longest_queue = 128, .niceness = 5},
    [RL_LANE_CHORES] = {.threads = 2, .longest_queue = 128},
    [RL_LANE_BOARDS] = {.threads = 4, .longest_queue = 1024, .niceness = 5},
    [RL_LANE_REPLAYS] = {.threads = 2, .longest_queue = 256, .niceness = 5},
    [RL_LANE_HDFS] = {.threads = 8, .longest_queue = 128},
    [RL_LANE_DOWNLOADS] = {.threads = 8, .longest_queue = 128},
    [RL_LANE_CHANGES] = {.threads = 4, .longest_queue = 128},
    [RL_LANE_COPIES] = {.threads = 4, .longest_queue = 32},
};

/* Each format has an allowance of its own, so that strangers cannot crowd out a failing disk. */
void rl_server_log(rl_server *server, const char *format, ...) {
    struct rl_log_kind *kind = &server->logged[rl_index_hash(rl_slice_of(format)) % RL_LOG_KINDS];
    int64_t period = rl_steady_us() / (LOG_PERIOD_S * RL_SECOND_US);
    if (atomic_exchange(&kind->period, period) != period)
        kind->lines = 0;
    long long earlier = kind->lines++;
    char line[LONGEST_LINE];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (earlier <= LINES_IN_PERIOD)
        server->options.log(server->options.context,
                            earlier < LINES_IN_PERIOD ? line
                                                      : "more like that is left out for a while");
}

/* The store */

static void destroy_catalog(void *catalog) {
    rl_catalog_destroy(catalog);
}

static rl_status make_catalog(rl_edition *edition, void *context, rl_error *err) {
    const rl_server *server = context;
    rl_catalog *catalog = NULL;
    rl_status status =
        rl_catalog_open_store(&catalog, rl_store_path(server->store), server->options.catalog, err);
    edition->content = catalog;
    edition->destroy = destroy_catalog;
    return status;
}

rl_status rl_server_catalog(rl_edition **out, rl_server *server, rl_error *err) {
    *out = NULL;
    int64_t version = 0;
    rl_status status = rl_store_schema_version(&version, server->store, err);
    if (status != RL_OK)
        return status;
    status = rl_latest_borrow(out, &server->catalog, version, make_catalog, server, err);
    if (status != RL_OK || !rl_catalog_is_stale((*out)->content))
        return status;
    rl_edition_give_back(*out);
    return rl_latest_borrow(out, &server->catalog, -1, make_catalog, server, err);
}

static void log_upkeep(void *server, const rl_error *err) {
    rl_server_log(server, "upkeep of the store failed: %s", err->message);
}

/* The catalog is opened now so that a fault in it stops the start. */
static rl_status open_store(rl_server *server, rl_error *err) {
    const rl_server_options *options = &server->options;
    rl_store_options store_options = {
        .creates = true,
        .seal_bytes = options->seal_bytes,
        .seal_age_us = options->seal_age_us,
        .most_tables = (size_t)options->limits.tables,
        .most_columns = (size_t)options->limits.columns,
        .most_series = (size_t)options->limits.series,
        .report = log_upkeep,
        .context = server,
    };
    rl_edition *catalog = NULL;
    rl_log_index_remember();
    rl_status status = rl_store_open(&server->store, options->store, &store_options, err);
    if (status == RL_OK)
        status = rl_ledger_open(&server->ledger, rl_store_path(server->store), err);
    if (status == RL_OK)
        status = rl_server_catalog(&catalog, server, err);
    rl_edition_give_back(catalog);
    return status == RL_OK ? rl_store_start_upkeep(server->store, err) : status;
}

/* Events */

static void log_recording(void *server, const char *line) {
    rl_server_log(server, "%s", line);
}

static void *record(void *recorder) {
    rl_recorder_follow(recorder);
    return NULL;
}

/* The agent may well start after the server. */
static rl_status start_recording(rl_server *server, rl_error *err) {
    rl_recorder_options options = {rl_store_path(server->store), server->options.events,
                                   &server->is_stopping, log_recording, server};
    rl_recorder *recorder = NULL;
    rl_status status = rl_recorder_open(&recorder, &options, err);
    if (status == RL_OK)
        status = rl_thread_start(&server->recording, record, recorder, err);
    if (status == RL_OK)
        server->recorder = recorder;
    else
        rl_recorder_close(recorder);
    return status;
}

static void stop_recording(rl_server *server) {
    if (server->recorder)
        pthread_join(server->recording, NULL);
    rl_recorder_close(server->recorder);
}

/* Starting */

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Takes as many descriptors as it may, and says how many are for sockets. */
static size_t socket_allowance(void) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    return files.rlim_cur - least(SPARE_FILES + RL_MOST_LINGERING, files.rlim_cur / 2);
}

static size_t budget_for(int64_t largest) {
    return 2 * largest > LEAST_BUDGET ? 2 * (size_t)largest : LEAST_BUDGET;
}

static rl_status start_serving(rl_server *server, size_t sockets, rl_error *err) {
    const rl_limits *limits = &server->options.limits;
    server->write_budget.total = budget_for(
        limits->inflated_bytes > limits->body_bytes ? limits->inflated_bytes : limits->body_bytes);
    server->answer_budget.total = budget_for(limits->answer_bytes);
    server->upload_budget.total = budget_for(limits->upload_bytes);
    size_t connections = least(sockets, (size_t)limits->connections);
    rl_status status = rl_connections_create(&server->connections, connections,
                                             &server->write_budget, &server->answer_budget, err);
    for (size_t i = 0; i < RL_LANE_COUNT && status == RL_OK; i++)
        status = rl_pool_create(&server->lanes[i], lane_options[i], err);
    return status == RL_OK ? rl_daemon_start(server, connections, err) : status;
}

/* Last of all, so that a start that fails does not use up the only showing of the token. */
static rl_status make_first_token(rl_server *server, rl_error *err) {
    bool has_admin = server->options.admin_token != NULL;
    rl_status status =
        has_admin ? RL_OK : rl_ledger_has_had(&has_admin, server->ledger, "admin", err);
    if (status != RL_OK || has_admin)
        return status;
    return rl_ledger_add(&server->first_token, &server->arena, server->ledger,
                         rl_local_actor(&server->arena), "first-admin", "admin", 0, err);
}

/* A full disk must not keep the store from being read. */
static void note_start(rl_server *server) {
    rl_error err;
    if (rl_ledger_note(server->ledger, rl_local_actor(&server->arena), "start server",
                       server->listener.url, &err) != RL_OK)
        rl_server_log(server, "%s", err.message);
}

static void warn_of_risks(rl_server *server) {
    const char *doubt = rl_file_system_doubt(&server->arena, server->options.store);
    if (doubt && !server->options.is_simulated) /* which is not worth keeping */
        rl_server_log(server, "%s", doubt);
    if (!server->listener.is_loopback && !server->listener.certificate)
        rl_server_log(server, "without TLS, tokens cross the network in the clear");
}

static rl_status start(rl_server *server, rl_error *err) {
    const rl_server_options *options = &server->options;
    rl_targets targets = {0};
    rl_status status = RL_OK;
    RL_EACH (text, options->scrape_targets)
        if (status == RL_OK)
            status = rl_targets_add(&targets, &server->arena, *text, err);
    if (status == RL_OK && options->scrape_file)
        status = rl_targets_read(&targets, &server->arena, options->scrape_file, err);
    if (status == RL_OK)
        status = rl_listener_open(&server->listener, &server->arena, options, err);
    if (status == RL_OK)
        status = open_store(server, err);
    if (status == RL_OK)
        status = rl_trimmer_start(&server->trimmer, &server->arena, server->spares, err);
    if (status == RL_OK && options->events)
        status = start_recording(server, err);
    if (status == RL_OK)
        status = rl_clusters_start(&server->clusters, server, err);
    size_t sockets = socket_allowance();
    size_t scrapes = least(least(targets.count, MOST_SCRAPES_AT_ONCE), sockets / 4);
    if (status == RL_OK && targets.count)
        status = rl_scraper_start(&server->scraper, server, targets, scrapes, err);
    if (status == RL_OK) /* last of the parts, since a request may look at any */
        status = start_serving(server, sockets - scrapes, err);
    if (status != RL_OK)
        return status;
    rl_scratch_sweep();
    note_start(server);
    warn_of_risks(server);
    return make_first_token(server, err);
}

rl_status rl_server_start(rl_server **out, const rl_server_options *options, rl_error *err) {
    rl_heaps_limit();
    rl_arena arena = {0};
    rl_server *server = RL_NEW(&arena, rl_server);
    server->arena = arena;
    server->options = *options;
    server->listener.socket = -1;
    server->spares = rl_db_spares_create();
    server->replays = rl_replays_create(&server->arena, &server->is_stopping);
    server->keyring = server->catalog = (rl_latest){.lock = PTHREAD_MUTEX_INITIALIZER};

    /* For the threads that libraries start. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    rl_status status = start(server, err);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *out = status == RL_OK ? server : NULL;
    if (status != RL_OK)
        rl_server_stop(server);
    return status;
}

const char *rl_server_url(const rl_server *server) {
    return server->listener.url;
}

const char *rl_server_first_token(const rl_server *server) {
    return server->first_token;
}

void rl_server_stop(rl_server *server) {
    if (!server)
        return;
    server->is_stopping = true;
    for (size_t i = 0; i < RL_LANE_COUNT; i++)
        rl_pool_close(server->lanes[i]);
    rl_daemon_stop(server);
    rl_scraper_stop(server->scraper);
    for (size_t i = 0; i < RL_LANE_COUNT; i++)
        rl_pool_destroy(server->lanes[i]);
    rl_clusters_stop(server->clusters);
    rl_replays_destroy(server->replays);
    stop_recording(server);
    rl_trimmer_stop(server->trimmer);
    rl_db_spares_destroy(server->spares);
    rl_connections_destroy(server->connections);
    rl_listener_close(&server->listener);
    rl_latest_release(&server->keyring);
    rl_latest_release(&server->catalog);
    rl_ledger_close(server->ledger);
    rl_store_close(server->store);
    rl_arena_release(&server->arena);
}
