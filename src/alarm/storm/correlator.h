/* Makes composite events of others. What it sends depends only on the events, relations and times
 * that it is given: it reads no clock, and asks nobody. README.md works an example through.
 *
 * Each `now_us` is when something reached the correlator, as opposed to when it happened. One that
 * is earlier than the last is taken for the last. */
#ifndef RL_ALARM_STORM_CORRELATOR_H
#define RL_ALARM_STORM_CORRELATOR_H

#include "alarm/bulletin.h"
#include "alarm/storm/relation.h"
#include "alarm/storm/rules.h"

typedef struct rl_correlator rl_correlator;

/* Borrows `rules`. */
rl_correlator *rl_correlator_create(const rl_storm_rules *rules, rl_bulletin_sink outlet);
/* Accepts NULL. Storms that go on are not ended. */
void rl_correlator_destroy(rl_correlator *correlator);

/* Takes the relation, in place of any of that dimension. */
void rl_correlator_learn(rl_correlator *correlator, rl_relation *relation);
/* `event` was received or read. Also advances. False if it would count, but for its user. */
bool rl_correlator_add(rl_correlator *correlator, const rl_event *event, int64_t now_us);
/* Sends whatever falls due until then, however often or seldom it is called. */
void rl_correlator_advance(rl_correlator *correlator, int64_t now_us);
/* Goes on until every storm has ended, as it would if no more events came, or the outlet refuses.
 */
void rl_correlator_drain(rl_correlator *correlator);

/* After a restart, and before any other event: one that an earlier correlator sent. Give those
 * since rl_correlator_recall_from, and then add all events since rl_correlator_replay_from. */
void rl_correlator_recall(rl_correlator *correlator, const rl_event *composite);
int64_t rl_correlator_recall_from(int64_t now_us);
int64_t rl_correlator_replay_from(const rl_correlator *correlator, int64_t now_us);

/* Whether it is about to announce a storm, and would do better with fresh relations. */
bool rl_correlator_is_gathering(const rl_correlator *correlator);
/* How often it has met one of the limits in docs/storms.md, and left something out. */
uint64_t rl_correlator_overflows(const rl_correlator *correlator);

#endif
