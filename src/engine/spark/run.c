#include "engine/spark/run.h"

#include "base/folder.h"
#include "engine/spark.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static rl_spark_run *run_of(rl_plan_stage *stage) {
    return (rl_spark_run *)stage;
}

static const rl_step *last_step(const rl_spark_run *run) {
    return rl_last_step(run->session.stage.plan);
}

static bool is_users_sql(const rl_step *step) {
    return rl_step_is(step, "sql");
}

/* The stage */

/* While only intervals are wanted, most steps are written for no other end than to ask for them. */
static bool is_idle(const rl_spark_run *run) {
    return run->client && run->session.is_dry;
}

static void keep(rl_plan_stage *stage, const char *name, const char *query, rl_phrase how) {
    if (!is_idle(run_of(stage)))
        (how == RL_SQL_CREATE_TABLE ? rl_run_table : rl_run_view)(run_of(stage), name, query);
}

static const char *source(rl_plan_stage *stage, const rl_step *read) {
    return is_idle(run_of(stage)) ? "" : rl_run_source(run_of(stage), read);
}

static int64_t interval_us(rl_plan_stage *stage, rl_plan_dataset *dataset) {
    return rl_run_interval_us(run_of(stage), dataset);
}

static const char **ask(rl_plan_stage *stage, size_t count, const char *query) {
    return rl_run_ask(run_of(stage), count, query);
}

static void note(rl_plan_stage *stage, const char *sentence) {
    rl_plan_stage *local = &run_of(stage)->local->stage;
    if (!run_of(stage)->only_gathers)
        local->engine->note(local, sentence);
}

/* Steps */

static void fetch(rl_spark_run *run, const char *name, const char *limit) {
    const char *query = rl_sql(&run->session.stage, "%s%s", rl_run_download(run, name), limit);
    if (rl_run_follow_local(run))
        rl_session_keep(run->local, name, query, RL_SQL_CREATE_TABLE);
    rl_run_follow_local(run);
}

/* A user's SQL is DuckDB's, so it runs here. Its input is an answer, and its rows are wanted here
 * too: as the answer, or as a dataset, which is then converted like any other. */
static void run_users_sql(rl_spark_run *run, const rl_step *step) {
    rl_plan_stage *stage = &run->local->stage;
    const rl_step *input = step->inputs.items[0];
    const char *rows = rl_input(stage, step, 0);
    if (!is_users_sql(input)) {
        const char *copy = rl_helper(stage, step, "input");
        bool is_table = input->kind->effort == RL_EFFORT_SMALL;
        if (!is_table)
            rl_run_table(run, copy, rl_sql(stage, "SELECT * FROM %s", rows));
        const char *query = rl_run_download(run, is_table ? rows : copy);
        if (rl_run_follow_local(run))
            rl_session_execute(run->local,
                               rl_sql(stage, "CREATE OR REPLACE VIEW %s AS %s", rows, query));
    }
    rl_session_make(run->local, step, true);
    rl_run_follow_local(run);
}

/* Java's expressions can do more than RE2's, and a catalog must mean one thing everywhere. */
static void check_pattern(rl_spark_run *run, const rl_step *step) {
    rl_plan_stage *stage = &run->local->stage;
    const char *pattern = rl_step_text(step, "pattern");
    if (!rl_step_is(step, "respell") || !pattern)
        return;
    stage->engine->ask(stage, 1,
                       rl_sql(stage, "SELECT %s",
                              rl_replace_all(stage, "''", pattern, rl_step_text(step, "replace"))));
    rl_run_follow_local(run);
}

static void make(rl_session *session, const rl_step *step, bool is_kept) {
    rl_spark_run *run = run_of(&session->stage);
    /* Read back from files, the rows would come in any order. */
    bool is_printed = !run->client && !run->answer_folder && step == last_step(run);
    run->local->driver = session;
    check_pattern(run, step);
    if (!is_users_sql(step))
        rl_session_make(session, step, is_kept && !is_printed);
    else if (!is_idle(run))
        run_users_sql(run, step);
    RL_PUSH(session->stage.arena, &run->made, step);
    if (step == last_step(run) && rl_session_wants_reviews(session))
        rl_run_prepare_reviews(run);
}

/* Beginning and ending */

static rl_spark_run begin(rl_session *local) {
    static const rl_stage_operations operations = {
        .keep = keep, .source = source, .interval_us = interval_us, .ask = ask, .note = note};
    rl_spark_run run = {.session = rl_session_begin(local->answer, local->stage.plan, local->err),
                        .local = local};
    run.session.stage = (rl_plan_stage){.arena = local->stage.arena,
                                        .plan = local->stage.plan,
                                        .dialect = &rl_spark_sql,
                                        .engine = &operations,
                                        .bins = true};
    run.session.make = make;
    return run;
}

static const char *variable(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static void make_work_folder(rl_spark_run *run, bool is_on_this_machine) {
    rl_session *session = &run->session;
    const char *chosen = session->answer->options.spark.work_folder;
    chosen = chosen ? chosen : variable("RACKLENS_WORK_FOLDER", NULL);
    const char *usual = is_on_this_machine ? rl_temporary_place() : ".";
    if (session->status != RL_OK)
        return;
    session->status = rl_work_folder_create(&run->folder, session->stage.arena,
                                            chosen ? chosen : usual, !chosen, session->err);
    if (session->status != RL_OK)
        rl_error_hint(session->err, "give --work-folder a folder that this machine and all of the "
                                    "cluster see under one path, and can write to");
}

/* Whoever may write in the work folder must be able to remove what Spark makes there. */
static rl_strings settings_for(rl_spark_run *run) {
    rl_plan_stage *stage = &run->session.stage;
    rl_strings settings = {0};
    RL_EACH (word, rl_spark_settings)
        RL_PUSH(stage->arena, &settings, *word);
    RL_PUSH(stage->arena, &settings, "fs.permissions.umask-mode");
    RL_PUSH(stage->arena, &settings,
            rl_sql(stage, "%03o", (S_IWGRP | S_IWOTH) & ~run->folder.mode));
    return settings;
}

static bool is_cancelled(const void *db) {
    return rl_db_cancelled(db);
}

static void connect_to_server(rl_spark_run *run) {
    rl_session *session = &run->session;
    rl_spark_options options = {.is_cancelled = is_cancelled, .context = session->answer->db};
    rl_session_announce(session, "connecting to Spark");
    if (session->status == RL_OK)
        session->status =
            rl_spark_server_parse(&options.server, session->stage.arena,
                                  session->answer->options.spark.address, session->err);
    make_work_folder(run, options.server.is_loopback);
    options.settings = settings_for(run);
    if (session->status == RL_OK)
        session->status = rl_spark_connect(&run->client, &options, session->err);
}

static void end(rl_spark_run *run) {
    rl_spark_close(run->client);
    rl_work_folder_remove(&run->folder);
    run->local->status = run->session.status;
    run->local->driver = NULL;
}

/* Leaving the answer on the cluster */

/* Spark empties the folder that it writes to, so it is never given one that exists. The answer is
 * written in `staging`, beside the folder that it is for, which is returned. */
static const char *prepare_leaving(rl_work_folder *staging, rl_spark_run *run) {
    rl_session *session = &run->session;
    rl_arena *arena = session->stage.arena;
    const char *wanted = session->answer->options.spark.leave_in;
    struct stat info;
    if (!wanted || session->status != RL_OK)
        return NULL;
    if (lstat(wanted, &info) == 0) {
        session->status = rl_fail(session->err, RL_ERR_SYSTEM, NULL,
                                  "cannot leave the answer in '%s': it exists already", wanted);
        return NULL;
    }
    const char *parent = dirname(rl_copy(arena, rl_slice_of(wanted)));
    if (!rl_session_check(session,
                          rl_work_folder_create(staging, arena, parent, false, session->err)))
        return NULL;
    run->answer_folder = rl_format(arena, "%s/answer", staging->path);
    return rl_format(arena, "%s/%s", dirname(rl_copy(arena, rl_slice_of(staging->path))),
                     basename(rl_copy(arena, rl_slice_of(wanted))));
}

static void leave(rl_spark_run *run, const char *table, const char *folder) {
    if (is_users_sql(last_step(run)))
        rl_run_export(run, table, rl_sql(&run->session.stage, "SELECT * FROM %s", table));
    else
        fetch(run, table, " LIMIT 0");
    if (run->session.status == RL_OK && rename(run->answer_folder, folder) != 0)
        run->session.status =
            rl_fail(run->session.err, RL_ERR_SYSTEM, NULL, "cannot leave the answer in '%s': %s",
                    folder, strerror(errno));
}

void rl_spark_answer(rl_session *session) {
    rl_spark_run run = begin(session);
    rl_work_folder staging = {0};
    const char *folder = prepare_leaving(&staging, &run);
    connect_to_server(&run);
    if (run.session.status == RL_OK)
        rl_session_answer(&run.session);
    const char *table = rl_relation(&session->stage, last_step(&run));
    if (run.session.status == RL_OK && folder)
        leave(&run, table, folder);
    else if (run.session.status == RL_OK && !is_users_sql(last_step(&run)))
        fetch(&run, table, "");
    end(&run);
    rl_work_folder_remove(&staging);
}

void rl_spark_measure(rl_session *session) {
    rl_spark_run run = begin(session);
    run.session.rehearses = true;
    connect_to_server(&run);
    if (run.session.status == RL_OK)
        rl_session_run(&run.session, last_step(&run), true);
    end(&run);
}

/* Scripts */

static void refuse_users_sql(rl_spark_run *run) {
    RL_EACH (step, run->session.stage.plan->steps)
        if (is_users_sql(*step)) {
            const char *rule = rl_step_text(*step, "dataset");
            run->session.status =
                rl_fail(run->session.err, RL_ERR_NO_ANSWER, NULL,
                        "%s%s is DuckDB's SQL, which a script for Spark cannot hold",
                        rule ? "the SQL rule " : "--sql", rule ? rule : "");
            rl_error_hint(run->session.err, "ask through a server, with --engine sc://HOST:PORT");
        }
}

static void prepare_script(rl_spark_run *run) {
    rl_work_folder trial = {0};
    refuse_users_sql(run);
    const char *folder = prepare_leaving(&trial, run);
    rl_work_folder_remove(&trial);
    run->answer_folder = folder;
    if (folder && !rl_is_hadoop_path(folder))
        run->session.status = rl_fail(run->session.err, RL_ERR_USAGE, NULL,
                                      "Spark would misread the path '%s'", folder);
    make_work_folder(run, false);
    rl_text_add(&run->session.script, "-- For `spark-sql -f`. It keeps its tables in %s\n",
                run->folder.path ? rl_string(&run->session.stage, run->folder.path) : "");
    rl_strings settings = settings_for(run);
    for (size_t i = 0; i + 1 < settings.count; i += 2)
        rl_text_add(&run->session.script, "SET %s=%s;\n",
                    rl_name(&run->session.stage, settings.items[i]), settings.items[i + 1]);
    rl_text_add(&run->session.script, "\n");
}

const char *rl_spark_script(rl_session *session) {
    rl_spark_run run = begin(session);
    run.session.rehearses = true;
    run.session.stage.cannot_ask = true;
    prepare_script(&run);
    if (run.session.status == RL_OK)
        rl_session_run(&run.session, last_step(&run), true);
    if (!run.answer_folder)
        rl_text_add(&run.session.script, "SELECT * FROM %s;\n",
                    rl_relation(&session->stage, last_step(&run)));
    session->status = run.session.status;
    session->driver = NULL;
    /* It stays only if converted files wait in it. */
    if (session->status == RL_OK)
        rmdir(run.folder.path);
    else
        rl_work_folder_remove(&run.folder);
    return rl_text_get(&run.session.script);
}
