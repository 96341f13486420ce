/* What each column of a dataset means. */
#include "catalog/sections.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

static const char *const column_keys[] = {"domain",   "value",     "as", "units",
                                          "wraps_at", "inclusive", "at", NULL};

const char *const rl_form_names[RL_FORM_COUNT] = {NULL,   "list",   "start",  "end",
                                                  "span", "submit", "counter"};

static bool load_dimension(rl_column *column, const rl_dictionary *dictionary,
                           const rl_reader *reader, const rl_node *node) {
    const rl_entry *domain = rl_node_get(node, "domain");
    const rl_entry *value = rl_node_get(node, "value");
    if (!domain == !value) {
        rl_reject(reader, column->where, "column '%s' needs one of 'domain' and 'value'",
                  column->name);
        rl_error_hint(reader->err, "a domain says what a row is about, a value what was measured");
        return false;
    }
    const rl_entry *entry = domain ? domain : value;
    column->is_domain = domain != NULL;
    column->dimension = rl_read_dimension(dictionary, reader, entry);
    if (!column->dimension)
        return false;
    if (domain ? !rl_is_measure(column->dimension) : column->dimension->kind != RL_KIND_TIME)
        return true;
    rl_reject(reader, entry->where, "%s cannot be a %s", column->dimension->name, entry->key);
    rl_error_hint(reader->err, "write '%s: %s'", domain ? "value" : "domain",
                  column->dimension->name);
    return false;
}

static bool load_form(rl_column *column, const rl_reader *reader, const rl_node *node) {
    const rl_entry *as = rl_node_get(node, "as");
    int form = RL_FORM_PLAIN;
    if (!rl_read_choice(&form, reader, as, rl_form_names, RL_FORM_COUNT))
        return false;
    column->form = (rl_form)form;
    const rl_dimension *dimension = column->dimension;
    bool fits = form == RL_FORM_LIST      ? rl_is_key(dimension)
                : form == RL_FORM_COUNTER ? dimension->kind == RL_KIND_AMOUNT
                                          : dimension->kind == RL_KIND_TIME;
    if (as && !fits)
        return rl_reject(reader, as->where, "'as: %s' does not fit %s, which is of kind %s",
                         rl_form_names[form], dimension->name, rl_kind_names[dimension->kind]);

    const rl_entry *inclusive = rl_node_get(node, "inclusive");
    if (inclusive && form != RL_FORM_END && form != RL_FORM_SPAN)
        return rl_reject(reader, inclusive->where, "'inclusive' needs 'as: end' or 'as: span'");
    return rl_read_flag(&column->inclusive, reader, inclusive);
}

static bool load_modulus(rl_column *column, const rl_reader *reader, const rl_entry *entry) {
    double modulus = 0;
    if (!entry || !rl_read_text(&column->wraps_at, reader, entry))
        return !entry;
    if (column->form != RL_FORM_COUNTER)
        return rl_reject(reader, entry->where, "'wraps_at' needs 'as: counter'");
    if (!rl_number_parse(&modulus, rl_slice_of(column->wraps_at)) || modulus <= 0)
        return rl_reject(reader, entry->value->where, "'wraps_at' is a positive number, not '%s'",
                         column->wraps_at);
    return true;
}

static bool load_units(rl_column *column, const rl_dictionary *dictionary, const rl_reader *reader,
                       const rl_entry *entry) {
    const rl_dimension *dimension = column->dimension;
    column->units = dimension->units;
    column->unit = dimension->unit;
    if (!entry || !rl_read_text(&column->units, reader, entry))
        return !entry;
    if (rl_is_key(dimension))
        return rl_reject(reader, entry->where, "%s is a %s, and has no units", dimension->name,
                         rl_kind_names[dimension->kind]);
    if (rl_is_measure(dimension))
        return rl_passes(reader, entry->value->where,
                         rl_dimension_unit(&column->unit, dictionary, dimension, column->units,
                                           reader->err) == RL_OK);
    rl_epoch_unit unit;
    return rl_epoch_unit_parse(&unit, column->units) ||
           rl_reject(reader, entry->value->where, "a time's unit is s, ms, us or ns, not '%s'",
                     column->units);
}

static int by_dimension(const void *a, const void *b) {
    return strcmp(((const rl_binding *)a)->dimension, ((const rl_binding *)b)->dimension);
}

static bool load_bindings(rl_column *column, const rl_dictionary *dictionary,
                          const rl_reader *reader, const rl_entry *at) {
    if (!at || !rl_read_map(reader, at->value, "'at'", NULL))
        return !at;
    if (column->is_domain || column->form == RL_FORM_LIST)
        return rl_reject(reader, at->where, "'at' is for a column that holds one value");
    RL_EACH (entry, at->value->entries) {
        const rl_dimension *key = rl_dictionary_need(dictionary, entry->key, reader->err);
        rl_binding binding = {.dimension = entry->key};
        if (!rl_passes(reader, entry->where, key != NULL) ||
            !rl_read_text(&binding.member, reader, entry))
            return false;
        if (!rl_is_key(key) || key == column->dimension)
            return rl_reject(reader, entry->where, "'at' takes another place or label, not %s",
                             key->name);
        RL_PUSH(reader->arena, &column->at, binding);
    }
    if (column->at.count)
        qsort(column->at.items, column->at.count, sizeof(rl_binding), by_dimension);
    return true;
}

bool rl_load_column(rl_dataset *dataset, const rl_dictionary *dictionary, const rl_reader *reader,
                    rl_entry entry) {
    const rl_node *node = entry.value;
    rl_column column = {.name = entry.key, .where = entry.where};
    if (!rl_read_map(reader, node, "a column", column_keys) ||
        !load_dimension(&column, dictionary, reader, node) || !load_form(&column, reader, node) ||
        !load_modulus(&column, reader, rl_node_get(node, "wraps_at")) ||
        !load_units(&column, dictionary, reader, rl_node_get(node, "units")) ||
        !load_bindings(&column, dictionary, reader, rl_node_get(node, "at")))
        return false;
    RL_PUSH(reader->arena, &dataset->columns, column);
    return true;
}
