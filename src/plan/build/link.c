/* Joining one link of a route, and dividing shares among what it brings. */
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
                   key->name, "divide", divided ? rl_json_list(RL_STRINGS(divided)) : NULL);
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

const rl_dimension *rl_holder_in(rl_builder *b, const rl_route_link *link) {
    RL_EACH_MEMBER (key, link->table->shape->domains, b->dictionary)
        if (key->shares_by && !rl_keyset_has(&link->on, key))
            return key;
    return NULL;
}

const rl_step *rl_add_holdings(rl_builder *b, const rl_step *rows, rl_keyset holders,
                               const rl_step *held, const char *into) {
    rl_strings all = rl_key_names(b, holders);
    rl_strings on = rl_columns_in(b, held, all);
    held = rl_emit_summary(b, held, on, "sum", NULL);
    rl_strings finer = rl_union(b, on, all);
    finer = (rl_strings){finer.items + on.count, finer.count - on.count};
    if (finer.count)
        held = rl_emit(b, "natural_join", RL_IN(held, rl_emit_distinct(b, rows, all)),
                       "{s:o, s:o, s:b}", "on", rl_json_list(on), "take", rl_json_list(finer),
                       "divide", true);
    held = rl_emit_rename(b, rl_emit_portion(b, held, (rl_strings){0}), "_value", into);
    return rl_emit(b, "natural_join", RL_IN(rows, held), "{s:o, s:[s], s:b}", "on",
                   rl_json_list(all), "take", into, "unmatched", true);
}

/* What tells one claim on a share from another. A rack's is divided among its nodes, however many
 * GPUs the table lists for each. */
static rl_keyset claimants_in(rl_builder *b, const rl_hop *h) {
    const rl_shape *shape = h->link->table->shape;
    if (shape->timing != RL_TIMELESS)
        return shape->timing == RL_SAMPLES ? shape->domains : rl_plain_domains(shape);
    const rl_dimension *taken = rl_keyset_finest(b->dictionary, h->take);
    const rl_dimension *holder = rl_holder_in(b, h->link);
    rl_keyset claimants = holder ? rl_keyset_of(holder) : (rl_keyset){0};
    RL_EACH_MEMBER (key, shape->domains, b->dictionary)
        if (key->kind == RL_KIND_PLACE && !rl_keyset_has(&shape->lists, key) &&
            !(taken && rl_is_within(key, taken)))
            rl_keyset_add(&claimants, key);
    return claimants;
}

static const rl_step *read_link(rl_builder *b, const rl_hop *h) {
    const rl_table *table = h->link->table;
    const rl_dimension *holder = rl_holder_in(b, h->link);
    const rl_dataset *holdings =
        holder && h->divides ? rl_search_holdings(b->search, table, holder) : NULL;
    json_t *weight = holdings ? rl_cell_json(rl_dataset_column(holdings, holder->shares_by)) : NULL;
    rl_keyset claimants = claimants_in(b, h);

    rl_demand request = rl_demand_beyond(b, *h->request, table->dataset);
    request.among = NULL;
    /* A job's holdings are divided among all its rows, which need not share a span. */
    if (holdings && holdings != table->dataset)
        request.during = NULL;
    rl_read read = {.dataset = table->dataset,
                    .keys = rl_keyset_or(claimants, rl_keyset_or(h->link->on, h->take)),
                    .request = request.ignores_time || h->link->ignores_time ? NULL : &request,
                    .columns =
                        holdings == table->dataset ? json_pack("{s:o}", "_weight", weight) : NULL};
    const rl_step *rows = rl_read_values(b, read, table->columns);
    if (holdings && holdings != table->dataset) {
        read = (rl_read){.dataset = holdings,
                         .keys = claimants,
                         .columns = json_pack("{s:o}", "_value", weight)};
        rows = rl_add_holdings(b, rows, rl_keyset_minus(claimants, table->shape->lists),
                               rl_emit_read(b, read), "_weight");
    }
    RL_EACH_MEMBER (key, h->link->on, b->dictionary)
        rows = rl_emit_drop(b, explode(b, rows, key, holdings ? "_weight" : NULL),
                            RL_STRINGS(rl_list_column(b, key)));
    return rl_emit_present(b, rows, rl_key_names(b, h->link->on));
}

static const rl_step *join(rl_builder *b, const rl_step *rows, const rl_step *link, const rl_hop *h,
                           rl_strings on, rl_strings take) {
    const rl_table *table = h->link->table;
    bool adopts_time = rl_has_time(link) && !rl_has_time(rows) && !h->is_over_all_time;
    bool are_events = table->shape->timing == RL_EVENTS;
    if (rl_step_has(link, "_time") &&
        (!are_events || h->is_over_all_time || rl_step_has(rows, "_time")))
        link = rl_emit_hold(b, link, table->shape->domains, table->dataset,
                            are_events || h->request->for_instants);
    if (adopts_time)
        take = rl_union(b, take, rl_columns_in(b, link, RL_STRINGS("_time", "_start", "_end")));
    const char *op = adopts_time || !rl_has_time(link) ? "natural_join"
                     : rl_step_has(link, "_time")      ? "event_join"
                                                       : "span_join";
    rows = rl_emit(b, op, RL_IN(rows, link), "{s:o, s:o, s:o*, s:b, s:b}", "on", rl_json_list(on),
                   "take", rl_json_list(take), "divide", rl_json_if(h->divides), "unmatched", true,
                   "review", true);
    return adopts_time ? rl_emit_clip(b, rows) : rows;
}

/* Each sampled label is a series of its own, whose missing values are skipped. */
static const rl_step *join_samples(rl_builder *b, const rl_step *rows, const rl_step *link,
                                   rl_hop h) {
    rl_keyset domains = h.link->table->shape->domains;
    rl_keyset labels = rl_keyset_minus(h.take, domains);
    bool are_several = rl_key_names(b, labels).count > 1;
    rl_keyset on = h.link->on;
    rl_keyset with_first =
        rl_keyset_minus(are_several ? domains : rl_keyset_and(h.take, domains), on);
    RL_EACH_MEMBER (label, labels, b->dictionary) {
        rl_strings own = rl_key_columns(b, link, rl_keyset_of(label));
        rl_strings others = rl_key_columns(b, link, rl_keyset_minus(labels, rl_keyset_of(label)));
        const rl_column *column = rl_dataset_column(h.link->table->dataset, label);
        rl_strings skipped = column && column->means_none ? (rl_strings){0} : own;
        rows = join(b, rows, rl_emit_present(b, rl_emit_drop(b, link, others), skipped), &h,
                    rl_key_columns(b, link, on),
                    rl_union(b, rl_key_columns(b, link, with_first), own));
        on = rl_keyset_or(on, with_first);
        with_first = (rl_keyset){0};
    }
    return rows;
}

const rl_step *rl_follow(rl_builder *b, const rl_step *rows, rl_hop h, rl_sharing sharing) {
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
