/* JSON Lines: one object on each line. base/json_object.h takes a line apart. */
#ifndef RL_FORMAT_JSONL_H
#define RL_FORMAT_JSONL_H

#include "format/stream.h"

/* `rl_jsonl jsonl = {.stream = stream};` The stream is borrowed. */
typedef struct rl_jsonl {
    rl_stream *stream;

    /* The latest line, valid until the next. */
    rl_slice text;
    char *scratch; /* as long as the text */
    int64_t line;  /* from 1 */
    bool is_cut;   /* it has no line end, as while it is being written */

    size_t scratch_capacity;
} rl_jsonl;

/* Reads the next line that is not blank and checks that it is UTF-8; `text` is empty at the end.
 * Errors have the file and the line. */
RL_MUST_CHECK rl_status rl_jsonl_next(rl_jsonl *jsonl, rl_error *err);
void rl_jsonl_release(rl_jsonl *jsonl);

/* Whether `head`, the start of a file, opens a JSON object or an array of them. */
bool rl_jsonl_recognises(rl_slice head);

#endif
