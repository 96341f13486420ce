/* Temporary folders. */
#ifndef RL_BASE_FOLDER_H
#define RL_BASE_FOLDER_H

#include "base/text.h"

/* $TMPDIR, or else /tmp. */
const char *rl_temporary_place(void);
/* Makes a new folder there, for this user alone. `*out` is NULL after a failure. */
RL_MUST_CHECK rl_status rl_temporary_folder(const char **out, rl_arena *arena, rl_error *err);
/* The same, with a name that is `stem`, a dash and six letters or digits. */
RL_MUST_CHECK rl_status rl_temporary_folder_named(const char **out, rl_arena *arena,
                                                  const char *stem, rl_error *err);
/* With all that it holds, as far as it can. A link is removed, and never followed. */
void rl_folder_remove(const char *path);

#endif
