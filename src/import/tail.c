/* A growing LDMS file, read from where the last reading stopped. Each stretch of whole lines is put
 * in a file in memory, after the header that holds for it, and read like any other. */
#include "format/paths.h"
#include "format/readers/ldms/header.h"
#include "import/internal.h"
#include "store/folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STRETCH_BYTES = 32 << 20, PROOF_BYTES = 1024 };

#define NO_HEADER UINT64_MAX

/* As a mark has them, in this order. */
enum { FAMILY, PROOF, OFFSET, LINES, HEADER, PARTS };

typedef struct tail {
    rl_import *import;
    const rl_family *family;
    const char *path;
    int file;
    uint64_t size;
    uint64_t at[PARTS];
    rl_arena arena; /* for one stretch */
} tail;

bool rl_can_tail(const rl_family *family, const char *path) {
    rl_stream *stream = NULL;
    rl_settings settings = family->model->settings;
    bool can = rl_equal(family->model->format, "ldms") && !rl_setting_text(settings, "filename") &&
               !rl_ldms_is_sidecar(path) && rl_stream_open(&stream, path, NULL) == RL_OK &&
               rl_stream_compression(stream) == RL_PLAIN && !rl_stream_is_converted(stream) &&
               !rl_setting_text(settings, "encoding");
    rl_stream_close(stream);
    return can;
}

/* Shorter, or empty, if the file has no more. */
static rl_slice bytes_at(tail *t, int file, uint64_t offset, size_t most) {
    char *bytes = rl_arena_alloc(&t->arena, most, 1);
    ssize_t length = pread(file, bytes, most, (off_t)offset);
    return (rl_slice){bytes, length > 0 ? (size_t)length : 0};
}

/* Of the bytes before the offset, which a file that has been replaced will not have. */
static uint64_t proof(tail *t) {
    size_t length = t->at[OFFSET] < PROOF_BYTES ? t->at[OFFSET] : PROOF_BYTES;
    return rl_index_hash(bytes_at(t, t->file, t->at[OFFSET] - length, length));
}

static rl_status resume(tail *t, rl_error *err) {
    const char *mark = NULL;
    rl_status status = rl_import_mark(&mark, &t->arena, t->import, t->family, t->path, err);
    for (size_t i = 0; mark && i < PARTS; i++)
        t->at[i] = strtoull(mark, (char **)&mark, 10);
    if (!mark || t->at[FAMILY] != t->family->hash || t->at[OFFSET] > t->size ||
        t->at[PROOF] != proof(t))
        memcpy(t->at, (uint64_t[PARTS]){[FAMILY] = t->family->hash, [HEADER] = NO_HEADER},
               sizeof t->at);
    return status;
}

/* Moves past the stretch, and leaves a mark there. */
static rl_status advance(tail *t, rl_slice stretch, rl_error *err) {
    for (rl_slice rest = stretch; rest.length; t->at[LINES]++) {
        rl_slice line = rl_slice_cut(&rest, '\n');
        if (rl_ldms_is_header(line))
            t->at[HEADER] = t->at[OFFSET] + (uint64_t)(line.data - stretch.data);
    }
    t->at[OFFSET] += stretch.length;
    t->at[PROOF] = proof(t);
    rl_text mark = {.arena = &t->arena};
    for (size_t i = 0; i < PARTS; i++)
        rl_text_add(&mark, "%" PRIu64 " ", t->at[i]);
    return rl_import_set_mark(t->import, t->family, t->path, rl_text_get(&mark), err);
}

/* With its line end; empty if there is none. */
static rl_slice header_for(tail *t, rl_slice stretch) {
    const char *beside =
        t->at[HEADER] == NO_HEADER ? rl_ldms_header_path(&t->arena, t->path) : NULL;
    if (rl_ldms_is_header(stretch) || (t->at[HEADER] == NO_HEADER && !beside))
        return (rl_slice){0};
    int file = beside ? open(beside, O_RDONLY | O_CLOEXEC) : t->file;
    rl_slice rest = bytes_at(t, file, beside ? 0 : t->at[HEADER], RL_MAX_RECORD_BYTES);
    if (beside && file >= 0)
        close(file);
    rl_slice line = rl_slice_cut(&rest, '\n');
    return rl_slice_of(rl_format(&t->arena, "%.*s\n", (int)line.length, line.data));
}

static rl_status read_stretch(tail *t, rl_slice stretch, rl_error *err) {
    rl_pass pass = {t->family, .is_tail = true};
    rl_slice header = header_for(t, stretch);
    int file = rl_memory_file(&pass.path, &t->arena, err);
    if (file < 0)
        return RL_ERR_SYSTEM;
    rl_status status = rl_write_all(file, header) && rl_write_all(file, stretch)
                           ? rl_import_rows(&pass, t->import, err)
                           : rl_fail_on_file(err, "write", "a file in memory");
    close(file);
    RL_EACH (tally, pass.tallies)
        rl_tallies_add(&t->import->round_arena, &t->import->tallies,
                       (rl_tally){tally->what, t->path, tally->count});
    if (status != RL_OK && rl_equal(err->file, pass.path)) {
        int64_t line = err->line ? (int64_t)t->at[LINES] + err->line - (header.length > 0) : 0;
        err->file[0] = '\0';
        rl_error_locate(err, &(rl_location){t->path, line <= INT32_MAX ? (int)line : 0, 0});
    }
    return status;
}

/* The last line is left until it has its end. */
static rl_status read_to_end(tail *t, rl_error *err) {
    rl_status status = resume(t, err);
    if (status != RL_OK)
        return status;
    uint64_t start = t->at[OFFSET];
    while (status == RL_OK && t->at[OFFSET] < t->size) {
        rl_arena_release(&t->arena);
        uint64_t left = t->size - t->at[OFFSET];
        rl_slice stretch =
            bytes_at(t, t->file, t->at[OFFSET], left < STRETCH_BYTES ? left : STRETCH_BYTES);
        const char *last = memrchr(stretch.data, '\n', stretch.length);
        if (!last && stretch.length > RL_MAX_RECORD_BYTES)
            return rl_fail(err, RL_ERR_INPUT, &(rl_location){.file = t->path},
                           "a line is longer than 2 MB");
        if (!last && !t->import->options->follows)
            rl_tallies_add(&t->import->round_arena, &t->import->tallies,
                           (rl_tally){RL_NOTE_CUT_OFF, t->path, 1});
        if (!last)
            break;
        stretch.length = (size_t)(last - stretch.data) + 1;
        status = read_stretch(t, stretch, err);
        if (status == RL_OK)
            status = advance(t, stretch, err);
    }
    ++*(t->at[OFFSET] > start ? &t->import->current->sources_read
                              : &t->import->current->sources_unchanged);
    return status;
}

rl_status rl_import_tail(rl_import *import, const rl_family *family, const char *path,
                         rl_error *err) {
    tail t = {import, family, path, .file = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat file = {0};
    rl_status status =
        t.file >= 0 && fstat(t.file, &file) == 0 ? RL_OK : rl_fail_on_file(err, "read", path);
    if (status == RL_OK) {
        t.size = (uint64_t)file.st_size;
        status = read_to_end(&t, err);
    }
    if (t.file >= 0)
        close(t.file);
    rl_arena_release(&t.arena);
    return status;
}
