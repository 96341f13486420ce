#include "format/readers/lustre/line.h"

#include "base/number.h"
#include "base/scanner.h"

static bool is_in_word(char c) {
    return !rl_is_blank(c) && c != ',' && c != '}';
}

static rl_slice next_word(rl_scanner *s) {
    rl_scan_while(s, rl_is_blank);
    return rl_scan_while(s, is_in_word);
}

static bool is_in_key(char c) {
    return rl_is_letter(c) || c == '_';
}

static bool is_number(rl_slice text) {
    double number;
    return rl_number_parse(&number, text);
}

/* "N samples [UNIT]", then perhaps "MIN MAX SUM", then perhaps the sum of squares. */
static bool take_columns(rl_lustre_line *out, rl_scanner *s) {
    out->value = next_word(s);
    if (!rl_slice_is(next_word(s), "samples"))
        return false;
    out->unit = next_word(s);
    out->min = next_word(s);
    out->max = next_word(s);
    out->sum = next_word(s);
    return rl_slice_strip_start(&out->unit, "[") && rl_slice_strip_end(&out->unit, "]") &&
           (!out->min.length || is_number(out->sum));
}

/* "{ samples: N, unit: UNIT, ... }". A wide number touches its colon, and a histogram comes last.
 */
static bool take_map(rl_lustre_line *out, rl_scanner *s) {
    rl_scan_while(s, rl_is_blank);
    if (!rl_scan_take(s, '{') || s->end[-1] != '}')
        return false;
    do {
        rl_scan_while(s, rl_is_blank);
        rl_slice key = rl_scan_while(s, is_in_key);
        if (!rl_scan_take(s, ':'))
            return false;
        if (rl_slice_is(key, "hist"))
            break;
        rl_slice value = next_word(s);
        rl_slice *part = rl_slice_is(key, "samples") ? &out->value
                         : rl_slice_is(key, "unit")  ? &out->unit
                         : rl_slice_is(key, "min")   ? &out->min
                         : rl_slice_is(key, "max")   ? &out->max
                         : rl_slice_is(key, "sum")   ? &out->sum
                                                     : NULL;
        if (part)
            *part = value;
    } while (rl_scan_take(s, ','));
    return !out->sum.data || is_number(out->sum);
}

static rl_lustre_line parameter_of(rl_slice path) {
    rl_lustre_line line = {.kind = RL_LUSTRE_PARAMETER, .name = rl_slice_cut(&path, '.')};
    /* "mdt.fs-MDT0000.md_stats" names a device. What is not one of the usual three keeps its whole
     * path, so that it is taken for no other. */
    line.value = path;
    rl_slice device = rl_slice_cut(&path, '.');
    if (rl_slice_is(path, "stats") || rl_slice_is(path, "md_stats") ||
        rl_slice_is(path, "job_stats"))
        line.value = device;
    else
        line.name.length = 0;
    return line;
}

rl_lustre_line rl_lustre_line_parse(rl_slice text) {
    rl_lustre_line line = {0};
    if (rl_slice_is(text, "job_stats:"))
        return (rl_lustre_line){.kind = RL_LUSTRE_JOB_STATS};
    if (rl_slice_strip_start(&text, "- job_id:")) {
        line = (rl_lustre_line){.kind = RL_LUSTRE_JOB, .value = rl_slice_trim(text)};
        if (rl_slice_strip_start(&line.value, "\""))
            rl_slice_strip_end(&line.value, "\"");
        return line;
    }
    /* lctl puts a value of one line on the parameter's own. */
    rl_slice path = text;
    if (rl_slice_strip_end(&path, "=") || rl_slice_strip_end(&path, "=job_stats:"))
        return parameter_of(path);

    rl_scanner s = rl_scanner_of(text);
    line.name = next_word(&s);
    line.is_of_job = rl_slice_strip_end(&line.name, ":");
    if (rl_slice_is(line.name, "snapshot_time") || rl_slice_is(line.name, "start_time") ||
        rl_slice_is(line.name, "elapsed_time")) {
        line.value = next_word(&s);
        line.kind = RL_LUSTRE_TIME;
    } else if (line.name.length &&
               (line.is_of_job ? take_map(&line, &s) : take_columns(&line, &s))) {
        line.kind = RL_LUSTRE_COUNTER;
    }
    return is_number(line.value) ? line : (rl_lustre_line){0};
}
