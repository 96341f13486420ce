#include "format/point_tables.h"

#include "base/utf8.h"
#include "format/lines.h"
#include "format/series_guard.h"

enum { MAX_TABLES = 10000, NANOSECOND_DIGITS = 19 };

/* A file's lines, each as a row of some table. */
typedef struct rows {
    const rl_point_protocol *protocol;
    rl_lines lines;
    rl_point *point;
    size_t time_digits; /* on the latest whole line */
    rl_point_row row;
} rows;

static rows rows_of(const rl_point_protocol *protocol, const rl_input *input) {
    return (rows){protocol, {.stream = input->stream}, .point = rl_point_create(input->arena)};
}

static rl_status parse(rows *r, rl_error *err) {
    rl_status status = r->protocol->parse(r->point, r->lines.text, err);
    if (status != RL_OK || !r->point->values.count)
        return status;
    r->row.table_name = r->protocol->place(r->point);
    if (!r->lines.is_cut)
        r->time_digits = r->point->time.length;
    return RL_OK;
}

/* A line that was cut inside its last number still parses. Only a time of full length shows that
 * nothing is missing. */
static bool is_cut_off(const rows *r, rl_status parsed) {
    size_t digits = r->point->time.length;
    bool is_whole = !r->point->values.count || digits == NANOSECOND_DIGITS ||
                    (digits && digits == r->time_digits);
    return r->lines.is_cut && (parsed != RL_OK || !is_whole);
}

static rl_slice take_node(const rl_point_table *table, rl_point *point,
                          const rl_point_protocol *protocol) {
    const char *own = table->node_label;
    rl_slice node = own ? rl_point_take_label(point, own) : (rl_slice){0};
    for (const char *const *label = protocol->node_labels; *label && !node.length; label++)
        node = rl_point_take_label(point, *label);
    return node;
}

static void add_key(rl_point_row *row, const char *dimension, rl_slice text) {
    row->keys[row->key_count++] = (rl_point_label){rl_slice_of(dimension), text};
}

static inline bool is_named(rl_slice name, rl_slice other) {
    return name.length == other.length && *name.data == *other.data && rl_slice_equal(name, other);
}

static rl_slice field_name(const rl_point_row *row, rl_point *point, rl_slice name) {
    bool is_taken = is_named(name, (rl_slice){"time", sizeof "time" - 1});
    for (size_t i = 0; i < row->key_count; i++)
        is_taken |= is_named(name, row->keys[i].name);
    return is_taken ? rl_point_join(point, name, "", rl_slice_of("_")) : name;
}

static const rl_point_table *table_among(const rl_point_table *table, rl_slice name) {
    while (table->name && !rl_slice_is(name, table->name))
        table++;
    return table;
}

void rl_point_arrange(rl_point_row *row, rl_point *point, const rl_point_protocol *protocol) {
    row->table = table_among(protocol->tables, row->table_name);
    if (!row->table->name && protocol->more_tables)
        row->table = table_among(protocol->more_tables, row->table_name);
    row->key_count = 0;
    add_key(row, "cluster", rl_point_take_label(point, "cluster"));
    if (!rl_equal(row->table->node_label, ""))
        add_key(row, "node", take_node(row->table, point, protocol));
    for (size_t k = 0; row->table->keys[k].dimension; k++) {
        rl_slice text = {0};
        for (const char *const *label = row->table->keys[k].labels; *label; label++)
            text = rl_point_join(point, text, "/", rl_point_take_label(point, *label));
        add_key(row, row->table->keys[k].dimension, text);
    }
    RL_EACH (label, point->labels)
        label->name = field_name(row, point, label->name);
    RL_EACH (value, point->values)
        value->name = field_name(row, point, value->name);
}

bool rl_point_is_aside(const rl_point_table *table, rl_slice label) {
    const char *const *aside = table->asides;
    while (*aside && !rl_slice_is(label, *aside))
        aside++;
    return *aside;
}

const char *rl_point_meaning(const rl_point_table *table, rl_slice name) {
    size_t m = 0;
    while (table->measures[m].name && !rl_slice_is(name, table->measures[m].name))
        m++;
    return table->measures[m].meaning;
}

rl_point_tally rl_points_tally(const rl_point_protocol *protocol, rl_slice head) {
    rl_arena arena = {0};
    rl_point *point = rl_point_create(&arena);
    rl_point_tally tally = {0};
    for (rl_slice line = rl_slice_cut(&head, '\n'); head.data; line = rl_slice_cut(&head, '\n')) {
        if (protocol->parse(point, line, NULL) != RL_OK) {
            tally = (rl_point_tally){0};
            break;
        }
        tally.samples += point->values.count > 0;
        tally.labelled += point->labels.count > 0;
        tally.timed += point->time.length > 0;
    }
    rl_arena_release(&arena);
    return tally;
}

typedef struct survey {
    rows rows;
    rl_file_facts *findings;
    rl_arena *arena;
    const char *wanted; /* the dataset's `table`, or NULL */
    rl_index names;
    RL_ARRAY(rl_found_table *) tables;

    uint64_t bytes; /* of the lines that matter */
    uint64_t first_series;
    bool has_moved_on, has_come_round;
} survey;

/* A log goes round its series again and again, so its start shows them all. An export that is
 * sorted by series never does, and must be surveyed to its end. */
static void track_progress(survey *s) {
    const rl_point *point = s->rows.point;
    uint64_t series = rl_index_hash(point->name);
    RL_EACH (label, point->labels)
        series = 31 * series + rl_index_hash(label->text);
    if (!s->bytes)
        s->first_series = series;
    s->has_moved_on |= series != s->first_series;
    s->has_come_round |= s->has_moved_on && series == s->first_series;
    s->bytes += s->rows.lines.text.length;
}

static void add_fields(survey *s, rl_found_table *table) {
    const rows *r = &s->rows;
    table->is_sparse = true;
    if (r->point->time.length)
        rl_file_facts_add(s->findings, table, rl_slice_of("time"), "{domain: time}");
    for (const rl_point_label *key = r->row.keys; key != r->row.keys + r->row.key_count; key++)
        if (key->text.length && !rl_found_field_named(table, key->name))
            rl_file_facts_add(s->findings, table, key->name,
                              rl_format(s->arena, "{domain: %s}", key->name.data));
    RL_EACH (label, r->point->labels) {
        rl_found_field *field = rl_file_facts_add(s->findings, table, label->name, NULL);
        field->is_label = true;
        field->is_aside = rl_point_is_aside(r->row.table, label->name);
    }
    RL_EACH (value, r->point->values)
        rl_file_facts_add(s->findings, table, value->name,
                          value->text.length ? rl_point_meaning(r->row.table, value->name) : NULL);
}

static rl_status survey_point(survey *s, rl_error *err) {
    rl_location where = rl_stream_location(s->rows.lines.stream, s->rows.lines.number);
    if (!s->wanted || rl_slice_is(s->rows.row.table_name, s->wanted))
        track_progress(s);
    size_t number = rl_index_add(&s->names, s->arena, s->rows.row.table_name);
    if (number == MAX_TABLES)
        return rl_fail(err, RL_ERR_INPUT, &where, "the file has more than %d tables", MAX_TABLES);
    if (number == s->tables.count)
        RL_PUSH(s->arena, &s->tables,
                rl_file_facts_table(s->findings, s->names.names.items[number].data));
    rl_point_arrange(&s->rows.row, s->rows.point, s->rows.protocol);
    add_fields(s, s->tables.items[number]);
    if (s->tables.items[number]->fields.count > RL_MAX_FIELDS)
        return rl_fail(err, RL_ERR_INPUT, &where, "a table has more than %d fields", RL_MAX_FIELDS);
    return RL_OK;
}

static bool has_seen_enough(const survey *s) {
    if (s->findings->is_exhaustive)
        return false;
    if (!s->tables.count)
        return s->rows.lines.bytes >= RL_SURVEY_BYTES;
    return s->bytes >= RL_SURVEY_BYTES && s->has_come_round;
}

/* Bad lines are left for reading to report, unless the file has no good one. */
rl_status rl_points_survey(rl_file_facts *findings, const rl_point_protocol *protocol,
                           const rl_input *input, rl_error *err) {
    survey s = {rows_of(protocol, input), findings, input->arena,
                .wanted = rl_setting_text(input->settings, "table")};
    rl_lines *lines = &s.rows.lines;
    rl_error first = {0};
    rl_status status = RL_OK;
    while (status == RL_OK && !has_seen_enough(&s) && rl_lines_next(lines, err)) {
        rl_status parsed = parse(&s.rows, first.status == RL_OK ? &first : NULL);
        if (is_cut_off(&s.rows, parsed))
            return RL_OK;
        if (parsed == RL_OK && s.rows.point->values.count)
            status = survey_point(&s, err);
        if (parsed != RL_OK) {
            rl_location where = rl_stream_location(input->stream, lines->number);
            rl_error_locate(&first, &where);
        }
    }
    if (s.tables.count || first.status == RL_OK)
        return status == RL_OK ? lines->status : status;
    *err = first;
    return RL_ERR_INPUT;
}

typedef struct reading {
    rows rows;
    rl_sink *sink;
    rl_series_guard guard;
    rl_text used;        /* spells the labels that the sink takes... */
    rl_text unused;      /* ...and the rest */
    rl_text identifying; /* those of the rest that are no asides */
} reading;

static void spell(rl_text *text, rl_point_label label) {
    rl_text_append(text, rl_slice_of(text->length ? "," : ""));
    rl_text_append(text, label.name);
    rl_text_append(text, rl_slice_of("="));
    rl_text_append(text, label.text);
}

/* An empty label is the same as none. */
static void give_label(reading *r, rl_point_label label) {
    size_t slot = rl_sink_slot(r->sink, label.name);
    if (!label.text.length)
        return;
    rl_sink_set(r->sink, slot, label.text);
    spell(slot != RL_UNWANTED ? &r->used : &r->unused, label);
    if (slot == RL_UNWANTED && !rl_point_is_aside(r->rows.row.table, label.name))
        spell(&r->identifying, label);
}

/* A question that reads a value reads all of its dataset's domains, so the labels that the sink
 * takes are those that keep series apart. */
static rl_status guard(reading *r, rl_slice field, int64_t time_us, rl_error *err) {
    char shown[2][RL_EXCERPT_SIZE];
    const rl_text *rest = rl_point_meaning(r->rows.row.table, field) ? &r->identifying : &r->unused;
    rl_slice unused = {rl_text_get(rest), rest->length};
    size_t labels_length = r->used.length;
    spell(&r->used, (rl_point_label){.name = field});
    rl_series_verdict verdict =
        rl_series_guard_check(&r->guard, (rl_slice){r->used.data, r->used.length}, unused, time_us);
    r->used.length = labels_length;
    if (verdict == RL_SERIES_RELABELLED)
        rl_sink_note(r->sink, r->rows.lines.number,
                     "change{s} of a label with no meaning, taken as the same series");
    if (verdict != RL_SERIES_CLASHES)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL,
                 "two series of '%s' differ only in labels that have no meaning, here '%s'",
                 rl_excerpt(shown[0], field), rl_excerpt(shown[1], unused));
    rl_error_hint(err, "under 'columns', give the label that tells them apart a domain, "
                       "such as {domain: device}");
    return RL_ERR_INPUT;
}

static rl_status give_value(reading *r, const rl_point_value *value, int64_t time_us,
                            rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    size_t slot = rl_sink_slot(r->sink, value->name);
    if (slot == RL_UNWANTED)
        return RL_OK;
    const rl_slot *target = &r->sink->slots.items[slot];
    if (target->cell.length)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has '%s' twice",
                       rl_excerpt(shown, value->name));
    if (value->type == RL_POINT_INFINITE)
        rl_sink_note(r->sink, r->rows.lines.number, "infinite value{s} taken as missing");
    if (value->type == RL_POINT_BOOLEAN && target->kind == RL_CELL_TEXT)
        rl_sink_set(r->sink, slot, rl_slice_of(*value->text.data == '1' ? "true" : "false"));
    else
        rl_sink_set(r->sink, slot, value->text);
    return value->text.length ? guard(r, value->name, time_us, err) : RL_OK;
}

static rl_status give_cells(reading *r, rl_error *err) {
    const rl_point *point = r->rows.point;
    int64_t time_us = 0;
    if (point->time.length) {
        rl_sink_set(r->sink, rl_sink_slot(r->sink, rl_slice_of("time")), point->time);
        rl_time_parse(&time_us, point->time, NULL,
                      RL_EPOCH_BY_SIZE); /* the sink reports a bad one */
    }
    r->used.length = r->unused.length = r->identifying.length = 0;
    for (size_t k = 0; k < r->rows.row.key_count; k++)
        if (r->rows.row.keys[k].text.length)
            give_label(r, r->rows.row.keys[k]);
    RL_EACH (label, point->labels)
        give_label(r, *label);
    rl_status status = RL_OK;
    for (size_t v = 0; v < point->values.count && status == RL_OK; v++)
        status = give_value(r, &point->values.items[v], time_us, err);
    return status;
}

static rl_status read_line(reading *r, const char *table, rl_error *err) {
    int64_t line = r->rows.lines.number;
    rl_status status = parse(&r->rows, err);
    if (is_cut_off(&r->rows, status)) {
        rl_sink_note(r->sink, line, RL_NOTE_CUT_OFF);
        return RL_OK;
    }
    if (status != RL_OK)
        return rl_sink_fault(r->sink, line, err);
    if (!r->rows.point->values.count || !rl_slice_is(r->rows.row.table_name, table))
        return RL_OK;
    rl_point_arrange(&r->rows.row, r->rows.point, r->rows.protocol);
    return give_cells(r, err) == RL_OK ? rl_sink_emit(r->sink, line, err)
                                       : rl_sink_fault(r->sink, line, err);
}

rl_status rl_points_read(rl_sink *sink, const rl_point_protocol *protocol, const rl_input *input,
                         rl_error *err) {
    const char *table = rl_setting_text(input->settings, "table");
    reading r = {rows_of(protocol, input), sink, .used.arena = input->arena,
                 .unused.arena = input->arena, .identifying.arena = input->arena};
    rl_status status = RL_OK;
    while (status == RL_OK && rl_lines_next(&r.rows.lines, err))
        status = read_line(&r, table ? table : "", err);
    rl_series_guard_release(&r.guard);
    return status == RL_OK ? r.rows.lines.status : status;
}
