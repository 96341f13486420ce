/* Each test mirrors a spelling that rl_time_parse reads, and errs towards keeping a row: the plan's
 * own exact test follows. What is missing or has another spelling is kept, so that it is counted or
 * refused as it would be in a file. */
#include "database/time_filter.h"

#include "base/calendar.h"
#include "sql/quote.h"

#include <math.h>

enum { HOUR_S = 3600, TWO_DAYS_S = 2 * RL_DAY_S };

static const double YEAR_10000_S = 253402300800;

/* [from, to), in whole seconds or in a column's own units. Infinite where it has no bound. */
typedef struct bounds {
    double from, to;
} bounds;

typedef struct operand {
    rl_arena *arena;
    const char *sql;
    rl_sql_type type;
    rl_epoch_unit unit;
    const rl_zone *zone;
} operand;

const char *rl_column_sql(rl_arena *arena, const char *name) {
    return rl_format(arena, "r.%s", rl_sql_name(arena, name));
}

/* Either literal may be NULL. */
static const char *between(const operand *o, const char *from, const char *to) {
    if (from && to)
        return rl_format(o->arena, "%1$s >= %2$s AND %1$s < %3$s", o->sql, from, to);
    return from || to ? rl_format(o->arena, "%s %s %s", o->sql, from ? ">=" : "<", from ? from : to)
                      : "1 = 1";
}

/* Timestamps */

static bool is_writable(double time_s) {
    return fabs(time_s) < 1e12 && rl_time_in_range((int64_t)time_s * RL_SECOND_US);
}

/* The first `length` characters of the time in ISO 8601, in quotes; NULL if it is no bound. */
static const char *time_literal(rl_arena *arena, const char *type, double time_s, int length) {
    char text[RL_TIME_TEXT_SIZE];
    if (!is_writable(time_s))
        return NULL;
    return rl_format(arena, "%s'%.*s'", type, length,
                     rl_time_format(text, (int64_t)time_s * RL_SECOND_US, NULL));
}

/* The earliest or the latest that a clock might read at an instant. Near a change of the clocks,
 * either offset may have been applied to a cell. */
static double on_the_wall(const rl_zone *zone, double time_s, double (*pick)(double, double)) {
    if (!is_writable(time_s))
        return time_s;
    double offset_s = NAN;
    for (int64_t step_s = -TWO_DAYS_S; step_s <= TWO_DAYS_S; step_s += HOUR_S) {
        int64_t near_us = ((int64_t)time_s + step_s) * RL_SECOND_US;
        offset_s = pick(offset_s, (double)(rl_zone_to_local(zone, near_us) - near_us) / 1e6);
    }
    return time_s + offset_s;
}

static const char *timestamp_within(const operand *o, bounds b) {
    bool is_local = o->type == RL_COLUMN_LOCAL;
    /* A literal with no type takes the column's, which would not do for a date. */
    const char *type = is_local ? "timestamp " : "";
    int length = is_local ? sizeof "2024-03-01T12:00:00" - 1 : RL_TIME_TEXT_SIZE;
    if (is_local)
        b = (bounds){on_the_wall(o->zone, b.from, fmin), on_the_wall(o->zone, b.to, fmax)};
    return between(o, time_literal(o->arena, type, b.from, length),
                   time_literal(o->arena, type, b.to, length));
}

/* Epoch numbers */

/* PostgreSQL would take a larger literal for a decimal, and give up an integer's index. */
static const char *number_literal(rl_arena *arena, double number) {
    return fabs(number) < 9e18 ? rl_format(arena, "%.0f", number) : NULL;
}

static const char *number_between(const operand *o, bounds b) {
    const char *to = number_literal(o->arena, b.to);
    /* In SQLite all text is greater than any number. */
    bool needs_ceiling = !to && o->type != RL_COLUMN_NUMBER;
    return between(o, number_literal(o->arena, b.from), needs_ceiling ? "1e300" : to);
}

static const char *epoch_within(const operand *o, bounds b) {
    static const struct {
        double per_second;
        bounds sizes; /* that imply the unit */
    } units[] = {[RL_EPOCH_S] = {1, {0, 1e11}},
                 [RL_EPOCH_MS] = {1e3, {1e11, 1e14}},
                 [RL_EPOCH_US] = {1e6, {1e14, 1e17}},
                 [RL_EPOCH_NS] = {1e9, {1e17, INFINITY}}};
    /* Times before 1971, and the numbers that are refused as dates without separators. */
    static const bounds odd[] = {{-INFINITY, 21e6}, {199e9, 210e9}, {199e11, 210e11}};

    rl_strings tests = {0};
    for (rl_epoch_unit unit = RL_EPOCH_S; unit <= RL_EPOCH_NS; unit++) {
        bounds scaled = {b.from * units[unit].per_second, b.to * units[unit].per_second};
        bounds too_late = {YEAR_10000_S * units[unit].per_second, INFINITY};
        if (unit == o->unit && unit == RL_EPOCH_NS)
            return number_between(o, scaled);
        if (unit == o->unit) /* so that a wrong unit is refused, rather than leaving no rows */
            return rl_format(o->arena, "%s OR %s", number_between(o, scaled),
                             number_between(o, too_late));
        scaled = (bounds){fmax(scaled.from, units[unit].sizes.from),
                          fmin(scaled.to, units[unit].sizes.to)};
        if (scaled.from < scaled.to)
            RL_PUSH(o->arena, &tests, number_between(o, scaled));
    }
    for (size_t i = 0; i < RL_COUNT_OF(odd); i++)
        RL_PUSH(o->arena, &tests, number_between(o, odd[i]));
    return rl_join(o->arena, tests, " OR ");
}

/* Text */

/* Whatever its clock and offset, a time lies within two days of the start of its date. */
static const char *date_within(operand o, const char *collation, bounds b) {
    int length = sizeof "2024-03-01" - 1;
    o.sql = rl_format(o.arena, "%s COLLATE %s", o.sql, collation);
    return between(&o, time_literal(o.arena, "", b.from - TWO_DAYS_S, length),
                   time_literal(o.arena, "", b.to + TWO_DAYS_S, length));
}

static const char *digits_within(operand o, const char *type, bounds b) {
    o.sql = rl_format(o.arena, "CAST(%s AS %s)", o.sql, type);
    o.type = RL_COLUMN_NUMBER;
    return epoch_within(&o, b);
}

static const char *postgres_text_within(const operand *o, bounds b) {
    return rl_format(o->arena,
                     "CASE WHEN %1$s COLLATE \"C\" ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}' THEN %2$s "
                     "WHEN %1$s COLLATE \"C\" ~ '^[0-9]{1,19}([.][0-9]{1,19})?$' THEN %3$s "
                     "ELSE true END",
                     o->sql, date_within(*o, "\"C\"", b), digits_within(*o, "numeric", b));
}

/* `>= ''` is true of just the cells that are not numbers, and can use the same index. */
static const char *sqlite_within(operand o, bounds b) {
    if (o.type == RL_COLUMN_ANY) /* the sign takes away the column's affinity */
        o.sql = rl_format(o.arena, "+%s", o.sql);
    return rl_format(o.arena,
                     "%2$s OR %1$s >= '' AND CASE WHEN typeof(%1$s) != 'text' THEN 1 "
                     "WHEN %1$s GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*' THEN %3$s "
                     "WHEN %1$s GLOB '[0-9]*' AND %1$s NOT GLOB '*[^0-9.]*' "
                     "AND %1$s NOT GLOB '*.*.*' THEN %4$s ELSE 1 END",
                     o.sql, epoch_within(&o, b), date_within(o, "BINARY", b),
                     digits_within(o, "REAL", b));
}

/* Rows */

/* NULL for a type that cannot be tested. */
static const char *within(const operand *o, bounds b) {
    switch (o->type) {
    case RL_COLUMN_INSTANT:
    case RL_COLUMN_LOCAL:
        return timestamp_within(o, b);
    case RL_COLUMN_NUMBER:
        return epoch_within(o, b);
    case RL_COLUMN_TEXT:
        return postgres_text_within(o, b);
    case RL_COLUMN_ANY:
    case RL_COLUMN_INDEXABLE:
        return sqlite_within(*o, b);
    default:
        return NULL;
    }
}

/* An edge of 0 is missing. */
static const char *is_missing_edge(const operand *o) {
    return rl_format(o->arena, "%s IS NULL OR %s", o->sql, within(o, (bounds){-INFINITY, 1}));
}

/* Spans that lack an edge or run backwards are kept wherever they lie, since notes count them. */
static const char *span_within(const operand *start, const operand *end, bounds b) {
    const char *starts_in_time = within(start, (bounds){-INFINITY, b.to});
    const char *ends_in_time = within(end, (bounds){b.from, INFINITY});
    if (!starts_in_time || !ends_in_time)
        return NULL;
    bool compares = start->type == end->type || start->type >= RL_COLUMN_ANY;
    return rl_format(start->arena, "(%s) AND (%s) OR %s OR %s%s", starts_in_time, ends_in_time,
                     is_missing_edge(start), is_missing_edge(end),
                     compares ? rl_format(start->arena, " OR %s < %s", end->sql, start->sql) : "");
}

static operand operand_of(rl_arena *arena, const rl_fetch *fetch, rl_sql_column column,
                          rl_time_field field, const char *edge) {
    const char *sql = rl_column_sql(arena, column.name);
    return (operand){arena, column.is_range ? rl_format(arena, "%s(%s)", edge, sql) : sql,
                     column.type, field.epoch_unit, fetch->zone};
}

const char *rl_time_filter(rl_arena *arena, const rl_fetch *fetch, rl_sql_column time,
                           rl_sql_column end) {
    const rl_row_choice *choice = &fetch->choice;
    /* A second's slack covers all rounding, here and in the database. */
    bounds b = {rl_time_in_range(choice->from_us) ? floor((double)choice->from_us / 1e6) - 1
                                                  : -INFINITY,
                rl_time_in_range(choice->to_us) ? ceil((double)choice->to_us / 1e6) + 1 : INFINITY};
    bool is_one_field = rl_equal(time.name, end.name);
    if (is_one_field != time.is_range || (!is_one_field && end.is_range))
        return NULL;
    operand first = operand_of(arena, fetch, time, choice->time, "lower");
    if (end.name) {
        operand second = operand_of(arena, fetch, end, choice->end, "upper");
        return span_within(&first, &second, b);
    }
    const char *test = within(&first, b);
    return test ? rl_format(arena, "%s OR %s IS NULL", test, first.sql) : NULL;
}
