/* A correlator at a site whose rack R has the nodes n(16R) to n(16R+15), written with 5 digits. */
#ifndef RL_TESTS_ALARM_SITE_H
#define RL_TESTS_ALARM_SITE_H

#include "alarm/outbox.h"
#include "alarm/storm/correlator.h"

enum { RACK_SIZE = 16 };

typedef struct site {
    outbox box;
    rl_storm_rules rules;
    rl_correlator *correlator;
} site;

static inline const char *node_name(site *s, int node) {
    return rl_format(&s->box.arena, "n%05d", node);
}

static inline void learn_racks(site *s, int racks) {
    rl_relation *relation = rl_relation_create("rack");
    for (int node = 0; node < racks * RACK_SIZE; node++)
        rl_relation_add(relation, node_name(s, node),
                        (rl_tie){rl_format(&s->box.arena, "%d", node / RACK_SIZE),
                                 .from_us = INT64_MIN, .to_us = INT64_MAX});
    rl_correlator_learn(s->correlator, relation);
}

/* `yaml` may be NULL. */
static inline void open_site(site *s, const char *yaml, int racks) {
    rl_error err = {0};
    *s = (site){0};
    if (rl_storm_rules_parse(&s->rules, &s->box.arena, yaml ? rl_slice_of(yaml) : (rl_slice){0},
                             "site.yaml", &err) != RL_OK)
        fail_msg("%d: %s", err.line, err.message);
    s->correlator = rl_correlator_create(&s->rules, (rl_bulletin_sink){keep_event, &s->box});
    if (racks)
        learn_racks(s, racks);
}

static inline void close_site(site *s) {
    rl_correlator_destroy(s->correlator);
    rl_arena_release(&s->box.arena);
}

static inline rl_event kernel_event(site *s, const char *name, int node, int64_t time_us) {
    return (rl_event){
        "racklens.kernel.log", name,          "error",       "", "", node_name(s, node),
        .time_us = time_us,    .address = "", .user = "root"};
}

static inline void wait_until(site *s, int64_t now_us) {
    s->box.now_us = now_us;
    rl_correlator_advance(s->correlator, now_us);
}

#endif
