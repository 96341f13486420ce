#include "net/token.h"

#include "net/address.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static rl_status use_token(char *out, rl_slice text, const char *source, rl_error *err) {
    rl_slice token = rl_slice_trim(text);
    bool is_sound = token.length && text.length <= RL_LONGEST_TOKEN;
    for (size_t i = 0; i < token.length; i++)
        is_sound &= token.data[i] > ' ' && token.data[i] <= '~';
    if (!is_sound)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "%s must hold only a token: one word of up to %d ASCII characters", source,
                       RL_LONGEST_TOKEN);
    snprintf(out, RL_LONGEST_TOKEN + 1, "%.*s", (int)token.length, token.data);
    return RL_OK;
}

/* The path is not shown, since it may be the token itself, given by mistake. */
static rl_status read_token_file(char *out, const char *path, rl_error *err) {
    char text[RL_LONGEST_TOKEN + 1];
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, sizeof text, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read the file that --token-file names: %s",
                       strerror(cause));
    return use_token(out, (rl_slice){text, length}, "the file that --token-file names", err);
}

rl_status rl_token_read(char out[RL_LONGEST_TOKEN + 1], const char *file, rl_error *err) {
    if (file)
        return read_token_file(out, file, err);
    const char *token = getenv("RACKLENS_TOKEN");
    if (token && *token)
        return use_token(out, rl_slice_of(token), "$RACKLENS_TOKEN", err);
    rl_error_set(err, RL_ERR_USAGE, NULL, "a server needs a token");
    rl_error_hint(err, "name a file that holds one with --token-file, or set $RACKLENS_TOKEN");
    return RL_ERR_USAGE;
}

rl_status rl_route_url(const char **out, rl_arena *arena, const char *server, const char *route,
                       const char *ca_file, rl_error *err) {
    if (strpbrk(server, "?#")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "a server's address ends before any '?' or '#'");
        rl_error_hint(err, "give a token with --token-file or $RACKLENS_TOKEN");
        return RL_ERR_USAGE;
    }
    rl_url url;
    if (rl_url_parse(&url, server, err) != RL_OK)
        return RL_ERR_USAGE;
    if (ca_file && !url.uses_tls)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--ca-file needs a server that starts with https://");
    if (ca_file && access(ca_file, R_OK) != 0)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", ca_file, strerror(errno));
    rl_slice base = rl_slice_of(server);
    rl_slice_strip_end(&base, "/");
    *out = rl_format(arena, "%.*s%s", (int)base.length, base.data, route);
    return RL_OK;
}
