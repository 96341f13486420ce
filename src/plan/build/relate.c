#include "plan/build/builder.h"

/* The keys that must be at hand once the route has been followed. */
static rl_keyset wanted_keys(const rl_relating *how) {
    rl_keyset keys = rl_keyset_or(how->request.keys, rl_tested_keys(how->request.tests));
    RL_EACH (gate, how->gates)
        keys = rl_keyset_or(keys, gate->keys);
    return keys;
}

static const rl_step *walk(rl_builder *b, const rl_step *rows, rl_relating how,
                           bool is_over_all_time) {
    rl_keyset wanted = wanted_keys(&how);
    /* Rows with no time are shared among all of a link's, whatever the range. */
    how.request.all_time = how.request.all_time || (!is_over_all_time && !rl_has_time(rows));
    rl_route rest = *how.route;
    RL_EACH (link, how.route->links) {
        rest.links.items++;
        rest.links.count--;
        rl_keyset useful =
            rl_keyset_and(link->table->shape->keys, rl_keyset_or(wanted, rl_route_keys(&rest)));
        rl_hop h = {link, rl_keyset_minus(useful, rl_keys_in(b, rows, useful)), false,
                    is_over_all_time, &how.request};
        if (!link->ignores_time || !rl_keyset_is_empty(&h.take))
            rows = rl_follow(b, rows, h, how.sharing);
    }
    rows = rl_open_lists(b, rows, wanted, how.sharing);
    RL_EACH (gate, how.gates) {
        bool is_timed = gate->is_timed && (is_over_all_time || rl_has_time(rows));
        rows = rl_emit(b, is_timed ? "span_join" : "natural_join", RL_IN(rows, gate->passing),
                       "{s:o}", "on", rl_json_list(gate->on));
    }
    return rl_emit_tests(b, rows, how.request.tests);
}

const rl_step *rl_relate_rows(rl_builder *b, const rl_step *rows, rl_relating how) {
    return walk(b, rows, how, false);
}

/* The file has them without any of the work that derives the rows. */
const rl_step *rl_distinct_keys(rl_builder *b, const rl_step *rows, const rl_way *way,
                                rl_keyset keys, rl_demand request) {
    bool are_in_file = way != NULL;
    RL_EACH_MEMBER (key, keys, b->dictionary) {
        const rl_column *column = are_in_file ? rl_dataset_column(way->origin, key) : NULL;
        are_in_file = column && column->is_domain && rl_keyset_has(&way->shape->domains, key) &&
                      (column->form == RL_FORM_LIST) != rl_step_has(rows, key->name);
    }
    if (are_in_file) {
        rl_keyset own = rl_keyset_minus(keys, way->shape->lists);
        bool is_bounded = rl_shape_is_sampled(way->shape) && rl_demand_is_bounded(b, &request);
        /* An instant is some sample's own, and a stretch lies within a window of one. */
        if (is_bounded && !rl_step_has(rows, "_time"))
            request = rl_demand_beyond(b, request, way->origin);
        rl_read read = {way->origin, keys, .request = is_bounded ? &request : NULL};
        rows = rl_emit_tests(b, rl_emit_read(b, read), rl_tests_on(b, request.tests, own, true));
    }
    return rl_emit_distinct(b, rows, rl_key_columns(b, rows, keys));
}

/* The last link that has spans of jobs, if the rows should be found in each. */
static const rl_route_link *expecting_link(rl_builder *b, const rl_relating *how) {
    for (size_t i = how->route->links.count; how->expected && i-- > 0;) {
        const rl_route_link *link = &how->route->links.items[i];
        if (link->table->shape->timing == RL_SPANS && rl_holder_in(b, link))
            return link;
    }
    return NULL;
}

/* The context knows only of jobs at the rows' places. The log's others are wanted for the note too,
 * if it can tell by itself which of them pass. */
static const rl_step *all_expected(rl_builder *b, const rl_route_link *link,
                                   const rl_relating *how) {
    rl_keyset tested = rl_tested_keys(how->request.tests);
    rl_keyset own = rl_plain_keys(link->table->shape);
    if (how->applied.count || how->gates.count || !rl_keyset_covers(&own, &tested))
        return NULL;
    rl_keyset places = how->request.tests.count ? (rl_keyset){0} : link->on;
    rl_read read = {link->table->dataset,
                    rl_keyset_or(rl_keyset_or(places, tested), rl_keyset_of(rl_holder_in(b, link))),
                    .request = &how->request};
    const rl_step *log = rl_read_values(b, read, link->table->columns);
    return rl_open_lists(b, rl_emit_tests(b, log, how->request.tests), places, RL_UNSHARED);
}

/* Where the route only lets samples through, the log's passing spans are all that it needs. A store
 * has been asked for just those spans' places, so there is nothing to learn of the others. */
static const rl_step *passing_spans(rl_builder *b, const rl_step *rows, const rl_route_link *log,
                                    const rl_relating *how) {
    rl_keyset tested = rl_tested_keys(how->request.tests);
    rl_keyset own = rl_plain_keys(log->table->shape);
    if (!how->request.among || how->route->links.count != 1 || how->gates.count ||
        how->sharing != RL_UNSHARED || !rl_step_has(rows, "_time") ||
        !rl_keyset_covers(&own, &tested) ||
        rl_columns_in(b, rows, rl_key_names(b, log->on)).count != rl_key_names(b, log->on).count)
        return NULL;
    rl_demand request = how->request;
    request.during = NULL;
    rl_read read = {log->table->dataset,
                    rl_keyset_or(rl_keyset_or(log->on, tested), rl_keyset_of(rl_holder_in(b, log))),
                    .request = &request};
    const rl_step *spans =
        rl_emit_tests(b, rl_read_values(b, read, log->table->columns), request.tests);
    return rl_emit_present(b, rl_open_lists(b, spans, log->on, RL_UNSHARED),
                           rl_key_names(b, log->on));
}

const rl_step *rl_relate_series(rl_builder *b, const rl_step *rows, const rl_way *way,
                                rl_relating how) {
    rl_keyset lacking = {0};
    RL_EACH_MEMBER (key, how.request.keys, b->dictionary)
        if (!rl_step_has(rows, key->name))
            rl_keyset_add(&lacking, key);
    how.request.keys = lacking;
    if (rl_keyset_is_empty(&lacking) && !how.request.tests.count && !how.gates.count)
        return rows;

    rl_keyset seeds =
        rl_keys_in(b, rows, rl_keyset_or(wanted_keys(&how), rl_route_keys(how.route)));
    const rl_route_link *log = expecting_link(b, &how);
    if (log)
        rl_keyset_add(&how.request.keys, rl_holder_in(b, log));
    rl_demand seeded = how.request;
    seeded.tests = how.applied;
    const rl_step *passing =
        log && rl_keyset_is_empty(&lacking) ? passing_spans(b, rows, log, &how) : NULL;
    const rl_step *context =
        passing ? passing : walk(b, rl_distinct_keys(b, rows, way, seeds, seeded), how, true);
    const rl_step *inputs[] = {rows, context, log && !passing ? all_expected(b, log, &how) : NULL};
    seeds = passing ? log->on : seeds;
    json_t *expect = NULL;
    if (log) {
        const rl_dimension *place = rl_keyset_finest(b->dictionary, log->on);
        expect = json_pack("{s:s, s:s, s:s, s:s*}", "of", how.expected, "dataset",
                           log->table->dataset->name, "label", rl_holder_in(b, log)->name, "place",
                           place && inputs[2] && !how.request.tests.count ? place->name : NULL);
    }
    bool is_timed = rl_has_stretch(context) && (rl_has_time(rows) || how.is_over_all_time);
    return rl_emit(b, is_timed ? "span_join" : "natural_join",
                   (rl_steps){inputs, inputs[2] ? 3 : 2}, "{s:o, s:o, s:o*, s:o*}", "on",
                   rl_json_list(rl_key_columns(b, rows, seeds)), "take",
                   rl_json_list(rl_key_names(b, lacking)), "once",
                   rl_json_if(how.sharing == RL_UNSHARED), "expect", expect);
}
