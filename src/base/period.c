/* Days, weeks, months and years, as a zone's clocks have them. */
#include "base/time.h"

#include "base/calendar.h"

#define DAY_US (RL_DAY_S * RL_SECOND_US)

enum { DAYS_FROM_MONDAY_TO_1970 = 3 };

bool rl_period_parse(rl_period *out, const char *name) {
    static const char *const names[] = {
        [RL_DAY] = "day", [RL_WEEK] = "week", [RL_MONTH] = "month", [RL_YEAR] = "year"};
    for (rl_period period = RL_DAY; period <= RL_YEAR; period++)
        if (rl_equal(name, names[period])) {
            *out = period;
            return true;
        }
    return false;
}

static int64_t period_of_day(rl_period period, int64_t days) {
    if (period == RL_DAY)
        return days;
    if (period == RL_WEEK)
        return rl_floor_divide(days + DAYS_FROM_MONDAY_TO_1970, 7);
    rl_date date = rl_date_from_days(days);
    return period == RL_YEAR ? date.year - 1970 : (date.year - 1970) * 12 + date.month - 1;
}

static int64_t first_day(rl_period period, int64_t index) {
    if (period == RL_DAY)
        return index;
    if (period == RL_WEEK)
        return index * 7 - DAYS_FROM_MONDAY_TO_1970;
    int64_t months = period == RL_YEAR ? index * 12 : index;
    int64_t years = rl_floor_divide(months, 12);
    return rl_date_to_days((rl_date){1970 + years, (int)(months - years * 12) + 1, 1});
}

static int64_t clamp(int64_t number, int64_t limit) {
    return number > limit ? limit : number < -limit ? -limit : number;
}

/* SQL can pass any number. Periods stop 250,000 years out, before microseconds overflow. */
enum { FARTHEST_DAY = 250000 * 365 };

int64_t rl_period_start(rl_period period, int64_t index, const rl_zone *zone) {
    int64_t day = clamp(first_day(period, clamp(index, FARTHEST_DAY)), FARTHEST_DAY);
    return rl_zone_from_local(zone, day * DAY_US);
}

int64_t rl_period_index(rl_period period, int64_t time_us, const rl_zone *zone) {
    time_us = clamp(time_us, (FARTHEST_DAY - 1000) * DAY_US);
    int64_t day = rl_floor_divide(rl_zone_to_local(zone, time_us), DAY_US);
    int64_t index = period_of_day(period, day);
    if (!zone)
        return index;
    /* Where the clocks changed across midnight, the date on the wall is not the period's. */
    while (time_us < rl_period_start(period, index, zone))
        index--;
    while (time_us >= rl_period_start(period, index + 1, zone))
        index++;
    return index;
}
