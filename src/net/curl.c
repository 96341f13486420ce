#include "net/curl.h"

#include <dlfcn.h>
#include <pthread.h>

#define RESOLVE(name) is_whole &= (rl_curl.name = dlsym(library, "curl_" #name)) != NULL;

struct rl_curl rl_curl;
static const char *fault;

static void load(void) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fault = "libcurl.so.4 cannot be loaded";
        return;
    }
    bool is_whole = true;
    RL_EACH_CURL_FUNCTION(RESOLVE)
    if (!is_whole)
        fault = "the one here is older";
    else if (rl_curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        fault = "it failed to start";
}

rl_status rl_curl_load(const char *user, rl_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (fault)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s needs libcurl 7.66 or later, but %s", user,
                       fault);
    return RL_OK;
}

bool rl_curl_set(CURL *easy, const rl_curl_number *numbers, const rl_curl_pointer *pointers) {
    bool ok = rl_curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) == CURLE_OK;
    for (; numbers->option; numbers++)
        ok &= rl_curl.easy_setopt(easy, numbers->option, numbers->value) == CURLE_OK;
    for (; pointers->option; pointers++)
        if (pointers->value)
            ok &= rl_curl.easy_setopt(easy, pointers->option, pointers->value) == CURLE_OK;
    return ok;
}
