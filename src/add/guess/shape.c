#include "add/guess/shape.h"

#include "base/number.h"
#include "format/readers/csv/wide.h"

#include <string.h>

enum { MOST_CELLS = 4000000, MOST_UNITS = 8 };

/* That with the earliest of `names`, or the number of columns. */
static size_t find_column(rl_strings columns, const char *names) {
    rl_arena scratch = {0};
    size_t column = columns.count;
    for (rl_slice rest = rl_slice_of(names); rest.data && column == columns.count;) {
        const char *name = rl_copy(&scratch, rl_slice_cut(&rest, ' '));
        for (column = 0; column < columns.count && !rl_list_has_word(name, columns.items[column]);)
            column++;
    }
    rl_arena_release(&scratch);
    return column;
}

rl_strings rl_find_long(rl_arena *arena, const rl_sample *sample) {
    rl_strings pair = {0};
    size_t metric = find_column(sample->names, rl_metric_columns);
    size_t value = find_column(sample->names, rl_value_columns);
    if (metric < sample->names.count && value < sample->names.count &&
        rl_sample_profile(sample, metric).first_word) {
        RL_PUSH(arena, &pair, sample->names.items[metric]);
        RL_PUSH(arena, &pair, sample->names.items[value]);
    }
    return pair;
}

size_t rl_find_unit_column(const rl_sample *sample) {
    return find_column(sample->names, rl_unit_columns);
}

size_t rl_find_measured_column(const rl_sample *sample) {
    size_t value = find_column(sample->names, rl_value_columns);
    size_t unit = rl_find_unit_column(sample);
    if (unit == sample->names.count)
        return unit;
    return value < sample->names.count || !unit ? value : unit - 1;
}

void rl_note_unit(rl_strings *units, rl_arena *arena, const char *cell) {
    if (cell[0] && !rl_is_missing(rl_slice_of(cell)) && units->count < MOST_UNITS &&
        !rl_strings_has(*units, cell))
        RL_PUSH(arena, units, rl_copy(arena, rl_slice_of(cell)));
}

void rl_gather_units(rl_sample *spread, rl_arena *arena, const rl_sample *sample) {
    size_t metric = find_column(sample->names, rl_metric_columns);
    size_t unit = rl_find_unit_column(sample);
    if (metric == sample->names.count || unit == sample->names.count)
        return;
    rl_arena scratch = {0};
    rl_index names = {0};
    RL_EACH (name, spread->names)
        rl_index_add(&names, &scratch, rl_slice_of(*name));
    for (size_t row = 0; row < rl_sample_rows(sample); row++) {
        size_t column = rl_index_find(&names, rl_slice_of(rl_sample_cell(sample, row, metric)));
        if (column < spread->units.count)
            rl_note_unit(&spread->units.items[column], arena, rl_sample_cell(sample, row, unit));
    }
    rl_arena_release(&scratch);
}

/* Adds a row with the keys of `row`, and nothing for any metric. */
static void add_row(rl_sample *spread, rl_arena *arena, const rl_sample *sample, size_t row,
                    rl_column_numbers keys) {
    for (size_t i = 0; i < spread->names.count; i++)
        RL_PUSH(arena, &spread->cells,
                i < keys.count ? rl_sample_cell(sample, row, keys.items[i]) : "");
}

rl_sample rl_spread_long(rl_arena *arena, const rl_sample *sample) {
    size_t metric = find_column(sample->names, rl_metric_columns);
    size_t value = find_column(sample->names, rl_value_columns);
    size_t unit = rl_find_unit_column(sample);
    rl_column_numbers keys = {0};
    rl_index names = {0};
    for (size_t i = 0; i < sample->names.count; i++)
        if (i != metric && i != value && i != unit &&
            rl_index_add(&names, arena, rl_slice_of(sample->names.items[i])) == keys.count)
            RL_PUSH(arena, &keys, i);
    for (size_t row = 0; row < rl_sample_rows(sample); row++)
        rl_index_add(&names, arena, rl_slice_of(rl_sample_cell(sample, row, metric)));

    rl_sample spread = {0};
    RL_EACH (name, names.names) {
        RL_PUSH(arena, &spread.names, name->data);
        RL_PUSH(arena, &spread.units, {0});
    }
    rl_index seen = {0};
    rl_text key = {.arena = arena};
    for (size_t row = 0; row < rl_sample_rows(sample); row++) {
        size_t column = rl_index_find(&names, rl_slice_of(rl_sample_cell(sample, row, metric)));
        size_t target = rl_sample_series(&seen, &key, sample, row, keys);
        if (target == rl_sample_rows(&spread) && spread.cells.count < MOST_CELLS)
            add_row(&spread, arena, sample, row, keys);
        if (column < keys.count || target >= rl_sample_rows(&spread))
            continue;
        spread.cells.items[target * spread.names.count + column] =
            rl_sample_cell(sample, row, value);
    }
    rl_gather_units(&spread, arena, sample);
    return spread;
}

/* How many columns the pattern splits, if they form a nearly full grid of nodes and metrics. */
static size_t grid_size(rl_arena *arena, const rl_dictionary *dictionary, const char *pattern,
                        rl_strings names) {
    rl_wide wide;
    if (rl_wide_split(&wide, arena, pattern, names, &(rl_index){0}, &(rl_error){0}) != RL_OK)
        return 0;
    size_t size = 0;
    RL_EACH (columns, wide.columns)
        size += columns->count;
    if (wide.columns.count < 2 || wide.columns.count * wide.metrics.names.count > size * 3 / 2 ||
        size * 2 <= names.count)
        return 0;
    size_t nodes = 0;
    RL_EACH (member, wide.members.names) {
        rl_likeness likeness = rl_likeness_to_node(arena, dictionary, member->data);
        if (likeness == RL_NO_NODE)
            return 0;
        nodes += likeness == RL_LIKE_NODE;
    }
    return nodes * 2 > wide.columns.count ? size : 0;
}

const char *rl_find_wide(rl_arena *arena, const rl_dictionary *dictionary, rl_strings names) {
    const char *best = NULL;
    size_t most = 0;
    if (find_column(names, "node host hostname") < names.count)
        return NULL;
    for (const char *separator = "-_.:/ "; *separator; separator++)
        for (int i = 0; i < 2; i++) {
            rl_arena scratch = {0};
            const char *pattern =
                rl_format(arena, i ? "{metric}%c{node}" : "{node}%c{metric}", *separator);
            size_t size = grid_size(&scratch, dictionary, pattern, names);
            rl_arena_release(&scratch);
            best = size > most ? pattern : best;
            most = size > most ? size : most;
        }
    return best;
}
