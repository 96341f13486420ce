#include "format/readers/csv/table.h"

#include "base/utf8.h"
#include "format/filename.h"

#include <string.h>

/* Opening */

static size_t field_named(const rl_csv_table *table, rl_slice name) {
    size_t field = rl_index_find(&table->fields, name);
    return field < table->fields.names.count ? field : RL_UNWANTED;
}

static rl_status refuse_twins(const rl_csv_table *table, size_t first, size_t second,
                              rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    return rl_fail(err, RL_ERR_INPUT, NULL, "columns %zu and %zu are both called '%s'", first + 1,
                   second + 1, rl_excerpt(shown, rl_slice_of(table->header.names.items[first])));
}

static rl_status place_fields(rl_csv_table *table, rl_strings names, rl_error *err) {
    for (size_t i = 0; i < table->header.named_count; i++) {
        size_t field = field_named(table, rl_slice_of(names.items[i]));
        if (field == RL_UNWANTED)
            continue;
        if (table->is_found[field])
            return refuse_twins(table, table->positions[field], i, err);
        table->positions[field] = i;
        table->is_found[field] = true;
    }
    return RL_OK;
}

static rl_status place_long_column(size_t *out, const rl_csv_table *table, rl_strings names,
                                   const char *name, rl_error *err) {
    *out = RL_UNWANTED;
    for (size_t i = 0; i < table->header.named_count; i++) {
        if (!rl_equal(names.items[i], name))
            continue;
        if (*out != RL_UNWANTED)
            return refuse_twins(table, *out, i, err);
        *out = i;
    }
    if (*out != RL_UNWANTED)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "there is no column '%s', which 'long' names", name);
    rl_hint_nearest(err, name, names);
    return RL_ERR_INPUT;
}

static rl_status open_long(rl_csv_table *table, rl_strings names, rl_strings pair, rl_error *err) {
    table->is_long = true;
    bool wants_metrics = false;
    for (size_t field = 0; field < table->fields.names.count; field++)
        wants_metrics |= !table->is_found[field] && !table->is_in_name[field];
    table->keeps_every_row =
        !wants_metrics || field_named(table, rl_slice_of(pair.items[1])) != RL_UNWANTED;
    rl_status status = place_long_column(&table->metric_position, table, names, pair.items[0], err);
    if (status == RL_OK)
        status = place_long_column(&table->value_position, table, names, pair.items[1], err);
    return status;
}

static rl_status check_members(const rl_csv_table *table, rl_arena *arena, rl_error *err) {
    const rl_wide_column **latest =
        RL_NEW_ARRAY(arena, const rl_wide_column *, table->wide.metrics.names.count);
    RL_EACH (columns, table->wide.columns) {
        RL_EACH (column, *columns) {
            if (latest[column->metric] && table->metric_fields[column->metric] != RL_UNWANTED)
                return refuse_twins(table, latest[column->metric]->position, column->position, err);
            latest[column->metric] = column;
        }
        RL_EACH (column, *columns)
            latest[column->metric] = NULL;
    }
    return RL_OK;
}

static rl_status claim(size_t *out, rl_csv_table *table, rl_slice name, rl_error *err) {
    *out = field_named(table, name);
    if (*out == RL_UNWANTED)
        return RL_OK;
    if (table->is_found[*out])
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is a column, and 'wide' gives it too",
                       table->fields.names.items[*out].data);
    table->is_found[*out] = true;
    return RL_OK;
}

static rl_status open_wide(rl_csv_table *table, rl_arena *arena, rl_strings names,
                           const char *pattern, rl_error *err) {
    rl_wide *wide = &table->wide;
    rl_status status = rl_wide_split(wide, arena, pattern, names, &table->fields, err);
    if (status != RL_OK)
        return status;
    status = claim(&table->member_field, table, rl_slice_of(wide->member_field), err);
    table->metric_fields = RL_NEW_ARRAY(arena, size_t, wide->metrics.names.count);
    table->keeps_every_row = true;
    for (size_t i = 0; i < wide->metrics.names.count && status == RL_OK; i++) {
        status = claim(&table->metric_fields[i], table, wide->metrics.names.items[i], err);
        table->keeps_every_row &= table->metric_fields[i] == RL_UNWANTED;
    }
    return status == RL_OK ? check_members(table, arena, err) : status;
}

rl_strings rl_csv_table_fields(const rl_csv_table *table, rl_arena *arena) {
    const rl_wide *wide = &table->wide;
    rl_strings fields = {0};
    for (size_t i = 0; i < table->header.names.count; i++) {
        bool is_folded = table->is_long ? i == table->metric_position || i == table->value_position
                                        : wide->is_split && wide->is_split[i];
        if (*table->header.names.items[i] && !is_folded)
            RL_PUSH(arena, &fields, table->header.names.items[i]);
    }
    if (wide->member_field)
        RL_PUSH(arena, &fields, wide->member_field);
    RL_EACH (metric, wide->metrics.names)
        RL_PUSH(arena, &fields, metric->data);
    return fields;
}

/* Only a long table may lack a field: its other files may have that metric. */
static rl_status check_found(const rl_csv_table *table, rl_arena *arena, rl_error *err) {
    size_t field = 0;
    size_t count = table->fields.names.count;
    while (field < count && (table->is_found[field] || table->is_in_name[field]))
        field++;
    if (field == count || table->is_long)
        return RL_OK;
    const char *name = table->fields.names.items[field].data;
    rl_strings names = rl_csv_table_fields(table, arena);
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "the header has no column '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "it has %s",
                      rl_excerpt(shown, rl_slice_of(rl_join(arena, names, ", "))));
    return RL_ERR_INPUT;
}

static rl_status open_shape(rl_csv_table *table, const rl_input *input, rl_strings sought,
                            rl_error *err) {
    rl_strings pair = rl_setting_list(input->settings, "long");
    const char *pattern = rl_setting_text(input->settings, "wide");
    rl_strings names = rl_csv_match_names(input->arena, table->header.names, sought);
    rl_status status = place_fields(table, names, err);
    if (status == RL_OK && pair.count)
        status = open_long(table, names, pair, err);
    if (status == RL_OK && pattern)
        status = open_wide(table, input->arena, names, pattern, err);
    if (status == RL_OK)
        status = check_found(table, input->arena, err);
    rl_location where = rl_stream_location(table->csv.stream, table->header.line);
    if (status != RL_OK)
        rl_error_locate(err, &where);
    return status;
}

static rl_status take_settings(rl_csv_table *table, const rl_input *input, rl_error *err) {
    const char *delimiter = rl_setting_text(input->settings, "delimiter");
    if (delimiter && (strlen(delimiter) != 1 || strchr("\"\r\n", *delimiter)))
        return rl_fail(err, RL_ERR_INPUT, NULL, "a delimiter is one character, and not a quote");
    if (delimiter)
        table->csv.delimiter = *delimiter;
    if (rl_setting_text(input->settings, "long") && rl_setting_text(input->settings, "wide"))
        return rl_fail(err, RL_ERR_INPUT, NULL, "a table cannot be both 'long' and 'wide'");

    const char *pattern = rl_setting_text(input->settings, "filename");
    rl_strings in_name = {0};
    rl_status status = pattern ? rl_filename_fields(&in_name, input->arena, pattern, err) : RL_OK;
    for (size_t field = 0; field < table->fields.names.count; field++)
        table->is_in_name[field] = rl_strings_has(in_name, table->fields.names.items[field].data);
    return status;
}

rl_status rl_csv_table_open(rl_csv_table *out, const rl_input *input, rl_stream *stream,
                            rl_strings fields, rl_error *err) {
    rl_arena *arena = input->arena;
    *out = (rl_csv_table){.csv.stream = stream,
                          .is_found = RL_NEW_ARRAY(arena, bool, fields.count),
                          .is_in_name = RL_NEW_ARRAY(arena, bool, fields.count),
                          .cells = RL_NEW_ARRAY(arena, rl_slice, fields.count),
                          .positions = RL_NEW_ARRAY(arena, size_t, fields.count)};
    rl_strings sought = {0};
    RL_EACH (field, fields) {
        out->positions[rl_index_add(&out->fields, arena, rl_slice_of(*field))] = RL_UNWANTED;
        RL_PUSH(arena, &sought, *field);
    }
    rl_strings pair = rl_setting_list(input->settings, "long");
    RL_EACH (name, pair)
        rl_strings_add(arena, &sought, *name);

    rl_status status = take_settings(out, input, err);
    if (status == RL_OK)
        status = rl_csv_find_header(&out->header, arena, &out->csv, sought, err);
    if (status == RL_OK && out->header.names.count)
        status = open_shape(out, input, sought, err);
    return status;
}

void rl_csv_table_release(rl_csv_table *table) {
    rl_csv_release(&table->csv);
}

/* Reading */

static rl_row_outcome refuse_width(const rl_csv_table *table, rl_error *err) {
    const rl_csv *csv = &table->csv;
    size_t count = csv->field_count;
    size_t expected = table->header.names.count;
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL,
                 "the row that starts '%s' has %zu field%s, but the header has %zu",
                 rl_excerpt(shown, csv->fields[0]), count, count == 1 ? "" : "s", expected);
    if (count > expected)
        rl_error_hint(err, "a cell that holds the delimiter, '%s', must be in double quotes",
                      csv->delimiter == '\t' ? "\\t" : (char[]){csv->delimiter, '\0'});
    else
        rl_error_hint(err, "a line below the header is a whole row, or empty; 'on_error: skip' "
                           "passes over the others");
    return RL_ROW_FAULTY;
}

static rl_row_outcome next_record(rl_csv_table *table, rl_error *err) {
    rl_csv *csv = &table->csv;
    do {
        rl_status status = rl_csv_next(csv, err);
        if (csv->can_go_on)
            return RL_ROW_FAULTY;
        table->status = status;
        if (!csv->field_count)
            return RL_ROW_END;
    } while (rl_csv_is_filler(csv, &table->header));
    if (rl_csv_fits(csv, &table->header))
        return RL_ROW_READ;
    bool is_comment = csv->fields[0].length && csv->fields[0].data[0] == '#';
    return is_comment ? RL_ROW_COMMENT : refuse_width(table, err);
}

static rl_slice cell_at(const rl_csv_table *table, size_t position) {
    const rl_csv *csv = &table->csv;
    return position < csv->field_count ? rl_slice_trim(csv->fields[position]) : (rl_slice){0};
}

/* These two say whether the row has a wanted metric. */

static bool fill_long(rl_csv_table *table) {
    size_t field = field_named(table, cell_at(table, table->metric_position));
    if (field == RL_UNWANTED || table->positions[field] != RL_UNWANTED)
        return false;
    table->cells[field] = cell_at(table, table->value_position);
    table->is_found[field] = true;
    return true;
}

static bool fill_wide(rl_csv_table *table) {
    size_t member = table->wide.columns.count - table->members_left--;
    if (table->member_field != RL_UNWANTED)
        table->cells[table->member_field] = table->wide.members.names.items[member];
    bool is_wanted = false;
    RL_EACH (column, table->wide.columns.items[member]) {
        size_t field = table->metric_fields[column->metric];
        if (field != RL_UNWANTED)
            table->cells[field] = cell_at(table, column->position);
        is_wanted |= field != RL_UNWANTED;
    }
    return is_wanted;
}

/* A long table's metric is used even if it is not wanted: it may be the start of one that is. */
static bool uses(const rl_csv_table *table, size_t position) {
    if (table->is_long) {
        size_t field = field_named(table, cell_at(table, table->metric_position));
        bool is_wanted = field != RL_UNWANTED && table->positions[field] == RL_UNWANTED;
        if (!is_wanted && !table->keeps_every_row)
            return position == table->metric_position;
        if (is_wanted && (position == table->metric_position || position == table->value_position))
            return true;
    }
    for (size_t field = 0; field < table->fields.names.count; field++)
        if (table->positions[field] == position)
            return true;
    RL_EACH (columns, table->wide.columns)
        RL_EACH (column, *columns)
            if (column->position == position)
                return table->metric_fields[column->metric] != RL_UNWANTED;
    return false;
}

rl_row_outcome rl_csv_table_next(rl_csv_table *table, rl_error *err) {
    for (;;) {
        if (!table->members_left) {
            rl_row_outcome outcome = next_record(table, err);
            if (outcome != RL_ROW_READ)
                return outcome;
            table->members_left = table->wide.columns.count;
            table->may_be_cut = table->csv.is_open && uses(table, table->csv.field_count - 1);
        }
        for (size_t field = 0; field < table->fields.names.count; field++)
            table->cells[field] = cell_at(table, table->positions[field]);
        bool is_wanted =
            table->members_left ? fill_wide(table) : !table->is_long || fill_long(table);
        if (is_wanted || table->keeps_every_row)
            return RL_ROW_READ;
    }
}
