#include "source/scan_sql.h"

#include "base/ascii.h"
#include "base/calendar.h"
#include "base/utf8.h"
#include "database/time_filter.h"
#include "format/paths.h"
#include "source/cell_sql.h"
#include "source/proof.h"
#include "sql/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Selecting. `cells` holds one for each of `reader->names`; they start as text. */

static rl_sql_cell *new_cells(const rl_dataset_reader *reader) {
    return RL_NEW_ARRAY(reader->arena, rl_sql_cell, reader->names.count);
}

static rl_sql_cell *typed_cells(const rl_dataset_reader *reader, const rl_typed_column *columns) {
    rl_sql_cell *cells = new_cells(reader);
    for (size_t i = 0; i < reader->names.count; i++) {
        const char *name = rl_sql_name(reader->arena, columns[i].name);
        cells[i] = (rl_sql_cell){rl_format(reader->arena, "stored.%s", name), columns[i].type,
                                 rl_value_kind_of(columns[i].type), .stored = columns[i].stored};
    }
    return cells;
}

static const char *select_list(const rl_dataset_reader *reader, const rl_sql_cell *cells) {
    rl_strings items = {0};
    RL_EACH (column, reader->spec->columns) {
        const char *sql =
            rl_sql_cell_read(reader, column, &cells[rl_dataset_reader_slot(reader, column)]);
        RL_PUSH(reader->arena, &items, rl_format(reader->arena, "%s AS c%zu", sql, items.count));
    }
    return items.count ? rl_join(reader->arena, items, ", ") : "1 AS c0";
}

/* DuckDB must guess nothing, from the content or from the names of files and folders. */
static const char *text_options(rl_arena *arena, rl_compression compression) {
    static const char *const names[] = {
        [RL_PLAIN] = "none", [RL_GZIP] = "gzip", [RL_ZSTD] = "zstd"};
    return rl_format(arena, "auto_detect = false, hive_partitioning = false, compression = '%s'",
                     names[compression]);
}

/* It looks only at fields that are read anyway, so it may stop at a true row, whose file is then
 * read with care. Comparing with '!' is a cheap way to rule out most cells. */
static const char *filler_test(const rl_dataset_reader *reader, const rl_csv_layout *layout) {
    rl_arena *arena = reader->arena;
    size_t first = reader->names.count ? layout->positions[0] : 0;
    rl_text test = {.arena = arena};
    rl_text_add(&test, "(f%1$zu IS NULL OR f%1$zu < '!')", first);
    for (size_t i = 0; i == 0 || i < reader->names.count; i++)
        rl_text_add(&test, " AND rl_cell_name(f%zu) IS NULL", i ? layout->positions[i] : first);
    /* A name fails as a number or a time without help. */
    RL_EACH (column, reader->spec->columns)
        if (column->reading > RL_READ_LIST && !rl_is_digit(*column->name))
            return rl_text_get(&test);
    rl_text_add(&test, " OR rl_cell_name(ltrim(f%zu, chr(65279))) = %s", first,
                rl_sql_string(arena, layout->header.items[first]));
    return rl_text_get(&test);
}

/* Fields go by position, since DuckDB's names ignore case. It is left to see the line end for
 * itself: told that it is CR LF, it drops rows. */
static void add_csv_options(rl_text *after, rl_compression compression,
                            const rl_csv_layout *layout) {
    rl_arena *arena = after->arena;
    rl_text_add(after,
                ", %s, strict_mode = true, header = %s, skip = %" PRId64
                ", delim = %s, quote = '\"', escape = '\"', columns = {",
                text_options(arena, compression), layout->lacks_header ? "false" : "true",
                layout->lines_above_header,
                rl_sql_string(arena, (char[]){layout->delimiter, '\0'}));
    for (size_t i = 0; i < layout->field_count; i++)
        rl_text_add(after, "%sf%zu: 'VARCHAR'", i ? ", " : "", i);
    /* A thread that starts inside a cell may take its lines for rows, and then DuckDB gives up. */
    rl_text_add(after, "}%s)", layout->has_multiline_cells ? ", parallel = false" : "");
}

rl_scan rl_sql_scan_csv(const rl_dataset_reader *reader, rl_compression compression,
                        const rl_csv_layout *layout) {
    rl_arena *arena = reader->arena;
    rl_sql_cell *cells = new_cells(reader);
    for (size_t i = 0; i < reader->names.count; i++)
        cells[i].sql = rl_format(arena, "f%zu", layout->positions[i]);

    rl_text after = {.arena = arena};
    if (layout->plain_header_lines)
        rl_text_add(&after, ", %d, %" PRId64 ", %zu)", layout->delimiter,
                    layout->plain_header_lines, layout->field_count);
    else
        add_csv_options(&after, compression, layout);
    /* With one column, DuckDB takes an empty line for a row. */
    const char *is_row = layout->field_count == 1 ? "f0 IS NOT NULL" : "true";
    if (layout->header.count)
        rl_text_add(&after, " WHERE CASE WHEN %s AND (%s) THEN error('not a row') ELSE %s END",
                    is_row, filler_test(reader, layout), is_row);
    else if (layout->field_count == 1)
        rl_text_add(&after, " WHERE %s", is_row);
    return (rl_scan){
        .before = rl_format(arena, "SELECT %s FROM %s(", select_list(reader, cells),
                            layout->plain_header_lines ? "rl_read_csv" : "read_csv"),
        .after = rl_text_get(&after),
    };
}

/* DuckDB's JSON reader rewrites numbers, so its CSV scanner supplies whole lines instead. With one
 * field and no quotes, all that leaving strict mode allows is mixed line ends. */
rl_scan rl_sql_scan_jsonl(const rl_dataset_reader *reader, rl_compression compression) {
    rl_arena *arena = reader->arena;
    rl_sql_cell *cells = new_cells(reader);
    rl_text keys = {.arena = arena};
    for (size_t i = 0; i < reader->names.count; i++) {
        cells[i].sql = rl_format(arena, "cells[%zu]", i + 1);
        rl_text_add(&keys, ", %s", rl_sql_string(arena, reader->names.items[i]));
    }
    return (rl_scan){
        .before =
            rl_format(arena, "SELECT %s FROM (SELECT rl_json_cells(line%s) AS cells FROM read_csv(",
                      select_list(reader, cells), rl_text_get(&keys)),
        .after = rl_format(arena,
                           ", %s, strict_mode = false, header = false, delim = chr(10), quote = '',"
                           " escape = '', columns = {line: 'VARCHAR'})) WHERE cells IS NOT NULL",
                           text_options(arena, compression)),
    };
}

#define PARQUET_BEFORE "read_parquet("
#define PARQUET_AFTER ", hive_partitioning = false)"

const char *rl_sql_parquet_rows(rl_arena *arena, const char *file) {
    return rl_format(arena, PARQUET_BEFORE "%s" PARQUET_AFTER, file);
}

/* The place of a field among `reader->names`, or their count. */
static size_t slot_of(const rl_dataset_reader *reader, rl_time_field field) {
    return rl_dataset_reader_slot(reader, &(rl_source_column){.name = field.name});
}

/* Statistics leave NaN out, so they cannot find the spans whose edge is missing in that way. */
static rl_sql_type stored_as(const rl_sql_cell *c, bool is_edge) {
    if (c->kind == RL_VALUE_TIMESTAMP)
        return rl_sql_cell_has_zone(c) ? RL_COLUMN_INSTANT : RL_COLUMN_LOCAL;
    bool is_number = rl_sql_cell_is_exact(c) || (rl_equal(c->type, "DOUBLE") && !is_edge);
    return is_number ? RL_COLUMN_NUMBER : RL_COLUMN_OTHER;
}

/* A test of the stored columns themselves, by which DuckDB skips row groups; or NULL. */
static const char *chosen_rows(const rl_dataset_reader *reader, const rl_typed_column *columns) {
    /* DuckDB may turn a bound into nanoseconds, which reach only some 292 years from 1970. */
    const int64_t reach_us = INT64_C(9000000000) * RL_SECOND_US;
    rl_fetch fetch = {.zone = reader->zone, .choice = reader->spec->choice};
    rl_row_choice *choice = &fetch.choice;
    size_t start = slot_of(reader, choice->time);
    size_t end = choice->end.name ? slot_of(reader, choice->end) : start;
    /* A span's edges are compared, which not every pair of types can be. */
    if (start == reader->names.count || end == reader->names.count ||
        !rl_equal(columns[start].type, columns[end].type))
        return NULL;
    choice->from_us = llabs(choice->from_us) < reach_us ? choice->from_us : INT64_MIN;
    choice->to_us = llabs(choice->to_us) < reach_us ? choice->to_us : INT64_MAX;
    rl_sql_type type = stored_as(&typed_cells(reader, columns)[start], choice->end.name != NULL);
    return rl_time_filter(
        reader->arena, &fetch, (rl_sql_column){columns[start].name, .type = type},
        (rl_sql_column){choice->end.name ? columns[end].name : NULL, .type = type});
}

/* Whether a file's samples all lie outside the choice. No zone is a day from UTC. */
static bool is_irrelevant(const rl_dataset_reader *reader, const rl_sql_cell *cells) {
    const rl_row_choice *choice = &reader->spec->choice;
    size_t slot = slot_of(reader, choice->time);
    if (slot == reader->names.count || choice->end.name)
        return false;
    const rl_sql_cell *c = &cells[slot];
    double slack_s =
        c->kind == RL_VALUE_TIMESTAMP && !rl_sql_cell_has_zone(c) && reader->zone ? RL_DAY_S : 1;
    return c->stored && rl_are_proven_outside(c->stored->statistics,
                                              rl_sql_cell_per_second(c, choice->time.epoch_unit),
                                              slack_s, choice->from_us, choice->to_us);
}

static bool has_every_time(const rl_dataset_reader *reader, const rl_sql_cell *cells) {
    bool has_any = false;
    RL_EACH (column, reader->spec->columns) {
        const rl_sql_cell *c = &cells[rl_dataset_reader_slot(reader, column)];
        if (column->reading != RL_READ_TIME)
            continue;
        if (c->kind == RL_VALUE_REAL || rl_sql_cell_per_second(c, column->epoch_unit) == 0 ||
            c->stored->statistics.may_be_null)
            return false;
        has_any = true;
    }
    return has_any;
}

static const char *before_parquet(const rl_dataset_reader *reader, const rl_sql_cell *cells,
                                  const char *from) {
    return rl_format(reader->arena, "SELECT %s FROM %s" PARQUET_BEFORE, select_list(reader, cells),
                     from);
}

rl_scan rl_sql_scan_parquet(const rl_dataset_reader *reader, const rl_typed_column *columns,
                            const rl_scan *around) {
    /* DuckDB casts every file of a list to the types of the first, which may lose digits. */
    rl_text types = {.arena = reader->arena};
    for (size_t i = 0; i < reader->names.count; i++)
        rl_text_add(&types, "%s;", columns[i].type);
    const char *test = chosen_rows(reader, columns);
    const char *from =
        rl_format(reader->arena, "%s%s", test ? "(SELECT * FROM " : "", around->before);
    rl_sql_cell *cells = typed_cells(reader, columns);
    rl_scan scan = {
        .before = before_parquet(reader, cells, from),
        .after = rl_format(reader->arena, PARQUET_AFTER "%s%s AS stored", around->after,
                           test ? rl_format(reader->arena, " AS r WHERE %s)", test) : ""),
        .schema = rl_text_get(&types),
        .has_every_time = has_every_time(reader, cells),
        .is_irrelevant = is_irrelevant(reader, cells),
    };
    for (size_t i = 0; i < reader->names.count; i++)
        cells[i].keeps_names = true;
    scan.before_as_stored = before_parquet(reader, cells, from);
    return scan;
}

const char *rl_sql_select_typed(const rl_dataset_reader *reader, const rl_typed_rows *rows) {
    return rl_format(reader->arena, "SELECT %s FROM %s AS stored",
                     select_list(reader, typed_cells(reader, rows->columns)), rows->from);
}

const char *rl_sql_select_files(rl_arena *arena, const rl_scan *scan, rl_strings files) {
    return rl_format(arena, "%s[%s]%s", scan->before, rl_join(arena, files, ", "), scan->after);
}

/* As a balanced tree, since DuckDB limits how deep a statement may nest. */
const char *rl_sql_union(rl_arena *arena, rl_strings selects) {
    if (selects.count == 1)
        return selects.items[0];
    size_t half = selects.count / 2;
    return rl_format(arena, "SELECT * FROM (%s) UNION ALL SELECT * FROM (%s)",
                     rl_sql_union(arena, (rl_strings){selects.items, half}),
                     rl_sql_union(arena, (rl_strings){selects.items + half, selects.count - half}));
}

/* Naming files */

static bool is_same_file(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

rl_status rl_sql_file(const char **out, rl_arena *arena, rl_db *db, const char *path,
                      rl_error *err) {
    rl_location where = {.file = path};
    if (!rl_utf8_is_valid(rl_slice_of(path)))
        return rl_fail(err, RL_ERR_INPUT, &where, "the file's path is not valid UTF-8");
    *out = rl_sql_string(arena, path);
    if (!strpbrk(path, "*?["))
        return RL_OK;

    /* Versions differ in what they make of such a name, so ask. */
    const char *spellings[] = {rl_sql_string(arena, rl_glob_literal(arena, path)), *out};
    for (size_t i = 0; i < RL_COUNT_OF(spellings); i++) {
        rl_strings found;
        const char *sql = rl_format(arena, "SELECT file FROM glob(%s)", spellings[i]);
        rl_status status = rl_db_ask(&found, arena, db, sql, err);
        if (status != RL_OK)
            return status;
        *out = spellings[i];
        if (found.count == 1 && is_same_file(found.items[0], path))
            return RL_OK;
    }
    rl_error_set(err, RL_ERR_INPUT, &where, "DuckDB cannot tell this file's path from a glob");
    rl_error_hint(err, "rename it without *, ?, [ and \\");
    return RL_ERR_INPUT;
}

/* Looking into typed rows */

const char *rl_sql_describe(rl_arena *arena, const char *from) {
    return rl_format(arena, "SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM %s)",
                     from);
}

const char *rl_sql_parquet_schema(rl_arena *arena, const char *file) {
    return rl_format(arena, "SELECT name, coalesce(num_children, 0) FROM parquet_schema(%s)", file);
}

const char *rl_sql_keep_distinct(rl_arena *arena, const char *table, size_t column,
                                 const char *select) {
    return rl_format(arena, "CREATE TABLE %s AS SELECT DISTINCT c%zu FROM (%s)", table, column,
                     select);
}

const char *rl_sql_first_untidy_name(rl_arena *arena, const char *table, size_t column,
                                     rl_reading reading) {
    return rl_format(arena, "SELECT 1 FROM %1$s WHERE %3$s(c%2$zu) IS DISTINCT FROM c%2$zu LIMIT 1",
                     table, column, rl_name_functions[reading]);
}

const char *rl_sql_read_everything(const rl_dataset_reader *reader, const rl_typed_rows *rows) {
    return rl_format(reader->arena, "SELECT bit_xor(hash(cells)) FROM (%s) AS cells",
                     rl_sql_select_typed(reader, rows));
}

/* TRY gives NULL for a failure, which the inner IS NULL tells from a missing value. It is in the
 * filter because in a select list DuckDB moves repeated subexpressions out of it. */
const char *rl_sql_first_bad_cell(const rl_dataset_reader *reader, const rl_typed_rows *rows,
                                  const rl_source_column *column) {
    const rl_sql_cell *stored =
        &typed_cells(reader, rows->columns)[rl_dataset_reader_slot(reader, column)];
    rl_sql_cell c = {"cell", stored->type, .kind = stored->kind};
    return rl_format(reader->arena,
                     "SELECT n, coalesce(TRY(%s), cell::VARCHAR) AS text, contains(text, chr(0))"
                     " FROM (SELECT row_number() OVER () AS n, %s AS cell FROM %s AS stored)"
                     " WHERE TRY((%s) IS NULL) IS NULL LIMIT 1",
                     rl_sql_cell_text(reader->arena, &c), stored->sql, rows->from,
                     rl_sql_cell_read(reader, column, &c));
}
