/* Going between sets of keys and the columns that hold them. */
#include "plan/build/builder.h"

rl_strings rl_union(rl_builder *builder, rl_strings a, rl_strings b) {
    rl_strings both = {0};
    RL_EACH (name, a)
        rl_strings_add(builder->arena, &both, *name);
    RL_EACH (name, b)
        rl_strings_add(builder->arena, &both, *name);
    return both;
}

rl_strings rl_columns_in(rl_builder *b, const rl_step *rows, rl_strings columns) {
    rl_strings held = {0};
    RL_EACH (column, columns)
        if (rl_step_has(rows, *column))
            RL_PUSH(b->arena, &held, *column);
    return held;
}

rl_strings rl_key_names(rl_builder *b, rl_keyset keys) {
    return rl_keyset_names(b->arena, b->dictionary, keys);
}

const char *rl_list_column(rl_builder *b, const rl_dimension *key) {
    return rl_format(b->arena, "_list_%s", key->name);
}

rl_strings rl_key_columns(rl_builder *b, const rl_step *rows, rl_keyset keys) {
    rl_strings columns = {0};
    RL_EACH_MEMBER (key, keys, b->dictionary)
        RL_PUSH(b->arena, &columns,
                rl_step_has(rows, key->name) ? key->name : rl_list_column(b, key));
    return rl_columns_in(b, rows, columns);
}

rl_keyset rl_keys_in(rl_builder *b, const rl_step *rows, rl_keyset keys) {
    rl_keyset held = {0};
    RL_EACH_MEMBER (key, keys, b->dictionary)
        if (rl_step_has(rows, key->name) || rl_step_has(rows, rl_list_column(b, key)))
            rl_keyset_add(&held, key);
    return held;
}

rl_keyset rl_tested_keys(rl_tests tests) {
    rl_keyset keys = {0};
    RL_EACH (test, tests)
        rl_keyset_add(&keys, (*test)->quantity.dimension);
    return keys;
}

rl_tests rl_tests_on(rl_builder *b, rl_tests tests, rl_keyset keys, bool inside) {
    rl_tests chosen = {0};
    RL_EACH (test, tests) {
        const rl_dimension *tested = (*test)->quantity.dimension;
        if (rl_is_key(tested) && rl_keyset_has(&keys, tested) == inside)
            RL_PUSH(b->arena, &chosen, *test);
    }
    return chosen;
}

rl_keyset rl_route_keys(const rl_route *route) {
    rl_keyset keys = {0};
    RL_EACH (link, route->links)
        keys = rl_keyset_or(keys, link->on);
    return keys;
}

rl_keyset rl_attachment_keys(const rl_attachment *attachment) {
    return attachment->same_row ? (rl_keyset){0}
                                : rl_keyset_or(attachment->on, rl_route_keys(&attachment->route));
}

rl_keyset rl_merged_keys(rl_builder *b, rl_keyset keys) {
    rl_keyset merged = {0};
    RL_EACH_MEMBER (key, keys, b->dictionary)
        if (!rl_keyset_has(&keys, rl_outermost(key)))
            rl_keyset_add(&merged, key);
    return merged;
}
