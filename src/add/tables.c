/* An unknown table: whether it is one at all, whether it is long or wide, and what it means. */
#include "add/adder.h"

#include "base/number.h"
#include "format/readers/csv/wide.h"
#include "format/spelling.h"

#include <string.h>

enum { ROWS_SAMPLED = 20000, MOST_COLUMNS = 5000 };

static size_t find_column(const rl_sample *sample, const char *names) {
    size_t column = 0;
    while (column < sample->names.count && !rl_list_has_word(names, sample->names.items[column]))
        column++;
    return column;
}

static rl_status check_header(const rl_sample *sample, rl_error *err) {
    size_t data = 0;
    RL_EACH (name, sample->names) {
        double number = 0;
        int64_t time_us = 0;
        data += rl_number_parse(&number, rl_slice_of(*name)) ||
                rl_time_parse(&time_us, rl_slice_of(*name), NULL, RL_EPOCH_BY_SIZE) ||
                rl_date_spelling(rl_slice_of(*name)).is_valid;
    }
    if (sample->names.count < 2)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "neither a table nor of a format that racklens knows");
    if (data * 10 <= sample->names.count)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "a table with no header");
    rl_error_hint(err, "for sacct's output, write a dataset with 'format: sacct' and its 'fields'");
    return RL_ERR_INPUT;
}

/* How many columns the pattern splits, if they form a nearly full grid of nodes and metrics. */
static size_t grid_size(const rl_adder *adder, rl_arena *arena, const char *pattern,
                        rl_strings names) {
    rl_wide wide;
    if (rl_wide_split(&wide, arena, pattern, names, &(rl_index){0}, &(rl_error){0}) != RL_OK)
        return 0;
    size_t size = 0;
    size_t nodes = 0;
    for (size_t i = 0; i < wide.columns.count; i++) {
        size += wide.columns.items[i].count;
        nodes += rl_looks_like_node(arena, &adder->catalog->dictionary,
                                    wide.members.names.items[i].data);
    }
    bool is_grid = nodes > 1 && nodes * 10 >= wide.columns.count * 9 &&
                   nodes * wide.metrics.names.count <= size * 3 / 2 && size * 2 > names.count;
    return is_grid ? size : 0;
}

static const char *find_wide_pattern(const rl_adder *adder, rl_strings names) {
    const char *best = NULL;
    size_t most = 0;
    for (const char *separator = "-_.:/ "; *separator; separator++)
        for (int i = 0; i < 2; i++) {
            rl_arena scratch = {0};
            const char *pattern =
                rl_format(adder->arena, i ? "{metric}%c{node}" : "{node}%c{metric}", *separator);
            size_t size = grid_size(adder, &scratch, pattern, names);
            rl_arena_release(&scratch);
            best = size > most ? pattern : best;
            most = size > most ? size : most;
        }
    return best;
}

/* A long table may give each metric's units in a column. */
static void find_units(rl_sample *reshaped, rl_arena *arena, const rl_sample *flat, size_t metric) {
    size_t column = find_column(flat, rl_unit_columns);
    if (column == flat->names.count)
        return;
    rl_index names = {0};
    RL_EACH (name, reshaped->names) {
        rl_index_add(&names, arena, rl_slice_of(*name));
        RL_PUSH(arena, &reshaped->units, NULL);
    }
    for (size_t row = 0; row < rl_sample_rows(flat); row++) {
        size_t number = rl_index_find(&names, rl_slice_of(rl_sample_cell(flat, row, metric)));
        const char *units = rl_sample_cell(flat, row, column);
        if (number >= names.names.count || !units[0])
            continue;
        const char **known = &reshaped->units.items[number];
        *known = !*known || rl_equal(*known, units) ? units : "several units";
    }
}

static rl_setting find_shape(const rl_adder *adder, const rl_sample *flat) {
    rl_setting shape = {0};
    size_t metric = find_column(flat, rl_metric_columns);
    size_t value = find_column(flat, rl_value_columns);
    if (metric < flat->names.count && value < flat->names.count &&
        rl_sample_profile(flat, metric).first_word) {
        shape.key = "long";
        RL_PUSH(adder->arena, &shape.values, flat->names.items[metric]);
        RL_PUSH(adder->arena, &shape.values, flat->names.items[value]);
        return shape;
    }
    const char *pattern = find_column(flat, "node host hostname") < flat->names.count
                              ? NULL
                              : find_wide_pattern(adder, flat->names);
    if (pattern) {
        shape.key = "wide";
        RL_PUSH(adder->arena, &shape.values, pattern);
    }
    return shape;
}

static void guess_sample(rl_table_proposal *out, const rl_adder *adder, const rl_group *group,
                         rl_sample *sample, rl_arena *scratch) {
    rl_arena *arena = adder->arena;
    if (rl_equal(group->kind.format, "csv") && !rl_sample_respell(sample, scratch)) {
        RL_PUSH(arena, &out->settings,
                {"decimal", "comma", "or point: 1,250 could be either", true, {0}});
        RL_PUSH(arena, &out->advice, "numbers such as 1,250 could be read two ways: set 'decimal'");
    }
    RL_EACH (name, sample->names)
        *name = rl_copy(arena, rl_slice_of(*name));
    out->guess = rl_guess_table(arena, &adder->catalog->dictionary, sample, group->title);
}

/* Keeps the reshaped table, unless only the flat one has something to measure. */
static void try_shape(rl_table_proposal *out, rl_adder *adder, const rl_group *group,
                      rl_sampling sampling, const rl_sample *flat, rl_arena *scratch) {
    rl_setting shape = find_shape(adder, flat);
    bool is_long = rl_equal(shape.key, "long");
    rl_sample sample;
    if (!shape.key)
        return;
    sampling.settings = (rl_settings){&shape, 1};
    if ((rl_sample_file(&sample, scratch, adder, &sampling, &(rl_error){0}) != RL_OK &&
         !sample.cells.count) ||
        sample.names.count > MOST_COLUMNS)
        return;
    if (is_long)
        find_units(&sample, scratch, flat, find_column(flat, rl_metric_columns));
    rl_table_proposal reshaped = {0};
    RL_PUSH(adder->arena, &reshaped.settings,
            {shape.key,
             is_long ? rl_yaml_list(adder->arena, shape.values)
                     : rl_yaml_text(adder->arena, shape.values.items[0]),
             is_long ? "guess: a row for each metric" : "guess: a column for each node and metric",
             false,
             {0}});
    guess_sample(&reshaped, adder, group, &sample, scratch);
    if (reshaped.guess.has_measures || !out->guess.has_measures)
        *out = reshaped;
}

static rl_status propose(rl_table_proposal *out, rl_adder *adder, const rl_group *group,
                         const rl_sampling *sampling, rl_arena *scratch, rl_error *err) {
    enum { ROWS_THAT_MAKE_A_TABLE = 3 };
    rl_sample sample;
    rl_error fault = {0};
    bool is_faulty = rl_sample_file(&sample, scratch, adder, sampling, &fault) != RL_OK;
    if (check_header(&sample, err) != RL_OK)
        return RL_ERR_INPUT;
    if (is_faulty && rl_sample_rows(&sample) < ROWS_THAT_MAKE_A_TABLE) {
        rl_error_set(err, RL_ERR_INPUT, NULL,
                     "of no format that racklens knows, and no sound table: %s",
                     rl_reason_of(scratch, &fault));
        return RL_ERR_INPUT;
    }
    if (!sample.cells.count)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "a header with no rows, whose values would tell what it is");
    if (sample.names.count <= MOST_COLUMNS)
        guess_sample(out, adder, group, &sample, scratch);
    if (rl_equal(group->kind.format, "csv"))
        try_shape(out, adder, group, *sampling, &sample, scratch);
    if (!out->guess.columns.count)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "more than %d columns, in no pattern of nodes and metrics", MOST_COLUMNS);
    if (is_faulty) {
        RL_PUSH(adder->arena, &out->settings,
                {"on_error", "skip", "to pass over bad rows", true, {0}});
        RL_PUSH(adder->arena, &out->advice,
                rl_format(adder->arena, "%s has a bad row, at %s", rl_path_name(sampling->path),
                          rl_reason_of(scratch, &fault)));
    }
    return RL_OK;
}

rl_status rl_propose_table(rl_table_proposal *out, rl_adder *adder, const rl_group *group,
                           rl_error *err) {
    const rl_loose_file *largest = group->files.items[0];
    RL_EACH (file, group->files)
        largest = (*file)->size > largest->size ? *file : largest;
    rl_arena scratch = {0};
    *out = (rl_table_proposal){0};
    rl_status status =
        propose(out, adder, group, &(rl_sampling){group->kind, largest->path, {0}, ROWS_SAMPLED},
                &scratch, err);
    rl_arena_release(&scratch);
    return status;
}
