#include "engine/spark/scan.h"

#include "sql/spark.h"

#include <string.h>

typedef enum kind { TEXT, WHOLE, DECIMAL, REAL, BOOLEAN, MOMENT, OTHER } kind;

typedef struct cell {
    rl_plan_stage *stage;
    const char *sql, *type; /* the type by DuckDB's name */
    kind kind;
    const char *refusal; /* an expression that fails */
} cell;

static kind kind_of(const char *type) {
    const char *own = rl_spark_type(type);
    if (!own)
        return OTHER;
    if (strstr(type, "TIMESTAMP") || rl_equal(type, "DATE"))
        return MOMENT;
    if (strstr(type, "INT") || strstr(type, ",0)"))
        return WHOLE;
    return rl_equal(own, "STRING")    ? TEXT
           : rl_equal(own, "BOOLEAN") ? BOOLEAN
           : strstr(own, "DECIMAL")   ? DECIMAL
                                      : REAL;
}

static const char *refusal(rl_plan_stage *stage, const rl_source_spec *spec, const char *what) {
    return rl_sql(stage, "raise_error(%s)",
                  rl_string(stage, rl_sql(stage,
                                          "%s: %s is faulty, or in a form that only racklens "
                                          "itself reads",
                                          spec->dataset, what)));
}

static const char *matches(const cell *c, const char *pattern) {
    return rl_sql(c->stage, "%s RLIKE %s", c->sql,
                  rl_string(c->stage, rl_sql(c->stage, "\\A(?:%s)\\z", pattern)));
}

static const char *is_missing(const cell *c) {
    if (c->kind == TEXT)
        return rl_sql(c->stage, "lower(%s) IN ('', 'nan', 'na', 'n/a', 'null', 'none')", c->sql);
    return c->kind == REAL ? rl_sql(c->stage, "isnan(%s)", c->sql) : "FALSE";
}

/* `value` if the cell is `is_usual`; else NULL if it is missing, and otherwise a failure. */
static const char *checked(const cell *c, const char *is_usual, const char *value) {
    return rl_sql(c->stage, "CASE WHEN %s THEN %s\nWHEN %s IS NULL OR %s THEN NULL ELSE %s END",
                  is_usual, value, c->sql, is_missing(c), c->refusal);
}

/* Names */

static const char *as_name(const cell *c, bool is_label) {
    rl_plan_stage *stage = c->stage;
    if (c->kind == WHOLE || c->kind == BOOLEAN)
        return rl_sql(stage, "CAST(%s AS STRING)", c->sql);
    if (c->kind == REAL)
        return checked(c, rl_sql(stage, "abs(%1$s) < 1e18 AND %1$s = rint(%1$s)", c->sql),
                       rl_sql(stage, "CAST(CAST(%s AS BIGINT) AS STRING)", c->sql));
    if (c->kind != TEXT)
        return NULL;
    return checked(c, rl_sql(stage, "instr(%1$s, '\\0') = 0 AND is_valid_utf8(%1$s)", c->sql),
                   rl_sql(stage, "IF(%s, NULL, %s)",
                          is_label ? is_missing(c) : rl_sql(stage, "%s = ''", c->sql), c->sql));
}

/* Numbers */

static const char *as_number(const cell *c) {
    const char *number = rl_sql(c->stage, "CAST(%s AS DOUBLE)", c->sql);
    if (c->kind == TEXT)
        return checked(
            c, matches(c, "[+-]?(\\d{1,200}(\\.\\d*)?|\\.\\d+)([eE](-\\d{1,3}|\\+?0?\\d\\d?))?"),
            number);
    if (c->kind == REAL)
        return checked(c, rl_say(c->stage, RL_SQL_IS_FINITE, c->sql), number);
    return c->kind < MOMENT ? number : NULL;
}

/* Spark makes a decimal of a double through its shortest text, so the double is taken apart. */
static const char *as_residue(const cell *c) {
    if (c->kind == REAL || c->kind == BOOLEAN)
        return "0e0";
    if (c->kind >= MOMENT)
        return NULL;
    const char *number = rl_sql(c->stage, "try_cast(%s AS DOUBLE)", c->sql);
    return rl_sql(c->stage,
                  "IF(abs(%1$s) BETWEEN 9007199254740992e0 AND 18446744073709551616e0,\n"
                  "CAST(CAST(%2$s AS DECIMAL(32,10)) - CAST(floor(%1$s / 4096) AS DECIMAL(20,0)) * "
                  "4096 AS DOUBLE)\n- (%1$s - floor(%1$s / 4096) * 4096e0), 0e0)",
                  number, c->sql);
}

/* Times */

/* Microseconds from a whole number that is not negative, and the parts of it as microseconds of a
 * second and of a millisecond. See rl_time_from_epoch. */
static const char *from_epoch(const cell *c, rl_epoch_unit unit, const char *whole,
                              const char *of_second, const char *of_millisecond) {
    static const char *const limits[] = {NULL, "100000000000", "100000000000000",
                                         "100000000000000000", "9223372036854775807"};
    const char *values[] = {NULL, rl_sql(c->stage, "%s * 1000000 + %s", whole, of_second),
                            rl_sql(c->stage, "%s * 1000 + %s", whole, of_millisecond), whole,
                            rl_sql(c->stage, "%s div 1000", whole)};
    rl_text cases = {.arena = c->stage->arena};
    if (unit == RL_EPOCH_BY_SIZE) /* it may be a date without separators */
        rl_text_add(&cases,
                    "\nWHEN %1$s BETWEEN 19900101 AND 20991231 OR %1$s BETWEEN 199001010000 AND "
                    "209912319999\nOR %1$s BETWEEN 19900101000000 AND 20991231999999 THEN %2$s",
                    whole, c->refusal);
    for (rl_epoch_unit each = RL_EPOCH_S; each <= RL_EPOCH_NS; each++)
        if (unit == each || unit == RL_EPOCH_BY_SIZE)
            rl_text_add(&cases, "\nWHEN %s < %s THEN %s", whole, limits[each], values[each]);
    return rl_sql(c->stage, "CASE%s ELSE %s END", rl_text_get(&cases), c->refusal);
}

static const char *number_as_time(const cell *c, rl_epoch_unit unit) {
    rl_plan_stage *stage = c->stage;
    const char *is_usual = rl_sql(stage, "%s BETWEEN 0 AND 9000000000000000000", c->sql);
    const char *whole = rl_sql(stage, "CAST(%s AS BIGINT)", c->sql);
    if (c->kind == WHOLE)
        return checked(c, is_usual, from_epoch(c, unit, whole, "0", "0"));
    const char *real = rl_sql(stage, "CAST(%s AS DOUBLE)", c->sql);
    const char *part = rl_sql(stage, "(%s - %s)", real, whole);
    return checked(c, is_usual,
                   from_epoch(c, unit, whole, rl_sql(stage, "floor(%s * 1e6 + 5e-1)", part),
                              rl_sql(stage, "floor(%s * 1e3 + 5e-1)", part)));
}

#define DATE_PATTERN "(19|2\\d)\\d\\d-\\d\\d-\\d\\d"
#define MINUTE_PATTERN "[T ]([01]\\d|2[0-3]):[0-5]\\d"
#define SECOND_PATTERN ":[0-5]\\d(\\.\\d{1,9})?"
#define LOCAL_PATTERN DATE_PATTERN "(" MINUTE_PATTERN "(" SECOND_PATTERN ")?)?"
#define ZONED_PATTERN                                                                              \
    DATE_PATTERN MINUTE_PATTERN SECOND_PATTERN "(Z| ?UTC| ?[+-](0\\d|1[0-4])(:?[0-5]\\d)?)"

/* A local time comes as if it were UTC. */
static const char *text_as_time(const cell *c, rl_epoch_unit unit) {
    rl_plan_stage *stage = c->stage;
    const char *whole = rl_sql(stage, "CAST(substring_index(%s, '.', 1) AS BIGINT)", c->sql);
    const char *part = rl_sql(
        stage,
        "IF(instr(%1$s, '.') = 0, 0, CAST(rpad(substring_index(%1$s, '.', -1), 6, '0') AS BIGINT))",
        c->sql);
    const char *written = checked(
        c, matches(c, LOCAL_PATTERN "|" ZONED_PATTERN),
        rl_sql(stage, "coalesce(unix_micros(try_cast(%s AS TIMESTAMP)), %s)", c->sql, c->refusal));
    return rl_sql(stage, "IF(%s, %s,\n%s)", matches(c, "[1-8]?\\d{1,18}(\\.\\d+)?"),
                  from_epoch(c, unit, whole, part, rl_sql(stage, "%s div 1000", part)), written);
}

static const char *moment_as_time(const cell *c) {
    const char *time = rl_sql(
        c->stage, strstr(c->type, "_NS") ? "(%s div 1000)" : "unix_micros(CAST(%s AS TIMESTAMP))",
        c->sql);
    /* The years 1900 to 2199, which leaves out DuckDB's infinities and Spark's older calendar. */
    return checked(c, rl_sql(c->stage, "%s BETWEEN -2208988800000000 AND 7258118400000000", time),
                   time);
}

static bool is_time(const rl_source_column *column) {
    return column->reading == RL_READ_TIME || column->reading == RL_READ_EDGE;
}

static bool has_zone(const rl_source_spec *spec) {
    return spec->timezone && !rl_equal(spec->timezone, "UTC");
}

static const char *is_local(const cell *c) {
    if (c->kind == TEXT)
        return matches(c, LOCAL_PATTERN);
    return c->kind == MOMENT && !strstr(c->type, "Z") ? "TRUE" : "FALSE";
}

/* Java too takes a repeated time as the first, and gives a skipped one the earlier offset. */
static const char *from_local(rl_plan_stage *stage, const char *local, const char *zone) {
    return rl_sql(stage, "unix_micros(to_utc_timestamp(timestamp_micros(%s), %s))", local, zone);
}

static const char *to_local(rl_plan_stage *stage, const char *time, const char *zone) {
    return rl_sql(stage, "unix_micros(from_utc_timestamp(timestamp_micros(%s), %s))", time, zone);
}

static const char *as_time(const cell *c, rl_epoch_unit unit) {
    return c->kind == TEXT     ? text_as_time(c, unit)
           : c->kind == MOMENT ? moment_as_time(c)
           : c->kind < BOOLEAN ? number_as_time(c, unit)
                               : NULL;
}

static const char *read_cell(const cell *c, const rl_source_column *column) {
    switch (column->reading) {
    case RL_READ_NAME:
    case RL_READ_LABEL:
        return as_name(c, column->reading == RL_READ_LABEL);
    case RL_READ_NUMBER:
        return as_number(c);
    case RL_READ_RESIDUE:
        return as_residue(c);
    case RL_READ_TIME:
    case RL_READ_EDGE:
        return as_time(c, column->epoch_unit);
    default:
        return NULL;
    }
}

const char *rl_scan_doubts(rl_plan_stage *stage, const rl_source_spec *spec, const char *relation) {
    rl_strings locals = {0};
    for (size_t i = 0; has_zone(spec) && i < spec->columns.count; i++)
        if (is_time(&spec->columns.items[i]))
            RL_PUSH(stage->arena, &locals, rl_sql(stage, "l%zu", i));
    if (!locals.count)
        return NULL;
    const char *zone = rl_string(stage, spec->timezone);
    /* A repeated time is also right with the offset of the day after. */
    const char *again =
        rl_sql(stage, "(%s - 86400000000)", from_local(stage, "l + 86400000000", zone));
    const char *first = from_local(stage, "l", zone);
    return rl_sql(stage,
                  "SELECT max(l) FILTER (WHERE %s > %s AND %s = l), max(l) FILTER (WHERE %s <> l)\n"
                  "FROM (SELECT explode(array(%s)) AS l FROM %s)",
                  again, first, to_local(stage, again, zone), to_local(stage, first, zone),
                  rl_join(stage->arena, locals, ", "), relation);
}

/* Rows */

static const char *trimmed(rl_plan_stage *stage, const char *text) {
    return rl_sql(stage, "btrim(%s, ' \\t\\r\\n')", text);
}

/* A query for each line's fields, as the list `f`. Spark's own CSV reader lets through much that
 * is not CSV, such as a quote that is never closed. */
static const char *csv_fields(rl_plan_stage *stage, const rl_source_spec *spec,
                              const rl_portable_file *file, const char *view) {
    const char *comma = rl_string(stage, (char[]){file->delimiter, '\0'});
    const char *field = rl_sql(stage, "(?:\"((?:[^\"]++|\"\")*+)\"|([^\"\\x%1$02X]*+))\\x%1$02X",
                               (unsigned)file->delimiter);
    const char *line = rl_sql(stage, "(value || %s)", comma);
    const char *parted =
        rl_sql(stage,
               "CASE WHEN instr(value, '\\0') > 0 OR NOT is_valid_utf8(value) THEN %1$s\n"
               "WHEN instr(value, '\"') = 0 THEN replace(%2$s, %3$s, '\\0')\n"
               "WHEN %2$s RLIKE %4$s\nTHEN replace(regexp_replace(%2$s, %5$s, '$1$2\\0'), '\"\"', "
               "'\"') ELSE %1$s END",
               refusal(stage, spec, "a line"), line, comma,
               rl_string(stage, rl_sql(stage, "\\A(?:%s)++\\z", field)), rl_string(stage, field));

    /* A row of blanks, or the header in another spelling, is passed over by our reader. */
    rl_strings filled = {0};
    for (size_t i = 0; i < spec->columns.count; i++)
        RL_PUSH(stage->arena, &filled,
                rl_sql(stage, "btrim(f[%zu], ' \\t\\uFEFF') NOT IN ('', %s)", file->positions[i],
                       rl_string(stage, file->header.items[file->positions[i]])));
    return rl_sql(stage,
                  "SELECT IF(size(f) = %zu AND (%s), f, %s) AS f\n"
                  "FROM (SELECT split(%s, '\\0') AS f\nFROM %s WHERE value NOT IN ('', %s))",
                  file->header.count + 1, rl_join(stage->arena, filled, " OR "),
                  refusal(stage, spec, "a row"), parted, view, rl_string(stage, file->header_line));
}

const char *rl_scan_columns(rl_plan_stage *stage, const rl_source_spec *spec,
                            const rl_portable_file *file) {
    rl_strings columns = {0};
    for (size_t i = 0; i < spec->columns.count; i++)
        rl_strings_add(stage->arena, &columns,
                       rl_sql(stage, "%s %s", rl_name(stage, spec->columns.items[i].name),
                              rl_spark_type(file->types.items[i])));
    return rl_sql(stage, "(%s)", rl_join(stage->arena, columns, ", "));
}

/* Three SELECTs, each over the last: the cells as t0, t1..., their values, and those in UTC. */
typedef struct lists {
    rl_strings cells, values, results;
} lists;

static void add_result(lists *out, const cell *c, const rl_source_spec *spec, size_t index) {
    rl_plan_stage *stage = c->stage;
    const rl_source_column *column = &spec->columns.items[index];
    const char *result = rl_sql(stage, "v%zu", index);
    if (is_time(column) && has_zone(spec)) {
        RL_PUSH(stage->arena, &out->values, rl_sql(stage, "%s AS is_local%zu", is_local(c), index));
        RL_PUSH(stage->arena, &out->results,
                rl_sql(stage, "IF(is_local%1$zu, v%1$zu, NULL) AS l%1$zu", index));
        result = rl_sql(stage, "IF(is_local%zu, %s, %s)", index,
                        from_local(stage, result, rl_string(stage, spec->timezone)), result);
    }
    if (column->reading == RL_READ_EDGE)
        result = rl_sql(stage, "nullif(%s, 0)", result);
    RL_PUSH(stage->arena, &out->results, rl_sql(stage, "%s AS c%zu", result, index));
}

const char *rl_scan_query(rl_plan_stage *stage, const rl_source_spec *spec,
                          const rl_portable_file *file, const char *view) {
    bool is_csv = file->delimiter != '\0';
    lists all = {0};
    for (size_t i = 0; i < spec->columns.count; i++) {
        const rl_source_column *column = &spec->columns.items[i];
        const char *type = is_csv ? "VARCHAR" : file->types.items[i];
        cell c = {stage, rl_sql(stage, "t%zu", i), type, kind_of(type),
                  refusal(stage, spec, rl_sql(stage, "a cell of '%s'", column->name))};
        const char *value = read_cell(&c, column);
        /* spark-sql would cut a script at such a name, even in backticks. */
        if (!value || (!is_csv && strpbrk(column->name, "'\";$\\\r\n")))
            return NULL;
        const char *stored =
            is_csv ? rl_sql(stage, "f[%zu]", file->positions[i]) : rl_name(stage, column->name);
        RL_PUSH(stage->arena, &all.cells,
                rl_sql(stage, "%s AS %s", c.kind == TEXT ? trimmed(stage, stored) : stored, c.sql));
        RL_PUSH(stage->arena, &all.values, rl_sql(stage, "%s AS v%zu", value, i));
        add_result(&all, &c, spec, i);
    }
    return rl_sql(stage, "SELECT %s\nFROM (SELECT %s\nFROM (SELECT %s\nFROM %s))",
                  rl_join(stage->arena, all.results, ", "),
                  rl_join(stage->arena, all.values, ",\n"), rl_join(stage->arena, all.cells, ", "),
                  is_csv ? rl_sql(stage, "(%s)", csv_fields(stage, spec, file, view)) : view);
}
