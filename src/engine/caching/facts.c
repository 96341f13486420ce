/* The forms in which the engine keeps things: facts as JSON, and rows as Parquet. */
#include "engine/caching/internal.h"

json_t *rl_recall(rl_cache_entry *out, rl_session *session, const char *key) {
    return key && rl_cache_find(out, session->caching->cache, key) ? json_loads(out->facts, 0, NULL)
                                                                   : NULL;
}

/* A note with a file's name may not be UTF-8, which JSON cannot hold. Jansson then gives no text,
 * or only the start of it, and the entry is never recalled. */
void rl_remember(rl_session *session, rl_cache_entry entry, json_t *facts, rl_cache_file *rows) {
    entry.facts = facts ? rl_json_dump(session->stage.arena, facts, JSON_COMPACT) : "";
    json_decref(facts);
    rl_cache_publish(session->caching->cache, entry, rows);
}

bool rl_is_remembered(rl_session *session, const char *key) {
    return rl_cache_find(&(rl_cache_entry){0}, session->caching->cache, key);
}

/* The order of an object's members may be that of some columns, so they are not sorted. */
const char *rl_key_text(rl_arena *arena, json_t *json) {
    const char *text =
        json_dumpb(json, NULL, 0, JSON_COMPACT) ? rl_json_dump(arena, json, JSON_COMPACT) : NULL;
    json_decref(json);
    return text;
}

rl_strings rl_recalled_texts(rl_arena *arena, const json_t *object, const char *key) {
    return rl_strings_copy(arena, rl_json_texts(arena, object, key));
}

/* Version 2 stores times as differences, which makes samples a third smaller. */
const char *rl_sql_write_rows(rl_plan_stage *stage, const char *from, const rl_cache_file *draft) {
    return rl_sql(stage,
                  "COPY %s TO %s (FORMAT parquet, PARQUET_VERSION V2, COMPRESSION lz4_raw, "
                  "USE_TMP_FILE false)",
                  from, rl_string(stage, draft->path));
}
