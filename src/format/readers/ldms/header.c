#include "format/readers/ldms/header.h"

#include "base/ascii.h"
#include "format/paths.h"

#include <string.h>
#include <unistd.h>

bool rl_ldms_is_header(rl_slice line) {
    return rl_slice_strip_start(&line, "#Time") || rl_slice_strip_start(&line, "#\"Time") ||
           rl_slice_strip_start(&line, "#timestamp");
}

bool rl_ldms_is_sidecar(const char *path) {
    return strstr(rl_path_name(path), ".KIND") != NULL;
}

rl_slice rl_ldms_cut(rl_slice *rest) {
    const char *close = rest->length > 1 && *rest->data == '"'
                            ? memchr(rest->data + 1, '"', rest->length - 1)
                            : NULL;
    if (!close)
        return rl_slice_trim(rl_slice_cut(rest, ','));
    rl_slice cell = {rest->data + 1, (size_t)(close - rest->data) - 1};
    *rest = (rl_slice){close, rest->length - cell.length - 1};
    rl_slice_cut(rest, ',');
    return cell;
}

rl_status rl_ldms_names(rl_strings *out, rl_arena *arena, rl_slice header, rl_error *err) {
    *out = (rl_strings){0};
    rl_slice_strip_start(&header, "#");
    while (header.data && out->count <= RL_MAX_FIELDS)
        RL_PUSH(arena, out, rl_copy(arena, rl_ldms_cut(&header)));
    return out->count <= RL_MAX_FIELDS
               ? RL_OK
               : rl_fail(err, RL_ERR_INPUT, NULL, "the header has more than %d columns",
                         RL_MAX_FIELDS);
}

const char *rl_ldms_header_path(rl_arena *arena, const char *path) {
    rl_slice name = rl_path_unpacked(path);
    const char *whole = rl_copy(arena, name);
    const char *stamp = strrchr(rl_path_name(whole), '.');
    int stem = stamp ? (int)(stamp - whole) : (int)name.length;
    const char *candidates[] = {rl_format(arena, "%.*s.HEADER%s", stem, whole, stamp ? stamp : ""),
                                rl_format(arena, "%s.HEADER", whole),
                                rl_format(arena, "%.*s.HEADER", stem, whole)};
    for (size_t i = 0; i < RL_COUNT_OF(candidates); i++)
        if (access(candidates[i], F_OK) == 0)
            return candidates[i];
    return NULL;
}

/* A header may be longer than the first window. */
static rl_status peek_line(rl_slice *out, rl_stream *stream, rl_error *err) {
    for (;;) {
        rl_slice rest = rl_stream_window(stream);
        *out = rl_slice_cut(&rest, '\n');
        if (out->length > RL_MAX_RECORD_BYTES)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the first line is longer than 2 MB");
        rl_status status =
            rest.data || rl_stream_is_complete(stream) ? RL_OK : rl_stream_extend(stream, err);
        if (rest.data || status != RL_OK ||
            (rl_stream_is_complete(stream) && rl_stream_window(stream).length == out->length)) {
            *out = (rl_slice){rl_stream_window(stream).data, out->length};
            return status;
        }
    }
}

static rl_status names_beside(rl_strings *out, rl_arena *arena, const char *path, rl_error *err) {
    const char *beside = rl_ldms_header_path(arena, path);
    if (!beside) {
        rl_error_set(err, RL_ERR_INPUT, &(rl_location){path, 1, 0},
                     "there is no LDMS header, in this file or beside it");
        rl_error_hint(err,
                      "it starts with '#Time'; copy the store's .HEADER file into this folder");
        return RL_ERR_INPUT;
    }
    rl_lines lines = {0};
    rl_status status = rl_stream_open(&lines.stream, beside, err);
    if (status == RL_OK && rl_lines_next(&lines, err) && rl_ldms_is_header(lines.text))
        status = rl_ldms_names(out, arena, lines.text, err);
    else if (status == RL_OK && (status = lines.status) == RL_OK)
        status = rl_fail(err, RL_ERR_INPUT, &(rl_location){beside, 1, 0},
                         "an LDMS header starts with '#Time'");
    rl_stream_close(lines.stream);
    return status;
}

rl_status rl_ldms_first_names(rl_strings *out, rl_arena *arena, const char *path, rl_stream *stream,
                              rl_error *err) {
    *out = (rl_strings){0};
    rl_slice line;
    rl_status status = peek_line(&line, stream, err);
    if (status != RL_OK || !rl_stream_window(stream).length || rl_ldms_is_sidecar(path))
        return status;
    return rl_ldms_is_header(line) ? rl_ldms_names(out, arena, line, err)
                                   : names_beside(out, arena, path, err);
}
