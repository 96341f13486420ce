#include "format/csv_header.h"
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

static void the_header_and_delimiter_are_found(void **state) {
    static const struct {
        const char *head, *name;
        char delimiter;
        int line;
    } cases[] = {
        {"a\n1\n", NULL, ',', 1},
        {"a;b\n1,5;2,5\n", NULL, ';', 1},
        {"\na\tb", NULL, '\t', 2},
        {"a|b\n1,2,3|4\n", NULL, '|', 1},
        {"\"a,b,c\";d\n", NULL, ';', 1},
        {"a, in W, mean;b\n1;2\n3;4\n", NULL, ';', 1},
        {"a,x;b\n1,5;2\n3,5;4\n", "b", ';', 1},
        {"Power, March\n\nt;n;w\n1;a;2,5\n2;a;3,5\n", NULL, ';', 3},
        {"Power;;\nSite;North;\n;;\nt;n;w\n1;a;2\n", NULL, ';', 4},
        {"Power, March, A\n\nt,n,w\n1,a,2\n", NULL, ',', 3},
        {"Site,Day\nHPC,2024-03-14\n,\nt,w\n1,2\n3,4\n", NULL, ',', 4},
        {"t,w\ns,W\n1,2\n", NULL, ',', 1},
        {"t,w\n1,2\n\nt,w\n3,4\n5,6\n", NULL, ',', 1},
        {"t,w\n1,2\n3,4\n\nleast,most\n2,4\n", NULL, ',', 1},
        {"node,rack\n\nn1,r1\nn2,7\nn3,r2\n", NULL, ',', 1},
        {"sep=;\nnode;rack\nn1;r1\n", NULL, ';', 2},
        {"# racks, by node\nnode,rack\nn1,r1\n", NULL, ',', 2},
        {"#node,rack\nn1,r1\n", NULL, ',', 1},
        {",rack\nn1,r1\nn2,r1\n", NULL, ',', 1},
        {"t,1,2\n5,a,b\n", NULL, ',', 1},
        {"The \"hot\n\"aisle\nnode,w\nn1,5\n", "w", ',', 3},
        {"Node,n1\nt,node,w\n1,n1,5\n", "node", ',', 2},
        {"node,w\nn1\nnode,w\nn1,5\n", "node", ',', 1},
        {"x\n# INLET\u00A0 \u00DCber,w\n", "inlet_\u00FCber", ',', 2},
    };
    folder *f = *state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_strings names = {(const char *[]){cases[i].name}, cases[i].name != NULL};
        rl_csv csv = {.stream = open_bytes(f, rl_slice_of(cases[i].head))};
        rl_csv_header header;
        assert_int_equal(rl_csv_find_header(&header, &f->arena, &csv, names, NULL), RL_OK);
        if (csv.delimiter != cases[i].delimiter || header.line != cases[i].line)
            fail_msg("%s: '%c', line %d", cases[i].head, csv.delimiter, (int)header.line);
        rl_stream_close(csv.stream);
        rl_csv_release(&csv);
    }
}

/* The padding moves the window's edge through every byte of a character. */
static void text_comes_as_utf8(void **state) {
    const struct {
        rl_slice mark, pad, piece;
        const char *encoding, *text;
    } cases[] = {
        {BYTES("\xFF\xFE"), BYTES("x\0"), BYTES("\xFC\0\x3D\xD8\x00\xDE"), "KOI8-R", "ü😀"},
        {BYTES("\xFE\xFF"), BYTES("\0x"), BYTES("\0\xFC\x20\xAC"), NULL, "ü€"},
        {BYTES("\xFF\xFE\0\0"), BYTES("x\0\0\0"), BYTES("\xFC\0\0\0"), NULL, "ü"},
        {BYTES("\xEF\xBB\xBF"), BYTES("x"), BYTES("ü😀"), "KOI8-R", "ü😀"},
        {BYTES(""), BYTES("x"), BYTES("\xFC😀\x80\x81"), NULL, "ü😀€\xC2\x81"},
        {BYTES(""), BYTES("x"), BYTES("\x95\x5C,"), "SHIFT_JIS", "表,"},
    };
    enum { PIECES = 40000 };
    folder *f = *state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        for (size_t padding = 0; padding < 7; padding++) {
            rl_text bytes = {.arena = &f->arena};
            rl_text_append(&bytes, cases[i].mark);
            for (size_t n = 0; n < padding + PIECES; n++)
                rl_text_append(&bytes, n < padding ? cases[i].pad : cases[i].piece);
            const char *path =
                put_bytes(f, "file", pack(f, padding % 3, (rl_slice){bytes.data, bytes.length}));
            rl_stream *stream = NULL;
            assert_int_equal(rl_stream_open_text(&stream, path, cases[i].encoding, NULL), RL_OK);
            rl_text text = {.arena = &f->arena};
            assert_int_equal(read_all(&text, stream), RL_OK);
            rl_slice expected =
                concatenate(f, repeat(f, "x", padding), repeat(f, cases[i].text, PIECES));
            assert_true(rl_equal(text.data, expected.data));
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
        folder_test(the_header_and_delimiter_are_found),
        folder_test(text_comes_as_utf8),
        folder_test(records_survive_the_edge_of_the_window),
        folder_test(json_lines_are_numbered_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
