/* Throttling, or a hot rack. Nodes differ in their clocks, and many run hot at full speed, so it
 * takes a slow clock on a hot node, or a very slow one, where there are clocks to go by. */
#include "why/check.h"

#include <math.h>

static const double least_margin_k = 3, hot_cpu_c = 90;
static const double hot_inlet_c = 32; /* the most that ASHRAE's class A1 allows */
static const double least_drop_if_hot = 0.03, least_drop = 0.15;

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

static void tell_heat(rl_verdict *out, const rl_why_row *row) {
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
    rl_strings own = RL_WORDS("inlet=p90(inlet_temperature):degC");
    rl_why_rows rows = rl_ask_of_job(subject, own, RL_WORDS("--by", "rack", "--where", test))->rows;
    if (!rows.count)
        rows = rl_ask_of_job(subject, own, RL_WORDS("--by", "node", "--where", test))->rows;
    if (!rows.count)
        rows = rl_ask_of_job(subject, RL_WORDS("inlet=p90(temperature):degC"),
                             RL_WORDS("--by", "rack", "--where", test, "--where", "aisle=cold"))
                   ->rows;
    return rl_highest_row(arena, rows, inlet_of);
}

static void tell_air(rl_verdict *out, const rl_why_row *air) {
    const char *rack = rl_text_at(air, "rack");
    rl_tell(out, "The air entering %s%s reached %s degC%s.", rack ? "rack " : "",
            rack ? rack : rl_text_at(air, "node"), rl_quote(out, air, "inlet"),
            inlet_of(air) >= hot_inlet_c ? "" : ", so the room is not the cause");
}

static void weigh_heat_alone(rl_verdict *out, rl_subject *subject, const rl_why_table *table) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_row *hottest = rl_highest_row(arena, table->rows, heat_of);
    const rl_why_row *air = ask_air(subject, out->nodes.count ? out->nodes : subject->nodes);
    if (!hottest && !air)
        rl_lack(out, table, RL_WORDS("active", "clock", "margin", "cpu", "inlet"),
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
        rl_ask_of_job(subject, RL_WORDS("load=load_average"), RL_WORDS("--by", "node"))->rows;
    rl_why_rows own = rl_rows_with(arena, loads, "node", rl_text_at(row, "node"));
    double most = load_of(rl_highest_row(arena, loads, load_of));
    return own.count && load_of(own.items[0]) >= fmax(1, 0.9 * most);
}

static void weigh_clocks(rl_verdict *out, rl_subject *subject, rl_why_rows rows, rl_why_rows hot) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_row *slowest = rl_highest_row(arena, hot, slowness);
    bool is_hot = slowest != NULL;
    slowest = is_hot ? slowest : rl_highest_row(arena, rows, slowness);
    const char *node = rl_text_at(slowest, "node");
    const char *column = clock_column(slowest);

    rl_why_rows others = {0};
    RL_EACH (row, rows)
        if (*row != slowest && !(heat_of(*row) >= 0))
            RL_PUSH(arena, &others, *row);
    yardstick usual = {0};
    prefer_higher(&usual, rl_median_row(arena, others, clock_of), column, "on its other nodes");
    if (is_hot)
        prefer_higher(&usual, slowest, "base", "as its base frequency");
    if (is_hot || subject->slowdown > least_drop) {
        rl_strings values = RL_WORDS(rl_equal(column, "active") ? "active=active_frequency:GHz"
                                                                : "clock=current_frequency:GHz");
        rl_why_rows earlier =
            rl_ask_of_earlier(subject, values, RL_WORDS("--by", "job,node"))->rows;
        prefer_higher(&usual, rl_median_row(arena, earlier, clock_of), column, "in earlier runs");
    }
    double drop = 1 - clock_of(slowest) / rl_number_at(usual.row, usual.column);
    if (is_hot && !(drop >= least_drop_if_hot)) {
        const char *test = rl_format(arena, "node=%s", node);
        rl_why_rows best = rl_ask_of_job(subject, RL_WORDS("best=p90(current_frequency):GHz"),
                                         RL_WORDS("--by", "node", "--where", test))
                               ->rows;
        prefer_higher(&usual, best.count ? best.items[0] : NULL, "best", "at its best");
        drop = 1 - clock_of(slowest) / rl_number_at(usual.row, usual.column);
    }
    if (is_hot && !usual.row) {
        weigh_heat_alone(out, subject, slowest->table);
        return;
    }
    if (!(drop >= (is_hot ? least_drop_if_hot : least_drop)) ||
        (!is_hot && !was_busy(subject, slowest))) {
        out->note = is_hot ? rl_format(arena, "%s ran hot, but kept up its clock", node) : NULL;
        out->nodes = (rl_strings){0};
        return;
    }

    rl_cite(out, slowest, column);
    rl_tell(out, "%s ran at %s GHz on average, against %s GHz %s.", node,
            rl_quote(out, slowest, column), rl_quote(out, usual.row, usual.column), usual.words);
    out->title = "Throttling";
    out->cost = 0.75 * drop; /* waits for memory are no longer */
    if (!is_hot) {
        rl_tell(out, "Nothing shows it to have been hot, so look for a power cap.");
        RL_PUSH(arena, &out->nodes, node);
        return;
    }
    tell_heat(out, slowest);
    if (out->nodes.count > 1)
        rl_tell(out, "The hot nodes were %s.", rl_hostlist_word(arena, out->nodes));
    const rl_why_row *air = ask_air(subject, out->nodes);
    if (air)
        tell_air(out, air);
    if (inlet_of(air) >= hot_inlet_c)
        out->title = "Throttling in a hot rack";
}

static void make(rl_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_table *table = rl_ask_of_job(
        subject,
        RL_WORDS("active=active_frequency:GHz", "clock=current_frequency:GHz",
                 "base=base_frequency:GHz", "margin=p5(thermal_margin):K",
                 "cpu=p95(cpu_temperature):degC", "inlet=p90(inlet_temperature):degC"),
        RL_WORDS("--by", "node"));
    rl_why_rows hot = {0};
    RL_EACH (row, table->rows) {
        if (heat_of(*row) >= 0) {
            RL_PUSH(arena, &hot, *row);
            RL_PUSH(arena, &out->nodes, rl_text_at(*row, "node"));
        }
    }
    if (rl_highest_row(arena, hot.count ? hot : table->rows, clock_of))
        weigh_clocks(out, subject, table->rows, hot);
    else
        weigh_heat_alone(out, subject, table);
}

const rl_why_check rl_check_throttling = {"throttling", "Throttling or a hot rack", .make = make};
