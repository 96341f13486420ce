/* Which datasets and files the command line means. A file that no dataset has is understood as
 * `racklens add` would understand it, though no catalog is written. */
#include "add/add.h"
#include "import/internal.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool should_stop(const void *context) {
    return *(const atomic_bool *)context;
}

static const char *absolute(rl_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return rl_copy(arena, rl_slice_of(real));
    return *path == '/' || !getcwd(real, sizeof real) ? path
                                                      : rl_format(arena, "%s/%s", real, path);
}

bool rl_family_has(const rl_family *family, const char *path) {
    rl_arena scratch = {0};
    const char *real = absolute(&scratch, path);
    bool has = !family->only.count;
    RL_EACH (only, family->only) {
        size_t length = strlen(*only);
        has = has ||
              (strncmp(real, *only, length) == 0 && (!real[length] || real[length] == '/')) ||
              fnmatch(*only, real, FNM_LEADING_DIR) == 0 ||
              fnmatch(*only, path, FNM_LEADING_DIR) == 0;
    }
    rl_arena_release(&scratch);
    return has;
}

static bool is_named(const rl_catalog *catalog, const char *name) {
    for (size_t i = 0; catalog && i < catalog->datasets.count; i++)
        if (!catalog->datasets.items[i]->sql &&
            rl_equal(rl_dataset_head(catalog->datasets.items[i])->name, name))
            return true;
    return false;
}

/* `paths` are the real ones that were asked for. */
static void add_families(rl_import *import, rl_strings names, rl_strings paths, rl_strings fresh) {
    rl_arena *arena = &import->arena;
    bool takes_all = !import->options->sources.count;
    RL_EACH (each, import->catalog->datasets) {
        const rl_dataset *head = rl_dataset_head(*each);
        bool is_whole =
            takes_all || rl_strings_has(names, head->name) || rl_strings_has(fresh, head->name);
        if ((*each)->sql || (!is_whole && (!paths.count || !head->paths.count)))
            continue;
        if (!import->families.count ||
            import->families.items[import->families.count - 1].model != head)
            RL_PUSH(arena, &import->families,
                    {head->name, head, .only = is_whole ? (rl_strings){0} : paths});
        RL_PUSH(arena, &import->families.items[import->families.count - 1].members, *each);
    }
    RL_EACH (family, import->families)
        family->hash = rl_family_hash(family);
}

static bool is_in_catalog(rl_import *import, const char *path) {
    rl_family asked = {.only = {&path, 1}};
    for (size_t i = 0; import->catalog && i < import->catalog->datasets.count; i++) {
        rl_strings files = {0};
        (void)!rl_paths_expand(&files, &import->arena, (rl_stopper){0},
                               import->catalog->datasets.items[i]->paths, NULL);
        RL_EACH (file, files)
            if (rl_family_has(&asked, *file))
                return true;
    }
    return false;
}

static bool is_line_protocol(const char *path) {
    rl_stream *stream = NULL;
    bool is = rl_stream_open(&stream, path, NULL) == RL_OK &&
              rl_record_format_named("influx")->recognises(rl_stream_window(stream), path);
    rl_stream_close(stream);
    return is;
}

static void note_guesses(rl_import *import, const rl_addition *addition, rl_strings *fresh) {
    rl_arena *arena = &import->arena;
    RL_EACH (added, addition->added) {
        if (added->how == RL_ADDED_NEW)
            RL_PUSH(arena, fresh, added->name);
        if (added->how == RL_ADDED_COMMENTED)
            RL_PUSH(
                arena, &import->skipped,
                rl_format(arena,
                          "skipped %s: too little of it is understood; describe it in a catalog, "
                          "starting with 'racklens add'",
                          added->paths.items[0]));
        RL_EACH (units, added->guessed_units)
            RL_PUSH(arena, &import->skipped,
                    rl_format(arena, "%s: units guessed: %s", added->name, *units));
        if (added->how == RL_ADDED_NEW && added->unused.count)
            RL_PUSH(arena, &import->skipped,
                    rl_format(arena, "%s: stored with no meaning: %s%s; 'racklens add' shows why",
                              added->name, added->unused.items[0],
                              added->unused.count > 1
                                  ? rl_format(arena, " and %zu more", added->unused.count - 1)
                                  : ""));
        RL_EACH (advice, added->advice)
            RL_PUSH(arena, &import->skipped, rl_format(arena, "%s: %s", added->name, *advice));
    }
    RL_EACH (skipped, addition->skipped)
        if (!strstr(skipped->why, "already in"))
            RL_PUSH(arena, &import->skipped,
                    rl_format(arena, "skipped %s%s: %s", skipped->files.items[0],
                              skipped->files.count > 1 ? " and others" : "", skipped->why));
}

/* Replaces the catalog with one that has the paths too. Gives the names of its new datasets. */
static rl_status understand(rl_strings *fresh, rl_import *import, rl_strings paths, rl_error *err) {
    rl_addition addition;
    rl_status status =
        rl_addition_prepare(&addition, &import->arena, import->options->catalog, paths,
                            (rl_stopper){should_stop, import->options->stops}, err);
    if (status == RL_OK)
        note_guesses(import, &addition, fresh);
    if (status != RL_OK || !addition.yaml)
        return status;
    rl_catalog_destroy(import->catalog);
    return rl_catalog_open_text(&import->catalog, addition.catalog, addition.yaml, err);
}

rl_status rl_import_choose(rl_import *import, rl_error *err) {
    rl_arena *arena = &import->arena;
    const rl_import_options *options = import->options;
    if (options->polls_sacct && !options->sources.count)
        return RL_OK;
    const char *file = NULL;
    rl_status status = rl_catalog_find(&file, arena, options->catalog, err);
    if (status == RL_OK && (file || !options->sources.count))
        status = rl_catalog_open_text(&import->catalog, file, NULL, err);

    rl_strings names = {0};
    rl_strings paths = {0};
    rl_strings real_paths = {0};
    RL_EACH (source, options->sources) {
        const char *real = absolute(arena, *source);
        if (is_named(import->catalog, *source)) {
            RL_PUSH(arena, &names, *source);
        } else if (is_line_protocol(*source) && !is_in_catalog(import, real)) {
            RL_PUSH(arena, &import->point_files, real);
        } else {
            RL_PUSH(arena, &paths, *source);
            RL_PUSH(arena, &real_paths, real);
        }
    }
    rl_strings fresh = {0};
    if (status == RL_OK && paths.count)
        status = understand(&fresh, import, paths, err);
    if (status == RL_OK && import->catalog)
        add_families(import, names, real_paths, fresh);
    if (status != RL_OK || import->families.count || import->point_files.count ||
        options->polls_sacct)
        return status;
    rl_error_set(err, RL_ERR_INPUT, NULL, "found nothing to import");
    if (import->skipped.count)
        rl_error_hint(err, "%s", import->skipped.items[0]);
    return RL_ERR_INPUT;
}
