/* JSON strings, for whoever writes JSON by hand. */
#ifndef RL_RENDER_JSON_H
#define RL_RENDER_JSON_H

#include "render/printer.h"

/* Quoted, or null for NULL. Safe for a terminal; a byte that is not UTF-8 becomes U+FFFD. */
void rl_print_json_string(rl_printer *printer, const char *text);

#endif
