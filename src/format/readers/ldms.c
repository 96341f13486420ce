/* The files of LDMS's store_csv. A daemon that restarts writes its header again, perhaps with other
 * columns, and one that is running has seldom finished its last line. */
#include "base/ascii.h"
#include "format/readers/ldms/header.h"

static bool recognises(rl_slice head, const char *path) {
    if (rl_ldms_is_header(head)) {
        rl_slice header = rl_slice_cut(&head, '\n');
        while (header.data) {
            rl_slice name = rl_ldms_cut(&header);
            if (rl_slice_is(name, "ProducerName") || rl_slice_is(name, "component_id"))
                return !rl_ldms_is_sidecar(path);
        }
        return false;
    }
    rl_arena scratch = {0};
    bool has_header = head.length && rl_is_digit(*head.data) && rl_ldms_header_path(&scratch, path);
    rl_arena_release(&scratch);
    return has_header;
}

static rl_status add_later_names(rl_file_facts *findings, rl_found_table *table,
                                 const rl_input *input, rl_error *err) {
    rl_lines lines = {.stream = input->stream};
    rl_status status = RL_OK;
    while (status == RL_OK && rl_lines_next(&lines, err)) {
        rl_arena scratch = {0};
        rl_strings names = {0};
        if (rl_ldms_is_header(lines.text) && !lines.is_cut)
            status = rl_ldms_names(&names, &scratch, lines.text, err);
        RL_EACH (name, names)
            rl_file_facts_add(findings, table, rl_slice_of(*name), NULL);
        rl_arena_release(&scratch);
    }
    return status == RL_OK ? lines.status : status;
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    rl_strings names;
    rl_status status = rl_ldms_first_names(&names, input->arena, input->path, input->stream, err);
    rl_found_table *table = rl_file_facts_table(findings, "");
    RL_EACH (name, names)
        rl_file_facts_add(findings, table, rl_slice_of(*name), NULL);
    RL_EACH (name, names)
        rl_file_facts_add(findings, table, rl_slice_of(*name),
                          rl_ldms_meaning(input->arena, *name, table))
            ->is_stand_in = rl_equal(*name, RL_LDMS_JOB);
    return status == RL_OK && findings->is_exhaustive ? add_later_names(findings, table, input, err)
                                                      : status;
}

typedef struct layout {
    rl_arena arena;
    RL_ARRAY(size_t) slots;
    size_t job; /* its slot */
} layout;

static void lay_out(layout *out, rl_sink *sink, rl_strings names) {
    out->slots.items = NULL;
    out->slots.count = 0;
    out->job = RL_UNWANTED;
    RL_EACH (name, names) {
        size_t slot = rl_sink_slot(sink, rl_slice_of(*name));
        RL_PUSH(&out->arena, &out->slots, slot);
        out->job = rl_equal(*name, RL_LDMS_JOB) ? slot : out->job;
    }
}

static rl_status read_row(rl_sink *sink, const layout *columns, const rl_lines *lines,
                          rl_error *err) {
    size_t count = 0;
    for (rl_slice rest = lines->text; rest.data; count++) {
        rl_slice cell = rl_ldms_cut(&rest);
        size_t slot = count < columns->slots.count ? columns->slots.items[count] : RL_UNWANTED;
        if (slot != columns->job || !rl_slice_is(cell, "0"))
            rl_sink_set(sink, slot, cell);
    }
    if (count == columns->slots.count)
        return rl_sink_emit(sink, lines->number, err);
    rl_error_set(err, RL_ERR_INPUT, NULL, "the row has %zu field%s, but the header has %zu", count,
                 count == 1 ? "" : "s", columns->slots.count);
    rl_error_hint(
        err, "a store that was stopped may have left half a line; 'on_error: skip' passes over it");
    return rl_sink_fault(sink, lines->number, err);
}

static rl_status read_file(rl_sink *sink, const rl_input *input, rl_error *err) {
    rl_strings names;
    rl_status status = rl_ldms_first_names(&names, input->arena, input->path, input->stream, err);
    if (!names.count)
        return status;
    layout columns = {0};
    lay_out(&columns, sink, names);
    rl_lines lines = {.stream = input->stream};
    while (status == RL_OK && rl_lines_next(&lines, err)) {
        if (rl_ldms_is_header(lines.text)) {
            rl_arena_release(&columns.arena);
            status = rl_ldms_names(&names, &columns.arena, lines.text, err);
            lay_out(&columns, sink, names);
        } else if (lines.is_cut) {
            rl_sink_note(sink, lines.number, RL_NOTE_CUT_OFF);
        } else if (rl_slice_trim(lines.text).length) {
            status = read_row(sink, &columns, &lines, err);
        }
    }
    rl_arena_release(&columns.arena);
    return status == RL_OK ? lines.status : status;
}

const rl_record_format rl_format_ldms = {
    .name = "ldms",
    .recognises = recognises,
    .survey = survey,
    .read = read_file,
    .side_file = rl_ldms_header_path,
};
