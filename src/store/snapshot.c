/* The logs are read before the manifest. What they name is then in it, and any that have been
 * sealed in between are dropped for their segments. */
#include "store/snapshot.h"

#include "store/folder.h"
#include "store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

rl_status rl_need_store(const char *path, rl_error *err) {
    rl_arena scratch = {0};
    int cause = access(rl_format(&scratch, "%s/" RL_MANIFEST_FILE, path), R_OK) == 0 ? 0 : errno;
    rl_arena_release(&scratch);
    if (!cause)
        return RL_OK;
    if (cause == ENOENT || cause == ENOTDIR) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "there is no store in %s", path);
        rl_error_hint(err, "'racklens import', 'serve' and 'watch' make one");
    } else {
        rl_error_set(err, RL_ERR_INPUT, NULL, "cannot read the store in %s: %s", path,
                     strerror(cause));
        rl_error_hint(err, "if a server has it, ask that with --server URL");
    }
    return RL_ERR_INPUT;
}

void rl_snapshot_meet_damage(rl_snapshot *snapshot, const char *file) {
    pthread_mutex_lock(&snapshot->lock);
    if (!rl_strings_has(snapshot->damage, file))
        RL_PUSH(&snapshot->damage_arena, &snapshot->damage,
                rl_copy(&snapshot->damage_arena, rl_slice_of(file)));
    pthread_mutex_unlock(&snapshot->lock);
}

static rl_status read_log(rl_snapshot *s, int64_t number, uint64_t salt, bool is_thorough,
                          rl_error *err) {
    const char *path = rl_format(&s->arena, "%s/%s", s->path, rl_log_name(&s->arena, number));
    rl_snapshot_log log = {number, .reader.salt = salt};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? RL_OK : rl_fail_on_file(err, "open", path);
    rl_status status =
        rl_log_map(&log.reader.bytes, file) ? RL_OK : rl_fail_on_file(err, "read", path);
    close(file);
    rl_log_index(&log, &s->arena, is_thorough);
    RL_PUSH(&s->arena, &s->logs, log);
    return status;
}

static int64_t first_log(const rl_snapshot *s) {
    return rl_manifest_run(s->manifest, "SELECT first_log FROM store", NULL);
}

static rl_status read_logs(rl_snapshot *s, size_t most, rl_error *err) {
    uint64_t salt = (uint64_t)rl_manifest_run(s->manifest, "SELECT salt FROM store", NULL);
    int64_t first = first_log(s);
    bool is_used = rl_manifest_run(s->manifest, "SELECT schema_version FROM store", NULL);
    rl_log_numbers numbers;
    rl_status status = rl_list_logs(&numbers, &s->arena, s->path, err);
    if (is_used && (!numbers.count || numbers.items[numbers.count - 1] < first))
        rl_snapshot_meet_damage(s, rl_log_name(&s->arena, first)); /* the newest is never removed */
    RL_EACH (number, numbers)
        if (status == RL_OK && *number >= first && s->logs.count < most)
            status = read_log(s, *number, salt, most != RL_ALL_LOGS, err);
    return status;
}

static void keep_unsealed(rl_snapshot *s) {
    int64_t expected = first_log(s);
    for (; s->logs.count && s->logs.items->number < expected; s->logs.count--)
        rl_log_unmap(s->logs.items++->reader.bytes);
    RL_EACH (log, s->logs) {
        if (log->number > expected)
            rl_snapshot_meet_damage(s, rl_log_name(&s->arena, expected));
        if (log->reader.damaged_bytes)
            rl_snapshot_meet_damage(s, rl_log_name(&s->arena, log->number));
        expected = log->number + 1;
    }
}

static rl_status take(rl_snapshot *s, size_t most_logs, rl_error *err) {
    rl_status status = rl_need_store(s->path, err);
    if (status == RL_OK)
        status = rl_manifest_open(&s->manifest, s->path, RL_TO_READ, err);
    if (status == RL_OK && most_logs)
        status = read_logs(s, most_logs, err);
    if (status != RL_OK)
        return status;
    if ((s->locks = rl_locks_open(s->path, false, err)) < 0)
        return RL_ERR_SYSTEM;
    bool is_pinned = rl_pin_generations(s->locks, 0);
    rl_manifest_run(s->manifest, "BEGIN", NULL);
    int64_t generation = rl_manifest_run(s->manifest, "SELECT generation FROM store", NULL);
    if (!is_pinned || !rl_pin_generations(s->locks, generation))
        return rl_fail_on_file(err, "lock", s->path);
    keep_unsealed(s);
    return rl_manifest_check(s->manifest, err);
}

rl_status rl_snapshot_open(rl_snapshot **out, const char *path, size_t most_logs, rl_error *err) {
    rl_arena arena = {0};
    rl_snapshot *s = RL_NEW(&arena, rl_snapshot);
    *s = (rl_snapshot){
        .path = rl_copy(&arena, rl_slice_of(path)), .locks = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    s->arena = arena;
    rl_status status = take(s, most_logs, err);
    *out = status == RL_OK ? s : NULL;
    if (status != RL_OK)
        rl_snapshot_close(s);
    return status;
}

void rl_snapshot_close(rl_snapshot *snapshot) {
    if (!snapshot)
        return;
    RL_EACH (log, snapshot->logs)
        rl_log_unmap(log->reader.bytes);
    rl_manifest_close(snapshot->manifest);
    if (snapshot->locks >= 0)
        close(snapshot->locks);
    rl_arena_release(&snapshot->damage_arena);
    rl_arena_release(&snapshot->arena);
}
