/* Datasets: how they lie in time, and whether their columns agree. */
#include "catalog/sections.h"

#include "base/ascii.h"

#include <string.h>

const rl_dataset *rl_catalog_dataset(const rl_catalog *catalog, const char *name) {
    RL_EACH (dataset, catalog->datasets)
        if (rl_equal((*dataset)->name, name))
            return *dataset;
    return NULL;
}

const rl_column *rl_dataset_time(const rl_dataset *dataset, rl_form form) {
    RL_EACH (column, dataset->columns)
        if (column->dimension->kind == RL_KIND_TIME && column->form == form)
            return column;
    return NULL;
}

const rl_column *rl_dataset_column(const rl_dataset *dataset, const rl_dimension *dimension) {
    RL_EACH (column, dataset->columns)
        if (column->dimension == dimension && !column->at.count)
            return column;
    return NULL;
}

const rl_column *rl_dataset_naming(const rl_dataset *dataset) {
    RL_EACH (column, dataset->columns)
        if (column->dimension->names && dataset->timing == RL_EVENTS &&
            column->form == RL_FORM_PLAIN && !column->at.count)
            return column;
    return NULL;
}

static bool is_given(const rl_catalog *catalog, const rl_dimension *dimension) {
    RL_EACH (dataset, catalog->datasets)
        RL_EACH (column, (*dataset)->columns)
            if (column->dimension == dimension && !rl_dataset_naming(*dataset))
                return true;
    return false;
}

void rl_trust_namings(rl_catalog *catalog) {
    RL_EACH (dataset, catalog->datasets) {
        const rl_column *naming = rl_dataset_naming(*dataset);
        if (!naming || rl_dataset_column(*dataset, naming->dimension->names) ||
            is_given(catalog, naming->dimension->names))
            continue;
        rl_column named = *naming;
        named.dimension = naming->dimension->names;
        RL_PUSH(&catalog->arena, &((rl_dataset *)*dataset)->columns, named);
    }
}

static bool load_clock(rl_dataset *dataset, const rl_reader *reader, const rl_node *node) {
    const rl_entry *timezone = rl_node_get(node, "timezone");
    const rl_entry *interval = rl_node_get(node, "interval");
    const char *duration = NULL;
    const rl_zone *zone = NULL;
    if (!rl_read_text(&dataset->timezone, reader, timezone) ||
        !rl_read_text(&duration, reader, interval))
        return false;
    if (interval && !(rl_duration_parse(&dataset->interval_us, duration) && dataset->interval_us)) {
        rl_reject(reader, interval->value->where, "'%s' is not an interval", duration);
        rl_error_hint(reader->err, "write it as 10s, 5m or 1h");
        return false;
    }
    const rl_entry *offset = rl_node_get(node, "clock_offset");
    if (offset && (!rl_read_text(&duration, reader, offset) ||
                   !rl_offset_parse(&dataset->clock_offset_us, duration))) {
        rl_reject(reader, offset->value->where,
                  "'clock_offset' is a duration to add, such as -5h or +90s");
        return false;
    }
    return !timezone ||
           rl_passes(reader, timezone->value->where,
                     rl_zone_load(&zone, reader->arena, dataset->timezone, reader->err) == RL_OK);
}

char *rl_plain_name(rl_arena *arena, const char *text) {
    char *name = rl_copy(arena, rl_slice_of(text));
    for (char *c = name; *c; c++)
        if (!rl_is_letter(*c) && !rl_is_digit(*c))
            *c = '_';
    return name;
}

const char *rl_further_table_name(rl_arena *arena, const char *head, const char *table) {
    return rl_format(arena, "%s%s%s", head, *table ? "_" : "", rl_plain_name(arena, table));
}

rl_dataset *rl_dataset_begin(rl_catalog *catalog, const rl_reader *reader, const rl_entry *entry) {
    const rl_dataset *other = rl_catalog_dataset(catalog, entry->key);
    if (other) {
        rl_reject(reader, entry->where, "a dataset named '%s' is already declared at %s:%d",
                  entry->key, other->where.file, other->where.line);
        return NULL;
    }
    if (!entry->key[0] || strpbrk(entry->key, ",:=<>!~()")) {
        rl_reject(reader, entry->where, "'%s' cannot name a dataset", entry->key);
        rl_error_hint(reader->err,
                      "a question could not spell a name with any of , : = < > ! ~ ( )");
        return NULL;
    }
    rl_dataset *dataset = RL_NEW(reader->arena, rl_dataset);
    *dataset =
        (rl_dataset){.name = entry->key, .index = catalog->datasets.count, .where = entry->where};
    RL_PUSH(reader->arena, &catalog->datasets, dataset);
    return load_clock(dataset, reader, entry->value) ? dataset : NULL;
}

static bool same_bindings(rl_bindings a, rl_bindings b) {
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!rl_equal(a.items[i].member, b.items[i].member) ||
            !rl_equal(a.items[i].dimension, b.items[i].dimension))
            return false;
    return a.count == b.count;
}

static bool binds(const rl_column *column, const rl_dimension *dimension) {
    RL_EACH (binding, column->at)
        if (rl_equal(binding->dimension, dimension->name))
            return true;
    return false;
}

/* Whether one dataset can have both. */
static bool columns_agree(const rl_reader *reader, const rl_column *first,
                          const rl_column *second) {
    if (first->dimension != second->dimension) {
        const rl_column *bound = binds(second, first->dimension) ? first : second;
        const rl_column *wide = bound == first ? second : first;
        return !rl_is_key(bound->dimension) || !binds(wide, bound->dimension) ||
               rl_reject(reader, wide->where, "'at' binds %s, which column '%s' already gives",
                         bound->dimension->name, bound->name);
    }
    if (first->dimension->kind == RL_KIND_TIME ? first->form != second->form
                                               : !same_bindings(first->at, second->at))
        return true;
    rl_reject(reader, second->where, "columns '%s' and '%s' both give %s", first->name,
              second->name, first->dimension->name);
    if (rl_is_measure(first->dimension))
        rl_error_hint(reader->err, "tell them apart with 'at:', as in 'at: {socket: 1}'");
    return false;
}

bool rl_keep_last_column(rl_dataset *dataset, rl_arena *arena) {
    const rl_column *last = &dataset->columns.items[dataset->columns.count - 1];
    for (const rl_column *column = dataset->columns.items; column != last; column++)
        if (!columns_agree(&(rl_reader){.arena = arena}, column, last)) {
            dataset->columns.count--;
            return false;
        }
    return true;
}

static bool find_timing(rl_dataset *dataset, const rl_reader *reader) {
    const rl_column *instant = rl_dataset_time(dataset, RL_FORM_PLAIN);
    const rl_column *start = rl_dataset_time(dataset, RL_FORM_START);
    const rl_column *end = rl_dataset_time(dataset, RL_FORM_END);
    const rl_column *span = rl_dataset_time(dataset, RL_FORM_SPAN);
    const rl_column *submit = rl_dataset_time(dataset, RL_FORM_SUBMIT);
    if (!start != !end)
        return rl_reject(reader, start ? start->where : end->where,
                         "a span needs both 'as: start' and 'as: end'");
    if ((instant != NULL) + (start != NULL) + (span != NULL) > 1)
        return rl_reject(reader, instant ? instant->where : span->where,
                         "dataset '%s' can have one time or one span, not both", dataset->name);
    if (submit && !start && !span)
        return rl_reject(reader, submit->where, "'as: submit' needs a span");
    dataset->timing = instant ? RL_SAMPLES : start || span ? RL_SPANS : RL_TIMELESS;
    return true;
}

bool rl_dataset_finish(rl_dataset *dataset, const rl_reader *reader, const rl_entry *entry) {
    if (!dataset->columns.count)
        return rl_reject(reader, entry->where, "'%s' describes no columns", dataset->name);
    RL_EACH (second, dataset->columns)
        for (const rl_column *first = dataset->columns.items; first != second; first++)
            if (!columns_agree(reader, first, second))
                return false;

    const rl_entry *events = rl_node_get(entry->value, "events");
    bool is_events = false;
    if (!find_timing(dataset, reader) || !rl_read_flag(&is_events, reader, events))
        return false;
    if (is_events && dataset->timing == RL_TIMELESS)
        return rl_reject(reader, events->where, "'events' needs a time column");
    if (is_events && dataset->timing == RL_SAMPLES)
        dataset->timing = RL_EVENTS;
    RL_EACH (column, dataset->columns)
        if (column->form == RL_FORM_COUNTER && dataset->timing != RL_SAMPLES)
            return rl_reject(reader, column->where,
                             "a counter needs a dataset of samples, with one time column");
    return true;
}
