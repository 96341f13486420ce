/* Listing, trimming and clearing. */
#include "cache/folder.h"

#include "base/index.h"
#include "base/time.h"
#include "cache/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 4096 };
enum { FACTS, ROWS, DRAFT, SUFFIX_COUNT };

static const char *const suffixes[] = {
    [FACTS] = RL_CACHE_FACTS, [ROWS] = RL_CACHE_ROWS, [DRAFT] = RL_CACHE_DRAFT};

/* Where there are no locks, only age shows that a file's writer is dead. */
static const int64_t ABANDONED_US = INT64_C(86400000000);

/* The files that have one key. */
typedef struct group {
    rl_cache_item item;
    bool has[SUFFIX_COUNT];
} group;

typedef RL_ARRAY(group) groups;

/* The index of its suffix, or SUFFIX_COUNT if the cache gives no such name. */
static size_t parse_name(rl_slice *key, const char *name) {
    *key = rl_slice_of(name);
    if (!rl_slice_strip_start(key, RL_CACHE_PREFIX) ||
        strspn(key->data, "0123456789abcdef") != RL_DIGEST_LENGTH)
        return SUFFIX_COUNT;
    key->length = RL_DIGEST_LENGTH;
    size_t suffix = 0;
    while (suffix < SUFFIX_COUNT && !rl_equal(key->data + key->length, suffixes[suffix]))
        suffix++;
    return suffix;
}

static void add_file(groups *all, rl_index *keys, rl_arena *arena, int folder, const char *name) {
    rl_slice key;
    struct stat facts;
    size_t suffix = parse_name(&key, name);
    if (suffix == SUFFIX_COUNT || fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(facts.st_mode) || facts.st_uid != geteuid())
        return;
    size_t position = rl_index_add(keys, arena, key);
    if (position >= all->count)
        RL_PUSH(arena, all, {.item.key = rl_copy(arena, key)});
    group *files = &all->items[position];
    files->has[suffix] = true;
    files->item.bytes += (facts.st_size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    if (suffix == FACTS || !files->has[FACTS])
        files->item.used_us = rl_timespec_us(facts.st_mtim);
}

static int by_last_use(const void *left, const void *right) {
    const rl_cache_item *a = &((const group *)left)->item;
    const rl_cache_item *b = &((const group *)right)->item;
    return a->used_us == b->used_us ? strcmp(a->key, b->key) : a->used_us > b->used_us ? -1 : 1;
}

/* The most recently used first. */
static groups survey(rl_arena *arena, int folder) {
    groups all = {0};
    rl_index keys = {0};
    int descriptor = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *names = descriptor < 0 ? NULL : fdopendir(descriptor);
    for (const struct dirent *entry; names && (entry = readdir(names));)
        add_file(&all, &keys, arena, folder, entry->d_name);
    if (names)
        closedir(names);
    else if (descriptor >= 0)
        close(descriptor);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_last_use);
    return all;
}

/* Gives 0, or an errno, which is EWOULDBLOCK if some process holds the rows or the draft. */
static int remove_group(rl_arena *arena, int folder, const group *files) {
    const char *key = files->item.key;
    const char *held = rl_cache_file_name(arena, key, suffixes[files->has[DRAFT] ? DRAFT : ROWS]);
    int descriptor = -1;
    int refusal = rl_cache_seize(&descriptor, folder, held);
    bool may_be_written = !files->has[FACTS] && rl_time_now() - files->item.used_us < ABANDONED_US;
    int fault = refusal == EWOULDBLOCK || (refusal && may_be_written) ? EWOULDBLOCK : 0;
    for (size_t i = 0; i < SUFFIX_COUNT && !fault; i++)
        if (files->has[i] &&
            unlinkat(folder, rl_cache_file_name(arena, key, suffixes[i]), 0) != 0 &&
            errno != ENOENT)
            fault = errno;
    if (descriptor >= 0)
        close(descriptor);
    return fault;
}

/* Rows that had no facts when the folder was read may have been given them since. */
static bool is_litter(rl_arena *arena, int folder, const group *files) {
    return !files->has[FACTS] &&
           faccessat(folder, rl_cache_file_name(arena, files->item.key, RL_CACHE_FACTS), F_OK, 0);
}

void rl_cache_trim(int folder, int64_t cap_bytes) {
    rl_arena arena = {0};
    groups all = survey(&arena, folder);
    int64_t bytes = 0;
    RL_EACH (files, all)
        if (files->has[FACTS])
            bytes += files->item.bytes;
        else if (is_litter(&arena, folder, files))
            remove_group(&arena, folder, files);
    for (size_t i = all.count; bytes > cap_bytes && i-- > 0;)
        if (all.items[i].has[FACTS] && remove_group(&arena, folder, &all.items[i]) == 0)
            bytes -= all.items[i].item.bytes;
    rl_arena_release(&arena);
}

static rl_status visit(rl_cache_items *out, rl_arena *arena, const char *path, bool removes,
                       rl_error *err) {
    *out = (rl_cache_items){0};
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fault = folder < 0 && errno != ENOENT ? errno : 0;
    groups all = folder < 0 ? (groups){0} : survey(arena, folder);
    RL_EACH (files, all) {
        rl_cache_entry entry;
        if (rl_cache_read_entry(&entry, arena, folder, files->item.key)) {
            files->item.kind = entry.kind;
            files->item.subject = entry.subject;
        }
        int outcome = removes ? remove_group(arena, folder, files) : 0;
        if (!outcome)
            RL_PUSH(arena, out, files->item);
        else if (outcome != EWOULDBLOCK)
            fault = outcome;
    }
    if (folder >= 0)
        close(folder);
    return fault ? rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot %s the cache in %s: %s",
                           removes ? "clear" : "read", path, strerror(fault))
                 : RL_OK;
}

rl_status rl_cache_list(rl_cache_items *out, rl_arena *arena, const char *folder, rl_error *err) {
    return visit(out, arena, folder, false, err);
}

rl_status rl_cache_clear(rl_cache_items *out, rl_arena *arena, const char *folder, rl_error *err) {
    return visit(out, arena, folder, true, err);
}
