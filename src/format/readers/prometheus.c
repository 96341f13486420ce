/* Files of Prometheus and OpenMetrics text. */
#include "format/readers/prometheus/protocol.h"

static bool has_metadata(rl_slice head) {
    while (head.data) {
        rl_slice line = rl_slice_cut(&head, '\n');
        if (rl_slice_strip_start(&line, "# TYPE ") || rl_slice_strip_start(&line, "# HELP "))
            return true;
    }
    return false;
}

/* Bare `name 1` lines could be nearly anything, such as /proc/vmstat. */
static bool recognises(rl_slice head, const char *path) {
    rl_point_tally tally = rl_points_tally(&rl_prometheus_protocol, head);
    rl_slice name = rl_slice_of(path);
    return tally.samples &&
           (tally.labelled || has_metadata(head) || rl_slice_strip_end(&name, ".prom"));
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return rl_points_survey(findings, &rl_prometheus_protocol, input, err);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    return rl_points_read(sink, &rl_prometheus_protocol, input, err);
}

const rl_record_format rl_format_prometheus = {
    .name = "prometheus",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
};
