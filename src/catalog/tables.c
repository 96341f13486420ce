/* The columns that a dataset does not spell out: those that its format knows the meaning of, and
 * those in its files' names. What the catalog itself says comes first. */
#include "catalog/sections.h"

#include "format/filename.h"
#include "format/paths.h"
#include "format/reader.h"

#include <string.h>

/* Of the first files, and as many of the last. */
enum { FILES_SURVEYED = 4 };
enum { TABLES_IN_A_HINT = 8 };

typedef struct loading {
    rl_catalog *catalog;
    const rl_reader *reader;
    const rl_entry *entry;
    const rl_node *own; /* the entry's columns, or NULL */
    rl_file_facts findings;
    rl_strings in_name;
} loading;

static bool survey(loading *l, const rl_dataset *dataset, const rl_record_format *format) {
    const rl_reader *reader = l->reader;
    rl_strings files;
    if (!rl_passes(reader, dataset->paths_where,
                   rl_paths_expand(&files, reader->arena, (rl_stopper){0}, dataset->paths,
                                   reader->err) == RL_OK))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if ((i < FILES_SURVEYED || i + FILES_SURVEYED >= files.count) &&
            rl_survey_file(&l->findings, format, files.items[i], dataset->settings, reader->err) !=
                RL_OK)
            return false;
    return true;
}

/* Leaves the field out if the catalog names it, or has another column say the same. */
static bool add_field(rl_dataset *dataset, const loading *l, rl_found_field field) {
    const rl_reader *reader = l->reader;
    RL_EACH (column, dataset->columns)
        if (rl_equal(column->name, field.name))
            return true;
    if (!field.meaning || (l->own && rl_node_get(l->own, field.name)))
        return true;
    const rl_node *meaning = rl_document_parse(reader, rl_slice_of(field.meaning), dataset->format);
    if (!meaning || !rl_load_column(dataset, &l->catalog->dictionary, reader,
                                    (rl_entry){field.name, dataset->paths_where, meaning}))
        return l->catalog->shadows;

    rl_column *added = &dataset->columns.items[dataset->columns.count - 1];
    added->is_stand_in = added->means_none = field.is_stand_in;
    rl_keep_last_column(dataset, reader->arena);
    return true;
}

static bool is_in_any_table(const loading *l, const char *field) {
    RL_EACH (table, l->findings.tables)
        if (rl_found_field_named(*table, rl_slice_of(field)))
            return true;
    return false;
}

/* A field that is given another meaning is still in the same units, or still a counter. So whatever
 * the catalog leaves unsaid comes from the format, as far as it fits. */
static rl_entry with_known_form(const loading *l, const rl_found_table *table, rl_entry column) {
    const rl_reader quiet = {.arena = l->reader->arena};
    const rl_found_field *field = rl_found_field_named(table, rl_slice_of(column.key));
    const rl_node *known = field && field->meaning
                               ? rl_document_parse(&quiet, rl_slice_of(field->meaning), NULL)
                               : NULL;
    if (!known || column.value->kind != RL_NODE_MAP)
        return column;
    RL_EACH (part, known->entries) {
        if (rl_node_get(column.value, part->key))
            continue;
        rl_node *fuller = RL_NEW(quiet.arena, rl_node);
        *fuller = (rl_node){.kind = RL_NODE_MAP, .where = column.value->where};
        RL_EACH (entry, column.value->entries)
            RL_PUSH(quiet.arena, &fuller->entries, *entry);
        RL_PUSH(quiet.arena, &fuller->entries, *part);
        if (rl_load_column(&(rl_dataset){0}, &l->catalog->dictionary, &quiet,
                           (rl_entry){column.key, column.where, fuller}))
            column.value = fuller;
    }
    return column;
}

static bool refuse_null(const loading *l, const rl_found_table *table, const rl_entry *column,
                        rl_strings given) {
    const rl_reader *reader = l->reader;
    bool is_known = given.count;
    RL_EACH (field, table->fields)
        if (!is_known && field->meaning)
            RL_PUSH(reader->arena, &given, field->name);
    rl_error_set(reader->err, RL_ERR_INPUT, &column->where, "'%s' has no meaning to take away",
                 column->key);
    rl_error_hint(reader->err, "%s: write null for %s",
                  is_known ? "the meaning is on what the format makes of it"
                           : "the meanings are on the format's own fields",
                  rl_join_words(reader->arena, given, "or"));
    return false;
}

/* One with no meaning only takes away the format's. */
static bool add_own(rl_dataset *dataset, const loading *l, const rl_found_table *table,
                    bool is_main) {
    for (size_t i = 0; l->own && i < l->own->entries.count; i++) {
        const rl_entry *column = &l->own->entries.items[i];
        const rl_found_field *field = rl_found_field_named(table, rl_slice_of(column->key));
        bool is_here = field;
        if (is_here && field->is_raw && rl_node_is_null(column->value))
            return refuse_null(l, table, column, field->gives);
        bool belongs = is_here || rl_strings_has(l->in_name, column->key) ||
                       (is_main && (!is_in_any_table(l, column->key) ||
                                    rl_setting_text(dataset->settings, "table")));
        if (belongs && !(is_here && rl_node_is_null(column->value)) &&
            !rl_load_column(dataset, &l->catalog->dictionary, l->reader,
                            with_known_form(l, table, *column)))
            return false;
    }
    return true;
}

typedef bool column_test(const rl_catalog *catalog, const rl_dataset *dataset,
                         const rl_column *column);

static void drop_columns(const rl_catalog *catalog, rl_dataset *dataset, size_t from,
                         column_test *goes) {
    size_t kept = from;
    for (size_t i = from; i < dataset->columns.count; i++)
        if (!goes(catalog, dataset, &dataset->columns.items[i]))
            dataset->columns.items[kept++] = dataset->columns.items[i];
    dataset->columns.count = kept;
}

static bool is_counter(const rl_catalog *catalog, const rl_dataset *dataset,
                       const rl_column *column) {
    (void)catalog, (void)dataset;
    return column->form == RL_FORM_COUNTER;
}

static bool fill(rl_dataset *dataset, const loading *l, const rl_found_table *table, bool is_main) {
    if (!add_own(dataset, l, table, is_main))
        return false;
    dataset->is_sparse = table->is_sparse || rl_setting_text(dataset->settings, "long");
    size_t own_count = dataset->columns.count;
    RL_EACH (field, table->fields)
        if (!add_field(dataset, l, *field))
            return false;
    RL_EACH (name, l->in_name) {
        const rl_dimension *dimension = rl_dictionary_find(&l->catalog->dictionary, *name);
        if (dimension && !rl_is_measure(dimension) &&
            !(dimension->kind == RL_KIND_TIME && rl_dataset_time(dataset, RL_FORM_START)) &&
            !add_field(
                dataset, l,
                (rl_found_field){.name = *name,
                                 .meaning = rl_format(l->reader->arena, "{domain: %s}", *name)}))
            return false;
    }
    /* One reading of a counter says nothing. */
    if (!rl_dataset_time(dataset, RL_FORM_PLAIN))
        drop_columns(l->catalog, dataset, own_count, is_counter);
    return true;
}

static bool has_value(const rl_dataset *dataset) {
    RL_EACH (column, dataset->columns)
        if (!column->is_domain)
            return true;
    return false;
}

static bool add_further_table(const loading *l, const rl_dataset *model, const rl_dataset *parent,
                              const rl_found_table *table) {
    const rl_reader *reader = l->reader;
    rl_dataset further = *model;
    if (!fill(&further, l, table, false))
        return false;
    if (!has_value(&further))
        return true;
    const char *name = rl_further_table_name(reader->arena, model->name, table->name);
    rl_dataset *dataset =
        rl_dataset_begin(l->catalog, reader, &(rl_entry){name, l->entry->where, l->entry->value});
    if (!dataset)
        return false;
    further.name = name;
    further.index = dataset->index;
    further.parent = parent;
    further.settings = (rl_settings){0};
    RL_EACH (setting, model->settings)
        RL_PUSH(reader->arena, &further.settings, *setting);
    RL_PUSH(reader->arena, &further.settings, {"table", {(const char **)&table->name, 1}});
    *dataset = further;
    return rl_dataset_finish(dataset, reader, l->entry);
}

static bool prepare(loading *l, const rl_dataset *dataset) {
    const rl_reader *reader = l->reader;
    const rl_entry *columns = rl_node_get(l->entry->value, "columns");
    const rl_entry *filename = rl_node_get(l->entry->value, "filename");
    const rl_record_format *format = rl_record_format_named(dataset->format);
    l->own = columns ? columns->value : NULL;
    /* A format that cannot be told by its content, such as CSV, has no meanings of its own. */
    return (!l->own || rl_read_map(reader, l->own, "the columns", NULL)) &&
           (!filename ||
            rl_passes(reader, filename->value->where,
                      rl_filename_fields(&l->in_name, reader->arena,
                                         rl_setting_text(dataset->settings, "filename"),
                                         reader->err) == RL_OK)) &&
           (!format || !format->recognises || survey(l, dataset, format));
}

static bool has_counters(const rl_file_facts *findings) {
    RL_EACH (table, findings->tables)
        RL_EACH (field, (*table)->fields)
            if (field->meaning && strstr(field->meaning, "as: counter"))
                return true;
    return false;
}

static void hint_at_fields(const loading *l) {
    if (has_counters(&l->findings)) {
        rl_error_hint(l->reader->err, "its counters say nothing without a time: take one from the "
                                      "files' names, as with filename: \"{node}-{time}.txt\"");
        return;
    }
    rl_strings tables = {0};
    RL_EACH (table, l->findings.tables)
        if (*(*table)->name && tables.count < TABLES_IN_A_HINT)
            RL_PUSH(l->reader->arena, &tables, (*table)->name);
    if (tables.count)
        rl_error_hint(l->reader->err,
                      "its format gives nothing a meaning: choose a 'table', such as %s, and "
                      "describe its 'columns'",
                      rl_join_words(l->reader->arena, tables, "or"));
}

bool rl_load_tables(rl_catalog *catalog, rl_dataset *dataset, const rl_reader *reader,
                    const rl_entry *entry) {
    loading l = {catalog, reader, entry, .findings.arena = reader->arena};
    if (!prepare(&l, dataset))
        return false;
    const rl_dataset model = *dataset;
    const char *chosen = rl_setting_text(dataset->settings, "table");
    const rl_found_table *first = rl_file_facts_table(&l.findings, chosen ? chosen : "");
    if (!fill(dataset, &l, first, true))
        return false;
    RL_EACH (table, l.findings.tables)
        if (!chosen && *table != first && !add_further_table(&l, &model, dataset, *table))
            return false;

    /* Where all is in further tables, the name only stands for them together. */
    bool has_further = catalog->datasets.count > dataset->index + 1;
    if (has_further && (!first->fields.count || !dataset->columns.count) && !has_value(dataset)) {
        catalog->datasets.count--;
        for (size_t i = dataset->index; i < catalog->datasets.count; i++) {
            catalog->datasets.items[i] = catalog->datasets.items[i + 1];
            ((rl_dataset *)catalog->datasets.items[i])->index = i;
        }
        return true;
    }
    if (rl_dataset_finish(dataset, reader, entry))
        return true;
    if (!dataset->columns.count)
        hint_at_fields(&l);
    return false;
}

/* A job log outranks the job of a sample, and a layout the rack that a switch suggests. */
static bool outranks(const rl_dataset *other, const rl_dataset *dataset,
                     const rl_column *stand_in) {
    const rl_column *rival = rl_dataset_column(other, stand_in->dimension);
    RL_EACH (column, dataset->columns)
        if (column->is_domain && column->dimension->kind == RL_KIND_PLACE &&
            !rl_dataset_column(other, column->dimension))
            return false;
    return rival && !rival->is_stand_in &&
           (stand_in->dimension->kind == RL_KIND_PLACE || other->timing == RL_SPANS);
}

static bool is_superseded(const rl_catalog *catalog, const rl_dataset *dataset,
                          const rl_column *column) {
    RL_EACH (other, catalog->datasets)
        if (column->is_stand_in && *other != dataset && outranks(*other, dataset, column))
            return true;
    return false;
}

void rl_drop_stand_ins(rl_catalog *catalog) {
    RL_EACH (dataset, catalog->datasets)
        drop_columns(catalog, (rl_dataset *)*dataset, 0, is_superseded);
}
