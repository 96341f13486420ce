/* Applying a --where on a measure. */
#include "plan/build/builder.h"

/* A job passes if any sample that it holds does. */
static const rl_step *check_spans(const rl_task *task, const rl_step *rows,
                                  const rl_measure_filter *check) {
    rl_builder *b = task->b;
    const rl_attachment *attachment = &check->attachment;
    const rl_demand request = {.keys = attachment->on};
    rl_demand held = request;
    if (rl_step_has(rows, "_start") && rl_task_request(task).tests.count)
        held.during = rl_emit_distinct(b, rows, RL_STRINGS("_start", "_end"));
    const rl_step *passing =
        rl_emit_check(b, rl_build_way(b, attachment->way, held), check->test, "_value");
    passing = rl_emit_clip(b, rl_open_lists(b, passing, attachment->on, RL_UNSHARED));
    const rl_step *reached =
        rl_relate_rows(b, rows, (rl_relating){.route = &attachment->route, .request = request});
    const rl_step *met = rl_emit(b, "event_join", RL_IN(reached, passing), "{s:o}", "on",
                                 rl_json_list(rl_key_names(b, attachment->on)));
    return rl_emit(b, "natural_join", RL_IN(rows, met), "{s:o}", "on",
                   rl_json_list(rl_task_identity(task)));
}

static const char *tested_column(rl_builder *b, const rl_measure_filter *check) {
    return rl_format(b->arena, "_tested_%s", check->test->quantity.dimension->name);
}

static const rl_step *keep_passing(const rl_task *task, const rl_step *rows,
                                   const rl_measure_filter *check) {
    rl_builder *b = task->b;
    const char *column = tested_column(b, check);
    rl_demand request = rl_demand_beyond(b, rl_task_request(task), task->choice->way->origin);
    return rl_emit_check(
        b, rl_attach_to(b, rows, (rl_attaching){&check->attachment, column, request, false}),
        check->test, column);
}

/* The keys that the verdict on a row depends on. A step's is that at its own end. */
static rl_keyset probed_keys(const rl_task *task, const rl_step *rows,
                             const rl_measure_filter *check) {
    rl_keyset keys = rl_attachment_keys(&check->attachment);
    return rl_keys_in(
        task->b, rows,
        rl_step_has(rows, "_time") ? keys : rl_keyset_or(keys, task->choice->shape->domains));
}

static rl_strings probed_columns(const rl_task *task, const rl_step *rows,
                                 const rl_measure_filter *check) {
    return rl_union(task->b, rl_key_columns(task->b, rows, probed_keys(task, rows, check)),
                    rl_step_has(rows, "_time") ? RL_STRINGS("_time")
                                               : RL_STRINGS("_start", "_end"));
}

/* Where a row meets several of the other measure's series, it passes if any does, and only once. */
static const rl_step *check_samples(const rl_task *task, const rl_step *rows,
                                    const rl_measure_filter *check) {
    rl_builder *b = task->b;
    const rl_attachment *attachment = &check->attachment;
    const rl_shape *shape = attachment->way->shape;
    rl_keyset own = rl_plain_keys(task->choice->shape);
    if (rl_shape_is_sampled(shape) && rl_keyset_covers(&own, &shape->domains) &&
        rl_keyset_is_empty(&attachment->summed))
        return rl_emit_drop(b, keep_passing(task, rows, check),
                            RL_STRINGS(tested_column(b, check)));

    rl_strings on = probed_columns(task, rows, check);
    const rl_step *passing = keep_passing(task, rl_emit_distinct(b, rows, on), check);
    bool is_cut = rl_step_has(passing, "_from");
    if (is_cut)
        on = rl_key_columns(b, rows, probed_keys(task, rows, check));
    return rl_emit(b, is_cut ? "span_join" : "natural_join", RL_IN(rows, passing), "{s:o}", "on",
                   rl_json_list(on));
}

/* The other measure's domains that the choice's own route brings in. One job's samples then pass
 * that job, and not the others on its node. */
static rl_keyset met_on_route(const rl_task *task, const rl_measure_filter *check) {
    const rl_choice *choice = task->choice;
    const rl_attachment *attachment = &check->attachment;
    if (check->kind != RL_CHECK_JOINED || task->times || !rl_shape_is_sampled(choice->shape))
        return (rl_keyset){0};
    rl_keyset domains = rl_keyset_minus(attachment->way->shape->domains, attachment->summed);
    return rl_keyset_minus(rl_keyset_and(domains, choice->route.shape->keys), choice->shape->keys);
}

const rl_step *rl_task_check(const rl_task *task, const rl_step *rows) {
    RL_EACH (check, task->choice->checks) {
        rl_keyset met = met_on_route(task, check);
        if (check->kind == RL_CHECK_OWN)
            rows = rl_emit_check(task->b, rows, check->test, "_value");
        else if (check->kind == RL_CHECK_JOINED && rl_keyset_is_empty(&met))
            rows = rl_shape_is_sampled(task->choice->shape) ? check_samples(task, rows, check)
                                                            : check_spans(task, rows, check);
    }
    return rows;
}

/* The jobs, or places, that pass a test on a measure of their own. */
static rl_gate gate_of_records(const rl_task *task, const rl_measure_filter *check) {
    rl_builder *b = task->b;
    const rl_attachment *attachment = &check->attachment;
    const rl_shape *shape = attachment->way->shape;
    rl_demand request = {.keys = attachment->on,
                         .all_time = true,
                         .for_instants = rl_task_request(task).for_instants};
    const rl_step *passing =
        rl_emit_check(b, rl_build_way(b, attachment->way, request), check->test, "_value");
    if (attachment->same_row)
        return (rl_gate){passing, .on = rl_union(b, RL_STRINGS("_row"),
                                                 rl_key_names(b, rl_plain_domains(shape)))};
    rl_keyset labels = rl_keyset_only(b->dictionary, attachment->on, RL_KIND_LABEL);
    return (rl_gate){rl_open_lists(b, passing, attachment->on, RL_UNSHARED), attachment->on,
                     rl_key_names(b, attachment->on),
                     rl_has_stretch(passing) && rl_keyset_is_empty(&labels)};
}

static rl_gate gate_of_samples(const rl_task *task, const rl_step *rows,
                               const rl_measure_filter *check) {
    rl_builder *b = task->b;
    rl_keyset keys = rl_keyset_or(probed_keys(task, rows, check), met_on_route(task, check));
    const rl_step *passing =
        keep_passing(task, rl_emit_distinct(b, rows, probed_columns(task, rows, check)), check);
    passing = rl_open_lists(b, passing, keys, RL_UNSHARED);
    if (rl_step_has(passing, "_time"))
        passing = rl_emit_hold(b, passing, keys, NULL, true);
    return (rl_gate){passing, keys, rl_key_names(b, keys), true};
}

rl_gates rl_task_gates(const rl_task *task, const rl_step *rows) {
    rl_gates gates = {0};
    RL_EACH (check, task->choice->checks) {
        rl_keyset met = met_on_route(task, check);
        if (check->kind == RL_CHECK_GATE)
            RL_PUSH(task->b->arena, &gates, gate_of_records(task, check));
        else if (rows && !rl_keyset_is_empty(&met))
            RL_PUSH(task->b->arena, &gates, gate_of_samples(task, rows, check));
    }
    return gates;
}
