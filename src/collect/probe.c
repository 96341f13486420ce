#include "collect/sampler.h"

rl_probe *rl_probe_create(const rl_sampler *sampler, const char *root, const char *cluster,
                          const char *node) {
    rl_arena arena = {0};
    rl_probe *probe = RL_NEW(&arena, rl_probe);
    probe->arena = arena;
    probe->sampler = sampler;
    rl_slice prefix = rl_slice_of(root);
    rl_slice_strip_end(&prefix, "/");
    probe->root = rl_copy(&probe->arena, prefix);
    probe->cluster = rl_copy(&probe->arena, rl_slice_of(cluster));
    probe->node = rl_copy(&probe->arena, rl_slice_of(node));
    probe->lines.arena = probe->buffer.arena = &probe->arena;
    return probe;
}

static void close_sampler(rl_probe *probe) {
    if (probe->state && probe->sampler->close)
        probe->sampler->close(probe);
    rl_arena_release(&probe->kept);
    probe->state = NULL;
    probe->shortfall = NULL;
    probe->sockets.count = 0;
}

void rl_probe_destroy(rl_probe *probe) {
    close_sampler(probe);
    rl_arena_release(&probe->scratch);
    rl_arena_release(&probe->arena);
}

rl_status rl_probe_sample(rl_probe *probe, int64_t time_us, rl_error *err) {
    const rl_sampler *sampler = probe->sampler;
    rl_status status = RL_OK;
    probe->time_us = time_us;
    probe->lines.length = 0;
    if (!probe->state) {
        probe->state = rl_arena_alloc(&probe->kept, 1, sampler->state_size + 1);
        status = sampler->open ? sampler->open(probe, err) : RL_OK;
    }
    if (status == RL_OK)
        status = sampler->sample(probe, err);
    if (status != RL_OK) {
        probe->lines.length = 0;
        close_sampler(probe);
    }
    rl_arena_clear(&probe->scratch);
    return status;
}
