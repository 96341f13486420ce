/* One thread has all the requests in flight, and a pool stores the replies. New requests wait while
 * replies do, which bounds the memory. They also wait while many others are fresh, but a request
 * soon stops counting as that, so a target that hangs delays the rest by a moment only. */
#include "server/scraper.h"

#include "base/thread.h"
#include "ingest/points.h"
#include "net/http.h"

#include <stdlib.h>

enum {
    MOST_FRESH = 128,
    FRESH_US = 50 * 1000,
    MOST_WAITING_BYTES = 16 << 20,
    LONGEST_TIMEOUT_S = 10,
    STORING_THREADS = 32,
    BUSY_NAP_MS = 2,
    IDLE_NAP_MS = 100,
};

typedef struct scrape {
    rl_job job; /* first, so that a job can find its scrape */
    rl_scraper *scraper;
    rl_target target;
    atomic_bool is_busy; /* from its request until its reply is stored */
    atomic_bool is_down;
    int64_t time_us;
    rl_buffer text;
} scrape;

struct rl_scraper {
    rl_arena arena;
    rl_server *server;
    rl_http *http;
    rl_pool *pool;
    rl_budget waiting;
    pthread_t thread;
    bool is_running;
    atomic_bool must_stop;
    atomic_llong scrapes, failures, down;

    size_t count, most_at_once;
    scrape *all;
    /* The thread's own. */
    int64_t round_us;
    scrape **due; /* this round's, in order */
    size_t due_count, begun, in_flight;
    int64_t fresh_since_us;
    size_t fresh; /* begun since then, less those that have ended */
};

/* Only a change is logged. `fault` is NULL for success. */
static void conclude(scrape *s, const char *fault) {
    rl_scraper *scraper = s->scraper;
    bool is_down = fault != NULL;
    if (is_down != s->is_down) {
        scraper->down += is_down ? 1 : -1;
        if (is_down)
            rl_server_log(scraper->server, "cannot scrape %s: %s", s->target.node, fault);
        else
            rl_server_log(scraper->server, "%s is being scraped again", s->target.node);
    }
    rl_buffer_release(&s->text);
    s->is_down = is_down;
    scraper->failures += is_down;
    scraper->scrapes++;
    s->is_busy = false;
}

static void store_text(rl_job *job) {
    scrape *s = (scrape *)job;
    rl_server *server = s->scraper->server;
    rl_points_options options = {
        .format = RL_POINTS_PROMETHEUS, .now_us = s->time_us, .node = s->target.node};
    rl_points_outcome outcome = {0};
    rl_error err;
    rl_status status =
        rl_ingest_points(&outcome, server->store, rl_buffer_bytes(&s->text), &options, &err);
    server->bad_lines += (long long)outcome.bad_lines;
    conclude(s, status == RL_OK || outcome.rows ? NULL : err.message);
}

static void take_reply(rl_scraper *scraper, const rl_http_reply *reply, rl_error *err) {
    scrape *s = reply->context;
    scraper->in_flight--;
    scraper->fresh -= scraper->fresh > 0;
    s->text = (rl_buffer){.budget = &scraper->waiting, .longest = SIZE_MAX};
    if (reply->status == 200) {
        if (rl_buffer_append(&s->text, reply->body) && rl_pool_submit(scraper->pool, &s->job))
            return;
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "out of memory");
    } else if (reply->status) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the reply has HTTP status %d", reply->status);
    }
    conclude(s, err->message);
}

static void begin(rl_scraper *scraper, scrape *s) {
    static const char *headers[] = {"Accept: text/plain;version=0.0.4", "Connection: close"};
    const rl_server_options *options = &scraper->server->options;
    int64_t timeout_us = LONGEST_TIMEOUT_S * RL_SECOND_US;
    rl_http_request request = {
        .url = s->target.url,
        .headers = {headers, RL_COUNT_OF(headers)},
        .timeout_us = options->scrape_every_us < timeout_us ? options->scrape_every_us : timeout_us,
        .largest_reply = (size_t)options->limits.body_bytes,
        .context = s,
    };
    rl_error err;
    s->is_busy = true;
    s->time_us = scraper->round_us;
    if (rl_http_begin(scraper->http, &request, &err) != RL_OK) {
        conclude(s, err.message);
        return;
    }
    scraper->in_flight++;
    scraper->fresh++;
}

/* Those that were down go last. Within each kind, those that have waited longest go first, so that
 * a round that overruns does not always leave out the same ones. */
static int compare_turns(const void *first, const void *second) {
    const scrape *a = *(scrape *const *)first;
    const scrape *b = *(scrape *const *)second;
    if (a->is_down != b->is_down)
        return a->is_down ? 1 : -1;
    return a->time_us != b->time_us ? (a->time_us > b->time_us ? 1 : -1) : (a > b) - (a < b);
}

static void begin_round(rl_scraper *scraper, int64_t round_us) {
    if (scraper->begun < scraper->due_count)
        rl_server_log(scraper->server, "a round of scrapes had no time for %zu targets",
                      scraper->due_count - scraper->begun);
    scraper->round_us = round_us;
    scraper->due_count = scraper->begun = 0;
    for (size_t i = 0; i < scraper->count; i++)
        if (!scraper->all[i].is_busy)
            scraper->due[scraper->due_count++] = &scraper->all[i];
    qsort(scraper->due, scraper->due_count, sizeof *scraper->due, compare_turns);
}

static bool has_room(rl_scraper *scraper) {
    if (rl_steady_us() - scraper->fresh_since_us > FRESH_US) {
        scraper->fresh_since_us = rl_steady_us();
        scraper->fresh = 0;
    }
    return scraper->fresh < MOST_FRESH && scraper->in_flight < scraper->most_at_once &&
           scraper->waiting.used < MOST_WAITING_BYTES;
}

static void *keep_scraping(void *context) {
    rl_scraper *scraper = context;
    int64_t every_us = scraper->server->options.scrape_every_us;
    scraper->round_us = rl_time_now() / every_us * every_us;
    while (!scraper->must_stop) {
        int64_t now_us = rl_time_now();
        if (now_us / every_us * every_us != scraper->round_us)
            begin_round(scraper, now_us / every_us * every_us);
        while (scraper->begun < scraper->due_count && has_room(scraper))
            begin(scraper, scraper->due[scraper->begun++]);

        int64_t left_ms = (every_us - now_us % every_us) / 1000 + 1;
        int nap_ms = scraper->begun < scraper->due_count ? BUSY_NAP_MS : IDLE_NAP_MS;
        rl_http_reply reply;
        rl_error err;
        if (rl_http_next(&reply, scraper->http, left_ms < nap_ms ? (int)left_ms : nap_ms, &err))
            take_reply(scraper, &reply, &err);
    }
    return NULL;
}

rl_status rl_scraper_start(rl_scraper **out, rl_server *server, rl_targets targets,
                           size_t most_at_once, rl_error *err) {
    rl_arena arena = {0};
    rl_scraper *scraper = RL_NEW(&arena, rl_scraper);
    scraper->arena = arena;
    scraper->server = server;
    scraper->waiting.total = SIZE_MAX;
    scraper->count = targets.count;
    scraper->most_at_once = most_at_once;
    scraper->all = RL_NEW_ARRAY(&scraper->arena, scrape, targets.count);
    scraper->due = RL_NEW_ARRAY(&scraper->arena, scrape *, targets.count);
    for (size_t i = 0; i < targets.count; i++)
        scraper->all[i] =
            (scrape){.job.run = store_text, .scraper = scraper, .target = targets.items[i]};

    rl_pool_options storing = {.threads = STORING_THREADS, .longest_queue = targets.count};
    /* Each connection would hold a descriptor and buffers between rounds. */
    rl_status status =
        rl_http_create(&scraper->http, &(rl_http_options){.keeps_no_connections = true}, err);
    if (status == RL_OK)
        status = rl_pool_create(&scraper->pool, storing, err);
    if (status == RL_OK)
        status = rl_thread_start(&scraper->thread, keep_scraping, scraper, err);
    scraper->is_running = status == RL_OK;
    *out = status == RL_OK ? scraper : NULL;
    if (status != RL_OK)
        rl_scraper_stop(scraper);
    return status;
}

void rl_scraper_stop(rl_scraper *scraper) {
    if (!scraper)
        return;
    scraper->must_stop = true;
    if (scraper->is_running)
        pthread_join(scraper->thread, NULL);
    rl_pool_destroy(scraper->pool);
    rl_http_destroy(scraper->http);
    rl_arena_release(&scraper->arena);
}

rl_scraper_activity rl_scraper_activity_of(const rl_scraper *scraper) {
    if (!scraper)
        return (rl_scraper_activity){0};
    return (rl_scraper_activity){scraper->scrapes, scraper->failures, (int64_t)scraper->count,
                                 scraper->down};
}
