#include "log/log.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <xxhash.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "logs are little-endian");

static const char MAGIC[4] = {'\xF7', 'r', 'l', '1'};

typedef struct frame {
    char magic[sizeof MAGIC];
    uint32_t length;
    uint64_t record_sum;
    uint64_t frame_sum; /* of the above, so that a false start costs little */
} frame;

static_assert(sizeof(frame) == RL_LOG_FRAME_BYTES, "a frame has no padding");

static uint64_t frame_sum(const frame *f, uint64_t salt, size_t offset) {
    return XXH3_64bits_withSeed(f, offsetof(frame, frame_sum), salt + offset);
}

bool rl_log_append(int file, uint64_t salt, size_t *end, rl_slice record) {
    if (record.length > RL_LOG_MOST_RECORD_BYTES) {
        errno = EMSGSIZE;
        return false;
    }
    frame f = {.length = (uint32_t)record.length,
               .record_sum = XXH3_64bits(record.data, record.length)};
    memcpy(f.magic, MAGIC, sizeof MAGIC);
    f.frame_sum = frame_sum(&f, salt, *end);

    for (size_t done = 0; done < sizeof f + record.length;) {
        size_t of_frame = done < sizeof f ? done : sizeof f;
        size_t of_record = done - of_frame;
        struct iovec rest[] = {{(char *)&f + of_frame, sizeof f - of_frame},
                               {(char *)record.data + of_record, record.length - of_record}};
        ssize_t written = pwritev(file, rest, RL_COUNT_OF(rest), (off_t)(*end + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    *end += sizeof f + record.length;
    return true;
}

static bool record_at(rl_slice *out, const rl_log_reader *reader, size_t offset) {
    frame f;
    if (reader->bytes.length - offset < sizeof f)
        return false;
    memcpy(&f, reader->bytes.data + offset, sizeof f);
    *out = (rl_slice){reader->bytes.data + offset + sizeof f, f.length};
    return f.frame_sum == frame_sum(&f, reader->salt, offset) &&
           f.length <= reader->bytes.length - offset - sizeof f &&
           f.record_sum == XXH3_64bits(out->data, out->length);
}

/* The offset of the first sound record after `offset`, or 0. */
static size_t search(rl_slice *out, const rl_log_reader *reader, size_t offset) {
    const char *start = reader->bytes.data;
    for (const char *at = start + offset;
         (at = memmem(at + 1, reader->bytes.length - (size_t)(at + 1 - start), MAGIC,
                      sizeof MAGIC));)
        if (record_at(out, reader, (size_t)(at - start)))
            return (size_t)(at - start);
    return 0;
}

bool rl_log_next(rl_slice *record, rl_log_reader *reader) {
    size_t offset = reader->end;
    if (offset >= reader->bytes.length)
        return false;
    if (!record_at(record, reader, offset)) {
        rl_slice later;
        size_t found = search(&later, reader, offset);
        if (!found)
            return false;
        /* A writer may have finished both while this was looking. */
        if (!record_at(record, reader, offset)) {
            reader->first_damage = reader->damaged_bytes ? reader->first_damage : offset;
            reader->damaged_bytes += found - offset;
            *record = later;
        }
    }
    reader->end = (size_t)(record->data - reader->bytes.data) + record->length;
    return true;
}

bool rl_log_map(rl_slice *out, int file) {
    struct stat status;
    *out = (rl_slice){0};
    if (fstat(file, &status) != 0)
        return false;
    if (status.st_size == 0)
        return true;
    const char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes != MAP_FAILED)
        *out = (rl_slice){bytes, (size_t)status.st_size};
    return bytes != MAP_FAILED;
}

void rl_log_unmap(rl_slice bytes) {
    if (bytes.length)
        munmap((void *)bytes.data, bytes.length);
}
