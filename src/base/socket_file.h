/* A Unix socket with a path, at which one process at a time listens. */
#ifndef RL_BASE_SOCKET_FILE_H
#define RL_BASE_SOCKET_FILE_H

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>
#include <sys/un.h>

/* Fails with RL_ERR_USAGE if the path is empty or too long. */
RL_MUST_CHECK rl_status rl_socket_address(struct sockaddr_un *out, const char *path, rl_error *err);
/* A link to one is not. */
bool rl_is_socket(const char *path);

/* These give a descriptor, or -1 and the cause in errno. */

/* Holds the right to listen there, by PATH.lock. EWOULDBLOCK means that another process has it. The
 * file must never be removed, or two could lock different ones. */
int rl_socket_lock(const struct sockaddr_un *address);
/* With that right. It does not block. It is listening by the time that it appears, and takes an old
 * socket's place in one step, unless the path is within 6 bytes of the limit. */
int rl_socket_listen(const struct sockaddr_un *address, int type, mode_t mode);

#endif
