#include "plan/overlay.h"

rl_overlay *rl_overlay_of(rl_plan_stage *stage, const rl_step *step) {
    return stage->kernels ? stage->kernels->steps[step->index].overlay : NULL;
}

/* Rows of the link that agree on all but their times are one claim. */
static rl_strings claim_columns(rl_plan_stage *stage, const rl_step *step, rl_strings on,
                                bool is_timed) {
    rl_strings columns = {0};
    RL_EACH (column, step->inputs.items[1]->columns)
        if (!rl_strings_has(on, *column) &&
            !(is_timed && rl_strings_has(RL_STRINGS("_start", "_end", "_from", "_to"), *column)))
            RL_PUSH(stage->arena, &columns, *column);
    return columns;
}

static bool are_names(rl_strings columns) {
    RL_EACH (column, columns)
        if (**column == '_')
            return false;
    return columns.count <= RL_KEY_MOST_PARTS;
}

rl_overlay *rl_join_overlay(rl_plan_stage *stage, const rl_step *step, rl_stretch spans,
                            const char *label) {
    const rl_step *link = step->inputs.items[1];
    rl_strings on = rl_step_list(stage->arena, step, "on");
    rl_strings take = rl_step_list(stage->arena, step, "take");
    bool divides = rl_step_flag(step, "divide");
    rl_strings claim =
        divides ? claim_columns(stage, step, on, rl_step_is(step, "span_join")) : (rl_strings){0};
    const char *number = divides ? "_weight" : "_share";
    if (!stage->kernels || !are_names(on) || take.count > RL_KEY_MOST_PARTS ||
        claim.count > RL_KEY_MOST_PARTS)
        return NULL;

    rl_overlay_shape shape = {.key_width = on.count,
                              .taken_width = take.count,
                              .divides = divides,
                              .claim_width = claim.count,
                              .has_number = rl_step_has(link, number),
                              .has_label = label != NULL,
                              .is_once = rl_step_flag(step, "once"),
                              .keeps_unmatched = rl_step_flag(step, "unmatched"),
                              .forever = RL_FOREVER};
    rl_text query = {.arena = stage->arena};
    rl_text_add(&query, "SELECT %s, %s", spans.from, spans.to);
    RL_EACH (column, on)
        rl_text_add(&query, ", CAST(%s AS VARCHAR)", rl_name(stage, *column));
    rl_strings others = rl_strings_concat(stage->arena, take, claim);
    RL_EACH (column, others)
        rl_text_add(&query, ", %s", rl_name(stage, *column));
    if (shape.has_number)
        rl_text_add(&query, ", CAST(%s AS DOUBLE)", number);
    if (label)
        rl_text_add(&query, ", %s", rl_name(stage, label));
    rl_text_add(&query, " FROM %s", rl_relation(stage, link));

    rl_overlay *overlay = rl_overlay_create(stage->kernels->workspace, shape);
    if (stage->kernels->feed(stage, rl_text_get(&query), rl_overlay_add, overlay) &&
        rl_overlay_finish(overlay))
        stage->kernels->steps[step->index].overlay = overlay;
    else
        rl_overlay_abandon(overlay);
    return rl_overlay_of(stage, step);
}

static rl_strings segment_columns(rl_plan_stage *stage, const rl_step *step) {
    return rl_strings_concat(stage->arena, rl_step_list(stage->arena, step, "on"),
                             RL_STRINGS("_segment", "_from", "_to", "_claims"));
}

const char *rl_link_members(rl_plan_stage *stage, const rl_step *step, const char *column) {
    const rl_overlay *overlay = rl_overlay_of(stage, step);
    rl_strings on = rl_step_list(stage->arena, step, "on");
    return overlay && rl_strings_has(on, column)
               ? rl_held_results(stage, rl_overlay_keys(overlay), on)
               : rl_members_of(stage, step->inputs.items[1], RL_STRINGS(column));
}

const char *rl_overlay_grid(rl_plan_stage *stage, const rl_step *step) {
    return rl_held_results(stage, rl_overlay_segments(rl_overlay_of(stage, step)),
                           segment_columns(stage, step));
}

const char *rl_overlay_link(rl_plan_stage *stage, const rl_step *step) {
    rl_strings names = rl_strings_concat(stage->arena, segment_columns(stage, step),
                                         rl_step_list(stage->arena, step, "take"));
    RL_PUSH(stage->arena, &names, "_share");
    return rl_held_results(stage, rl_overlay_members(rl_overlay_of(stage, step)), names);
}

rl_held rl_held_to_join(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    rows.on = rl_held_parts(stage, &rows, rl_step_list(stage->arena, step, "on"));
    return rows.overlay || rows.is_portioned || rl_held_is_placed(rows) ? (rl_held){0} : rows;
}

rl_held rl_held_joined(rl_plan_stage *stage, const rl_step *step, rl_held rows) {
    rows.overlay = rl_overlay_of(stage, step);
    rows.taken = rl_step_list(stage->arena, step, "take");
    return rows.overlay ? rows : (rl_held){0};
}
