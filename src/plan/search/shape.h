/* What the planner knows of a relation, and when two relations may be joined. */
#ifndef RL_PLAN_SEARCH_SHAPE_H
#define RL_PLAN_SEARCH_SHAPE_H

#include "catalog/catalog.h"

/* A set of places and labels. Zero is the empty set. */
typedef struct rl_keyset {
    uint64_t words[RL_MAX_KEYS / 64];
} rl_keyset;

bool rl_keyset_has(const rl_keyset *set, const rl_dimension *key);
void rl_keyset_add(rl_keyset *set, const rl_dimension *key);
bool rl_keyset_is_empty(const rl_keyset *set);
bool rl_keyset_equal(const rl_keyset *a, const rl_keyset *b);
bool rl_keyset_meets(const rl_keyset *a, const rl_keyset *b);
bool rl_keyset_covers(const rl_keyset *whole, const rl_keyset *part);
rl_keyset rl_keyset_or(rl_keyset a, rl_keyset b);
rl_keyset rl_keyset_and(rl_keyset a, rl_keyset b);
rl_keyset rl_keyset_minus(rl_keyset a, rl_keyset b);
rl_keyset rl_keyset_of(const rl_dimension *key);

/* The first member after `previous`, which may be NULL, in the dictionary's order; else NULL. */
const rl_dimension *rl_keyset_next(const rl_keyset *set, const rl_dictionary *dictionary,
                                   const rl_dimension *previous);
/* Declares `key` as each member of `set`, an lvalue, in turn. */
#define RL_EACH_MEMBER(key, set, dictionary)                                                       \
    for (const rl_dimension *(key) = rl_keyset_next(&(set), dictionary, NULL); key;                \
         (key) = rl_keyset_next(&(set), dictionary, key))

rl_strings rl_keyset_names(rl_arena *arena, const rl_dictionary *dictionary, rl_keyset set);
/* Those of one kind. */
rl_keyset rl_keyset_only(const rl_dictionary *dictionary, rl_keyset set, rl_kind kind);
/* The place that is nested deepest, or NULL. */
const rl_dimension *rl_keyset_finest(const rl_dictionary *dictionary, rl_keyset set);

typedef struct rl_shape {
    rl_keyset domains; /* what a row is about */
    rl_keyset keys;    /* those, and the places and labels that it has as values */
    rl_keyset lists;   /* the keys that are still lists in one cell */
    rl_timing timing;
} rl_shape;

/* Those that are not lists. */
rl_keyset rl_plain_domains(const rl_shape *shape);
rl_keyset rl_plain_keys(const rl_shape *shape);
/* Whether its rows are instants or steps of series, rather than spans or facts. */
bool rl_shape_is_sampled(const rl_shape *shape);
/* Whether a join of the two would relate things, and not just times. If so, gives its keys. */
bool rl_shape_joins(rl_keyset *keys, const rl_dictionary *dictionary, const rl_shape *rows,
                    const rl_shape *link);
rl_shape rl_shape_joined(const rl_shape *rows, const rl_shape *link, const rl_keyset *keys);

#endif
