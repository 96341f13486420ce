#include "format/readers/clustercockpit/document.h"

#include <string.h>

/* A parsed value takes about 40 bytes, so these keep one job to about a gigabyte. */
enum { MAX_BYTES = 512 << 20, MAX_VALUES = 25000000, VALUES_PER_CONTAINER = 5 };

typedef struct feed {
    rl_stream *stream;
    size_t bytes, values;
    rl_status status;
    rl_error *err;
} feed;

static size_t count_values(rl_slice text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        count += c == '{' || c == '[' ? VALUES_PER_CONTAINER : c == ',';
    }
    return count;
}

static size_t fill(void *buffer, size_t room, void *context) {
    feed *f = context;
    while (f->status == RL_OK && !rl_stream_window(f->stream).length &&
           !rl_stream_is_complete(f->stream))
        f->status = rl_stream_extend(f->stream, f->err);
    rl_slice text = rl_stream_window(f->stream);
    text.length = text.length < room ? text.length : room;
    f->bytes += text.length;
    f->values += count_values(text);
    if (f->bytes > MAX_BYTES || f->values > MAX_VALUES)
        f->status = rl_fail(f->err, RL_ERR_INPUT, NULL,
                            "the file holds more than 25 million values, or 512 MiB of text");
    if (f->status != RL_OK || !text.length)
        return 0;
    memcpy(buffer, text.data, text.length);
    rl_stream_consume(f->stream, text.length);
    return text.length;
}

rl_status rl_cockpit_load(json_t **out, rl_stream *stream, rl_error *err) {
    feed f = {stream, .err = err};
    json_error_t fault;
    *out = json_load_callback(fill, &f, JSON_REJECT_DUPLICATES, &fault);
    if (f.status == RL_OK && json_is_object(*out))
        return RL_OK;
    rl_location where = rl_stream_location(stream, !*out && fault.line > 0 ? fault.line : 0);
    if (f.status != RL_OK)
        rl_error_locate(err, &where);
    else if (*out)
        f.status = rl_fail(err, RL_ERR_INPUT, &where, "the file is not a JSON object");
    else
        f.status = rl_fail(err, RL_ERR_INPUT, &where, "malformed JSON: %s", fault.text);
    json_decref(*out);
    *out = NULL;
    return f.status;
}

rl_slice rl_cockpit_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return rl_slice_of(text ? text : "");
}
