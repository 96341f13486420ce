/* Quoted strings with backslash escapes, as JSON and Python write them. */
#ifndef RL_BASE_QUOTED_H
#define RL_BASE_QUOTED_H

#include "base/scanner.h"

/* Steps over the string whose opening quote is next, and gives what stands between the quotes.
 * False if it is not closed, or if an escape is malformed or stands for NUL. */
bool rl_scan_quoted(rl_slice *out_body, rl_scanner *s);
/* Decodes a body from rl_scan_quoted into `out`, which has room for as many bytes as the body.
 * Returns the length. */
size_t rl_unescape(char *out, rl_slice body);

#endif
