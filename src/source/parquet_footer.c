/* The footer is a FileMetaData in Thrift's compact encoding. The numbers of its fields and their
 * values are those of parquet.thrift. */
#include "source/parquet_footer.h"

#include "base/calendar.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST = 32, MOST_COLUMNS = 100000, LONGEST_FOOTER = 1 << 26 };

/* Thrift. After a fault there is nothing left to read, so every loop ends. */

typedef enum wire {
    WIRE_TRUE = 1,
    WIRE_FALSE,
    WIRE_BYTE,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_STRUCT = 12,
} wire;

typedef struct thrift {
    rl_slice rest;
    bool failed;
} thrift;

typedef struct field {
    uint64_t id;
    wire type;
} field;

static void fail(thrift *t) {
    t->rest.length = 0;
    t->failed = true;
}

static rl_slice take(thrift *t, uint64_t length) {
    if (length > t->rest.length) {
        fail(t);
        return t->rest;
    }
    rl_slice taken = {t->rest.data, length};
    t->rest = (rl_slice){t->rest.data + length, t->rest.length - length};
    return taken;
}

static uint64_t little_endian(rl_slice bytes) {
    uint64_t number = 0;
    for (size_t i = bytes.length; i-- > 0;)
        number = number << 8 | (unsigned char)bytes.data[i];
    return number;
}

static uint64_t take_varint(thrift *t) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = little_endian(take(t, 1));
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    fail(t);
    return 0;
}

static int64_t take_integer(thrift *t) {
    uint64_t zigzag = take_varint(t);
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

static rl_slice take_binary(thrift *t) {
    return take(t, take_varint(t));
}

/* `f` holds the struct's previous field, or zero. False at its end. */
static bool next_field(thrift *t, field *f) {
    uint64_t header = little_endian(take(t, 1));
    if (!header)
        return false;
    *f = (field){header >> 4 ? f->id + (header >> 4) : (uint64_t)take_integer(t), header & 0xF};
    return true;
}

static bool is(field f, uint64_t id, wire type) {
    return f.id == id && f.type == type;
}

/* Gives its length. */
static size_t begin_list(thrift *t, wire *members) {
    uint64_t header = little_endian(take(t, 1));
    uint64_t length = header >> 4 == 0xF ? take_varint(t) : header >> 4;
    *members = header & 0xF;
    if (length > t->rest.length)
        fail(t);
    return t->failed ? 0 : length;
}

static size_t begin_structs(thrift *t) {
    wire members = 0;
    size_t length = begin_list(t, &members);
    if (length && members != WIRE_STRUCT)
        fail(t);
    return t->failed ? 0 : length;
}

static void skip(thrift *t, wire type, int depth) {
    wire members = 0;
    switch (depth < DEEPEST ? type : 0) {
    case WIRE_TRUE:
    case WIRE_FALSE:
        break;
    case WIRE_BYTE:
    case WIRE_DOUBLE:
        take(t, type == WIRE_BYTE ? 1 : sizeof(double));
        break;
    case WIRE_I16:
    case WIRE_I32:
    case WIRE_I64:
        take_varint(t);
        break;
    case WIRE_BINARY:
        take_binary(t);
        break;
    case WIRE_LIST: /* only here does a flag take a byte */
        for (size_t left = begin_list(t, &members); left > 0 && !t->failed; left--)
            skip(t, members <= WIRE_FALSE ? WIRE_BYTE : members, depth + 1);
        break;
    case WIRE_STRUCT:
        for (field f = {0}; next_field(t, &f);)
            skip(t, f.type, depth + 1);
        break;
    default:
        fail(t);
    }
}

/* Skips to the struct's next field of that number and type, or past its end. */
static bool find_field(thrift *t, field *f, uint64_t id, wire type) {
    while (next_field(t, f)) {
        if (is(*f, id, type))
            return true;
        skip(t, f->type, 0);
    }
    return false;
}

/* The schema */

enum { PHYSICAL_INT32 = 1, PHYSICAL_INT64, PHYSICAL_FLOAT = 4, PHYSICAL_DOUBLE };
enum { CONVERTED_DATE = 6, CONVERTED_MILLIS = 9, CONVERTED_MICROS };

static void read_logical_type(double *per_second, thrift *t) {
    static const double units[] = {0, 1e3, 1e6, 1e9};
    for (field type = {0}; find_field(t, &type, 8, WIRE_STRUCT);)               /* TIMESTAMP */
        for (field timestamp = {0}; find_field(t, &timestamp, 2, WIRE_STRUCT);) /* its unit */
            for (field unit = {0}; next_field(t, &unit); skip(t, unit.type, 0))
                *per_second = unit.id < RL_COUNT_OF(units) ? units[unit.id] : 0;
}

static double per_second_of(int64_t converted_type) {
    return converted_type == CONVERTED_DATE     ? 1.0 / RL_DAY_S
           : converted_type == CONVERTED_MILLIS ? 1e3
           : converted_type == CONVERTED_MICROS ? 1e6
                                                : 0;
}

/* Gives the number of its children. */
static int32_t read_element(rl_parquet_statistics *out, thrift *t) {
    int32_t children = 0;
    for (field f = {0}; next_field(t, &f);) {
        if (is(f, 4, WIRE_BINARY))
            out->name = take_binary(t);
        else if (is(f, 5, WIRE_I32))
            children = (int32_t)take_integer(t);
        else if (is(f, 6, WIRE_I32))
            out->per_second = per_second_of(take_integer(t));
        else if (is(f, 10, WIRE_STRUCT))
            read_logical_type(&out->per_second, t);
        else
            skip(t, f.type, 0);
    }
    return children;
}

/* A tree, parents first. Its leaves are the columns. */
static void read_schema(rl_parquet_footer *out, rl_arena *arena, thrift *t) {
    const char *start = t->rest.data;
    size_t length = begin_structs(t);
    if (length > MOST_COLUMNS || out->schema.data)
        fail(t);
    int64_t descendants = 0;
    for (size_t i = 0; i < length && !t->failed; i++) {
        rl_parquet_statistics column = {
            .is_nested = descendants > 0, .least = INFINITY, .greatest = -INFINITY};
        int32_t children = read_element(&column, t);
        if (i > 0)
            descendants += (int64_t)children - column.is_nested;
        if (i > 0 && children == 0)
            RL_PUSH(arena, &out->columns, column);
    }
    out->schema = (rl_slice){start, (size_t)(t->rest.data - start)};
}

/* Row groups */

/* One column in one row group. */
typedef struct chunk {
    int64_t type, values, nulls;
    rl_slice least, greatest;
} chunk;

static void read_statistics(chunk *out, thrift *t) {
    for (field f = {0}; next_field(t, &f);) {
        if (is(f, 3, WIRE_I64))
            out->nulls = take_integer(t);
        else if (is(f, 5, WIRE_BINARY))
            out->greatest = take_binary(t);
        else if (is(f, 6, WIRE_BINARY))
            out->least = take_binary(t);
        else
            skip(t, f.type, 0);
    }
}

static chunk read_chunk(thrift *t) {
    chunk c = {.values = -1, .nulls = -2};
    for (field metadata = {0}; find_field(t, &metadata, 3, WIRE_STRUCT);)
        for (field f = {0}; next_field(t, &f);) {
            if (is(f, 1, WIRE_I32))
                c.type = take_integer(t);
            else if (is(f, 5, WIRE_I64))
                c.values = take_integer(t);
            else if (is(f, 12, WIRE_STRUCT))
                read_statistics(&c, t);
            else
                skip(t, f.type, 0);
        }
    return c;
}

/* NaN if it is no number. */
static double number_in(rl_slice bytes, int64_t type) {
    if (bytes.length != (type == PHYSICAL_INT32 || type == PHYSICAL_FLOAT ? 4 : 8))
        return NAN;
    union {
        uint64_t bits;
        int64_t whole;
        double real;
    } wide = {little_endian(bytes)};
    union {
        uint32_t bits;
        int32_t whole;
        float real;
    } narrow = {(uint32_t)wide.bits};
    return type == PHYSICAL_INT32    ? (double)narrow.whole
           : type == PHYSICAL_INT64  ? (double)wide.whole
           : type == PHYSICAL_FLOAT  ? (double)narrow.real
           : type == PHYSICAL_DOUBLE ? wide.real
                                     : NAN;
}

static void add_chunk(rl_parquet_statistics *column, chunk c) {
    column->may_be_null |= c.values != 0 && c.nulls != 0;
    if (c.values == 0 || c.nulls == c.values)
        return;
    double least = number_in(c.least, c.type);
    double greatest = number_in(c.greatest, c.type);
    bool is_known = least <= greatest; /* not so of NaN, or of unsigned numbers that are large */
    column->least = fmin(column->least, is_known ? least : -INFINITY);
    column->greatest = fmax(column->greatest, is_known ? greatest : INFINITY);
}

static void read_row_group(rl_parquet_footer *out, thrift *t) {
    for (field f = {0}; find_field(t, &f, 1, WIRE_LIST);) {
        if (begin_structs(t) != out->columns.count || !out->columns.count)
            fail(t);
        RL_EACH (column, out->columns)
            add_chunk(column, read_chunk(t));
    }
}

bool rl_parquet_footer_parse(rl_parquet_footer *out, rl_arena *arena, rl_slice bytes) {
    *out = (rl_parquet_footer){0};
    thrift t = {.rest = bytes};
    for (field f = {0}; next_field(&t, &f);) {
        if (is(f, 2, WIRE_LIST))
            read_schema(out, arena, &t);
        else if (is(f, 4, WIRE_LIST))
            for (size_t left = begin_structs(&t); left > 0 && !t.failed; left--)
                read_row_group(out, &t);
        else
            skip(&t, f.type, 0);
    }
    if (t.failed || !out->columns.count)
        *out = (rl_parquet_footer){0};
    return out->columns.count > 0;
}

/* A file ends with its footer, that one's length, and the magic. */
static rl_slice footer_of(rl_arena *arena, int file) {
    char tail[8];
    off_t end = lseek(file, -(off_t)sizeof tail, SEEK_END);
    if (end < 0 || read(file, tail, sizeof tail) != sizeof tail || memcmp(tail + 4, "PAR1", 4) != 0)
        return (rl_slice){"", 0};
    off_t length = (off_t)little_endian((rl_slice){tail, 4});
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

const rl_parquet_statistics *rl_parquet_footer_column(const rl_parquet_footer *footer,
                                                      const char *name) {
    RL_EACH (column, footer->columns)
        if (!column->is_nested && column->name.length && rl_slice_is(column->name, name))
            return column;
    return NULL;
}
