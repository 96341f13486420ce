#include "format/listing.h"

#include <stdio.h>

/* Enough for a few snapshots of a large machine. */
enum { USUAL_SURVEY_BYTES = 256 << 10 };

typedef struct rl_draft_cell {
    size_t slot;
    size_t uses; /* in this row */
    rl_text text;
} draft_cell;

rl_listing rl_listing_of(rl_file_facts *findings, rl_sink *sink, const rl_input *input,
                         rl_error *err) {
    return (rl_listing){.findings = findings,
                        .sink = sink,
                        .input = input,
                        .lines = {.stream = input->stream},
                        .survey_bytes = USUAL_SURVEY_BYTES,
                        .err = err};
}

bool rl_listing_next(rl_listing *listing) {
    rl_lines *lines = &listing->lines;
    uint64_t enough = listing->has_row ? listing->survey_bytes : RL_SURVEY_BYTES;
    if (listing->status != RL_OK || (listing->findings && lines->bytes > enough))
        return false;
    if (!rl_lines_next(lines, listing->err)) {
        /* Damage further on is for the reading to report. */
        listing->status = listing->findings && listing->has_row ? RL_OK : lines->status;
        return false;
    }
    if (!lines->is_cut || listing->is_handwritten || !rl_slice_trim(lines->text).length)
        return true;
    rl_listing_note(listing, lines->number, RL_NOTE_CUT_OFF);
    return false;
}

RL_PRINTF(3, 0)
static void describe(rl_listing *listing, const char *hint, const char *format, va_list args) {
    char message[sizeof listing->err->message];
    vsnprintf(message, sizeof message, format, args);
    rl_location where = rl_stream_location(listing->lines.stream, listing->lines.number);
    rl_error_set(listing->err, RL_ERR_INPUT, &where, "%s", message);
    if (hint)
        rl_error_hint(listing->err, "%s", hint);
}

void rl_listing_fault(rl_listing *listing, const char *hint, const char *format, ...) {
    if (listing->status != RL_OK || (listing->findings && listing->has_fault))
        return;
    va_list args;
    va_start(args, format);
    describe(listing, hint, format, args);
    va_end(args);
    listing->has_fault = true;
    if (listing->sink)
        listing->status = rl_sink_fault(listing->sink, listing->lines.number, listing->err);
}

void rl_listing_refuse(rl_listing *listing, const char *hint, const char *format, ...) {
    if (listing->status != RL_OK)
        return;
    va_list args;
    va_start(args, format);
    describe(listing, hint, format, args);
    va_end(args);
    listing->status = RL_ERR_INPUT;
}

void rl_listing_note(rl_listing *listing, int64_t line, const char *what) {
    if (listing->sink && listing->status == RL_OK)
        rl_sink_note(listing->sink, line, what);
}

rl_status rl_listing_finish(const rl_listing *listing) {
    bool is_foreign = listing->findings && listing->has_fault && !listing->has_row &&
                      !rl_settings_skip_faults(listing->input->settings);
    return listing->status == RL_OK && is_foreign ? RL_ERR_INPUT : listing->status;
}

static bool is_being_read(const rl_draft *draft) {
    const char *table = rl_setting_text(draft->listing->input->settings, "table");
    return draft->listing->sink && rl_equal(table ? table : "", draft->table);
}

/* The field's position, or the number of fields after a failure. */
static size_t declare(rl_draft *draft, rl_slice field) {
    rl_listing *listing = draft->listing;
    rl_arena *arena = listing->input->arena;
    size_t position = rl_index_find(&draft->fields, field);
    if (position < draft->cells.count)
        return position;
    if (field.length > RL_LISTING_MAX_NAME)
        rl_listing_refuse(listing, NULL, "a name is longer than %d bytes", RL_LISTING_MAX_NAME);
    if (position == RL_MAX_FIELDS)
        rl_listing_refuse(listing, NULL, "the file has more than %d fields", RL_MAX_FIELDS);
    if (listing->status != RL_OK)
        return position;
    size_t slot = is_being_read(draft) ? rl_sink_slot(listing->sink, field) : RL_UNWANTED;
    RL_PUSH(arena, &draft->cells, {.slot = slot, .text = {.arena = arena}});
    RL_PUSH(arena, &draft->filled, 0);
    return rl_index_add(&draft->fields, arena, field);
}

void rl_draft_set(rl_draft *draft, rl_slice field, const char *meaning, rl_slice cell) {
    rl_file_facts *findings = draft->listing->findings;
    size_t position = declare(draft, field);
    if (position == draft->cells.count)
        return;
    if (findings)
        rl_file_facts_add(findings, rl_file_facts_table(findings, draft->table), field, meaning);
    draft_cell *held = &draft->cells.items[position];
    if (!held->uses) {
        held->uses = 1;
        draft->filled.items[draft->filled_count++] = position;
    }
    held->text.length = 0;
    if (held->slot != RL_UNWANTED)
        rl_text_append(&held->text, cell);
}

rl_slice rl_draft_add(rl_draft *draft, rl_slice name, rl_slice cell) {
    char numbered[RL_LISTING_MAX_NAME + 32];
    size_t position = rl_index_find(&draft->fields, name);
    if (position < draft->cells.count && draft->cells.items[position].uses) {
        snprintf(numbered, sizeof numbered, "%.*s #%zu", (int)name.length, name.data,
                 ++draft->cells.items[position].uses);
        name = rl_slice_of(numbered);
    }
    rl_draft_set(draft, name, NULL, cell);
    position = rl_index_find(&draft->fields, name);
    return position < draft->cells.count ? draft->fields.names.items[position] : rl_slice_of("");
}

bool rl_draft_has(const rl_draft *draft, const char *field) {
    size_t position = rl_index_find(&draft->fields, rl_slice_of(field));
    return position < draft->cells.count && draft->cells.items[position].uses;
}

void rl_draft_clear(rl_draft *draft) {
    while (draft->filled_count)
        draft->cells.items[draft->filled.items[--draft->filled_count]].uses = 0;
}

void rl_draft_emit(rl_draft *draft, int64_t line) {
    rl_listing *listing = draft->listing;
    listing->has_row = true;
    if (listing->status == RL_OK && is_being_read(draft)) {
        for (size_t i = 0; i < draft->filled_count; i++) {
            const draft_cell *held = &draft->cells.items[draft->filled.items[i]];
            rl_sink_set(listing->sink, held->slot, (rl_slice){held->text.data, held->text.length});
        }
        listing->status = rl_sink_emit(listing->sink, line, listing->err);
    }
    rl_draft_clear(draft);
}

bool rl_head_next(rl_slice *line, rl_slice *head) {
    do
        *line = rl_slice_trim(rl_slice_cut(head, '\n'));
    while (head->data && !line->length);
    return head->data != NULL;
}
