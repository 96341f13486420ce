/* Deciding which steps to keep as tables, running them in order, and gathering the notes. */
#include "engine/caching.h"
#include "engine/direct.h"
#include "engine/spark.h"
#include "plan/subtotals.h"

typedef struct schedule {
    bool *is_needed, *is_kept;
    bool *feeds_rule; /* a rehearsal runs it, since the rule's interval may have to be measured */
} schedule;

/* A plan that hides rows from its asker must not describe them either. */
bool rl_session_wants_reviews(const rl_session *session) {
    return !session->rehearses && !session->answer->options.no_notes &&
           !rl_json_text(session->stage.plan->json, "principal");
}

/* A step is a view, so that DuckDB fuses it with its reader, unless it would be worked out twice.
 */
static schedule make_schedule(rl_session *session, const rl_step *last, bool keeps_last) {
    rl_arena *arena = session->stage.arena;
    size_t count = last->index + 1;
    schedule s = {RL_NEW_ARRAY(arena, bool, count), RL_NEW_ARRAY(arena, bool, count),
                  RL_NEW_ARRAY(arena, bool, count)};
    unsigned *reads = RL_NEW_ARRAY(arena, unsigned, count);
    reads[last->index] = 1;
    for (size_t i = count; i-- > 0;) {
        const rl_step *step = session->stage.plan->steps.items[i];
        const rl_step_kind *kind = step->kind;
        bool has_subtotals = rl_has_subtotals(session->stage.plan, step); /* in place of rows */
        s.is_needed[i] = reads[i] > 0 && (has_subtotals || !rl_caching_supply_step(session, step));
        if (!s.is_needed[i])
            continue;
        bool is_reread =
            reads[i] > 1 || (kind->reviews_itself && rl_session_wants_reviews(session));
        s.is_kept[i] = (step == last && keeps_last) || kind->effort == RL_EFFORT_SMALL ||
                       (kind->effort == RL_EFFORT_HEAVY && is_reread);
        s.is_kept[i] = !has_subtotals && rl_caching_keeps(session, step, s.is_kept[i]);
        bool runs_twice = is_reread && kind->effort == RL_EFFORT_LIGHT && !s.is_kept[i];
        unsigned reread = kind->rereads | (session->stage.kernels ? 0 : kind->rereads_in_sql);
        for (size_t j = 0; j < step->inputs.count; j++) {
            size_t input = step->inputs.items[j]->index;
            bool rereads = reread & (RL_EVERY_INPUT | (j < 2 ? 1U << j : 0));
            reads[input] += runs_twice || rereads ? 2 : 1;
            s.feeds_rule[input] =
                s.feeds_rule[input] || s.feeds_rule[i] || rl_step_is(step, "read");
        }
    }
    return s;
}

/* A fault in what a user wrote is theirs to mend, so it is told as such. */
static void explain_failure(rl_session *session, const rl_step *step) {
    rl_error cause = *session->err;
    if (cause.file[0] || rl_session_blame(session) || session->status != RL_ERR_INPUT)
        return;
    if (step->kind->users_part) {
        rl_users_part part = step->kind->users_part(session->stage.arena, step);
        const rl_plan_dataset *dataset = rl_plan_find_dataset(session->stage.plan, part.dataset);
        rl_location where = dataset ? rl_declared_at(dataset, NULL) : (rl_location){0};
        session->status = dataset ? RL_ERR_INPUT : RL_ERR_USAGE;
        rl_error_set(session->err, session->status, &where, "%s: %s", part.words, cause.message);
    } else {
        rl_error_set(session->err, cause.status, NULL, "step %s (%s): %s", step->id, step->kind->op,
                     cause.message);
    }
    rl_error_hint(session->err, "%s", cause.hint);
}

void rl_session_make(rl_session *session, const rl_step *step, bool is_kept) {
    rl_plan_stage *stage = &session->stage;
    rl_holding *holding = stage->kernels ? &stage->kernels->steps[step->index] : &(rl_holding){0};
    holding->is_written = true;
    const char *query = step->kind->write(stage, step);
    is_kept = is_kept && (!holding->is_emitted || step == rl_last_step(stage->plan));
    stage->engine->keep(stage, rl_relation(stage, step), query,
                        is_kept ? RL_SQL_CREATE_TABLE : RL_SQL_CREATE_VIEW);
}

static void run_step(rl_session *session, const rl_step *step, bool is_kept) {
    rl_plan_stage *stage = &session->stage;
    const char *words = step->kind->describe(stage->arena, step);
    rl_session_announce(session, words);
    if (session->rehearses)
        rl_text_add(&session->script, "-- %s: %s\n", rl_relation(stage, step), step->kind->op);
    session->is_eager = step->kind->users_part != NULL;
    (session->make ? session->make : rl_session_make)(session, step, is_kept);
    if (session->status != RL_OK)
        explain_failure(session, step);
}

const bool *rl_session_run(rl_session *session, const rl_step *last, bool keeps_last) {
    schedule s = make_schedule(session, last, keeps_last);
    for (size_t i = 0; i <= last->index; i++)
        if (s.is_needed[i])
            RL_PUSH(session->stage.arena, &session->to_run, session->stage.plan->steps.items[i]);
    session->answer->tasks = last->index + 2;
    for (size_t i = 0; i <= last->index && session->status == RL_OK; i++) {
        session->answer->tasks_done = i;
        session->is_dry = session->rehearses && !s.feeds_rule[i];
        rl_caching_reach(session, session->stage.plan->steps.items[i]);
        if (s.is_needed[i])
            run_step(session, session->stage.plan->steps.items[i], s.is_kept[i]);
    }
    return s.is_needed;
}

static void gather_notes(rl_session *session, const bool *is_needed) {
    rl_plan_stage *stage = &session->stage;
    rl_session_announce(session, "checking what was left out");
    RL_EACH_JSON (note, json_object_get(stage->plan->json, "notes"))
        stage->engine->note(stage, rl_sql(stage, "%s", json_string_value(note)));
    if (!rl_session_wants_reviews(session))
        return;
    rl_session_note_doubts(session, "Parquet");
    RL_EACH (note, session->read_notes)
        stage->engine->note(stage, *note);
    RL_EACH (each, stage->plan->steps) {
        const rl_step *step = *each;
        if (session->status != RL_OK || rl_caching_recall_review(session, step) ||
            !is_needed[step->index] || !step->kind->review)
            continue;
        rl_caching_review(session, step);
        if (session->status != RL_OK)
            explain_failure(session, step);
    }
    if (session->status == RL_OK)
        session->status = rl_db_check_kernels(session->answer->db, session->err);
    if (session->measured.count)
        stage->engine->note(stage, rl_sql(stage, "as measured, samples come from %s",
                                          rl_join_words(stage->arena, session->measured, "and")));
}

/* Every asker is told of this, whatever other notes are kept from them. */
static void note_damage(rl_session *session) {
    rl_plan_stage *stage = &session->stage;
    rl_strings files = rl_stored_damage(stage->arena, session->answer->db);
    RL_EACH (file, files)
        stage->engine->note(
            stage, rl_sql(stage, "the store's file %s is damaged, and some rows in it are left out",
                          *file));
}

static rl_headings fields_of(rl_arena *arena, const rl_step *last) {
    rl_headings fields = {0};
    RL_EACH_JSON (column,
                  rl_step_is(last, "answer") ? json_object_get(last->json, "columns") : NULL) {
        const char *units = rl_json_text(column, "units");
        RL_PUSH(arena, &fields,
                (rl_heading){.name = rl_format(arena, "%s", rl_json_text(column, "name")),
                             .units = units ? rl_format(arena, "%s", units) : NULL,
                             .is_key = rl_json_flag(column, "key")});
    }
    return fields;
}

void rl_session_conclude(rl_session *session, const bool *is_reviewed) {
    const rl_step *last = rl_last_step(session->stage.plan);
    if (session->status == RL_OK)
        gather_notes(session, is_reviewed);
    note_damage(session);
    session->answer->table = rl_relation(&session->stage, last);
    session->answer->fields = fields_of(&session->answer->arena, last);
}

void rl_session_answer(rl_session *session) {
    rl_session_conclude(session, rl_session_run(session, rl_last_step(session->stage.plan), true));
}

rl_status rl_engine_run(rl_answer **out, rl_plan *plan, const rl_engine_options *options,
                        rl_error *err) {
    rl_error ignored;
    bool may_be_direct =
        options && options->only_cursor && !options->no_kernels && !options->spark.is_chosen;
    if (may_be_direct && (*out = rl_answer_directly(plan, options)))
        return RL_OK;
    rl_status status = rl_answer_create(out, options, err);
    if (status != RL_OK)
        return status;
    rl_answer *answer = *out;
    rl_session session = rl_session_begin(answer, plan, err ? err : &ignored);
    if (answer->options.spark.is_chosen) {
        rl_spark_answer(&session);
    } else {
        rl_caching_begin(&session, rl_session_wants_reviews(&session));
        rl_session_answer(&session);
        rl_caching_end(&session);
    }
    rl_session_announce(&session, NULL);
    if (session.status != RL_OK) {
        rl_answer_destroy(answer);
        *out = NULL;
    }
    return session.status;
}

static const char *rehearse(rl_session *session) {
    const rl_step *last = rl_last_step(session->stage.plan);
    session->rehearses = true;
    session->stage.kernels = NULL;
    rl_session_run(session, last, true);
    RL_EACH (dataset, session->stage.plan->datasets)
        if ((*dataset)->is_clock && session->status == RL_OK) /* though no step has asked */
            rl_session_interval_us(session, *dataset);
    return rl_sql(&session->stage, "%sSELECT * FROM %s;\n", rl_text_get(&session->script),
                  rl_relation(&session->stage, last));
}

static const char *rehearse_for_spark(rl_session *session, bool wants_script) {
    if (session->answer->options.spark.address)
        rl_spark_measure(session);
    else if (!wants_script)
        rehearse(session);
    return wants_script && session->status == RL_OK ? rl_spark_script(session) : "";
}

rl_status rl_engine_rehearse(const char **sql, rl_arena *arena, rl_plan *plan,
                             const rl_engine_options *options, rl_error *err) {
    rl_error ignored;
    rl_answer *answer = NULL;
    rl_status status = rl_answer_create(&answer, options, err);
    if (status != RL_OK)
        return status;
    rl_session session = rl_session_begin(answer, plan, err ? err : &ignored);
    const char *script = answer->options.spark.is_chosen ? rehearse_for_spark(&session, sql != NULL)
                                                         : rehearse(&session);
    if (sql)
        *sql = rl_format(arena, "%s", script);
    rl_answer_destroy(answer);
    return session.status;
}
