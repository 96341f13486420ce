/* Files of InfluxDB line protocol. */
#include "format/readers/influx/protocol.h"

/* A bare `word key=1` could be nearly anything. */
static bool recognises(rl_slice head, const char *path) {
    (void)path;
    rl_point_tally tally = rl_points_tally(&rl_influx_protocol, head);
    return tally.labelled || tally.timed;
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return rl_points_survey(findings, &rl_influx_protocol, input, err);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    return rl_points_read(sink, &rl_influx_protocol, input, err);
}

const rl_record_format rl_format_influx = {
    .name = "influx",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
};
