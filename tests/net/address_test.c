#include "net/address.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

static void a_url_is_taken_apart(void **state) {
    static const struct {
        const char *text, *host, *path;
        int port;
        bool uses_tls, is_loopback;
    } cases[] = {
        {"http://n1", "n1", "", RL_NO_PORT, false, false},
        {"https://a.example:65535/b?c=d", "a.example", "/b?c=d", 65535, true, false},
        {"http://[::1]:80/", "[::1]", "/", 80, false, true},
        {"http://127.9.0.1:1", "127.9.0.1", "", 1, false, true},
        {"http://LocalHost", "LocalHost", "", RL_NO_PORT, false, true},
        {"http://127.0.0.1.example", "127.0.0.1.example", "", RL_NO_PORT, false, false},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_url url;
        if (rl_url_parse(&url, cases[i].text, NULL) != RL_OK ||
            !rl_slice_is(url.place.host, cases[i].host) || !rl_slice_is(url.path, cases[i].path) ||
            url.place.port != cases[i].port || url.uses_tls != cases[i].uses_tls ||
            rl_host_is_loopback(url.place.host) != cases[i].is_loopback)
            fail_msg("%s", cases[i].text);
    }
}

static void a_bad_url_is_refused_without_showing_a_password(void **state) {
    static const char *const cases[] = {
        "",          "n1:80",      "file:///a",       "http://",       "http://n1:",
        "http://:1", "http://n:0", "http://n:65536",  "http://n:1x",   "http://[::1",
        "http://[]", "http://n 1", "http://n/a\r\nb", "http://n1?a=b", "http://me:secret@n1",
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_error err = {0};
        if (rl_url_parse(&(rl_url){0}, cases[i], &err) != RL_ERR_USAGE ||
            strstr(err.message, "secret"))
            fail_msg("'%s': %s", cases[i], err.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_is_taken_apart),
        cmocka_unit_test(a_bad_url_is_refused_without_showing_a_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
