/* A simulated storm: each of 10,000 nodes reports two symptoms a second, for a minute. */
#include "alarm/storm/correlator.h"
#include "base/time.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

enum { NODES = 10000, RACK_SIZE = 32, JOB_SIZE = 50, SECONDS = 60 };

static bool show(void *context, const rl_event *event) {
    (void)context;
    printf("%s: %.*s\n", event->name, (int)event->payload.length, event->payload.data);
    return true;
}

static void learn(rl_correlator *correlator, rl_arena *arena, rl_strings nodes,
                  const char *dimension, size_t size) {
    rl_relation *relation = rl_relation_create(dimension);
    for (size_t i = 0; i < nodes.count; i++)
        rl_relation_add(relation, nodes.items[i],
                        (rl_tie){rl_format(arena, "%zu", i / size), .to_us = INT64_MAX});
    rl_correlator_learn(correlator, relation);
}

int main(void) {
    static const char *const symptoms[] = {"MACHINE_CHECK", "LUSTRE_ERROR"};
    rl_arena arena = {0};
    rl_storm_rules rules;
    rl_strings nodes = {0};
    if (rl_storm_rules_parse(&rules, &arena, (rl_slice){0}, NULL, NULL) != RL_OK)
        return 1;
    rl_correlator *correlator = rl_correlator_create(&rules, (rl_bulletin_sink){.send = show});
    for (int i = 0; i < NODES; i++)
        RL_PUSH(&arena, &nodes, rl_format(&arena, "n%05d", i));
    learn(correlator, &arena, nodes, "rack", RACK_SIZE);
    learn(correlator, &arena, nodes, "job", JOB_SIZE);

    clock_t began = clock();
    int64_t count = (int64_t)RL_COUNT_OF(symptoms) * NODES * SECONDS, start_us = rl_time_now();
    for (int64_t i = 0; i < count; i++) {
        rl_event event = {"racklens.kernel.log",
                          symptoms[i % 2],
                          "error",
                          "",
                          "",
                          nodes.items[i / 2 % NODES],
                          .address = "",
                          .user = "root",
                          .time_us = start_us + i * SECONDS * RL_SECOND_US / count};
        rl_correlator_add(correlator, &event, event.time_us);
    }
    rl_correlator_drain(correlator);
    double taken_s = (double)(clock() - began) / CLOCKS_PER_SEC;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%jd events in %.2f s of CPU, or %.0f a second, in %ld MB, with %ju overflows\n",
           (intmax_t)count, taken_s, (double)count / taken_s, usage.ru_maxrss * 1024 / 1000000,
           (uintmax_t)rl_correlator_overflows(correlator));
    rl_correlator_destroy(correlator);
    rl_arena_release(&arena);
    return 0;
}
