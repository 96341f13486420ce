#include "format/json_tree.h"

#include "base/digits.h"
#include "base/number.h"
#include "base/quoted.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each scan_ function takes a position, and gives the one after what it passed, or NULL at a fault.
 * Kept in the struct, the position would be stored at every byte. */
typedef struct scan {
    const char *end, *stop;
    int64_t line_ends;
    rl_json_fault fault;
    rl_json_tree *tree; /* or NULL */
} scan;

static const char *stop_at(scan *s, const char *at, rl_json_fault fault) {
    s->stop = at;
    s->fault = fault;
    return NULL;
}

/* Eight bytes at a time, since indentation and keys are nearly all of the text. */

/* Marks the first byte that is below `limit`, and perhaps some after that. */
static inline uint64_t marks_below(uint64_t word, unsigned limit) {
    return (word - RL_EVERY_BYTE(limit)) & ~word & RL_EVERY_BYTE(0x80);
}

static inline const char *after_spaces(const char *at, const char *end) {
    for (; end - at >= 8; at += 8) {
        uint64_t others = rl_word_at(at) ^ RL_EVERY_BYTE(' ');
        if (others)
            return at + __builtin_ctzll(others) / 8;
    }
    return at;
}

/* The first quote, backslash or control character, or else `end`. */
static inline const char *after_plain_text(const char *at, const char *end) {
    for (; end - at >= 8; at += 8) {
        uint64_t word = rl_word_at(at);
        uint64_t marks = marks_below(word ^ RL_EVERY_BYTE('"'), 1) |
                         marks_below(word ^ RL_EVERY_BYTE('\\'), 1) | marks_below(word, ' ');
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
    }
    while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    return at;
}

/* Tokens */

static inline bool is_at(const scan *s, const char *at, char c) {
    return at < s->end && *at == c;
}

static inline const char *scan_blanks(scan *s, const char *at) {
    while (at < s->end && (unsigned char)*at <= ' ') {
        if (*at == '\n') {
            s->line_ends++;
            at = after_spaces(at + 1, s->end);
        } else if (rl_is_blank(*at)) {
            at++;
        } else {
            break;
        }
    }
    return at;
}

/* Of what follows a backslash. 0 if it is no escape. */
static size_t escape_length(const char *at, const char *end) {
    if (at < end && *at && strchr("\"\\/bfnrt", *at))
        return 1;
    bool is_code = end - at > 4 && *at == 'u';
    for (int i = 1; is_code && i <= 4; i++)
        is_code = isxdigit((unsigned char)at[i]);
    return is_code ? 5 : 0;
}

static const char *scan_escapes(scan *s, const char *at) {
    for (size_t length; is_at(s, at, '\\') && (length = escape_length(at + 1, s->end));)
        at = after_plain_text(at + 1 + length, s->end);
    return is_at(s, at, '"') ? at + 1 : stop_at(s, at, RL_JSON_MALFORMED);
}

static inline const char *scan_string(scan *s, const char *quote) {
    const char *at = after_plain_text(quote + 1, s->end);
    return is_at(s, at, '"') ? at + 1 : scan_escapes(s, at);
}

static inline const char *scan_digits(scan *s, const char *start) {
    const char *at = start;
    while (at < s->end && rl_is_digit(*at))
        at++;
    return at > start ? at : stop_at(s, at, RL_JSON_MALFORMED);
}

static inline const char *scan_number(scan *s, const char *at) {
    at = *at == '0' ? at + 1 : scan_digits(s, at);
    if (at && is_at(s, at, '.'))
        at = scan_digits(s, at + 1);
    if (at && (is_at(s, at, 'e') || is_at(s, at, 'E')))
        at = scan_digits(s, at + 1 + (is_at(s, at + 1, '+') || is_at(s, at + 1, '-')));
    return at;
}

static inline const char *after(const scan *s, const char *at, const char *word) {
    size_t length = strlen(word);
    return (size_t)(s->end - at) >= length && memcmp(at, word, length) == 0 ? at + length : NULL;
}

static inline const char *scan_word(scan *s, const char *at) {
    const char *magnitude = at + is_at(s, at, '-');
    if (magnitude < s->end && rl_is_digit(*magnitude))
        return scan_number(s, magnitude);
    const char *end = after(s, at, "false");
    end = end ? end : after(s, at, "true");
    end = end ? end : after(s, at, "null");
    end = end ? end : after(s, at, "NaN");
    end = end ? end : after(s, magnitude, "Infinity");
    return end ? end : stop_at(s, at, RL_JSON_MALFORMED);
}

/* Values */

static bool grow(rl_json_tree *tree) {
    size_t capacity = 2 * tree->capacity + 64;
    rl_json_node *nodes = realloc(tree->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    tree->nodes = nodes;
    tree->capacity = capacity;
    return true;
}

static inline bool push(rl_json_tree *tree, rl_json_node node) {
    if (tree->count == tree->capacity && !grow(tree))
        return false;
    tree->nodes[tree->count++] = node;
    return true;
}

static const char *scan_container(scan *s, const char *at, int depth);

__attribute__((always_inline)) static inline const char *scan_value(scan *s, const char *at,
                                                                    int depth) {
    if (is_at(s, at, '"'))
        return scan_string(s, at);
    return is_at(s, at, '{') || is_at(s, at, '[') ? scan_container(s, at, depth) : scan_word(s, at);
}

static const char *scan_node(scan *s, const char *start, rl_slice key, int depth) {
    rl_json_tree *tree = s->tree;
    size_t position = tree->count;
    if (!push(tree, (rl_json_node){.key = key}))
        return stop_at(s, start, RL_JSON_NO_MEMORY);
    const char *end = scan_value(s, start, depth);
    if (!end)
        return NULL;
    rl_json_node *node = &tree->nodes[position];
    node->size = (uint32_t)(tree->count - position);
    node->kind = *start == '"'   ? RL_JSON_STRING
                 : *start == '{' ? RL_JSON_OBJECT
                 : *start == '[' ? RL_JSON_ARRAY
                                 : RL_JSON_WORD;
    node->text = (rl_slice){start, (size_t)(end - start)};
    return end;
}

static inline const char *scan_key(rl_slice *out, scan *s, const char *quote) {
    if (!is_at(s, quote, '"'))
        return stop_at(s, quote, RL_JSON_MALFORMED);
    const char *at = scan_string(s, quote);
    if (!at)
        return NULL;
    *out = (rl_slice){quote + 1, (size_t)(at - quote) - 2};
    at = scan_blanks(s, at);
    return is_at(s, at, ':') ? scan_blanks(s, at + 1) : stop_at(s, at, RL_JSON_MALFORMED);
}

static const char *scan_container(scan *s, const char *at, int depth) {
    if (depth == RL_JSON_MAX_DEPTH)
        return stop_at(s, at, RL_JSON_TOO_DEEP);
    char close = *at == '{' ? '}' : ']';
    at = scan_blanks(s, at + 1);
    if (is_at(s, at, close))
        return at + 1;
    for (;;) {
        rl_slice key = {at, 0};
        if (close == '}')
            at = scan_key(&key, s, at);
        if (at)
            at = s->tree ? scan_node(s, at, key, depth + 1) : scan_value(s, at, depth + 1);
        if (!at)
            return NULL;
        at = scan_blanks(s, at);
        if (!is_at(s, at, ','))
            return is_at(s, at, close) ? at + 1 : stop_at(s, at, RL_JSON_MALFORMED);
        at = scan_blanks(s, at + 1);
    }
}

static rl_json_extent extent_of(const scan *s, rl_slice text, const char *end) {
    return (rl_json_extent){(size_t)((end ? end : s->stop) - text.data), s->line_ends, s->fault};
}

rl_json_extent rl_json_blanks(rl_slice text) {
    scan s = {.end = text.data + text.length};
    return extent_of(&s, text, scan_blanks(&s, text.data));
}

rl_json_extent rl_json_scan(rl_slice text) {
    scan s = {.end = text.data + text.length};
    return extent_of(&s, text, scan_value(&s, text.data, 0));
}

/* The tree */

/* A string with NUL or half a surrogate pair in it is no text, and keeps its escapes. */
static rl_slice decode(rl_arena *arena, rl_slice quoted) {
    rl_slice body = {quoted.data + 1, quoted.length - 2};
    rl_scanner s = rl_scanner_of(quoted);
    if (!memchr(body.data, '\\', body.length) || !rl_scan_quoted(&body, &s))
        return body;
    char *text = rl_arena_alloc(arena, body.length, 1);
    return (rl_slice){text, rl_unescape(text, body)};
}

/* Points the nodes from `first` on, which are those of one value, to a copy of its text. */
static void adopt(rl_json_tree *tree, size_t first) {
    rl_slice text = tree->nodes[first].text;
    const char *copy = rl_copy(&tree->texts, text);
    for (rl_json_node *node = tree->nodes + first; node < tree->nodes + tree->count; node++) {
        node->key.data = copy + (node->key.data - text.data);
        node->text.data = copy + (node->text.data - text.data);
        if (node->kind == RL_JSON_STRING)
            node->text = decode(&tree->texts, node->text);
    }
}

rl_json_extent rl_json_tree_add(rl_json_tree *tree, rl_slice key, rl_slice text) {
    if (!tree->count && !push(tree, (rl_json_node){.kind = RL_JSON_OBJECT}))
        return (rl_json_extent){.fault = RL_JSON_NO_MEMORY};
    size_t first = tree->count;
    scan s = {.end = text.data + text.length, .tree = tree};
    const char *end = scan_node(&s, text.data, (rl_slice){text.data, 0}, 0);
    if (end) {
        adopt(tree, first);
        tree->nodes[first].key = (rl_slice){rl_copy(&tree->texts, key), key.length};
    }
    rl_json_tree_cut(tree, end ? tree->count : first);
    return extent_of(&s, text, end);
}

bool rl_json_tree_push(rl_json_tree *tree, rl_json_node node) {
    return push(tree, node);
}

void rl_json_tree_cut(rl_json_tree *tree, size_t count) {
    tree->count = count;
    if (count)
        tree->nodes[0].size = (uint32_t)count;
}

void rl_json_tree_clear(rl_json_tree *tree) {
    tree->count = 0;
    rl_arena_clear(&tree->texts);
}

void rl_json_tree_release(rl_json_tree *tree) {
    rl_arena_release(&tree->texts);
    free(tree->nodes);
    *tree = (rl_json_tree){0};
}

static const rl_json_node *member(const rl_json_node *object, const char *key, size_t length) {
    RL_EACH_NODE (child, object->kind == RL_JSON_OBJECT ? object : NULL)
        if (child->key.length == length && *child->key.data == *key &&
            memcmp(child->key.data, key, length) == 0)
            return child;
    return NULL;
}

const rl_json_node *rl_json_at(const rl_json_node *node, const char *path) {
    while (node) {
        const char *end = strchrnul(path, '.');
        node = member(node, path, (size_t)(end - path));
        if (!*end)
            break;
        path = end + 1;
    }
    return node;
}

bool rl_json_integer(int64_t *out, const rl_json_node *node) {
    if (!node || node->kind != RL_JSON_WORD)
        return false;
    rl_slice digits = node->text;
    rl_slice_strip_start(&digits, "-");
    return rl_is_digits(digits) && rl_number_scaled(out, node->text, 0);
}
