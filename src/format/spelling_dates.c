#include "base/calendar.h"
#include "format/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Zones. Where an abbreviation has several rows, only the dataset's zone can choose. */

typedef struct abbreviation {
    const char *name;
    int offset_min;
} abbreviation;

static const abbreviation abbreviations[] = {
    {"z", 0},      {"ut", 0},      {"utc", 0},     {"gmt", 0},    {"wet", 0},    {"west", 60},
    {"bst", 60},   {"cet", 60},    {"cest", 120},  {"met", 60},   {"mest", 120}, {"eet", 120},
    {"eest", 180}, {"msk", 180},   {"sast", 120},  {"ist", 60},   {"ist", 120},  {"ist", 330},
    {"idt", 180},  {"hkt", 480},   {"jst", 540},   {"kst", 540},  {"awst", 480}, {"acst", 570},
    {"acdt", 630}, {"aest", 600},  {"aedt", 660},  {"nzst", 720}, {"nzdt", 780}, {"ast", -240},
    {"adt", -180}, {"est", -300},  {"edt", -240},  {"cst", -360}, {"cst", -300}, {"cst", 480},
    {"cdt", -300}, {"cdt", -240},  {"mst", -420},  {"mdt", -360}, {"pst", -480}, {"pst", 480},
    {"pdt", -420}, {"akst", -540}, {"akdt", -480}, {"hst", -600},
};

/* The rows of one name. */
typedef struct meanings {
    const abbreviation *items;
    size_t count;
} meanings;

static meanings meanings_of(rl_slice word) {
    meanings found = {0};
    for (size_t i = 0; word.length && i < RL_COUNT_OF(abbreviations); i++)
        if (rl_is_word(word, abbreviations[i].name) && !found.count++)
            found.items = &abbreviations[i];
    return found;
}

/* Taking a cell apart */

typedef struct number {
    int value;
    size_t digits;
} number;

typedef struct parts {
    number year, month, day; /* as if the day came first, where the order is open */
    char open_separator;     /* of a date that starts with two small numbers, else 0 */
    int hour, minute, second;
    rl_slice fraction;
    bool has_offset;
    int offset_s;
    meanings zone;
} parts;

static bool scan_number(number *out, rl_scanner *s) {
    rl_slice digits = rl_scan_while(s, rl_is_digit);
    *out = (number){0, digits.length};
    for (size_t i = 0; i < digits.length && i < 4; i++)
        out->value = out->value * 10 + (digits.data[i] - '0');
    return digits.length == 1 || digits.length == 2 || digits.length == 4;
}

/* Recent Unicode locales put a narrow no-break space before AM. */
static void skip_spaces(rl_scanner *s) {
    rl_slice rest = rl_scan_rest(s);
    while (rl_slice_strip_start(&rest, " ") || rl_slice_strip_start(&rest, "\u00A0") ||
           rl_slice_strip_start(&rest, "\u202F"))
        continue;
    s->at = rest.data;
}

static void skip_punctuation(rl_scanner *s) {
    while (!rl_scan_done(s) && *s->at && strchr(" ,./-", *s->at))
        s->at++;
}

/* The number from 1 of the name that the next word starts, with at least three letters, or 0. */
static int scan_name(rl_scanner *s, const char *const *names, int count) {
    rl_scanner after = *s;
    rl_slice word = rl_scan_while(&after, rl_is_letter);
    for (int i = 0; word.length >= 3 && i < count; i++) {
        size_t same = 0;
        while (same < word.length && (word.data[same] | 0x20) == names[i][same])
            same++;
        if (same == word.length) {
            *s = after;
            skip_punctuation(s);
            return i + 1;
        }
    }
    return 0;
}

static bool scan_month_name(parts *p, rl_scanner *s) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    p->month = (number){scan_name(s, months, 12), 2};
    return p->month.value != 0;
}

static bool scan_half_of_day(parts *p, rl_scanner *s) {
    rl_scanner after = *s;
    skip_spaces(&after);
    rl_slice word = rl_scan_while(&after, rl_is_letter);
    if (!rl_is_word(word, "am") && !rl_is_word(word, "pm"))
        return p->hour <= 23 || (p->hour == 24 && !p->minute && !p->second);
    *s = after;
    bool is_valid = p->hour >= 1 && p->hour <= 12;
    p->hour = p->hour % 12 + (rl_is_word(word, "pm") ? 12 : 0);
    return is_valid;
}

static bool scan_clock(parts *p, rl_scanner *s) {
    number hour;
    if (!scan_number(&hour, s) || hour.digits > 2 || !rl_scan_take(s, ':') ||
        !rl_scan_fixed(&p->minute, s, 2))
        return false;
    p->hour = hour.value;
    if (rl_scan_take(s, ':')) {
        if (!rl_scan_fixed(&p->second, s, 2))
            return false;
        if (rl_scan_take(s, '.') || rl_scan_take(s, ','))
            p->fraction = rl_scan_while(s, rl_is_digit);
    }
    return p->minute < 60 && p->second <= 60 && scan_half_of_day(p, s);
}

/* An abbreviation, an offset, UTC+01:00, or an offset and then its abbreviation. */
static bool scan_zone(parts *p, rl_scanner *s) {
    skip_spaces(s);
    rl_slice word = rl_scan_while(s, rl_is_letter);
    p->zone = meanings_of(word);
    if (word.length && !p->zone.count)
        return false;
    if (rl_scan_peek(s) != '+' && rl_scan_peek(s) != '-')
        return true;
    if (p->zone.count && p->zone.items->offset_min)
        return false;
    p->zone = (meanings){0};
    p->has_offset = rl_scan_offset(&p->offset_s, s);
    skip_spaces(s);
    rl_scan_while(s, rl_is_letter);
    return p->has_offset;
}

static bool scan_time_of_day(parts *p, rl_scanner *s) {
    if (rl_scan_done(s))
        return true;
    if (!rl_scan_take(s, 'T') && !rl_scan_take(s, ':')) {
        rl_scan_take(s, ',');
        skip_spaces(s);
    }
    return scan_clock(p, s) && scan_zone(p, s);
}

/* After the month: "13, 2024 10:00", or "13 10:00:00 CET 2024" as date(1) writes it. */
static bool scan_after_month(parts *p, rl_scanner *s) {
    if (!scan_number(&p->day, s))
        return false;
    skip_punctuation(s);
    rl_scanner year = *s;
    if (scan_number(&p->year, &year) && p->year.digits == 4) {
        *s = year;
        return scan_time_of_day(p, s);
    }
    if (!scan_clock(p, s) || !scan_zone(p, s))
        return false;
    skip_spaces(s);
    return scan_number(&p->year, s) && p->year.digits == 4;
}

static bool scan_three_parts(parts *p, rl_scanner *s) {
    if (!scan_number(&p->day, s))
        return false;
    char separator = rl_scan_peek(s);
    skip_punctuation(s);
    bool has_name = scan_month_name(p, s);
    if (!has_name && (!separator || !strchr("./-", separator) || !scan_number(&p->month, s) ||
                      !rl_scan_take(s, separator)))
        return false;
    if (!scan_number(&p->year, s))
        return false;
    if (p->day.digits == 4) {
        number year = p->day;
        p->day = p->year;
        p->year = year;
    } else if (!has_name) {
        p->open_separator = separator;
    }
    /* 24-03-13 is as often the year first as last. */
    return p->year.digits == 4 || (p->year.digits == 2 && p->open_separator != '-');
}

static bool take_apart(parts *p, rl_slice cell) {
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    *p = (parts){0};
    if (!cell.length)
        return false;
    rl_scanner s = rl_scanner_of(cell);
    scan_name(&s, weekdays, 7);
    bool is_read = scan_month_name(p, &s) ? scan_after_month(p, &s)
                                          : scan_three_parts(p, &s) && scan_time_of_day(p, &s);
    /* The century is the one that strptime takes. */
    if (p->year.digits == 2)
        p->year.value += p->year.value < 69 ? 2000 : 1900;
    return is_read && rl_scan_done(&s) && p->day.digits <= 2 && p->month.digits <= 2;
}

/* Putting it together */

static bool date_under(rl_date *out, const parts *p, rl_convention order) {
    bool is_swapped = p->open_separator && order == RL_MONTH_FIRST;
    *out = (rl_date){p->year.value, is_swapped ? p->day.value : p->month.value,
                     is_swapped ? p->month.value : p->day.value};
    return out->year >= 1 && out->month >= 1 && out->month <= 12 && out->day >= 1 &&
           out->day <= rl_days_in_month(out->year, out->month);
}

rl_spelling rl_date_spelling(rl_slice cell) {
    parts p;
    rl_date date;
    if (!take_apart(&p, cell))
        return (rl_spelling){0};
    bool is_dmy = date_under(&date, &p, RL_DAY_FIRST);
    bool is_mdy = date_under(&date, &p, RL_MONTH_FIRST);
    rl_spelling found = {.is_valid = is_dmy || is_mdy, .needs_zone = p.zone.count > 1};
    if (!found.is_valid || !p.open_separator)
        return found;
    /* Those who write dates with points put the day first, so only a setting can say otherwise. */
    if (p.open_separator == '.') {
        found.is_ambiguous = !is_dmy;
        return found;
    }
    /* 24/03/13 may have its year first, so it shows nothing. */
    if (is_dmy && (is_mdy ? p.day.value != p.month.value : p.year.digits == 2))
        found.is_ambiguous = true;
    else if (is_dmy != is_mdy)
        found.implies = is_dmy ? RL_DAY_FIRST : RL_MONTH_FIRST;
    return found;
}

static bool choose_offset(parts *p, rl_date date, const rl_zone *zone) {
    int64_t local_s = ((rl_date_to_days(date) * 24 + p->hour) * 60 + p->minute) * 60;
    RL_EACH (meaning, p->zone) {
        p->offset_s = meaning->offset_min * 60;
        int64_t time_us = (local_s - p->offset_s) * RL_SECOND_US;
        p->has_offset =
            p->zone.count == 1 || rl_zone_to_local(zone, time_us) == local_s * RL_SECOND_US;
        if (p->has_offset)
            return true;
    }
    return !p->zone.count;
}

static bool write_iso(char out[RL_TIME_TEXT_SIZE], rl_date date, const parts *p) {
    char offset[16] = "";
    unsigned size_s = (unsigned)abs(p->offset_s);
    if (p->has_offset)
        snprintf(offset, sizeof offset, "%c%02u:%02u:%02u", p->offset_s < 0 ? '-' : '+',
                 size_s / 3600 % 100, size_s / 60 % 60, size_s % 60);
    int places = p->fraction.length < 6 ? (int)p->fraction.length : 6;
    return snprintf(out, RL_TIME_TEXT_SIZE, "%04d-%02d-%02dT%02d:%02d:%02d%s%.*s%s", (int)date.year,
                    date.month, date.day, p->hour, p->minute, p->second, places ? "." : "", places,
                    places ? p->fraction.data : "", offset) < RL_TIME_TEXT_SIZE;
}

bool rl_date_respell(char out[RL_TIME_TEXT_SIZE], rl_slice cell, rl_convention order,
                     const rl_zone *zone) {
    parts p;
    rl_date date;
    return take_apart(&p, cell) && date_under(&date, &p, order) && choose_offset(&p, date, zone) &&
           write_iso(out, date, &p);
}

/* Spreadsheets count days from 30 December 1899, once past the leap day that they give 1900. */
enum { SERIAL_MARCH_1900 = 61, SERIAL_1970 = 25569, SERIAL_2000 = 36526, SERIAL_2050 = 54789 };
enum { SERIAL_10000 = 2958466 };

bool rl_is_serial_date(double days) {
    return days >= SERIAL_2000 && days < SERIAL_2050;
}

bool rl_serial_date_respell(char out[RL_TIME_TEXT_SIZE], double days) {
    if (!(days >= SERIAL_MARCH_1900 && days < SERIAL_10000))
        return false;
    int64_t seconds = llround(days * RL_DAY_S);
    int of_day = (int)(seconds % RL_DAY_S);
    parts p = {.hour = of_day / 3600, .minute = of_day / 60 % 60, .second = of_day % 60};
    return write_iso(out, rl_date_from_days(seconds / RL_DAY_S - SERIAL_1970), &p);
}
