/* The search's own state, and what its parts ask of each other. */
#ifndef RL_PLAN_SEARCH_INTERNAL_H
#define RL_PLAN_SEARCH_INTERNAL_H

#include "plan/search/search.h"

/* A tie needs two to show, and its message can name a few. */
enum { RL_TIES_KEPT = 4 };

/* Tables that a route could use alike. */
typedef struct rl_link_class {
    const rl_shape *shape;
    rl_tables tables;
} rl_link_class;

typedef struct rl_holder {
    const rl_dataset *dataset;
    const rl_column *column;
} rl_holder;

typedef struct rl_way_memo {
    const rl_dataset *dataset;
    int form;
    bool is_open; /* being worked out */
    rl_ways ways;
    struct rl_way_memo *next;
} rl_way_memo;

typedef struct rl_rule_input {
    const rl_design *design; /* NULL if it cannot be had */
    rl_error *why_not;
    rl_datasets datasets;
} rl_rule_input;

enum { RL_SHAPE_BUCKETS = 256 };

struct rl_search {
    rl_arena *arena;
    const rl_catalog *catalog;
    const rl_dictionary *dictionary;
    rl_datasets datasets;  /* that take part */
    rl_rule_input *inputs; /* by dataset */
    bool is_restricted;    /* by --using */
    /* A label stands in for the one that defaults to it only if no column gives that, or in a
     * second, lenient search once this one has failed. */
    bool is_lenient;
    rl_search *lenient;

    const rl_table **plain;        /* by dataset: the table with no value */
    RL_ARRAY(rl_holder) * holders; /* by dimension */
    RL_ARRAY(rl_link_class) classes;
    RL_ARRAY(const rl_shape *) shapes[RL_SHAPE_BUCKETS];

    rl_way_memo **ways;        /* by dimension */
    size_t open_hits;          /* times that a way was found to need itself */
    const uint8_t **distances; /* by target key, then by key */
    RL_ARRAY(struct rl_route_memo *) routes[RL_SHAPE_BUCKETS];
    size_t effort;
};

/* cost.c */
rl_datasets rl_datasets_with(rl_arena *arena, rl_datasets set, rl_datasets more);
bool rl_datasets_has(rl_datasets set, const rl_dataset *dataset);
bool rl_datasets_equal(rl_datasets a, rl_datasets b);
int rl_cost_compare(const rl_cost *a, const rl_cost *b);
/* Of reading one dataset, and of following a route too. */
rl_cost rl_cost_of(rl_search *search, const rl_dataset *dataset);
rl_cost rl_cost_after(rl_search *search, rl_cost cost, const rl_route *route);

/* tables.c. Equal shapes are one object, so their addresses can be compared. */
rl_search *rl_search_over(const rl_search *model, rl_datasets datasets, bool is_lenient);
const rl_shape *rl_shape_intern(rl_search *search, rl_shape shape);
size_t rl_shape_bucket(const rl_shape *shape);
/* As series in time: with only its domains, and with this timing. */
const rl_shape *rl_shape_as(rl_search *search, const rl_shape *shape, rl_timing timing);
/* Every table that holds a measure, or has a place, a label or time. */
rl_tables rl_tables_holding(rl_search *search, const rl_dimension *dimension);
/* Those that give the spans of what the records are about: a job log, for a table of jobs. */
rl_tables rl_tables_of_spans(rl_search *search, const rl_shape *records);
/* Counts work, and says whether there is any allowance left. */
bool rl_search_spend(rl_search *search, size_t effort);

/* route.c. The cheapest routes from `start` that reach all of `targets`; those in `used` are free.
 */
rl_routes rl_routes_to(rl_search *search, const rl_shape *start, rl_keyset targets,
                       rl_datasets used);

/* way.c */
rl_ways rl_ways_to(rl_search *search, rl_quantity quantity);
const rl_way *rl_way_keep(rl_search *search, rl_way way);

/* rule.c */
void rl_add_rule_ways(rl_ways *out, rl_search *search, rl_quantity quantity);
/* The ways to one operand of a rule, with its bindings applied. */
rl_ways rl_operand_ways(rl_search *search, const rl_operand *operand, const rl_dataset *preferred);
/* The domains that `way` is summed over beside rows of the shape `other`. */
rl_keyset rl_summed_beside(const rl_way *way, const rl_shape *other);
/* The cheapest attachments of `way` to rows that come from `origin`. */
rl_attachments rl_attach(rl_search *search, const rl_shape *rows, const rl_dataset *origin,
                         rl_datasets used, const rl_way *way, rl_keyset summed);
rl_cost rl_cost_attached(rl_search *search, rl_cost cost, const rl_dataset *origin,
                         const rl_attachment *attachment);

/* choice.c. Fails with RL_ERR_NO_ANSWER. */
RL_MUST_CHECK rl_status rl_decide(rl_decision *decision, rl_search *search,
                                  const rl_question *question, bool has_leader, rl_error *err);

/* missing.c. Each fills in `err`. */
void rl_explain_no_way(rl_search *search, rl_quantity quantity, rl_error *err);
void rl_explain_no_route(rl_search *search, const rl_way *way, rl_keyset targets, rl_error *err);
void rl_explain_no_join(rl_search *search, const rl_way *rows, const rl_way *other, rl_error *err);

#endif
