/* The POSIX TZ string that ends a TZif file and says how the clocks change in later years, such
 * as CST6CDT,M3.2.0,M11.1.0. RFC 8536, section 3.3. */
#ifndef RL_BASE_ZONE_RULE_H
#define RL_BASE_ZONE_RULE_H

#include "base/text.h"

#include <stdint.h>

/* A yearly moment: a weekday of a month (Mm.w.d), or a day of the year counted from 1 without
 * leap days (Jn) or from 0 with them (n). */
typedef struct rl_yearly {
    enum { RL_YEARLY_WEEKDAY, RL_YEARLY_JULIAN, RL_YEARLY_ORDINAL } form;
    int month, week, day;
    int clock_s;
} rl_yearly;

typedef struct rl_zone_rule {
    bool has_summer;
    int standard_s, summer_s; /* east of UTC */
    rl_yearly summer_start, summer_end;
} rl_zone_rule;

bool rl_zone_rule_parse(rl_zone_rule *out, rl_slice text);
/* The wall-clock reading at `moment` in `year`, in seconds since 1970. */
int64_t rl_yearly_local_s(const rl_yearly *moment, int64_t year);

#endif
