#include "ingest/points.h"

#include "base/utf8.h"
#include "format/readers/influx/protocol.h"
#include "format/readers/prometheus/protocol.h"
#include "store/intake.h"

enum { LONGEST_NAME = 256, LONGEST_LABEL = 4096, LONGEST_STRING = 65536, MOST_KEYS = 48 };

typedef struct ingestion {
    const rl_points_options *options;
    const rl_point_protocol *protocol;
    rl_arena arena;
    rl_intake *intake;
    rl_point *point;
    rl_point_row row;
    rl_stored_value *values; /* one for each of the point's */
    size_t value_room;
    int64_t time_us;
} ingestion;

/* Checking a line. Nothing is added until all of it has passed. */

static rl_status check_length(rl_slice text, size_t most, const char *what, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    return text.length <= most
               ? RL_OK
               : rl_fail(err, RL_ERR_INPUT, NULL, "the %s '%s' is longer than %zu bytes", what,
                         rl_excerpt(shown, text), most);
}

static rl_status read_time(ingestion *in, rl_error *err) {
    bool is_influx = in->options->format == RL_POINTS_INFLUX;
    int64_t unit_ns = in->options->precision_ns ? in->options->precision_ns
                      : is_influx               ? 1
                                                : 1000000;
    rl_stored_value count;
    in->time_us = in->options->now_us;
    if (!in->point->time.length)
        return RL_OK;
    bool is_time = rl_stored_whole(&count, in->point->time) && count.type == RL_STORED_INTEGER;
    if (unit_ns == RL_PRECISION_BY_SIZE)
        is_time = rl_time_parse(&in->time_us, in->point->time, NULL, RL_EPOCH_BY_SIZE);
    else if (is_time && unit_ns < 1000)
        in->time_us = rl_floor_divide((int64_t)count.word, 1000 / unit_ns);
    else if (is_time)
        is_time = !__builtin_mul_overflow((int64_t)count.word, unit_ns / 1000, &in->time_us);
    else if (!is_influx) /* OpenMetrics has seconds, with a fraction */
        is_time = rl_time_parse(&in->time_us, in->point->time, NULL, RL_EPOCH_S);
    if (is_time && rl_time_in_range(in->time_us))
        return RL_OK;
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "the time %s is outside the years 1 to 9999",
                 rl_excerpt(shown, in->point->time));
    rl_error_hint(err, "check the precision");
    return RL_ERR_INPUT;
}

static rl_status read_value(rl_stored_value *out, const rl_point_value *value, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    double number = 0;
    switch (value->type) {
    case RL_POINT_STRING:
        *out = rl_stored_text(value->text);
        return check_length(value->text, LONGEST_STRING, "string", err);
    case RL_POINT_NAN:
    case RL_POINT_INFINITE:
        out->type = RL_STORED_NOTHING;
        return RL_OK;
    default:
        if (value->is_whole || value->type == RL_POINT_BOOLEAN) {
            if (rl_stored_whole(out, value->text))
                return RL_OK;
        } else if (rl_number_parse(&number, value->text)) {
            *out = rl_stored_real(number);
            return RL_OK;
        }
        return rl_fail(err, RL_ERR_INPUT, NULL, "the number %s is too large",
                       rl_excerpt(shown, value->text));
    }
}

static rl_status check_point(ingestion *in, rl_error *err) {
    const rl_point *point = in->point;
    rl_status status = check_length(in->row.table_name, LONGEST_NAME, "name", err);
    if (point->labels.count > MOST_KEYS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has more than %d labels", MOST_KEYS);
    for (size_t i = 0; status == RL_OK && i < point->labels.count; i++)
        if ((status = check_length(point->labels.items[i].name, LONGEST_NAME, "name", err)) ==
            RL_OK)
            status = check_length(point->labels.items[i].text, LONGEST_LABEL, "label", err);
    if (point->values.count > in->value_room) {
        in->value_room = 2 * point->values.count;
        in->values = RL_NEW_ARRAY(&in->arena, rl_stored_value, in->value_room);
    }
    for (size_t i = 0; status == RL_OK && i < point->values.count; i++)
        if ((status = check_length(point->values.items[i].name, LONGEST_NAME, "name", err)) ==
            RL_OK)
            status = read_value(&in->values[i], &point->values.items[i], err);
    return status == RL_OK ? read_time(in, err) : status;
}

static rl_status read_line(ingestion *in, rl_slice line, rl_error *err) {
    if (memchr(line.data, '\0', line.length) || !rl_utf8_is_valid(line))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line is not UTF-8 text");
    rl_status status = in->protocol->parse(in->point, line, err);
    if (status != RL_OK || !in->point->values.count)
        return status;
    in->row.table_name = in->protocol->place(in->point);
    status = check_point(in, err);
    if (status == RL_OK)
        rl_point_arrange(&in->row, in->point, in->protocol);
    return status;
}

/* Whose it is */

static rl_point_label *node_of(ingestion *in) {
    for (size_t k = 0; k < in->row.key_count; k++)
        if (rl_slice_is(in->row.keys[k].name, "node"))
            return &in->row.keys[k];
    return NULL;
}

/* A row about a job on a file server has that server as an aside. */
static rl_status check_node(ingestion *in, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    const rl_index *allowed = in->options->allowed_nodes;
    rl_point_label *node = node_of(in);
    if (node && !node->text.length && in->options->node)
        node->text = rl_slice_of(in->options->node);
    rl_slice name = node ? node->text : rl_point_label_text(in->point, "host");
    if (!allowed || rl_index_find(allowed, name) < allowed->names.count)
        return RL_OK;
    return name.length ? rl_fail(err, RL_ERR_INPUT, NULL, "this token may not write for node '%s'",
                                 rl_excerpt(shown, name))
                       : rl_fail(err, RL_ERR_INPUT, NULL,
                                 "this token writes for given nodes, and a line names none");
}

/* Adding it */

/* `*fresh` is the field if the intake has not met it before, and otherwise NULL. */
static size_t field_for(rl_store_field **fresh, rl_intake_table *table, rl_slice name,
                        rl_field_role role) {
    rl_store_table *description = rl_intake_description(table);
    size_t known = description->fields.count;
    size_t position = rl_intake_field(table, name, role);
    *fresh = position == known ? &description->fields.items[position] : NULL;
    return position;
}

static void add_label(ingestion *in, rl_intake_table *table, rl_point_label label, bool is_known) {
    rl_slice text = rl_slice_trim(label.text);
    if (!text.length)
        return;
    bool is_aside = !is_known && rl_point_is_aside(in->row.table, label.name);
    rl_store_field *fresh = NULL;
    size_t field = field_for(&fresh, table, label.name, RL_FIELD_KEY);
    if (fresh && (is_known || is_aside))
        fresh->meaning = is_aside ? "null" : rl_format(&in->arena, "{domain: %s}", fresh->name);
    rl_intake_set(table, field, rl_stored_text(text));
}

static rl_intake_table *table_for(ingestion *in) {
    rl_slice name = in->row.table_name;
    if (in->options->format == RL_POINTS_PROMETHEUS)
        name = rl_point_join(in->point, rl_slice_of("prometheus"), "_", name);
    return rl_intake_table_named(in->intake, name);
}

static void add_row(ingestion *in) {
    const rl_point *point = in->point;
    size_t first = 0;
    while (first < point->values.count && !in->values[first].type)
        first++;
    if (first == point->values.count)
        return;
    rl_intake_table *table = table_for(in);
    rl_store_field *fresh = NULL;
    size_t clock = field_for(&fresh, table, rl_slice_of("time"), RL_FIELD_CLOCK);
    if (fresh)
        fresh->meaning = "{domain: time}";
    rl_intake_begin_row(table, clock, in->time_us);
    for (size_t k = 0; k < in->row.key_count; k++)
        add_label(in, table, in->row.keys[k], true);
    RL_EACH (label, point->labels)
        add_label(in, table, *label, false);
    for (size_t i = first; i < point->values.count; i++) {
        if (!in->values[i].type)
            continue;
        size_t field = field_for(&fresh, table, point->values.items[i].name, RL_FIELD_VALUE);
        if (fresh)
            fresh->meaning = rl_point_meaning(in->row.table, point->values.items[i].name);
        rl_intake_set(table, field, in->values[i]);
    }
}

static rl_status add_lines(rl_points_outcome *out, ingestion *in, rl_slice text, rl_error *err) {
    rl_error fault;
    for (size_t number = in->options->lines_before + 1; text.data; number++) {
        rl_slice line = rl_slice_cut(&text, '\n');
        if (read_line(in, line, out->bad_lines ? NULL : &fault) != RL_OK) {
            if (!out->bad_lines++) {
                rl_error_set(err, RL_ERR_INPUT, NULL, "line %zu: %s", number, fault.message);
                rl_error_hint(err, "%s", fault.hint);
            }
        } else if (in->point->values.count) {
            if (check_node(in, err) != RL_OK) {
                out->refusal = RL_REFUSED_FORBIDDEN;
                return RL_ERR_INPUT;
            }
            add_row(in);
        }
    }
    return RL_OK;
}

rl_status rl_ingest_points(rl_points_outcome *out, rl_store *store, rl_slice text,
                           const rl_points_options *options, rl_error *err) {
    *out = (rl_points_outcome){0};
    ingestion in = {options,
                    options->format == RL_POINTS_INFLUX ? &rl_influx_protocol
                                                        : &rl_prometheus_protocol,
                    .intake = rl_intake_create()};
    in.point = rl_point_create(&in.arena);
    rl_status status = add_lines(out, &in, text, err);
    if (status == RL_OK)
        status = rl_store_write(&out->refusal, store, in.intake, err);
    if (status == RL_OK) {
        out->rows = rl_intake_size_of(in.intake).rows;
        out->values = rl_intake_size_of(in.intake).values;
        out->refusal = RL_REFUSED_MALFORMED;
        status = out->bad_lines ? RL_ERR_INPUT : RL_OK;
    }
    rl_intake_destroy(in.intake);
    rl_arena_release(&in.arena);
    return status;
}
