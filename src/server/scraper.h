/* Fetches every target's metrics at each multiple of an interval on the wall clock, and stores them
 * with that time. */
#ifndef RL_SERVER_SCRAPER_H
#define RL_SERVER_SCRAPER_H

#include "server/state.h"
#include "server/targets.h"

typedef struct rl_scraper rl_scraper;

typedef struct rl_scraper_activity {
    int64_t scrapes, failures; /* so far */
    int64_t targets, down;
} rl_scraper_activity;

/* The targets' strings are borrowed. */
RL_MUST_CHECK rl_status rl_scraper_start(rl_scraper **out, rl_server *server, rl_targets targets,
                                         size_t most_at_once, rl_error *err);
/* Stores what it has fetched, and frees it. Both accept NULL. */
void rl_scraper_stop(rl_scraper *scraper);
rl_scraper_activity rl_scraper_activity_of(const rl_scraper *scraper);

#endif
