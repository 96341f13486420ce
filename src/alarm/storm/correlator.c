#include "alarm/storm/internal.h"

enum { ROUNDS_OF_GATHERING = 5 };

static const int64_t tidy_every_us = 60 * RL_SECOND_US;

rl_correlator *rl_correlator_create(const rl_storm_rules *rules, rl_bulletin_sink outlet) {
    rl_arena arena = {0};
    rl_correlator *correlator = RL_NEW(&arena, rl_correlator);
    *correlator = (rl_correlator){arena, .rules = rules, .outlet = outlet,
                                  .step_us = rules->gather_us / ROUNDS_OF_GATHERING};
    RL_EACH (rule, rules->rules)
        if (rule->within_us > correlator->longest_us)
            correlator->longest_us = rule->within_us;
    return correlator;
}

void rl_correlator_destroy(rl_correlator *correlator) {
    if (!correlator)
        return;
    RL_EACH (relation, correlator->relations)
        rl_relation_destroy(*relation);
    rl_arena_release(&correlator->traces.arena);
    rl_arena_release(&correlator->storms.arena);
    rl_arena_release(&correlator->scratch);
    rl_arena_release(&correlator->arena);
}

const rl_relation *rl_correlator_relation(const rl_correlator *correlator, const char *dimension) {
    RL_EACH (relation, correlator->relations)
        if (rl_equal((*relation)->dimension, dimension))
            return *relation;
    return NULL;
}

void rl_correlator_learn(rl_correlator *correlator, rl_relation *relation) {
    RL_EACH (trace, correlator->traces.all)
        trace->is_fresh = true;
    correlator->is_busy = true;
    RL_EACH (known, correlator->relations)
        if (rl_equal((*known)->dimension, relation->dimension)) {
            rl_relation_destroy(*known);
            *known = relation;
            return;
        }
    RL_PUSH(&correlator->arena, &correlator->relations, relation);
}

static bool send(rl_correlator *correlator, rl_storm *storm, bool is_end) {
    rl_storm_find_jobs(correlator, storm);
    rl_arena_clear(&correlator->scratch);
    rl_event event = rl_composite_make(&correlator->scratch, storm, is_end);
    if (!correlator->outlet.send(correlator->outlet.context, &event))
        return false;
    storm->told = storm->events;
    return true;
}

/* False if the outlet refuses. */
static bool report(rl_correlator *correlator, rl_storm *storm) {
    if (!storm->is_announced && !(storm->is_announced = send(correlator, storm, false)))
        return false;
    int64_t quiet_us = correlator->now_us - correlator->rules->gather_us - storm->heard_us;
    if (quiet_us < storm->rule->quiet_us)
        return true;
    if ((!storm->has_ended || storm->events > storm->told) && !send(correlator, storm, true))
        return false;
    storm->has_ended = true;
    storm->is_open = false;
    return true;
}

static int64_t trace_life_us(const rl_correlator *correlator) {
    return RL_TRACE_LIFE_US + correlator->longest_us;
}

static void play(rl_correlator *correlator, int64_t ripe_us) {
    if (correlator->now_us >= correlator->tidy_us) {
        rl_traces_tidy(&correlator->traces, correlator->now_us - trace_life_us(correlator),
                       SIZE_MAX);
        rl_storms_tidy(&correlator->storms, correlator->now_us);
        correlator->tidy_us = correlator->now_us + tidy_every_us;
    }
    correlator->is_busy = false;
    rl_round_play(correlator, ripe_us);
    correlator->is_refused = false;
    RL_EACH (storm, correlator->storms.all) {
        if ((*storm)->is_open && !correlator->is_refused)
            correlator->is_refused = !report(correlator, *storm);
        correlator->is_busy |= (*storm)->is_open;
    }
}

/* Rounds fall on multiples of the step, so that it does not matter when this is called. */
void rl_correlator_advance(rl_correlator *correlator, int64_t now_us) {
    int64_t step_us = correlator->step_us;
    if (!correlator->now_us)
        correlator->now_us = now_us;
    while (correlator->now_us < now_us) {
        int64_t round_us = (correlator->now_us / step_us + 1) * step_us;
        bool plays = correlator->is_busy && round_us <= now_us;
        correlator->now_us = plays ? round_us : now_us;
        if (plays)
            play(correlator, round_us - correlator->rules->gather_us);
    }
}

void rl_correlator_drain(rl_correlator *correlator) {
    correlator->is_refused = false;
    while (correlator->is_busy && !correlator->is_refused)
        rl_correlator_advance(correlator, correlator->now_us + correlator->step_us);
}

/* Storms take what they can without waiting, and only then are events dropped. */
static void make_room(rl_correlator *correlator) {
    rl_traces *traces = &correlator->traces;
    int64_t since_us = correlator->now_us - trace_life_us(correlator);
    const size_t roomy = RL_MOST_TRACES / 4 * 3;
    rl_traces_tidy(traces, since_us, SIZE_MAX);
    if (traces->all.count <= roomy)
        return;
    play(correlator, INT64_MAX);
    rl_traces_tidy(traces, since_us, SIZE_MAX);
    if (traces->all.count <= roomy)
        return;
    rl_traces_tidy(traces, since_us, RL_MOST_TRACES / 2);
    correlator->overflows++;
}

static bool is_of_use(const rl_storm_rules *rules, const char *category, bool is_trusted) {
    RL_EACH (rule, rules->rules)
        if ((is_trusted || rule->takes_anyone) && rl_category_taken(rule, category).length)
            return true;
    return false;
}

bool rl_correlator_add(rl_correlator *correlator, const rl_event *event, int64_t now_us) {
    const rl_storm_rules *rules = correlator->rules;
    const char *category = rl_category_of(rules, event);
    bool is_trusted =
        rl_equal(event->space, RL_AGENT_SPACE) || rl_strings_has(rules->users, event->user);
    rl_correlator_advance(correlator, now_us);
    if (!category || !is_of_use(rules, category, is_trusted))
        return !category || !is_of_use(rules, category, true);
    rl_arena_clear(&correlator->scratch);
    while (!rl_traces_add(&correlator->traces, &correlator->scratch, event, category, is_trusted,
                          correlator->now_us))
        make_room(correlator);
    correlator->is_busy = true;
    return true;
}

int64_t rl_correlator_recall_from(int64_t now_us) {
    return now_us - 7 * RL_STORM_LIFE_US;
}

/* A storm that goes on is counted afresh from its start. */
int64_t rl_correlator_replay_from(const rl_correlator *correlator, int64_t now_us) {
    int64_t from_us = now_us - trace_life_us(correlator);
    RL_EACH (storm, correlator->storms.all)
        if ((*storm)->is_open && (*storm)->from_us < from_us)
            from_us = (*storm)->from_us;
    int64_t earliest_us = rl_correlator_recall_from(now_us);
    return from_us > earliest_us ? from_us : earliest_us;
}

bool rl_correlator_is_gathering(const rl_correlator *correlator) {
    return correlator->is_gathering;
}

uint64_t rl_correlator_overflows(const rl_correlator *correlator) {
    return correlator->overflows;
}
