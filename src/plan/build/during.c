/* A test on a job log's own keys, such as job=17, is a range of time in disguise. A sample gets
 * such a key only from a span that holds it, and a missing key passes no test, so only samples
 * within the passing spans can count. Reads treat their extent as they do the plan's range.
 * It is a choice of nodes in disguise too: those that the passing spans hold. */
#include "plan/build/builder.h"
#include "store/table.h"

rl_demand rl_demand_on(rl_builder *b, rl_demand request, rl_keyset keys) {
    request.tests = rl_tests_on(b, request.tests, keys, true);
    request.among = request.among && rl_keyset_has(&keys, request.among) ? request.among : NULL;
    return request;
}

/* Only a store can look a place's rows up, so for other datasets it is not worth listing them. */
static const rl_dimension *place_to_look_up(rl_builder *b, const rl_choice *choice,
                                            const rl_route_link *link) {
    if (!rl_equal(choice->way->origin->format, RL_STORE_FORMAT_NAME) ||
        link != choice->route.links.items)
        return NULL;
    return rl_keyset_finest(b->dictionary, rl_keyset_minus(link->on, choice->shape->lists));
}

void rl_keep_to_spans(rl_demand *request, rl_builder *b, const rl_choice *choice, rl_tests tests) {
    if (!b->is_bounded || !rl_shape_is_sampled(choice->shape) || rl_naming_in(choice))
        return;
    rl_keyset at_hand = choice->shape->keys;
    RL_EACH (link, choice->route.links) {
        const rl_table *table = link->table;
        rl_tests own =
            rl_tests_on(b, tests, rl_keyset_minus(rl_plain_keys(table->shape), at_hand), true);
        if (own.count && table->shape->timing == RL_SPANS) {
            const rl_dimension *place = request->among = place_to_look_up(b, choice, link);
            rl_keyset places = place ? rl_keyset_of(place) : (rl_keyset){0};
            rl_read read = {table->dataset, rl_keyset_or(rl_tested_keys(own), places),
                            .request = &(rl_demand){.during = NULL}};
            const rl_step *spans = rl_emit_tests(b, rl_read_values(b, read, table->columns), own);
            request->during = rl_emit_distinct(
                b, rl_open_lists(b, spans, places, RL_UNSHARED),
                rl_union(b, RL_STRINGS("_start", "_end"), rl_key_names(b, places)));
            return;
        }
        at_hand = rl_keyset_or(at_hand, table->shape->keys);
    }
}
