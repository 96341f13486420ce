/* Earlier runs: the same user's, of the same application, on as many nodes and cores. */
#include "why/subject.h"

#include "base/time.h"
#include "why/wording.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_RUNS = 5, DAYS_BACK = 30 };

/* A run that differs in length by more than this factor did other work, or stopped at once. */
static const double most_unlike = 10;

/* Within this share of the median, a run is as long as usual. */
static const double usual_spread = 0.05;

/* What schedulers, shells and interpreters call a job that its user did not name. */
static const char *const generic_names[] = {
    "(null)",  "allocation", "bash",    "batch",  "csh",     "interactive", "job",
    "jupyter", "ksh",        "main",    "matlab", "mpiexec", "mpirun",      "myjob",
    "python",  "python2",    "python3", "r",      "rscript", "run",         "runjob",
    "salloc",  "sbatch",     "script",  "sh",     "slurm",   "srun",        "stdin",
    "submit",  "tcsh",       "test",    "wrap",   "zsh",
};

/* Such as bash, /bin/bash or job.sh. */
static bool is_generic(const char *application) {
    const char *name = strrchr(application, '/') ? strrchr(application, '/') + 1 : application;
    const char *suffix = name + strcspn(name, ".");
    bool is_script = rl_strings_has(
        RL_STRINGS("", ".sh", ".bash", ".slurm", ".sbatch", ".pbs", ".job", ".sub"), suffix);
    size_t length = (size_t)(suffix - name);
    for (size_t i = 0; i < RL_COUNT_OF(generic_names) && is_script; i++)
        if (strlen(generic_names[i]) == length && strncasecmp(name, generic_names[i], length) == 0)
            return true;
    return !*name;
}

/* A requeued job did not run for all the time from its first start. */
static double seconds_of(const rl_why_row *run) {
    double logged = rl_number_at(run, "seconds");
    double spanned = rl_number_at(run, "end") - rl_number_at(run, "start");
    return fmin(logged, spanned / (double)RL_SECOND_US);
}

static double own_seconds(const rl_subject *subject) {
    return fmin(seconds_of(subject->facts), rl_range_seconds(subject->span));
}

static void add_test(rl_arena *arena, rl_strings *options, const char *flag, const char *test) {
    RL_PUSH(arena, options, flag);
    RL_PUSH(arena, options, test);
}

/* Runs that the range cuts short have a start or an end on its edge. */
static const rl_why_table *ask_for_runs(rl_subject *subject, const char *application) {
    rl_arena *arena = subject->asker.arena;
    const char *user = rl_text_at(subject->facts, "owner");
    double cores = rl_number_at(subject->facts, "held");
    rl_why_range range = {subject->span.from_us - RL_SECOND_US * 86400 * DAYS_BACK,
                          subject->span.to_us};
    rl_strings options = {0};
    add_test(arena, &options, "--by", "job,application");
    add_test(arena, &options, "--where", rl_member_test(arena, "application", application));
    if (user)
        add_test(arena, &options, "--where", rl_member_test(arena, "user", user));
    if (rl_text_at(subject->facts, "state"))
        add_test(arena, &options, "--where", "job_state=COMPLETED,completed");
    if (subject->nodes.count)
        add_test(arena, &options, "--having", rl_format(arena, "nodes=%zu", subject->nodes.count));
    add_test(arena, &options, "--having",
             rl_format(arena, "start>%s", rl_moment_word(arena, range.from_us)));
    add_test(arena, &options, "--having",
             rl_format(arena, "start<%s", rl_moment_word(arena, subject->span.from_us)));
    add_test(arena, &options, "--having",
             rl_format(arena, "end<%s", rl_moment_word(arena, range.to_us)));
    if (!isnan(rl_number_at(subject->facts, "seconds"))) {
        double seconds = own_seconds(subject);
        add_test(arena, &options, "--having",
                 rl_format(arena, "seconds>=%.0f", seconds / most_unlike));
        if (rl_subject_has_completed(subject))
            add_test(arena, &options, "--having",
                     rl_format(arena, "seconds<=%.0f", seconds * most_unlike));
    }
    if (!isnan(cores))
        add_test(arena, &options, "--having", rl_format(arena, "held=%.0f", cores));
    add_test(arena, &options, "--sort", "-start");
    add_test(arena, &options, "--limit", rl_format(arena, "%d", MOST_RUNS));
    return rl_ask_of_cluster(subject, range,
                             RL_STRINGS("start=min(time)", "end=max(time)", "seconds=elapsed:s",
                                        "nodes=count(node)", "held=cores"),
                             options);
}

void rl_subject_find_earlier(rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const char *application = rl_text_at(subject->facts, "program");
    subject->slowdown = NAN;
    if (!application) {
        subject->no_earlier = "it has no application or job_name to find earlier runs by";
    } else if (is_generic(application)) {
        subject->no_earlier =
            rl_format(arena, "the name '%s' does not say what ran, so no earlier run is like it",
                      application);
    } else {
        const rl_why_table *runs = ask_for_runs(subject, application);
        subject->earlier = rl_rows_with(arena, runs->rows, "application", application);
        subject->no_earlier =
            runs->values.count
                ? rl_format(arena, "its user completed no run like it in the %d days before",
                            DAYS_BACK)
                : "the catalog cannot be asked for earlier runs";
    }
    double usual_s = seconds_of(rl_median_row(arena, subject->earlier, seconds_of));
    if (usual_s > 0)
        subject->slowdown = own_seconds(subject) / usual_s - 1;
}

static const char *comparison(const rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    double slowdown = subject->slowdown;
    const char *already = subject->is_running ? ", already" : ",";
    if (slowdown >= 1)
        return rl_format(arena, "%s %.1f times as long as", already, 1 + slowdown);
    if (slowdown > usual_spread)
        return rl_format(arena, "%s %.0f%% longer than", already, 100 * slowdown);
    if (!rl_subject_has_completed(subject))
        return ", against";
    if (slowdown < -usual_spread)
        return rl_format(arena, ", %.0f%% less than", floor(-100 * slowdown));
    return ", about as long as";
}

static void add_comparison(rl_text *text, const rl_subject *subject) {
    rl_arena *arena = text->arena;
    rl_why_rows runs = rl_rows_ranked(arena, subject->earlier, seconds_of);
    const char *usual = rl_length_words(arena, seconds_of(runs.items[runs.count / 2]));
    double longest_s = seconds_of(runs.items[0]);
    double shortest_s = seconds_of(runs.items[runs.count - 1]);
    if (runs.count == 1) {
        rl_text_add(text, "%s the %s of its one earlier run.", comparison(subject), usual);
        return;
    }
    rl_text_add(text, "%s the median of %s over its last %zu runs (%s to %s).", comparison(subject),
                usual, runs.count, rl_length_words(arena, shortest_s),
                rl_length_words(arena, longest_s));
    if (longest_s > 3 * shortest_s)
        rl_text_add(text, " Those differ too much to have done the same work.");
}

const char *rl_subject_summary(const rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const char *application = rl_text_at(subject->facts, "program");
    size_t nodes = subject->nodes.count;
    bool is_logged = !isnan(rl_number_at(subject->facts, "seconds"));
    const char *verb = !is_logged            ? "was sampled for"
                       : subject->is_running ? "has run for"
                                             : "ran for";
    rl_text text = {.arena = arena};
    rl_text_add(&text, "Job %s", subject->job);
    if (application)
        rl_text_add(&text, " (%s)", application);
    rl_text_add(&text, " %s %s", verb, rl_length_words(arena, own_seconds(subject)));
    if (nodes)
        rl_text_add(&text, " on %zu node%s", nodes, nodes == 1 ? "" : "s");
    if (!subject->is_running && !rl_subject_has_completed(subject))
        rl_text_add(&text, " and ended as %s", rl_text_at(subject->facts, "state"));
    if (isnan(subject->slowdown))
        rl_text_add(&text, "; %s.", subject->no_earlier);
    else
        add_comparison(&text, subject);
    if (subject->window.from_us != subject->span.from_us)
        rl_text_add(&text, " Only its last %s are looked at.",
                    rl_length_words(arena, rl_range_seconds(subject->window)));
    return rl_text_get(&text);
}
