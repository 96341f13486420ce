#include "format/jsonl.h"

#include "base/scanner.h"
#include "base/utf8.h"

#include <stdlib.h>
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

static rl_status advance(rl_jsonl *jsonl, rl_error *err) {
    rl_slice line;
    do {
        jsonl->line++;
        rl_status status = read_line(&line, jsonl->stream, err);
        if (status != RL_OK)
            return status;
        jsonl->text = rl_slice_trim(line);
    } while (line.length && !jsonl->text.length);

    if (!rl_utf8_is_valid(jsonl->text))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line is not valid UTF-8");
    if (line.length > jsonl->scratch_capacity) {
        char *scratch = realloc(jsonl->scratch, line.length);
        if (!scratch)
            return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
        jsonl->scratch = scratch;
        jsonl->scratch_capacity = line.length;
    }
    return RL_OK;
}

rl_status rl_jsonl_next(rl_jsonl *jsonl, rl_error *err) {
    rl_status status = advance(jsonl, err);
    if (status != RL_OK) {
        rl_location where = rl_stream_location(jsonl->stream, jsonl->line);
        rl_error_locate(err, &where);
    }
    return status;
}

void rl_jsonl_release(rl_jsonl *jsonl) {
    free(jsonl->scratch);
    *jsonl = (rl_jsonl){0};
}

bool rl_jsonl_recognises(rl_slice head) {
    rl_scanner s = rl_scanner_of(rl_slice_trim(head));
    rl_scan_take(&s, '[');
    rl_scan_while(&s, rl_is_blank);
    if (!rl_scan_take(&s, '{'))
        return false;
    rl_scan_while(&s, rl_is_blank);
    return rl_scan_take(&s, '"') || rl_scan_take(&s, '}');
}
