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

enum { LOG_DIGITS = 12 };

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
