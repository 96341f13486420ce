/* The state of a correlator. */
#ifndef RL_ALARM_STORM_INTERNAL_H
#define RL_ALARM_STORM_INTERNAL_H

#include "alarm/storm/correlator.h"
#include "base/time.h"

enum { RL_MOST_TRACES = 1 << 17, RL_MOST_STORMS = 1 << 14, RL_MOST_STORM_NAMES = 1 << 19 };

/* How long an event waits for others that are later still, and how long a storm is remembered. */
#define RL_TRACE_LIFE_US (900 * RL_SECOND_US)
#define RL_STORM_LIFE_US (86400 * RL_SECOND_US)

/* The like events of one second. No window is shorter than that, so one that holds any of them
 * holds the first or the last. */
typedef struct rl_trace {
    const char *node, *job, *user, *symptom, *category; /* the first two may be empty */
    int64_t first_us, last_us, arrived_us;
    uint64_t count; /* 0 once a storm has taken it */
    rl_severity severity;
    bool is_trusted;
    bool is_fresh; /* not every rule has had its last word on it */
    bool is_held;  /* in this round, by a storm that will take it */
    bool is_taken; /* by the rule whose turn it is */
} rl_trace;

typedef struct rl_traces {
    rl_arena arena;
    rl_index keys;
    RL_ARRAY(rl_trace) all; /* one for each key */
} rl_traces;

static inline int64_t rl_start_of_second(int64_t time_us) {
    return time_us - (time_us % RL_SECOND_US + RL_SECOND_US) % RL_SECOND_US;
}

/* Names, each with a count. */
typedef struct rl_name_counts {
    rl_index names;
    RL_ARRAY(uint64_t) counts;
} rl_name_counts;

uint64_t *rl_name_counts_slot(rl_name_counts *tally, rl_arena *arena, rl_slice name);

/* A storm goes on only while it meets its rule's quorums over and over, or a large site's stray
 * events would keep it open for good, and it would hide every other. Each time is a lap. */
typedef struct rl_laps {
    uint64_t done;
    rl_name_counts members; /* each with the number of the last lap that it was in, from 1 */
    uint64_t counts[RL_MOST_RULE_DIMENSIONS];
    bool are_over; /* it was recalled as ended */
} rl_laps;

/* What a storm lists. Its jobs are all on its rack, say, and those hit are on its very nodes. */
typedef enum rl_storm_list {
    RL_ROLL_NODES,
    RL_ROLL_JOBS,
    RL_ROLL_JOBS_HIT,
    RL_ROLL_SYMPTOMS,
    RL_ROLL_USERS,
    RL_ROLL_COUNT,
} rl_storm_list;

typedef struct rl_storm {
    const rl_storm_rule *rule;
    rl_slice group;        /* as details: the rule's name, then the members that it is about */
    struct rl_storm *twin; /* of that group, at another time */
    int64_t first_us, last_us;
    int64_t from_us, to_us; /* it takes the events of these times */
    rl_laps laps;
    int64_t heard_us; /* when its latest trace arrived */
    rl_slice cause;   /* no data before its first trace */
    rl_severity severity;
    uint64_t events;
    uint64_t told; /* as many events as its last composite said */
    rl_name_counts rolls[RL_ROLL_COUNT];
    bool is_announced, is_open;
    bool has_ended; /* at least once: a late event opens it again, in silence */
} rl_storm;

typedef struct rl_storms {
    rl_arena arena;
    RL_ARRAY(rl_storm *) all;
    rl_index groups;
    RL_ARRAY(rl_storm *) latest; /* of each group */
    size_t names;                /* in all rolls */
} rl_storms;

struct rl_correlator {
    rl_arena arena, scratch;
    const rl_storm_rules *rules;
    rl_bulletin_sink outlet;
    RL_ARRAY(rl_relation *) relations;
    rl_traces traces;
    rl_storms storms;
    int64_t longest_us; /* of the rules' windows */
    int64_t step_us, now_us, tidy_us;
    bool is_busy; /* the next round has something to do */
    bool is_gathering, is_refused;
    uint64_t overflows;
};

const rl_relation *rl_correlator_relation(const rl_correlator *correlator, const char *dimension);

/* traces.c. False if there is no room for another. */
bool rl_traces_add(rl_traces *traces, rl_arena *scratch, const rl_event *event,
                   const char *category, bool is_trusted, int64_t now_us);
/* Frees those that are taken or arrived before `since_us`, and then the least useful of any beyond
 * `most`. */
void rl_traces_tidy(rl_traces *traces, int64_t since_us, size_t most);

/* round.c. Offers the traces to each rule. Those that arrived by `ripe_us` have waited enough. */
void rl_round_play(rl_correlator *correlator, int64_t ripe_us);

/* storms.c */
rl_storm *rl_storms_find(const rl_storms *storms, rl_slice group);
/* NULL if there is no room. */
rl_storm *rl_storm_open(rl_correlator *correlator, const rl_storm_rule *rule, rl_slice group,
                        int64_t first_us);
/* Lets it take events for as long after `time_us` as its rule says. */
void rl_storm_prolong(rl_storm *storm, int64_t time_us);
bool rl_storm_reaches(const rl_storm *storm, const rl_trace *trace);
void rl_storm_take(rl_correlator *correlator, rl_storm *storm, const rl_trace *trace);
/* As rl_name_counts_slot for one of a storm's tallies. NULL if there is no room. */
uint64_t *rl_storm_slot(rl_correlator *correlator, rl_name_counts *tally, rl_slice name);
void rl_storm_enrol(rl_correlator *correlator, rl_storm *storm, rl_storm_list roll,
                    const char *name, uint64_t count);
/* Adds the jobs that the catalog now knows of. */
void rl_storm_find_jobs(rl_correlator *correlator, rl_storm *storm);
/* Its member of that dimension, or NULL. */
const char *rl_storm_member(const rl_storm *storm, const char *dimension);
/* Forgets those that ended long ago, or lately too if room is short. */
void rl_storms_tidy(rl_storms *storms, int64_t now_us);

/* composite.c */
rl_event rl_composite_make(rl_arena *arena, const rl_storm *storm, bool is_end);

#endif
