/* Joining a second value to a first one's rows, as a rule's operand or for a test. */
#include "plan/build/builder.h"

static rl_demand operand_request(rl_builder *b, const rl_step *rows, const rl_attaching *how,
                                 rl_keyset on) {
    rl_demand request = rl_demand_beyond(b, how->request, how->attachment->way->origin);
    request.keys = on;
    request = rl_demand_on(b, request, rl_keyset_and(on, how->attachment->way->shape->domains));
    request.for_instants = rl_step_has(rows, "_time");
    request.all_time = request.all_time || !rl_shape_is_sampled(how->attachment->way->shape);
    return request;
}

/* The places at which the rows meet a job's rate or cores, where those do not name them. */
static rl_keyset spread_over(rl_builder *b, const rl_attachment *attachment) {
    rl_keyset labels = rl_keyset_only(b->dictionary, attachment->summed, RL_KIND_LABEL);
    if (rl_keyset_is_empty(&labels) || !attachment->route.links.count)
        return (rl_keyset){0};
    return rl_keyset_only(
        b->dictionary,
        rl_keyset_minus(attachment->route.links.items[0].on, attachment->way->shape->keys),
        RL_KIND_PLACE);
}

static rl_route way_back(rl_builder *b, const rl_attachment *attachment) {
    rl_route back = {0};
    rl_keyset on = attachment->on;
    for (size_t i = attachment->route.links.count; i-- > 0;) {
        const rl_route_link *link = &attachment->route.links.items[i];
        RL_PUSH(b->arena, &back.links,
                (rl_route_link){link->table, .on = rl_keyset_and(on, link->table->shape->keys)});
        on = link->on;
    }
    return back;
}

/* A job's cores, or its rate, on one node are a part of the job's. */
static const rl_step *open_operand(rl_builder *b, const rl_step *operand,
                                   const rl_attachment *attachment, rl_keyset keys) {
    rl_keyset places = spread_over(b, attachment);
    bool adds_up = !rl_keyset_is_empty(&attachment->summed);
    operand = rl_open_lists(b, operand, keys,
                            adds_up ? RL_SHARED : rl_sharing_of(attachment->way->quantity));
    if (!rl_keyset_is_empty(&places)) {
        rl_route back = way_back(b, attachment);
        operand = rl_relate_series(
            b, operand, NULL,
            (rl_relating){&back, {.keys = places, .ignores_time = true}, .sharing = RL_SHARED});
    }
    return rl_emit_portion(b, operand, (rl_strings){0});
}

static const rl_step *attach_series(rl_builder *b, const rl_step *rows, const rl_attaching *how,
                                    rl_keyset on) {
    const rl_way *way = how->attachment->way;
    const rl_demand request = operand_request(b, rows, how, on);
    const rl_step *operand = rl_build_way(b, way, request);
    rl_keyset domains = rl_keyset_or(way->shape->domains, spread_over(b, how->attachment));
    operand = open_operand(b, operand, how->attachment, domains);

    rl_keyset finer = rl_keyset_minus(domains, on);
    /* An amount is divided among all the series, whenever they have samples. */
    rl_demand listed = request;
    listed.all_time = listed.all_time || how->divides;
    if (!rl_keyset_is_empty(&finer))
        rows = rl_emit(b, "natural_join",
                       RL_IN(rows, rl_distinct_keys(b, operand, way, domains, listed)),
                       "{s:o, s:o, s:o*, s:b}", "on", rl_json_list(rl_key_names(b, on)), "take",
                       rl_json_list(rl_key_names(b, finer)), "divide", rl_json_if(how->divides),
                       "review", true);
    json_t *series = rl_json_list(rl_key_names(b, domains));
    if (way->shape->timing == RL_STEPS && !rl_step_has(rows, "_time"))
        return rl_emit(
            b, "step_join",
            RL_IN(rl_step_has(rows, "_value") ? rl_emit_shorten(b, rows, true) : rows, operand),
            "{s:o, s:s}", "on", series, "into", how->into);
    return rl_emit(b, "interpolation_join", RL_IN(rows, rl_emit_ends(b, operand)),
                   "{s:o, s:s, s:s*, s:s}", "on", series, "into", how->into, "clock",
                   rl_clock_of(way->origin), "of", rl_quantity_name(b->arena, way->quantity));
}

static const rl_step *attach_table(rl_builder *b, const rl_step *rows, const rl_attaching *how,
                                   rl_keyset on) {
    const rl_way *way = how->attachment->way;
    bool same_row = how->attachment->same_row;
    rl_keyset own = rl_plain_domains(way->shape);
    if (same_row)
        on = rl_keys_in(b, rows, own);
    const rl_step *operand = open_operand(
        b, rl_build_way(b, way, operand_request(b, rows, how, on)), how->attachment, on);
    operand = rl_emit_rename(b, operand, "_value", how->into);
    rl_strings keys = rl_key_names(b, on);
    if (!same_row)
        operand = rl_emit_present(b, operand, keys);

    /* Two records of one job go together, whatever each says of its times. */
    rl_keyset labels = rl_keyset_only(b->dictionary, on, RL_KIND_LABEL);
    bool is_one_thing = same_row || (rl_step_has(rows, "_row") && !rl_keyset_is_empty(&labels));
    bool is_timed = rl_has_stretch(operand) && rl_has_time(rows) && !is_one_thing;
    rl_strings take = rl_union(b, rl_key_names(b, rl_keyset_minus(own, on)), RL_STRINGS(how->into));
    return rl_emit(b, is_timed ? "span_join" : "natural_join", RL_IN(rows, operand),
                   "{s:o, s:o, s:o*, s:b, s:b}", "on",
                   rl_json_list(same_row ? rl_union(b, RL_STRINGS("_row"), keys) : keys), "take",
                   rl_json_list(take), "divide", rl_json_if(how->divides && take.count > 1),
                   "unmatched", true, "review", true);
}

static const rl_step *add_up(rl_builder *b, const rl_step *rows, const rl_attaching *how) {
    rl_strings summed = rl_key_names(b, how->attachment->summed);
    rl_strings by = {0};
    RL_EACH (column, rows->columns)
        if (!rl_strings_has(summed, *column) && !rl_equal(*column, how->into))
            RL_PUSH(b->arena, &by, *column);
    rows = rl_emit(b, "summary", RL_IN(rows), "{s:o, s:s, s:s, s:s}", "by", rl_json_list(by),
                   "summary", "sum", "of", how->into, "into", how->into);
    return rl_emit_drop(b, rows, RL_STRINGS("_rows"));
}

static const char *hidden(rl_builder *b, const rl_dimension *key) {
    return rl_format(b->arena, "_own_%s", key->name);
}

const rl_step *rl_attach_to(rl_builder *b, const rl_step *rows, rl_attaching how) {
    const rl_attachment *attachment = how.attachment;
    bool is_summed = !rl_keyset_is_empty(&attachment->summed);
    /* A sum over CPUs is over all of them, even for a row that is about one. */
    rl_keyset own = rl_keys_in(b, rows, attachment->summed);
    rl_keyset on = rl_keyset_or(rl_keyset_minus(attachment->on, own), spread_over(b, attachment));
    how.divides = how.divides && !is_summed;

    if (!attachment->same_row) {
        rl_demand request = {.keys = on,
                             .clocks = how.request.clocks,
                             .during = how.request.during,
                             .all_time = how.request.all_time,
                             .for_instants = rl_step_has(rows, "_time")};
        rl_relating relating = {&attachment->route, request,
                                .sharing = how.divides ? RL_SHARED : RL_UNSHARED};
        rows = rl_relate_series(b, rows, NULL, relating);
    }
    RL_EACH_MEMBER (key, own, b->dictionary)
        rows = rl_emit_rename(b, rows, key->name, hidden(b, key));
    rows = rl_shape_is_sampled(attachment->way->shape) ? attach_series(b, rows, &how, on)
                                                       : attach_table(b, rows, &how, on);
    if (is_summed)
        rows = add_up(b, rows, &how);
    RL_EACH_MEMBER (key, own, b->dictionary)
        rows = rl_emit_rename(b, rows, hidden(b, key), key->name);
    return rows;
}
