#include "alarm/storm/rules.h"

#include "alarm/bulletin.h"
#include "base/ascii.h"
#include "base/number.h"
#include "base/time.h"
#include "event/subscriber.h"

#include <math.h>
#include <string.h>

enum { MOST_RULES = 64, LONGEST_CATEGORY = 63, LARGEST_QUORUM = 1000000000 };

static const int64_t minute_us = 60 * RL_SECOND_US;
static const int64_t day_us = 86400 * RL_SECOND_US;

extern const char rl_builtin_storm_rules[];

rl_slice rl_category_common(rl_slice a, rl_slice b) {
    rl_slice common = {a.data, 0};
    for (rl_slice part; a.data && b.data;) {
        if (!rl_slice_equal(part = rl_slice_cut(&a, '.'), rl_slice_cut(&b, '.')))
            break;
        common.length = (size_t)(part.data - common.data) + part.length;
    }
    return common;
}

static bool is_under(const char *path, const char *category) {
    return rl_slice_is(rl_category_common(rl_slice_of(path), rl_slice_of(category)), category);
}

rl_slice rl_category_taken(const rl_storm_rule *rule, const char *path) {
    RL_EACH (category, rule->categories)
        if (is_under(path, *category))
            return rl_slice_of(*category);
    return (rl_slice){path, rule->categories.count ? 0 : strcspn(path, ".")};
}

const char *rl_category_of(const rl_storm_rules *rules, const rl_event *event) {
    if (rl_is_word(rl_slice_of(event->space), RL_STORM_SPACE))
        return NULL;
    RL_EACH (category, rules->categories)
        if (rl_subscription_matches(&category->wanted, event))
            return category->path;
    return NULL;
}

bool rl_is_told_by_events(const char *dimension) {
    return rl_equal(dimension, "node") || rl_equal(dimension, "category") ||
           rl_equal(dimension, "symptom") || rl_equal(dimension, "event");
}

typedef struct loader {
    rl_storm_rules *out;
    const rl_reader *reader;
    const rl_node *site;
} loader;

static bool read_subscriptions(loader *l, const rl_entry *entry, const char *path) {
    rl_strings texts = {0};
    if (!rl_read_texts(&texts, l->reader, entry))
        return false;
    for (size_t i = 0; i < texts.count; i++) {
        rl_category category = {.path = path};
        rl_slice text = rl_slice_of(texts.items[i]);
        if (!rl_passes(l->reader, rl_text_location(entry, i),
                       !rl_subscription_parse(&category.wanted, text, l->reader->err)))
            return false;
        RL_PUSH(l->reader->arena, &l->out->categories, category);
    }
    return l->out->categories.count <= RL_MOST_SUBSCRIPTIONS ||
           rl_reject(l->reader, (rl_location){.file = l->site->where.file},
                     "there are over %d subscriptions, with the built-in ones",
                     RL_MOST_SUBSCRIPTIONS);
}

static bool is_path(const char *path) {
    for (rl_slice rest = rl_slice_of(path); rest.data;)
        if (!rl_is_event_name(rl_slice_cut(&rest, '.')))
            return false;
    return strlen(path) <= LONGEST_CATEGORY;
}

static bool read_categories(loader *l, const rl_node *root) {
    const rl_entry *section = rl_node_get(root, "categories");
    if (!read_subscriptions(l, rl_node_get(root, "ignore"), NULL))
        return false;
    if (!section || !rl_read_map(l->reader, section->value, "'categories'", NULL))
        return !section;
    RL_EACH (entry, section->value->entries) {
        if (!is_path(entry->key))
            return rl_reject(l->reader, entry->where,
                             "'%s' is not a category, such as hardware.memory, of up to %d bytes",
                             entry->key, LONGEST_CATEGORY);
        if (!read_subscriptions(l, entry, entry->key))
            return false;
    }
    return true;
}

static bool check_category(const loader *l, const char *name, rl_location where) {
    rl_strings known = {0};
    RL_EACH (category, l->out->categories) {
        if (category->path && is_under(category->path, name))
            return true;
        if (category->path)
            RL_PUSH(l->reader->arena, &known, category->path);
    }
    rl_reject(l->reader, where, "there is no category '%s'", name);
    rl_hint_nearest(l->reader->err, name, known);
    return false;
}

/* A group's members become details, and must not be taken for those around them. */
static bool add_dimension(loader *l, const char *name, rl_location where) {
    if (!rl_is_event_name(rl_slice_of(name)) || rl_equal(name, "rule") || rl_equal(name, "cause"))
        return rl_reject(l->reader, where, "a rule cannot use '%s' as a dimension", name);
    if (rl_is_told_by_events(name))
        return true;
    rl_strings_add(l->reader->arena, &l->out->dimensions, name);
    if (where.file == l->site->where.file)
        RL_PUSH(l->reader->arena, &l->out->expected, {name, where});
    return true;
}

static bool read_grouping(rl_storm_rule *rule, loader *l, const rl_node *node) {
    const rl_entry *of = rl_node_get(node, "of"), *by = rl_node_get(node, "by");
    if (!rl_read_texts(&rule->categories, l->reader, of) ||
        !rl_read_texts(&rule->by, l->reader, by))
        return false;
    for (size_t i = 0; i < rule->categories.count; i++)
        if (!check_category(l, rule->categories.items[i], rl_text_location(of, i)))
            return false;
    for (size_t i = 0; i < rule->by.count; i++) {
        const char *name = rule->by.items[i];
        if (i == RL_MOST_RULE_DIMENSIONS || rl_strings_has((rl_strings){rule->by.items, i}, name))
            return rl_reject(l->reader, rl_text_location(by, i),
                             "'by' takes up to %d dimensions, each once", RL_MOST_RULE_DIMENSIONS);
        if (rl_equal(name, "event"))
            return rl_reject(l->reader, rl_text_location(by, i), "a rule cannot group by 'event'");
        if (!add_dimension(l, name, rl_text_location(by, i)))
            return false;
    }
    return true;
}

static bool read_quorums(rl_storm_rule *rule, loader *l, const rl_entry *whole) {
    const rl_entry *section = rl_node_get(whole->value, "at_least");
    if (section && !rl_read_map(l->reader, section->value, "'at_least'", NULL))
        return false;
    size_t count = section ? section->value->entries.count : 0;
    if (!count || count > RL_MOST_RULE_DIMENSIONS)
        return rl_reject(l->reader, section ? section->where : whole->where,
                         "the rule '%s' needs 1 to %d counts, as in 'at_least: {node: 12}'",
                         rule->name, RL_MOST_RULE_DIMENSIONS);
    RL_EACH (entry, section->value->entries) {
        const char *text = NULL;
        double least = 0;
        if (!rl_read_text(&text, l->reader, entry) || !add_dimension(l, entry->key, entry->where))
            return false;
        if (!rl_number_parse(&least, rl_slice_of(text)) || least < 1 || least > LARGEST_QUORUM ||
            least != floor(least))
            return rl_reject(l->reader, entry->value->where,
                             "'%s' is not a whole number from 1 to %d", text, LARGEST_QUORUM);
        if (least > 1 && rl_strings_has(rule->by, entry->key))
            return rl_reject(l->reader, entry->where, "a group by '%s' has only one of them",
                             entry->key);
        RL_PUSH(l->reader->arena, &rule->quorums, {entry->key, (uint64_t)least});
    }
    return true;
}

static bool read_rule(loader *l, const rl_entry *entry) {
    static const char *const keys[] = {"of",    "by",       "at_least", "within",
                                       "quiet", "severity", "anyone",   NULL};
    const rl_reader *reader = l->reader;
    const rl_node *node = entry->value;
    rl_storm_rule rule = {entry->key, .within_us = 5 * RL_SECOND_US, .severity = RL_NO_SEVERITY};
    if (rl_equal(node->text, "off"))
        return rl_reject(reader, entry->where, "there is no built-in rule '%s' to turn off",
                         entry->key);
    if (!rl_read_bulletin_name(&rule.event_name, reader, entry) ||
        !rl_read_map(reader, node, "a rule", keys) || !read_grouping(&rule, l, node) ||
        !read_quorums(&rule, l, entry) ||
        !rl_read_duration(&rule.within_us, reader, rl_node_get(node, "within"), RL_SECOND_US,
                          day_us))
        return false;
    rule.quiet_us = rule.within_us > minute_us ? rule.within_us : minute_us;
    if (!rl_read_duration(&rule.quiet_us, reader, rl_node_get(node, "quiet"), rule.within_us,
                          day_us) ||
        !rl_read_severity(&rule.severity, reader, rl_node_get(node, "severity")) ||
        !rl_read_flag(&rule.takes_anyone, reader, rl_node_get(node, "anyone")))
        return false;
    RL_PUSH(reader->arena, &l->out->rules, rule);
    return true;
}

static const rl_node *rules_of(const rl_node *root) {
    static const rl_node none = {.kind = RL_NODE_EMPTY};
    const rl_entry *section = rl_node_get(root, "rules");
    return section ? section->value : &none;
}

/* A site's own come first. One that is named as a built-in one takes its place in the order. */
static bool read_rules(loader *l, const rl_node *site, const rl_node *builtin, bool has_builtin) {
    if (!rl_read_map(l->reader, site, "'rules'", NULL))
        return false;
    if (site->entries.count > MOST_RULES)
        return rl_reject(l->reader, site->where, "there are over %d rules", MOST_RULES);
    RL_EACH (entry, site->entries)
        if (!(has_builtin && rl_node_get(builtin, entry->key)) && !read_rule(l, entry))
            return false;
    for (size_t i = 0; has_builtin && i < builtin->entries.count; i++) {
        const rl_entry *entry = &builtin->entries.items[i];
        const rl_entry *own = rl_node_get(site, entry->key);
        if (!(own && rl_equal(own->value->text, "off")) && !read_rule(l, own ? own : entry))
            return false;
    }
    return l->out->rules.count ||
           rl_reject(l->reader, (rl_location){.file = l->site->where.file}, "there are no rules");
}

static const rl_entry *setting(const rl_node *site, const rl_node *builtin, const char *key) {
    return rl_node_get(site, key) ? rl_node_get(site, key) : rl_node_get(builtin, key);
}

rl_status rl_storm_rules_parse(rl_storm_rules *out, rl_arena *arena, rl_slice yaml,
                               const char *file, rl_error *err) {
    static const char *const keys[] = {"version", "users",      "gather", "builtin_rules",
                                       "ignore",  "categories", "rules",  NULL};
    const rl_reader *reader = &(rl_reader){arena, err};
    const rl_node *builtin =
        rl_document_parse(reader, rl_slice_of(rl_builtin_storm_rules), "the built-in rules");
    const rl_node *site = yaml.data ? rl_document_parse(reader, yaml, file) : &(rl_node){0};
    loader l = {out, reader, .site = site};
    bool has_builtin = true;
    *out = (rl_storm_rules){0};
    RL_PUSH(arena, &out->dimensions, "job");
    bool is_read = builtin && site && rl_read_map(reader, site, "a file of rules", NULL) &&
                   rl_check_version(reader, site, "rules") &&
                   rl_read_map(reader, site, "a file of rules", keys) &&
                   rl_read_texts(&out->users, reader, setting(site, builtin, "users")) &&
                   rl_read_duration(&out->gather_us, reader, setting(site, builtin, "gather"),
                                    RL_SECOND_US / 10, minute_us) &&
                   rl_read_flag(&has_builtin, reader, rl_node_get(site, "builtin_rules")) &&
                   read_categories(&l, site) && read_categories(&l, builtin) &&
                   read_rules(&l, rules_of(site), rules_of(builtin), has_builtin);
    return is_read ? RL_OK : RL_ERR_INPUT;
}
