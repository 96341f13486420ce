#include "stage/cargo.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xxhash.h>

/* The same sums from the widest vectors that the processor has, where the library was so built. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum { SUMS_AT_ONCE = 256 };

#ifdef __x86_64__
__attribute__((target("avx"))) static void clear_upper_halves(void) {
    __builtin_ia32_vzeroupper();
}
#endif

/* xxHash 0.8.1 returns with the upper halves of the vector registers in use. On some processors,
 * an application that was built without AVX then computes several times slower. */
static uint64_t sum_of(const void *bytes, size_t size) {
    uint64_t sum = XXH3_64bits(bytes, size);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        clear_upper_halves();
#endif
    return sum;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t value_bytes(const rl_cargo *cargo) {
    return (size_t)rl_box_points(cargo->box) * rl_field_type_size(cargo->type);
}

/* The place of the checksum of the chunk that starts at `offset`. */
static size_t sum_offset(size_t bytes, size_t offset) {
    return bytes + offset / RL_CARGO_CHUNK * sizeof(uint64_t);
}

size_t rl_cargo_size(const rl_cargo *cargo) {
    size_t bytes = value_bytes(cargo);
    return sum_offset(bytes, bytes + RL_CARGO_CHUNK - 1);
}

/* Memory is never interrupted, so it falls short only where the rest cannot be had. */
static bool is_whole(ssize_t done, size_t size) {
    if (done >= 0 && (size_t)done < size)
        errno = EIO;
    return done == (ssize_t)size;
}

static bool write_at(int buffer, const void *bytes, size_t size, size_t offset) {
    return buffer < 0 || is_whole(pwrite(buffer, bytes, size, (off_t)offset), size);
}

static bool read_at(void *out, size_t size, int buffer, size_t offset) {
    return is_whole(pread(buffer, out, size, (off_t)offset), size);
}

static rl_status fail_to(const char *verb, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot %s shared memory: %s", verb, strerror(errno));
}

rl_status rl_cargo_load(uint64_t *digest, int buffer, const rl_cargo *cargo, const void *values,
                        rl_error *err) {
    struct rlimit limit; /* which the kernel would enforce with a signal */
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < rl_cargo_size(cargo))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "the put is larger than 'ulimit -f' allows");

    uint64_t sums[SUMS_AT_ONCE];
    size_t bytes = value_bytes(cargo);
    *digest = 0;
    for (size_t offset = 0; offset < bytes;) {
        size_t first = offset, count = 0;
        for (; offset < bytes && count < SUMS_AT_ONCE; offset += RL_CARGO_CHUNK) {
            const char *chunk = (const char *)values + offset;
            size_t size = smaller(bytes - offset, RL_CARGO_CHUNK);
            uint64_t sum = sum_of(chunk, size);
            if (!write_at(buffer, chunk, size, offset))
                return fail_to("write", err);
            sums[count++] = sum ^ cargo->stamp;
            *digest = XXH3_64bits_withSeed(&sum, sizeof sum, *digest);
        }
        if (!write_at(buffer, sums, count * sizeof *sums, sum_offset(bytes, first)))
            return fail_to("write", err);
    }
    return RL_OK;
}

bool rl_cargo_is_intact(const rl_cargo *cargo, const void *mapped) {
    const char *start = mapped;
    size_t bytes = value_bytes(cargo);
    for (size_t offset = 0; offset < bytes; offset += RL_CARGO_CHUNK) {
        uint64_t sum;
        memcpy(&sum, start + sum_offset(bytes, offset), sizeof sum);
        if ((sum ^ cargo->stamp) != sum_of(start + offset, smaller(bytes - offset, RL_CARGO_CHUNK)))
            return false;
    }
    return true;
}

typedef struct unloader {
    int buffer;
    uint64_t stamp;
    size_t bytes;
    size_t held; /* the offset of what `chunk` holds, or SIZE_MAX */
    char chunk[RL_CARGO_CHUNK];
} unloader;

static rl_status read_chunk(char *out, size_t size, const unloader *u, size_t offset,
                            rl_error *err) {
    uint64_t sum;
    if (!read_at(out, size, u->buffer, offset) ||
        !read_at(&sum, sizeof sum, u->buffer, sum_offset(u->bytes, offset)))
        return fail_to("read", err);
    return (sum ^ u->stamp) == sum_of(out, size) ? RL_OK : RL_ERR_SUSPECT;
}

/* Whole chunks go straight to their place. */
static rl_status read_run(char *out, size_t size, unloader *u, size_t offset, rl_error *err) {
    rl_status status = RL_OK;
    while (size > 0 && status == RL_OK) {
        size_t skipped = offset % RL_CARGO_CHUNK, start = offset - skipped;
        size_t whole = smaller(u->bytes - start, RL_CARGO_CHUNK);
        size_t wanted = smaller(whole - skipped, size);
        if (wanted == whole) {
            status = read_chunk(out, whole, u, start, err);
        } else {
            if (u->held != start)
                status = read_chunk(u->chunk, whole, u, start, err);
            u->held = start;
            memcpy(out, u->chunk + skipped, wanted);
        }
        out += wanted;
        offset += wanted;
        size -= wanted;
    }
    return status;
}

static bool spans_alike(rl_box a, rl_box b, int axis) {
    return a.low[axis] == b.low[axis] && a.high[axis] == b.high[axis];
}

rl_status rl_cargo_unload(void *out, rl_box box, int buffer, const rl_cargo *cargo, rl_error *err) {
    unloader *u = malloc(sizeof *u);
    if (!u)
        return fail_to("read", err);
    u->buffer = buffer;
    u->stamp = cargo->stamp;
    u->bytes = value_bytes(cargo);
    u->held = SIZE_MAX;

    /* A run has no gap on either side: a row, a plane, or all. */
    rl_box both = rl_box_meet(box, cargo->box);
    int64_t step[RL_AXES] = {both.high[0] - both.low[0], 1, 1};
    for (int axis = 1; axis < RL_AXES && spans_alike(box, cargo->box, axis - 1); axis++)
        step[axis] = both.high[axis] - both.low[axis];
    size_t size = rl_field_type_size(cargo->type);
    size_t run = (size_t)(step[0] * step[1] * step[2]) * size;

    rl_status status = RL_OK;
    for (int64_t z = both.low[2]; z < both.high[2] && status == RL_OK; z += step[2])
        for (int64_t y = both.low[1]; y < both.high[1] && status == RL_OK; y += step[1]) {
            const int64_t at[RL_AXES] = {both.low[0], y, z};
            status = read_run((char *)out + (size_t)rl_box_index(box, at) * size, run, u,
                              (size_t)rl_box_index(cargo->box, at) * size, err);
        }
    free(u);
    return status;
}
