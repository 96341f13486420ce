/* The catalog's `cache`: true, false, or where it is and how large. */
#include "catalog/sections.h"

#include "base/number.h"
#include "format/paths.h"

#include <string.h>

static bool read_size(int64_t *out, const rl_reader *reader, const rl_entry *entry) {
    const char *text = NULL;
    if (!rl_read_text(&text, reader, entry))
        return false;
    return !text || rl_size_parse(out, text) ||
           rl_reject(reader, entry->value->where,
                     "the cache's size is an amount such as 500MB or 20GiB, not '%s'", text);
}

bool rl_load_cache(rl_cache_settings *out, const rl_reader *reader, rl_declaration item) {
    static const char *const keys[] = {"folder", "size", NULL};
    if (!item.entry)
        return true;
    const rl_node *node = item.entry->value;
    *out = (rl_cache_settings){.is_on = true};
    if (node->kind != RL_NODE_MAP)
        return rl_read_flag(&out->is_on, reader, item.entry);
    if (!rl_read_map(reader, node, "'cache'", keys) ||
        !rl_read_text(&out->folder, reader, rl_node_get(node, "folder")) ||
        !read_size(&out->cap_bytes, reader, rl_node_get(node, "size")))
        return false;
    if (out->folder && strncmp(out->folder, "~/", 2) != 0)
        out->folder = rl_path_in(reader->arena, item.folder, out->folder);
    return true;
}
