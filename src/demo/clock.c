#include "demo/clock.h"

#include <time.h>

enum { MIDNIGHT_EPOCH_S = 1718082000, ZONE_OFFSET_S = -5 * 3600 };

int64_t rl_sim_epoch_s(int time) {
    return (int64_t)MIDNIGHT_EPOCH_S + time;
}

static struct tm fields_of(int time) {
    time_t seconds = (time_t)rl_sim_epoch_s(time);
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    return fields;
}

rl_sim_stamp rl_sim_utc(int time) {
    struct tm fields = fields_of(time);
    rl_sim_stamp stamp;
    strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return stamp;
}

rl_sim_stamp rl_sim_local(int time) {
    struct tm fields = fields_of(time + ZONE_OFFSET_S);
    rl_sim_stamp stamp;
    strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", &fields);
    return stamp;
}
