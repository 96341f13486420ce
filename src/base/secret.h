/* Keeping a password that a user wrote in the wrong place out of what racklens shows. */
#ifndef RL_BASE_SECRET_H
#define RL_BASE_SECRET_H

#include <stdbool.h>

/* Where a password starts in `text`, as in "password=..." or "scheme://user:...@host"; or NULL. */
const char *rl_password_in(const char *text);
/* Whether a line of a file may hold one: as above, as "password: ..." or a shorter word, or
 * anywhere in a server's address. */
bool rl_line_is_secret(const char *line);

#endif
