#include "server/limits.h"

#include "base/digits.h"
#include "base/number.h"
#include "base/time.h"

#define MB INT64_C(1000000)

const rl_limits rl_default_limits = {
    .body_bytes = 32 * MB,
    .inflated_bytes = 64 * MB,
    .tables = 2000,
    .columns = 4000,
    .series = 10000000,
    .query_us = 60 * RL_SECOND_US,
    .query_bytes = 256 * MB,
    .answer_bytes = 64 * MB,
    .connections = 16000,
    .upload_bytes = 64 * MB,
};

static bool parse_count(int64_t *out, const char *text) {
    return rl_digits_parse(out, rl_slice_of(text));
}

rl_status rl_limits_set(rl_limits *limits, rl_arena *arena, const char *setting, rl_error *err) {
    const int64_t largest = INT64_MAX / 8; /* so that a few may be added */
    const struct {
        const char *name;
        int64_t *limit;
        bool (*parse)(int64_t *, const char *);
        int64_t least;
        const char *form;
    } known[] = {
        {"body", &limits->body_bytes, rl_size_parse, 1, "a size, such as 32MB"},
        {"inflated", &limits->inflated_bytes, rl_size_parse, 1, "a size, such as 64MB"},
        {"tables", &limits->tables, parse_count, 1, "a positive whole number"},
        {"columns", &limits->columns, parse_count, 1, "a positive whole number"},
        {"series", &limits->series, parse_count, 1, "a positive whole number"},
        {"query-time", &limits->query_us, rl_duration_parse, 1, "a duration, such as 30s"},
        {"query-memory", &limits->query_bytes, rl_size_parse, 100 * MB, "a size of 100MB or more"},
        {"answer", &limits->answer_bytes, rl_size_parse, 1, "a size, such as 64MB"},
        {"connections", &limits->connections, parse_count, 16, "a whole number from 16"},
        {"upload", &limits->upload_bytes, rl_size_parse, 1, "a size, such as 64MB"},
    };
    rl_slice rest = rl_slice_of(setting);
    const char *name = rl_copy(arena, rl_slice_cut(&rest, '='));
    rl_strings names = {0};
    for (size_t i = 0; i < RL_COUNT_OF(known); i++) {
        RL_PUSH(arena, &names, known[i].name);
        if (!rl_equal(known[i].name, name))
            continue;
        int64_t *limit = known[i].limit;
        if (rest.data && known[i].parse(limit, rest.data) && *limit >= known[i].least &&
            *limit <= largest)
            return RL_OK;
        return rl_fail(err, RL_ERR_USAGE, NULL, "the limit '%s' takes %s, after an '='", name,
                       known[i].form);
    }
    rl_error_set(err, RL_ERR_USAGE, NULL, "there is no limit '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "the limits are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_USAGE;
}
