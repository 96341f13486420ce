#include "format/readers/csv/wide.h"

#include "base/utf8.h"

#include <string.h>

typedef struct pattern {
    const char *prefix, *separator, *suffix, *member_field;
    bool has_metric_first;
} pattern;

static bool parse_pattern(pattern *out, rl_arena *arena, const char *text) {
    const char *parts[5];
    rl_slice rest = rl_slice_of(text);
    for (size_t i = 0; i < RL_COUNT_OF(parts); i++) {
        if (!rest.data)
            return false;
        parts[i] = rl_copy(arena, rl_slice_cut(&rest, i % 2 ? '}' : '{'));
    }
    bool has_metric_first = rl_equal(parts[1], "metric");
    *out =
        (pattern){parts[0], parts[2], parts[4], parts[has_metric_first ? 3 : 1], has_metric_first};
    return !rest.data && *out->separator && *out->member_field &&
           has_metric_first != rl_equal(parts[3], "metric");
}

static bool split_name(rl_slice out[2], const pattern *p, rl_slice name, bool is_at_last) {
    if (!rl_slice_strip_start(&name, p->prefix) || !rl_slice_strip_end(&name, p->suffix))
        return false;
    size_t length = strlen(p->separator);
    size_t found = 0;
    for (size_t at = 1; at + length < name.length && (is_at_last || !found); at++)
        if (memcmp(name.data + at, p->separator, length) == 0)
            found = at;
    if (!found)
        return false;
    out[0] = rl_slice_trim((rl_slice){name.data, found});
    out[1] = rl_slice_trim((rl_slice){name.data + found + length, name.length - found - length});
    return true;
}

static rl_wide split_names(rl_arena *arena, const pattern *p, rl_strings names,
                           const rl_index *wanted, bool is_at_last) {
    rl_wide wide = {.member_field = p->member_field,
                    .is_split = RL_NEW_ARRAY(arena, bool, names.count)};
    for (size_t i = 0; i < names.count; i++) {
        rl_slice name = rl_slice_of(names.items[i]);
        rl_slice halves[2];
        wide.is_split[i] = rl_index_find(wanted, name) == wanted->names.count &&
                           split_name(halves, p, name, is_at_last);
        if (!wide.is_split[i])
            continue;
        size_t member = rl_index_add(&wide.members, arena, halves[p->has_metric_first]);
        size_t metric = rl_index_add(&wide.metrics, arena, halves[!p->has_metric_first]);
        if (member == wide.columns.count)
            RL_PUSH(arena, &wide.columns, {0});
        RL_PUSH(arena, &wide.columns.items[member], {i, metric});
    }
    return wide;
}

static size_t wanted_count(const rl_wide *wide, const rl_index *wanted) {
    size_t count = 0;
    RL_EACH (name, wanted->names)
        count += rl_index_find(&wide->metrics, *name) < wide->metrics.names.count;
    return count;
}

/* The separator may recur in the members (cpu-1-2-power) or in the metrics (n1-inlet-temp). The
 * wrong split loses metrics that are asked for, or else multiplies the names. */
static bool is_better(const rl_wide *a, const rl_wide *b, const rl_index *wanted) {
    if (wanted_count(a, wanted) != wanted_count(b, wanted))
        return wanted_count(a, wanted) > wanted_count(b, wanted);
    return a->members.names.count + a->metrics.names.count <
           b->members.names.count + b->metrics.names.count;
}

rl_status rl_wide_split(rl_wide *out, rl_arena *arena, const char *pattern_text, rl_strings names,
                        const rl_index *wanted, rl_error *err) {
    pattern p;
    if (!parse_pattern(&p, arena, pattern_text)) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "'wide' cannot be '%s'", pattern_text);
        rl_error_hint(err, "it has {metric} and one other name in braces, with something between "
                           "them: \"{node}-{metric}\"");
        return RL_ERR_INPUT;
    }
    rl_wide short_metrics = split_names(arena, &p, names, wanted, !p.has_metric_first);
    rl_wide long_metrics = split_names(arena, &p, names, wanted, p.has_metric_first);
    *out = is_better(&long_metrics, &short_metrics, wanted) ? long_metrics : short_metrics;
    if (out->columns.count)
        return RL_OK;
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "no column's name fits 'wide: \"%s\"'", pattern_text);
    rl_error_hint(err, "the last is '%s'",
                  rl_excerpt(shown, rl_slice_of(names.items[names.count - 1])));
    return RL_ERR_INPUT;
}
