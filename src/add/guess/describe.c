/* A guessed table as lines of a catalog. */
#include "add/guess/table.h"

#include "base/ascii.h"
#include "base/utf8.h"

#include <string.h>

enum { MOST_UNKNOWN_SHOWN = 50 };

static const char *meaning_of(rl_arena *arena, const rl_guessed_column *column,
                              const char *dimension) {
    rl_text text = {.arena = arena};
    rl_text_add(&text, "{%s: %s", column->is_domain ? "domain" : "value", dimension);
    if (column->units)
        rl_text_add(&text, ", units: %s", rl_yaml_text(arena, column->units));
    if (column->form)
        rl_text_add(&text, ", as: %s", column->form);
    if (column->at)
        rl_text_add(&text, ", at: %s", column->at);
    rl_text_add(&text, "}");
    return rl_text_get(&text);
}

static const char *remark_on(const rl_guessed_table *table, const rl_guessed_column *column) {
    if (column->why_unused)
        return column->unit_doubt ? rl_format(table->arena, "%s; UNITS GUESSED %s",
                                              column->why_unused, column->unit_doubt)
                                  : column->why_unused;
    if (column->unit_doubt)
        return rl_format(table->arena, "guess from %s; UNITS GUESSED %s", column->basis,
                         column->unit_doubt);
    double size = column->values.high;
    if (column->dimension == table->dictionary->time && size > 0 && !column->units)
        return rl_format(table->arena, "guess from %s; epoch %s by their size", column->basis,
                         size < 1e11   ? "seconds"
                         : size < 1e14 ? "milliseconds"
                         : size < 1e17 ? "microseconds"
                                       : "nanoseconds");
    return rl_format(table->arena, "guess from %s", column->basis);
}

/* A name for a new dimension, which the dictionary does not have. */
static const char *new_name(const rl_guessed_table *table, const rl_guessed_column *column) {
    rl_text text = {.arena = table->arena};
    RL_EACH (word, column->name.words) {
        rl_text_add(&text, "%s", text.length ? "_" : "");
        for (const char *c = word->written; *c; c++)
            if (rl_is_letter(*c) || rl_is_digit(*c))
                rl_text_add(&text, "%c", *c | 0x20);
    }
    const char *name = rl_text_get(&text);
    if (!rl_is_letter(name[0]))
        name = rl_format(table->arena, "column_%zu", column->number + 1);
    return rl_dictionary_find(table->dictionary, name) ? rl_format(table->arena, "other_%s", name)
                                                       : name;
}

/* The line, and the declaration, that would make the column a dimension of its own. */
static void describe_unknown(rl_guess *guess, const rl_guessed_table *table,
                             rl_guessed_column column) {
    rl_arena *arena = table->arena;
    char shown[RL_EXCERPT_SIZE];
    const char *name = new_name(table, &column);
    bool is_number = column.values.numbers == column.values.filled;
    column.units = is_number && !column.name.unit.doubt ? column.name.unit.units : NULL;
    const char *remark = column.values.first
                             ? rl_format(arena, "unknown; it starts with '%s'",
                                         rl_excerpt(shown, rl_slice_of(column.values.first)))
                             : "unknown; its first rows are empty";
    if (column.mixed_units)
        remark = rl_format(arena, "%s; %s", remark, column.why_unused);
    RL_PUSH(arena, &guess->columns,
            {column.text, meaning_of(arena, &column, name), remark, true, {0}});
    const char *declaration = column.units ? rl_format(arena, "{kind: gauge, units: %s}",
                                                       rl_yaml_text(arena, column.units))
                              : is_number  ? "{kind: gauge}"
                                           : "{kind: label}";
    RL_PUSH(arena, &guess->declarations, {name, declaration, NULL, true, {0}});
}

static bool says_utc(const rl_guessed_column *column) {
    RL_EACH (word, column->name.words)
        if (rl_list_has_word("utc gmt", word->written))
            return true;
    return false;
}

static void note_used(rl_guess *guess, const rl_guessed_table *table,
                      const rl_guessed_column *column) {
    bool is_time = column->dimension == table->dictionary->time;
    guess->has_time |= is_time;
    guess->has_local_times |= is_time && column->values.local && !says_utc(column);
    guess->has_places |=
        column->dimension->kind == RL_KIND_PLACE &&
        !rl_is_within(column->dimension, rl_dictionary_find(table->dictionary, "node"));
    guess->has_readings |=
        column->dimension->kind == RL_KIND_GAUGE || column->dimension->kind == RL_KIND_AMOUNT;
    guess->has_measures |= rl_is_measure(column->dimension);
    guess->needs_zone |= is_time && column->values.needs_zone;
    guess->has_ambiguous_dates |= is_time && column->values.ambiguous;
    guess->used_count++;
}

static rl_strings list_guessed_units(const rl_guessed_table *table) {
    rl_strings units = {0};
    RL_EACH (column, table->columns)
        if (rl_column_is_used(column) && column->unit_doubt)
            rl_strings_add(table->arena, &units, column->units);
    RL_EACH (each, units) {
        rl_strings names = {0};
        RL_EACH (column, table->columns)
            if (rl_column_is_used(column) && column->unit_doubt && rl_equal(column->units, *each))
                RL_PUSH(table->arena, &names, column->text);
        *each = rl_format(table->arena, "%s for %s", rl_equal(*each, "1") ? "none" : *each,
                          rl_join_words(table->arena, names, "and"));
    }
    return units;
}

rl_guess rl_describe_guess(const rl_guessed_table *table) {
    rl_arena *arena = table->arena;
    rl_guess guess = {.guessed_units = list_guessed_units(table), .is_of_jobs = table->is_of_jobs};
    size_t unknown = 0;
    RL_EACH (column, table->columns) {
        if (rl_column_is_used(column))
            note_used(&guess, table, column);
        else
            RL_PUSH(arena, &guess.unused, column->text);
        if (column->mixed_units)
            RL_PUSH(arena, &guess.mixed_units,
                    rl_format(arena, "%s is in %s", column->text, column->mixed_units));
        guess.has_unused_time |= column->dimension == table->dictionary->time && column->why_unused;
        if (column->dimension)
            RL_PUSH(arena, &guess.columns,
                    {column->text,
                     meaning_of(arena, column, column->dimension->name),
                     remark_on(table, column),
                     column->why_unused != NULL,
                     {0}});
        else if (column->text[0] && unknown++ < MOST_UNKNOWN_SHOWN)
            describe_unknown(&guess, table, *column);
    }
    if (unknown > MOST_UNKNOWN_SHOWN)
        RL_PUSH(arena, &guess.columns,
                {.remark = rl_format(arena, "and %zu more unknown columns",
                                     unknown - MOST_UNKNOWN_SHOWN)});
    return guess;
}
