/* A site's own derivations. A formula belongs to the dimension that it computes. A SQL rule is a
 * dataset whose rows come from a query, so the planner needs no special case to chain it. */
#include "catalog/sections.h"

#include "meaning/rule.h"

enum { LONGEST_CHAIN = 32 };

static const char *const sql_rule_keys[] = {"takes",    "every",    "gives",  "sql",
                                            "interval", "timezone", "events", NULL};

static bool load_formula(rl_dictionary *dictionary, const rl_reader *reader, rl_declaration item) {
    const rl_entry *entry = item.entry;
    rl_rule *rule = RL_NEW(reader->arena, rl_rule);
    *rule = (rl_rule){.where = entry->value->where, .is_builtin = !item.folder};
    rl_dimension *target = rl_dictionary_need(dictionary, entry->key, reader->err);
    if (!target)
        rl_error_hint(reader->err, "declare it under 'dimensions:', with its kind and units");
    if (!rl_passes(reader, entry->where, target != NULL) ||
        !rl_read_text(&rule->text, reader, entry))
        return false;
    if (!rl_is_measure(target))
        return rl_reject(reader, entry->where, "a formula gives a number, and %s is a %s",
                         target->name, rl_kind_names[target->kind]);
    if (!rl_passes(reader, rule->where,
                   rl_rule_compile(rule, reader->arena, dictionary, target, reader->err) == RL_OK))
        return false;

    const rl_rule *earlier = target->rule;
    if (!earlier) {
        target->rule = rule;
        return true;
    }
    bool same = rl_equal(earlier->arithmetic, rule->arithmetic);
    for (size_t i = 0; same && i < rule->formula.operands.count; i++)
        same =
            rl_equal(earlier->formula.operands.items[i].text, rule->formula.operands.items[i].text);
    if (!same) {
        rl_reject(reader, entry->where, "%s already has the rule '%s'", target->name,
                  earlier->text);
        rl_error_hint(reader->err, "a name has one meaning: choose a new name");
    }
    return same;
}

/* Places, labels and time are what the input is grouped by; anything else is a value. */
static bool load_takes(rl_dataset *dataset, const rl_dictionary *dictionary,
                       const rl_reader *reader, const rl_node *node) {
    const rl_entry *takes = rl_node_get(node, "takes");
    rl_strings names = {0};
    const char *every = NULL;
    if (!rl_read_texts(&names, reader, takes) ||
        !rl_read_text(&every, reader, rl_node_get(node, "every")))
        return false;
    RL_EACH (name, names) {
        bool is_bare = !(*name)[rl_name_length(*name)];
        const rl_dimension *dimension =
            is_bare ? rl_dictionary_need(dictionary, *name, reader->err) : NULL;
        if (is_bare && !rl_passes(reader, takes->value->where, dimension != NULL))
            return false;
        if ((*name)[0] == '-')
            return rl_reject(reader, takes->value->where, "'%s' is not a value", *name);
        if (dimension && dimension->kind == RL_KIND_TIME)
            RL_PUSH(reader->arena, &dataset->takes, "--by");
        RL_PUSH(reader->arena, &dataset->takes, *name);
    }
    if (every)
        RL_PUSH(reader->arena, &dataset->takes, rl_format(reader->arena, "--every=%s", every));
    return true;
}

/* The short form of `gives`: columns named after their dimensions, in those dimensions' units. A
 * place or label is a domain if the rule takes it, and otherwise a value that the rule found. */
static bool load_named_columns(rl_dataset *dataset, const rl_dictionary *dictionary,
                               const rl_reader *reader, const rl_node *list) {
    RL_EACH (item, list->entries) {
        const rl_dimension *dimension = rl_read_dimension(dictionary, reader, item);
        if (!dimension)
            return false;
        bool is_taken = rl_is_key(dimension) && rl_strings_has(dataset->takes, dimension->name);
        RL_PUSH(reader->arena, &dataset->columns,
                (rl_column){.name = dimension->name,
                            .where = item->where,
                            .dimension = dimension,
                            .is_domain = is_taken || dimension->kind == RL_KIND_TIME,
                            .units = dimension->units,
                            .unit = dimension->unit});
    }
    return true;
}

static bool load_columns(rl_dataset *dataset, const rl_dictionary *dictionary,
                         const rl_reader *reader, const rl_node *map) {
    if (!rl_read_map(reader, map, "the columns", NULL))
        return false;
    RL_EACH (entry, map->entries)
        if (!rl_load_column(dataset, dictionary, reader, *entry))
            return false;
    return true;
}

static bool load_sql_rule(rl_catalog *catalog, const rl_reader *reader, const rl_entry *entry) {
    const rl_node *node = entry->value;
    if (!rl_read_map(reader, node, "a SQL rule", sql_rule_keys))
        return false;
    const rl_entry *gives = rl_node_get(node, "gives");
    const rl_entry *sql = rl_node_get(node, "sql");
    if (!gives || !sql || !rl_node_get(node, "takes"))
        return rl_reject(reader, entry->where, "SQL rule '%s' needs 'takes', 'gives' and 'sql'",
                         entry->key);
    rl_dataset *dataset = rl_dataset_begin(catalog, reader, entry);
    const rl_dictionary *dictionary = &catalog->dictionary;
    return dataset && rl_read_text(&dataset->sql, reader, sql) &&
           load_takes(dataset, dictionary, reader, node) &&
           (gives->value->kind == RL_NODE_LIST
                ? load_named_columns(dataset, dictionary, reader, gives->value)
                : load_columns(dataset, dictionary, reader, gives->value)) &&
           rl_dataset_finish(dataset, reader, entry);
}

typedef struct need {
    const rl_dimension *dimension;
    rl_location where;
} need;

typedef struct vertex {
    RL_ARRAY(need) needs;
    enum { UNSEEN, OPEN, SOUND } state;
} vertex;

/* Built-in rules are left out: a site that stores memory_used may well derive memory_available
 * from it. So is a SQL rule that takes what it gives, to clean it. */
static vertex *map_needs(const rl_catalog *catalog, rl_arena *arena) {
    const rl_dictionary *dictionary = &catalog->dictionary;
    vertex *graph = RL_NEW_ARRAY(arena, vertex, dictionary->all.count);
    RL_EACH (target, dictionary->all) {
        const rl_rule *rule = (*target)->rule;
        if (rule && !rule->is_builtin)
            RL_EACH (operand, rule->formula.operands)
                RL_PUSH(arena, &graph[(*target)->index].needs,
                        (need){rl_dictionary_find(dictionary, operand->name), rule->where});
    }
    RL_EACH (dataset, catalog->datasets)
        RL_EACH (word, (*dataset)->takes) {
            const rl_dimension *taken = rl_dictionary_find(dictionary, *word);
            RL_EACH (column, (*dataset)->columns)
                if (taken && !column->is_domain &&
                    !rl_strings_has((*dataset)->takes, column->dimension->name))
                    RL_PUSH(arena, &graph[column->dimension->index].needs,
                            (need){taken, (*dataset)->where});
        }
    return graph;
}

static bool check_acyclic(vertex *graph, const rl_reader *reader, const rl_dimension *dimension,
                          const char **path, size_t depth) {
    vertex *here = &graph[dimension->index];
    if (here->state == SOUND)
        return true;
    here->state = OPEN;
    path[depth] = dimension->name;
    RL_EACH (edge, here->needs) {
        if (graph[edge->dimension->index].state == OPEN) {
            rl_strings circle = {path, depth + 1};
            while (circle.count > 1 && circle.items[0] != edge->dimension->name)
                circle.items++, circle.count--;
            return rl_reject(reader, edge->where, "circular rule: %s needs %s",
                             rl_join(reader->arena, circle, " needs "), edge->dimension->name);
        }
        if (depth + 1 == LONGEST_CHAIN)
            return rl_reject(reader, edge->where, "rules chain more than %d deep", LONGEST_CHAIN);
        if (!check_acyclic(graph, reader, edge->dimension, path, depth + 1))
            return false;
    }
    here->state = SOUND;
    return true;
}

bool rl_load_rules(rl_catalog *catalog, const rl_reader *reader, rl_section rules) {
    RL_EACH (item, rules)
        if (item->entry->value->kind == RL_NODE_MAP
                ? !load_sql_rule(catalog, reader, item->entry)
                : !load_formula(&catalog->dictionary, reader, *item))
            return false;
    vertex *graph = map_needs(catalog, reader->arena);
    const char *path[LONGEST_CHAIN];
    RL_EACH (dimension, catalog->dictionary.all)
        if (!check_acyclic(graph, reader, *dimension, path, 0))
            return false;
    return true;
}
