#include "base/zone_rule.h"

#include "base/calendar.h"

enum { HOUR_S = 3600, WEEKDAY_OF_1970 = 4 };

static bool is_in_brackets(char c) {
    return c != '>';
}

static bool scan_abbreviation(rl_scanner *s) {
    if (rl_scan_take(s, '<'))
        return rl_scan_while(s, is_in_brackets).length && rl_scan_take(s, '>');
    return rl_scan_while(s, rl_is_letter).length > 0;
}

static bool scan_number(int *out, rl_scanner *s, int least, int most) {
    bool is_read = rl_scan_fixed(out, s, 3) || rl_scan_fixed(out, s, 2) || rl_scan_fixed(out, s, 1);
    return is_read && *out >= least && *out <= most;
}

/* [+-]h[:m[:s]] */
static bool scan_hours(int *out_s, rl_scanner *s, int most_hours) {
    int sign = rl_scan_minus(s) ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!scan_number(&hours, s, 0, most_hours) ||
        (rl_scan_take(s, ':') && !scan_number(&minutes, s, 0, 59)) ||
        (rl_scan_take(s, ':') && !scan_number(&seconds, s, 0, 59)))
        return false;
    *out_s = sign * (hours * HOUR_S + minutes * 60 + seconds);
    return true;
}

/* POSIX counts offsets westwards. */
static bool scan_offset(int *out_s, rl_scanner *s) {
    int west_s = 0;
    bool is_read = scan_hours(&west_s, s, 24);
    *out_s = -west_s;
    return is_read;
}

static bool scan_day(rl_yearly *out, rl_scanner *s) {
    if (rl_scan_take(s, 'M')) {
        out->form = RL_YEARLY_WEEKDAY;
        return scan_number(&out->month, s, 1, 12) && rl_scan_take(s, '.') &&
               scan_number(&out->week, s, 1, 5) && rl_scan_take(s, '.') &&
               scan_number(&out->day, s, 0, 6);
    }
    out->form = rl_scan_take(s, 'J') ? RL_YEARLY_JULIAN : RL_YEARLY_ORDINAL;
    return scan_number(&out->day, s, out->form == RL_YEARLY_JULIAN, 365);
}

static bool scan_yearly(rl_yearly *out, rl_scanner *s) {
    out->clock_s = 2 * HOUR_S;
    return rl_scan_take(s, ',') && scan_day(out, s) &&
           (!rl_scan_take(s, '/') || scan_hours(&out->clock_s, s, 167));
}

bool rl_zone_rule_parse(rl_zone_rule *out, rl_slice text) {
    rl_scanner s = rl_scanner_of(text);
    *out = (rl_zone_rule){0};
    if (!scan_abbreviation(&s) || !scan_offset(&out->standard_s, &s))
        return false;
    if (rl_scan_done(&s))
        return true;
    out->has_summer = true;
    out->summer_s = out->standard_s + HOUR_S;
    return scan_abbreviation(&s) && (rl_scan_peek(&s) == ',' || scan_offset(&out->summer_s, &s)) &&
           scan_yearly(&out->summer_start, &s) && scan_yearly(&out->summer_end, &s) &&
           rl_scan_done(&s);
}

static int64_t day_in_year(const rl_yearly *moment, int64_t year) {
    int64_t new_year = rl_date_to_days((rl_date){year, 1, 1});
    if (moment->form == RL_YEARLY_ORDINAL)
        return new_year + moment->day;
    if (moment->form == RL_YEARLY_JULIAN)
        return new_year + moment->day - 1 + (moment->day >= 60 && rl_days_in_month(year, 2) == 29);

    int64_t first = rl_date_to_days((rl_date){year, moment->month, 1});
    int wait = (int)(((moment->day - WEEKDAY_OF_1970 - first) % 7 + 7) % 7);
    int day = wait + 7 * (moment->week - 1);
    /* Week 5 means the last. */
    return first + (day < rl_days_in_month(year, moment->month) ? day : day - 7);
}

int64_t rl_yearly_local_s(const rl_yearly *moment, int64_t year) {
    return day_in_year(moment, year) * RL_DAY_S + moment->clock_s;
}
