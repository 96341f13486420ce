/* The rows of a dataset. "columns" maps each column to give to [file's column, reading]. */
#include "plan/read.h"
#include "plan/held.h"
#include "plan/review.h"

#include <stdlib.h>

static const rl_parameter parameters[] = {
    {"dataset", RL_PARAMETER_TEXT, true},
    {"columns", RL_PARAMETER_OBJECT, true},
    {"numbered", RL_PARAMETER_FLAG, false},  /* give _row */
    {"inclusive", RL_PARAMETER_FLAG, false}, /* a span holds the instant of its end */
    /* Skip rows that lie outside the plan's range by more than these datasets' windows together.
     * No answer can tell, since each step reaches at most one window further. */
    {"near_range", RL_PARAMETER_CLOCKS, false},
    /* The same for the time from the first to the last of the spans in the last input. */
    {"near_spans", RL_PARAMETER_FLAG, false},
    /* A column of both: rows with a member that none of those spans has may be skipped too. */
    {"near_members", RL_PARAMETER_TEXT, false},
    /* [name, place]: note the names that several such places have, since the plan merges them. */
    {"namesakes", RL_PARAMETER_LIST, false},
    /* Note the rows that repeat another in these columns, as where two exports overlap. */
    {"unique", RL_PARAMETER_TEXTS, false},
    {0},
};

static rl_plan_cell cell_in(const json_t *pair) {
    return (rl_plan_cell){json_string_value(json_array_get(pair, 0)),
                          json_string_value(json_array_get(pair, 1))};
}

rl_plan_cell rl_read_cell(const rl_step *step, const char *column) {
    return cell_in(json_object_get(json_object_get(step->json, "columns"), column));
}

bool rl_step_reads(const rl_step *step, const rl_plan_dataset *dataset) {
    return rl_step_is(step, "read") && rl_equal(step->subject, dataset->name);
}

const rl_step *rl_read_spans(const rl_step *read) {
    return rl_step_flag(read, "near_spans") && read->inputs.count
               ? read->inputs.items[read->inputs.count - 1]
               : NULL;
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_plan_dataset *dataset = rl_plan_find_dataset(plan, rl_step_text(step, "dataset"));
    if (!dataset)
        return rl_step_fault(err, "unknown dataset '%s'", rl_step_text(step, "dataset"));
    bool is_stored = json_array_size(json_object_get(dataset->json, "paths")) ||
                     rl_setting_text(dataset->settings, "server");
    const rl_step *spans = rl_read_spans(step);
    if (rl_step_flag(step, "near_spans") && (!spans || !json_object_get(step->json, "near_range")))
        return rl_step_fault(err, "'near_spans' needs 'near_range' and an input");
    if (spans && !rl_step_needs(spans, RL_STRINGS("_start", "_end"), err))
        return false;
    const char *members = rl_step_text(step, "near_members");
    if (members && (!spans || !rl_step_has(spans, members)))
        return rl_step_fault(err, "'near_members' needs 'near_spans', and spans with that column");
    if (step->inputs.count - (spans != NULL) != !is_stored)
        return rl_step_fault(err, "dataset '%s' needs either paths, a server or an input",
                             dataset->name);
    if (!is_stored && !dataset->made_by)
        dataset->made_by = step->inputs.items[0];
    step->subject = dataset->name;
    step->columns = (rl_strings){0};

    RL_EACH_KEY (column, json_object_get(step->json, "columns")) {
        rl_plan_cell cell = rl_read_cell(step, column);
        if (!cell.column || !cell.reading)
            return rl_step_fault(err, "column '%s' must be [the file's column, a reading]", column);
        rl_plan_need_cell(plan, dataset, cell);
        rl_step_add(step, plan, RL_STRINGS(column));
    }
    if (rl_step_flag(step, "numbered"))
        rl_step_add(step, plan, RL_STRINGS("_row"));
    RL_EACH_JSON (pair, json_object_get(step->json, "namesakes"))
        if (!rl_step_needs(step, RL_STRINGS(cell_in(pair).column, cell_in(pair).reading), err))
            return false;
    if (!rl_step_needs(step, rl_step_list(&plan->arena, step, "unique"), err))
        return false;
    return rl_step_has(step, "_start") == rl_step_has(step, "_end") ||
           rl_step_fault(err, "a span needs both _start and _end");
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    rl_strings names = {0};
    RL_EACH_KEY (column, json_object_get(step->json, "columns"))
        rl_strings_add(arena, &names, rl_read_cell(step, column).column);
    return rl_format(arena, "read %s%s: %s", step->subject,
                     rl_read_spans(step) ? " near those spans" : "", rl_join(arena, names, ", "));
}

static rl_plan_dataset *dataset_of(rl_plan_stage *stage, const rl_step *step) {
    return rl_plan_find_dataset(stage->plan, step->subject);
}

const char *rl_read_cell_name(rl_plan_stage *stage, const rl_step *read, const char *column) {
    return rl_sql(stage, "c%zu",
                  rl_plan_find_cell(dataset_of(stage, read), rl_read_cell(read, column)));
}

static const char *cell(rl_plan_stage *stage, const rl_step *step, const char *column) {
    const rl_plan_dataset *dataset = dataset_of(stage, step);
    const char *name = rl_read_cell_name(stage, step, column);
    bool is_time = rl_strings_has(RL_STRINGS("time", "edge", "span_start", "span_end"),
                                  rl_read_cell(step, column).reading);
    return is_time && dataset->clock_offset_us
               ? rl_sql(stage, "(%s + %s)", name, rl_integer(stage, dataset->clock_offset_us))
               : name;
}

static const char *span_end(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "coalesce(%s, %s)", cell(stage, step, "_end"),
                  rl_integer(stage, stage->plan->now_us));
}

static const char *has_span(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "%s <= %s", cell(stage, step, "_start"), span_end(stage, step));
}

static const char *expression(rl_plan_stage *stage, const rl_step *step, const char *column) {
    if (rl_equal(column, "_start"))
        return rl_sql(stage, "CASE WHEN %s THEN %s END", has_span(stage, step),
                      cell(stage, step, column));
    if (rl_equal(column, "_end"))
        return rl_sql(stage, "CASE WHEN %s THEN %s%s END", has_span(stage, step),
                      span_end(stage, step), rl_step_flag(step, "inclusive") ? " + 1" : "");
    return cell(stage, step, column);
}

static int64_t time_in(const char *cell) {
    int64_t time_us = cell ? strtoll(cell, NULL, 10) : 0;
    return time_us < -RL_FOREVER ? -RL_FOREVER : time_us > RL_FOREVER ? RL_FOREVER : time_us;
}

/* With the last instant, which a span may include. No spans leave only the first of 1970. */
static rl_bounds extent_of(rl_plan_stage *stage, const rl_step *spans) {
    rl_holding *known = stage->kernels ? &stage->kernels->steps[spans->index] : &(rl_holding){0};
    if (!known->has_extent) {
        const char **edges = stage->engine->ask(
            stage, 2,
            rl_sql(stage, "SELECT min(_start), max(_end) FROM %s", rl_relation(stage, spans)));
        known->from_us = time_in(edges[0]);
        known->to_us = time_in(edges[1]);
        known->has_extent = true;
    }
    return (rl_bounds){known->from_us, known->to_us + 1};
}

static int64_t margin_us(rl_plan_stage *stage, const rl_step *step) {
    return rl_windows_us(stage, rl_step_list(stage->arena, step, "near_range"));
}

rl_bounds rl_read_bounds_near(rl_plan_stage *stage, const rl_step *read, const rl_step *spans) {
    rl_bounds b = {stage->plan->from_us, stage->plan->to_us};
    if (!json_object_get(read->json, "near_range") || !rl_has_time(read) ||
        !(spans || rl_plan_has_range(stage->plan)))
        return (rl_bounds){-RL_FOREVER, RL_FOREVER};
    if (spans && !stage->cannot_ask) {
        rl_bounds extent = extent_of(stage, spans);
        b.from_us = extent.from_us > b.from_us ? extent.from_us : b.from_us;
        b.to_us = extent.to_us < b.to_us ? extent.to_us : b.to_us;
    }
    return (rl_bounds){b.from_us - margin_us(stage, read), b.to_us + margin_us(stage, read)};
}

rl_bounds rl_read_bounds(rl_plan_stage *stage, const rl_step *read) {
    return rl_read_bounds_near(stage, read, rl_read_spans(read));
}

static const char *reaches(rl_plan_stage *stage, const rl_step *step, const char *from,
                           const char *to) {
    bool is_span = rl_step_has(step, "_start");
    return rl_sql(stage, "%s >= %s AND %s < %s",
                  is_span ? span_end(stage, step) : cell(stage, step, "_time"), from,
                  cell(stage, step, is_span ? "_start" : "_time"), to);
}

/* For a script, which has to find the spans' extent as it runs. */
static const char *near_spans(rl_plan_stage *stage, const rl_step *step) {
    if (!stage->cannot_ask || !rl_read_spans(step) || !rl_has_time(step))
        return "";
    const char *spans = rl_relation(stage, rl_read_spans(step));
    const char *margin = rl_integer(stage, margin_us(stage, step));
    return rl_sql(stage, " AND %s",
                  reaches(stage, step,
                          rl_sql(stage, "(SELECT min(_start) - %s FROM %s)", margin, spans),
                          rl_sql(stage, "(SELECT max(_end) + 1 + %s FROM %s)", margin, spans)));
}

static const char *near_range(rl_plan_stage *stage, const rl_step *step) {
    rl_bounds bounds = rl_read_bounds(stage, step);
    if (bounds.from_us <= -RL_FOREVER && bounds.to_us >= RL_FOREVER)
        return "TRUE";
    return reaches(stage, step, rl_integer(stage, bounds.from_us), rl_integer(stage, bounds.to_us));
}

/* To be asked once the source is open. Testing the times would mean decoding them. */
static bool may_lack_time(rl_plan_stage *stage, const rl_step *step) {
    return rl_step_has(step, "_time") && !(dataset_of(stage, step)->has_every_time &&
                                           rl_equal(rl_read_cell(step, "_time").reading, "time"));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = stage->kernels->dataset(stage, step);
    rl_strings key = {RL_NEW_ARRAY(stage->arena, const char *, rows.key.count), rows.key.count};
    rl_strings values = {0};
    rl_positions slots = {0};
    RL_EACH_KEY (column, json_object_get(step->json, "columns")) {
        const char *name = rl_read_cell_name(stage, step, column);
        if (rl_strings_has(rows.key, name)) {
            key.items[*rl_held_parts(stage, &rows, RL_STRINGS(name)).items] = column;
        } else if (!rl_equal(column, "_time") ||
                   !rl_equal(rl_read_cell(step, column).reading, "time")) {
            RL_PUSH(stage->arena, &values, column);
            RL_PUSH(stage->arena, &slots, rl_held_slot(&rows, name));
        }
    }
    rl_bounds bounds = rl_read_bounds(stage, step);
    return (rl_held){rl_flow_then(rl_flow_select(rows.flow, slots),
                                  (rl_op){RL_OP_CLIP, .from = bounds.from_us, .to = bounds.to_us}),
                     .key = key, .values = values};
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *source = stage->engine->source(stage, step);
    rl_strings computed = {0};
    RL_EACH_KEY (column, json_object_get(step->json, "columns")) {
        RL_PUSH(stage->arena, &computed, column);
        RL_PUSH(stage->arena, &computed, expression(stage, step, column));
    }
    return rl_sql(stage, "SELECT %s FROM %s WHERE %s%s%s", rl_output(stage, step, "", computed),
                  source, near_range(stage, step), near_spans(stage, step),
                  may_lack_time(stage, step)
                      ? rl_sql(stage, " AND %s IS NOT NULL", cell(stage, step, "_time"))
                      : "");
}

static double count_where(rl_plan_stage *stage, const rl_step *step, const char *condition) {
    const char *source = stage->engine->source(stage, step);
    return *rl_ask_numbers(stage, 1,
                           rl_sql(stage, "SELECT count(*) FROM %s WHERE %s", source, condition));
}

static double count_untimed(rl_plan_stage *stage, const rl_step *step) {
    const rl_flow *held = stage->kernels ? stage->kernels->dataset(stage, step).flow : NULL;
    held = stage->kernels && !held ? stage->kernels->totals(stage, step).flow : held;
    return held ? (double)held->stock->untimed_rows
                : count_where(stage, step, rl_sql(stage, "%s IS NULL", cell(stage, step, "_time")));
}

static void review_count(rl_plan_stage *stage, const rl_step *step, double count,
                         const char *consequence) {
    if (count > 0)
        rl_note(stage, "%s: %s with %s", step->subject, rl_counted(stage, count, "row"),
                consequence);
}

void rl_read_note_spans(rl_plan_stage *stage, const rl_step *read, double spanless,
                        double running) {
    review_count(stage, read, spanless, "no start, or an end before it, given no span");
    review_count(stage, read, running, "no end taken to run until now");
}

static void review_namesakes(rl_plan_stage *stage, const rl_step *step, const char *name,
                             const char *place) {
    const char *member = rl_name(stage, name);
    if (rl_equal(rl_read_cell(step, name).reading, "list"))
        member = rl_say(stage, RL_SQL_EACH_MEMBER, rl_say(stage, RL_SQL_MEMBERS, member));
    const char **found = stage->engine->ask(
        stage, 2,
        rl_sql(
            stage,
            "SELECT min(k), count(*) FROM (SELECT k FROM (SELECT %1$s AS k, %3$s AS p FROM %2$s)\n"
            "WHERE k IS NOT NULL GROUP BY k HAVING count(DISTINCT p) > 1)",
            member, rl_relation(stage, step), rl_name(stage, place)));
    if (found[0])
        rl_note(stage,
                "%s: names such as '%s' (%s in all) stand in more than one %s, and are merged",
                step->subject, found[0], found[1], place);
}

static void review_repeats(rl_plan_stage *stage, const rl_step *step, rl_strings unique) {
    double repeats = *rl_ask_numbers(
        stage, 1,
        rl_sql(stage, "SELECT sum(n - 1) FROM (SELECT count(*) AS n FROM %s WHERE %s%s)",
               rl_relation(stage, step), rl_present(stage, "", unique),
               rl_group_by(stage, unique)));
    if (repeats > 0)
        rl_note(stage,
                "%s: %s with the %s and start of another, counted again; do two exports overlap?",
                step->subject, rl_counted(stage, repeats, "row"),
                rl_step_words(stage->arena, step, "unique", ""));
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    rl_strings unique = rl_step_list(stage->arena, step, "unique");
    if (unique.count)
        review_repeats(stage, step, unique);
    if (may_lack_time(stage, step))
        review_count(stage, step, count_untimed(stage, step), "no time left out");
    if (rl_step_has(step, "_start")) {
        const double *counts =
            rl_ask_numbers(stage, 2,
                           rl_sql(stage,
                                  "SELECT count(*) FILTER (WHERE (%1$s) IS NOT TRUE), count(*) "
                                  "FILTER (WHERE %1$s AND %2$s IS NULL) FROM %3$s",
                                  has_span(stage, step), cell(stage, step, "_end"),
                                  stage->engine->source(stage, step)));
        rl_read_note_spans(stage, step, counts[0], counts[1]);
    }
    RL_EACH_JSON (pair, json_object_get(step->json, "namesakes"))
        review_namesakes(stage, step, cell_in(pair).column, cell_in(pair).reading);
}

const rl_step_kind rl_step_read = {
    .op = "read",
    .most_inputs = 2,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .review = review,
};
