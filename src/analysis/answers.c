/* Running a report's questions. Much of a small question's time is on one core, so the next few
 * are run beside the one that is wanted. */
#include "analysis/internal.h"
#include "base/cores.h"
#include "base/thread.h"

enum { MOST_AT_ONCE = 8, LEAST_BYTES_EACH = 100 * 1000 * 1000 };

static bool are_same(rl_strings a, rl_strings b) {
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!rl_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static size_t count_cores(const rl_engine_options *engine) {
    return (size_t)(engine->threads ? engine->threads : rl_usable_cores());
}

static size_t count_at_once(const rl_report *report) {
    const rl_engine_options *engine = &report->order.engine;
    size_t limits[] = {count_cores(engine), engine->memory / LEAST_BYTES_EACH, report->runs.count};
    size_t count = report->order.asks_together ? MOST_AT_ONCE : 1;
    for (size_t i = 0; i < RL_COUNT_OF(limits); i++)
        count = limits[i] < count ? limits[i] : count;
    return count ? count : 1;
}

void rl_list_runs(rl_report *report) {
    const rl_planned *last = NULL;
    RL_EACH (planned, report->panels) {
        if (planned->shown.lack || planned->computed)
            continue;
        if (!last || !are_same(last->shown.words, planned->shown.words))
            RL_PUSH(&report->arena, &report->runs, {report, .plan = planned->plan});
        planned->run = report->runs.count - 1;
        report->runs.items[planned->run].needs_sql |= planned->shown.sql != NULL;
        last = planned;
    }
    report->at_once = count_at_once(report);
}

static bool is_wanted(void *context, const rl_progress *progress) {
    const rl_question_run *run = context;
    const rl_engine_options *engine = &run->report->order.engine;
    return !run->is_dropped && (!engine->watch || engine->watch(engine->context, progress));
}

static void *perform(void *context) {
    rl_question_run *run = context;
    rl_engine_options options = run->report->order.engine;
    options.only_cursor = !run->needs_sql;
    options.memory /= run->report->at_once;
    if (run->report->at_once > 1)
        options.threads = (int)(count_cores(&options) / run->report->at_once);
    options.watch = is_wanted;
    options.context = run;
    run->status = rl_engine_run(&run->answer, run->plan, &options, &run->err);
    return NULL;
}

static void wait_for(rl_question_run *run) {
    if (run->has_thread)
        pthread_join(run->thread, NULL);
    run->has_thread = false;
}

void rl_keep_runs(rl_report *report, size_t first, size_t count) {
    for (size_t i = 0; i < report->runs.count; i++)
        report->runs.items[i].is_dropped = i < first || i >= first + count;
    RL_EACH (run, report->runs) {
        if (!run->is_dropped)
            continue;
        wait_for(run);
        rl_answer_destroy(run->answer);
        run->answer = NULL;
        run->is_begun = false;
    }
}

rl_status rl_answer_of(rl_answer **out, rl_report *report, size_t number, rl_error *err) {
    rl_question_run *wanted = &report->runs.items[number];
    rl_keep_runs(report, number, report->at_once);
    RL_EACH (run, report->runs)
        if (run != wanted && !run->is_dropped && !run->is_begun)
            run->is_begun = run->has_thread =
                rl_thread_start(&run->thread, perform, run, NULL) == RL_OK;
    if (!wanted->is_begun)
        perform(wanted);
    wanted->is_begun = true;
    wait_for(wanted);
    *out = wanted->answer;
    if (wanted->status != RL_OK && err)
        *err = wanted->err;
    return wanted->status;
}
