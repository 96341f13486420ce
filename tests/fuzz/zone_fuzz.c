/* A time zone file, as $TZDIR may supply. */
#include "base/time.h"
#include "fuzz/fuzzing.h"

#include <limits.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char folder[PATH_MAX];
    require(getcwd(folder, sizeof folder) && setenv("TZDIR", folder, 1) == 0);
    rl_arena arena = {0};
    const rl_zone *zone = NULL;
    if (rl_zone_load(&zone, &arena, put_file("Zone", slice_of(data, size)), NULL) == RL_OK)
        for (int64_t time_us = -RL_SECOND_US; time_us < 8000000000 * RL_SECOND_US;
             time_us += 999999999 * RL_SECOND_US) {
            rl_zone_doubt(zone, rl_zone_to_local(zone, time_us));
            require(rl_period_start(RL_MONTH, rl_period_index(RL_MONTH, time_us, zone), zone) <=
                    time_us);
        }
    rl_arena_release(&arena);
    return 0;
}
