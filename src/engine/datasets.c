/* A plan's datasets as relations: each opened once, with the cells that any step needs. */
#include "engine/caching.h"

#include <stdlib.h>
#include <string.h>

/* Whole series are taken, in an order that only their names decide, until they hold this many. */
enum { ROWS_TO_MEASURE = 100000 };

static bool find_reading(rl_reading *out, const char *name) {
    static const char *const names[] = {
        [RL_READ_NAME] = "name",        [RL_READ_LABEL] = "label",
        [RL_READ_LIST] = "list",        [RL_READ_NUMBER] = "number",
        [RL_READ_RESIDUE] = "residue",  [RL_READ_TIME] = "time",
        [RL_READ_EDGE] = "edge",        [RL_READ_SPAN_START] = "span_start",
        [RL_READ_SPAN_END] = "span_end"};
    for (size_t i = 0; i < RL_COUNT_OF(names); i++)
        if (rl_equal(names[i], name)) {
            *out = (rl_reading)i;
            return true;
        }
    return false;
}

rl_location rl_declared_at(const rl_plan_dataset *dataset, const char *column) {
    const json_t *declared = json_object_get(dataset->json, "declared");
    const json_t *line =
        column ? json_object_get(json_object_get(declared, "columns"), column) : NULL;
    return (rl_location){
        .file = rl_json_text(declared, "file"),
        .line = (int)json_integer_value(line ? line : json_object_get(declared, "line"))};
}

rl_status rl_describe_dataset(rl_source_spec *spec, rl_plan_stage *stage,
                              const rl_plan_dataset *dataset, rl_error *err) {
    const char *delimiter = rl_setting_text(dataset->settings, "delimiter");
    *spec =
        (rl_source_spec){.dataset = dataset->name,
                         .paths = rl_json_texts(stage->arena, dataset->json, "paths"),
                         .format = rl_json_text(dataset->json, "format"),
                         .settings = dataset->settings,
                         .delimiter = (char)(delimiter && strlen(delimiter) == 1 ? *delimiter : 0),
                         .timezone = rl_json_text(dataset->json, "timezone"),
                         .relation = dataset->made_by ? rl_relation(stage, dataset->made_by) : NULL,
                         .declared = rl_declared_at(dataset, NULL)};
    RL_EACH (path, spec->paths)
        if (**path != '/' && stage->plan->folder)
            *path = rl_sql(stage, "%s/%s", stage->plan->folder, *path);
    RL_EACH (cell, dataset->cells) {
        rl_source_column column = {.name = cell->column,
                                   .declared = rl_declared_at(dataset, cell->column)};
        const char *epoch_unit =
            rl_json_text(json_object_get(dataset->json, "epoch_units"), cell->column);
        if (!find_reading(&column.reading, cell->reading) ||
            (epoch_unit && !rl_epoch_unit_parse(&column.epoch_unit, epoch_unit)))
            return rl_fail(err, RL_ERR_INPUT, NULL,
                           "dataset %s: column '%s' cannot be read as '%s'", dataset->name,
                           cell->column, cell->reading);
        RL_PUSH(stage->arena, &spec->columns, column);
    }
    return RL_OK;
}

/* Text is parsed once. Rows that are numbered must keep their numbers, so they are copied too. */
static void load(rl_session *session, rl_opened *opened) {
    if (rl_session_hold(session, opened))
        return;
    bool is_numbered = !rl_json_text(opened->dataset->json, "time");
    bool is_copied = is_numbered || !opened->source.is_columnar;
    if (!is_copied && !session->rehearses)
        rl_session_check(session,
                         rl_source_vet_names(&opened->source, session->stage.arena,
                                             session->answer->db, opened->relation, session->err));
    const char *query = opened->source.select;
    if (is_numbered)
        query = rl_sql(&session->stage, "SELECT *, row_number() OVER () AS _row FROM (%s)", query);
    const char *statement =
        rl_say(&session->stage, is_copied ? RL_SQL_CREATE_TABLE : RL_SQL_CREATE_VIEW,
               opened->relation, query);
    if (opened->source.is_slow_in_order && !is_numbered)
        rl_session_check(session,
                         rl_db_execute_unordered(session->answer->db, statement, session->err));
    else
        rl_session_execute(session, statement);
    if (session->rehearses && session->status == RL_OK)
        rl_text_add(&session->script, "%s;\n\n", statement);
    opened->is_sound = is_copied && session->status == RL_OK;
}

void rl_session_note_doubts(rl_session *session, const char *subject) {
    static const char *const rules[] = {
        [RL_REPEATED] = "repeat, and are taken as the first of the two",
        [RL_SKIPPED] = "skip, and take the offset from before the change"};
    for (rl_doubt doubt = RL_REPEATED; doubt < RL_DOUBT_COUNT; doubt++) {
        int64_t local_us = rl_db_take_doubt(session->answer->db, doubt);
        char text[RL_TIME_TEXT_SIZE];
        session->has_doubts |= local_us != 0;
        if (local_us)
            RL_PUSH(
                session->stage.arena, &session->read_notes,
                rl_sql(&session->stage,
                       "%s: some local times, such as %.16s, fall in an hour that the clocks %s",
                       subject, rl_time_format(text, local_us, NULL), rules[doubt]));
    }
}

static bool open_and_load(rl_session *session, rl_opened *opened) {
    bool is_cached = !opened->spec.is_careful && rl_caching_supply_source(session, opened);
    if (is_cached ||
        rl_session_check(session, rl_source_open(&opened->source, session->stage.arena,
                                                 session->answer->db, &opened->spec, session->err)))
        (session->load ? session->load : load)(session, opened);
    opened->is_sound |= is_cached;
    return session->status == RL_OK;
}

/* `read` is NULL for all of the dataset's. */
static const rl_opened *open_for(rl_session *session, rl_plan_dataset *dataset,
                                 const rl_step *read) {
    rl_plan_stage *stage = &session->stage;
    const char *opening = read ? rl_opening_of(session, read) : NULL;
    bool is_first = true;
    RL_EACH (opened, session->opened) {
        if ((*opened)->dataset == dataset && rl_opened_serves(*opened, opening))
            return *opened;
        is_first &= (*opened)->dataset != dataset;
    }
    rl_row_choice choice = rl_rows_that_matter(session, dataset, opening); /* may open others */
    if (opening)
        rl_choose_members(&choice, session, read);
    rl_opened *opened = RL_NEW(stage->arena, rl_opened);
    *opened = (rl_opened){.dataset = dataset,
                          .opening = opening,
                          .relation = rl_sql(stage, "d%zu", session->opened.count + 1)};
    rl_session_announce(session, rl_sql(stage, "reading %s", dataset->name));
    if (session->status != RL_OK ||
        !rl_session_check(session,
                          rl_describe_dataset(&opened->spec, stage, dataset, session->err)))
        return opened;
    opened->spec.choice = choice;

    /* What DuckDB's scanner stumbled on, our own reader copes with or names by its line. */
    if (!open_and_load(session, opened) && opened->source.can_be_careful &&
        session->status != RL_ERR_CANCELLED) {
        session->status = RL_OK;
        opened->spec.is_careful = true;
        open_and_load(session, opened);
    }
    dataset->has_every_time =
        opened->source.has_every_time && (is_first || dataset->has_every_time);
    if (opened->source.select)
        RL_PUSH(stage->arena, &session->opened, opened);
    RL_EACH (note, opened->source.notes)
        RL_PUSH(stage->arena, &session->read_notes, rl_sql(stage, "%s: %s", dataset->name, *note));
    rl_session_note_doubts(session, dataset->name);
    return opened;
}

const rl_opened *rl_session_open(rl_session *session, rl_plan_dataset *dataset) {
    return open_for(session, dataset, NULL);
}

/* An interval is measured on the whole dataset, which then serves every read. */
const rl_opened *rl_session_open_for(rl_session *session, const rl_step *read) {
    rl_plan_dataset *dataset = rl_plan_find_dataset(session->stage.plan, read->subject);
    return open_for(session, dataset, dataset->is_clock && !dataset->has_interval ? NULL : read);
}

bool rl_session_blame(rl_session *session) {
    for (size_t i = session->opened.count; session->status != RL_ERR_CANCELLED && i-- > 0;) {
        const rl_opened *opened = session->opened.items[i];
        if (!opened->is_sound &&
            rl_source_blame(&opened->source, session->answer->db, session->err)) {
            session->status = session->err->status;
            return true;
        }
    }
    return false;
}

const char *rl_series_to_measure(rl_plan_stage *stage, const char *relation, rl_strings key,
                                 const char *count) {
    return rl_sql(stage,
                  "SELECT * FROM (SELECT *, sum(_count) OVER (ORDER BY "
                  "md5(concat_ws('/', %1$s'')), %1$s_count) - _count AS _before\n"
                  "FROM (SELECT %1$s%5$s AS _count FROM %2$s%3$s HAVING %5$s > 1)) "
                  "WHERE _before < %4$d",
                  rl_leading(stage, "", key), relation, rl_group_by(stage, key), ROWS_TO_MEASURE,
                  count);
}

static const char *median_step_query(rl_plan_stage *stage, const rl_plan_dataset *dataset,
                                     const char *relation) {
    json_t *series = json_object_get(dataset->json, "series");
    rl_strings key = {0};
    RL_EACH_KEY (column, series)
        RL_PUSH(stage->arena, &key,
                rl_sql(stage, "c%zu",
                       rl_plan_find_cell(dataset,
                                         (rl_plan_cell){column, rl_json_text(series, column)})));
    size_t time =
        rl_plan_find_cell(dataset, (rl_plan_cell){rl_json_text(dataset->json, "time"), "time"});
    const char *sample = rl_series_to_measure(stage, relation, key, "count(*)");
    return rl_sql(stage,
                  "SELECT CAST(percentile_disc(0.5) WITHIN GROUP (ORDER BY _step) AS BIGINT)\n"
                  "FROM (SELECT c%1$zu - lag(c%1$zu) OVER (%2$s ORDER BY c%1$zu) AS _step\n"
                  "FROM %3$s r SEMI JOIN (%4$s) s ON %5$s) WHERE _step > 0",
                  time, rl_partition_by(stage, key), relation, sample,
                  rl_same(stage, "r", "s", key));
}

int64_t rl_measure_interval_us(rl_plan_stage *stage, const rl_plan_dataset *dataset,
                               const char *relation) {
    const char *median = *stage->engine->ask(stage, 1, median_step_query(stage, dataset, relation));
    return median ? strtoll(median, NULL, 10) : 0;
}

int64_t rl_session_interval_us(rl_session *session, rl_plan_dataset *dataset) {
    rl_plan_stage *stage = &session->stage;
    int64_t interval_us = 0;
    bool is_cached = rl_caching_supply_interval(&interval_us, session, dataset);
    if (dataset->has_interval)
        return dataset->interval_us;
    if (!is_cached)
        interval_us = rl_measure_interval_us(stage, dataset,
                                             rl_is_narrowed(stage, dataset)
                                                 ? rl_fetch_series_to_measure(session, dataset)
                                                 : rl_session_open(session, dataset)->relation);
    return rl_session_set_interval(session, dataset, interval_us);
}

int64_t rl_session_set_interval(rl_session *session, rl_plan_dataset *dataset,
                                int64_t interval_us) {
    rl_plan_stage *stage = &session->stage;
    if (session->status != RL_OK)
        return 0;
    rl_plan_set_interval(dataset, interval_us);
    RL_PUSH(stage->arena, &session->measured,
            interval_us ? rl_sql(stage, "%s every %s", dataset->name,
                                 rl_json_text(dataset->json, "interval"))
                        : rl_sql(stage, "%s only once in each series", dataset->name));
    return dataset->interval_us;
}
