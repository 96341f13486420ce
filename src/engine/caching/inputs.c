/* What identifies a dataset: its declaration, the cells that are read, and its files' stamps. */
#include "engine/caching/internal.h"
#include "source/traits.h"

#include <stdlib.h>
#include <string.h>

/* A sampler may have thousands of metrics, and to parse them all would outweigh many questions. */
enum { MOST_CELLS = 200 };

static bool is_cancelled(const void *db) {
    return rl_db_cancelled(db);
}

rl_stopper rl_stopper_of(const rl_session *session) {
    return (rl_stopper){is_cancelled, session->answer->db};
}

/* Files */

const char *rl_stamp_zone(rl_session *session, const char *name) {
    const char *stamp = name ? rl_cache_stamp(NULL, NULL, session->caching->cache,
                                              rl_zone_path(session->stage.arena, name))
                             : NULL;
    return stamp ? stamp : "";
}

static rl_stamped_file stamp_file(rl_session *session, const rl_source_spec *spec,
                                  const char *path) {
    rl_cache *cache = session->caching->cache;
    rl_stamped_file file = {.path = path};
    file.stamp = rl_cache_stamp(&file.bytes, &file.modified_us, cache, path);
    const char *side = file.stamp ? rl_source_side_file(session->stage.arena, spec, path) : NULL;
    if (side) {
        int64_t bytes = 0;
        const char *stamp = rl_cache_stamp(&bytes, NULL, cache, side);
        file.stamp = stamp ? rl_sql(&session->stage, "%s+%s", file.stamp, stamp) : NULL;
        file.bytes += bytes;
    }
    return file;
}

/* Empty if there is a fault, which reading the dataset will report. */
static rl_strings find_files(rl_session *session, const rl_source_spec *spec) {
    rl_strings paths;
    return rl_paths_expand(&paths, session->stage.arena, rl_stopper_of(session), spec->paths,
                           NULL) == RL_OK
               ? paths
               : (rl_strings){0};
}

bool rl_files_are_unchanged(rl_session *session, const rl_watched_dataset *watched,
                            rl_stamped_files files) {
    RL_EACH (file, files)
        if (!rl_equal(stamp_file(session, &watched->wanted.spec, file->path).stamp, file->stamp))
            return false;
    return true;
}

static bool are_its_files(const rl_watched_dataset *watched, rl_strings paths) {
    for (size_t i = 0; i < paths.count && i < watched->files.count; i++)
        if (!rl_equal(paths.items[i], watched->files.items[i].path))
            return false;
    return paths.count == watched->files.count;
}

bool rl_is_unchanged(rl_session *session, const rl_watched_dataset *watched) {
    RL_EACH (opened, session->opened)
        if ((*opened)->dataset == watched->dataset &&
            !are_its_files(watched, (*opened)->source.files))
            return false;
    return are_its_files(watched, find_files(session, &watched->wanted.spec)) &&
           rl_files_are_unchanged(session, watched, watched->files);
}

/* Cells */

static int by_name_and_reading(const void *left, const void *right) {
    const rl_source_column *a = left;
    const rl_source_column *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->reading - (int)b->reading;
}

size_t rl_cell_position(const rl_cell_set *cells, const rl_source_column *column) {
    size_t position = 0;
    while (position < cells->spec.columns.count &&
           by_name_and_reading(&cells->spec.columns.items[position], column) != 0)
        position++;
    return position;
}

static bool describe_cells(rl_cell_set *out, rl_session *session, const rl_plan_dataset *dataset) {
    rl_plan_stage *stage = &session->stage;
    rl_source_spec *spec = &out->spec;
    if (rl_describe_dataset(spec, stage, dataset, NULL) != RL_OK || !spec->columns.count)
        return false;
    qsort(spec->columns.items, spec->columns.count, sizeof *spec->columns.items,
          by_name_and_reading);
    const char *how =
        rl_key_text(stage->arena, json_pack("[s?, s?, O?]", spec->format, spec->timezone,
                                            json_object_get(dataset->json, "settings")));
    if (!how)
        return false;
    rl_text cells = {.arena = stage->arena};
    RL_EACH (column, spec->columns)
        rl_text_add(&cells, " %d %d %zu:%s", (int)column->reading, (int)column->epoch_unit,
                    strlen(column->name), column->name);
    out->key = rl_cache_key(session->caching->cache, "cells %s %s%s", how,
                            rl_stamp_zone(session, spec->timezone), rl_text_get(&cells));
    return true;
}

static rl_cell_set all_cells(rl_session *session, const rl_watched_dataset *watched) {
    const rl_plan_dataset *dataset = watched->dataset;
    if (dataset->catalog_cells.count > MOST_CELLS ||
        !rl_source_is_divisible(&watched->wanted.spec, (rl_tallies){0}))
        return watched->wanted;
    rl_plan_dataset wider = *dataset;
    wider.cells.items = NULL;
    wider.cells.count = 0;
    RL_EACH (cell, dataset->cells)
        RL_PUSH(session->stage.arena, &wider.cells, *cell);
    RL_EACH (cell, dataset->catalog_cells)
        if (rl_plan_find_cell(&wider, *cell) == wider.cells.count)
            RL_PUSH(session->stage.arena, &wider.cells, *cell);
    rl_cell_set all;
    return describe_cells(&all, session, &wider) ? all : watched->wanted;
}

/* Datasets */

static const char *identify(rl_session *session, const rl_watched_dataset *watched) {
    rl_arena *arena = session->stage.arena;
    rl_text stamps = {.arena = arena};
    RL_EACH (file, watched->files) {
        if (!file->stamp)
            return NULL;
        rl_text_add(&stamps, "%s ", file->stamp);
    }
    json_t *declaration = json_copy(watched->dataset->json);
    json_object_del(declaration, "declared");
    json_object_del(declaration, "paths"); /* the stamps hold the files' own */
    const char *text = rl_key_text(arena, declaration);
    return text ? rl_cache_key(session->caching->cache, "dataset %s%s %s %s", rl_text_get(&stamps),
                               rl_stamp_zone(session, watched->wanted.spec.timezone), text,
                               watched->dataset->name)
                : NULL;
}

static const char *divisible_key(rl_session *session, const rl_watched_dataset *watched) {
    return rl_cache_key(session->caching->cache, "divisible %s %s", watched->identity,
                        watched->all.key);
}

/* Nothing tells whether a database or a store has changed, and a SQL rule may read anything. */
rl_watched_dataset rl_watch(rl_session *session, const rl_plan_dataset *dataset) {
    rl_watched_dataset watched = {.dataset = dataset};
    const rl_source_spec *spec = &watched.wanted.spec;
    const char *format = rl_json_text(dataset->json, "format");
    if (dataset->made_by || rl_database_kind_named(format) || rl_is_store(format) ||
        !describe_cells(&watched.wanted, session, dataset))
        return watched;
    rl_strings paths = find_files(session, spec);
    watched.is_parquet = true;
    RL_EACH (path, paths) {
        RL_PUSH(session->stage.arena, &watched.files, stamp_file(session, spec, *path));
        watched.is_parquet = watched.is_parquet && rl_source_is_parquet(spec, *path);
    }
    watched.identity = paths.count ? identify(session, &watched) : NULL;
    if (!watched.identity)
        return watched;
    watched.all = all_cells(session, &watched);
    watched.is_divisible = watched.is_parquet
                               ? rl_source_is_divisible(spec, (rl_tallies){0})
                               : rl_is_remembered(session, divisible_key(session, &watched));
    watched.needs_measuring = !dataset->has_interval;
    return watched;
}

rl_watched_dataset *rl_watched_dataset_named(const rl_session *session, const char *name) {
    RL_EACH (watched, session->caching->datasets)
        if (rl_equal(watched->dataset->name, name))
            return watched;
    return NULL;
}

void rl_learn_divisible(rl_session *session, rl_watched_dataset *watched) {
    if (!watched->is_divisible)
        rl_remember(session,
                    (rl_cache_entry){.key = divisible_key(session, watched),
                                     .kind = "finding",
                                     .subject = rl_sql(&session->stage, "%s has no faulty cell",
                                                       watched->dataset->name)},
                    NULL, NULL);
    watched->is_divisible = true;
}

const char *rl_rows_key(rl_session *session, const rl_watched_dataset *watched) {
    if (!watched->identity || watched->is_divisible)
        return watched->identity;
    return rl_cache_key(session->caching->cache, "rows %s %s", watched->identity,
                        watched->wanted.key);
}

rl_strings rl_notes_on_reading(rl_session *session, const char *name) {
    const char *prefix = rl_sql(&session->stage, "%s: ", name);
    rl_strings notes = {0};
    RL_EACH (note, session->read_notes)
        if (strncmp(*note, prefix, strlen(prefix)) == 0)
            rl_strings_add(session->stage.arena, &notes, *note);
    return notes;
}
