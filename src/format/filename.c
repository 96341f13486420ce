#include "format/filename.h"

#include "base/ascii.h"
#include "base/time.h"
#include "format/paths.h"

#include <string.h>

enum { LONGEST_PATTERN = 255 };

rl_status rl_filename_fields(rl_strings *out, rl_arena *arena, const char *pattern, rl_error *err) {
    *out = (rl_strings){0};
    if (strlen(pattern) > LONGEST_PATTERN)
        return rl_fail(err, RL_ERR_INPUT, NULL, "'filename' is longer than %d characters",
                       LONGEST_PATTERN);
    for (const char *open = pattern; (open = strchr(open, '{')); open++) {
        rl_slice name = {open + 1, strcspn(open + 1, "{}/")};
        const char *field = rl_copy(arena, name);
        if (!name.length || name.data[name.length] != '}' || rl_strings_has(*out, field))
            return rl_fail(err, RL_ERR_INPUT, NULL,
                           "each '{' in 'filename' must start a field of its own, such as {node}");
        RL_PUSH(arena, out, field);
    }
    if (out->count)
        return RL_OK;
    return rl_fail(err, RL_ERR_INPUT, NULL, "'filename' names no field, as \"{node}.txt\" would");
}

/* Names seldom hold colons, so a date and a time are told by their digits alone. */
static const char *as_time(rl_arena *arena, rl_slice text) {
    char d[sizeof "20240301120000"] = "00000000000000";
    size_t count = 0;
    bool is_calendar = true;
    for (size_t i = 0; i < text.length && is_calendar; i++) {
        bool is_digit = rl_is_digit(text.data[i]);
        is_calendar = is_digit ? count < sizeof d - 1
                               : count >= 4 && count % 2 == 0 && i + 1 < text.length &&
                                     strchr("-_.:T ", text.data[i]);
        if (is_calendar && is_digit)
            d[count++] = text.data[i];
    }
    int64_t time_us = 0;
    const char *iso =
        rl_format(arena, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", d, d + 4, d + 6, d + 8, d + 10, d + 12);
    bool is_epoch = count == 10 && text.length == count;
    if (is_calendar && count >= 8 && count % 2 == 0 && !is_epoch &&
        rl_time_parse(&time_us, rl_slice_of(iso), NULL, RL_EPOCH_BY_SIZE))
        return iso;
    return text.length >= 9 && rl_time_parse(&time_us, text, NULL, RL_EPOCH_BY_SIZE)
               ? rl_copy(arena, text)
               : NULL;
}

typedef struct matcher {
    rl_arena *arena;
    const char *pattern;
    rl_slice name;
    const char **cells;
    bool *has_failed; /* for each place in both, which keeps backtracking polynomial */
} matcher;

static bool match(const matcher *m, size_t p, size_t n, size_t field);

static bool match_stretch(const matcher *m, size_t p, size_t n, size_t field) {
    bool is_field = m->pattern[p] == '{';
    size_t next = p + 1 + (is_field ? strcspn(m->pattern + p, "}") : 0);
    bool is_time = rl_slice_is((rl_slice){m->pattern + p, next - p}, "{time}");
    for (size_t end = n; end <= m->name.length; end++) {
        rl_slice text = {m->name.data + n, end - n};
        if ((text.length || !is_field) && match(m, next, end, field + is_field)) {
            if (!is_field)
                return true;
            m->cells[field] = is_time ? as_time(m->arena, text) : rl_copy(m->arena, text);
            if (m->cells[field])
                return true;
        }
        if (end < m->name.length && m->name.data[end] == '/')
            break;
    }
    return false;
}

static bool match(const matcher *m, size_t p, size_t n, size_t field) {
    bool *has_failed = &m->has_failed[p * (m->name.length + 1) + n];
    char c = m->pattern[p];
    if (!c || *has_failed)
        return !c && n == m->name.length;
    if (c == '{' || c == '*')
        *has_failed = !match_stretch(m, p, n, field);
    else
        *has_failed = n == m->name.length || (c != '?' && c != m->name.data[n]) ||
                      !match(m, p + 1, n + 1, field);
    return !*has_failed;
}

static rl_slice tail_of(const char *path, const char *pattern) {
    const char *end = strchr(path, '\0');
    const char *start = end;
    for (const char *slash = pattern; slash; slash = strchr(slash + 1, '/')) {
        start -= start != end && start > path;
        while (start > path && start[-1] != '/')
            start--;
    }
    return (rl_slice){start, (size_t)(end - start)};
}

rl_status rl_filename_cells(rl_strings *out, rl_arena *arena, const char *pattern, const char *path,
                            rl_error *err) {
    rl_status status = rl_filename_fields(out, arena, pattern, err);
    if (status != RL_OK)
        return status;
    rl_slice tail = tail_of(path, pattern);
    rl_slice names[] = {rl_path_unpacked(tail.data), tail};
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        matcher m = {arena, pattern, names[i], out->items,
                     RL_NEW_ARRAY(arena, bool, (strlen(pattern) + 1) * (names[i].length + 1))};
        if (match(&m, 0, 0, 0))
            return RL_OK;
    }
    rl_error_set(err, RL_ERR_INPUT, NULL, "the file's name does not fit 'filename: %s'", pattern);
    rl_error_hint(err, "'*' stands for any part that does not matter, and {time} must spell a date "
                       "or an epoch number");
    return RL_ERR_INPUT;
}
