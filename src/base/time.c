#include "base/time.h"

#include "base/calendar.h"
#include "base/digits.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MINUTE_US (60 * RL_SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)
#define YEAR_1_US (-719162 * DAY_US)
#define YEAR_10000_US (2932897 * DAY_US)

bool rl_time_in_range(int64_t time_us) {
    return time_us >= YEAR_1_US && time_us < YEAR_10000_US;
}

bool rl_times_in_range(const int64_t *times_us, size_t count) {
    /* A time out of range makes one of the differences negative. */
    uint64_t signs = 0;
    for (size_t i = 0; i < count; i++)
        signs |= ((uint64_t)times_us[i] - (uint64_t)YEAR_1_US) |
                 ((uint64_t)YEAR_10000_US - 1 - (uint64_t)times_us[i]);
    return signs >> 63 == 0;
}

int64_t rl_steady_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * RL_SECOND_US + now.tv_nsec / 1000;
}

int64_t rl_time_now(void) {
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * RL_SECOND_US + now.tv_nsec / 1000;
}

static bool is_date(int year, int month, int day) {
    return month >= 1 && month <= 12 && day >= 1 &&
           (day <= 28 || day <= rl_days_in_month(year, month));
}

/* Epoch numbers */

/* YYYYMMDD, YYYYMMDDhhmm or YYYYMMDDhhmmss in our era. As epoch numbers they would fall in 1970,
 * 1976 and the 27th century, where no centre has data. */
static bool looks_like_date(int64_t number) {
    if (number >= INT64_C(10000000000000))
        number /= 1000000;
    else if (number >= INT64_C(100000000000))
        number /= 10000;
    return number >= 19900101 && number <= 20991231 &&
           is_date((int)(number / 10000), (int)(number / 100 % 100), (int)(number % 100));
}

static rl_epoch_unit unit_by_size(int64_t number) {
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    if (size < UINT64_C(100000000000))
        return RL_EPOCH_S;
    if (size < UINT64_C(100000000000000))
        return RL_EPOCH_MS;
    return size < UINT64_C(100000000000000000) ? RL_EPOCH_US : RL_EPOCH_NS;
}

bool rl_time_from_epoch(int64_t *out, int64_t number, rl_epoch_unit unit) {
    if (unit == RL_EPOCH_BY_SIZE) {
        if (looks_like_date(number))
            return false;
        unit = unit_by_size(number);
    }
    int64_t time_us = unit == RL_EPOCH_NS ? number / 1000 : number;
    int64_t factor = unit == RL_EPOCH_S ? RL_SECOND_US : unit == RL_EPOCH_MS ? 1000 : 1;
    if (__builtin_mul_overflow(time_us, factor, &time_us) || !rl_time_in_range(time_us))
        return false;
    *out = time_us;
    return true;
}

/* The numbers of each unit that are its own by size, in range, and unlike any date. All hold the
 * years from 1980 to 2261. */
static const struct usual_epochs {
    int64_t first, last, factor;
} usual_epochs[] = {
    [RL_EPOCH_S] = {INT64_C(100000000), INT64_C(99999999999), RL_SECOND_US},
    [RL_EPOCH_MS] = {INT64_C(300000000000), INT64_C(9999999999999), 1000},
    [RL_EPOCH_US] = {INT64_C(100000000000000), INT64_C(99999999999999999), 1},
    [RL_EPOCH_NS] = {INT64_C(100000000000000000), INT64_MAX, 1},
};

bool rl_times_from_usual_epochs(int64_t *out, const int64_t *numbers, size_t count,
                                rl_epoch_unit unit) {
    if (unit == RL_EPOCH_BY_SIZE && count > 0)
        unit = unit_by_size(numbers[0]);
    struct usual_epochs usual = usual_epochs[unit];
    uint64_t signs = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = (uint64_t)numbers[i];
        signs |= (number - (uint64_t)usual.first) | ((uint64_t)usual.last - number);
        out[i] = (int64_t)(unit == RL_EPOCH_NS ? number / 1000 : number * (uint64_t)usual.factor);
    }
    return signs >> 63 == 0;
}

bool rl_time_from_real(int64_t *out, double number, rl_epoch_unit unit) {
    static const double unit_us[] = {[RL_EPOCH_S] = 1e6, [RL_EPOCH_MS] = 1e3};
    if (!(fabs(number) < 0x1p63) || !rl_time_from_epoch(out, (int64_t)number, unit))
        return false;
    if (unit == RL_EPOCH_BY_SIZE)
        unit = unit_by_size((int64_t)number);
    if (unit == RL_EPOCH_S || unit == RL_EPOCH_MS)
        *out += llround((number - trunc(number)) * unit_us[unit]);
    return rl_time_in_range(*out);
}

/* Steps over digits, as the fraction of a unit of 10^`places` microseconds. */
static inline size_t scan_places(int64_t *out_us, rl_scanner *s, size_t places) {
    const char *start = s->at;
    uint64_t digits = 0;
    for (; (size_t)(s->at - start) < places && rl_is_digit(rl_scan_peek(s)); s->at++)
        digits = digits * 10 + (unsigned)(*s->at - '0');
    *out_us = (int64_t)(digits * rl_powers_of_ten[places - (size_t)(s->at - start)]);
    rl_scan_while(s, rl_is_digit);
    return (size_t)(s->at - start);
}

/* Digits, perhaps with a fraction. False says nothing of the text but that it is not usual. */
static inline bool parse_usual_epoch(int64_t *out, rl_slice text, rl_epoch_unit unit) {
    rl_scanner s = rl_scanner_of(text);
    uint64_t digits = 0;
    if (rl_scan_digits(&digits, &s) > RL_SAFE_DIGITS || digits > INT64_MAX)
        return false;
    int64_t number = (int64_t)digits;
    if (unit == RL_EPOCH_BY_SIZE)
        unit = unit_by_size(number);
    int64_t fraction_us = 0;
    if (rl_scan_take(&s, '.'))
        scan_places(&fraction_us, &s, unit == RL_EPOCH_S ? 6 : unit == RL_EPOCH_MS ? 3 : 0);
    const struct usual_epochs *usual = &usual_epochs[unit];
    if (!rl_scan_done(&s) || number < usual->first || number > usual->last)
        return false;
    *out = unit == RL_EPOCH_NS ? number / 1000 : number * usual->factor + fraction_us;
    return true;
}

static bool parse_epoch(int64_t *out, rl_slice text, rl_epoch_unit unit) {
    static const int places[] = {[RL_EPOCH_S] = 6, [RL_EPOCH_MS] = 3, [RL_EPOCH_NS] = -3};
    rl_scanner s = rl_scanner_of(text);
    uint64_t digits = 0;
    if (rl_scan_digits(&digits, &s) <= RL_SAFE_DIGITS && rl_scan_done(&s) && digits <= INT64_MAX)
        return rl_time_from_epoch(out, (int64_t)digits, unit);

    /* Scaled as text, since a double holds too few digits for a fraction of a second. */
    int64_t number = 0;
    if (unit == RL_EPOCH_BY_SIZE) {
        if (!rl_number_scaled(&number, text, 0) || looks_like_date(number))
            return false;
        unit = unit_by_size(number);
    }
    return rl_number_scaled(&number, text, places[unit]) &&
           rl_time_from_epoch(out, number, RL_EPOCH_US);
}

/* ISO 8601, in the extended form (2024-03-01T12:00:00) or the basic one (20240301T120000) */

static bool scan_date(int64_t *out_days, rl_scanner *s, bool is_extended) {
    int year = 0;
    int month = 0;
    int day = 0;
    if (!rl_scan_fixed(&year, s, 4) || rl_scan_take(s, '-') != is_extended ||
        !rl_scan_fixed(&month, s, 2) || rl_scan_take(s, '-') != is_extended ||
        !rl_scan_fixed(&day, s, 2) || !is_date(year, month, day))
        return false;
    *out_days = rl_date_to_days((rl_date){year, month, day});
    return true;
}

static inline bool scan_fraction(int64_t *out_us, rl_scanner *s) {
    return (!rl_scan_take(s, '.') && !rl_scan_take(s, ',')) || scan_places(out_us, s, 6);
}

/* 24:00 is the end of the day, and a leap second is read as the second after it. */
static bool scan_clock(int64_t *out_us, rl_scanner *s, bool is_extended) {
    int hour = 0;
    int minute = 0;
    int second = 0;
    int64_t fraction_us = 0;
    if (!rl_scan_fixed(&hour, s, 2) || rl_scan_take(s, ':') != is_extended ||
        !rl_scan_fixed(&minute, s, 2))
        return false;
    bool has_seconds = is_extended ? rl_scan_take(s, ':') : rl_is_digit(rl_scan_peek(s));
    if (has_seconds && !(rl_scan_fixed(&second, s, 2) && scan_fraction(&fraction_us, s)))
        return false;
    *out_us = hour * HOUR_US + minute * MINUTE_US + second * RL_SECOND_US + fraction_us;
    return minute < 60 && second <= 60 && (hour < 24 || *out_us == DAY_US);
}

static bool parse_suffix(int *out_offset_s, rl_scanner *s) {
    rl_scan_take(s, ' ');
    rl_slice rest = rl_scan_rest(s);
    return rl_is_word(rest, "z") || rl_is_word(rest, "utc") ||
           (rl_scan_offset(out_offset_s, s) && rl_scan_done(s));
}

/* What follows the clock places it in time. */
static bool parse_place(int64_t *out, int64_t *local, int64_t local_us, rl_scanner s,
                        const rl_zone *zone) {
    if (rl_scan_done(&s)) {
        *local = local_us;
        return rl_time_from_epoch(out, rl_zone_from_local(zone, local_us), RL_EPOCH_US);
    }
    int offset_s = 0;
    return parse_suffix(&offset_s, &s) &&
           rl_time_from_epoch(out, local_us - offset_s * RL_SECOND_US, RL_EPOCH_US);
}

/* 2024-03-01T12:00:00, a word at a time, and whatever follows. False says nothing of the text but
 * that it is not usual. */
static inline bool parse_usual_iso(int64_t *out, int64_t *local, rl_slice text,
                                   const rl_zone *zone) {
    enum { LENGTH = sizeof "2024-03-01T12:00:00" - 1 };
    uint64_t century = 0;
    uint64_t date = 0;
    uint64_t clock = 0;
    if (text.length < LENGTH || !rl_match_digits(&century, text.data, "0000-00-") ||
        !rl_match_digits(&date, text.data + 2, "00-00-00") ||
        (text.data[10] != 'T' && text.data[10] != ' ') ||
        !rl_match_digits(&clock, text.data + 11, "00:00:00"))
        return false;
    int year = rl_pair_at(century, 0) * 100 + rl_pair_at(date, 0);
    int month = rl_pair_at(date, 3);
    int day = rl_pair_at(date, 6);
    int hour = rl_pair_at(clock, 0);
    int minute = rl_pair_at(clock, 3);
    int second = rl_pair_at(clock, 6);
    rl_scanner s = {text.data + LENGTH, text.data + text.length};
    int64_t local_us = 0;
    if (year == 0 || !is_date(year, month, day) || hour > 23 || minute > 59 || second > 59 ||
        !scan_fraction(&local_us, &s))
        return false;
    local_us += rl_date_to_days((rl_date){year, month, day}) * DAY_US +
                (hour * 3600 + minute * 60 + second) * RL_SECOND_US;
    if (s.end - s.at != 1 || *s.at != 'Z')
        return parse_place(out, local, local_us, s, zone);
    *out = local_us;
    return true;
}

static bool parse_iso(int64_t *out, int64_t *local, rl_slice text, const rl_zone *zone,
                      bool is_extended) {
    rl_scanner s = rl_scanner_of(text);
    int64_t days = 0;
    int64_t clock_us = 0;
    if (!scan_date(&days, &s, is_extended))
        return false;
    if (!rl_scan_done(&s)) {
        bool is_joined = rl_scan_take(&s, 'T') || rl_scan_take(&s, ' ') || rl_scan_take(&s, 't');
        if (!is_joined || !scan_clock(&clock_us, &s, is_extended))
            return false;
    }
    return parse_place(out, local, days * DAY_US + clock_us, s, zone);
}

__attribute__((noinline)) static bool parse_any(int64_t *out, int64_t *local_us, rl_slice text,
                                                const rl_zone *zone, rl_epoch_unit unit) {
    text = rl_slice_trim(text);
    if (text.length >= 10 && text.data[4] == '-' && text.data[7] == '-')
        return parse_iso(out, local_us, text, zone, true);
    if (text.length >= 13 && text.data[8] == 'T')
        return parse_iso(out, local_us, text, zone, false);
    return text.length && parse_epoch(out, text, unit);
}

bool rl_time_parse(int64_t *out, rl_slice text, const rl_zone *zone, rl_epoch_unit unit) {
    int64_t local_us = 0;
    return rl_time_parse_local(out, &local_us, text, zone, unit);
}

bool rl_time_parse_local(int64_t *out, int64_t *local_us, rl_slice text, const rl_zone *zone,
                         rl_epoch_unit unit) {
    return parse_usual_iso(out, local_us, text, zone) || parse_usual_epoch(out, text, unit) ||
           parse_any(out, local_us, text, zone, unit);
}

static rl_slice unquote(rl_slice text) {
    text = rl_slice_trim(text);
    bool is_quoted = text.length >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
                     text.data[text.length - 1] == text.data[0];
    return is_quoted ? (rl_slice){text.data + 1, text.length - 2} : text;
}

bool rl_span_split(rl_slice out[2], rl_slice text) {
    text = rl_slice_trim(text);
    if (text.length < 3 || text.data[0] != '[')
        return false;
    const char *close = text.data + text.length - 1;
    const char *comma = memchr(text.data, ',', text.length);
    if ((*close != ']' && *close != ')') || !comma ||
        memchr(comma + 1, ',', (size_t)(close - comma)))
        return false;
    out[0] = unquote((rl_slice){text.data + 1, (size_t)(comma - text.data - 1)});
    out[1] = unquote((rl_slice){comma + 1, (size_t)(close - comma - 1)});
    return true;
}

/* Writing */

static char *write_pair(char *out, char mark, int number) {
    *out = mark;
    return rl_write_digits(out + 1, (uint64_t)number, 2);
}

static char *write_offset(char *out, int offset_s) {
    int size = abs(offset_s);
    out = write_pair(out, offset_s < 0 ? '-' : '+', size / 3600);
    out = write_pair(out, ':', size / 60 % 60);
    return size % 60 ? write_pair(out, ':', size % 60) : out;
}

char *rl_time_format(char out[RL_TIME_TEXT_SIZE], int64_t time_us, const rl_zone *zone) {
    int64_t local_us = rl_zone_to_local(zone, time_us);
    int64_t local_s = rl_floor_divide(local_us, RL_SECOND_US);
    int64_t days = rl_floor_divide(local_s, RL_DAY_S);
    int clock_s = (int)(local_s - days * RL_DAY_S);
    rl_date date = rl_date_from_days(days);
    char *end = out;
    if (date.year < 0)
        *end++ = '-';
    end = rl_write_digits(end, (uint64_t)llabs(date.year), date.year < 0 ? 3 : 4);
    end = write_pair(end, '-', date.month);
    end = write_pair(end, '-', date.day);
    end = write_pair(end, 'T', clock_s / 3600);
    end = write_pair(end, ':', clock_s / 60 % 60);
    end = write_pair(end, ':', clock_s % 60);
    int64_t fraction_us = (local_us % RL_SECOND_US + RL_SECOND_US) % RL_SECOND_US;
    end = rl_write_fraction(end, (uint64_t)fraction_us, 6);
    if (zone)
        end = write_offset(end, (int)((local_us - time_us) / RL_SECOND_US));
    else
        *end++ = 'Z';
    *end = '\0';
    return out;
}
