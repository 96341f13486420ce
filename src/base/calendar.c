#include "base/calendar.h"

int rl_days_in_month(int64_t year, int month) {
    static const int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* Years are counted from March here, which puts the leap day last. */
enum { DAYS_FROM_MARCH_0000_TO_1970 = 719468 };
static const int days_before[12] = {0, 31, 61, 92, 122, 153, 184, 214, 245, 275, 306, 337};

/* The shifts round down, and cost less than dividing. */
static inline int64_t first_of_march(int64_t year) {
    int64_t centuries = rl_floor_divide(year, 100);
    int64_t leap_days = (year >> 2) - centuries + (centuries >> 2);
    return 365 * year + leap_days - DAYS_FROM_MARCH_0000_TO_1970;
}

int64_t rl_date_to_days(rl_date date) {
    bool is_before_march = date.month < 3;
    return first_of_march(date.year - is_before_march) +
           days_before[date.month + (is_before_march ? 9 : -3)] + date.day - 1;
}

rl_date rl_date_from_days(int64_t days) {
    /* The mean length of a year gives an estimate that is never early and at most one late. */
    int64_t year =
        rl_floor_divide((days + DAYS_FROM_MARCH_0000_TO_1970 + 2) * RL_CYCLE_YEARS, RL_CYCLE_DAYS);
    if (first_of_march(year) > days)
        year--;
    int day = (int)(days - first_of_march(year));
    int month = 11;
    while (month > 0 && days_before[month] > day)
        month--;
    return (rl_date){year + (month >= 10), (month + 2) % 12 + 1, day - days_before[month] + 1};
}

bool rl_scan_offset(int *out_s, rl_scanner *s) {
    bool is_west = rl_scan_take(s, '-');
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!(is_west || rl_scan_take(s, '+')) || !rl_scan_fixed(&hours, s, 2))
        return false;
    if (!rl_scan_take(s, ':'))
        rl_scan_fixed(&minutes, s, 2);
    else if (!rl_scan_fixed(&minutes, s, 2) ||
             (rl_scan_take(s, ':') && !rl_scan_fixed(&seconds, s, 2)))
        return false;
    *out_s = (is_west ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
    return hours < 24 && minutes < 60 && seconds < 60;
}
