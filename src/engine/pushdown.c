/* Asking a database for only the rows near the plan's range. Each `read` step drops the others
 * itself, so if every read of a dataset does, no step can tell that they never came. The interval
 * could, so it is measured on rows that are fetched apart. */
#include "engine/session.h"

static bool reads(const rl_step *step, const rl_plan_dataset *dataset) {
    return rl_equal(step->kind->op, "read") && rl_equal(step->subject, dataset->name);
}

/* The cell, [column, reading], that a read takes for a role; or NULL. */
static const json_t *cell_for(const rl_step *step, const char *role) {
    return json_object_get(json_object_get(step->json, "columns"), role);
}

static const json_t *first_time(const rl_step *step) {
    return cell_for(step, rl_step_has(step, "_start") ? "_start" : "_time");
}

static bool is_read_as(const json_t *cell, const char *reading) {
    return rl_equal(json_string_value(json_array_get(cell, 1)), reading);
}

/* An edited plan may read its times in ways that the database's test does not mirror. */
static bool has_usual_times(const rl_step *step) {
    const json_t *start = cell_for(step, "_start");
    const json_t *end = cell_for(step, "_end");
    if (!start)
        return is_read_as(cell_for(step, "_time"), "time");
    return json_equal(json_array_get(start, 0), json_array_get(end, 0))
               ? is_read_as(start, "span_start") && is_read_as(end, "span_end")
               : is_read_as(start, "edge") && is_read_as(end, "edge");
}

/* A SQL rule's interval cannot be measured before the rule has run, perhaps on these very rows. */
static bool waits_for_rule(rl_stage *stage, const rl_step *step) {
    rl_strings clocks = rl_step_list(stage->arena, step, "near_range");
    RL_EACH (name, clocks) {
        const rl_plan_dataset *clock = rl_plan_find_dataset(stage->plan, *name);
        if (clock->made_by && !clock->has_interval && !stage->plan->max_gap_us)
            return true;
    }
    return false;
}

/* One of the dataset's reads, if all keep near the range by the same times; else NULL. */
static const rl_step *narrow_read(rl_stage *stage, const rl_plan_dataset *dataset) {
    /* Which rows are skipped depends on every column, and so then does the interval. */
    bool skips = rl_equal(rl_setting_text(dataset->settings, "on_error"), "skip");
    if (!rl_database_kind_named(rl_json_text(dataset->json, "format")) || dataset->made_by ||
        !rl_plan_has_range(stage->plan) || (skips && dataset->is_clock && !dataset->has_interval))
        return NULL;
    const rl_step *first = NULL;
    RL_EACH (each, stage->plan->steps) {
        const rl_step *step = *each;
        if (!reads(step, dataset))
            continue;
        first = first ? first : step;
        if (!json_object_get(step->json, "near_range") || !has_usual_times(step) ||
            !json_equal(first_time(step), first_time(first)) ||
            (cell_for(step, "_end") != cell_for(first, "_end") &&
             !json_equal(cell_for(step, "_end"), cell_for(first, "_end"))) ||
            waits_for_rule(stage, step))
            return NULL;
    }
    return first;
}

bool rl_is_narrowed(rl_stage *stage, const rl_plan_dataset *dataset) {
    return narrow_read(stage, dataset) != NULL;
}

static rl_time_field time_field(const rl_plan_dataset *dataset, const json_t *cell) {
    rl_time_field field = {json_string_value(json_array_get(cell, 0)), RL_EPOCH_BY_SIZE};
    const char *unit =
        field.name ? rl_json_text(json_object_get(dataset->json, "epoch_units"), field.name) : NULL;
    if (unit)
        rl_epoch_unit_parse(&field.epoch_unit, unit);
    return field;
}

rl_row_choice rl_rows_that_matter(rl_session *session, const rl_plan_dataset *dataset) {
    rl_stage *stage = &session->stage;
    const rl_step *read = narrow_read(stage, dataset);
    if (!read)
        return (rl_row_choice){0};
    int64_t margin_us = 0;
    RL_EACH (step, stage->plan->steps)
        if (reads(*step, dataset)) {
            int64_t own_us = rl_windows_us(stage, rl_step_list(stage->arena, *step, "near_range"));
            margin_us = own_us > margin_us ? own_us : margin_us;
        }
    return (rl_row_choice){.time = time_field(dataset, first_time(read)),
                           .end = time_field(dataset, cell_for(read, "_end")),
                           .from_us = stage->plan->from_us - margin_us - dataset->clock_offset_us,
                           .to_us = stage->plan->to_us + margin_us - dataset->clock_offset_us};
}

/* Some of a dataset's cells, fetched apart from its rows. */
typedef struct side_fetch {
    rl_source_spec spec;
    rl_strings names; /* in SQL, of the spec's columns */
} side_fetch;

static void add_column(side_fetch *fetch, rl_stage *stage, const char *name,
                       rl_source_column column) {
    RL_PUSH(stage->arena, &fetch->spec.columns, column);
    RL_PUSH(stage->arena, &fetch->names, name);
}

static void add_cell(side_fetch *fetch, rl_stage *stage, const rl_source_spec *whole,
                     const rl_plan_dataset *dataset, rl_plan_cell cell) {
    size_t index = rl_plan_find_cell(dataset, cell);
    add_column(fetch, stage, rl_sql(stage, "c%zu", index), whole->columns.items[index]);
}

static side_fetch fetch_of_keys(rl_stage *stage, const rl_source_spec *whole,
                                const rl_plan_dataset *dataset) {
    side_fetch fetch = {.spec = *whole};
    fetch.spec.columns.items = NULL;
    fetch.spec.columns.count = 0;
    json_t *series = json_object_get(dataset->json, "series");
    RL_EACH_KEY (column, series) {
        add_cell(&fetch, stage, whole, dataset,
                 (rl_plan_cell){column, rl_json_text(series, column)});
        RL_PUSH(stage->arena, &fetch.spec.choice.series, column);
    }
    return fetch;
}

static const char *run_fetch(rl_session *session, const side_fetch *fetch) {
    rl_stage *stage = &session->stage;
    rl_source source;
    if (session->status != RL_OK ||
        !rl_session_check(session, rl_source_open(&source, stage->arena, session->answer->db,
                                                  &fetch->spec, session->err)))
        return "";
    return rl_sql(stage, "(SELECT * FROM (%s) f(%s))", source.select,
                  rl_join(stage->arena, fetch->names, ", "));
}

/* The database counts each spelling of a key. Which spellings are one series, and which series come
 * first, is settled here as it is for a file. */
static rl_strings tags_to_measure(rl_session *session, side_fetch counts) {
    rl_stage *stage = &session->stage;
    rl_strings key = counts.names;
    counts.spec.choice.counts = true;
    add_column(&counts, stage, "_tag", (rl_source_column){.name = RL_SERIES_TAG});
    add_column(&counts, stage, "_rows",
               (rl_source_column){.name = RL_SERIES_ROWS, .reading = RL_READ_NUMBER});
    const char *relation = run_fetch(session, &counts);
    const char *query = rl_sql(stage, "SELECT DISTINCT _tag FROM %s r SEMI JOIN (%s) s ON %s",
                               relation, rl_series_to_measure(stage, relation, key, "sum(_rows)"),
                               rl_same(stage, "r", "s", key));
    rl_strings tags = {0};
    if (session->status == RL_OK)
        session->status = rl_db_ask(&tags, stage->arena, session->answer->db, query, session->err);
    if (!tags.count) /* no tags would ask for every row */
        RL_PUSH(stage->arena, &tags, "");
    return tags;
}

const char *rl_fetch_series_to_measure(rl_session *session, const rl_plan_dataset *dataset) {
    rl_stage *stage = &session->stage;
    rl_source_spec whole;
    rl_session_announce(session, rl_sql(stage, "measuring the interval of %s", dataset->name));
    if (session->status != RL_OK ||
        !rl_session_check(session, rl_describe_dataset(&whole, stage, dataset, session->err)))
        return "";
    side_fetch times = fetch_of_keys(stage, &whole, dataset);
    if (times.names.count)
        times.spec.choice.tags = tags_to_measure(session, fetch_of_keys(stage, &whole, dataset));
    add_cell(&times, stage, &whole, dataset,
             (rl_plan_cell){rl_json_text(dataset->json, "time"), "time"});
    const char *relation = run_fetch(session, &times);
    rl_session_note_doubts(session, dataset->name);
    return relation;
}
