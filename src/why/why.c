#include "why/check.h"

#include "plan/json.h"

#include <math.h>

static const rl_why_check *const checks[] = {
    &rl_check_throttling, &rl_check_memory, &rl_check_straggler,  &rl_check_neighbour,
    &rl_check_filesystem, &rl_check_faults, &rl_check_corruption,
};

enum { CHECKS = RL_COUNT_OF(checks) };

static bool applies(const rl_why_check *check, const rl_subject *subject) {
    return !check->only_with || rl_subject_logs(subject, check->only_with).count;
}

static void make_check(rl_why_verdict *out, const rl_why_check *check, rl_subject *subject) {
    *out = (rl_why_verdict){.title = check->title, .evidence = {.arena = subject->asker.arena}};
    if (!applies(check, subject))
        return;
    if (check->needs_other_jobs && !rl_subject_sees_all(subject))
        out->lack = RL_NEEDS_EVERY_JOB;
    else if (!subject->nodes.count)
        out->lack = "it needs the job's nodes, and the catalog does not name them";
    else
        check->make(out, subject);
}

/* What all the job's nodes have does not explain why one differs. */
static bool explains(const rl_why_verdict *cause, const rl_why_verdict *symptom,
                     const rl_subject *subject) {
    return cause != symptom && cause->cited.count && symptom->nodes.count && !cause->is_slight &&
           cause->nodes.count < subject->nodes.count &&
           rl_strings_has(cause->nodes, symptom->nodes.items[0]);
}

/* A cause takes on the cost of its symptom, and goes before it. */
static void explain_symptoms(rl_why_verdict verdicts[CHECKS], const rl_subject *subject) {
    for (size_t s = 0; s < CHECKS; s++) {
        for (size_t c = 0; c < CHECKS && checks[s]->is_symptom; c++) {
            if (explains(&verdicts[c], &verdicts[s], subject)) {
                verdicts[c].cost = fmax(verdicts[c].cost, verdicts[s].cost);
                verdicts[s].cost = 0;
            }
        }
    }
}

static json_t *question_json(const rl_why_verdict *verdict, size_t index) {
    rl_arena *arena = verdict->evidence.arena;
    rl_citation cited = verdict->cited.items[index];
    rl_strings values = {0}; /* in the table's order, whatever that of quoting */
    RL_EACH (value, cited.table->values)
        if (rl_strings_has(cited.values, *value))
            RL_PUSH(arena, &values, *value);
    return rl_json_list(rl_strings_concat(arena, values, cited.table->options));
}

static json_t *finding_json(const rl_why_check *check, const rl_why_verdict *verdict) {
    json_t *further = json_array();
    for (size_t i = 1; i < verdict->cited.count; i++)
        json_array_append_new(further, question_json(verdict, i));
    return json_pack("{ss ss ss so so so}", "cause", check->cause, "title", verdict->title,
                     "evidence", rl_text_get(&verdict->evidence), "nodes",
                     rl_json_list(verdict->nodes), "question", question_json(verdict, 0),
                     "further_questions", further);
}

static json_t *findings_json(const rl_why_verdict verdicts[CHECKS]) {
    json_t *findings = json_array();
    for (size_t i = 0; i < CHECKS; i++) {
        size_t place = 0;
        for (size_t other = 0; other < i; other++)
            place += verdicts[other].cited.count && verdicts[other].cost >= verdicts[i].cost;
        if (verdicts[i].cited.count)
            json_array_insert_new(findings, place, finding_json(checks[i], &verdicts[i]));
    }
    return findings;
}

static json_t *diagnosis_json(const rl_subject *subject, const rl_why_verdict verdicts[CHECKS]) {
    json_t *earlier = json_array();
    json_t *clear = json_array();
    json_t *skipped = json_array();
    RL_EACH (run, subject->earlier)
        json_array_append_new(earlier, json_string(rl_text_at(*run, "job")));
    for (size_t i = 0; i < CHECKS; i++)
        if (!verdicts[i].cited.count && applies(checks[i], subject))
            json_array_append_new(verdicts[i].lack ? skipped : clear,
                                  json_pack("{ss ss ss* ss*}", "cause", checks[i]->cause, "title",
                                            checks[i]->title, "reason", verdicts[i].lack, "note",
                                            verdicts[i].note));
    return json_pack("{si ss ss? ss so so so so}", "version", 1, "job", subject->job, "cluster",
                     subject->cluster, "summary", rl_subject_summary(subject), "earlier_runs",
                     earlier, "findings", findings_json(verdicts), "clear", clear, "skipped",
                     skipped);
}

rl_status rl_why_diagnose(json_t **out, const rl_why_order *order, rl_error *err) {
    rl_arena arena = {0};
    rl_subject subject = {.asker = {.arena = &arena, .order = order}};
    rl_why_verdict verdicts[CHECKS] = {0};
    *out = NULL;
    rl_status status = rl_subject_find(&subject, err);
    if (status == RL_OK) {
        for (size_t i = 0; i < CHECKS; i++)
            make_check(&verdicts[i], checks[i], &subject);
        explain_symptoms(verdicts, &subject);
    }
    if (subject.asker.failure.status != RL_OK) {
        *err = subject.asker.failure;
        status = err->status;
    }
    if (status == RL_OK)
        *out = diagnosis_json(&subject, verdicts);
    rl_arena_release(&arena);
    return status;
}
