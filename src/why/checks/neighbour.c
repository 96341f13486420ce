/* A neighbour on a shared node. Sharing is harmless until more threads want to run than the node
 * has CPUs, and even then if the job still got the cores that it asked for. */
#include "why/check.h"

#include "base/time.h"

#include <math.h>

static const double well_served = 0.97; /* of its own cores */
static const double greedy = 1.1;       /* times the neighbour's */
static const double least_cost = 0.02;
/* Without CPU times, the load alone must be this many times what the node can run. */
static const double plain_overload = 1.25;

static double appetite(const rl_why_row *row) {
    return rl_number_at(row, "used") / rl_number_at(row, "held");
}

static double cpus_of(const rl_why_row *row) {
    return rl_number_at(row, "cpus");
}

/* A row with the node's CPUs. Failing all else, the most that jobs have lately held on a node. */
static const rl_why_row *ask_cpus(rl_subject *subject, const char *node) {
    rl_arena *arena = subject->asker.arena;
    rl_strings options = RL_WORDS("--by", "node", "--where", rl_format(arena, "node=%s", node));
    const rl_why_row *counted = rl_highest_row(
        arena, rl_ask_during(subject, subject->window, RL_WORDS("cpus=count(cpu)"), options)->rows,
        cpus_of);
    if (cpus_of(counted) > 0)
        return counted;
    rl_why_range day = {subject->window.to_us - 86400 * RL_SECOND_US, subject->window.to_us};
    return rl_highest_row(arena,
                          rl_ask_during(subject, day, RL_WORDS("cpus=cores"),
                                        RL_WORDS("--by", "node,time", "--every", "1h", "--sort",
                                                 "-cpus", "--limit", "1"))
                              ->rows,
                          cpus_of);
}

/* Where the load is known, what the neighbour's stay would cost if each thread got as much. */
static double cost_of(const rl_subject *subject, const rl_why_row *row, double cpus) {
    double load = rl_number_at(row, "load");
    bool is_to_blame =
        isnan(appetite(row)) ? load >= plain_overload * cpus : appetite(row) >= greedy;
    double stay = 60 * rl_number_at(row, "minutes") / rl_range_seconds(subject->window);
    return is_to_blame && load > cpus ? fmin(1, stay) * (1 - cpus / load) : 0;
}

static void tell(rl_verdict *out, const rl_why_row *other, const rl_why_row *size) {
    rl_arena *arena = out->evidence.arena;
    const char *node = rl_text_at(other, "node");
    rl_cite(out, other, "load");
    rl_text_add(&out->evidence,
                "For %s min it shared %s with %s, and the load was then %s on %s CPUs.",
                rl_quote(out, other, "minutes"), node, rl_job_words(arena, other),
                rl_quote(out, other, "load"), rl_quote(out, size, "cpus"));
    if (isnan(appetite(other)))
        rl_text_add(&out->evidence, " There are no CPU times to show whose threads those were.");
    else
        rl_text_add(&out->evidence, " That job used %s core hours there, having asked for %s.",
                    rl_quote(out, other, "used"), rl_quote(out, other, "held"));
    RL_PUSH(arena, &out->nodes, node);
}

static double load_of(const rl_why_row *row) {
    return rl_number_at(row, "load");
}

static void weigh(rl_verdict *out, rl_subject *subject, rl_why_rows rows) {
    rl_arena *arena = subject->asker.arena;
    rl_why_rows others = rl_rows_without(arena, rows, "job", subject->job);
    const char *node = rl_text_at(rl_highest_row(arena, others, load_of), "node");
    rl_why_rows own =
        rl_rows_with(arena, rl_rows_with(arena, rows, "node", node), "job", subject->job);
    if (own.count && appetite(own.items[0]) >= well_served)
        return;
    const rl_why_row *size = ask_cpus(subject, node);
    if (!(cpus_of(size) > 0)) {
        out->lack = "it needs to know the node's CPUs, or the cores that jobs hold";
        return;
    }
    const rl_why_row *worst = NULL;
    others = rl_rows_with(arena, others, "node", node);
    RL_EACH (row, others) {
        double cost = cost_of(subject, *row, cpus_of(size));
        if (cost >= least_cost && cost > out->cost) {
            worst = *row;
            out->cost = cost;
        }
    }
    if (worst)
        tell(out, worst, size);
}

static void make(rl_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    rl_why_rows company = rl_subject_company(subject);
    rl_strings shared = {0};
    RL_EACH (row, company)
        rl_strings_add(arena, &shared, rl_text_at(*row, "node"));
    if (!shared.count) {
        out->note = "it shared no node";
        return;
    }
    const char *test = rl_format(arena, "node=%s", rl_hostlist_word(arena, shared));
    const rl_why_table *table =
        rl_ask_during(subject, subject->window,
                      RL_WORDS("load=load_average", "minutes=elapsed:min", "used=cpu_time:h",
                               "held=core_time:h", "user=last(user)"),
                      RL_WORDS("--by", "node,job", "--where", test));
    if (rl_has_number(rl_rows_without(arena, table->rows, "job", subject->job), "load"))
        weigh(out, subject, table->rows);
    else
        rl_lack(out, table, "load_average");
    if (!out->cited.count && !out->lack)
        out->note = "it shared, but was not short of CPUs";
}

const rl_why_check rl_check_neighbour = {"neighbour", "A neighbour on a shared node",
                                         .needs_other_jobs = true, .make = make};
