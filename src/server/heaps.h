/* Keeps what glibc's malloc holds near to what is in use. With another libc these do nothing. */
#ifndef RL_SERVER_HEAPS_H
#define RL_SERVER_HEAPS_H

#include <stdint.h>

/* Call it before starting threads. */
void rl_heaps_limit(void);
/* Gives free pages back to the system, if it is a while since `*last_us`, which it then sets. */
void rl_heaps_trim(int64_t *last_us);

#endif
