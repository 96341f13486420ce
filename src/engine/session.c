#include "engine/session.h"
#include "base/utf8.h"
#include "sql/quote.h"

bool rl_session_check(rl_session *session, rl_status status) {
    if (session->status == RL_OK)
        session->status = status;
    return session->status == RL_OK;
}

void rl_session_execute(rl_session *session, const char *sql) {
    if (session->status == RL_OK)
        session->status = rl_db_execute(session->answer->db, sql, session->err);
}

rl_strings rl_session_ask(rl_session *session, const char *query) {
    rl_strings cells = {0};
    if (session->status == RL_OK)
        session->status =
            rl_db_ask(&cells, session->stage.arena, session->answer->db, query, session->err);
    return session->status == RL_OK ? cells : (rl_strings){0};
}

void rl_session_keep(rl_session *session, const char *name, const char *query, rl_phrase how) {
    const char *statement = rl_say(&session->stage, how, name, query);
    if (session->rehearses)
        rl_text_add(&session->script, "%s;\n\n", statement);
    if (session->is_dry)
        return;
    if (how == RL_SQL_CREATE_VIEW && !session->is_eager)
        rl_db_define_view(session->answer->db, name, query);
    else
        rl_session_execute(session, statement);
}

void rl_session_announce(rl_session *session, const char *activity) {
    session->answer->activity = activity;
}

static void keep(rl_plan_stage *stage, const char *name, const char *query, rl_phrase how) {
    rl_session_keep(rl_session_of(stage), name, query, how);
}

static const char *source(rl_plan_stage *stage, const rl_step *read) {
    rl_plan_dataset *dataset = rl_plan_find_dataset(stage->plan, read->subject);
    if (rl_only_lists(stage, read) && rl_is_narrowed(stage, dataset))
        return rl_fetch_members(rl_session_of(stage), dataset);
    const rl_opened *opened = rl_session_open_for(rl_session_of(stage), read);
    rl_held held = opened->held.flow ? opened->held : opened->totals;
    return held.flow && rl_only_lists(stage, read) ? rl_held_series(stage, held)
                                                   : rl_least_to_read(stage, opened, read);
}

static int64_t interval_us(rl_plan_stage *stage, rl_plan_dataset *dataset) {
    return rl_session_interval_us(rl_session_of(stage), dataset);
}

static const char *subquery(rl_plan_stage *stage, const char *sql) {
    rl_session *session = rl_session_of(stage);
    const char *checked = NULL;
    if (session->status == RL_OK)
        session->status =
            rl_db_subquery(&checked, stage->arena, session->answer->db, sql, session->err);
    return checked ? checked : "";
}

static const char **ask(rl_plan_stage *stage, size_t count, const char *query) {
    rl_strings cells = rl_session_ask(rl_session_of(stage), query);
    const char **first = RL_NEW_ARRAY(stage->arena, const char *, count);
    for (size_t i = 0; i < count && i < cells.count; i++)
        first[i] = cells.items[i];
    return first;
}

/* A note may name a file, and goes into JSON. */
static const char *as_utf8(rl_arena *arena, const char *sentence) {
    rl_text text = {.arena = arena};
    for (rl_slice rest = rl_slice_of(sentence); rest.length;) {
        size_t length = rl_utf8_valid_length(rest);
        if (length)
            rl_text_append(&text, (rl_slice){rest.data, length});
        else
            rl_text_add(&text, "\\x%02x", (unsigned char)rest.data[length++]);
        rest = (rl_slice){rest.data + length, rest.length - length};
    }
    return rl_text_get(&text);
}

static void note(rl_plan_stage *stage, const char *sentence) {
    rl_strings_add(stage->arena, &rl_session_of(stage)->answer->notes,
                   as_utf8(stage->arena, sentence));
}

rl_session rl_session_begin(rl_answer *answer, const rl_plan *plan, rl_error *err) {
    static const rl_stage_operations operations = {keep, source, interval_us, subquery, ask, note};
    return (rl_session){
        .stage = {&answer->arena, plan, &rl_duckdb,
                  answer->options.no_kernels ? NULL : rl_kernels_create(answer, plan),
                  .engine = &operations},
        .answer = answer,
        .err = err,
        .script.arena = &answer->arena};
}

const char *rl_parquet_rows(rl_arena *arena, rl_strings paths) {
    rl_strings files = {0};
    RL_EACH (path, paths)
        RL_PUSH(arena, &files, rl_sql_string(arena, *path));
    return rl_format(arena, "read_parquet([%s], hive_partitioning = false)",
                     rl_join(arena, files, ", "));
}
