#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/events.h"
#include "cli/hadoop/commentary.h"
#include "cli/hadoop/hadoop.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "hadoop/trace/tracer.h"
#include "hadoop/trace_file.h"

#include <poll.h>

enum { WRITE_EVERY_MS = 100 };

typedef struct tracing {
    const rl_invocation *call;
    rl_commentary *commentary; /* NULL under --quiet */
    rl_trace_file *file;
    rl_tracer *tracer;
} tracing;

static void hear(void *context, const rl_board_entry *entry, const rl_board_cause *cause) {
    tracing *t = context;
    if (t->file)
        rl_trace_file_add(t->file, entry, cause);
    if (t->commentary)
        rl_commentary_add(t->commentary, entry, cause);
}

/* --quiet is for the changes. Nothing else would tell of a store or an agent that is failing. */
static void warn(void *context, const char *line) {
    rl_invocation call = *((tracing *)context)->call;
    call.quiet = false;
    rl_cli_warn(&call, "%s", line);
}

static rl_status read_options(rl_tracer_options *out, tracing *t, rl_error *err) {
    const rl_invocation *call = t->call;
    rl_status status = rl_cli_hadoop_options(out, call, err);
    out->jobs = rl_own_arguments(call, "--job");
    out->socket = rl_events_socket(call);
    out->listener = hear;
    out->say = warn;
    out->context = t;
    if (status == RL_OK)
        status = rl_events_time(&out->since_us, call, "--since", err);
    if (status != RL_OK)
        return status;
    if (out->socket && !out->publishes)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--socket is for --publish");
    if (rl_equal(rl_own_argument(call, "--save"), "-"))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--format json gives a trace on the standard output");
    if (out->cluster.urls[RL_NAMENODE].count || out->cluster.urls[RL_RESOURCE_MANAGER].count)
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "no cluster is named");
    rl_error_hint(err,
                  "give --namenode http://HOST:9870, --resourcemanager http://HOST:8088, or both");
    return RL_ERR_USAGE;
}

static rl_status write_out(tracing *t, rl_error *err) {
    rl_status status = t->file ? rl_trace_file_flush(t->file, err) : RL_OK;
    if (status != RL_OK || !t->commentary)
        return status;
    return rl_commentary_write(t->commentary, t->tracer ? rl_tracer_board(t->tracer) : NULL, err);
}

static rl_status check_jobs_exist(rl_board *board, rl_strings jobs, rl_error *err) {
    RL_EACH (id, jobs) {
        json_t *record = rl_board_get(board, RL_BOARD_JOB, *id);
        bool is_known = json_object_get(record, "user");
        json_decref(record);
        if (!is_known)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the cluster knows nothing of %s", *id);
    }
    return RL_OK;
}

static rl_status follow(tracing *t, rl_strings jobs, rl_error *err) {
    rl_status status = rl_tracer_start(t->tracer, err);
    /* A script that waits for its jobs must not take a signal for their end. */
    while (status == RL_OK && !(jobs.count ? rl_signals_stop() : rl_events_should_stop())) {
        if (rl_tracer_is_finished(t->tracer))
            return check_jobs_exist(rl_tracer_board(t->tracer), jobs, err);
        poll(NULL, 0, WRITE_EVERY_MS);
        status = write_out(t, err);
    }
    return status;
}

static rl_status run_trace(const rl_invocation *call, rl_error *err) {
    tracing t = {.call = call};
    rl_tracer_options options;
    const char *path = rl_own_argument(call, "--save");
    rl_signals_allow_longer();
    rl_status status = read_options(&options, &t, err);
    if (status == RL_OK && call->store)
        status = rl_cli_open_store(&options.store, call, (rl_store_options){0}, err);
    if (status == RL_OK)
        status = rl_tracer_create(&t.tracer, &options, err);
    if (status == RL_OK && path)
        status = rl_trace_file_open(&t.file, path, NULL, err);
    if (status == RL_OK && !call->quiet) {
        t.commentary = RL_NEW(call->arena, rl_commentary);
        rl_commentary_open(t.commentary, rl_equal(call->format, "json"));
    }
    if (status == RL_OK)
        status = follow(&t, options.jobs, err);
    rl_tracer_destroy(t.tracer);
    t.tracer = NULL;
    rl_status written = write_out(&t, status == RL_OK ? err : NULL);
    if (t.commentary)
        rl_commentary_close(t.commentary);
    rl_trace_file_close(t.file);
    rl_store_close(options.store);
    return rl_stdout_finish(status == RL_OK ? written : status, err);
}

const rl_command rl_hadoop_command_trace = {
    .name = "hadoop trace",
    .operands = "[PATH]...",
    .summary = "watch nodes, blocks, jobs and attempts as they change",
    .examples = "  racklens hadoop trace /data --save today.jsonl\n"
                "  racklens hadoop trace --job job_1709290000000_0007 --format json\n"
                "  racklens hadoop trace --store metrics --publish --quiet\n",
    .details = "It polls until Ctrl-C, and outlasts a cluster that is down. It watches the\n"
               "blocks beneath each PATH, and those of jobs' inputs. With --store, a job's\n"
               "attempts go into the table hadoop_attempts when it ends. --quiet prints no\n"
               "changes.\n",
    .options = RL_CLI_FORMAT | RL_CLI_STORE | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--job", NULL, "ID",
             "only that job, and end when it has; may be repeated"},
            {RL_CLI_OWN, "--since", NULL, "TIME",
             "also the jobs that have ended since a time, or since so long ago"},
            {RL_CLI_OWN, "--save", NULL, "FILE", "add every change to FILE, for 'hadoop replay'"},
            {RL_CLI_OWN, "--interval", NULL, "DURATION", "between polls (2s)"},
            {RL_CLI_OWN, "--point", NULL, "NAME=SOURCE",
             "also watch SERVICE:BEAN::ATTRIBUTE or counter:COUNTER; may be repeated"},
            {RL_CLI_OWN, "--publish", NULL, NULL,
             "publish dead nodes and failed attempts as fault events"},
            RL_SOCKET_FLAG,
            RL_HDFS_FLAGS,
            RL_YARN_FLAGS,
            {0},
        },
    .formats = (const char *const[]){"text", "json", NULL},
    .most_operands = 10000,
    .run = run_trace,
};
