#include "server/gate.h"

#include "base/scanner.h"
#include "base/time.h"
#include "net/address.h"
#include "server/routes.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_BASIC = 1024 };

static const char USER_HEADER[] = "X-Forwarded-User";

/* Routes */

/* With the wrong method it still sets a route, for the shape of the error. */
static bool find_route(rl_request *request, const char *method) {
    for (const rl_http_route *route = rl_routes; route->method; route++) {
        if (!rl_http_route_matches(&request->operand, route, request->path))
            continue;
        request->route = route;
        if (rl_equal(route->method, rl_equal(method, "HEAD") ? "GET" : method))
            return true;
    }
    if (request->route)
        return rl_refuse(request, RL_WRONG_METHOD, NULL, "%s does not take %s",
                         request->route->path, method);
    return rl_refuse(request, RL_NOT_FOUND, "/api/v1/openapi.json describes the routes",
                     "there is no such route");
}

/* Browsers. Another site's page can reach a server on loopback by pointing its own name there,
 * which shows in Host, or by a plain request, which shows in Origin. */

static bool is_among(rl_strings names, rl_slice host) {
    RL_EACH (name, names)
        if (strlen(*name) == host.length && strncasecmp(*name, host.data, host.length) == 0)
            return true;
    return false;
}

static bool is_ip_address(rl_slice host) {
    return host.data[0] == '[' || strspn(host.data, "0123456789.") >= host.length;
}

/* A browser always sends one, but a load balancer's probe may not. */
static bool check_host(rl_request *request) {
    const char *host = rl_request_header(request, "Host");
    rl_place place;
    if (!host)
        return true;
    if (!rl_place_parse(&place, rl_slice_of(host)))
        return rl_refuse(request, RL_BAD_REQUEST, NULL, "the Host header is not HOST or HOST:PORT");
    if (is_ip_address(place.host) || is_among(request->server->listener.names, place.host))
        return true;
    rl_server_log(request->server, "refused a request for '%s', which no --host names", host);
    return rl_refuse(request, RL_FORBIDDEN, "its operator can allow the name with --host",
                     "this server does not go by the Host '%s'", host);
}

/* On a shared machine another port is another user's. But a proxy may have changed Host, so the
 * usual port of a name that the operator gave is ours too. */
static bool is_our_page(const rl_request *request, const char *origin) {
    const char *host = rl_request_header(request, "Host");
    rl_url url;
    if (!host || rl_url_parse(&url, origin, NULL) != RL_OK)
        return false;
    return strcasecmp(url.place.host.data, host) == 0 ||
           (url.place.port == RL_NO_PORT &&
            is_among(request->server->options.hosts, url.place.host));
}

static bool check_origin(rl_request *request) {
    const char *origin = rl_request_header(request, "Origin");
    return !origin || is_our_page(request, origin) ||
           rl_refuse(request, RL_FORBIDDEN, NULL,
                     "a page from the Origin '%s' may not use this server", origin);
}

/* Tokens */

static const char *basic_password(char out[LONGEST_BASIC], const char *encoded) {
    size_t length = 0;
    if (sodium_base642bin((unsigned char *)out, LONGEST_BASIC - 1, encoded, strlen(encoded), " ",
                          &length, NULL, sodium_base64_VARIANT_ORIGINAL) != 0)
        return NULL;
    out[length] = '\0';
    const char *colon = strchr(out, ':');
    return colon ? colon + 1 : NULL;
}

static const char *find_secret(char room[LONGEST_BASIC], const rl_request *request) {
    const char *header = rl_request_header(request, "Authorization");
    if (!header)
        return request->route->error_shape == RL_SHAPE_INFLUX_1 ? rl_request_parameter(request, "p")
                                                                : NULL;
    rl_scanner s = rl_scanner_of(rl_slice_of(header));
    rl_slice scheme = rl_scan_while(&s, rl_is_letter);
    rl_scan_while(&s, rl_is_blank);
    if (rl_is_word(scheme, "basic"))
        return basic_password(room, s.at);
    if (!rl_is_word(scheme, "bearer") && !rl_is_word(scheme, "token"))
        return NULL;
    return s.at;
}

static bool identify(rl_request *request) {
    char room[LONGEST_BASIC];
    const char *secret = find_secret(room, request);
    if (!secret)
        return rl_refuse(request, RL_UNAUTHORIZED, "send 'Authorization: Bearer TOKEN'",
                         "a token is needed");
    const rl_credential *found = NULL;
    rl_error err;
    if (rl_keyring_find(&found, &request->keyring, request->server, secret, &err) != RL_OK)
        return rl_refuse_as_failure(request, RL_UNAVAILABLE, "the tokens cannot be read", &err);
    const char *fault = !found ? "is unknown, or has been revoked"
                        : found->expires_us && found->expires_us <= rl_time_now() ? "has expired"
                                                                                  : NULL;
    if (!fault) {
        request->caller = *found;
        return true;
    }
    rl_server_log(request->server, "refused %s, whose token %s", rl_request_address(request),
                  fault);
    return rl_refuse(request, RL_UNAUTHORIZED, NULL, "the token %s", fault);
}

/* A proxy that added its header to the client's own would leave two, or a list. */
static bool take_user_from_proxy(rl_request *request) {
    const char *user = rl_request_header(request, USER_HEADER);
    if (rl_request_header_count(request, USER_HEADER) != 1 || !rl_is_plain_name(user))
        return rl_refuse(request, RL_UNAUTHORIZED, NULL, "a proxy must name one user in %s",
                         USER_HEADER);
    rl_error err;
    request->caller.name = user;
    return rl_scope_parse(&request->caller.scope, &request->arena,
                          rl_format(&request->arena, "read:user=%s", user), &err) == RL_OK ||
           rl_refuse_for(request, RL_UNAUTHORIZED, &err);
}

static bool check_right(rl_request *request) {
    const rl_scope *scope = &request->caller.scope;
    if (!identify(request) || (scope->rights & RL_MAY_VOUCH && !take_user_from_proxy(request)))
        return false;
    return scope->rights & request->route->needs ||
           rl_refuse(request, RL_FORBIDDEN, NULL, "%s is closed to a token with the scope '%s'",
                     request->route->path, scope->text);
}

bool rl_gate_admit(rl_request *request, const char *method) {
    return find_route(request, method) && check_host(request) && check_origin(request) &&
           (request->route->needs == RL_NEEDS_NO_TOKEN || check_right(request));
}
