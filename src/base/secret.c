#include "base/secret.h"

#include <string.h>

/* What follows `key` and one of `signs`, or NULL. */
static const char *value_of(const char *text, const char *key, const char *signs) {
    for (const char *at = strcasestr(text, key); at; at = strcasestr(at + 1, key)) {
        const char *sign = at + strlen(key);
        sign += strspn(sign, " \t\"'");
        if (*sign && strchr(signs, *sign))
            return sign + 1;
    }
    return NULL;
}

/* People leave '/', '?' and blanks in a password unescaped, so any later '@' may end one. */
static const char *in_uri(const char *text) {
    for (const char *at = strstr(text, "://"); at; at = strstr(at + 1, "://")) {
        const char *colon = at + 3 + strcspn(at + 3, ":/ ");
        if (*colon == ':' && strchr(colon, '@'))
            return colon + 1;
    }
    return NULL;
}

const char *rl_password_in(const char *text) {
    const char *named = value_of(text, "password", "=");
    const char *placed = in_uri(text);
    return !named || (placed && placed < named) ? placed : named;
}

bool rl_line_is_secret(const char *line) {
    static const char *const keys[] = {"password", "passwd", "pass", "pwd", "server"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (value_of(line, keys[i], "=:"))
            return true;
    return in_uri(line) || strstr(line, "postgresql://") || strstr(line, "postgres://");
}
