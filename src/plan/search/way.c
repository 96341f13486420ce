/* The backward search: every way to a quantity, from what is stored and from the ways to whatever
 * the dictionary says that it can be derived from. Each quantity is worked out once. */
#include "plan/search/internal.h"

#include <assert.h>

/* An amount and its gauge each derive from the other's DIRECT ways, so neither needs itself. */
enum { DIRECT, ANY, RATE };

static rl_ways memoised(rl_search *search, rl_quantity quantity, int form);

const rl_way *rl_way_keep(rl_search *search, rl_way way) {
    rl_way *kept = RL_NEW(search->arena, rl_way);
    *kept = way;
    /* A list of nodes says where a job ran, not where its measure was taken. */
    const rl_dimension *place = rl_keyset_finest(search->dictionary, rl_plain_domains(way.shape));
    kept->cost.coarseness =
        place && rl_is_measure(way.quantity.dimension) ? -rl_depth(place) - 1 : 0;
    return kept;
}

static rl_way from_table(rl_search *search, rl_way_kind kind, rl_quantity quantity,
                         const rl_table *table) {
    return (rl_way){
        kind, quantity,      table->shape, table->dataset, rl_cost_of(search, table->dataset),
        1,    .table = table};
}

static rl_way derived(rl_way_kind kind, rl_quantity quantity, const rl_way *from,
                      const rl_shape *shape) {
    rl_way way = {kind, quantity, shape, from->origin, from->cost, from->size + 1, .from = from};
    way.cost.derivations++;
    return way;
}

static bool is_allowed(rl_quantity quantity, const rl_dataset *dataset) {
    return !quantity.dataset || quantity.dataset == dataset;
}

static void add_stored(rl_ways *out, rl_search *search, rl_quantity quantity) {
    rl_tables tables = rl_tables_holding(search, quantity.dimension);
    /* count(DATASET) is asked as that dataset's time, whether it has any or not. */
    if (quantity.dimension->kind == RL_KIND_TIME && quantity.dataset &&
        search->plain[quantity.dataset->index])
        tables = (rl_tables){&search->plain[quantity.dataset->index], 1};
    RL_EACH (table, tables) {
        if (!is_allowed(quantity, (*table)->dataset))
            continue;
        rl_way way = from_table(search, RL_WAY_STORED, quantity, *table);
        if (rl_is_measure(quantity.dimension) &&
            (*table)->columns.items[0]->form == RL_FORM_COUNTER) {
            way.kind = RL_WAY_INCREASE;
            way.shape = rl_shape_as(search, way.shape, RL_STEPS);
        }
        RL_PUSH(search->arena, out, rl_way_keep(search, way));
    }
}

/* The span of something else, such as a reservation, serves only if there is no better. */
static void add_span_way(rl_ways *out, rl_search *search, rl_way way, const rl_dimension *owner) {
    way.cost.derivations += !rl_keyset_has(&way.shape->keys, owner);
    if (way.shape->timing == RL_SPANS)
        RL_PUSH(search->arena, out, rl_way_keep(search, way));
}

/* What is held stands in one table, and the spans in another. */
static void add_held_elsewhere(rl_ways *out, rl_search *search, rl_quantity quantity,
                               const rl_way *held) {
    rl_tables spans = rl_tables_of_spans(search, held->shape);
    RL_EACH (table, spans) {
        rl_keyset plain = rl_plain_keys((*table)->shape);
        rl_way way = derived(RL_WAY_SPAN, quantity, held, (*table)->shape);
        way.table = *table;
        way.origin = (*table)->dataset;
        way.cost.datasets = rl_datasets_with(search->arena, way.cost.datasets,
                                             rl_cost_of(search, way.origin).datasets);
        rl_keyset labels = rl_keyset_only(search->dictionary, held->shape->domains, RL_KIND_LABEL);
        if (rl_keyset_covers(&plain, &labels))
            RL_PUSH(search->arena, out, rl_way_keep(search, way));
    }
}

static void add_supplied_by_spans(rl_ways *out, rl_search *search, rl_quantity quantity) {
    const rl_dimension *dimension = quantity.dimension;
    const rl_dimension *owner = dimension->length_of ? dimension->length_of : dimension->wait_of;
    if (!owner)
        return;
    if (dimension->times && rl_is_measure(dimension->times)) {
        rl_ways held =
            memoised(search, (rl_quantity){dimension->times, quantity.dataset, false}, ANY);
        RL_EACH (from, held) {
            add_span_way(out, search, derived(RL_WAY_SPAN, quantity, *from, (*from)->shape), owner);
            if ((*from)->shape->timing == RL_TIMELESS)
                add_held_elsewhere(out, search, quantity, *from);
        }
        return;
    }
    RL_EACH (dataset, search->datasets) {
        const rl_table *table = search->plain[(*dataset)->index];
        if (!is_allowed(quantity, *dataset) ||
            (dimension->wait_of && !rl_dataset_time(*dataset, RL_FORM_SUBMIT)) ||
            (dimension->times && !rl_keyset_has(&table->shape->keys, dimension->times)))
            continue;
        rl_way way = from_table(search, RL_WAY_SPAN, quantity, table);
        way.cost.derivations++;
        add_span_way(out, search, way, owner);
    }
}

/* A gauge is the rate only of a counter. Asked for by name, any amount in time has one. */
static void add_rates(rl_ways *out, rl_search *search, rl_quantity quantity,
                      const rl_dimension *amount) {
    rl_ways amounts = memoised(search, (rl_quantity){amount, quantity.dataset, false}, DIRECT);
    RL_EACH (from, amounts) {
        const rl_shape *shape = (*from)->shape;
        if (shape->timing != RL_STEPS &&
            !(quantity.is_rate && (shape->timing == RL_SAMPLES || shape->timing == RL_SPANS)))
            continue;
        rl_way way =
            derived(RL_WAY_RATE, quantity, *from,
                    shape->timing == RL_SPANS ? shape : rl_shape_as(search, shape, RL_SAMPLES));
        /* A job's mean rate is a last resort. */
        way.cost.derivations += shape->timing == RL_SPANS ? 2 : 0;
        RL_PUSH(search->arena, out, rl_way_keep(search, way));
    }
}

static void add_from_gauges(rl_ways *out, rl_search *search, rl_quantity quantity) {
    if (quantity.dimension->kind != RL_KIND_AMOUNT)
        return;
    RL_EACH (gauge, search->dictionary->all) {
        if ((*gauge)->rate_of != quantity.dimension)
            continue;
        rl_ways levels = memoised(search, (rl_quantity){*gauge, quantity.dataset, false}, DIRECT);
        RL_EACH (from, levels) {
            if ((*from)->shape->timing != RL_SAMPLES)
                continue;
            rl_way way = quantity.is_rate ? derived(RL_WAY_SAME, quantity, *from, (*from)->shape)
                                          : derived(RL_WAY_INTEGRAL, quantity, *from,
                                                    rl_shape_as(search, (*from)->shape, RL_STEPS));
            /* rate(X) means X's own counter, where there is one. */
            way.cost.derivations += quantity.is_rate;
            RL_PUSH(search->arena, out, rl_way_keep(search, way));
        }
    }
}

static rl_ways work_out(rl_search *search, rl_quantity quantity, int form) {
    rl_ways ways = {0};
    if (form == DIRECT) {
        add_stored(&ways, search, quantity);
        add_supplied_by_spans(&ways, search, quantity);
        if (quantity.dimension->rule)
            rl_add_rule_ways(&ways, search, quantity);
        return ways;
    }
    rl_ways direct = form == ANY ? memoised(search, quantity, DIRECT) : (rl_ways){0};
    RL_EACH (way, direct)
        RL_PUSH(search->arena, &ways, *way);
    const rl_dimension *amount = form == RATE ? quantity.dimension : quantity.dimension->rate_of;
    if (amount)
        add_rates(&ways, search, quantity, amount);
    add_from_gauges(&ways, search, quantity);
    return ways;
}

static rl_ways memoised(rl_search *search, rl_quantity quantity, int form) {
    rl_way_memo **list = &search->ways[quantity.dimension->index];
    for (const rl_way_memo *memo = *list; memo; memo = memo->next)
        if (memo->form == form && memo->dataset == quantity.dataset) {
            search->open_hits += memo->is_open;
            return memo->ways;
        }
    if (!rl_search_spend(search, 1))
        return (rl_ways){0};

    rl_way_memo *memo = RL_NEW(search->arena, rl_way_memo);
    *memo = (rl_way_memo){quantity.dataset, form, true, .next = *list};
    *list = memo;
    size_t hits_before = search->open_hits;
    rl_ways ways = work_out(search, quantity, form);
    memo->ways = ways;
    memo->is_open = false;
    /* What was found while one of its own needs was still open may be incomplete: forget it. */
    if (search->open_hits != hits_before)
        memo->form = -1;
    return ways;
}

rl_ways rl_ways_to(rl_search *search, rl_quantity quantity) {
    return memoised(search, quantity, quantity.is_rate ? RATE : ANY);
}

const char *rl_way_words(rl_arena *arena, const rl_way *way) {
    const rl_dimension *dimension = way->quantity.dimension;
    const char *source = way->from ? rl_quantity_name(arena, way->from->quantity) : NULL;
    assert(way->from ||
           (way->kind != RL_WAY_RATE && way->kind != RL_WAY_INTEGRAL && way->kind != RL_WAY_SAME));
    switch (way->kind) {
    case RL_WAY_INCREASE:
        return rl_format(arena, "the counter in %s", way->origin->name);
    case RL_WAY_SPAN:
        return rl_format(arena, "the spans of %s", way->origin->name);
    case RL_WAY_RATE:
    case RL_WAY_INTEGRAL:
        return rl_format(arena, "the %s of %s from %s",
                         way->kind == RL_WAY_RATE ? "rate" : "integral", source,
                         rl_way_words(arena, way->from));
    case RL_WAY_SAME:
        return rl_format(arena, "%s from %s", source, rl_way_words(arena, way->from));
    case RL_WAY_RULE: {
        rl_strings origins = {0};
        rl_strings_add(arena, &origins, way->origin->name);
        RL_EACH (operand, way->operands)
            rl_strings_add(arena, &origins, operand->way->origin->name);
        return rl_format(arena, "the rule %s on %s", dimension->rule->text,
                         rl_join_words(arena, origins, "and"));
    }
    default:
        return way->origin->name;
    }
}
