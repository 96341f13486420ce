/* JSON Lines, for files that DuckDB's scanner cannot read whole: see source/jsonl_file.c. */
#include "format/jsonl.h"

#include "base/json_object.h"
#include "format/foreign.h"
#include "format/reader.h"

#include <string.h>

typedef struct key_list {
    rl_file_facts *findings;
    rl_found_table *table;
    rl_strings pair; /* of `long` */
} key_list;

static bool add_key(void *context, rl_slice key, rl_slice cell) {
    const key_list *list = context;
    if (list->pair.count && rl_slice_is(key, list->pair.items[1]))
        return true;
    if (list->pair.count && rl_slice_is(key, list->pair.items[0]))
        key = rl_slice_trim(cell);
    if (key.length && list->table->fields.count < RL_MAX_FIELDS)
        rl_file_facts_add(list->findings, list->table, key, NULL);
    return true;
}

/* A faulty line is left for the reading to meet. */
static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    key_list list = {findings, rl_file_facts_table(findings, ""),
                     rl_setting_list(input->settings, "long")};
    rl_jsonl jsonl = {.stream = input->stream};
    rl_status status = rl_refuse_foreign(rl_stream_window(input->stream), err);
    for (size_t bytes = 0; status == RL_OK && (bytes < RL_SURVEY_BYTES || findings->is_exhaustive);
         bytes += jsonl.text.length) {
        status = rl_jsonl_next(&jsonl, err);
        if (status != RL_OK || !jsonl.text.length ||
            rl_json_object_visit(jsonl.text, jsonl.scratch, add_key, &list, NULL) != RL_OK)
            break;
    }
    rl_jsonl_release(&jsonl);
    return status;
}

typedef struct reading {
    rl_sink *sink;
    rl_index keys; /* the sink's fields, then any others that `long` names */
    rl_slice *cells;
    rl_strings pair;
    bool has_objects, has_pair, has_metrics; /* in some line so far */
} reading;

static rl_slice cell_of(const reading *r, const char *key) {
    return r->cells[rl_index_find(&r->keys, rl_slice_of(key))];
}

/* Whether the row is wanted. Until a wanted metric is met, the fields may all be plain keys. */
static bool fill_long(reading *r) {
    rl_slice metric = cell_of(r, r->pair.items[0]);
    rl_slice value = cell_of(r, r->pair.items[1]);
    r->has_pair |= metric.data && value.data;
    size_t slot = rl_index_find(&r->keys, rl_slice_trim(metric));
    if (slot >= r->sink->slots.count || r->cells[slot].data)
        return !r->has_metrics ||
               rl_index_find(&r->keys, rl_slice_of(r->pair.items[1])) < r->sink->slots.count;
    r->cells[slot] = value.data ? value : rl_slice_of("");
    r->has_metrics = true;
    return true;
}

/* Neither an array nor a file of lines that end in CR is a line being written. */
static rl_status refuse_line(rl_sink *sink, const rl_jsonl *jsonl, rl_error *err) {
    rl_slice text = jsonl->text;
    bool has_returns = memchr(text.data, '\r', text.length);
    if (jsonl->is_cut && text.data[0] == '{' && !has_returns) {
        rl_sink_note(sink, jsonl->line, RL_NOTE_CUT_OFF);
        return RL_OK;
    }
    if (has_returns)
        rl_error_hint(err, "this line holds a CR, but others end in LF: make them all alike");
    else if (text.data[0] == '[' || text.length == 1)
        rl_error_hint(err, "JSON Lines has one whole object on each line; jq -c writes that");
    return rl_sink_fault(sink, jsonl->line, err);
}

static rl_status give_line(reading *r, const rl_jsonl *jsonl, rl_error *err) {
    if (rl_json_object_pick(r->cells, jsonl->text, jsonl->scratch, r->keys.names.items,
                            r->keys.names.count, err) != RL_OK)
        return refuse_line(r->sink, jsonl, err);
    r->has_objects = true;
    if (r->pair.count && !fill_long(r))
        return RL_OK;
    for (size_t slot = 0; slot < r->sink->slots.count; slot++) {
        rl_sink_set(r->sink, slot, r->cells[slot]);
        r->sink->slots.items[slot].is_found |= r->cells[slot].data != NULL;
    }
    return rl_sink_emit(r->sink, jsonl->line, err);
}

static rl_status give_lines(reading *r, rl_jsonl *jsonl, rl_error *err) {
    rl_status status = RL_OK;
    while (status == RL_OK && (status = rl_jsonl_next(jsonl, err)) == RL_OK && jsonl->text.length)
        status = give_line(r, jsonl, err);
    if (status != RL_OK || !r->has_objects || !r->pair.count || r->has_pair)
        return status;
    return rl_fail(err, RL_ERR_INPUT, NULL, "no line has both '%s' and '%s', which 'long' names",
                   r->pair.items[0], r->pair.items[1]);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    if (rl_setting_text(input->settings, "wide"))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'wide' applies only to CSV files");
    reading r = {.sink = sink, .pair = rl_setting_list(input->settings, "long")};
    RL_EACH (slot, sink->slots)
        rl_index_add(&r.keys, input->arena, rl_slice_of(slot->field));
    RL_EACH (key, r.pair)
        rl_index_add(&r.keys, input->arena, rl_slice_of(*key));
    r.cells = RL_NEW_ARRAY(input->arena, rl_slice, r.keys.names.count);

    rl_jsonl jsonl = {.stream = input->stream};
    rl_status status = rl_refuse_foreign(rl_stream_window(input->stream), err);
    if (status == RL_OK)
        status = give_lines(&r, &jsonl, err);
    rl_jsonl_release(&jsonl);
    return status;
}

const rl_record_format rl_format_jsonl = {.name = "jsonl", .survey = survey, .read = read_rows};
