/* A dataset's `node_names`. */
#include "catalog/sections.h"

#include "base/index.h"
#include "base/utf8.h"
#include "format/lines.h"
#include "format/paths.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIASES = 100000, MOST_DIGITS = 20 };

static const char *const keys[] = {"drop",   "lowercase", "pattern", "replace",
                                   "digits", "aliases",   NULL};

static bool add_alias(rl_name_rules *rules, const rl_reader *reader, rl_location where,
                      const char *name, const char *becomes) {
    RL_PUSH(reader->arena, &rules->aliases, name);
    RL_PUSH(reader->arena, &rules->aliases, becomes);
    return rules->aliases.count <= 2 * MOST_ALIASES ||
           rl_reject(reader, where, "there are more than %d aliases", MOST_ALIASES);
}

static bool read_alias_line(rl_name_rules *rules, const rl_reader *reader, const rl_lines *lines) {
    rl_location where = rl_stream_location(lines->stream, lines->number);
    rl_strings names = {0};
    char *rest = rl_copy(reader->arena, lines->text);
    rest[strcspn(rest, "#")] = '\0';
    for (const char *name; (name = strsep(&rest, " \t,;\""));)
        if (*name)
            RL_PUSH(reader->arena, &names, name);
    if (names.count == 2 && rl_utf8_is_valid(lines->text))
        return add_alias(rules, reader, where, names.items[0], names.items[1]);
    return !names.count ||
           rl_reject(
               reader, where,
               "a line of aliases holds two names: the dataset's, then the one that it becomes");
}

static bool read_alias_file(rl_name_rules *rules, const rl_reader *reader, const char *path) {
    rl_remember_file(reader->arena, &rules->stamps, path);
    rl_lines lines = {0};
    bool ok = rl_stream_open(&lines.stream, path, reader->err) == RL_OK;
    while (ok && rl_lines_next(&lines, reader->err))
        ok = read_alias_line(rules, reader, &lines);
    rl_stream_close(lines.stream);
    return ok && lines.status == RL_OK;
}

static bool load_aliases(rl_name_rules *rules, const rl_reader *reader, const rl_entry *aliases,
                         const char *folder) {
    const rl_node *node = aliases->value;
    if (node->kind == RL_NODE_TEXT)
        return read_alias_file(rules, reader, rl_path_in(reader->arena, folder, node->text));
    if (!rl_read_map(reader, node, "'aliases'", NULL))
        return false;
    RL_EACH (entry, node->entries) {
        const char *becomes = NULL;
        if (!rl_read_text(&becomes, reader, entry) ||
            !add_alias(rules, reader, entry->where, entry->key, becomes))
            return false;
    }
    return true;
}

static bool check_aliases(const rl_name_rules *rules, const rl_reader *reader, rl_location where) {
    rl_index names = {0};
    rl_strings targets = {0};
    for (size_t i = 0; i + 1 < rules->aliases.count; i += 2) {
        const char *const *pair = rules->aliases.items + i;
        size_t at = rl_index_add(&names, reader->arena, rl_slice_of(pair[0]));
        if (at >= targets.count)
            RL_PUSH(reader->arena, &targets, pair[1]);
        else if (!rl_equal(targets.items[at], pair[1]))
            return rl_reject(reader, where, "'%s' is an alias of both '%s' and '%s'", pair[0],
                             targets.items[at], pair[1]);
    }
    return true;
}

static bool load_drops(rl_name_rules *rules, const rl_reader *reader, const rl_entry *drop) {
    rl_strings parts = {0};
    if (!rl_read_texts(&parts, reader, drop))
        return false;
    RL_EACH (part, parts)
        if (!rl_equal(*part, "domain") && !rl_equal(*part, "port"))
            return rl_reject(reader, drop->value->where, "'drop' takes domain and port, not '%s'",
                             *part);
    rules->drops_domain = rl_strings_has(parts, "domain");
    rules->drops_port = rl_strings_has(parts, "port");
    return true;
}

static bool load_digits(rl_name_rules *rules, const rl_reader *reader, const rl_entry *digits) {
    const char *text = NULL;
    if (!digits || !rl_read_text(&text, reader, digits))
        return !digits;
    char *end = NULL;
    long count = strtol(text, &end, 10);
    rules->digits = !*end && count > 0 && count <= MOST_DIGITS ? (int)count : 0;
    return rules->digits ||
           rl_reject(reader, digits->value->where, "'digits' is from 1 to %d", MOST_DIGITS);
}

static bool load_replacement(rl_name_rules *rules, const rl_reader *reader,
                             const rl_entry *replace) {
    if (!replace || (replace->value->kind != RL_NODE_EMPTY && !rl_equal(replace->value->text, "")))
        return rl_read_text(&rules->replacement, reader, replace);
    rules->replacement = "";
    return true;
}

bool rl_load_name_rules(rl_dataset *dataset, const rl_reader *reader, rl_declaration item) {
    const rl_entry *entry = rl_node_get(item.entry->value, "node_names");
    if (!entry || !rl_read_map(reader, entry->value, "'node_names'", keys))
        return !entry;
    const rl_node *node = entry->value;
    const rl_entry *aliases = rl_node_get(node, "aliases");
    rl_name_rules *rules = RL_NEW(reader->arena, rl_name_rules);
    dataset->node_names = rules;
    if (!rl_node_get(node, "pattern") != !rl_node_get(node, "replace"))
        return rl_reject(reader, entry->where, "'pattern' and 'replace' go together");
    return load_drops(rules, reader, rl_node_get(node, "drop")) &&
           rl_read_flag(&rules->lowers, reader, rl_node_get(node, "lowercase")) &&
           rl_read_text(&rules->pattern, reader, rl_node_get(node, "pattern")) &&
           load_replacement(rules, reader, rl_node_get(node, "replace")) &&
           load_digits(rules, reader, rl_node_get(node, "digits")) &&
           (!aliases || (load_aliases(rules, reader, aliases, item.folder) &&
                         check_aliases(rules, reader, aliases->where)));
}
