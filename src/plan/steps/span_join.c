/* Joins rows to the link's spans that hold them: an instant whole, a stretch cut at their edges.
 * Rows with no time stand for all time. See plan/join.h.
 *
 * Spans overlap, so for each key they are first cut into segments that do not. Whatever is worked
 * out among the spans (shares, repeats) is then worked out once for each segment, and a sample
 * needs one look-up however many spans hold it. */
#include "plan/join.h"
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
        rl_step_add(step, plan, RL_NAMES("_from", "_to"));
    return rl_join_derive(step, plan, err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_join_describe(arena, step,
                            rl_step_has(step, "_time") ? " within spans" : " over spans");
}

/* The link's columns but its times. */
static rl_strings link_columns(rl_stage *stage, const rl_step *step) {
    rl_strings columns = {0};
    RL_EACH (column, step->inputs.items[1]->columns)
        if (!rl_strings_has(RL_NAMES("_start", "_end", "_from", "_to"), *column))
            RL_PUSH(stage->arena, &columns, *column);
    return columns;
}

static const char *write(rl_stage *stage, const rl_step *step) {
    const rl_step *rows = step->inputs.items[0];
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    rl_strings columns = link_columns(stage, step);
    rl_stretch span = rl_stretch_of(stage, step->inputs.items[1], "l.");
    const char *spans =
        rl_sql(stage, "(SELECT %1$s%2$s AS _from, %3$s AS _to FROM %4$s l WHERE %2$s < %3$s)",
               rl_leading(stage, "", columns), span.from, span.to, rl_input(stage, step, 1));
    rl_grid grid = rl_grid_create(stage, step, spans, keys);
    const char *held = rl_keep(
        stage, step, "held",
        rl_sql(stage,
               "SELECT %s%s AS _segment FROM %s l\n"
               "JOIN %s a ON %s AND a._from = l._from\nJOIN %s b ON %s AND b._from = l._to",
               rl_leading(stage, "l.", columns),
               rl_say(stage, RL_SQL_EACH_NUMBER, "a._segment", "b._segment - 1"), spans, grid.table,
               rl_same(stage, "l", "a", keys), grid.table, rl_same(stage, "l", "b", keys)));
    const char *members = rl_join_members(stage, step, held, RL_NAMES("_segment"));

    const char *placed = rl_helper(stage, step, "placed");
    stage->engine->keep(stage, placed, rl_grid_place(stage, grid, rows), RL_SQL_CREATE_VIEW);
    rl_strings computed = rl_join_columns(stage, step);
    const char *edges = "";
    if (!rl_step_has(rows, "_time")) {
        rl_stretch own = rl_stretch_of(stage, rows, "r.");
        RL_PUSH(stage->arena, &computed, "_from");
        RL_PUSH(stage->arena, &computed, rl_sql(stage, "greatest(%s, g._from)", own.from));
        RL_PUSH(stage->arena, &computed, "_to");
        RL_PUSH(stage->arena, &computed, rl_sql(stage, "least(%s, g._to)", own.to));
        edges = rl_sql(stage, " LEFT JOIN %s g ON g._segment = r._segment", grid.table);
    }
    return rl_sql(stage, "SELECT %s\nFROM %s r%s\n%s (%s) m ON m._segment = r._segment",
                  rl_output(stage, step, "r.", computed), placed, edges, rl_join_keyword(step),
                  members);
}

static const char *held_in_range(rl_stage *stage, const rl_step *step) {
    return rl_sql(stage, "%s h JOIN %s g ON g._segment = h._segment AND %s",
                  rl_helper(stage, step, "held"), rl_helper(stage, step, "grid"),
                  rl_in_range(stage, (rl_stretch){"g._from", "g._to"}));
}

static void review_sharing(rl_stage *stage, const rl_step *step) {
    const rl_step *link = step->inputs.items[1];
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    const char *lead = rl_leading(stage, "", keys);
    double shared = *rl_ask_numbers(
        stage, 1,
        rl_sql(stage,
               "SELECT count(*) FROM (SELECT DISTINCT %s1 FROM (SELECT DISTINCT h.* FROM %s\n"
               "SEMI JOIN %s r ON %s) GROUP BY %s_segment HAVING count(*) > 1)",
               lead, held_in_range(stage, step), rl_input(stage, step, 0),
               rl_same(stage, "h", "r", keys), lead));
    if (shared > 0 && keys.count)
        rl_note(stage, "%s: %s shared at times, with amounts divided %s", link->subject,
                rl_counted(stage, shared, keys.items[keys.count - 1]),
                rl_step_has(link, "_weight") ? "by what each holds" : "equally");
}

/* Gives the number of members in range, and notes those at places that the rows never reach. */
static double review_all(rl_stage *stage, const rl_step *step, const json_t *expect) {
    const char *label = rl_json_text(expect, "label");
    const char *place = rl_json_text(expect, "place");
    const char *all = rl_sql(stage, "(SELECT * FROM %s WHERE %s) a", rl_input(stage, step, 2),
                             rl_in_range(stage, rl_stretch_of(stage, step->inputs.items[2], "")));
    const char *count = rl_sql(stage, "count(DISTINCT %s)", rl_name(stage, label));
    const char **dark =
        place ? stage->engine->ask(stage, 2,
                                   rl_sql(stage,
                                          "SELECT min(%1$s), %2$s FROM %3$s ANTI JOIN %4$s l ON "
                                          "a.%1$s = l.%1$s WHERE %1$s IS NOT NULL",
                                          rl_name(stage, place), count, all,
                                          rl_input(stage, step, 1)))
              : NULL;
    if (dark && dark[0])
        rl_note(stage, "%s: %s on a %s that %s does not reach, such as '%s'",
                rl_json_text(expect, "dataset"), rl_counted(stage, rl_number_in(dark[1]), label),
                place, step->subject, dark[0]);
    return *rl_ask_numbers(stage, 1, rl_sql(stage, "SELECT %s FROM %s", count, all));
}

static void review_expected(rl_stage *stage, const rl_step *step, const json_t *expect) {
    const char *label = rl_json_text(expect, "label");
    const char *dataset = rl_json_text(expect, "dataset");
    const char *name = rl_name(stage, label);
    const double *found = rl_ask_numbers(
        stage, 2,
        rl_sql(
            stage,
            "SELECT count(DISTINCT h.%1$s), count(DISTINCT h.%1$s) FILTER (WHERE p._segment IS NOT "
            "NULL)\n"
            "FROM %2$s LEFT JOIN (SELECT DISTINCT _segment FROM %3$s) p ON p._segment = h._segment",
            name, held_in_range(stage, step), rl_helper(stage, step, "placed")));
    double all = step->inputs.count > 2 ? review_all(stage, step, expect) : found[0];
    if (found[1] < all)
        rl_note(stage, "%s: %s of %s %s no sample in %s", rl_json_text(expect, "of"),
                rl_counted(stage, all - found[1], ""), rl_counted(stage, all, label),
                all - found[1] == 1 ? "has" : "have", step->subject);
    if (2 * found[1] > found[0])
        return;
    bool is_instant = rl_step_has(step, "_time");
    rl_stretch own = is_instant ? (rl_stretch){"_time", "_time"}
                                : rl_stretch_of(stage, step->inputs.items[0], "");
    rl_review_times(stage, step->subject,
                    rl_sql(stage, "SELECT min(%s), max(%s) FROM %s", own.from, own.to,
                           rl_input(stage, step, 0)),
                    dataset,
                    rl_sql(stage, "SELECT min(_from), max(_to) FROM %s WHERE %s IS NOT NULL",
                           rl_input(stage, step, 1), name));
}

static void review(rl_stage *stage, const rl_step *step) {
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
    .rereads = RL_SECOND_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .review = review,
};
