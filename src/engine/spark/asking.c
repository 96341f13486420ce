/* Figures from Spark. Each statement costs it much more than a small query does, so the reviews
 * are first tried out, with no figures, to gather their queries into one. */
#include "engine/spark/run.h"

enum { MOST_TRIALS = 4 };

static const char *subquery(rl_plan_stage *stage, const rl_row_query *inquiry) {
    rl_strings names = {0};
    rl_strings texts = {0};
    for (size_t i = 0; i < inquiry->count; i++) {
        RL_PUSH(stage->arena, &names, rl_sql(stage, "_%zu", i));
        RL_PUSH(stage->arena, &texts, rl_sql(stage, "CAST(_%zu AS STRING)", i));
    }
    return rl_sql(stage, "(SELECT array(%s) FROM (%s) q (%s) LIMIT 1)",
                  rl_join(stage->arena, texts, ", "), inquiry->query,
                  rl_join(stage->arena, names, ", "));
}

static void take_rows(rl_spark_run *run, const char *text) {
    rl_session *session = &run->session;
    json_t *rows = text ? json_loads(text, 0, NULL) : NULL;
    if (json_array_size(rows) != run->inquiries.count - run->answered)
        session->status = rl_fail(session->err, RL_ERR_SYSTEM, NULL, "Spark's reply is malformed");
    for (size_t row = 0; session->status == RL_OK && row < json_array_size(rows); row++) {
        const rl_row_query *inquiry = &run->inquiries.items[run->answered++];
        for (size_t i = 0; i < inquiry->count; i++) {
            const char *cell = json_string_value(json_array_get(json_array_get(rows, row), i));
            inquiry->cells[i] = cell ? rl_copy(session->stage.arena, rl_slice_of(cell)) : NULL;
        }
    }
    json_decref(rows);
}

/* The rows come as one cell of JSON, which is all of Arrow that the client reads. Says whether
 * there was anything to ask. */
static bool ask_the_rest(rl_spark_run *run) {
    rl_session *session = &run->session;
    rl_plan_stage *stage = &session->stage;
    rl_strings rows = {0};
    for (size_t i = run->answered; i < run->inquiries.count; i++)
        RL_PUSH(stage->arena, &rows, subquery(stage, &run->inquiries.items[i]));
    if (!rows.count)
        return false;
    const char *query =
        rl_sql(stage, "SELECT to_json(array(%s))", rl_join(stage->arena, rows, ",\n"));
    const char *text = NULL;
    for (bool must_try = session->status == RL_OK; must_try;) {
        const char *statement = rl_run_with_views(run, query);
        session->status = rl_spark_ask(&text, stage->arena, run->client, statement, session->err);
        must_try = rl_run_recover(run, statement);
    }
    if (session->status == RL_OK)
        take_rows(run, text);
    run->inquiries.count = run->answered;
    return true;
}

const char **rl_run_ask(rl_spark_run *run, size_t count, const char *query) {
    rl_arena *arena = run->session.stage.arena;
    RL_EACH (known, run->inquiries)
        if (known->count == count && rl_equal(known->query, query))
            return known->cells;
    const char **cells = RL_NEW_ARRAY(arena, const char *, count);
    RL_PUSH(arena, &run->inquiries, {query, count, cells});
    if (!run->only_gathers)
        ask_the_rest(run);
    return cells;
}

/* What a review asks next may depend on what it has heard, hence several trials. */
void rl_run_prepare_reviews(rl_spark_run *run) {
    rl_session *session = &run->session;
    for (int trial = 0; trial < MOST_TRIALS && session->status == RL_OK; trial++) {
        run->only_gathers = true;
        RL_EACH (step, run->made)
            if ((*step)->kind->review)
                (*step)->kind->review(&session->stage, *step);
        run->only_gathers = false;
        if (!ask_the_rest(run))
            break;
    }
}
