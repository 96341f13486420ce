#include "plan/search/shape.h"

#include <string.h>

enum { WORD_BITS = 64, WORDS = RL_MAX_KEYS / WORD_BITS };

bool rl_keyset_has(const rl_keyset *set, const rl_dimension *key) {
    return rl_is_key(key) &&
           (set->words[key->key_index / WORD_BITS] >> (key->key_index % WORD_BITS) & 1);
}

void rl_keyset_add(rl_keyset *set, const rl_dimension *key) {
    if (rl_is_key(key))
        set->words[key->key_index / WORD_BITS] |= UINT64_C(1) << (key->key_index % WORD_BITS);
}

rl_keyset rl_keyset_of(const rl_dimension *key) {
    rl_keyset set = {0};
    rl_keyset_add(&set, key);
    return set;
}

bool rl_keyset_meets(const rl_keyset *a, const rl_keyset *b) {
    uint64_t common = 0;
    for (size_t i = 0; i < WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

bool rl_keyset_is_empty(const rl_keyset *set) {
    return !rl_keyset_meets(set, set);
}

bool rl_keyset_equal(const rl_keyset *a, const rl_keyset *b) {
    return memcmp(a->words, b->words, sizeof a->words) == 0;
}

bool rl_keyset_covers(const rl_keyset *whole, const rl_keyset *part) {
    uint64_t outside = 0;
    for (size_t i = 0; i < WORDS; i++)
        outside |= part->words[i] & ~whole->words[i];
    return outside == 0;
}

rl_keyset rl_keyset_or(rl_keyset a, rl_keyset b) {
    for (size_t i = 0; i < WORDS; i++)
        a.words[i] |= b.words[i];
    return a;
}

rl_keyset rl_keyset_and(rl_keyset a, rl_keyset b) {
    for (size_t i = 0; i < WORDS; i++)
        a.words[i] &= b.words[i];
    return a;
}

rl_keyset rl_keyset_minus(rl_keyset a, rl_keyset b) {
    for (size_t i = 0; i < WORDS; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

const rl_dimension *rl_keyset_next(const rl_keyset *set, const rl_dictionary *dictionary,
                                   const rl_dimension *previous) {
    for (size_t at = previous ? previous->key_index + 1 : 0; at < dictionary->keys.count;
         at += WORD_BITS - at % WORD_BITS) {
        uint64_t rest = set->words[at / WORD_BITS] >> (at % WORD_BITS);
        if (rest)
            return dictionary->keys.items[at + (size_t)__builtin_ctzll(rest)];
    }
    return NULL;
}

rl_strings rl_keyset_names(rl_arena *arena, const rl_dictionary *dictionary, rl_keyset set) {
    rl_strings names = {0};
    RL_EACH_MEMBER (key, set, dictionary)
        RL_PUSH(arena, &names, key->name);
    return names;
}

rl_keyset rl_keyset_only(const rl_dictionary *dictionary, rl_keyset set, rl_kind kind) {
    rl_keyset part = {0};
    RL_EACH_MEMBER (key, set, dictionary)
        if (key->kind == kind)
            rl_keyset_add(&part, key);
    return part;
}

const rl_dimension *rl_keyset_finest(const rl_dictionary *dictionary, rl_keyset set) {
    const rl_dimension *finest = NULL;
    RL_EACH_MEMBER (key, set, dictionary)
        if (key->kind == RL_KIND_PLACE && (!finest || rl_depth(key) > rl_depth(finest)))
            finest = key;
    return finest;
}

rl_keyset rl_plain_domains(const rl_shape *shape) {
    return rl_keyset_minus(shape->domains, shape->lists);
}

rl_keyset rl_plain_keys(const rl_shape *shape) {
    return rl_keyset_minus(shape->keys, shape->lists);
}

bool rl_shape_is_sampled(const rl_shape *shape) {
    return shape->timing != RL_TIMELESS && shape->timing != RL_SPANS;
}

/* Each of the set's places, and every place around one. */
static rl_keyset enclosing(const rl_dictionary *dictionary, const rl_keyset *set) {
    rl_keyset places = {0};
    RL_EACH_MEMBER (key, *set, dictionary)
        for (const rl_dimension *place = key; place && key->kind == RL_KIND_PLACE;
             place = place->within)
            rl_keyset_add(&places, place);
    return places;
}

/* A job's cluster is part of its name. It does not put the job on every node of that cluster. */
static bool only_names(const rl_dictionary *dictionary, const rl_dimension *place,
                       const rl_keyset *keys, const rl_shape *named, const rl_shape *other) {
    RL_EACH_MEMBER (label, named->domains, dictionary)
        if (label->kind == RL_KIND_LABEL && label->within == place && !rl_keyset_has(keys, label))
            return rl_is_within(rl_keyset_finest(dictionary, other->keys), place);
    return false;
}

bool rl_shape_joins(rl_keyset *keys, const rl_dictionary *dictionary, const rl_shape *rows,
                    const rl_shape *link) {
    *keys = rl_keyset_or(rl_keyset_and(rows->keys, link->domains),
                         rl_keyset_and(rows->domains, link->keys));
    if (rl_keyset_is_empty(keys))
        return rows->timing != RL_TIMELESS && link->timing != RL_TIMELESS &&
               (rl_keyset_is_empty(&rows->domains) || rl_keyset_is_empty(&link->domains));

    /* The finest place that both sides are at or inside: the coarser of their finest places, or
     * the node for a cpu and a gpu. */
    const rl_dimension *meeting =
        rl_keyset_finest(dictionary, rl_keyset_and(enclosing(dictionary, &rows->keys),
                                                   enclosing(dictionary, &link->keys)));
    const rl_dimension *finest_key = rl_keyset_finest(dictionary, *keys);
    if (meeting && (only_names(dictionary, meeting, keys, link, rows) ||
                    only_names(dictionary, meeting, keys, rows, link)))
        return false;
    return !meeting || (finest_key && rl_depth(finest_key) >= rl_depth(meeting));
}

rl_shape rl_shape_joined(const rl_shape *rows, const rl_shape *link, const rl_keyset *keys) {
    bool takes_time = rows->timing == RL_TIMELESS && link->timing != RL_TIMELESS;
    return (rl_shape){.domains = rl_keyset_or(rows->domains, link->domains),
                      .keys = rl_keyset_or(rows->keys, link->keys),
                      .lists = rl_keyset_minus(rows->lists, *keys),
                      .timing = takes_time ? RL_SPANS : rows->timing};
}
