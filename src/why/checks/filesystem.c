/* File-system contention. Nothing says what a file system can bear, so it takes two signs: the job
 * waited more than it usually does, and someone else alone asked for far more than everyone usually
 * does together. Only after the first is the whole system read. */
#include "why/check.h"

#include "base/time.h"

#include <math.h>

#define HOUR_US (3600 * RL_SECOND_US)

/* Shares of the job's CPU time that went on waiting for I/O. */
static const double least_excess = 0.015;
static const double plain_wait = 0.025; /* with no earlier runs to go by */
static const double uncounted = 0.002;  /* some clients do not count their waits as iowait */
static const double counted = 0.75;     /* roughly, of a wait, by those that do */

static const double least_slowdown = 0.1; /* which must then do instead */
static const double wait_spread = 1.2;    /* how far above the calmest run is still usual */
static const double flood = 1.5;          /* times the usual total */

static const struct load {
    const char *name, *amount, *units, *verb, *words;
    double least_use;   /* by the job, for it to depend on the file system */
    double least_flood; /* since many times next to nothing troubles no file system */
} loads[] = {
    {"read", "bytes_read", "MB/s", "read", "MB/s", 0.5, 200},
    {"written", "bytes_written", "MB/s", "wrote", "MB/s", 0.5, 200},
    {"opens", "file_opens", "1/s", "opened", "files a second", 1, 1000},
};

enum { LOADS = RL_COUNT_OF(loads) };

static rl_strings rates(rl_arena *arena, const char *summary) {
    rl_strings values = {0};
    for (size_t i = 0; i < LOADS; i++)
        RL_PUSH(arena, &values,
                rl_format(arena, "%s=%s(sum(rate(%s))):%s", loads[i].name, summary, loads[i].amount,
                          loads[i].units));
    return values;
}

static bool is_used(const rl_why_row *row) {
    for (size_t i = 0; i < LOADS; i++)
        if (rl_number_at(row, loads[i].name) >= loads[i].least_use)
            return true;
    return false;
}

static double wait_share(const rl_why_row *row) {
    double waiting = rl_number_at(row, "waiting");
    return waiting / (waiting + rl_number_at(row, "working"));
}

static double calmness(const rl_why_row *row) {
    return -wait_share(row);
}

typedef struct suffering {
    const rl_why_row *own, *usual; /* either may be NULL */
    double cost;                   /* 0 if there is no sign of any */
} suffering;

static suffering find_suffering(rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    rl_strings values =
        RL_STRINGS("waiting=sum(rate(iowait_time))", "working=sum(rate(user_time))");
    rl_strings by = RL_STRINGS("--by", "job");
    suffering found = {
        .own = rl_median_row(arena, rl_ask_of_job(subject, values, by)->rows, wait_share)};
    double share = wait_share(found.own);
    if (!(share >= uncounted))
        return (suffering){.cost = subject->slowdown >= least_slowdown ? 0.05 : 0};
    if (share < least_excess)
        return found;
    /* Contention strikes many runs at once, so their median would hide it, and so would the calmest
     * of runs that overlap this one, or a single run. */
    size_t ended_before = 0;
    RL_EACH (run, subject->earlier)
        ended_before += rl_number_at(*run, "end") <= (double)subject->span.from_us;
    if (ended_before > 1)
        found.usual = rl_highest_row(arena, rl_ask_of_earlier(subject, values, by)->rows, calmness);
    double usual = found.usual ? wait_share(found.usual) : plain_wait;
    double excess = share - (1 - share) * wait_spread * usual / (1 - usual);
    found.cost = excess >= least_excess ? (share - usual) / (1 - usual) / counted : 0;
    return found;
}

typedef struct culprit {
    const rl_why_row *row, *usual;
    const struct load *load;
    double times;
} culprit;

static void consider(culprit *worst, const rl_why_row *row, const rl_why_row *usual) {
    for (const struct load *load = loads; load != loads + LOADS; load++) {
        double rate = rl_number_at(row, load->name);
        double times = rate / fmax(rl_number_at(usual, load->name), load->least_flood / flood);
        if (times >= flood && times > worst->times)
            *worst = (culprit){row, usual, load, times};
    }
}

/* Within the range, against the day around its end. Clusters may share a file system. */
static culprit find_culprit(rl_subject *subject, rl_why_range range, rl_strings used) {
    rl_arena *arena = subject->asker.arena;
    int64_t now_us = rl_time_now() / RL_SECOND_US * RL_SECOND_US;
    int64_t to_us = range.to_us + 12 * HOUR_US < now_us ? range.to_us + 12 * HOUR_US : now_us;
    culprit worst = {0};
    RL_EACH (name, used) {
        const char *test = rl_member_test(arena, "filesystem", *name);
        rl_why_rows parties =
            rl_ask_of_centre(subject, range, rates(arena, "p90"),
                             RL_STRINGS("--by", "filesystem,job", "--unmatched", "--where", test))
                ->rows;
        parties = rl_rows_without(arena, parties, "job", subject->job);
        culprit plausible = {0};
        RL_EACH (row, parties)
            consider(&plausible, *row, NULL);
        if (!plausible.row)
            continue;
        rl_why_rows usual =
            rl_ask_of_centre(subject, (rl_why_range){to_us - 24 * HOUR_US, to_us},
                             rates(arena, "p50"), RL_STRINGS("--by", "filesystem", "--where", test))
                ->rows;
        for (size_t i = 0; i < parties.count && usual.count; i++)
            consider(&worst, parties.items[i], usual.items[0]);
    }
    return worst;
}

static const char *name_culprit(rl_subject *subject, rl_why_range range, culprit who) {
    rl_arena *arena = subject->asker.arena;
    const char *job = rl_text_at(who.row, "job");
    if (job) {
        rl_why_rows rows = rl_ask_of_centre(subject, range, RL_STRINGS("user=last(user)"),
                                            RL_STRINGS("--by", "job", "--where",
                                                       rl_member_test(arena, "job", job)))
                               ->rows;
        return rl_job_words(arena, rows.count ? rows.items[0] : who.row);
    }
    const char *test = rl_member_test(arena, "filesystem", rl_text_at(who.row, "filesystem"));
    rl_why_rows rows =
        rl_ask_of_centre(subject, range, RL_STRINGS(rl_format(arena, "total=%s", who.load->amount)),
                         RL_STRINGS("--by", "node,job", "--unmatched", "--where", test, "--sort",
                                    "-total", "--limit", "1000"))
            ->rows;
    rows = rl_rows_with(arena, rows, "job", NULL);
    const char *node = rows.count ? rl_text_at(rows.items[0], "node") : NULL;
    return node ? rl_format(arena, "processes outside any job, above all on %s,", node)
                : "processes outside any job";
}

static void tell(rl_why_verdict *out, const char *name, culprit who, suffering harm) {
    const char *filesystem = rl_text_at(who.row, "filesystem");
    rl_cite(out, who.row, who.load->name);
    rl_tell(out,
            "While it ran, %s %s %s %s on %s at peak (p90), where all clients together usually "
            "come to %s.",
            name, who.load->verb, rl_quote(out, who.row, who.load->name), who.load->words,
            filesystem, rl_quote(out, who.usual, who.load->name));
    if (!harm.own)
        rl_tell(out, "The job uses %s and was slow, but no waits were counted.", filesystem);
    else
        rl_tell(out, "The job had %s CPUs waiting for I/O beside %s at work.",
                rl_quote(out, harm.own, "waiting"), rl_quote(out, harm.own, "working"));
    if (harm.usual)
        rl_tell(out, "In its calmest earlier run, job %s, that was %s beside %s.",
                rl_text_at(harm.usual, "job"), rl_quote(out, harm.usual, "waiting"),
                rl_quote(out, harm.usual, "working"));
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const rl_why_table *own =
        rl_ask_of_job(subject, rates(arena, "mean"), RL_STRINGS("--by", "filesystem"));
    rl_strings used = {0};
    RL_EACH (row, own->rows)
        if (is_used(*row))
            RL_PUSH(arena, &used, rl_text_at(*row, "filesystem"));
    if (!own->rows.count) {
        rl_lack(out, own, RL_STRINGS("read", "written", "opens"),
                "bytes_read, bytes_written or file_opens by filesystem");
        return;
    }
    if (!used.count) {
        out->note = "it did little I/O";
        return;
    }
    suffering harm = find_suffering(subject);
    if (!harm.own && isnan(subject->slowdown))
        out->lack = "it needs iowait_time, or earlier runs, to tell whether the job was held up";
    if (harm.cost <= 0)
        return;

    rl_why_range range = subject->window;
    if (range.to_us - range.from_us > 24 * HOUR_US)
        range.from_us = range.to_us - 24 * HOUR_US;
    culprit who = find_culprit(subject, range, used);
    if (who.row) {
        tell(out, name_culprit(subject, range, who), who, harm);
        out->cost = harm.cost;
    } else if (harm.own) {
        out->note = "it waited for I/O, but no one else's load stood out";
    }
}

const rl_why_check rl_check_filesystem = {"filesystem", "File-system contention",
                                          .needs_other_jobs = true, .make = make};
