/* The members of one JSON object as cells of text. JSON libraries turn numbers into doubles, which
 * loses the last zero of the job 1321418.170 and the last digits of a counter; this does not. */
#ifndef RL_BASE_JSON_OBJECT_H
#define RL_BASE_JSON_OBJECT_H

#include "base/text.h"

/* Takes a member. A string comes decoded, null as empty, and anything else as written. Both slices
 * last as long as the text and the scratch space. Returning false refuses the key as repeated. */
typedef bool rl_json_visitor(void *context, rl_slice key, rl_slice cell);

/* Visits the members of `text`, which must be one object and nothing more. `scratch` has room for
 * as many bytes as the text. Numbers may have leading zeros or be NaN or Infinity, as programs
 * write them. Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_json_object_visit(rl_slice text, char *scratch, rl_json_visitor *visit,
                                             void *context, rl_error *err);

/* The cell of each of `count` distinct keys; `data` is NULL where the object lacks the key. Fails
 * as above, or if the object has one of these keys twice. */
RL_MUST_CHECK rl_status rl_json_object_pick(rl_slice *out, rl_slice text, char *scratch,
                                            const rl_slice *keys, size_t count, rl_error *err);

#endif
