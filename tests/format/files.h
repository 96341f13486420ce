/* A temporary folder for each test, and plain or compressed files in it. */
#ifndef RL_TESTS_FORMAT_FILES_H
#define RL_TESTS_FORMAT_FILES_H

#include "base/support.h"
#include "format/stream.h"

#include <ftw.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

typedef struct folder {
    rl_arena arena;
    const char *path;
} folder;

static inline int make_folder(void **state) {
    static folder f;
    const char *parent = getenv("TMPDIR");
    f.path = mkdtemp(rl_format(&f.arena, "%s/racklens-test-XXXXXX", parent ? parent : "/tmp"));
    *state = &f;
    return !f.path;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind,
                               struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static inline int remove_folder(void **state) {
    folder *f = *state;
    int result = nftw(f->path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    rl_arena_release(&f->arena);
    return result;
}

#define folder_test(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

static inline char *path_in(folder *f, const char *name) {
    return rl_format(&f->arena, "%s/%s", f->path, name);
}

/* Makes the folders on the way, and returns the path. */
static inline const char *put_bytes(folder *f, const char *name, rl_slice bytes) {
    char *path = path_in(f, name);
    for (char *slash = path + strlen(f->path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.length, file), bytes.length);
    assert_int_equal(fclose(file), 0);
    return path;
}

static inline const char *put(folder *f, const char *name, const char *text) {
    return put_bytes(f, name, rl_slice_of(text));
}

static inline rl_slice pack(folder *f, rl_compression compression, rl_slice text) {
    if (compression == RL_PLAIN)
        return text;
    size_t room = 2 * text.length + 100;
    char *out = rl_arena_alloc(&f->arena, room, 1);
    if (compression == RL_ZSTD) {
        ZSTD_CCtx *context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size_t length = ZSTD_compress2(context, out, room, text.data, text.length);
        ZSTD_freeCCtx(context);
        assert_false(ZSTD_isError(length));
        return (rl_slice){out, length};
    }
    z_stream z = {.next_in = (Bytef *)text.data,
                  .avail_in = (uInt)text.length,
                  .next_out = (Bytef *)out,
                  .avail_out = (uInt)room};
    assert_int_equal(deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (rl_slice){out, z.total_out};
}

static inline rl_slice concatenate(folder *f, rl_slice a, rl_slice b) {
    rl_text text = {.arena = &f->arena};
    rl_text_append(&text, a);
    rl_text_append(&text, b);
    return (rl_slice){text.data, text.length};
}

static inline rl_slice flip_byte(folder *f, rl_slice bytes, size_t at) {
    char *copy = rl_copy(&f->arena, bytes);
    copy[at] ^= 0x55;
    return (rl_slice){copy, bytes.length};
}

static inline rl_slice repeat(folder *f, const char *piece, size_t count) {
    rl_text text = {.arena = &f->arena};
    for (size_t i = 0; i < count; i++)
        rl_text_append(&text, rl_slice_of(piece));
    return (rl_slice){rl_text_get(&text), text.length};
}

/* A CSV file with columns a and b, in which a counts from 1. */
static inline rl_slice counting_csv(folder *f, int rows) {
    rl_text text = {.arena = &f->arena};
    uint64_t seed = 1;
    rl_text_add(&text, "a,b\n");
    for (int row = 1; row <= rows; row++)
        rl_text_add(&text, "%d,%u\n", row, (unsigned)next_random(&seed));
    return (rl_slice){text.data, text.length};
}

#endif
