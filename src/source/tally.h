/* What reading left out or assumed, in a form that adds up over files. */
#ifndef RL_SOURCE_TALLY_H
#define RL_SOURCE_TALLY_H

#include "base/text.h"

#include <stdint.h>

/* How often something was noted, and where first. `what` is as for rl_sink_note. */
typedef struct rl_tally {
    const char *what, *first;
    int64_t count;
} rl_tally;

typedef RL_ARRAY(rl_tally) rl_tallies;

/* Copies the text. Tallies are added in the order of their files. */
void rl_tallies_add(rl_arena *arena, rl_tallies *tallies, rl_tally later);
/* "2 cut-off last lines skipped (first at a.csv:7)" */
rl_strings rl_tallies_words(rl_arena *arena, rl_tallies tallies);

#endif
