/* Summarising a place, a label or time itself: counting, listing, the first and the last. */
#include "plan/build/builder.h"

/* Those of the choice's own that tell two members of one name apart. */
static rl_keyset places_around(const rl_dimension *member, const rl_choice *choice) {
    rl_keyset places = {0};
    for (const rl_dimension *place = member->within; place; place = place->within)
        rl_keyset_add(&places, place);
    return rl_keyset_and(places, rl_plain_keys(choice->shape));
}

static const rl_step *gather(const rl_task *task) {
    rl_builder *b = task->b;
    const rl_way *way = task->choice->way;
    rl_demand request = rl_task_request(task);
    if (!task->times || !rl_shape_is_sampled(way->shape))
        return rl_task_place(task,
                             rl_task_gather(task, rl_build_way(b, way, request), RL_UNSHARED));
    /* At another value's times, a series has the members of its nearest sample. */
    const rl_step *rows =
        rl_task_check(task, rl_build_way(b, way, rl_demand_beyond(b, request, way->origin)));
    rows = rl_emit_present(b, rows,
                           rl_key_columns(b, rows, rl_keyset_of(task->value->quantity.dimension)));
    rows = rl_emit_hold(b, rows, way->shape->domains, way->origin, true);
    return rl_task_place(task, rl_task_relate(task, rows, RL_UNSHARED));
}

static const rl_step *summarise_times(const rl_task *task, const rl_step *rows) {
    const char *summary = task->value->summary;
    bool is_count = rl_equal(summary, "count");
    if (is_count && !rl_shape_is_sampled(task->choice->shape)) {
        rows = rl_task_once(task, rows, rl_task_identity(task));
        return rl_emit_summary(task->b, rows, rl_task_groups(task, rows), summary, "_row");
    }
    rl_strings edges = rl_equal(summary, "min") ? RL_STRINGS("_time", "_from", "_start")
                                                : RL_STRINGS("_time", "_to", "_end");
    edges = rl_columns_in(task->b, rows, edges);
    return rl_emit_summary(task->b, rows, rl_task_groups(task, rows), summary,
                           edges.count ? edges.items[0] : NULL);
}

static const rl_step *last_member(const rl_task *task, const rl_step *rows) {
    const char *member = task->value->quantity.dimension->name;
    rows = rl_emit_present(task->b, rows, RL_STRINGS(member));
    return rl_emit(task->b, "summary", RL_IN(rows), "{s:o, s:s, s:s, s:b}", "by",
                   rl_json_list(rl_task_groups(task, rows)), "summary", "last", "of", member,
                   "text", true);
}

const rl_step *rl_summarise_members(rl_task task, const rl_decision *decision) {
    rl_builder *b = task.b;
    const rl_dimension *dimension = task.value->quantity.dimension;
    const char *summary = task.value->summary;
    bool counts_members = rl_is_key(dimension) && rl_equal(summary, "count");
    rl_keyset around = {0};
    rl_steps parts = {0};
    rl_strings groups = {0};
    RL_EACH (choice, decision->choices) {
        task.choice = choice;
        task.also = counts_members ? places_around(dimension, choice) : (rl_keyset){0};
        around = rl_keyset_or(around, task.also);
        rl_keyset_add(&task.also, dimension);
        const rl_step *rows = gather(&task);
        groups = rl_task_groups(&task, rows);
        if (!summary || counts_members)
            rows = rl_emit_distinct(b, rows, rl_union(b, groups, rl_key_names(b, task.also)));
        else
            rows = rl_is_key(dimension) ? last_member(&task, rows) : summarise_times(&task, rows);
        RL_PUSH(b->arena, &parts, rows);
    }

    if (counts_members)
        return rl_emit(b, "count_members", parts, "{s:o, s:s, s:o}", "by", rl_json_list(groups),
                       "of", dimension->name, "around", rl_json_list(rl_key_names(b, around)));
    const rl_step *all = rl_emit_append(b, parts);
    if (parts.count == 1)
        return all;
    return summary ? rl_emit_summary(b, all, groups, summary, NULL)
                   : rl_emit_distinct(b, all, groups);
}
