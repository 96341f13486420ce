#include "db/cell_functions.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/number.h"
#include "base/time.h"
#include "base/utf8.h"
#include "db/function.h"

#include <math.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static void refuse(const rl_call *call, rl_slice cell, const char *expected) {
    char shown[RL_EXCERPT_SIZE];
    rl_call_fail(call, "'%s' is not %s", rl_excerpt(shown, cell), expected);
}

static void refuse_number(const rl_call *call, double number, const char *expected) {
    char digits[RL_NUMBER_TEXT_SIZE];
    refuse(call, rl_slice_of(rl_number_format(digits, number)), expected);
}

/* Text */

static inline rl_slice name_at(rl_argument cells, size_t row) {
    return rl_slice_trim(rl_argument_cell(cells, row));
}

static inline rl_slice label_at(rl_argument cells, size_t row) {
    rl_slice cell = rl_argument_cell(cells, row);
    return rl_is_missing(cell) ? (rl_slice){0} : rl_slice_trim(cell);
}

/* A crash leaves runs of NUL in a file, and they would end a name early wherever it is shown. */
static inline void read_texts(const rl_call *call, rl_slice (*text_at)(rl_argument, size_t)) {
    rl_argument cells = rl_call_argument(call, 0);
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice text = text_at(cells, row);
        if (text.length && memchr(text.data, '\0', text.length)) {
            refuse(call, text, "text");
            return;
        }
        rl_vector_set_text(call->output, call->results, row, text);
    }
}

/* Whether a name is what read_texts would make of it. */
static inline bool is_tidy(rl_slice name) {
    return name.length && !rl_is_blank(name.data[0]) && !rl_is_blank(name.data[name.length - 1]) &&
           !memchr(name.data, '\0', name.length);
}

/* True only for a short text of ASCII that is all above the space, which is thus tidy. Such a text
 * lies in its slot, after the length and before zeros. */
static inline bool is_short_word(const duckdb_string_t *slot) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)slot);
    unsigned graphic = (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(bytes, _mm_set1_epi8(' ')));
    uint32_t length = slot->value.inlined.length;
    return length - 1 < sizeof slot->value.inlined.inlined && graphic + 16 == 16U << length;
#else
    (void)slot;
    return false;
#endif
}

static bool are_tidy_names(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    const duckdb_string_t *slots = cells.data;
    for (size_t row = 0, rows = call->rows; row < rows; row++)
        if (!is_short_word(&slots[row]) && !rl_argument_is_null(cells, row) &&
            !is_tidy(rl_argument_text(cells, row)))
            return false;
    return true;
}

/* No word for a missing value has over four letters. */
static inline bool is_tidy_label(rl_slice label) {
    return is_tidy(label) && (label.length > 4 || !rl_is_missing(label));
}

static inline bool are_all(const rl_call *call, bool (*test)(rl_slice)) {
    rl_argument cells = rl_call_argument(call, 0);
    for (size_t row = 0; row < call->rows; row++)
        if (!rl_argument_is_null(cells, row) && !test(rl_argument_text(cells, row)))
            return false;
    return true;
}

static void read_names(const rl_call *call) {
    if (are_tidy_names(call))
        rl_call_pass_on(call);
    else
        read_texts(call, name_at);
}

static void read_labels(const rl_call *call) {
    if (are_all(call, is_tidy_label))
        rl_call_pass_on(call);
    else
        read_texts(call, label_at);
}

static inline bool is_tidy_list(rl_slice list) {
    return is_tidy_label(list) && rl_list_check(list, NULL) == RL_OK;
}

static void read_lists(const rl_call *call) {
    if (are_all(call, is_tidy_list)) {
        rl_call_pass_on(call);
        return;
    }
    rl_argument cells = rl_call_argument(call, 0);
    rl_error err;
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice list = label_at(cells, row);
        if (rl_list_check(list, &err) != RL_OK) {
            char shown[RL_EXCERPT_SIZE];
            rl_call_fail(call, "cannot read the list '%s': %s", rl_excerpt(shown, list),
                         err.message);
            return;
        }
        rl_vector_set_text(call->output, call->results, row, list);
    }
}

static void read_edges(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    bool is_end = rl_argument_bigint(rl_call_argument(call, 1), 0) != 0;
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice span = label_at(cells, row);
        rl_slice edges[2] = {{0}};
        if (span.length && !rl_span_split(edges, span)) {
            refuse(call, span, "a span");
            return;
        }
        rl_vector_set_text(call->output, call->results, row, edges[is_end]);
    }
}

/* Numbers */

static void read_numbers(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    double *numbers = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice cell = rl_argument_cell(cells, row);
        if (rl_number_parse(&numbers[row], cell))
            continue;
        if (!rl_is_missing(cell)) {
            refuse(call, cell, "a number");
            return;
        }
        rl_call_set_null(call, row);
    }
}

/* Only the highest exponent carries into the sign when one is added to it. */
static bool are_finite(const double *numbers, size_t count) {
    const uint64_t one = UINT64_C(1) << 52;
    uint64_t signs = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &numbers[i], sizeof bits);
        signs |= (bits & 0x7FF * one) + one;
    }
    return signs >> 63 == 0;
}

/* Here and below, the garbage under a NULL can only send a batch the slow way. */
static void check_numbers(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    if (are_finite(cells.data, call->rows)) {
        rl_call_pass_on(call);
        return;
    }
    double *numbers = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        numbers[row] = rl_argument_is_null(cells, row) ? NAN : rl_argument_double(cells, row);
        if (isinf(numbers[row])) {
            refuse_number(call, numbers[row], "a number");
            return;
        }
        if (isnan(numbers[row]))
            rl_call_set_null(call, row);
    }
}

static void read_residues(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    double *residues = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(cells, row))
            rl_call_set_null(call, row);
        else
            residues[row] = rl_number_residue(rl_argument_text(cells, row));
    }
}

/* Times */

static bool get_unit(rl_epoch_unit *out, const rl_call *call) {
    rl_argument units = rl_call_argument(call, 1);
    int64_t unit = rl_argument_is_null(units, 0) ? -1 : rl_argument_bigint(units, 0);
    if (unit < RL_EPOCH_BY_SIZE || unit > RL_EPOCH_NS) {
        rl_call_fail(call, "there is no such epoch unit");
        return false;
    }
    *out = (rl_epoch_unit)unit;
    return true;
}

/* The time of a wall-clock reading. `season` starts as zero, and saves searching the zone. */
static inline int64_t from_local(const rl_call *call, const rl_zone *zone, rl_season *season,
                                 int64_t local_us) {
    if (local_us >= season->first_us && local_us < season->end_us)
        return local_us - season->offset_us;
    *season = rl_zone_season(zone, local_us);
    rl_db_meet_local_time(call->db, zone, local_us);
    return rl_zone_from_local(zone, local_us);
}

static inline bool read_time(int64_t *out, const rl_call *call, const rl_zone *zone,
                             rl_season *season, rl_slice cell, rl_epoch_unit unit) {
    int64_t local_us = INT64_MIN;
    bool is_time = rl_time_parse_local(out, &local_us, cell, NULL, unit);
    if (!zone || local_us == INT64_MIN)
        return is_time;
    *out = from_local(call, zone, season, local_us);
    return rl_time_in_range(*out);
}

static void read_times(const rl_call *call) {
    rl_epoch_unit unit = RL_EPOCH_BY_SIZE;
    const rl_zone *zone = NULL;
    if (!get_unit(&unit, call) || !rl_call_zone(&zone, call, 2))
        return;
    rl_argument cells = rl_call_argument(call, 0);
    int64_t *times = call->results;
    /* Samples of many series are usually written together, with one time. */
    rl_slice known = {0};
    int64_t time_us = 0;
    rl_season season = {0};
    for (size_t row = 0; row < call->rows; row++) {
        rl_slice cell = rl_argument_cell(cells, row);
        bool is_known = known.data && cell.length == known.length &&
                        memcmp(cell.data, known.data, cell.length) == 0;
        if (is_known || read_time(&time_us, call, zone, &season, cell, unit)) {
            times[row] = time_us;
            known = cell;
        } else if (rl_is_missing(cell)) {
            rl_call_set_null(call, row);
        } else {
            refuse(call, cell, "a time");
            return;
        }
    }
}

static void read_whole_epochs(const rl_call *call) {
    rl_epoch_unit unit = RL_EPOCH_BY_SIZE;
    if (!get_unit(&unit, call))
        return;
    rl_argument cells = rl_call_argument(call, 0);
    int64_t *times = call->results;
    if (rl_times_from_usual_epochs(times, cells.data, call->rows, unit)) {
        rl_call_copy_nulls(call, cells);
        return;
    }
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(cells, row)) {
            rl_call_set_null(call, row);
        } else if (!rl_time_from_epoch(&times[row], rl_argument_bigint(cells, row), unit)) {
            refuse_number(call, (double)rl_argument_bigint(cells, row), "a time");
            return;
        }
    }
}

static void read_real_epochs(const rl_call *call) {
    rl_epoch_unit unit = RL_EPOCH_BY_SIZE;
    if (!get_unit(&unit, call))
        return;
    rl_argument cells = rl_call_argument(call, 0);
    int64_t *times = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        double number = rl_argument_is_null(cells, row) ? NAN : rl_argument_double(cells, row);
        if (isnan(number)) {
            rl_call_set_null(call, row);
        } else if (!rl_time_from_real(&times[row], number, unit)) {
            refuse_number(call, number, "a time");
            return;
        }
    }
}

static void read_local_times(const rl_call *call) {
    const rl_zone *zone = NULL;
    if (call->argument_count > 1 && !rl_call_zone(&zone, call, 1))
        return;
    rl_argument cells = rl_call_argument(call, 0);
    int64_t *times = call->results;
    if (!zone && rl_times_in_range(cells.data, call->rows)) {
        memcpy(times, cells.data, call->rows * sizeof *times);
        rl_call_copy_nulls(call, cells);
        return;
    }
    rl_season season = {0};
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(cells, row)) {
            rl_call_set_null(call, row);
            continue;
        }
        times[row] = from_local(call, zone, &season, rl_argument_bigint(cells, row));
        if (!rl_time_in_range(times[row])) {
            rl_call_fail(call, "a time is outside the years 1 to 9999");
            return;
        }
    }
}

static void drop_zeros(const rl_call *call) {
    rl_argument cells = rl_call_argument(call, 0);
    int64_t *times = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        times[row] = rl_argument_is_null(cells, row) ? 0 : rl_argument_bigint(cells, row);
        if (times[row] == 0)
            rl_call_set_null(call, row);
    }
}

#define TEXT DUCKDB_TYPE_VARCHAR
#define WHOLE DUCKDB_TYPE_BIGINT
#define REAL DUCKDB_TYPE_DOUBLE

bool rl_db_register_cell_functions(rl_db *db) {
    static const rl_function functions[] = {
        {"rl_cell_name", {TEXT}, TEXT, .run = read_names},
        {"rl_cell_label", {TEXT}, TEXT, .run = read_labels},
        {"rl_cell_list", {TEXT}, TEXT, .run = read_lists},
        {"rl_cell_edge", {TEXT, WHOLE}, TEXT, .run = read_edges},
        {"rl_cell_number", {TEXT}, REAL, .run = read_numbers},
        {"rl_cell_number", {REAL}, REAL, .run = check_numbers},
        {"rl_cell_residue", {TEXT}, REAL, .run = read_residues},
        {"rl_cell_time", {TEXT, WHOLE, TEXT}, WHOLE, .sees_null = true, .run = read_times},
        {"rl_cell_epoch", {WHOLE, WHOLE}, WHOLE, .run = read_whole_epochs},
        {"rl_cell_epoch", {REAL, WHOLE}, WHOLE, .run = read_real_epochs},
        {"rl_cell_local", {WHOLE, TEXT}, WHOLE, .sees_null = true, .run = read_local_times},
        {"rl_cell_local",
         {DUCKDB_TYPE_TIMESTAMP, TEXT},
         WHOLE,
         .sees_null = true,
         .run = read_local_times},
        {"rl_cell_local", {DUCKDB_TYPE_TIMESTAMP_TZ}, WHOLE, .run = read_local_times},
        {"rl_cell_nonzero", {WHOLE}, WHOLE, .run = drop_zeros},
    };
    return rl_db_register(db, functions, RL_COUNT_OF(functions));
}
