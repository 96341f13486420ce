/* Staging's verdicts as rows of a store's table. docs/stage-verdicts.md says what each column
 * means.
 *
 * A verdict comes as an event, whose details have the names of the columns. Whether straight from
 * the checker or by way of the backplane, it gives a row with the same keys, and so counts once. */
#ifndef RL_RECORD_VERDICTS_H
#define RL_RECORD_VERDICTS_H

#include "event/event.h"
#include "store/intake.h"

#define RL_VERDICT_TABLE "stage_verdicts"

/* The names of such events, in RL_STAGE_SPACE. The first is never published. */
#define RL_VERSION_CLEAN "VERSION_CLEAN"
#define RL_VERSION_SUSPECT "VERSION_SUSPECT"
#define RL_VERSION_DAMAGED "VERSION_DAMAGED"

/* Whether it is one of the last two. */
bool rl_is_alarm(const rl_event *event);

/* Half of the origin in a verdict's id is a mark of the user who checked it. This gives `origin`
 * with that user's. */
uint64_t rl_verdict_origin(uint64_t origin, const char *user);

/* The backplane carries only alarms, so they do not count among the versions checked: every
 * version would seem to be corrupt. */
typedef enum rl_verdict_source {
    RL_AS_CHECKED,
    RL_AS_RECORDED,
    RL_AS_CLAIMED, /* recorded, with its publisher's mark on its id, so it changes no other's row */
} rl_verdict_source;

/* Adds the table too, if the intake lacks it. A detail that is malformed gives no cell. */
void rl_verdict_intake_add(rl_intake *intake, const rl_event *event, int64_t time_us,
                           rl_verdict_source source);

#endif
