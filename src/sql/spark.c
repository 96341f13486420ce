#include "sql/spark.h"

#include "base/utf8.h"
#include "sql/quote.h"

#include <string.h>

static const char *name(rl_arena *arena, const char *text) {
    rl_text quoted = {.arena = arena};
    for (; *text; text++)
        rl_text_add(&quoted, *text == '`' ? "`%c" : "%c", *text);
    return rl_format(arena, "`%s`", rl_text_get(&quoted));
}

/* The literal is plain ASCII, in which neither Spark's ${variables} nor the way that spark-sql cuts
 * a script into statements finds anything to act on. */
static const char *string(rl_arena *arena, const char *text) {
    rl_text quoted = {.arena = arena};
    for (rl_slice rest = rl_slice_of(text); rest.length;) {
        uint32_t c = rl_utf8_take(&rest);
        if (c == '\\')
            rl_text_add(&quoted, "\\\\");
        else if (c > UINT16_MAX)
            rl_text_add(&quoted, "\\U%08X", c);
        else if (c < ' ' || c > '~' || c == '\'' || c == ';' || (c == '$' && *rest.data == '{'))
            rl_text_add(&quoted, "\\u%04X", c);
        else
            rl_text_add(&quoted, "%c", (char)c);
    }
    return rl_format(arena, "'%s'", rl_text_get(&quoted));
}

static const char *glob(rl_arena *arena, const char *text) {
    return string(arena, rl_java_glob(arena, text));
}

static const char *pattern(rl_arena *arena, const char *text) {
    return string(arena, rl_java_pattern(arena, text));
}

static const char *replacement(rl_arena *arena, const char *text) {
    return string(arena, rl_java_replacement(arena, text));
}

#define FLOOR_DIVIDE(number, by) "((" number " - pmod(" number ", " by ")) div " by ")"

/* The calendar of base/period.c, where $2 is the period's name and $3 the zone's. */
#define DAY_US "86400000000"
#define LOCAL_DAY FLOOR_DIVIDE("unix_micros(from_utc_timestamp(timestamp_micros($1), $3))", DAY_US)
#define LOCAL_DATE "CAST(from_utc_timestamp(timestamp_micros($1), $3) AS DATE)"
#define PERIOD_ON_THE_WALL                                                                         \
    "CASE $2 WHEN 'day' THEN " LOCAL_DAY " WHEN 'week' THEN " FLOOR_DIVIDE(                        \
        LOCAL_DAY " + 3", "7") " WHEN 'month' THEN (year(" LOCAL_DATE                              \
                               ") - 1970) * 12 + month(" LOCAL_DATE ") - 1"                        \
                               " ELSE year(" LOCAL_DATE ") - 1970 END"
#define PERIOD_START(index)                                                                        \
    "unix_micros(to_utc_timestamp(timestamp_micros(" DAY_US " * CASE $2 WHEN 'day' THEN " index    \
    " WHEN 'week' THEN (" index                                                                    \
    ") * 7 - 3 ELSE unix_date(add_months(DATE '1970-01-01', CAST((" index                          \
    ") * IF($2 = 'year', 12, 1) AS INT))) END), $3))"

const rl_dialect rl_spark_sql = {
    .name = name,
    .string = string,
    .number = rl_sql_number,
    .glob = glob,
    .pattern = pattern,
    .replacement = replacement,
    /* It makes tables as files, and has neither the kernels nor RL_SQL_JOIN_NEAREST. */
    .phrases =
        {
            [RL_SQL_CREATE_VIEW] = "CREATE OR REPLACE TEMPORARY VIEW $1 AS\n$2",
            [RL_SQL_FLOOR_DIVIDE] = FLOOR_DIVIDE("$1", "$2"),
            /* NaN is greater than any number. */
            [RL_SQL_IS_FINITE] = "(abs($1) < double('Infinity'))",
            [RL_SQL_QUANTILE] = "percentile($1, $2)",
            [RL_SQL_MATCHES] = "(decode(encode($1, 'UTF-8'), 'ISO-8859-1') RLIKE $2)",
            /* Each number becomes a 0, the count of its digits, and those. */
            [RL_SQL_NATURAL_ORDER] = /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma) */
            "array_join(transform(regexp_extract_all($1, '[0-9]+|[^0-9]+', 0), _part ->\n"
            "IF(_part RLIKE '^[0-9]', lpad(length(trim(LEADING '0' FROM _part)), 8, '0')\n"
            "|| trim(LEADING '0' FROM _part), _part)), '')",
            [RL_SQL_REPLACE_ALL] = "regexp_replace($1, $2, $3)",
            [RL_SQL_MEMBERS] =
                "array_remove(slice(split(IF(instr($1, '\\0') = 0,\n"
                "raise_error('a cell that lists members must be read as a list'), $1), '\\0'),\n"
                "2, 1000000), '')",
            [RL_SQL_AS_LIST] = "('\\0' || array_join(array_sort(collect_set($1)), '\\0'))",
            [RL_SQL_LENGTH] = "CAST(array_size($1) AS BIGINT)",
            [RL_SQL_EACH_MEMBER] = "explode_outer($1)",
            /* A sequence would count down. */
            [RL_SQL_EACH_NUMBER] = "explode(CASE WHEN $1 <= $2 THEN sequence($1, $2)\n"
                                   "WHEN $1 > $2 THEN array() ELSE array(NULL) END)",
            /* Where the clocks changed across midnight, the date on the wall is not the period's.
             */
            [RL_SQL_PERIOD] =
                "(" PERIOD_ON_THE_WALL "\n"
                "+ CASE WHEN $1 >= " PERIOD_START(
                    PERIOD_ON_THE_WALL
                    " + 1") " THEN 1\n"
                            "WHEN $1 < " PERIOD_START(PERIOD_ON_THE_WALL) " THEN -1 ELSE 0 END)",
            [RL_SQL_PERIOD_START] = PERIOD_START("$1"),
            [RL_SQL_TIMESTAMP] = "timestamp_micros($1)",
        },
};

/* clang-format off */
static const char *settings[] = {
    "spark.sql.variable.substitute",               "false",
    "spark.sql.parser.escapedStringLiterals",      "false",
    "spark.sql.ansi.enabled",                      "true",
    "spark.sql.ansi.enforceReservedKeywords",      "false",
    "spark.sql.caseSensitive",                     "false",
    "spark.sql.orderByOrdinal",                    "true",
    "spark.sql.session.timeZone",                  "UTC",
    "spark.sql.timestampType",                     "TIMESTAMP_LTZ",
    "spark.sql.parquet.outputTimestampType",       "TIMESTAMP_MICROS",
    "spark.sql.legacy.parquet.nanosAsLong",        "true",
    "spark.sql.execution.arrow.compression.codec", "none",
    "spark.sql.view.maxNestedViewDepth",           "20000",
    /* Either would give part of an answer as if it were all. */
    "spark.sql.files.ignoreCorruptFiles",          "false",
    "spark.sql.files.ignoreMissingFiles",          "false",
    /* An inferred filter could divide before the test that guards the division. */
    "spark.sql.constraintPropagation.enabled",     "false",
};
/* clang-format on */

const rl_strings rl_spark_settings = {settings, RL_COUNT_OF(settings)};

const char *rl_spark_type(const char *type) {
    static const char *const types[][2] = {
        {"VARCHAR", "STRING"},
        {"BOOLEAN", "BOOLEAN"},
        {"TINYINT", "TINYINT"},
        {"SMALLINT", "SMALLINT"},
        {"INTEGER", "INT"},
        {"BIGINT", "BIGINT"},
        {"UTINYINT", "SMALLINT"},
        {"USMALLINT", "INT"},
        {"UINTEGER", "BIGINT"},
        {"UBIGINT", "DECIMAL(20,0)"},
        {"FLOAT", "FLOAT"},
        {"DOUBLE", "DOUBLE"},
        {"DATE", "DATE"},
        {"TIMESTAMP", "TIMESTAMP"},
        {"TIMESTAMP WITH TIME ZONE", "TIMESTAMP"},
        {"TIMESTAMP_NS", "BIGINT"},
        {"TIMESTAMPTZ_NS", "BIGINT"},
    };
    for (size_t i = 0; i < RL_COUNT_OF(types); i++)
        if (rl_equal(type, types[i][0]))
            return types[i][1];
    return strncmp(type, "DECIMAL(", strlen("DECIMAL(")) == 0 && !strchr(type, '[') ? type : NULL;
}
