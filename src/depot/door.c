#include "depot/door.h"

#include "base/socket_file.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static rl_status fail(const rl_door *door, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot listen at '%s': %s", door->address.sun_path,
                   strerror(errno));
}

rl_status rl_door_claim(rl_door *out, const char *path, rl_error *err) {
    *out = (rl_door){.lock = -1, .socket = -1};
    rl_status status = rl_stage_address(&out->address, path, err);
    if (status != RL_OK)
        return status;
    path = out->address.sun_path;
    if (!access(path, F_OK) && !rl_is_socket(path))
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' exists, and is not a socket", path);
    out->lock = rl_socket_lock(&out->address);
    if (out->lock < 0 && errno == EWOULDBLOCK)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "another service listens at '%s'", path);
    if (out->lock < 0 || (rl_is_socket(path) && unlink(path)))
        return fail(out, err);
    return RL_OK;
}

rl_status rl_door_open(rl_door *door, rl_error *err) {
    door->socket = rl_socket_listen(&door->address, SOCK_SEQPACKET, 0600);
    return door->socket < 0 ? fail(door, err) : RL_OK;
}

void rl_door_close(rl_door *door) {
    if (door->socket >= 0) {
        unlink(door->address.sun_path);
        close(door->socket);
    }
    if (door->lock >= 0)
        close(door->lock);
    door->lock = door->socket = -1;
}
