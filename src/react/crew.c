#include "react/crew.h"

#include "base/thread.h"

void rl_crew_start(rl_crew *crew, rl_arena *arena) {
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->news, NULL);
    crew->threads = RL_NEW_ARRAY(arena, pthread_t, crew->size);
    crew->waiting = rl_arena_reserve(arena, RL_MOST_WAITING * sizeof *crew->waiting);
}

static void *work(void *context) {
    rl_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (crew->count || !crew->is_ending) {
        if (!crew->count) {
            pthread_cond_wait(&crew->news, &crew->lock);
            continue;
        }
        rl_deed *deed = crew->waiting[crew->first];
        crew->first = (crew->first + 1) % RL_MOST_WAITING;
        crew->count--;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        crew->perform(crew->context, deed);
        pthread_mutex_lock(&crew->lock);
        crew->busy--;
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

bool rl_crew_has_room(rl_crew *crew) {
    pthread_mutex_lock(&crew->lock);
    bool has_room = crew->count < RL_MOST_WAITING;
    pthread_mutex_unlock(&crew->lock);
    return has_room;
}

bool rl_crew_give(rl_crew *crew, rl_deed *deed) {
    pthread_mutex_lock(&crew->lock);
    if (crew->started < crew->size && crew->started <= crew->busy + crew->count)
        crew->started += rl_thread_start(&crew->threads[crew->started], work, crew, NULL) == RL_OK;
    if (crew->started)
        crew->waiting[(crew->first + crew->count++) % RL_MOST_WAITING] = deed;
    pthread_cond_signal(&crew->news);
    pthread_mutex_unlock(&crew->lock);
    return crew->started > 0;
}

bool rl_crew_is_idle(rl_crew *crew) {
    pthread_mutex_lock(&crew->lock);
    bool is_idle = !crew->count && !crew->busy;
    pthread_mutex_unlock(&crew->lock);
    return is_idle;
}

void rl_crew_end(rl_crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->is_ending = true;
    pthread_cond_broadcast(&crew->news);
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < crew->started; i++)
        pthread_join(crew->threads[i], NULL);
    pthread_cond_destroy(&crew->news);
    pthread_mutex_destroy(&crew->lock);
}
