#include "format/readers/sacct/json_walk.h"

#include "base/ascii.h"
#include "base/utf8.h"

#include <string.h>

static void fail(rl_json_walk *w, const char *cause, const char *detail) {
    if (w->status != RL_OK)
        return;
    rl_location where = rl_stream_location(w->stream, w->line);
    w->status = rl_fail(w->err, RL_ERR_INPUT, &where, "%s%s", cause, detail);
}

static void unexpected(rl_json_walk *w) {
    char shown[RL_EXCERPT_SIZE];
    rl_slice rest = rl_stream_window(w->stream);
    if (rest.length)
        fail(w, "malformed JSON at ", rl_excerpt(shown, rl_slice_cut(&rest, '\n')));
    else
        fail(w, "the file ends before its JSON does", "");
}

/* False if there is no more. */
static bool extend(rl_json_walk *w) {
    if (w->status != RL_OK || rl_stream_is_complete(w->stream))
        return false;
    w->status = rl_stream_extend(w->stream, w->err);
    rl_location where = rl_stream_location(w->stream, w->line);
    if (w->status != RL_OK)
        rl_error_locate(w->err, &where);
    return w->status == RL_OK;
}

static void consume(rl_json_walk *w, size_t length) {
    rl_stream_consume(w->stream, length);
    w->bytes += length;
}

char rl_json_walk_peek(rl_json_walk *w) {
    do {
        rl_slice window = rl_stream_window(w->stream);
        size_t at = 0;
        for (; at < window.length && rl_is_blank(window.data[at]); at++)
            w->line += window.data[at] == '\n';
        consume(w, at);
        if (at < window.length && w->status == RL_OK)
            return window.data[at];
    } while (extend(w));
    return '\0';
}

static bool take(rl_json_walk *w, char c) {
    bool is_next = rl_json_walk_peek(w) == c;
    consume(w, is_next);
    return is_next;
}

static bool expect(rl_json_walk *w, char c) {
    if (!take(w, c))
        unexpected(w);
    return w->status == RL_OK;
}

/* How far a search for the end of a value has got. */
typedef struct extent {
    size_t length, depth;
    int64_t lines;
    bool is_quoted, is_escaped;
} extent;

/* Whether the value ends in `window`. */
static bool measure(extent *out, rl_slice window) {
    extent e = *out;
    bool is_done = false;
    for (; !is_done && e.length < window.length; e.length++) {
        char c = window.data[e.length];
        if (e.is_quoted) {
            e.is_quoted = e.is_escaped || c != '"';
            e.is_escaped = !e.is_escaped && c == '\\';
            is_done = !e.is_quoted && !e.depth;
        } else if (c == '"') {
            e.is_quoted = true;
        } else if (c == '{' || c == '[') {
            e.depth++;
        } else if (e.depth) {
            e.lines += c == '\n';
            is_done = (c == '}' || c == ']') && !--e.depth;
        } else if (c == ',' || c == '}' || c == ']' || rl_is_blank(c)) {
            is_done = true;
            break;
        }
    }
    *out = e;
    return is_done;
}

/* Passes a value, whose text lasts until the next call. Empty after a failure. */
static rl_slice pass(rl_json_walk *w) {
    extent e = {0};
    bool is_done = false;
    if (rl_json_walk_peek(w)) {
        do
            is_done = measure(&e, rl_stream_window(w->stream));
        while (!is_done && e.length <= RL_MAX_RECORD_BYTES && extend(w));
    }
    rl_slice text = {rl_stream_window(w->stream).data, e.length};
    if (e.length > RL_MAX_RECORD_BYTES)
        fail(w, "a JSON value is longer than 2 MB", "");
    consume(w, e.length);
    w->line += e.lines;
    if (!is_done || !e.length)
        unexpected(w);
    return w->status == RL_OK ? text : (rl_slice){0};
}

static bool enter(rl_json_walk *w, bool is_first, char open, char close) {
    if (is_first)
        return expect(w, open) && !take(w, close);
    return !take(w, close) && expect(w, ',');
}

bool rl_json_walk_item(rl_json_walk *w, bool is_first) {
    return enter(w, is_first, '[', ']');
}

bool rl_json_walk_member(rl_json_walk *w, bool is_first) {
    if (!enter(w, is_first, '{', '}'))
        return false;
    if (rl_json_walk_peek(w) != '"')
        unexpected(w);
    rl_slice quoted = pass(w);
    if (!quoted.length)
        return false;
    size_t length = quoted.length - 2 < sizeof w->key ? quoted.length - 2 : sizeof w->key - 1;
    memcpy(w->key, quoted.data + 1, length);
    w->key[length] = '\0';
    return expect(w, ':');
}

json_t *rl_json_walk_load(rl_json_walk *w) {
    rl_json_walk_peek(w);
    int64_t first_line = w->line;
    rl_slice text = pass(w);
    if (!text.length)
        return NULL;
    /* Slurm's marks for "no value" do not fit a signed integer. */
    json_error_t error;
    json_t *value =
        json_loadb(text.data, text.length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
    if (!value) {
        char shown[RL_EXCERPT_SIZE];
        w->line = first_line + (error.line > 0 ? error.line - 1 : 0);
        fail(w, "malformed JSON: ", rl_excerpt(shown, rl_slice_of(error.text)));
    }
    return value;
}

void rl_json_walk_skip(rl_json_walk *w) {
    pass(w);
}
