/* Rows into the kernels: loading a set through rl_sink, and probing it with rl_interpolate and
 * rl_locate. */
#include "db/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

rl_series_set *rl_db_set(const rl_db *db, int64_t number) {
    return number >= 0 && (size_t)number < db->sets.count ? db->sets.items[number] : NULL;
}

/* The arguments from `first` on, as one key of `width` parts after another. The caller frees them.
 * NULL after failing the call. */
static rl_key_part *gather_keys(const rl_call *call, size_t first, size_t width) {
    if (call->argument_count - first != width) {
        rl_call_fail(call, "the series have keys of %zu parts, not %zu", width,
                     call->argument_count - first);
        return NULL;
    }
    rl_key_part *keys = malloc((call->rows * width + 1) * sizeof *keys);
    if (!keys) {
        rl_call_fail_memory(call);
        return NULL;
    }
    for (size_t i = 0; i < width; i++) {
        rl_argument texts = rl_call_argument(call, first + i);
        for (size_t row = 0; row < call->rows; row++) {
            rl_key_part *part = &keys[row * width + i];
            if (rl_argument_is_null(texts, row))
                *part = RL_KEY_NULL;
            else
                memcpy(part, (const duckdb_string_t *)texts.data + row, sizeof *part);
        }
    }
    return keys;
}

static bool add_rows(rl_series_loader *loader, const rl_call *call, const rl_key_part *keys) {
    rl_series_sink *sink = rl_series_loader_sink(loader);
    rl_argument times = rl_call_argument(call, 0);
    rl_argument values = rl_call_argument(call, 1);
    rl_argument residues = rl_call_argument(call, 2);
    bool ok = sink != NULL;
    for (size_t row = 0; ok && row < call->rows; row++) {
        if (rl_argument_is_null(times, row) || rl_argument_is_null(values, row))
            continue;
        double residue = rl_argument_is_null(residues, row) ? 0 : rl_argument_double(residues, row);
        ok =
            rl_series_sink_add(sink, &keys[row * loader->key_width], rl_argument_bigint(times, row),
                               rl_argument_double(values, row), residue);
    }
    return ok;
}

/* rl_sink(time, value, residue, KEY) -> true */
static void sink_rows(const rl_call *call) {
    rl_series_loader *loader = call->db->loader;
    if (!loader) {
        rl_call_fail(call, "rl_sink is for racklens's own use");
        return;
    }
    rl_key_part *keys = gather_keys(call, 3, loader->key_width);
    if (keys && !add_rows(loader, call, keys))
        rl_call_fail_memory(call);
    free(keys);
    memset(call->results, true, call->rows * sizeof(bool));
}

/* DuckDB skips even a volatile function whose result nothing uses, hence the aggregate. */
static const char *sink_sql(rl_arena *arena, const rl_series_query *query) {
    rl_text names = {.arena = arena};
    rl_text columns = {.arena = arena};
    rl_text_add(&names, "t, v, r");
    rl_text_add(&columns, "CAST(%s AS BIGINT), CAST(%s AS DOUBLE), CAST(%s AS DOUBLE)", query->time,
                query->value, query->residue ? query->residue : "0");
    for (size_t i = 0; i < query->key.count; i++) {
        rl_text_add(&names, ", k%zu", i);
        rl_text_add(&columns, ", CAST(%s AS VARCHAR)", query->key.items[i]);
    }
    return rl_format(arena, "SELECT bool_and(rl_sink(%s)) FROM (SELECT %s FROM %s\n) samples(%s)",
                     rl_text_get(&names), rl_text_get(&columns), query->from, rl_text_get(&names));
}

rl_status rl_db_load_series(rl_db *db, const rl_series_query *query, rl_error *err) {
    rl_series_loader loader = {.key_width = query->key.count, .is_counter = query->residue != NULL};
    rl_arena scratch = {0};
    db->loader = &loader;
    rl_status status = rl_db_execute(db, sink_sql(&scratch, query), err);
    db->loader = NULL;
    rl_arena_release(&scratch);
    if (status != RL_OK) {
        rl_series_loader_release(&loader);
        return status;
    }

    rl_series_set *set;
    status = rl_series_loader_finish(&set, &loader, db->options.threads, &db->cancelled);
    if (status != RL_OK)
        return status == RL_ERR_CANCELLED ? rl_db_fail_cancelled(err) : rl_db_fail_memory(err);
    RL_PUSH(&db->arena, &db->sets, set);
    return RL_OK;
}

/* The set that the first argument names. NULL after failing the call. */
static rl_series_set *named_set(const rl_call *call) {
    rl_argument numbers = rl_call_argument(call, 0);
    int64_t number = rl_argument_bigint(numbers, 0);
    for (size_t row = 0; row < call->rows; row++) {
        if (rl_argument_is_null(numbers, row) || rl_argument_bigint(numbers, row) != number) {
            rl_call_fail(call, "the set of series must be the same number in every row");
            return NULL;
        }
    }
    rl_series_set *set = rl_db_set(call->db, number);
    if (!set)
        rl_call_fail(call, "there is no set of series %" PRId64, number);
    return set;
}

/* Opens the call's probe, and returns as gather_keys does. */
static rl_key_part *begin_probing(rl_probe *probe, const rl_call *call, size_t first_key) {
    rl_series_set *set = named_set(call);
    if (!set)
        return NULL;
    if (!rl_probe_open(probe, set)) {
        rl_call_fail_memory(call);
        return NULL;
    }
    return gather_keys(call, first_key, set->keys.width);
}

static void interpolate(const rl_call *call) {
    rl_probe probe;
    rl_key_part *keys = begin_probing(&probe, call, 3);
    if (!keys)
        return;
    rl_argument windows = rl_call_argument(call, 1);
    rl_argument times = rl_call_argument(call, 2);
    double *results = call->results;
    for (size_t row = 0; row < call->rows; row++)
        if (rl_argument_is_null(windows, row) || rl_argument_is_null(times, row) ||
            !rl_probe_interpolate(&results[row], &probe, &keys[row * probe.set->keys.width],
                                  rl_argument_bigint(times, row), rl_argument_bigint(windows, row)))
            rl_call_set_null(call, row);
    free(keys);
}

static void locate(const rl_call *call) {
    rl_probe probe;
    rl_key_part *keys = begin_probing(&probe, call, 2);
    if (!keys)
        return;
    rl_argument times = rl_call_argument(call, 1);
    int64_t *results = call->results;
    for (size_t row = 0; row < call->rows; row++) {
        double value;
        if (rl_argument_is_null(times, row) ||
            !rl_probe_locate(&value, &probe, &keys[row * probe.set->keys.width],
                             rl_argument_bigint(times, row))) {
            rl_call_set_null(call, row);
        } else if (value >= -0x1p63 && value < 0x1p63) {
            results[row] = (int64_t)value;
        } else {
            rl_call_fail(call, "rl_locate found %g, which is no BIGINT", value);
            break;
        }
    }
    free(keys);
}

bool rl_db_register_series_functions(rl_db *db) {
    static const rl_function functions[] = {
        {
            .name = "rl_sink",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_DOUBLE, DUCKDB_TYPE_DOUBLE},
            .result = DUCKDB_TYPE_BOOLEAN,
            .takes_key = true,
            .sees_null = true,
            .is_volatile = true,
            .run = sink_rows,
        },
        {
            .name = "rl_interpolate",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT},
            .result = DUCKDB_TYPE_DOUBLE,
            .takes_key = true,
            .sees_null = true,
            .run = interpolate,
        },
        {
            .name = "rl_locate",
            .parameters = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT},
            .result = DUCKDB_TYPE_BIGINT,
            .takes_key = true,
            .sees_null = true,
            .run = locate,
        },
    };
    return rl_db_register(db, functions, RL_COUNT_OF(functions));
}
