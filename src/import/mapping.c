/* From a dataset's columns, and the other fields of its source, to the fields of a stored table. */
#include "format/filename.h"
#include "import/internal.h"

static const char *quoted(rl_arena *arena, const char *text) {
    return rl_meaning_text(arena, rl_slice_of(text));
}

/* Meanings */

static const char *meaning_of(rl_arena *arena, const rl_column *column, rl_form form) {
    rl_text yaml = {.arena = arena};
    rl_text_add(&yaml, "{%s: %s", column->is_domain ? "domain" : "value", column->dimension->name);
    if (rl_form_names[form])
        rl_text_add(&yaml, ", as: %s", rl_form_names[form]);
    if (column->inclusive && form == RL_FORM_END)
        rl_text_add(&yaml, ", inclusive: true");
    if (rl_is_measure(column->dimension))
        rl_text_add(&yaml, ", units: %s", quoted(arena, column->units));
    if (column->wraps_at)
        rl_text_add(&yaml, ", wraps_at: %s", quoted(arena, column->wraps_at));
    RL_EACH (binding, column->at)
        rl_text_add(&yaml, "%s%s: %s", binding == column->at.items ? ", at: {" : ", ",
                    binding->dimension, quoted(arena, binding->member));
    rl_text_add(&yaml, column->at.count ? "}}" : "}");
    return rl_text_get(&yaml);
}

static void add_name_rules(rl_text *yaml, const rl_name_rules *rules) {
    rl_text_add(yaml, ", node_names: {lowercase: %s", rules->lowers ? "true" : "false");
    if (rules->drops_domain || rules->drops_port)
        rl_text_add(yaml, ", drop: [%s%s]", rules->drops_domain ? "domain," : "",
                    rules->drops_port ? "port" : "");
    if (rules->pattern)
        rl_text_add(yaml, ", pattern: %s, replace: %s", quoted(yaml->arena, rules->pattern),
                    quoted(yaml->arena, rules->replacement));
    if (rules->digits)
        rl_text_add(yaml, ", digits: %d", rules->digits);
    for (size_t i = 0; i + 1 < rules->aliases.count; i += 2)
        rl_text_add(yaml, "%s%s: %s", i ? ", " : ", aliases: {",
                    quoted(yaml->arena, rules->aliases.items[i]),
                    quoted(yaml->arena, rules->aliases.items[i + 1]));
    rl_text_add(yaml, rules->aliases.count ? "}}" : "}");
}

/* What decides which rows are the same comes first, up to this. */
#define END_OF_IDENTITY ", from: "

static const char *options_of(rl_arena *arena, const rl_family *family, const rl_mapping *m) {
    const rl_dataset *model = family->model;
    char text[RL_TIME_TEXT_SIZE];
    rl_text yaml = {.arena = arena};
    rl_text_add(&yaml, "{events: %s" END_OF_IDENTITY "%s, sparse: %s",
                m->timing == RL_EVENTS ? "true" : "false", quoted(arena, family->name),
                m->is_sparse ? "true" : "false");
    if (model->interval_us)
        rl_text_add(&yaml, ", interval: %s", rl_duration_format(text, model->interval_us));
    if (model->node_names)
        add_name_rules(&yaml, model->node_names);
    rl_text_add(&yaml, "}");
    return rl_text_get(&yaml);
}

/* Fields */

static rl_mapped_field *add_field(rl_mapping *m, rl_arena *arena, rl_store_field field,
                                  rl_source_column column) {
    RL_PUSH(arena, &m->fields, {field, .column = m->spec.columns.count});
    RL_PUSH(arena, &m->spec.columns, column);
    return &m->fields.items[m->fields.count - 1];
}

/* A job's nodes change as it goes from waiting to running, so they do not tell it from others. */
static bool is_key(const rl_dataset *dataset, const rl_column *column) {
    RL_EACH (other, dataset->columns)
        if (column->form == RL_FORM_LIST && dataset->timing == RL_SPANS && other->is_domain &&
            other->dimension->shares_by && other->form == RL_FORM_PLAIN)
            return false;
    return column->is_domain;
}

static void add_time(rl_mapping *m, rl_arena *arena, const rl_column *column, rl_form form) {
    bool is_half = column->form == RL_FORM_SPAN;
    rl_source_column read = {column->name, .declared = column->where};
    read.reading = form == RL_FORM_PLAIN ? RL_READ_TIME
                   : !is_half            ? RL_READ_EDGE
                   : form == RL_FORM_END ? RL_READ_SPAN_END
                                         : RL_READ_SPAN_START;
    if (column->units)
        rl_epoch_unit_parse(&read.epoch_unit, column->units);
    rl_store_field field = {
        is_half ? rl_format(arena, "%s.%s", column->name, form == RL_FORM_END ? "end" : "start")
                : column->name,
        form == RL_FORM_PLAIN   ? RL_FIELD_CLOCK
        : form == RL_FORM_START ? RL_FIELD_START
        : form == RL_FORM_END   ? RL_FIELD_END
                                : RL_FIELD_VALUE,
        .meaning = meaning_of(arena, column, form)};
    size_t position = add_field(m, arena, field, read)->column;
    if (form != RL_FORM_END)
        *(form == RL_FORM_SUBMIT ? &m->submit : &m->time) = position;
}

static void add_column(rl_mapping *m, rl_arena *arena, const rl_dataset *dataset,
                       const rl_column *column) {
    if (column->dimension->kind == RL_KIND_TIME) {
        add_time(m, arena, column, column->form == RL_FORM_SPAN ? RL_FORM_START : column->form);
        if (column->form == RL_FORM_SPAN)
            add_time(m, arena, column, RL_FORM_END);
        return;
    }
    rl_source_column read = {column->name, .declared = column->where};
    read.reading = rl_is_measure(column->dimension) ? RL_READ_NUMBER
                   : column->form == RL_FORM_LIST   ? RL_READ_LIST
                   : column->is_domain              ? RL_READ_NAME
                                                    : RL_READ_LABEL;
    rl_store_field field = {column->name, is_key(dataset, column) ? RL_FIELD_KEY : RL_FIELD_VALUE,
                            .meaning = meaning_of(arena, column, column->form),
                            .is_stand_in = column->is_stand_in};
    add_field(m, arena, field, read)->has_residue = column->form == RL_FORM_COUNTER;
    read.reading = RL_READ_RESIDUE;
    if (column->form == RL_FORM_COUNTER)
        RL_PUSH(arena, &m->spec.columns, read);
}

/* A table that no dataset stands for still has its format's time and keys. */
static void add_found(rl_mapping *m, rl_arena *arena, const rl_found_field *found,
                      bool has_dataset) {
    rl_source_column read = {found->name, RL_READ_LABEL, .declared = m->spec.declared};
    rl_store_field field = {found->name, .role = found->is_label ? RL_FIELD_KEY : RL_FIELD_VALUE};
    if (!has_dataset && found->meaning && strstr(found->meaning, "{domain: ")) {
        bool is_time = rl_equal(found->meaning, "{domain: time}");
        field = (rl_store_field){found->name, is_time ? RL_FIELD_CLOCK : RL_FIELD_KEY,
                                 .meaning = found->meaning};
        read.reading = is_time ? RL_READ_TIME : RL_READ_NAME;
        m->time = is_time ? m->spec.columns.count : m->time;
        m->timing = is_time ? RL_SAMPLES : m->timing;
    }
    field.meaning = found->is_aside ? "null" : field.meaning;
    add_field(m, arena, field, read)->is_undeclared = field.role == RL_FIELD_VALUE;
}

static rl_source_spec spec_of(rl_arena *arena, const rl_dataset *dataset, const char *path) {
    const char *delimiter = rl_setting_text(dataset->settings, "delimiter");
    rl_source_spec spec = {.dataset = dataset->name,
                           .format = dataset->format,
                           .settings = dataset->settings,
                           .delimiter =
                               (char)(delimiter && strlen(delimiter) == 1 ? *delimiter : 0),
                           .timezone = dataset->timezone,
                           .declared = dataset->paths_where};
    if (path)
        RL_PUSH(arena, &spec.paths, path);
    return spec;
}

rl_source_spec rl_family_spec(rl_arena *arena, const rl_family *family, const char *path) {
    return spec_of(arena, family->model, path);
}

static void name_further_table(rl_mapping *m, rl_arena *arena, const rl_family *family,
                               const char *name) {
    m->table = rl_further_table_name(arena, family->name, name);
    m->spec.settings = (rl_settings){0};
    RL_EACH (setting, family->model->settings)
        RL_PUSH(arena, &m->spec.settings, *setting);
    rl_strings names = {0};
    RL_PUSH(arena, &names, name);
    RL_PUSH(arena, &m->spec.settings, {"table", names});
}

/* Only a table's header lists all that it has. A format with meanings does without a field. */
static bool is_absent(rl_arena *arena, const rl_dataset *dataset, const rl_column *column,
                      const rl_found_table *found) {
    const rl_record_format *format = rl_record_format_named(dataset->format);
    const char *pattern = rl_setting_text(dataset->settings, "filename");
    rl_strings in_name = {0};
    if (column->is_domain || !found->fields.count || (format && format->recognises) ||
        rl_database_kind_named(dataset->format) ||
        (pattern && rl_filename_fields(&in_name, arena, pattern, NULL) != RL_OK))
        return false;
    return !rl_strings_has(in_name, column->name) &&
           !rl_found_field_named(found, rl_slice_of(column->name));
}

rl_mapping rl_map_table(rl_arena *arena, const rl_family *family, const rl_dataset *dataset,
                        const rl_found_table *found, const char *path) {
    rl_mapping m = {.table = dataset ? dataset->name : NULL,
                    .spec = spec_of(arena, dataset ? dataset : family->model, path),
                    .timing = dataset ? dataset->timing : RL_TIMELESS,
                    .is_sparse = dataset ? dataset->is_sparse : found->is_sparse,
                    .offset_us = family->model->clock_offset_us,
                    .time = SIZE_MAX,
                    .submit = SIZE_MAX};
    rl_index declared = {0};
    for (size_t i = 0; dataset && i < dataset->columns.count; i++) {
        const rl_column *column = &dataset->columns.items[i];
        if (is_absent(arena, dataset, column, found))
            RL_PUSH(arena, &m.absent, column->name);
        else
            add_column(&m, arena, dataset, column);
        rl_index_add(&declared, arena, rl_slice_of(column->name));
    }
    if (!dataset)
        name_further_table(&m, arena, family, found->name);
    RL_EACH (field, found->fields)
        if (*field->name &&
            rl_index_find(&declared, rl_slice_of(field->name)) == declared.names.count)
            add_found(&m, arena, field, dataset);
    m.options = options_of(arena, family, &m);
    return m;
}

/* Checking */

static rl_status refuse(const rl_mapping *m, const char *why, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, &m->spec.declared, "the store's table '%s' %s", m->table, why);
    rl_error_hint(err,
                  "give the dataset another name, or start afresh after 'racklens store drop %s'",
                  m->table);
    return RL_ERR_INPUT;
}

static const char *conflict_in(rl_arena *arena, const rl_store_table *table,
                               const rl_store_field *field) {
    const rl_store_field *same = rl_table_field(table, field->name);
    const rl_store_field *rival =
        field->role > RL_FIELD_KEY ? rl_table_role(table, field->role) : same;
    if (same && same->meaning && field->meaning && !rl_equal(same->meaning, field->meaning))
        return rl_format(arena, "has '%s' as %s, not %s", field->name, same->meaning,
                         field->meaning);
    if (same != rival || (same && same->role != field->role) ||
        (!same && field->role > RL_FIELD_KEY))
        return rl_format(arena, "tells its rows apart in another way than by '%s' as it is now",
                         field->name);
    return NULL;
}

static const char *conflict(rl_arena *arena, const rl_store_table *table, const rl_mapping *m) {
    size_t length = (size_t)(strstr(m->options, END_OF_IDENTITY) - m->options);
    if (!table->options)
        return "holds what collectors have sent";
    if (strncmp(table->options, m->options, length) != 0)
        return m->timing == RL_EVENTS ? "does not hold events" : "holds events";
    RL_EACH (mapped, m->fields) {
        const char *why = conflict_in(arena, table, &mapped->field);
        if (why)
            return why;
    }
    return NULL;
}

rl_status rl_check_mapping(const rl_mapping *mapping, rl_store *store, rl_error *err) {
    rl_arena scratch = {0};
    const rl_store_table *table = NULL;
    rl_status status = rl_store_describe(&table, &scratch, store, mapping->table, err);
    const char *why = table ? conflict(&scratch, table, mapping) : NULL;
    status = why ? refuse(mapping, why, err) : status;
    rl_arena_release(&scratch);
    return status;
}
