/* The catalog as the search sees it: tables, indexed by what they hold. */
#include "plan/search/internal.h"

/* Far above what any real catalog needs: a search that spends this has run for about a second. */
enum { MOST_EFFORT = 20000000 };

bool rl_search_spend(rl_search *search, size_t effort) {
    search->effort += effort;
    return search->effort < MOST_EFFORT;
}

size_t rl_shape_bucket(const rl_shape *shape) {
    uint64_t hash = shape->timing;
    for (size_t i = 0; i < RL_COUNT_OF(shape->keys.words); i++)
        hash = (hash ^ shape->keys.words[i] ^ (shape->domains.words[i] << 1)) *
               UINT64_C(0x9E3779B97F4A7C15);
    return (hash >> 40) % RL_SHAPE_BUCKETS;
}

const rl_shape *rl_shape_intern(rl_search *search, rl_shape shape) {
    size_t bucket = rl_shape_bucket(&shape);
    RL_EACH (each, search->shapes[bucket]) {
        const rl_shape *known = *each;
        if (known->timing == shape.timing && rl_keyset_equal(&known->keys, &shape.keys) &&
            rl_keyset_equal(&known->domains, &shape.domains) &&
            rl_keyset_equal(&known->lists, &shape.lists))
            return known;
    }
    rl_shape *copy = RL_NEW(search->arena, rl_shape);
    *copy = shape;
    RL_PUSH(search->arena, &search->shapes[bucket], copy);
    return copy;
}

const rl_shape *rl_shape_as(rl_search *search, const rl_shape *shape, rl_timing timing) {
    return rl_shape_intern(search, (rl_shape){shape->domains, shape->domains,
                                              rl_keyset_and(shape->lists, shape->domains), timing});
}

static const rl_table *plain_table(rl_search *search, const rl_dataset *dataset,
                                   const rl_keyset *defaulted) {
    rl_shape shape = {.timing = dataset->timing};
    RL_EACH (column, dataset->columns) {
        if (column->at.count)
            continue;
        rl_keyset_add(&shape.keys, column->dimension);
        if (column->is_domain)
            rl_keyset_add(&shape.domains, column->dimension);
        if (column->form == RL_FORM_LIST)
            rl_keyset_add(&shape.lists, column->dimension);
    }
    rl_keyset given = rl_plain_keys(&shape);
    RL_EACH_MEMBER (label, *defaulted, search->dictionary)
        if (rl_keyset_has(&given, label->defaults_to))
            rl_keyset_add(&shape.keys, label);

    rl_table *table = RL_NEW(search->arena, rl_table);
    *table = (rl_table){.dataset = dataset, .shape = rl_shape_intern(search, shape)};
    return table;
}

static const rl_shape *shape_with(rl_search *search, rl_holder holder) {
    const rl_shape *plain = search->plain[holder.dataset->index]->shape;
    if (!holder.column->at.count)
        return plain;
    rl_shape shape = *plain;
    RL_EACH (binding, holder.column->at)
        rl_keyset_add(&shape.domains, rl_dictionary_find(search->dictionary, binding->dimension));
    shape.keys = rl_keyset_or(shape.keys, shape.domains);
    rl_keyset_add(&shape.keys, holder.column->dimension);
    return rl_shape_intern(search, shape);
}

/* One table for each dataset's columns of `dimension` that are bound to the same domains. */
static void add_value_tables(rl_tables *out, rl_search *search, const rl_dimension *dimension,
                             bool only_wide) {
    size_t first_of_dataset = out->count;
    RL_EACH (holder, search->holders[dimension->index]) {
        if (only_wide && !holder->column->at.count)
            continue;
        const rl_shape *shape = shape_with(search, *holder);
        if (first_of_dataset < out->count &&
            out->items[first_of_dataset]->dataset != holder->dataset)
            first_of_dataset = out->count;
        rl_table *table = NULL;
        for (size_t i = first_of_dataset; i < out->count && !table; i++)
            if (out->items[i]->shape == shape &&
                out->items[i]->columns.items[0]->form == holder->column->form)
                table = (rl_table *)out->items[i];
        if (!table) {
            table = RL_NEW(search->arena, rl_table);
            *table = (rl_table){.dataset = holder->dataset, .shape = shape};
            RL_PUSH(search->arena, out, table);
        }
        RL_PUSH(search->arena, &table->columns, holder->column);
    }
}

rl_tables rl_tables_holding(rl_search *search, const rl_dimension *dimension) {
    rl_tables tables = {0};
    if (rl_is_measure(dimension)) {
        add_value_tables(&tables, search, dimension, false);
        return tables;
    }
    RL_EACH (dataset, search->datasets) {
        const rl_table *plain = search->plain[(*dataset)->index];
        if (rl_is_key(dimension) ? rl_keyset_has(&plain->shape->keys, dimension)
                                 : plain->shape->timing != RL_TIMELESS)
            RL_PUSH(search->arena, &tables, plain);
    }
    /* A member may be named only by `at:`. */
    rl_tables wide = {0};
    RL_EACH (value, search->dictionary->all)
        add_value_tables(&wide, search, *value, true);
    RL_EACH (table, wide)
        if (rl_keyset_has(&(*table)->shape->keys, dimension) &&
            !rl_keyset_has(&search->plain[(*table)->dataset->index]->shape->keys, dimension))
            RL_PUSH(search->arena, &tables, *table);
    return tables;
}

/* A join to events by place and time would pass over the jobs that they name. */
static void add_link(rl_search *search, const rl_table *table) {
    if (rl_dataset_naming(table->dataset))
        return;
    RL_EACH (class, search->classes)
        if (class->shape == table->shape) {
            RL_PUSH(search->arena, &class->tables, table);
            return;
        }
    rl_link_class class = {.shape = table->shape};
    RL_PUSH(search->arena, &class.tables, table);
    RL_PUSH(search->arena, &search->classes, class);
}

rl_search *rl_search_over(const rl_search *model, rl_datasets datasets, bool is_lenient) {
    rl_arena *arena = model->arena;
    const rl_dictionary *dictionary = &model->catalog->dictionary;
    rl_search *search = RL_NEW(arena, rl_search);
    search->arena = arena;
    search->catalog = model->catalog;
    search->dictionary = dictionary;
    search->datasets = datasets;
    search->inputs = model->inputs;
    search->is_restricted = model->is_restricted;
    search->is_lenient = is_lenient;
    search->plain = RL_NEW_ARRAY(arena, const rl_table *, model->catalog->datasets.count);
    search->holders = rl_arena_alloc(arena, dictionary->all.count, sizeof *search->holders);
    search->ways = RL_NEW_ARRAY(arena, rl_way_memo *, dictionary->all.count);
    search->distances = RL_NEW_ARRAY(arena, const uint8_t *, dictionary->keys.count);

    RL_EACH (dataset, datasets)
        RL_EACH (column, (*dataset)->columns)
            RL_PUSH(arena, &search->holders[column->dimension->index],
                    (rl_holder){*dataset, column});
    rl_keyset defaulted = {0};
    RL_EACH (key, dictionary->keys)
        if ((*key)->defaults_to && (is_lenient || !search->holders[(*key)->index].count))
            rl_keyset_add(&defaulted, *key);
    RL_EACH (dataset, datasets) {
        search->plain[(*dataset)->index] = plain_table(search, *dataset, &defaulted);
        add_link(search, search->plain[(*dataset)->index]);
    }
    /* A measure's `at:` affects that column only, so it links nothing. A label's does. */
    rl_tables labels = {0};
    RL_EACH (key, dictionary->keys)
        add_value_tables(&labels, search, *key, true);
    RL_EACH (table, labels)
        add_link(search, *table);
    return search;
}

const rl_dataset *rl_search_holdings(const rl_search *search, const rl_table *link,
                                     const rl_dimension *holder) {
    if (rl_dataset_column(link->dataset, holder->shares_by))
        return link->dataset;
    RL_EACH (held, search->holders[holder->shares_by->index]) {
        const rl_shape *shape = search->plain[held->dataset->index]->shape;
        if (!held->column->at.count && !rl_shape_is_sampled(shape) &&
            rl_keyset_has(&shape->domains, holder) &&
            rl_keyset_covers(&link->shape->keys, &shape->domains))
            return held->dataset;
    }
    return NULL;
}

rl_tables rl_tables_of_spans(rl_search *search, const rl_shape *records) {
    rl_tables tables = {0};
    RL_EACH (class, search->classes) {
        rl_keyset labels =
            rl_keyset_only(search->dictionary, rl_plain_domains(class->shape), RL_KIND_LABEL);
        if (class->shape->timing == RL_SPANS && !rl_keyset_is_empty(&labels) &&
            rl_keyset_covers(&records->domains, &labels))
            RL_EACH (table, class->tables)
                RL_PUSH(search->arena, &tables, *table);
    }
    return tables;
}
