/* A neighbour on a shared node. Sharing is harmless until more threads want to run than the node
 * has CPUs, and even then if the job still got the cores that it asked for. */
#include "why/check.h"

#include "base/time.h"

#include <math.h>

static const double well_served = 0.97; /* of its own cores */
static const double greedy = 1.1;       /* times the neighbour's */
static const double least_cost = 0.02;

/* Without CPU times: the load over what the node can run, and over what it was without the
 * neighbour, who must have been away for long enough to tell. */
static const double plain_overload = 1.25, least_rise = 1.5, longest_stay = 0.9;

static double appetite(const rl_why_row *row) {
    return rl_number_at(row, "used") / rl_number_at(row, "held");
}

static double cpus_of(const rl_why_row *row) {
    return rl_number_at(row, "cpus");
}

/* A row with the node's CPUs, or else with the cores that jobs hold on a well-filled node. The most
 * would not do: a log does not say how a job's cores lie among its nodes. */
static const rl_why_row *ask_cpus(rl_subject *subject, const char *node) {
    rl_arena *arena = subject->asker.arena;
    rl_strings options = RL_STRINGS("--by", "node", "--where", rl_format(arena, "node=%s", node));
    const rl_why_row *counted = rl_highest_row(
        arena,
        rl_ask_of_cluster(subject, subject->window, RL_STRINGS("cpus=count(cpu)"), options)->rows,
        cpus_of);
    if (cpus_of(counted) > 0)
        return counted;
    int64_t hour_us = 3600 * RL_SECOND_US;
    int64_t from_us = (subject->window.to_us - 1) / hour_us * hour_us;
    rl_why_range hour = {from_us - hour_us, from_us};
    hour =
        from_us > subject->window.from_us ? hour : (rl_why_range){from_us, subject->window.to_us};
    const rl_why_table *held = rl_ask_of_cluster(subject, hour, RL_STRINGS("cpus=cores"),
                                                 RL_STRINGS("--by", "node,time", "--every", "1h"));
    rl_why_rows ranked = rl_rows_ranked(arena, held->rows, cpus_of);
    return ranked.count ? ranked.items[ranked.count / 8] : NULL;
}

static double load_of(const rl_why_row *row) {
    return rl_number_at(row, "load");
}

static double stay_of(const rl_subject *subject, const rl_why_row *other) {
    return fmin(1, 60 * rl_number_at(other, "minutes") / rl_range_seconds(subject->window));
}

/* What the neighbour's stay would cost if each thread got as much. */
static double cost_of(const rl_subject *subject, const rl_why_row *other, double cpus) {
    return stay_of(subject, other) * (1 - cpus / fmax(load_of(other), cpus));
}

/* How well it explains the overload; 0 if it does not. Without CPU times the threads may be
 * anyone's, the job's own too, so the load must have come and gone with the neighbour. */
static double blame_of(const rl_subject *subject, const rl_why_row *other, const rl_why_row *own,
                       double cpus) {
    double stay = stay_of(subject, other);
    if (!isnan(appetite(other)))
        return appetite(other) >= greedy ? cost_of(subject, other, cpus) : 0;
    if (stay > longest_stay || !(load_of(other) >= plain_overload * cpus))
        return 0;
    double rise = load_of(other) - load_of(own);
    double in_absence = load_of(own) - rise * stay / (1 - stay);
    return load_of(other) >= least_rise * in_absence ? stay * rise * rise : 0;
}

static void tell(rl_why_verdict *out, const rl_why_row *other, const rl_why_row *own,
                 const rl_why_row *size) {
    rl_arena *arena = out->evidence.arena;
    const char *node = rl_text_at(other, "node");
    rl_cite(out, other, "minutes");
    rl_cite(out, other, "user");
    rl_tell(out, "For %s min it shared %s with %s, and the load was then %s.",
            rl_quote(out, other, "minutes"), node, rl_job_words(arena, other),
            rl_quote(out, other, "load"));
    if (rl_strings_has(size->table->columns, "time"))
        rl_tell(out, "Jobs hold %s cores of a full node.", rl_quote(out, size, "cpus"));
    else
        rl_tell(out, "The node has %s CPUs.", rl_quote(out, size, "cpus"));
    if (isnan(appetite(other)))
        rl_tell(out,
                "Over the whole job the load was %s. There are no CPU times to prove that the "
                "threads were the neighbour's.",
                rl_quote(out, own, "load"));
    else
        rl_tell(out, "The neighbour used %s core hours there, having asked for %s.",
                rl_quote(out, other, "used"), rl_quote(out, other, "held"));
    RL_PUSH(arena, &out->nodes, node);
}

/* A job that took more than its cores is not confined to them, so a greedier one could starve it.
 */
static bool got_its_due(const rl_why_row *own, const rl_why_row *greediest) {
    bool is_outdone = appetite(own) > 1.02 && appetite(greediest) > 1.5 * appetite(own);
    return appetite(own) >= well_served && !is_outdone;
}

/* Looks at the node that was most heavily loaded in company. */
static void weigh(rl_why_verdict *out, rl_subject *subject, rl_why_rows rows) {
    rl_arena *arena = subject->asker.arena;
    rl_why_rows others = rl_rows_without(arena, rows, "job", subject->job);
    const char *node = rl_text_at(rl_highest_row(arena, others, load_of), "node");
    const rl_why_row *own = rl_highest_row(
        arena, rl_rows_with(arena, rl_rows_with(arena, rows, "node", node), "job", subject->job),
        load_of);
    others = rl_rows_with(arena, others, "node", node);
    if (got_its_due(own, rl_highest_row(arena, others, appetite)))
        return;
    const rl_why_row *size = ask_cpus(subject, node);
    double cpus = cpus_of(size);
    const rl_why_row *worst = NULL;
    double most_blame = 0;
    RL_EACH (other, others) {
        double cost = cost_of(subject, *other, cpus);
        double blame = blame_of(subject, *other, own, cpus);
        if (cost >= least_cost && blame > most_blame) {
            most_blame = blame;
            worst = *other;
            out->cost = cost;
        }
    }
    if (worst)
        tell(out, worst, own, size);
    else if (!(cpus > 0))
        out->lack = "it needs to know the node's CPUs, or the cores that jobs hold";
    else if (isnan(appetite(own)) && load_of(own) >= plain_overload * cpus)
        out->lack =
            rl_format(arena, "%s was overloaded, but it needs cpu_time to tell by whom", node);
}

static void make(rl_why_verdict *out, rl_subject *subject) {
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
        rl_ask_of_cluster(subject, subject->window,
                          RL_STRINGS("load=load_average", "minutes=elapsed:min", "used=cpu_time:h",
                                     "held=core_time:h", "user=last(user)"),
                          RL_STRINGS("--by", "node,job", "--where", test));
    if (rl_has_number(rl_rows_without(arena, table->rows, "job", subject->job), "load"))
        weigh(out, subject, table->rows);
    else
        rl_lack(out, table, RL_STRINGS("load"), "load_average");
    if (!out->cited.count && !out->lack)
        out->note = "it shared, but no neighbour took its CPUs";
}

const rl_why_check rl_check_neighbour = {"neighbour", "A neighbour on a shared node",
                                         .needs_other_jobs = true, .make = make};
