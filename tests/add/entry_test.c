#include "add/entry.h"
#include "base/support.h"
#include "catalog/document.h"

static const char *insert(rl_arena *arena, const char *yaml, rl_yaml_entry child) {
    rl_yaml_entry dataset = {.key = "new", .children = {&child, 1}};
    const char *out = NULL;
    rl_error err = {0};
    if (rl_yaml_insert(&out, arena, yaml, "t", "datasets", (rl_yaml_entries){&dataset, 1}, &err) !=
        RL_OK)
        fail_msg("%s: %s", yaml, err.message);
    return out;
}

static const rl_node *new_dataset(rl_arena *arena, const char *yaml) {
    rl_error err = {0};
    const rl_node *root = rl_document_parse(&(rl_reader){arena, &err}, rl_slice_of(yaml), "t");
    const rl_entry *entry = root ? rl_node_get(root, "datasets") : NULL;
    entry = entry ? rl_node_get(entry->value, "new") : NULL;
    if (!entry)
        fail_msg("no new dataset in %s: %s", yaml, err.message);
    return entry ? entry->value : NULL;
}

static void an_entry_follows_the_layout_that_is_there(void **state) {
    /* The new text stands between the two halves of the old. */
    static const struct {
        const char *before, *inserted, *after;
    } cases[] = {
        {"version: 1\n", "datasets:\n  new:\n    path: x  # why\n", ""},
        {"version: 1", "\ndatasets:\n  new:\n    path: x  # why\n", ""},
        {"datasets:  # none yet\n", "  new:\n    path: x  # why\n", "rules:\n"},
        {"datasets:\n    a:\n        path: a\n        # off: 1\n",
         "    new:\n        path: x  # why\n", "\n# About rules\nrules:\n  r: a\n"},
        {"datasets:\r\n  a: {path: a}\r\n", "  new:\r\n    path: x  # why\r\n", ""},
        {"---\ndatasets:\n  a: {path: a}\n", "  new:\n    path: x  # why\n", "...\n"},
        {"  datasets:\n   a: {path: a}\n", "   new:\n    path: x  # why\n", ""},
        {"datasets:\n  a:\n    query: |\n      x\n\n      # y\n", "  new:\n    path: x  # why\n",
         "units:\n"},
        {"datasets: {", "\n    new: {\n      path: x,  # why\n    },\n    ", "}\n"},
        {"\xEF\xBB\xBF{\"units\": {\"€\": \"base\"}, \"datasets\": {",
         "\n    new: {\n      path: x,  # why\n    },\n    ", "\"a\": {}}}"},
        {"{\n", "  datasets: {\n    new: {\n      path: x,  # why\n    },\n  },\n",
         "  \"version\": 1\n}"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const char *out = insert(&arena, rl_format(&arena, "%s%s", cases[i].before, cases[i].after),
                                 (rl_yaml_entry){"path", "x", .remark = "why"});
        assert_string_equal(
            out, rl_format(&arena, "%s%s%s", cases[i].before, cases[i].inserted, cases[i].after));
        assert_string_equal(rl_node_get(new_dataset(&arena, out), "path")->value->text, "x");
    }
    rl_arena_release(&arena);
}

static void names_stay_text(void **state) {
    static const char *const names[] = {
        "a: b",
        "#x",
        "- x",
        "*a",
        "q\"\\",
        "Temp (°C)",
        "a\n    b: c",
        "a\r    b: c",
        "a\xE2\x80\xA8    b: c",
        "a\xC2\x85    b: c",
        "\xC2\x9B",
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(names) * 2; i++) {
        const char *name = names[i / 2];
        rl_yaml_entry child = {name, rl_yaml_text(&arena, name), name, .is_off = i % 2};
        const rl_node *dataset = new_dataset(&arena, insert(&arena, "version: 1\n", child));
        assert_int_equal(dataset->entries.count, !child.is_off);
        if (!child.is_off)
            assert_string_equal(rl_node_get(dataset, name)->value->text, name);
    }
    rl_arena_release(&arena);
}

static void a_path_is_added_in_the_form_of_the_others(void **state) {
    static const struct {
        const char *old, *next;
    } cases[] = {
        {"path: a,b.csv  # mine\n", "path: [\"a,b.csv\", \"n*\"]  # mine\n"},
        {"{path: 'it''s', format: csv}\n", "{path: [\"it's\", \"n*\"], format: csv}\n"},
        {"path: [a, \"b\"]\n", "path: [a, \"b\", \"n*\"]\n"},
        {"path:\n    - a  # mine\n", "path:\n    - a  # mine\n    - \"n*\"\n"},
        {"{format: &f a, path: *f}\n", NULL},
        {"path: a\n      b\n", NULL},
    };
    (void)state;
    rl_arena arena = {0};
    const char *path = "n*";
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const char *out = NULL;
        rl_status status = rl_yaml_add_paths(
            &out, &arena, rl_format(&arena, "datasets:\n  d:\n    %s", cases[i].old), "t", "d",
            (rl_strings){&path, 1}, &(rl_error){0});
        assert_int_equal(status, cases[i].next ? RL_OK : RL_ERR_INPUT);
        if (cases[i].next)
            assert_string_equal(out, rl_format(&arena, "datasets:\n  d:\n    %s", cases[i].next));
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_follows_the_layout_that_is_there),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_path_is_added_in_the_form_of_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
