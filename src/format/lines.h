/* A stream's lines. `rl_lines lines = {.stream = stream};` */
#ifndef RL_FORMAT_LINES_H
#define RL_FORMAT_LINES_H

#include "format/stream.h"

typedef struct rl_lines {
    rl_stream *stream; /* borrowed */

    /* The latest line, without its LF or CR LF; valid until the next. */
    rl_slice text;
    int64_t number; /* from 1 */
    bool is_cut;    /* it has no line end, as while it is being written */
    uint64_t bytes; /* in it and all before it */

    rl_status status; /* why there are no more */
} rl_lines;

/* False at the end, or after a failure, whose error has the file and the line:
 *
 *     while (status == RL_OK && rl_lines_next(&lines, err))
 *         status = ...;
 *     return status == RL_OK ? lines.status : status; */
bool rl_lines_next(rl_lines *lines, rl_error *err);

#endif
