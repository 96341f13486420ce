#include "source/reading.h"

static void sound_files_give_their_cells(void **state) {
    static const file_case cases[] = {
        {"b,a", BYTES("a,b,c\n1,2,3\n"), "2|1"},
        {"a,b", BYTES("a;b\n1,5;2\n"), "1,5|2"},
        {"a,b", BYTES("a\tb\n1 1\t2\n"), "1 1|2"},
        {"a,b", BYTES("a|b|\n1,2,3|4|\n"), "1,2,3|4"},
        {"a,b", BYTES("\xEF\xBB\xBF\"a\",b\r\n1,2\r\n\r\n3,4"), "1|2|3|4"},
        {"a,b", BYTES("a,b\r1,2\r3,4\r"), "1|2|3|4"},
        {"a,b", BYTES("\n\na,b\n\n1,2\n\n\n"), "1|2"},
        {"a,b", BYTES("\xEF\xBB\xBF\r\na,b\r\n1,2\r\n"), "1|2"},
        {"a,b", BYTES("a,b\n\"x\ny\",\"say \"\"hi\"\"\"\n"), "x\ny|say \"hi\""},
        {"b", BYTES("\"a\r\nx\",b\r\n1,2\r\n"), "2"},
        {"a,b", BYTES("a,b\r\n\"1\n1\",2\r\n3,4\r\n"), "1\n1|2|3|4"},
        {"a,b", BYTES("a , b\n n1 , \"x,y\" \n"), "n1|x,y"},
        {"a,b", BYTES("a,b\n1,2,\n3,4\"\n"), "1|2|3|4\""},
        {"a,b", BYTES("a,b\n#1,\\N\n"), "#1|\\N"},
        {"a", BYTES("a\n1\n\n2\n"), "1|2"},
        {"A,a", BYTES("a,A,x,x\n1,2,3,4\n"), "2|1"},
        {"it's \"x\"", BYTES("\"it's \"\"x\"\"\",b\n1,2\n"), "1"},
        {"a", BYTES("a,b\n1,\xFF\n"), "1"},
        {"a,b", BYTES("a,b\n"), ""},
        {"a,b", BYTES("a,b"), ""},
        {"", BYTES("a,b\n7,8\n7,8\n"), "1|1"},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void files_as_people_save_them_give_their_cells(void **state) {
    static const file_case cases[] = {
        {"a,b", BYTES("Power, March\n\na;b\n1;2\n"), "1|2"},
        {"node,rack_id", BYTES("#NODE , Rack  Id\n1,2\n"), "1|2"},
        {"a,b",
         BYTES("a,b\n1,2\n , \n  \n\xEF\xBB\xBF"
               "a,b\n# note\n3,4\n,,\n"),
         "1|2|3|4"},
        {"a,b", BYTES("a,b,\n1,2\n3,4, \n"), "1|2|3|4"},
        {"a", BYTES("a,b\r\n1,2\n3,4\r5,6\r\n"), "1|3|5"},
        {"b", BYTES("\"a\nx\",b\r\n1,2\r\n"), "2"},
        {"a,ö", BYTES("a,\xD6\n1,K\xFChl\n"), "1|Kühl"},
        {"a",
         BYTES("\xFF\xFE"
               "a\0\n\0\xFC\0"),
         "ü"},
        {"a", BYTES("a,b\n1,2\n3"), "1"},
        {"a", BYTES("a,b\n1,2\n3,\"4"), "1"},
        {"a:time", BYTES("a\n5\n2024-03-0"), "5000000"},
        {"a:number", BYTES("a\n#N/A\n\u22121\n"), "-|-1.0"},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void the_file_settles_what_is_ambiguous(void **state) {
    static const file_case cases[] = {
        {"a:number", BYTES("a;b\n1.250;x\n2,5;x\n"), "1250.0|2.5"},
        {"a:number", BYTES("a;b\n1.250;x\n2.5;x\n"), "1.25|2.5"},
        {"a:number", BYTES("a,b\n\"1,250\",x\n\"1,000,000\",x\n"), "1250.0|1000000.0"},
        {"a:number", BYTES("a;b\n1.250;2,5\n"), "1250.0"},
        {"a:number", BYTES("a;b\n1,250;2,5\n"), "1.25"},
        {"a:number", BYTES("a,b\n1.250,\"0,1\"\n"), "1.25"},
        {"a:number", BYTES("a\tb\n1.250\tx\n"), "1.25"},
        {"a:number", BYTES("a\tb\n1.250\t0,1\n"), "f.csv:2: '1.250' in column 'a' is ambiguous..."},
        {"a:number", BYTES("a;b\n7;10.101.100.200x\n1.250;x\n"),
         "f.csv:3: '1.250' in column 'a' is ambiguous: nothing shows whether that is a decimal "
         "mark or sets off thousands; set 'decimal: point' or 'decimal: comma' on the dataset"},
        {"a:number", BYTES("a;b\n1,5;x\n2.5;x\n"),
         "f.csv:3: '2.5' in column 'a' has a decimal point, but line 2 has a decimal comma..."},
        {"a:time,b:time", BYTES("a,b\n02/01/1970,\n,13/01/1970\n"),
         "86400000000|-|-|1036800000000"},
        {"a:time", BYTES("a\n1/2/1970\n1/13/1970\n"), "86400000000|1036800000000"},
        {"a:time", BYTES("a\n2/1/1970\n13/1/1970\n13/1/1970\n7\n13/1/1970\n"),
         "86400000000|1036800000000|1036800000000|7000000|1036800000000"},
        {"a:time", BYTES("a\n1/1/1970\n2.1.1970\n"), "0|86400000000"},
        {"a:time", BYTES("a;b\n5,5;x\n"), "5500000"},
        {"a:time", BYTES("a\n03/04/2024 10:00"),
         "f.csv:2: '03/04/2024 10:00' in column 'a' is ambiguous..."},
        {"a:time", BYTES("a\n13/01/2024\n01/13/2024\n"),
         "f.csv:3: '01/13/2024' in column 'a' has the month first, but line 2 has the day..."},
        {"a:time", BYTES("a\n45352.5\n45353\n"),
         "f.csv:2: '45352.5' in column 'a' is ambiguous: it may count days..."},
        {"a:time", BYTES("a\n45352\n5\n"), "45352000000|5000000"},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void each_reading_has_its_meaning(void **state) {
    static const file_case cases[] = {
        {"a,b", BYTES("a,b\n007,1321418.170\n\"\",NA\n"), "007|1321418.170|-|NA"},
        {"a:label", BYTES("a\nNone\nNancy\nn/a\n"), "-|Nancy|-"},
        {"a:list", BYTES("a\n\"n[1,2]\"\nnull\n\"[\"\"x\"\"]\"\n"), "n[1,2]|-|[\"x\"]"},
        {"a:number", BYTES("a\n 1.5 \nNaN\n-2e3\n"), "1.5|-|-2000.0"},
        {"a:residue", BYTES("a\n9007199254740993\n18446744073709551615\n5\n"), "1.0|-1.0|0.0"},
        {"a:time,a:edge", BYTES("a\n0\n2\n2\nNA\n1970-01-01T00:00:03Z\n"),
         "0|-|2000000|2000000|2000000|2000000|-|-|3000000|3000000"},
        {"a:start,a:end", BYTES("a;b\n[1, 2];\n[3,];\n['4',0);\nNA;\n"),
         "1000000|2000000|3000000|-|4000000|-|-|-"},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void faults_have_a_line_and_a_cause(void **state) {
    static const file_case cases[] = {
        {"a:number", BYTES("a,b\n1,\"x\ny\"\n\nabc,2\n"),
         "f.csv:5: 'abc' in column 'a' is not a number..."},
        {"a:number", BYTES("a\ninf\n"), "f.csv:2: 'inf' in column 'a' is not a number..."},
        {"a:time", BYTES("a\n31/02/2024\n"),
         "f.csv:2: '31/02/2024' in column 'a' is not a time..."},
        {"a:time", BYTES("a\n20240301\n"),
         "f.csv:2: '20240301' in column 'a' is not a time; write a date..."},
        {"a:start", BYTES("a\n1..2\n"), "f.csv:2: '1..2' in column 'a' is not a span..."},
        {"a:end", BYTES("a\n\"[1,soon]\"\n"), "f.csv:2: 'soon' in column 'a' is not a time..."},
        {"a:list", BYTES("a\nn1\nn[0-999999999999]\n"),
         "f.csv:3: 'n[0-999999999999]' in column 'a' cannot be read: the list has over a "
         "million..."},
        {"a", BYTES("a,b\n1,2\n3\n4,5\n"),
         "f.csv:3: the row that starts '3' has 1 field, but the header has 2..."},
        {"a", BYTES("a,b\n1,2,3\n"), "f.csv:2: the row that starts '1' has 3 fields..."},
        {"a", BYTES("a,b\n1,\"2\n3,4\n"), "f.csv:2: field 2 opens a quote that is not closed..."},
        {"a", BYTES("a,b\n\"1\"x,2\n"), "f.csv:2: field 1 goes on after its closing quote..."},
        {"a", BYTES("a,b\n\0\0n1,2\n"),
         "f.csv:2: '\\x00\\x00n1' in column 'a' holds a NUL byte..."},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void bad_headers_are_explained(void **state) {
    static const file_case cases[] = {
        {"wats", BYTES("node,watts\n"),
         "catalog:2: there is no column 'wats' in f.csv; did you mean 'watts'? It has 'node' and "
         "'watts'"},
        {"node", BYTES("NODE,Node\n"), "catalog:2: columns 1 and 2 of f.csv are both called..."},
        {"a", BYTES("a,b,a\n1,2,3\n"),
         "catalog:2: columns 1 and 3 of f.csv are both called 'a'..."},
        {"a,b", BYTES("a:b\n1:2\n"),
         "catalog:2: there is no column 'a' in f.csv; the header is one column..."},
        {"a", BYTES(""), "f.csv:0: the file is empty..."},
        {"a", BYTES("a\0\n\0"), "f.csv:0: the file is UTF-16 text..."},
        {"a", BYTES("PK\x03\x04"), "f.csv:0: the file is a zip archive or a spreadsheet..."},
    };
    expect_cases(*state, "f.csv", cases, RL_COUNT_OF(cases));
}

static void the_dataset_sets_delimiter_zone_and_unit(void **state) {
    bench *b = *state;
    put(b->folder, "f", "a b\n2023-11-05T01:30:00 5\n");
    point_at(b, "f");
    declare(b, "a:time,b:time");
    b->spec.delimiter = ' ';
    b->spec.timezone = "America/Chicago";
    b->spec.columns.items[1].epoch_unit = RL_EPOCH_MS;
    expect(b, "1699165800000000|5000");
    b->spec.timezone = "Mars/Olympus";
    expect(b, "catalog:1: unknown time zone 'Mars/Olympus'...");
    b->spec.format = "cvs";
    expect(b, "catalog:1: unknown format 'cvs'; did you mean 'csv'?");
    b->spec.delimiter = '"';
    expect(b, "catalog:1: a delimiter must be...");
}

static void expect_fault_in(bench *b, rl_slice bytes, const char *cause) {
    put_bytes(b->folder, "2.csv", bytes);
    const char *actual = outcome(b);
    if (strncmp(actual, "2.csv:", 6) != 0 || !strstr(actual, cause))
        fail_msg("gave %s, expected %s", actual, cause);
}

static void cut_or_damaged_compression_never_loses_rows(void **state) {
    bench *b = *state;
    rl_slice text = counting_csv(b->folder, 40000);
    point_at(b, "*.csv");
    declare(b, "a:number");
    b->summary = "count(c0)";
    for (rl_compression compression = RL_GZIP; compression <= RL_ZSTD; compression++) {
        rl_slice whole = pack(b->folder, compression, text);
        put_bytes(b->folder, "1.csv", whole);
        put_bytes(b->folder, "3.csv", whole);
        rl_slice more = pack(b->folder, compression, rl_slice_of("1,2\n"));
        put_bytes(b->folder, "2.csv", concatenate(b->folder, whole, more));
        expect(b, "120001");

        const size_t lengths[] = {5, whole.length / 2, whole.length - 9, whole.length - 1};
        for (size_t i = 0; i < RL_COUNT_OF(lengths); i++)
            expect_fault_in(b, (rl_slice){whole.data, lengths[i]}, "data is cut short");
        expect_fault_in(b, flip_byte(b->folder, whole, whole.length / 2), "data is damaged");
        expect_fault_in(b, flip_byte(b->folder, whole, whole.length - 3), "data is damaged");
        expect_fault_in(b, concatenate(b->folder, whole, rl_slice_of("1,2\n3,4\n")), "damaged");

        /* Short enough to be read whole with its header. */
        rl_slice small = pack(b->folder, compression, rl_slice_of("a,b\n1,2\n"));
        expect_fault_in(b, (rl_slice){small.data, small.length - 1}, "data is cut short");
    }
}

static void rows_have_a_longest_length(void **state) {
    bench *b = *state;
    point_at(b, "f.csv");
    declare(b, "a");
    b->summary = "length(c0)";
    rl_slice header = rl_slice_of("a\n");
    put_bytes(b->folder, "f.csv", concatenate(b->folder, header, repeat(b->folder, "x", 1900000)));
    expect(b, "1900000");
    put_bytes(b->folder, "f.csv", concatenate(b->folder, header, repeat(b->folder, "x", 2200000)));
    expect(b, "f.csv:2: the row is longer than 2 MB...");
}

/* Over 8 MB, at which DuckDB splits a file among threads, with cells that look like rows. */
static void a_long_file_keeps_every_row(void **state) {
    bench *b = *state;
    rl_slice rows = repeat(
        b->folder, "1,\"a long enough cell\r\n5,that has\r\n5,three lines\"\r\n2,x\r\n", 160000);
    put_bytes(b->folder, "f.csv", concatenate(b->folder, rl_slice_of("a,b\r\n"), rows));
    point_at(b, "f.csv");
    declare(b, "a:number");
    b->summary = "count(*), sum(c0)";
    expect(b, "320000|480000.0");
}

/* The rows that are looked at first are clean, so that the scan is given each file. */
static void the_scan_fails_or_agrees_with_our_reader(void **state) {
    static const char *const columns[] = {"a,b", "b", "a:number", "b:number,a", ""};
    bench *b = *state;
    point_at(b, "f.csv");
    uint64_t seed = 7;
    int scanned = 0;
    for (size_t round = 0; round < 400; round++) {
        const char *end = round % 2 ? "\n" : "\r\n";
        const char *gap = round % 3 ? "," : "\t";
        const char *row = rl_format(b->arena, "1%s2%s", gap, end);
        const char *header = rl_format(b->arena, "a%sb%s", gap, end);
        const char *pieces[] = {row, row,     row,   row,    header, end,   end,
                                "x", "1.250", "1,5", gap,    gap,    "\"",  "\"q\"",
                                " ", "#",     "\n",  "\r\n", "\r",   "\xFC"};
        rl_text text = {.arena = b->arena};
        rl_text_add(&text, "%s%s", header, repeat(b->folder, row, 1000).data);
        size_t start = text.length;
        for (uint64_t count = next_random(&seed) % 6; count > 0; count--)
            rl_text_add(&text, "%s", pieces[next_random(&seed) % RL_COUNT_OF(pieces)]);
        put(b->folder, "f.csv", text.data);
        declare(b, columns[round % RL_COUNT_OF(columns)]);

        b->summary = b->spec.columns.count ? "count(*), sum(hash(*COLUMNS(*)))" : "count(*)";
        rl_strings cells = {0};
        rl_error err;
        b->spec.is_careful = false;
        if (read_cells(&cells, b, &err) != RL_OK)
            continue;
        scanned += b->source.can_be_careful;
        b->spec.is_careful = true;
        if (!rl_equal(outcome(b), rl_join(b->arena, cells, "|")))
            fail_msg("round %zu: they differ on '%s'", round, text.data + start);
    }
    assert_in_range(scanned, 100, 350);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        bench_test(sound_files_give_their_cells),
        bench_test(files_as_people_save_them_give_their_cells),
        bench_test(the_file_settles_what_is_ambiguous),
        bench_test(each_reading_has_its_meaning),
        bench_test(faults_have_a_line_and_a_cause),
        bench_test(bad_headers_are_explained),
        bench_test(the_dataset_sets_delimiter_zone_and_unit),
        bench_test(cut_or_damaged_compression_never_loses_rows),
        bench_test(rows_have_a_longest_length),
        bench_test(a_long_file_keeps_every_row),
        bench_test(the_scan_fails_or_agrees_with_our_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
