#include "format/readers/pbs/resources.h"

#include "base/ascii.h"
#include "format/job_log.h"

#include <math.h>

static double count_in(rl_slice text) {
    return rl_job_scaled(text, NAN, 1);
}

void rl_pbs_add_hosts(rl_text *out, rl_slice exec_host) {
    rl_slice previous = {0};
    rl_text_append(out, rl_slice_of("["));
    for (rl_slice rest = exec_host; rest.length;) {
        rl_slice entry = rl_slice_cut(&rest, '+');
        rl_slice host = rl_slice_cut(&entry, '/');
        /* Torque names a host once for each core. */
        if (!host.length || rl_slice_equal(host, previous))
            continue;
        rl_text_append(out, rl_slice_of(previous.length ? ",\"" : "\""));
        for (const char *c = host.data; c < host.data + host.length; c++) {
            if (*c == '"' || *c == '\\')
                rl_text_append(out, rl_slice_of("\\"));
            rl_text_append(out, (rl_slice){c, 1});
        }
        rl_text_append(out, rl_slice_of("\""));
        previous = host;
    }
    rl_text_append(out, rl_slice_of("]"));
}

static double count_ranges(rl_slice ranges) {
    double count = 0;
    do {
        rl_slice last = rl_slice_cut(&ranges, ',');
        double first = count_in(rl_slice_cut(&last, '-'));
        double more = (last.data ? count_in(last) : first) - first;
        count += more >= 0 ? more + 1 : NAN;
    } while (ranges.data);
    return count;
}

double rl_pbs_count_slots(rl_slice exec_host) {
    double count = exec_host.length ? 0 : NAN;
    for (rl_slice rest = exec_host; rest.length;) {
        rl_slice entry = rl_slice_cut(&rest, '+');
        rl_slice_cut(&entry, '/');
        rl_slice ranges = rl_slice_cut(&entry, '*');
        count += entry.data ? count_in(entry) : count_ranges(ranges);
    }
    return count;
}

/* What follows `key` among parts with colons between, else `usual`. */
static double property(rl_slice parts, const char *key, double usual) {
    while (parts.length) {
        rl_slice part = rl_slice_cut(&parts, ':');
        if (rl_slice_strip_start(&part, key))
            return count_in(part);
    }
    return usual;
}

double rl_pbs_sum_vnodes(rl_slice exec_vnode, const char *key) {
    double sum = exec_vnode.length ? 0 : NAN;
    for (rl_slice rest = exec_vnode; rest.length;) {
        rl_slice vnode = rl_slice_cut(&rest, '+');
        rl_slice_strip_end(&vnode, ")");
        sum += property(vnode, key, 0);
    }
    return sum;
}

double rl_pbs_sum_request(rl_slice nodes, const char *key, double usual) {
    double sum = nodes.length ? 0 : NAN;
    /* A suffix such as #excl applies to all. */
    for (rl_slice rest = rl_slice_cut(&nodes, '#'); rest.length;) {
        rl_slice parts = rl_slice_cut(&rest, '+');
        double count = count_in(rl_slice_cut(&parts, ':'));
        sum += (isnan(count) ? 1 : count) * property(parts, key, usual);
    }
    return sum;
}

double rl_pbs_size(rl_slice text) {
    enum { WORD_BYTES = 8 };
    bool is_words = rl_slice_strip_end(&text, "w") || rl_slice_strip_end(&text, "W");
    if (!is_words && !rl_slice_strip_end(&text, "b"))
        rl_slice_strip_end(&text, "B");
    return rl_job_scaled(text, 1024, 1) * (is_words ? WORD_BYTES : 1);
}
