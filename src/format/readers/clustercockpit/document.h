/* A whole JSON file of a job archive. */
#ifndef RL_FORMAT_READERS_CLUSTERCOCKPIT_DOCUMENT_H
#define RL_FORMAT_READERS_CLUSTERCOCKPIT_DOCUMENT_H

#include "format/stream.h"

#include <jansson.h>

/* Reads the rest of the stream, which must be one object. The caller releases `*out`, which is NULL
 * on failure. Errors name the file, and the line if there is one to blame. */
RL_MUST_CHECK rl_status rl_cockpit_load(json_t **out, rl_stream *stream, rl_error *err);

/* The text of an object's member, which is empty if it has no such string. */
rl_slice rl_cockpit_text(const json_t *object, const char *key);

#endif
