#include "hadoop/replay/standings.h"

#include "base/number.h"
#include "base/sort.h"
#include "format/json_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A straggler is also late by more than a container's start varies. */
static const double outlying_ratio = 1.5, least_lateness_s = 1;

/* Reading records, which in a file may be of any shape */

static const char *text_at(rl_arena *arena, const rl_json_node *record, const char *path) {
    const rl_json_node *node = rl_json_at(record, path);
    return node && node->kind == RL_JSON_STRING ? rl_copy(arena, node->text) : NULL;
}

static double number_at(const rl_json_node *record, const char *path) {
    const rl_json_node *node = rl_json_at(record, path);
    double number = 0;
    return node && node->kind == RL_JSON_WORD && rl_number_parse(&number, node->text) ? number
                                                                                      : NAN;
}

static bool says(const rl_json_node *record, const char *path, const char *word) {
    const rl_json_node *node = rl_json_at(record, path);
    return node && rl_slice_is(node->text, word);
}

static double either(double first, double second) {
    return isnan(first) ? second : first;
}

static double seconds(double from_ms, double to_ms) {
    return to_ms < from_ms ? 0 : (to_ms - from_ms) / 1000;
}

static void add_work(rl_standing *s, const rl_json_node *record, double end_ms) {
    const rl_json_node *counters = rl_json_at(record, "counters");
    double written =
        either(number_at(counters, "BYTES_WRITTEN"), number_at(counters, "HDFS_BYTES_WRITTEN"));
    if (s->is_reduce) {
        double shuffle_end = number_at(record, "shuffle_end");
        double merge_end = number_at(record, "merge_end");
        s->shuffle_s = seconds(s->start_ms, shuffle_end);
        s->merge_s = seconds(shuffle_end, merge_end);
        s->reduce_s = seconds(merge_end, end_ms);
        s->input_bytes = number_at(counters, "REDUCE_SHUFFLE_BYTES");
        s->output_bytes = written;
        return;
    }
    double records = number_at(counters, "COMBINE_INPUT_RECORDS");
    s->input_bytes =
        either(number_at(counters, "BYTES_READ"), number_at(counters, "HDFS_BYTES_READ"));
    s->output_bytes = either(number_at(counters, "MAP_OUTPUT_MATERIALIZED_BYTES"), written);
    s->combined = records > 0 ? number_at(counters, "COMBINE_OUTPUT_RECORDS") / records : NAN;
}

static rl_standing standing_of(rl_arena *arena, const rl_board_entry *entry,
                               const rl_json_node *record, int64_t now_ms) {
    bool is_attempt = entry->kind == RL_BOARD_ATTEMPT;
    const char *key = rl_copy(arena, rl_slice_of(entry->key));
    const char *task = is_attempt ? text_at(arena, record, "task") : key;
    rl_standing s = {
        .job = text_at(arena, record, "job"),
        .task = task ? task : "",
        .attempt = is_attempt ? key : NULL,
        .node = text_at(arena, record, "node"),
        .state = text_at(arena, record, "state"),
        .phase = text_at(arena, record, "phase"),
        .locality = text_at(arena, record, "locality"),
        .diagnostics = text_at(arena, record, "diagnostics"),
        .is_reduce = says(record, "type", "reduce"),
        .is_speculative = says(record, "speculative", "true"),
        .start_ms = is_attempt ? number_at(record, "start") : NAN,
        .progress = number_at(record, "progress"),
        .shuffle_s = NAN,
        .merge_s = NAN,
        .reduce_s = NAN,
        .combined = NAN,
    };
    double end_ms = either(number_at(record, "end"), (double)now_ms);
    s.elapsed_s = seconds(s.start_ms, end_ms);
    add_work(&s, record, end_ms);
    return s;
}

static const char *job_words(rl_arena *arena, const char *id, const rl_json_node *record) {
    const char *name = text_at(arena, record, "name");
    const char *state = text_at(arena, record, "state");
    const char *diagnostics = text_at(arena, record, "diagnostics");
    rl_text words = {.arena = arena};
    rl_text_add(&words, "%s", id);
    if (name)
        rl_text_add(&words, " (%s)", name);
    rl_text_add(&words, " is %s", state ? state : "known");
    if (!isnan(number_at(record, "maps") + number_at(record, "reduces")))
        rl_text_add(&words, ", with %.0f of %.0f maps and %.0f of %.0f reduces done",
                    either(number_at(record, "maps_done"), 0), number_at(record, "maps"),
                    either(number_at(record, "reduces_done"), 0), number_at(record, "reduces"));
    if (says(record, "uber", "true"))
        rl_text_add(&words, ", all inside its ApplicationMaster");
    if (number_at(record, "masters") > 1)
        rl_text_add(&words, ", under %.0f ApplicationMasters", number_at(record, "masters"));
    if (diagnostics && *diagnostics)
        rl_text_add(&words, ": %.*s", (int)strcspn(diagnostics, "\n"), diagnostics);
    return rl_text_get(&words);
}

/* Comparing */

/* Ids differ only in their numbers, so the shorter is the earlier. */
static int compare_texts(const char *a, const char *b) {
    rl_slice left = rl_slice_of(a ? a : ""), right = rl_slice_of(b ? b : "");
    if (left.length != right.length)
        return left.length < right.length ? -1 : 1;
    return rl_slice_compare(left, right);
}

static int compare_groups(const rl_standing *a, const rl_standing *b) {
    int order = compare_texts(a->job, b->job);
    return order ? order : a->is_reduce - b->is_reduce;
}

static int by_id(const void *left, const void *right) {
    const rl_standing *a = left, *b = right;
    int order = compare_groups(a, b);
    order = order ? order : compare_texts(a->task, b->task);
    return order ? order : compare_texts(a->attempt, b->attempt);
}

/* NaN if nothing could be compared with it. */
static double median(double *values, size_t count) {
    rl_sort_numbers(values, count);
    double middle = count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
    return middle > 0 ? middle : NAN;
}

static void compare_with_peers(rl_arena *arena, rl_standing *rows, size_t count) {
    double *times = RL_NEW_ARRAY(arena, double, count);
    double *inputs = RL_NEW_ARRAY(arena, double, count);
    size_t time_count = 0, input_count = 0;
    for (const rl_standing *s = rows; s < rows + count; s++) {
        if (rl_equal(s->state, "SUCCEEDED") && !isnan(s->elapsed_s))
            times[time_count++] = s->elapsed_s;
        if (rl_equal(s->state, "SUCCEEDED") && !isnan(s->input_bytes))
            inputs[input_count++] = s->input_bytes;
    }
    double usual_s = median(times, time_count);
    double usual_bytes = median(inputs, input_count);
    for (rl_standing *s = rows; s < rows + count; s++) {
        s->slowness = s->elapsed_s / usual_s;
        s->skew = s->input_bytes / usual_bytes;
        s->is_straggler =
            s->slowness >= outlying_ratio && s->elapsed_s - usual_s >= least_lateness_s;
        s->is_skewed = s->skew >= outlying_ratio;
    }
}

/* A task's own row comes just before those of its attempts. */
static void put_in_order(rl_standings *all, rl_arena *arena) {
    rl_standing *rows = all->rows.items;
    size_t count = 0;
    qsort(rows, all->rows.count, sizeof *rows, by_id);
    for (size_t i = 0; i < all->rows.count; i++)
        if (rows[i].attempt || i + 1 == all->rows.count ||
            !rl_equal(rows[i].task, rows[i + 1].task))
            rows[count++] = rows[i];
    all->rows.count = count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_groups(&rows[first], &rows[end]) == 0)
            end++;
        compare_with_peers(arena, rows + first, end - first);
    }
}

static int by_words(const void *a, const void *b) {
    return compare_texts(*(const char *const *)a, *(const char *const *)b);
}

rl_status rl_standings_of(rl_standings *out, rl_arena *arena, rl_board *board, const char *job,
                          int64_t now_ms, rl_error *err) {
    *out = (rl_standings){0};
    rl_board_view view;
    rl_json_tree tree = {0};
    rl_status status = rl_board_read(&view, board, (rl_board_position){0}, RL_BOARD_OF_JOBS, err);
    for (size_t i = 0; i < view.count && status == RL_OK; i++) {
        const rl_board_entry *entry = view.entries[i];
        rl_json_tree_clear(&tree);
        if (rl_json_tree_add(&tree, rl_slice_of(""), rl_slice_of(entry->record)).fault ==
            RL_JSON_NO_MEMORY)
            status = rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
        const rl_json_node *record = rl_json_next(rl_json_root(&tree), NULL);
        if (entry->kind == RL_BOARD_JOB && (!job || rl_equal(job, entry->key)))
            RL_PUSH(arena, &out->jobs, job_words(arena, entry->key, record));
        else if (entry->kind != RL_BOARD_JOB && (!job || says(record, "job", job)))
            RL_PUSH(arena, &out->rows, standing_of(arena, entry, record, now_ms));
    }
    rl_json_tree_release(&tree);
    rl_board_view_release(&view);
    if (out->jobs.count)
        qsort((void *)out->jobs.items, out->jobs.count, sizeof *out->jobs.items, by_words);
    if (out->rows.count)
        put_in_order(out, arena);
    return status;
}
