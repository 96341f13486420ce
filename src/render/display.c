#include "render/display.h"
#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

enum { ESCAPE_SIZE = sizeof "\\u202e" };

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) ||
           (code >= 0x2028 && code <= 0x202E) || /* line separators and bidirectional overrides */
           (code >= 0x2066 && code <= 0x2069);   /* bidirectional isolates */
}

rl_glyph rl_glyph_take(rl_slice *text) {
    const char *start = text->data;
    uint32_t code = rl_utf8_take(text);
    rl_slice bytes = {start, (size_t)(text->data - start)};
    if (bytes.length == 1 && code >= 0x80)
        return (rl_glyph){bytes, (unsigned char)*start, false, false};
    return (rl_glyph){bytes, code, true, !is_control(code)};
}

static locale_t utf8_locale;

static void load_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Output is UTF-8 whatever the user's locale, so the widths come from a locale of our own. */
static size_t code_width(uint32_t code) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80)
        return 1;
    pthread_once(&once, load_utf8_locale);
    locale_t before = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

static rl_slice escape(char out[ESCAPE_SIZE], rl_glyph glyph) {
    if (glyph.code == '\n')
        return rl_slice_of("\\n");
    if (glyph.code == '\r')
        return rl_slice_of("\\r");
    if (glyph.code == '\t')
        return rl_slice_of("\\t");
    snprintf(out, ESCAPE_SIZE, glyph.bytes.length == 1 ? "\\x%02x" : "\\u%04x",
             glyph.code & 0xFFFF);
    return rl_slice_of(out);
}

/* Measures, and prints if there is a printer, as much of `text` as fits in `limit` columns. */
static size_t show(rl_printer *printer, rl_slice text, size_t limit) {
    size_t total = 0;
    while (text.length) {
        char buffer[ESCAPE_SIZE];
        rl_glyph glyph = rl_glyph_take(&text);
        rl_slice shown = glyph.is_harmless ? glyph.bytes : escape(buffer, glyph);
        size_t width = glyph.is_harmless ? code_width(glyph.code) : shown.length;
        if (width > limit - total)
            break;
        total += width;
        if (printer)
            rl_print_slice(printer, shown);
    }
    return total;
}

static bool is_printable_ascii(rl_slice text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    return true;
}

size_t rl_display_width(rl_slice text) {
    return is_printable_ascii(text) ? text.length : show(NULL, text, SIZE_MAX);
}

void rl_display(rl_printer *printer, rl_slice text) {
    if (is_printable_ascii(text))
        rl_print_slice(printer, text);
    else
        show(printer, text, SIZE_MAX);
}

size_t rl_display_cut(rl_printer *printer, rl_slice text, size_t width) {
    if (!width || rl_display_width(text) <= width)
        return show(printer, text, width);
    size_t written = show(printer, text, width - 1);
    rl_print(printer, "…");
    return written + 1;
}

void rl_display_lines(rl_printer *printer, rl_slice text) {
    const char *end = NULL;
    while (text.length && (end = memchr(text.data, '\n', text.length))) {
        size_t length = (size_t)(end - text.data);
        rl_display(printer, (rl_slice){text.data, length});
        rl_print_char(printer, '\n');
        text = (rl_slice){end + 1, text.length - length - 1};
    }
    rl_display(printer, text);
}

void rl_display_wrapped(rl_printer *printer, const char *text, size_t indent, size_t width) {
    size_t column = indent;
    while (*text) {
        size_t spaces = strspn(text, " ");
        rl_slice word = {text + spaces, strcspn(text + spaces, " ")};
        size_t word_width = rl_display_width(word);
        if (width && column > indent && column + spaces + word_width > width) {
            rl_print_char(printer, '\n');
            column = 0;
            spaces = indent;
        }
        rl_print_repeat(printer, " ", spaces);
        rl_display(printer, word);
        column += spaces + word_width;
        text = word.data + word.length;
    }
}
