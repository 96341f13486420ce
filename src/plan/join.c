#include "plan/join.h"

static bool link_has_shares(const rl_step *step) {
    return rl_step_flag(step, "divide") || rl_step_has(step->inputs.items[1], "_share");
}

bool rl_join_derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_strings take = rl_step_list(&plan->arena, step, "take");
    if (!rl_step_needs(step->inputs.items[1], rl_step_list(&plan->arena, step, "on"), err))
        return false;
    RL_EACH (column, take)
        if (rl_step_has(step, *column))
            return rl_step_fault(err, "the rows already have '%s'", *column);
    rl_step_add(step, plan, take);
    if (link_has_shares(step))
        rl_step_add(step, plan, RL_STRINGS("_share"));
    return true;
}

const char *rl_join_describe(rl_arena *arena, const rl_step *step, const char *how) {
    bool by_row = rl_strings_has(rl_step_list(arena, step, "on"), "_row");
    const char *keys = rl_step_words(arena, step, "on", by_row ? "the source row" : NULL);
    const char *taken = rl_step_words(arena, step, "take", NULL);
    return rl_format(arena, "join%s%s%s%s%s%s", keys ? " on " : "", keys ? keys : "", how,
                     taken ? ", adding " : "", taken ? taken : "",
                     rl_step_flag(step, "divide") ? ", dividing amounts" : "");
}

const char *rl_fullest(rl_plan_stage *stage, const char *from, rl_strings group,
                       rl_strings columns) {
    if (!columns.count)
        return rl_sql(stage, "SELECT * FROM %s", from);
    rl_strings repeats = {0};
    rl_strings adds = {0};
    RL_EACH (column, columns) {
        const char *name = rl_name(stage, *column);
        RL_PUSH(stage->arena, &repeats, rl_sql(stage, "(a.%1$s IS NULL OR a.%1$s = b.%1$s)", name));
        RL_PUSH(stage->arena, &adds,
                rl_sql(stage, "(a.%1$s IS NULL AND b.%1$s IS NOT NULL)", name));
    }
    const char *full = rl_present(stage, "", columns);
    return rl_sql(stage,
                  "SELECT * FROM %1$s WHERE %2$s\n"
                  "UNION ALL SELECT a.* FROM (SELECT * FROM %1$s WHERE NOT (%2$s)) a\n"
                  "ANTI JOIN %1$s b ON %3$s AND %4$s AND (%5$s)",
                  from, full, rl_same(stage, "a", "b", group),
                  rl_join(stage->arena, repeats, " AND "), rl_join(stage->arena, adds, " OR "));
}

/* A link's row that stands twice is one claim. */
static const char *divided(rl_plan_stage *stage, const rl_step *step, const char *link,
                           rl_strings group) {
    const char *share = rl_step_has(step->inputs.items[1], "_weight")
                            ? "CASE WHEN count(_weight) OVER w = count(*) OVER w\n"
                              "AND min(_weight) OVER w >= 0 AND sum(_weight) OVER w > 0\n"
                              "THEN _weight / sum(_weight) OVER w ELSE 1e0 / count(*) OVER w END"
                            : "1e0 / count(*) OVER w";
    return rl_sql(stage,
                  "(SELECT *, %s AS _share\nFROM (SELECT DISTINCT * FROM %s) WINDOW w AS (%s))",
                  share, link, rl_partition_by(stage, group));
}

const char *rl_join_members(rl_plan_stage *stage, const rl_step *step, const char *link,
                            rl_strings group) {
    rl_strings take = rl_step_list(stage->arena, step, "take");
    rl_strings kept = rl_strings_concat(stage->arena, group, take);
    const char *members =
        rl_sql(stage, "SELECT %s%s AS _share FROM %s%s HAVING count(*) > 0",
               rl_leading(stage, "", kept), link_has_shares(step) ? "sum(_share)" : "min(1e0)",
               rl_step_flag(step, "divide") ? divided(stage, step, link, group) : link,
               rl_group_by(stage, kept));
    if (!rl_step_flag(step, "once") || !take.count)
        return members;
    return rl_fullest(stage, rl_keep(stage, step, "members", members), group, take);
}

rl_strings rl_join_columns(rl_plan_stage *stage, const rl_step *step) {
    rl_strings take = rl_step_list(stage->arena, step, "take");
    rl_strings computed = {0};
    RL_EACH (column, take) {
        RL_PUSH(stage->arena, &computed, *column);
        RL_PUSH(stage->arena, &computed, rl_sql(stage, "m.%s", rl_name(stage, *column)));
    }
    RL_PUSH(stage->arena, &computed, "_share");
    RL_PUSH(stage->arena, &computed,
            rl_step_has(step->inputs.items[0], "_share") ? "r._share * coalesce(m._share, 1e0)"
                                                         : "coalesce(m._share, 1e0)");
    return computed;
}

const char *rl_join_keyword(const rl_step *step) {
    return rl_step_flag(step, "unmatched") ? "LEFT JOIN" : "JOIN";
}
