/* A history as changes. Its events are not in the order of their times, and the one that ends an
 * attempt tells of all its phases, so every moment is put in order first. */
#include "hadoop/replay/recording.h"

#include "base/index.h"
#include "hadoop/records.h"

#include <stdlib.h>

/* In the order in which they are played at one time. */
typedef enum happening {
    JOB_SUBMIT,
    JOB_START,
    TASK_START,
    TASKS_READY,
    ATTEMPT_START,
    PHASE_START,
    ATTEMPT_END,
    ATTEMPT_LOSS,
    TASK_END,
    JOB_END,
} happening;

typedef struct moment {
    int64_t time_ms;
    happening what;
    size_t index; /* of the task or the attempt */
} moment;

typedef struct task_state {
    const rl_mr_task *task;
    const char *state; /* so far */
    const rl_mr_attempt *winner;
} task_state;

typedef struct player {
    const rl_jhist *history;
    rl_recording_visitor visitor;
    rl_arena arena;
    RL_ARRAY(moment) moments;
    rl_index task_ids;
    task_state *tasks;
    rl_mr_job job;   /* so far */
    int64_t done[2]; /* by is_reduce */
    moment now;
    rl_status status;
    rl_error *err;
} player;

/* Moments */

static void add_moment(player *p, int64_t time_ms, happening what, size_t index) {
    if (time_ms)
        RL_PUSH(&p->arena, &p->moments, {time_ms, what, index});
}

static int by_time(const void *left, const void *right) {
    const moment *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->what != b->what)
        return a->what < b->what ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void list_moments(player *p) {
    const rl_jhist *h = p->history;
    int64_t start_ms = h->job.start_ms;
    int64_t ready_ms = 0;
    for (size_t i = 0; i < h->tasks.count; i++) {
        const rl_mr_task *task = &h->tasks.items[i];
        add_moment(p, task->start_ms, TASK_START, i);
        add_moment(p, task->end_ms, TASK_END, i);
        /* A master that has taken over gives its own start, and its forerunner's tasks. */
        start_ms = task->start_ms && task->start_ms < start_ms ? task->start_ms : start_ms;
        ready_ms = task->start_ms > ready_ms ? task->start_ms : ready_ms;
    }
    for (size_t i = 0; i < h->attempts.count; i++) {
        const rl_mr_attempt *attempt = &h->attempts.items[i];
        rl_mr_phase phases[RL_MR_MOST_PHASES];
        size_t count = rl_mr_phases(phases, attempt);
        for (size_t phase = 0; phase < count; phase++)
            add_moment(p, phases[phase].start_ms, phase ? PHASE_START : ATTEMPT_START, i);
        add_moment(p, phases[count - 1].end_ms, ATTEMPT_END, i);
        add_moment(p, attempt->lost_ms, ATTEMPT_LOSS, i);
    }
    bool has_all = (double)h->tasks.count >= (double)h->job.maps + (double)h->job.reduces;
    add_moment(p, h->job.submit_ms, JOB_SUBMIT, 0);
    add_moment(p, start_ms, JOB_START, 0);
    add_moment(p, has_all ? ready_ms : 0, TASKS_READY, 0);
    add_moment(p, h->job.end_ms, JOB_END, 0);
    if (p->moments.count)
        qsort(p->moments.items, p->moments.count, sizeof(moment), by_time);
}

/* Records */

/* Takes the record. A history does not say when an attempt was lost. */
static void emit(player *p, rl_board_kind kind, const char *key, json_t *record,
                 rl_trace_points points) {
    char *text = json_dumps(record, RL_BOARD_JSON);
    rl_board_cause cause = {points, p->now.time_ms,
                            p->now.what == ATTEMPT_LOSS ? 0 : p->now.time_ms};
    rl_board_entry entry = {kind, key, text, 0};
    if (p->status == RL_OK && !text)
        p->status = rl_fail(p->err, RL_ERR_SYSTEM, NULL, "out of memory");
    if (p->status == RL_OK)
        p->status = p->visitor.change(p->visitor.context, &entry, &cause, p->err);
    free(text);
    json_decref(record);
}

static void set_progress(json_t *job, const char *done_name, int64_t done, const char *name,
                         int64_t total) {
    json_object_set_new(job, done_name, json_integer(done));
    if (total > 0)
        json_object_set_new(job, name, json_real(done < total ? (double)done / (double)total : 1));
}

static void emit_job(player *p, rl_trace_points points) {
    json_t *record = rl_job_record(&p->job);
    if (p->job.start_ms) {
        set_progress(record, "maps_done", p->done[0], "map_progress", p->job.maps);
        set_progress(record, "reduces_done", p->done[1], "reduce_progress", p->job.reduces);
    }
    emit(p, RL_BOARD_JOB, p->job.id, record, points);
}

static rl_trace_points points_of(const char *state, rl_trace_points otherwise) {
    return rl_equal(state, "SUCCEEDED") ? RL_POINT(TASK_SUCCEEDED)
           : rl_equal(state, "FAILED")  ? RL_POINT(ATTEMPT_FAILED)
           : rl_equal(state, "KILLED")  ? RL_POINT(KILLED)
                                        : otherwise;
}

static void move_task(player *p, task_state *t, const char *state, rl_trace_points otherwise) {
    const rl_mr_task *task = t->task;
    bool has_succeeded = rl_equal(state, "SUCCEEDED");
    int step = has_succeeded - rl_equal(t->state, "SUCCEEDED");
    bool has_ended = has_succeeded || p->now.what == TASK_END;
    t->state = state;
    json_t *record = json_pack("{s:s, s:s, s:s, s:o*, s:o*, s:o*, s:s*, s:s*, s:o*}", "job",
                               p->job.id, "type", task->is_reduce ? "reduce" : "map", "state",
                               state, "start", task->start_ms ? json_integer(task->start_ms) : NULL,
                               "end", has_ended ? json_integer(p->now.time_ms) : NULL, "progress",
                               has_succeeded ? json_real(1) : NULL, "successful_attempt",
                               t->winner ? t->winner->id : NULL, "diagnostics",
                               has_ended ? task->diagnostics : NULL, "split",
                               rl_split_record(task->split_hosts));
    emit(p, RL_BOARD_TASK, task->id, record, points_of(state, otherwise));
    p->done[task->is_reduce] += step;
    if (step)
        emit_job(p, RL_POINT(JOB_CHANGED));
}

/* As it stands now. */
static void emit_attempt(player *p, rl_mr_attempt a, rl_trace_points otherwise) {
    if (p->now.what < ATTEMPT_END) {
        int64_t *ends[] = {&a.map_end_ms, &a.shuffle_end_ms, &a.merge_end_ms};
        for (size_t i = 0; i < RL_COUNT_OF(ends); i++)
            if (*ends[i] > p->now.time_ms)
                *ends[i] = 0;
        a.state = "RUNNING";
        a.end_ms = 0;
        a.diagnostics = NULL;
        a.counters.count = 0;
    } else if (p->now.what == ATTEMPT_END && a.lost_ms) {
        a.state = "SUCCEEDED";
        a.diagnostics = NULL;
    }
    json_t *record = rl_attempt_record(&a);
    if (a.knows_speculation)
        json_object_set_new(record, "exact", json_true());
    if (rl_equal(a.state, "SUCCEEDED"))
        json_object_set_new(record, "progress", json_real(1));
    emit(p, RL_BOARD_ATTEMPT, a.id, record, points_of(a.state, otherwise));
}

/* Playing */

static void play_attempt(player *p, const rl_mr_attempt *a) {
    task_state *t = &p->tasks[rl_index_find(&p->task_ids, rl_slice_of(a->task))];
    happening what = p->now.what;
    emit_attempt(p, *a,
                 what == ATTEMPT_START ? RL_POINT(ATTEMPT_SCHEDULED) : RL_POINT(ATTEMPT_CHANGED));
    bool wins = what == ATTEMPT_END && (a->lost_ms || rl_equal(a->state, "SUCCEEDED")) &&
                (!t->winner || rl_equal(t->task->successful_attempt, a->id));
    if (wins) {
        t->winner = a;
        move_task(p, t, "SUCCEEDED", 0);
    } else if (what == ATTEMPT_LOSS && t->winner == a) {
        t->winner = NULL;
        move_task(p, t, "RUNNING", RL_POINT(TASK_PROGRESS));
    } else if (what == ATTEMPT_START && (!t->state || rl_equal(t->state, "SCHEDULED"))) {
        move_task(p, t, "RUNNING", RL_POINT(TASK_PROGRESS));
    }
}

static void play_task(player *p, task_state *t) {
    rl_trace_points created = t->task->is_reduce ? RL_POINT(REDUCE_CREATED) : RL_POINT(MAP_CREATED);
    if (p->now.what == TASK_START && !t->state)
        move_task(p, t, "SCHEDULED", created);
    else if (p->now.what == TASK_END && !rl_equal(t->state, t->task->state))
        move_task(p, t, t->task->state, RL_POINT(TASK_PROGRESS));
}

static void play_moment(player *p) {
    const rl_mr_job *whole = &p->history->job;
    switch (p->now.what) {
    case JOB_SUBMIT:
        emit_job(p, RL_POINT(JOB_SUBMITTED));
        break;
    case JOB_START:
        p->job.state = "RUNNING";
        p->job.start_ms = p->now.time_ms;
        p->job.maps = whole->maps;
        p->job.reduces = whole->reduces;
        p->job.is_uber = whole->is_uber;
        emit_job(p, RL_POINT(SPLITS_READY) | RL_POINT(JOB_CHANGED));
        break;
    case TASKS_READY:
        emit_job(p, RL_POINT(TASKS_READY));
        break;
    case JOB_END:
        p->job = *whole;
        emit_job(p, RL_POINT(JOB_CHANGED));
        break;
    case TASK_START:
    case TASK_END:
        play_task(p, &p->tasks[p->now.index]);
        break;
    default:
        play_attempt(p, &p->history->attempts.items[p->now.index]);
    }
}

rl_status rl_history_play(const rl_jhist *history, rl_recording_visitor visitor, rl_error *err) {
    const rl_mr_job *job = &history->job;
    player p = {
        history, visitor, .err = err,
        .job = {job->id, job->name, job->user, job->queue, "NEW", .submit_ms = job->submit_ms}};
    p.tasks = RL_NEW_ARRAY(&p.arena, task_state, history->tasks.count);
    RL_EACH (task, history->tasks)
        p.tasks[rl_index_add(&p.task_ids, &p.arena, rl_slice_of(task->id))].task = task;
    list_moments(&p);
    if (p.moments.count)
        p.status = visitor.begin(visitor.context, NULL, p.moments.items[0].time_ms, err);
    for (size_t i = 0; i < p.moments.count && p.status == RL_OK; i++) {
        p.now = p.moments.items[i];
        play_moment(&p);
    }
    rl_arena_release(&p.arena);
    return p.status;
}
