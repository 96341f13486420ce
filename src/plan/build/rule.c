/* The rows of a formula: its driver's, with each other operand attached. */
#include "plan/build/builder.h"

static const char *operand_column(rl_builder *b, size_t operand) {
    return rl_format(b->arena, "_%c", (char)('a' + operand));
}

static const rl_way *unbound(const rl_way *way) {
    return way->kind == RL_WAY_BOUND || way->kind == RL_WAY_SAME ? unbound(way->from) : way;
}

/* The keys that the rule's rows have from the driver's. */
static rl_keyset driver_keys(const rl_way *way) {
    const rl_shape *shape = way->from->shape;
    return rl_keyset_minus(rl_shape_is_sampled(shape) ? shape->domains : shape->keys,
                           way->driver_summed);
}

static const rl_step *build_driver(rl_builder *b, const rl_way *way, rl_demand request,
                                   bool carries_amount) {
    const rl_way *from = way->from;
    rl_keyset keys = driver_keys(way);
    RL_EACH (operand, way->operands)
        request.keys = rl_keyset_or(request.keys, rl_attachment_keys(operand));
    request.keys = rl_keyset_and(request.keys, keys);
    request = rl_demand_on(b, request, keys);
    const rl_step *rows = rl_build_way(b, from, request);

    rl_strings series = rl_key_columns(b, rows, keys);
    if (!rl_keyset_is_empty(&way->driver_summed))
        return rl_emit_distinct(b, rows, rl_union(b, series, RL_STRINGS("_time")));
    /* Whatever was derived from samples has one row at a time already. */
    if (from->shape->timing == RL_SAMPLES && unbound(from)->kind == RL_WAY_STORED &&
        !carries_amount)
        return rl_emit(b, "curve", RL_IN(rows), "{s:o}", "series", rl_json_list(series));
    return rows;
}

/* An interpolation makes its own note of what it could not find. */
static json_t *expected_operands(rl_builder *b, const rl_way *way) {
    json_t *names = json_object();
    RL_EACH (operand, way->operands)
        if (operand->way->shape->timing != RL_SAMPLES && operand->way->shape->timing != RL_EVENTS)
            json_object_set_new(names, operand_column(b, operand->operand),
                                json_string(rl_quantity_name(b->arena, operand->way->quantity)));
    return names;
}

const rl_step *rl_build_rule(rl_builder *b, const rl_way *way, rl_demand request) {
    const rl_dimension *dimension = way->quantity.dimension;
    bool is_amount = dimension->kind == RL_KIND_AMOUNT;
    bool adds = rl_quantity_adds(way->quantity) && rl_quantity_adds(way->from->quantity);
    bool has_steps = way->from->shape->timing == RL_STEPS;
    bool becomes_samples = has_steps && way->shape->timing != RL_STEPS;

    const rl_step *rows = build_driver(b, way, request, is_amount && adds);
    /* A derived driver has rows just outside `during`, which notes would take to lack operands. */
    bool overhangs = has_steps || (request.during && unbound(way->from)->kind != RL_WAY_STORED);
    rl_demand beside = overhangs ? rl_demand_beyond(b, request, way->origin) : request;
    RL_EACH (operand, way->operands) {
        bool is_steps = operand->way->shape->timing == RL_STEPS;
        if (becomes_samples && !is_steps)
            rows = rl_emit_ends(b, rows);
        rows = rl_attach_to(
            b, rows, (rl_attaching){operand, operand_column(b, operand->operand), beside, adds});
    }
    const char *driver = operand_column(b, way->driver);
    rows = rl_emit_rename(b, rl_emit_rename(b, rows, "_value", driver), "_tilt",
                          rl_format(b->arena, "%s_tilt", driver));
    rows = rl_emit(b, "formula", RL_IN(rows), "{s:s, s:s, s:o*, s:o}", "formula",
                   dimension->rule->arithmetic, "gives", dimension->name, "amount",
                   rl_json_if(is_amount), "expect", expected_operands(b, way));
    rows = becomes_samples ? rl_emit_ends(b, rows) : rl_emit_shorten(b, rows, is_amount);
    return rl_emit_tests(b, rows,
                         rl_tests_on(b, request.tests,
                                     rl_keyset_minus(driver_keys(way), way->from->shape->lists),
                                     false));
}
