#include "add/guess/table.h"

#include "base/index.h"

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

rl_guess rl_guess_table(rl_arena *arena, const rl_dictionary *dictionary, const rl_sample *sample,
                        const char *title, bool is_of_a_node) {
    rl_guessed_table table = {arena, dictionary, sample, {0}, false, is_of_a_node};
    for (size_t i = 0; i < sample->names.count; i++) {
        const char *name = sample->names.items[i];
        const char *units = sample->units.count ? sample->units.items[i] : NULL;
        const char *full = units ? rl_format(arena, "%s [%s]", name, units) : name;
        RL_PUSH(arena, &table.columns,
                {.text = name,
                 .number = i,
                 .name = rl_name_parse(arena, dictionary, full),
                 .values = rl_sample_profile(sample, i)});
    }
    drop_repeats(&table);
    rl_guess_dimensions(&table, rl_title_hints(arena, dictionary, title));
    rl_settle_rivals(&table);
    rl_settle_roles(&table);
    rl_settle_measures(&table);
    return rl_describe_guess(&table);
}
