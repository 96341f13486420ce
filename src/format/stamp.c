#include "format/stamp.h"

#include "base/scanner.h"

#include <stdio.h>
#include <string.h>

static bool strip_label(rl_slice *text) {
    static const char *const labels[] = {"timestamp:", "time:", "date:", "started on "};
    for (size_t i = 0; i < RL_COUNT_OF(labels); i++) {
        size_t length = rl_slice_of(labels[i]).length;
        if (length <= text->length && rl_is_word((rl_slice){text->data, length}, labels[i])) {
            *text = rl_slice_trim((rl_slice){text->data + length, text->length - length});
            return true;
        }
    }
    return false;
}

static rl_slice next_word(rl_slice *rest) {
    *rest = rl_slice_trim(*rest);
    return rl_slice_cut(rest, ' ');
}

static int month_number(rl_slice name) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    for (int i = 0; i < 12; i++)
        if (rl_is_word(name, months[i]))
            return i + 1;
    return 0;
}

/* "Tue Jun  3 00:00:01 [ZONE] 2025" as "2025-06-03 00:00:01 [ZONE]". */
static bool reorder_ctime(rl_stamp *out, rl_slice text) {
    rl_slice weekday = next_word(&text);
    int month = weekday.length == 3 ? month_number(next_word(&text)) : 0;
    if (!month)
        return false;
    rl_slice day = next_word(&text);
    rl_slice clock = next_word(&text);
    rl_slice zone = next_word(&text);
    rl_slice year = rl_slice_trim(text);
    if (!year.length) {
        year = zone;
        zone = rl_slice_of("");
    }
    if (year.length != 4 || clock.length != 8 || day.length > 2 || zone.length > 6)
        return false;
    snprintf(out->text, sizeof out->text, "%.4s-%02d-%s%.*s %.8s %.*s", year.data, month,
             day.length == 1 ? "0" : "", (int)day.length, day.data, clock.data, (int)zone.length,
             zone.data);
    return true;
}

/* Every other line of a listing comes here too, so the cheap tests are first. */
static bool is_time(rl_slice text) {
    int64_t time_us;
    return text.length >= 10 && rl_is_digit(text.data[0]) && rl_is_digit(text.data[3]) &&
           rl_time_parse(&time_us, text, NULL, RL_EPOCH_BY_SIZE);
}

bool rl_stamp_parse(rl_stamp *out, rl_slice line) {
    line = rl_slice_trim(line);
    rl_slice_strip_start(&line, "#");
    line = rl_slice_trim(line);
    rl_stamp reordered;
    bool has_label = strip_label(&line);
    bool is_ctime = reorder_ctime(&reordered, line);
    if (is_ctime)
        line = rl_slice_trim(rl_slice_of(reordered.text));
    bool is_utc = rl_slice_strip_end(&line, " UTC") || rl_slice_strip_end(&line, " GMT");
    if (!has_label && !is_ctime && !is_time(line))
        return false;
    if (!line.length)
        line = rl_slice_of("?");
    snprintf(out->text, sizeof out->text, "%.*s%s", (int)(line.length < 60 ? line.length : 60),
             line.data, is_utc ? "Z" : "");
    out->has_label = has_label;
    return true;
}

bool rl_stamp_is_in_name(const rl_input *input) {
    const char *pattern = rl_setting_text(input->settings, "filename");
    return pattern && strstr(pattern, "{time}");
}

void rl_stamp_put(rl_draft *draft, const rl_stamp *stamp) {
    if (stamp->text[0])
        rl_draft_put(draft, "time", "{domain: time}", rl_slice_of(stamp->text));
}
