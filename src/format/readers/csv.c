/* CSV as people and spreadsheets save it. Clean files go to DuckDB's scanner instead, which must
 * give what this would or else fail: see source/csv_file.c. */
#include "format/readers/csv/speller.h"

static void add_metrics(rl_file_facts *findings, rl_found_table *found, rl_csv_table *table) {
    rl_error ignored; /* a fault is left for the reading to meet */
    for (size_t bytes = 0; bytes < RL_SURVEY_BYTES && found->fields.count < RL_MAX_FIELDS;) {
        rl_row_outcome outcome = rl_csv_table_next(table, &ignored);
        if (outcome == RL_ROW_END)
            return;
        bytes++;
        for (size_t i = 0; i < table->csv.field_count; i++)
            bytes += table->csv.fields[i].length + 1;
        if (outcome != RL_ROW_READ)
            continue;
        rl_slice metric = rl_slice_trim(table->csv.fields[table->metric_position]);
        if (metric.length)
            rl_file_facts_add(findings, found, metric, NULL);
    }
}

static void add_fields(rl_file_facts *findings, rl_csv_table *table, rl_arena *arena) {
    rl_found_table *found = rl_file_facts_table(findings, "");
    rl_strings fields =
        rl_csv_match_names(arena, rl_csv_table_fields(table, arena), findings->sought);
    RL_EACH (field, fields)
        rl_file_facts_add(findings, found, rl_slice_of(*field), NULL);
    if (table->is_long)
        add_metrics(findings, found, table);
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    rl_csv_table table;
    rl_status status = rl_csv_table_open(&table, input, input->stream, findings->sought, err);
    if (status == RL_OK)
        add_fields(findings, &table, input->arena);
    rl_csv_table_release(&table);
    return status;
}

static rl_status give_row(rl_speller *speller, rl_csv_table *table, rl_row_outcome outcome,
                          rl_error *err) {
    rl_sink *sink = speller->sink;
    int64_t line = table->csv.line;
    rl_status status =
        outcome == RL_ROW_FAULTY ? RL_ERR_INPUT : rl_speller_fill(speller, table, err);
    if (speller->is_undecided) {
        rl_location where = rl_stream_location(table->csv.stream, line);
        rl_error_locate(err, &where);
        return status;
    }
    bool skips_faults = sink->skips_faults;
    sink->skips_faults &= !table->csv.is_cut; /* such a line is not bad, only unfinished */
    status = status == RL_OK ? rl_sink_emit(sink, line, err) : rl_sink_fault(sink, line, err);
    sink->skips_faults = skips_faults;
    if (status != RL_ERR_INPUT || !table->csv.is_cut)
        return status;
    table->may_be_cut = false;
    rl_sink_note(sink, line, RL_NOTE_CUT_OFF);
    return RL_OK;
}

static rl_status give_rows(rl_speller *speller, rl_csv_table *table, rl_error *err) {
    rl_status status = RL_OK;
    while (status == RL_OK) {
        rl_row_outcome outcome = rl_csv_table_next(table, err);
        if (outcome == RL_ROW_END)
            return table->status;
        if (outcome == RL_ROW_COMMENT)
            rl_sink_note(speller->sink, table->csv.line, RL_NOTE_COMMENT);
        else
            status = give_row(speller, table, outcome, err);
    }
    return status;
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    rl_strings fields = {0};
    RL_EACH (slot, sink->slots)
        RL_PUSH(input->arena, &fields, slot->field);
    rl_speller speller = rl_speller_of(input, sink, fields);
    rl_csv_table table;
    rl_status status = rl_csv_table_open(&table, input, input->stream, fields, err);
    if (status == RL_OK) {
        RL_EACH (line, table.header.title_lines)
            rl_sink_note(sink, *line, RL_NOTE_TITLE);
        status = give_rows(&speller, &table, err);
    }
    /* A compressed file is finished, or else it is refused as cut short. */
    if (table.may_be_cut && rl_stream_compression(input->stream) == RL_PLAIN)
        rl_sink_note(sink, 0, rl_csv_open_note);
    for (size_t i = 0; i < fields.count; i++)
        sink->slots.items[i].is_found |= table.is_found[i];
    rl_csv_table_release(&table);
    rl_speller_release(&speller);
    return status;
}

const rl_record_format rl_format_csv = {.name = "csv", .survey = survey, .read = read_rows};
