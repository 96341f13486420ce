/* Spark's relations. A table is a folder of Parquet files: unlike a cached one it outlives a lost
 * worker, cuts short the plans above it, and can be read from here. */
#include "engine/spark/run.h"

#include "base/ascii.h"
#include "sql/quote.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

static bool is_well(const rl_spark_run *run) {
    return run->session.status == RL_OK;
}

bool rl_run_follow_local(rl_spark_run *run) {
    rl_session *session = &run->session;
    RL_EACH (note, run->local->read_notes)
        rl_strings_add(session->stage.arena, &session->read_notes, *note);
    RL_EACH (words, run->local->measured)
        rl_strings_add(session->stage.arena, &session->measured, *words);
    rl_session_check(session, run->local->status);
    run->local->status = session->status;
    return is_well(run);
}

static void execute(rl_spark_run *run, const char *statement) {
    if (!run->client)
        rl_text_add(&run->session.script, "%s;\n\n", statement);
    else if (is_well(run))
        run->session.status = rl_spark_execute(run->client, statement, run->session.err);
}

/* Views */

void rl_run_view(rl_spark_run *run, const char *name, const char *query) {
    rl_plan_stage *stage = &run->session.stage;
    if (run->client)
        RL_PUSH(stage->arena, &run->views, {name, query});
    else
        execute(run, rl_say(stage, RL_SQL_CREATE_VIEW, name, query));
}

static bool is_in_name(char c) {
    return rl_is_letter(c) || rl_is_digit(c) || c == '_';
}

bool rl_sql_mentions(const char *sql, const char *name) {
    for (const char *at = sql; (at = strstr(at, name)); at++)
        if ((at == sql || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

const char *rl_run_with_views(rl_spark_run *run, const char *query) {
    rl_arena *arena = run->session.stage.arena;
    bool *is_needed = RL_NEW_ARRAY(arena, bool, run->views.count);
    rl_text readers = {.arena = arena};
    rl_text_add(&readers, "%s", query);
    for (size_t i = run->views.count; i-- > 0;) {
        const rl_view *view = &run->views.items[i];
        is_needed[i] = view->query && rl_sql_mentions(readers.data, view->name);
        if (is_needed[i])
            rl_text_add(&readers, "\n%s", view->query);
    }
    rl_text with = {.arena = arena};
    for (size_t i = 0; i < run->views.count; i++)
        if (is_needed[i])
            rl_text_add(&with, "%s %s AS (%s)\n", with.length ? "," : "WITH",
                        run->views.items[i].name, run->views.items[i].query);
    return rl_format(arena, "%s%s", rl_text_get(&with), query);
}

/* Files */

/* The folder of a table's files. */
static const char *folder_of(rl_spark_run *run, const char *name) {
    rl_plan_stage *stage = &run->session.stage;
    if (run->answer_folder && rl_equal(name, rl_relation(stage, rl_last_step(stage->plan))))
        return run->answer_folder;
    return rl_sql(stage, "%s/%s", run->folder.path, name);
}

/* Without a scheme, a path would be in the cluster's default file system, which may be HDFS. */
static const char *address_of(rl_plan_stage *stage, const char *path) {
    return rl_string(stage, rl_sql(stage, "file:%s", path));
}

void rl_run_files(rl_spark_run *run, const char *name, const char *format, const char *columns,
                  const char *glob) {
    rl_plan_stage *stage = &run->session.stage;
    /* The last option keeps folders with names such as day=1 from becoming columns. */
    execute(run, rl_sql(stage,
                        "CREATE OR REPLACE TEMPORARY VIEW %s %s\n"
                        "USING %s OPTIONS (path %s, recursiveFileLookup true)",
                        name, columns, format, address_of(stage, glob)));
}

/* In the order of their names, which is that of the rows. */
static rl_strings files_in(rl_plan_stage *stage, const char *folder) {
    rl_strings files = {0};
    glob_t found = {0};
    if (glob(rl_sql(stage, "%s/part-*.parquet", folder), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            RL_PUSH(stage->arena, &files, rl_copy(stage->arena, rl_slice_of(found.gl_pathv[i])));
    globfree(&found);
    return files;
}

const char *rl_run_download(rl_spark_run *run, const char *name) {
    rl_plan_stage *stage = &run->session.stage;
    rl_strings files = files_in(stage, folder_of(run, name));
    /* Even a table with no rows has a file. */
    if (!files.count && is_well(run)) {
        run->session.status =
            rl_fail(run->session.err, RL_ERR_SYSTEM, NULL,
                    "what Spark wrote in '%s' cannot be seen from here", folder_of(run, name));
        rl_error_hint(run->session.err, "give --work-folder a folder that this machine and all of "
                                        "the cluster see under one path");
    }
    return rl_sql(stage, "SELECT * FROM %s", rl_parquet_rows(stage->arena, files));
}

/* Spark would run a job to find the columns, which one look at a file gives here. */
static const char *columns_of(rl_spark_run *run, const char *name) {
    rl_plan_stage *stage = &run->session.stage;
    const char *query = rl_sql(stage, "SELECT column_name, column_type FROM (DESCRIBE %s)",
                               rl_run_download(run, name));
    rl_strings pairs = rl_session_ask(&run->session, query);
    rl_strings columns = {0};
    for (size_t i = 0; i < pairs.count; i += 2) {
        const char *type = rl_spark_type(pairs.items[i + 1]);
        if (!type)
            return "";
        RL_PUSH(stage->arena, &columns,
                rl_sql(stage, "%s %s", rl_name(stage, pairs.items[i]), type));
    }
    return rl_sql(stage, "(%s)", rl_join(stage->arena, columns, ", "));
}

/* Tables */

static bool is_tiny(rl_plan_stage *stage, const char *folder) {
    enum { TINY_BYTES = 64 * 1024 };
    rl_strings files = files_in(stage, folder);
    off_t bytes = 0;
    struct stat info;
    RL_EACH (file, files)
        bytes += bytes <= TINY_BYTES && stat(*file, &info) == 0 ? info.st_size : TINY_BYTES;
    return bytes <= TINY_BYTES;
}

/* A table that Spark knows to be one partition is grouped, sorted and joined with no shuffle, and
 * for the many tiny ones in a plan the shuffles would be nearly all the cost. */
static void open_table(rl_spark_run *run, const char *name) {
    rl_plan_stage *stage = &run->session.stage;
    const char *folder = folder_of(run, name);
    bool is_one_part = run->client && is_tiny(stage, folder);
    const char *files = is_one_part ? rl_sql(stage, "%s_files", name) : name;
    rl_run_files(run, files, "parquet", run->client ? columns_of(run, name) : "", folder);
    const char *query =
        is_one_part ? rl_sql(stage, "SELECT /*+ COALESCE(1) */ * FROM %s", files) : NULL;
    RL_EACH (view, run->views)
        if (rl_equal(view->name, name)) {
            view->query = query;
            return;
        }
    if (query)
        rl_run_view(run, name, query);
}

void rl_run_table(rl_spark_run *run, const char *name, const char *query) {
    rl_plan_stage *stage = &run->session.stage;
    const char *path = folder_of(run, name);
    for (bool must_try = is_well(run); must_try;) {
        const char *statement = rl_sql(stage, "INSERT OVERWRITE DIRECTORY %s USING parquet\n%s",
                                       address_of(stage, path), rl_run_with_views(run, query));
        execute(run, statement);
        must_try = rl_run_recover(run, statement);
    }
    open_table(run, name);
}

void rl_run_export(rl_spark_run *run, const char *name, const char *query) {
    rl_plan_stage *stage = &run->session.stage;
    const char *folder = folder_of(run, name);
    const char *file = rl_sql(stage, "%s/part-00000.parquet", folder);
    if (is_well(run) && mkdir(folder, ACCESSPERMS) != 0)
        run->session.status = rl_fail(run->session.err, RL_ERR_SYSTEM, NULL, "cannot make '%s': %s",
                                      folder, strerror(errno));
    if (!rl_run_follow_local(run))
        return;
    rl_session_execute(run->local, rl_sql(stage, "COPY (%s) TO %s (FORMAT parquet)", query,
                                          rl_sql_string(stage->arena, file)));
    if (run->local->status != RL_OK)
        rl_session_blame(run->local);
    rl_run_follow_local(run);
}

void rl_run_upload(rl_spark_run *run, const char *name, const char *query) {
    rl_run_export(run, name, query);
    open_table(run, name);
}
