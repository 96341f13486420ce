#include "depot/inspector.h"

#include "base/thread.h"
#include "detect/thresholds.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct rl_inspector {
    const rl_depot_options *options;
    pthread_t thread;
    int bell;
    atomic_bool has_findings; /* hands them over, since the bell orders no memory */

    /* The thread's own. */
    rl_checker *checker;
    rl_threshold_file *thresholds;
    struct stat thresholds_seen;

    pthread_mutex_t lock;
    pthread_cond_t change;
    rl_inspection *inspection; /* until it is done */
    bool has_thread, is_ready, should_stop;
    rl_error failure; /* to get ready */
};

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* A failure leaves the thresholds as they were, and is not repeated until the file changes. */
static rl_status read_thresholds(rl_inspector *self, rl_error *err) {
    const char *path = self->options->thresholds;
    if (!path)
        return RL_OK;
    struct stat now;
    if (stat(path, &now))
        now = (struct stat){0};
    if (self->thresholds && is_unchanged(&now, &self->thresholds_seen))
        return RL_OK;
    self->thresholds_seen = now;
    rl_threshold_file *fresh = NULL;
    rl_status status = rl_threshold_file_read(&fresh, path, err);
    if (status == RL_OK) {
        rl_threshold_file_destroy(self->thresholds);
        self->thresholds = fresh;
    }
    return status;
}

static void inspect(rl_inspector *self, rl_inspection *work) {
    const rl_field *field = &work->fields[0];
    rl_error err;
    if (read_thresholds(self, &err) != RL_OK)
        rl_depot_say(self->options, "keeping the thresholds as they were: %s", err.message);
    const rl_thresholds *trained = rl_threshold_file_find(self->thresholds, work->variable);
    rl_thresholds untrained = rl_thresholds_untrained();
    if (trained)
        rl_thresholds_doubt(work->doubt, trained, work->variable, &field->grid);
    else if (self->thresholds)
        snprintf(work->doubt, sizeof work->doubt,
                 "'%s' has no thresholds: it is checked only for NaN, infinity and damage",
                 work->variable);

    for (size_t i = 0; i < field->count; i++)
        if (!rl_cargo_is_intact(&work->lots[i].cargo, field->pieces[i].values)) {
            work->findings.is_suspect = work->is_damaged = true;
            memcpy(work->findings.alarm.at, field->pieces[i].box.low, sizeof(int64_t[RL_AXES]));
            return;
        }

    rl_check check = {.field = field,
                      .region = rl_grid_box(&field->grid),
                      .thresholds = trained ? trained : &untrained};
    for (size_t i = 1; i < work->field_count; i++)
        check.earlier[i - 1] = &work->fields[i];
    if (rl_checker_run(&work->findings, self->checker, &check, &err) != RL_OK)
        work->failure = err;
}

/* On Linux both are the thread's own, and the checker's threads inherit them. A batch thread does
 * not take the core from a writer by waking up. Where they are refused, checks are only less
 * polite. */
static void step_back(int niceness) {
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
}

static void *run(void *context) {
    rl_inspector *self = context;
    step_back(self->options->niceness);
    rl_status status = rl_checker_create(&self->checker, &self->options->checker, &self->failure);
    pthread_mutex_lock(&self->lock);
    self->failure.status = status;
    self->is_ready = true;
    pthread_cond_signal(&self->change);
    while (!self->should_stop) {
        rl_inspection *work = self->inspection;
        if (!work) {
            pthread_cond_wait(&self->change, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        inspect(self, work);
        pthread_mutex_lock(&self->lock);
        self->inspection = NULL;
        pthread_mutex_unlock(&self->lock); /* first, lest the service wait on a thread so meek */
        self->has_findings = true;
        eventfd_write(self->bell, 1);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    rl_checker_destroy(self->checker);
    return NULL;
}

static rl_status start(rl_inspector *self, rl_error *err) {
    self->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->bell < 0)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot start checking: %s", strerror(errno));
    rl_status status = read_thresholds(self, err);
    if (status == RL_OK)
        status = rl_thread_start(&self->thread, run, self, err);
    if (status != RL_OK)
        return status;
    self->has_thread = true;
    pthread_mutex_lock(&self->lock);
    while (!self->is_ready)
        pthread_cond_wait(&self->change, &self->lock);
    pthread_mutex_unlock(&self->lock);
    if (self->failure.status != RL_OK && err)
        *err = self->failure;
    return self->failure.status;
}

rl_status rl_inspector_create(rl_inspector **out, const rl_depot_options *options, rl_error *err) {
    *out = NULL;
    rl_inspector *self = malloc(sizeof *self);
    if (!self)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *self = (rl_inspector){
        .options = options, .lock = PTHREAD_MUTEX_INITIALIZER, .change = PTHREAD_COND_INITIALIZER};
    rl_status status = start(self, err);
    if (status == RL_OK)
        *out = self;
    else
        rl_inspector_destroy(self);
    return status;
}

void rl_inspector_destroy(rl_inspector *inspector) {
    if (!inspector)
        return;
    pthread_mutex_lock(&inspector->lock);
    inspector->should_stop = true;
    pthread_mutex_unlock(&inspector->lock);
    pthread_cond_signal(&inspector->change);
    if (inspector->has_thread)
        pthread_join(inspector->thread, NULL);
    if (inspector->bell >= 0)
        close(inspector->bell);
    rl_threshold_file_destroy(inspector->thresholds);
    free(inspector);
}

void rl_inspector_begin(rl_inspector *inspector, rl_inspection *inspection) {
    pthread_mutex_lock(&inspector->lock);
    inspector->inspection = inspection;
    pthread_mutex_unlock(&inspector->lock);
    pthread_cond_signal(&inspector->change);
}

int rl_inspector_bell(const rl_inspector *inspector) {
    return inspector->bell;
}

bool rl_inspector_has_finished(rl_inspector *inspector) {
    eventfd_t rings;
    return eventfd_read(inspector->bell, &rings) == 0 &&
           atomic_exchange(&inspector->has_findings, false);
}
