#include "base/json_object.h"

#include "base/quoted.h"
#include "base/utf8.h"

#include <string.h>

enum { MAX_DEPTH = 100 };

static bool take(rl_scanner *s, char c) {
    rl_scan_while(s, rl_is_blank);
    return rl_scan_take(s, c);
}

static bool scan_key(rl_slice *out, rl_scanner *s) {
    rl_scan_while(s, rl_is_blank);
    return rl_scan_peek(s) == '"' && rl_scan_quoted(out, s) && take(s, ':');
}

static bool is_in_number(char c) {
    return rl_is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '-' || c == '+';
}

static bool scan_scalar(rl_scanner *s) {
    rl_scan_take(s, '-');
    if (rl_is_digit(rl_scan_peek(s)))
        return rl_scan_while(s, is_in_number).length > 0;
    rl_slice word = rl_scan_while(s, rl_is_letter);
    return rl_is_word(word, "null") || rl_is_word(word, "true") || rl_is_word(word, "false") ||
           rl_is_word(word, "nan") || rl_is_word(word, "infinity");
}

static bool scan_value(rl_scanner *s, int depth) {
    rl_slice body;
    rl_scan_while(s, rl_is_blank);
    if (rl_scan_peek(s) == '"')
        return rl_scan_quoted(&body, s);
    bool is_object = rl_scan_take(s, '{');
    if (!is_object && !rl_scan_take(s, '['))
        return scan_scalar(s);
    char close = is_object ? '}' : ']';
    if (take(s, close))
        return true;
    do {
        if (depth == MAX_DEPTH || (is_object && !scan_key(&body, s)) || !scan_value(s, depth + 1))
            return false;
    } while (take(s, ','));
    return take(s, close);
}

/* A decoded string is no longer than its source, so it goes at the same offset in `scratch`. */
static rl_slice decode(rl_slice body, rl_slice text, char *scratch) {
    if (!memchr(body.data, '\\', body.length))
        return body;
    char *out = scratch + (body.data - text.data);
    return (rl_slice){out, rl_unescape(out, body)};
}

static rl_status malformed(const rl_scanner *s, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    if (rl_scan_done(s))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line ends inside a JSON object");
    return rl_fail(err, RL_ERR_INPUT, NULL, "malformed JSON at '%s'",
                   rl_excerpt(shown, rl_scan_rest(s)));
}

rl_status rl_json_object_visit(rl_slice text, char *scratch, rl_json_visitor *visit, void *context,
                               rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    rl_scanner s = rl_scanner_of(text);
    if (!take(&s, '{'))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is not a JSON object",
                       rl_excerpt(shown, text));
    for (bool is_first = true; !take(&s, '}'); is_first = false) {
        rl_slice key;
        if ((!is_first && !take(&s, ',')) || !scan_key(&key, &s))
            return malformed(&s, err);
        rl_scan_while(&s, rl_is_blank);
        const char *start = s.at;
        if (!scan_value(&s, 0))
            return malformed(&s, err);
        rl_slice cell = rl_scan_since(&s, start);
        if (*start == '"')
            cell = decode((rl_slice){start + 1, cell.length - 2}, text, scratch);
        else if (rl_is_word(cell, "null"))
            cell.length = 0;
        if (!visit(context, decode(key, text, scratch), cell))
            return rl_fail(err, RL_ERR_INPUT, NULL, "the object has the key '%s' twice",
                           rl_excerpt(shown, key));
    }
    rl_scan_while(&s, rl_is_blank);
    if (!rl_scan_done(&s))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' follows the line's JSON object",
                       rl_excerpt(shown, rl_scan_rest(&s)));
    return RL_OK;
}

typedef struct picker {
    rl_slice *cells;
    const rl_slice *keys;
    size_t count;
} picker;

static bool pick(void *context, rl_slice key, rl_slice cell) {
    const picker *p = context;
    for (size_t i = 0; i < p->count; i++)
        if (p->keys[i].length == key.length && memcmp(p->keys[i].data, key.data, key.length) == 0) {
            bool is_new = !p->cells[i].data;
            p->cells[i] = cell;
            return is_new;
        }
    return true;
}

rl_status rl_json_object_pick(rl_slice *out, rl_slice text, char *scratch, const rl_slice *keys,
                              size_t count, rl_error *err) {
    for (size_t i = 0; i < count; i++)
        out[i] = (rl_slice){0};
    return rl_json_object_visit(text, scratch, pick, &(picker){out, keys, count}, err);
}
