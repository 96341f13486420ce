#include "hadoop/trace_file.h"

#include "base/time.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char opening[] = "{\"racklens_trace\":";

struct rl_trace_file {
    FILE *stream;
    int failure; /* the first errno, under the stream's lock */
    char path[];
};

static void write_string(FILE *file, const char *text) {
    json_t *string = json_string(text);
    if (!string || json_dumpf(string, file, JSON_ENCODE_ANY) != 0)
        fputs("null", file);
    json_decref(string);
}

void rl_trace_write_header(FILE *file, const char *cluster, int64_t seen_ms) {
    fprintf(file, "%s%d,\"seen\":%" PRId64, opening, RL_TRACE_FORMAT, seen_ms);
    if (cluster) {
        fputs(",\"cluster\":", file);
        write_string(file, cluster);
    }
    fputs("}\n", file);
}

void rl_trace_write_change(FILE *file, const rl_board_entry *entry, const rl_board_cause *cause) {
    fprintf(file, "{\"seen\":%" PRId64 ",\"time\":%" PRId64 ",\"exact\":%s,\"points\":[",
            cause->seen_ms, cause->exact_ms ? cause->exact_ms : cause->seen_ms,
            cause->exact_ms ? "true" : "false");
    for (unsigned i = 0, count = 0; i < RL_TRACE_POINT_COUNT; i++)
        if (cause->points >> i & 1)
            fprintf(file, "%s\"%s\"", count++ ? "," : "", rl_trace_point_names[i]);
    fprintf(file, "],\"kind\":\"%s\",\"key\":", rl_board_kind_names[entry->kind]);
    write_string(file, entry->key);
    fprintf(file, ",\"record\":%s}\n", entry->record ? entry->record : "null");
}

static rl_status cannot_write(const char *path, int number, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, &(rl_location){.file = path}, "cannot write the trace: %s",
                   strerror(number));
}

/* Claims the file, and ends a line that a crash has cut short. */
static rl_status prepare(FILE *stream, const char *path, rl_error *err) {
    rl_location where = {.file = path};
    int fd = fileno(stream);
    struct stat about;
    if (fstat(fd, &about) != 0 || !S_ISREG(about.st_mode))
        return RL_OK;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return rl_fail(err, RL_ERR_USAGE, &where, "another tracer is writing this file");
    if (!about.st_size)
        return RL_OK;
    char start[sizeof opening] = "";
    char last = '\n';
    if (pread(fd, start, sizeof start - 1, 0) < 0 || pread(fd, &last, 1, about.st_size - 1) < 0)
        return cannot_write(path, errno, err);
    if (strcmp(start, opening) != 0)
        return rl_fail(err, RL_ERR_USAGE, &where, "this file exists, and is not a trace");
    if (last != '\n')
        fputc('\n', stream);
    return RL_OK;
}

rl_status rl_trace_file_open(rl_trace_file **out, const char *path, const char *cluster,
                             rl_error *err) {
    *out = NULL;
    size_t size = strlen(path) + 1;
    rl_trace_file *file = calloc(1, sizeof *file + size);
    if (!file)
        return cannot_write(path, ENOMEM, err);
    memcpy(file->path, path, size);
    file->stream = fopen(path, "a+e");
    rl_status status =
        file->stream ? prepare(file->stream, path, err) : cannot_write(path, errno, err);
    if (status == RL_OK) {
        rl_trace_write_header(file->stream, cluster, rl_time_now() / 1000);
        status = rl_trace_file_flush(file, err);
    }
    if (status == RL_OK)
        *out = file;
    else
        rl_trace_file_close(file);
    return status;
}

void rl_trace_file_add(void *file, const rl_board_entry *entry, const rl_board_cause *cause) {
    rl_trace_file *f = file;
    flockfile(f->stream);
    if (!f->failure) {
        rl_trace_write_change(f->stream, entry, cause);
        if (ferror(f->stream))
            f->failure = errno ? errno : EIO;
    }
    funlockfile(f->stream);
}

rl_status rl_trace_file_flush(rl_trace_file *file, rl_error *err) {
    flockfile(file->stream);
    if (!file->failure && fflush(file->stream) != 0)
        file->failure = errno;
    int failure = file->failure;
    funlockfile(file->stream);
    return failure ? cannot_write(file->path, failure, err) : RL_OK;
}

void rl_trace_file_close(rl_trace_file *file) {
    if (file && file->stream)
        fclose(file->stream);
    free(file);
}
