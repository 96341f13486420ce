#include "format/jsonl.h"

#include "base/scanner.h"
#include "base/utf8.h"
#include "format/lines.h"

#include <stdlib.h>
#include <string.h>

static rl_status advance(rl_jsonl *jsonl, rl_error *err) {
    rl_lines lines = {.stream = jsonl->stream, .number = jsonl->line};
    while (rl_lines_next(&lines, err) && !rl_slice_trim(lines.text).length)
        continue;
    if (lines.status != RL_OK)
        return lines.status;
    rl_slice line = jsonl->text = rl_slice_trim(lines.text);
    jsonl->line = lines.number;
    jsonl->is_cut = lines.is_cut;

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
