/* Parquet files and tables. */
#include "source/reading.h"

#include <unistd.h>

typedef struct typed_case {
    const char *columns, *values, *expected;
} typed_case;

static const char *select_values(bench *b, const char *values) {
    return rl_format(b->arena, "SELECT unnest([%s]) AS a", values);
}

static void expect_from_parquet(bench *b, const typed_case *c, const char *expected) {
    put_parquet(b, "f.parquet", select_values(b, c->values));
    b->spec.relation = NULL;
    point_at(b, "f.parquet");
    declare(b, c->columns);
    expect(b, expected);
}

static void expect_from_table(bench *b, const typed_case *c, const char *expected) {
    execute(b, rl_format(b->arena, "CREATE OR REPLACE TABLE t AS %s", select_values(b, c->values)));
    b->spec.relation = "t";
    declare(b, c->columns);
    expect(b, expected);
}

static void every_type_has_its_readings(void **state) {
    static const typed_case cases[] = {
        {"a,a:label", "'007', ' NA', '', NULL", "007|007|NA|-|-|-|-|-"},
        {"a", "17, NULL", "17|-"},
        {"a", "1321418.170", "1321418.170"},
        {"a", "17e0, 1.5e0, 'nan'::DOUBLE", "17|1.5|-"},
        {"a", "'n1'::BLOB", "n1"},
        {"a:number", "1.5::FLOAT, 'nan'::FLOAT, NULL", "1.5|-|-"},
        {"a:number,a:residue", "12.25, NULL", "12.25|0.0|-|0.0"},
        {"a:number", "true", "1.0"},
        {"a:number", "'2.5', 'N/A'", "2.5|-"},
        {"a:residue", "9007199254740993, 9223372036854775807, -9007199254740993, 5",
         "1.0|-1.0|-1.0|0.0"},
        {"a:residue", "18446744073709551615::UBIGINT", "-1.0"},
        {"a:residue", "18446744073709551613::DECIMAL(20,0)", "-3.0"},
        {"a:list", "['n1', NULL, 'a\"b'], [], NULL", "[\"n1\",null,\"a\\\"b\"]|[]|-"},
        {"a:list", "[1, 2]", "[1,2]"},
        {"a:list", "7", "7"},
        {"a:time,a:edge", "0, 1700000000", "0|-|1700000000000000|1700000000000000"},
        {"a:time", "1700000000123456789", "1700000000123456"},
        {"a:time", "1700000000.123e0, 'nan'::DOUBLE", "1700000000123000|-"},
        {"a:time", "1700000000.123456", "1700000000123456"},
        {"a:time", "TIMESTAMP '2023-11-05 01:30:00', NULL", "1699165800000000|-"},
        {"a:time", "TIMESTAMP_S '2023-11-05 01:30:00'", "1699165800000000"},
        {"a:time", "TIMESTAMP_MS '2023-11-05 01:30:00.5'", "1699165800500000"},
        {"a:time", "TIMESTAMP_NS '2023-11-05 01:30:00.000001999'", "1699165800000001"},
        {"a:time", "TIMESTAMPTZ '2023-11-05 01:30:00+00'", "1699147800000000"},
        {"a:time", "DATE '2023-11-05'", "1699160400000000"},
        {"a:start,a:end", "[1, 2], [3, NULL]", "1000000|2000000|3000000|-"},
        {"a:start,a:end", "[TIMESTAMPTZ '1970-01-01 00:00:01+00', NULL]", "1000000|-"},
        {"a,a:number,a:time,a:list", "NULL", "-|-|-|-"},
        {"", "5, 6", "1|1"},
    };
    bench *b = *state;
    b->spec.timezone = "America/Chicago";
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        expect_from_parquet(b, &cases[i], cases[i].expected);
        assert_true(b->source.is_columnar);
        expect_from_table(b, &cases[i], cases[i].expected);
    }
}

static void a_bad_cell_is_named_by_its_row(void **state) {
    static const typed_case cases[] = {
        {"a,a:number", "'1', 'x', 'y'", "'x' in column 'a' is not a number..."},
        {"a:number", "NULL, 'inf'::DOUBLE", "'inf' in column 'a' is not a number..."},
        {"a:number", "NULL, DATE '2024-03-01'", "'2024-03-01' in column 'a' is not a number..."},
        {"a:time", "1, 20240301", "'20240301' in column 'a' is not a time..."},
        {"a:time", "1e0, 1e300", "'1e+300' in column 'a' is not a time..."},
        {"a:time", "1, 18446744073709551615::UBIGINT", "'18446744073709551615' in column 'a'..."},
        {"a:edge", "NULL, TIMESTAMP 'infinity'", "'infinity' in column 'a' is not a time..."},
        {"a:time,a:edge", "'1', 'soon'", "'soon' in column 'a' is not a time..."},
        {"a:start,a:end", "[1, 2], [1, 2, 3]", "'[1,2,3]' in column 'a' is not a span..."},
        {"a:list", "'n1', 'n[2-1]'",
         "'n[2-1]' in column 'a' cannot be read: the range 2-1 runs..."},
        {"a:list", "NULL, [{'k': 1}]", "'[{\"k\":1}]' in column 'a' cannot be read..."},
        {"a", "'a'::BLOB, '\\xFF'::BLOB", "'\\xFF' in column 'a' is not valid..."},
    };
    bench *b = *state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const typed_case *c = &cases[i];
        expect_from_parquet(
            b, c, rl_format(b->arena, "f.parquet:0: row 2 of the Parquet file: %s", c->expected));
        expect_from_table(
            b, c, rl_format(b->arena, "catalog:1: row 2 of the result of 'd': %s", c->expected));
    }
}

static void rows_are_counted_across_row_groups(void **state) {
    bench *b = *state;
    put_parquet(b, "f", "SELECT if(i >= 250000, 'inf'::DOUBLE, i) AS a FROM range(1, 400000) t(i)");
    point_at(b, "f");
    declare(b, "a:number");
    b->summary = "sum(c0)";
    expect(b, "f:0: row 250000 of the Parquet file...");
}

static void files_keep_their_own_types_and_order(void **state) {
    bench *b = *state;
    put_parquet(b, "1.parquet", "SELECT 1 AS a, {'a': 5, 'l': [1]} AS s, 'x' AS b");
    put_parquet(b, "2.parquet", "SELECT 'y' AS b, 2 AS a");
    put_parquet(b, "3.parquet", "SELECT 2.5 AS a, 'z' AS b");
    point_at(b, "*.parquet");
    declare(b, "a:number,b");
    expect(b, "1.0|x|2.0|y|2.5|z");
    declare(b, "B");
    expect(b, "catalog:2: there is no column 'B' in 1.parquet; did you mean 'b'? It has 'a', 's' "
              "and 'b'");
}

static void damage_names_the_file(void **state) {
    bench *b = *state;
    const char *path = path_in(b->folder, "f.parquet");
    point_at(b, "f.parquet");
    declare(b, "a:number");
    put_parquet(b, "f.parquet", "SELECT hash(i) AS a FROM range(1000) t(i)");
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fputs("PAR1\x15\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", file);
    fclose(file);
    expect(b, "f.parquet:0: cannot read the Parquet file...");
    assert_int_equal(truncate(path, 4000), 0);
    expect(b, "f.parquet:0: the Parquet file is cut short or damaged...");
    put(b->folder, "f.parquet", "");
    expect(b, "f.parquet:0: the file is empty...");
    put(b->folder, "f.parquet", "a\n1\n");
    expect(b, "f.parquet:0: the file is not Parquet...");
    b->spec.format = "csv";
    expect(b, "1.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        bench_test(every_type_has_its_readings),
        bench_test(a_bad_cell_is_named_by_its_row),
        bench_test(rows_are_counted_across_row_groups),
        bench_test(files_keep_their_own_types_and_order),
        bench_test(damage_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
