#include "kernel/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_PART_BYTES = 1 << 16, /* all that a small dataset needs */
    PART_BYTES = 1 << 21,       /* a huge page */
    STAGING_BYTES = 1 << 18,
};

typedef struct rl_pool_part {
    struct rl_pool_part *older;
    size_t bytes;
} rl_pool_part;

/* Rows in time order go to a different page for each series. With ordinary pages, faults and misses
 * of the TLB take longer than all the rest. It is not from malloc, whose heap would keep the
 * advice, and in a process that lasts would swell as Linux filled each gap to make a huge page. */
static void *map_huge_page(void) {
    char *wide = mmap(NULL, (size_t)2 * PART_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)wide % PART_BYTES;
    char *page = wide + before;
    if (before)
        munmap(wide, before);
    munmap(page + PART_BYTES, PART_BYTES - before);
    madvise(page, PART_BYTES, MADV_HUGEPAGE);
    return page;
}

static bool add_part(rl_block_pool *pool) {
    size_t bytes = pool->newest ? PART_BYTES : FIRST_PART_BYTES;
    rl_pool_part *part = pool->newest ? map_huge_page() : malloc(bytes);
    if (!part)
        return false;
    *part = (rl_pool_part){pool->newest, bytes};
    *pool = (rl_block_pool){part, bytes - sizeof *part, pool->total_bytes + bytes};
    return true;
}

rl_block *rl_block_pool_take(rl_block_pool *pool, size_t words) {
    size_t bytes = sizeof(rl_block) + words * sizeof(rl_word);
    if (bytes > pool->free_bytes && !add_part(pool))
        return NULL;
    rl_block *block = (void *)((char *)pool->newest + pool->newest->bytes - pool->free_bytes);
    pool->free_bytes -= bytes;
    *block = (rl_block){.words = words};
    return block;
}

void rl_block_pool_release(rl_block_pool *pool) {
    for (rl_pool_part *part = pool->newest, *older; part; part = older) {
        older = part->older;
        if (older)
            munmap(part, part->bytes);
        else
            free(part);
    }
    *pool = (rl_block_pool){0};
}

void rl_row_run_gather(rl_word *out, const rl_row_run *run) {
    for (const rl_block *block = run->blocks; block; out += block->words, block = block->next)
        memcpy(out, block->rows, block->words * sizeof *out);
}

void rl_row_run_scatter(const rl_row_run *run, const rl_word *words) {
    for (rl_block *block = run->blocks; block; words += block->words, block = block->next)
        memcpy(block->rows, words, block->words * sizeof *words);
}

static bool open_file(rl_spill_file *file, rl_workspace *workspace) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/series-XXXXXX", workspace->spill_folder) >= PATH_MAX)
        return rl_workspace_fail(workspace, ENAMETOOLONG);
    file->descriptor = mkostemp(path, O_CLOEXEC);
    if (file->descriptor < 0)
        return rl_workspace_fail(workspace, errno);
    unlink(path);
    file->is_open = true;
    return true;
}

static bool append(rl_spill_file *file, rl_workspace *workspace, const char *bytes, size_t count) {
    while (count > 0) {
        ssize_t written = write(file->descriptor, bytes, count);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return rl_workspace_fail(workspace, errno);
        bytes += written;
        count -= (size_t)written;
        file->size += (size_t)written;
    }
    return rl_workspace_goes_on(workspace);
}

bool rl_spill_file_add(rl_spill_file *file, rl_workspace *workspace, rl_row_run *runs,
                       size_t count) {
    char *staging = rl_workspace_calloc(workspace, STAGING_BYTES, 1);
    bool ok = staging && (file->is_open || open_file(file, workspace));
    size_t staged = 0;
    for (rl_row_run *run = runs; ok && run < runs + count; run++) {
        run->file = file->descriptor;
        run->offset = file->size + staged;
        for (; ok && run->blocks; run->blocks = run->blocks->next) {
            size_t bytes = run->blocks->words * sizeof(rl_word);
            if (staged + bytes > STAGING_BYTES) {
                ok = append(file, workspace, staging, staged);
                staged = 0;
            }
            memcpy(staging + staged, run->blocks->rows, bytes);
            staged += bytes;
        }
    }
    ok = ok && append(file, workspace, staging, staged);
    free(staging);
    return ok;
}

void rl_spill_file_close(rl_spill_file *file) {
    if (file->is_open)
        close(file->descriptor);
    *file = (rl_spill_file){0};
}

bool rl_row_run_read(rl_word *out, rl_workspace *workspace, const rl_row_run *run, size_t first,
                     size_t words) {
    size_t offset = run->offset + first * sizeof *out;
    for (size_t done = 0, bytes = words * sizeof *out; done < bytes;) {
        ssize_t got = pread(run->file, (char *)out + done, bytes - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return rl_workspace_fail(workspace, got < 0 ? errno : EIO);
        done += (size_t)got;
    }
    return true;
}
