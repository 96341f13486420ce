#include "add/entry.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "catalog/document.h"
#include "format/reader.h"

#include <string.h>

enum { USUAL_STEP = 2 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

const char *rl_yaml_text(rl_arena *arena, const char *text) {
    bool is_plain = text[0] && text[0] != '-' && strncmp(text, "...", 3) != 0;
    for (const char *c = text; *c; c++)
        is_plain &= rl_is_letter(*c) || rl_is_digit(*c) || strchr("_-./", *c);
    return is_plain ? text : rl_meaning_text(arena, rl_slice_of(text));
}

const char *rl_yaml_list(rl_arena *arena, rl_strings texts) {
    rl_strings items = {0};
    RL_EACH (text, texts)
        RL_PUSH(arena, &items, rl_yaml_text(arena, *text));
    return rl_format(arena, "[%s]", rl_join(arena, items, ", "));
}

typedef struct writer {
    rl_text text;
    const char *line_end;
    int step;     /* of indentation */
    bool is_flow; /* between braces, as in JSON */
} writer;

/* A remark quotes names and cells, which must not end the comment. */
static void write_remark(writer *w, const char *remark) {
    rl_text_add(&w->text, "# ");
    for (rl_slice rest = rl_slice_of(remark); rest.length;) {
        char bytes[4];
        uint32_t code = rl_utf8_take(&rest);
        rl_text_append(
            &w->text,
            (rl_slice){bytes, rl_utf8_write(bytes, rl_is_safe_in_yaml(code) ? code : '?')});
    }
}

/* `off_at` is the column of the '#' that comments out an enclosing entry, or negative. Taking "# "
 * away from such lines leaves them properly indented. */
static void start_line(writer *w, int indent, int off_at) {
    if (off_at < 0)
        rl_text_add(&w->text, "%*s", indent, "");
    else
        rl_text_add(&w->text, "%*s# %*s", off_at, "", indent - off_at, "");
}

static void write_entry(writer *w, const rl_yaml_entry *entry, int indent, int off_at) {
    bool was_off = off_at >= 0;
    if (entry->is_off && !was_off)
        off_at = indent;
    start_line(w, indent, off_at);
    if (entry->key)
        rl_text_add(&w->text, "%s%s:", entry->is_off && was_off ? "# " : "",
                    rl_yaml_text(w->text.arena, entry->key));
    if (entry->value)
        rl_text_add(&w->text, " %s%s", entry->value, w->is_flow ? "," : "");
    else if (entry->key && w->is_flow)
        rl_text_add(&w->text, " {");
    if (entry->remark) {
        rl_text_add(&w->text, "%s", entry->key ? "  " : "");
        write_remark(w, entry->remark);
    }
    rl_text_add(&w->text, "%s", w->line_end);
    RL_EACH (child, entry->children)
        write_entry(w, child, indent + w->step, off_at);
    if (entry->key && !entry->value && w->is_flow) {
        start_line(w, indent, off_at);
        rl_text_add(&w->text, "},%s", w->line_end);
    }
}

static const char *line_end_of(const char *yaml) {
    return strstr(yaml, "\r\n") ? "\r\n" : "\n";
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static const char *first_line(const char *yaml) {
    return strncmp(yaml, byte_order_mark, 3) == 0 ? yaml + 3 : yaml;
}

static bool is_empty_line(const char *line) {
    return strchr("\r\n", line[strspn(line, " \t")]) != NULL;
}

static bool is_comment(const char *line) {
    return line[strspn(line, " \t")] == '#';
}

bool rl_yaml_is_blank(const char *yaml) {
    const char *line = first_line(yaml);
    while (*line && (is_empty_line(line) || is_comment(line)))
        line = next_line(line);
    return !*line;
}

/* Columns count characters. */
static const char *find_place(const char *yaml, rl_location where) {
    const char *at = first_line(yaml);
    for (int line = 1; line < where.line; line++)
        at = next_line(at);
    for (int column = 1; column < where.column && *at; column++)
        for (at++; (*at & 0xC0) == 0x80;)
            at++;
    return at;
}

/* Where a block ends that starts on `line` and stops before `limit`. Blank lines, and comments that
 * are indented no deeper than `indent`, belong to what follows. */
static const char *end_of_block(const char *line, const char *limit, int indent) {
    const char *end = next_line(line);
    for (line = end; line < limit; line = next_line(line)) {
        if (strncmp(line, "...", 3) == 0 && (!line[3] || rl_is_blank(line[3])))
            break;
        if (!is_empty_line(line) && !(is_comment(line) && (int)strspn(line, " \t") <= indent))
            end = next_line(line);
    }
    return end;
}

static const char *start_of_line(const char *yaml, rl_location where) {
    return find_place(yaml, (rl_location){.line = where.line});
}

/* The brace that opens `map`, or NULL if it is a block. An anchor or a tag may come first. */
static const char *opening_brace(const char *yaml, const rl_node *map) {
    const char *at = find_place(yaml, map->where);
    while (map->kind == RL_NODE_MAP && (*at == '&' || *at == '!')) {
        at += strcspn(at, " \t\r\n");
        at += strspn(at, " \t\r\n");
    }
    return map->kind == RL_NODE_MAP && *at == '{' ? at : NULL;
}

/* Sets the writer's style, and gives the place and the indentation for `section`'s new entries or,
 * if that is NULL, for the root's. */
static const char *find_room(int *indent, writer *w, const char *yaml, const rl_node *root,
                             const rl_entry *section) {
    const rl_node *map = section ? section->value : root;
    int outer = root->entries.count ? root->entries.items[0].where.column - 1 : 0;
    const char *brace = opening_brace(yaml, map);
    w->is_flow = brace != NULL;
    if (brace) {
        *indent = (section ? 2 : 1) * w->step + (opening_brace(yaml, root) ? 0 : outer);
        return brace + 1;
    }
    RL_EACH (each, root->entries) {
        int inner = each->value->entries.count && !opening_brace(yaml, each->value) &&
                            each->value->kind == RL_NODE_MAP
                        ? each->value->entries.items[0].where.column - 1
                        : 0;
        if (inner > outer && (each == section || !section || !map->entries.count))
            w->step = inner - outer;
    }
    *indent = section ? outer + w->step : outer;
    const rl_entry *next = section ? section + 1 : NULL;
    bool is_last = !next || next == root->entries.items + root->entries.count;
    return end_of_block(start_of_line(yaml, section ? section->where : root->where),
                        is_last ? yaml + strlen(yaml) : start_of_line(yaml, next->where),
                        section ? outer : -1);
}

rl_status rl_yaml_insert(const char **out, rl_arena *arena, const char *yaml, const char *file,
                         const char *section, rl_yaml_entries entries, rl_error *err) {
    *out = yaml;
    if (!entries.count)
        return RL_OK;
    const rl_node *root = rl_document_parse(&(rl_reader){arena, err}, rl_slice_of(yaml), file);
    if (!root)
        return err->status;
    const rl_entry *found = rl_node_get(root, section);
    rl_yaml_entry whole = {.key = section, .children = entries};
    if (!found)
        entries = (rl_yaml_entries){&whole, 1};

    writer w = {{.arena = arena}, line_end_of(yaml), USUAL_STEP, false};
    int indent = 0;
    const char *room = find_room(&indent, &w, yaml, root, found);
    rl_text_append(&w.text, (rl_slice){yaml, (size_t)(room - yaml)});
    if (room > yaml && room[-1] != '\n')
        rl_text_add(&w.text, "%s", w.line_end);
    RL_EACH (entry, entries)
        write_entry(&w, entry, indent, -1);
    if (w.is_flow && !is_empty_line(room))
        rl_text_add(&w.text, "%*s", indent, "");
    else if (w.is_flow)
        room = next_line(room);
    rl_text_append(&w.text, rl_slice_of(room));
    *out = rl_text_get(&w.text);
    return RL_OK;
}

/* Of the text on one line that starts at `at`, or NULL if it is not that. */
static const char *end_of_text(const char *at, const char *text) {
    if (*at != '"' && *at != '\'')
        return strncmp(at, text, strlen(text)) == 0 ? at + strlen(text) : NULL;
    for (const char *c = at + 1; *c && *c != '\n'; c++)
        if (*at == '"' ? *c == '\\' && c[1] : *c == '\'' && c[1] == '\'')
            c++;
        else if (*c == *at)
            return c + 1;
    return NULL;
}

rl_status rl_yaml_add_paths(const char **out, rl_arena *arena, const char *yaml, const char *file,
                            const char *dataset, rl_strings paths, rl_error *err) {
    const rl_node *root = rl_document_parse(&(rl_reader){arena, err}, rl_slice_of(yaml), file);
    if (!root)
        return err->status;
    const rl_entry *entry = rl_node_get(root, "datasets");
    entry = entry ? rl_node_get(entry->value, dataset) : NULL;
    entry = entry ? rl_node_get(entry->value, "path") : NULL;
    const rl_node *path = entry ? entry->value : NULL;
    const rl_node *last =
        path && path->entries.count ? path->entries.items[path->entries.count - 1].value : path;
    const char *start = last && last->text ? find_place(yaml, last->where) : NULL;
    const char *end = start ? end_of_text(start, last->text) : NULL;
    if (!end || start < find_place(yaml, entry->where))
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "like the files of %s: add it to that 'path' yourself", dataset);

    bool is_block = last != path && *find_place(yaml, path->where) == '-';
    const char *lead =
        is_block ? rl_format(arena, "%s%*s- ", line_end_of(yaml), path->where.column - 1, "")
                 : ", ";
    end += is_block ? strcspn(end, "\r\n") : 0;
    rl_text text = {.arena = arena};
    rl_text_append(&text, (rl_slice){yaml, (size_t)((last == path ? start : end) - yaml)});
    /* Between brackets, more of a text's characters need quotes. */
    if (last == path)
        rl_text_add(&text, "[%s", rl_yaml_text(arena, last->text));
    RL_EACH (each, paths)
        rl_text_add(&text, "%s%s", lead, rl_yaml_text(arena, *each));
    rl_text_add(&text, "%s%s", last == path ? "]" : "", end);
    *out = rl_text_get(&text);
    return RL_OK;
}
