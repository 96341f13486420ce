/* A subcommand of `racklens events` is one file here, and one row in commands/events.c. Its name is
 * both words, as in "events watch". This is what they have in common. */
#ifndef RL_CLI_EVENTS_EVENTS_H
#define RL_CLI_EVENTS_EVENTS_H

#include "cli/command.h"
#include "event/subscription.h"
#include "notice/notice.h"

/* A row for `own_flags`. */
#define RL_SOCKET_FLAG                                                                             \
    {                                                                                              \
        RL_CLI_OWN, "--socket", NULL, "SOCKET",                                                    \
            "the agent's, as a path or tcp://HOST:PORT; else $RACKLENS_SOCKET, else the "          \
            "system's, else a private agent's"                                                     \
    }

#define RL_READY_FLAG                                                                              \
    {                                                                                              \
        RL_CLI_OWN, "--ready-file", NULL, "FILE",                                                  \
            "make FILE once it is subscribed, for a script to wait on"                             \
    }

/* The socket to give to the clients in src/event, which may be NULL. It also ends the PATH with
 * this program's folder, where a private agent is then found, so call it before any thread starts.
 */
const char *rl_events_socket(const rl_invocation *call);

/* For a command with no other end: whether a signal has asked it to stop, which is then no failure.
 * It has most of a second to do so, or see rl_signals_allow_longer. */
bool rl_events_should_stop(void);

/* Notes on stderr what it is now `doing`, and makes any --ready-file. */
RL_MUST_CHECK rl_status rl_events_ready(const rl_invocation *call, const char *doing,
                                        rl_error *err);

typedef RL_ARRAY(rl_subscription) rl_subscriptions;

/* The operands, or with none, one that matches everything. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_events_operands(rl_subscriptions *out, const rl_invocation *call,
                                           rl_error *err);
/* A time, or a duration before now. Leaves `*out_us` alone if the flag was not given. */
RL_MUST_CHECK rl_status rl_events_time(int64_t *out_us, const rl_invocation *call, const char *flag,
                                       rl_error *err);

/* A line on stdout, at once, for a command whose formats are rl_notice_forms. Pass the outcome
 * through rl_stdout_finish, to which a reader that has left is no failure. */
RL_MUST_CHECK rl_status rl_events_print(const rl_invocation *call, const rl_event *event,
                                        rl_error *err);

#endif
