#include "format/readers/sacct/json_walk.h"

#include "base/utf8.h"

#include <string.h>

/* A scan that stops this near the window's end may have met a word or an escape that is not all
 * there yet. */
enum { LONGEST_WORD = sizeof "-Infinity" };

rl_json_walk rl_json_walk_of(rl_stream *stream, rl_error *err) {
    return (rl_json_walk){stream, err, rl_scanner_of(rl_stream_window(stream)), .line = 1};
}

static void fail(rl_json_walk *w, const char *cause, const char *detail) {
    if (w->status != RL_OK)
        return;
    rl_location where = rl_stream_location(w->stream, w->line);
    w->status = rl_fail(w->err, RL_ERR_INPUT, &where, "%s%s", cause, detail);
}

static void unexpected(rl_json_walk *w) {
    char shown[RL_EXCERPT_SIZE];
    rl_slice rest = rl_scan_rest(&w->rest);
    if (!rest.length)
        fail(w, "the file ends before its JSON does", "");
    else if (*rest.data == '\n' || *rest.data == '\r')
        fail(w, "malformed JSON at the end of the line", "");
    else
        fail(w, "malformed JSON at ", rl_excerpt(shown, rl_slice_cut(&rest, '\n')));
}

/* False if there is no more. */
static bool extend(rl_json_walk *w) {
    if (w->status != RL_OK || rl_stream_is_complete(w->stream))
        return false;
    rl_stream_consume(w->stream, (size_t)(w->rest.at - rl_stream_window(w->stream).data));
    w->status = rl_stream_extend(w->stream, w->err);
    w->rest = rl_scanner_of(rl_stream_window(w->stream));
    rl_location where = rl_stream_location(w->stream, w->line);
    if (w->status != RL_OK)
        rl_error_locate(w->err, &where);
    return w->status == RL_OK;
}

static void advance(rl_json_walk *w, rl_json_extent e) {
    w->rest.at += e.length;
    w->line += e.line_ends;
}

static void pass_blanks(rl_json_walk *w) {
    do
        advance(w, rl_json_blanks(rl_scan_rest(&w->rest)));
    while (rl_scan_done(&w->rest) && extend(w));
}

static inline bool has_more(rl_json_walk *w) {
    if (rl_scan_done(&w->rest) || rl_is_blank(*w->rest.at))
        pass_blanks(w);
    return w->status == RL_OK && !rl_scan_done(&w->rest);
}

bool rl_json_walk_has_more(rl_json_walk *w) {
    return has_more(w);
}

char rl_json_walk_peek(rl_json_walk *w) {
    if (!has_more(w))
        return '\0';
    return *w->rest.at;
}

static bool take(rl_json_walk *w, char c) {
    return has_more(w) && rl_scan_take(&w->rest, c);
}

static bool expect(rl_json_walk *w, char c) {
    if (!take(w, c))
        unexpected(w);
    return w->status == RL_OK;
}

/* Scans afresh for as long as the window is too short. */
static rl_json_extent measure(rl_json_walk *w, rl_json_tree *tree) {
    for (size_t kept = tree ? tree->count : 0;;) {
        rl_slice text = rl_scan_rest(&w->rest);
        rl_json_extent e = tree ? rl_json_tree_add(tree, w->key, text) : rl_json_scan(text);
        if (e.length + LONGEST_WORD < text.length || e.length > RL_MAX_RECORD_BYTES || !extend(w))
            return e;
        if (tree)
            rl_json_tree_cut(tree, kept);
    }
}

/* The text lasts until the walk goes on. */
static rl_slice pass(rl_json_walk *w, rl_json_tree *tree) {
    rl_json_extent e = {.fault = RL_JSON_MALFORMED};
    if (has_more(w))
        e = measure(w, tree);
    if (e.length > RL_MAX_RECORD_BYTES)
        fail(w, "a JSON value is longer than 2 MB", "");
    if (w->status != RL_OK)
        return (rl_slice){0};
    rl_slice text = {w->rest.at, e.length};
    advance(w, e);
    w->bytes += e.length;
    if (e.fault == RL_JSON_NO_MEMORY)
        w->status = rl_fail(w->err, RL_ERR_SYSTEM, NULL, "out of memory");
    else if (e.fault == RL_JSON_TOO_DEEP)
        fail(w, "a JSON value is nested more than 100 levels deep", "");
    else if (e.fault)
        unexpected(w);
    return text;
}

void rl_json_walk_pass(rl_json_walk *w, rl_json_tree *tree) {
    pass(w, tree);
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
    rl_slice quoted = pass(w, NULL);
    if (w->status != RL_OK || quoted.length < 2)
        return false;
    size_t length = quoted.length - 2 < sizeof w->key_text ? quoted.length - 2 : sizeof w->key_text;
    w->key = (rl_slice){memcpy(w->key_text, quoted.data + 1, length), length};
    return expect(w, ':');
}
