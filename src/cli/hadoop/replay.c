#include "hadoop/replay/replay.h"

#include "base/time.h"
#include "cli/diagnostic.h"
#include "cli/hadoop/changes.h"
#include "cli/hadoop/files.h"
#include "cli/hadoop/showing.h"
#include "cli/hadoop/standings.h"
#include "cli/signals.h"
#include "hadoop/replay/recording.h"
#include "hadoop/trace_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* The changes */

typedef struct playing {
    rl_printer printer;
    bool is_json;
    double speed;
    int64_t origin_ms, from_us; /* the recording's time, and ours, when it last began */
} playing;

static rl_status flush(playing *p, rl_error *err) {
    if (p->is_json && (ferror(p->printer.file) || fflush(p->printer.file) != 0))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write the changes: %s", strerror(errno));
    return rl_printer_flush(&p->printer, err);
}

static rl_status await(playing *p, int64_t seen_ms, rl_error *err) {
    const double longest_nap_us = 50000;
    while (!rl_signals_stop()) {
        double left_us = (double)(seen_ms - p->origin_ms) * 1000 / p->speed -
                         (double)(rl_steady_us() - p->from_us);
        bool has_failed = p->printer.error || ferror(p->printer.file);
        rl_status status = left_us > 0 || has_failed ? flush(p, err) : RL_OK;
        if (status != RL_OK || left_us <= 0)
            return status;
        usleep((useconds_t)fmin(left_us, longest_nap_us));
    }
    return rl_fail(err, RL_ERR_CANCELLED, NULL, "interrupted");
}

/* The time for which a tracer was down is not waited through. */
static rl_status begin(void *context, const char *cluster, int64_t seen_ms, rl_error *err) {
    (void)err;
    playing *p = context;
    if (p->is_json)
        rl_trace_write_header(p->printer.file, cluster, seen_ms);
    else if (p->origin_ms)
        rl_print(&p->printer, "the tracer started again\n");
    p->origin_ms = seen_ms;
    p->from_us = rl_steady_us();
    return RL_OK;
}

static rl_status show_change(void *context, const rl_board_entry *entry,
                             const rl_board_cause *cause, rl_error *err) {
    playing *p = context;
    rl_status status = await(p, cause->seen_ms, err);
    if (status == RL_OK && p->is_json)
        rl_trace_write_change(p->printer.file, entry, cause);
    else if (status == RL_OK)
        rl_print_change(&p->printer, entry, cause);
    return status;
}

static rl_status show_changes(const rl_invocation *call, const char *path, rl_error *err) {
    playing *p = RL_NEW(call->arena, playing);
    p->speed = INFINITY;
    if (rl_own_speed(&p->speed, call, err) != RL_OK)
        return RL_ERR_USAGE;
    if (rl_equal(call->format, "csv") || rl_own_argument(call, "--job"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "CSV and --job are for the table of --at");
    rl_output output;
    rl_strings notes = {0};
    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK)
        status = rl_output_open(&output, err);
    p->printer.file = output.file;
    p->is_json = rl_equal(call->format, "json");
    if (status == RL_OK) {
        status = rl_recording_play(&notes, call->arena, path,
                                   (rl_recording_visitor){begin, show_change, p}, err);
        rl_status written = flush(p, status == RL_OK ? err : NULL);
        status = status == RL_OK ? written : status;
    }
    status = rl_output_finish(&output, status, err);
    if (status == RL_OK)
        rl_report_notes(call, notes);
    return status;
}

/* One moment */

static rl_status find_moment(int64_t *out_ms, const char *at, const rl_replay_about *about,
                             rl_error *err) {
    char first[RL_TIME_TEXT_SIZE], last[RL_TIME_TEXT_SIZE];
    int64_t us = 0;
    if (rl_equal(at, "end"))
        *out_ms = about->last_ms;
    else if (*at != '+' && *at != '-' &&
             rl_time_parse(&us, rl_slice_of(at), NULL, RL_EPOCH_BY_SIZE))
        *out_ms = us / 1000;
    else if (rl_offset_parse(&us, at))
        *out_ms = (*at == '-' ? about->last_ms : about->first_ms) + us / 1000;
    else
        return rl_fail(err, RL_ERR_USAGE, NULL, "--at takes a time, +30s, -30s or end, not '%s'",
                       at);
    if (*out_ms > about->last_ms)
        *out_ms = about->last_ms;
    if (*out_ms >= about->first_ms)
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "'%s' is before the recording, which is from %s to %s",
                 at, rl_time_format(first, 1000 * about->first_ms, NULL),
                 rl_time_format(last, 1000 * about->last_ms, NULL));
    rl_error_hint(err, "--at +30s is 30 seconds after its start");
    return RL_ERR_USAGE;
}

static rl_status show_standings(const rl_invocation *call, rl_replay *replay, int64_t at_ms,
                                rl_error *err) {
    char time[RL_TIME_TEXT_SIZE];
    rl_arena *arena = call->arena;
    const rl_replay_about *about = rl_replay_describe(replay);
    const char *job = rl_own_argument(call, "--job");
    rl_standings standings;
    rl_status status = rl_standings_of(&standings, arena, rl_replay_board(replay), job, at_ms, err);
    if (status != RL_OK)
        return status;
    rl_strings notes = {0};
    if (about->first_ms)
        RL_PUSH(arena, &notes,
                rl_format(arena, "at %s, %.1f s into a recording of %.1f s",
                          rl_time_format(time, 1000 * at_ms, NULL),
                          (double)(at_ms - about->first_ms) / 1000,
                          (double)(about->last_ms - about->first_ms) / 1000));
    if (!standings.jobs.count)
        RL_PUSH(arena, &notes,
                job ? rl_format(arena, "there is no job '%s'", job) : "there is no job");
    notes = rl_strings_concat(arena, rl_strings_concat(arena, notes, standings.jobs), about->notes);
    bool is_for_people = rl_equal(call->format, "table");
    return rl_cli_show_sheet(call, rl_standings_sheet(arena, &standings, is_for_people), notes,
                             err);
}

static rl_status show_moment(const rl_invocation *call, const char *path, const char *at,
                             rl_error *err) {
    if (rl_own_argument(call, "--speed"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--at shows one moment, so it takes no --speed");
    rl_replay *replay = NULL;
    int64_t at_ms = 0;
    rl_status status = rl_replay_open(&replay, path, RL_BOARD_OF_JOBS, rl_signals_flag(), err);
    if (status == RL_OK)
        status = find_moment(&at_ms, at, rl_replay_describe(replay), err);
    if (status == RL_OK)
        status = rl_replay_seek(replay, at_ms, err);
    if (status == RL_OK)
        status = show_standings(call, replay, at_ms, err);
    rl_replay_close(replay);
    return status;
}

static rl_status run_replay(const rl_invocation *call, rl_error *err) {
    if (!call->words.count)
        return rl_fail(err, RL_ERR_USAGE, NULL, "name a saved trace or a .jhist file to replay");
    const char *at = rl_own_argument(call, "--at");
    bool serves = rl_own_argument(call, "--serve");
    if (serves && (at || rl_own_argument(call, "--job") || rl_own_argument(call, "--speed")))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "with --serve, the page chooses the moment, the job and the speed");
    if (serves)
        return rl_cli_show_recording(call, call->words.items[0], err);
    return at ? show_moment(call, call->words.items[0], at, err)
              : show_changes(call, call->words.items[0], err);
}

const rl_command rl_hadoop_command_replay = {
    .name = "hadoop replay",
    .operands = "FILE",
    .summary = "replay a saved trace or a job's history, with no cluster",
    .examples = "  racklens hadoop replay job.jhist --at end\n"
                "  racklens hadoop replay job.jhist --at +90s\n"
                "  racklens hadoop replay trace.jsonl --speed 10\n"
                "  racklens hadoop replay trace.jsonl --serve\n",
    .details = "It lists the changes in order, and with --format json writes them as a trace.\n"
               "With --at it shows each attempt as it stood then. A straggler has taken, and a\n"
               "skewed attempt has read, 1.5 times the median of its peers that have succeeded.\n",
    .options = RL_CLI_WRITING | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--at", NULL, "WHEN",
             "a time, +30s from the start, -30s from the end, or end"},
            {RL_CLI_OWN, "--job", NULL, "ID", "with --at, only that job"},
            {RL_CLI_OWN, "--speed", NULL, "FACTOR", "how many times as fast, or max (the default)"},
            {RL_CLI_OWN, "--serve", NULL, NULL, "show it in the page, on a free port of loopback"},
            {0},
        },
    .formats = rl_row_formats,
    .most_operands = 1,
    .run = run_replay,
};
