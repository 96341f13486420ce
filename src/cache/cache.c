/* Finding and publishing entries. */
#include "cache/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

enum { LARGEST_FACTS = 16 << 20 };

const char *rl_cache_file_name(rl_arena *arena, const char *key, const char *suffix) {
    return rl_format(arena, RL_CACHE_PREFIX "%s%s", key, suffix);
}

/* A plain file that this user owns, or else -1. What someone else left in a shared folder could
 * hold any answer that they liked. */
static int open_own(int folder, const char *name) {
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat facts;
    if (descriptor < 0 ||
        (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid()))
        return descriptor;
    close(descriptor);
    return -1;
}

/* It leads to the very file that was checked, even once that has been replaced or removed. */
static const char *path_to(rl_arena *arena, int descriptor) {
    return rl_format(arena, "/proc/self/fd/%d", descriptor);
}

/* Opening */

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

rl_cache *rl_cache_open(rl_arena *arena, rl_cache_settings settings, rl_stopper stopper) {
    settings = rl_cache_resolve(arena, settings);
    if (!settings.folder || access("/proc/self/fd", X_OK) != 0)
        return NULL;
    if (access(settings.folder, F_OK) != 0)
        make_folders(rl_format(arena, "%s/", settings.folder));
    int folder = open(settings.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return NULL;
    rl_cache *cache = RL_NEW(arena, rl_cache);
    *cache = (rl_cache){.arena = arena,
                        .folder = folder,
                        .cap_bytes = settings.cap_bytes,
                        .stopper = stopper,
                        .build = rl_digest_build(arena)};
    return cache;
}

void rl_cache_close(rl_cache *cache) {
    if (!cache)
        return;
    RL_EACH (file, cache->open)
        rl_cache_release(cache, *file);
    if (cache->has_grown)
        rl_cache_trim(cache->folder, cache->cap_bytes);
    close(cache->folder);
}

const char *rl_cache_key(rl_cache *cache, const char *format, ...) {
    rl_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *description = rl_vformat(&scratch, format, args);
    va_end(args);
    const char *key = rl_digest_text(
        cache->arena, rl_format(&scratch, "%s %u %s", cache->build, geteuid(), description));
    rl_arena_release(&scratch);
    return key;
}

/* Reading */

static const char *read_text(rl_arena *arena, int folder, const char *name) {
    int descriptor = open_own(folder, name);
    if (descriptor < 0)
        return "";
    struct stat facts;
    char *text = NULL;
    if (fstat(descriptor, &facts) == 0 && facts.st_size <= LARGEST_FACTS) {
        text = rl_arena_alloc(arena, (size_t)facts.st_size + 1, 1);
        text = read(descriptor, text, (size_t)facts.st_size) == facts.st_size ? text : NULL;
    }
    close(descriptor);
    return text ? text : "";
}

static const char *next_line(rl_arena *arena, rl_slice *rest) {
    return rest->data ? rl_copy(arena, rl_slice_cut(rest, '\n')) : "";
}

bool rl_cache_read_entry(rl_cache_entry *out, rl_arena *arena, int folder, const char *key) {
    rl_slice rest =
        rl_slice_of(read_text(arena, folder, rl_cache_file_name(arena, key, RL_CACHE_FACTS)));
    const char *checksum = next_line(arena, &rest);
    if (!rest.data || !rl_equal(checksum, rl_digest_text(arena, rest.data)))
        return false;
    out->key = next_line(arena, &rest);
    out->checksum = next_line(arena, &rest);
    out->kind = next_line(arena, &rest);
    out->subject = next_line(arena, &rest);
    out->facts = rest.data;
    return out->facts && rl_equal(out->key, key);
}

bool rl_cache_find(rl_cache_entry *out, rl_cache *cache, const char *key) {
    if (!rl_cache_read_entry(out, cache->arena, cache->folder, key))
        return false;
    utimensat(cache->folder, rl_cache_file_name(cache->arena, key, RL_CACHE_FACTS), NULL,
              AT_SYMLINK_NOFOLLOW);
    return true;
}

/* The lock only asks others to leave the file, so it is no matter if there are no locks here. */
static rl_cache_file *hold(rl_cache *cache, int descriptor, const char *name) {
    flock(descriptor, LOCK_SH | LOCK_NB);
    rl_cache_file *file = RL_NEW(cache->arena, rl_cache_file);
    *file = (rl_cache_file){path_to(cache->arena, descriptor), name, descriptor};
    RL_PUSH(cache->arena, &cache->open, file);
    return file;
}

int rl_cache_seize(int *descriptor, int folder, const char *name) {
    *descriptor = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    return *descriptor < 0 || flock(*descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
}

rl_cache_file *rl_cache_hold_rows(rl_cache *cache, const rl_cache_entry *entry) {
    int descriptor =
        open_own(cache->folder, rl_cache_file_name(cache->arena, entry->key, RL_CACHE_ROWS));
    if (descriptor < 0)
        return NULL;
    rl_cache_file *rows = hold(cache, descriptor, NULL);
    if (rl_equal(rl_digest_file(cache->arena, descriptor, cache->stopper), entry->checksum))
        return rows;
    rl_cache_release(cache, rows);
    return NULL;
}

/* Writing */

rl_cache_file *rl_cache_draft(rl_cache *cache) {
    unsigned long long random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return NULL;
    const char *name = rl_cache_file_name(
        cache->arena, rl_format(cache->arena, "%016llx%016llx", random[0], random[1]),
        RL_CACHE_DRAFT);
    int descriptor =
        openat(cache->folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    cache->has_grown = true; /* or else the disk may be full, of litter too */
    return descriptor < 0 ? NULL : hold(cache, descriptor, name);
}

void rl_cache_release(rl_cache *cache, rl_cache_file *file) {
    if (!file || !file->path)
        return;
    if (file->draft_name)
        unlinkat(cache->folder, file->draft_name, 0);
    close(file->descriptor);
    *file = (rl_cache_file){0};
}

static bool put_in_place(rl_cache *cache, rl_cache_file *draft, const char *key,
                         const char *suffix) {
    if (renameat(cache->folder, draft->draft_name, cache->folder,
                 rl_cache_file_name(cache->arena, key, suffix)) != 0)
        return false;
    draft->draft_name = NULL;
    return true;
}

/* On NFS, to replace a file is to take it from those who read it on other machines. */
static bool put_rows_in_place(rl_cache *cache, rl_cache_file *rows, const char *key) {
    int old = -1;
    bool is_placed =
        rl_cache_seize(&old, cache->folder, rl_cache_file_name(cache->arena, key, RL_CACHE_ROWS)) !=
            EWOULDBLOCK &&
        put_in_place(cache, rows, key, RL_CACHE_ROWS);
    if (old >= 0)
        close(old);
    return is_placed;
}

static const char *checksum_if_it_fits(rl_cache *cache, const rl_cache_file *rows) {
    struct stat facts;
    return fstat(rows->descriptor, &facts) == 0 && facts.st_size <= cache->cap_bytes
               ? rl_digest_file(cache->arena, rows->descriptor, cache->stopper)
               : NULL;
}

static bool write_facts(const rl_cache_file *draft, rl_arena *arena, const rl_cache_entry *entry) {
    const char *body =
        rl_format(arena, "%s\n%s\n%s\n%.*s\n%s", entry->key, entry->checksum, entry->kind,
                  (int)strcspn(entry->subject, "\n"), entry->subject, entry->facts);
    const char *text = rl_format(arena, "%s\n%s", rl_digest_text(arena, body), body);
    return write(draft->descriptor, text, strlen(text)) == (ssize_t)strlen(text);
}

/* Nothing is synced: what a crash of the machine leaves unwritten fails its checksum. */
void rl_cache_publish(rl_cache *cache, rl_cache_entry entry, rl_cache_file *rows) {
    entry.checksum = rows ? checksum_if_it_fits(cache, rows) : "";
    rl_cache_file *facts = entry.checksum ? rl_cache_draft(cache) : NULL;
    if (!facts)
        return;
    if (write_facts(facts, cache->arena, &entry) &&
        (!rows || put_rows_in_place(cache, rows, entry.key)))
        put_in_place(cache, facts, entry.key, RL_CACHE_FACTS);
    rl_cache_release(cache, facts);
}
