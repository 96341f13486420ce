/* libcurl, loaded at the first use, since it and the thirty libraries behind it would slow the
 * start of every command that needs no network. */
#ifndef RL_NET_CURL_H
#define RL_NET_CURL_H

#include "base/error.h"

#include <curl/curl.h>
#include <stdbool.h>

/* clang-format off */
#define RL_EACH_CURL_FUNCTION(X) \
    X(global_init) X(version_info) X(slist_append) X(slist_free_all) \
    X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_strerror) X(easy_cleanup) \
    X(easy_perform) \
    X(multi_init) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle) \
    X(multi_perform) X(multi_poll) X(multi_info_read) X(multi_cleanup) \
    X(multi_socket_action) X(multi_timeout)
/* clang-format on */

#define RL_CURL_MEMBER(name) __typeof__(curl_##name) *name; /* NOLINT(*-macro-parentheses) */

/* Usable once rl_curl_load has succeeded. */
extern struct rl_curl { RL_EACH_CURL_FUNCTION(RL_CURL_MEMBER) } rl_curl;

/* For any number of threads. `user` is what needs it, for the message. */
RL_MUST_CHECK rl_status rl_curl_load(const char *user, rl_error *err);

typedef struct rl_curl_number {
    CURLoption option;
    long value;
} rl_curl_number;

typedef struct rl_curl_pointer {
    CURLoption option;
    const void *value; /* NULL leaves the default */
} rl_curl_pointer;

/* Each list ends with an option of 0. It also keeps libcurl from using signals. False if it refuses
 * any. */
bool rl_curl_set(CURL *easy, const rl_curl_number *numbers, const rl_curl_pointer *pointers);

#endif
