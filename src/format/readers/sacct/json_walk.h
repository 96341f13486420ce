/* Steps through a JSON document that is too large to hold, a member or an item at a time:
 *
 *     for (bool is_first = true; rl_json_walk_item(walk, is_first); is_first = false)
 *         use(rl_json_walk_load(walk));
 *
 * After a failure, which stays in `status`, every function gives false or NULL. */
#ifndef RL_FORMAT_SACCT_JSON_WALK_H
#define RL_FORMAT_SACCT_JSON_WALK_H

#include "format/stream.h"

#include <jansson.h>

/* `rl_json_walk walk = {.stream = stream, .err = err, .line = 1};` */
typedef struct rl_json_walk {
    rl_stream *stream;
    rl_error *err;
    int64_t line;
    uint64_t bytes; /* passed so far */
    rl_status status;
    char key[64]; /* of the latest member, as written; cut if it is longer */
} rl_json_walk;

/* The first character of what comes next, or NUL at the end. */
char rl_json_walk_peek(rl_json_walk *walk);
/* Each moves to the next value of an object or an array, or else past its end and gives false. */
bool rl_json_walk_member(rl_json_walk *walk, bool is_first);
bool rl_json_walk_item(rl_json_walk *walk, bool is_first);
/* Each passes one value, of at most RL_MAX_RECORD_BYTES. The caller owns a loaded one, in which
 * every number is a real. Of a skipped one, only the brackets and quotes are checked. */
json_t *rl_json_walk_load(rl_json_walk *walk);
void rl_json_walk_skip(rl_json_walk *walk);

#endif
