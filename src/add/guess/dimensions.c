/* Which dimension each column is, taken alone. */
#include "add/guess/table.h"

#include <string.h>

enum { MOST_GPUS = 16 };

typedef struct candidate {
    const rl_guessed_table *table;
    const rl_guessed_column *column;
    bool knows_scope;
} candidate;

bool rl_scope_holds(const rl_guessed_table *table, rl_table_scope scope) {
    if (scope == RL_IN_JOBS || scope == RL_OUTSIDE_JOBS)
        return table->is_of_jobs == (scope == RL_IN_JOBS);
    return scope == RL_ANYWHERE || table->is_of_nodes == (scope == RL_IN_NODES);
}

static bool suits_time(const rl_name_term *term, const rl_guessed_column *column, size_t others) {
    const rl_profile *values = &column->values;
    if (rl_equal(term->form, "span"))
        return values->spans > 0;
    /* `cpu_time` is no time, whereas `time` is one even if it cannot be read. */
    return !values->spans && (values->times * 2 > values->filled || !others);
}

static bool suits_key(const rl_name_term *term, const rl_guessed_column *column) {
    const rl_profile *values = &column->values;
    bool is_numeric = values->filled && values->numbers == values->filled;
    if (column->name.unit.units || (is_numeric && rl_equal(term->words, "nodes")))
        return false;
    /* Grid Engine writes the tasks of an array as 1321418.175. */
    return !is_numeric || !values->fractions || rl_equal(term->dimension, "job");
}

static bool suits_measure(const candidate *c, const rl_dimension *dimension) {
    rl_unit unit;
    const char *units = c->column->name.unit.units;
    return !units || rl_dimension_unit(&unit, c->table->dictionary, dimension, units,
                                       &(rl_error){0}) == RL_OK;
}

static size_t count_others(const rl_name_term *term, const rl_name *name) {
    size_t others = 0;
    RL_EACH (word, name->words)
        others += word->role == RL_WORD_SUBJECT && !rl_list_has_word(term->words, word->text);
    return others;
}

static bool suits(const rl_name_term *term, const void *context) {
    const candidate *c = context;
    if (term->scope != RL_ANYWHERE && !(c->knows_scope && rl_scope_holds(c->table, term->scope)))
        return false;
    if (!term->dimension)
        return true;
    const rl_dimension *dimension = rl_dictionary_find(c->table->dictionary, term->dimension);
    if (!dimension)
        return false;
    if (dimension->kind == RL_KIND_TIME)
        return suits_time(term, c->column, count_others(term, &c->column->name));
    return rl_is_key(dimension) ? suits_key(term, c->column) : suits_measure(c, dimension);
}

static bool suits_as_measure(const rl_name_term *term, const void *context) {
    const candidate *c = context;
    return suits(term, context) &&
           (!term->dimension ||
            rl_is_measure(rl_dictionary_find(c->table->dictionary, term->dimension)));
}

/* A column may simply be called after a dimension, such as one of the catalog's own. */
static rl_match match_dictionary(const candidate *c) {
    rl_arena *arena = c->table->arena;
    rl_strings words = {0};
    RL_EACH (word, c->column->name.words)
        RL_PUSH(arena, &words, word->is_known ? word->written : word->text);
    const rl_dimension *dimension = rl_dictionary_find(c->table->dictionary, c->column->text);
    if (!dimension)
        dimension = rl_dictionary_find(c->table->dictionary, rl_join(arena, words, "_"));
    if (!dimension || dimension->kind == RL_KIND_TIME)
        return (rl_match){0};
    rl_name_term *term = RL_NEW(arena, rl_name_term);
    *term = (rl_name_term){.words = dimension->name, .dimension = dimension->name};
    return (rl_match){suits(term, c) ? term : NULL, 0};
}

static bool is_measure(const rl_guessed_table *table, const rl_name_term *term) {
    return term->dimension && rl_is_measure(rl_dictionary_find(table->dictionary, term->dimension));
}

static void match_column(rl_guessed_column *column, const candidate *c, rl_name_words hints) {
    const rl_guessed_table *table = c->table;
    column->match = rl_name_match(&column->name, (rl_name_words){0}, suits, c);
    column->basis = "its name";
    const rl_name_term *alone = column->match.term;
    rl_match named = match_dictionary(c);
    if (named.term && !(alone && rl_equal(alone->dimension, named.term->dimension))) {
        column->match = named;
    } else if (hints.count && column->values.numbers && (!alone || is_measure(table, alone))) {
        column->match = rl_name_match(&column->name, hints, suits_as_measure, c);
        column->basis = column->match.term == alone ? column->basis : "its name and its table";
    }
    const rl_name_term *term = column->match.term;
    column->dimension =
        term && term->dimension ? rl_dictionary_find(table->dictionary, term->dimension) : NULL;
    column->form = term ? term->form : NULL;
}

static bool is_all(size_t count, const rl_profile *values) {
    return count && count == values->filled;
}

/* Times and hostlists are plain to see whatever they are called. Many numbers are the size of an
 * epoch time, so only the first column is taken for one. */
static void match_values(rl_guessed_table *table, rl_guessed_column *column) {
    const rl_profile *values = &column->values;
    RL_EACH (word, column->name.words)
        if (word->role == RL_WORD_VETO)
            return;
    const char *bracket = values->first_word ? strchr(values->first_word, '[') : NULL;
    bool is_time = is_all(values->times, values) && (!values->numbers || !column->number);
    if (is_time || is_all(values->spans, values)) {
        column->dimension = table->dictionary->time;
        column->form = is_time ? NULL : "span";
    } else if (values->lists && bracket && bracket != values->first_word &&
               strchr("0123456789", bracket[1])) {
        column->dimension = rl_dictionary_find(table->dictionary, "node");
    }
    column->basis = "its values";
}

static void match_all(rl_guessed_table *table, rl_name_words hints, bool knows_scope) {
    RL_EACH (column, table->columns) {
        match_column(column, &(candidate){table, column, knows_scope}, hints);
        if (!column->match.term)
            match_values(table, column);
    }
}

static bool has_sampled_gauge(const rl_guessed_table *table) {
    RL_EACH (column, table->columns)
        if (column->dimension && column->dimension->kind == RL_KIND_GAUGE)
            return true;
    return false;
}

/* A bare `index` numbers the GPUs, if the table measures any. */
static rl_guessed_column *find_gpu_index(const rl_guessed_table *table) {
    rl_guessed_column *index = NULL;
    bool has_gpus = false;
    RL_EACH (column, table->columns) {
        rl_name_words words = column->name.words;
        has_gpus |= column->match.term && rl_equal(column->match.term->numbered, "gpu");
        if (!column->dimension && words.count == 1 && rl_equal(words.items[0].text, "id") &&
            column->values.high < MOST_GPUS && is_all(column->values.numbers, &column->values))
            index = column;
    }
    return has_gpus ? index : NULL;
}

void rl_guess_dimensions(rl_guessed_table *table, rl_name_words hints) {
    match_all(table, (rl_name_words){0}, false);
    const rl_guessed_column *instant = rl_guessed_find(table, "time", NULL);
    bool has_span =
        rl_guessed_find(table, "time", "span") ||
        (rl_guessed_find(table, "time", "start") && rl_guessed_find(table, "time", "end"));
    bool is_sampled = instant && instant->match.term && (!has_span || has_sampled_gauge(table));
    table->is_of_jobs = !is_sampled && (has_span || rl_guessed_find(table, "job", NULL));
    table->is_of_nodes =
        !table->is_of_jobs && (rl_guessed_find(table, "node", NULL) ||
                               (table->is_of_nodes && !rl_guessed_find(table, "rack", NULL)));

    match_all(table, hints, true);

    /* Beside a column that numbers GPUs, `power` is theirs. */
    rl_guessed_column *gpu = rl_guessed_find(table, "gpu", NULL);
    gpu = gpu ? gpu : find_gpu_index(table);
    if (!gpu)
        return;
    rl_name_words all = {0};
    RL_EACH (hint, hints)
        RL_PUSH(table->arena, &all, *hint);
    RL_PUSH(table->arena, &all, {.text = "gpu"});
    match_all(table, all, true);
    if (!gpu->dimension)
        gpu->basis = "its name and its table";
    gpu->dimension = rl_dictionary_find(table->dictionary, "gpu");
}
