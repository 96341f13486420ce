#include "format/readers/perf/count.h"

#include "base/number.h"
#include "base/scanner.h"

#include <string.h>

typedef struct cells {
    rl_slice rest, separator;
} cells;

static bool is_separator(char c) {
    return !rl_is_digit(c) && !rl_is_letter(c) && c != '<';
}

/* perf quotes nothing, so a separator counts only outside "<not counted>" and "cpu/a=1,b=2/". */
static rl_slice next_cell(cells *c) {
    rl_slice cell = {c->rest.data, 0};
    for (char closer = 0; cell.length < c->rest.length; cell.length++) {
        const char *at = cell.data + cell.length;
        size_t left = c->rest.length - cell.length;
        if (!closer && left >= c->separator.length &&
            memcmp(at, c->separator.data, c->separator.length) == 0) {
            c->rest = (rl_slice){at + c->separator.length, left - c->separator.length};
            return cell;
        }
        if (closer && *at == closer)
            closer = 0;
        else if (!closer && (*at == '/' || *at == '<'))
            closer = *at == '/' ? '/' : '>';
    }
    c->rest.length = 0;
    return cell;
}

/* perf follows the locale, and so may write a decimal comma. */
static bool parse_decimal(double *out, rl_slice text) {
    char plain[RL_NUMBER_TEXT_SIZE];
    if (!text.length || text.length > sizeof plain || !rl_is_digit(text.data[0]))
        return false;
    for (size_t i = 0; i < text.length; i++)
        plain[i] = (char)(text.data[i] == ',' ? '.' : text.data[i]);
    return rl_number_parse(out, (rl_slice){plain, text.length});
}

enum { MAX_SEPARATOR = 16 };

/* The line of a further metric starts with several empty cells. */
static bool is_repeated(rl_slice text) {
    for (size_t length = 1; length <= MAX_SEPARATOR && 3 * length <= text.length; length++)
        if (memcmp(text.data, text.data + length, 2 * length) == 0)
            return true;
    return false;
}

static bool take_time(rl_perf_count *out, cells *c, rl_slice line) {
    enum { NANOSECOND_DIGITS = 9, MAX_SECOND_DIGITS = 10 };
    rl_scanner s = rl_scanner_of(line);
    size_t digits = rl_scan_while(&s, rl_is_digit).length;
    if (!digits || digits > MAX_SECOND_DIGITS || !rl_scan_take(&s, '.') ||
        rl_scan_while(&s, rl_is_digit).length != NANOSECOND_DIGITS ||
        !rl_number_scaled(&out->elapsed_us, rl_scan_since(&s, line.data), 6))
        return false;
    c->separator = rl_scan_while(&s, is_separator);
    c->rest = rl_scan_rest(&s);
    /* Without -x, columns are padded with spaces. */
    if (!c->separator.length ||
        (c->separator.length > 1 && memcmp(c->separator.data, "  ", 2) == 0))
        return false;
    if (is_repeated(c->separator))
        out->outcome = RL_PERF_REMARK;
    return out->outcome == RL_PERF_REMARK || c->separator.length <= MAX_SEPARATOR;
}

static bool is_place(rl_slice text, const char *prefix) {
    return rl_slice_strip_start(&text, prefix) && text.length && rl_is_digit(text.data[0]);
}

/* What follows the event: [NOISE%] RUNNING_NS PERCENT. Before Linux 4.1 nothing does. */
static const char *take_running(rl_perf_count *out, cells *c) {
    if (!c->rest.length)
        return NULL;
    rl_slice running = next_cell(c);
    if (rl_slice_strip_end(&running, "%"))
        running = next_cell(c);
    double percent;
    if (!rl_is_digits(running) || !parse_decimal(&percent, next_cell(c)))
        return "the event has no running time after it, as with --cgroup or a decimal comma";
    out->has_running_time = true;
    /* Never enabled: the task slept, so nothing happened. */
    if (out->outcome == RL_PERF_LOST && percent >= 100)
        out->outcome = RL_PERF_COUNTED;
    else if (out->outcome == RL_PERF_COUNTED && percent < 100)
        out->outcome = RL_PERF_SCALED;
    return NULL;
}

const char *rl_perf_count_parse(rl_perf_count *out, rl_slice line) {
    cells c;
    *out = (rl_perf_count){0};
    if (rl_slice_strip_start(&line, "summary"))
        out->outcome = RL_PERF_REMARK;
    else if (!take_time(out, &c, line))
        return "the line does not start with an interval's time and a separator, as with -I and -x";
    if (out->outcome == RL_PERF_REMARK)
        return NULL;

    rl_slice value = next_cell(&c);
    bool has_no_cpus = false;
    if (is_place(value, "CPU") || is_place(value, "S") || is_place(value, "N")) {
        out->place = value;
        value = next_cell(&c);
        /* The number of CPUs comes next, except for one CPU and for a `percore` event. Then the
         * cell after the value is a unit, which is never a number. */
        cells ahead = c;
        rl_slice next = next_cell(&ahead);
        bool is_unit = next.length ? rl_is_letter(next.data[0]) : next_cell(&ahead).length > 0;
        if (out->place.data[0] != 'C' && !is_unit) {
            has_no_cpus = rl_slice_is(value, "0");
            value = next_cell(&c);
        }
    }
    out->unit = next_cell(&c);
    out->event = next_cell(&c);
    if (!value.length && !out->event.length && out->place.length) {
        out->outcome = RL_PERF_REMARK;
        return NULL;
    }
    if (has_no_cpus || rl_slice_is(value, "<not supported>"))
        out->outcome = RL_PERF_ABSENT;
    else if (rl_slice_is(value, "<not counted>"))
        out->outcome = RL_PERF_LOST;
    else if (!parse_decimal(&out->value, value))
        return "the line has no count where one belongs, as with --per-thread";
    double number;
    if (!out->event.length || parse_decimal(&number, out->event) ||
        parse_decimal(&number, out->unit))
        return "the line names no event, as with --metric-only or a decimal comma";
    return take_running(out, &c);
}
