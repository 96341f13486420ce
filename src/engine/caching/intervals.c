/* Measured intervals, each with the notes from reading the dataset to measure it. */
#include "engine/caching/internal.h"

static const char *key_for(rl_session *session, const rl_watched_dataset *watched) {
    const char *rows = rl_rows_key(session, watched);
    return rows ? rl_cache_key(session->caching->cache, "interval %s", rows) : NULL;
}

bool rl_caching_supply_interval(int64_t *out, rl_session *session, const rl_plan_dataset *dataset) {
    rl_arena *arena = session->stage.arena;
    if (!session->caching)
        return false;
    if (session->caching->current)
        rl_strings_add(arena, &session->caching->current->clocks, dataset->name);
    if (dataset->has_interval)
        return false;
    rl_watched_dataset *watched = rl_watched_dataset_named(session, dataset->name);
    json_t *facts = rl_recall(&(rl_cache_entry){0}, session, key_for(session, watched));
    if (!facts)
        return false;
    *out = json_integer_value(json_object_get(facts, "microseconds"));
    rl_strings notes = rl_recalled_texts(arena, facts, "notes");
    RL_EACH (note, notes)
        RL_PUSH(arena, &session->read_notes, *note);
    watched->needs_measuring = false;
    json_decref(facts);
    return true;
}

void rl_store_intervals(rl_session *session) {
    RL_EACH (watched, session->caching->datasets) {
        const rl_plan_dataset *dataset = watched->dataset;
        if (!watched->identity || !watched->needs_measuring || !dataset->has_interval)
            continue;
        rl_remember(session,
                    (rl_cache_entry){.key = key_for(session, watched),
                                     .kind = "interval",
                                     .subject = dataset->name},
                    json_pack("{s:I, s:o}", "microseconds", (json_int_t)dataset->interval_us,
                              "notes", rl_json_list(rl_notes_on_reading(session, dataset->name))),
                    NULL);
    }
}
