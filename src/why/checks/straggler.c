/* One straggling node. Where nodes work in step the rest wait for it, so it is the one that stays
 * busy. Many programs give their first node more to do, which earlier runs then show too. */
#include "why/check.h"

#include "base/time.h"

#include <math.h>

/* The lead that a first node, or one of two, must have with no earlier run to go by. */
static const double unmistakable_lead = 3;

/* In order of preference. */
static const struct gauge {
    const char *value, *verb, *units;
    double least_level;
    double least_lead; /* over the rest, beyond what is usual for the application */
} gauges[] = {
    {"busy=sum(rate(user_time))", "kept", " CPUs busy", 0.5, 0.04},
    {"busy=cpu_utilization:percent", "kept its CPUs", " percent busy", 5, 0.04},
    {"busy=load_average", "had a load of", "", 0.5, 0.15},
};

static double busy_of(const rl_why_row *row) {
    return rl_number_at(row, "busy");
}

typedef struct lead {
    const rl_why_row *node, *rest; /* the second is the median of the others */
    double size;                   /* NAN if there is none to measure */
    bool is_alone;                 /* the runner-up is nearer to the rest */
} lead;

/* Of the first of a run's nodes, or else of the busiest among the others. */
static lead lead_of(rl_arena *arena, rl_why_rows nodes, bool of_first) {
    if (nodes.count < 2)
        return (lead){.size = NAN};
    rl_why_rows rest =
        rl_rows_ranked(arena, (rl_why_rows){nodes.items + 1, nodes.count - 1}, busy_of);
    lead found = {.node = of_first || !rest.count ? nodes.items[0] : rest.items[0]};
    if (!of_first && rest.count)
        rest = rest.count > 1 ? (rl_why_rows){rest.items + 1, rest.count - 1}
                              : (rl_why_rows){nodes.items, 1};
    found.rest = rl_median_row(arena, rest, busy_of);
    double top = busy_of(found.node);
    double middle = busy_of(found.rest);
    found.size = top / fmax(middle, 0.01) - 1;
    found.is_alone = rest.count && busy_of(rest.items[0]) - middle < 0.5 * (top - middle);
    return found.rest ? found : (lead){.size = NAN};
}

/* The median among the earlier runs. */
static lead usual_lead(rl_subject *subject, const struct gauge *gauge, bool of_first) {
    rl_arena *arena = subject->asker.arena;
    rl_why_rows rows =
        rl_ask_of_earlier(subject, RL_STRINGS(gauge->value), RL_STRINGS("--by", "job,node"))->rows;
    RL_ARRAY(lead) leads = {0};
    RL_EACH (run, subject->earlier) {
        lead each =
            lead_of(arena, rl_rows_with(arena, rows, "job", rl_text_at(*run, "job")), of_first);
        if (!isnan(each.size))
            RL_PUSH(arena, &leads, each);
    }
    RL_EACH (each, leads) {
        size_t below = 0;
        size_t above = 0;
        RL_EACH (other, leads) {
            below += other->size < each->size;
            above += other->size > each->size;
        }
        if (2 * below < leads.count && 2 * above <= leads.count)
            return *each;
    }
    return (lead){.size = NAN};
}

/* A rate or a load just after the start tells of what ran before. */
static const rl_why_table *ask_once_settled(rl_subject *subject, const struct gauge *gauge) {
    rl_why_range range = subject->window;
    range.from_us += RL_SECOND_US * (int64_t)fmin(600, rl_range_seconds(range) / 5);
    return rl_ask_of_cluster(subject, range, RL_STRINGS(gauge->value),
                             RL_STRINGS("--by", "node", "--where",
                                        rl_member_test(subject->asker.arena, "job", subject->job)));
}

static void tell(rl_why_verdict *out, const struct gauge *gauge, lead found, lead usual) {
    const char *node = rl_text_at(found.node, "node");
    rl_tell(out, "%s %s %s%s, against a median of %s on the job's other nodes, which %s.", node,
            gauge->verb, rl_quote(out, found.node, "busy"), gauge->units,
            rl_quote(out, found.rest, "busy"),
            found.size > unmistakable_lead ? "had little to do" : "seem to have waited for it");
    if (found.size > unmistakable_lead)
        out->title = "One node does nearly all the work";
    if (usual.node)
        rl_tell(out, "In a typical earlier run, job %s, that was %s against %s.",
                rl_text_at(usual.node, "job"), rl_quote(out, usual.node, "busy"),
                rl_quote(out, usual.rest, "busy"));
    RL_PUSH(out->evidence.arena, &out->nodes, node);
}

static void weigh(rl_why_verdict *out, rl_subject *subject, const struct gauge *gauge,
                  rl_why_rows rows) {
    rl_arena *arena = subject->asker.arena;
    double runner_up = busy_of(lead_of(arena, rows, false).node);
    bool of_first = busy_of(rows.items[0]) > (1 + gauge->least_lead) * runner_up;
    double least = gauge->least_lead;
    lead found = lead_of(arena, rows, of_first);
    if (!(found.size >= least) || !found.is_alone || busy_of(found.node) < gauge->least_level)
        return;
    /* A first node that is nearly as busy makes two, unless it always is. */
    double halfway = (busy_of(found.node) + busy_of(found.rest)) / 2;
    if (!of_first && busy_of(rows.items[0]) > halfway &&
        !(usual_lead(subject, gauge, true).size >= least))
        return;
    lead usual = usual_lead(subject, gauge, of_first);
    double allowed = usual.node                    ? 1.25 * fmax(0, usual.size)
                     : of_first || rows.count == 2 ? unmistakable_lead
                                                   : 0;
    if (found.size < allowed + least) {
        out->note = rl_format(arena, "%s was the busiest, %s", rl_text_at(found.node, "node"),
                              usual.node ? "by as much as in earlier runs"
                                         : "which may be the program's way");
        return;
    }
    tell(out, gauge, found, usual);
    out->cost = 1 - (1 + (usual.node ? fmax(0, usual.size) : 0)) / (1 + found.size);
    if (!rl_subject_sees_all(subject))
        rl_tell(out, "If the node is shared, that may be another job's work.");
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    if (subject->nodes.count < 2) {
        out->note = "it has only one node";
        return;
    }
    const struct gauge *gauge = gauges;
    const rl_why_table *table = ask_once_settled(subject, gauge);
    for (size_t i = 1; i < RL_COUNT_OF(gauges) && table->rows.count < 2; i++) {
        const rl_why_table *other = ask_once_settled(subject, &gauges[i]);
        gauge = other->values.count ? &gauges[i] : gauge;
        table = other->values.count ? other : table;
    }
    rl_why_rows unshared = table->rows;
    rl_why_rows company =
        rl_subject_sees_all(subject) ? rl_subject_company(subject) : (rl_why_rows){0};
    RL_EACH (other, company)
        unshared = rl_rows_without(arena, unshared, "node", rl_text_at(*other, "node"));

    if (table->rows.count < 2)
        rl_lack(out, table, RL_STRINGS("busy"),
                "user_time, cpu_utilization or load_average on two nodes");
    else if (unshared.count < 2)
        out->lack = "it needs two nodes that the job had to itself, and other jobs shared them";
    else
        weigh(out, subject, gauge, unshared);
}

const rl_why_check rl_check_straggler = {"straggler", "One straggling node", .is_symptom = true,
                                         .make = make};
