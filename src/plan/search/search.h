/* The search for how to answer a question. It reads meanings only, and names none of them.
 * README.md in the folder above works an example through.
 *
 *   way         how to come by a value's rows: stored, or derived from other ways
 *   route       the datasets to join, in order, to reach some dimensions from a shape
 *   attachment  how a second value joins a first one's rows, as a rule's operand or a test
 *   choice      a way, with the route and attachments that one question needs
 *   design      the choices for all of a question's values */
#ifndef RL_PLAN_SEARCH_SEARCH_H
#define RL_PLAN_SEARCH_SEARCH_H

#include "plan/question/question.h"
#include "plan/search/shape.h"

/* Compared in this order; less is better. */
typedef struct rl_cost {
    bool timeless; /* time is asked for, and it has none */
    bool divides;  /* an amount among places */
    int derivations;
    rl_datasets datasets; /* by their number; sorted, and never changed once made */
    int interpolations;
    int coarseness; /* of the place at which the measure is taken */
} rl_cost;

typedef RL_ARRAY(const rl_column *) rl_columns;

/* A dataset as a relation: its places, labels and time, with one value's `columns` if there are
 * any. Several such columns are bound by `at:`, which adds domains. */
typedef struct rl_table {
    const rl_dataset *dataset;
    const rl_shape *shape;
    rl_columns columns;
} rl_table;

typedef RL_ARRAY(const rl_table *) rl_tables;

typedef struct rl_route_link {
    const rl_table *table;
    rl_keyset on;
    bool ignores_time; /* it relates whatever it ever does */
} rl_route_link;

typedef struct rl_route {
    RL_ARRAY(rl_route_link) links;
    const rl_shape *shape; /* of everything joined */
} rl_route;

typedef RL_ARRAY(rl_route) rl_routes;

typedef struct rl_way rl_way;
typedef RL_ARRAY(const rl_way *) rl_ways;

typedef struct rl_attachment {
    const rl_way *way;
    size_t operand; /* which of the rule's it is */
    rl_route route; /* from the rows to where the way can join */
    rl_keyset on, summed;
    bool same_row; /* both are read from one row of one dataset */
} rl_attachment;

typedef RL_ARRAY(rl_attachment) rl_attachments;

typedef enum rl_way_kind {
    RL_WAY_STORED,   /* in `table`; also the members of a place or label */
    RL_WAY_INCREASE, /* of the counter in `table` */
    RL_WAY_SPAN,     /* what the span of `table`, else of `from`, supplies: times `from` if any */
    RL_WAY_RATE,     /* of `from` */
    RL_WAY_INTEGRAL, /* of `from` */
    RL_WAY_SAME,     /* `from` by another name: the rate of an amount is its gauge */
    RL_WAY_BOUND,    /* `from` at `bindings` */
    RL_WAY_RULE,     /* on the rows of `from`, with `operands` */
} rl_way_kind;

struct rl_way {
    rl_way_kind kind;
    rl_quantity quantity;
    const rl_shape *shape;
    const rl_dataset *origin; /* whose rows, and clock, it has */
    rl_cost cost;
    int size; /* of its tree */

    const rl_table *table;
    const rl_way *from;
    rl_bindings bindings;
    size_t driver;           /* the operand that `from` is */
    rl_keyset driver_summed; /* if any, `from` gives only the times, and is among `operands` too */
    rl_attachments operands;
};

typedef enum rl_check_kind {
    RL_CHECK_OWN,    /* of the value's own rows */
    RL_CHECK_JOINED, /* of a measure that is joined to each row, as an operand is */
    RL_CHECK_GATE,   /* of a job's or a place's own measure: the route leads to it */
} rl_check_kind;

/* A --where on a measure. */
typedef struct rl_measure_filter {
    rl_check_kind kind;
    const rl_test *test;
    rl_attachment attachment;
} rl_measure_filter;

typedef RL_ARRAY(rl_measure_filter) rl_checks;

typedef struct rl_choice {
    const rl_way *way;
    const rl_shape *shape; /* the way's, less its labels if it is read as a curve */
    rl_checks checks;
    rl_route route;
    rl_cost cost;
} rl_choice;

typedef struct rl_decision {
    const rl_value *value;
    RL_ARRAY(rl_choice) choices; /* several are a union */
    rl_strings passed_over;      /* other datasets that could have given it */
    bool follows;                /* it is read at the times of the leading value */
} rl_decision;

typedef struct rl_design {
    const rl_question *question;
    RL_ARRAY(rl_decision) decisions;
    const rl_decision *leader; /* with time but no --every: whose times the rows have */
} rl_design;

typedef struct rl_search rl_search;

/* All memory is the arena's. Only the datasets in `using`, and SQL rules on them, take part; with
 * none, all do. */
rl_search *rl_search_create(rl_arena *arena, const rl_catalog *catalog,
                            const rl_principal *principal, rl_datasets using);
/* Fails with RL_ERR_NO_ANSWER. */
RL_MUST_CHECK rl_status rl_search_design(rl_design *out, rl_search *search,
                                         const rl_question *question, rl_error *err);
/* How to get the input of a SQL rule, or NULL with the reason in `err`. */
const rl_design *rl_search_rule_input(const rl_search *search, const rl_dataset *rule,
                                      rl_error *err);

/* Where to find how much each `holder` in a link holds, to divide an amount by: in the link's own
 * dataset, else in the first other table of holders that has it. NULL if there is none. */
const rl_dataset *rl_search_holdings(const rl_search *search, const rl_table *link,
                                     const rl_dimension *holder);

/* "bmc", or "the integral of power in bmc" */
const char *rl_way_words(rl_arena *arena, const rl_way *way);

#endif
