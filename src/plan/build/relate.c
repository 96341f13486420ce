#include "plan/build/builder.h"

rl_sharing rl_sharing_of(rl_quantity quantity) {
    return !rl_quantity_adds(quantity) ? RL_UNSHARED
           : quantity.dimension->whole ? RL_SHARED_BY_LABELS
                                       : RL_SHARED;
}

static const rl_step *explode(rl_builder *b, const rl_step *rows, const rl_dimension *key,
                              const char *divided) {
    const char *list = rl_list_column(b, key);
    if (rl_step_has(rows, key->name) || !rl_step_has(rows, list))
        return rows;
    return rl_emit(b, "explode_list", RL_IN(rows), "{s:s, s:s, s:o*}", "list", list, "into",
                   key->name, "divide", divided ? rl_json_list(RL_NAMES(divided)) : NULL);
}

const rl_step *rl_open_lists(rl_builder *b, const rl_step *rows, rl_keyset keys,
                             rl_sharing sharing) {
    RL_EACH_MEMBER (key, keys, b->dictionary) {
        bool divides =
            sharing == RL_SHARED || (sharing == RL_SHARED_BY_LABELS && key->kind == RL_KIND_LABEL);
        rows = explode(b, rows, key, divides ? "_share" : NULL);
    }
    return rows;
}

/* One link of a route, about to be joined. */
typedef struct hop {
    const rl_link *link;
    rl_keyset take;
    bool divides;
    bool is_over_all_time; /* rows with no time stand for all of it, rather than adopt the link's */
    const rl_request *request;
} hop;

/* The label, such as a job, whose members each hold a part of what the link is joined on. */
static const rl_dimension *holder_in(rl_builder *b, const rl_link *link) {
    RL_EACH_MEMBER (key, link->table->shape->domains, b->dictionary)
        if (key->shares_by && !rl_keyset_has(&link->on, key))
            return key;
    return NULL;
}

/* The link's rows, with whatever tells one claim on a share from another. */
static const rl_step *read_link(rl_builder *b, const hop *h) {
    const rl_table *table = h->link->table;
    const rl_shape *shape = table->shape;
    const rl_dimension *holder = holder_in(b, h->link);
    rl_keyset claimants = shape->timing == RL_SAMPLES
                              ? shape->domains
                              : rl_keyset_minus(shape->domains, shape->lists);
    if (shape->timing == RL_TIMELESS)
        claimants = rl_keyset_only(b->dictionary, claimants, RL_KIND_PLACE);
    if (holder)
        rl_keyset_add(&claimants, holder);

    rl_request request = rl_request_beyond(b, *h->request, table->dataset);
    rl_read read = {table->dataset, rl_keyset_or(claimants, rl_keyset_or(h->link->on, h->take)),
                    &request, false, NULL};
    const rl_column *weight =
        holder && h->divides ? rl_dataset_column(table->dataset, holder->shares_by) : NULL;
    if (weight)
        read.columns = json_pack("{s:o}", "_weight", rl_cell_json(weight));

    rl_keyset merged = b->merged;
    b->merged = rl_keyset_or(merged, rl_merged_keys(b, h->link->on));
    const rl_step *rows = rl_read_values(b, read, table->columns);
    b->merged = merged;
    RL_EACH_MEMBER (key, h->link->on, b->dictionary)
        rows = rl_emit_drop(b, explode(b, rows, key, weight ? "_weight" : NULL),
                            RL_NAMES(rl_list_column(b, key)));
    return rl_emit_present(b, rows, rl_key_names(b, h->link->on));
}

static const rl_step *join(rl_builder *b, const rl_step *rows, const rl_step *link, const hop *h,
                           rl_strings on, rl_strings take) {
    const rl_table *table = h->link->table;
    bool adopts_time = rl_has_time(link) && !rl_has_time(rows) && !h->is_over_all_time;
    bool are_events = table->shape->timing == RL_EVENTS;
    if (rl_step_has(link, "_time") &&
        (!are_events || h->is_over_all_time || rl_step_has(rows, "_time")))
        link = rl_emit_hold(b, link, table->shape->domains, table->dataset,
                            are_events || h->request->for_instants);
    if (adopts_time)
        take = rl_union(b, take, rl_columns_in(b, link, RL_NAMES("_time", "_start", "_end")));
    const char *op = adopts_time || !rl_has_time(link) ? "natural_join"
                     : rl_step_has(link, "_time")      ? "event_join"
                                                       : "span_join";
    rows = rl_emit(b, op, RL_IN(rows, link), "{s:o, s:o, s:o*, s:b, s:b}", "on", rl_json_list(on),
                   "take", rl_json_list(take), "divide", rl_json_if(h->divides), "unmatched", true,
                   "review", true);
    return adopts_time ? rl_emit_clip(b, rows) : rows;
}

/* Each sampled label is a series of its own, whose missing values are skipped. */
static const rl_step *join_samples(rl_builder *b, const rl_step *rows, const rl_step *link, hop h) {
    rl_keyset domains = h.link->table->shape->domains;
    rl_keyset labels = rl_keyset_minus(h.take, domains);
    bool are_several = rl_key_names(b, labels).count > 1;
    rl_keyset on = h.link->on;
    rl_keyset with_first =
        rl_keyset_minus(are_several ? domains : rl_keyset_and(h.take, domains), on);
    RL_EACH_MEMBER (label, labels, b->dictionary) {
        rl_strings own = rl_key_columns(b, link, rl_keyset_of(label));
        rl_strings others = rl_key_columns(b, link, rl_keyset_minus(labels, rl_keyset_of(label)));
        rows = join(b, rows, rl_emit_present(b, rl_emit_drop(b, link, others), own), &h,
                    rl_key_columns(b, link, on),
                    rl_union(b, rl_key_columns(b, link, with_first), own));
        on = rl_keyset_or(on, with_first);
        with_first = (rl_keyset){0};
    }
    return rows;
}

static const rl_step *follow(rl_builder *b, const rl_step *rows, hop h, rl_sharing sharing) {
    const rl_shape *shape = h.link->table->shape;
    rl_keyset places = rl_keyset_only(
        b->dictionary, rl_keyset_minus(rl_plain_keys(shape), h.link->on), RL_KIND_PLACE);
    h.divides = sharing == RL_SHARED ||
                (sharing == RL_SHARED_BY_LABELS && !rl_keyset_meets(&places, &shape->domains));
    rows = rl_open_lists(b, rows, h.link->on, sharing);
    const rl_step *link = read_link(b, &h);
    if (shape->timing == RL_SAMPLES && !rl_keyset_covers(&shape->domains, &h.take))
        return join_samples(b, rows, link, h);
    return join(b, rows, link, &h, rl_key_names(b, h.link->on), rl_key_columns(b, link, h.take));
}

/* Keeps the rows whose job, or place, passes a test on a measure of its own. */
static const rl_step *pass_gate(rl_builder *b, const rl_step *rows, const rl_check *gate,
                                rl_request request, bool is_over_all_time) {
    const rl_attachment *attachment = &gate->attachment;
    request = (rl_request){
        .keys = attachment->on, .all_time = true, .for_instants = request.for_instants};
    const rl_step *passing =
        rl_emit_check(b, rl_build_way(b, attachment->way, request), gate->test, "_value");
    passing = rl_open_lists(b, passing, attachment->on, RL_UNSHARED);
    rl_strings on = rl_key_names(b, attachment->on);
    if (attachment->same_row)
        on = rl_union(b, RL_NAMES("_row"),
                      rl_key_names(b, rl_keyset_minus(attachment->way->shape->domains,
                                                      attachment->way->shape->lists)));
    rl_keyset labels = rl_keyset_only(b->dictionary, attachment->on, RL_KIND_LABEL);
    bool is_timed = rl_has_stretch(passing) && !attachment->same_row &&
                    rl_keyset_is_empty(&labels) && (is_over_all_time || rl_has_time(rows));
    return rl_emit(b, is_timed ? "span_join" : "natural_join", RL_IN(rows, passing), "{s:o}", "on",
                   rl_json_list(on));
}

/* The keys that must be at hand once the route has been followed. */
static rl_keyset wanted_keys(const rl_relating *how) {
    rl_keyset keys = rl_keyset_or(how->request.keys, rl_tested_keys(how->request.tests));
    RL_EACH (gate, how->gates)
        keys = rl_keyset_or(keys, gate->attachment.on);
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
        hop h = {link, rl_keyset_minus(useful, rl_keys_in(b, rows, useful)), false,
                 is_over_all_time, &how.request};
        rows = follow(b, rows, h, how.sharing);
    }
    rows = rl_open_lists(b, rows, wanted, how.sharing);
    RL_EACH (gate, how.gates)
        rows = pass_gate(b, rows, gate, how.request, is_over_all_time);
    return rl_emit_tests(b, rows, how.request.tests);
}

const rl_step *rl_relate_rows(rl_builder *b, const rl_step *rows, rl_relating how) {
    return walk(b, rows, how, false);
}

/* The file has them without any of the work that derives the rows. */
const rl_step *rl_distinct_keys(rl_builder *b, const rl_step *rows, const rl_way *way,
                                rl_keyset keys, rl_tests tests) {
    bool are_in_file = way != NULL;
    RL_EACH_MEMBER (key, keys, b->dictionary) {
        const rl_column *column = are_in_file ? rl_dataset_column(way->origin, key) : NULL;
        are_in_file = column && column->is_domain &&
                      (column->form == RL_FORM_LIST) != rl_step_has(rows, key->name);
    }
    if (are_in_file) {
        rl_keyset own = rl_keyset_minus(keys, way->shape->lists);
        rows = rl_emit_tests(b, rl_emit_read(b, (rl_read){.dataset = way->origin, .keys = keys}),
                             rl_tests_on(b, tests, own, true));
    }
    return rl_emit_distinct(b, rows, rl_key_columns(b, rows, keys));
}

/* The parameter "expect" for the last link that has spans of jobs, or NULL. */
static json_t *expectation(rl_builder *b, rl_relating *how) {
    for (size_t i = how->route->links.count; how->expected && i-- > 0;) {
        const rl_link *link = &how->route->links.items[i];
        const rl_dimension *holder =
            link->table->shape->timing == RL_SPANS ? holder_in(b, link) : NULL;
        if (holder) {
            rl_keyset_add(&how->request.keys, holder);
            return json_pack("{s:s, s:s, s:s}", "of", how->expected, "dataset",
                             link->table->dataset->name, "label", holder->name);
        }
    }
    return NULL;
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
    json_t *expect = expectation(b, &how);
    const rl_step *context = walk(b, rl_distinct_keys(b, rows, way, seeds, how.applied), how, true);
    bool is_timed = rl_has_stretch(context) && (rl_has_time(rows) || how.is_over_all_time);
    if (!is_timed) {
        json_decref(expect);
        expect = NULL;
    }
    return rl_emit(b, is_timed ? "span_join" : "natural_join", RL_IN(rows, context),
                   "{s:o, s:o, s:o*, s:o*}", "on", rl_json_list(rl_key_columns(b, rows, seeds)),
                   "take", rl_json_list(rl_key_names(b, lacking)), "once",
                   rl_json_if(how.sharing == RL_UNSHARED), "expect", expect);
}
