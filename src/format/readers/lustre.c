/* Lustre's `stats` and `job_stats`: a row for each snapshot of a device, or of a job on a device.
 */
#include "format/readers/lustre/line.h"
#include "format/readers/lustre/polls.h"
#include "format/stamp.h"

#include <math.h>
#include <stdio.h>

#define HOW_TO_POLL "export with: date -Is; lctl get_param 'obdfilter.*.job_stats'"

/* Clients and servers see the same bytes, so they are never in one table. */
typedef enum table { CLIENTS, SERVERS, OTHER, JOBS, TOTALS, TABLE_COUNT } table;

static const char *const table_names[TABLE_COUNT] = {"", "servers", "other", "jobs", "totals"};

typedef enum measure {
    BYTES_READ,
    BYTES_WRITTEN,
    READS,
    WRITES,
    OPENS,
    CLOSES,
    UNLINKS,
    CREATES,
    MEASURE_COUNT
} measure;

#define MEASURE(name)                                                                              \
    { name, "{value: " name ", as: counter}", "{value: " name "}" }

static const struct {
    const char *field, *as_counter, *as_total;
} measures[MEASURE_COUNT] = {
    MEASURE("bytes_read"),   MEASURE("bytes_written"), MEASURE("reads"),
    MEASURE("writes"),       MEASURE("file_opens"),    MEASURE("file_closes"),
    MEASURE("file_unlinks"), MEASURE("file_creates"),
};

static const char *const operations[MEASURE_COUNT] = {
    [OPENS] = "open", [CLOSES] = "close", [UNLINKS] = "unlink", [CREATES] = "create"};

typedef struct lustre {
    rl_listing listing;
    rl_draft rows[TABLE_COUNT];
    bool has_time_in_name;
    rl_stamp stamp, previous_stamp;
    rl_lustre_polls polls;

    /* From the latest line that named a parameter. */
    rl_text device;
    table device_table;
    bool has_data, has_opens; /* it can count them, though a line shows only once it has */

    /* The block being read, if `start` is not 0. */
    int64_t start;
    table table;
    double snapshot_s;
} lustre;

static rl_slice device_of(const lustre *p) {
    return (rl_slice){rl_text_get(&p->device), p->device.length};
}

static void put_device(lustre *p, rl_draft *row) {
    rl_slice filesystem = device_of(p);
    if (!filesystem.length)
        return;
    /* A client's device ends in an address that changes with each mount. */
    while (filesystem.length && filesystem.data[--filesystem.length] != '-')
        continue;
    rl_draft_put(row, "device", "{domain: device}", device_of(p));
    if (row != &p->rows[OTHER])
        rl_draft_put(row, "filesystem", "{value: filesystem}", filesystem);
}

static void put_measure(lustre *p, measure which, rl_slice cell) {
    bool is_possible = which == CREATES    ? p->table == CLIENTS && p->has_opens
                       : operations[which] ? p->has_opens
                                           : p->has_data;
    const char *meaning =
        p->table == TOTALS ? measures[which].as_total : measures[which].as_counter;
    if (p->table != OTHER)
        rl_draft_put(&p->rows[p->table], measures[which].field, is_possible ? meaning : NULL, cell);
}

/* Lustre leaves out a counter that is still 0. That does not show in a block that was cut off. */
static void end_block(lustre *p) {
    if (!p->start)
        return;
    for (measure which = 0; which < MEASURE_COUNT && !p->listing.lines.is_cut; which++)
        if (!rl_draft_has(&p->rows[p->table], measures[which].field))
            put_measure(p, which, rl_slice_of("0"));
    rl_draft_emit(&p->rows[p->table], p->start);
    p->start = 0;
}

static rl_draft *start_block(lustre *p, table which, const rl_stamp *stamp) {
    end_block(p);
    p->start = p->listing.lines.number;
    p->table = which;
    rl_stamp_put(&p->rows[which], stamp);
    put_device(p, &p->rows[which]);
    return &p->rows[which];
}

static void refuse_size(lustre *p) {
    rl_listing_refuse(&p->listing, NULL,
                      "a poll may have 2,000,000 entries, with names of 256 bytes");
}

static void take_parameter(lustre *p, const rl_lustre_line *line) {
    end_block(p);
    bool is_client = rl_slice_is(line->name, "llite");
    bool is_ost = rl_slice_is(line->name, "obdfilter");
    bool is_mdt = rl_slice_is(line->name, "mdt");
    p->device_table = is_client ? CLIENTS : is_ost || is_mdt ? SERVERS : OTHER;
    p->has_data = is_client || is_ost;
    p->has_opens = is_client || is_mdt;
    p->device.length = 0;
    rl_text_append(&p->device, line->value);
    if (!rl_lustre_polls_add_device(&p->polls, device_of(p)))
        refuse_size(p);
}

/* Without the time of each poll, a job's counters cannot be told apart from its totals. */
static table job_table(const lustre *p) {
    return p->stamp.text[0] || p->has_time_in_name ? JOBS : TOTALS;
}

static void start_job(lustre *p, rl_slice job, const rl_stamp *stamp) {
    rl_draft_put(start_block(p, job_table(p), stamp), "job_id", "{domain: job}", job);
}

static void take_job(lustre *p, rl_slice job) {
    rl_lustre_sighting sighting = rl_lustre_polls_add_job(&p->polls, device_of(p), job);
    if (sighting == RL_LUSTRE_TOO_MANY)
        refuse_size(p);
    if (sighting == RL_LUSTRE_REPEATED)
        rl_listing_refuse(&p->listing, HOW_TO_POLL,
                          "job '%s' is listed again, with no time stamp or device between",
                          RL_SHOWN(job));
    /* A new entry has counted from 0 since the previous poll, and may hold all of a short job. */
    if (sighting == RL_LUSTRE_NEW && p->previous_stamp.text[0])
        start_job(p, job, &p->previous_stamp);
    if (sighting == RL_LUSTRE_FIRST)
        rl_listing_note(&p->listing, p->listing.lines.number,
                        job_table(p) == TOTALS ? "job total{s} from a dump with no time stamp, "
                                                 "counted whole: such dumps must not overlap"
                                               : "job total{s} in a file's first poll, counted "
                                                 "only as far as an earlier file lists the job");
    start_job(p, job, &p->stamp);
}

static void take_snapshot(lustre *p, rl_slice time) {
    const double year_2001_s = 1e9, back_to_back_s = 0.05;
    rl_draft *row = start_block(p, p->device_table, &p->stamp);
    double previous_s = p->snapshot_s;
    rl_number_parse(&p->snapshot_s, time);
    if (!p->device.length && fabs(p->snapshot_s - previous_s) < back_to_back_s)
        rl_listing_refuse(&p->listing, "export with lctl get_param, without -n",
                          "the file has several devices and does not name them");
    else if (p->snapshot_s >= year_2001_s)
        rl_draft_put(row, "time", "{domain: time}", time);
    else if (!p->stamp.text[0] && !p->has_time_in_name)
        rl_listing_refuse(&p->listing, "put the output of 'date -Is' before each snapshot",
                          "snapshot_time counts from boot, not from 1970");
}

static void put_part(rl_draft *row, rl_slice counter, const char *part, rl_slice cell) {
    char field[RL_LISTING_MAX_NAME + 8];
    if (!cell.length)
        return;
    snprintf(field, sizeof field, "%.*s.%s", (int)counter.length, counter.data, part);
    rl_draft_put(row, field, NULL, cell);
}

static void take_counter(lustre *p, const rl_lustre_line *line) {
    rl_draft *row = &p->rows[p->table];
    rl_slice name = rl_draft_add(row, line->name, line->value);
    put_part(row, name, "min", line->min);
    put_part(row, name, "max", line->max);
    put_part(row, name, "sum", line->sum);
    p->has_opens |= rl_slice_is(name, "open");
    for (measure which = OPENS; which < MEASURE_COUNT; which++)
        if (rl_slice_is(name, operations[which]))
            put_measure(p, which, line->value);
    /* Plain `read` and `write` were once in bytes, and are now in microseconds. */
    rl_slice_strip_end(&name, "_bytes");
    bool is_read = rl_slice_is(name, "read");
    if (rl_slice_is(line->unit, "bytes") && (is_read || rl_slice_is(name, "write"))) {
        p->has_data = true;
        put_measure(p, is_read ? BYTES_READ : BYTES_WRITTEN, line->sum);
        put_measure(p, is_read ? READS : WRITES, line->value);
    }
}

static void take_line(lustre *p, rl_lustre_line line) {
    bool is_snapshot = line.kind == RL_LUSTRE_TIME && rl_slice_is(line.name, "snapshot_time");
    bool is_inside = p->start && line.is_of_job == (p->table >= JOBS);
    if (line.kind == RL_LUSTRE_PARAMETER) {
        take_parameter(p, &line);
    } else if (line.kind == RL_LUSTRE_JOB_STATS) {
        end_block(p);
        if (!rl_lustre_polls_add_device(&p->polls, device_of(p)))
            refuse_size(p);
    } else if (line.kind == RL_LUSTRE_JOB) {
        take_job(p, line.value);
    } else if (is_snapshot && !line.is_of_job) {
        take_snapshot(p, line.value);
    } else if (!is_inside) {
        rl_listing_fault(&p->listing, NULL, "'%s' comes before any %s", RL_SHOWN(line.name),
                         line.is_of_job ? "job_id" : "snapshot_time");
    } else if (line.kind == RL_LUSTRE_COUNTER) {
        take_counter(p, &line);
    } else {
        /* A job's snapshot_time is that of its last request, not of the poll. */
        rl_draft_set(&p->rows[p->table], line.name, NULL, line.value);
    }
}

/* An idle server's file is a table with no rows. */
static void declare_jobs(lustre *p) {
    start_job(p, rl_slice_of(""), &p->stamp);
    p->has_data |= !p->has_opens;
    for (measure which = 0; which < MEASURE_COUNT; which++)
        put_measure(p, which, rl_slice_of(""));
    rl_draft_clear(&p->rows[p->table]);
    p->start = 0;
}

static rl_status parse(rl_listing listing) {
    lustre p = {.listing = listing,
                .has_time_in_name = rl_stamp_is_in_name(listing.input),
                .device = {.arena = listing.input->arena}};
    for (size_t i = 0; i < TABLE_COUNT; i++)
        p.rows[i] = (rl_draft){.listing = &p.listing, .table = table_names[i]};
    bool lists_jobs = false;
    while (rl_listing_next(&p.listing)) {
        rl_slice text = rl_slice_trim(p.listing.lines.text);
        rl_lustre_line line = rl_lustre_line_parse(text);
        rl_stamp stamp;
        lists_jobs |= rl_slice_strip_end(&(rl_slice){text.data, text.length}, "job_stats:");
        if (line.kind != RL_LUSTRE_UNKNOWN) {
            take_line(&p, line);
        } else if (rl_stamp_parse(&stamp, text)) {
            end_block(&p);
            p.previous_stamp = p.stamp;
            p.stamp = stamp;
            rl_lustre_polls_next(&p.polls);
        } else if (text.length && text.data[0] != '#') {
            rl_listing_fault(&p.listing, NULL, "'%s' is not a line of stats or job_stats",
                             RL_SHOWN(text));
        }
    }
    end_block(&p);
    if (lists_jobs && !p.listing.has_row)
        declare_jobs(&p);
    rl_lustre_polls_release(&p.polls);
    return rl_listing_finish(&p.listing);
}

static bool lustre_recognises(rl_slice head, const char *path) {
    (void)path;
    rl_slice text;
    rl_stamp stamp;
    bool has_snapshot = false;
    while (rl_head_next(&text, &head)) {
        rl_lustre_kind kind = rl_lustre_line_parse(text).kind;
        has_snapshot |= kind == RL_LUSTRE_TIME;
        if (rl_slice_strip_end(&text, "job_stats:") || (has_snapshot && kind == RL_LUSTRE_COUNTER))
            return kind != RL_LUSTRE_UNKNOWN;
        if (kind == RL_LUSTRE_UNKNOWN && text.data[0] != '#' && !rl_stamp_parse(&stamp, text))
            return false;
    }
    return has_snapshot;
}

static rl_status lustre_survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(findings, NULL, input, err));
}

static rl_status lustre_read(rl_sink *sink, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(NULL, sink, input, err));
}

const rl_record_format rl_format_lustre = {
    .name = "lustre",
    .recognises = lustre_recognises,
    .survey = lustre_survey,
    .read = lustre_read,
};
