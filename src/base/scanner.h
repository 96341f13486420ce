/* A position in text, for hand-written parsers. Inline, since they run on every cell. */
#ifndef RL_BASE_SCANNER_H
#define RL_BASE_SCANNER_H

#include "base/ascii.h"

typedef struct rl_scanner {
    const char *at, *end;
} rl_scanner;

static inline rl_scanner rl_scanner_of(rl_slice text) {
    return (rl_scanner){text.data, text.length ? text.data + text.length : text.data};
}

static inline bool rl_scan_done(const rl_scanner *s) {
    return s->at == s->end;
}

/* The next character, or NUL at the end. */
static inline char rl_scan_peek(const rl_scanner *s) {
    if (rl_scan_done(s))
        return '\0';
    return *s->at;
}

/* Steps over `c` if it is next. */
static inline bool rl_scan_take(rl_scanner *s, char c) {
    if (rl_scan_done(s) || *s->at != c)
        return false;
    s->at++;
    return true;
}

/* What has been stepped over since `start`. */
static inline rl_slice rl_scan_since(const rl_scanner *s, const char *start) {
    return (rl_slice){start, (size_t)(s->at - start)};
}

static inline rl_slice rl_scan_rest(const rl_scanner *s) {
    return (rl_slice){s->at, (size_t)(s->end - s->at)};
}

/* Steps over the characters of one class and returns them. */
static inline rl_slice rl_scan_while(rl_scanner *s, bool (*belongs)(char)) {
    const char *start = s->at;
    while (!rl_scan_done(s) && belongs(*s->at))
        s->at++;
    return rl_scan_since(s, start);
}

/* Whether `text` is one or more digits and nothing else. */
static inline bool rl_is_digits(rl_slice text) {
    rl_scanner s = rl_scanner_of(text);
    return rl_scan_while(&s, rl_is_digit).length && rl_scan_done(&s);
}

/* Steps over an optional sign and says whether it was a minus. */
static inline bool rl_scan_minus(rl_scanner *s) {
    return !rl_scan_take(s, '+') && rl_scan_take(s, '-');
}

/* Reads a number of exactly `width` digits, or stays put. */
static inline bool rl_scan_fixed(int *out, rl_scanner *s, int width) {
    if (s->end - s->at < width)
        return false;
    int number = 0;
    for (int i = 0; i < width; i++) {
        if (!rl_is_digit(s->at[i]))
            return false;
        number = number * 10 + (s->at[i] - '0');
    }
    s->at += width;
    *out = number;
    return true;
}

#endif
