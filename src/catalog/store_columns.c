/* The meaning of a stored field: what the catalog says, else what the store keeps, else a dimension
 * of the field's own name. */
#include "base/ascii.h"
#include "catalog/store.h"

typedef struct naming {
    rl_catalog *catalog;
    rl_dataset *dataset;
    const rl_reader *reader;
    const rl_store_table *table;
    /* Nothing is known of these values, so one with the name of a dimension is taken to be it. */
    bool trusts_names;
    bool is_own; /* neither imported nor a collector's, so its meanings are built-in names */
} naming;

/* A catalog may have taken a built-in name for another kind of thing, and its measure must not get
 * a table's words, nor its label the numbers. */
static bool is_other_kind(const rl_store_field *field, const rl_dimension *dimension) {
    bool is_text = field->types == 1U << RL_STORED_TEXT;
    return !dimension->is_builtin && field->types && rl_is_measure(dimension) == is_text;
}

/* False if the meaning does not fit this catalog, which may have its own use for the name. */
static bool add_kept(const naming *n, const rl_store_field *field) {
    const rl_reader quiet = {.arena = n->reader->arena};
    const rl_node *meaning =
        rl_document_parse(&quiet, rl_slice_of(field->meaning), n->dataset->where.file);
    if (!meaning || rl_node_is_null(meaning))
        return meaning;
    if (!rl_load_column(n->dataset, &n->catalog->dictionary, &quiet,
                        (rl_entry){field->column, n->dataset->where, meaning}))
        return false;
    rl_column *added = &n->dataset->columns.items[n->dataset->columns.count - 1];
    if (n->is_own && is_other_kind(field, added->dimension)) {
        n->dataset->columns.count--;
        return false;
    }
    added->is_stand_in = added->means_none = field->is_stand_in;
    return rl_keep_last_column(n->dataset, n->reader->arena);
}

static const char *as_name(rl_arena *arena, const char *text) {
    return rl_format(arena, "%s%s", rl_is_letter(*text) ? "" : "x", rl_plain_name(arena, text));
}

static bool may_be(const naming *n, const rl_store_field *field, rl_kind kind,
                   const rl_dimension *dimension) {
    if (field->role == RL_FIELD_KEY)
        return rl_is_key(dimension);
    return dimension->kind == kind && (dimension->is_undeclared || n->trusts_names);
}

static bool add_named(const naming *n, const rl_store_field *field, rl_kind kind,
                      const char *name) {
    rl_dictionary *dictionary = &n->catalog->dictionary;
    rl_dimension *dimension = rl_dictionary_find(dictionary, name);
    if (!dimension) {
        if (rl_dictionary_add(&dimension, dictionary, n->reader->arena, name, kind, NULL) != RL_OK)
            return false;
        dimension->where = n->dataset->where;
        dimension->is_undeclared = true;
        if (rl_is_measure(dimension) && rl_unit_parse(&dimension->unit, dictionary->units,
                                                      dimension->units = "1", NULL) != RL_OK)
            return false;
    }
    if (!may_be(n, field, kind, dimension))
        return false;
    RL_PUSH(n->reader->arena, &n->dataset->columns,
            {field->column, n->dataset->where, dimension, field->role == RL_FIELD_KEY,
             .units = dimension->units, .unit = dimension->unit});
    return rl_keep_last_column(n->dataset, n->reader->arena);
}

/* A measurement with the one field "value" is a metric, as ClusterCockpit's are. */
static bool add_by_name(const naming *n, const rl_store_field *field) {
    static const unsigned numbers =
        1U << RL_STORED_REAL | 1U << RL_STORED_INTEGER | 1U << RL_STORED_UNSIGNED;
    rl_arena *arena = n->reader->arena;
    bool is_key = field->role == RL_FIELD_KEY;
    rl_kind kind = !is_key && field->types & numbers ? RL_KIND_GAUGE : RL_KIND_LABEL;
    const char *own = !is_key && rl_equal(field->column, "value") ? n->table->name : field->column;
    return add_named(n, field, kind, as_name(arena, own)) ||
           add_named(n, field, kind,
                     as_name(arena, rl_format(arena, "%s_%s", n->table->name, field->column)));
}

static bool has_known_values(const rl_store_table *table) {
    RL_EACH (field, table->fields)
        if (field->role == RL_FIELD_VALUE && field->meaning)
            return true;
    return false;
}

static bool is_own(const rl_reader *reader, const rl_store_table *table) {
    const rl_reader quiet = {.arena = reader->arena};
    const rl_node *options =
        table->options ? rl_document_parse(&quiet, rl_slice_of(table->options), table->name) : NULL;
    return options && !rl_node_get(options, "from");
}

bool rl_load_store_columns(rl_catalog *catalog, rl_dataset *dataset, const rl_reader *reader,
                           const rl_store_table *table, const rl_node *declared) {
    naming n = {catalog,
                dataset,
                reader,
                table,
                !table->options && !has_known_values(table),
                is_own(reader, table)};
    if (declared && !rl_read_map(reader, declared, "the columns", NULL))
        return false;
    for (size_t i = 0; declared && i < declared->entries.count; i++) {
        const rl_entry *column = &declared->entries.items[i];
        if (rl_table_field(table, column->key) && !rl_node_is_null(column->value) &&
            !rl_load_column(dataset, &catalog->dictionary, reader, *column))
            return false;
    }
    RL_ARRAY(const rl_store_field *) nameless = {0};
    RL_EACH (field, table->fields)
        if (!(declared && rl_node_get(declared, field->column)) &&
            !(field->meaning && add_kept(&n, field)) && field->types && field->role <= RL_FIELD_KEY)
            RL_PUSH(reader->arena, &nameless, field);

    /* Without one of its keys, a table's series would run together. */
    RL_EACH (field, nameless)
        if (!add_by_name(&n, *field) && (*field)->role == RL_FIELD_KEY) {
            dataset->columns.count = 0;
            break;
        }
    return true;
}
