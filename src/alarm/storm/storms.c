#include "alarm/storm/internal.h"

/* A failure often ends a job before it is noticed. */
static const int64_t aftermath_us = 60 * RL_SECOND_US;

uint64_t *rl_name_counts_slot(rl_name_counts *tally, rl_arena *arena, rl_slice name) {
    size_t number = rl_index_add(&tally->names, arena, name);
    if (number == tally->counts.count)
        RL_PUSH(arena, &tally->counts, 0);
    return &tally->counts.items[number];
}

rl_storm *rl_storms_find(const rl_storms *storms, rl_slice group) {
    size_t number = rl_index_find(&storms->groups, group);
    return number < storms->latest.count ? storms->latest.items[number] : NULL;
}

static rl_storm *insert(rl_storms *storms, rl_storm model) {
    rl_storm *storm = RL_NEW(&storms->arena, rl_storm);
    size_t number = rl_index_add(&storms->groups, &storms->arena, model.group);
    if (number == storms->latest.count)
        RL_PUSH(&storms->arena, &storms->latest, NULL);
    *storm = model;
    storm->group = storms->groups.names.items[number];
    storm->twin = storms->latest.items[number];
    storms->latest.items[number] = storm;
    RL_PUSH(&storms->arena, &storms->all, storm);
    return storm;
}

rl_storm *rl_storm_open(rl_correlator *correlator, const rl_storm_rule *rule, rl_slice group,
                        int64_t first_us) {
    if (correlator->storms.all.count == RL_MOST_STORMS) {
        correlator->overflows++;
        return NULL;
    }
    rl_storm *storm = insert(&correlator->storms,
                             (rl_storm){rule, group, .first_us = first_us, .last_us = first_us,
                                        .from_us = rl_start_of_second(first_us - rule->within_us),
                                        .to_us = first_us, .heard_us = INT64_MIN,
                                        .severity = RL_WARNING, .is_open = true});
    rl_storm_prolong(storm, first_us);
    return storm;
}

/* In whole seconds, as traces are. */
void rl_storm_prolong(rl_storm *storm, int64_t time_us) {
    int64_t to_us = rl_start_of_second(time_us + storm->rule->quiet_us) + RL_SECOND_US - 1;
    storm->to_us = to_us > storm->to_us ? to_us : storm->to_us;
}

bool rl_storm_reaches(const rl_storm *storm, const rl_trace *trace) {
    return trace->last_us >= storm->from_us && trace->first_us <= storm->to_us;
}

const char *rl_storm_member(const rl_storm *storm, const char *dimension) {
    return rl_detail_named(&(rl_event){.details = storm->group}, dimension);
}

uint64_t *rl_storm_slot(rl_correlator *correlator, rl_name_counts *tally, rl_slice name) {
    rl_storms *storms = &correlator->storms;
    size_t number = rl_index_find(&tally->names, name);
    if (number < tally->counts.count)
        return &tally->counts.items[number];
    if (storms->names >= RL_MOST_STORM_NAMES && tally->counts.count) {
        correlator->overflows++;
        return NULL;
    }
    storms->names++;
    return rl_name_counts_slot(tally, &storms->arena, name);
}

void rl_storm_enrol(rl_correlator *correlator, rl_storm *storm, rl_storm_list roll,
                    const char *name, uint64_t count) {
    uint64_t *slot = rl_storm_slot(correlator, &storm->rolls[roll], rl_slice_of(name));
    if (slot)
        *slot += count;
}

static void enrol_job(rl_correlator *correlator, rl_storm *storm, const char *job, bool is_hit) {
    const char *own = rl_storm_member(storm, "job");
    if (own && !rl_equal(own, job))
        return;
    rl_storm_enrol(correlator, storm, RL_ROLL_JOBS, job, 0);
    if (is_hit)
        rl_storm_enrol(correlator, storm, RL_ROLL_JOBS_HIT, job, 0);
}

static void enrol_jobs_on(rl_correlator *correlator, rl_storm *storm, const char *node,
                          int64_t first_us, int64_t last_us, bool is_hit) {
    rl_ties ties = rl_relation_ties(rl_correlator_relation(correlator, "job"), node);
    RL_EACH (tie, ties)
        if (rl_tie_touches(tie, first_us - (is_hit ? aftermath_us : 0), last_us))
            enrol_job(correlator, storm, tie->member, is_hit);
}

void rl_storm_take(rl_correlator *correlator, rl_storm *storm, const rl_trace *trace) {
    rl_slice category = rl_slice_of(trace->category);
    storm->cause = storm->cause.data ? rl_category_common(storm->cause, category)
                                     : rl_slice_of(rl_copy(&correlator->storms.arena, category));
    storm->first_us = trace->first_us < storm->first_us ? trace->first_us : storm->first_us;
    storm->last_us = trace->last_us > storm->last_us ? trace->last_us : storm->last_us;
    storm->heard_us = trace->arrived_us > storm->heard_us ? trace->arrived_us : storm->heard_us;
    storm->severity = trace->severity > storm->severity ? trace->severity : storm->severity;
    storm->events += trace->count;
    storm->is_open = true;
    if (*trace->node)
        rl_storm_enrol(correlator, storm, RL_ROLL_NODES, trace->node, trace->count);
    rl_storm_enrol(correlator, storm, RL_ROLL_SYMPTOMS, trace->symptom, trace->count);
    rl_storm_enrol(correlator, storm, RL_ROLL_USERS, trace->user, trace->count);
    if (*trace->job)
        enrol_job(correlator, storm, trace->job, true);
    enrol_jobs_on(correlator, storm, trace->node, trace->first_us, trace->last_us, true);
}

/* Whether the node lies in all that the storm is about, such as its rack. */
static bool lies_in(const rl_correlator *correlator, const rl_storm *storm, const char *node) {
    RL_EACH (dimension, storm->rule->by) {
        const char *member = rl_storm_member(storm, *dimension);
        rl_ties ties = rl_relation_ties(rl_correlator_relation(correlator, *dimension), node);
        bool is_tied = rl_equal(*dimension, "category") || rl_equal(*dimension, "symptom");
        RL_EACH (tie, ties)
            is_tied |= rl_equal(tie->member, member) && !tie->job &&
                       (!tie->cluster || rl_equal(tie->cluster, rl_storm_member(storm, "cluster")));
        if (!is_tied)
            return false;
    }
    return true;
}

static bool is_about_a_place(const rl_storm_rule *rule) {
    bool uses_catalog = false;
    RL_EACH (dimension, rule->by)
        uses_catalog |= !rl_is_told_by_events(*dimension);
    return uses_catalog && !rl_strings_has(rule->by, "node") && !rl_strings_has(rule->by, "job");
}

void rl_storm_find_jobs(rl_correlator *correlator, rl_storm *storm) {
    const rl_relation *jobs = rl_correlator_relation(correlator, "job");
    if (rl_storm_member(storm, "job"))
        enrol_job(correlator, storm, rl_storm_member(storm, "job"), true);
    RL_EACH (node, storm->rolls[RL_ROLL_NODES].names.names)
        enrol_jobs_on(correlator, storm, node->data, storm->first_us, storm->last_us, true);
    if (!jobs || !is_about_a_place(storm->rule))
        return;
    RL_EACH (node, jobs->nodes.names)
        if (lies_in(correlator, storm, node->data))
            enrol_jobs_on(correlator, storm, node->data, storm->first_us, storm->last_us, false);
}

static rl_name_counts copy_tally(rl_storms *storms, const rl_name_counts *from) {
    rl_name_counts tally = {0};
    for (size_t i = 0; i < from->counts.count; i++)
        *rl_name_counts_slot(&tally, &storms->arena, from->names.names.items[i]) =
            from->counts.items[i];
    storms->names += tally.counts.count;
    return tally;
}

static void copy_storm(rl_storms *storms, const rl_storm *from) {
    rl_storm *storm = insert(storms, *from);
    storm->cause.data = from->cause.data ? rl_copy(&storms->arena, from->cause) : NULL;
    storm->laps.members = copy_tally(storms, &from->laps.members);
    for (rl_storm_list roll = 0; roll < RL_ROLL_COUNT; roll++)
        storm->rolls[roll] = copy_tally(storms, &from->rolls[roll]);
}

static void forget_before(rl_storms *storms, int64_t since_us) {
    bool has_old = false;
    RL_EACH (storm, storms->all)
        has_old |= !(*storm)->is_open && (*storm)->heard_us < since_us;
    if (!has_old)
        return;
    rl_storms kept = {0};
    RL_EACH (storm, storms->all)
        if ((*storm)->is_open || (*storm)->heard_us >= since_us)
            copy_storm(&kept, *storm);
    rl_arena_release(&storms->arena);
    *storms = kept;
}

static bool is_crowded(const rl_storms *storms) {
    return storms->all.count > RL_MOST_STORMS / 4 || storms->names > RL_MOST_STORM_NAMES / 4;
}

void rl_storms_tidy(rl_storms *storms, int64_t now_us) {
    forget_before(storms, now_us - RL_STORM_LIFE_US);
    if (is_crowded(storms))
        forget_before(storms, now_us - RL_TRACE_LIFE_US);
    if (is_crowded(storms))
        forget_before(storms, now_us);
}
