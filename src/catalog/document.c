#include "catalog/document.h"

#include "base/ascii.h"
#include "format/reader.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { DEEPEST_NESTING = 32, MOST_NODES = 5000000, MOST_ANCHORS = 10000 };

bool rl_reject(const rl_reader *reader, rl_location where, const char *format, ...) {
    va_list args;
    va_start(args, format);
    rl_error_set(reader->err, RL_ERR_INPUT, &where, "%s", rl_vformat(reader->arena, format, args));
    va_end(args);
    return false;
}

typedef struct loader {
    const rl_reader *reader;
    const char *file;
    yaml_parser_t parser;
    yaml_event_t event;
    RL_ARRAY(rl_entry) anchors;
} loader;

static rl_location place(const loader *l, yaml_mark_t mark) {
    return (rl_location){l->file, (int)mark.line + 1, (int)mark.column + 1};
}

static bool advance(loader *l) {
    yaml_event_delete(&l->event);
    if (yaml_parser_parse(&l->parser, &l->event))
        return true;
    bool placed = l->parser.error != YAML_READER_ERROR;
    rl_reject(l->reader, placed ? place(l, l->parser.problem_mark) : (rl_location){.file = l->file},
              "not valid YAML: %s", l->parser.problem ? l->parser.problem : "out of memory");
    if (l->parser.context)
        rl_error_hint(l->reader->err,
                      "%s from line %zu; text that holds {, [, * or ': ' may need quotes",
                      l->parser.context, l->parser.context_mark.line + 1);
    return false;
}

static const char *keep(const loader *l, const yaml_char_t *text) {
    return text ? rl_copy(l->reader->arena, rl_slice_of((const char *)text)) : NULL;
}

static int by_key(const void *a, const void *b) {
    const rl_entry *left = a;
    const rl_entry *right = b;
    int order = strcmp(left->key, right->key);
    return order ? order : left->where.line - right->where.line;
}

static bool check_unique(const loader *l, const rl_node *map) {
    size_t count = map->entries.count;
    if (count < 2)
        return true;
    rl_entry *sorted = RL_NEW_ARRAY(l->reader->arena, rl_entry, count);
    memcpy(sorted, map->entries.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_key);
    for (size_t i = 1; i < count; i++)
        if (rl_equal(sorted[i].key, sorted[i - 1].key))
            return rl_reject(l->reader, sorted[i].where, "'%s' is already given on line %d",
                             sorted[i].key, sorted[i - 1].where.line);
    return true;
}

static const rl_node *load_node(loader *l, int depth);

static bool load_entries(loader *l, rl_node *node, int depth) {
    if (depth == DEEPEST_NESTING)
        return rl_reject(l->reader, node->where, "nested more than %d deep", DEEPEST_NESTING);
    while (advance(l)) {
        if (l->event.type == YAML_MAPPING_END_EVENT || l->event.type == YAML_SEQUENCE_END_EVENT)
            return node->kind == RL_NODE_LIST || check_unique(l, node);
        rl_entry entry = {.where = place(l, l->event.start_mark)};
        if (node->kind == RL_NODE_MAP) {
            if (l->event.type != YAML_SCALAR_EVENT)
                return rl_reject(l->reader, entry.where, "a key must be plain text");
            entry.key = keep(l, l->event.data.scalar.value);
            if (!advance(l))
                return false;
        }
        entry.value = load_node(l, depth + 1);
        if (!entry.value)
            return false;
        node->weight += entry.value->weight;
        if (node->weight > MOST_NODES)
            return rl_reject(l->reader, entry.where, "more than %d values", MOST_NODES);
        RL_PUSH(l->reader->arena, &node->entries, entry);
    }
    return false;
}

static const rl_node *load_alias(const loader *l) {
    const char *name = (const char *)l->event.data.alias.anchor;
    for (size_t i = l->anchors.count; i-- > 0;)
        if (rl_equal(l->anchors.items[i].key, name))
            return l->anchors.items[i].value;
    rl_reject(l->reader, place(l, l->event.start_mark), "no anchor is named '%s'", name);
    rl_error_hint(l->reader->err, "text that starts with * needs quotes");
    return NULL;
}

/* The current event starts the node, and afterwards ends it. */
static const rl_node *load_node(loader *l, int depth) {
    if (l->event.type == YAML_ALIAS_EVENT)
        return load_alias(l);
    rl_node *node = RL_NEW(l->reader->arena, rl_node);
    *node = (rl_node){.where = place(l, l->event.start_mark), .weight = 1};
    const char *anchor = NULL;
    if (l->event.type == YAML_SCALAR_EVENT) {
        anchor = keep(l, l->event.data.scalar.anchor);
        node->text = keep(l, l->event.data.scalar.value);
        node->kind = node->text[0] ? RL_NODE_TEXT : RL_NODE_EMPTY;
    } else {
        bool is_map = l->event.type == YAML_MAPPING_START_EVENT;
        anchor = keep(l, is_map ? l->event.data.mapping_start.anchor
                                : l->event.data.sequence_start.anchor);
        node->kind = is_map ? RL_NODE_MAP : RL_NODE_LIST;
        if (!load_entries(l, node, depth))
            return NULL;
    }
    if (anchor && l->anchors.count == MOST_ANCHORS) {
        rl_reject(l->reader, node->where, "more than %d anchors", MOST_ANCHORS);
        return NULL;
    }
    if (anchor)
        RL_PUSH(l->reader->arena, &l->anchors, (rl_entry){.key = anchor, .value = node});
    return node;
}

static bool skip(loader *l, int events) {
    while (events-- > 0)
        if (!advance(l))
            return false;
    return true;
}

static const rl_node *load_document(loader *l) {
    if (!skip(l, 2)) /* the starts of the stream and the document */
        return NULL;
    if (l->event.type == YAML_STREAM_END_EVENT) {
        rl_reject(l->reader, (rl_location){l->file, 1, 1}, "the file is empty");
        return NULL;
    }
    const rl_node *root = advance(l) ? load_node(l, 0) : NULL;
    if (!root || !skip(l, 2))
        return NULL;
    if (l->event.type == YAML_STREAM_END_EVENT)
        return root;
    rl_reject(l->reader, place(l, l->event.start_mark), "the file must be one YAML document");
    return NULL;
}

const rl_node *rl_document_parse(const rl_reader *reader, rl_slice yaml, const char *file) {
    loader l = {.reader = reader, .file = file};
    if (!yaml_parser_initialize(&l.parser)) {
        rl_error_set(reader->err, RL_ERR_SYSTEM, NULL, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&l.parser, (const unsigned char *)yaml.data, yaml.length);
    const rl_node *root = load_document(&l);
    yaml_event_delete(&l.event);
    yaml_parser_delete(&l.parser);
    return root;
}

static void hint_choices(const rl_reader *reader, const char *word, rl_strings choices) {
    if (!rl_hint_nearest(reader->err, word, choices))
        rl_error_hint(reader->err, "use %s", rl_join_words(reader->arena, choices, "or"));
}

bool rl_read_map(const rl_reader *reader, const rl_node *node, const char *what,
                 const char *const *keys) {
    if (node->kind != RL_NODE_MAP && node->kind != RL_NODE_EMPTY)
        return rl_reject(reader, node->where, "%s must be a map of 'key: value'", what);
    rl_strings known = {(const char **)keys, 0};
    while (keys && keys[known.count])
        known.count++;
    RL_EACH (entry, node->entries)
        if (keys && !rl_strings_has(known, entry->key)) {
            rl_reject(reader, entry->where, "unknown key '%s' in %s", entry->key, what);
            hint_choices(reader, entry->key, known);
            return false;
        }
    return true;
}

const rl_entry *rl_node_get(const rl_node *map, const char *key) {
    RL_EACH (entry, map->entries)
        if (rl_equal(entry->key, key))
            return entry;
    return NULL;
}

bool rl_node_is_null(const rl_node *node) {
    return node->kind == RL_NODE_EMPTY || rl_equal(node->text, "null") || rl_equal(node->text, "~");
}

bool rl_read_text(const char **out, const rl_reader *reader, const rl_entry *entry) {
    if (!entry)
        return true;
    if (entry->value->kind == RL_NODE_TEXT) {
        *out = entry->value->text;
        return true;
    }
    if (!entry->key)
        return rl_reject(reader, entry->where, "each item of this list must be one piece of text");
    return rl_reject(reader, entry->where, "'%s' needs one piece of text", entry->key);
}

bool rl_read_flag(bool *out, const rl_reader *reader, const rl_entry *entry) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    const char *text = NULL;
    if (!entry || !rl_read_text(&text, reader, entry))
        return !entry;
    for (size_t i = 0; i < RL_COUNT_OF(words); i++)
        if (rl_is_word(rl_slice_of(text), words[i])) {
            *out = i % 2;
            return true;
        }
    return rl_reject(reader, entry->value->where, "'%s' is true or false, not '%s'", entry->key,
                     text);
}

bool rl_read_texts(rl_strings *out, const rl_reader *reader, const rl_entry *entry) {
    if (!entry)
        return true;
    bool is_list = entry->value->kind == RL_NODE_LIST;
    const rl_entry *items = is_list ? entry->value->entries.items : entry;
    for (size_t i = 0; i < (is_list ? entry->value->entries.count : 1); i++) {
        const char *text = NULL;
        if (!rl_read_text(&text, reader, &items[i]))
            return false;
        RL_PUSH(reader->arena, out, text);
    }
    return true;
}

rl_location rl_text_location(const rl_entry *entry, size_t index) {
    const rl_node *node = entry->value;
    return node->kind == RL_NODE_LIST ? node->entries.items[index].where : node->where;
}

bool rl_read_choice(int *out, const rl_reader *reader, const rl_entry *entry,
                    const char *const *choices, int count) {
    const char *text = NULL;
    if (!entry || !rl_read_text(&text, reader, entry))
        return !entry;
    rl_strings known = {0};
    for (int i = 0; i < count; i++) {
        if (rl_equal(choices[i], text)) {
            *out = i;
            return true;
        }
        if (choices[i])
            RL_PUSH(reader->arena, &known, choices[i]);
    }
    rl_reject(reader, entry->value->where, "'%s' cannot be '%s'", entry->key, text);
    hint_choices(reader, text, known);
    return false;
}

const char *rl_node_yaml(rl_arena *arena, const rl_node *node) {
    if (node->kind == RL_NODE_EMPTY || node->kind == RL_NODE_TEXT)
        return node->text ? rl_meaning_text(arena, rl_slice_of(node->text)) : "";
    rl_strings parts = {0};
    RL_EACH (entry, node->entries) {
        const char *value = rl_node_yaml(arena, entry->value);
        RL_PUSH(arena, &parts,
                entry->key ? rl_format(arena, "%s: %s",
                                       rl_meaning_text(arena, rl_slice_of(entry->key)), value)
                           : value);
    }
    return rl_format(arena, node->kind == RL_NODE_MAP ? "{%s}" : "[%s]",
                     rl_join(arena, parts, ", "));
}

bool rl_check_version(const rl_reader *reader, const rl_node *root, const char *what) {
    const rl_entry *entry = rl_node_get(root, "version");
    const char *version = "1";
    if (!rl_read_text(&version, reader, entry))
        return false;
    if (rl_equal(version, "1"))
        return true;
    rl_reject(reader, entry->value->where, "this racklens reads %s of version 1, not %s", what,
              version);
    rl_error_hint(reader->err, "a newer racklens may have written it");
    return false;
}
