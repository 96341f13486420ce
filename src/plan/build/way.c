#include "plan/build/builder.h"

static rl_named_unit unit_of(rl_builder *b, rl_quantity quantity) {
    return (rl_named_unit){rl_quantity_units(b->arena, quantity), rl_quantity_unit(quantity)};
}

/* From the units of `from` times seconds to that power, to the way's own. */
static const rl_step *convert_derived(rl_builder *b, const rl_step *rows, const rl_way *way,
                                      int seconds) {
    rl_named_unit from =
        way->from ? unit_of(b, way->from->quantity) : (rl_named_unit){"1", RL_UNIT_ONE};
    if (seconds)
        from = (rl_named_unit){rl_format(b->arena, seconds > 0 ? "%s s" : "%s/s", from.name),
                               rl_unit_product(from.unit, RL_UNIT_SECOND, seconds)};
    return rl_emit_convert(b, rows, from, unit_of(b, way->quantity));
}

static json_t *series_of(rl_builder *b, const rl_step *rows, const rl_way *way) {
    return rl_json_list(rl_key_columns(b, rows, way->shape->domains));
}

static const rl_step *increase(rl_builder *b, const rl_step *samples, const rl_way *way,
                               const char *wraps_at) {
    return rl_emit(b, "increase", RL_IN(samples), "{s:o, s:s, s:s*}", "series",
                   series_of(b, samples, way), "clock", way->origin->name, "wraps_at", wraps_at);
}

static rl_read read_for(const rl_way *way, const rl_demand *request) {
    return (rl_read){way->origin, request->keys, request,
                     .numbered = !rl_shape_is_sampled(way->shape)};
}

static bool are_alike(const rl_column *a, const rl_column *b) {
    return rl_unit_equal(a->unit, b->unit) && rl_equal(a->wraps_at, b->wraps_at);
}

static const rl_step *read_alike(rl_builder *b, const rl_way *way, const rl_demand *request,
                                 const rl_column *like) {
    rl_columns columns = {0};
    RL_EACH (column, way->table->columns)
        if (are_alike(*column, like))
            RL_PUSH(b->arena, &columns, *column);
    const rl_step *rows =
        rl_emit_tests(b, rl_read_values(b, read_for(way, request), columns), request->tests);
    rows = way->kind == RL_WAY_INCREASE ? increase(b, rows, way, like->wraps_at)
                                        : rl_emit_present(b, rows, RL_STRINGS("_value"));
    return rl_emit_convert(b, rows, (rl_named_unit){like->units, like->unit},
                           unit_of(b, way->quantity));
}

/* Wide columns may each have their own units and modulus. */
static const rl_step *stored(rl_builder *b, const rl_way *way, rl_demand request) {
    rl_columns columns = way->table->columns;
    if (!rl_is_measure(way->quantity.dimension))
        return rl_emit_tests(b, rl_read_values(b, read_for(way, &request), columns), request.tests);
    if (way->kind == RL_WAY_INCREASE)
        request = rl_demand_beyond(b, request, way->origin);
    rl_steps parts = {0};
    RL_EACH (column, columns) {
        const rl_column **first = columns.items;
        while (!are_alike(*first, *column))
            first++;
        if (first == column)
            RL_PUSH(b->arena, &parts, read_alike(b, way, &request, *column));
    }
    return rl_emit_append(b, parts);
}

static const rl_step *held_on_spans(rl_builder *b, const rl_way *way, rl_demand request) {
    rl_keyset holders = rl_plain_domains(way->shape);
    const rl_step *spans = rl_emit_read(b, read_for(way, &request));
    const rl_step *held = rl_build_way(b, way->from, (rl_demand){.all_time = true});
    return rl_emit_tests(b, rl_add_holdings(b, spans, holders, held, "_value"), request.tests);
}

static const rl_step *from_span(rl_builder *b, const rl_way *way, rl_demand request) {
    const rl_dimension *dimension = way->quantity.dimension;
    request.for_instants = false;
    if (way->from) {
        const rl_step *held =
            way->table ? held_on_spans(b, way, request) : rl_build_way(b, way->from, request);
        return convert_derived(
            b, rl_emit(b, "span_length", RL_IN(held), "{s:s}", "times", "_value"), way, 1);
    }
    const rl_dimension *times = dimension->times;
    bool is_list = times && rl_keyset_has(&way->shape->lists, times);
    if (times)
        rl_keyset_add(&request.keys, times);
    rl_read read = read_for(way, &request);
    if (dimension->wait_of)
        read.columns = json_pack("{s:o}", "_submit",
                                 rl_cell_json(rl_dataset_time(way->origin, RL_FORM_SUBMIT)));
    const rl_step *rows = rl_emit_tests(b, rl_emit_read(b, read), request.tests);
    if (times && !is_list)
        rows = rl_emit_present(b, rows, RL_STRINGS(times->name));
    rows = rl_emit(b, "span_length", RL_IN(rows), "{s:s*, s:s*}", "times_members",
                   is_list ? rl_list_column(b, times) : NULL, "since",
                   dimension->wait_of ? "_submit" : NULL);
    return convert_derived(b, rows, way, 1);
}

static const rl_step *rate(rl_builder *b, const rl_way *way, rl_demand request) {
    rl_timing timing = way->from->shape->timing;
    request.for_instants = false;
    const rl_step *rows = rl_build_way(
        b, way->from, timing == RL_SAMPLES ? rl_demand_beyond(b, request, way->origin) : request);
    if (timing == RL_SAMPLES)
        rows = increase(b, rows, way, NULL);
    return convert_derived(
        b, rl_emit(b, "rate", RL_IN(rows), "{s:o*}", "at_end", rl_json_if(timing != RL_SPANS)), way,
        -1);
}

static const rl_step *integral(rl_builder *b, const rl_way *way, rl_demand request) {
    const rl_step *samples = rl_build_way(b, way->from, rl_demand_beyond(b, request, way->origin));
    const rl_step *steps = rl_emit(b, "integral", RL_IN(samples), "{s:o, s:s}", "series",
                                   series_of(b, samples, way), "clock", way->origin->name);
    return convert_derived(b, steps, way, 1);
}

static const rl_step *bound(rl_builder *b, const rl_way *way, rl_demand request) {
    rl_tests tests = {0};
    RL_EACH (test, request.tests)
        RL_PUSH(b->arena, &tests, *test);
    rl_keyset keys = {0};
    RL_EACH (binding, way->bindings) {
        rl_test *test = RL_NEW(b->arena, rl_test);
        *test =
            (rl_test){.quantity.dimension = rl_dictionary_find(b->dictionary, binding->dimension),
                      .relation = "="};
        RL_PUSH(b->arena, &test->texts, binding->member);
        RL_PUSH(b->arena, &tests, test);
        rl_keyset_add(&keys, test->quantity.dimension);
    }
    request.tests = tests;
    request.keys = rl_keyset_or(request.keys, keys);
    const rl_step *rows =
        rl_open_lists(b, rl_build_way(b, way->from, request), keys, rl_sharing_of(way->quantity));
    rows = rl_emit_tests(b, rl_emit_portion(b, rows, (rl_strings){0}),
                         rl_tests_on(b, tests, rl_plain_keys(way->from->shape), false));
    rl_strings spent = rl_key_names(b, keys);
    RL_EACH_MEMBER (key, keys, b->dictionary)
        RL_PUSH(b->arena, &spent, rl_list_column(b, key));
    return rl_emit_drop(b, rows, spent);
}

const rl_step *rl_build_way(rl_builder *b, const rl_way *way, rl_demand request) {
    const rl_shape *shape = way->shape;
    request = rl_demand_on(b, request, rl_plain_keys(shape));
    request.keys = rl_keyset_or(
        rl_keyset_and(rl_keyset_or(request.keys, rl_tested_keys(request.tests)), shape->keys),
        rl_shape_is_sampled(shape) ? shape->domains : rl_plain_domains(shape));
    switch (way->kind) {
    case RL_WAY_SPAN:
        return from_span(b, way, request);
    case RL_WAY_RATE:
        return rate(b, way, request);
    case RL_WAY_INTEGRAL:
        return integral(b, way, request);
    case RL_WAY_SAME:
        return convert_derived(b, rl_build_way(b, way->from, request), way, 0);
    case RL_WAY_BOUND:
        return bound(b, way, request);
    case RL_WAY_RULE:
        return rl_build_rule(b, way, request);
    default:
        return stored(b, way, request);
    }
}
