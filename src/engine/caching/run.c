/* The start and the end of a run with the cache. */
#include "engine/caching/internal.h"

/* Whatever a later version adds to a plan is taken to bear on its results. */
static const char *settings_of(rl_session *session) {
    static const char *const apart[] = {"now", "question", "outline", "notes", "datasets", "steps"};
    const rl_plan_stage *stage = &session->stage;
    json_t *settings = json_copy(stage->plan->json);
    for (size_t i = 0; i < RL_COUNT_OF(apart); i++)
        json_object_del(settings, apart[i]);
    const char *text = rl_key_text(stage->arena, settings);
    return text ? rl_cache_key(session->caching->cache, "settings %d %s %s",
                               session->answer->options.no_kernels,
                               rl_stamp_zone(session, rl_json_text(stage->plan->json, "timezone")),
                               text)
                : NULL;
}

void rl_caching_begin(rl_session *session, bool reviews) {
    rl_arena *arena = session->stage.arena;
    const rl_plan *plan = session->stage.plan;
    rl_cache_choice choice = session->answer->options.cache;
    if (choice == RL_CACHE_OFF || (choice == RL_CACHE_AS_PLANNED && !plan->cache.is_on))
        return;
    rl_cache *cache = rl_cache_open(arena, plan->cache, rl_stopper_of(session));
    if (!cache)
        return;
    rl_session_announce(session, "looking in the cache");
    rl_caching *caching = session->caching = RL_NEW(arena, rl_caching);
    *caching = (rl_caching){.cache = cache,
                            .reviews = reviews,
                            .memos = RL_NEW_ARRAY(arena, rl_memo, plan->steps.count)};
    caching->settings = settings_of(session);
    RL_EACH (dataset, plan->datasets)
        RL_PUSH(arena, &caching->datasets, rl_watch(session, *dataset));
    rl_key_steps(session);
}

/* Rows that are scanned in place meet their doubtful local times during whichever step reads them,
 * so there is no telling which result that note belongs to. */
static bool may_have_stray_doubts(const rl_session *session) {
    RL_EACH (watched, session->caching->datasets)
        if ((watched->is_parquet || watched->dataset->made_by) &&
            rl_json_text(watched->dataset->json, "timezone"))
            return session->has_doubts || !session->caching->reviews;
    return false;
}

static bool has_news(const rl_session *session) {
    for (size_t i = 0; i < session->stage.plan->steps.count; i++)
        if (session->caching->memos[i].is_table)
            return true;
    RL_EACH (watched, session->caching->datasets)
        if (watched->needs_measuring && watched->dataset->has_interval)
            return true;
    return false;
}

static void store(rl_session *session) {
    rl_session_announce(session, "writing to the cache");
    RL_EACH (watched, session->caching->datasets)
        if (watched->identity && !rl_is_unchanged(session, watched))
            watched->identity = NULL;
    rl_store_intervals(session);
    rl_learn_closed_spans(session);
    rl_key_steps(session);
    rl_store_results(session);
}

void rl_caching_end(rl_session *session) {
    if (!session->caching)
        return;
    session->caching->current = NULL;
    if (session->status == RL_OK && has_news(session) && !may_have_stray_doubts(session))
        store(session);
    rl_cache_close(session->caching->cache);
    session->caching = NULL;
}
