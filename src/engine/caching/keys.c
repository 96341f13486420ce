/* A step's key: its parameters, its inputs' keys, the datasets that it reads or takes intervals
 * from, and the run's settings. Ids and positions are left out, so other plans share it. */
#include "engine/caching/internal.h"
#include "plan/read.h"

#include <inttypes.h>

rl_strings rl_clocks_of(rl_arena *arena, const rl_step *step) {
    rl_strings names = {0};
    for (const rl_parameter *parameter = step->kind->parameters; parameter->name; parameter++) {
        if (parameter->type == RL_PARAMETER_CLOCK && rl_step_text(step, parameter->name))
            RL_PUSH(arena, &names, rl_step_text(step, parameter->name));
        if (parameter->type == RL_PARAMETER_CLOCKS)
            RL_EACH_JSON (name, json_object_get(step->json, parameter->name))
                RL_PUSH(arena, &names, json_string_value(name));
    }
    return names;
}

/* A user's SQL may read any file, the clock or a random number. */
static const char *timeless_key(rl_session *session, const rl_step *step) {
    rl_arena *arena = session->stage.arena;
    rl_strings datasets = rl_clocks_of(arena, step);
    if (rl_step_is(step, "read"))
        RL_PUSH(arena, &datasets, step->subject);
    json_t *parameters = json_copy(step->json);
    json_object_del(parameters, "id");
    json_object_del(parameters, "in");
    rl_strings terms = {0};
    RL_PUSH(arena, &terms, session->caching->settings);
    RL_PUSH(arena, &terms, rl_key_text(arena, parameters));
    RL_EACH (name, datasets)
        RL_PUSH(arena, &terms, rl_rows_key(session, rl_watched_dataset_named(session, *name)));
    RL_EACH (input, step->inputs)
        RL_PUSH(arena, &terms, session->caching->memos[(*input)->index].key);
    if (rl_step_is(step, "sql") || rl_strings_has(terms, NULL))
        return NULL;
    return rl_cache_key(session->caching->cache, "step %s", rl_join(arena, terms, " "));
}

/* "Now" is only where a span with no end stops. */
static bool may_need_now(const rl_step *step) {
    return rl_step_is(step, "read") && rl_step_has(step, "_end");
}

static const char *closed_spans_key(rl_session *session, const char *read_key) {
    return rl_cache_key(session->caching->cache, "closed spans %s", read_key);
}

static const char *key_of(rl_session *session, const rl_step *step) {
    const rl_plan *plan = session->stage.plan;
    const char *key = timeless_key(session, step);
    if (!key || !may_need_now(step) || rl_is_remembered(session, closed_spans_key(session, key)))
        return key;
    /* Only a saved plan, which has a folder, will have the same "now" again. */
    return plan->folder
               ? rl_cache_key(session->caching->cache, "at %" PRId64 " %s", plan->now_us, key)
               : NULL;
}

void rl_key_steps(rl_session *session) {
    RL_EACH (step, session->stage.plan->steps)
        session->caching->memos[(*step)->index].key = key_of(session, *step);
}

static bool has_only_closed_spans(rl_session *session, const rl_opened *opened,
                                  const rl_step *read) {
    const char *query =
        rl_sql(&session->stage, "SELECT 1 FROM %s WHERE %s IS NOT NULL AND %s IS NULL LIMIT 1",
               opened->relation, rl_read_cell_name(&session->stage, read, "_start"),
               rl_read_cell_name(&session->stage, read, "_end"));
    rl_strings found;
    return rl_db_ask(&found, session->stage.arena, session->answer->db, query, NULL) == RL_OK &&
           !found.count;
}

static void learn_of(rl_session *session, const rl_opened *opened, const rl_step *read) {
    const char *key = timeless_key(session, read);
    key = key ? closed_spans_key(session, key) : NULL;
    if (!key || rl_is_remembered(session, key) || !has_only_closed_spans(session, opened, read))
        return;
    const char *subject = rl_sql(&session->stage, "every span of %s has an end", read->subject);
    rl_remember(session, (rl_cache_entry){.key = key, .kind = "finding", .subject = subject}, NULL,
                NULL);
}

void rl_learn_closed_spans(rl_session *session) {
    RL_EACH (step, session->stage.plan->steps)
        RL_EACH (opened, session->opened)
            if (may_need_now(*step) && rl_equal((*opened)->dataset->name, (*step)->subject))
                learn_of(session, *opened, *step);
}
