/* Several columns for one dimension: the best is used or, if they are like sensors, all of them. */
#include "add/guess/table.h"

#include "base/index.h"

#include <string.h>

/* Lower is better. What has values comes first, then what the vocabulary explains best. */
static size_t rank_of(const rl_guessed_column *column) {
    enum { PER_OTHER = 1000, UNNAMED = 1000000, EMPTY = 2 * UNNAMED };
    size_t rank = column->values.filled ? 0 : EMPTY;
    if (!column->match.term)
        return rank + UNNAMED;
    size_t position = 0;
    while (rl_name_terms[position].words && &rl_name_terms[position] != column->match.term)
        position++;
    /* A full time says more than a date. */
    return rank + (column->match.others + (column->values.days > 0)) * PER_OTHER +
           (rl_name_terms[position].words ? position : 0);
}

static void keep_best(const rl_guessed_table *table, rl_guessed_columns rivals) {
    const rl_guessed_column *best = rivals.items[0];
    RL_EACH (rival, rivals)
        if (rank_of(*rival) < rank_of(best))
            best = *rival;
    RL_EACH (rival, rivals)
        if (*rival != best)
            (*rival)->why_unused = rl_format(table->arena, "'%s' is used instead", best->text);
}

static const rl_name_word *word_at(const rl_guessed_column *column, size_t at, bool from_end) {
    rl_name_words words = column->name.words;
    return at < words.count ? &words.items[from_end ? words.count - 1 - at : at] : NULL;
}

/* How many words all the names start, or end, with. Each keeps at least one beyond `taken`. */
static size_t count_shared(rl_guessed_columns rivals, bool from_end, size_t taken) {
    for (size_t count = 0;; count++)
        RL_EACH (rival, rivals) {
            const rl_name_word *word = word_at(*rival, count, from_end);
            if (!word || taken + count + 1 == (*rival)->name.words.count ||
                !rl_equal(word->text, word_at(rivals.items[0], count, from_end)->text))
                return count;
        }
}

/* The words in which a name differs from its rivals': the 1A of Fan.Embedded.1A. */
static const char *own_words(rl_arena *arena, const rl_guessed_column *column, size_t first,
                             size_t last) {
    rl_text text = {.arena = arena};
    rl_name_words words = column->name.words;
    for (size_t i = first; i + last < words.count; i++) {
        bool is_joined = i == first || words.items[i].is_number != words.items[i - 1].is_number;
        rl_text_add(&text, "%s%s", is_joined ? "" : "_", words.items[i].written);
    }
    return rl_text_get(&text);
}

static const char *binding(const rl_guessed_table *table, const char *place, const char *member) {
    return rl_format(table->arena, "{%s: %s}", place, rl_yaml_text(table->arena, member));
}

static bool is_free(const rl_guessed_table *table, const char *place) {
    const rl_dimension *dimension = place ? rl_dictionary_find(table->dictionary, place) : NULL;
    return dimension && rl_is_key(dimension) && !rl_guessed_find(table, place, NULL);
}

/* The number that follows the first word of the column's term, as in cpu1_temp; else NULL. */
static const char *number_of(const rl_guessed_column *column) {
    const rl_name_term *term = column->match.term;
    rl_slice words = rl_slice_of(term->words);
    rl_slice subject = rl_slice_cut(&words, ' ');
    for (size_t i = 1; term->numbered && i < column->name.words.count; i++)
        if (column->name.words.items[i].is_number &&
            rl_slice_is(subject, column->name.words.items[i - 1].text))
            return column->name.words.items[i].text;
    return NULL;
}

/* Gives each column its own `at`, or none of them one. */
static bool tell_apart(const rl_guessed_table *table, rl_guessed_columns rivals, bool by_place) {
    size_t first = count_shared(rivals, false, 0);
    size_t last = count_shared(rivals, true, first);
    rl_index seen = {0};
    RL_EACH (rival, rivals) {
        const char *member = own_words(table->arena, *rival, first, last);
        const char *place = by_place ? (*rival)->match.term->numbered : "sensor";
        if (by_place && number_of(*rival))
            member = number_of(*rival);
        if (!is_free(table, place) || !member[0] ||
            (by_place && member[strspn(member, "0123456789")]))
            return false;
        rl_index_add(&seen, table->arena, rl_slice_of(binding(table, place, member)));
    }
    for (size_t i = 0; i < rivals.count && seen.names.count == rivals.count; i++)
        rivals.items[i]->at = seen.names.items[i].data;
    return seen.names.count == rivals.count;
}

static bool has_number(const rl_guessed_column *column) {
    RL_EACH (word, column->name.words)
        if (word->is_number)
            return true;
    return false;
}

/* A plain `power` beside `psu_power` or `power1` is the whole, and they its parts or something
 * else. Only sensors, and counters of devices, are alike enough to be averaged or added. */
static void settle_measure(const rl_guessed_table *table, rl_guessed_columns rivals) {
    bool are_alike = rivals.items[0]->dimension->kind != RL_KIND_ALLOCATION;
    RL_EACH (rival, rivals) {
        const rl_match *match = &(*rival)->match;
        are_alike &=
            match->term->tolerance != RL_NO_OTHERS &&
            (has_number(*rival) || (match->others && match->term->tolerance == RL_ANY_OTHERS));
    }
    rl_guessed_column *only = rivals.count == 1 ? rivals.items[0] : NULL;
    if (only && number_of(only) && is_free(table, only->match.term->numbered))
        only->at = binding(table, only->match.term->numbered, number_of(only));
    if (only ||
        (are_alike && (tell_apart(table, rivals, true) || tell_apart(table, rivals, false))))
        return;
    rl_guessed_columns plain = {0};
    RL_EACH (rival, rivals)
        if (!has_number(*rival) && !(*rival)->match.others)
            RL_PUSH(table->arena, &plain, *rival);
    if (plain.count)
        keep_best(table, plain);
    RL_EACH (rival, rivals)
        if (has_number(*rival) || (*rival)->match.others)
            (*rival)->why_unused = rl_format(table->arena, "one of %zu columns that may be %s",
                                             rivals.count, (*rival)->dimension->name);
}

static rl_guessed_columns rivals_of(const rl_guessed_table *table, rl_guessed_column *first) {
    rl_guessed_columns rivals = {0};
    RL_PUSH(table->arena, &rivals, first);
    RL_EACH (column, table->columns)
        if (column != first && rl_column_is_used(column) && column->dimension == first->dimension &&
            rl_equal(column->form, first->form))
            RL_PUSH(table->arena, &rivals, column);
    return rivals;
}

void rl_settle_rivals(rl_guessed_table *table) {
    RL_EACH (column, table->columns)
        if (rl_column_is_used(column) && !rl_is_measure(column->dimension))
            keep_best(table, rivals_of(table, column));
    RL_EACH (column, table->columns)
        if (rl_column_is_used(column) && rl_is_measure(column->dimension) && !column->at)
            settle_measure(table, rivals_of(table, column));
}
