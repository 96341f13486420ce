/* The parsers of one cell or one short setting. What they write must read back. */
#include "base/json_object.h"
#include "base/list.h"
#include "base/number.h"
#include "base/secret.h"
#include "base/time.h"
#include "base/zone_rule.h"
#include "format/filename.h"
#include "fuzz/fuzzing.h"
#include "meaning/formula.h"

/* Lists are expanded only while that is quick. */
enum { LONGEST_LIST_EXPANDED = 12 };

static bool accept(void *context, rl_slice key, rl_slice cell) {
    (void)context, (void)key, (void)cell;
    return true;
}

static void numbers_and_times(rl_slice text, const char *string) {
    char written[RL_TIME_TEXT_SIZE];
    double number = 0;
    double number_again = 0;
    if (rl_number_parse(&number, text))
        require(rl_number_parse(&number_again, rl_slice_of(rl_number_format(written, number))) &&
                number_again == number);
    rl_number_residue(text);

    int64_t time_us = 0;
    int64_t again_us = 0;
    if (rl_time_parse(&time_us, text, NULL, RL_EPOCH_BY_SIZE))
        require(rl_time_parse(&again_us, rl_slice_of(rl_time_format(written, time_us, NULL)), NULL,
                              RL_EPOCH_BY_SIZE) &&
                again_us == time_us);
    if (rl_duration_parse(&time_us, string))
        require(rl_duration_parse(&again_us, rl_duration_format(written, time_us)) &&
                again_us == time_us);
    rl_slice edges[2];
    rl_span_split(edges, text);
    rl_password_in(string);
    rl_line_is_secret(string);
    rl_zone_rule rule;
    rl_zone_rule_parse(&rule, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_arena arena = {0};
    rl_error err = {0};
    rl_slice text = slice_of(data, size);
    const char *string = rl_copy(&arena, text);
    numbers_and_times(text, string);

    rl_strings items;
    rl_status status = rl_list_check(text, &err);
    require(size > LONGEST_LIST_EXPANDED || rl_list_expand(&items, &arena, text, &err) == status);
    rl_formula formula;
    require(rl_formula_parse(&formula, &arena, string, &err) != RL_OK || formula.root);
    require(rl_json_object_visit(text, rl_arena_alloc(&arena, size + 1, 1), accept, NULL, &err) ==
                RL_OK ||
            err.message[0]);

    const char *pattern = rl_copy(&arena, rl_slice_cut(&text, '\n'));
    if (rl_filename_cells(&items, &arena, pattern, rl_copy(&arena, text), &err) == RL_OK)
        RL_EACH (cell, items)
            require(*cell && **cell);
    rl_arena_release(&arena);
    return 0;
}
