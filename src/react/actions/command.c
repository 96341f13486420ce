#include "base/ascii.h"
#include "base/child.h"
#include "base/utf8.h"
#include "notice/notice.h"
#include "react/answer.h"
#include "react/process.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *folder;
    rl_strings words;
    const char **fields; /* that each word stands for, or NULL */
} command;

/* These run their first operand, or what follows -c or -e, as code. */
static const char *const interpreters[] = {
    "sh", "[bd]ash", "[zkc]sh", "tcsh", "fish", "python*", "perl", "ruby", "awk", "[gm]awk", NULL};
/* These join their operands, and give them to a shell. */
static const char *const joiners[] = {"ssh", "rsh",     "pdsh",     "clush",
                                      "su",  "runuser", "parallel", NULL};

static bool is_among(const char *word, const char *const *patterns) {
    const char *slash = strrchr(word, '/');
    while (*patterns && fnmatch(*patterns, slash ? slash + 1 : word, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool is_in_field(char c) {
    return rl_is_letter(c) || rl_is_digit(c) || c == '_' || c == '.';
}

/* Sets `*out` if the word is "{field}". A shell's ${name} is left alone. */
static bool read_word(const char **out, const rl_reader *reader, const rl_entry *item,
                      const char *word) {
    for (const char *open = word; (open = strchr(open, '{')); open++) {
        size_t length = 0;
        while (is_in_field(open[1 + length]))
            length++;
        if (!length || open[1 + length] != '}' || (open > word && open[-1] == '$'))
            continue;
        const char *name = rl_copy(reader->arena, (rl_slice){open + 1, length});
        bool is_whole = open == word && !open[length + 2], is_field = rl_is_event_field(name);
        if (is_whole && is_field) {
            *out = name;
        } else if (is_field) {
            rl_reject(reader, item->where, "{%s} must be a whole argument", name);
            rl_error_hint(reader->err, "or have a script read $RACKLENS_EVENT_NODE and the like");
            return false;
        } else if (is_whole) {
            rl_strings fields = {0};
            for (const char *const *field = rl_event_fields; *field; field++)
                RL_PUSH(reader->arena, &fields, *field);
            rl_reject(reader, item->where, "an event has no field '%s'", name);
            rl_error_hint(reader->err, "the fields are %s and detail.KEY",
                          rl_join(reader->arena, fields, ", "));
            return false;
        }
    }
    return true;
}

/* The program that would take the field at `index` for code, or NULL. */
static const char *misreader(const command *c, size_t index) {
    bool has_operand = false;
    const char *before = c->words.items[index - 1];
    bool is_code = fnmatch("-*[ce]", before, 0) == 0 && before[1] != '-';
    for (size_t i = index; i-- > 0;) {
        const char *word = c->words.items[i];
        if ((is_among(word, interpreters) && (!has_operand || is_code)) ||
            (is_among(word, joiners) && !rl_equal(c->fields[index], "node")))
            return word;
        has_operand |= word[0] != '-';
    }
    return NULL;
}

static bool read_words(command *c, const rl_reader *reader, const rl_node *list) {
    RL_EACH (item, list->entries) {
        const rl_node *node = item->value;
        if (node->kind == RL_NODE_MAP && node->entries.count == 1)
            return rl_reject(reader, item->where, "write a field in quotes: \"{%s}\"",
                             node->entries.items[0].key);
        size_t i = c->words.count++;
        c->words.items[i] = "";
        if ((node->kind != RL_NODE_EMPTY && !rl_read_text(&c->words.items[i], reader, item)) ||
            !read_word(&c->fields[i], reader, item, c->words.items[i]))
            return false;
        if (c->fields[i] && !i)
            return rl_reject(reader, item->where, "an event cannot choose the program");
        if (c->fields[i] && misreader(c, i)) {
            rl_reject(reader, item->where, "%s would run {%s} as code", misreader(c, i),
                      c->fields[i]);
            rl_error_hint(reader->err, "have a script read $RACKLENS_EVENT_PAYLOAD and the like");
            return false;
        }
    }
    return true;
}

static const void *read_command(const rl_action_source *source, const rl_entry *entry) {
    const rl_reader *reader = &source->reader;
    const rl_node *list = entry->value;
    if (list->kind != RL_NODE_LIST || !list->entries.count) {
        rl_reject(reader, entry->where, "'command' is a list: a program, and then its arguments");
        rl_error_hint(reader->err, "no shell splits it, so write [./recover, --node, \"{node}\"]");
        return NULL;
    }
    command *c = RL_NEW(reader->arena, command);
    c->folder = source->folder;
    c->words.items = RL_NEW_ARRAY(reader->arena, const char *, list->entries.count);
    c->fields = RL_NEW_ARRAY(reader->arena, const char *, list->entries.count);
    const char *path = NULL;
    if (!read_words(c, reader, list) || !rl_read_path(&path, source, list->entries.items))
        return NULL;
    if (strchr(c->words.items[0], '/') && access(path, X_OK) != 0) {
        rl_reject(reader, list->entries.items->where, "cannot run '%s': %s", path, strerror(errno));
        return NULL;
    }
    return c;
}

/* Many programs expand hostlists, or put a node's name in a path or before a shell. */
static bool is_one_host(const char *text) {
    for (const char *c = text; *c; c++)
        if (!is_in_field(*c) && *c != '-')
            return false;
    return text[0] != '.' && text[0] != '-';
}

static rl_status fill_in(rl_strings *out, rl_deed *deed, rl_error *err) {
    const command *c = deed->reaction->settings;
    bool takes_options = true;
    for (size_t i = 0; i < c->words.count; i++) {
        const char *field = c->fields[i];
        const char *word =
            field ? rl_event_field(&deed->arena, &deed->event, field) : c->words.items[i];
        char shown[RL_EXCERPT_SIZE];
        if (rl_equal(field, "node") && !is_one_host(word))
            return rl_fail(err, RL_ERR_INPUT, NULL, "{node} is '%s', which is not one host's name",
                           rl_excerpt(shown, rl_slice_of(word)));
        if (field && word[0] == '-' && takes_options)
            return rl_fail(
                err, RL_ERR_INPUT, NULL,
                "{%s} is '%s', which could pass for an option, and no -- comes before it", field,
                rl_excerpt(shown, rl_slice_of(word)));
        takes_options &= field || !rl_equal(word, "--");
        RL_PUSH(&deed->arena, out, word);
    }
    return RL_OK;
}

static rl_status describe(const char **out, rl_deed *deed, rl_error *err) {
    rl_strings words = {0};
    rl_status status = fill_in(&words, deed, err);
    RL_EACH (word, words)
        if (!(*word)[0] || strchr(*word, ' '))
            *word = rl_format(&deed->arena, "'%s'", *word);
    if (status == RL_OK)
        *out = rl_format(&deed->arena, "run %s", rl_join(&deed->arena, words, " "));
    return status;
}

static void add_variable(rl_strings *all, rl_arena *arena, const char *prefix, const char *key,
                         const char *value) {
    char *text = rl_format(arena, "RACKLENS_%s%s=%s", prefix, key, value);
    for (char *c = text; *c != '='; c++)
        *c = (char)(rl_is_letter(*c) ? *c & ~0x20 : *c);
    RL_PUSH(arena, all, text);
}

static rl_strings environment_of(rl_deed *deed) {
    static const char *const stale[] = {"RACKLENS_EVENT[_=]*", "RACKLENS_DETAIL_*",
                                        "RACKLENS_REACTION[_=]*", NULL};
    rl_arena *arena = &deed->arena;
    const rl_event *event = &deed->event;
    rl_strings all = rl_environment_without(arena, stale);
    add_variable(&all, arena, "EVENT", "", rl_notice_format(arena, event, RL_NOTICE_JSON));
    for (const char *const *field = rl_event_fields; *field; field++)
        add_variable(&all, arena, "EVENT_", *field, rl_event_field(arena, event, *field));
    rl_slice rest = event->details;
    for (const char *key, *value; rl_detail_next(&key, &value, &rest);)
        add_variable(&all, arena, "DETAIL_", key, value);
    add_variable(&all, arena, "REACTION", "", deed->reaction->name);
    add_variable(&all, arena, "REACTION_", "held_back",
                 rl_format(arena, "%ju", (uintmax_t)deed->held_back));
    RL_PUSH(arena, &all, rl_format(arena, RL_DEPTH_VARIABLE "=%d", deed->depth));
    RL_PUSH(arena, &all, NULL);
    return all;
}

static rl_status run(rl_deed *deed, rl_error *err) {
    const command *c = deed->reaction->settings;
    rl_strings words = {0};
    rl_status status = fill_in(&words, deed, err);
    RL_PUSH(&deed->arena, &words, NULL);
    return status == RL_OK ? rl_deed_spawn(deed, c->folder, words, environment_of(deed), err)
                           : status;
}

const rl_action rl_action_command = {
    .key = "command",
    .is_guarded = true,
    .at_once = 8,
    .read = read_command,
    .describe = describe,
    .run = run,
};
