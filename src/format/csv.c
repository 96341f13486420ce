#include "format/csv.h"

#include "format/csv_field.h"

#include <stdlib.h>

const char rl_csv_open_note[] = "last line{s} with no line end counted, though perhaps cut short";

bool rl_csv_ends_open(char last) {
    return last != '\n' && last != '\r' && last != '"';
}

rl_line_end rl_csv_first_break(rl_slice head) {
    rl_scanner s = rl_scanner_of(head);
    return rl_scan_line(&s);
}

/* What a look at the window found. It is final only if it stopped short of the window's end, or
 * that is the file's end. */
typedef struct record {
    size_t length, field_count;
    int64_t inner_lines;
    rl_line_end line_end;
    rl_field_fault fault;
} record;

/* Takes the doubling out of quotes. */
static rl_slice unquote(char *out, rl_slice text, record *r, char line_break) {
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        out[length++] = text.data[i];
        r->inner_lines += text.data[i] == line_break;
        i += text.data[i] == '"';
    }
    return (rl_slice){out, length};
}

/* Stores as many fields as there is room for, and counts them all. */
static record scan_record(rl_csv *csv, rl_slice window) {
    record r = {0};
    rl_scanner s = rl_scanner_of(window);
    bool is_empty = rl_scan_done(&s) || *s.at == '\n' || *s.at == '\r';
    for (bool has_more = !is_empty; has_more; has_more = rl_scan_take(&s, csv->delimiter)) {
        rl_csv_field f;
        r.fault = rl_scan_field(&f, &s, csv->delimiter);
        if (r.fault != RL_FIELD_SOUND)
            break;
        if (f.is_quoted)
            f.text = unquote(csv->text + (f.text.data - window.data), f.text, &r,
                             csv->line_end == RL_CR ? '\r' : '\n');
        if (r.field_count < csv->field_capacity)
            csv->fields[r.field_count] = f.text;
        r.field_count++;
    }
    r.line_end = rl_scan_line_end(&s);
    r.length = rl_scan_since(&s, window.data).length;
    return r;
}

static bool reserve(rl_csv *csv, size_t field_count, size_t text_length) {
    if (field_count > csv->field_capacity) {
        free(csv->fields);
        csv->fields = calloc(field_count, sizeof *csv->fields);
        csv->field_capacity = csv->fields ? field_count : 0;
    }
    if (text_length > csv->text_capacity) {
        free(csv->text);
        csv->text = malloc(text_length);
        csv->text_capacity = csv->text ? text_length : 0;
    }
    return field_count <= csv->field_capacity && text_length <= csv->text_capacity;
}

static rl_status read_record(record *out, rl_csv *csv, rl_error *err) {
    *out = (record){0};
    for (;;) {
        rl_slice window = rl_stream_window(csv->stream);
        if (!reserve(csv, out->field_count, window.length))
            return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
        *out = scan_record(csv, window);
        if (out->length > RL_MAX_RECORD_BYTES)
            return out->fault ? RL_OK
                              : rl_fail(err, RL_ERR_INPUT, NULL, "the row is longer than 2 MB");
        bool is_final = out->length < window.length || out->line_end == RL_LF ||
                        out->line_end == RL_CRLF || rl_stream_is_complete(csv->stream);
        if (is_final && out->field_count <= csv->field_capacity)
            return RL_OK;
        rl_status status = is_final ? RL_OK : rl_stream_extend(csv->stream, err);
        if (status != RL_OK)
            return status;
    }
}

/* Passes over the record's first line, since it is likelier that a quote is astray than that the
 * lines after it belong to the cell. Those are then scanned again, which must not go on for ever.
 */
static rl_status refuse_quote(const record *r, rl_csv *csv, rl_error *err) {
    enum { MOST_RESCANNED_BYTES = 100 * RL_MAX_RECORD_BYTES };
    const char *fault = r->fault == RL_TEXT_AFTER_QUOTE ? "goes on after its closing quote"
                        : r->length > RL_MAX_RECORD_BYTES
                            ? "opens a quote that is not closed within 2 MB"
                            : "opens a quote that is not closed";
    rl_error_set(err, RL_ERR_INPUT, NULL, "field %zu %s", r->field_count + 1, fault);
    rl_error_hint(err, "a quote inside a quoted field is written twice");

    for (rl_status status = RL_OK; status == RL_OK; status = rl_stream_extend(csv->stream, NULL)) {
        rl_slice window = rl_stream_window(csv->stream);
        rl_scanner s = rl_scanner_of(window);
        csv->is_cut = !rl_scan_line(&s);
        size_t length = rl_scan_since(&s, window.data).length;
        if (length > RL_MAX_RECORD_BYTES)
            break;
        if (rl_scan_done(&s) && !rl_stream_is_complete(csv->stream))
            continue;
        rl_stream_consume(csv->stream, length);
        csv->lines_read++;
        csv->bytes_rescanned += r->length > length ? r->length - length : 0;
        csv->can_go_on = csv->bytes_rescanned < MOST_RESCANNED_BYTES;
        break;
    }
    return RL_ERR_INPUT;
}

rl_status rl_csv_next(rl_csv *csv, rl_error *err) {
    record r;
    csv->field_count = 0;
    csv->can_go_on = csv->is_open = false;
    do {
        csv->line = csv->lines_read + 1;
        rl_status status = read_record(&r, csv, err);
        if (status == RL_OK && r.fault)
            status = refuse_quote(&r, csv, err);
        if (status != RL_OK) {
            rl_location where = rl_stream_location(csv->stream, csv->line);
            rl_error_locate(err, &where);
            return status;
        }
        csv->is_open =
            r.length && rl_csv_ends_open(rl_stream_window(csv->stream).data[r.length - 1]);
        rl_stream_consume(csv->stream, r.length);
        csv->lines_read += r.inner_lines + 1;
        if (!csv->line_end)
            csv->line_end = r.line_end;
        csv->has_mixed_line_ends |= r.line_end && r.line_end != csv->line_end;
    } while (r.field_count == 0 && r.length > 0);
    csv->field_count = r.field_count;
    csv->is_cut = !r.line_end;
    return RL_OK;
}

void rl_csv_release(rl_csv *csv) {
    free(csv->fields);
    free(csv->text);
    *csv = (rl_csv){0};
}
