#include "cache/settings.h"

#include <stdlib.h>

static const int64_t DEFAULT_CAP_BYTES = INT64_C(10000000000);

/* The XDG specification has a relative path ignored. */
static const char *under(rl_arena *arena, const char *variable, const char *rest) {
    const char *base = getenv(variable);
    return base && *base == '/' ? rl_format(arena, "%s%s", base, rest) : NULL;
}

rl_cache_settings rl_cache_resolve(rl_arena *arena, rl_cache_settings settings) {
    if (!settings.cap_bytes)
        settings.cap_bytes = DEFAULT_CAP_BYTES;
    if (!settings.folder) {
        const char *xdg = under(arena, "XDG_CACHE_HOME", "/racklens");
        settings.folder = xdg ? xdg : "~/.cache/racklens";
    }
    if (*settings.folder == '~')
        settings.folder = under(arena, "HOME", settings.folder + 1);
    return settings;
}
