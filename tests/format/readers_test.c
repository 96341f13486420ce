#include "format/csv.h"
#include "format/files.h"
#include "format/jsonl.h"

static rl_stream *open_bytes(folder *f, rl_slice bytes) {
    rl_stream *stream = NULL;
    assert_int_equal(rl_stream_open(&stream, put_bytes(f, "file", bytes), NULL), RL_OK);
    return stream;
}

static rl_status read_all(rl_text *out, rl_stream *stream) {
    rl_status status = RL_OK;
    for (bool is_done = false; !is_done && status == RL_OK;) {
        is_done = rl_stream_is_complete(stream);
        rl_text_append(out, rl_stream_window(stream));
        rl_stream_consume(stream, rl_stream_window(stream).length);
        status = rl_stream_extend(stream, NULL);
    }
    rl_stream_close(stream);
    return status;
}

static void a_stream_gives_all_that_comes_before_a_cut(void **state) {
    folder *f = *state;
    rl_slice text = counting_csv(f, 30000);
    for (rl_compression compression = RL_PLAIN; compression <= RL_ZSTD; compression++) {
        rl_slice packed = pack(f, compression, text);
        rl_stream *stream = open_bytes(f, concatenate(f, packed, packed));
        assert_int_equal(rl_stream_compression(stream), compression);
        rl_text whole = {.arena = &f->arena};
        assert_int_equal(read_all(&whole, stream), RL_OK);
        assert_true(rl_equal(whole.data, concatenate(f, text, text).data));

        rl_text part = {.arena = &f->arena};
        stream = open_bytes(f, (rl_slice){packed.data, packed.length / 4 * 3});
        assert_int_equal(read_all(&part, stream), compression == RL_PLAIN ? RL_OK : RL_ERR_INPUT);
        assert_in_range(part.length, text.length / 2, text.length - 1);
        assert_memory_equal(part.data, text.data, part.length);
    }
}

static void the_delimiter_is_detected(void **state) {
    static const struct {
        const char *head, *name;
        char delimiter;
    } cases[] = {
        {"", NULL, ','},
        {"a\n1;2\n", NULL, ','},
        {"a;b\n1,5;2,5\n", NULL, ';'},
        {"\na\tb", NULL, '\t'},
        {"a|b\n1,2,3|4\n", NULL, '|'},
        {"\"a,b,c\";d\n", NULL, ';'},
        {"a, in W, mean;b\n1;2\n3;4\n", NULL, ';'},
        {"a,x;b\n1,5;2\n3,5;4\n", "b", ';'},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_strings names = {(const char *[]){cases[i].name}, cases[i].name != NULL};
        if (rl_csv_detect_delimiter(rl_slice_of(cases[i].head), names) != cases[i].delimiter)
            fail_msg("%s", cases[i].head);
    }
}

/* The padding moves the window's edge through every byte of a record. */
static void records_survive_the_edge_of_the_window(void **state) {
    static const char record[] = "\"a\"\"\r\nb\",c\r\n\r\n";
    enum { RECORDS = 5000 };
    folder *f = *state;
    rl_slice records = repeat(f, record, RECORDS);
    for (size_t padding = 1; padding <= sizeof record; padding++) {
        rl_slice header = concatenate(f, repeat(f, "x", padding), rl_slice_of("\r\n"));
        rl_csv csv = {.stream = open_bytes(f, concatenate(f, header, records)), .delimiter = ','};
        assert_int_equal(rl_csv_next(&csv, NULL), RL_OK);
        for (int i = 0; i < RECORDS; i++) {
            assert_int_equal(rl_csv_next(&csv, NULL), RL_OK);
            assert_int_equal(csv.line, 2 + 3 * i);
            assert_int_equal(csv.field_count, 2);
            assert_int_equal(csv.fields[0].length, 5);
            assert_memory_equal(csv.fields[0].data, "a\"\r\nb", 5);
        }
        assert_int_equal(rl_csv_next(&csv, NULL), RL_OK);
        assert_int_equal(csv.field_count, 0);
        rl_stream_close(csv.stream);
        rl_csv_release(&csv);
    }
}

static void json_lines_are_numbered_and_bounded(void **state) {
    folder *f = *state;
    rl_slice text =
        concatenate(f, rl_slice_of("\n {}\r\n\n"), repeat(f, "x", RL_MAX_RECORD_BYTES + 1));
    rl_jsonl jsonl = {.stream = open_bytes(f, text)};
    rl_error err;
    assert_int_equal(rl_jsonl_next(&jsonl, &err), RL_OK);
    assert_int_equal(jsonl.line, 2);
    assert_string_equal(rl_copy(&f->arena, jsonl.text), "{}");
    assert_int_equal(rl_jsonl_next(&jsonl, &err), RL_ERR_INPUT);
    assert_int_equal(err.line, 4);
    assert_string_equal(err.message, "the line is longer than 2 MB");
    rl_stream_close(jsonl.stream);
    rl_jsonl_release(&jsonl);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_stream_gives_all_that_comes_before_a_cut),
        cmocka_unit_test(the_delimiter_is_detected),
        folder_test(records_survive_the_edge_of_the_window),
        folder_test(json_lines_are_numbered_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
