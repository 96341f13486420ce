/* The names of a CSV file's columns. The reader finds a header by the names that a catalog gives
 * it. With none yet, it goes by shape, and here the vocabulary corrects that. */
#include "add/adder.h"

#include "base/number.h"
#include "base/scanner.h"
#include "format/csv_header.h"
#include "format/spelling.h"

#include <string.h>

enum { LINES_SEARCHED = 100, NAMES_JUDGED = 20, ENOUGH_KNOWN = 2 };

const char rl_no_table[] = "neither a table nor of a format that racklens knows";

static bool is_data(const char *name) {
    double number = 0;
    int64_t time_us = 0;
    return rl_number_parse(&number, rl_slice_of(name)) || strchr(name, '=') ||
           rl_time_parse(&time_us, rl_slice_of(name), NULL, RL_EPOCH_BY_SIZE) ||
           rl_date_spelling(rl_slice_of(name)).is_valid;
}

/* sacct takes any delimiter, or none, so its cells may be split anywhere. */
static bool is_job_record(rl_strings names) {
    static const char *const states[] = {"COMPLETED", "CANCELLED", "FAILED",
                                         "TIMEOUT",   "RUNNING",   "PENDING",
                                         "NODE_FAIL", "PREEMPTED", "OUT_OF_ME"};
    bool has_state = false;
    bool has_id = false;
    RL_EACH (name, names) {
        has_id |= rl_is_digit(**name);
        for (size_t i = 0; i < RL_COUNT_OF(states); i++)
            has_state |= strstr(*name, states[i]) != NULL;
    }
    return has_id && has_state;
}

static bool is_in_key(char c) {
    return rl_is_letter(c) || rl_is_digit(c) || c == '_';
}

static bool is_pair(const char *name) {
    rl_scanner s = rl_scanner_of(rl_slice_of(name));
    return rl_scan_while(&s, is_in_key).length && rl_scan_take(&s, '=');
}

rl_status rl_check_header(rl_strings names, rl_error *err) {
    size_t data = 0;
    size_t pairs = 0;
    RL_EACH (name, names) {
        data += is_data(*name);
        pairs += is_pair(*name);
    }
    if (names.count > 1 && pairs == names.count) {
        rl_error_set(err, RL_ERR_INPUT, NULL,
                     "its lines are KEY=VALUE pairs, of no format that racklens knows");
        rl_error_hint(err, "convert it to CSV, with the keys as the header");
        return RL_ERR_INPUT;
    }
    if (!is_job_record(names) && (names.count < 2 || data * 4 <= names.count))
        return names.count < 2 ? rl_fail(err, RL_ERR_INPUT, NULL, rl_no_table) : RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "it may be a table, but has no header");
    rl_error_hint(err,
                  "%sfor sacct's output, write a dataset with 'format: sacct' and its 'fields'",
                  is_job_record(names) ? "" : "add a line that names its columns or, ");
    return RL_ERR_INPUT;
}

typedef struct row {
    rl_strings cells;
    bool has_data;
} row;

/* It has no cells at the end, or at a fault, which is left for the reading to meet. */
static row next_row(rl_arena *arena, rl_csv *csv) {
    row r = {0};
    if (rl_csv_next(csv, &(rl_error){0}) != RL_OK)
        return r;
    for (size_t i = 0; i < csv->field_count; i++) {
        RL_PUSH(arena, &r.cells, rl_copy(arena, rl_slice_trim(csv->fields[i])));
        r.has_data = r.has_data || is_data(r.cells.items[i]);
    }
    return r;
}

static bool is_of_use(const rl_name_term *term, const void *context) {
    (void)context;
    return term->dimension;
}

/* The dimensions that are named outright, and not as by `Power report` or a lone `A`. */
static size_t count_known(rl_arena *arena, const rl_dictionary *dictionary, rl_strings cells) {
    rl_strings known = {0};
    for (size_t i = 0; i < cells.count && i < NAMES_JUDGED; i++) {
        rl_name name = rl_name_parse(arena, dictionary, cells.items[i]);
        rl_match match = rl_name_match(&name, (rl_name_words){0}, is_of_use, NULL);
        if (match.term && !match.others && strlen(cells.items[i]) > 1)
            rl_strings_add(arena, &known, match.term->dimension);
    }
    return known.count;
}

/* A lower row of words is the header if more of them are known, and either most are or data follows
 * them. Once known names have data below them, whatever comes later is another table. */
static rl_strings best_header(rl_arena *arena, const rl_dictionary *dictionary, rl_csv *csv,
                              rl_strings best) {
    size_t most = count_known(arena, dictionary, best);
    row r = next_row(arena, csv);
    while (r.cells.count && csv->lines_read <= LINES_SEARCHED &&
           !(most >= ENOUGH_KNOWN && r.has_data)) {
        row below = next_row(arena, csv);
        size_t known = r.has_data || below.cells.count != r.cells.count
                           ? 0
                           : count_known(arena, dictionary, r.cells);
        if (known > most && known >= ENOUGH_KNOWN &&
            (below.has_data || known * 2 > r.cells.count)) {
            best = r.cells;
            most = known;
        }
        r = below;
    }
    return best;
}

rl_status rl_find_csv_names(rl_strings *out, rl_arena *arena, const rl_dictionary *dictionary,
                            const char *path, rl_error *err) {
    rl_arena scratch = {0};
    rl_csv csv = {0};
    rl_csv_header header;
    *out = (rl_strings){0};
    rl_status status = rl_stream_open_text(&csv.stream, path, NULL, err);
    if (status == RL_OK)
        status = rl_csv_find_header(&header, &scratch, &csv, (rl_strings){0}, err);
    if (status == RL_OK) {
        rl_strings names = best_header(&scratch, dictionary, &csv, header.names);
        rl_index seen = {0};
        RL_EACH (name, names)
            if (**name && rl_index_add(&seen, &scratch, rl_slice_of(*name)) == out->count)
                RL_PUSH(arena, out, rl_copy(arena, rl_slice_of(*name)));
    }
    rl_stream_close(csv.stream);
    rl_csv_release(&csv);
    rl_arena_release(&scratch);
    return status;
}
