#include "base/text.h"

#include "base/ascii.h"

#include <stdio.h>
#include <string.h>

rl_slice rl_slice_of(const char *string) {
    return (rl_slice){string, strlen(string)};
}

rl_slice rl_slice_trim(rl_slice slice) {
    while (slice.length && rl_is_blank(slice.data[0]))
        slice.data++, slice.length--;
    while (slice.length && rl_is_blank(slice.data[slice.length - 1]))
        slice.length--;
    return slice;
}

bool rl_slice_equal(rl_slice a, rl_slice b) {
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

int rl_slice_compare(rl_slice a, rl_slice b) {
    size_t length = a.length < b.length ? a.length : b.length;
    int order = length ? memcmp(a.data, b.data, length) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool rl_slice_is(rl_slice slice, const char *string) {
    return rl_slice_equal(slice, rl_slice_of(string));
}

bool rl_slice_strip_start(rl_slice *slice, const char *part) {
    size_t length = strlen(part);
    if (!length || length > slice->length || memcmp(slice->data, part, length) != 0)
        return !length;
    *slice = (rl_slice){slice->data + length, slice->length - length};
    return true;
}

bool rl_slice_strip_end(rl_slice *slice, const char *part) {
    size_t length = strlen(part);
    if (!length || length > slice->length ||
        memcmp(slice->data + slice->length - length, part, length) != 0)
        return !length;
    slice->length -= length;
    return true;
}

rl_slice rl_slice_cut(rl_slice *rest, char separator) {
    rl_slice all = *rest;
    const char *found = all.length ? memchr(all.data, separator, all.length) : NULL;
    size_t length = found ? (size_t)(found - all.data) : all.length;
    *rest = found ? (rl_slice){found + 1, all.length - length - 1} : (rl_slice){0};
    return (rl_slice){all.data, length};
}

bool rl_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

char *rl_copy(rl_arena *arena, rl_slice slice) {
    char *copy = rl_arena_alloc(arena, slice.length + 1, 1);
    return slice.length ? memcpy(copy, slice.data, slice.length) : copy;
}

char *rl_vformat(rl_arena *arena, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *string = rl_arena_alloc(arena, size, 1);
    vsnprintf(string, size, format, args);
    return string;
}

char *rl_format(rl_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *string = rl_vformat(arena, format, args);
    va_end(args);
    return string;
}

bool rl_strings_has(rl_strings strings, const char *string) {
    RL_EACH (item, strings)
        if (rl_equal(*item, string))
            return true;
    return false;
}

void rl_strings_add(rl_arena *arena, rl_strings *strings, const char *string) {
    if (!rl_strings_has(*strings, string))
        RL_PUSH(arena, strings, string);
}

rl_strings rl_strings_copy(rl_arena *arena, rl_strings strings) {
    rl_strings copy = {0};
    RL_EACH (string, strings)
        RL_PUSH(arena, &copy, *string ? rl_copy(arena, rl_slice_of(*string)) : NULL);
    return copy;
}

static char *join(rl_arena *arena, rl_strings strings, const char *separator, const char *last) {
    rl_text text = {.arena = arena};
    rl_text_append(&text, rl_slice_of(""));
    for (size_t i = 0; i < strings.count; i++) {
        if (i > 0)
            rl_text_append(&text, rl_slice_of(i + 1 < strings.count ? separator : last));
        rl_text_append(&text, rl_slice_of(strings.items[i]));
    }
    return text.data;
}

rl_strings rl_strings_concat(rl_arena *arena, rl_strings first, rl_strings second) {
    rl_strings both = {0};
    RL_EACH (item, first)
        RL_PUSH(arena, &both, *item);
    RL_EACH (item, second)
        RL_PUSH(arena, &both, *item);
    return both;
}

char *rl_join(rl_arena *arena, rl_strings strings, const char *separator) {
    return join(arena, strings, separator, separator);
}

char *rl_join_words(rl_arena *arena, rl_strings strings, const char *conjunction) {
    return join(arena, strings, ", ", rl_format(arena, " %s ", conjunction));
}

void rl_text_append(rl_text *text, rl_slice slice) {
    size_t needed = text->length + slice.length + 1;
    if (!text->data || needed > text->capacity) {
        text->capacity = 2 * needed;
        char *larger = rl_arena_alloc(text->arena, text->capacity, 1);
        text->data = text->data ? memcpy(larger, text->data, text->length) : larger;
    }
    if (slice.length)
        memcpy(text->data + text->length, slice.data, slice.length);
    text->length += slice.length;
    text->data[text->length] = '\0';
}

void rl_text_add(rl_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    rl_text_append(text, rl_slice_of(rl_vformat(text->arena, format, args)));
    va_end(args);
}

const char *rl_text_get(const rl_text *text) {
    return text->data ? text->data : "";
}

enum { LONGEST_WORD = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return rl_lower(a) == rl_lower(b);
}

/* Edit distance that ignores case and counts swapped neighbours as one edit. */
static size_t distance(rl_slice a, rl_slice b) {
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= b.length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.length; j++) {
            row[j] = smaller(smaller(row[j - 1], above[j]) + 1,
                             above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

const char *rl_nearest(const char *word, rl_strings candidates) {
    rl_slice wrong = rl_slice_of(word);
    const char *nearest = NULL;
    size_t least = (wrong.length + 1) / 3 + 1;
    RL_EACH (candidate, candidates) {
        rl_slice right = rl_slice_of(*candidate);
        if (wrong.length > LONGEST_WORD || right.length > LONGEST_WORD)
            continue;
        size_t edits = distance(wrong, right);
        if (edits < least) {
            least = edits;
            nearest = *candidate;
        }
    }
    return nearest;
}

bool rl_hint_nearest(rl_error *err, const char *word, rl_strings candidates) {
    const char *nearest = rl_nearest(word, candidates);
    if (nearest)
        rl_error_hint(err, "did you mean '%s'?", nearest);
    return nearest != NULL;
}
