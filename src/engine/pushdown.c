/* Asking a source for only the rows near the plan's range, or near the spans that pass its tests.
 * Each `read` step drops the others itself, so if every read of a dataset does, no step can tell
 * that they never came. The interval could, and so could a list of the members that it ever has. A
 * database is asked for those apart; files are then read whole. */
#include "engine/session.h"
#include "plan/read.h"

enum { LONGEST_WAY_TO_DISTINCT = 8 };

static bool reads_by(rl_plan_stage *stage, const rl_step *step, const rl_plan_dataset *dataset,
                     const char *opening) {
    return rl_step_reads(step, dataset) &&
           (!opening || rl_equal(rl_opening_of(rl_session_of(stage), step), opening));
}

static rl_plan_cell first_time(const rl_step *read) {
    return rl_read_cell(read, rl_step_has(read, "_start") ? "_start" : "_time");
}

static bool is_read_as(const rl_step *read, const char *column, const char *reading) {
    return rl_equal(rl_read_cell(read, column).reading, reading);
}

/* An edited plan may read its times in ways that the database's test does not mirror. */
static bool has_usual_times(const rl_step *read) {
    if (!rl_step_has(read, "_start"))
        return is_read_as(read, "_time", "time");
    return rl_equal(rl_read_cell(read, "_start").column, rl_read_cell(read, "_end").column)
               ? is_read_as(read, "_start", "span_start") && is_read_as(read, "_end", "span_end")
               : is_read_as(read, "_start", "edge") && is_read_as(read, "_end", "edge");
}

/* A SQL rule's interval cannot be measured before the rule has run, perhaps on these very rows. */
static bool waits_for_rule(rl_plan_stage *stage, const rl_step *step) {
    rl_strings clocks = rl_step_list(stage->arena, step, "near_range");
    RL_EACH (name, clocks) {
        const rl_plan_dataset *clock = rl_plan_find_dataset(stage->plan, *name);
        if (clock->made_by && !clock->has_interval && !stage->plan->max_gap_us)
            return true;
    }
    return false;
}

/* Whether all that takes its rows drops repeats, at once or after one step that works row by row
 * and counts nothing, and so on. */
static bool repeats_are_dropped(const rl_plan *plan, const rl_step *rows, int steps_left) {
    bool is_taken = false;
    RL_EACH_TAKER (step, plan, rows) {
        is_taken = true;
        bool passes_on = step->kind->effort == RL_EFFORT_LIGHT && step->kind->most_inputs == 1 &&
                         !step->kind->review && steps_left > 0;
        if (!rl_step_is(step, "distinct") &&
            !(passes_on && repeats_are_dropped(plan, step, steps_left - 1)))
            return false;
    }
    return is_taken;
}

bool rl_only_lists(rl_plan_stage *stage, const rl_step *read) {
    RL_EACH (column, read->columns)
        if (!rl_is_text_cell(rl_read_cell(read, *column)))
            return false;
    return read->columns.count && !rl_step_flag(read, "numbered") &&
           repeats_are_dropped(stage->plan, read, LONGEST_WAY_TO_DISTINCT);
}

const char *rl_least_to_read(rl_plan_stage *stage, const rl_opened *opened, const rl_step *read) {
    if (!opened->source.members || read->columns.count != 1 || !rl_only_lists(stage, read))
        return opened->relation;
    rl_plan_cell cell = rl_read_cell(read, read->columns.items[0]);
    return opened->source.members[rl_plan_find_cell(opened->dataset, cell)];
}

/* A module cannot be asked to count or to list, and so is read as files are. */
static bool is_in_database(const rl_plan_dataset *dataset) {
    rl_database_kind kind = rl_database_kind_named(rl_json_text(dataset->json, "format"));
    return kind && !rl_is_module(kind);
}

static bool is_bounded(const rl_plan *plan, const rl_step *read) {
    return json_object_get(read->json, "near_range") &&
           (rl_plan_has_range(plan) || rl_read_spans(read));
}

/* One of the dataset's reads, if all keep within bounds by the same times; else NULL. */
static const rl_step *narrow_read(rl_plan_stage *stage, const rl_plan_dataset *dataset,
                                  const char *opening) {
    /* Which rows are skipped depends on every column, and so then does what is fetched apart. */
    bool fetches_apart = is_in_database(dataset) && !rl_settings_skip_faults(dataset->settings);
    if (dataset->made_by || (!fetches_apart && dataset->is_clock && !dataset->has_interval))
        return NULL;
    const rl_step *first = NULL;
    RL_EACH (each, stage->plan->steps) {
        const rl_step *step = *each;
        if (!reads_by(stage, step, dataset, opening) ||
            (fetches_apart && rl_only_lists(stage, step)))
            continue;
        first = first ? first : step;
        if (!is_bounded(stage->plan, step) || !has_usual_times(step) ||
            !rl_same_cell(first_time(step), first_time(first)) ||
            !rl_same_cell(rl_read_cell(step, "_end"), rl_read_cell(first, "_end")) ||
            waits_for_rule(stage, step))
            return NULL;
    }
    return first;
}

bool rl_is_narrowed(rl_plan_stage *stage, const rl_plan_dataset *dataset) {
    return is_in_database(dataset) && narrow_read(stage, dataset, NULL);
}

static rl_time_field time_field(const rl_plan_dataset *dataset, rl_plan_cell cell) {
    rl_time_field field = {cell.column, RL_EPOCH_BY_SIZE};
    const char *unit =
        field.name ? rl_json_text(json_object_get(dataset->json, "epoch_units"), field.name) : NULL;
    if (unit)
        rl_epoch_unit_parse(&field.epoch_unit, unit);
    return field;
}

/* The dataset is opened by its first read, so only spans from before that one are known. */
static rl_bounds bounds_of_all(rl_session *session, const rl_plan_dataset *dataset,
                               const char *opening) {
    rl_plan_stage *stage = &session->stage;
    const rl_step *first = NULL;
    rl_bounds all = {-RL_FOREVER, RL_FOREVER};
    RL_EACH (each, session->to_run) {
        const rl_step *read = *each;
        if (!reads_by(stage, read, dataset, opening) || !is_bounded(stage->plan, read))
            continue;
        first = first ? first : read;
        const rl_step *spans = rl_read_spans(read);
        rl_bounds own =
            rl_read_bounds_near(stage, read, spans && spans->index < first->index ? spans : NULL);
        all.from_us = read == first || own.from_us < all.from_us ? own.from_us : all.from_us;
        all.to_us = read == first || own.to_us > all.to_us ? own.to_us : all.to_us;
    }
    return all;
}

rl_row_choice rl_rows_that_matter(rl_session *session, const rl_plan_dataset *dataset,
                                  const char *opening) {
    rl_plan_stage *stage = &session->stage;
    const rl_step *read = narrow_read(stage, dataset, opening);
    if (!read)
        return (rl_row_choice){0};
    rl_bounds bounds = bounds_of_all(session->driver ? session->driver : session, dataset, opening);
    return (rl_row_choice){.time = time_field(dataset, first_time(read)),
                           .end = time_field(dataset, rl_read_cell(read, "_end")),
                           .from_us = bounds.from_us - dataset->clock_offset_us,
                           .to_us = bounds.to_us - dataset->clock_offset_us};
}

/* Some of a dataset's cells, fetched apart from its rows. */
typedef struct side_fetch {
    rl_source_spec spec;
    rl_strings names; /* in SQL, of the spec's columns */
} side_fetch;

static void add_column(side_fetch *fetch, rl_plan_stage *stage, const char *name,
                       rl_source_column column) {
    RL_PUSH(stage->arena, &fetch->spec.columns, column);
    RL_PUSH(stage->arena, &fetch->names, name);
}

static void add_cell(side_fetch *fetch, rl_plan_stage *stage, const rl_source_spec *whole,
                     const rl_plan_dataset *dataset, rl_plan_cell cell) {
    size_t index = rl_plan_find_cell(dataset, cell);
    const char *name = rl_sql(stage, "c%zu", index);
    if (!rl_strings_has(fetch->names, name))
        add_column(fetch, stage, name, whole->columns.items[index]);
}

static side_fetch fetch_of_nothing(const rl_source_spec *whole) {
    side_fetch fetch = {.spec = *whole};
    fetch.spec.columns.items = NULL;
    fetch.spec.columns.count = 0;
    return fetch;
}

static side_fetch fetch_of_keys(rl_plan_stage *stage, const rl_source_spec *whole,
                                const rl_plan_dataset *dataset) {
    side_fetch fetch = fetch_of_nothing(whole);
    json_t *series = json_object_get(dataset->json, "series");
    RL_EACH_KEY (column, series) {
        add_cell(&fetch, stage, whole, dataset,
                 (rl_plan_cell){column, rl_json_text(series, column)});
        RL_PUSH(stage->arena, &fetch.spec.choice.series, column);
    }
    return fetch;
}

static bool begin_fetch(rl_source_spec *whole, rl_session *session, const rl_plan_dataset *dataset,
                        const char *activity) {
    rl_session_announce(session, rl_sql(&session->stage, "%s %s", activity, dataset->name));
    return session->status == RL_OK &&
           rl_session_check(session,
                            rl_describe_dataset(whole, &session->stage, dataset, session->err));
}

static const char *run_fetch(rl_session *session, const side_fetch *fetch) {
    rl_plan_stage *stage = &session->stage;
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
    rl_plan_stage *stage = &session->stage;
    rl_strings key = counts.names;
    counts.spec.choice.is_grouped = true;
    add_column(&counts, stage, "_tag", (rl_source_column){.name = RL_SERIES_TAG});
    add_column(&counts, stage, "_rows",
               (rl_source_column){.name = RL_SERIES_ROWS, .reading = RL_READ_NUMBER});
    const char *relation = run_fetch(session, &counts);
    const char *query = rl_sql(stage, "SELECT DISTINCT _tag FROM %s r SEMI JOIN (%s) s ON %s",
                               relation, rl_series_to_measure(stage, relation, key, "sum(_rows)"),
                               rl_same(stage, "r", "s", key));
    rl_strings tags = rl_session_ask(session, query);
    if (!tags.count) /* no tags would ask for every row */
        RL_PUSH(stage->arena, &tags, "");
    return tags;
}

const char *rl_fetch_series_to_measure(rl_session *session, const rl_plan_dataset *dataset) {
    rl_plan_stage *stage = &session->stage;
    rl_source_spec whole;
    if (!begin_fetch(&whole, session, dataset, "measuring the interval of"))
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

const char *rl_fetch_members(rl_session *session, const rl_plan_dataset *dataset) {
    rl_plan_stage *stage = &session->stage;
    RL_EACH (listed, session->listed)
        if (listed->dataset == dataset)
            return listed->relation;
    rl_source_spec whole;
    if (!begin_fetch(&whole, session, dataset, "listing the members of"))
        return "";
    side_fetch members = fetch_of_nothing(&whole);
    members.spec.choice.is_grouped = true;
    RL_EACH (step, stage->plan->steps) {
        bool is_wanted = rl_step_reads(*step, dataset) && rl_only_lists(stage, *step);
        json_t *columns = is_wanted ? json_object_get((*step)->json, "columns") : NULL;
        RL_EACH_KEY (column, columns)
            add_cell(&members, stage, &whole, dataset, rl_read_cell(*step, column));
    }
    const char *relation = run_fetch(session, &members);
    RL_PUSH(stage->arena, &session->listed, {.dataset = dataset, .relation = relation});
    return relation;
}
