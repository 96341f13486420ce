#include "source/cell_sql.h"

#include "source/proof.h"
#include "sql/quote.h"

#include <math.h>
#include <string.h>

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && rl_equal(text + strlen(text) - strlen(end), end);
}

rl_value_kind rl_value_kind_of(const char *type) {
    static const struct {
        const char *prefix;
        rl_value_kind kind;
    } kinds[] = {
        {"VARCHAR", RL_VALUE_TEXT},
        {"BLOB", RL_VALUE_BYTES},
        {"TINYINT", RL_VALUE_SMALL_INTEGER},
        {"UTINYINT", RL_VALUE_SMALL_INTEGER},
        {"SMALLINT", RL_VALUE_SMALL_INTEGER},
        {"USMALLINT", RL_VALUE_SMALL_INTEGER},
        {"INTEGER", RL_VALUE_SMALL_INTEGER},
        {"UINTEGER", RL_VALUE_SMALL_INTEGER},
        {"BIGINT", RL_VALUE_INTEGER},
        {"UBIGINT", RL_VALUE_INTEGER},
        {"HUGEINT", RL_VALUE_INTEGER},
        {"UHUGEINT", RL_VALUE_INTEGER},
        {"DECIMAL", RL_VALUE_DECIMAL},
        {"FLOAT", RL_VALUE_REAL},
        {"DOUBLE", RL_VALUE_REAL},
        {"BOOLEAN", RL_VALUE_BOOLEAN},
        {"TIMESTAMP", RL_VALUE_TIMESTAMP},
        {"DATE", RL_VALUE_TIMESTAMP},
    };
    if (ends_with(type, "]"))
        return RL_VALUE_LIST;
    for (size_t i = 0; i < RL_COUNT_OF(kinds); i++)
        if (strncmp(type, kinds[i].prefix, strlen(kinds[i].prefix)) == 0)
            return kinds[i].kind == RL_VALUE_DECIMAL && ends_with(type, ",0)") ? RL_VALUE_INTEGER
                                                                               : kinds[i].kind;
    return RL_VALUE_OTHER;
}

static bool is_integer(const rl_sql_cell *c) {
    return c->kind == RL_VALUE_SMALL_INTEGER || c->kind == RL_VALUE_INTEGER;
}

bool rl_sql_cell_has_zone(const rl_sql_cell *c) {
    return strstr(c->type, "ZONE") || strstr(c->type, "TZ");
}

double rl_sql_cell_per_second(const rl_sql_cell *c, rl_epoch_unit unit) {
    bool may_be_time = c->kind == RL_VALUE_TIMESTAMP || c->kind == RL_VALUE_REAL || is_integer(c);
    return c->stored && may_be_time &&
                   (c->kind == RL_VALUE_TIMESTAMP) == (c->stored->per_second > 0)
               ? rl_proven_per_second(c->stored, unit)
               : 0;
}

static bool is_proven_finite(const rl_sql_cell *c) {
    return c->stored && c->stored->statistics.least > -INFINITY &&
           c->stored->statistics.greatest < INFINITY;
}

/* Reading one cell. A type with no way of its own to a reading goes through text, where it is
 * either understood or refused. */

/* `form` with each $ replaced by the cell. */
static const char *fill(rl_arena *arena, const char *form, const rl_sql_cell *c) {
    rl_text text = {.arena = arena};
    for (const char *gap; (gap = strchr(form, '$')); form = gap + 1) {
        rl_text_append(&text, (rl_slice){form, (size_t)(gap - form)});
        rl_text_append(&text, rl_slice_of(c->sql));
    }
    rl_text_append(&text, rl_slice_of(form));
    return rl_text_get(&text);
}

const char *rl_sql_cell_text(rl_arena *arena, const rl_sql_cell *c) {
    switch (c->kind) {
    case RL_VALUE_TEXT:
        return c->sql;
    case RL_VALUE_BYTES:
        return fill(arena, "decode($)", c);
    case RL_VALUE_LIST:
        return fill(arena, "to_json($)::VARCHAR", c);
    case RL_VALUE_REAL:
        /* pandas stores whole numbers as doubles once one is missing; rack 17.0 is rack 17. */
        return fill(arena,
                    "CASE WHEN isnan($) THEN NULL WHEN $ = trunc($) AND abs($) < 1e18"
                    " THEN $::BIGINT::VARCHAR ELSE $::VARCHAR END",
                    c);
    default:
        return fill(arena, "$::VARCHAR", c);
    }
}

bool rl_sql_cell_is_exact(const rl_sql_cell *c) {
    return c->kind == RL_VALUE_SMALL_INTEGER || c->kind == RL_VALUE_INTEGER ||
           c->kind == RL_VALUE_DECIMAL;
}

const char *const rl_name_functions[] = {[RL_READ_NAME] = "rl_cell_name",
                                         [RL_READ_LABEL] = "rl_cell_label",
                                         [RL_READ_LIST] = "rl_cell_list"};

static const char *as_name(rl_arena *arena, const rl_sql_cell *c, const char *function) {
    const char *text = rl_sql_cell_text(arena, c);
    return rl_sql_cell_is_exact(c) || c->keeps_names ? text
                                                     : rl_format(arena, "%s(%s)", function, text);
}

/* Parquet's statistics leave NaN out, so DuckDB would take a comparison with it for never true. */
static const char *as_number(rl_arena *arena, const rl_sql_cell *c) {
    if (rl_sql_cell_is_exact(c) || c->kind == RL_VALUE_BOOLEAN)
        return fill(arena, "$::DOUBLE", c);
    if (c->kind == RL_VALUE_REAL)
        return fill(arena,
                    is_proven_finite(c) ? "CASE WHEN NOT isnan($) THEN $::DOUBLE END"
                                        : "rl_cell_number($::DOUBLE)",
                    c);
    return rl_format(arena, "rl_cell_number(%s)", rl_sql_cell_text(arena, c));
}

static const char *as_residue(rl_arena *arena, const rl_sql_cell *c) {
    if (c->kind == RL_VALUE_SMALL_INTEGER || c->kind == RL_VALUE_REAL ||
        c->kind == RL_VALUE_BOOLEAN)
        return "0e0";
    if (!rl_sql_cell_is_exact(c))
        return rl_format(arena, "rl_cell_residue(%s)", rl_sql_cell_text(arena, c));
    return fill(arena,
                "CASE WHEN abs($::DOUBLE) BETWEEN 9007199254740992e0 AND 18446744073709551616e0"
                " THEN (trunc($)::HUGEINT - $::DOUBLE::HUGEINT)::DOUBLE + ($ - trunc($))::DOUBLE"
                " ELSE 0e0 END",
                c);
}

static const char *zone_of(const rl_dataset_reader *reader) {
    return reader->zone ? rl_sql_string(reader->arena, reader->spec->timezone) : "NULL";
}

/* DuckDB would round nanoseconds rather than drop them, and turn infinity into NULL. */
static const char *timestamp_as_time(const rl_dataset_reader *reader, const rl_sql_cell *c) {
    if (rl_sql_cell_per_second(c, RL_EPOCH_BY_SIZE) > 0 &&
        (rl_sql_cell_has_zone(c) || !reader->zone))
        return fill(reader->arena,
                    ends_with(c->type, "_NS") ? "(epoch_ns($) // 1000)" : "epoch_us($)", c);
    if (rl_equal(c->type, "TIMESTAMP WITH TIME ZONE"))
        return fill(reader->arena, "rl_cell_local($)", c);
    const char *form = rl_equal(c->type, "TIMESTAMP") ? "$"
                       : ends_with(c->type, "_NS")
                           ? "epoch_ns($) // 1000"
                           : "CASE WHEN isinf($) THEN 9223372036854775807 ELSE epoch_us($) END";
    return rl_format(reader->arena, "rl_cell_local(%s, %s)", fill(reader->arena, form, c),
                     rl_sql_cell_has_zone(c) ? "NULL" : zone_of(reader));
}

static const char *as_time(const rl_dataset_reader *reader, const rl_sql_cell *c,
                           rl_epoch_unit unit) {
    if (c->kind == RL_VALUE_TIMESTAMP)
        return timestamp_as_time(reader, c);
    double per_second = is_integer(c) ? rl_sql_cell_per_second(c, unit) : 0;
    if (per_second > 1e6)
        return fill(reader->arena, "($::BIGINT // 1000)", c);
    if (per_second > 0)
        return rl_format(reader->arena, "(%s::BIGINT * %.0f)", c->sql, 1e6 / per_second);
    if (is_integer(c))
        return rl_format(reader->arena, "rl_cell_epoch(%s::BIGINT, %d)", c->sql, (int)unit);
    if (c->kind == RL_VALUE_REAL || c->kind == RL_VALUE_DECIMAL)
        return rl_format(reader->arena, "rl_cell_epoch(%s::DOUBLE, %d)", c->sql, (int)unit);
    return rl_format(reader->arena, "rl_cell_time(%s, %d, %s)", rl_sql_cell_text(reader->arena, c),
                     (int)unit, zone_of(reader));
}

static const char *as_edge(const rl_dataset_reader *reader, const rl_sql_cell *c,
                           rl_epoch_unit unit) {
    return rl_format(reader->arena, "rl_cell_nonzero(%s)", as_time(reader, c, unit));
}

const char *rl_sql_cell_read(const rl_dataset_reader *reader, const rl_source_column *column,
                             const rl_sql_cell *c) {
    rl_arena *arena = reader->arena;
    switch (column->reading) {
    case RL_READ_NAME:
    case RL_READ_LABEL:
    case RL_READ_LIST:
        return as_name(arena, c, rl_name_functions[column->reading]);
    case RL_READ_NUMBER:
        return as_number(arena, c);
    case RL_READ_RESIDUE:
        return as_residue(arena, c);
    case RL_READ_TIME:
        return as_time(reader, c, column->epoch_unit);
    case RL_READ_EDGE:
        return as_edge(reader, c, column->epoch_unit);
    case RL_READ_SPAN_START:
    case RL_READ_SPAN_END:
        break;
    }
    rl_sql_cell edge = {.sql = rl_format(arena, "rl_cell_edge(%s, %d)", rl_sql_cell_text(arena, c),
                                         column->reading == RL_READ_SPAN_END)};
    return as_edge(reader, &edge, column->epoch_unit);
}
