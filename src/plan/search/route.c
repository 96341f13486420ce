/* Finding the fewest datasets that lead from a shape to some dimensions.
 *
 * A pass backwards from each target says how many joins away from it every key is. Then a
 * depth-first search, deepened one dataset at a time, builds a chain of joins to each target in
 * turn, and follows only the links that those distances allow. */
#include "plan/search/internal.h"

#include <string.h>

enum { LONGEST_ROUTE = 12, MOST_ROUTES = 64, UNREACHABLE = UINT8_MAX };

typedef struct rl_route_memo {
    const rl_shape *start;
    rl_keyset targets;
    rl_tables free;
    rl_routes routes;
} rl_route_memo;

/* The least number of joins that lead to `target` from a relation that has each key. This ignores
 * the rule about places, so it is never too high. */
static const uint8_t *distances_to(rl_search *search, const rl_dimension *target) {
    if (search->distances[target->key_index])
        return search->distances[target->key_index];
    size_t count = search->dictionary->keys.count;
    uint8_t *distances = memset(RL_NEW_ARRAY(search->arena, uint8_t, count), UNREACHABLE, count);
    rl_keyset reached = {0};
    rl_keyset frontier = rl_keyset_of(target);
    for (int distance = 0; distance <= LONGEST_ROUTE && !rl_keyset_is_empty(&frontier);
         distance++) {
        RL_EACH_MEMBER (key, frontier, search->dictionary)
            distances[key->key_index] = (uint8_t)distance;
        reached = rl_keyset_or(reached, frontier);
        rl_keyset before = {0};
        RL_EACH (class, search->classes)
            if (rl_keyset_meets(&class->shape->keys, &frontier))
                before = rl_keyset_or(before, class->shape->keys);
        frontier = rl_keyset_minus(before, reached);
    }
    return search->distances[target->key_index] = distances;
}

typedef struct hop {
    rl_tables tables; /* any one of which will do */
    rl_keyset on;
} hop;

typedef struct walk {
    rl_search *search;
    rl_keyset targets;
    rl_tables free;
    int allowance; /* of datasets that are not free */
    bool wants_more;
    hop path[LONGEST_ROUTE];
    rl_routes found;
    int found_interpolations;
} walk;

typedef struct position {
    rl_shape shape;
    size_t length;
    int paid, interpolations;
} position;

/* Writes out the path with each choice among its classes' tables. */
static void record_from(walk *w, const position *end, rl_route_link *links, size_t depth) {
    rl_arena *arena = w->search->arena;
    if (depth == end->length) {
        rl_route route = {.shape = rl_shape_intern(w->search, end->shape)};
        for (size_t i = 0; i < depth; i++)
            RL_PUSH(arena, &route.links, links[i]);
        RL_PUSH(arena, &w->found, route);
        return;
    }
    RL_EACH (table, w->path[depth].tables) {
        links[depth] = (rl_route_link){*table, .on = w->path[depth].on};
        if (w->found.count < MOST_ROUTES)
            record_from(w, end, links, depth + 1);
    }
}

static void record(walk *w, const position *end) {
    if (w->found.count && end->interpolations > w->found_interpolations)
        return;
    if (end->interpolations < w->found_interpolations)
        w->found = (rl_routes){0};
    w->found_interpolations = end->interpolations;
    rl_route_link links[LONGEST_ROUTE];
    record_from(w, end, links, 0);
}

static void reach_targets(walk *w, const position *here);
static void extend(walk *w, const position *here, const rl_dimension *target,
                   const rl_keyset *fresh);

static int nearest(walk *w, const rl_keyset *keys, const rl_dimension *target) {
    const uint8_t *distances = distances_to(w->search, target);
    int least = UNREACHABLE;
    RL_EACH_MEMBER (key, *keys, w->search->dictionary)
        if (distances[key->key_index] < least)
            least = distances[key->key_index];
    return least;
}

/* `fresh` is what the chain's last link brought: the next one must use some of it, or the last was
 * idle. It is NULL at the start of a chain. */
static void try_link(walk *w, const position *here, const rl_dimension *target,
                     const rl_keyset *fresh, rl_tables tables, int price) {
    const rl_shape *link = tables.items[0]->shape;
    if (rl_keyset_covers(&here->shape.keys, &link->keys) ||
        (fresh && !rl_keyset_meets(fresh, &link->keys)))
        return;
    rl_keyset brought = rl_keyset_minus(link->keys, here->shape.keys);
    int remaining = nearest(w, &brought, target);
    int to_pay = remaining > (int)w->free.count ? remaining - (int)w->free.count : 0;
    if (remaining == UNREACHABLE)
        return;
    if (here->paid + price + to_pay > w->allowance) {
        w->wants_more = true;
        return;
    }
    rl_keyset on;
    /* An event takes no time, so no part of a step's amount could fall to it. */
    if ((link->timing == RL_EVENTS && here->shape.timing == RL_STEPS) ||
        !rl_shape_joins(&on, w->search->dictionary, &here->shape, link) ||
        (fresh && !rl_keyset_meets(fresh, &on)))
        return;

    w->path[here->length] = (hop){tables, on};
    position next = {rl_shape_joined(&here->shape, link, &on), here->length + 1, here->paid + price,
                     here->interpolations + (link->timing == RL_SAMPLES)};
    if (remaining == 0)
        reach_targets(w, &next);
    else
        extend(w, &next, target, &brought);
}

static void extend(walk *w, const position *here, const rl_dimension *target,
                   const rl_keyset *fresh) {
    if (here->length == LONGEST_ROUTE || !rl_search_spend(w->search, w->search->classes.count))
        return;
    RL_EACH (table, w->free)
        try_link(w, here, target, fresh, (rl_tables){table, 1}, 0);
    RL_EACH (class, w->search->classes)
        try_link(w, here, target, fresh, class->tables, 1);
}

static void reach_targets(walk *w, const position *here) {
    rl_keyset missing = rl_keyset_minus(w->targets, here->shape.keys);
    const rl_dimension *target = rl_keyset_next(&missing, w->search->dictionary, NULL);
    if (target)
        extend(w, here, target, NULL);
    else
        record(w, here);
}

/* The tables of datasets already in use that could add something. */
static rl_tables free_tables(rl_search *search, const rl_shape *start, rl_datasets used) {
    rl_tables tables = {0};
    RL_EACH (class, search->classes)
        if (!rl_keyset_covers(&start->keys, &class->shape->keys))
            RL_EACH (table, class->tables)
                if (rl_datasets_has(used, (*table)->dataset))
                    RL_PUSH(search->arena, &tables, *table);
    return tables;
}

/* Most questions that have no answer fail here, without a search. */
static bool might_reach(walk *w, const rl_shape *start) {
    bool joins_by_time = start->timing != RL_TIMELESS;
    RL_EACH_MEMBER (target, w->targets, w->search->dictionary) {
        bool is_held = false;
        RL_EACH (class, w->search->classes)
            is_held = is_held || rl_keyset_has(&class->shape->keys, target);
        if (!rl_keyset_has(&start->keys, target) &&
            (!is_held || (!joins_by_time && nearest(w, &start->keys, target) == UNREACHABLE)))
            return false;
    }
    return true;
}

rl_routes rl_routes_to(rl_search *search, const rl_shape *start, rl_keyset targets,
                       rl_datasets used) {
    rl_tables free = rl_keyset_covers(&start->keys, &targets) ? (rl_tables){0}
                                                              : free_tables(search, start, used);
    size_t bucket = rl_shape_bucket(start);
    RL_EACH (each, search->routes[bucket]) {
        const rl_route_memo *memo = *each;
        if (memo->start == start && rl_keyset_equal(&memo->targets, &targets) &&
            memo->free.count == free.count &&
            (!free.count ||
             memcmp(memo->free.items, free.items, free.count * sizeof *free.items) == 0))
            return memo->routes;
    }

    walk w = {.search = search, .targets = targets, .free = free};
    for (w.wants_more = might_reach(&w, start);
         w.wants_more && !w.found.count && w.allowance <= LONGEST_ROUTE; w.allowance++) {
        w.wants_more = false;
        reach_targets(&w, &(position){.shape = *start});
    }
    rl_route_memo *memo = RL_NEW(search->arena, rl_route_memo);
    *memo = (rl_route_memo){start, targets, free, w.found};
    RL_PUSH(search->arena, &search->routes[bucket], memo);
    return w.found;
}
