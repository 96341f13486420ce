/* Throttling, or a hot rack. Nodes differ in their clocks, and many run hot at full speed, so it
 * takes a slow clock on a hot node, or a very slow one, where there are clocks to go by. */
#include "why/check.h"

#include <math.h>

static const double least_margin_k = 5, hot_cpu_c = 90;
static const double hot_inlet_c = 32; /* the most that ASHRAE's class A1 allows */
static const double least_drop_if_hot = 0.03, least_drop = 0.15;
static const double on_cpu = 0.75; /* roughly; the rest of a job's time waits for memory */

static const char *const active_clock = "active=active_frequency:GHz";
static const char *const current_clock = "clock=current_frequency:GHz";

/* The first counts only while a CPU is awake, so is the better. */
static const char *clock_column(const rl_why_row *row) {
    return isnan(rl_number_at(row, "active")) ? "clock" : "active";
}

static double clock_of(const rl_why_row *row) {
    double ghz = rl_number_at(row, clock_column(row));
    return ghz > 0 ? ghz : NAN;
}

static double slowness(const rl_why_row *row) {
    return -clock_of(row);
}

static double inlet_of(const rl_why_row *row) {
    return rl_number_at(row, "inlet");
}

/* How far it is past either mark, in K. */
static double cpu_heat_of(const rl_why_row *row) {
    return fmax(least_margin_k - rl_number_at(row, "margin"), rl_number_at(row, "cpu") - hot_cpu_c);
}

static double heat_of(const rl_why_row *row) {
    return isnan(cpu_heat_of(row)) ? inlet_of(row) - hot_inlet_c : cpu_heat_of(row);
}

static double load_of(const rl_why_row *row) {
    return rl_number_at(row, "load");
}

/* What a node's clock should have been. */
typedef struct yardstick {
    const rl_why_row *row;
    const char *column, *words;
} yardstick;

static void prefer_higher(yardstick *best, const rl_why_row *row, const char *column,
                          const char *words) {
    double ghz = rl_number_at(row, column);
    if (ghz > 0 && !(ghz <= rl_number_at(best->row, best->column)))
        *best = (yardstick){row, column, words};
}

static void tell_heat(rl_why_verdict *out, const rl_why_row *row) {
    const char *node = rl_text_at(row, "node");
    if (rl_number_at(row, "margin") <= least_margin_k)
        rl_tell(out,
                "For a twentieth of the time or more, %s was within %s K of its temperature limit.",
                node, rl_quote(out, row, "margin"));
    else if (cpu_heat_of(row) >= 0)
        rl_tell(out,
                "For a twentieth of the time or more, the CPUs of %s were at %s degC or above.",
                node, rl_quote(out, row, "cpu"));
}

/* The place with the warmest air, by the nodes' sensors or else the cold aisle's. */
static const rl_why_row *ask_air(rl_subject *subject, rl_strings nodes) {
    rl_arena *arena = subject->asker.arena;
    const char *test = rl_format(arena, "node=%s", rl_hostlist_word(arena, nodes));
    rl_strings own = RL_STRINGS("inlet=p90(inlet_temperature):degC");
    rl_why_rows rows =
        rl_ask_of_job(subject, own, RL_STRINGS("--by", "rack", "--where", test))->rows;
    if (!rows.count)
        rows = rl_ask_of_job(subject, own, RL_STRINGS("--by", "node", "--where", test))->rows;
    if (!rows.count)
        rows = rl_ask_of_job(subject, RL_STRINGS("inlet=p90(temperature):degC"),
                             RL_STRINGS("--by", "rack", "--where", test, "--where", "aisle=cold"))
                   ->rows;
    return rl_highest_row(arena, rows, inlet_of);
}

static void tell_air(rl_why_verdict *out, const rl_why_row *air) {
    const char *rack = rl_text_at(air, "rack");
    rl_tell(out, "The air entering %s%s reached %s degC%s.", rack ? "rack " : "",
            rack ? rack : rl_text_at(air, "node"), rl_quote(out, air, "inlet"),
            inlet_of(air) >= hot_inlet_c ? "" : ", which is not too warm");
}

static void weigh_heat_alone(rl_why_verdict *out, rl_subject *subject, const rl_why_table *table) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_row *hottest = rl_highest_row(arena, table->rows, heat_of);
    const rl_why_row *air = ask_air(subject, out->nodes.count ? out->nodes : subject->nodes);
    if (!hottest && !air)
        rl_lack(out, table, RL_STRINGS("active", "clock", "margin", "cpu", "inlet"),
                "active_frequency, current_frequency, thermal_margin, cpu_temperature or "
                "inlet_temperature");
    if (!out->nodes.count && !(inlet_of(air) >= hot_inlet_c)) {
        out->note = out->lack ? NULL : "by temperatures alone, since there are no clocks";
        return;
    }
    if (out->nodes.count)
        tell_heat(out, hottest);
    if (air)
        tell_air(out, air);
    rl_tell(out, "There are no clocks to show whether that slowed it.");
    out->title = inlet_of(air) >= hot_inlet_c ? "A hot rack" : "Hot CPUs";
    out->cost = out->nodes.count ? 0.05 : 0.02;
}

/* A governor slows an idle CPU, which is no harm. */
static bool was_busy(rl_subject *subject, const rl_why_row *row) {
    if (rl_equal(clock_column(row), "active"))
        return true;
    rl_arena *arena = subject->asker.arena;
    rl_why_rows loads =
        rl_ask_of_job(subject, RL_STRINGS("load=load_average"), RL_STRINGS("--by", "node"))->rows;
    rl_why_rows own = rl_rows_with(arena, loads, "node", rl_text_at(row, "node"));
    double most = load_of(rl_highest_row(arena, loads, load_of));
    return own.count && load_of(own.items[0]) >= fmax(1, 0.9 * most);
}

static double drop_of(const rl_why_row *row, yardstick usual) {
    return 1 - clock_of(row) / rl_number_at(usual.row, usual.column);
}

/* The highest that there is reason to ask for. */
static yardstick find_yardstick(rl_subject *subject, const rl_why_row *slow) {
    rl_arena *arena = subject->asker.arena;
    bool is_hot = heat_of(slow) >= 0;
    const char *column = clock_column(slow);
    rl_why_rows cool = {0};
    RL_EACH (row, slow->table->rows)
        if (*row != slow && !(heat_of(*row) >= 0))
            RL_PUSH(arena, &cool, *row);
    yardstick usual = {0};
    prefer_higher(&usual, rl_median_row(arena, cool, clock_of), column, "on its other nodes");
    prefer_higher(&usual, slow, "base", "as its base frequency");
    if (is_hot || subject->slowdown > least_drop) {
        const char *value = rl_equal(column, "active") ? active_clock : current_clock;
        const rl_why_table *earlier =
            rl_ask_of_earlier(subject, RL_STRINGS(value), RL_STRINGS("--by", "job,node"));
        prefer_higher(&usual, rl_median_row(arena, earlier->rows, clock_of), column,
                      "in earlier runs");
    }
    if (is_hot && !(drop_of(slow, usual) >= least_drop_if_hot)) {
        const char *test = rl_format(arena, "node=%s", rl_text_at(slow, "node"));
        const rl_why_table *best =
            rl_ask_of_job(subject, RL_STRINGS("best=p90(current_frequency):GHz"),
                          RL_STRINGS("--by", "node", "--where", test));
        RL_EACH (row, best->rows)
            prefer_higher(&usual, *row, "best", "at its best");
    }
    return usual;
}

static void tell_clock(rl_why_verdict *out, const rl_why_row *slow, yardstick usual) {
    rl_cite(out, slow, clock_column(slow));
    rl_tell(out, "%s ran at %s GHz on average, against %s GHz %s.", rl_text_at(slow, "node"),
            rl_quote(out, slow, clock_column(slow)), rl_quote(out, usual.row, usual.column),
            usual.words);
    out->title = "Throttling";
    out->cost = on_cpu * drop_of(slow, usual);
}

static void weigh_cool_node(rl_why_verdict *out, rl_subject *subject, const rl_why_row *slow) {
    yardstick usual = find_yardstick(subject, slow);
    if (drop_of(slow, usual) >= least_drop && was_busy(subject, slow)) {
        tell_clock(out, slow, usual);
        rl_tell(out, "Nothing shows it to have been hot, so look for a power cap.");
        RL_PUSH(subject->asker.arena, &out->nodes, rl_text_at(slow, "node"));
    }
}

static void weigh_hot_node(rl_why_verdict *out, rl_subject *subject, const rl_why_row *slow) {
    rl_arena *arena = subject->asker.arena;
    yardstick usual = find_yardstick(subject, slow);
    if (!usual.row) {
        weigh_heat_alone(out, subject, slow->table);
        return;
    }
    if (drop_of(slow, usual) < least_drop_if_hot) {
        out->note = rl_format(arena, "%s ran hot, but kept up its clock", rl_text_at(slow, "node"));
        return;
    }
    tell_clock(out, slow, usual);
    tell_heat(out, slow);
    if (out->nodes.count > 1)
        rl_tell(out, "The hot nodes were %s.", rl_hostlist_word(arena, out->nodes));
    const rl_why_row *air = ask_air(subject, out->nodes);
    if (air)
        tell_air(out, air);
    if (inlet_of(air) >= hot_inlet_c)
        out->title = "Throttling in a hot rack";
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_table *table =
        rl_ask_of_job(subject,
                      RL_STRINGS(active_clock, current_clock, "base=base_frequency:GHz",
                                 "margin=p5(thermal_margin):K", "cpu=p95(cpu_temperature):degC",
                                 "inlet=p90(inlet_temperature):degC"),
                      RL_STRINGS("--by", "node"));
    rl_why_rows hot = {0};
    RL_EACH (row, table->rows) {
        if (heat_of(*row) >= 0) {
            RL_PUSH(arena, &hot, *row);
            RL_PUSH(arena, &out->nodes, rl_text_at(*row, "node"));
        }
    }
    const rl_why_row *slow = rl_highest_row(arena, hot.count ? hot : table->rows, slowness);
    if (!slow)
        weigh_heat_alone(out, subject, table);
    else if (hot.count)
        weigh_hot_node(out, subject, slow);
    else
        weigh_cool_node(out, subject, slow);
}

const rl_why_check rl_check_throttling = {"throttling", "Throttling or a hot rack", .make = make};
