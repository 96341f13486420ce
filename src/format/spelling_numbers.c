#include "base/scanner.h"
#include "format/spelling.h"

static const char typeset_minus[] = "\u2212";

static bool take_text(rl_scanner *s, const char *text) {
    rl_slice rest = rl_scan_rest(s);
    if (!rl_slice_strip_start(&rest, text))
        return false;
    s->at = rest.data;
    return true;
}

static bool take_separator(rl_scanner *s, char mark) {
    static const char *const others[] = {" ", "'", "\u00A0", "\u2009", "\u202F", "\u2019"};
    if (rl_scan_done(s) || *s->at == mark)
        return false;
    if (rl_scan_take(s, mark == '.' ? ',' : '.'))
        return true;
    for (size_t i = 0; i < RL_COUNT_OF(others); i++)
        if (take_text(s, others[i]))
            return true;
    return false;
}

typedef struct shape {
    bool is_number;
    bool is_plain; /* it has an ASCII sign and no separators */
    bool has_mark;
} shape;

static shape shape_under(rl_slice cell, char mark) {
    rl_scanner s = rl_scanner_of(cell);
    shape found = {.is_plain = true};
    if (rl_scan_peek(&s) == typeset_minus[0] && take_text(&s, typeset_minus))
        found.is_plain = false;
    else
        rl_scan_minus(&s);

    rl_slice whole = rl_scan_while(&s, rl_is_digit);
    bool may_be_grouped = whole.length >= 1 && whole.length <= 3 && whole.data[0] != '0';
    bool is_grouped = false;
    for (; may_be_grouped && take_separator(&s, mark); is_grouped = true)
        if (rl_scan_while(&s, rl_is_digit).length != 3)
            return (shape){0};
    found.is_plain &= !is_grouped;
    found.has_mark = rl_scan_take(&s, mark);
    if (!rl_scan_while(&s, rl_is_digit).length && !whole.length)
        return (shape){0};
    if (!is_grouped && (rl_scan_take(&s, 'e') || rl_scan_take(&s, 'E'))) {
        rl_scan_minus(&s);
        if (!rl_scan_while(&s, rl_is_digit).length)
            return (shape){0};
    }
    found.is_number = rl_scan_done(&s);
    return found;
}

rl_spelling rl_number_spelling(rl_slice cell) {
    shape point = shape_under(cell, '.');
    if (point.is_number && point.is_plain && !point.has_mark)
        return (rl_spelling){.is_valid = true, .is_plain = true};
    shape comma = shape_under(cell, ',');
    rl_spelling found = {.is_valid = point.is_number || comma.is_number,
                         .is_plain = point.is_number && point.is_plain};
    if (point.is_number && comma.is_number)
        found.is_ambiguous = point.has_mark || comma.has_mark;
    else if (found.is_valid)
        found.implies = point.is_number ? RL_DECIMAL_POINT : RL_DECIMAL_COMMA;
    return found;
}

bool rl_number_respell(char out[RL_TIME_TEXT_SIZE], rl_slice cell, rl_convention decimal) {
    char mark = decimal == RL_DECIMAL_COMMA ? ',' : '.';
    size_t length = 0;
    if (rl_slice_strip_start(&cell, typeset_minus))
        out[length++] = '-';
    for (size_t i = 0; i < cell.length; i++) {
        char c = cell.data[i];
        if (length + 1 == RL_TIME_TEXT_SIZE)
            return false;
        if (c == mark)
            out[length++] = '.';
        else if (rl_is_digit(c) || rl_is_letter(c) || c == '+' || c == '-')
            out[length++] = c;
    }
    out[length] = '\0';
    return true;
}
