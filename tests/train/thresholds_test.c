#include "base/small_file.h"
#include "base/support.h"
#include "detect/thresholds_json.h"

static void each_format_is_written_as_it_was_read(void **state) {
    (void)state;
    rl_arena arena = {0};
    for (int format = 1; format <= RL_THRESHOLDS_FORMAT; format++) {
        const char *path = rl_format(&arena, "%s/tests/train/format%d.json", RL_SOURCE_DIR, format);
        rl_threshold_file *file = NULL;
        rl_slice original;
        const char *text = NULL;
        assert_int_equal(rl_small_file_read(&original, &arena, path, NULL), RL_OK);
        assert_int_equal(rl_threshold_file_read(&file, path, NULL), RL_OK);
        assert_int_equal(rl_threshold_file_text(&text, &arena, file, NULL), RL_OK);
        assert_string_equal(text, original.data);
        const rl_thresholds *heat = rl_threshold_file_find(file, "heat");
        assert_int_equal(rl_thresholds_history(heat, 3), 1);
        assert_int_equal(heat->looks_across, format > 1);
        assert_false(rl_threshold_file_find(file, "sea \"ice\"")->looks_across);
        assert_null(rl_threshold_file_find(file, "cold"));
        rl_threshold_file_destroy(file);
    }
    rl_arena_release(&arena);
}

#define FILE_OF(entry) "{'racklens_thresholds': 2, 'variables': {'u': {" entry "}}}"
#define WITH(more) FILE_OF("'scale': 1, 'low': 0, 'high': 1, " more)

static void a_refusal_names_its_cause(void **state) {
    static const struct {
        const char *text, *complaint;
    } cases[] = {
        {"", "not JSON"},
        {"[]", "not a file of thresholds"},
        {"{'racklens_thresholds': 3, 'new': 1}", "in format 3"},
        {"{'racklens_thresholds': 1, 'variables': {'u': {'shape': [1]}}}", "no key 'shape'"},
        {WITH("'shape': [2]"), "'type' must be f32 or f64"},
        {WITH("'type': 'f32'"), "'shape' must list"},
        {WITH("'type': 'f32', 'shape': [2.5]"), "'shape' must list"},
        {WITH("'type': 'f32', 'shape': [1e300]"), "'shape' must list"},
        {WITH("'type': 'f32', 'shape': [2, 2, 2, 2]"), "'shape' must list"},
        {WITH("'limits': {}, 'looks_across': 1"), "true or false"},
        {FILE_OF("'low': 0"), "of 'u', 'scale' is missing"},
        {FILE_OF("'scale': 0, 'low': 0, 'high': 1"), "above 0"},
        {FILE_OF("'scale': 1, 'low': 2, 'high': 1"), "'low' is above 'high'"},
        {WITH("'scale': 2"), "duplicate"},
        {WITH("'limit': {}"), "there is no key 'limit'"},
        {WITH("'limits': {'predicts': [1]}"), "there is no key 'predicts'"},
        {WITH("'limits': {'predict': 1}"), "must list 1 to 4 limits"},
        {WITH("'limits': {'predict': ['nan']}"), "must be a number"},
        {WITH("'limits': {'predict': [-1]}"), "below 0"},
        {WITH("'limits': {'slom': [1], 'predict': [1, 1]}"), "as the others do"},
        {WITH("'limits': {}, 'periodic': [1, 0, 0]"), "true or false"},
        {WITH("'limits': {}, 'feedback': [{'kind': 'hit'}]"), "there is no kind 'hit'"},
        {WITH("'limits': {}, 'feedback': [{'kind': 'miss', 'detector': 'slom', 'history': 4, "
              "'score': 1}]"),
         "from 0 to 3"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        char *text = rl_copy(&arena, rl_slice_of(cases[i].text));
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        rl_threshold_entries entries;
        rl_error err = {0};
        if (rl_thresholds_parse(&entries, &arena, rl_slice_of(text), "t.json", &err) == RL_OK ||
            !strstr(err.message, cases[i].complaint) || !rl_equal(err.file, "t.json"))
            fail_msg("%s: \"%s\"", text, err.message);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_written_as_it_was_read),
        cmocka_unit_test(a_refusal_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
