#include "base/number.h"
#include "cli/diagnostic.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "render/sheet.h"
#include "store/folder.h"
#include "store/inspect.h"
#include "store/settings.h"
#include "store/upkeep.h"

#include <inttypes.h>

typedef enum opening { AS_PATH, AS_SNAPSHOT, FOR_WRITING } opening;

/* What an action works on. The last two are set as its opening says. */
typedef struct subject {
    const rl_invocation *call;
    const char *const *operands; /* ends with NULL */
    const char *path;
    rl_snapshot *snapshot;
    rl_upkeep upkeep;
} subject;

static rl_sheet *as_rows(rl_arena *arena, const rl_store_figures *figures) {
    static const rl_heading fields[] = {
        {.name = "table", .is_key = true},           {.name = "columns", .type = RL_TYPE_INTEGER},
        {.name = "rows", .type = RL_TYPE_INTEGER},   {.name = "unsealed", .type = RL_TYPE_INTEGER},
        {.name = "values", .type = RL_TYPE_INTEGER}, {.name = "files", .type = RL_TYPE_INTEGER},
        {.name = "bytes", .type = RL_TYPE_INTEGER},  {.name = "first", .type = RL_TYPE_TIME},
        {.name = "last", .type = RL_TYPE_TIME},      {.name = "kept"},
    };
    rl_sheet *sheet = rl_sheet_create(arena, fields, RL_COUNT_OF(fields));
    RL_EACH (f, figures->tables) {
        int64_t counts[] = {(int64_t)f->table->fields.count,
                            f->rows,
                            f->unsealed_rows,
                            f->values,
                            f->files,
                            f->bytes};
        rl_sheet_add_text(sheet, f->table->name);
        for (size_t i = 0; i < RL_COUNT_OF(counts); i++)
            rl_sheet_add(sheet, (rl_cell){.integer = counts[i]});
        rl_sheet_add(sheet,
                     (rl_cell){.integer = f->from_us, .missing = !rl_time_in_range(f->from_us)});
        rl_sheet_add(sheet, (rl_cell){.integer = f->to_us, .missing = !rl_time_in_range(f->to_us)});
        rl_sheet_add_text(
            sheet, f->keep_us > 0
                       ? rl_duration_format(rl_arena_alloc(arena, RL_TIME_TEXT_SIZE, 1), f->keep_us)
                       : "forever");
    }
    return sheet;
}

static rl_status info(subject *s, rl_error *err) {
    const rl_invocation *call = s->call;
    rl_store_figures figures;
    rl_status status = rl_store_measure(&figures, s->snapshot, err);
    if (status != RL_OK)
        return status;
    int64_t bytes = 0;
    RL_EACH (f, figures.tables)
        bytes += f->bytes;
    const char *total =
        rl_format(call->arena, "%s has format %d: %s of Parquet, %s of log and a manifest of %s",
                  s->snapshot->path, RL_STORE_FORMAT, rl_size_words(call->arena, bytes),
                  rl_size_words(call->arena, figures.log_bytes),
                  rl_size_words(call->arena, figures.manifest_bytes));
    status = rl_cli_show_sheet(call, as_rows(call->arena, &figures), (rl_strings){&total, 1}, err);
    const char *doubt = rl_file_system_doubt(call->arena, s->snapshot->path);
    if (status == RL_OK && doubt)
        rl_cli_warn(call, "%s", doubt);
    return status;
}

/* Damage is named even under --quiet. */
static rl_status refuse_damage(const subject *s, rl_strings damage, const char *suffix,
                               rl_error *err) {
    rl_invocation loud = *s->call;
    loud.quiet = false;
    RL_EACH (each, damage)
        rl_cli_warn(&loud, "%s%s", *each, suffix);
    if (!damage.count)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "the store has %zu damaged file%s", damage.count,
                 damage.count == 1 ? "" : "s");
    rl_error_hint(err, "the rest can still be read; copy a segment back from a backup to mend it");
    return RL_ERR_INPUT;
}

static rl_status verify_snapshot(const subject *s, rl_snapshot *snapshot, rl_error *err) {
    rl_store_verdict verdict;
    rl_status status = rl_store_verify(&verdict, snapshot, rl_signals_flag(), err);
    if (status != RL_OK)
        return status;
    rl_report_notes(s->call, verdict.remarks);
    if (!verdict.damage.count)
        rl_cli_note(s->call, "%s is sound: %" PRId64 " files, %s", snapshot->path, verdict.files,
                    rl_size_words(s->call->arena, verdict.bytes));
    return refuse_damage(s, verdict.damage, "", err);
}

static rl_status verify(subject *s, rl_error *err) {
    return verify_snapshot(s, s->snapshot, err);
}

static rl_status backup(subject *s, rl_error *err) {
    rl_snapshot *copy = NULL;
    rl_status status = rl_store_back_up(s->path, s->operands[0], rl_signals_flag(), err);
    if (status == RL_OK)
        status = rl_snapshot_open(&copy, s->operands[0], RL_ALL_LOGS, err);
    if (status == RL_OK)
        status = verify_snapshot(s, copy, err);
    rl_snapshot_close(copy);
    return status;
}

/* Sealing may need the room that retention frees. */
static rl_status compact(subject *s, rl_error *err) {
    rl_status status = rl_store_compact(&s->upkeep, RL_COMPACT_NOTHING, err);
    if (status == RL_OK)
        status = rl_store_seal(&s->upkeep, 0, err);
    if (status == RL_OK)
        status = rl_store_compact(&s->upkeep, RL_COMPACT_ALL, err);
    rl_store_activity done = rl_store_activity_of(s->upkeep.store);
    if (status != RL_OK)
        return status;
    rl_cli_note(s->call, "logs sealed: %" PRId64 "; days of a table merged: %" PRId64, done.seals,
                done.compactions);
    return refuse_damage(s, s->upkeep.damaged, " is damaged", err);
}

static rl_status keep(subject *s, rl_error *err) {
    const char *duration = s->operands[0];
    int64_t keep_us = RL_KEEP_FOREVER;
    bool has_unit = duration[strspn(duration, "0123456789. ")];
    if (!rl_equal(duration, "forever") &&
        !(has_unit && rl_duration_parse(&keep_us, duration) && keep_us))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "keep takes a duration with its unit, such as 90d, or 'forever', not '%s'",
                       duration);
    rl_status status = rl_store_keep(s->upkeep.store, s->operands[1], keep_us, err);
    if (status == RL_OK && keep_us > 0)
        rl_cli_note(
            s->call, "days older than %s will be removed from %s at the next compaction", duration,
            s->operands[1] ? s->operands[1] : "every table that has no retention of its own");
    return status;
}

static rl_status drop(subject *s, rl_error *err) {
    return rl_store_drop(&s->upkeep, s->operands[0], err);
}

static const struct action {
    const char *name, *operands;
    size_t least, most;
    opening opens;
    rl_status (*run)(subject *s, rl_error *err);
} actions[] = {
    {"info", "", 0, 0, AS_SNAPSHOT, info},
    {"verify", "", 0, 0, AS_SNAPSHOT, verify},
    {"backup", " FOLDER", 1, 1, AS_PATH, backup},
    {"compact", "", 0, 0, FOR_WRITING, compact},
    {"keep", " DURATION [TABLE]", 1, 2, FOR_WRITING, keep},
    {"drop", " TABLE", 1, 1, FOR_WRITING, drop},
};

static rl_status find_action(const struct action **out, const rl_invocation *call, rl_error *err) {
    const char *name = call->words.count ? call->words.items[0] : "info";
    size_t count = call->words.count ? call->words.count - 1 : 0;
    rl_strings names = {0};
    for (const struct action *action = actions; action != actions + RL_COUNT_OF(actions);
         action++) {
        RL_PUSH(call->arena, &names, action->name);
        if (!rl_equal(name, action->name))
            continue;
        *out = action;
        if (count < action->least || count > action->most || (call->output && action != actions))
            return rl_fail(err, RL_ERR_USAGE, NULL,
                           "the usage is 'racklens store %s%s [--store FOLDER]'", name,
                           action->operands);
        return RL_OK;
    }
    rl_error_set(err, RL_ERR_USAGE, NULL, "store has no action '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "its actions are %s", rl_join_words(call->arena, names, "and"));
    return RL_ERR_USAGE;
}

static rl_status run_store(const rl_invocation *call, rl_error *err) {
    const struct action *action = actions;
    const char *path = NULL;
    rl_status status = find_action(&action, call, err);
    if (status != RL_OK || (status = rl_cli_store_path(&path, call, err)) != RL_OK)
        return status;
    const char *operands[3] = {0};
    for (size_t i = 1; i < call->words.count; i++)
        operands[i - 1] = call->words.items[i];
    subject s = {call, operands, path,
                 .upkeep = {.waits = true, .stops = rl_signals_flag(), .arena = call->arena}};
    if (action->opens == FOR_WRITING)
        status = rl_store_open(&s.upkeep.store, path, &(rl_store_options){0}, err);
    else if (action->opens == AS_SNAPSHOT)
        status = rl_snapshot_open(&s.snapshot, path, RL_ALL_LOGS, err);
    if (status == RL_OK)
        status = action->run(&s, err);
    rl_store_close(s.upkeep.store);
    rl_snapshot_close(s.snapshot);
    return status;
}

const rl_command rl_command_store = {
    .name = "store",
    .operands = "info|verify|compact|backup|keep|drop [ARGUMENT]...",
    .summary = "show, check, compact or copy a store",
    .examples = "  racklens store info --store metrics\n"
                "  racklens store backup /backups/metrics-monday --store metrics\n"
                "  racklens store keep 90d node_cpu --store metrics\n",
    .details = "The actions are safe while the store is in use:\n"
               "  info                   each table's rows, size and times\n"
               "  verify                 check every byte, and name what is damaged\n"
               "  compact                seal the log, and make each day one layer of Parquet\n"
               "  backup FOLDER          copy it as it is now; the copy is a store\n"
               "  keep DURATION [TABLE]  remove older days from now on; or 'forever'\n"
               "  drop TABLE             remove a table and all its rows\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING | RL_CLI_QUIET,
    .formats = rl_row_formats,
    .most_operands = 3,
    .run = run_store,
};
