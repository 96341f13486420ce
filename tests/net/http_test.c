/* The client, against a thread on loopback that gives set replies on one connection. */
#include "base/time.h"
#include "net/http.h"

#include <setjmp.h>
#include <stdint.h>

#include <arpa/inet.h>
#include <cmocka.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct peer {
    int listener;
    char url[32];
    pthread_t thread;
    const char *const *replies; /* ends with NULL */
    char heard[4096];
    rl_http *http;
    bool cancels;
} peer;

static void *answer(void *context) {
    peer *p = context;
    int connection = accept(p->listener, NULL, NULL);
    size_t length = 0;
    for (const char *const *reply = p->replies; *reply; reply++) {
        size_t start = length;
        while (!strstr(p->heard + start, "\r\n\r\n") && length + 1 < sizeof p->heard &&
               read(connection, p->heard + length, 1) == 1)
            length++;
        send(connection, *reply, strlen(*reply), MSG_NOSIGNAL);
    }
    close(connection);
    return NULL;
}

static bool is_cancelled(void *context) {
    return ((peer *)context)->cancels;
}

static int set_up(void **state) {
    static peer p;
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    p = (peer){.listener = socket(AF_INET, SOCK_STREAM, 0)};
    *state = &p;
    if (bind(p.listener, (struct sockaddr *)&address, size) || listen(p.listener, 4) ||
        getsockname(p.listener, (struct sockaddr *)&address, &size))
        return -1;
    snprintf(p.url, sizeof p.url, "http://127.0.0.1:%d/a", ntohs(address.sin_port));
    return (int)rl_http_create(
        &p.http, &(rl_http_options){.is_cancelled = is_cancelled, .context = &p}, NULL);
}

static int tear_down(void **state) {
    peer *p = *state;
    rl_http_destroy(p->http);
    return close(p->listener);
}

static void begin_answering(peer *p, const char *const *replies) {
    p->replies = replies;
    assert_int_equal(pthread_create(&p->thread, NULL, answer, p), 0);
}

static void one_connection_serves_with_no_proxy_and_no_redirect(void **state) {
    static const char *const replies[] = {
        "HTTP/1.1 429 Busy\r\nRetry-After: 7\r\nContent-Length: 4\r\n\r\nwait",
        "HTTP/1.1 302 Moved\r\nLocation: /b\r\nContent-Length: 0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n12345",
        NULL,
    };
    peer *p = *state;
    setenv("http_proxy", p->url, true);
    begin_answering(p, replies);
    rl_http_request request = {.url = p->url, .token = "key", .largest_reply = 4};
    rl_http_reply reply;
    rl_error err;
    assert_int_equal(rl_http_send(&reply, p->http, &request, &err), RL_OK);
    assert_int_equal(reply.status, 429);
    assert_int_equal(reply.retry_after_us, 7 * RL_SECOND_US);
    assert_string_equal(reply.body.data, "wait");
    assert_int_equal(rl_http_send(&reply, p->http, &request, &err), RL_OK);
    assert_int_equal(reply.status, 302);
    assert_int_equal(rl_http_send(&reply, p->http, &request, &err), RL_ERR_SYSTEM);
    assert_non_null(strstr(err.message, "longer than 4 bytes"));
    pthread_join(p->thread, NULL);
    assert_memory_equal(p->heard, "GET /a HTTP/1.1", strlen("GET /a HTTP/1.1"));
    assert_non_null(strstr(p->heard, "\r\nAuthorization: Bearer key\r\n"));
}

static void a_silent_server_is_given_up(void **state) {
    peer *p = *state;
    rl_http_request request = {.url = p->url, .timeout_us = 1000};
    rl_http_reply reply;
    rl_error err;
    assert_int_equal(rl_http_send(&reply, p->http, &request, &err), RL_ERR_SYSTEM);
    assert_non_null(strstr(err.message, "no reply from http://127.0.0.1"));
    request.timeout_us = 0;
    p->cancels = true;
    assert_int_equal(rl_http_send(&reply, p->http, &request, &err), RL_ERR_CANCELLED);
}

static void a_token_cannot_add_a_header(void **state) {
    peer *p = *state;
    rl_http_request request = {.url = p->url, .token = "key\r\nHost: other"};
    assert_int_equal(rl_http_send(&(rl_http_reply){0}, p->http, &request, NULL), RL_ERR_USAGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(one_connection_serves_with_no_proxy_and_no_redirect, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_silent_server_is_given_up, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_token_cannot_add_a_header, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
