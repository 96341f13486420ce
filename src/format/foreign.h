/* Files that no reader here understands, known by their first bytes, so that an error can say what
 * they are in place of complaining about their "header". */
#ifndef RL_FORMAT_FOREIGN_H
#define RL_FORMAT_FOREIGN_H

#include "base/text.h"

/* Fails with RL_ERR_INPUT and no location unless `head`, the start of a file, may be UTF-8 text. */
RL_MUST_CHECK rl_status rl_refuse_foreign(rl_slice head, rl_error *err);

#endif
