#include "format/readers/prometheus/line.h"

static const char escapes[] = "\\\"n";

static bool is_in_name(char c) {
    return rl_is_letter(c) || rl_is_digit(c) || c == '_' || c == ':';
}

static rl_slice scan_name(rl_scanner *s) {
    return rl_is_digit(rl_scan_peek(s)) ? (rl_slice){s->at, 0} : rl_scan_while(s, is_in_name);
}

/* Steps over `c` if it is next, and the blanks on either side. */
static bool take(rl_scanner *s, char c) {
    rl_scanner after = *s;
    rl_scan_while(&after, rl_is_blank);
    if (!rl_scan_take(&after, c))
        return false;
    rl_scan_while(&after, rl_is_blank);
    *s = after;
    return true;
}

/* A quoted name with no value is the metric's own, as is the value of __name__. */
static rl_status parse_label(rl_point *point, rl_scanner *s, rl_error *err) {
    rl_scanner start = *s;
    rl_point_label label;
    bool is_quoted = rl_point_scan_string(&label.name, point, s, escapes);
    if (!is_quoted)
        label.name = scan_name(s);
    bool has_value = take(s, '=');
    if (!label.name.length || (!has_value && (!is_quoted || point->name.length)))
        return rl_point_expected(&start, "a label such as host=\"n1\"", err);
    if (has_value && !rl_point_scan_string(&label.text, point, s, escapes))
        return rl_point_expected(s, "a label's value between quotes", err);
    if (has_value && (point->name.length || !rl_slice_is(label.name, "__name__")))
        return rl_point_add_label(point, label, err);
    point->name = has_value ? label.text : label.name;
    return RL_OK;
}

static rl_status parse_labels(rl_point *point, rl_scanner *s, rl_error *err) {
    while (!take(s, '}')) {
        rl_status status = parse_label(point, s, err);
        if (status != RL_OK)
            return status;
        if (!take(s, ','))
            return take(s, '}') ? RL_OK : rl_point_expected(s, "',' or '}'", err);
    }
    return RL_OK;
}

/* Steps over the blanks that end a token. */
static bool ends_token(rl_scanner *s) {
    return rl_scan_while(s, rl_is_blank).length || rl_scan_done(s);
}

static bool scan_value(rl_point_value *value, rl_scanner *s) {
    value->text = rl_point_scan_number(s);
    if (value->text.length)
        return ends_token(s);
    rl_scan_minus(s);
    rl_slice word = rl_scan_while(s, rl_is_letter);
    value->type = rl_is_word(word, "nan") ? RL_POINT_NAN : RL_POINT_INFINITE;
    return (value->type == RL_POINT_NAN || rl_is_word(word, "inf") ||
            rl_is_word(word, "infinity")) &&
           ends_token(s);
}

static rl_status parse_sample(rl_point *point, rl_scanner *s, rl_error *err) {
    rl_point_value value = {.name = point->name, .type = RL_POINT_NUMBER};
    rl_scanner start = *s;
    if (!scan_value(&value, s))
        return rl_point_expected(&start, "a number", err);
    start = *s;
    point->time = rl_point_scan_number(s);
    rl_scan_while(s, rl_is_blank);
    if (!rl_scan_done(s) && *s->at != '#')
        return rl_point_expected(&start, "a time or the end of the line", err);
    return rl_point_add_value(point, value, err);
}

rl_status rl_prometheus_parse(rl_point *point, rl_slice line, rl_error *err) {
    const rl_scanner start = rl_scanner_of(rl_slice_trim(line));
    rl_scanner s = start;
    rl_point_clear(point);
    if (rl_scan_done(&s) || *s.at == '#')
        return RL_OK;
    point->name = scan_name(&s);
    bool has_labels = take(&s, '{');
    rl_status status = has_labels ? parse_labels(point, &s, err) : RL_OK;
    if (status != RL_OK)
        return status;
    if (!point->name.length || !(has_labels || ends_token(&s)))
        return rl_point_expected(&start, "a metric's name", err);
    return parse_sample(point, &s, err);
}
