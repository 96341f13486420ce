/* Joins rows to the link's spans that hold them: an instant whole, a stretch cut at their edges.
 * Rows with no time stand for all time. See plan/join.h.
 *
 * Spans overlap, so for each key they are first cut into segments that do not. Whatever is worked
 * out among the spans (shares, repeats) is then worked out once for each segment, and a sample
 * needs one look-up however many spans hold it. */
#include "plan/join.h"
#include "plan/overlay.h"
#include "plan/review.h"
#include "plan/series.h"

static const rl_parameter parameters[] = {
    RL_JOIN_PARAMETERS,
    /* {"of": ..., "dataset": ..., "label": ..., "place": ...}: note the members of that label, a
       column of the link, which no row falls in. A third input, with spans, lists all the members,
       and the places that they are at. */
    {"expect", RL_PARAMETER_OBJECT, false},
    {0},
};

static const rl_parameter expect_parameters[] = {
    {"of", RL_PARAMETER_TEXT, true},
    {"dataset", RL_PARAMETER_TEXT, true},
    {"label", RL_PARAMETER_TEXT, true},
    {"place", RL_PARAMETER_TEXT, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const json_t *expect = json_object_get(step->json, "expect");
    if (expect && !rl_check_parameters(expect, expect_parameters, NULL, plan, err))
        return false;
    const char *expected[] = {rl_json_text(expect, "label"), rl_json_text(expect, "place")};
    for (size_t i = 1; i < step->inputs.count; i++) {
        const rl_step *spans = step->inputs.items[i];
        if (!rl_has_stretch(spans))
            return rl_step_fault(err, "%s has no spans", spans->id);
        if (expect && !rl_step_needs(spans, (rl_strings){expected, expected[1] ? 2 : 1}, err))
            return false;
    }
    if (!rl_step_has(step, "_time"))
        rl_step_add(step, plan, RL_STRINGS("_from", "_to"));
    return rl_join_derive(step, plan, err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_join_describe(arena, step,
                            rl_step_has(step, "_time") ? " within spans" : " over spans");
}

/* The link's columns but its times. */
static rl_strings link_columns(rl_plan_stage *stage, const rl_step *step) {
    rl_strings columns = {0};
    RL_EACH (column, step->inputs.items[1]->columns)
        if (!rl_strings_has(RL_STRINGS("_start", "_end", "_from", "_to"), *column))
            RL_PUSH(stage->arena, &columns, *column);
    return columns;
}

/* Makes the helper "held", with the link's rows for each segment, and gives their members. */
static const char *members_in_sql(rl_time_grid *grid, rl_plan_stage *stage, const rl_step *step) {
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    rl_strings columns = link_columns(stage, step);
    rl_stretch span = rl_stretch_of(stage, step->inputs.items[1], "l.");
    const char *spans =
        rl_sql(stage, "(SELECT %1$s%2$s AS _from, %3$s AS _to FROM %4$s l WHERE %2$s < %3$s)",
               rl_leading(stage, "", columns), span.from, span.to, rl_input(stage, step, 1));
    *grid = rl_time_grid_create(stage, step, spans, keys);
    const char *held =
        rl_keep(stage, step, "held",
                rl_time_grid_spread(stage, *grid, rl_leading(stage, "l.", columns), spans));
    return rl_sql(stage, "(%s)", rl_join_members(stage, step, held, RL_STRINGS("_segment")));
}

/* The step's columns, with the rows cut to the segment that has the alias `segment`. */
static const char *output(rl_plan_stage *stage, const rl_step *step, const char *segment) {
    rl_strings computed = rl_join_columns(stage, step);
    rl_stretch own = rl_stretch_of(stage, step->inputs.items[0], "r.");
    if (!rl_step_has(step, "_time"))
        computed = rl_strings_concat(
            stage->arena, computed,
            RL_STRINGS("_from", rl_sql(stage, "greatest(%s, %s._from)", own.from, segment), "_to",
                       rl_sql(stage, "least(%s, %s._to)", own.to, segment)));
    return rl_output(stage, step, "r.", computed);
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const rl_step *rows = step->inputs.items[0];
    const json_t *expect = json_object_get(step->json, "expect");
    bool has_overlay = rl_join_overlay(stage, step, rl_stretch_of(stage, step->inputs.items[1], ""),
                                       rl_json_text(expect, "label"));
    /* Rows that stand for all time meet every segment of their key, so need no placing. */
    if (has_overlay && !rl_has_time(rows) && !expect) {
        stage->kernels->steps[step->index].is_emitted = true;
        return rl_sql(stage, "SELECT %s\nFROM %s r %s %s m ON %s", output(stage, step, "m"),
                      rl_input(stage, step, 0), rl_join_keyword(step), rl_overlay_link(stage, step),
                      rl_same(stage, "r", "m", rl_step_list(stage->arena, step, "on")));
    }

    rl_time_grid grid = has_overlay ? rl_time_grid_of_overlay(stage, step) : (rl_time_grid){0};
    const char *members =
        has_overlay ? rl_overlay_link(stage, step) : members_in_sql(&grid, stage, step);
    const char *placed = rl_helper(stage, step, "placed");
    stage->engine->keep(stage, placed, rl_time_grid_place(stage, grid, rows), RL_SQL_CREATE_VIEW);
    bool needs_edges = !has_overlay && !rl_step_has(rows, "_time");
    return rl_sql(
        stage, "SELECT %s\nFROM %s r%s\n%s %s m ON m._segment = r._segment",
        output(stage, step, has_overlay ? "m" : "g"), placed,
        needs_edges ? rl_sql(stage, " LEFT JOIN %s g ON g._segment = r._segment", grid.table) : "",
        rl_join_keyword(step), members);
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    return rl_held_joined(stage, step, rl_held_to_join(stage, step));
}

static const char *held_in_range(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "%s h JOIN %s g ON g._segment = h._segment AND %s",
                  rl_helper(stage, step, "held"), rl_helper(stage, step, "grid"),
                  rl_in_range(stage, (rl_stretch){"g._from", "g._to"}));
}

/* A query for the keys of the segments in range that have several claims. */
static const char *crowded(rl_plan_stage *stage, const rl_step *step, rl_strings keys) {
    const char *lead = rl_leading(stage, "", keys);
    if (rl_overlay_of(stage, step))
        return rl_sql(stage, "SELECT %s_segment FROM %s WHERE _claims > 1 AND %s", lead,
                      rl_overlay_grid(stage, step),
                      rl_in_range(stage, (rl_stretch){"_from", "_to"}));
    return rl_sql(stage,
                  "SELECT %1$s_segment FROM (SELECT DISTINCT h.* FROM %2$s)\n"
                  "GROUP BY %1$s_segment HAVING count(*) > 1",
                  lead, held_in_range(stage, step));
}

static void review_sharing(rl_plan_stage *stage, const rl_step *step) {
    const rl_step *link = step->inputs.items[1];
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    double shared = *rl_ask_numbers(
        stage, 1,
        rl_sql(stage, "SELECT count(*) FROM (SELECT DISTINCT %s1 FROM (%s) c SEMI JOIN %s r ON %s)",
               rl_leading(stage, "", keys), crowded(stage, step, keys),
               rl_members_of(stage, step->inputs.items[0], keys), rl_same(stage, "c", "r", keys)));
    if (shared > 0 && keys.count)
        rl_note(stage, "%s: %s shared at times, with amounts divided %s", link->subject,
                rl_counted(stage, shared, keys.items[keys.count - 1]),
                rl_step_has(link, "_weight") ? "by what each holds" : "equally");
}

/* Gives the number of members in range, and notes those at places that the rows never reach. */
static double review_all(rl_plan_stage *stage, const rl_step *step, const json_t *expect) {
    const char *label = rl_json_text(expect, "label");
    const char *place = rl_json_text(expect, "place");
    const char *all = rl_sql(stage, "(SELECT * FROM %s WHERE %s) a", rl_input(stage, step, 2),
                             rl_in_range(stage, rl_stretch_of(stage, step->inputs.items[2], "")));
    const char *name = rl_name(stage, label);
    if (!place)
        return *rl_ask_numbers(stage, 1,
                               rl_sql(stage, "SELECT count(DISTINCT %s) FROM %s", name, all));
    const char **found = stage->engine->ask(
        stage, 3,
        rl_sql(stage,
               "SELECT count(*), count(_dark), min(_dark) FROM (\n"
               "SELECT min(CASE WHEN l.%1$s IS NULL THEN a.%1$s END) AS _dark FROM %3$s\n"
               "LEFT JOIN (SELECT DISTINCT %1$s FROM %4$s) l ON a.%1$s = l.%1$s\n"
               "WHERE a.%2$s IS NOT NULL GROUP BY a.%2$s)",
               rl_name(stage, place), name, all, rl_link_members(stage, step, place)));
    if (found[2])
        rl_note(stage, "%s: %s on a %s that %s does not reach%s, such as '%s'",
                rl_json_text(expect, "dataset"), rl_counted(stage, rl_number_in(found[1]), label),
                place, step->subject, rl_plan_has_range(stage->plan) ? " in the range" : "",
                found[2]);
    return rl_number_in(found[0]);
}

/* A fold has marked the segments that it reached. Otherwise the rows are placed once more. */
static rl_label_counts count_members(rl_plan_stage *stage, const rl_step *step, const char *name) {
    const char *reached =
        rl_sql(stage, "SELECT DISTINCT _segment FROM %s", rl_helper(stage, step, "placed"));
    rl_overlay *overlay = rl_overlay_of(stage, step);
    if (overlay && !overlay->is_reached_known)
        stage->kernels->feed(stage, reached, rl_overlay_reach, overlay);
    if (overlay)
        return rl_overlay_count_labels(overlay, stage->plan->from_us, stage->plan->to_us);
    const double *found =
        rl_ask_numbers(stage, 2,
                       rl_sql(stage,
                              "SELECT count(DISTINCT h.%1$s),\n"
                              "count(DISTINCT h.%1$s) FILTER (WHERE p._segment IS NOT NULL)\n"
                              "FROM %2$s LEFT JOIN (%3$s) p ON p._segment = h._segment",
                              name, held_in_range(stage, step), reached));
    return (rl_label_counts){(size_t)found[0], (size_t)found[1]};
}

static void review_expected(rl_plan_stage *stage, const rl_step *step, const json_t *expect) {
    const char *label = rl_json_text(expect, "label");
    const char *dataset = rl_json_text(expect, "dataset");
    const char *name = rl_name(stage, label);
    rl_label_counts counts = count_members(stage, step, name);
    double all = step->inputs.count > 2 ? review_all(stage, step, expect) : (double)counts.held;
    double missed = all - (double)counts.reached;
    if (missed > 0)
        rl_note(stage, "%s: %s of %s %s no sample in %s", rl_json_text(expect, "of"),
                rl_counted(stage, missed, ""), rl_counted(stage, all, label),
                missed == 1 ? "has" : "have", step->subject);
    if (2 * counts.reached > counts.held)
        return;
    bool is_instant = rl_step_has(step, "_time");
    rl_stretch own = is_instant ? (rl_stretch){"_time", "_time"}
                                : rl_stretch_of(stage, step->inputs.items[0], "");
    rl_stretch spans = rl_stretch_of(stage, step->inputs.items[1], "");
    rl_review_times(stage, step->subject,
                    rl_sql(stage, "SELECT min(%s), max(%s) FROM %s", own.from, own.to,
                           rl_input(stage, step, 0)),
                    dataset,
                    rl_sql(stage, "SELECT min(%s), max(%s) FROM %s WHERE %s IS NOT NULL",
                           spans.from, spans.to, rl_input(stage, step, 1), name));
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    const json_t *expect = json_object_get(step->json, "expect");
    if (rl_step_flag(step, "review"))
        rl_review_keys(stage, step, rl_step_list(stage->arena, step, "on"));
    if (rl_step_flag(step, "review") && rl_step_flag(step, "divide"))
        review_sharing(stage, step);
    if (expect)
        review_expected(stage, step, expect);
}

const rl_step_kind rl_step_span_join = {
    .op = "span_join",
    .least_inputs = 2,
    .most_inputs = 3,
    .parameters = parameters,
    .rereads_in_sql = RL_SECOND_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT,
    .review = review,
};
