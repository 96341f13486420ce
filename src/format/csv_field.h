/* The fields and line ends of CSV text that is all in memory. Inline, since they run on every cell.
 */
#ifndef RL_FORMAT_CSV_FIELD_H
#define RL_FORMAT_CSV_FIELD_H

#include "base/scanner.h"
#include "format/csv.h"

#include <string.h>

typedef enum rl_field_fault {
    RL_FIELD_SOUND,
    RL_UNCLOSED_QUOTE,
    RL_TEXT_AFTER_QUOTE
} rl_field_fault;

typedef struct rl_csv_field {
    rl_slice text; /* if quoted, what is between the quotes */
    bool is_quoted;
} rl_csv_field;

static inline bool rl_at_field_end(const rl_scanner *s, char delimiter) {
    return rl_scan_done(s) || *s->at == delimiter || *s->at == '\n' || *s->at == '\r';
}

/* One space may stand before an opening quote, and any number after a closing one. */
static inline rl_field_fault rl_scan_field(rl_csv_field *out, rl_scanner *s, char delimiter) {
    rl_scanner quoted = *s;
    if (delimiter != ' ')
        rl_scan_take(&quoted, ' ');
    if (!rl_scan_take(&quoted, '"')) {
        const char *start = s->at;
        while (!rl_at_field_end(s, delimiter))
            s->at++;
        *out = (rl_csv_field){rl_scan_since(s, start), false};
        return RL_FIELD_SOUND;
    }
    *s = quoted;
    do {
        const char *quote = memchr(s->at, '"', rl_scan_rest(s).length);
        s->at = quote ? quote : s->end;
        *out = (rl_csv_field){rl_scan_since(s, quoted.at), true};
        if (!rl_scan_take(s, '"'))
            return RL_UNCLOSED_QUOTE;
    } while (rl_scan_take(s, '"'));
    while (delimiter != ' ' && rl_scan_peek(s) == ' ')
        s->at++;
    return rl_at_field_end(s, delimiter) ? RL_FIELD_SOUND : RL_TEXT_AFTER_QUOTE;
}

static inline rl_line_end rl_scan_line_end(rl_scanner *s) {
    if (rl_scan_take(s, '\r'))
        return rl_scan_take(s, '\n') ? RL_CRLF : RL_CR;
    return rl_scan_take(s, '\n') ? RL_LF : RL_NO_LINE_END;
}

/* Steps past the next line break, be it inside quotes or not. */
static inline rl_line_end rl_scan_line(rl_scanner *s) {
    while (!rl_at_field_end(s, '\n'))
        s->at++;
    return rl_scan_line_end(s);
}

#endif
