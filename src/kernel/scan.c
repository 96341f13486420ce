#include "kernel/scan.h"

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t rl_scan_size(const rl_scan *scan) {
    return rl_series_set_samples(scan->set) - (scan->of_steps ? scan->set->keys.count : 0);
}

static size_t series_holding(const rl_series_set *set, size_t sample) {
    size_t low = 0;
    size_t high = set->keys.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (set->offsets[middle] <= sample)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool claim_unit(rl_scan_place *place, rl_scan *scan) {
    size_t total = rl_series_set_samples(scan->set);
    size_t start = atomic_fetch_add(&scan->claimed, RL_SCAN_UNIT);
    if (start >= total)
        return false;
    *place = (rl_scan_place){series_holding(scan->set, start), start,
                             smaller(start + RL_SCAN_UNIT, total)};
    return true;
}

bool rl_scan_next(rl_stretch *out, rl_scan *scan, rl_scan_place *place, size_t limit) {
    const rl_series_set *set = scan->set;
    while (place->next < place->end || claim_unit(place, scan)) {
        size_t series_end = set->offsets[place->series + 1];
        size_t end = smaller(series_end - (scan->of_steps ? 1 : 0), place->end);
        if (place->next < end) {
            *out = (rl_stretch){
                .key = rl_key_index_get(&set->keys, place->series),
                .series = &set->series[place->series],
                .first = place->next - set->offsets[place->series],
                .count = smaller(end - place->next, limit),
            };
            place->next += out->count;
            return true;
        }
        place->series++;
        place->next = series_end;
    }
    return false;
}
