#include "server/hadoop/sources.h"

#include "base/small_file.h"
#include "base/utf8.h"
#include "catalog/document.h"
#include "hadoop/settings.h"
#include "server/scope.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct reading {
    rl_reader reader;
    const char *folder;
    rl_hadoop_sources *sources;
} reading;

static const char *beside(const reading *r, const char *path) {
    return *path == '/' ? path : rl_format(r->reader.arena, "%s/%s", r->folder, path);
}

/* For what would be a misuse of a flag, and here is a fault in a file. */
static bool passes(const reading *r, rl_location where, rl_status status) {
    if (status != RL_OK && r->reader.err)
        r->reader.err->status = RL_ERR_INPUT;
    return rl_passes(&r->reader, where, status == RL_OK);
}

/* Clusters */

static bool read_values(rl_strings *out, const reading *r, rl_setting_form form,
                        const rl_entry *entry) {
    const rl_reader *reader = &r->reader;
    const char *text = "";
    bool is_given = true;
    if (form == RL_SETTING_TEXTS || form == RL_SETTING_LIST)
        return rl_read_texts(out, reader, entry);
    if (!(form == RL_SETTING_SWITCH ? rl_read_flag(&is_given, reader, entry)
                                    : rl_read_text(&text, reader, entry)))
        return false;
    text = form == RL_SETTING_FILE ? beside(r, text) : text;
    if (form == RL_SETTING_FILE && access(text, R_OK) != 0)
        return rl_reject(reader, entry->value->where, "cannot read '%s': %s", text,
                         strerror(errno));
    if (is_given)
        RL_PUSH(reader->arena, out, text);
    return true;
}

/* Publishing would look for an agent. */
static rl_status try_tracer(rl_tracer_options options, rl_error *err) {
    rl_tracer *tracer = NULL;
    options.publishes = false;
    rl_status status = rl_tracer_create(&tracer, &options, err);
    rl_tracer_destroy(tracer);
    return status;
}

/* The services come first among the settings, so a tracer can be tried after each one, which finds
 * the line to blame. */
static bool read_settings(rl_tracer_options *out, const reading *r, const rl_node *map) {
    rl_arena *arena = r->reader.arena;
    for (const rl_hadoop_setting *setting = rl_hadoop_settings; setting->key; setting++) {
        const rl_entry *entry = rl_node_get(map, setting->key);
        const char *name = rl_format(arena, "'%s'", setting->key);
        rl_strings values = {0};
        if (entry && !(read_values(&values, r, setting->form, entry) &&
                       passes(r, entry->value->where,
                              rl_hadoop_set(out, arena, setting, name, values, r->reader.err)) &&
                       passes(r, entry->value->where, try_tracer(*out, r->reader.err))))
            return false;
    }
    return true;
}

static const char *const *cluster_keys(rl_arena *arena) {
    rl_strings keys = {0};
    for (const rl_hadoop_setting *setting = rl_hadoop_settings; setting->key; setting++)
        RL_PUSH(arena, &keys, setting->key);
    const char *own[] = {"save", "allow_changes", "share_content", NULL};
    return rl_strings_concat(arena, keys, (rl_strings){own, RL_COUNT_OF(own)}).items;
}

static bool will_be_saved(const rl_hadoop_sources *sources, const char *path) {
    RL_EACH (cluster, sources->clusters)
        if (rl_equal(cluster->save, path))
            return true;
    return false;
}

static bool read_save(const char **out, const reading *r, const rl_entry *entry) {
    const rl_reader *reader = &r->reader;
    if (!entry)
        return true;
    if (!rl_read_text(out, reader, entry))
        return false;
    *out = beside(r, *out);
    if (will_be_saved(r->sources, *out))
        return rl_reject(reader, entry->value->where, "two clusters would be saved in '%s'", *out);
    const char *folder = dirname(rl_copy(reader->arena, rl_slice_of(*out)));
    return access(folder, X_OK) == 0 ||
           rl_reject(reader, entry->value->where, "cannot save in '%s': %s", folder,
                     strerror(errno));
}

static bool read_cluster(const reading *r, const rl_entry *entry) {
    const rl_reader *reader = &r->reader;
    const rl_node *map = entry->value;
    const char *what = rl_format(reader->arena, "the cluster '%s'", entry->key);
    rl_cluster_source cluster = {.name = entry->key};
    if (!rl_is_plain_name(entry->key))
        return rl_reject(reader, entry->where, "%s needs a plain name, such as blue", what);
    if (!rl_read_map(reader, map, what, cluster_keys(reader->arena)))
        return false;
    if (!rl_node_get(map, "namenode") && !rl_node_get(map, "resourcemanager"))
        return rl_reject(reader, entry->where, "%s needs a 'namenode' or a 'resourcemanager'",
                         what);
    if (!read_settings(&cluster.tracing, r, map) ||
        !read_save(&cluster.save, r, rl_node_get(map, "save")) ||
        !rl_read_flag(&cluster.allows_changes, reader, rl_node_get(map, "allow_changes")) ||
        !rl_read_flag(&cluster.shares_content, reader, rl_node_get(map, "share_content")))
        return false;
    RL_PUSH(reader->arena, &r->sources->clusters, cluster);
    return true;
}

/* Recordings */

rl_status rl_hadoop_sources_add(rl_hadoop_sources *sources, rl_arena *arena, const char *path,
                                rl_error *err) {
    struct stat about = {.st_mode = S_IFREG};
    if (stat(path, &about) != 0 && !will_be_saved(sources, path))
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is neither a file nor a folder", path);
    char real[PATH_MAX]; /* since a folder may be written as "." */
    const char *whole = S_ISDIR(about.st_mode) && realpath(path, real) ? real : path;
    const char *name = basename(rl_copy(arena, rl_slice_of(whole)));
    if (!rl_utf8_is_valid(rl_slice_of(name)))
        return rl_fail(err, RL_ERR_INPUT, NULL, "a recording's name must be UTF-8");
    RL_EACH (other, sources->recordings)
        if (rl_equal(other->name, name))
            return rl_fail(err, RL_ERR_INPUT, NULL, "two recordings would have the name '%s'",
                           name);
    RL_PUSH(arena, &sources->recordings, {name, path});
    return RL_OK;
}

static bool read_recordings(const reading *r, const rl_entry *entry) {
    rl_strings paths = {0};
    if (!rl_read_texts(&paths, &r->reader, entry))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        if (!passes(r, rl_text_location(entry, i),
                    rl_hadoop_sources_add(r->sources, r->reader.arena, beside(r, paths.items[i]),
                                          r->reader.err)))
            return false;
    }
    return true;
}

/* The file */

static bool read_all(const reading *r, const rl_node *root) {
    const rl_reader *reader = &r->reader;
    if (!rl_check_version(reader, root, "Hadoop files") ||
        !rl_read_map(reader, root, "a Hadoop file",
                     (const char *[]){"version", "clusters", "recordings", NULL}))
        return false;
    const rl_entry *clusters = rl_node_get(root, "clusters");
    if (clusters && !rl_read_map(reader, clusters->value, "'clusters'", NULL))
        return false;
    for (size_t i = 0; clusters && i < clusters->value->entries.count; i++)
        if (!read_cluster(r, &clusters->value->entries.items[i]))
            return false;
    return read_recordings(r, rl_node_get(root, "recordings"));
}

rl_status rl_hadoop_sources_read(rl_hadoop_sources *out, rl_arena *arena, const char *path,
                                 rl_error *err) {
    rl_slice text;
    *out = (rl_hadoop_sources){0};
    rl_status status = rl_small_file_read(&text, arena, path, err);
    if (status != RL_OK)
        return status;
    reading r = {{arena, err}, dirname(rl_copy(arena, rl_slice_of(path))), out};
    const rl_node *root = rl_document_parse(&r.reader, text, path);
    return root && read_all(&r, root) ? RL_OK : RL_ERR_INPUT;
}
