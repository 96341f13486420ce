#include "add/guess/table.h"

#include "add/guess/shape.h"
#include "base/index.h"
#include "base/utf8.h"

rl_guessed_column *rl_guessed_find(const rl_guessed_table *table, const char *dimension,
                                   const char *form) {
    RL_EACH (column, table->columns)
        if (rl_column_is_used(column) && rl_equal(column->dimension->name, dimension) &&
            (column->dimension->kind != RL_KIND_TIME || rl_equal(column->form, form)))
            return column;
    return NULL;
}

rl_name_words rl_title_hints(rl_arena *arena, const rl_dictionary *dictionary, const char *title) {
    rl_name_words words = rl_name_parse(arena, dictionary, title).words;
    rl_name_words hints = {0};
    for (size_t i = 0; i < words.count; i++) {
        /* The cpu of cpu-1-7.csv is part of a node's name. */
        const rl_name_word *word = &words.items[i];
        bool is_numbered = i + 1 < words.count && word[1].is_number;
        if (word->is_known && !(is_numbered && rl_list_has_word("cpu gpu memory", word->text)) &&
            (word->role == RL_WORD_SUBJECT || rl_equal(word->text, "used")) &&
            !rl_list_has_word("node nodes rack cluster job", word->text))
            RL_PUSH(arena, &hints, *word);
    }
    return hints;
}

/* A catalog can name neither of two columns that have one name. */
static void drop_repeats(rl_guessed_table *table) {
    rl_index seen = {0};
    rl_guessed_columns firsts = {0};
    RL_EACH (column, table->columns) {
        size_t number = rl_index_add(&seen, table->arena, rl_slice_of(column->text));
        if (number < firsts.count)
            column->why_unused = firsts.items[number]->why_unused = "two columns have this name";
        else
            RL_PUSH(table->arena, &firsts, column);
    }
}

static rl_name name_with_units(const rl_guessed_table *table, const char *name, const char *units) {
    return rl_name_parse(table->arena, table->dictionary,
                         rl_format(table->arena, "%s [%s]", name, units));
}

/* `W` and `Watts` are one unit. NULL if it is none. */
static const char *unit_spelled(const rl_guessed_table *table, const char *cell) {
    return name_with_units(table, "", cell).unit.units;
}

/* A meaning has one unit, so a column that has several cannot be used. */
static void take_units(const rl_guessed_table *table, rl_guessed_column *column, rl_strings cells) {
    rl_strings units = {0};
    rl_strings shown = {0};
    RL_EACH (cell, cells) {
        char excerpt[RL_EXCERPT_SIZE];
        const char *unit = unit_spelled(table, *cell);
        rl_strings_add(table->arena, &units, unit ? unit : *cell);
        if (units.count > shown.count)
            RL_PUSH(table->arena, &shown,
                    rl_format(table->arena, "'%s'", rl_excerpt(excerpt, rl_slice_of(*cell))));
    }
    if (units.count && !rl_equal(column->name.unit.units, units.items[0]))
        column->name = name_with_units(table, column->text, cells.items[0]);
    if (units.count < 2)
        return;
    column->mixed_units = rl_join_words(table->arena, shown, "and");
    column->why_unused =
        rl_format(table->arena, "UNITS DIFFER between its rows: %s", column->mixed_units);
}

/* Outside a long table, `unit` may as well be a place in a rack, or a cooler's name. */
static void take_unit_column(rl_guessed_table *table) {
    const rl_sample *sample = table->sample;
    size_t measured = rl_find_measured_column(sample);
    if (measured >= table->columns.count || !table->columns.items[measured].values.numbers)
        return;
    size_t unit = rl_find_unit_column(sample);
    rl_strings cells = {0};
    for (size_t row = 0; row < rl_sample_rows(sample); row++)
        rl_note_unit(&cells, table->arena, rl_sample_cell(sample, row, unit));
    RL_EACH (cell, cells)
        if (unit_spelled(table, *cell)) {
            take_units(table, &table->columns.items[measured], cells);
            return;
        }
}

rl_guess rl_guess_table(rl_arena *arena, const rl_dictionary *dictionary, const rl_sample *sample,
                        const char *title, bool is_of_a_node) {
    rl_guessed_table table = {arena, dictionary, sample, {0}, false, is_of_a_node};
    for (size_t i = 0; i < sample->names.count; i++) {
        const char *name = sample->names.items[i];
        RL_PUSH(arena, &table.columns,
                {.text = name,
                 .number = i,
                 .name = rl_name_parse(arena, dictionary, name),
                 .values = rl_sample_profile(sample, i)});
        if (sample->units.count)
            take_units(&table, &table.columns.items[i], sample->units.items[i]);
    }
    if (!sample->units.count)
        take_unit_column(&table);
    drop_repeats(&table);
    rl_guess_dimensions(&table, rl_title_hints(arena, dictionary, title));
    rl_settle_rivals(&table);
    rl_settle_roles(&table);
    rl_settle_measures(&table);
    return rl_describe_guess(&table);
}
