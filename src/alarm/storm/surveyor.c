#include "alarm/storm/survey.h"

#include "base/thread.h"

/* As far back as events are likely to be, when they are late. */
static const int64_t reach_us = 7200 * RL_SECOND_US;
static const int64_t youth_us = 10 * RL_SECOND_US;

typedef struct tray {
    rl_relation *relation;
    rl_error failure; /* of the last survey */
    bool is_failure_new;
} tray;

struct rl_surveyor {
    rl_arena arena;
    rl_inquiry inquiry;
    rl_strings dimensions;
    int64_t interval_us;
    pthread_t thread;
    atomic_bool is_stopping;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t woken;
    tray *trays;
    int64_t ended_us, due_us; /* of the last survey and the next; steady */
};

static void survey_one(rl_surveyor *surveyor, size_t index) {
    rl_relation *relation = NULL;
    rl_error failure = {0};
    if (rl_survey(&relation, &surveyor->inquiry, surveyor->dimensions.items[index],
                  rl_time_now() - reach_us, &failure) == RL_OK)
        failure = (rl_error){0};
    pthread_mutex_lock(&surveyor->lock);
    tray *to = &surveyor->trays[index];
    if (relation) {
        rl_relation_destroy(to->relation);
        to->relation = relation;
    }
    if (!rl_equal(failure.message, to->failure.message))
        to->is_failure_new = !relation;
    to->failure = failure;
    pthread_mutex_unlock(&surveyor->lock);
}

static void rest(rl_surveyor *surveyor) {
    pthread_mutex_lock(&surveyor->lock);
    surveyor->ended_us = rl_steady_us();
    surveyor->due_us = surveyor->ended_us + surveyor->interval_us;
    while (!surveyor->is_stopping &&
           rl_steady_cond_wait(&surveyor->woken, &surveyor->lock, surveyor->due_us))
        continue;
    pthread_mutex_unlock(&surveyor->lock);
}

static void *work(void *context) {
    rl_surveyor *surveyor = context;
    while (!surveyor->is_stopping) {
        for (size_t i = 0; i < surveyor->dimensions.count && !surveyor->is_stopping; i++)
            survey_one(surveyor, i);
        rest(surveyor);
    }
    return NULL;
}

rl_status rl_surveyor_start(rl_surveyor **out, const rl_inquiry *inquiry, rl_strings dimensions,
                            int64_t interval_us, rl_error *err) {
    rl_arena arena = {0};
    rl_surveyor *surveyor = RL_NEW(&arena, rl_surveyor);
    tray *trays = RL_NEW_ARRAY(&arena, tray, dimensions.count);
    *surveyor = (rl_surveyor){
        arena,         *inquiry, dimensions, interval_us, .lock = PTHREAD_MUTEX_INITIALIZER,
        .trays = trays};
    surveyor->inquiry.stop = &surveyor->is_stopping;
    rl_steady_cond_init(&surveyor->woken);
    rl_status status = rl_thread_start(&surveyor->thread, work, surveyor, err);
    *out = status == RL_OK ? surveyor : NULL;
    if (status != RL_OK)
        rl_arena_release(&arena);
    return status;
}

void rl_surveyor_stop(rl_surveyor *surveyor) {
    if (!surveyor)
        return;
    pthread_mutex_lock(&surveyor->lock);
    surveyor->is_stopping = true;
    pthread_cond_signal(&surveyor->woken);
    pthread_mutex_unlock(&surveyor->lock);
    pthread_join(surveyor->thread, NULL);
    for (size_t i = 0; i < surveyor->dimensions.count; i++)
        rl_relation_destroy(surveyor->trays[i].relation);
    rl_arena_release(&surveyor->arena);
}

bool rl_surveyor_is_ready(rl_surveyor *surveyor) {
    pthread_mutex_lock(&surveyor->lock);
    bool is_ready = surveyor->ended_us != 0;
    pthread_mutex_unlock(&surveyor->lock);
    return is_ready;
}

void rl_surveyor_hurry(rl_surveyor *surveyor) {
    pthread_mutex_lock(&surveyor->lock);
    if (surveyor->ended_us + youth_us < surveyor->due_us) {
        surveyor->due_us = surveyor->ended_us + youth_us;
        pthread_cond_signal(&surveyor->woken);
    }
    pthread_mutex_unlock(&surveyor->lock);
}

rl_status rl_surveyor_take(rl_relation **out, rl_surveyor *surveyor, size_t index, rl_error *err) {
    rl_status status = RL_OK;
    pthread_mutex_lock(&surveyor->lock);
    tray *from = &surveyor->trays[index];
    *out = from->relation;
    from->relation = NULL;
    if (!*out && from->is_failure_new) {
        from->is_failure_new = false;
        *err = from->failure;
        status = err->status;
    }
    pthread_mutex_unlock(&surveyor->lock);
    return status;
}
