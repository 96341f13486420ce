#include "react/reaction.h"

#include "base/digits.h"
#include "base/small_file.h"
#include "base/time.h"
#include "base/user.h"
#include "react/action.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 256, LARGEST_LIMIT = 100000, MOST_REACTIONS = 256 };

static const rl_action *const actions[] = {&rl_action_command, &rl_action_webhook, &rl_action_mail,
                                           &rl_action_log};

static const rl_limit default_limit = {60, 60 * RL_SECOND_US, .words = "60 in 1m"};

static bool read_wanted(rl_reaction *r, const rl_reader *reader, const rl_entry *entry) {
    rl_strings texts = {0};
    if (!entry || !rl_read_texts(&texts, reader, entry))
        return !entry;
    for (size_t i = 0; i < texts.count; i++) {
        rl_subscription wanted = {0};
        if (strcasecmp(texts.items[i], "all") != 0 &&
            !rl_passes(reader, rl_text_location(entry, i),
                       !rl_subscription_parse(&wanted, rl_slice_of(texts.items[i]), reader->err)))
            return false;
        RL_PUSH(reader->arena, &r->wanted, wanted);
    }
    return true;
}

static bool read_action(rl_reaction *r, const rl_action_source *source, const rl_entry *reaction) {
    const rl_entry *chosen = NULL;
    for (size_t i = 0; i < RL_COUNT_OF(actions); i++) {
        const rl_entry *entry = rl_node_get(reaction->value, actions[i]->key);
        if (entry && chosen)
            return rl_reject(&source->reader, entry->where,
                             "a reaction has one action, so '%s' needs a reaction of its own",
                             entry->key);
        chosen = entry ? entry : chosen;
        r->action = entry ? actions[i] : r->action;
    }
    if (!chosen)
        return rl_reject(&source->reader, reaction->where,
                         "'%s' needs a command, webhook, mail or log", r->name);
    r->settings = r->action->read(source, chosen);
    return r->settings != NULL;
}

static bool read_users(rl_reaction *r, const rl_reader *reader, const rl_entry *entry) {
    if (!entry && r->action->is_guarded) {
        char *self = rl_arena_reserve(reader->arena, RL_USER_NAME_SIZE);
        rl_user_name(self, geteuid());
        RL_PUSH(reader->arena, &r->users, "root");
        rl_strings_add(reader->arena, &r->users, self);
    }
    if (!entry || !rl_read_texts(&r->users, reader, entry))
        return !entry;
    if (!r->users.count)
        return rl_reject(reader, entry->where, "'users' needs some names, or the word everyone");
    if (entry->value->kind == RL_NODE_TEXT && strpbrk(entry->value->text, ", "))
        return rl_reject(reader, entry->value->where, "write several users as [ann, bob]");
    if (entry->value->kind == RL_NODE_TEXT && rl_equal(entry->value->text, "everyone"))
        r->users.count = 0;
    return true;
}

static bool parse_count(size_t *out, rl_slice text, int64_t most) {
    int64_t count = 0;
    bool is_sound = rl_digits_parse(&count, text);
    *out = (size_t)count;
    return is_sound && count >= 1 && count <= most;
}

/* "3 in 10m", or "1 in 1h per node". */
static bool parse_limit(rl_limit *out, rl_arena *arena, const char *text) {
    rl_slice rest = rl_slice_of(text), count = rl_slice_cut(&rest, ' ');
    if (!rest.data || !rl_slice_strip_start(&rest, "in "))
        return false;
    const char *per = strstr(rest.data, " per ");
    rest.length = per ? (size_t)(per - rest.data) : rest.length;
    *out = (rl_limit){.per = per ? per + strlen(" per ") : NULL, .words = text};
    return parse_count(&out->count, count, LARGEST_LIMIT) &&
           rl_duration_parse(&out->period_us, rl_copy(arena, rest)) && out->period_us > 0 &&
           (!per || rl_is_event_field(out->per));
}

/* Publishers choose the nodes and jobs, so a limit for each is no bound without one for all. */
static bool read_limits(rl_reaction *r, const rl_reader *reader, const rl_entry *entry) {
    rl_strings texts = {0};
    if (!rl_read_texts(&texts, reader, entry))
        return false;
    if (entry ? texts.count == 1 && rl_equal(texts.items[0], "none") : r->action->is_inert)
        return true;
    bool is_bounded = false;
    for (size_t i = 0; entry && i < texts.count; i++) {
        rl_limit limit;
        if (!parse_limit(&limit, reader->arena, texts.items[i])) {
            rl_reject(reader, rl_text_location(entry, i), "'%s' is not a limit", texts.items[i]);
            rl_error_hint(reader->err,
                          "write '3 in 10m', '1 in 1h per node' or none, with a "
                          "count of up to %d",
                          LARGEST_LIMIT);
            return false;
        }
        is_bounded |= !limit.per;
        RL_PUSH(reader->arena, &r->limits, limit);
    }
    if (!is_bounded)
        RL_PUSH(reader->arena, &r->limits, default_limit);
    return true;
}

static bool read_pace(rl_reaction *r, const rl_reader *reader, const rl_node *map) {
    const rl_entry *timeout = rl_node_get(map, "timeout"), *at_once = rl_node_get(map, "at_once");
    const char *duration = "1m", *count = NULL;
    r->at_once = r->action->at_once;
    if (!rl_read_text(&duration, reader, timeout) || !rl_read_text(&count, reader, at_once))
        return false;
    if (!rl_duration_parse(&r->timeout_us, duration) || !r->timeout_us)
        return rl_reject(reader, timeout->value->where,
                         "'timeout' is a duration, such as 30s or 5m, not '%s'", duration);
    return !count || parse_count(&r->at_once, rl_slice_of(count), MOST_AT_ONCE) ||
           rl_reject(reader, at_once->value->where, "'at_once' is from 1 to %d, not '%s'",
                     MOST_AT_ONCE, count);
}

static bool read_answer(rl_reaction *r, const rl_reader *reader, const rl_entry *entry) {
    static const char *const keys[] = {"space", "done", "failed", NULL};
    if (!entry)
        return true;
    const rl_node *map = entry->value;
    if (!rl_read_map(reader, map, "'answer'", keys) ||
        !rl_read_text(&r->answer.space, reader, rl_node_get(map, "space")) ||
        !rl_read_text(&r->answer.done, reader, rl_node_get(map, "done")) ||
        !rl_read_text(&r->answer.failed, reader, rl_node_get(map, "failed")))
        return false;
    if (!r->answer.space || (!r->answer.done && !r->answer.failed))
        return rl_reject(reader, entry->where,
                         "'answer' needs a 'space', and an event's name for 'done' or 'failed'");
    if (strcasecmp(r->answer.space, RL_AGENT_SPACE) == 0)
        return rl_reject(reader, map->where, "only agents publish in %s", RL_AGENT_SPACE);
    RL_EACH (each, map->entries) {
        bool is_space = rl_equal(each->key, "space");
        rl_event event = {is_space ? each->value->text : "a.b.c",
                          is_space ? "A" : each->value->text, .severity = "info"};
        if (!rl_passes(reader, each->value->where, rl_event_check(&event, reader->err) == RL_OK))
            return false;
    }
    return true;
}

static bool read_reaction(rl_reaction *r, const rl_action_source *source, const rl_entry *entry) {
    static const char *const keys[] = {"on",    "command", "webhook", "mail",   "log", "users",
                                       "limit", "timeout", "at_once", "answer", NULL};
    const rl_reader *reader = &source->reader;
    const rl_node *map = entry->value;
    *r = (rl_reaction){.name = entry->key};
    size_t length = strspn(r->name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                    "0123456789_-");
    if (!length || r->name[length] || length > RL_LONGEST_EVENT_LABEL)
        return rl_reject(reader, entry->where,
                         "a reaction's name has up to %d letters, digits, dashes and underscores",
                         RL_LONGEST_EVENT_LABEL);
    if (!rl_read_map(reader, map, "a reaction", keys) ||
        !read_wanted(r, reader, rl_node_get(map, "on")))
        return false;
    if (!r->wanted.count) {
        rl_reject(reader, entry->where, "'%s' needs 'on', with a subscription", r->name);
        rl_error_hint(reader->err, "such as on: severity=fatal, or on: all");
        return false;
    }
    return read_action(r, source, entry) && read_users(r, reader, rl_node_get(map, "users")) &&
           read_limits(r, reader, rl_node_get(map, "limit")) && read_pace(r, reader, map) &&
           read_answer(r, reader, rl_node_get(map, "answer"));
}

static bool read_all(rl_reactions *out, const rl_action_source *source) {
    static const char *const keys[] = {"version", "smtp", "reactions", NULL};
    const rl_reader *reader = &source->reader;
    if (!rl_read_map(reader, source->root, "a file of reactions", keys) ||
        !rl_check_version(reader, source->root, "reactions"))
        return false;
    const rl_entry *all = rl_node_get(source->root, "reactions");
    if (all && !rl_read_map(reader, all->value, "'reactions'", NULL))
        return false;
    if (!all || !all->value->entries.count || all->value->entries.count > MOST_REACTIONS)
        return rl_reject(reader, source->root->where, "the file needs from 1 to %d 'reactions'",
                         MOST_REACTIONS);
    RL_EACH (entry, all->value->entries) {
        rl_reaction reaction;
        if (!read_reaction(&reaction, source, entry))
            return false;
        RL_PUSH(reader->arena, out, reaction);
    }
    return true;
}

rl_status rl_reactions_read(rl_reactions *out, rl_arena *arena, const char *path, rl_error *err) {
    rl_slice text;
    *out = (rl_reactions){0};
    rl_status status = rl_small_file_read(&text, arena, path, err);
    if (status != RL_OK)
        return status;
    char *folder = realpath(dirname(rl_copy(arena, rl_slice_of(path))), NULL);
    rl_action_source source = {{arena, err},
                               .folder = rl_format(arena, "%s", folder ? folder : ".")};
    free(folder);
    source.root = rl_document_parse(&source.reader, text, path);
    return source.root && read_all(out, &source) ? RL_OK : RL_ERR_INPUT;
}
