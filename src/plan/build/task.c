#include "plan/build/builder.h"

static rl_keyset keys_to_reach(const rl_task *task) {
    return rl_keyset_or(task->by, task->also);
}

rl_demand rl_task_request(const rl_task *task) {
    const rl_choice *choice = task->choice;
    rl_keyset keys =
        rl_keyset_or(rl_keyset_or(keys_to_reach(task), rl_tested_keys(task->question->where)),
                     rl_route_keys(&choice->route));
    RL_EACH (check, choice->checks)
        keys = rl_keyset_or(keys, rl_attachment_keys(&check->attachment));
    if (rl_naming_in(choice))
        rl_keyset_add(&keys, rl_naming_in(choice));
    rl_timing timing = choice->shape->timing;
    const rl_value *value = task->value;
    /* An end that is included puts a span in one more bucket, but adds no time to it. */
    bool weighs_time = value->type == RL_ANSWER_TIME
                           ? value->summary != NULL
                           : value->type == RL_ANSWER_NUMBER && rl_quantity_adds(value->quantity);
    bool are_instants = task->times || timing == RL_SAMPLES || timing == RL_EVENTS || !weighs_time;
    rl_demand request = {
        .keys = rl_keyset_and(keys, choice->shape->keys),
        .tests = rl_tests_on(task->b, task->question->where, rl_plain_keys(choice->shape), true),
        .for_instants = are_instants && !rl_equal(value->summary, "coverage")};
    rl_keep_to_spans(&request, task->b, choice, task->question->where);
    return request;
}

static rl_relating relating(const rl_task *task, const rl_step *rows, rl_sharing sharing) {
    const rl_choice *choice = task->choice;
    rl_relating how = {&choice->route, rl_task_request(task), .sharing = sharing};
    how.applied = how.request.tests;
    how.request.keys = keys_to_reach(task);
    how.request.tests =
        rl_tests_on(task->b, task->question->where, rl_plain_keys(choice->shape), false);
    how.gates = rl_task_gates(task, rows);
    return how;
}

const rl_step *rl_task_relate(const rl_task *task, const rl_step *rows, rl_sharing sharing) {
    rl_relating how = relating(task, rows, sharing);
    if (!rl_shape_is_sampled(task->choice->shape))
        return rl_relate_rows(task->b, rows, how);
    if (rl_naming_in(task->choice))
        return rl_relate_named(task->b, rows, task->choice, how);
    if (rl_is_measure(task->value->quantity.dimension) &&
        task->choice->shape->timing != RL_EVENTS && !rl_equal(task->value->summary, "coverage"))
        how.expected = rl_quantity_name(task->b->arena, task->value->quantity);
    return rl_relate_series(task->b, rows, task->choice->way, how);
}

const rl_step *rl_task_series(const rl_task *task, const rl_step *rows, rl_demand of,
                              rl_sharing sharing) {
    const rl_choice *choice = task->choice;
    rl_relating how = relating(task, NULL, sharing);
    how.is_over_all_time = true;
    rl_keyset keys =
        rl_keys_in(task->b, rows, rl_keyset_or(choice->shape->domains, rl_task_request(task).keys));
    of.tests = how.applied;
    return rl_relate_series(task->b, rl_distinct_keys(task->b, rows, choice->way, keys, of), NULL,
                            how);
}

const rl_step *rl_task_gather(const rl_task *task, const rl_step *rows, rl_sharing sharing) {
    return rl_task_relate(task, rl_emit_clip(task->b, rl_task_check(task, rows)), sharing);
}

const rl_step *rl_task_place(const rl_task *task, const rl_step *rows) {
    rl_builder *b = task->b;
    if (task->times && rl_step_has(rows, "_time"))
        return rows;
    if (task->times)
        return rl_emit(b, "event_join", RL_IN(rows, task->times), "{s:o, s:[s]}", "on",
                       rl_json_list(rl_key_names(b, task->by)), "take", "_time");
    if (task->question->every && rl_has_time(rows))
        return rl_emit(b, "explode_span", RL_IN(rows), "{s:s}", "every", task->question->every);
    return rows;
}

rl_strings rl_task_groups(const rl_task *task, const rl_step *rows) {
    rl_strings groups = rl_key_names(task->b, task->by);
    rl_strings times = rl_columns_in(task->b, rows, RL_STRINGS("_bucket", "_time", "_end"));
    if (task->question->by_time && times.count)
        RL_PUSH(task->b->arena, &groups, times.items[0]);
    return groups;
}

rl_strings rl_task_identity(const rl_task *task) {
    const rl_shape *shape = task->choice->shape;
    return rl_union(task->b, RL_STRINGS("_row"), rl_key_names(task->b, rl_plain_domains(shape)));
}

const rl_step *rl_task_once(const rl_task *task, const rl_step *rows, rl_strings identity) {
    rl_strings columns = rl_task_groups(task, rows);
    if (rl_equal(task->value->summary, "last"))
        columns =
            rl_union(task->b, columns, rl_columns_in(task->b, rows, RL_STRINGS("_time", "_start")));
    return rl_emit(task->b, "distinct", RL_IN(rows), "{s:o, s:o}", "columns", rl_json_list(columns),
                   "of", rl_json_list(identity));
}
