/* A measure's units, and whether it is a counter. */
#include "add/guess/table.h"

#include "base/utf8.h"

static const char *units_by_size(const rl_guessed_table *table, const rl_guessed_column *column) {
    double high = column->values.high;
    for (const rl_scale *scale = column->match.term->scales; scale && scale->units; scale++)
        if (high > 0 && high >= scale->least && high <= scale->most &&
            rl_scope_holds(table, scale->scope))
            return scale->units;
    return NULL;
}

static const char *find_units(const rl_guessed_table *table, rl_guessed_column *column) {
    const rl_unit_name *said = &column->name.unit;
    if (said->units) {
        column->units = said->units;
        if (said->doubt)
            column->unit_doubt =
                rl_format(table->arena, "from '%s', %s", said->spellings, said->doubt);
        return NULL;
    }
    bool is_count =
        rl_equal(column->dimension->units, "1") && column->dimension->kind != RL_KIND_GAUGE;
    if (is_count)
        return NULL;
    column->units = units_by_size(table, column);
    if (column->units) {
        column->unit_doubt =
            rl_format(table->arena, "from values up to about %.4g", column->values.high);
        return NULL;
    }
    column->units = column->dimension->units;
    if (column->values.high == 0)
        return "UNITS UNKNOWN: its first rows are empty or zero";
    return rl_format(table->arena, "UNITS UNKNOWN: correct them for values up to about %.4g",
                     column->values.high);
}

static const char *find_form(const rl_guessed_table *table, rl_guessed_column *column) {
    const rl_guessed_column *time = rl_guessed_find(table, "time", NULL);
    if (column->dimension->length_of &&
        (rl_guessed_find(table, "time", "start") || rl_guessed_find(table, "time", "span")))
        return "the span gives it";
    if (time && column->dimension->kind == RL_KIND_ALLOCATION)
        return "an allocation is held through a span, and these are samples";
    if (!time || column->dimension->kind != RL_KIND_AMOUNT)
        return NULL;
    rl_column_numbers keys = {0};
    RL_EACH (key, table->columns)
        if (rl_column_is_used(key) && key->is_domain && key != time)
            RL_PUSH(table->arena, &keys, key->number);
    rl_trend trend = rl_sample_trend(table->sample, column->number, time->number, keys);
    if (trend != RL_TREND_VARIES)
        column->form = "counter";
    column->basis = rl_format(table->arena, "%s; it %s", column->basis,
                              column->form ? "keeps rising" : "rises and falls, so is no counter");
    return trend == RL_TREND_UNKNOWN ? "drop 'as: counter' unless it is a running total" : NULL;
}

void rl_settle_measures(rl_guessed_table *table) {
    RL_EACH (column, table->columns) {
        if (!column->dimension || !rl_is_measure(column->dimension))
            continue;
        char shown[RL_EXCERPT_SIZE];
        const char *word = column->values.first_word;
        const char *all[] = {column->why_unused,
                             word ? rl_format(table->arena, "'%s' is not a number",
                                              rl_excerpt(shown, rl_slice_of(word)))
                                  : NULL,
                             find_form(table, column), word ? NULL : find_units(table, column)};
        rl_strings reasons = {0};
        for (size_t i = 0; i < RL_COUNT_OF(all); i++)
            if (all[i])
                RL_PUSH(table->arena, &reasons, all[i]);
        column->why_unused = reasons.count ? rl_join(table->arena, reasons, "; ") : NULL;
    }
}
