/* Memory pressure. Many healthy jobs fill their nodes, so a full node counts only if its kernel was
 * busier than usual too, as it is when it must reclaim pages that are still wanted. */
#include "why/check.h"

#include <math.h>

static const double nearly_full = 0.95;
static const double quite_full = 0.98;   /* which is enough where there are no CPU times */
static const double plain_kernel = 0.04; /* of the busy time, with nothing to compare with */
static const double least_excess = 0.015;

static double node_fullness(const rl_why_row *row) {
    double total = rl_number_at(row, "total");
    double by_available = 1 - rl_number_at(row, "available") / total;
    return total <= 0            ? NAN
           : isnan(by_available) ? rl_number_at(row, "used") / total
                                 : by_available;
}

/* A job's control group counts the files that it has cached, so being full proves nothing. */
static double limit_fullness(const rl_why_row *row) {
    double asked = rl_number_at(row, "asked");
    return asked > 0 ? rl_number_at(row, "own") / asked : NAN;
}

static double fullness(const rl_why_row *row) {
    return fmax(node_fullness(row), limit_fullness(row));
}

static double kernel_share(const rl_why_row *row) {
    double busy = rl_number_at(row, "kernel") + rl_number_at(row, "user");
    return busy > 0.1 ? rl_number_at(row, "kernel") / busy : NAN;
}

static const rl_why_table *ask_memory(rl_subject *subject) {
    return rl_ask_of_job(subject,
                         RL_STRINGS("available=min(memory_available):GiB",
                                    "used=max(memory_used):GiB", "total=max(memory_total):GiB",
                                    "own=max(sum(job_memory_used)):GiB",
                                    "asked=memory_requested:GiB"),
                         RL_STRINGS("--by", "node"));
}

static void tell_fullness(rl_why_verdict *out, const rl_why_row *row) {
    const char *node = rl_text_at(row, "node");
    if (!(node_fullness(row) >= nearly_full) && !isnan(limit_fullness(row)))
        rl_tell(out, "On %s the job used up to %s GiB of the %s GiB that it asked for.", node,
                rl_quote(out, row, "own"), rl_quote(out, row, "asked"));
    else if (isnan(rl_number_at(row, "available")))
        rl_tell(out, "%s had up to %s GiB of its %s GiB in use.", node, rl_quote(out, row, "used"),
                rl_quote(out, row, "total"));
    else
        rl_tell(out, "%s was down to %s GiB available of its %s GiB.", node,
                rl_quote(out, row, "available"), rl_quote(out, row, "total"));
}

static void tell_kernel(rl_why_verdict *out, const char *whose, const rl_why_row *row) {
    rl_tell(out, "%s kept %s CPUs busy beside %s in user code.", whose,
            rl_quote(out, row, "kernel"), rl_quote(out, row, "user"));
}

static void weigh_full_nodes(rl_why_verdict *out, rl_subject *subject, const rl_why_table *memory,
                             rl_strings full) {
    rl_arena *arena = subject->asker.arena;
    rl_strings values = RL_STRINGS("kernel=sum(rate(system_time))", "user=sum(rate(user_time))");
    rl_why_rows pressed = {0};
    rl_why_rows others = {0};
    const rl_why_table *times = rl_ask_of_job(subject, values, RL_STRINGS("--by", "node"));
    RL_EACH (row, times->rows) {
        rl_why_rows *side = rl_strings_has(full, rl_text_at(*row, "node")) ? &pressed : &others;
        RL_PUSH(arena, side, *row);
    }

    const rl_why_row *worst = rl_highest_row(arena, pressed, kernel_share);
    if (!worst) {
        const rl_why_row *fullest = rl_highest_row(arena, memory->rows, node_fullness);
        if (node_fullness(fullest) >= quite_full) {
            tell_fullness(out, fullest);
            rl_tell(out, "There are no CPU times to show whether that cost time.");
            out->cost = 0.05;
        }
        return;
    }
    const rl_why_row *earlier = rl_median_row(
        arena, rl_ask_of_earlier(subject, values, RL_STRINGS("--by", "job,node"))->rows,
        kernel_share);
    const rl_why_row *usual = earlier ? earlier : rl_median_row(arena, others, kernel_share);
    double excess = kernel_share(worst) - (usual ? kernel_share(usual) : plain_kernel);
    if (excess < least_excess)
        return;
    const char *node = rl_text_at(worst, "node");
    tell_fullness(out,
                  rl_highest_row(arena, rl_rows_with(arena, memory->rows, "node", node), fullness));
    tell_kernel(out, "Its kernel", worst);
    if (usual)
        tell_kernel(out, earlier ? "In earlier runs, a node's kernel" : "On the others, the kernel",
                    usual);
    out->cost = 1.5 * excess; /* it waits for pages too */
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_table *memory = ask_memory(subject);
    const rl_why_row *fullest = rl_highest_row(arena, memory->rows, fullness);
    rl_strings full = {0};
    RL_EACH (row, memory->rows)
        if (fullness(*row) >= nearly_full)
            RL_PUSH(arena, &full, rl_text_at(*row, "node"));

    if (rl_has_word(subject->facts, "state", "out_of_memory")) {
        out->title = "Out of memory";
        out->cost = 1;
        if (full.count)
            tell_fullness(out, fullest);
        rl_tell(out, "The job was killed for want of memory.");
        rl_cite(out, subject->facts, "state");
    } else if (!fullest) {
        rl_lack(out, memory, RL_STRINGS("total"),
                "memory_total with memory_available or memory_used");
    } else if (full.count) {
        weigh_full_nodes(out, subject, memory, full);
    }
    if (out->cited.count)
        out->nodes = full;
    else if (full.count)
        out->note = rl_format(arena, "it nearly filled %s, with no sign of harm",
                              rl_hostlist_word(arena, full));
}

const rl_why_check rl_check_memory = {"memory", "Memory pressure", .make = make};
