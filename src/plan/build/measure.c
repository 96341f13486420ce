/* Summarising a gauge, an amount or an allocation, so that each source row counts once. */
#include "plan/build/builder.h"

static const rl_step *summarise(const rl_task *task, const rl_step *rows) {
    return rl_emit_summary(task->b, rows, rl_task_groups(task, rows), task->value->summary, NULL);
}

static bool is_summary(const rl_task *task, const char *name) {
    return !task->value->of_totals && rl_equal(task->value->summary, name);
}

/* Whether levels are added across series, rather than each seen whole. */
static bool takes_totals(const rl_task *task) {
    return !rl_quantity_is_amount(task->value->quantity) &&
           (task->value->of_totals || is_summary(task, "sum"));
}

/* From `rows` that have one share of one series at each _time. */
static const rl_step *summarise_totals(const rl_task *task, const rl_step *rows) {
    rl_builder *b = task->b;
    rl_strings groups = rl_task_groups(task, rows);
    rows = rl_emit_summary(b, rows, rl_union(b, groups, RL_STRINGS("_time")), "sum", NULL);
    return rl_emit_summary(b, rows, groups, task->value->of_totals ? task->value->summary : "mean",
                           NULL);
}

static const rl_step *typical_total(const rl_task *task, const rl_step *rows) {
    rl_builder *b = task->b;
    rl_strings series = rl_key_columns(b, rows, task->choice->shape->domains);
    rows = rl_emit_portion(b, rl_task_gather(task, rows, RL_SHARED), (rl_strings){0});
    rows = rl_emit(b, "tick", RL_IN(rows), "{s:s}", "clock", task->choice->way->origin->name);
    if (task->question->every)
        rows = rl_emit(b, "explode_span", RL_IN(rows), "{s:s, s:o*}", "every",
                       task->question->every, "in_range", rl_json_if(b->is_bounded));
    rl_strings each =
        rl_union(b, rl_union(b, rl_task_groups(task, rows), RL_STRINGS("_time")), series);
    return summarise_totals(task, rl_emit_summary(b, rows, each, "mean", NULL));
}

/* Each series that reaches an answer row is read at that row's time. */
static const rl_step *at_leading_times(const rl_task *task, rl_demand request) {
    rl_builder *b = task->b;
    const rl_way *way = task->choice->way;
    request = rl_demand_beyond(b, request, way->origin);
    const rl_step *samples = rl_build_way(b, way, request);
    rl_strings series = rl_key_columns(b, samples, way->shape->domains);
    bool totals = takes_totals(task);
    const rl_step *rows = rl_task_place(
        task, rl_task_series(task, samples, request, totals ? RL_SHARED : RL_UNSHARED));
    rows = rl_emit(b, "interpolation_join",
                   RL_IN(rl_emit_drop(b, rows, RL_STRINGS("_from", "_to")), samples),
                   "{s:o, s:s, s:s*, s:s}", "on", rl_json_list(series), "into", "_value", "clock",
                   rl_clock_of(way->origin), "of", rl_quantity_name(b->arena, way->quantity));
    rows = rl_task_check(task, rl_emit_present(b, rows, RL_STRINGS("_value")));
    return totals ? summarise_totals(task, rl_emit_portion(b, rows, (rl_strings){0}))
                  : summarise(task, rows);
}

static const rl_step *summarise_instants(const rl_task *task, const rl_step *rows) {
    if (takes_totals(task) && task->choice->shape->timing == RL_SAMPLES)
        return typical_total(task, rows);
    bool is_shared = is_summary(task, "sum") ||
                     (rl_quantity_is_amount(task->value->quantity) && !is_summary(task, "count"));
    rows = rl_task_gather(task, rows, is_shared ? RL_SHARED : RL_UNSHARED);
    return summarise(task, rl_task_place(task, rl_emit_portion(task->b, rows, (rl_strings){0})));
}

static const rl_step *summarise_steps(const rl_task *task, const rl_step *rows) {
    rows = rl_task_place(task, rl_task_gather(task, rows, RL_SHARED));
    return summarise(task, rl_emit_portion(task->b, rows, RL_STRINGS("span")));
}

/* A job that has a row for each of its nodes has one span, which supplies one value. */
static rl_strings owner_identity(const rl_task *task) {
    rl_builder *b = task->b;
    const rl_way *way = task->choice->way;
    rl_keyset own = rl_plain_domains(way->shape);
    rl_keyset labels = rl_keyset_only(b->dictionary, own, RL_KIND_LABEL);
    rl_keyset owner = labels;
    RL_EACH_MEMBER (place, own, b->dictionary)
        RL_EACH_MEMBER (label, labels, b->dictionary)
            if (rl_is_within(label, place))
                rl_keyset_add(&owner, place);
    if (way->kind != RL_WAY_SPAN || rl_keyset_is_empty(&labels) || rl_keyset_equal(&owner, &own))
        return rl_task_identity(task);
    return rl_union(b, rl_key_names(b, owner), RL_STRINGS("_start"));
}

/* What the time that is left to a row is a fraction of. */
static rl_strings whole_of_time(const rl_task *task, const rl_step *rows) {
    rl_strings of = {0};
    if (rl_step_has(rows, "_time") || !rl_step_has(rows, "_from"))
        return of;
    bool is_level = !rl_quantity_is_amount(task->value->quantity);
    bool in_buckets = is_level && rl_step_has(rows, "_bucket");
    if (!in_buckets || !is_summary(task, "sum"))
        RL_PUSH(task->b->arena, &of, "span");
    if (in_buckets)
        RL_PUSH(task->b->arena, &of, "bucket");
    if (is_level && task->b->is_bounded)
        RL_PUSH(task->b->arena, &of, "range");
    return of;
}

static rl_strings places_in(rl_builder *b, const rl_step *rows) {
    rl_strings places = {0};
    RL_EACH (column, rows->columns) {
        const rl_dimension *key = rl_dictionary_find(b->dictionary, *column);
        if (key && key->kind == RL_KIND_PLACE)
            RL_PUSH(b->arena, &places, *column);
    }
    return places;
}

static const rl_step *summarise_parts(const rl_task *task, const rl_step *rows) {
    rl_builder *b = task->b;
    rl_sharing sharing = rl_sharing_of(task->value->quantity);
    rows = rl_task_place(task, rl_task_gather(task, rows, sharing));
    rows = rl_emit_portion(b, rows, whole_of_time(task, rows));
    if (sharing == RL_SHARED && is_summary(task, "sum"))
        return summarise(task, rows);

    rl_strings each = rl_union(b, rl_task_groups(task, rows), owner_identity(task));
    if (is_summary(task, "last"))
        each = rl_union(b, each, rl_columns_in(b, rows, RL_STRINGS("_time", "_start")));
    rl_strings at_each_place = sharing == RL_SHARED ? each : rl_union(b, each, places_in(b, rows));
    rows = rl_emit_summary(b, rows, at_each_place, "sum", NULL);
    if (at_each_place.count > each.count)
        rows = rl_emit_summary(b, rows, each, "max", NULL);
    return summarise(task, rl_emit_drop(b, rows, RL_STRINGS("_rows")));
}

static const rl_step *summarise_records(const rl_task *task, const rl_step *rows) {
    /* A node's own cores are not divided among all the jobs that it ever ran. */
    const rl_shape *shape = task->choice->shape;
    rl_keyset labels = rl_keyset_only(task->b->dictionary, shape->domains, RL_KIND_LABEL);
    bool is_fixture = !rl_quantity_is_amount(task->value->quantity) &&
                      rl_keyset_is_empty(&labels) &&
                      shape->timing != task->choice->route.shape->timing;
    if (rl_quantity_adds(task->value->quantity) && !is_fixture && !is_summary(task, "count"))
        return summarise_parts(task, rows);
    rows = rl_task_place(task, rl_task_gather(task, rows, RL_UNSHARED));
    return summarise(
        task,
        rl_task_once(task, rows, rl_union(task->b, owner_identity(task), RL_STRINGS("_value"))));
}

const rl_step *rl_summarise_measure(const rl_task *task) {
    const rl_choice *choice = task->choice;
    rl_demand request = rl_task_request(task);
    if (task->times && rl_shape_is_sampled(choice->shape))
        return at_leading_times(task, request);
    const rl_step *rows = rl_build_way(task->b, choice->way, request);
    if (!rl_shape_is_sampled(choice->shape))
        return summarise_records(task, rows);
    if (choice->shape->timing == RL_STEPS && is_summary(task, "sum"))
        return summarise_steps(task, rows);
    return summarise_instants(task, rl_emit_ends(task->b, rows));
}
