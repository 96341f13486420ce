#include "base/natural.h"

#include "base/ascii.h"

#include <stdint.h>
#include <string.h>

/* Writes a number so that bytes compare as values do: a mark that sorts among other text where any
 * digit would, then the count of digits, then the digits. Counts from 255 take five bytes. */
static unsigned char *write_number(unsigned char *out, const char *digits, size_t count) {
    for (; count > 0 && *digits == '0'; count--)
        digits++;
    *out++ = '0';
    if (count >= UINT8_MAX) {
        *out++ = UINT8_MAX;
        for (int shift = 24; shift > 0; shift -= 8)
            *out++ = (unsigned char)(count >> shift);
    }
    *out++ = (unsigned char)count;
    memcpy(out, digits, count);
    return out + count;
}

/* Other text stays as it is, since UTF-8 sorts by code point. */
rl_slice rl_natural_key(unsigned char *key, rl_slice text) {
    unsigned char *out = key;
    for (size_t at = 0; at < text.length;) {
        size_t digits = 0;
        while (at + digits < text.length && rl_is_digit(text.data[at + digits]))
            digits++;
        if (digits > 0) {
            out = write_number(out, text.data + at, digits);
            at += digits;
        } else {
            *out++ = (unsigned char)text.data[at++];
        }
    }
    return (rl_slice){(const char *)key, (size_t)(out - key)};
}
