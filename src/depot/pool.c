#include "depot/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void destroy(rl_buffer_pool *pool, rl_staged_buffer *buffer) {
    pool->bytes -= buffer->size;
    pool->count--;
    munmap((void *)buffer->bytes, buffer->size);
    close(buffer->descriptor);
    free(buffer);
}

static void free_a_spare(rl_buffer_pool *pool) {
    rl_staged_buffer *spare = pool->spares;
    pool->spares = spare->next_spare;
    destroy(pool, spare);
}

void rl_buffer_pool_free_spares(rl_buffer_pool *pool) {
    while (pool->spares)
        free_a_spare(pool);
}

static rl_status create(rl_staged_buffer **out, rl_buffer_pool *pool, size_t size, rl_error *err) {
    rl_staged_buffer *buffer = malloc(sizeof *buffer);
    int descriptor = buffer ? memfd_create("racklens-stage", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    void *bytes = MAP_FAILED;
    if (descriptor >= 0 && !ftruncate(descriptor, (off_t)size) &&
        !fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
        bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL,
                     "the staging service cannot make %zu bytes of shared memory: %s", size,
                     strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        free(buffer);
        return RL_ERR_SYSTEM;
    }
    *buffer =
        (rl_staged_buffer){.descriptor = descriptor, .bytes = bytes, .size = size, .references = 1};
    pool->bytes += size;
    pool->count++;
    *out = buffer;
    return RL_OK;
}

rl_status rl_buffer_pool_take(rl_staged_buffer **out, rl_buffer_pool *pool, size_t size,
                              rl_error *err) {
    for (rl_staged_buffer **link = &pool->spares; *link; link = &(*link)->next_spare)
        if ((*link)->size == size) {
            *out = rl_staged_buffer_share(*link);
            *link = (*out)->next_spare;
            return RL_OK;
        }
    while (pool->spares &&
           (pool->bytes + size > pool->most_bytes || pool->count >= pool->most_buffers))
        free_a_spare(pool);
    if (pool->count < pool->most_buffers)
        return create(out, pool, size, err);
    rl_error_set(err, RL_ERR_SYSTEM, NULL,
                 "the staging service holds %zu puts, which is all that it has descriptors for",
                 pool->count);
    rl_error_hint(err, "release versions sooner, put larger boxes, or raise its 'ulimit -Hn'");
    return RL_ERR_SYSTEM;
}

void rl_buffer_pool_give(rl_buffer_pool *pool, rl_staged_buffer *buffer) {
    if (!buffer || --buffer->references > 0)
        return;
    /* Checksums take memory a little past the limit, which must not end all reuse when it is full.
     */
    if (buffer->is_retired || pool->bytes > pool->most_bytes + pool->most_bytes / 1024) {
        destroy(pool, buffer);
        return;
    }
    buffer->next_spare = pool->spares;
    pool->spares = buffer;
}
