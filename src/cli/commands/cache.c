#include "base/number.h"
#include "cache/folder.h"
#include "catalog/catalog.h"
#include "cli/diagnostic.h"
#include "cli/show.h"
#include "render/sheet.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* With no catalog, it is the one that --cache would use. */
static rl_status find_settings(rl_cache_settings *out, const rl_invocation *call, rl_error *err) {
    const char *file = NULL;
    rl_catalog *catalog = NULL;
    rl_status status = rl_catalog_find(&file, call->arena, call->catalog, err);
    if (status == RL_OK && file)
        status = rl_catalog_open(&catalog, file, err);
    *out = rl_cache_resolve(call->arena, catalog ? catalog->cache : (rl_cache_settings){0});
    if (out->folder)
        out->folder = rl_copy(call->arena, rl_slice_of(out->folder));
    rl_catalog_destroy(catalog);
    if (status != RL_OK || out->folder)
        return status;
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "there is no home folder to hold the cache");
    rl_error_hint(err, "set HOME, or give the catalog's 'cache' a 'folder'");
    return RL_ERR_SYSTEM;
}

static const char *total_words(rl_arena *arena, rl_cache_items items) {
    int64_t bytes = 0;
    RL_EACH (item, items)
        bytes += item->bytes;
    return rl_format(arena, "%zu %s (%s)", items.count, items.count == 1 ? "entry" : "entries",
                     rl_size_words(arena, bytes));
}

static rl_sheet *as_rows(rl_arena *arena, rl_cache_items items) {
    static const rl_heading fields[] = {
        {.name = "kind", .is_key = true},
        {.name = "bytes", .type = RL_TYPE_INTEGER},
        {.name = "used", .type = RL_TYPE_TIME},
        {.name = "holds"},
    };
    rl_sheet *sheet = rl_sheet_create(arena, fields, RL_COUNT_OF(fields));
    RL_EACH (item, items) {
        rl_sheet_add_text(sheet, item->kind ? item->kind : "unfinished");
        rl_sheet_add(sheet, (rl_cell){.integer = item->bytes});
        rl_sheet_add(sheet, (rl_cell){.integer = item->used_us - item->used_us % RL_SECOND_US});
        rl_sheet_add_text(sheet, item->subject);
    }
    return sheet;
}

/* A question says nothing of a cache that it cannot write, so this is where to find out. */
static void warn_if_unwritable(const rl_invocation *call, const char *folder) {
    char *nearest = rl_copy(call->arena, rl_slice_of(folder));
    while (access(nearest, F_OK) != 0 && errno == ENOENT && strrchr(nearest, '/') > nearest)
        *strrchr(nearest, '/') = '\0';
    if (access(nearest, W_OK | X_OK) != 0)
        rl_cli_warn(call, "nothing can be added to %s: %s", folder, strerror(errno));
}

static rl_status show(const rl_invocation *call, rl_cache_settings settings, rl_error *err) {
    rl_cache_items items;
    rl_status status = rl_cache_list(&items, call->arena, settings.folder, err);
    if (status != RL_OK)
        return status;
    const char *total =
        rl_format(call->arena, "%s in %s, which may hold %s", total_words(call->arena, items),
                  settings.folder, rl_size_words(call->arena, settings.cap_bytes));
    status = rl_cli_show_sheet(call, as_rows(call->arena, items), (rl_strings){&total, 1}, err);
    if (status == RL_OK)
        warn_if_unwritable(call, settings.folder);
    return status;
}

static rl_status clear(const rl_invocation *call, const char *folder, rl_error *err) {
    rl_cache_items removed;
    rl_cache_items left;
    rl_status status = rl_cache_clear(&removed, call->arena, folder, err);
    if (status == RL_OK)
        status = rl_cache_list(&left, call->arena, folder, err);
    if (status != RL_OK)
        return status;
    rl_cli_note(call, "removed %s from %s", total_words(call->arena, removed), folder);
    if (left.count)
        rl_cli_note(call, "left %s in use by a running question", total_words(call->arena, left));
    return RL_OK;
}

static rl_status run_cache(const rl_invocation *call, rl_error *err) {
    const char *action = call->words.count ? call->words.items[0] : NULL;
    if (action && !rl_equal(action, "clear")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "cache has no action '%s'", action);
        rl_error_hint(err, "'racklens cache' shows it, and 'racklens cache clear' empties it");
        return RL_ERR_USAGE;
    }
    if (action && call->output)
        return rl_fail(err, RL_ERR_USAGE, NULL, "'cache clear' has nothing to write to a file");
    rl_cache_settings settings;
    rl_status status = find_settings(&settings, call, err);
    if (status != RL_OK)
        return status;
    return action ? clear(call, settings.folder, err) : show(call, settings, err);
}

const rl_command rl_command_cache = {
    .name = "cache",
    .operands = "[clear]",
    .summary = "show or clear the cache",
    .examples = "  racklens cache\n"
                "  racklens cache clear\n",
    .details = "The cache is the catalog's, or else the one that --cache uses: racklens in\n"
               "$XDG_CACHE_HOME or ~/.cache. Clearing leaves any other files in its folder.\n",
    .options = RL_CLI_CATALOG | RL_CLI_WRITING | RL_CLI_QUIET,
    .formats = rl_row_formats,
    .most_operands = 1,
    .run = run_cache,
};
