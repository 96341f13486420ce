/* The time that a report covers, and the buckets that suit it. */
#include "analysis/internal.h"
#include "catalog/catalog.h"
#include "plan/step.h"

enum { MOST_BUCKETS = 360 };

/* A measured interval is a little over its nominal one as often as under. */
static const double INTERVAL_SLACK = 1.05;

static const char *const widths[] = {"1s", "2s", "5s",  "10s", "15s", "30s", "1m",
                                     "2m", "5m", "10m", "15m", "30m", "1h",  "2h",
                                     "3h", "6h", "12h", "1d",  "7d",  "30d"};

static rl_status read_extent(rl_report *report, rl_plan *plan, rl_error *err) {
    rl_engine_options options = report->order.engine;
    options.no_notes = options.only_cursor = true;
    rl_answer *answer = NULL;
    rl_cursor *rows = NULL;
    const rl_cell *row = NULL;
    rl_status status = rl_engine_run(&answer, plan, &options, err);
    if (status == RL_OK)
        status = rl_answer_cursor(&rows, answer, err);
    if (status == RL_OK)
        status = rows->next(&row, rows, err);
    report->has_extent = status == RL_OK && row && !row[0].missing && !row[1].missing;
    if (report->has_extent) {
        rl_time_range asked = report->range;
        int64_t from_us = row[0].integer > asked.from_us ? row[0].integer : asked.from_us;
        int64_t to_us = row[1].integer < asked.to_us ? row[1].integer : asked.to_us;
        report->extent = (rl_time_range){from_us, to_us > from_us ? to_us : from_us + 1};
    }
    rl_answer_destroy(answer);
    return status;
}

rl_status rl_find_extent(rl_report *report, rl_error *err) {
    const char *job = rl_argument(report, "job");
    bool has_from = report->range.from_us != -RL_FOREVER;
    bool has_to = report->range.to_us != RL_FOREVER;
    if (!job && has_from && has_to) {
        report->extent = report->range;
        report->has_extent = true;
    }
    if (report->has_extent)
        return RL_OK;

    rl_strings others = {0}; /* which the jobs need not reach */
    RL_EACH (parameter, report->order.analysis->parameters)
        if (!rl_equal(parameter->name, "job") && !rl_equal(parameter->name, "cluster"))
            RL_PUSH(&report->arena, &others, parameter->name);
    rl_strings words = rl_strings_concat(&report->arena, RL_STRINGS("min(time)", "max(time)"),
                                         rl_filter_words(report, others, report->range));
    rl_plan *plan = NULL;
    rl_status status =
        rl_plan_create(&plan, report->order.catalog, words, report->order.principal, err);
    if (status == RL_OK)
        status = read_extent(report, plan, err);
    rl_plan_destroy(plan);
    if (status != RL_OK || report->has_extent)
        return status;
    const char *when = has_from || has_to ? " in that range of time" : "";
    return job ? rl_fail(err, RL_ERR_NO_ANSWER, NULL, "no job '%s' has run%s", job, when)
               : rl_fail(err, RL_ERR_NO_ANSWER, NULL, "there is no data%s", when);
}

static const rl_known_interval *known_interval(const rl_report *report, const char *dataset) {
    RL_EACH (interval, report->intervals)
        if (rl_equal(interval->dataset, dataset))
            return interval;
    return NULL;
}

/* The longest of the intervals of the plan's datasets of samples. */
static rl_status find_interval(int64_t *out_us, rl_report *report, rl_plan *plan, rl_error *err) {
    bool must_measure = false;
    RL_EACH (each, plan->datasets) {
        rl_plan_dataset *dataset = *each;
        const rl_dataset *declared = rl_catalog_dataset(report->order.catalog, dataset->name);
        const rl_known_interval *known = known_interval(report, dataset->name);
        if (!declared || declared->timing != RL_SAMPLES || dataset->has_interval)
            continue;
        if (known) {
            rl_plan_set_interval(dataset, known->us);
        } else if (!rl_plan_need_clocks(plan, RL_STRINGS(dataset->name), err)) {
            return RL_ERR_INPUT;
        }
        must_measure |= !known;
    }
    rl_status status =
        must_measure ? rl_engine_rehearse(NULL, &report->arena, plan, &report->order.engine, err)
                     : RL_OK;
    *out_us = 0;
    RL_EACH (each, plan->datasets) {
        const rl_plan_dataset *dataset = *each;
        if (dataset->has_interval && !known_interval(report, dataset->name))
            RL_PUSH(&report->arena, &report->intervals,
                    {rl_format(&report->arena, "%s", dataset->name), dataset->interval_us});
        *out_us = dataset->interval_us > *out_us ? dataset->interval_us : *out_us;
    }
    return status;
}

rl_status rl_fit_buckets(const char **out, rl_report *report, rl_plan *plan, rl_error *err) {
    int64_t interval_us = 0;
    rl_status status = rl_find_extent(report, err);
    if (status == RL_OK)
        status = find_interval(&interval_us, report, plan, err);
    int64_t least_us = (report->extent.to_us - report->extent.from_us) / MOST_BUCKETS;
    int64_t width_us = 0;
    for (size_t i = 0; i < RL_COUNT_OF(widths) && rl_duration_parse(&width_us, widths[i]); i++) {
        *out = widths[i];
        if (width_us >= least_us && (double)width_us * INTERVAL_SLACK >= (double)interval_us)
            break;
    }
    return status;
}
