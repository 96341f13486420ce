#include "store/journal.h"

#include "base/time.h"
#include "log/log.h"
#include "store/folder.h"
#include "store/locks.h"
#include "store/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_UNSEALED_LOGS = 32 };

struct rl_journal {
    rl_arena arena;
    const char *store;
    uint64_t salt;
    size_t full_bytes;
    int locks;

    pthread_mutex_t appending; /* with RL_LOCK_APPEND, guards these: */
    rl_arena names;
    const char *path, *next_path;
    int64_t number;
    int file; /* changes only while no sync is wanted */
    size_t end;
    int64_t begun_us; /* when this process first saw a record in it */

    pthread_mutex_t syncing; /* guards the rest, which count this process's records */
    pthread_cond_t has_synced;
    uint64_t appended, settled, failed_through;
    bool is_syncing;
    atomic_int spoilt_by; /* a failed sync may have dropped pages, so no later one is believed */
    atomic_int_fast64_t syncs;
};

/* Whoever finds no sync under way does one for all that has been appended. Gives 0 or an errno. */
static int await_sync(rl_journal *j, bool has_appended) {
    pthread_mutex_lock(&j->syncing);
    uint64_t ticket = j->appended += has_appended;
    if (has_appended)
        pthread_mutex_unlock(&j->appending);
    while (j->settled < ticket) {
        if (j->is_syncing) {
            pthread_cond_wait(&j->has_synced, &j->syncing);
            continue;
        }
        uint64_t covered = j->appended;
        j->is_syncing = true;
        pthread_mutex_unlock(&j->syncing);
        if (!j->spoilt_by && fdatasync(j->file) != 0)
            j->spoilt_by = errno;
        j->syncs++;
        pthread_mutex_lock(&j->syncing);
        j->is_syncing = false;
        j->settled = covered;
        j->failed_through = j->spoilt_by ? covered : j->failed_through;
        pthread_cond_broadcast(&j->has_synced);
    }
    int cause = ticket > j->failed_through ? 0 : j->spoilt_by ? j->spoilt_by : EIO;
    pthread_mutex_unlock(&j->syncing);
    return cause;
}

static const char *path_of(rl_arena *arena, const rl_journal *j, int64_t number) {
    return rl_format(arena, "%s/%s", j->store, rl_log_name(arena, number));
}

/* The folder is synced even for a log that is there, whose maker may have died first. */
static rl_status move_to(rl_journal *j, int64_t number, rl_error *err) {
    rl_arena names = {0};
    const char *path = path_of(&names, j, number);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || !rl_sync_folder(rl_format(&names, "%s/" RL_LOG_FOLDER, j->store))) {
        rl_status status = rl_fail_on_file(err, "create", path);
        if (file >= 0)
            close(file);
        rl_arena_release(&names);
        return status;
    }
    await_sync(j, false);
    if (j->file >= 0)
        close(j->file);
    j->path = path;
    j->next_path = path_of(&names, j, number + 1);
    rl_arena_release(&j->names);
    j->names = names;
    j->number = number;
    j->file = file;
    j->end = 0;
    j->begun_us = 0;
    j->spoilt_by = 0;
    return RL_OK;
}

/* Only a new store has no unsealed log. In any other one has been lost, and its number is left out
 * so that readers know. */
static rl_status move_past(rl_journal *j, int64_t newest, rl_error *err) {
    rl_manifest *manifest = NULL;
    rl_status status = rl_manifest_open(&manifest, j->store, RL_TO_READ, err);
    if (status != RL_OK)
        return status;
    int64_t number = RL_RUN(manifest, "SELECT max(?, first_log + (schema_version > 0)) FROM store",
                            rl_whole(newest + 1));
    status = rl_manifest_check(manifest, err);
    rl_manifest_close(manifest);
    return status == RL_OK ? move_to(j, number, err) : status;
}

static rl_status move_to_newest(rl_journal *j, rl_error *err) {
    rl_arena scratch = {0};
    rl_log_numbers logs;
    rl_status status = rl_list_logs(&logs, &scratch, j->store, err);
    int64_t newest = logs.count ? logs.items[logs.count - 1] : 0;
    rl_arena_release(&scratch);
    if (status != RL_OK)
        return status;
    return newest < j->number ? move_past(j, newest, err) : move_to(j, newest, err);
}

/* Logs are removed in order, so if the next has come and gone then so has this one, though its file
 * may live on under another name. */
static bool is_outdated(const rl_journal *j) {
    struct stat own;
    struct stat named;
    return j->file < 0 || access(j->next_path, F_OK) == 0 || stat(j->path, &named) != 0 ||
           fstat(j->file, &own) != 0 || own.st_ino != named.st_ino;
}

/* Finds the end of what all processes have appended. A torn tail lies beyond it. */
static rl_status catch_up(rl_journal *j, rl_error *err) {
    rl_status status = is_outdated(j) ? move_to_newest(j, err) : RL_OK;
    if (status != RL_OK || lseek(j->file, 0, SEEK_END) == (off_t)j->end)
        return status;
    rl_log_reader reader = {.salt = j->salt, .end = j->end};
    if (!rl_log_map(&reader.bytes, j->file))
        return rl_fail_on_file(err, "read", j->path);
    for (rl_slice record; rl_log_next(&record, &reader);)
        j->end = reader.end;
    rl_log_unmap(reader.bytes);
    return RL_OK;
}

static rl_status enter(rl_journal *j, rl_error *err) {
    pthread_mutex_lock(&j->appending);
    return rl_lock_take(j->locks, RL_LOCK_APPEND, true) ? catch_up(j, err)
                                                        : rl_fail_on_file(err, "lock", j->store);
}

static rl_status leave(rl_journal *j, rl_status status) {
    int cause = errno;
    rl_lock_release(j->locks, RL_LOCK_APPEND);
    pthread_mutex_unlock(&j->appending);
    errno = cause;
    return status;
}

static bool is_far_ahead(const rl_journal *j) {
    rl_arena scratch = {0};
    bool is_waiting = access(path_of(&scratch, j, j->number - MOST_UNSEALED_LOGS), F_OK) == 0;
    rl_arena_release(&scratch);
    return is_waiting;
}

static rl_status make_room(rl_journal *j, rl_error *err) {
    if (j->end < j->full_bytes && !j->spoilt_by)
        return RL_OK;
    if (!is_far_ahead(j))
        return move_to(j, j->number + 1, err);
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "%d logs are waiting to be sealed", MOST_UNSEALED_LOGS);
    errno = EAGAIN;
    return RL_ERR_SYSTEM;
}

rl_status rl_journal_append(rl_journal *journal, rl_slice record, rl_error *err) {
    rl_status status = enter(journal, err);
    if (status == RL_OK)
        status = make_room(journal, err);
    if (status == RL_OK && !rl_log_append(journal->file, journal->salt, &journal->end, record))
        status = rl_fail_on_file(err, "write to", "the store's log");
    if (status != RL_OK)
        return leave(journal, status);
    rl_lock_release(journal->locks, RL_LOCK_APPEND);
    errno = await_sync(journal, true);
    return errno ? rl_fail_on_file(err, "sync", "the store's log") : RL_OK;
}

rl_status rl_journal_turn(int64_t *newest, rl_journal *journal, int64_t age_us, rl_error *err) {
    rl_status status = enter(journal, err);
    int64_t now_us = rl_time_now();
    if (journal->end && (!journal->begun_us || journal->begun_us > now_us))
        journal->begun_us = now_us;
    bool is_due = journal->end >= journal->full_bytes || now_us - journal->begun_us >= age_us;
    if (status == RL_OK && journal->end && is_due && (!age_us || !is_far_ahead(journal)))
        status = move_to(journal, journal->number + 1, err);
    *newest = journal->number;
    return leave(journal, status);
}

int64_t rl_journal_syncs(const rl_journal *journal) {
    return journal->syncs;
}

rl_status rl_journal_open(rl_journal **out, const char *store, uint64_t salt, int64_t first_log,
                          size_t full_bytes, rl_error *err) {
    rl_arena arena = {0};
    rl_journal *j = *out = RL_NEW(&arena, rl_journal);
    *j = (rl_journal){.arena = arena,
                      .store = store,
                      .salt = salt,
                      .full_bytes = full_bytes,
                      .locks = rl_locks_open(store, true, err),
                      .appending = PTHREAD_MUTEX_INITIALIZER,
                      .number = first_log,
                      .file = -1,
                      .syncing = PTHREAD_MUTEX_INITIALIZER,
                      .has_synced = PTHREAD_COND_INITIALIZER};
    rl_status status = j->locks < 0 ? RL_ERR_SYSTEM : leave(j, enter(j, err));
    if (status != RL_OK) {
        rl_journal_close(j);
        *out = NULL;
    }
    return status;
}

void rl_journal_close(rl_journal *journal) {
    if (!journal)
        return;
    if (journal->file >= 0)
        close(journal->file);
    if (journal->locks >= 0)
        close(journal->locks);
    rl_arena_release(&journal->names);
    rl_arena_release(&journal->arena);
}
