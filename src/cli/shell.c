#include "cli/shell.h"

#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\n";

static const char *read_word(rl_arena *arena, const char **next) {
    rl_text word = {.arena = arena};
    const char *at = *next, *home = getenv("HOME");
    if (home && at[0] == '~' && at[1] == '/') {
        rl_text_add(&word, "%s", home);
        at++;
    }
    for (char quote = 0; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (*at == quote) {
            quote = 0;
        } else if (!quote && strchr("'\"", *at)) {
            quote = *at;
        } else {
            at += *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
            rl_text_append(&word, (rl_slice){at, 1});
        }
    }
    *next = at;
    return rl_text_get(&word);
}

rl_strings rl_shell_split(rl_arena *arena, const char *line) {
    rl_strings words = {0};
    do {
        line += strspn(line, BLANKS);
        const char *word = read_word(arena, &line);
        RL_PUSH(arena, &words, word);
    } while (*line);
    return words;
}

const char *rl_shell_word(rl_arena *arena, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (word[0] && !word[strspn(word, plain)])
        return word;
    rl_text text = {.arena = arena};
    for (const char *c = word; *c; c++)
        rl_text_append(&text, *c == '\'' ? rl_slice_of("'\\''") : (rl_slice){c, 1});
    return rl_format(arena, "'%s'", rl_text_get(&text));
}
