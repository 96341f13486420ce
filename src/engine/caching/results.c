/* Steps' results. An entry has the rows of one step, and the notes of every step beneath it, which
 * do not run when it is supplied. */
#include "engine/caching/internal.h"

/* Writing more than this would slow every question for the sake of a few. */
enum { MOST_ROWS = 1000000, MOST_RESULTS = 64 };

static rl_memo *memo_of(const rl_session *session, const rl_step *step) {
    return &session->caching->memos[step->index];
}

/* `last` and all that it needs. */
static rl_steps sub_plan(rl_arena *arena, const rl_plan *plan, const rl_step *last) {
    rl_steps steps = {0};
    bool *is_within = RL_NEW_ARRAY(arena, bool, last->index + 1);
    is_within[last->index] = true;
    for (size_t i = last->index + 1; i-- > 0;) {
        if (!is_within[i])
            continue;
        RL_PUSH(arena, &steps, plan->steps.items[i]);
        RL_EACH (input, plan->steps.items[i]->inputs)
            is_within[(*input)->index] = true;
    }
    return steps;
}

/* Supplying */

static bool load(rl_session *session, const rl_step *step, const rl_cache_entry *entry) {
    rl_plan_stage *stage = &session->stage;
    const rl_cache_file *rows = rl_cache_hold_rows(session->caching->cache, entry);
    if (!rows)
        return false;
    const char *query =
        rl_sql(stage, "SELECT * FROM %s", rl_parquet_rows(stage->arena, RL_STRINGS(rows->path)));
    return rl_db_execute(session->answer->db,
                         rl_say(stage, RL_SQL_CREATE_TABLE, rl_relation(stage, step), query),
                         NULL) == RL_OK;
}

static void recall_memos(rl_session *session, const rl_step *last, const json_t *facts) {
    rl_arena *arena = session->stage.arena;
    rl_steps steps = sub_plan(arena, session->stage.plan, last);
    RL_EACH (step, steps) {
        rl_memo *memo = memo_of(session, *step);
        const json_t *own = json_object_get(json_object_get(facts, "steps"), memo->key);
        memo->is_recalled = true;
        memo->clocks = rl_recalled_texts(arena, own, "clocks");
        memo->read_notes = rl_recalled_texts(arena, own, "read");
        memo->review_notes = rl_recalled_texts(arena, own, "review");
    }
}

bool rl_caching_supply_step(rl_session *session, const rl_step *step) {
    if (!session->caching)
        return false;
    rl_cache_entry entry;
    json_t *facts = rl_recall(&entry, session, memo_of(session, step)->key);
    bool is_supplied = facts && (rl_json_flag(facts, "reviewed") || !session->caching->reviews) &&
                       load(session, step, &entry);
    if (is_supplied)
        recall_memos(session, step, facts);
    json_decref(facts);
    return is_supplied;
}

/* A summary over time has few rows and stands for much work. Other steps are left to be fused. */
static bool is_worth_a_table(const rl_step *step) {
    return rl_step_is(step, "summary") && !rl_has_time(step) && !rl_step_has(step, "_row");
}

/* A step that has no key yet may have one by the end, when more is known. */
bool rl_caching_keeps(rl_session *session, const rl_step *step, bool is_kept_anyway) {
    if (!session->caching)
        return is_kept_anyway;
    memo_of(session, step)->is_table = is_kept_anyway || is_worth_a_table(step);
    return memo_of(session, step)->is_table;
}

/* Notes */

/* While it opens its dataset, a read may ask for the intervals that other reads need. */
static rl_strings own_clocks(rl_arena *arena, const rl_step *step, const rl_memo *memo) {
    rl_strings named = rl_clocks_of(arena, step);
    rl_strings own = {0};
    RL_EACH (name, memo->clocks)
        if (rl_strings_has(named, *name))
            RL_PUSH(arena, &own, *name);
    return own;
}

void rl_caching_reach(rl_session *session, const rl_step *step) {
    if (!session->caching)
        return;
    rl_plan_stage *stage = &session->stage;
    rl_memo *memo = memo_of(session, step);
    session->caching->current = memo->is_recalled ? NULL : memo;
    if (!memo->is_recalled)
        return;
    RL_EACH (note, memo->read_notes)
        RL_PUSH(stage->arena, &session->read_notes, *note);
    RL_EACH (name, memo->clocks)
        rl_session_interval_us(session, rl_plan_find_dataset(stage->plan, *name));
}

static void give_notes(rl_session *session, const rl_memo *memo) {
    RL_EACH (note, memo->review_notes)
        session->stage.engine->note(&session->stage, *note);
}

bool rl_caching_recall_review(rl_session *session, const rl_step *step) {
    if (!session->caching || !memo_of(session, step)->is_recalled)
        return false;
    give_notes(session, memo_of(session, step));
    return true;
}

/* The answer drops a note that it has already, so the review starts with none. */
void rl_caching_review(rl_session *session, const rl_step *step) {
    if (!session->caching) {
        step->kind->review(&session->stage, step);
        return;
    }
    rl_memo *memo = session->caching->current = memo_of(session, step);
    rl_strings earlier = session->answer->notes;
    session->answer->notes = (rl_strings){0};
    step->kind->review(&session->stage, step);
    memo->review_notes = session->answer->notes;
    session->answer->notes = earlier;
    give_notes(session, memo);
}

/* Storing */

static json_t *facts_of(rl_session *session, const rl_step *last) {
    rl_arena scratch = {0};
    rl_steps steps = sub_plan(&scratch, session->stage.plan, last);
    json_t *by_key = json_object();
    RL_EACH (step, steps) {
        const rl_memo *memo = memo_of(session, *step);
        rl_strings clocks = own_clocks(&scratch, *step, memo);
        rl_strings read = rl_step_is(*step, "read") ? rl_notes_on_reading(session, (*step)->subject)
                                                    : (rl_strings){0};
        if (clocks.count || read.count || memo->review_notes.count)
            json_object_set_new(by_key, memo->key,
                                json_pack("{s:o, s:o, s:o}", "clocks", rl_json_list(clocks), "read",
                                          rl_json_list(read), "review",
                                          rl_json_list(memo->review_notes)));
    }
    rl_arena_release(&scratch);
    return json_pack("{s:b, s:o}", "reviewed", session->caching->reviews, "steps", by_key);
}

/* Some types, such as HUGEINT, would come back from Parquet as others. */
static bool can_be_stored(rl_session *session, const char *table) {
    const char *query = rl_sql(
        &session->stage,
        "SELECT 1 FROM (DESCRIBE %1$s) WHERE column_type NOT IN ('VARCHAR', 'DOUBLE', 'BIGINT', "
        "'INTEGER', 'BOOLEAN', 'TIMESTAMP', 'TIMESTAMP WITH TIME ZONE')\n"
        "UNION ALL (SELECT 1 FROM %1$s LIMIT 1 OFFSET %2$d)",
        table, MOST_ROWS);
    rl_strings faults;
    return rl_db_ask(&faults, session->stage.arena, session->answer->db, query, NULL) == RL_OK &&
           !faults.count;
}

static void store(rl_session *session, const rl_step *step) {
    rl_plan_stage *stage = &session->stage;
    rl_cache *cache = session->caching->cache;
    const char *table = rl_relation(stage, step);
    rl_cache_file *rows = can_be_stored(session, table) ? rl_cache_draft(cache) : NULL;
    if (!rows)
        return;
    const char *words = step->kind->describe(stage->arena, step);
    rl_cache_entry entry = {.key = memo_of(session, step)->key,
                            .kind = "result",
                            .subject = rl_sql(stage, "%s: %s", step->subject, words)};
    if (rl_db_execute(session->answer->db, rl_sql_write_rows(stage, table, rows), NULL) == RL_OK)
        rl_remember(session, entry, facts_of(session, step), rows);
    rl_cache_release(cache, rows);
}

void rl_store_results(rl_session *session) {
    rl_steps steps = session->stage.plan->steps;
    rl_steps latest = {0};
    for (size_t i = steps.count; i-- > 0 && latest.count < MOST_RESULTS;)
        if (session->caching->memos[i].is_table && session->caching->memos[i].key)
            RL_PUSH(session->stage.arena, &latest, steps.items[i]);
    /* The answer goes last, and so is the last to be evicted. */
    while (latest.count)
        store(session, latest.items[--latest.count]);
}
