#include "catalog/sections.h"

#include <stdint.h>
#include <sys/stat.h>

static const char *stamp_of(rl_arena *arena, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return "";
    return rl_format(arena, "%ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                     (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

void rl_remember_file(rl_arena *arena, rl_strings *stamps, const char *path) {
    RL_PUSH(arena, stamps, path);
    RL_PUSH(arena, stamps, stamp_of(arena, path));
}

static bool has_changed(rl_arena *scratch, rl_strings stamps) {
    for (size_t i = 0; i < stamps.count; i += 2)
        if (!rl_equal(stamp_of(scratch, stamps.items[i]), stamps.items[i + 1]))
            return true;
    return false;
}

bool rl_catalog_is_stale(const rl_catalog *catalog) {
    rl_arena scratch = {0};
    bool is_stale = has_changed(&scratch, catalog->stamps);
    RL_EACH (dataset, catalog->datasets)
        is_stale |= (*dataset)->node_names && has_changed(&scratch, (*dataset)->node_names->stamps);
    rl_arena_release(&scratch);
    return is_stale;
}
