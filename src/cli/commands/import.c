#include "import/import.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/progress.h"
#include "cli/shell.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "collect/collect.h"
#include "store/upkeep.h"

#include <inttypes.h>

enum { FOLLOW_EVERY_S = 10, POLL_EVERY_S = 60 };

static const rl_cli_flag flags[] = {
    {RL_CLI_OWN, "--follow", NULL, NULL, "go on importing what is new, until interrupted"},
    {RL_CLI_OWN, "--every", NULL, "DURATION",
     "with --follow: how often to look; 10s, or 1m with --sacct"},
    {RL_CLI_OWN, "--sacct", NULL, NULL, "ask Slurm's sacct for jobs, as the table 'jobs'"},
    {RL_CLI_OWN, "--since", NULL, "DURATION",
     "with --sacct: how far back to ask; by default to the last time, or else 30d"},
    {RL_CLI_OWN, "--raw-ids", NULL, NULL,
     "with --sacct: name an array's tasks by their numbers, as agents and events do"},
    {0},
};

static void show_progress(void *context, const char *activity, double done) {
    (void)context;
    rl_progress_show(&(rl_progress){activity, done});
}

static void report_fault(void *call, const rl_error *err) {
    rl_progress_wipe();
    rl_report_error(call, err);
}

static const char *summary(rl_arena *arena, const rl_imported *imported) {
    size_t read = imported->sources_read;
    if (imported->has_failed)
        return rl_format(arena, "%s: not all is imported; run this again once the fault is mended",
                         imported->name);
    if (!read)
        return rl_format(arena, "%s: nothing new", imported->name);
    return rl_format(arena, "%s: %" PRId64 " row%s%s%s", imported->name, imported->rows,
                     imported->rows == 1 ? "" : "s",
                     read > 1 ? rl_format(arena, " from %zu files", read) : "",
                     imported->sources_unchanged
                         ? rl_format(arena, "; %zu had nothing new", imported->sources_unchanged)
                         : "");
}

static rl_status follow(const rl_invocation *call, rl_import *import, int64_t every_us,
                        rl_error *err) {
    rl_status status = RL_OK;
    for (int64_t time_us = 0; status == RL_OK && !rl_signals_stop();) {
        rl_import_outcome outcome;
        if (!rl_boundary_wait(&time_us, every_us, -1))
            continue;
        status = rl_import_round(&outcome, import, err);
        rl_report_notes(call, outcome.notes);
    }
    if (!rl_signals_stop() || (status != RL_OK && status != RL_ERR_CANCELLED))
        return status;
    rl_signals_await_stop(); /* it has come, and is how following ends, even within a round */
    return RL_OK;
}

/* The rows are safe already. This leaves them as other programs can read them. */
static rl_status tidy(const rl_invocation *call, rl_store *store, rl_error *err) {
    rl_upkeep upkeep = {store, true, rl_signals_flag(), .arena = call->arena};
    show_progress(NULL, "compacting", 1);
    rl_status status = rl_store_seal(&upkeep, 0, err);
    return status == RL_OK ? rl_store_compact(&upkeep, RL_COMPACT_PAST_DAYS, err) : status;
}

static rl_status read_flags(rl_import_options *out, int64_t *every_us, const rl_invocation *call,
                            rl_error *err) {
    int64_t since_us = 0;
    bool follows = rl_own_argument(call, "--follow");
    *out = (rl_import_options){.catalog = call->catalog,
                               .sources = call->words,
                               .polls_sacct = rl_own_argument(call, "--sacct"),
                               .has_raw_ids = rl_own_argument(call, "--raw-ids"),
                               .stops = rl_signals_flag(),
                               .progress = show_progress,
                               .report = report_fault,
                               .follows = follows,
                               .context = (void *)call};
    *every_us = follows ? (out->polls_sacct ? POLL_EVERY_S : FOLLOW_EVERY_S) * RL_SECOND_US : 0;
    if (!follows && rl_own_argument(call, "--every"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--every needs --follow");
    if (!out->polls_sacct && rl_own_argument(call, "--since"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--since needs --sacct");
    if (!out->polls_sacct && out->has_raw_ids)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--raw-ids needs --sacct");
    rl_status status = rl_own_duration(&since_us, call, "--since", err);
    out->sacct_from_us = since_us ? rl_time_now() - since_us : 0;
    return status == RL_OK ? rl_own_duration(every_us, call, "--every", err) : status;
}

static rl_status run_import(const rl_invocation *call, rl_error *err) {
    rl_import_options options;
    rl_import *import = NULL;
    rl_import_outcome outcome = {0};
    int64_t every_us = 0;
    rl_status status = read_flags(&options, &every_us, call, err);
    if (status == RL_OK)
        status = rl_import_create(&import, &options, err);
    if (status == RL_OK)
        status = rl_cli_open_store(&options.store, call, (rl_store_options){0}, err);
    rl_progress_begin(call);
    if (status == RL_OK)
        status = rl_import_round(&outcome, import, err);
    if (status == RL_OK && !every_us)
        status = tidy(call, options.store, err);
    rl_progress_end();
    RL_EACH (imported, outcome.datasets)
        if (status == RL_OK)
            rl_cli_note(call, "%s", summary(call->arena, imported));
    rl_report_notes(call, outcome.notes); /* after a failure too: no later run repeats them */
    if (status == RL_OK)
        rl_cli_note(
            call, "'racklens list --store %s' shows what can be asked",
            rl_shell_word(call->arena, call->store ? call->store : rl_store_path(options.store)));
    RL_EACH (imported, outcome.datasets)
        if (status == RL_OK && !every_us && imported->has_failed)
            status = (*err = (rl_error){.status = RL_ERR_INPUT}).status; /* it has been reported */
    if (status == RL_OK && every_us)
        status = follow(call, import, every_us, err);
    rl_store_close(options.store);
    rl_import_destroy(import);
    return status;
}

const rl_command rl_command_import = {
    .name = "import",
    .operands = "[DATASET | PATH]...",
    .summary = "load files, databases or Slurm's jobs into a store",
    .examples = "  racklens import --store metrics\n"
                "  racklens import ldms/ sacct.txt --store metrics --follow\n"
                "  racklens import --sacct --since 90d --store metrics --follow\n",
    .details = "Loads the catalog's datasets, or those named, or files as 'racklens add' would\n"
               "understand them. Columns with no meaning are loaded too. Running it again loads\n"
               "only what is new, and no row is ever counted twice.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_QUIET,
    .own_flags = flags,
    .most_operands = SIZE_MAX,
    .run = run_import,
};
