#include "base/utf8.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Reads the character at `at` and returns its length, or 0 if there is no valid one. */
static size_t decode(uint32_t *out, rl_slice text, size_t at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)text.data[at];
    *out = code;
    if (code < 0x80)
        return 1;
    size_t length = code >= 0xF0 ? 4 : code >= 0xE0 ? 3 : 2;
    if (code < 0xC0 || code > 0xF4 || length > text.length - at)
        return 0;
    code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        uint32_t byte = (unsigned char)text.data[at + i];
        if ((byte & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (byte & 0x3F);
    }
    *out = code;
    return code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0
                                                                                         : length;
}

static bool starts_with_ascii_word(rl_slice text, size_t at) {
    uint64_t word = 0;
    if (text.length - at < sizeof word)
        return false;
    memcpy(&word, text.data + at, sizeof word);
    return !(word & UINT64_C(0x8080808080808080));
}

size_t rl_utf8_valid_length(rl_slice text) {
    uint32_t code = 0;
    size_t at = 0;
    for (size_t length = 1; length && at < text.length; at += length)
        length = starts_with_ascii_word(text, at) ? sizeof(uint64_t) : decode(&code, text, at);
    return at;
}

bool rl_utf8_is_valid(rl_slice text) {
    return rl_utf8_valid_length(text) == text.length;
}

uint32_t rl_utf8_take(rl_slice *rest) {
    uint32_t code = 0;
    size_t length = decode(&code, *rest, 0);
    *rest = (rl_slice){rest->data + (length ? length : 1), rest->length - (length ? length : 1)};
    return length ? code : 0xFFFD;
}

size_t rl_utf8_write(char *out, uint32_t code) {
    static const uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = tail; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(leads[tail] | code);
    return tail + 1;
}

char *rl_excerpt(char out[RL_EXCERPT_SIZE], rl_slice text) {
    size_t used = 0;
    size_t at = 0;
    while (at < text.length && used + sizeof "\\xNN..." <= RL_EXCERPT_SIZE) {
        uint32_t code = 0;
        size_t length = decode(&code, text, at);
        if (!length || code < ' ' || (code >= 0x7F && code < 0xA0)) {
            used += (size_t)snprintf(out + used, RL_EXCERPT_SIZE - used, "\\x%02X",
                                     (unsigned char)text.data[at++]);
        } else {
            memcpy(out + used, text.data + at, length);
            used += length;
            at += length;
        }
    }
    snprintf(out + used, RL_EXCERPT_SIZE - used, "%s", at < text.length ? "..." : "");
    return out;
}
