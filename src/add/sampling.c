#include "add/adder.h"

#include "source/scan_sql.h"
#include "sql/quote.h"

#include <string.h>

enum { MOST_CELLS = 1000000, MOST_BYTES = 64 << 20 };

static size_t row_limit(const rl_sampling *sampling, size_t width) {
    size_t most = MOST_CELLS / (width ? width : 1);
    return sampling->most_rows < most && !sampling->each.count ? sampling->most_rows : most;
}

typedef struct collector {
    rl_sink sink;
    rl_arena *arena;
    const rl_sampling *sampling;
    rl_sample *sample;
    const rl_adder *adder;  /* or NULL */
    rl_column_numbers each; /* the slots of those fields */
    rl_text key;
    rl_index members;
    RL_ARRAY(size_t) counts; /* of the members' rows */
    size_t rows_read, bytes;
} collector;

static bool has_enough_like_it(collector *c) {
    c->key.length = 0;
    RL_EACH (slot, c->each) {
        rl_text_append(&c->key, c->sink.slots.items[*slot].cell);
        rl_text_append(&c->key, rl_slice_of("\n"));
    }
    size_t number = rl_index_add(&c->members, c->arena, (rl_slice){c->key.data, c->key.length});
    if (number >= c->counts.count)
        RL_PUSH(c->arena, &c->counts, 0);
    return c->counts.items[number]++ >= c->sampling->most_rows;
}

static rl_status collect_row(rl_sink *sink, rl_error *err) {
    collector *c = (collector *)sink;
    if (rl_sample_rows(c->sample) >= row_limit(c->sampling, sink->slots.count) ||
        c->bytes > MOST_BYTES || (c->each.count && c->rows_read++ >= c->sampling->rows_searched) ||
        (c->adder && rl_adder_must_stop(c->adder)))
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "enough rows");
    if (c->each.count && has_enough_like_it(c))
        return RL_OK;
    RL_EACH (slot, sink->slots) {
        rl_slice cell = rl_slice_trim(slot->cell);
        c->bytes += cell.length;
        RL_PUSH(c->arena, &c->sample->cells, cell.length ? rl_copy(c->arena, cell) : "");
    }
    return RL_OK;
}

static void ignore_note(rl_sink *sink, const char *what, int64_t line, const char *cause) {
    (void)sink, (void)what, (void)line, (void)cause;
}

/* Reads the fields that `out` names already. */
static rl_status collect(rl_sample *out, rl_arena *arena, const rl_adder *adder,
                         const rl_sampling *sampling, rl_error *err) {
    static const rl_sink_operations operations = {collect_row, ignore_note};
    collector c = {{.operations = &operations}, arena, sampling, out, adder, .key.arena = arena};
    RL_EACH (name, out->names) {
        if (rl_strings_has(sampling->each, *name))
            RL_PUSH(arena, &c.each, c.sink.slots.count);
        RL_PUSH(arena, &c.sink.slots, {.field = *name});
    }
    rl_status status = rl_read_file(&c.sink, rl_record_format_named(sampling->format),
                                    sampling->path, sampling->settings, err);
    return status == RL_ERR_CANCELLED ? RL_OK : status;
}

bool rl_sample_times(rl_sample *out, rl_arena *arena, const rl_group *group, const char *path) {
    enum { ROWS_TRIED = 100 };
    const char *name = group->outline.table;
    rl_setting table = {"table", {&name, 1}};
    *out = (rl_sample){.names = group->outline.times};
    rl_sampling sampling = {
        group->kind.format, path, {&table, name != NULL}, .most_rows = ROWS_TRIED};
    return collect(out, arena, NULL, &sampling, &(rl_error){0}) == RL_OK;
}

static rl_status survey_names(rl_strings *out, rl_arena *arena, const rl_sampling *sampling,
                              rl_error *err) {
    rl_file_facts findings = {.arena = arena};
    rl_status status = rl_survey_file(&findings, rl_record_format_named(sampling->format),
                                      sampling->path, sampling->settings, err);
    RL_EACH (field, rl_file_facts_table(&findings, "")->fields)
        RL_PUSH(arena, out, field->name);
    return status;
}

static rl_status sample_text(rl_sample *out, rl_arena *arena, const rl_adder *adder,
                             const rl_sampling *sampling, rl_error *err) {
    rl_status status = rl_equal(sampling->format, "csv") && !sampling->settings.count
                           ? rl_find_csv_names(&out->names, arena, &adder->catalog->dictionary,
                                               sampling->path, err)
                           : survey_names(&out->names, arena, sampling, err);
    return status == RL_OK && sampling->most_rows ? collect(out, arena, adder, sampling, err)
                                                  : status;
}

static bool keeps_going(void *context, double done) {
    (void)done;
    return !rl_adder_must_stop(context);
}

static const char *parquet_query(rl_arena *arena, const rl_sampling *sampling, const char *rows,
                                 rl_strings cells) {
    rl_strings each = {0};
    RL_EACH (name, sampling->each)
        RL_PUSH(arena, &each, rl_sql_name(arena, *name));
    if (each.count)
        rows = rl_format(
            arena, "(FROM %s LIMIT %zu) QUALIFY row_number() OVER (PARTITION BY %s) <= %zu", rows,
            sampling->rows_searched, rl_join(arena, each, ", "), sampling->most_rows);
    return rl_format(arena, "SELECT %s FROM %s LIMIT %zu", rl_join(arena, cells, ", "), rows,
                     row_limit(sampling, cells.count));
}

static rl_status sample_parquet(rl_sample *out, rl_arena *arena, rl_adder *adder,
                                const rl_sampling *sampling, rl_error *err) {
    const char *file = NULL;
    rl_strings described = {0};
    rl_status status =
        adder->db
            ? RL_OK
            : rl_db_create(&adder->db,
                           &(rl_db_options){.threads = 1, .watch = keeps_going, .context = adder},
                           err);
    if (status == RL_OK)
        status = rl_sql_file(&file, arena, adder->db, sampling->path, err);
    if (status != RL_OK)
        return status;
    const char *rows = rl_sql_parquet_rows(arena, file);
    status = rl_db_ask(&described, arena, adder->db, rl_sql_describe(arena, rows), err);
    rl_strings cells = {0};
    for (size_t i = 0; status == RL_OK && i + 1 < described.count; i += 2) {
        const char *name = rl_sql_name(arena, described.items[i]);
        RL_PUSH(arena, &out->names, described.items[i]);
        RL_PUSH(arena, &cells,
                strstr(described.items[i + 1], "[]") ? rl_format(arena, "to_json(%s)", name)
                                                     : name);
    }
    if (status == RL_OK && sampling->most_rows)
        status = rl_db_ask(&out->cells, arena, adder->db,
                           parquet_query(arena, sampling, rows, cells), err);
    RL_EACH (cell, out->cells)
        *cell = *cell ? *cell : "";
    return status;
}

rl_status rl_sample_file(rl_sample *out, rl_arena *arena, rl_adder *adder,
                         const rl_sampling *sampling, rl_error *err) {
    *out = (rl_sample){0};
    return rl_equal(sampling->format, "parquet") ? sample_parquet(out, arena, adder, sampling, err)
                                                 : sample_text(out, arena, adder, sampling, err);
}
