#include "agent/spool.h"

#include "agent/say.h"
#include "base/bytes.h"
#include "base/time.h"
#include "collect/words.h"
#include "log/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* A log's name holds the version of its format and its number, which is also its salt. A record
 * is a sample's length in four bytes, and the sample as zlib packs it. That is slower than zstd,
 * but libcurl has loaded it anyway, and memory is the scarcer here. */
#define NAME_START "samples-v1-"
#define NAME_END ".log"

enum { LOGS_IN_A_LIMIT = 16, NAME_SIZE = 48, LARGEST_SAMPLE = 64 << 20, ON_DISK = -1 };

typedef struct sample_log {
    uint64_t number;
    int memory_fd;    /* or ON_DISK */
    size_t sent, end; /* offsets */
    size_t waiting;   /* samples */
    bool is_closed;
} sample_log;

struct rl_spool {
    rl_arena arena;
    const char *folder;
    int folder_fd, lock_fd;
    size_t limit, memory_limit;

    sample_log *logs; /* oldest first */
    size_t log_count;
    uint64_t last_number;
    size_t dropped;
    bool has_said_unwritable;

    rl_bytes packed, unpacked; /* only their room is used */
};

/* Logs */

static const char *name_of(char out[NAME_SIZE], const sample_log *log) {
    snprintf(out, NAME_SIZE, NAME_START "%ju" NAME_END, (uintmax_t)log->number);
    return out;
}

/* Files are open only while they are used, since earlier agents may have left any number. */
static int open_log(const rl_spool *spool, const sample_log *log, int flags) {
    char name[NAME_SIZE];
    if (log->memory_fd != ON_DISK)
        return fcntl(log->memory_fd, F_DUPFD_CLOEXEC, 0);
    return openat(spool->folder_fd, name_of(name, log), flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

/* Its bytes are empty if it cannot be read, and must be unmapped. */
static rl_log_reader read_log(const rl_spool *spool, const sample_log *log) {
    rl_log_reader reader = {.salt = log->number, .end = log->sent};
    int fd = open_log(spool, log, O_RDONLY | O_NONBLOCK);
    if (fd >= 0) {
        rl_log_map(&reader.bytes, fd);
        close(fd);
    }
    return reader;
}

static sample_log *add_log(rl_spool *spool, sample_log log) {
    sample_log *more = reallocarray(spool->logs, spool->log_count + 1, sizeof log);
    if (!more)
        return NULL;
    spool->logs = more;
    spool->last_number = log.number > spool->last_number ? log.number : spool->last_number;
    more[spool->log_count] = log;
    return &more[spool->log_count++];
}

static void remove_log(rl_spool *spool, sample_log *log) {
    char name[NAME_SIZE];
    if (log->memory_fd == ON_DISK)
        unlinkat(spool->folder_fd, name_of(name, log), 0);
    else
        close(log->memory_fd);
    memmove(log, log + 1, (size_t)(spool->logs + --spool->log_count - log) * sizeof *log);
}

static void drop(rl_spool *spool, size_t samples, const char *reason) {
    spool->dropped += samples;
    if (samples)
        rl_say("dropped %zu sample%s, %zu so far: %s", samples, rl_plural(samples), spool->dropped,
               reason);
}

/* Starting */

static void recover_log(rl_spool *spool, const char *name) {
    rl_slice number = rl_slice_of(name);
    sample_log log = {.memory_fd = ON_DISK, .is_closed = true};
    if (!rl_slice_strip_start(&number, NAME_START) || !rl_slice_strip_end(&number, NAME_END) ||
        !rl_count_parse(&log.number, number))
        return;
    rl_log_reader reader = read_log(spool, &log);
    for (rl_slice record; rl_log_next(&record, &reader);)
        log.waiting++;
    log.end = reader.bytes.length;
    size_t lost = reader.damaged_bytes + log.end - reader.end;
    if (lost)
        rl_say("passed over %zu damaged or unfinished bytes of %s/%s", lost, spool->folder, name);
    rl_log_unmap(reader.bytes);
    add_log(spool, log);
}

static int compare_logs(const void *a, const void *b) {
    uint64_t first = ((const sample_log *)a)->number, second = ((const sample_log *)b)->number;
    return (first > second) - (first < second);
}

static rl_status fail_folder(const rl_spool *spool, rl_error *err) {
    if (errno == EWOULDBLOCK)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "another agent is using the spool '%s'",
                       spool->folder);
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot use '%s' as a spool: %s", spool->folder,
                   strerror(errno));
}

static rl_status take_folder(rl_spool *spool, rl_error *err) {
    if (mkdir(spool->folder, 0700) && errno != EEXIST)
        return fail_folder(spool, err);
    spool->folder_fd = open(spool->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (spool->folder_fd < 0)
        return fail_folder(spool, err);
    spool->lock_fd =
        openat(spool->folder_fd, "lock", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (spool->lock_fd < 0 || flock(spool->lock_fd, LOCK_EX | LOCK_NB))
        return fail_folder(spool, err);
    DIR *listing = opendir(spool->folder);
    if (!listing)
        return fail_folder(spool, err);
    for (const struct dirent *entry; (entry = readdir(listing));)
        recover_log(spool, entry->d_name);
    closedir(listing);
    if (spool->log_count)
        qsort(spool->logs, spool->log_count, sizeof *spool->logs, compare_logs);
    return RL_OK;
}

rl_status rl_spool_create(rl_spool **out, const char *folder, size_t limit, size_t memory_limit,
                          rl_error *err) {
    rl_arena arena = {0};
    rl_spool *spool = RL_NEW(&arena, rl_spool);
    *spool = (rl_spool){arena,
                        .folder_fd = -1,
                        .lock_fd = -1,
                        .limit = limit,
                        .memory_limit = folder ? memory_limit : limit,
                        .last_number = (uint64_t)rl_time_now()};
    spool->folder = folder ? rl_copy(&spool->arena, rl_slice_of(folder)) : NULL;
    rl_status status = folder ? take_folder(spool, err) : RL_OK;
    *out = status == RL_OK ? spool : NULL;
    if (status != RL_OK)
        rl_spool_destroy(spool);
    return status;
}

void rl_spool_destroy(rl_spool *spool) {
    if (!spool)
        return;
    for (size_t i = 0; i < spool->log_count; i++)
        if (spool->logs[i].memory_fd != ON_DISK)
            close(spool->logs[i].memory_fd);
    if (spool->lock_fd >= 0)
        close(spool->lock_fd);
    if (spool->folder_fd >= 0)
        close(spool->folder_fd);
    rl_bytes_release(&spool->packed);
    rl_bytes_release(&spool->unpacked);
    free(spool->logs);
    rl_arena_release(&spool->arena);
}

/* Putting */

static size_t limit_of(const rl_spool *spool, const sample_log *log) {
    return log->memory_fd == ON_DISK ? spool->limit : spool->memory_limit;
}

static bool are_alike(const sample_log *a, const sample_log *b) {
    return (a->memory_fd == ON_DISK) == (b->memory_fd == ON_DISK);
}

/* Drops old logs of the newest one's kind, until that kind has room for `bytes` more. */
static void make_room(rl_spool *spool, size_t bytes) {
    const sample_log newest = spool->logs[spool->log_count - 1];
    for (size_t i = 0; i < spool->log_count; i++)
        bytes += are_alike(&spool->logs[i], &newest) ? spool->logs[i].end : 0;
    size_t samples = 0;
    for (size_t i = 0; i + 1 < spool->log_count && bytes > limit_of(spool, &newest);) {
        sample_log *log = &spool->logs[i];
        if (are_alike(log, &newest)) {
            bytes -= log->end;
            samples += log->waiting;
            remove_log(spool, log);
        } else {
            i++;
        }
    }
    drop(spool, samples, "the spool is full, and these were the oldest");
}

/* To the newest log. One that fails takes no more. False leaves the cause in errno. */
static bool append(rl_spool *spool, rl_slice record) {
    make_room(spool, RL_LOG_FRAME_BYTES + record.length);
    sample_log *log = &spool->logs[spool->log_count - 1];
    int fd = open_log(spool, log, O_WRONLY | (log->end ? 0 : O_CREAT | O_EXCL));
    bool is_written = fd >= 0 && rl_log_append(fd, log->number, &log->end, record);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    log->waiting += is_written;
    log->is_closed = !is_written || log->end >= limit_of(spool, log) / LOGS_IN_A_LIMIT;
    if (!log->end)
        remove_log(spool, log);
    errno = cause;
    return is_written;
}

static bool append_to_new_file(rl_spool *spool, rl_slice record) {
    if (add_log(spool, (sample_log){spool->last_number + 1, .memory_fd = ON_DISK}) &&
        append(spool, record))
        return true;
    if (!spool->has_said_unwritable)
        rl_say("cannot write to the spool '%s', so samples wait in memory: %s", spool->folder,
               strerror(errno));
    spool->has_said_unwritable = true;
    return false;
}

static bool append_to_new_memory(rl_spool *spool, rl_slice record) {
    int fd = memfd_create("racklens-spool", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    if (add_log(spool, (sample_log){spool->last_number + 1, .memory_fd = fd}))
        return append(spool, record);
    close(fd);
    return false;
}

static bool pack(rl_slice *out, rl_spool *spool, rl_slice sample) {
    rl_bytes *b = &spool->packed;
    uint32_t length = (uint32_t)sample.length;
    uLongf room = compressBound(length);
    if (!rl_bytes_reserve(b, sizeof length + room) ||
        compress2((Bytef *)b->data + sizeof length, &room, (const Bytef *)sample.data, length,
                  Z_BEST_SPEED) != Z_OK)
        return false;
    *out = (rl_slice){memcpy(b->data, &length, sizeof length), sizeof length + room};
    return true;
}

void rl_spool_put(rl_spool *spool, rl_slice sample) {
    rl_slice record;
    bool has_open_log = spool->log_count && !spool->logs[spool->log_count - 1].is_closed;
    bool is_kept =
        pack(&record, spool, sample) && ((has_open_log && append(spool, record)) ||
                                         (spool->folder && append_to_new_file(spool, record)) ||
                                         append_to_new_memory(spool, record));
    if (!is_kept)
        drop(spool, 1, strerror(errno));
}

/* Taking */

/* Adds a record to the batch, or passes over it if it makes no sense. False if it does not fit. */
static bool unpack(rl_spool_batch *batch, rl_spool *spool, rl_slice record, size_t most_bytes) {
    uint32_t length = UINT32_MAX;
    if (record.length > sizeof length)
        memcpy(&length, record.data, sizeof length);
    if (length > LARGEST_SAMPLE)
        return true;
    size_t start = batch->lines.length;
    if (batch->samples && start + length > most_bytes)
        return false;
    uLongf room = length;
    if (rl_bytes_reserve(&spool->unpacked, start + length + 1) &&
        uncompress((Bytef *)spool->unpacked.data + start, &room,
                   (const Bytef *)record.data + sizeof length,
                   record.length - sizeof length) == Z_OK) {
        batch->lines.length += room;
        batch->samples++;
    }
    batch->lines.data = spool->unpacked.data;
    return true;
}

bool rl_spool_peek(rl_spool_batch *out, rl_spool *spool, size_t most_bytes) {
    while (spool->log_count) {
        sample_log *log = spool->logs;
        *out = (rl_spool_batch){.log = log->number};
        rl_log_reader reader = read_log(spool, log);
        for (rl_slice record;
             rl_log_next(&record, &reader) && unpack(out, spool, record, most_bytes);)
            out->end = reader.end;
        rl_log_unmap(reader.bytes);
        if (out->samples)
            return true;
        drop(spool, log->waiting, "their file in the spool is damaged or gone");
        remove_log(spool, log);
    }
    return false;
}

void rl_spool_remove(rl_spool *spool, const rl_spool_batch *batch) {
    sample_log *log = spool->logs;
    if (!spool->log_count || log->number != batch->log)
        return;
    log->sent = batch->end;
    log->waiting -= batch->samples < log->waiting ? batch->samples : log->waiting;
    if (!log->waiting)
        remove_log(spool, log);
}

rl_spool_tally rl_spool_count(const rl_spool *spool) {
    rl_spool_tally tally = {.dropped = spool->dropped};
    for (size_t i = 0; i < spool->log_count; i++) {
        tally.waiting += spool->logs[i].waiting;
        tally.in_memory += spool->logs[i].memory_fd == ON_DISK ? 0 : spool->logs[i].waiting;
    }
    return tally;
}
