/* Strings in an arena. */
#ifndef RL_BASE_TEXT_H
#define RL_BASE_TEXT_H

#include "base/arena.h"
#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>

/* Bytes that someone else owns, with no terminator. */
typedef struct rl_slice {
    const char *data;
    size_t length;
} rl_slice;

rl_slice rl_slice_of(const char *string);
/* Without leading and trailing spaces, tabs and line ends. */
rl_slice rl_slice_trim(rl_slice slice);

bool rl_slice_equal(rl_slice a, rl_slice b);
/* As memcmp, with a shorter text before a longer one that it starts. */
int rl_slice_compare(rl_slice a, rl_slice b);
bool rl_slice_is(rl_slice slice, const char *string);
/* If `*slice` starts, or ends, with `part`, takes that off and gives true. */
bool rl_slice_strip_start(rl_slice *slice, const char *part);
bool rl_slice_strip_end(rl_slice *slice, const char *part);
/* Takes what precedes the first `separator`, and that, off `*rest`. With none it takes all, and
 * leaves `data` NULL: `for (rl_slice rest = line; rest.data;) use(rl_slice_cut(&rest, ','));` */
rl_slice rl_slice_cut(rl_slice *rest, char separator);

/* NULL equals only NULL. */
bool rl_equal(const char *a, const char *b);
char *rl_copy(rl_arena *arena, rl_slice slice);
RL_PRINTF(2, 3) char *rl_format(rl_arena *arena, const char *format, ...);
RL_PRINTF(2, 0) char *rl_vformat(rl_arena *arena, const char *format, va_list args);

bool rl_strings_has(rl_strings strings, const char *string);
/* Appends `string`, which is borrowed, unless an equal one is there. */
void rl_strings_add(rl_arena *arena, rl_strings *strings, const char *string);
/* A new array with the items of both. */
rl_strings rl_strings_concat(rl_arena *arena, rl_strings first, rl_strings second);
/* With copies of the strings too. A NULL stays NULL. */
rl_strings rl_strings_copy(rl_arena *arena, rl_strings strings);
/* "a<separator>b<separator>c" */
char *rl_join(rl_arena *arena, rl_strings strings, const char *separator);
/* "a, b <conjunction> c" */
char *rl_join_words(rl_arena *arena, rl_strings strings, const char *conjunction);

/* A string under construction: `rl_text text = {.arena = arena};` */
typedef struct rl_text {
    rl_arena *arena;
    char *data;
    size_t length, capacity;
} rl_text;

void rl_text_append(rl_text *text, rl_slice slice);
RL_PRINTF(2, 3) void rl_text_add(rl_text *text, const char *format, ...);
/* Never NULL; valid as long as the arena, though further additions may show in it. */
const char *rl_text_get(const rl_text *text);

/* The candidate that `word` is most likely a misspelling of, or NULL if none is close. */
const char *rl_nearest(const char *word, rl_strings candidates);
/* Sets "did you mean" as the hint if there is a nearest candidate, and says whether it did. */
bool rl_hint_nearest(rl_error *err, const char *word, rl_strings candidates);

#endif
