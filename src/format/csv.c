#include "format/csv.h"

#include "base/scanner.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_RECORDS = 20 };

typedef enum field_fault { SOUND, UNCLOSED_QUOTE, TEXT_AFTER_QUOTE } field_fault;

typedef struct field {
    rl_slice text; /* if quoted, what is between the quotes */
    bool is_quoted;
} field;

static bool at_field_end(const rl_scanner *s, char delimiter) {
    return rl_scan_done(s) || *s->at == delimiter || *s->at == '\n' || *s->at == '\r';
}

/* One space may stand before an opening quote, and any number after a closing one. */
static field_fault scan_field(field *out, rl_scanner *s, char delimiter) {
    rl_scanner quoted = *s;
    if (delimiter != ' ')
        rl_scan_take(&quoted, ' ');
    if (!rl_scan_take(&quoted, '"')) {
        const char *start = s->at;
        while (!at_field_end(s, delimiter))
            s->at++;
        *out = (field){rl_scan_since(s, start), false};
        return SOUND;
    }
    *s = quoted;
    do {
        const char *quote = memchr(s->at, '"', rl_scan_rest(s).length);
        s->at = quote ? quote : s->end;
        *out = (field){rl_scan_since(s, quoted.at), true};
        if (!rl_scan_take(s, '"'))
            return UNCLOSED_QUOTE;
    } while (rl_scan_take(s, '"'));
    while (delimiter != ' ' && rl_scan_peek(s) == ' ')
        s->at++;
    return at_field_end(s, delimiter) ? SOUND : TEXT_AFTER_QUOTE;
}

static rl_line_end scan_line_end(rl_scanner *s) {
    if (rl_scan_take(s, '\r'))
        return rl_scan_take(s, '\n') ? RL_CRLF : RL_CR;
    return rl_scan_take(s, '\n') ? RL_LF : RL_NO_LINE_END;
}

rl_line_end rl_csv_first_break(rl_slice head) {
    rl_scanner s = rl_scanner_of(head);
    while (!at_field_end(&s, '\n'))
        s.at++;
    return scan_line_end(&s);
}

/* Reading */

/* What a look at the window found. It is final only if it stopped short of the window's end, or
 * that is the file's end. */
typedef struct record {
    size_t length, field_count;
    int64_t inner_lines;
    rl_line_end line_end;
    field_fault fault;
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
        field f;
        r.fault = scan_field(&f, &s, csv->delimiter);
        if (r.fault != SOUND)
            break;
        if (f.is_quoted)
            f.text = unquote(csv->text + (f.text.data - window.data), f.text, &r,
                             csv->line_end == RL_CR ? '\r' : '\n');
        if (r.field_count < csv->field_capacity)
            csv->fields[r.field_count] = f.text;
        r.field_count++;
    }
    r.line_end = scan_line_end(&s);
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
            return rl_fail(err, RL_ERR_INPUT, NULL, "%s",
                           out->fault == UNCLOSED_QUOTE ? "a quote is not closed within 2 MB"
                                                        : "the row is longer than 2 MB");
        bool is_final = out->length < window.length || out->line_end == RL_LF ||
                        out->line_end == RL_CRLF || rl_stream_is_complete(csv->stream);
        if (is_final && out->field_count <= csv->field_capacity)
            return RL_OK;
        rl_status status = is_final ? RL_OK : rl_stream_extend(csv->stream, err);
        if (status != RL_OK)
            return status;
    }
}

static rl_status check_record(const record *r, rl_csv *csv, rl_error *err) {
    static const char *const names[] = {[RL_LF] = "LF", [RL_CRLF] = "CR LF", [RL_CR] = "CR"};
    if (r->fault != SOUND) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "field %zu %s", r->field_count + 1,
                     r->fault == UNCLOSED_QUOTE ? "opens a quote that is not closed"
                                                : "goes on after its closing quote");
        rl_error_hint(err, "a quote inside a quoted field is written twice");
        return RL_ERR_INPUT;
    }
    if (csv->line_end == RL_NO_LINE_END)
        csv->line_end = r->line_end;
    if (r->line_end != RL_NO_LINE_END && r->line_end != csv->line_end) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "this line ends in %s, but the first ends in %s",
                     names[r->line_end], names[csv->line_end]);
        rl_error_hint(err, "give the file one kind of line end, for instance with dos2unix");
        return RL_ERR_INPUT;
    }
    return RL_OK;
}

rl_status rl_csv_next(rl_csv *csv, rl_error *err) {
    record r;
    csv->field_count = 0;
    do {
        csv->line = csv->lines_read + 1;
        rl_status status = read_record(&r, csv, err);
        if (status == RL_OK)
            status = check_record(&r, csv, err);
        if (status != RL_OK) {
            rl_location where = rl_stream_location(csv->stream, csv->line);
            rl_error_locate(err, &where);
            return status;
        }
        rl_stream_consume(csv->stream, r.length);
        csv->lines_read += r.inner_lines + 1;
    } while (r.field_count == 0 && r.length > 0);
    csv->field_count = r.field_count;
    return RL_OK;
}

void rl_csv_release(rl_csv *csv) {
    free(csv->fields);
    free(csv->text);
    *csv = (rl_csv){0};
}

/* Telling the delimiter */

typedef struct fit {
    size_t names_found, field_count;
    bool is_regular;
} fit;

static bool is_line_break(char c) {
    return c == '\n' || c == '\r';
}

static bool is_among(rl_slice text, rl_strings names) {
    text = rl_slice_trim(text);
    RL_EACH (name, names)
        if (strlen(*name) == text.length && memcmp(*name, text.data, text.length) == 0)
            return true;
    return false;
}

/* A malformed record has no fields. */
static fit measure_record(rl_scanner *s, char delimiter, rl_strings names) {
    fit found = {0};
    rl_scan_while(s, is_line_break);
    do {
        field f;
        if (scan_field(&f, s, delimiter) != SOUND)
            return (fit){0};
        found.names_found += is_among(f.text, names);
        found.field_count++;
    } while (rl_scan_take(s, delimiter));
    return found;
}

static fit measure_fit(rl_slice head, char delimiter, rl_strings names) {
    rl_scanner s = rl_scanner_of(head);
    fit header = measure_record(&s, delimiter, names);
    header.is_regular = header.field_count > 1;
    for (int i = 0; i < SAMPLE_RECORDS && header.is_regular; i++) {
        fit row = measure_record(&s, delimiter, (rl_strings){0});
        /* The head may stop in the middle of its last record. */
        if (rl_scan_done(&s))
            break;
        header.is_regular = row.field_count == header.field_count;
    }
    return header;
}

static bool is_better(fit a, fit b) {
    if (a.names_found != b.names_found)
        return a.names_found > b.names_found;
    return a.is_regular != b.is_regular ? a.is_regular : a.field_count > b.field_count;
}

char rl_csv_detect_delimiter(rl_slice head, rl_strings names) {
    char best = ',';
    fit best_fit = {0};
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        fit candidate = measure_fit(head, *delimiter, names);
        if (is_better(candidate, best_fit)) {
            best = *delimiter;
            best_fit = candidate;
        }
    }
    return best;
}
