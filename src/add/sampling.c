#include "add/adder.h"

#include "base/json_object.h"
#include "format/jsonl.h"
#include "source/scan_sql.h"
#include "sql/quote.h"

#include <string.h>

enum { MOST_CELLS = 1000000, MOST_BYTES = 64 << 20 };

static size_t row_limit(const rl_sampling *sampling, size_t width) {
    size_t most = MOST_CELLS / (width ? width : 1);
    return sampling->most_rows < most ? sampling->most_rows : most;
}

typedef struct collector {
    rl_sink sink;
    rl_arena *arena;
    rl_sample *sample;
    size_t most_rows, bytes;
} collector;

static const char *keep(collector *c, rl_slice cell) {
    cell = rl_slice_trim(cell);
    c->bytes += cell.length;
    return cell.length ? rl_copy(c->arena, cell) : "";
}

static rl_status collect_row(rl_sink *sink, rl_error *err) {
    collector *c = (collector *)sink;
    if (rl_sample_rows(c->sample) >= c->most_rows || c->bytes > MOST_BYTES)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "enough rows");
    RL_EACH (slot, sink->slots)
        RL_PUSH(c->arena, &c->sample->cells, keep(c, slot->cell));
    return RL_OK;
}

static void ignore_note(rl_sink *sink, const char *what, int64_t line, const char *cause) {
    (void)sink, (void)what, (void)line, (void)cause;
}

rl_status rl_sample_records(rl_sample *out, rl_arena *arena, const rl_sampling *sampling,
                            rl_error *err) {
    static const rl_sink_operations operations = {collect_row, ignore_note};
    collector c = {
        {.operations = &operations}, arena, out, row_limit(sampling, out->names.count), 0};
    RL_EACH (name, out->names)
        RL_PUSH(arena, &c.sink.slots, {.field = *name});
    rl_status status = rl_read_file(&c.sink, rl_record_format_named(sampling->kind.format),
                                    sampling->path, sampling->settings, err);
    return status == RL_ERR_CANCELLED ? RL_OK : status;
}

static rl_status sample_csv(rl_sample *out, rl_arena *arena, const rl_sampling *sampling,
                            rl_error *err) {
    rl_findings findings = {.arena = arena};
    rl_status status = rl_survey_file(&findings, rl_record_format_named("csv"), sampling->path,
                                      sampling->settings, err);
    RL_EACH (field, rl_findings_table(&findings, "")->fields)
        RL_PUSH(arena, &out->names, field->name);
    return status == RL_OK && sampling->most_rows ? rl_sample_records(out, arena, sampling, err)
                                                  : status;
}

/* Objects need not have the same keys, so their members are gathered before they become rows. */
typedef struct member {
    size_t row, column;
    const char *cell;
} member;

typedef struct objects {
    collector cells;
    rl_index keys;
    RL_ARRAY(member) members;
    size_t count;
} objects;

static bool take_member(void *context, rl_slice key, rl_slice cell) {
    objects *o = context;
    RL_PUSH(o->cells.arena, &o->members,
            {o->count, rl_index_add(&o->keys, o->cells.arena, key), keep(&o->cells, cell)});
    return true;
}

static rl_status read_objects(objects *o, rl_jsonl *jsonl, const rl_sampling *sampling,
                              rl_error *err) {
    enum { ROWS_FOR_KEYS = 100 };
    rl_sampling enough = {.most_rows = sampling->most_rows ? sampling->most_rows : ROWS_FOR_KEYS};
    for (; o->count < row_limit(&enough, o->keys.names.count) && o->cells.bytes < MOST_BYTES;
         o->count++) {
        rl_status status = rl_jsonl_next(jsonl, err);
        if (status != RL_OK || !jsonl->text.length)
            return status;
        status = rl_json_object_visit(jsonl->text, jsonl->scratch, take_member, o, err);
        if (status != RL_OK && !o->count)
            return rl_fail(err, RL_ERR_INPUT, NULL,
                           "JSON of no known kind, and not one object a line");
        if (status != RL_OK) {
            rl_location where = rl_stream_location(jsonl->stream, jsonl->line);
            rl_error_locate(err, &where);
            return status;
        }
    }
    return RL_OK;
}

static rl_status sample_jsonl(rl_sample *out, rl_arena *arena, const rl_sampling *sampling,
                              rl_error *err) {
    objects o = {.cells.arena = arena};
    rl_jsonl jsonl = {0};
    rl_status status = rl_stream_open(&jsonl.stream, sampling->path, err);
    if (status == RL_OK)
        status = read_objects(&o, &jsonl, sampling, err);
    rl_stream_close(jsonl.stream);
    rl_jsonl_release(&jsonl);

    size_t width = o.keys.names.count;
    RL_EACH (key, o.keys.names)
        RL_PUSH(arena, &out->names, key->data);
    size_t rows = o.count < MOST_CELLS / (width + 1) ? o.count : MOST_CELLS / (width + 1);
    out->cells = (rl_strings){RL_NEW_ARRAY(arena, const char *, rows *width), rows * width};
    RL_EACH (each, o.members)
        if (each->row < rows)
            out->cells.items[each->row * width + each->column] = each->cell;
    return status;
}

static bool keeps_going(void *context, double done) {
    (void)done;
    return !rl_adder_must_stop(context);
}

static rl_status sample_parquet(rl_sample *out, rl_arena *arena, rl_adder *adder,
                                const rl_sampling *sampling, rl_error *err) {
    const char *file = NULL;
    rl_strings described = {0};
    rl_status status =
        adder->db ? RL_OK : rl_db_create(&adder->db, &(rl_db_options){1, keeps_going, adder}, err);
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
    if (status != RL_OK || !sampling->most_rows)
        return status;
    return rl_db_ask(&out->cells, arena, adder->db,
                     rl_format(arena, "SELECT %s FROM %s LIMIT %zu", rl_join(arena, cells, ", "),
                               rows, row_limit(sampling, cells.count)),
                     err);
}

rl_status rl_sample_file(rl_sample *out, rl_arena *arena, rl_adder *adder,
                         const rl_sampling *sampling, rl_error *err) {
    *out = (rl_sample){0};
    const char *format = sampling->kind.format;
    rl_status status = rl_equal(format, "parquet")
                           ? sample_parquet(out, arena, adder, sampling, err)
                       : rl_equal(format, "jsonl") ? sample_jsonl(out, arena, sampling, err)
                                                   : sample_csv(out, arena, sampling, err);
    RL_EACH (cell, out->cells)
        *cell = *cell ? *cell : "";
    return status;
}
