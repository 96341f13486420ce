#include "server/targets.h"

#include "base/list.h"
#include "net/address.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rl_status malformed(const char *cause, rl_error *err) {
    rl_error_set(err, RL_ERR_USAGE, NULL, "a target to scrape is malformed: %s", cause);
    rl_error_hint(err, "write n[001-128]:9100, or https://HOST:PORT/PATH");
    return RL_ERR_USAGE;
}

rl_status rl_targets_add(rl_targets *targets, rl_arena *arena, const char *text, rl_error *err) {
    rl_slice rest = rl_slice_of(text);
    bool uses_tls = rl_slice_strip_start(&rest, "https://");
    bool has_scheme = uses_tls || rl_slice_strip_start(&rest, "http://");
    rl_slice place = rl_slice_cut(&rest, '/');
    rl_place single;
    bool is_single = rl_place_parse(&single, place); /* an IPv6 address is no hostlist */
    rl_slice hosts = is_single ? single.host : (rl_slice){place.data, strcspn(place.data, ":/")};
    const char *port =
        rl_copy(arena, (rl_slice){place.data + hosts.length, place.length - hosts.length});

    rl_strings names = {0};
    rl_error cause;
    if (is_single)
        RL_PUSH(arena, &names, rl_copy(arena, hosts));
    else if (rl_list_expand(&names, arena, hosts, &cause) != RL_OK)
        return malformed(cause.message, err);
    if (!names.count || (!has_scheme && !*port))
        return malformed("it needs a host and a port", err);
    RL_EACH (name, names) {
        const char *url = rl_format(arena, "%s://%s%s/%s", uses_tls ? "https" : "http", *name, port,
                                    rest.data ? rest.data : "metrics");
        if (rl_url_parse(&(rl_url){0}, url, &cause) != RL_OK)
            return malformed(cause.message, err);
        RL_PUSH(arena, targets, (rl_target){url, *name});
    }
    return RL_OK;
}

rl_status rl_targets_read(rl_targets *targets, rl_arena *arena, const char *path, rl_error *err) {
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    rl_status status = RL_OK;
    for (int number = 1; file && status == RL_OK && getline(&line, &capacity, file) > 0; number++) {
        rl_slice text = rl_slice_trim((rl_slice){line, strcspn(line, "#")});
        if (text.length && rl_targets_add(targets, arena, rl_copy(arena, text), err) != RL_OK) {
            rl_error_locate(err, &(rl_location){.file = path, .line = number});
            status = err->status = RL_ERR_INPUT;
        }
    }
    if (!file || ferror(file))
        status = rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", path, strerror(errno));
    free(line);
    if (file)
        fclose(file);
    return status;
}
