/* Files join a group by keys: each file has a few, and any that is known already decides. */
#include "add/adder.h"

#include "add/pattern.h"
#include "format/paths.h"

#include <stdlib.h>
#include <string.h>

typedef struct grouping {
    rl_adder *adder;
    rl_groups groups;
    rl_index keys;
    rl_groups owners; /* of the keys */
} grouping;

static rl_group *find_group(const grouping *g, const char *key) {
    size_t number = rl_index_find(&g->keys, rl_slice_of(key));
    return number < g->owners.count ? g->owners.items[number] : NULL;
}

static rl_group *claim(grouping *g, rl_strings keys, rl_group model) {
    rl_arena *arena = g->adder->arena;
    rl_group *group = NULL;
    RL_EACH (key, keys)
        group = group ? group : find_group(g, *key);
    if (!group) {
        group = RL_NEW(arena, rl_group);
        *group = model;
        RL_PUSH(arena, &g->groups, group);
    }
    RL_EACH (key, keys)
        if (rl_index_add(&g->keys, arena, rl_slice_of(*key)) == g->owners.count)
            RL_PUSH(arena, &g->owners, group);
    return group;
}

/* Names that differ only in numbers need no survey, which matters in an archive of many jobs. Files
 * with no node of their own are one node's each, and differ as nodes do. */
static rl_status place_records(rl_group **out, grouping *g, rl_file_kind kind, const char *path,
                               rl_error *err) {
    rl_arena *arena = g->adder->arena;
    const char *unpacked = rl_copy(arena, rl_path_unpacked(path));
    rl_strings keys = {0};
    RL_PUSH(arena, &keys,
            rl_format(arena, "%s like %s", kind.format, rl_glob_any_numbers(arena, unpacked)));
    *out = find_group(g, keys.items[0]);
    rl_outline outline;
    rl_status status = *out ? RL_OK : rl_outline_file(&outline, arena, kind.records, path, err);
    if (*out || status != RL_OK)
        return status;
    if (outline.has_node || outline.has_job) {
        RL_PUSH(arena, &keys, rl_format(arena, "%s with %s", kind.format, outline.fields));
    } else {
        RL_PUSH(arena, &keys,
                rl_format(arena, "%s %d in %s", kind.format, outline.has_time,
                          rl_path_folder(arena, path)));
        RL_PUSH(arena, &keys,
                rl_format(arena, "%s named %s", kind.format,
                          rl_glob_any_numbers(arena, rl_path_name(unpacked))));
    }
    *out = claim(g, keys, (rl_group){.kind = kind, .outline = outline});
    return RL_OK;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A column called only `value` may be explained by its folder, as in power/n01.csv. */
static const char *title_of(const rl_adder *adder, rl_arena *arena, const char *path,
                            rl_strings columns) {
    const char *title = rl_path_name(path);
    RL_EACH (column, columns)
        if (rl_list_has_word(rl_value_columns, *column) &&
            !rl_title_hints(arena, &adder->catalog->dictionary, title).count)
            return rl_copy(adder->arena, rl_slice_of(rl_path_name(rl_path_folder(arena, path))));
    return title;
}

/* Tables are alike if their columns are, unless their names say that they measure different things,
 * as inlet.csv and outlet.csv do. */
static rl_status place_table(rl_group **out, grouping *g, rl_file_kind kind, const char *path,
                             rl_error *err) {
    rl_arena scratch = {0};
    rl_sample header;
    rl_status status = rl_sample_file(&header, &scratch, g->adder,
                                      &(rl_sampling){.format = kind.format, .path = path}, err);
    if (status == RL_OK)
        status = rl_check_header(header.names, err);
    if (status == RL_OK) {
        const char *title = title_of(g->adder, &scratch, path, header.names);
        qsort(header.names.items, header.names.count, sizeof *header.names.items, by_text);
        rl_name_words hints = rl_title_hints(&scratch, &g->adder->catalog->dictionary, title);
        RL_EACH (hint, hints)
            RL_PUSH(&scratch, &header.names, hint->text);
        const char *key =
            rl_format(&scratch, "%s of %s", kind.format, rl_join(&scratch, header.names, "\n"));
        *out = claim(g, (rl_strings){&key, 1}, (rl_group){.kind = kind, .title = title});
    }
    rl_arena_release(&scratch);
    return status;
}

static rl_status place(rl_group **out, grouping *g, const char *path, rl_error *err) {
    rl_file_kind kind;
    rl_status status = rl_recognise_file(&kind, path, err);
    if (status != RL_OK)
        return status;
    if (kind.records)
        return place_records(out, g, kind, path, err);
    if (!rl_equal(kind.format, "sqlite"))
        return place_table(out, g, kind, path, err);
    *out = claim(g, (rl_strings){&path, 1}, (rl_group){.kind = kind});
    return RL_OK;
}

static rl_loose_file *given_file(const rl_adder *adder, const char *path) {
    rl_arena scratch = {0};
    const char *identity = rl_file_identity(&scratch, path);
    size_t number = identity ? rl_index_find(&adder->identities, rl_slice_of(identity)) : SIZE_MAX;
    rl_arena_release(&scratch);
    return number < adder->files.count ? adder->files.items[number] : NULL;
}

/* Marks the files that a dataset has, and opens its group to more of their kind. A database is
 * looked at again, for tables that the catalog lacks. */
static void know_dataset(grouping *g, const rl_dataset *dataset) {
    rl_adder *adder = g->adder;
    const char *first = NULL;
    RL_EACH (path, dataset->paths) {
        rl_strings files;
        if (rl_paths_expand(&files, adder->arena, adder->stopper, (rl_strings){path, 1},
                            &(rl_error){0}) != RL_OK)
            continue;
        first = first ? first : files.items[0];
        RL_EACH (each, files) {
            rl_loose_file *file = given_file(adder, *each);
            if (file && !file->is_known)
                file->why_skipped = rl_format(adder->arena, "already in the catalog, as %s",
                                              rl_dataset_head(dataset)->name);
            if (file)
                file->is_known = true;
        }
    }
    rl_group *group = NULL;
    const rl_dataset *own = rl_dataset_head(dataset);
    if (first && rl_equal(own->where.file, adder->catalog->file) &&
        place(&group, g, first, &(rl_error){0}) == RL_OK && !group->dataset &&
        (!own->format || rl_equal(own->format, group->kind.format)))
        group->dataset = own;
}

static bool set_aside_companion(const grouping *g, rl_loose_file *file) {
    RL_EACH (group, g->groups)
        if (rl_is_companion((*group)->kind.format, file->path))
            file->why_skipped = rl_format(
                g->adder->arena, "goes with files of format %s, and needs no path of its own",
                (*group)->kind.format);
    return file->why_skipped != NULL;
}

static void place_file(grouping *g, rl_loose_file *file) {
    rl_group *group = NULL;
    rl_error why = {0};
    if (place(&group, g, file->path, &why) == RL_OK)
        RL_PUSH(g->adder->arena, &group->files, file);
    else
        file->why_skipped = rl_reason_of(g->adder->arena, &why);
    file->group = group;
}

rl_groups rl_group_files(rl_adder *adder) {
    grouping g = {.adder = adder};
    const rl_dataset *latest = NULL;
    RL_EACH (dataset, adder->catalog->datasets) {
        bool is_further = (*dataset)->parent && (*dataset)->parent == latest;
        latest = rl_dataset_head(*dataset);
        if (!is_further && !rl_equal((*dataset)->format, "sqlite"))
            know_dataset(&g, *dataset);
    }
    RL_EACH (file, adder->files)
        if (!(*file)->why_skipped && !rl_is_companion(NULL, (*file)->path) &&
            !rl_adder_must_stop(adder))
            place_file(&g, *file);
    RL_EACH (file, adder->files)
        if (!(*file)->why_skipped && rl_is_companion(NULL, (*file)->path) &&
            !set_aside_companion(&g, *file))
            place_file(&g, *file);
    return g.groups;
}

rl_strings rl_group_paths(const rl_adder *adder, const rl_group *group) {
    rl_strings paths = {0};
    RL_EACH (file, group->files)
        RL_PUSH(adder->arena, &paths, rl_path_from(adder->arena, adder->folder, (*file)->path));
    return paths;
}

/* A node that did not answer leaves a file with too little in it to be recognised. */
static bool can_join(const rl_group *group, const rl_loose_file *file) {
    enum { LARGEST = 64 << 10 };
    if (!file->why_skipped || file->is_known || file->size > LARGEST ||
        rl_is_companion(NULL, file->path))
        return false;
    if (!file->size || !group->kind.records)
        return !file->size;
    rl_arena scratch = {0};
    rl_sample sample;
    bool is_read = rl_sample_times(&sample, &scratch, group, file->path);
    rl_arena_release(&scratch);
    return is_read;
}

/* Whether the globs match the group's files, and otherwise only `joiners`. */
static bool match_only(rl_loose_files *joiners, const rl_adder *adder, const rl_group *group,
                       rl_strings globs) {
    rl_arena *arena = adder->arena;
    rl_strings full = {0};
    rl_strings matches;
    RL_EACH (glob, globs)
        RL_PUSH(arena, &full,
                **glob == '/'
                    ? *glob
                    : rl_format(arena, "%s/%s", rl_glob_literal(arena, adder->folder), *glob));
    if (rl_paths_expand(&matches, arena, adder->stopper, full, &(rl_error){0}) != RL_OK)
        return false;
    *joiners = (rl_loose_files){0};
    RL_EACH (match, matches) {
        rl_loose_file *file = given_file(adder, *match);
        if (!file || (file->group != group && !can_join(group, file)))
            return false;
        if (file->group != group)
            RL_PUSH(arena, joiners, file);
    }
    return matches.count == group->files.count + joiners->count;
}

/* A history's name has its job's user, name and outcome, which today's share only by chance. */
static rl_glob_lists with_any_history(rl_arena *arena, rl_glob_lists lists) {
    rl_glob_lists wider = {0};
    RL_PUSH(arena, &wider, {0});
    RL_EACH (glob, lists.items[0])
        rl_strings_add(arena, &wider.items[0],
                       rl_format(arena, "%.*s*.jhist*", (int)(rl_path_name(*glob) - *glob), *glob));
    RL_EACH (globs, lists)
        RL_PUSH(arena, &wider, *globs);
    return wider;
}

rl_strings rl_group_globs(rl_adder *adder, rl_group *group, bool any_node) {
    rl_glob_lists lists = rl_glob_candidates(adder->arena, rl_group_paths(adder, group), any_node);
    if (rl_equal(group->kind.format, "jhist"))
        lists = with_any_history(adder->arena, lists);
    rl_loose_files joiners;
    RL_EACH (globs, lists)
        if (match_only(&joiners, adder, group, *globs)) {
            RL_EACH (file, joiners) {
                (*file)->why_skipped = NULL;
                (*file)->group = group;
                RL_PUSH(adder->arena, &group->files, *file);
            }
            return *globs;
        }
    return lists.items[lists.count - 1];
}
