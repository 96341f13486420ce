#include "sql/dialect.h"

#include "sql/quote.h"

#include <string.h>

const rl_dialect rl_duckdb = {
    .name = rl_sql_name,
    .string = rl_sql_string,
    .number = rl_sql_number,
    .glob = rl_sql_string,
    .pattern = rl_sql_string,
    .replacement = rl_sql_string,
    .phrases =
        {
            [RL_SQL_CREATE_TABLE] = "CREATE TABLE $1 AS\n$2",
            [RL_SQL_CREATE_VIEW] = "CREATE VIEW $1 AS\n$2",
            /* `//` rounds towards zero, which would misplace times before 1970. */
            [RL_SQL_FLOOR_DIVIDE] = "(($1) // $2 - CAST(($1) % $2 < 0 AS BIGINT))",
            [RL_SQL_IS_FINITE] = "isfinite($1)",
            [RL_SQL_QUANTILE] = "quantile_cont($1, $2)",
            [RL_SQL_MATCHES] = "($1 GLOB $2)",
            [RL_SQL_NATURAL_ORDER] = "rl_natural($1)",
            [RL_SQL_REPLACE_ALL] = "regexp_replace($1, $2, $3, 'g')",
            [RL_SQL_MEMBERS] = "rl_list($1)",
            [RL_SQL_AS_LIST] = "CAST(to_json(list($1 ORDER BY $1)) AS VARCHAR)",
            [RL_SQL_LENGTH] = "len($1)",
            [RL_SQL_EACH_MEMBER] = "unnest(CASE WHEN len($1) > 0 THEN $1 ELSE [NULL] END)",
            [RL_SQL_EACH_NUMBER] = "unnest(coalesce(generate_series($1, $2), [NULL]))",
            [RL_SQL_PERIOD] = "rl_period($1, $2, $3)",
            [RL_SQL_PERIOD_START] = "rl_period_start($1, $2, $3)",
            [RL_SQL_TIMESTAMP] = "make_timestamptz($1)",
            [RL_SQL_JOIN_NEAREST] = "ASOF LEFT JOIN $1 ON $2 AND $3",
            [RL_SQL_FLOW] = "rl_rows($1)",
            [RL_SQL_RESULTS] = "rl_results($1)",
            [RL_SQL_INTERPOLATE] = "rl_interpolate($1, $2, $3$4)",
            [RL_SQL_LOCATE] = "rl_locate($1, $2$3)",
        },
};

const char *rl_dialect_say(rl_arena *arena, const rl_dialect *dialect, rl_phrase phrase,
                           const char *const *arguments) {
    rl_text text = {.arena = arena};
    const char *rest = dialect->phrases[phrase];
    for (const char *mark; (mark = strchr(rest, '$')); rest = mark + 2) {
        rl_text_append(&text, (rl_slice){rest, (size_t)(mark - rest)});
        rl_text_append(&text, rl_slice_of(arguments[mark[1] - '1']));
    }
    rl_text_append(&text, rl_slice_of(rest));
    return rl_text_get(&text);
}
