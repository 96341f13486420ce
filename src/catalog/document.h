/* A YAML file as a tree whose nodes know their place, and typed ways to read them.
 * Every function that gives false or NULL has set the reader's error. */
#ifndef RL_CATALOG_DOCUMENT_H
#define RL_CATALOG_DOCUMENT_H

#include "base/text.h"

typedef enum rl_node_kind { RL_NODE_EMPTY, RL_NODE_TEXT, RL_NODE_LIST, RL_NODE_MAP } rl_node_kind;

typedef struct rl_node rl_node;

/* An item of a list has no key. */
typedef struct rl_entry {
    const char *key;
    rl_location where;
    const rl_node *value;
} rl_entry;

struct rl_node {
    rl_node_kind kind;
    rl_location where;
    const char *text;
    RL_ARRAY(rl_entry) entries;
    size_t weight; /* nodes in and under it, with aliases written out */
};

typedef struct rl_reader {
    rl_arena *arena;
    rl_error *err;
} rl_reader;

/* `file` only names the text, and is borrowed. */
const rl_node *rl_document_parse(const rl_reader *reader, rl_slice yaml, const char *file);

/* YAML on one line that parses to the same. */
const char *rl_node_yaml(rl_arena *arena, const rl_node *node);

/* Fails with RL_ERR_INPUT at `where`. Always gives false. */
RL_PRINTF(3, 4) bool rl_reject(const rl_reader *reader, rl_location where, const char *format, ...);
/* For the result of a function that fails without a place: blames `where` and gives false. */
static inline bool rl_passes(const rl_reader *reader, rl_location where, bool succeeded) {
    if (!succeeded)
        rl_error_locate(reader->err, &where);
    return succeeded;
}

/* Checks that `node` is a map, or empty, with only the `keys`, which end with NULL. With NULL for
 * `keys`, any will do. `what` names it in a message. */
bool rl_read_map(const rl_reader *reader, const rl_node *node, const char *what,
                 const char *const *keys);
/* NULL if the map has no such key. Sets no error. */
const rl_entry *rl_node_get(const rl_node *map, const char *key);
/* Nothing, null or ~. */
bool rl_node_is_null(const rl_node *node);

/* Each of these leaves `out` as it is when `entry` is NULL. */
bool rl_read_text(const char **out, const rl_reader *reader, const rl_entry *entry);
bool rl_read_flag(bool *out, const rl_reader *reader, const rl_entry *entry);
/* One text, or a list of them. */
bool rl_read_texts(rl_strings *out, const rl_reader *reader, const rl_entry *entry);
/* Where the one of those at `index` stands. */
rl_location rl_text_location(const rl_entry *entry, size_t index);
/* The index of the entry's text among `count` choices, any of which may be NULL. */
bool rl_read_choice(int *out, const rl_reader *reader, const rl_entry *entry,
                    const char *const *choices, int count);
/* That a file's `version` is 1, if it has one. `what` names such files. */
bool rl_check_version(const rl_reader *reader, const rl_node *root, const char *what);

#endif
