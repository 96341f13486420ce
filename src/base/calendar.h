/* The Gregorian calendar, extended both ways. Days are counted from 1970-01-01. */
#ifndef RL_BASE_CALENDAR_H
#define RL_BASE_CALENDAR_H

#include "base/scanner.h"

#include <stdint.h>

/* Dates and weekdays repeat every 400 years. */
enum { RL_DAY_S = 86400, RL_CYCLE_YEARS = 400, RL_CYCLE_DAYS = 146097 };

typedef struct rl_date {
    int64_t year;
    int month, day; /* from 1 */
} rl_date;

/* Rounds down. `divisor` is positive. */
static inline int64_t rl_floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

int rl_days_in_month(int64_t year, int month);
int64_t rl_date_to_days(rl_date date);
rl_date rl_date_from_days(int64_t days);
/* Reads an offset from UTC: a sign, then hh, hhmm, hh:mm or hh:mm:ss. */
bool rl_scan_offset(int *out_s, rl_scanner *s);

#endif
