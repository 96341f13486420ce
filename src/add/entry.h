/* YAML that is yet to be written, and putting it into a catalog's text. */
#ifndef RL_ADD_ENTRY_H
#define RL_ADD_ENTRY_H

#include "base/text.h"

typedef struct rl_yaml_entry rl_yaml_entry;
typedef RL_ARRAY(rl_yaml_entry) rl_yaml_entries;

/* `key: value  # remark`, or `key:` above its children. With no key it is only the remark. */
struct rl_yaml_entry {
    const char *key;   /* plain text */
    const char *value; /* YAML on one line, or NULL */
    const char *remark;
    bool is_off; /* commented out, with its children */
    rl_yaml_entries children;
};

/* `text` as a key or a value, in quotes only where it needs them. */
const char *rl_yaml_text(rl_arena *arena, const char *text);
/* `[a, b]` */
const char *rl_yaml_list(rl_arena *arena, rl_strings texts);

/* The catalog `yaml`, which may be empty, with `entries` in its top-level map `section`. Text is
 * only inserted, in the indentation, style and line ends that are there. `file` names it in errors.
 */
RL_MUST_CHECK rl_status rl_yaml_insert(const char **out, rl_arena *arena, const char *yaml,
                                       const char *file, const char *section,
                                       rl_yaml_entries entries, rl_error *err);
/* The same catalog with further `paths` for one of its datasets. Fails if that one's `path` is an
 * alias or a text of several lines. */
RL_MUST_CHECK rl_status rl_yaml_add_paths(const char **out, rl_arena *arena, const char *yaml,
                                          const char *file, const char *dataset, rl_strings paths,
                                          rl_error *err);
/* Whether `yaml` is nothing but comments and blank lines. */
bool rl_yaml_is_blank(const char *yaml);

#endif
