/* coverage(X): the time between X's neighbouring samples, out of all the time for which its series
 * belong to the answer row. */
#include "plan/build/builder.h"

static const rl_step *seconds(const rl_task *task, const rl_step *stretches) {
    const rl_step *rows =
        rl_emit(task->b, "span_length", RL_IN(rl_task_place(task, stretches)), "{}");
    return rl_emit_summary(task->b, rows, rl_task_groups(task, rows), "sum", NULL);
}

/* A rate covers the step that it was taken over, even the first. */
static const rl_way *measured_way(const rl_choice *choice) {
    RL_EACH (check, choice->checks)
        if (check->kind == RL_CHECK_OWN)
            return choice->way;
    return choice->way->kind == RL_WAY_RATE ? choice->way->from : choice->way;
}

const rl_step *rl_summarise_coverage(const rl_task *task) {
    rl_builder *b = task->b;
    const rl_way *way = measured_way(task->choice);
    const rl_step *rows =
        rl_build_way(b, way, rl_demand_beyond(b, rl_task_request(task), way->origin));
    const rl_step *steps = rl_task_check(task, rows);
    if (way->shape->timing == RL_SAMPLES)
        steps = rl_emit(b, "integral", RL_IN(steps), "{s:o, s:s}", "series",
                        rl_json_list(rl_key_columns(b, steps, way->shape->domains)), "clock",
                        way->origin->name);
    const rl_step *covered =
        seconds(task, rl_task_relate(task, rl_emit_clip(b, steps), RL_UNSHARED));

    /* A series that is silent throughout the range is expected all the same. */
    const rl_demand ever = {.all_time = true};
    const rl_step *series = rl_task_series(task, rows, ever, RL_UNSHARED);
    const rl_step *times = rl_emit_read(b, (rl_read){.dataset = way->origin, .request = &ever});
    const rl_step *expected =
        rl_emit(b, "extent", RL_IN(series, times), "{s:o*}", "in_range", rl_json_if(b->is_bounded));
    expected = seconds(task, rl_emit_clip(b, expected));
    return rl_emit(b, "coverage", RL_IN(expected, covered), "{s:o}", "on",
                   rl_json_list(rl_task_groups(task, covered)));
}
