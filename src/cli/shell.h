/* Words as a shell has them typed. */
#ifndef RL_CLI_SHELL_H
#define RL_CLI_SHELL_H

#include "base/text.h"

/* The words of a line that is still being typed, less their quotes. The last may be empty, or lack
 * its closing quote. Nothing is expanded but a leading ~/. */
rl_strings rl_shell_split(rl_arena *arena, const char *line);
/* `word` as it would be typed in a shell. */
const char *rl_shell_word(rl_arena *arena, const char *word);

#endif
