#include "base/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

rl_status rl_socket_address(struct sockaddr_un *out, const char *path, rl_error *err) {
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof out->sun_path)
        return rl_fail(err, RL_ERR_USAGE, NULL, "a socket's path has 1 to %zu bytes: '%s'",
                       sizeof out->sun_path - 1, path);
    memcpy(out->sun_path, path, strlen(path));
    return RL_OK;
}

bool rl_is_socket(const char *path) {
    struct stat about;
    return !lstat(path, &about) && S_ISSOCK(about.st_mode);
}

static int give_up(int file) {
    int cause = errno;
    close(file);
    errno = cause;
    return -1;
}

int rl_socket_lock(const struct sockaddr_un *address) {
    char path[sizeof address->sun_path + sizeof ".lock"];
    snprintf(path, sizeof path, "%s.lock", address->sun_path);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return file >= 0 && flock(file, LOCK_EX | LOCK_NB) ? give_up(file) : file;
}

/* It is bound by another name first. That holds the whole of its own, lest two that start at once
 * take each other's. */
int rl_socket_listen(const struct sockaddr_un *address, int type, mode_t mode) {
    static const char suffix[] = ".lock~";
    struct sockaddr_un aside = *address;
    char *name = aside.sun_path;
    if (strlen(name) + sizeof suffix <= sizeof aside.sun_path)
        memcpy(name + strlen(name), suffix, sizeof suffix);
    if (rl_is_socket(name))
        unlink(name);
    int file = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (file >= 0 && (bind(file, (struct sockaddr *)&aside, sizeof aside) || chmod(name, mode) ||
                      listen(file, SOMAXCONN) || rename(name, address->sun_path)))
        return give_up(file);
    return file;
}
