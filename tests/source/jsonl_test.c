#include "source/reading.h"

static void cells_stay_as_written(void **state) {
    static const file_case cases[] = {
        {"a,b", BYTES("{\"a\":007,\"b\":1321418.170}\n{\"b\":\"007\",\"a\":true}"),
         "007|1321418.170|true|007"},
        {"a:residue", BYTES("{\"a\":18446744073709551615}\n{\"a\":\"9007199254740993\"}\n"),
         "-1.0|1.0"},
        {"a:number", BYTES("{\"a\":NaN}\n{\"a\":null}\n{}\n{\"a\":\"\"}\n{\"a\":-1e2}\n"),
         "-|-|-|-|-100.0"},
        {"a,A", BYTES("{\"A\":1,\"x\":{\"a\":[2,{}]},\"a\":null}\n"), "-|1"},
        {"é", BYTES("{\"\\u00e9\":\"a \\\"long\\\" text, \\ud83d\\ude00\"}\n"),
         "a \"long\" text, 😀"},
        {"a:list", BYTES("{\"a\":[\"n1\", 2]}\n{\"a\":\"n[1-2]\"}\n"), "[\"n1\", 2]|n[1-2]"},
        {"a:start,a:end", BYTES("{\"a\":[1,\"1970-01-01T00:00:02Z\"]}\n{\"a\":[3,null]}\n"),
         "1000000|2000000|3000000|-"},
        {"a", BYTES("\xEF\xBB\xBF{\"a\":1}\r\n\r\n \t\n{ \"a\" : 2 }\n{\"a\":3}\r\n"), "1|2|3"},
        {"b", BYTES("{\"a\":1}\n{\"a\":1}\n{\"b\":2}\n"), "-|-|2"},
        {"", BYTES("{\"a\":1}\n\n{}\n"), "1|1"},
        {"a", BYTES(""), ""},
        {"a", BYTES("{\"a\":1}\n{\"a\":2"), "1"},
        {"a", BYTES("{\"a\":1}\n{\"a\":\"\xFC\"}\n"), "1|ü"},
        {"a",
         BYTES("\xFF\xFE{\0\"\0"
               "a\0\"\0:\0"
               "1\0}\0"),
         "1"},
    };
    expect_cases(*state, "f.jsonl", cases, RL_COUNT_OF(cases));
}

static void faults_have_a_line_and_a_cause(void **state) {
    static const file_case cases[] = {
        {"a:number", BYTES("{\"a\":1}\n\n{\"a\":\"x\"}\n"),
         "f.jsonl:3: 'x' in column 'a' is not a number..."},
        {"a:number", BYTES("{\"a\":-Infinity}\n"),
         "f.jsonl:1: '-Infinity' in column 'a' is not a number..."},
        {"a:list", BYTES("{\"a\":[{}]}\n"), "f.jsonl:1: '[{}]' in column 'a' cannot be read..."},
        {"a", BYTES("{\"a\":1}\n{\"a\":2\n"), "f.jsonl:2: the line ends inside a JSON object..."},
        {"", BYTES("{\"a\":1}\n{\"a\":2\n"), "f.jsonl:2: the line ends inside a JSON object..."},
        {"a", BYTES("{\"a\":1}\n{\"a\":2}{\"a\":3}\n"),
         "f.jsonl:2: '{\"a\":3}' follows the line's JSON object..."},
        {"a", BYTES("{\"a\":1}\n{\"a\":2}\0{\"a\":3}\n"), "f.jsonl:2: '\\x00{\"a\":3}' follows..."},
        {"a", BYTES("{\"a\":1}\n{\"a\":2,}\n"), "f.jsonl:2: malformed JSON at '}'..."},
        {"a", BYTES("{\"a\":0}\n{\"a\":1}\r{\"a\":2}\r"), "0|1|2"},
        {"a", BYTES("{\"a\":1}\r{\"a\":2}\r"), "1|2"},
        {"a:number", BYTES("{\"a\":1}\n{\"a\":true}"), "f.jsonl:2: 'true' in column 'a'..."},
        {"a", BYTES("{\"a\":1}\n7\n"), "f.jsonl:2: '7' is not a JSON object..."},
        {"a", BYTES("{\"a\":1,\"a\":2}\n"), "f.jsonl:1: the object has the key 'a' twice..."},
        {"a", BYTES("[{\"a\":1}]\n"),
         "f.jsonl:1: '[{\"a\":1}]' is not a JSON object; JSON Lines has one..."},
        {"a", BYTES("{\n  \"a\": 1\n}\n"),
         "f.jsonl:1: the line ends inside a JSON object; JSON Lines has one..."},
        {"wats", BYTES("{\"a\":1}\n{\"watts\":2}\n"),
         "catalog:2: there is no column 'wats' in any line of f.jsonl; did you mean 'watts'?..."},
    };
    expect_cases(*state, "f.jsonl", cases, RL_COUNT_OF(cases));
}

static void a_key_may_be_in_any_file(void **state) {
    bench *b = *state;
    put(b->folder, "1.log", "{\"a\":1}\n");
    put(b->folder, "2.log", "{\"a\":2,\"b\":3}\n");
    point_at(b, "*.log");
    declare(b, "a,b");
    expect(b, "1|-|2|3");
}

/* Over 8 MB, at which DuckDB splits a file among threads. */
static void a_long_file_keeps_every_line(void **state) {
    bench *b = *state;
    const char *lines =
        "{\"a\":1,\"pad\":\"a, \\\"b\\\" and enough else to be long\"}\r\n{\"a\":2}\n";
    put_bytes(b->folder, "f.jsonl", repeat(b->folder, lines, 150000));
    point_at(b, "f.jsonl");
    declare(b, "a:number,pad");
    b->summary = "count(*), sum(c0), count(c1)";
    expect(b, "300000|450000.0|150000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        bench_test(cells_stay_as_written),
        bench_test(faults_have_a_line_and_a_cause),
        bench_test(a_key_may_be_in_any_file),
        bench_test(a_long_file_keeps_every_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
