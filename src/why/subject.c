#include "why/subject.h"

#include "base/time.h"
#include "base/utf8.h"
#include "why/wording.h"

#include <math.h>
#include <string.h>

/* A day of 1,000 nodes, or two months of 16. */
static const double most_node_hours = 24000;
/* Logs often have one job start a moment before another has ended. */
static const double least_overlap = 0.02;

bool rl_subject_sees_all(const rl_subject *subject) {
    return !rl_is_scoped(subject->asker.order->principal);
}

bool rl_subject_has_completed(const rl_subject *subject) {
    return !subject->is_running && (!rl_text_at(subject->facts, "state") ||
                                    rl_has_word(subject->facts, "state", "completed"));
}

double rl_range_seconds(rl_why_range range) {
    return (double)(range.to_us - range.from_us) / (double)RL_SECOND_US;
}

static rl_strings where(rl_arena *arena, rl_strings options, const char *dimension,
                        const char *member) {
    return member
               ? rl_strings_concat(arena, options,
                                   RL_STRINGS("--where", rl_member_test(arena, dimension, member)))
               : options;
}

const rl_why_table *rl_ask_of_centre(rl_subject *subject, rl_why_range range, rl_strings values,
                                     rl_strings options) {
    rl_arena *arena = subject->asker.arena;
    rl_strings times = RL_STRINGS("--from", rl_moment_word(arena, range.from_us), "--to",
                                  rl_moment_word(arena, range.to_us));
    return rl_ask_table(&subject->asker, values, rl_strings_concat(arena, options, times));
}

const rl_why_table *rl_ask_of_cluster(rl_subject *subject, rl_why_range range, rl_strings values,
                                      rl_strings options) {
    return rl_ask_of_centre(subject, range, values,
                            where(subject->asker.arena, options, "cluster", subject->cluster));
}

const rl_why_table *rl_ask_of_job(rl_subject *subject, rl_strings values, rl_strings options) {
    return rl_ask_of_cluster(subject, subject->window, values,
                             where(subject->asker.arena, options, "job", subject->job));
}

const rl_why_table *rl_ask_of_earlier(rl_subject *subject, rl_strings values, rl_strings options) {
    rl_arena *arena = subject->asker.arena;
    rl_strings jobs = {0};
    rl_why_range range = {INT64_MAX, INT64_MIN};
    double node_hours = 0;
    for (size_t i = 0; i < subject->earlier.count && node_hours < most_node_hours; i++) {
        const rl_why_row *run = subject->earlier.items[i];
        rl_why_range span = {(int64_t)rl_number_at(run, "start"),
                             (int64_t)rl_number_at(run, "end")};
        node_hours += (double)subject->nodes.count * rl_range_seconds(span) / 3600;
        if (node_hours > 2 * most_node_hours)
            break;
        RL_PUSH(arena, &jobs, rl_text_at(run, "job"));
        range.from_us = span.from_us < range.from_us ? span.from_us : range.from_us;
        range.to_us = span.to_us > range.to_us ? span.to_us : range.to_us;
    }
    if (!jobs.count)
        return RL_NEW(arena, rl_why_table);
    const char *test = rl_format(arena, "job=%s", rl_join(arena, jobs, ","));
    return rl_ask_of_cluster(subject, range, values,
                             rl_strings_concat(arena, options, RL_STRINGS("--where", test)));
}

rl_why_rows rl_subject_company(rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    const char *nodes = rl_format(arena, "node=%s", rl_hostlist_word(arena, subject->nodes));
    if (!subject->company)
        subject->company = rl_ask_of_cluster(subject, subject->window,
                                             RL_STRINGS("start=min(time)", "end=max(time)"),
                                             RL_STRINGS("--by", "node,job", "--where", nodes));
    double least_us = least_overlap * (double)(subject->window.to_us - subject->window.from_us);
    rl_why_rows others = {0};
    RL_EACH (row, subject->company->rows)
        if (!rl_equal(rl_text_at(*row, "job"), subject->job) &&
            rl_number_at(*row, "end") - rl_number_at(*row, "start") > least_us)
            RL_PUSH(arena, &others, *row);
    return others;
}

static rl_status check_name(const char *what, const char *name, rl_error *err) {
    if (!rl_utf8_is_valid(rl_slice_of(name)))
        return rl_fail(err, RL_ERR_USAGE, NULL, "the %s's name is not UTF-8", what);
    if (*name && !strchr(name, ',') && rl_slice_is(rl_slice_trim(rl_slice_of(name)), name))
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' does not name one %s", name, what);
}

static rl_status refuse_clusters(rl_subject *subject, rl_why_rows rows, rl_error *err) {
    rl_arena *arena = subject->asker.arena;
    rl_strings clusters = {0};
    RL_EACH (row, rows)
        RL_PUSH(arena, &clusters, rl_text_at(*row, "cluster"));
    rl_error_set(err, RL_ERR_USAGE, NULL, "several clusters have a job '%s'", subject->job);
    rl_error_hint(err, "name the cluster: %s", rl_join_words(arena, clusters, "or"));
    return RL_ERR_USAGE;
}

static rl_status find_facts(rl_subject *subject, rl_error *err) {
    rl_asker *asker = &subject->asker;
    rl_strings tests = where(asker->arena, (rl_strings){0}, "job", subject->job);
    tests = where(asker->arena, tests, "cluster", subject->cluster);
    rl_strings times = RL_STRINGS("start=min(time)", "end=max(time)");
    rl_strings by_cluster = rl_strings_concat(asker->arena, RL_STRINGS("--by", "cluster"), tests);
    rl_why_rows clusters =
        subject->cluster ? (rl_why_rows){0} : rl_ask_table(asker, times, by_cluster)->rows;
    if (clusters.count > 1)
        return refuse_clusters(subject, clusters, err);
    if (clusters.count) {
        subject->cluster = rl_text_at(clusters.items[0], "cluster");
        tests = where(asker->arena, tests, "cluster", subject->cluster);
    }

    rl_strings values =
        RL_STRINGS("start=min(time)", "end=max(time)", "seconds=elapsed:s", "held=cores",
                   "program=last(application)", "owner=last(user)", "state=last(job_state)");
    const rl_why_table *facts = rl_ask_table(
        asker, values, rl_strings_concat(asker->arena, RL_STRINGS("--by", "job"), tests));
    subject->facts = facts->rows.count ? facts->rows.items[0] : NULL;
    if (!rl_strings_has(facts->columns, "start")) {
        *err = facts->refusal;
        return err->status = RL_ERR_NO_ANSWER;
    }
    if (!(rl_number_at(subject->facts, "start") <= (double)rl_time_now()))
        return rl_fail(err, RL_ERR_NO_ANSWER, NULL, "no job '%s' has run", subject->job);
    return RL_OK;
}

static void find_span(rl_subject *subject, int64_t asked_us) {
    int64_t start_us = (int64_t)rl_number_at(subject->facts, "start");
    int64_t end_us = (int64_t)fmax(rl_number_at(subject->facts, "end"), (double)start_us);
    subject->is_running = end_us >= asked_us || rl_has_word(subject->facts, "state", "running");
    end_us = end_us < asked_us ? end_us : asked_us - asked_us % RL_SECOND_US;
    subject->span = (rl_why_range){start_us, end_us > start_us ? end_us : start_us + 1};
    subject->window = subject->span;
}

static void find_nodes(rl_subject *subject) {
    const rl_why_table *table =
        rl_ask_of_job(subject, RL_STRINGS("start=min(time)"), RL_STRINGS("--by", "node"));
    RL_EACH (row, table->rows)
        RL_PUSH(subject->asker.arena, &subject->nodes, rl_text_at(*row, "node"));
    double most_s = 3600 * ceil(most_node_hours / fmax(1, (double)subject->nodes.count));
    if (rl_range_seconds(subject->span) > most_s)
        subject->window.from_us = subject->span.to_us - (int64_t)most_s * RL_SECOND_US;
}

rl_status rl_subject_find(rl_subject *subject, rl_error *err) {
    const rl_why_order *order = subject->asker.order;
    int64_t asked_us = rl_time_now();
    subject->job = order->job;
    subject->cluster = order->cluster && *order->cluster ? order->cluster : NULL;
    rl_status status = check_name("job", subject->job, err);
    if (status == RL_OK && subject->cluster)
        status = check_name("cluster", subject->cluster, err);
    if (status == RL_OK)
        status = find_facts(subject, err);
    if (status != RL_OK)
        return status;
    find_span(subject, asked_us);
    find_nodes(subject);
    rl_subject_find_earlier(subject);
    return RL_OK;
}
