#include "cli/events/sender.h"

#include "base/time.h"
#include "cli/diagnostic.h"
#include "cli/signals.h"

#include <poll.h>

#define PATIENCE_US (10 * RL_SECOND_US)

enum { NAP_MS = 100 };

rl_status rl_sender_open(rl_sender *sender, const rl_invocation *call, const char *socket,
                         rl_error *err) {
    sender->call = call;
    sender->seqnum = (uint16_t)rl_time_now();
    return rl_publisher_open(&sender->publisher, socket, err);
}

rl_status rl_sender_send(rl_sender *sender, const rl_event *event, rl_error *err) {
    int64_t deadline_us = rl_steady_us() + PATIENCE_US;
    rl_event numbered = *event;
    numbered.seqnum = ++sender->seqnum;
    for (;;) {
        rl_status status = rl_publisher_send(sender->publisher, &numbered, err);
        if (status != RL_ERR_SYSTEM || *rl_signals_flag())
            return status;
        if (rl_steady_us() > deadline_us) {
            if (!sender->is_patient)
                return status;
            rl_cli_warn(sender->call, "%s; still trying", err->message);
            deadline_us = INT64_MAX;
        }
        poll(NULL, 0, NAP_MS);
    }
}

void rl_sender_keep_up(rl_sender *sender) {
    rl_status status = sender->publisher ? rl_publisher_confirm(sender->publisher, 0, NULL) : RL_OK;
    (void)status; /* there is always the next lull */
}

rl_status rl_sender_finish(rl_sender *sender, rl_status status, rl_error *err) {
    if (sender->publisher && status == RL_OK)
        status = rl_publisher_confirm(sender->publisher, PATIENCE_US, err);
    rl_publisher_close(sender->publisher);
    sender->publisher = NULL;
    return status;
}
