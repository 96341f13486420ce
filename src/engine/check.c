#include "engine/check.h"

#include "catalog/catalog.h"
#include "engine/session.h"
#include "plan/review.h"

#include <stdlib.h>

static int64_t integer_in(const char *cell) {
    return cell ? strtoll(cell, NULL, 10) : 0;
}

static const rl_step *last_read(const rl_plan *plan) {
    const rl_step *step = plan->steps.items[plan->steps.count - 1];
    return rl_equal(step->kind->op, "read") ? step : step->inputs.items[0];
}

/* Counting each cell makes DuckDB read it, even from a file that it reads by column. */
static void count_cells(rl_checkup *checkup, rl_session *session, const rl_opened *opened) {
    rl_stage *stage = &session->stage;
    const rl_plan_dataset *dataset = opened->dataset;
    rl_text counts = {.arena = stage->arena};
    for (size_t i = 0; i < dataset->cells.count; i++)
        rl_text_add(&counts, "count(c%zu), ", i);
    const char **found = stage->engine->ask(
        stage, dataset->cells.count + 1,
        rl_sql(stage, "SELECT %scount(*) FROM %s", rl_text_get(&counts), opened->relation));
    checkup->files = (int64_t)opened->source.files.count;
    checkup->rows = integer_in(found[dataset->cells.count]);
    if (!checkup->rows)
        rl_note(stage, "it has no rows");
    for (size_t i = 0; checkup->rows && i < dataset->cells.count; i++)
        if (!integer_in(found[i]))
            rl_note(stage, "column '%s' has no values", dataset->cells.items[i].column);
}

static void find_times(rl_checkup *checkup, rl_stage *stage, const rl_step *read) {
    bool is_span = rl_has_stretch(read);
    if (!is_span && !rl_step_has(read, "_time"))
        return;
    const char **found = stage->engine->ask(
        stage, 3,
        rl_sql(stage, "SELECT min(%1$s), max(%2$s), count(%1$s) FROM %3$s",
               is_span ? "_start" : "_time", is_span ? "_end" : "_time", rl_relation(stage, read)));
    checkup->has_times = found[0] != NULL;
    checkup->first_us = integer_in(found[0]);
    checkup->last_us = integer_in(found[1]);
    int64_t timeless = checkup->rows - integer_in(found[2]);
    if (timeless > 0)
        rl_note(stage, "%s with no %s", rl_counted(stage, (double)timeless, "row"),
                is_span ? "start, or an end before it" : "time");
}

static rl_status examine(rl_checkup *checkup, rl_arena *arena, rl_plan *plan, rl_answer *answer) {
    rl_session session = rl_session_begin(answer, plan, &checkup->fault);
    rl_plan_dataset *dataset = rl_plan_find_dataset(plan, checkup->dataset);
    const rl_step *read = last_read(plan);
    rl_session_run(&session, read, false);
    if (session.status != RL_OK)
        return session.status;

    count_cells(checkup, &session, rl_session_open(&session, dataset));
    find_times(checkup, &session.stage, read);
    if (dataset->is_clock || dataset->has_interval)
        checkup->interval_us = rl_session_interval_us(&session, dataset);
    if (session.status != RL_OK)
        rl_session_blame(&session);
    RL_EACH (note, answer->notes)
        if (session.status == RL_OK)
            RL_PUSH(arena, &checkup->warnings, rl_format(arena, "%s", *note));
    return session.status;
}

rl_status rl_check(rl_checkups *out, rl_arena *arena, const rl_catalog *catalog,
                   const rl_engine_options *options, rl_error *err) {
    *out = (rl_checkups){0};
    RL_EACH (dataset, catalog->datasets) {
        rl_checkup checkup = {.dataset = (*dataset)->name};
        rl_plan *plan = NULL;
        rl_answer *answer = NULL;
        rl_status status = rl_plan_create_reading(&plan, catalog, *dataset, &checkup.fault);
        if (status == RL_OK)
            status = rl_answer_create(&answer, options, &checkup.fault);
        if (status == RL_OK)
            status = examine(&checkup, arena, plan, answer);
        rl_answer_destroy(answer);
        rl_plan_destroy(plan);
        if (status == RL_ERR_CANCELLED)
            return rl_fail(err, RL_ERR_CANCELLED, NULL, "%s", checkup.fault.message);
        checkup.fault.status = status;
        RL_PUSH(arena, out, checkup);
    }
    return RL_OK;
}
