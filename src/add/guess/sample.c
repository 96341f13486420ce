#include "add/guess/sample.h"

#include "base/list.h"
#include "base/number.h"
#include "base/scanner.h"
#include "base/sort.h"
#include "format/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A number is taken for an epoch time from 1990 to 2100. */
#define EARLIEST_US (INT64_C(631152000) * RL_SECOND_US)
#define LATEST_US (INT64_C(4102444800) * RL_SECOND_US)

enum { FEWEST_RISES = 2, RISES_PER_RESET = 20 };

static bool is_clock(rl_slice cell) {
    rl_scanner s = rl_scanner_of(cell);
    size_t digits = rl_scan_while(&s, rl_is_digit).length;
    return digits && digits <= 2 && rl_scan_take(&s, ':') && rl_is_digit(rl_scan_peek(&s));
}

static void count_text(rl_profile *profile, bool *settles_order, rl_slice cell,
                       const rl_zone *elsewhere) {
    rl_spelling date = rl_date_spelling(cell);
    int64_t in_utc = 0;
    int64_t in_zone = 0;
    rl_slice edges[2];
    if (rl_time_parse(&in_utc, cell, NULL, RL_EPOCH_BY_SIZE) &&
        rl_time_parse(&in_zone, cell, elsewhere, RL_EPOCH_BY_SIZE)) {
        profile->times++;
        profile->local += in_utc != in_zone;
        profile->days += cell.length <= strlen("2024-03-01");
    } else if (rl_span_split(edges, cell) &&
               rl_time_parse(&in_utc, edges[0], NULL, RL_EPOCH_BY_SIZE) && in_utc > EARLIEST_US &&
               rl_time_parse(&in_zone, edges[0], elsewhere, RL_EPOCH_BY_SIZE)) {
        profile->spans++;
        profile->local += in_utc != in_zone;
    } else if (date.is_valid) {
        profile->times++;
        profile->local +=
            !strchr(cell.data, '+') && !strstr(cell.data, "UTC") && !strstr(cell.data, "GMT");
        profile->days += !strchr(cell.data, ':');
        profile->ambiguous += date.is_ambiguous;
        profile->needs_zone += date.needs_zone;
        *settles_order |= date.implies != RL_UNSETTLED;
    } else if (strpbrk(cell.data, "[,") && rl_list_check(cell, NULL) == RL_OK) {
        profile->lists++;
    } else {
        profile->clocks += is_clock(cell);
        profile->phrases += strpbrk(cell.data, " +;") && !rl_is_word(cell, "none assigned");
    }
}

/* The mark that the column shows, if all its cells are numbers. */
static rl_convention decimal_of(bool *is_numbers, bool *is_plain, const rl_sample *sample,
                                size_t column) {
    rl_convention shown = RL_UNSETTLED;
    *is_numbers = *is_plain = true;
    for (size_t row = 0; row < rl_sample_rows(sample) && *is_numbers; row++) {
        rl_slice cell = rl_slice_of(rl_sample_cell(sample, row, column));
        if (rl_is_missing(cell))
            continue;
        rl_spelling number = rl_number_spelling(cell);
        *is_numbers = number.is_valid && (!shown || !number.implies || number.implies == shown);
        *is_plain &= number.is_plain;
        shown = shown ? shown : number.implies;
    }
    return *is_numbers ? shown : RL_UNSETTLED;
}

bool rl_sample_respell(rl_sample *sample, rl_arena *arena) {
    bool is_settled = true;
    for (size_t column = 0; column < sample->names.count; column++) {
        bool is_numbers = false;
        bool is_plain = false;
        rl_convention decimal = decimal_of(&is_numbers, &is_plain, sample, column);
        for (size_t row = 0; is_numbers && !is_plain && row < rl_sample_rows(sample); row++) {
            const char **cell = &sample->cells.items[row * sample->names.count + column];
            char plain[RL_TIME_TEXT_SIZE];
            if (rl_is_missing(rl_slice_of(*cell)))
                continue;
            is_settled &= decimal || !rl_number_spelling(rl_slice_of(*cell)).is_ambiguous;
            if (rl_number_respell(plain, rl_slice_of(*cell), decimal ? decimal : RL_DECIMAL_COMMA))
                *cell = rl_copy(arena, rl_slice_of(plain));
        }
    }
    return is_settled;
}

rl_profile rl_sample_profile(const rl_sample *sample, size_t column) {
    rl_arena scratch = {0};
    rl_profile profile = {0};
    RL_ARRAY(double) sizes = {0};
    const rl_zone *elsewhere = NULL;
    if (rl_zone_load(&elsewhere, &scratch, "+01:00", NULL) != RL_OK)
        elsewhere = NULL;
    size_t zeros = 0;
    bool settles_order = false;
    for (size_t row = 0; row < rl_sample_rows(sample); row++) {
        rl_slice cell = rl_slice_of(rl_sample_cell(sample, row, column));
        double number = 0;
        int64_t time_us = 0;
        if (rl_is_missing(cell))
            continue;
        if (!profile.filled++)
            profile.first = cell.data;
        if (!rl_number_parse(&number, cell)) {
            profile.first_word = profile.first_word ? profile.first_word : cell.data;
            count_text(&profile, &settles_order, cell, elsewhere);
            continue;
        }
        profile.numbers++;
        profile.fractions += number != trunc(number);
        profile.times += rl_time_parse(&time_us, cell, NULL, RL_EPOCH_BY_SIZE) &&
                         time_us > EARLIEST_US && time_us < LATEST_US;
        zeros += number == 0;
        if (number != 0)
            RL_PUSH(&scratch, &sizes, fabs(number));
    }
    profile.ambiguous *= !settles_order;
    /* Job logs write 0 for a time that has not come. */
    profile.times += profile.times ? zeros : 0;
    if (sizes.count) {
        rl_sort_numbers(sizes.items, sizes.count);
        profile.high = sizes.items[sizes.count * 9 / 10];
    }
    rl_arena_release(&scratch);
    return profile;
}

size_t rl_sample_series(rl_index *seen, rl_text *key, const rl_sample *sample, size_t row,
                        rl_column_numbers keys) {
    key->length = 0;
    RL_EACH (column, keys) {
        const char *cell = rl_sample_cell(sample, row, *column);
        rl_text_append(key, (rl_slice){cell, strlen(cell) + 1});
    }
    return rl_index_add(seen, key->arena, (rl_slice){rl_text_get(key), key->length});
}

bool rl_sample_repeats(const rl_sample *sample, rl_column_numbers keys) {
    rl_arena scratch = {0};
    rl_index seen = {0};
    rl_text key = {.arena = &scratch};
    size_t row = 0;
    while (row < rl_sample_rows(sample) && rl_sample_series(&seen, &key, sample, row, keys) == row)
        row++;
    rl_arena_release(&scratch);
    return row < rl_sample_rows(sample);
}

rl_trend rl_sample_trend(const rl_sample *sample, size_t column, size_t time,
                         rl_column_numbers keys) {
    typedef struct point {
        int64_t time_us;
        double value;
    } point;
    rl_arena scratch = {0};
    rl_index seen = {0};
    rl_text key = {.arena = &scratch};
    RL_ARRAY(point) latest = {0};
    size_t rises = 0;
    size_t falls = 0;
    for (size_t row = 0; row < rl_sample_rows(sample); row++) {
        point now = {0};
        if (!rl_number_parse(&now.value, rl_slice_of(rl_sample_cell(sample, row, column))))
            continue;
        if (!rl_time_parse(&now.time_us, rl_slice_of(rl_sample_cell(sample, row, time)), NULL,
                           RL_EPOCH_BY_SIZE))
            now.time_us = (int64_t)row;
        size_t series = rl_sample_series(&seen, &key, sample, row, keys);
        if (series >= latest.count) {
            RL_PUSH(&scratch, &latest, now);
            continue;
        }
        point *before = &latest.items[series];
        double slope = (now.value - before->value) * (double)(now.time_us - before->time_us);
        rises += slope > 0;
        falls += slope < 0;
        *before = now;
    }
    rl_arena_release(&scratch);
    if (rises >= FEWEST_RISES && rises >= falls * RISES_PER_RESET)
        return RL_TREND_RISES;
    /* A counter that wraps often falls often too, but still less often than it rises. */
    return falls >= FEWEST_RISES && falls * 2 >= rises ? RL_TREND_VARIES : RL_TREND_UNKNOWN;
}
