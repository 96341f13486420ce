/* Lengths of time as text, and the names of their units. */
#include "base/time.h"

#include "base/digits.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MINUTE_US (60 * RL_SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)
#define LONGEST_DURATION_US (365250 * DAY_US)

/* Whether `text` is `word` or its plural. Case matters: 1M is not a minute. */
static bool is_spelled(rl_slice text, const char *word) {
    size_t length = strlen(word);
    bool is_plural = length > 2 && text.length == length + 1 && text.data[length] == 's';
    return (text.length == length || is_plural) && memcmp(text.data, word, length) == 0;
}

bool rl_epoch_unit_parse(rl_epoch_unit *out, const char *name) {
    static const struct {
        const char *name;
        rl_epoch_unit unit;
    } units[] = {
        {"s", RL_EPOCH_S},           {"second", RL_EPOCH_S},       {"sec", RL_EPOCH_S},
        {"ms", RL_EPOCH_MS},         {"millisecond", RL_EPOCH_MS}, {"us", RL_EPOCH_US},
        {"µs", RL_EPOCH_US},         {"microsecond", RL_EPOCH_US}, {"ns", RL_EPOCH_NS},
        {"nanosecond", RL_EPOCH_NS},
    };
    for (size_t i = 0; i < RL_COUNT_OF(units); i++)
        if (is_spelled(rl_slice_of(name), units[i].name)) {
            *out = units[i].unit;
            return true;
        }
    return false;
}

/* The unit's length, or 0 if there is no such unit. */
static int64_t duration_unit_us(rl_slice name) {
    static const struct {
        const char *names[3];
        int64_t length_us;
    } units[] = {
        {{"us", "µs", "microsecond"}, 1},
        {{"ms", "msec", "millisecond"}, 1000},
        {{"s", "sec", "second"}, RL_SECOND_US},
        {{"m", "min", "minute"}, MINUTE_US},
        {{"h", "hr", "hour"}, HOUR_US},
        {{"d", "day"}, DAY_US},
        {{"w", "week"}, 7 * DAY_US},
    };
    for (size_t i = 0; i < RL_COUNT_OF(units); i++)
        for (size_t j = 0; j < RL_COUNT_OF(units[i].names) && units[i].names[j]; j++)
            if (is_spelled(name, units[i].names[j]))
                return units[i].length_us;
    return 0;
}

static bool is_in_unit_name(char c) {
    return rl_is_letter(c) || (unsigned char)c >= 0x80;
}

static bool scan_duration_part(int64_t *out_us, rl_scanner *s, bool is_first) {
    double count = 0;
    char first = rl_scan_peek(s);
    size_t length = rl_number_prefix(&count, rl_scan_rest(s));
    if (!length || first == '-' || first == '+')
        return false;
    s->at += length;
    rl_scan_while(s, rl_is_blank);
    bool is_bare = is_first && rl_scan_done(s);
    int64_t unit_us = is_bare ? RL_SECOND_US : duration_unit_us(rl_scan_while(s, is_in_unit_name));
    rl_scan_while(s, rl_is_blank);
    if (!unit_us || count * (double)unit_us > (double)LONGEST_DURATION_US)
        return false;
    int64_t whole = (int64_t)count;
    *out_us = whole * unit_us + llround((count - (double)whole) * (double)unit_us);
    return true;
}

bool rl_duration_parse(int64_t *out_us, const char *text) {
    rl_slice trimmed = rl_slice_trim(rl_slice_of(text));
    rl_scanner s = rl_scanner_of(trimmed);
    int64_t total_us = 0;
    do {
        int64_t part_us = 0;
        if (!scan_duration_part(&part_us, &s, s.at == trimmed.data))
            return false;
        total_us += part_us;
        if (total_us > LONGEST_DURATION_US)
            return false;
    } while (!rl_scan_done(&s));
    *out_us = total_us;
    return true;
}

bool rl_offset_parse(int64_t *out_us, const char *text) {
    bool is_negative = *text == '-';
    if (!rl_duration_parse(out_us, text + (is_negative || *text == '+')))
        return false;
    *out_us *= is_negative ? -1 : 1;
    return true;
}

/* Appends to a text of RL_TIME_TEXT_SIZE bytes. */
RL_PRINTF(2, 3) static void append(char *out, const char *format, ...) {
    size_t length = strlen(out);
    va_list args;
    va_start(args, format);
    vsnprintf(out + length, RL_TIME_TEXT_SIZE - length, format, args);
    va_end(args);
}

char *rl_duration_format(char out[RL_TIME_TEXT_SIZE], int64_t duration_us) {
    static const struct {
        char name;
        int64_t length_us;
    } units[] = {{'d', DAY_US}, {'h', HOUR_US}, {'m', MINUTE_US}};
    out[0] = '\0';
    if (duration_us > 0 && duration_us < RL_SECOND_US) {
        if (duration_us % 1000)
            append(out, "%" PRId64 "us", duration_us);
        else
            append(out, "%" PRId64 "ms", duration_us / 1000);
        return out;
    }
    for (size_t i = 0; i < RL_COUNT_OF(units); i++)
        if (duration_us >= units[i].length_us) {
            append(out, "%" PRId64 "%c", duration_us / units[i].length_us, units[i].name);
            duration_us %= units[i].length_us;
        }
    if (duration_us || !out[0]) {
        append(out, "%" PRId64, duration_us / RL_SECOND_US);
        uint64_t fraction_us = (uint64_t)llabs(duration_us % RL_SECOND_US);
        *rl_write_fraction(out + strlen(out), fraction_us, 6) = '\0';
        append(out, "s");
    }
    return out;
}
