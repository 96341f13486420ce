#include "ftb/caller.h"

#include "base/thread.h"
#include "event/descriptor.h"
#include "ftb/lock.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>

enum { RETRY_MS = 100, JOIN_S = 5 };

struct rl_ftb_caller {
    rl_ftb_inbox *inbox; /* NULL once it is stopped */
    pthread_t thread;
    int bell;
    bool is_busy;
};

static void destroy(rl_ftb_caller *caller) {
    if (caller->bell >= 0)
        close(caller->bell);
    free(caller);
}

static void wait_for_input(int bell, int agent) {
    struct pollfd inputs[] = {{.fd = bell, .events = POLLIN}, {.fd = agent, .events = POLLIN}};
    eventfd_t rings;
    if (poll(inputs, RL_COUNT_OF(inputs), agent < 0 ? RETRY_MS : -1) > 0 && inputs[0].revents)
        eventfd_read(bell, &rings);
}

static void *run(void *context) {
    rl_ftb_caller *caller = context;
    rl_ftb_hold hold;
    while (rl_ftb_lock(&hold, RL_FTB_RECEIVING) && caller->inbox) {
        FTB_receive_event_t event;
        rl_ftb_callback callback = {0};
        bool is_idle = !rl_ftb_inbox_next_call(&event, &callback, caller->inbox);
        int agent = is_idle ? rl_subscriber_descriptor(caller->inbox->subscriber) : -1;
        caller->is_busy = callback.function != NULL;
        rl_ftb_unlock(&hold);
        if (is_idle)
            wait_for_input(caller->bell, agent);
        else if (callback.function)
            callback.function(&event, callback.arg);
    }
    destroy(caller);
    rl_ftb_unlock(&hold);
    return NULL;
}

rl_ftb_caller *rl_ftb_caller_start(rl_ftb_inbox *inbox) {
    rl_ftb_caller *caller = malloc(sizeof *caller);
    if (!caller)
        return NULL;
    int bell = rl_descriptor_set_apart(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    *caller = (rl_ftb_caller){.inbox = inbox, .bell = bell};
    if (caller->bell >= 0 && rl_thread_start(&caller->thread, run, caller, NULL) == RL_OK)
        return caller;
    destroy(caller);
    return NULL;
}

void rl_ftb_caller_wake(rl_ftb_caller *caller) {
    if (caller)
        eventfd_write(caller->bell, 1);
}

bool rl_ftb_caller_is_busy(const rl_ftb_caller *caller) {
    return caller->is_busy;
}

pthread_t rl_ftb_caller_stop(rl_ftb_caller *caller) {
    caller->inbox = NULL;
    rl_ftb_caller_wake(caller);
    return caller->thread;
}

void rl_ftb_caller_forget(rl_ftb_caller *caller) {
    if (pthread_equal(caller->thread, pthread_self()))
        caller->inbox = NULL;
    else
        destroy(caller);
}

void rl_ftb_caller_join(pthread_t thread) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += JOIN_S;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (pthread_equal(thread, pthread_self()) || pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
    pthread_setcancelstate(cancel_state, NULL);
}
