/* Telling whether an input has changed.
 *
 * A write moves a file's ctime, which no user can put back. But a second write within one tick of
 * the file system's clock does not move it again, so a file that was changed lately is known by
 * its contents as well. That is recorded, and its contents are read one last time once it has
 * settled, so that growing old does not change its stamp. Should that record be lost, the stamp
 * becomes the bare one, which is only ever given to a settled file. */
#include "base/time.h"
#include "cache/internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* The coarsest ticks are 2 s. The rest is for a file server whose clock is behind. */
static const int64_t SETTLING_US = INT64_C(10000000);

static const char *bare_stamp(rl_cache *cache, const char *path, const struct stat *facts) {
    /* The device is left out, as one network file has another on each machine. */
    return rl_cache_key(cache, "file %ju %jd %jd.%ld %jd.%ld %s", (uintmax_t)facts->st_ino,
                        (intmax_t)facts->st_size, (intmax_t)facts->st_mtim.tv_sec,
                        facts->st_mtim.tv_nsec, (intmax_t)facts->st_ctim.tv_sec,
                        facts->st_ctim.tv_nsec, path);
}

static const char *stamp_of(rl_cache *cache, const char *path, int descriptor,
                            const struct stat *facts, bool is_settled) {
    const char *bare = bare_stamp(cache, path, facts);
    rl_cache_entry record;
    bool is_recorded = rl_cache_find(&record, cache, bare);
    if (is_settled && !is_recorded)
        return bare;
    if (is_settled && *record.facts)
        return record.facts;

    const char *contents = rl_digest_file(cache->arena, descriptor, cache->stopper);
    if (!contents)
        return NULL;
    const char *stamp = rl_cache_key(cache, "contents %s %s", bare, contents);
    if (is_settled || !is_recorded)
        rl_cache_publish(
            cache, (rl_cache_entry){bare, "checksum", path, is_settled ? stamp : "", ""}, NULL);
    return stamp;
}

const char *rl_cache_stamp(int64_t *bytes, int64_t *modified_us, rl_cache *cache,
                           const char *path) {
    int64_t settled_us = rl_time_now() - SETTLING_US;
    /* Opening it, unlike stat, makes NFS ask the server. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct stat facts = {0};
    const char *stamp = NULL;
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode))
        stamp = stamp_of(cache, path, descriptor, &facts,
                         rl_timespec_us(facts.st_ctim) < settled_us &&
                             rl_timespec_us(facts.st_mtim) < settled_us);
    close(descriptor);
    if (bytes)
        *bytes = facts.st_size;
    if (modified_us)
        *modified_us = rl_timespec_us(facts.st_mtim);
    return stamp;
}
