/* Times and durations, as microseconds since 1970 UTC, in the years 1 to 9999. */
#ifndef RL_BASE_TIME_H
#define RL_BASE_TIME_H

#include "base/text.h"
#include "base/zone.h"

#define RL_SECOND_US INT64_C(1000000)

enum { RL_TIME_TEXT_SIZE = 40 };

/* An epoch number's unit. RL_EPOCH_BY_SIZE reads under 1e11 as seconds, under 1e14 as
 * milliseconds, under 1e17 as microseconds, and the rest as nanoseconds. */
typedef enum rl_epoch_unit {
    RL_EPOCH_BY_SIZE,
    RL_EPOCH_S,
    RL_EPOCH_MS,
    RL_EPOCH_US,
    RL_EPOCH_NS,
} rl_epoch_unit;

/* "s", "ms", "us" or "ns", or the same spelled out ("seconds", "millisecond"). */
bool rl_epoch_unit_parse(rl_epoch_unit *out, const char *name);

/* ISO 8601 or an epoch number, which may have a fraction; blanks around are ignored. The ISO forms
 * are a date, or a date and a time joined by T or a space, with optional seconds, fraction and
 * offset. `zone` applies when there is no offset. Digits past the microsecond are dropped. */
bool rl_time_parse(int64_t *out, rl_slice text, const rl_zone *zone, rl_epoch_unit unit);
/* The same, and sets `*local_us` too if the time had no offset, even if it is out of range. */
bool rl_time_parse_local(int64_t *out, int64_t *local_us, rl_slice text, const rl_zone *zone,
                         rl_epoch_unit unit);
/* What rl_time_parse gives for the text of `number`. With RL_EPOCH_BY_SIZE, both refuse a number
 * that is more likely a date without separators, such as 20240301 or 20240301120000. */
bool rl_time_from_epoch(int64_t *out, int64_t number, rl_epoch_unit unit);
/* The same for many, quickly, if all are of one unit and of our era. Else false, and `out` holds
 * nothing of use. */
bool rl_times_from_usual_epochs(int64_t *out, const int64_t *numbers, size_t count,
                                rl_epoch_unit unit);
/* As rl_time_from_epoch for a binary number, which is rounded to the nearest microsecond. */
bool rl_time_from_real(int64_t *out, double number, rl_epoch_unit unit);
/* Whether a time is in the years 1 to 9999. */
bool rl_time_in_range(int64_t time_us);
bool rl_times_in_range(const int64_t *times_us, size_t count);
/* The two edges of `[start,end]`, without blanks or quotes. The closing bracket may be ')'. */
bool rl_span_split(rl_slice out[2], rl_slice text);
/* 2024-03-01T12:00:00Z, with a fraction only if there is one, and with the offset in place of Z
 * in another zone. Returns `out`. */
char *rl_time_format(char out[RL_TIME_TEXT_SIZE], int64_t time_us, const rl_zone *zone);
int64_t rl_time_now(void);
/* For deadlines, which a change of the wall clock must not move. It is CLOCK_MONOTONIC. */
int64_t rl_steady_us(void);

static inline double rl_steady_s(void) {
    return (double)rl_steady_us() / RL_SECOND_US;
}

/* One or more of NUMBER UNIT, as in 90s, 1.5h, "5 min" or 1h30m; a bare number is seconds. The
 * units are us, ms, s, m or min, h, d and w, or the same spelled out. Never negative, and at most
 * 1,000 years. */
bool rl_duration_parse(int64_t *out_us, const char *text);
/* A duration, with a sign if it likes. */
bool rl_offset_parse(int64_t *out_us, const char *text);
/* Short, and read back exactly by rl_duration_parse: 5m, 1h30m, 2.5s. Returns `out`. */
char *rl_duration_format(char out[RL_TIME_TEXT_SIZE], int64_t duration_us);

typedef enum rl_period { RL_DAY, RL_WEEK, RL_MONTH, RL_YEAR } rl_period;

/* "day", "week", "month" or "year". */
bool rl_period_parse(rl_period *out, const char *name);
/* Calendar periods are numbered consecutively, and tile time: for every t,
 * start(index(t)) <= t < start(index(t) + 1). Weeks begin on Monday. */
int64_t rl_period_index(rl_period period, int64_t time_us, const rl_zone *zone);
int64_t rl_period_start(rl_period period, int64_t index, const rl_zone *zone);

#endif
