#include "spark/server.h"

#include "base/ascii.h"
#include "base/time.h"
#include "net/address.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PORT = 15002, LAST_PORT = 65535, DEFAULT_PATIENCE_S = 60, LONGEST_TOKEN = 16384 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static rl_status malformed(const char *cause, rl_error *err) {
    rl_error_set(err, RL_ERR_USAGE, NULL, "the address of the Spark server %s", cause);
    rl_error_hint(err, "write sc://HOST:PORT, or 'sc://HOST:PORT/;use_ssl=true;user_id=NAME'");
    return RL_ERR_USAGE;
}

/* 0 if `text` does not start with a name, or an IPv6 address in brackets. */
static size_t host_length(const char *text) {
    if (*text == '[') {
        size_t inside = strspn(text + 1, "0123456789abcdefABCDEF:.");
        return inside && text[inside + 1] == ']' ? inside + 2 : 0;
    }
    size_t length = 0;
    while (text[length] &&
           (rl_is_letter(text[length]) || rl_is_digit(text[length]) || strchr("._-", text[length])))
        length++;
    return length;
}

static rl_status read_place(rl_spark_server *out, rl_arena *arena, const char *text,
                            rl_error *err) {
    const char *host = rl_copy(arena, (rl_slice){text, host_length(text)});
    const char *rest = text + strlen(host);
    if (!*host || (*rest && *rest != ':'))
        return malformed("has no valid host", err);
    long port = *rest ? strtol(rest + 1, NULL, 10) : DEFAULT_PORT;
    if (port < 1 || port > LAST_PORT || (*rest && rest[1 + strspn(rest + 1, "0123456789")]))
        return malformed("has no valid port", err);
    out->place = rl_format(arena, "%s:%ld", host, port);
    out->is_loopback = rl_host_is_loopback(rl_slice_of(host));
    return RL_OK;
}

static rl_status read_parameter(rl_spark_server *out, rl_arena *arena, rl_slice value,
                                rl_error *err) {
    rl_slice name = rl_slice_cut(&value, '=');
    if (rl_slice_is(name, "user_id") && value.length)
        out->user = rl_copy(arena, value);
    else if (!rl_slice_is(name, "use_ssl"))
        return malformed("takes only use_ssl and user_id, each after a ';' that follows '/'", err);
    else if (rl_is_word(value, "true") || rl_is_word(value, "false"))
        out->uses_tls = rl_is_word(value, "true");
    else
        return malformed("must set use_ssl to true or false", err);
    return RL_OK;
}

static rl_status read_address(rl_spark_server *out, rl_arena *arena, const char *address,
                              rl_error *err) {
    if (strcasestr(address, "token=")) {
        rl_error_set(err, RL_ERR_USAGE, NULL,
                     "the address of the Spark server must not hold a token, which other users "
                     "could see");
        rl_error_hint(err, "put it in $SPARK_CONNECT_AUTHENTICATE_TOKEN, or in the file that "
                           "$RACKLENS_SPARK_TOKEN_FILE names");
        return RL_ERR_USAGE;
    }
    rl_slice rest = rl_slice_of(address);
    if (!rl_slice_strip_start(&rest, "sc://"))
        return malformed("does not start with sc://", err);
    rl_status status = read_place(out, arena, rl_copy(arena, rl_slice_cut(&rest, '/')), err);
    while (status == RL_OK && rest.data) {
        rl_slice parameter = rl_slice_cut(&rest, ';');
        if (parameter.length)
            status = read_parameter(out, arena, parameter, err);
    }
    return status;
}

static rl_status read_token_file(rl_slice *out, rl_arena *arena, const char *path, rl_error *err) {
    char *text = rl_arena_alloc(arena, LONGEST_TOKEN + 1, 1);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, LONGEST_TOKEN + 1, file) : 0;
    int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    *out = (rl_slice){text, length};
    /* The path is not shown either: it may be the token, in the wrong variable. */
    return error ? rl_fail(err, RL_ERR_INPUT, NULL,
                           "cannot read the file that $RACKLENS_SPARK_TOKEN_FILE names: %s",
                           strerror(error))
                 : RL_OK;
}

static rl_status read_token(rl_spark_server *out, rl_arena *arena, rl_error *err) {
    const char *path = variable("RACKLENS_SPARK_TOKEN_FILE");
    const char *text = variable("SPARK_CONNECT_AUTHENTICATE_TOKEN");
    if (!path && !text)
        return RL_OK;
    rl_slice token = rl_slice_of(text ? text : "");
    if (path && read_token_file(&token, arena, path, err) != RL_OK)
        return RL_ERR_INPUT;
    bool is_sound = token.length <= LONGEST_TOKEN;
    token = rl_slice_trim(token);
    for (size_t i = 0; i < token.length; i++)
        is_sound &= token.data[i] >= ' ' && token.data[i] <= '~';
    if (!is_sound || !token.length)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "the token for Spark must be one line of 1 to %d ASCII characters",
                       LONGEST_TOKEN);
    out->token = rl_copy(arena, token);
    /* As with Spark's own clients, a token never crosses a network in the clear. */
    out->uses_tls |= !out->is_loopback;
    return RL_OK;
}

static rl_status read_patience(rl_spark_server *out, rl_error *err) {
    const char *text = variable("RACKLENS_SPARK_TIMEOUT");
    int64_t patience_us = DEFAULT_PATIENCE_S * RL_SECOND_US;
    if (text && (!rl_duration_parse(&patience_us, text) || patience_us < RL_SECOND_US))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "$RACKLENS_SPARK_TIMEOUT must be a duration of 1s or more, such as 5m");
    out->patience_s = (double)patience_us / RL_SECOND_US;
    return RL_OK;
}

rl_status rl_spark_server_parse(rl_spark_server *out, rl_arena *arena, const char *address,
                                rl_error *err) {
    const char *user = variable("USER");
    *out = (rl_spark_server){.user = user ? user : "racklens",
                             .ca_file = variable("RACKLENS_SPARK_CA_FILE")};
    rl_status status = read_address(out, arena, address, err);
    if (status == RL_OK)
        status = read_token(out, arena, err);
    return status == RL_OK ? read_patience(out, err) : status;
}
