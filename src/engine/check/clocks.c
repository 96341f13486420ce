/* Finding how far a dataset's clock is from a job log's.
 *
 * A node's gauges jump when a job starts or ends on it. So for each shift, this takes the mean jump
 * in the quarter-hours that hold such an edge. If the clocks agree, no shift stands out but zero.
 */
#include "engine/check/patient.h"

#include "base/sort.h"
#include "plan/review.h"

#include <math.h>
#include <stdlib.h>

#define SLOT_US (15 * 60 * RL_SECOND_US) /* every time zone is a multiple of it */

enum {
    FARTHEST = 26 * 4, /* slots either way: the widest that two zones differ */
    SHIFTS = 2 * FARTHEST + 1,
    SLOTS = 7 * 24 * 4, /* of the samples, from their end */
    MOST_HOSTS = 256,
    MOST_GAUGES = 4,
    FEWEST_EDGES = 30,
    FEWEST_MOMENTS = 12, /* since one job has an edge on each of its nodes */
};

/* The best shift must stand this many deviations above the typical one, and this far above zero's.
 */
static const double least_deviations = 6, least_gain = 1.25;

typedef struct evidence {
    rl_index hosts;
    int64_t first_slot;
    float (*jumps)[SLOTS]; /* by host; NAN where there are no samples */
    double sums[SHIFTS];
    int counts[SHIFTS], moments[SHIFTS];
    int64_t last_slots[SHIFTS]; /* edges come in order of time */
} evidence;

static const char *slot_of(rl_plan_stage *stage, const char *time) {
    return rl_say(stage, RL_SQL_FLOOR_DIVIDE, time, rl_integer(stage, SLOT_US));
}

/* Rows of host, slot and jump, with each gauge's jumps measured in its own mean one. */
static const char *jumps_query(rl_patient *samples, int64_t first_slot) {
    rl_plan_stage *stage = &samples->session.stage;
    rl_strings parts = {0};
    RL_EACH (column, samples->dataset->columns) {
        if (column->dimension->kind != RL_KIND_GAUGE || parts.count == MOST_GAUGES)
            continue;
        const char *levels =
            rl_patient_hosts(samples, rl_sql(stage, ", _time, _%td AS _level",
                                             column - samples->dataset->columns.items + 1));
        RL_PUSH(
            stage->arena, &parts,
            rl_sql(stage,
                   "SELECT _host, _time, _jump / nullif(avg(_jump) OVER (), 0) AS _jump FROM (\n"
                   "SELECT _host, _time, abs(avg(_level) - lag(avg(_level)) OVER (PARTITION BY "
                   "_host ORDER BY _time)) AS _jump\n"
                   "FROM (%s) SEMI JOIN chosen USING (_host) WHERE _level IS NOT NULL AND _time >= "
                   "%s GROUP BY _host, _time)",
                   levels, rl_integer(stage, first_slot * SLOT_US)));
    }
    if (!parts.count)
        return NULL;
    return rl_sql(stage,
                  "WITH chosen AS (SELECT DISTINCT _host FROM (%s) WHERE _host IS NOT NULL ORDER "
                  "BY md5(_host) LIMIT %d)\n"
                  "SELECT _host, %s AS _slot, max(_jump) FROM (%s) WHERE isfinite(_jump) GROUP BY "
                  "_host, _slot",
                  rl_patient_hosts(samples, ""), MOST_HOSTS, slot_of(stage, "_time"),
                  rl_union_all(stage, parts));
}

static void gather_jumps(evidence *e, rl_patient *samples) {
    rl_arena *arena = samples->session.stage.arena;
    const char *query = jumps_query(samples, e->first_slot);
    rl_strings cells = query ? rl_session_ask(&samples->session, query) : (rl_strings){0};
    e->jumps = rl_arena_alloc(arena, MOST_HOSTS, sizeof *e->jumps);
    for (size_t i = 0; i < (size_t)MOST_HOSTS * SLOTS; i++)
        e->jumps[i / SLOTS][i % SLOTS] = NAN;
    for (size_t i = 0; i + 2 < cells.count; i += 3) {
        size_t host = rl_index_add(&e->hosts, arena, rl_slice_of(cells.items[i]));
        int64_t slot = (int64_t)rl_number_in(cells.items[i + 1]) - e->first_slot;
        if (host < MOST_HOSTS && slot >= 0 && slot < SLOTS)
            e->jumps[host][slot] = (float)rl_number_in(cells.items[i + 2]);
    }
}

static void weigh_edges(evidence *e, rl_patient *log) {
    rl_plan_stage *stage = &log->session.stage;
    rl_strings hosts = {0};
    RL_EACH (host, e->hosts.names)
        RL_PUSH(stage->arena, &hosts, rl_string(stage, host->data));
    rl_strings cells = rl_session_ask(
        &log->session,
        rl_sql(stage,
               "SELECT DISTINCT _host, %s - %s AS _slot FROM (%s UNION ALL %s)\nWHERE _host "
               "IN (%s) AND _slot BETWEEN %d AND %d ORDER BY 2",
               slot_of(stage, "_edge"), rl_integer(stage, e->first_slot),
               rl_patient_hosts(log, ", _start AS _edge"), rl_patient_hosts(log, ", _end"),
               rl_join(stage->arena, hosts, ", "), -FARTHEST, SLOTS + FARTHEST));
    for (size_t i = 0; i + 1 < cells.count; i += 2) {
        size_t host = rl_index_find(&e->hosts, rl_slice_of(cells.items[i]));
        int edge = (int)rl_number_in(cells.items[i + 1]);
        for (int shift = 0; host < e->hosts.names.count && shift < SHIFTS; shift++) {
            int slot = edge - (shift - FARTHEST);
            if (slot >= 0 && slot < SLOTS && !isnan(e->jumps[host][slot])) {
                e->sums[shift] += e->jumps[host][slot];
                e->moments[shift] += !e->counts[shift]++ || e->last_slots[shift] != slot;
                e->last_slots[shift] = slot;
            }
        }
    }
}

static double median(double *numbers, size_t count) {
    rl_sort_numbers(numbers, count);
    return numbers[count / 2];
}

static double mean_at(const evidence *e, int shift) {
    return e->counts[shift] ? e->sums[shift] / e->counts[shift] : 0;
}

/* In slots, or 0 if none stands out. One slot off may be only a slow sensor. */
static int telling_shift(const evidence *e) {
    double means[SHIFTS];
    size_t count = 0;
    int best = FARTHEST;
    double highest = 0;
    for (int shift = 0; shift < SHIFTS; shift++) {
        if (e->counts[shift] < FEWEST_EDGES || e->moments[shift] < FEWEST_MOMENTS)
            continue;
        double mean = means[count++] = mean_at(e, shift);
        if (mean > highest) {
            best = shift;
            highest = mean;
        }
    }
    if (count < 2 || abs(best - FARTHEST) < 2)
        return 0;
    double typical = median(means, count);
    for (size_t i = 0; i < count; i++)
        means[i] = fabs(means[i] - typical);
    double deviation = 1.4826 * median(means, count);
    if (highest <= typical + least_deviations * deviation ||
        highest <= least_gain * fmax(mean_at(e, FARTHEST), typical))
        return 0;
    /* Gauges lag, and most zones are a whole number of half-hours. */
    bool is_late = best % 2 && 3 * (mean_at(e, best + 1) - typical) > highest - typical;
    return best + is_late - FARTHEST;
}

void rl_compare_clocks(rl_patient *samples, rl_patient *log) {
    const rl_checkup *own = samples->checkup;
    if (!own->has_times || !log->checkup->has_times || own->interval_us > SLOT_US)
        return;
    int64_t last_us = own->last_us < log->checkup->last_us + FARTHEST * SLOT_US
                          ? own->last_us
                          : log->checkup->last_us + FARTHEST * SLOT_US;
    evidence e = {.first_slot = last_us / SLOT_US - SLOTS + 1};
    gather_jumps(&e, samples);
    if (e.hosts.names.count)
        weigh_edges(&e, log);
    int64_t shift_us = telling_shift(&e) * SLOT_US;
    int64_t offset_us = samples->dataset->clock_offset_us + shift_us;
    char shift[RL_TIME_TEXT_SIZE];
    char offset[RL_TIME_TEXT_SIZE];
    if (shift_us)
        rl_patient_warn(
            samples,
            "its values change %s %s the jobs of %s start and end; unless a timezone is wrong, "
            "add to %s:  clock_offset: %c%s",
            rl_duration_format(shift, llabs(shift_us)), shift_us < 0 ? "after" : "before",
            log->dataset->name, samples->dataset->name, offset_us < 0 ? '-' : '+',
            rl_duration_format(offset, llabs(offset_us)));
}
