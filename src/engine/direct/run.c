#include "engine/direct.h"
#include "engine/direct/internal.h"
#include "plan/read.h"

/* Totals that take more than this, or than the memory allows, are better left to DuckDB. */
enum { MOST_BYTES_OF_TOTALS = 64 << 20 };

typedef struct attempt {
    rl_session session;
    rl_direct_shape shape;
    rl_span_rows *spans; /* for each step */
} attempt;

static void load(rl_session *session, rl_opened *opened) {
    if (rl_json_text(opened->dataset->json, "time"))
        rl_session_hold_only(session, opened);
}

/* Whether the store has given only rows that pass. */
static bool is_left_to_store(rl_session *session, const rl_step *filter) {
    const rl_step *read = filter->inputs.items[0];
    const rl_opened *opened = rl_session_open_for(session, read);
    RL_EACH_JSON (test, json_object_get(filter->json, "tests"))
        if (!opened->opening || !rl_is_chosen_by(session, read, test) ||
            !rl_source_looks_up(&opened->source,
                                rl_read_cell(read, rl_json_text(test, "column")).column))
            return false;
    return true;
}

static bool hold_step(rl_session *session, const rl_step *step) {
    rl_plan_stage *stage = &session->stage;
    rl_holding *holding = &stage->kernels->steps[step->index];
    if (rl_step_is(step, "read"))
        rl_session_open_for(session, step);
    if (json_object_get(step->json, "tests")) {
        holding->rows = is_left_to_store(session, step) ? rl_held_input(stage, step) : (rl_held){0};
        holding->is_known = true;
    }
    holding->is_written = true;
    return session->status == RL_OK && rl_held_of(stage, step).flow;
}

static bool are_alike(const rl_direct_value *a, const rl_direct_value *b) {
    for (size_t i = 0; i < a->keys.count; i++)
        if (!rl_equal(a->keys.items[i], b->keys.items[i]))
            return false;
    return a->samples == b->samples && a->gate == b->gate && a->width_us == b->width_us;
}

/* A job that has no sample calls for notes that take SQL. */
static bool is_all_reached(rl_direct_gate gate) {
    for (size_t i = 0; i < gate.label_count; i++)
        if (!gate.is_reached[i])
            return false;
    return gate.label_count > 0;
}

static const rl_bucket_totals *add_up(attempt *a, const rl_direct_value *value) {
    rl_plan_stage *stage = &a->session.stage;
    for (const rl_direct_value *earlier = a->shape.values.items; earlier != value; earlier++)
        if (are_alike(earlier, value))
            return earlier->totals;
    rl_held rows = rl_held_of(stage, value->samples);
    size_t room = stage->kernels->workspace->memory_limit / 2;
    rl_bucketing how = {.slot = rl_held_slot(&rows, "_value"),
                        .by = rl_held_parts(stage, &rows, value->keys),
                        .width = value->width_us,
                        .most_bytes = room < MOST_BYTES_OF_TOTALS ? room : MOST_BYTES_OF_TOTALS};
    rl_direct_gate gate = {0};
    if (rows.flow && value->gate)
        gate = rl_direct_gate_of(stage, value->gate, rows,
                                 a->spans[value->gate->inputs.items[1]->index]);
    how.flow = rows.flow;
    how.gates = gate.spans;
    const rl_bucket_totals *totals =
        rows.flow && (!value->gate || gate.spans) ? rl_bucketing_run(&how) : NULL;
    return !value->gate || !rl_session_wants_reviews(&a->session) || is_all_reached(gate) ? totals
                                                                                          : NULL;
}

static bool run(attempt *a) {
    rl_session *session = &a->session;
    rl_plan_stage *stage = &session->stage;
    const rl_steps steps = stage->plan->steps;
    bool *is_held = RL_NEW_ARRAY(stage->arena, bool, steps.count);
    a->spans = RL_NEW_ARRAY(stage->arena, rl_span_rows, steps.count);
    session->load = load;
    session->to_run = steps;
    rl_session_announce(session, "reading the store");
    for (size_t i = 0; i < steps.count; i++) {
        is_held[i] = a->shape.roles[i] == RL_OF_SAMPLES;
        if (is_held[i] ? !hold_step(session, steps.items[i])
                       : a->shape.roles[i] == RL_OF_SPANS &&
                             !rl_direct_spans(a->spans, session, steps.items[i]))
            return false;
    }
    RL_EACH (value, a->shape.values)
        if (!(value->totals = add_up(a, value)))
            return false;
    if (!rl_direct_table(session, &a->shape))
        return false;
    rl_session_conclude(session, is_held);
    rl_session_announce(session, NULL);
    return session->status == RL_OK && rl_db_check_kernels(session->answer->db, NULL) == RL_OK;
}

rl_answer *rl_answer_directly(rl_plan *plan, const rl_engine_options *options) {
    rl_arena scratch = {0};
    attempt a = {0};
    rl_answer *answer = NULL;
    rl_error ignored;
    if (rl_direct_recognise(&a.shape, &scratch, plan) &&
        rl_answer_create_without_sql(&answer, options, NULL) == RL_OK)
        a.session = rl_session_begin(answer, plan, &ignored);
    if (answer && !run(&a)) {
        rl_answer_destroy(answer);
        answer = NULL;
    }
    rl_arena_release(&scratch);
    return answer;
}
