/* Giving a dataset's samples to the kernels, in place of a table or a view of its files. Its
 * relation then reads them back, so the files are scanned once whatever the steps do. */
#include "engine/session.h"
#include "source/parquet_samples.h"

static bool is_text(const rl_plan_cell *cell) {
    return rl_strings_has(RL_NAMES("name", "label", "list"), cell->reading);
}

static bool is_number(const rl_plan_cell *cell) {
    return rl_equal(cell->reading, "number") || rl_equal(cell->reading, "residue");
}

/* Whether some step will want the dataset's rows in time order, as the kernels can bring them. */
static bool is_ordered_later(rl_stage *stage, const rl_plan_dataset *dataset) {
    bool *carries = RL_NEW_ARRAY(stage->arena, bool, stage->plan->steps.count);
    RL_EACH (each, stage->plan->steps) {
        const rl_step *step = *each;
        for (size_t i = 0; i < step->inputs.count && i < 2; i++)
            if (carries[step->inputs.items[i]->index] && step->kind->orders & (1U << i))
                return true;
        carries[step->index] =
            rl_equal(step->kind->op, "read")
                ? rl_equal(step->subject, dataset->name) && rl_step_has(step, "_time")
                : step->kind->hold && carries[step->inputs.items[0]->index];
    }
    return false;
}

/* Parquet can be summarised as it is scanned, which needs no memory. Text must be kept somewhere,
 * and the kernels are quicker than a table unless labels would make a series of every row. */
static bool is_worth_holding(rl_stage *stage, const rl_opened *opened) {
    const rl_plan_dataset *dataset = opened->dataset;
    size_t times = 0;
    bool has_labels = false;
    RL_EACH (cell, dataset->cells) {
        if (!is_text(cell) && !is_number(cell) && (!rl_equal(cell->reading, "time") || times++))
            return false;
        has_labels |=
            is_text(cell) && !rl_json_text(json_object_get(dataset->json, "series"), cell->column);
    }
    return times && rl_json_text(dataset->json, "time") &&
           (is_ordered_later(stage, dataset) || (!opened->source.is_columnar && !has_labels));
}

static const rl_flow *load(rl_stage *stage, const char *from, const char *time, rl_strings values,
                           rl_strings key) {
    rl_session *session = rl_session_of(stage);
    const rl_flow *flow = NULL;
    if (session->status == RL_OK)
        session->status = rl_db_hold(&flow, session->answer->db,
                                     &(rl_samples_query){from, time, values, key}, session->err);
    return flow;
}

bool rl_session_hold(rl_session *session, rl_opened *opened) {
    rl_stage *stage = &session->stage;
    if (!stage->kernels || !is_worth_holding(stage, opened))
        return false;
    rl_held rows = {0};
    const char *time = NULL;
    for (size_t i = 0; i < opened->dataset->cells.count; i++) {
        const rl_plan_cell *cell = &opened->dataset->cells.items[i];
        const char *name = rl_sql(stage, "c%zu", i);
        if (is_text(cell))
            RL_PUSH(stage->arena, &rows.key, name);
        else if (is_number(cell))
            RL_PUSH(stage->arena, &rows.values, name);
        else
            time = name;
    }
    int64_t offset_us = opened->dataset->clock_offset_us;
    const char *offset = rl_integer(stage, offset_us);
    rows.flow = rl_source_hold(&opened->source, session->answer->db, offset_us);
    if (!rows.flow)
        rows.flow =
            load(stage, rl_sql(stage, "(%s)", opened->source.select),
                 offset_us ? rl_sql(stage, "%s + %s", time, offset) : time, rows.values, rows.key);
    if (!rows.flow)
        return session->status != RL_OK;

    const char *query = rl_sql(stage, "SELECT * EXCLUDE (_time), _time - %s AS %s FROM %s", offset,
                               time, rl_held_rows(stage, rows, "_time"));
    rl_session_execute(session, rl_say(stage, RL_SQL_CREATE_VIEW, opened->relation, query));
    opened->held = rows;
    opened->is_sound = session->status == RL_OK;
    return true;
}

static rl_held held_dataset(rl_stage *stage, const rl_step *read) {
    RL_EACH (opened, rl_session_of(stage)->opened)
        if (rl_equal((*opened)->dataset->name, read->subject))
            return (*opened)->held;
    return (rl_held){0};
}

static bool feed(rl_stage *stage, const char *query, rl_consumer *consumer, void *context) {
    rl_session *session = rl_session_of(stage);
    bool is_fed = false;
    if (session->status == RL_OK)
        session->status =
            rl_db_feed(&is_fed, session->answer->db, query, consumer, context, session->err);
    return is_fed && session->status == RL_OK;
}

rl_kernels *rl_kernels_create(rl_answer *answer, const rl_plan *plan) {
    rl_kernels *kernels = RL_NEW(&answer->arena, rl_kernels);
    *kernels = (rl_kernels){rl_db_workspace(answer->db),
                            RL_NEW_ARRAY(&answer->arena, rl_holding, plan->steps.count),
                            held_dataset, load, feed};
    return kernels;
}
