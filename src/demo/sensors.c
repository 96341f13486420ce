/* Gauges, as imperfect sensors report them: late, noisy, rounded and sometimes not at all. */
#include "demo/clock.h"
#include "demo/physics.h"
#include "demo/writers.h"

#include <inttypes.h>

enum { RACK_STEP = 2 * RL_SIM_MINUTE, HOT_AISLE_DELAY = 7, BMC_STEP = 5 * RL_SIM_MINUTE };

/* The share of the way to its steady temperature that a rack's exhaust goes in one step. */
static const double settling = 0.4;

typedef struct outage {
    int start, end;
} outage;

/* Most loggers have none. */
static outage draw_outage(rl_random *random, int one_in) {
    if (!rl_random_one_in(random, one_in))
        return (outage){0, 0};
    int start = rl_random_between(random, 0, RL_SIM_DAY);
    return (outage){start, start + rl_random_between(random, 20, 50) * RL_SIM_MINUTE};
}

static bool is_down(outage down, int time) {
    return down.start <= time && time < down.end;
}

/* Tenths are printed as whole numbers, which no locale spells differently. */
static void write_temperature(rl_sim_file *file, int time, int rack, int height, const char *aisle,
                              double celsius) {
    static const char *const heights[RL_SIM_HEIGHTS] = {"bottom", "middle", "top"};
    fprintf(file->stream, "%" PRId64 ",r%d,%s,%s,", rl_sim_epoch_s(time), rack + 1, heights[height],
            aisle);
    int tenths = (int)(10 * (32 + 1.8 * (celsius + rl_random_noise(&file->random, 0.15))));
    if (rl_random_one_in(&file->random, 500))
        fputs("N/A\n", file->stream);
    else
        fprintf(file->stream, "%d.%d\n", tenths / 10, tenths % 10);
}

static void write_rack(rl_sim_file *file, int rack) {
    outage down = draw_outage(&file->random, 3);
    double heat_k[RL_SIM_HEIGHTS];
    for (int height = 0; height < RL_SIM_HEIGHTS; height++)
        heat_k[height] = rl_sim_steady_heat_k(file->centre, rack, height, 0);

    int phase = rl_random_between(&file->random, 0, RACK_STEP - 1);
    for (int time = phase; time < RL_SIM_DAY; time += RACK_STEP) {
        for (int height = 0; height < RL_SIM_HEIGHTS; height++) {
            double steady_k = rl_sim_steady_heat_k(file->centre, rack, height, time);
            heat_k[height] += settling * (steady_k - heat_k[height]);
            if (is_down(down, time))
                continue;
            double cold_c = rl_sim_cold_aisle_c(
                file->centre, rack * RL_SIM_NODES_PER_RACK + height * RL_SIM_NODES_PER_HEIGHT,
                time);
            write_temperature(file, time, rack, height, "cold", cold_c);
            write_temperature(file, time + HOT_AISLE_DELAY, rack, height, "hot",
                              cold_c + heat_k[height]);
        }
    }
}

void rl_sim_write_rack_sensors(rl_sim_file *file) {
    fputs("epoch,rack,position,aisle,temp_f\n", file->stream);
    for (int rack = 0; rack < RL_SIM_RACKS; rack++)
        write_rack(file, rack);
}

static void write_bmc_reading(rl_sim_file *file, int node, int time) {
    const rl_sim_state *state = rl_sim_state_at(file->centre, node, time);
    int64_t epoch_ms = 1000 * rl_sim_epoch_s(time) + rl_random_between(&file->random, 0, 999);
    double power_w = state->power_w * (1 + rl_random_noise(&file->random, 0.02));
    fprintf(file->stream, "%" PRId64 "," RL_SIM_NODE ",%.0f", epoch_ms, node + 1, power_w);
    for (int socket = 0; socket < RL_SIM_SOCKETS; socket++) {
        double margin_k = state->margin_k + rl_random_noise(&file->random, 0.7);
        fprintf(file->stream, ",%.0f", margin_k > 0 ? margin_k : 0);
    }
    fputc('\n', file->stream);
}

void rl_sim_write_bmc(rl_sim_file *file) {
    fputs("timestamp_ms,host,PSU Input Power,P1 Therm Margin,P2 Therm Margin\n", file->stream);
    for (int node = 0; node < RL_SIM_NODES; node++) {
        outage down = draw_outage(&file->random, 20);
        int phase = rl_random_between(&file->random, 0, BMC_STEP - 1);
        for (int time = phase; time < RL_SIM_DAY; time += BMC_STEP)
            if (!is_down(down, time))
                write_bmc_reading(file, node, time);
    }
}
