/* Slurm's accounting records, as sacct prints them. */
#include "base/ascii.h"
#include "format/readers/sacct/forms.h"
#include "format/readers/sacct/layout.h"

static bool is_json(rl_slice head) {
    head = rl_slice_trim(head);
    if (!rl_slice_strip_start(&head, "{"))
        return false;
    head = rl_slice_trim(head);
    return rl_slice_strip_start(&head, "\"");
}

static bool holds(rl_slice head, const char *text) {
    rl_sacct_cut(&head, rl_slice_of(text));
    return head.data;
}

static bool has_only_sacct_names(const rl_sacct_layout *layout) {
    RL_EACH (column, layout->columns)
        if (!rl_sacct_column_named(rl_slice_of(column->name), false))
            return false;
    return true;
}

/* Whether a table shows more of sacct than names that any table of jobs might have. */
static bool has_sacct_marks(const rl_sacct_layout *layout, rl_slice head) {
    RL_EACH (column, layout->columns) {
        rl_slice name = rl_slice_of(column->name);
        if (column->shape == RL_SHAPE_TRES || rl_is_word(name, "alloccpus") ||
            rl_is_word(name, "jobidraw"))
            return true;
    }
    return (rl_slice_is(layout->delimiter, "|") && has_only_sacct_names(layout)) ||
           holds(head, ".batch") || holds(head, ".extern");
}

/* A table from elsewhere may well have a JobID and a User, but hardly only sacct's columns, in
 * sacct's own spelling. */
static bool has_sacct_header(rl_slice head) {
    rl_arena arena = {0};
    rl_sacct_layout layout;
    size_t known = 0;
    bool is_sacct = rl_sacct_layout_find(&layout, &arena, head, (rl_settings){0}, NULL) == RL_OK;
    if (is_sacct) {
        bool takes_any_case = has_sacct_marks(&layout, head);
        RL_EACH (column, layout.columns) {
            const rl_sacct_column *own = rl_sacct_column_named(rl_slice_of(column->name), false);
            known += own && (takes_any_case || rl_equal(own->name, column->name));
        }
        is_sacct = known > 1 && 2 * known > layout.columns.count;
    }
    rl_arena_release(&arena);
    return is_sacct;
}

static bool recognises(rl_slice head, const char *path) {
    (void)path;
    if (!is_json(head))
        return has_sacct_header(head);
    return holds(head, "\"jobs\"") && holds(head, "\"allocation_nodes\"");
}

static rl_status walk(rl_job_log log, const rl_input *input, rl_error *err) {
    rl_slice head = rl_stream_window(input->stream);
    if (!rl_slice_trim(head).length && rl_stream_is_complete(input->stream))
        return RL_OK;
    return (is_json(head) ? rl_sacct_walk_json : rl_sacct_walk_text)(&log, input, err);
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_survey(findings), input, err);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_read(sink), input, err);
}

const rl_record_format rl_format_sacct = {
    .name = "sacct",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
};
