/* Samples a tree when told to, so that a test can change the tree in between and choose the times.
 *
 *     sample_on_demand ROOT NODE [SAMPLER]...
 *
 * Each line of input is a time in seconds. The answer is that sample's lines, with what the
 * collector said as comments, and then a blank line. With no SAMPLER it runs them all. */
#include "base/time.h"
#include "collect/collect.h"
#include "collect/sampler.h"

#include <stdio.h>
#include <stdlib.h>

static void say(void *context, const char *message) {
    (void)context;
    printf("# %s\n", message);
}

static rl_strings all_but(rl_arena *arena, rl_strings wanted) {
    rl_strings others = {0};
    for (const rl_sampler *const *sampler = rl_samplers; *sampler && wanted.count; sampler++)
        if (!rl_strings_has(wanted, (*sampler)->name))
            RL_PUSH(arena, &others, (*sampler)->name);
    return others;
}

int main(int argc, const char **argv) {
    if (argc < 3)
        return 2;
    rl_arena arena = {0};
    rl_collect_options options = {
        .interval_us = 60 * RL_SECOND_US,
        .root = argv[1],
        .node = argv[2],
        .without = all_but(&arena, (rl_strings){argv + 3, (size_t)argc - 3}),
        .say = say,
    };
    rl_collector *collector = NULL;
    rl_error err = {0};
    if (rl_collector_create(&collector, &options, &err) != RL_OK)
        fprintf(stderr, "%s\n", err.message);
    for (char line[32]; collector && fgets(line, sizeof line, stdin); fflush(stdout)) {
        rl_text lines = {.arena = &arena};
        rl_collector_sample(&lines, collector, strtoll(line, NULL, 10) * RL_SECOND_US);
        rl_collector_drain(&lines, collector);
        printf("%s\n", rl_text_get(&lines));
    }
    rl_collector_destroy(collector);
    rl_arena_release(&arena);
    return err.status != RL_OK;
}
