#include "format/lines.h"

#include <string.h>

/* With its line end, so that it is empty only at the end of the file. */
static rl_status read_line(rl_slice *out, rl_stream *stream, rl_error *err) {
    for (;;) {
        *out = rl_stream_window(stream);
        const char *end = memchr(out->data, '\n', out->length);
        if (end)
            out->length = (size_t)(end - out->data) + 1;
        if (out->length > RL_MAX_RECORD_BYTES)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the line is longer than 2 MB");
        if (end || rl_stream_is_complete(stream)) {
            rl_stream_consume(stream, out->length);
            return RL_OK;
        }
        rl_status status = rl_stream_extend(stream, err);
        if (status != RL_OK)
            return status;
    }
}

bool rl_lines_next(rl_lines *lines, rl_error *err) {
    lines->status = read_line(&lines->text, lines->stream, err);
    if (lines->status != RL_OK) {
        rl_location where = rl_stream_location(lines->stream, lines->number + 1);
        rl_error_locate(err, &where);
    }
    if (lines->status != RL_OK || !lines->text.length) {
        lines->text.length = 0;
        return false;
    }
    lines->number++;
    lines->bytes += lines->text.length;
    lines->is_cut = !rl_slice_strip_end(&lines->text, "\n");
    rl_slice_strip_end(&lines->text, "\r");
    return true;
}
