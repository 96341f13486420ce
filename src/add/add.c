#include "add/adder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char first_lines[] = "# What the files mean. Check each line that says \"guess\".\n";

typedef struct editing {
    rl_adder adder;
    const char *file;
    const char *yaml; /* as it was, or a start */
} editing;

static rl_status open_catalog(rl_catalog **catalog, editing *e, rl_addition *out, rl_error *err) {
    rl_arena *arena = e->adder.arena;
    const char *yaml = first_lines;
    out->is_new = access(e->file, F_OK) != 0 && errno == ENOENT;
    rl_status status = out->is_new ? RL_OK : rl_catalog_read(&yaml, arena, e->file, err);
    if (status != RL_OK)
        return status;
    bool is_unended = yaml[0] && yaml[strlen(yaml) - 1] != '\n';
    e->yaml = rl_yaml_is_blank(yaml)
                  ? rl_format(arena, "%s%sversion: 1\n", yaml, is_unended ? "\n" : "")
                  : yaml;

    char real[PATH_MAX];
    if (!realpath(rl_path_folder(arena, e->file), real))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write '%s': %s", e->file, strerror(errno));
    e->adder.folder = rl_copy(arena, rl_slice_of(real));
    return rl_catalog_open_text(catalog, e->file, e->yaml, err);
}

/* A line that is commented out is in no parsed catalog, so it is looked for as text. */
static bool has_comment(rl_arena *arena, const char *yaml, const char *key, const char *value) {
    const char *line = rl_format(arena, " %s: %s", key, value);
    for (const char *at = yaml; (at = strstr(at, line)); at++)
        if (strchr(" ,\r\n", at[strlen(line)]))
            return true;
    return false;
}

static bool is_commented_already(const editing *e, const rl_proposal *proposal) {
    bool has_all = proposal->entry.is_off;
    RL_EACH (child, proposal->entry.children)
        if (has_all && rl_list_has_word("path table", child->key))
            has_all = has_comment(e->adder.arena, e->yaml, child->key, child->value);
    return has_all;
}

static rl_yaml_entries new_declarations(const editing *e, rl_proposals proposals) {
    rl_arena *arena = e->adder.arena;
    rl_yaml_entries entries = {0};
    rl_index seen = {0};
    RL_EACH (proposal, proposals)
        RL_EACH (entry, proposal->declarations) {
            size_t known = seen.names.count;
            if (rl_index_add(&seen, arena, rl_slice_of(entry->key)) < known ||
                has_comment(arena, e->yaml, entry->key, entry->value))
                continue;
            if (!entries.count)
                RL_PUSH(
                    arena, &entries,
                    {.remark = "To use an unknown column, uncomment it and its dimension here."});
            RL_PUSH(arena, &entries, *entry);
        }
    return entries;
}

/* The catalog with the proposals in it, as text and loaded. */
static rl_status try_edit(const char **yaml, rl_catalog **catalog, const editing *e,
                          rl_proposals proposals, rl_error *err) {
    rl_arena *arena = e->adder.arena;
    rl_yaml_entries datasets = {0};
    rl_status status = RL_OK;
    *yaml = e->yaml;
    *catalog = NULL;
    RL_EACH (proposal, proposals)
        if (proposal->entry.key)
            RL_PUSH(arena, &datasets, proposal->entry);
        else if (status == RL_OK)
            status = rl_yaml_add_paths(yaml, arena, *yaml, e->file, proposal->report.name,
                                       proposal->report.paths, err);
    if (status == RL_OK)
        status = rl_yaml_insert(yaml, arena, *yaml, e->file, "datasets", datasets, err);
    if (status == RL_OK)
        status = rl_yaml_insert(yaml, arena, *yaml, e->file, "dimensions",
                                new_declarations(e, proposals), err);
    return status == RL_OK ? rl_catalog_open_text(catalog, e->file, *yaml, err) : status;
}

/* Adds to `sound` those of `suspects` that load beside it, halving them to find any that do not. */
static void sift(rl_proposals *sound, const editing *e, rl_proposals suspects) {
    size_t count = sound->count;
    RL_EACH (suspect, suspects)
        RL_PUSH(e->adder.arena, sound, *suspect);
    const char *yaml = NULL;
    rl_catalog *catalog = NULL;
    rl_error why = {0};
    bool loads = !suspects.count || rl_adder_must_stop(&e->adder) ||
                 try_edit(&yaml, &catalog, e, *sound, &why) == RL_OK;
    rl_catalog_destroy(catalog);
    if (loads)
        return;
    sound->count = count;
    size_t half = suspects.count / 2;
    if (half) {
        sift(sound, e, (rl_proposals){suspects.items, half});
        sift(sound, e, (rl_proposals){suspects.items + half, suspects.count - half});
    } else {
        /* A line of text that was never written is no help. */
        why.line = rl_equal(why.file, e->file) ? 0 : why.line;
        rl_skip_group(&e->adder, suspects.items[0].group, &why);
    }
}

static rl_proposals propose_all(editing *e) {
    rl_adder *adder = &e->adder;
    const char *own = rl_file_identity(adder->arena, e->file);
    RL_EACH (file, adder->files) {
        rl_index_add(&adder->identities, adder->arena, rl_slice_of((*file)->identity));
        if (rl_equal((*file)->identity, own) ||
            rl_equal(rl_path_name((*file)->path), "racklens.yaml"))
            (*file)->why_skipped = "a catalog";
    }
    RL_EACH (dataset, adder->catalog->datasets) {
        RL_PUSH(adder->arena, &adder->names, (*dataset)->name);
        if ((*dataset)->parent)
            RL_PUSH(adder->arena, &adder->names, (*dataset)->parent->name);
    }
    rl_groups groups = rl_group_files(adder);
    rl_proposals all = {0};
    RL_EACH (group, groups)
        if ((*group)->files.count && !rl_adder_must_stop(adder))
            rl_propose(&all, adder, *group);
    rl_proposals fresh = {0};
    RL_EACH (proposal, all)
        if (!is_commented_already(e, proposal))
            RL_PUSH(adder->arena, &fresh, *proposal);
        else
            RL_EACH (file, proposal->group->files) {
                (*file)->why_skipped = "already in the catalog, commented out";
                (*file)->is_known = true;
            }
    return fresh;
}

static void report_added(rl_addition *out, rl_arena *arena, const rl_catalog *catalog,
                         rl_added added) {
    RL_EACH (dataset, catalog->datasets)
        if (rl_equal(rl_dataset_head(*dataset)->name, added.name))
            RL_EACH (column, (*dataset)->columns)
                rl_strings_add(arena, &added.gives,
                               rl_copy(arena, rl_slice_of(column->dimension->name)));
    added.name = rl_copy(arena, rl_slice_of(added.name));
    RL_PUSH(arena, &out->added, added);
}

static void report_skipped(rl_addition *out, rl_arena *arena, rl_loose_files files) {
    rl_index reasons = {0};
    RL_EACH (file, files) {
        if (!(*file)->why_skipped)
            continue;
        size_t number = rl_index_add(&reasons, arena, rl_slice_of((*file)->why_skipped));
        if (number >= out->skipped.count)
            RL_PUSH(arena, &out->skipped, {.why = (*file)->why_skipped});
        RL_PUSH(arena, &out->skipped.items[number].files, (*file)->shown);
        out->known_count += (*file)->is_known;
    }
}

static rl_status edit(rl_addition *out, editing *e, rl_error *err) {
    rl_arena *arena = e->adder.arena;
    rl_proposals proposals = propose_all(e);
    rl_catalog *catalog = NULL;
    const char *yaml = NULL;
    rl_status status = try_edit(&yaml, &catalog, e, proposals, err);
    if (status != RL_OK) {
        rl_proposals sound = {0};
        sift(&sound, e, proposals);
        proposals = sound;
        status = try_edit(&yaml, &catalog, e, proposals, err);
    }
    if (status != RL_OK)
        return status;
    out->yaml = proposals.count ? yaml : NULL;
    RL_EACH (proposal, proposals)
        report_added(out, arena, catalog, proposal->report);
    report_skipped(out, arena, e->adder.files);
    if (proposals.count || out->known_count)
        out->questions = rl_suggest_questions(arena, catalog, e->adder.catalog, e->adder.stopper);
    rl_catalog_destroy(catalog);
    return rl_adder_must_stop(&e->adder) ? rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled")
                                         : RL_OK;
}

rl_status rl_addition_prepare(rl_addition *out, rl_arena *arena, const char *catalog,
                              rl_strings paths, rl_stopper stopper, rl_error *err) {
    editing e = {.adder = {.arena = arena, .stopper = stopper}};
    rl_catalog *old = NULL;
    *out = (rl_addition){0};
    rl_status status = rl_catalog_find(&e.file, arena, catalog, err);
    out->catalog = e.file = e.file ? e.file : "racklens.yaml";
    if (status == RL_OK)
        status = open_catalog(&old, &e, out, err);
    e.adder.catalog = old;
    if (status == RL_OK)
        status = rl_find_files(&e.adder.files, arena, paths, stopper, err);
    if (status == RL_OK)
        status = edit(out, &e, err);
    rl_db_destroy(e.adder.db);
    rl_catalog_destroy(old);
    return status;
}
