#include "stage/protocol.h"

#include "base/socket_file.h"
#include "base/utf8.h"
#include "event/descriptor.h"
#include "event/whereabouts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS_TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

typedef union one_descriptor {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} one_descriptor;

bool rl_stage_request_read(rl_stage_request *out, const void *packet, size_t size) {
    if (size != sizeof *out)
        return false;
    memcpy(out, packet, size);
    return out->protocol == RL_STAGE_PROTOCOL && out->verb < RL_STAGE_VERB_COUNT &&
           out->wait_ms >= 0 && out->wait_ms <= RL_STAGE_LONGEST_WAIT_MS &&
           IS_TERMINATED(out->name);
}

bool rl_stage_reply_read(rl_stage_reply *out, const void *packet, size_t size) {
    if (size != sizeof *out)
        return false;
    memcpy(out, packet, size);
    return out->protocol == RL_STAGE_PROTOCOL && IS_TERMINATED(out->verdict.detector) &&
           IS_TERMINATED(out->name) && IS_TERMINATED(out->message) && IS_TERMINATED(out->hint);
}

rl_status rl_stage_name_check(const char *name, rl_error *err) {
    rl_slice text = rl_slice_of(name ? name : "");
    bool is_sound = text.length > 0 && text.length < RL_STAGE_NAME_SIZE && rl_utf8_is_valid(text);
    for (size_t i = 0; is_sound && i < text.length; i++)
        is_sound = (unsigned char)text.data[i] >= ' ' && text.data[i] != 0x7F;
    if (is_sound)
        return RL_OK;
    char shown[RL_EXCERPT_SIZE];
    return rl_fail(
        err, RL_ERR_USAGE, NULL,
        "a variable's name is 1 to %d bytes of UTF-8 with no control character, not '%s'",
        RL_STAGE_NAME_SIZE - 1, rl_excerpt(shown, text));
}

rl_status rl_stage_address(struct sockaddr_un *out, const char *path, rl_error *err) {
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    const char *set = secure_getenv("RACKLENS_STAGE");
    if (!path && set && *set)
        path = set;
    if (path)
        return rl_socket_address(out, path, err);
    char folder[RL_PRIVATE_FOLDER_SIZE];
    if (!rl_private_folder(folder)) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "'%s' is not a folder for you alone", folder);
        rl_error_hint(err, "name a socket elsewhere in $RACKLENS_STAGE");
        return RL_ERR_SYSTEM;
    }
    snprintf(out->sun_path, sizeof out->sun_path, "%s/stage.sock", folder);
    return RL_OK;
}

bool rl_stage_peer_is_this_user(int socket) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

bool rl_stage_send(int socket, const void *message, size_t size, int descriptor) {
    one_descriptor control = {0};
    struct msghdr packet = {.msg_iov = &(struct iovec){(void *)message, size}, .msg_iovlen = 1};
    if (descriptor >= 0) {
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(int));
        packet.msg_control = &control;
        packet.msg_controllen = sizeof control;
    }
    return sendmsg(socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t rl_stage_receive(void *out, size_t size, int *descriptor, int socket) {
    one_descriptor control = {0};
    struct msghdr packet = {.msg_iov = &(struct iovec){out, size},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    *descriptor = -1;
    ssize_t length = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_TRUNC | MSG_CMSG_CLOEXEC);
    if (length < 0)
        return length;
    bool has_one = CMSG_FIRSTHDR(&packet) && control.header.cmsg_type == SCM_RIGHTS;
    if (has_one) {
        memcpy(descriptor, CMSG_DATA(&control.header), sizeof(int));
        *descriptor = rl_descriptor_set_apart(*descriptor);
    }
    if (*descriptor < 0 && (has_one || packet.msg_flags & MSG_CTRUNC)) {
        errno = EMFILE;
        return -1;
    }
    return length;
}
