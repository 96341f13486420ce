#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LOG_DIGITS = 12, FIRST_GENERATION_BYTE = 64 };

rl_status rl_fail_on_file(rl_error *err, const char *verb, const char *path) {
    int cause = errno;
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot %s %s: %s", verb, path, strerror(cause));
    errno = cause;
    return RL_ERR_SYSTEM;
}

bool rl_means_no_room(int cause) {
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

bool rl_write_all(int file, rl_slice bytes) {
    for (size_t done = 0; done < bytes.length;) {
        ssize_t written = write(file, bytes.data + done, bytes.length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool rl_sync_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    if (folder >= 0)
        close(folder);
    return is_synced;
}

bool rl_make_folder(const char *path) {
    rl_arena scratch = {0};
    bool is_made = (mkdir(path, 0777) == 0 || errno == EEXIST) &&
                   rl_sync_folder(dirname(rl_copy(&scratch, rl_slice_of(path))));
    rl_arena_release(&scratch);
    return is_made;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

rl_status rl_list_folder(rl_strings *out, rl_arena *arena, const char *path, rl_error *err) {
    *out = (rl_strings){0};
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? RL_OK : rl_fail_on_file(err, "list", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!rl_equal(entry->d_name, ".") && !rl_equal(entry->d_name, ".."))
            RL_PUSH(arena, out, rl_copy(arena, rl_slice_of(entry->d_name)));
    closedir(folder);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_name);
    return RL_OK;
}

rl_status rl_list_logs(rl_log_numbers *out, rl_arena *arena, const char *store, rl_error *err) {
    rl_strings names;
    rl_status status =
        rl_list_folder(&names, arena, rl_format(arena, "%s/" RL_LOG_FOLDER, store), err);
    *out = (rl_log_numbers){0};
    RL_EACH (name, names)
        if (strspn(*name, "0123456789") == LOG_DIGITS && rl_equal(*name + LOG_DIGITS, ".log"))
            RL_PUSH(arena, out, strtoll(*name, NULL, 10));
    return status;
}

const char *rl_log_name(rl_arena *arena, int64_t number) {
    return rl_format(arena, RL_LOG_FOLDER "/%0*" PRId64 ".log", LOG_DIGITS, number);
}

const char *rl_file_system_doubt(rl_arena *arena, const char *path) {
    static const char shared[] = "which is safe only if one machine uses the store";
    static const char passing[] = "which is lost when the machine stops";
    static const struct {
        uint32_t magic;
        const char *name, *doubt;
    } doubtful[] = {
        {NFS_SUPER_MAGIC, "NFS", shared}, {0x0BD00BD0, "Lustre", shared},
        {0x47504653, "GPFS", shared},     {0x19830326, "BeeGFS", shared},
        {0x00C36400, "CephFS", shared},   {0xFF534D42, "SMB", shared},
        {0xFE534D42, "SMB", shared},      {0x65735546, "FUSE", shared},
        {TMPFS_MAGIC, "tmpfs", passing},  {RAMFS_MAGIC, "ramfs", passing},
    };
    struct statfs system;
    if (statfs(path, &system) != 0)
        return NULL;
    for (size_t i = 0; i < RL_COUNT_OF(doubtful); i++)
        if ((uint32_t)system.f_type == doubtful[i].magic)
            return rl_format(arena, "%s is on %s, %s", path, doubtful[i].name, doubtful[i].doubt);
    return NULL;
}

int rl_locks_open(const char *store, bool writes, rl_error *err) {
    rl_arena scratch = {0};
    const char *path = rl_format(&scratch, "%s/" RL_LOCK_FILE, store);
    int locks = open(path, O_CLOEXEC | (writes ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    if (locks < 0)
        (void)!rl_fail_on_file(err, "open", path);
    rl_arena_release(&scratch);
    return locks;
}

/* A length of 0 reaches past every byte. */
static struct flock range(int type, int64_t start, int64_t length) {
    return (struct flock){.l_type = (short)type, .l_start = start, .l_len = length};
}

static bool set_lock(int locks, int command, struct flock bytes) {
    while (fcntl(locks, command, &bytes) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

bool rl_lock_take(int locks, rl_lock lock, bool waits) {
    return set_lock(locks, waits ? F_OFD_SETLKW : F_OFD_SETLK, range(F_WRLCK, lock, 1));
}

void rl_lock_release(int locks, rl_lock lock) {
    set_lock(locks, F_OFD_SETLK, range(F_UNLCK, lock, 1));
}

bool rl_pin_generations(int locks, int64_t from) {
    return set_lock(locks, F_OFD_SETLK, range(F_RDLCK, FIRST_GENERATION_BYTE + from, 0)) &&
           (!from || set_lock(locks, F_OFD_SETLK, range(F_UNLCK, FIRST_GENERATION_BYTE, from)));
}

bool rl_is_generation_pinned(int locks, int64_t generation) {
    struct flock bytes = range(F_WRLCK, FIRST_GENERATION_BYTE + generation, 1);
    return fcntl(locks, F_OFD_GETLK, &bytes) != 0 || bytes.l_type != F_UNLCK;
}
