/* Giving a dataset's samples to the kernels, in place of a table or a view of its files. Its
 * relation then reads them back, so the files are scanned once whatever the steps do. Where
 * the steps want only totals, the kernels keep only those. */
#include "engine/session.h"
#include "plan/read.h"
#include "plan/stored_totals.h"
#include "source/parquet_samples.h"

static bool is_number(const rl_plan_cell *cell) {
    return rl_equal(cell->reading, "number") || rl_equal(cell->reading, "residue");
}

/* Whether some step will want the dataset's rows in time order, as the kernels can bring them. */
static bool is_ordered_later(rl_plan_stage *stage, const rl_plan_dataset *dataset) {
    bool *carries = RL_NEW_ARRAY(stage->arena, bool, stage->plan->steps.count);
    RL_EACH (each, stage->plan->steps) {
        const rl_step *step = *each;
        for (size_t i = 0; i < step->inputs.count && i < 2; i++)
            if (carries[step->inputs.items[i]->index] && step->kind->orders & (1U << i))
                return true;
        carries[step->index] =
            rl_step_is(step, "read")
                ? rl_equal(step->subject, dataset->name) && rl_step_has(step, "_time")
                : step->kind->hold && carries[step->inputs.items[0]->index];
    }
    return false;
}

static bool is_only_totalled(rl_plan_stage *stage, const rl_plan_dataset *dataset) {
    bool is_totalled = false;
    RL_EACH (step, stage->plan->steps) {
        if (!rl_step_reads(*step, dataset) || rl_only_lists(stage, *step))
            continue;
        is_totalled = rl_is_only_totalled(stage->plan, *step);
        if (!is_totalled)
            return false;
    }
    return is_totalled && (!dataset->is_clock || dataset->has_interval);
}

typedef enum treatment { LEFT_TO_SQL, HELD, TOTALLED } treatment;

/* Parquet can be summarised as it is scanned, which needs no memory. Text must be kept somewhere,
 * and the kernels are quicker than a table unless labels would make a series of every row. */
static treatment treatment_of(rl_plan_stage *stage, const rl_opened *opened) {
    const rl_plan_dataset *dataset = opened->dataset;
    size_t times = 0;
    bool has_labels = false;
    RL_EACH (cell, dataset->cells) {
        if (!rl_is_text_cell(*cell) && !is_number(cell) &&
            (!rl_equal(cell->reading, "time") || times++))
            return LEFT_TO_SQL;
        has_labels |= rl_is_text_cell(*cell) &&
                      !rl_json_text(json_object_get(dataset->json, "series"), cell->column);
    }
    if (!times || !rl_json_text(dataset->json, "time"))
        return LEFT_TO_SQL;
    if (is_ordered_later(stage, dataset))
        return HELD;
    if (has_labels)
        return LEFT_TO_SQL;
    return is_only_totalled(stage, dataset) ? TOTALLED
           : opened->source.is_columnar     ? LEFT_TO_SQL
                                            : HELD;
}

static const rl_flow *scan(rl_session *session, rl_samples_query query) {
    const rl_flow *flow = NULL;
    if (session->status == RL_OK)
        session->status = rl_db_hold(&flow, session->answer->db, &query, session->err);
    return flow;
}

static const rl_flow *load(rl_plan_stage *stage, const char *from, const char *time,
                           rl_strings values, rl_strings key) {
    return scan(rl_session_of(stage), (rl_samples_query){from, time, values, key, false});
}

/* DuckDB adds up what our own reader of Parquet leaves to it faster than it could hand it over. */
static rl_held take_in(const char **time, rl_session *session, const rl_opened *opened,
                       bool only_totals) {
    rl_plan_stage *stage = &session->stage;
    rl_held rows = {0};
    for (size_t i = 0; i < opened->dataset->cells.count; i++) {
        const rl_plan_cell *cell = &opened->dataset->cells.items[i];
        const char *name = rl_sql(stage, "c%zu", i);
        if (rl_is_text_cell(*cell))
            RL_PUSH(stage->arena, &rows.key, name);
        else if (is_number(cell))
            RL_PUSH(stage->arena, &rows.values, name);
        else
            *time = name;
    }
    int64_t offset_us = opened->dataset->clock_offset_us;
    rows.flow = rl_source_hold(&opened->source, session->answer->db, offset_us, only_totals);
    if (rows.flow || (only_totals && opened->source.is_columnar))
        return rows;
    const char *shifted = rl_sql(stage, "%s + %s", *time, rl_integer(stage, offset_us));
    rows.flow = scan(session, (rl_samples_query){rl_sql(stage, "(%s)", opened->source.select),
                                                 offset_us ? shifted : *time, rows.values, rows.key,
                                                 only_totals});
    return rows;
}

bool rl_session_hold(rl_session *session, rl_opened *opened) {
    rl_plan_stage *stage = &session->stage;
    treatment how = stage->kernels ? treatment_of(stage, opened) : LEFT_TO_SQL;
    const char *time = NULL;
    rl_held rows =
        how == LEFT_TO_SQL ? (rl_held){0} : take_in(&time, session, opened, how == TOTALLED);
    if (!rows.flow)
        return session->status != RL_OK;

    /* After totals the relation is never scanned, but the steps' views are still made of it. */
    const char *query = how == TOTALLED
                            ? opened->source.select
                            : rl_sql(stage, "SELECT * EXCLUDE (_time), _time - %s AS %s FROM %s",
                                     rl_integer(stage, opened->dataset->clock_offset_us), time,
                                     rl_held_rows(stage, rows, "_time"));
    rl_session_execute(session, rl_say(stage, RL_SQL_CREATE_VIEW, opened->relation, query));
    *(how == TOTALLED ? &opened->totals : &opened->held) = rows;
    opened->is_sound = session->status == RL_OK;
    return true;
}

void rl_session_hold_only(rl_session *session, rl_opened *opened) {
    const char *time = NULL;
    if (treatment_of(&session->stage, opened) != LEFT_TO_SQL)
        opened->held = take_in(&time, session, opened, false);
}

static rl_opened opened_for(rl_plan_stage *stage, const rl_step *read) {
    RL_EACH (opened, rl_session_of(stage)->opened)
        if (rl_equal((*opened)->dataset->name, read->subject) &&
            rl_opened_serves(*opened, rl_opening_of(rl_session_of(stage), read)))
            return **opened;
    return (rl_opened){0};
}

static rl_held held_dataset(rl_plan_stage *stage, const rl_step *read) {
    return opened_for(stage, read).held;
}

static rl_held totals(rl_plan_stage *stage, const rl_step *read) {
    return opened_for(stage, read).totals;
}

static bool feed(rl_plan_stage *stage, const char *query, rl_consumer *consumer, void *context) {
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
                            held_dataset,
                            totals,
                            load,
                            feed};
    return kernels;
}
