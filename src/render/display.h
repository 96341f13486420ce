/* Users' text as a terminal shows it. Whatever could steer the terminal or reorder the line, and
 * bytes that are not UTF-8, appear as escapes: \n, \x1b, \u202e. */
#ifndef RL_RENDER_DISPLAY_H
#define RL_RENDER_DISPLAY_H

#include "render/printer.h"

typedef struct rl_glyph {
    rl_slice bytes;
    uint32_t code;    /* the code point, or the byte if it is not valid */
    bool is_valid;    /* as UTF-8 */
    bool is_harmless; /* valid, and no control character */
} rl_glyph;

/* Takes one character off the front of `text`, which is not empty. */
rl_glyph rl_glyph_take(rl_slice *text);

/* In terminal columns, escapes included. */
size_t rl_display_width(rl_slice text);
void rl_display(rl_printer *printer, rl_slice text);
/* Cuts what is wider than `width` and ends it with an ellipsis. Returns the columns written. */
size_t rl_display_cut(rl_printer *printer, rl_slice text, size_t width);
/* As rl_display, but line ends stay line ends. */
void rl_display_lines(rl_printer *printer, rl_slice text);
/* Continues a line that has `indent` columns already, breaking at spaces to stay within `width`
 * (0 for no limit) and indenting each new line as far. Adds no final line end. */
void rl_display_wrapped(rl_printer *printer, const char *text, size_t indent, size_t width);

#endif
