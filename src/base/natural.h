/* The order in which n2 comes before n10. */
#ifndef RL_BASE_NATURAL_H
#define RL_BASE_NATURAL_H

#include "base/text.h"

/* A lone digit grows the most, to a mark, a length and itself. */
enum { RL_NATURAL_GROWTH = 3 };

/* Bytes that compare as the texts do in that order. `key` has room for that many times the text. */
rl_slice rl_natural_key(unsigned char *key, rl_slice text);

#endif
