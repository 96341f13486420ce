/* Finding a catalog, and gathering its files and the built-in dictionary into sections. */
#include "catalog/store.h"
#include "format/paths.h"
#include "store/snapshot.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files of share/, embedded by the build. */
extern const char rl_builtin_dictionary[], rl_builtin_format_names[];

enum { LARGEST_FILE = 64 << 20, MOST_FILES = 256 };
enum { UNITS, DIMENSIONS, APPLICATIONS, DATASETS, RULES, SECTION_COUNT };

static const char *const catalog_keys[] = {[UNITS] = "units",
                                           [DIMENSIONS] = "dimensions",
                                           [APPLICATIONS] = "applications",
                                           [DATASETS] = "datasets",
                                           [RULES] = "rules",
                                           "version",
                                           "include",
                                           "cache",
                                           "store",
                                           NULL};

typedef struct gathering {
    rl_reader reader;
    rl_strings files; /* real paths, so that each is taken in once */
    rl_strings stamps;
    rl_section sections[SECTION_COUNT];
    rl_cache_settings *cache;
    rl_catalog_store store;
} gathering;

static bool gather_file(gathering *g, const char *path, const char *text, rl_location asked);

static bool gather(gathering *g, rl_slice yaml, const char *file, const char *folder) {
    const rl_reader *reader = &g->reader;
    const rl_node *root = rl_document_parse(reader, yaml, file);
    if (!root || !rl_read_map(reader, root, "a catalog", NULL) ||
        !rl_check_version(reader, root, "catalogs") ||
        !rl_read_map(reader, root, "a catalog", catalog_keys))
        return false;

    const rl_entry *include = rl_node_get(root, "include");
    rl_strings paths = {0};
    if (!rl_read_texts(&paths, reader, include))
        return false;
    RL_EACH (path, paths)
        if (!gather_file(g, rl_path_in(reader->arena, folder, *path), NULL, include->value->where))
            return false;
    if (!rl_load_cache(g->cache, reader, (rl_declaration){rl_node_get(root, "cache"), folder}) ||
        !rl_load_store_entry(&g->store, reader,
                             (rl_declaration){rl_node_get(root, "store"), folder}))
        return false;

    for (int i = 0; i < SECTION_COUNT; i++) {
        const rl_entry *section = rl_node_get(root, catalog_keys[i]);
        if (!section)
            continue;
        if (!rl_read_map(reader, section->value, rl_format(reader->arena, "'%s'", section->key),
                         NULL))
            return false;
        RL_EACH (entry, section->value->entries)
            RL_PUSH(reader->arena, &g->sections[i], (rl_declaration){entry, folder});
    }
    return true;
}

/* Gives NULL, or why not. */
static const char *read_all(rl_text *out, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return strerror(errno);
    char block[BUFSIZ];
    size_t length = 0;
    while (out->length <= LARGEST_FILE && (length = fread(block, 1, sizeof block, file)) > 0)
        rl_text_append(out, (rl_slice){block, length});
    const char *why = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    return out->length > LARGEST_FILE ? "it is larger than 64 MiB" : why;
}

/* Of the path as given: a catalog that is a link belongs with the files beside the link. */
static const char *folder_of(rl_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *folder = slash ? rl_copy(arena, (rl_slice){path, (size_t)(slash - path) + 1}) : ".";
    char real[PATH_MAX];
    return realpath(folder, real) ? rl_copy(arena, rl_slice_of(real)) : folder;
}

rl_status rl_catalog_read(const char **out, rl_arena *arena, const char *path, rl_error *err) {
    rl_text yaml = {.arena = arena};
    const char *why = read_all(&yaml, path);
    *out = rl_text_get(&yaml);
    why = why || strlen(*out) == yaml.length ? why : "it is not UTF-8 text";
    return why ? rl_fail(err, RL_ERR_INPUT, NULL, "cannot read catalog %s: %s", path, why) : RL_OK;
}

/* `text` stands for the file's own, unless it is NULL. */
static bool gather_file(gathering *g, const char *path, const char *text, rl_location asked) {
    rl_arena *arena = g->reader.arena;
    char real[PATH_MAX];
    const char *identity = realpath(path, real) ? rl_copy(arena, rl_slice_of(real)) : path;
    if (rl_strings_has(g->files, identity))
        return true;
    if (g->files.count == MOST_FILES)
        return rl_reject(&g->reader, asked, "more than %d catalogs are included", MOST_FILES);
    RL_PUSH(arena, &g->files, identity);
    if (text)
        return gather(g, rl_slice_of(text), path, folder_of(arena, path));

    rl_remember_file(arena, &g->stamps, path);
    rl_text yaml = {.arena = arena};
    const char *why = read_all(&yaml, path);
    if (why)
        return rl_reject(&g->reader, asked, "cannot read catalog %s: %s", path, why);
    return gather(g, (rl_slice){rl_text_get(&yaml), yaml.length}, path, folder_of(arena, path));
}

/* A catalog can hold SQL, so one that somebody else left in a shared folder is not picked up. */
static bool find_nearest(const char **out, const rl_reader *reader) {
    const rl_location nowhere = {0};
    char folder[PATH_MAX];
    const char *path = "racklens.yaml";
    for (bool more = getcwd(folder, sizeof folder) != NULL; more;) {
        struct stat file;
        struct stat link;
        if (stat(path, &file) == 0 && lstat(path, &link) == 0) {
            if ((file.st_uid == 0 || file.st_uid == geteuid()) &&
                (link.st_uid == 0 || link.st_uid == geteuid())) {
                *out = path;
                return true;
            }
            rl_reject(reader, nowhere, "%s belongs to another user", path);
            rl_error_hint(reader->err, "if you trust it, name it with --catalog");
            return false;
        }
        char *slash = strrchr(folder, '/');
        more = slash != NULL;
        if (slash)
            *slash = '\0';
        path = rl_format(reader->arena, "%s/racklens.yaml", folder);
    }
    return true;
}

rl_status rl_catalog_find(const char **out, rl_arena *arena, const char *path, rl_error *err) {
    path = path ? path : getenv("RACKLENS_CATALOG");
    *out = path && *path ? rl_copy(arena, rl_slice_of(path)) : NULL;
    return *out || find_nearest(out, &(rl_reader){arena, err}) ? RL_OK : RL_ERR_INPUT;
}

static bool is_declared(rl_section dimensions, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(dimensions.items[i].entry->key, name) == 0 && dimensions.items[i].folder)
            return true;
    return false;
}

/* Those that the catalog has not taken for itself, nor rest on one that it has. */
static bool gather_format_names(gathering *g, rl_catalog *catalog) {
    rl_section *dimensions = &g->sections[DIMENSIONS];
    size_t own = dimensions->count;
    if (!gather(g, rl_slice_of(rl_builtin_format_names), "built-in dictionary", NULL))
        return false;
    size_t kept = own;
    for (size_t i = own; i < dimensions->count; i++) {
        const rl_entry *entry = dimensions->items[i].entry;
        const rl_entry *amount = rl_node_get(entry->value, "rate_of");
        if (is_declared(*dimensions, own, entry->key) ||
            (amount && is_declared(*dimensions, own, amount->value->text)))
            catalog->shadows = true;
        else
            dimensions->items[kept++] = dimensions->items[i];
    }
    dimensions->count = kept;
    return true;
}

/* Stores */

/* What a store keeps of the catalogs that filled it. A store holds no SQL. */
static rl_strings own_definitions(const gathering *g) {
    rl_arena *arena = g->reader.arena;
    rl_strings definitions = {0};
    for (int i = 0; i < SECTION_COUNT; i++)
        RL_EACH (item, g->sections[i]) {
            const rl_node *value = item->entry->value;
            if (!item->folder || i == DATASETS || (i == RULES && value->kind == RL_NODE_MAP))
                continue;
            RL_PUSH(arena, &definitions, catalog_keys[i]);
            RL_PUSH(arena, &definitions, item->entry->key);
            RL_PUSH(arena, &definitions, rl_node_yaml(arena, value));
        }
    return definitions;
}

/* The catalog's own definitions come before the store's, and imported tables before their files. */
static bool gather_store(gathering *g) {
    if (!rl_read_store(&g->store, &g->reader))
        return false;
    RL_EACH (definition, g->store.definitions)
        for (int i = 0; i < SECTION_COUNT; i++) {
            rl_section *section = &g->sections[i];
            const rl_entry *entry = definition->declaration.entry;
            if (rl_equal(definition->section, catalog_keys[i]) && i != DATASETS &&
                (i != RULES || entry->value->kind == RL_NODE_TEXT) &&
                !is_declared(*section, section->count, entry->key))
                RL_PUSH(g->reader.arena, section, definition->declaration);
        }
    rl_section all = g->sections[DATASETS];
    g->sections[DATASETS].count = 0;
    RL_EACH (item, all)
        if (!rl_is_imported(&g->store, &g->reader, item->entry->key))
            all.items[g->sections[DATASETS].count++] = *item;
    return true;
}

static const char *variable(const char *name) {
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

/* NULL if the user has no home. */
static const char *own_store(rl_arena *arena) {
    const char *data = variable("XDG_DATA_HOME");
    const char *home = variable("HOME");
    return data && *data == '/' ? rl_format(arena, "%s/racklens/store", data)
           : home               ? rl_format(arena, "%s/.local/share/racklens/store", home)
                                : NULL;
}

rl_status rl_catalog_find_store(const char **out, rl_arena *arena, const char *path,
                                rl_error *err) {
    gathering g = {.reader = {arena, err}, .cache = &(rl_cache_settings){0}};
    const char *named = variable("RACKLENS_STORE");
    if ((path || !named) && (rl_catalog_find(&path, arena, path, err) != RL_OK ||
                             (path && !gather_file(&g, path, NULL, (rl_location){0}))))
        return RL_ERR_INPUT;
    *out = g.store.path ? g.store.path : named ? named : own_store(arena);
    return *out ? RL_OK : rl_fail(err, RL_ERR_USAGE, NULL, "name the store's folder with --store");
}

/* Loading */

typedef struct origin {
    const char *path, *yaml;
    const char *store; /* in place of the catalog's */
    bool has_no_store;
} origin;

static bool find_origin(origin *o, rl_arena *arena, rl_error *err) {
    if (!o->store && !o->path && !o->has_no_store && !variable("RACKLENS_CATALOG"))
        o->store = variable("RACKLENS_STORE");
    if ((o->path || !o->store) && rl_catalog_find(&o->path, arena, o->path, err) != RL_OK)
        return false;
    if (o->path || o->store)
        return true;
    o->store = o->has_no_store ? NULL : own_store(arena);
    if (o->store && rl_need_store(o->store, NULL) == RL_OK)
        return true;
    rl_error_set(err, RL_ERR_INPUT, NULL, "there is no racklens.yaml here or in a parent folder");
    rl_error_hint(err, "'racklens add FILE...' writes one, and 'racklens demo' an example; or "
                       "name a catalog with --catalog or $RACKLENS_CATALOG");
    return false;
}

static bool gather_all(gathering *g, rl_catalog *catalog, origin o) {
    if (!find_origin(&o, g->reader.arena, g->reader.err) ||
        !gather(g, rl_slice_of(rl_builtin_dictionary), "built-in dictionary", NULL) ||
        (o.path && !gather_file(g, o.path, o.yaml, (rl_location){0})))
        return false;
    if (o.store) {
        g->store.path = o.store;
        g->store.where = (rl_location){0};
    }
    if (o.has_no_store)
        catalog->definitions = own_definitions(g);
    else if (g->store.path && !gather_store(g))
        return false;
    catalog->file = o.path ? o.path : g->store.path;
    catalog->stamps = g->stamps;
    return gather_format_names(g, catalog);
}

static bool load(rl_catalog *catalog, origin o, rl_error *err) {
    gathering g = {.reader = {&catalog->arena, err}, .cache = &catalog->cache};
    const rl_reader *reader = &g.reader;
    if (!gather_all(&g, catalog, o) ||
        rl_unit_system_create(&catalog->dictionary.units, err) != RL_OK ||
        !rl_load_units(catalog, reader, g.sections[UNITS]) ||
        !rl_load_dimensions(catalog, reader, g.sections[DIMENSIONS]) ||
        !rl_load_patterns(catalog, reader, g.sections[APPLICATIONS], catalog_keys[APPLICATIONS]) ||
        !rl_load_datasets(catalog, reader, g.sections[DATASETS]) ||
        !rl_load_store_tables(catalog, reader, &g.store))
        return false;
    rl_drop_stand_ins(catalog);
    rl_trust_namings(catalog);
    return rl_load_rules(catalog, reader, g.sections[RULES]);
}

static rl_status open_from(rl_catalog **out, origin o, rl_error *err) {
    rl_arena arena = {0};
    rl_catalog *catalog = RL_NEW(&arena, rl_catalog);
    catalog->arena = arena;

    rl_error cause = {0};
    *out = load(catalog, o, &cause) ? catalog : NULL;
    if (*out)
        return RL_OK;
    rl_catalog_destroy(catalog);
    if (err)
        *err = cause;
    return cause.status;
}

rl_status rl_catalog_open(rl_catalog **out, const char *path, rl_error *err) {
    struct stat file;
    bool is_store = path && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    return open_from(out, is_store ? (origin){.store = path} : (origin){.path = path}, err);
}

rl_status rl_catalog_open_text(rl_catalog **out, const char *path, const char *yaml,
                               rl_error *err) {
    return open_from(out, (origin){.path = path, .yaml = yaml, .has_no_store = true}, err);
}

rl_status rl_catalog_open_store(rl_catalog **out, const char *store, const char *path,
                                rl_error *err) {
    return open_from(out, (origin){.path = path, .store = store}, err);
}

void rl_catalog_destroy(rl_catalog *catalog) {
    if (!catalog)
        return;
    rl_unit_system_destroy(catalog->dictionary.units);
    rl_arena_release(&catalog->arena);
}
