/* The ways that a formula gives: a way for each operand, one of them to supply the rows, and the
 * others attached to those. */
#include "plan/search/internal.h"

enum { LARGEST_WAY = 400, EFFORT_PER_WAY = 200 };

/* The shape by which a way joins other rows: a series is read as a curve, without its labels. */
static const rl_shape *joining_shape(rl_search *search, const rl_way *way) {
    return rl_shape_is_sampled(way->shape) ? rl_shape_as(search, way->shape, way->shape->timing)
                                           : way->shape;
}

rl_keyset rl_summed_beside(const rl_way *way, const rl_shape *other) {
    bool adds_up = way->quantity.is_rate || way->quantity.dimension->kind == RL_KIND_ALLOCATION;
    if (!adds_up || !rl_shape_is_sampled(other) || rl_keyset_is_empty(&other->domains))
        return (rl_keyset){0};
    return rl_keyset_minus(way->shape->domains, other->domains);
}

rl_cost rl_cost_attached(rl_search *search, rl_cost cost, const rl_dataset *origin,
                         const rl_attachment *attachment) {
    const rl_way *way = attachment->way;
    cost = rl_cost_after(search, cost, &attachment->route);
    cost.datasets = rl_datasets_with(search->arena, cost.datasets, way->cost.datasets);
    cost.interpolations +=
        way->cost.interpolations + (rl_shape_is_sampled(way->shape) && way->origin != origin);
    return cost;
}

static bool can_join(rl_keyset *on, const rl_search *search, const rl_shape *rows,
                     const rl_shape *operand) {
    /* A table of one row, such as a price, holds everywhere. */
    bool is_constant = operand->timing == RL_TIMELESS && rl_keyset_is_empty(&operand->domains);
    return rl_shape_joins(on, search->dictionary, rows, operand) || is_constant;
}

rl_attachments rl_attach(rl_search *search, const rl_shape *rows, const rl_dataset *origin,
                         rl_datasets used, const rl_way *way, rl_keyset summed) {
    const rl_shape *operand = joining_shape(search, way);
    rl_attachment attachment = {.way = way, .route.shape = rows, .summed = summed};
    rl_attachments best = {0};
    attachment.same_row = way->origin == origin && !origin->is_sparse &&
                          !rl_shape_is_sampled(rows) && !rl_shape_is_sampled(operand);
    if (can_join(&attachment.on, search, rows, operand) || attachment.same_row) {
        RL_PUSH(search->arena, &best, attachment);
        return best;
    }

    rl_cost least = {0};
    rl_keyset beyond = rl_keyset_minus(operand->keys, rows->keys);
    RL_EACH_MEMBER (key, beyond, search->dictionary) {
        rl_routes routes = rl_routes_to(search, rows, rl_keyset_of(key), used);
        RL_EACH (route, routes) {
            attachment.route = *route;
            if (!can_join(&attachment.on, search, route->shape, operand))
                continue;
            rl_cost cost = rl_cost_after(search, (rl_cost){.datasets = used}, route);
            int order = best.count ? rl_cost_compare(&cost, &least) : -1;
            if (order < 0) {
                best = (rl_attachments){0};
                least = cost;
            }
            if (order < 0 || (order == 0 && best.count < RL_TIES_KEPT &&
                              !rl_datasets_equal(cost.datasets, least.datasets)))
                RL_PUSH(search->arena, &best, attachment);
        }
    }
    return best;
}

static const rl_way *bind(rl_search *search, const rl_way *from, rl_bindings bindings) {
    rl_keyset bound = {0};
    RL_EACH (binding, bindings)
        rl_keyset_add(&bound, rl_dictionary_find(search->dictionary, binding->dimension));
    const rl_shape *shape = from->shape;
    if (!rl_keyset_covers(&shape->keys, &bound))
        return NULL;
    rl_shape rest = {rl_keyset_minus(shape->domains, bound), rl_keyset_minus(shape->keys, bound),
                     rl_keyset_minus(shape->lists, bound), shape->timing};
    return rl_way_keep(search, (rl_way){RL_WAY_BOUND, from->quantity, rl_shape_intern(search, rest),
                                        from->origin, from->cost, from->size + 1, .from = from,
                                        .bindings = bindings});
}

rl_ways rl_operand_ways(rl_search *search, const rl_operand *operand, const rl_dataset *preferred) {
    rl_quantity quantity = {rl_dictionary_find(search->dictionary, operand->name), preferred,
                            operand->is_rate};
    rl_ways found = rl_ways_to(search, quantity);
    rl_ways ways = {0};
    RL_EACH (way, found) {
        const rl_way *bound =
            operand->bindings.count ? bind(search, *way, operand->bindings) : *way;
        if (bound)
            RL_PUSH(search->arena, &ways, bound);
    }
    return ways.count || !preferred ? ways : rl_operand_ways(search, operand, NULL);
}

typedef struct combination {
    rl_search *search;
    rl_quantity quantity;
    size_t count;
    rl_ways options[RL_MAX_OPERANDS];
    rl_ways cheapest[RL_MAX_OPERANDS]; /* a few of the options of each shape */
    const rl_way *picked[RL_MAX_OPERANDS];
    rl_keyset summed[RL_MAX_OPERANDS];
    size_t order[RL_MAX_OPERANDS], order_count; /* in which to attach them */
    rl_ways *out;
} combination;

/* How well an operand would supply the rows. An amount must, if the rule gives one, or it could not
 * be conserved. Otherwise it is the first that is sampled and not summed. */
static int claim_to_drive(const combination *c, size_t index) {
    const rl_way *way = c->picked[index];
    bool carries_amount =
        c->quantity.dimension->kind == RL_KIND_AMOUNT && rl_quantity_is_amount(way->quantity);
    if (rl_shape_is_sampled(way->shape))
        return carries_amount ? 6 : rl_keyset_is_empty(&c->summed[index]) ? 5 : 4;
    return 2 * (way->shape->timing == RL_SPANS) +
           (rl_quantity_adds(c->quantity) && rl_quantity_adds(way->quantity));
}

/* A job's amount would be repeated at every sample, or at every step. */
static bool repeats_an_amount(const combination *c, const rl_way *driver) {
    bool gives_amount = c->quantity.dimension->kind == RL_KIND_AMOUNT;
    for (size_t i = 0; i < c->count; i++) {
        const rl_shape *shape = c->picked[i]->shape;
        bool is_whole_job = !rl_shape_is_sampled(shape) && rl_shape_is_sampled(driver->shape);
        bool is_unlike = (shape->timing == RL_STEPS) != (driver->shape->timing == RL_STEPS);
        if (rl_quantity_is_amount(c->picked[i]->quantity) &&
            (gives_amount ? is_whole_job || is_unlike
                          : is_whole_job && rl_quantity_is_amount(driver->quantity)))
            return true;
    }
    return false;
}

static void finish(combination *c, rl_way way, rl_shape shape) {
    if (shape.timing == RL_STEPS && !rl_quantity_adds(c->quantity))
        shape.timing = RL_SAMPLES;
    way.shape = rl_shape_intern(c->search, shape);
    if (way.size <= LARGEST_WAY &&
        (!c->quantity.dataset || rl_datasets_has(way.cost.datasets, c->quantity.dataset)))
        RL_PUSH(c->search->arena, c->out, rl_way_keep(c->search, way));
}

static void attach_rest(combination *c, rl_way way, rl_shape shape, size_t position) {
    rl_search *search = c->search;
    if (position == c->order_count) {
        finish(c, way, shape);
        return;
    }
    size_t index = c->order[position];
    const rl_way *operand = c->picked[index];
    rl_attachments attachments = rl_attach(search, rl_shape_intern(search, shape), way.origin,
                                           way.cost.datasets, operand, c->summed[index]);
    RL_EACH (attachment, attachments) {
        rl_way next = way;
        next.operands = (rl_attachments){0};
        RL_EACH (earlier, way.operands)
            RL_PUSH(search->arena, &next.operands, *earlier);
        attachment->operand = index;
        RL_PUSH(search->arena, &next.operands, *attachment);
        next.cost = rl_cost_attached(search, way.cost, way.origin, attachment);
        next.cost.derivations += operand->cost.derivations;
        next.size += operand->size;

        /* A job's list of nodes adds rows only where it is joined on. */
        rl_keyset own = rl_shape_is_sampled(operand->shape) ? operand->shape->domains
                                                            : rl_plain_domains(operand->shape);
        rl_keyset opened = attachment->same_row ? (rl_keyset){0} : attachment->on;
        rl_keyset added = rl_keyset_minus(rl_keyset_or(own, rl_keyset_minus(opened, shape.keys)),
                                          c->summed[index]);
        rl_keyset unpacked = rl_keyset_and(shape.lists, opened);
        attach_rest(c, next,
                    (rl_shape){rl_keyset_or(shape.domains, rl_keyset_or(added, unpacked)),
                               rl_keyset_or(shape.keys, added),
                               rl_keyset_minus(shape.lists, unpacked), shape.timing},
                    position + 1);
    }
}

static void assemble(combination *c) {
    size_t driver = 0;
    for (size_t i = 0; i < c->count; i++) {
        c->summed[i] = (rl_keyset){0};
        for (size_t j = 0; j < c->count; j++)
            c->summed[i] =
                rl_keyset_or(c->summed[i], rl_summed_beside(c->picked[i], c->picked[j]->shape));
        driver = claim_to_drive(c, i) > claim_to_drive(c, driver) ? i : driver;
    }
    const rl_way *from = c->picked[driver];
    if (repeats_an_amount(c, from))
        return;

    /* Steps meet steps before anything cuts them or makes them instants. */
    bool gives_only_times = !rl_keyset_is_empty(&c->summed[driver]);
    c->order_count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < c->count; i++)
            if ((i != driver || gives_only_times) &&
                (c->picked[i]->shape->timing == RL_STEPS) == !pass)
                c->order[c->order_count++] = i;

    rl_shape shape = *joining_shape(c->search, from);
    shape = (rl_shape){rl_keyset_minus(shape.domains, c->summed[driver]),
                       rl_keyset_minus(shape.keys, c->summed[driver]),
                       rl_keyset_minus(shape.lists, c->summed[driver]), shape.timing};
    rl_way way = {RL_WAY_RULE,  c->quantity,      NULL,
                  from->origin, from->cost,       from->size + 1,
                  .from = from, .driver = driver, .driver_summed = c->summed[driver]};
    way.cost.derivations++;
    attach_rest(c, way, shape, 0);
}

/* Ways of one shape join alike, so only the cheapest few can be part of the best plan. */
static rl_ways cheapest_of_each_shape(rl_arena *arena, rl_ways ways) {
    rl_ways kept = {0};
    RL_EACH (way, ways) {
        size_t as_good = 0;
        for (const rl_way **other = ways.items;
             other != ways.items + ways.count && as_good < RL_TIES_KEPT; other++) {
            int order = (*other)->shape == (*way)->shape
                            ? rl_cost_compare(&(*other)->cost, &(*way)->cost)
                            : 1;
            as_good += order < 0 || (order == 0 && other < way);
        }
        if (as_good < RL_TIES_KEPT)
            RL_PUSH(arena, &kept, *way);
    }
    return kept;
}

static bool adds_no_dataset(const rl_way *way, rl_datasets used) {
    RL_EACH (dataset, way->cost.datasets)
        if (!rl_datasets_has(used, *dataset))
            return false;
    return true;
}

static void pick(combination *c, size_t index, rl_datasets used) {
    if (!rl_search_spend(c->search, EFFORT_PER_WAY))
        return;
    if (index == c->count) {
        assemble(c);
        return;
    }
    /* If an operand can be had as directly as ever from the datasets already in use, no other
     * dataset can do better. This keeps many like datasets from being tried in every pairing. */
    int fewest = LARGEST_WAY;
    RL_EACH (way, c->cheapest[index])
        fewest = (*way)->cost.derivations < fewest ? (*way)->cost.derivations : fewest;
    rl_ways at_hand = {0};
    RL_EACH (way, c->options[index])
        if (index == 0 || ((*way)->cost.derivations == fewest && adds_no_dataset(*way, used)))
            RL_PUSH(c->search->arena, &at_hand, *way);
    rl_ways ways = at_hand.count ? at_hand : c->cheapest[index];
    RL_EACH (way, ways) {
        c->picked[index] = *way;
        pick(c, index + 1, rl_datasets_with(c->search->arena, used, (*way)->cost.datasets));
    }
}

void rl_add_rule_ways(rl_ways *out, rl_search *search, rl_quantity quantity) {
    const rl_formula *formula = &quantity.dimension->rule->formula;
    combination *c = RL_NEW(search->arena, combination);
    c->search = search;
    c->quantity = quantity;
    c->count = formula->operands.count;
    c->out = out;
    for (size_t i = 0; i < c->count; i++) {
        c->options[i] = rl_operand_ways(search, &formula->operands.items[i], quantity.dataset);
        if (!c->options[i].count)
            return;
        c->cheapest[i] = cheapest_of_each_shape(search->arena, c->options[i]);
    }
    pick(c, 0, (rl_datasets){0});
}
