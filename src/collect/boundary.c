#include "collect/collect.h"

#include "base/time.h"

#include <poll.h>

enum { SHORT_NAP_US = 200 * 1000 };

/* The kernel may prolong a poll by 0.5%, so a long one stops short and leaves a short one. */
static bool nap(int64_t duration_us, int stop_fd) {
    if (duration_us > SHORT_NAP_US)
        duration_us -= duration_us / 100;
    struct timespec timeout = {duration_us / RL_SECOND_US, duration_us % RL_SECOND_US * 1000};
    return ppoll(&(struct pollfd){.fd = stop_fd, .events = POLLIN}, 1, &timeout, NULL) == 0;
}

bool rl_boundary_wait(int64_t *time_us, int64_t interval_us, int stop_fd) {
    for (int64_t now = rl_time_now();;) {
        int64_t boundary = (now / interval_us + 1) * interval_us;
        if (!nap(boundary - now, stop_fd))
            return false;
        now = rl_time_now();
        /* After a suspension or a step of the clock, that boundary would be a lie. */
        if (now >= boundary && now - boundary < interval_us / 2) {
            *time_us = boundary;
            return true;
        }
    }
}
