/* One round: each rule in turn deals the traces into groups, and looks in each for a storm. */
#include "alarm/storm/internal.h"

#include <stdlib.h>

/* A node's event may be in several groups, as when it has two jobs, but not in countless ones. */
enum { MOST_GROUPS_OF_A_TRACE = 64 };

typedef RL_ARRAY(rl_trace *) trace_list;
typedef RL_ARRAY(rl_slice) slices;

typedef struct turn {
    rl_correlator *correlator;
    rl_arena *arena;
    const rl_storm_rule *rule;
    int64_t ripe_us;
} turn;

static rl_slice detail(rl_arena *arena, const char *key, const char *value, const char *cluster) {
    rl_text text = {.arena = arena};
    if (cluster)
        rl_detail_add(&text, "cluster", cluster);
    rl_detail_add(&text, key, value);
    return (rl_slice){text.data, text.length};
}

static const char *own_member(const turn *t, rl_arena *arena, const rl_trace *trace,
                              const char *dimension) {
    if (rl_equal(dimension, "node"))
        return *trace->node ? trace->node : NULL;
    if (rl_equal(dimension, "symptom"))
        return trace->symptom;
    if (rl_equal(dimension, "category"))
        return rl_copy(arena, rl_category_taken(t->rule, trace->category));
    return rl_equal(dimension, "job") && *trace->job ? trace->job : NULL;
}

static bool has(slices list, rl_slice slice) {
    RL_EACH (each, list)
        if (rl_slice_equal(*each, slice))
            return true;
    return false;
}

/* The trace's distinct members of a dimension, each as details. */
static slices members(const turn *t, rl_arena *arena, const rl_trace *trace,
                      const char *dimension) {
    slices found = {0};
    const char *own = own_member(t, arena, trace, dimension);
    if (own) {
        RL_PUSH(arena, &found, detail(arena, dimension, own, NULL));
        return found;
    }
    bool has_cluster = rl_strings_has(t->rule->by, "cluster");
    rl_ties ties = rl_relation_ties(rl_correlator_relation(t->correlator, dimension), trace->node);
    RL_EACH (tie, ties) {
        if (!rl_tie_touches(tie, trace->first_us, trace->last_us) ||
            (tie->job && *trace->job && !rl_equal(tie->job, trace->job)))
            continue;
        rl_slice member = detail(arena, dimension, tie->member, has_cluster ? NULL : tie->cluster);
        if (found.count < MOST_GROUPS_OF_A_TRACE && !has(found, member))
            RL_PUSH(arena, &found, member);
    }
    return found;
}

static slices groups_of(const turn *t, rl_arena *arena, const rl_trace *trace) {
    slices groups = {0};
    RL_PUSH(arena, &groups, detail(arena, "rule", t->rule->name, NULL));
    RL_EACH (dimension, t->rule->by) {
        slices further = members(t, arena, trace, *dimension), longer = {0};
        RL_EACH (group, groups)
            for (size_t i = 0; i < further.count && longer.count < MOST_GROUPS_OF_A_TRACE; i++) {
                rl_text text = {.arena = arena};
                rl_text_append(&text, *group);
                rl_text_append(&text, further.items[i]);
                RL_PUSH(arena, &longer, {text.data, text.length});
            }
        groups = longer;
    }
    return groups;
}

/* A trace's first event, or all its others. */
typedef struct moment {
    int64_t time_us;
    uint64_t events;
    const rl_trace *trace;
} moment;

static int by_time(const void *left, const void *right) {
    int64_t a = ((const moment *)left)->time_us, b = ((const moment *)right)->time_us;
    return (a > b) - (a < b);
}

/* What a window holds towards one quorum. */
typedef struct poll {
    rl_name_counts members;
    uint64_t count;
} poll;

/* Takes a moment into the window or out of it, and says whether every quorum is then met. */
static bool slide(poll *polls, const turn *t, rl_arena *arena, const moment *at, bool enters) {
    rl_arena *scratch = &t->correlator->scratch;
    bool is_met = true;
    for (size_t i = 0; i < t->rule->quorums.count; i++) {
        const rl_quorum *quorum = &t->rule->quorums.items[i];
        uint64_t change = rl_equal(quorum->dimension, "event") ? at->events : 0;
        rl_arena_clear(scratch);
        slices found = change ? (slices){0} : members(t, scratch, at->trace, quorum->dimension);
        RL_EACH (member, found) {
            uint64_t *count = rl_name_counts_slot(&polls[i].members, arena, *member);
            change += enters ? !(*count)++ : !--*count;
        }
        polls[i].count = enters ? polls[i].count + change : polls[i].count - change;
        is_met &= polls[i].count >= quorum->least;
    }
    return is_met;
}

/* The start of the first window that meets the rule, among traces that arrived by `by_us`. */
static bool find_window(int64_t *out_us, const turn *t, trace_list traces, int64_t by_us) {
    rl_arena arena = {0};
    moment *moments = RL_NEW_ARRAY(&arena, moment, 2 * traces.count);
    poll *polls = RL_NEW_ARRAY(&arena, poll, t->rule->quorums.count);
    size_t count = 0;
    RL_EACH (each, traces) {
        const rl_trace *trace = *each;
        bool is_spread = trace->last_us > trace->first_us;
        if (trace->arrived_us > by_us)
            continue;
        moments[count++] = (moment){trace->first_us, is_spread ? 1 : trace->count, trace};
        if (is_spread)
            moments[count++] = (moment){trace->last_us, trace->count - 1, trace};
    }
    qsort(moments, count, sizeof *moments, by_time);
    bool is_met = false;
    for (size_t start = 0, end = 0; end < count && !is_met; end++) {
        while (moments[end].time_us - moments[start].time_us > t->rule->within_us)
            slide(polls, t, &arena, &moments[start++], false);
        is_met = slide(polls, t, &arena, &moments[end], true);
        *out_us = moments[start].time_us;
    }
    rl_arena_release(&arena);
    return is_met;
}

static void run_lap(const turn *t, rl_storm *storm, const rl_trace *trace) {
    rl_arena *scratch = &t->correlator->scratch;
    rl_laps *laps = &storm->laps;
    bool is_done = !laps->are_over;
    for (size_t i = 0; i < t->rule->quorums.count; i++) {
        const rl_quorum *quorum = &t->rule->quorums.items[i];
        bool is_of_events = rl_equal(quorum->dimension, "event");
        rl_arena_clear(scratch);
        slices found = is_of_events ? (slices){0} : members(t, scratch, trace, quorum->dimension);
        laps->counts[i] += is_of_events ? trace->count : 0;
        RL_EACH (member, found) {
            uint64_t *lap = rl_storm_slot(t->correlator, &laps->members, *member);
            laps->counts[i] += !lap || *lap <= laps->done;
            if (lap)
                *lap = laps->done + 1;
        }
        is_done &= laps->counts[i] >= quorum->least;
    }
    if (is_done) {
        *laps = (rl_laps){laps->done + 1, .members = laps->members};
        rl_storm_prolong(storm, trace->last_us);
    }
}

/* Gives the storm the traces that it reaches and that arrived by `by_us`, and holds the others that
 * it reaches. The rest stay in the list. */
static void feed(const turn *t, rl_storm *storm, trace_list *traces, int64_t by_us) {
    size_t left = 0;
    RL_EACH (each, *traces) {
        rl_trace *trace = *each;
        if (!rl_storm_reaches(storm, trace)) {
            traces->items[left++] = trace;
        } else if (trace->arrived_us > by_us) {
            trace->is_held = true;
        } else {
            rl_storm_take(t->correlator, storm, trace);
            run_lap(t, storm, trace);
            trace->is_taken = true;
        }
    }
    traces->count = left;
}

static int by_first(const void *left, const void *right) {
    const rl_trace *a = *(const rl_trace *const *)left, *b = *(const rl_trace *const *)right;
    return a->first_us != b->first_us ? (a->first_us > b->first_us) - (a->first_us < b->first_us)
                                      : (a > b) - (a < b);
}

/* A storm takes a trace only once that is ripe, so that earlier rules have had their chance, and it
 * opens only when ripe traces make it, so that it names all that came with them. */
static void judge(const turn *t, rl_slice group, trace_list traces) {
    rl_correlator *correlator = t->correlator;
    qsort(traces.items, traces.count, sizeof *traces.items, by_first);
    for (rl_storm *storm = rl_storms_find(&correlator->storms, group); storm; storm = storm->twin)
        feed(t, storm, &traces, t->ripe_us);
    for (int64_t start_us = 0; traces.count && find_window(&start_us, t, traces, INT64_MAX);) {
        int64_t ripe_start_us = 0;
        if (!find_window(&ripe_start_us, t, traces, t->ripe_us)) {
            RL_EACH (trace, traces)
                (*trace)->is_held |= (*trace)->last_us >= start_us - t->rule->within_us;
            correlator->is_gathering = true;
            return;
        }
        rl_storm *storm = rl_storm_open(correlator, t->rule, group, ripe_start_us);
        if (!storm)
            return;
        feed(t, storm, &traces, INT64_MAX);
    }
}

static void take_turn(const turn *t, int64_t from_us, int64_t to_us) {
    rl_correlator *correlator = t->correlator;
    rl_index groups = {0};
    RL_ARRAY(trace_list) lists = {0};
    RL_EACH (trace, correlator->traces.all) {
        if (!trace->count || trace->is_held || trace->last_us < from_us ||
            trace->first_us > to_us || !(trace->is_trusted || t->rule->takes_anyone) ||
            !rl_category_taken(t->rule, trace->category).length)
            continue;
        rl_arena_clear(&correlator->scratch);
        slices found = groups_of(t, &correlator->scratch, trace);
        RL_EACH (group, found) {
            size_t number = rl_index_add(&groups, t->arena, *group);
            if (number >= lists.count)
                RL_PUSH(t->arena, &lists, {0});
            RL_PUSH(t->arena, &lists.items[number], trace);
        }
    }
    for (size_t i = 0; i < lists.count; i++)
        judge(t, groups.names.items[i], lists.items[i]);
    RL_EACH (trace, correlator->traces.all) {
        trace->count = trace->is_taken ? 0 : trace->count;
        trace->is_taken = false;
    }
}

void rl_round_play(rl_correlator *correlator, int64_t ripe_us) {
    /* Only a window that holds a fresh trace can be new. */
    int64_t from_us = INT64_MAX, to_us = INT64_MIN;
    RL_EACH (trace, correlator->traces.all) {
        trace->is_held = false;
        if (trace->count && trace->is_fresh) {
            from_us = trace->first_us < from_us ? trace->first_us : from_us;
            to_us = trace->last_us > to_us ? trace->last_us : to_us;
        }
    }
    correlator->is_gathering = false;
    if (from_us > to_us)
        return;
    RL_EACH (rule, correlator->rules->rules) {
        rl_arena arena = {0};
        take_turn(&(turn){correlator, &arena, rule, ripe_us}, from_us - 2 * rule->within_us,
                  to_us + rule->quiet_us);
        rl_arena_release(&arena);
    }
    RL_EACH (trace, correlator->traces.all) {
        trace->is_fresh = trace->count && (trace->is_held || trace->arrived_us > ripe_us);
        correlator->is_busy |= trace->is_fresh;
    }
}
