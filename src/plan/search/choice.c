/* Choosing, for one value of a question, the best way with the best route, or finding a tie. */
#include "plan/search/internal.h"

#include "plan/step.h"

#include <assert.h>

typedef struct contest {
    rl_search *search;
    const rl_question *question;
    const rl_value *value;
    rl_keyset targets;
    rl_decision *decision;
    /* Why the first way that failed did so. */
    const rl_way *stuck, *unjoined;
    const rl_test *untestable;
    rl_keyset unreached;
} contest;

/* Whether some place that the question or a join uses is finer than any that the amount has. */
static bool divides_among_places(const contest *c, const rl_choice *choice, rl_keyset used) {
    const rl_dimension *dimension = c->value->quantity.dimension;
    if (!rl_quantity_adds(c->value->quantity) || dimension->whole)
        return false;
    RL_EACH (link, choice->route.links)
        used = rl_keyset_or(used, link->on);
    rl_keyset own = rl_plain_keys(choice->shape);
    RL_EACH_MEMBER (place, used, c->search->dictionary) {
        bool is_around = place->kind != RL_KIND_PLACE || rl_keyset_has(&own, place);
        RL_EACH_MEMBER (key, own, c->search->dictionary)
            is_around = is_around || rl_is_within(key, place);
        if (!is_around)
            return true;
    }
    return false;
}

static bool is_repeat(const rl_choice *a, const rl_choice *b, bool unites) {
    return a->way->origin == b->way->origin &&
           rl_datasets_equal(a->cost.datasets, b->cost.datasets) && (!unites || a->way == b->way);
}

static bool takes_union(const rl_value *value) {
    const rl_dimension *dimension = value->quantity.dimension;
    return !rl_is_measure(dimension) &&
           !rl_equal(value->summary, rl_is_key(dimension) ? "last" : "count");
}

static void enter(contest *c, const rl_choice *choice) {
    rl_decision *decision = c->decision;
    rl_strings_add(c->search->arena, &decision->passed_over, choice->way->origin->name);
    int order = decision->choices.count
                    ? rl_cost_compare(&choice->cost, &decision->choices.items[0].cost)
                    : -1;
    if (order > 0)
        return;
    if (order < 0)
        decision->choices.count = 0;
    RL_EACH (rival, decision->choices)
        if (is_repeat(rival, choice, takes_union(c->value))) {
            if (choice->route.links.count < rival->route.links.count)
                *rival = *choice;
            return;
        }
    RL_PUSH(c->search->arena, &decision->choices, *choice);
}

/* A job's record that has no times lies on the job's span, if the question minds when. */
static rl_routes with_spans(contest *c, const rl_choice *choice, rl_routes routes) {
    rl_search *search = c->search;
    if (!c->question->by_time && !rl_question_has_range(c->question))
        return routes;
    rl_routes timed = {0};
    RL_EACH (route, routes) {
        rl_tables spans = route->shape->timing == RL_TIMELESS
                              ? rl_tables_of_spans(search, choice->shape)
                              : (rl_tables){0};
        RL_EACH (table, spans) {
            rl_route longer = {0};
            RL_EACH (link, route->links)
                RL_PUSH(search->arena, &longer.links, *link);
            rl_keyset on = rl_keyset_and(choice->shape->domains, (*table)->shape->keys);
            RL_PUSH(search->arena, &longer.links, (rl_route_link){*table, .on = on});
            longer.shape =
                rl_shape_intern(search, rl_shape_joined(route->shape, (*table)->shape, &on));
            RL_PUSH(search->arena, &timed, longer);
        }
        if (!spans.count)
            RL_PUSH(search->arena, &timed, *route);
    }
    return timed;
}

static void route_to_targets(contest *c, rl_choice choice, rl_keyset targets) {
    rl_routes routes = with_spans(
        c, &choice, rl_routes_to(c->search, choice.shape, targets, choice.cost.datasets));
    if (!routes.count && !c->stuck) {
        c->stuck = choice.way;
        c->unreached = targets;
    }
    const rl_cost before = choice.cost;
    size_t most = takes_union(c->value) ? routes.count : RL_TIES_KEPT * RL_TIES_KEPT;
    for (size_t i = 0; i < routes.count && i < most; i++) {
        choice.route = routes.items[i];
        choice.cost = rl_cost_after(c->search, before, &choice.route);
        choice.cost.timeless = c->question->by_time && choice.route.shape->timing == RL_TIMELESS;
        choice.cost.divides = divides_among_places(c, &choice, targets);
        enter(c, &choice);
    }
}

/* A gate is the rows that pass, named by their domains. A list names them only if nothing else
 * does. */
static rl_attachments gates_to(contest *c, const rl_choice *choice, const rl_way *way) {
    rl_keyset plain = rl_plain_domains(way->shape);
    rl_keyset labels = rl_keyset_only(c->search->dictionary, plain, RL_KIND_LABEL);
    rl_attachment gate = {.way = way,
                          .on = rl_keyset_is_empty(&labels) ? way->shape->domains : plain};
    gate.same_row = way->origin == choice->way->origin && !way->origin->is_sparse &&
                    !rl_shape_is_sampled(choice->shape) &&
                    rl_keyset_covers(&choice->shape->domains, &way->shape->domains);
    if (gate.same_row)
        gate.on = (rl_keyset){0};
    rl_routes routes =
        rl_routes_to(c->search, choice->shape, gate.on,
                     rl_datasets_with(c->search->arena, choice->cost.datasets, way->cost.datasets));
    rl_attachments gates = {0};
    if (routes.count) {
        gate.route = routes.items[0];
        RL_PUSH(c->search->arena, &gates, gate);
    }
    return gates;
}

/* The cheapest ways to apply a test on a measure to the choice's rows. */
static rl_checks checks_for(contest *c, const rl_choice *choice, const rl_test *test) {
    rl_search *search = c->search;
    const rl_way *own = choice->way;
    rl_checks best = {0};
    if (own->quantity.dimension == test->quantity.dimension &&
        own->quantity.is_rate == test->quantity.is_rate && own->shape->timing != RL_STEPS &&
        (!test->quantity.dataset || test->quantity.dataset == own->origin)) {
        RL_PUSH(search->arena, &best, (rl_measure_filter){.kind = RL_CHECK_OWN, .test = test});
        return best;
    }
    rl_cost least = {0};
    rl_ways ways = rl_ways_to(search, test->quantity);
    RL_EACH (each, ways) {
        const rl_way *way = *each;
        if (way->shape->timing == RL_STEPS ||
            (best.count && way->cost.derivations > least.derivations) ||
            !rl_search_spend(search, 1))
            continue;
        rl_keyset summed = rl_summed_beside(way, choice->shape);
        rl_measure_filter check = {rl_shape_is_sampled(way->shape) || !rl_keyset_is_empty(&summed)
                                       ? RL_CHECK_JOINED
                                       : RL_CHECK_GATE,
                                   test,
                                   {0}};
        rl_attachments attachments =
            check.kind == RL_CHECK_GATE
                ? gates_to(c, choice, way)
                : rl_attach(search, choice->shape, own->origin, choice->cost.datasets, way, summed);
        if (!attachments.count && !c->unjoined)
            c->unjoined = way;
        RL_EACH (attachment, attachments) {
            rl_cost cost = rl_cost_attached(search, (rl_cost){.datasets = choice->cost.datasets},
                                            own->origin, attachment);
            cost.derivations = way->cost.derivations;
            cost.coarseness = way->cost.coarseness;
            int order = best.count ? rl_cost_compare(&cost, &least) : -1;
            if (order < 0) {
                best = (rl_checks){0};
                least = cost;
            }
            check.attachment = *attachment;
            if (order <= 0 && best.count < RL_TIES_KEPT)
                RL_PUSH(search->arena, &best, check);
        }
    }
    return best;
}

/* A test on what a job measures picks out that job's share, so the route must lead to the job. */
static rl_keyset keys_to_reach(const contest *c, const rl_choice *choice,
                               const rl_measure_filter *check) {
    const rl_attachment *attachment = &check->attachment;
    if (check->kind == RL_CHECK_GATE)
        return attachment->on;
    if (!rl_shape_is_sampled(choice->shape))
        return (rl_keyset){0};
    return rl_keyset_only(c->search->dictionary,
                          rl_keyset_minus(attachment->on, attachment->summed), RL_KIND_LABEL);
}

static void apply_tests(contest *c, rl_choice choice, rl_keyset targets, size_t index) {
    const rl_tests where = c->question->where;
    while (index < where.count && !rl_is_measure(where.items[index]->quantity.dimension))
        index++;
    if (index == where.count) {
        route_to_targets(c, choice, targets);
        return;
    }
    rl_checks checks = checks_for(c, &choice, where.items[index]);
    if (!checks.count && !c->stuck) {
        c->stuck = choice.way;
        c->untestable = where.items[index];
    }
    RL_EACH (check, checks) {
        rl_choice next = choice;
        next.checks = (rl_checks){0};
        RL_EACH (earlier, choice.checks)
            RL_PUSH(c->search->arena, &next.checks, *earlier);
        /* A gate is reached by the choice's own route, so that shares are worked out once. */
        bool is_gate = check->kind == RL_CHECK_GATE;
        if (is_gate)
            check->attachment.route = (rl_route){0};
        if (check->kind != RL_CHECK_OWN)
            next.cost =
                rl_cost_attached(c->search, next.cost, choice.way->origin, &check->attachment);
        RL_PUSH(c->search->arena, &next.checks, *check);
        apply_tests(c, next, rl_keyset_or(targets, keys_to_reach(c, &choice, check)), index + 1);
    }
}

static void explain_failure(const contest *c, rl_error *err) {
    rl_search *search = c->search;
    if (!c->stuck) {
        rl_explain_no_way(search, c->value->quantity, err);
    } else if (!c->untestable) {
        rl_explain_no_route(search, c->stuck, c->unreached, err);
    } else if (c->unjoined &&
               c->unjoined->quantity.dimension == c->untestable->quantity.dimension) {
        rl_explain_no_join(search, c->stuck, c->unjoined, err);
    } else if (rl_ways_to(search, c->untestable->quantity).count) {
        rl_error_set(err, RL_ERR_NO_ANSWER, NULL,
                     "'%s' means nothing row by row: %s accrues over time", c->untestable->text,
                     c->untestable->quantity.dimension->name);
        rl_error_hint(err, "test its total with --having, or test its rate");
    } else {
        rl_explain_no_way(search, c->untestable->quantity, err);
    }
}

static rl_status explain_tie(const contest *c, rl_error *err) {
    rl_arena *arena = c->search->arena;
    const rl_choice *first = &c->decision->choices.items[0];

    rl_strings rivals = {0};
    bool origins_differ = false;
    RL_EACH (choice, c->decision->choices) {
        rl_strings names = {0};
        rl_strings_add(arena, &names, choice->way->origin->name);
        RL_EACH (dataset, choice->cost.datasets)
            rl_strings_add(arena, &names, (*dataset)->name);
        RL_PUSH(arena, &rivals, rl_join(arena, names, ","));
        origins_differ = origins_differ || choice->way->origin != first->way->origin;
    }
    assert(rivals.count > 1);
    const char *name = c->value->quantity.dimension->name;
    rl_error_set(err, RL_ERR_NO_ANSWER, NULL, "%s can be had equally well from %s", name,
                 rl_join(arena, rivals, " or from "));
    if (origins_differ)
        rl_error_hint(err, "choose one, as in %s.%s or --using %s", first->way->origin->name, name,
                      rivals.items[0]);
    else
        rl_error_hint(err, "choose one, as in --using %s", rivals.items[0]);
    return RL_ERR_NO_ANSWER;
}

/* No route leads to events that name jobs, so the jobs that had some are found from the events. */
static void start_from_events(contest *c) {
    rl_search *search = c->search;
    rl_keyset targets = c->targets;
    rl_keyset_add(&targets, c->value->quantity.dimension);
    RL_EACH (dataset, search->datasets) {
        rl_quantity rows = {search->dictionary->time, .dataset = *dataset};
        rl_ways ways = rl_dataset_naming(*dataset) ? rl_ways_to(search, rows) : (rl_ways){0};
        RL_EACH (way, ways)
            if (rl_keyset_meets(&(*way)->shape->keys, &c->targets))
                apply_tests(c, (rl_choice){*way, (*way)->shape, .cost = (*way)->cost}, targets, 0);
    }
}

static void hold_contest(contest *c, bool has_leader) {
    RL_EACH (key, c->question->by)
        rl_keyset_add(&c->targets, *key);
    RL_EACH (test, c->question->where)
        rl_keyset_add(&c->targets, (*test)->quantity.dimension);

    rl_ways ways = rl_ways_to(c->search, c->value->quantity);
    RL_EACH (way, ways) {
        rl_choice choice = {.way = *way, .shape = (*way)->shape, .cost = (*way)->cost};
        bool is_interpolated =
            has_leader && rl_is_measure(c->value->quantity.dimension) &&
            (c->value->quantity.is_rate || c->value->quantity.dimension->kind != RL_KIND_AMOUNT);
        if (choice.shape->timing == RL_SAMPLES &&
            (is_interpolated || rl_equal(c->value->summary, "coverage")))
            choice.shape = rl_shape_as(c->search, choice.shape, RL_SAMPLES);
        apply_tests(c, choice, c->targets, 0);
    }
    if (ways.count && !c->decision->choices.count && rl_is_key(c->value->quantity.dimension) &&
        !c->value->quantity.dataset)
        start_from_events(c);
}

rl_status rl_decide(rl_decision *decision, rl_search *search, const rl_question *question,
                    bool has_leader, rl_error *err) {
    contest c = {search, question, decision->value, .decision = decision};
    hold_contest(&c, has_leader);
    if (!rl_search_spend(search, 0)) {
        rl_error_set(err, RL_ERR_NO_ANSWER, NULL,
                     "there are too many ways to %s to compare them all", c.value->unit_less);
        rl_error_hint(err, "narrow the search with --using");
        return RL_ERR_NO_ANSWER;
    }
    if (!decision->choices.count && !search->is_lenient) {
        if (!search->lenient)
            search->lenient = rl_search_over(search, search->datasets, true);
        return rl_decide(decision, search->lenient, question, has_leader, err);
    }
    if (!decision->choices.count) {
        explain_failure(&c, err);
        return RL_ERR_NO_ANSWER;
    }
    if (decision->choices.count > 1 && !takes_union(c.value))
        return explain_tie(&c, err);

    rl_strings entered = decision->passed_over;
    decision->passed_over = (rl_strings){0};
    RL_EACH (name, entered)
        if (rl_is_measure(c.value->quantity.dimension) &&
            !rl_equal(*name, decision->choices.items[0].way->origin->name))
            RL_PUSH(search->arena, &decision->passed_over, *name);
    return RL_OK;
}
