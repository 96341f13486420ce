#include "sql/quote.h"

#include "base/number.h"
#include "base/text.h"

#include <string.h>

static const char *enclose(rl_arena *arena, const char *text, char quote) {
    char *quoted = rl_arena_alloc(arena, strlen(text) + 2, 2);
    char *out = quoted;
    *out++ = quote;
    for (; *text; text++) {
        if (*text == quote)
            *out++ = quote;
        *out++ = *text;
    }
    *out = quote;
    return quoted;
}

const char *rl_sql_name(rl_arena *arena, const char *name) {
    return enclose(arena, name, '"');
}

const char *rl_sql_string(rl_arena *arena, const char *text) {
    return enclose(arena, text, '\'');
}

/* Without an exponent the literal would be a DECIMAL, and a bare minus could start a comment. */
const char *rl_sql_number(rl_arena *arena, double number) {
    char digits[RL_NUMBER_TEXT_SIZE];
    rl_number_format(digits, number);
    const char *exponent = strchr(digits, 'e') ? "" : "e0";
    return rl_format(arena, digits[0] == '-' ? "(%s%s)" : "%s%s", digits, exponent);
}

const char *rl_sql_without_ending(rl_arena *arena, const char *sql) {
    size_t length = strlen(sql);
    while (length > 0 && strchr("; \t\r\n", sql[length - 1]))
        length--;
    return rl_copy(arena, (rl_slice){sql, length});
}
