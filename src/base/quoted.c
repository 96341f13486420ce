#include "base/quoted.h"

#include "base/utf8.h"

#include <stdint.h>

/* 0 if there are not that many hexadecimal digits. */
static uint32_t scan_hex(rl_scanner *s, int width) {
    uint32_t number = 0;
    for (int i = 0; i < width; i++, s->at++) {
        char c = rl_scan_peek(s);
        int letter = (c | 0x20) - 'a';
        if (!rl_is_digit(c) && (letter < 0 || letter > 5))
            return 0;
        number = number * 16 + (uint32_t)(rl_is_digit(c) ? c - '0' : letter + 10);
    }
    return number;
}

static uint32_t scan_utf16(rl_scanner *s) {
    uint32_t high = scan_hex(s, 4);
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    if (high > 0xDBFF || !rl_scan_take(s, '\\') || !rl_scan_take(s, 'u'))
        return 0;
    uint32_t low = scan_hex(s, 4);
    return low < 0xDC00 || low > 0xDFFF ? 0 : 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

/* The code point of the escape after a backslash, or 0. */
static uint32_t scan_escape(rl_scanner *s) {
    static const char letters[] = "\"'\\/bfnrt";
    static const char meanings[] = "\"'\\/\b\f\n\r\t";
    if (rl_scan_take(s, 'u'))
        return scan_utf16(s);
    if (rl_scan_take(s, 'x'))
        return scan_hex(s, 2);
    for (size_t i = 0; letters[i]; i++)
        if (rl_scan_take(s, letters[i]))
            return (uint32_t)meanings[i];
    return 0;
}

bool rl_scan_quoted(rl_slice *out_body, rl_scanner *s) {
    char quote = *s->at++;
    const char *start = s->at;
    while (!rl_scan_done(s) && *s->at != quote) {
        char c = *s->at++;
        if (c == '\0' || (c == '\\' && !scan_escape(s)))
            return false;
    }
    *out_body = rl_scan_since(s, start);
    return rl_scan_take(s, quote);
}

size_t rl_unescape(char *out, rl_slice body) {
    size_t length = 0;
    for (rl_scanner s = rl_scanner_of(body); !rl_scan_done(&s);) {
        if (rl_scan_take(&s, '\\'))
            length += rl_utf8_write(out + length, scan_escape(&s));
        else
            out[length++] = *s.at++;
    }
    return length;
}
