/* 128-bit XXH3, in hexadecimal. It detects accidents, not forgery. */
#ifndef RL_CACHE_DIGEST_H
#define RL_CACHE_DIGEST_H

#include "base/text.h"
#include "format/paths.h"

enum { RL_DIGEST_LENGTH = 32 };

const char *rl_digest_text(rl_arena *arena, const char *text);
/* Of an open file, from its start. NULL if it cannot be read, or on being stopped. */
const char *rl_digest_file(rl_arena *arena, int descriptor, rl_stopper stopper);
/* Of this very build of racklens, since two builds of one version may answer differently. */
const char *rl_digest_build(rl_arena *arena);

#endif
