/* Bringing a plan's datasets to Spark: as files that its executors read, or else converted. */
#include "base/list.h"
#include "engine/spark/run.h"
#include "engine/spark/scan.h"

#include <stdlib.h>
#include <string.h>

static rl_placed *find_placed(rl_spark_run *run, const rl_plan_dataset *dataset,
                              const char *local) {
    RL_EACH (placed, run->placed)
        if (placed->dataset == dataset && (!local || rl_equal(placed->local, local)))
            return placed;
    return NULL;
}

static const char *next_relation(rl_spark_run *run) {
    return rl_sql(&run->session.stage, "d%zu", run->placed.count + 1);
}

/* Converting */

/* A local relation may have only some of the cells, hence the patterns. */
static void convert(rl_spark_run *run, const rl_placed *placed) {
    rl_plan_stage *stage = &run->local->stage;
    rl_strings lists = {0};
    for (size_t i = 0; i < placed->dataset->cells.count; i++)
        if (rl_equal(placed->dataset->cells.items[i].reading, "list"))
            RL_PUSH(stage->arena, &lists, rl_sql(stage, "c%zu", i));
    rl_session_announce(run->local, rl_sql(stage, "converting %s", placed->dataset->name));
    rl_run_follow_local(run);
    rl_strings columns = rl_session_ask(
        &run->session,
        rl_sql(stage, "SELECT column_name FROM (DESCRIBE SELECT * FROM %s)", placed->local));
    RL_EACH (column, columns)
        if (rl_strings_has(lists, *column)) /* see sql/spark.h */
            *column = rl_sql(
                stage, "%1$s || chr(0) || coalesce(array_to_string(%2$s, chr(0)), '') AS %1$s",
                *column, rl_say(stage, RL_SQL_MEMBERS, *column));
    rl_run_upload(
        run, placed->relation,
        rl_sql(stage, "SELECT %s FROM %s", rl_join(stage->arena, columns, ", "), placed->local));
    rl_session_note_doubts(&run->session, "Parquet");
}

static bool is_unread(const rl_session *session) {
    static const char *const classes[] = {"[USER_RAISED_EXCEPTION", "[FAILED_READ_FILE",
                                          "[PATH_NOT_FOUND"};
    for (size_t i = 0; session->status == RL_ERR_INPUT && i < RL_COUNT_OF(classes); i++)
        if (strstr(session->err->message, classes[i]))
            return true;
    return false;
}

/* Parquet is scanned in place, so any statement may be the first to meet an unusual cell. Those
 * before it were right, having met none. */
bool rl_run_recover(rl_spark_run *run, const char *statement) {
    if (!is_unread(&run->session))
        return false;
    const char *named = strstr(run->session.err->message, "] ");
    rl_placed *culprit = NULL;
    RL_EACH (placed, run->placed) {
        const char *prefix = rl_sql(&run->session.stage, "] %s: ", placed->dataset->name);
        bool is_named = named && strncmp(named, prefix, strlen(prefix)) == 0;
        if (placed->is_in_place && rl_sql_mentions(statement, placed->relation) &&
            (is_named || !culprit))
            culprit = placed;
    }
    if (!culprit)
        return false;
    run->session.status = RL_OK;
    culprit->is_in_place = false;
    culprit->local = rl_session_open(run->local, culprit->dataset)->relation;
    convert(run, culprit);
    return run->session.status == RL_OK;
}

/* Leaving it to the executors */

/* Files that one view reads. */
typedef struct batch {
    const rl_portable_file *first;
    const char *form; /* equal for files that are read alike */
    rl_strings paths; /* without their first slash */
} batch;

typedef RL_ARRAY(batch) batches;

/* None if Spark cannot read some file. */
static batches sort_files(rl_plan_stage *stage, const rl_source_spec *spec,
                          rl_portable_files files) {
    batches all = {0};
    RL_EACH (file, files) {
        rl_arena scratch = {0};
        rl_plan_stage trial = *stage;
        trial.arena = &scratch;
        const char *query = rl_scan_query(&trial, spec, file, "");
        const char *form =
            query ? rl_sql(&trial, "%s%s", query, rl_join(&scratch, file->types, ";")) : NULL;
        size_t i = 0;
        while (i < all.count && !rl_equal(all.items[i].form, form))
            i++;
        if (form && i == all.count)
            RL_PUSH(stage->arena, &all, {file, rl_copy(stage->arena, rl_slice_of(form)), {0}});
        rl_arena_release(&scratch);
        /* Spark passes over a file whose name starts so. */
        if (!form || *file->path != '/' || !rl_is_hadoop_path(file->path) ||
            strchr("._", strrchr(file->path, '/')[1]))
            return (batches){0};
        RL_PUSH(stage->arena, &all.items[i].paths, file->path + 1);
    }
    return all;
}

/* SQL can name several files only by a glob, which would not miss one that Spark cannot see. */
static void count_files(rl_spark_run *run, const rl_source_spec *spec, const char *view,
                        const char *glob, size_t count) {
    rl_plan_stage *stage = &run->session.stage;
    const char *listing = rl_sql(stage, "%s_listing", view);
    const char *complaint = rl_sql(stage, "%s: Spark does not see all of the files", spec->dataset);
    rl_run_files(run, listing, "binaryFile", "", glob);
    rl_run_table(run, rl_sql(stage, "%s_seen", view),
                 rl_sql(stage, "SELECT IF(count(*) = %zu, 1, raise_error(%s)) AS _one FROM %s",
                        count, rl_string(stage, complaint), listing));
}

static const char *scan_batch(rl_spark_run *run, const rl_source_spec *spec, const batch *files,
                              const char *view) {
    rl_plan_stage *stage = &run->session.stage;
    const char *glob = rl_sql(stage, files->paths.count > 1 ? "/{%s}" : "/%s",
                              rl_join(stage->arena, files->paths, ","));
    if (files->paths.count > 1)
        count_files(run, spec, view, glob, files->paths.count);
    if (files->first->delimiter)
        rl_run_files(run, view, "text", "(value STRING)", glob);
    else
        rl_run_files(run, view, "parquet", rl_scan_columns(stage, spec, files->first), glob);
    return rl_scan_query(stage, spec, files->first, view);
}

static void note_doubts(rl_spark_run *run, const rl_source_spec *spec, const char *relation,
                        const char *subject) {
    rl_session *session = &run->session;
    const char *query = rl_scan_doubts(&session->stage, spec, relation);
    const rl_zone *zone = NULL;
    if (!query || !rl_session_wants_reviews(session) ||
        rl_zone_load(&zone, session->stage.arena, spec->timezone, NULL) != RL_OK || !zone)
        return;
    const char **times = rl_run_ask(run, 2, query);
    for (size_t i = 0; i < 2; i++)
        if (times[i])
            rl_db_meet_local_time(session->answer->db, zone, strtoll(times[i], NULL, 10));
    rl_session_note_doubts(session, subject);
}

/* As on DuckDB, text is parsed once, and rows that are numbered are copied with their numbers.
 * Those come from a file's layout alone, so a task that is run again gives the same. */
static bool scan(rl_spark_run *run, rl_placed *placed) {
    rl_session *session = &run->session;
    rl_plan_stage *stage = &session->stage;
    rl_source_spec spec;
    if (!rl_session_check(session,
                          rl_describe_dataset(&spec, stage, placed->dataset, session->err)))
        return false;
    batches all = sort_files(stage, &spec,
                             rl_source_portable_files(stage->arena, session->answer->db, &spec));
    if (!all.count)
        return false;

    rl_session_announce(session, rl_sql(stage, "reading %s", spec.dataset));
    bool has_text = false;
    rl_strings queries = {0};
    RL_EACH (each, all) {
        has_text |= each->first->delimiter != '\0';
        const char *view = rl_sql(stage, "%s_files%zu", placed->relation, queries.count + 1);
        RL_PUSH(stage->arena, &queries, scan_batch(run, &spec, each, view));
    }
    const char *query = rl_union_all(stage, queries);
    bool is_numbered = !rl_json_text(placed->dataset->json, "time");
    if (is_numbered)
        query = rl_sql(stage, "SELECT *, monotonically_increasing_id() AS _row FROM (%s)", query);
    placed->is_in_place = !has_text && !is_numbered;
    (placed->is_in_place ? rl_run_view : rl_run_table)(run, placed->relation, query);
    note_doubts(run, &spec, placed->relation, placed->is_in_place ? "Parquet" : spec.dataset);
    if (!is_unread(session))
        return true;
    session->status = RL_OK;
    return false;
}

/* NULL if the executors do not read it. */
static const rl_placed *scanned(rl_spark_run *run, rl_plan_dataset *dataset) {
    const rl_placed *known = find_placed(run, dataset, NULL);
    if (known || dataset->made_by)
        return known && !known->local ? known : NULL;
    rl_placed placed = {.dataset = dataset, .relation = next_relation(run)};
    if (!scan(run, &placed))
        placed = (rl_placed){.dataset = dataset, .relation = "", .local = ""};
    RL_PUSH(run->session.stage.arena, &run->placed, placed);
    return scanned(run, dataset);
}

const char *rl_run_source(rl_spark_run *run, const rl_step *read) {
    rl_plan_stage *stage = &run->local->stage;
    rl_plan_dataset *dataset = rl_plan_find_dataset(stage->plan, read->subject);
    const rl_placed *known = scanned(run, dataset);
    if (!rl_run_follow_local(run))
        return "";
    if (known)
        return known->relation;
    const char *local = stage->engine->source(stage, read);
    known = find_placed(run, dataset, local);
    if (known)
        return known->relation;
    rl_placed placed = {.dataset = dataset, .relation = next_relation(run), .local = local};
    RL_PUSH(stage->arena, &run->placed, placed);
    convert(run, &placed);
    return placed.relation;
}

int64_t rl_run_interval_us(rl_spark_run *run, rl_plan_dataset *dataset) {
    if (dataset->has_interval)
        return dataset->interval_us;
    const rl_placed *placed = run->client ? scanned(run, dataset) : NULL;
    if (placed)
        return rl_session_set_interval(
            &run->session, dataset,
            rl_measure_interval_us(&run->session.stage, dataset, placed->relation));
    rl_run_follow_local(run);
    int64_t interval_us = rl_session_interval_us(run->local, dataset);
    if (run->local->status != RL_OK)
        rl_session_blame(run->local);
    rl_run_follow_local(run);
    return interval_us;
}
