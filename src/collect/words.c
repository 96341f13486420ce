#include "collect/words.h"

#include "base/scanner.h"

static bool is_not_blank(char c) {
    return !rl_is_blank(c);
}

bool rl_take_line(rl_slice *out, rl_slice *rest) {
    if (!rest->length)
        return false;
    *out = rl_slice_cut(rest, '\n');
    return true;
}

rl_slice rl_take_word(rl_slice *rest) {
    rl_scanner s = rl_scanner_of(*rest);
    rl_scan_while(&s, rl_is_blank);
    rl_slice word = rl_scan_while(&s, is_not_blank);
    *rest = rl_scan_rest(&s);
    return word;
}

size_t rl_take_counts(uint64_t *out, rl_slice *rest, size_t most) {
    size_t count = 0;
    for (rl_slice after = *rest; count < most && rl_count_parse(&out[count], rl_take_word(&after));
         count++)
        *rest = after;
    return count;
}

bool rl_count_parse(uint64_t *out, rl_slice word) {
    uint64_t count = 0;
    for (size_t i = 0; i < word.length; i++)
        if (!rl_is_digit(word.data[i]) || __builtin_mul_overflow(count, 10, &count) ||
            __builtin_add_overflow(count, word.data[i] - '0', &count))
            return false;
    if (word.length)
        *out = count;
    return word.length > 0;
}

rl_slice rl_keyed_words(rl_slice text, const char *key) {
    rl_slice wanted = rl_slice_of(key);
    for (rl_slice line; rl_take_line(&line, &text);)
        if (rl_slice_equal(rl_take_word(&line), wanted))
            return line;
    return (rl_slice){0};
}

bool rl_keyed_count(uint64_t *out, rl_slice text, const char *key) {
    rl_slice words = rl_keyed_words(text, key);
    return rl_take_counts(out, &words, 1) == 1;
}
