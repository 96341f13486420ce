/* The footer is a FileMetaData in Thrift's compact encoding. The numbers of its fields and their
 * values are those of parquet.thrift. */
#include "parquet/footer.h"

#include "base/calendar.h"
#include "parquet/numbers.h"
#include "parquet/thrift.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_COLUMNS = 100000, LONGEST_FOOTER = 1 << 26 };

static const rl_parquet_statistics NO_VALUES = {.least = INFINITY, .greatest = -INFINITY};

/* The schema. A column's meaning may be given twice: as a converted type, then a logical one. */

static void take_converted_type(rl_parquet_column *out, int64_t type) {
    out->per_second = type == CONVERTED_DATE     ? 1.0 / RL_DAY_S
                      : type == CONVERTED_MILLIS ? 1e3
                      : type == CONVERTED_MICROS ? 1e6
                                                 : 0;
    out->meaning = type == CONVERTED_TEXT                              ? RL_PARQUET_TEXT
                   : out->per_second > 0                               ? RL_PARQUET_LOCAL_TIME
                   : type >= CONVERTED_INT8 && type <= CONVERTED_INT64 ? RL_PARQUET_AS_STORED
                                                                       : RL_PARQUET_OTHER;
}

static void read_timestamp(rl_parquet_column *out, rl_thrift *t) {
    static const double units[] = {0, 1e3, 1e6, 1e9};
    out->meaning = RL_PARQUET_LOCAL_TIME;
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (rl_thrift_is(f, 1, RL_WIRE_TRUE))
            out->meaning = RL_PARQUET_INSTANT;
        else if (!rl_thrift_is(f, 2, RL_WIRE_STRUCT))
            rl_thrift_skip(t, f.type);
        else
            for (rl_thrift_field unit = {0}; rl_thrift_next(t, &unit); rl_thrift_skip(t, unit.type))
                out->per_second = unit.id < RL_COUNT_OF(units) ? units[unit.id] : 0;
    }
}

static void read_logical_type(rl_parquet_column *out, rl_thrift *t) {
    for (rl_thrift_field type = {0}; rl_thrift_next(t, &type);) {
        out->meaning = type.id == LOGICAL_TEXT   ? RL_PARQUET_TEXT
                       : type.id == LOGICAL_DATE ? RL_PARQUET_LOCAL_TIME
                                                 : RL_PARQUET_OTHER;
        if (rl_thrift_is(type, LOGICAL_TIMESTAMP, RL_WIRE_STRUCT))
            read_timestamp(out, t);
        else if (!rl_thrift_is(type, LOGICAL_INTEGER, RL_WIRE_STRUCT))
            rl_thrift_skip(t, type.type);
        else
            for (rl_thrift_field is_signed = {0}; rl_thrift_find(t, &is_signed, 2, RL_WIRE_TRUE);)
                out->meaning = RL_PARQUET_AS_STORED;
    }
}

/* Gives the number of its children. */
static int32_t read_element(rl_parquet_column *out, rl_thrift *t) {
    int32_t children = 0;
    int64_t repetition = REQUIRED;
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (rl_thrift_is(f, 1, RL_WIRE_I32))
            out->type = (rl_parquet_type)rl_thrift_integer(t);
        else if (rl_thrift_is(f, 3, RL_WIRE_I32))
            repetition = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 4, RL_WIRE_BINARY))
            out->name = rl_thrift_binary(t);
        else if (rl_thrift_is(f, 5, RL_WIRE_I32))
            children = (int32_t)rl_thrift_integer(t);
        else if (rl_thrift_is(f, 6, RL_WIRE_I32))
            take_converted_type(out, rl_thrift_integer(t));
        else if (rl_thrift_is(f, 10, RL_WIRE_STRUCT))
            read_logical_type(out, t);
        else
            rl_thrift_skip(t, f.type);
    }
    out->is_optional = repetition == OPTIONAL;
    out->meaning = repetition >= REPEATED ? RL_PARQUET_OTHER : out->meaning;
    return children;
}

/* A tree, parents first. Its leaves are the columns. */
static void read_schema(rl_parquet_footer *out, rl_arena *arena, rl_thrift *t) {
    const char *start = t->rest.data;
    size_t length = rl_thrift_begin_structs(t);
    if (length > MOST_COLUMNS || out->schema.data)
        rl_thrift_fail(t);
    int64_t descendants = 0;
    for (size_t i = 0; i < length && !t->failed; i++) {
        rl_parquet_column column = {.is_nested = descendants > 0, .statistics = NO_VALUES};
        int32_t children = read_element(&column, t);
        if (i > 0)
            descendants += (int64_t)children - column.is_nested;
        if (i > 0 && children == 0)
            RL_PUSH(arena, &out->columns, column);
    }
    out->schema = (rl_slice){start, (size_t)(t->rest.data - start)};
}

/* Row groups */

/* NaN if it is no number. */
static double number_in(rl_slice bytes, rl_parquet_type type) {
    if (bytes.length != (type == RL_PARQUET_INT32 || type == RL_PARQUET_FLOAT ? 4 : 8))
        return NAN;
    union {
        uint64_t bits;
        int64_t whole;
        double real;
    } wide = {rl_little_endian(bytes)};
    union {
        uint32_t bits;
        int32_t whole;
        float real;
    } narrow = {(uint32_t)wide.bits};
    return type == RL_PARQUET_INT32    ? (double)narrow.whole
           : type == RL_PARQUET_INT64  ? (double)wide.whole
           : type == RL_PARQUET_FLOAT  ? (double)narrow.real
           : type == RL_PARQUET_DOUBLE ? wide.real
                                       : NAN;
}

typedef struct stated {
    int64_t nulls;
    rl_slice least, greatest;
} stated;

static void read_statistics(stated *out, rl_thrift *t) {
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (rl_thrift_is(f, 3, RL_WIRE_I64))
            out->nulls = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 5, RL_WIRE_BINARY))
            out->greatest = rl_thrift_binary(t);
        else if (rl_thrift_is(f, 6, RL_WIRE_BINARY))
            out->least = rl_thrift_binary(t);
        else
            rl_thrift_skip(t, f.type);
    }
}

static rl_parquet_statistics statistics_of(const rl_parquet_chunk *chunk, stated s) {
    rl_parquet_statistics known = NO_VALUES;
    known.may_be_null = chunk->rows != 0 && s.nulls != 0;
    if (chunk->rows == 0 || s.nulls == chunk->rows)
        return known;
    double least = number_in(s.least, chunk->type);
    double greatest = number_in(s.greatest, chunk->type);
    bool is_known = least <= greatest; /* not so of NaN, or of unsigned numbers that are large */
    known.least = is_known ? least : -INFINITY;
    known.greatest = is_known ? greatest : INFINITY;
    return known;
}

static void read_metadata(rl_parquet_chunk *out, stated *statistics, rl_thrift *t) {
    int64_t dictionary = 0;
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (rl_thrift_is(f, 4, RL_WIRE_I32))
            out->codec = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 5, RL_WIRE_I64))
            out->rows = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 7, RL_WIRE_I64))
            out->bytes = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 9, RL_WIRE_I64))
            out->offset = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 11, RL_WIRE_I64))
            dictionary = rl_thrift_integer(t);
        else if (rl_thrift_is(f, 12, RL_WIRE_STRUCT))
            read_statistics(statistics, t);
        else
            rl_thrift_skip(t, f.type);
    }
    out->offset = dictionary > 0 ? dictionary : out->offset;
}

static rl_parquet_chunk read_chunk(const rl_parquet_column *column, rl_thrift *t) {
    rl_parquet_chunk chunk = {column->type, column->is_optional, .rows = -1, .offset = -1};
    stated statistics = {.nulls = -2};
    bool is_elsewhere = false;
    for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);) {
        if (rl_thrift_is(f, 1, RL_WIRE_BINARY))
            is_elsewhere = rl_thrift_binary(t).length > 0;
        else if (rl_thrift_is(f, 3, RL_WIRE_STRUCT))
            read_metadata(&chunk, &statistics, t);
        else
            rl_thrift_skip(t, f.type);
    }
    chunk.offset = is_elsewhere ? -1 : chunk.offset;
    chunk.statistics = statistics_of(&chunk, statistics);
    return chunk;
}

/* Leaves in `chunks` one for each of the footer's columns. */
static void read_row_group(rl_parquet_chunk *chunks, const rl_parquet_footer *footer,
                           rl_thrift *t) {
    size_t lists = 0;
    for (rl_thrift_field f = {0}; rl_thrift_find(t, &f, 1, RL_WIRE_LIST); lists++) {
        if (rl_thrift_begin_structs(t) != footer->columns.count || !footer->columns.count)
            rl_thrift_fail(t);
        for (size_t i = 0; i < footer->columns.count; i++)
            chunks[i] = read_chunk(&footer->columns.items[i], t);
    }
    if (lists != 1)
        rl_thrift_fail(t);
}

static void read_row_groups(rl_parquet_footer *out, rl_arena *arena, rl_thrift *t) {
    if (out->row_groups.data || !out->schema.data)
        rl_thrift_fail(t);
    out->row_groups = t->rest;
    rl_parquet_chunk *chunks = RL_NEW_ARRAY(arena, rl_parquet_chunk, out->columns.count);
    for (size_t left = rl_thrift_begin_structs(t); left > 0 && !t->failed; left--) {
        read_row_group(chunks, out, t);
        for (size_t i = 0; i < out->columns.count; i++) {
            rl_parquet_statistics *all = &out->columns.items[i].statistics;
            all->may_be_null |= chunks[i].statistics.may_be_null;
            all->least = fmin(all->least, chunks[i].statistics.least);
            all->greatest = fmax(all->greatest, chunks[i].statistics.greatest);
        }
    }
}

rl_parquet_chunks rl_parquet_footer_chunks(rl_arena *arena, const rl_parquet_footer *footer,
                                           const rl_parquet_column *const *columns, size_t count) {
    rl_parquet_chunks picked = {0};
    rl_parquet_chunk *chunks = RL_NEW_ARRAY(arena, rl_parquet_chunk, footer->columns.count);
    rl_thrift t = {.rest = footer->row_groups};
    for (size_t left = rl_thrift_begin_structs(&t); left > 0; left--) {
        read_row_group(chunks, footer, &t);
        for (size_t i = 0; i < count; i++)
            RL_PUSH(arena, &picked, chunks[columns[i] - footer->columns.items]);
    }
    return picked;
}

bool rl_parquet_footer_parse(rl_parquet_footer *out, rl_arena *arena, rl_slice bytes) {
    *out = (rl_parquet_footer){0};
    rl_thrift t = {.rest = bytes};
    for (rl_thrift_field f = {0}; rl_thrift_next(&t, &f);) {
        if (rl_thrift_is(f, 2, RL_WIRE_LIST))
            read_schema(out, arena, &t);
        else if (rl_thrift_is(f, 4, RL_WIRE_LIST))
            read_row_groups(out, arena, &t);
        else
            rl_thrift_skip(&t, f.type);
    }
    if (t.failed || !out->columns.count || !out->row_groups.data)
        *out = (rl_parquet_footer){0};
    return out->columns.count > 0;
}

/* A file ends with its footer, that one's length, and the magic. */
static rl_slice footer_of(rl_arena *arena, int file) {
    char tail[8];
    off_t end = lseek(file, -(off_t)sizeof tail, SEEK_END);
    if (end < 0 || read(file, tail, sizeof tail) != sizeof tail || memcmp(tail + 4, "PAR1", 4) != 0)
        return (rl_slice){"", 0};
    off_t length = (off_t)rl_little_endian((rl_slice){tail, 4});
    if (length > end || length > LONGEST_FOOTER)
        return (rl_slice){"", 0};
    char *bytes = rl_arena_alloc(arena, (size_t)length + 1, 1);
    bool is_whole = pread(file, bytes, (size_t)length, end - length) == length;
    return (rl_slice){bytes, is_whole ? (size_t)length : 0};
}

bool rl_parquet_footer_read(rl_parquet_footer *out, rl_arena *arena, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    rl_slice bytes = file < 0 ? (rl_slice){"", 0} : footer_of(arena, file);
    if (file >= 0)
        close(file);
    return rl_parquet_footer_parse(out, arena, bytes);
}

const rl_parquet_column *rl_parquet_footer_column(const rl_parquet_footer *footer,
                                                  const char *name) {
    RL_EACH (column, footer->columns)
        if (!column->is_nested && column->name.length && rl_slice_is(column->name, name))
            return column;
    return NULL;
}
