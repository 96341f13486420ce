/* A question, parsed and checked against the dictionary. docs/questions.md gives the syntax. */
#ifndef RL_PLAN_QUESTION_QUESTION_H
#define RL_PLAN_QUESTION_QUESTION_H

#include "catalog/catalog.h"
#include "plan/plan.h"

/* `[DATASET.]NAME`, or the rate of it. */
typedef struct rl_quantity {
    const rl_dimension *dimension;
    const rl_dataset *dataset; /* or NULL */
    bool is_rate;
} rl_quantity;

typedef enum rl_answer_type {
    RL_ANSWER_TEXT,
    RL_ANSWER_NUMBER,
    RL_ANSWER_COUNT,
    RL_ANSWER_TIME,
} rl_answer_type;

/* A column of the answer. */
typedef struct rl_value {
    const char *text;      /* as asked, less the alias */
    const char *unit_less; /* and less the units too */
    const char *alias;     /* or NULL */
    const char *name;      /* unique in the answer */
    rl_quantity quantity;
    const char *summary; /* "mean", "p95", "coverage"...; NULL if the answer is grouped by it */
    bool of_totals;      /* SUMMARY(sum(X)) */
    rl_answer_type type;
    /* For a number: the units that it is computed in, and those that it is shown in. */
    const char *own_units, *units;
    rl_unit own_unit, unit;
} rl_value;

typedef struct rl_test {
    const char *text;
    rl_quantity quantity;  /* for --where */
    const rl_value *value; /* for --having */
    const char *relation;  /* "=", "<=", "~"... */
    /* One of these has items. Numbers are in the units of what they are compared with. */
    rl_strings texts;
    RL_ARRAY(double) numbers;
    RL_ARRAY(int64_t) times;
} rl_test;

typedef RL_ARRAY(const rl_test *) rl_tests;

typedef struct rl_question {
    rl_strings words;
    RL_ARRAY(const rl_value *) columns;
    rl_dimensions by; /* of every column without a summary, in order */
    bool by_time;
    const rl_value *listed; /* with no summary at all: the value whose members to list */
    rl_tests where, having;
    int64_t now_us, from_us, to_us;
    const char *every, *timezone, *max_gap, *sql; /* or NULL */
    const rl_zone *zone;
    rl_datasets using;
    bool unmatched;
    rl_strings sort; /* "+name" or "-name" */
    int64_t limit;   /* negative for none */
} rl_question;

/* The principal, who may be NULL, adds to `where`. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_question_parse(rl_question *out, rl_arena *arena,
                                          const rl_catalog *catalog, rl_strings words,
                                          const rl_principal *principal, rl_error *err);

bool rl_question_has_range(const rl_question *question);

/* "power" or "rate(aperf)", and the units of that. */
const char *rl_quantity_name(rl_arena *arena, rl_quantity quantity);
const char *rl_quantity_units(rl_arena *arena, rl_quantity quantity);
rl_unit rl_quantity_unit(rl_quantity quantity);
/* Whether it is an amount or an allocation, which is divided and never repeated. */
bool rl_quantity_adds(rl_quantity quantity);
/* The rate of one is not. */
bool rl_quantity_is_amount(rl_quantity quantity);

#endif
