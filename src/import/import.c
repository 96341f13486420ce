#include "format/paths.h"
#include "import/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BUSY_WAIT_US = 100000, LONGEST_BUSY_WAIT_S = 600, DUCKDB_BYTES = 1 << 30 };

static bool goes_on(void *context, double done) {
    (void)done;
    return !*(const atomic_bool *)context;
}

rl_status rl_import_create(rl_import **out, const rl_import_options *options, rl_error *err) {
    rl_arena arena = {0};
    rl_import *import = RL_NEW(&arena, rl_import);
    *import = (rl_import){arena, options, .sacct_from_us = options->sacct_from_us};
    rl_status status = rl_import_choose(import, err);
    if (status == RL_OK)
        status = rl_db_create(&import->db,
                              &(rl_db_options){.watch = goes_on,
                                               .context = (void *)options->stops,
                                               .memory = DUCKDB_BYTES},
                              err);
    *out = status == RL_OK ? import : NULL;
    if (status != RL_OK)
        rl_import_destroy(import);
    return status;
}

void rl_import_destroy(rl_import *import) {
    if (!import)
        return;
    rl_db_destroy(import->db);
    rl_catalog_destroy(import->catalog);
    rl_arena_release(&import->round_arena);
    rl_arena_release(&import->last_round_arena);
    rl_arena_release(&import->arena);
}

rl_status rl_import_announce(const rl_import *import, rl_error *err) {
    const rl_import_options *options = import->options;
    char activity[128];
    snprintf(activity, sizeof activity, "importing %.60s: %" PRId64 " rows", import->current->name,
             import->current->rows);
    options->progress(options->context, activity, import->done);
    if (*options->stops)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    return RL_OK;
}

bool rl_import_waits_out(rl_import *import, rl_refusal why) {
    int64_t seals = rl_store_activity_of(import->options->store).seals;
    import->waited_us = seals == import->seals_seen ? import->waited_us + BUSY_WAIT_US : 0;
    import->seals_seen = seals;
    if (why != RL_REFUSED_BUSY || *import->options->stops ||
        import->waited_us > LONGEST_BUSY_WAIT_S * RL_SECOND_US)
        return false;
    usleep(BUSY_WAIT_US);
    return true;
}

/* A fault is told once for as long as it lasts, and the round goes on. Unless sources are being
 * followed, only a fault of theirs is borne, and it ends its dataset. */
static rl_status bear(rl_import *import, rl_status status, const rl_error *err) {
    const rl_import_options *options = import->options;
    if (status == RL_OK || status == RL_ERR_CANCELLED ||
        (!options->follows && status != RL_ERR_INPUT))
        return status;
    const char *fault =
        rl_format(&import->round_arena, "%s:%d:%s", err->file, err->line, err->message);
    if (!rl_strings_has(import->earlier_faults, fault) && !rl_strings_has(import->faults, fault))
        options->report(options->context, err);
    RL_PUSH(&import->round_arena, &import->faults, fault);
    import->current->has_failed = true;
    return RL_OK;
}

static void begin_dataset(rl_import *import, const char *name) {
    RL_PUSH(&import->round_arena, &import->outcome.datasets, {.name = name});
    import->current = &import->outcome.datasets.items[import->outcome.datasets.count - 1];
    import->tallies = (rl_tallies){0};
}

static void end_dataset(rl_import *import) {
    rl_arena *arena = &import->round_arena;
    rl_strings notes = rl_tallies_words(arena, import->tallies);
    for (rl_doubt doubt = RL_REPEATED; doubt < RL_DOUBT_COUNT; doubt++)
        if (rl_db_take_doubt(import->db, doubt))
            rl_strings_add(arena, &notes,
                           "some local times fall in an hour that the clocks repeat or skip");
    RL_EACH (note, notes)
        RL_PUSH(arena, &import->outcome.notes,
                rl_format(arena, "%s: %s", import->current->name, *note));
    import->outcome.datasets.count -= !import->current->sources_read &&
                                      !import->current->sources_unchanged &&
                                      !import->current->has_failed;
}

static rl_status import_family(rl_import *import, const rl_family *family, double share,
                               rl_error *err) {
    rl_strings files = {0};
    rl_status status = RL_OK;
    if (family->model->paths.count)
        status = rl_paths_expand(&files, &import->round_arena, (rl_stopper){0},
                                 family->model->paths, err);
    else
        RL_PUSH(&import->round_arena, &files, NULL);
    if (status != RL_OK) {
        rl_error_locate(err, &family->model->paths_where);
        return bear(import, status, err);
    }
    double before = import->done;
    for (size_t i = 0; status == RL_OK && i < files.count; i++) {
        import->done = before + share * (double)i / (double)files.count;
        const char *path = files.items[i];
        if (import->current->has_failed && !import->options->follows)
            break;
        if ((path && !rl_family_has(family, path)) ||
            (status = rl_import_announce(import, err)) != RL_OK)
            continue;
        status = path && rl_can_tail(family, path) ? rl_import_tail(import, family, path, err)
                                                   : rl_import_source(import, family, path, err);
        status = bear(import, status, err);
    }
    import->done = before + share;
    return status;
}

static void begin_round(rl_import *import) {
    rl_arena_release(&import->last_round_arena);
    import->last_round_arena = import->round_arena;
    import->round_arena = (rl_arena){0};
    import->earlier_faults = import->faults;
    import->faults = (rl_strings){0};
    import->outcome =
        (rl_import_outcome){.notes = rl_strings_copy(&import->round_arena, import->skipped)};
    import->skipped.count = 0;
    import->done = 0;
}

rl_status rl_import_round(rl_import_outcome *out, rl_import *import, rl_error *err) {
    const rl_import_options *options = import->options;
    double share =
        1 / (double)(import->families.count + import->point_files.count + options->polls_sacct);
    begin_round(import);
    rl_status status = import->families.count
                           ? rl_store_define(options->store, import->catalog->definitions, err)
                           : RL_OK;
    for (size_t i = 0; status == RL_OK && i < import->families.count; i++) {
        begin_dataset(import, import->families.items[i].name);
        status = import_family(import, &import->families.items[i], share, err);
        end_dataset(import);
    }
    for (size_t i = 0; status == RL_OK && i < import->point_files.count; i++) {
        begin_dataset(import, rl_path_name(import->point_files.items[i]));
        status = bear(import, rl_import_points(import, import->point_files.items[i], err), err);
        end_dataset(import);
        import->done += share;
    }
    if (status == RL_OK && options->polls_sacct) {
        begin_dataset(import, RL_SACCT_TABLE);
        status = bear(import, rl_import_sacct(import, err), err);
        end_dataset(import);
    }
    *out = import->outcome;
    return status;
}
