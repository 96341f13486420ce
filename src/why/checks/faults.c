/* Fault events on the job's nodes while it ran. */
#include "why/check.h"

#include <math.h>

/* Fewer than this are common on healthy machines, and seldom cost time. */
static const double run_of_faults = 3;
static const double harmless_slowdown = 0.1;

static double count_of(const rl_why_row *row) {
    return rl_number_at(row, "events") > 0 ? rl_number_at(row, "events") : NAN;
}

static void make(rl_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_table *table =
        rl_ask_of_job(subject, RL_WORDS("events=faults"), RL_WORDS("--by", "node"));
    const rl_why_row *worst = rl_highest_row(arena, table->rows, count_of);
    if (!table->values.count)
        rl_lack(out, table, RL_WORDS("events"), "events that count as faults");
    if (!worst)
        return;

    double total = 0;
    rl_strings nodes = {0};
    RL_EACH (row, table->rows) {
        if (count_of(*row) > 0) {
            total += count_of(*row);
            RL_PUSH(arena, &nodes, rl_text_at(*row, "node"));
        }
    }
    bool is_few = total < run_of_faults;
    if (is_few && rl_subject_has_completed(subject) && subject->slowdown < harmless_slowdown) {
        out->note = rl_format(arena, "%s had %s, but the job was not slow",
                              rl_hostlist_word(arena, nodes), total > 1 ? "faults" : "a fault");
        return;
    }
    rl_tell(out, "%s had %s fault event%s while the job ran.", rl_text_at(worst, "node"),
            rl_quote(out, worst, "events"), count_of(worst) == 1 ? "" : "s");
    if (nodes.count > 1)
        rl_tell(out, "In all, there were faults on %s.", rl_hostlist_word(arena, nodes));
    out->nodes = nodes;
    out->is_slight = is_few;
    out->cost = is_few ? 0.01 : 0.2 * total / (total + 10); /* events do not say what they cost */
}

const rl_why_check rl_check_faults = {"faults", "Fault events on its nodes", .make = make};
