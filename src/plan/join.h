/* What the joins have in common. Each adds to its first input, the rows, some columns of its
 * second, the link:
 *
 *   on         the keys on which they agree
 *   take       the link's columns to add. Its rows that agree on these count as one.
 *   divide     a row's _share is divided among the link's rows that it meets: by their _weight if
 *              all have one, else equally. Without it, a link's own _share multiplies the row's.
 *   unmatched  a row that meets none stays, with those columns empty
 *   review     note the keys that the link lacks, and those that are shared
 *   once       of the link's rows for one key, drop each that another repeats with fewer gaps:
 *              a rack's sample that reaches a job through one node is not idle through another */
#ifndef RL_PLAN_JOIN_H
#define RL_PLAN_JOIN_H

#include "plan/stage.h"

#define RL_JOIN_PARAMETERS                                                                         \
    {"on", RL_PARAMETER_COLUMNS, true}, {"take", RL_PARAMETER_TAKEN, false},                       \
        {"divide", RL_PARAMETER_FLAG, false}, {"unmatched", RL_PARAMETER_FLAG, false},             \
        {"review", RL_PARAMETER_FLAG, false}, {                                                    \
        "once", RL_PARAMETER_FLAG, false                                                           \
    }

bool rl_join_derive(rl_step *step, rl_plan *plan, rl_error *err);
/* "join on node, adding rack": `how` goes after the keys. */
const char *rl_join_describe(rl_arena *arena, const rl_step *step, const char *how);

/* A query for what the rows meet: `group`, the taken columns, and _share if there is one. `link` is
 * a relation with the link's columns and `group`, which stands for the keys. */
const char *rl_join_members(rl_plan_stage *stage, const rl_step *step, const char *link,
                            rl_strings group);
/* For rl_output: the taken columns and the share, with the rows as `r` and the members as `m`. */
rl_strings rl_join_columns(rl_plan_stage *stage, const rl_step *step);
const char *rl_join_keyword(const rl_step *step);

/* The rows of the table `from` but those that another row of the same `group` repeats in `columns`
 * with fewer of them empty. */
const char *rl_fullest(rl_plan_stage *stage, const char *from, rl_strings group,
                       rl_strings columns);

#endif
