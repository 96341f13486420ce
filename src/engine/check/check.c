#include "engine/check/patient.h"

#include "plan/review.h"

#include <stdlib.h>

enum { MOST_HOSTS = 200000 };

static int64_t integer_in(const char *cell) {
    return cell ? strtoll(cell, NULL, 10) : 0;
}

/* Counting each cell makes DuckDB read it, even from a file that it reads by column. */
static void count_cells(rl_checkup *checkup, rl_session *session, const rl_opened *opened) {
    rl_plan_stage *stage = &session->stage;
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

static void find_times(rl_checkup *checkup, rl_plan_stage *stage, const rl_step *read) {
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

static void find_hosts(rl_patient *p) {
    rl_strings hosts = rl_session_ask(
        &p->session,
        rl_sql(&p->session.stage,
               "SELECT DISTINCT _host FROM (%s) WHERE _host IS NOT NULL ORDER BY 1 LIMIT %d",
               rl_patient_hosts(p, ""), MOST_HOSTS));
    RL_EACH (host, hosts)
        rl_index_add(&p->hosts, p->arena, rl_slice_of(*host));
}

static rl_status examine(rl_patient *p, rl_patient *log) {
    rl_session *session = &p->session;
    *session = rl_session_begin(p->answer, p->plan, &p->checkup->fault);
    rl_plan_dataset *dataset = rl_plan_find_dataset(p->plan, p->dataset->name);
    p->rows = rl_last_step(p->plan);
    rl_session_run(session, p->rows, false);
    if (session->status != RL_OK)
        return session->status;

    count_cells(p->checkup, session, rl_session_open(session, dataset));
    find_times(p->checkup, &session->stage, p->rows);
    if (p->dataset->timing == RL_SAMPLES)
        p->checkup->interval_us = rl_session_interval_us(session, dataset);
    if (p->host)
        find_hosts(p);
    if (log && p->host == log->host && p->dataset->timing == RL_SAMPLES)
        rl_compare_clocks(p, log);
    if (session->status != RL_OK) {
        rl_session_blame(session);
        return session->status;
    }
    rl_session_note_doubts(session, dataset->name);
    RL_EACH (note, session->read_notes) {
        rl_slice text = rl_slice_of(*note);
        rl_slice_strip_start(&text, rl_sql(&session->stage, "%s: ", dataset->name));
        rl_patient_warn(p, "%s", text.data);
    }
    RL_EACH (note, p->answer->notes)
        rl_patient_warn(p, "%s", *note);
    return RL_OK;
}

static void discharge(rl_patient *p) {
    rl_answer_destroy(p->answer);
    rl_plan_destroy(p->plan);
    p->answer = NULL;
    p->plan = NULL;
}

static rl_status admit(rl_patient *p, rl_patient *log, const rl_catalog *catalog,
                       const rl_engine_options *options) {
    rl_error *fault = &p->checkup->fault;
    rl_status status = rl_plan_create_reading(&p->plan, catalog, p->dataset, fault);
    if (status == RL_OK)
        status = rl_answer_create(&p->answer, options, fault);
    if (status == RL_OK)
        status = examine(p, log);
    if (p->answer)
        p->answer->activity = NULL;
    return fault->status = status;
}

static const rl_dimension *host_of(const rl_dataset *dataset) {
    RL_EACH (column, dataset->columns)
        if (column->dimension->hostlist && !column->at.count)
            return column->dimension;
    return NULL;
}

/* The one that others are held against: the first job log, else the first dataset with hosts. */
static rl_patient *reference_among(rl_patient *patients, size_t count) {
    rl_patient *reference = NULL;
    for (size_t i = count; i-- > 0;)
        if (patients[i].host && (!reference || patients[i].dataset->timing == RL_SPANS ||
                                 reference->dataset->timing != RL_SPANS))
            reference = &patients[i];
    return reference;
}

rl_status rl_check(rl_checkups *out, rl_arena *arena, const rl_catalog *catalog,
                   const rl_engine_options *options, rl_error *err) {
    size_t count = catalog->datasets.count;
    *out = (rl_checkups){RL_NEW_ARRAY(arena, rl_checkup, count), count};
    rl_patient *patients = RL_NEW_ARRAY(arena, rl_patient, count);
    for (size_t i = 0; i < count; i++) {
        const rl_dataset *dataset = catalog->datasets.items[i];
        out->items[i].dataset = dataset->name;
        patients[i] = (rl_patient){dataset, &out->items[i], arena, .host = host_of(dataset)};
    }

    rl_patient *reference = reference_among(patients, count);
    rl_status status = reference ? admit(reference, NULL, catalog, options) : RL_OK;
    rl_patient *sound = status == RL_OK ? reference : NULL;
    rl_patient *log = sound && sound->dataset->timing == RL_SPANS ? sound : NULL;
    for (rl_patient *p = patients; p != patients + count && status != RL_ERR_CANCELLED; p++) {
        if (p == reference)
            continue;
        status = admit(p, log, catalog, options);
        discharge(p);
        if (status == RL_OK && sound && p->host == sound->host)
            rl_compare_names(p, sound);
    }
    if (reference)
        discharge(reference);
    if (status == RL_ERR_CANCELLED ||
        (reference && reference->checkup->fault.status == RL_ERR_CANCELLED))
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    return RL_OK;
}
