/* The question in a request: words as `racklens query` takes them, less those that carry SQL. */
#ifndef RL_SERVER_WORDS_H
#define RL_SERVER_WORDS_H

#include "server/request.h"

typedef struct rl_asked {
    rl_strings words;
    const char *format;
    bool marks_keys;
} rl_asked;

/* From the named parameters of the URL, and then from the body's "words". `formats` has the default
 * first, and ends with NULL. Refuses the request if it is false. */
bool rl_asked_read(rl_asked *out, rl_request *request, const char *const *formats);
/* Two of its checks, for other handlers. */
bool rl_check_words(rl_request *request, rl_strings words);
bool rl_check_format(rl_request *request, const char *format, const char *const *formats);

#endif
