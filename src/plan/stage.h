/* What a step has to hand while it writes its SQL or reviews its result.
 *
 * The engine supplies the operations. Once one has failed the rest do nothing and give harmless
 * results, so a step never checks: the engine does, when the step returns. */
#ifndef RL_PLAN_STAGE_H
#define RL_PLAN_STAGE_H

#include "plan/step.h"
#include "sql/dialect.h"

typedef struct rl_kernels rl_kernels;

typedef struct rl_stage_operations {
    /* Gives `query` a name, by RL_SQL_CREATE_TABLE or RL_SQL_CREATE_VIEW. */
    void (*keep)(rl_plan_stage *stage, const char *name, const char *query, rl_phrase how);
    /* A relation with the cells that a `read` step needs, as c0, c1... by their places among the
     * dataset's, and, unless that has a "time", a _row. */
    const char *(*source)(rl_plan_stage *stage, const rl_step *read);
    /* Declared, or measured now. */
    int64_t (*interval_us)(rl_plan_stage *stage, rl_plan_dataset *dataset);
    /* The statement as a subquery, if it is one SELECT. */
    const char *(*subquery)(rl_plan_stage *stage, const char *sql);
    /* The first row, as text, of a result that has `count` columns; NULL where there is none. */
    const char **(*ask)(rl_plan_stage *stage, size_t count, const char *query);
    /* A sentence for the reader of the answer. A repeated one is dropped. */
    void (*note)(rl_plan_stage *stage, const char *sentence);
} rl_stage_operations;

struct rl_plan_stage {
    rl_arena *arena;
    const rl_plan *plan;
    const rl_dialect *dialect;
    rl_kernels *kernels; /* NULL if every step is to be plain SQL; see plan/held.h */
    const rl_stage_operations *engine;
    bool bins;       /* plain SQL takes the forms in plan/binned.h */
    bool cannot_ask; /* the statements are to run later, as a script */
};

/* The rest give SQL text. */

#define rl_sql(stage, ...) rl_format((stage)->arena, __VA_ARGS__)
#define rl_say(stage, phrase, ...)                                                                 \
    rl_dialect_say((stage)->arena, (stage)->dialect, phrase, (const char *const[]){__VA_ARGS__})

const char *rl_name(rl_plan_stage *stage, const char *name);
rl_strings rl_names(rl_plan_stage *stage, rl_strings names);
const char *rl_string(rl_plan_stage *stage, const char *text);
const char *rl_number(rl_plan_stage *stage, double number);
const char *rl_integer(rl_plan_stage *stage, int64_t integer);
/* That `text`, which is SQL, matches a glob. */
const char *rl_matches(rl_plan_stage *stage, const char *text, const char *glob);
/* `text` with each match of an RE2 expression replaced. \1 is its first group. */
const char *rl_replace_all(rl_plan_stage *stage, const char *text, const char *pattern,
                           const char *replacement);

/* The names of a step's relation, of its inputs', and of a table that it keeps for itself. */
const char *rl_relation(rl_plan_stage *stage, const rl_step *step);
const char *rl_input(rl_plan_stage *stage, const rl_step *step, size_t index);
const char *rl_helper(rl_plan_stage *stage, const rl_step *step, const char *role);
/* Keeps `query` as that table, and gives its name. */
const char *rl_keep(rl_plan_stage *stage, const rl_step *step, const char *role, const char *query);

/* `prefix` is "" or an alias with its dot. "a, b, ": to go before one more column. */
const char *rl_leading(rl_plan_stage *stage, const char *prefix, rl_strings columns);
/* " GROUP BY a, b" and "PARTITION BY a, b"; nothing for no columns. */
const char *rl_group_by(rl_plan_stage *stage, rl_strings columns);
const char *rl_partition_by(rl_plan_stage *stage, rl_strings columns);
/* That two aliases agree on `keys`, NULL agreeing with NULL. */
const char *rl_same(rl_plan_stage *stage, const char *left, const char *right, rl_strings keys);
/* That none of `columns` is NULL. */
const char *rl_present(rl_plan_stage *stage, const char *prefix, rl_strings columns);
/* The step's columns as a select list. Each comes from `prefix`, unless `computed` holds its name
 * followed by an expression. */
const char *rl_output(rl_plan_stage *stage, const rl_step *step, const char *prefix,
                      rl_strings computed);

/* SELECT rl_output FROM the first input as `r`. */
const char *rl_map(rl_plan_stage *stage, const rl_step *step, rl_strings computed);
const char *rl_union_all(rl_plan_stage *stage, rl_strings queries);

/* The stretch of time that each row of a relation stands for: all time if it has none. */
typedef struct rl_stretch {
    const char *from, *to;
} rl_stretch;

bool rl_has_stretch(const rl_step *step);
/* A stretch or an instant. */
bool rl_has_time(const rl_step *rows);
rl_stretch rl_stretch_of(rl_plan_stage *stage, const rl_step *step, const char *prefix);
/* The last instant in it. One of no length still has its first. */
const char *rl_last_instant(rl_plan_stage *stage, rl_stretch stretch);

typedef struct rl_amount {
    const char *value, *tilt;
} rl_amount;

/* How much of a row's amount accrues in `part` of its span or step. All of it, if that has no
 * length or there is none. */
rl_amount rl_amount_within(rl_plan_stage *stage, const rl_step *step, const char *prefix,
                           rl_stretch part);

/* The window W of the dataset named `clock`; with none, only equal times meet. */
int64_t rl_window_us(rl_plan_stage *stage, const char *clock);
/* Those of several, added up. */
int64_t rl_windows_us(rl_plan_stage *stage, rl_strings clocks);

#endif
