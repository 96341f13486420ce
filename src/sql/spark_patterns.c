/* Users write globs and RE2 expressions, and Spark has only Java's regular expressions. */
#include "base/ascii.h"
#include "base/utf8.h"
#include "sql/spark.h"

#include <string.h>

static const char NOTHING[] = "(?!)";

static void add_literal(rl_text *out, uint32_t c) {
    bool is_plain = c < 0x80 && (rl_is_letter((char)c) || rl_is_digit((char)c));
    rl_text_add(out, is_plain ? "%c" : "\\x{%X}", c);
}

/* Globs, which match bytes as DuckDB's do */

static uint32_t take_byte(rl_slice *rest) {
    rest->length--;
    return (unsigned char)*rest->data++;
}

/* From after a '[' to after its ']', which cannot come first. False if there is none. */
static bool add_glob_set(rl_text *out, rl_slice *rest) {
    rl_text_add(out, "%s", rl_slice_strip_start(rest, "!") ? "(?!" : "(?=");
    do {
        if (!rest->length)
            return false;
        uint32_t first = take_byte(rest);
        bool is_range = rest->length > 1 && rest->data[1] != ']' && rl_slice_strip_start(rest, "-");
        uint32_t last = is_range ? take_byte(rest) : first;
        if (first <= last)
            rl_text_add(out, "[\\x{%X}-\\x{%X}]|", first, last);
    } while (!rl_slice_strip_start(rest, "]"));
    rl_text_add(out, "%s).", NOTHING);
    return true;
}

const char *rl_java_glob(rl_arena *arena, const char *glob) {
    rl_text out = {.arena = arena};
    for (rl_slice rest = rl_slice_of(glob); rest.length;) {
        uint32_t c = take_byte(&rest);
        if (c == '*' || c == '?')
            rl_text_add(&out, "%s", c == '*' ? ".*" : ".");
        else if (c == '[' ? !add_glob_set(&out, &rest) : c == '\\' && !rest.length)
            return NOTHING;
        else if (c != '[')
            add_literal(&out, c == '\\' ? take_byte(&rest) : c);
    }
    return rl_format(arena, "(?s)\\A%s\\z", rl_text_get(&out));
}

/* Expressions. Each of these translates what `text` starts with, and gives what follows that. */

static const char *copy(rl_text *out, const char *text, size_t length) {
    rl_text_append(out, (rl_slice){text, length});
    return text + length;
}

/* Past the first `last`, or to the end. */
static const char *after(const char *text, const char *last) {
    const char *found = strstr(text, last);
    return found ? found + strlen(last) : text + strlen(text);
}

static const char *add_escape(rl_text *out, const char *text) {
    if (text[1] == 'Q') {
        const char *end = strstr(text + 2, "\\E");
        rl_slice quoted = {text + 2, end ? (size_t)(end - text - 2) : strlen(text + 2)};
        while (quoted.length)
            add_literal(out, rl_utf8_take(&quoted));
        return end ? end + 2 : quoted.data;
    }
    if ((text[1] == 'p' || text[1] == 'P') && text[2] == '{') {
        bool is_negated = text[3] == '^';
        rl_text_add(out, "\\%c{Is", (text[1] == 'P') != is_negated ? 'P' : 'p');
        text += 3 + is_negated;
        return copy(out, text, (size_t)(after(text, "}") - text));
    }
    if (text[1] == 'x' && text[2] == '{')
        return copy(out, text, (size_t)(after(text, "}") - text));
    if (text[1] == 'v') {
        add_literal(out, '\v');
        return text + 2;
    }
    uint32_t octal = 0;
    size_t length = 1;
    for (; length < 4 && text[length] >= '0' && text[length] <= '7'; length++)
        octal = octal * 8 + (uint32_t)(text[length] - '0');
    if (length == 1)
        return copy(out, text, text[1] ? 2 : 1);
    add_literal(out, octal);
    return text + length;
}

static const char *add_named_class(rl_text *out, const char *text) {
    static const char *const classes[][2] = {
        {"alnum:]", "\\p{Alnum}"}, {"alpha:]", "\\p{Alpha}"},   {"ascii:]", "\\p{ASCII}"},
        {"blank:]", "\\p{Blank}"}, {"cntrl:]", "\\p{Cntrl}"},   {"digit:]", "\\p{Digit}"},
        {"graph:]", "\\p{Graph}"}, {"lower:]", "\\p{Lower}"},   {"print:]", "\\p{Print}"},
        {"punct:]", "\\p{Punct}"}, {"space:]", "\\p{Space}"},   {"upper:]", "\\p{Upper}"},
        {"word:]", "\\w"},         {"xdigit:]", "\\p{XDigit}"},
    };
    rl_slice rest = rl_slice_of(text);
    bool is_named = rl_slice_strip_start(&rest, "[:");
    bool is_negated = rl_slice_strip_start(&rest, "^");
    for (size_t i = 0; is_named && i < RL_COUNT_OF(classes); i++)
        if (rl_slice_strip_start(&rest, classes[i][0])) {
            rl_text_add(out, is_negated ? "[^%s]" : "%s", classes[i][1]);
            return rest.data;
        }
    add_literal(out, (unsigned char)*text);
    return text + 1;
}

/* In Java, '[' nests a set and "&&" intersects two. */
static const char *add_set(rl_text *out, const char *text) {
    text = copy(out, text, text[1] == '^' ? 2 : 1);
    for (const char *first = text; *text && (*text != ']' || text == first);)
        text = *text == '\\'          ? add_escape(out, text)
               : strchr("[]&", *text) ? add_named_class(out, text)
                                      : copy(out, text, 1);
    return copy(out, text, *text ? 1 : 0);
}

/* A brace that starts no repeat stands for itself. */
static const char *add_brace(rl_text *out, const char *text) {
    const char *end = text + 1 + strspn(text + 1, "0123456789");
    if (end > text + 1 && *end == ',')
        end += 1 + strspn(end + 1, "0123456789");
    rl_text_add(out, "%s", end > text + 1 && *end == '}' ? "{" : "\\{");
    return text + 1;
}

/* Java allows fewer names for a group, and none is needed. It has another meaning for the flag U,
 * which is therefore spelled as one that it refuses. */
static const char *add_group(rl_text *out, const char *text) {
    if (text[1] != '?' || text[2] == 'P' || text[2] == '<') {
        rl_text_add(out, "(");
        return text[1] == '?' ? after(text, ">") : text + 1;
    }
    for (; *text && *text != ':' && *text != ')'; text++)
        rl_text_add(out, *text == 'U' ? "%cngreedy" : "%c", *text);
    return text;
}

/* The flags end lines at LF alone, and fold the case of all letters. The tail refuses an empty
 * match where the one before it ended, as RE2 does. */
const char *rl_java_pattern(rl_arena *arena, const char *re2) {
    rl_text out = {.arena = arena};
    while (*re2)
        re2 = *re2 == '\\'  ? add_escape(&out, re2)
              : *re2 == '[' ? add_set(&out, re2)
              : *re2 == '{' ? add_brace(&out, re2)
              : *re2 == '(' ? add_group(&out, re2)
                            : copy(&out, re2, 1);
    return rl_format(arena, "(?du:%s)(?:(?!\\G)|\\A)", rl_text_get(&out));
}

/* A digit is escaped so that it cannot lengthen the number of a group. */
const char *rl_java_replacement(rl_arena *arena, const char *re2) {
    rl_text out = {.arena = arena};
    for (; *re2; re2++) {
        bool is_escaped = *re2 == '\\' && re2[1];
        re2 += is_escaped;
        if (is_escaped && rl_is_digit(*re2))
            rl_text_add(&out, "$%c", *re2);
        else
            rl_text_add(&out, rl_is_digit(*re2) || strchr("$\\", *re2) ? "\\%c" : "%c", *re2);
    }
    return rl_text_get(&out);
}
