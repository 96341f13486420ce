/* rl_period and rl_period_start. */
#include "base/time.h"
#include "db/internal.h"

#include <inttypes.h>

/* Beyond the years 1 to 9999 on both sides, yet too small for calendar arithmetic to overflow. */
#define TIME_LIMIT_US (INT64_C(1) << 58)

typedef struct calendar {
    rl_period period;
    const rl_zone *zone;
} calendar;

static bool read_calendar(calendar *out, const rl_call *call) {
    rl_slice text;
    if (!rl_call_constant(&text, call, 1) || !rl_call_zone(&out->zone, call, 2))
        return false;
    rl_arena scratch = {0};
    const char *name = text.data ? rl_copy(&scratch, text) : "";
    bool is_known = rl_period_parse(&out->period, name);
    if (!is_known)
        rl_call_fail(call, "'%s' is not day, week, month or year", name);
    rl_arena_release(&scratch);
    return is_known;
}

/* Applies `convert` to each first argument, which must be from `least` to `most`. */
static void convert_rows(const rl_call *call, calendar in, int64_t least, int64_t most,
                         int64_t (*convert)(rl_period, int64_t, const rl_zone *)) {
    rl_argument numbers = rl_call_argument(call, 0);
    int64_t *results = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(numbers, row)) {
            rl_call_set_null(call, row);
            continue;
        }
        int64_t number = rl_argument_bigint(numbers, row);
        if (number < least || number > most) {
            rl_call_fail(call, "%" PRId64 " is outside the calendar", number);
            return;
        }
        results[row] = convert(in.period, number, in.zone);
    }
}

static void period_index(const rl_call *call) {
    calendar in;
    if (read_calendar(&in, call))
        convert_rows(call, in, -TIME_LIMIT_US, TIME_LIMIT_US, rl_period_index);
}

static void period_start(const rl_call *call) {
    calendar in;
    if (read_calendar(&in, call))
        convert_rows(call, in, rl_period_index(in.period, -TIME_LIMIT_US, NULL),
                     rl_period_index(in.period, TIME_LIMIT_US, NULL), rl_period_start);
}

bool rl_db_register_period_functions(rl_db *db) {
    static const rl_function functions[] = {
        {
            .name = "rl_period",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_VARCHAR},
            .result = DUCKDB_TYPE_BIGINT,
            .sees_null = true,
            .run = period_index,
        },
        {
            .name = "rl_period_start",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_VARCHAR},
            .result = DUCKDB_TYPE_BIGINT,
            .sees_null = true,
            .run = period_start,
        },
    };
    return rl_db_register(db, functions, RL_COUNT_OF(functions));
}
