#include "analysis/shelf.h"

#include "analysis/module.h"
#include "base/small_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The files of share/analyses, embedded by the build: a name, then its text, and at last NULL. */
extern const char *const rl_builtin_analyses[];

enum { MOST_LOADING = 8 };

/* The names of a site's analyses, by the kind of their files. */
typedef struct own_files {
    rl_strings yaml, python;
} own_files;

static rl_status list_folder(own_files *out, rl_arena *arena, const char *folder, rl_error *err) {
    *out = (own_files){0};
    if (!folder)
        return RL_OK;
    DIR *listing = opendir(folder);
    if (!listing)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read the folder of analyses %s: %s", folder,
                       strerror(errno));
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        rl_slice stem = rl_slice_of(entry->d_name);
        rl_strings *names = rl_slice_strip_end(&stem, ".yaml")                      ? &out->yaml
                            : *stem.data != '_' && rl_slice_strip_end(&stem, ".py") ? &out->python
                                                                                    : NULL;
        const char *name = rl_copy(arena, stem);
        if (names && rl_is_analysis_name(name))
            RL_PUSH(arena, names, name);
    }
    closedir(listing);
    return RL_OK;
}

rl_status rl_shelf_check(rl_arena *arena, const char *folder, rl_error *err) {
    return list_folder(&(own_files){0}, arena, folder, err);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted. */
static rl_strings all_names(rl_arena *arena, own_files own) {
    rl_strings names = rl_strings_concat(arena, own.yaml, (rl_strings){0});
    RL_EACH (name, own.python)
        rl_strings_add(arena, &names, *name);
    for (const char *const *name = rl_builtin_analyses; *name; name += 2)
        rl_strings_add(arena, &names, *name);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

/* NULL unless that analysis is a module. */
static rl_loading *begin(rl_arena *arena, rl_shelf_place place, own_files own, const char *name) {
    if (!rl_strings_has(own.python, name) || rl_strings_has(own.yaml, name))
        return NULL;
    return rl_begin_loading(arena, rl_format(arena, "%s/%s.py", place.folder, name), place.stopper);
}

static rl_status read_yaml(rl_analysis *out, rl_arena *arena, const char *folder, own_files own,
                           const char *name, rl_error *err) {
    if (rl_strings_has(own.yaml, name)) {
        const char *path = rl_format(arena, "%s/%s.yaml", folder, name);
        if (rl_strings_has(own.python, name))
            return rl_fail(err, RL_ERR_INPUT, &(rl_location){.file = path},
                           "both %s.yaml and %s.py are called '%s'", name, name, name);
        rl_slice yaml;
        rl_status status = rl_small_file_read(&yaml, arena, path, err);
        return status == RL_OK ? rl_analysis_parse(out, arena, name, yaml, path, err) : status;
    }
    for (const char *const *builtin = rl_builtin_analyses; *builtin; builtin += 2)
        if (rl_equal(builtin[0], name))
            return rl_analysis_parse(out, arena, name, rl_slice_of(builtin[1]),
                                     rl_format(arena, "built-in %s.yaml", name), err);
    rl_strings names = all_names(arena, own);
    rl_error_set(err, RL_ERR_USAGE, NULL, "there is no analysis '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "there are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_USAGE;
}

rl_status rl_shelf_open(rl_analysis *out, rl_arena *arena, rl_shelf_place place, const char *name,
                        rl_error *err) {
    own_files own;
    rl_status status = list_folder(&own, arena, place.folder, err);
    if (status != RL_OK)
        return status;
    rl_loading *loading = begin(arena, place, own, name);
    return loading ? rl_finish_loading(out, arena, loading, name, err)
                   : read_yaml(out, arena, place.folder, own, name, err);
}

/* Some modules load side by side, and so those that hang do not add up their waits. */
rl_status rl_shelf_open_all(rl_shelf *out, rl_arena *arena, rl_shelf_place place, rl_error *err) {
    *out = (rl_shelf){0};
    own_files own;
    rl_status status = list_folder(&own, arena, place.folder, err);
    if (status != RL_OK)
        return status;
    rl_strings names = all_names(arena, own);
    rl_loading **loadings = RL_NEW_ARRAY(arena, rl_loading *, names.count);
    for (size_t i = 0, begun = 0, at_work = 0; i < names.count; i++) {
        for (; begun < names.count && at_work < MOST_LOADING; begun++)
            at_work += (loadings[begun] = begin(arena, place, own, names.items[begun])) != NULL;
        rl_analysis analysis;
        rl_error fault;
        const char *name = names.items[i];
        at_work -= loadings[i] != NULL;
        if ((loadings[i] ? rl_finish_loading(&analysis, arena, loadings[i], name, &fault)
                         : read_yaml(&analysis, arena, place.folder, own, name, &fault)) == RL_OK)
            RL_PUSH(arena, &out->analyses, analysis);
        else if (fault.status == RL_ERR_CANCELLED)
            status = rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
        else
            RL_PUSH(arena, &out->faults, fault);
    }
    return status;
}
