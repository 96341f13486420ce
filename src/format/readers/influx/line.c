#include "format/readers/influx/line.h"

static bool is_space(char c) {
    return c == ' ';
}

/* A measurement, a key or a tag's value. Only the first may hold a bare '='. */
static rl_slice scan_name(rl_point *point, rl_scanner *s, bool is_measurement) {
    const char *start = s->at;
    const char *at = start;
    bool has_escape = false;
    for (const char *end = s->end; at != end; at++) {
        unsigned char c = (unsigned char)*at;
        if (c > ',' && c != '=')
            continue;
        if (c < ' ')
            break;
        if (c != ',' && c != ' ' && (c != '=' || is_measurement))
            continue;
        if (at == start || at[-1] != '\\')
            break;
        has_escape = true;
    }
    s->at = at;
    rl_slice name = rl_scan_since(s, start);
    return has_escape ? rl_point_unescape(point, name, is_measurement ? ", " : ", =") : name;
}

static rl_status scan_key(rl_slice *out, rl_point *point, rl_scanner *s, const char *what,
                          rl_error *err) {
    rl_scanner start = *s;
    *out = scan_name(point, s, false);
    return out->length && rl_scan_take(s, '=') ? RL_OK : rl_point_expected(&start, what, err);
}

static rl_status parse_tag(rl_point *point, rl_scanner *s, rl_error *err) {
    rl_point_label tag;
    rl_status status = scan_key(&tag.name, point, s, "a tag such as host=n1", err);
    if (status != RL_OK)
        return status;
    tag.text = scan_name(point, s, false);
    if (!tag.text.length)
        return rl_point_expected(s, "a tag's value", err);
    return rl_point_add_label(point, tag, err);
}

static bool scan_boolean(rl_point_value *field, rl_scanner *s) {
    rl_slice word = rl_scan_while(s, rl_is_letter);
    bool is_true = rl_is_word(word, "t") || rl_is_word(word, "true");
    field->type = RL_POINT_BOOLEAN;
    field->text = rl_slice_of(is_true ? "1" : "0");
    return is_true || rl_is_word(word, "f") || rl_is_word(word, "false");
}

static bool scan_number(rl_point_value *field, rl_scanner *s) {
    rl_scanner whole = *s;
    bool is_negative = rl_scan_take(&whole, '-');
    rl_scan_while(&whole, rl_is_digit);
    field->type = RL_POINT_NUMBER;
    bool is_usual = whole.at > s->at + is_negative && rl_scan_peek(&whole) != '.' &&
                    (rl_scan_peek(&whole) | 0x20) != 'e';
    field->text = is_usual ? rl_scan_since(&whole, s->at) : rl_point_scan_number(s);
    s->at = is_usual ? whole.at : s->at;
    field->is_whole =
        s->at == whole.at && (rl_scan_take(s, 'i') || (!is_negative && rl_scan_take(s, 'u')));
    return field->text.length > 0;
}

static rl_status parse_field(rl_point *point, rl_scanner *s, rl_error *err) {
    rl_point_value field = {.type = RL_POINT_STRING};
    rl_status status = scan_key(&field.name, point, s, "a field such as watts=250", err);
    if (status != RL_OK)
        return status;
    rl_scanner start = *s;
    char first = rl_scan_peek(s);
    if (first == '"' && !rl_point_scan_string(&field.text, point, s, "\\\"nrt"))
        return rl_point_expected(s, "a string that closes on its line", err);
    bool is_value =
        first == '"' || (rl_is_letter(first) ? scan_boolean(&field, s) : scan_number(&field, s));
    if (!is_value || !(rl_scan_done(s) || *s->at == ',' || *s->at == ' '))
        return rl_point_expected(&start, "a number, a boolean or a quoted string", err);
    return rl_point_add_value(point, field, err);
}

static rl_status parse_time(rl_point *point, rl_scanner *s, rl_error *err) {
    rl_scan_while(s, is_space);
    if (rl_scan_done(s))
        return RL_OK;
    rl_scanner start = *s;
    rl_scan_take(s, '-');
    if (!rl_scan_while(s, rl_is_digit).length || !rl_scan_done(s))
        return rl_point_expected(&start, "a whole number as the time", err);
    point->time = rl_scan_rest(&start);
    return RL_OK;
}

rl_status rl_influx_parse(rl_point *point, rl_slice line, rl_error *err) {
    rl_scanner s = rl_scanner_of(rl_slice_trim(line));
    rl_point_clear(point);
    if (rl_scan_done(&s) || *s.at == '#')
        return RL_OK;
    point->name = scan_name(point, &s, true);
    rl_status status = point->name.length ? RL_OK : rl_point_expected(&s, "a measurement", err);
    while (status == RL_OK && rl_scan_take(&s, ','))
        status = parse_tag(point, &s, err);
    if (status != RL_OK)
        return status;
    if (!rl_scan_while(&s, is_space).length)
        return rl_point_expected(&s, "a space and then fields", err);
    do
        status = parse_field(point, &s, err);
    while (status == RL_OK && rl_scan_take(&s, ','));
    return status == RL_OK ? parse_time(point, &s, err) : status;
}
