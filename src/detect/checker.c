#include "detect/detect.h"

#include "base/cores.h"
#include "base/thread.h"
#include "detect/device.h"
#include "detect/sweep.h"

#include <stdlib.h>
#include <sys/mman.h>

const char *const rl_detect_path_names[RL_PATH_COUNT] = {"auto",   "scalar", "avx2",
                                                         "avx512", "opencl", "hybrid"};

enum {
    MOST_THREADS = 1024,
    HUGE_PAGE_BYTES = 2 << 20,
    POINTS_WORTH_A_THREAD = 1 << 16,
    SLABS_PER_THREAD = 4 /* so that one which is held up delays the rest little */
};

/* One check, while it runs. */
typedef struct job {
    const rl_check *check;
    rl_rules rules;
    rl_slabs slabs;
    rl_findings findings; /* this and the rest are under the checker's lock */
    rl_status status;
    rl_error *err;
} job;

typedef struct worker {
    rl_checker *checker;
    pthread_t thread;
    char *buffers;
} worker;

struct rl_checker {
    rl_cpu_path path;
    rl_device *device;
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    job *job;
    int wanted, busy; /* helpers that may still join the job, and that are in it */
    bool is_closing;
    int helpers;      /* that have started */
    worker workers[]; /* the caller, then those */
};

static bool find_cpu_path(rl_cpu_path *out, rl_detect_path path) {
    *out = (rl_cpu_path){&rl_scalar_f32, &rl_scalar_f64};
    bool takes_any = path != RL_PATH_SCALAR && path != RL_PATH_AVX2 && path != RL_PATH_AVX512;
#ifdef __x86_64__
    if ((takes_any || path == RL_PATH_AVX512) && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq")) {
        *out = (rl_cpu_path){&rl_avx512_f32, &rl_avx512_f64};
        return true;
    }
    if ((takes_any || path == RL_PATH_AVX2) && __builtin_cpu_supports("avx2")) {
        *out = (rl_cpu_path){&rl_avx2_f32, &rl_avx2_f64};
        return true;
    }
#endif
    return takes_any || path == RL_PATH_SCALAR;
}

/* The caller's share is the device's, if there is one. */
static void work(const worker *self, job *j) {
    rl_checker *checker = self->checker;
    rl_findings found = {0};
    rl_status status = RL_OK;
    rl_error err;
    if (checker->device && self == checker->workers) {
        status =
            rl_device_run(found.highest, checker->device, j->check, &j->rules, &j->slabs, &err);
    } else {
        const rl_sweep sweep = {j->check, &j->rules, checker->path, self->buffers};
        for (rl_box slab; status == RL_OK && rl_slabs_take(&slab, &j->slabs);)
            status = rl_sweep_run(found.highest, &sweep, slab, &err);
    }

    pthread_mutex_lock(&checker->lock);
    rl_findings_merge(&j->findings, &found);
    if (status != RL_OK && j->status == RL_OK) {
        j->status = status;
        if (j->err)
            *j->err = err;
    }
    pthread_mutex_unlock(&checker->lock);
}

static void *help(void *context) {
    const worker *self = context;
    rl_checker *checker = self->checker;
    pthread_mutex_lock(&checker->lock);
    while (!checker->is_closing) {
        if (checker->wanted == 0) {
            pthread_cond_wait(&checker->has_work, &checker->lock);
            continue;
        }
        checker->wanted--;
        checker->busy++;
        job *j = checker->job;
        pthread_mutex_unlock(&checker->lock);
        work(self, j);
        pthread_mutex_lock(&checker->lock);
        if (--checker->busy == 0)
            pthread_cond_signal(&checker->is_idle);
    }
    pthread_mutex_unlock(&checker->lock);
    return NULL;
}

/* In a huge page, where one is to be had, a tile's planes do not evict each other from the cache.
 */
static rl_status equip(worker *w, rl_checker *checker, rl_error *err) {
    void *buffers = aligned_alloc(HUGE_PAGE_BYTES, RL_SWEEP_BYTES);
    if (!buffers)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for a checker's buffers");
    madvise(buffers, RL_SWEEP_BYTES, MADV_HUGEPAGE);
    *w = (worker){.checker = checker, .buffers = buffers};
    return RL_OK;
}

static rl_status start_helper(rl_checker *checker, rl_error *err) {
    worker *w = &checker->workers[1 + checker->helpers];
    rl_status status = equip(w, checker, err);
    if (status != RL_OK)
        return status;
    status = rl_thread_start(&w->thread, help, w, err);
    if (status == RL_OK)
        checker->helpers++;
    else
        free(w->buffers);
    return status;
}

rl_status rl_checker_create(rl_checker **out, const rl_checker_options *options, rl_error *err) {
    *out = NULL;
    rl_cpu_path path;
    if (!find_cpu_path(&path, options->path)) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "this processor cannot take the path '%s'",
                     rl_detect_path_names[options->path]);
        rl_error_hint(err, "the path 'auto' is the widest that it has");
        return RL_ERR_SYSTEM;
    }
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return rl_fail(err, RL_ERR_USAGE, NULL, "a check takes 1 to %d threads, not %d",
                       MOST_THREADS, options->threads);
    int threads = options->threads ? options->threads : rl_usable_cores();
    int helpers = options->path == RL_PATH_OPENCL   ? 0
                  : options->path == RL_PATH_HYBRID ? threads
                                                    : threads - 1;

    rl_checker *checker = calloc(1, sizeof *checker + (size_t)(1 + helpers) * sizeof(worker));
    if (!checker)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for a checker");
    checker->path = path;
    pthread_mutex_init(&checker->lock, NULL);
    pthread_cond_init(&checker->has_work, NULL);
    pthread_cond_init(&checker->is_idle, NULL);
    rl_status status = equip(checker->workers, checker, err);
    if (status == RL_OK && (options->path == RL_PATH_OPENCL || options->path == RL_PATH_HYBRID))
        status = rl_device_open(&checker->device, err);
    while (status == RL_OK && checker->helpers < helpers)
        status = start_helper(checker, err);
    if (status == RL_OK)
        *out = checker;
    else
        rl_checker_destroy(checker);
    return status;
}

void rl_checker_destroy(rl_checker *checker) {
    if (!checker)
        return;
    pthread_mutex_lock(&checker->lock);
    checker->is_closing = true;
    pthread_cond_broadcast(&checker->has_work);
    pthread_mutex_unlock(&checker->lock);
    for (int i = 0; i <= checker->helpers; i++) {
        if (i > 0)
            pthread_join(checker->workers[i].thread, NULL);
        free(checker->workers[i].buffers);
    }
    rl_device_close(checker->device);
    pthread_cond_destroy(&checker->is_idle);
    pthread_cond_destroy(&checker->has_work);
    pthread_mutex_destroy(&checker->lock);
    free(checker);
}

static int64_t slab_points(const rl_checker *checker, int64_t points) {
    int64_t share = checker->helpers ? points / (1 + checker->helpers) / SLABS_PER_THREAD : points;
    if (checker->device && share > RL_DEVICE_SLAB_POINTS)
        return RL_DEVICE_SLAB_POINTS;
    return share > POINTS_WORTH_A_THREAD ? share : POINTS_WORTH_A_THREAD;
}

static void share_out(rl_checker *checker, job *j) {
    pthread_mutex_lock(&checker->lock);
    checker->job = j;
    for (; checker->wanted < checker->helpers && checker->wanted < j->slabs.count - 1;
         checker->wanted++)
        pthread_cond_signal(&checker->has_work);
    pthread_mutex_unlock(&checker->lock);

    work(checker->workers, j);

    pthread_mutex_lock(&checker->lock);
    checker->wanted = 0;
    while (checker->busy > 0)
        pthread_cond_wait(&checker->is_idle, &checker->lock);
    pthread_mutex_unlock(&checker->lock);
}

static double value_at(const rl_field *field, const int64_t at[RL_AXES]) {
    union {
        float f32;
        double f64;
    } value = {.f64 = 0};
    rl_field_gather(&value, rl_box_of_point(at), field);
    return field->grid.type == RL_FIELD_F32 ? value.f32 : value.f64;
}

rl_status rl_checker_run(rl_findings *out, rl_checker *checker, const rl_check *check,
                         rl_error *err) {
    *out = (rl_findings){0};
    job j = {.check = check, .err = err};
    rl_status status = rl_rules_make(&j.rules, check, err);
    if (status != RL_OK)
        return status;
    rl_slabs_init(&j.slabs, check->region, slab_points(checker, rl_box_points(check->region)));
    share_out(checker, &j);
    if (j.status != RL_OK)
        return j.status;

    for (rl_detector detector = 0; detector < RL_DETECTOR_COUNT; detector++) {
        rl_finding *finding = &j.findings.highest[detector];
        finding->limit = j.rules.limits[detector];
        if (finding->score > 0)
            finding->value = value_at(check->field, finding->at);
    }
    rl_findings_merge(out, &j.findings);
    return RL_OK;
}
