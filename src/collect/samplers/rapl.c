/* The energy that each socket and its memory have used, from the powercap files of Intel's and
 * AMD's processors. Their counters wrap within minutes, at a limit that differs by model, so the
 * wraps are undone here. */
#include "collect/cpus.h"
#include "collect/sampler.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *zone, *field;
} parts[] = {{"package", "package_uj"}, {"core", "cores_uj"}, {"dram", "memory_uj"}};

typedef struct zone {
    const char *folder;
    size_t part;
    uint64_t socket, range_uj, last_uj, total_uj;
} zone;

typedef struct state {
    RL_ARRAY(zone) zones;
    uint64_t socket_count;
} state;

/* The zone intel-rapl:0:1 lies in intel-rapl:0, whose name is like package-0 or package-0-die-1. */
static bool find_socket(uint64_t *out, rl_probe *probe, const char *folder) {
    const char *number = strchr(folder, ':') + 1;
    int length = (int)(strchrnul(number, ':') - folder);
    rl_slice name = rl_tree_text(probe, rl_tree_path(probe, "%.*s", length, folder), "name");
    return rl_slice_strip_start(&name, "package-") &&
           rl_count_parse(out, rl_slice_cut(&name, '-')) && *out < RL_MAX_CPUS;
}

static bool describe(zone *out, rl_probe *probe, const char *folder) {
    rl_slice name = rl_tree_text(probe, folder, "name"), kind = rl_slice_cut(&name, '-');
    *out = (zone){.folder = rl_copy(&probe->kept, rl_slice_of(folder))};
    while (out->part < RL_COUNT_OF(parts) && !rl_slice_is(kind, parts[out->part].zone))
        out->part++;
    return out->part < RL_COUNT_OF(parts) && find_socket(&out->socket, probe, folder) &&
           rl_tree_count(&out->range_uj, probe, folder, "max_energy_range_uj");
}

static rl_status open_zones(rl_probe *probe, rl_error *err) {
    state *s = probe->state;
    rl_strings folders = rl_tree_find(probe, "/sys/class/powercap/intel-rapl:*", err);
    RL_EACH (folder, folders) {
        zone z;
        if (!describe(&z, probe, *folder))
            continue;
        RL_PUSH(&probe->kept, &s->zones, z);
        s->socket_count = z.socket < s->socket_count ? s->socket_count : z.socket + 1;
    }
    if (!folders.count)
        return RL_ERR_SYSTEM;
    if (!s->zones.count)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no RAPL zone belongs to a socket");
    /* Since Linux 5.10, only root may read it. */
    return rl_tree_access(probe, rl_tree_path(probe, "%s/energy_uj", s->zones.items[0].folder),
                          R_OK, err);
}

static bool advance(zone *z, rl_probe *probe) {
    uint64_t now_uj = 0;
    if (!rl_tree_count(&now_uj, probe, z->folder, "energy_uj"))
        return false;
    z->total_uj += now_uj - z->last_uj + (now_uj < z->last_uj ? z->range_uj : 0);
    z->last_uj = now_uj;
    return true;
}

/* A socket with several dies has a zone for each. A sum that lacked one would seem to fall. */
static void emit_part(rl_probe *probe, state *s, uint64_t socket, size_t part) {
    uint64_t sum_uj = 0;
    size_t zones = 0, readings = 0;
    RL_EACH (z, s->zones)
        if (z->socket == socket && z->part == part) {
            zones++;
            readings += advance(z, probe);
            sum_uj += z->total_uj;
        }
    if (zones && readings == zones)
        rl_emit_count(probe, parts[part].field, sum_uj);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    (void)err;
    state *s = probe->state;
    for (uint64_t socket = 0; socket < s->socket_count; socket++) {
        rl_emit_start(probe, "node_energy");
        rl_emit_number_tag(probe, "socket", socket);
        for (size_t part = 0; part < RL_COUNT_OF(parts); part++)
            emit_part(probe, s, socket, part);
        rl_emit_end(probe);
    }
    return RL_OK;
}

const rl_sampler rl_sampler_rapl = {
    .name = "rapl",
    .state_size = sizeof(state),
    .open = open_zones,
    .sample = sample,
};
