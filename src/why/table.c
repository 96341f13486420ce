#include "why/table.h"

#include "catalog/catalog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NULL if there is none. A catalog may lack a name, or give it another meaning. */
static rl_plan *plan_of(rl_asker *asker, rl_strings values, rl_strings options, rl_error *refusal) {
    rl_plan *plan = NULL;
    rl_error cause;
    rl_status status = rl_plan_create(&plan, asker->order->catalog,
                                      rl_strings_concat(asker->arena, values, options),
                                      asker->order->principal, &cause);
    if (status != RL_OK && status != RL_ERR_USAGE && status != RL_ERR_NO_ANSWER)
        asker->failure = cause;
    else if (status != RL_OK && refusal && refusal->status == RL_OK)
        *refusal = cause;
    return plan;
}

static bool can_ask(rl_asker *asker, const char *value, rl_strings options, rl_error *refusal) {
    rl_strings alone = {0}; /* without the options that may name other values */
    for (size_t i = 0; i < options.count; i++) {
        if (rl_equal(options.items[i], "--having") || rl_equal(options.items[i], "--sort"))
            i++;
        else
            RL_PUSH(asker->arena, &alone, options.items[i]);
    }
    rl_plan *plan = plan_of(asker, RL_STRINGS(value), alone, refusal);
    bool can = plan != NULL;
    rl_plan_destroy(plan);
    return can;
}

/* The value as the catalog can answer it, or NULL. Of datasets that tie, the first is taken. */
static const char *answerable(rl_asker *asker, const char *value, rl_strings options,
                              rl_error *refusal) {
    if (can_ask(asker, value, options, refusal))
        return value;
    const rl_catalog *catalog = asker->order->catalog;
    const char *name = 1 + (strchr(value, '(') ? strrchr(value, '(') : strchr(value, '='));
    const rl_dimension *dimension = rl_dictionary_find(
        &catalog->dictionary, rl_copy(asker->arena, (rl_slice){name, strcspn(name, "):")}));
    RL_EACH (dataset, catalog->datasets) {
        bool holds = false;
        RL_EACH (column, (*dataset)->columns)
            holds |= column->dimension == dimension && !column->is_domain;
        const char *chosen = holds ? rl_format(asker->arena, "%.*s%s.%s", (int)(name - value),
                                               value, (*dataset)->name, name)
                                   : NULL;
        if (chosen && can_ask(asker, chosen, options, NULL))
            return chosen;
    }
    return NULL;
}

static void keep_row(rl_why_table *table, rl_arena *arena, rl_headings fields,
                     const rl_cell *cells) {
    rl_why_row *row = RL_NEW(arena, rl_why_row);
    *row = (rl_why_row){table, RL_NEW_ARRAY(arena, const char *, fields.count),
                        RL_NEW_ARRAY(arena, double, fields.count)};
    for (size_t i = 0; i < fields.count; i++) {
        rl_type type = fields.items[i].type;
        row->numbers[i] = cells[i].missing || type == RL_TYPE_TEXT ? NAN
                          : type == RL_TYPE_NUMBER                 ? cells[i].number
                                                                   : (double)cells[i].integer;
        if (!cells[i].missing && type == RL_TYPE_TEXT)
            row->texts[i] = rl_copy(arena, cells[i].text);
    }
    RL_PUSH(arena, &table->rows, row);
}

static rl_status keep_rows(rl_why_table *table, rl_arena *arena, rl_cursor *rows, rl_error *err) {
    RL_EACH (field, rows->fields)
        RL_PUSH(arena, &table->columns, rl_copy(arena, rl_slice_of(field->name)));
    for (;;) {
        const rl_cell *cells = NULL;
        rl_status status = rows->next(&cells, rows, err);
        if (status != RL_OK || !cells)
            return status;
        keep_row(table, arena, rows->fields, cells);
    }
}

static void run(rl_why_table *table, rl_asker *asker, rl_plan *plan) {
    rl_engine_options options = asker->order->engine;
    options.no_notes = options.only_cursor = true;
    rl_answer *answer = NULL;
    rl_cursor *rows = NULL;
    rl_error err;
    rl_status status = rl_engine_run(&answer, plan, &options, &err);
    if (status == RL_OK)
        status = rl_answer_cursor(&rows, answer, &err);
    if (status == RL_OK)
        status = keep_rows(table, asker->arena, rows, &err);
    if (status != RL_OK)
        asker->failure = err;
    rl_answer_destroy(answer);
}

const rl_why_table *rl_ask_table(rl_asker *asker, rl_strings values, rl_strings options) {
    rl_why_table *table = RL_NEW(asker->arena, rl_why_table);
    rl_strings kept = {0};
    for (size_t i = 0; i < values.count && asker->failure.status == RL_OK; i++) {
        const char *value = answerable(asker, values.items[i], options, &table->refusal);
        if (value)
            RL_PUSH(asker->arena, &kept, value);
    }
    rl_plan *plan = kept.count && asker->failure.status == RL_OK
                        ? plan_of(asker, kept, options, &table->refusal)
                        : NULL;
    if (plan) {
        table->values = kept;
        table->options = rl_strings_concat(asker->arena, options, (rl_strings){0});
        run(table, asker, plan);
    }
    rl_plan_destroy(plan);
    return table;
}

static bool find_column(size_t *out, const rl_why_row *row, const char *column) {
    for (*out = 0; row && *out < row->table->columns.count; ++*out)
        if (rl_equal(row->table->columns.items[*out], column))
            return true;
    return false;
}

double rl_number_at(const rl_why_row *row, const char *column) {
    size_t index = 0;
    return find_column(&index, row, column) ? row->numbers[index] : NAN;
}

const char *rl_text_at(const rl_why_row *row, const char *column) {
    size_t index = 0;
    return find_column(&index, row, column) ? row->texts[index] : NULL;
}

bool rl_has_word(const rl_why_row *row, const char *column, const char *word) {
    const char *text = rl_text_at(row, column);
    return text && strcasecmp(text, word) == 0;
}

bool rl_has_number(rl_why_rows rows, const char *column) {
    RL_EACH (row, rows)
        if (!isnan(rl_number_at(*row, column)))
            return true;
    return false;
}

static rl_why_rows select_rows(rl_arena *arena, rl_why_rows rows, const char *column,
                               const char *text, bool is_equal) {
    rl_why_rows kept = {0};
    RL_EACH (row, rows)
        if (rl_equal(rl_text_at(*row, column), text) == is_equal)
            RL_PUSH(arena, &kept, *row);
    return kept;
}

rl_why_rows rl_rows_with(rl_arena *arena, rl_why_rows rows, const char *column, const char *text) {
    return select_rows(arena, rows, column, text, true);
}

rl_why_rows rl_rows_without(rl_arena *arena, rl_why_rows rows, const char *column,
                            const char *text) {
    return select_rows(arena, rows, column, text, false);
}

typedef struct scored {
    const rl_why_row *row;
    double score;
    size_t index;
} scored;

static int compare_scored(const void *left, const void *right) {
    const scored *a = left;
    const scored *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

rl_why_rows rl_rows_ranked(rl_arena *arena, rl_why_rows rows, rl_why_score *score) {
    RL_ARRAY(scored) all = {0};
    RL_EACH (row, rows)
        if (!isnan(score(*row)))
            RL_PUSH(arena, &all, {*row, score(*row), all.count});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_scored);
    rl_why_rows ranked = {0};
    RL_EACH (each, all)
        RL_PUSH(arena, &ranked, each->row);
    return ranked;
}

const rl_why_row *rl_highest_row(rl_arena *arena, rl_why_rows rows, rl_why_score *score) {
    rl_why_rows ranked = rl_rows_ranked(arena, rows, score);
    return ranked.count ? ranked.items[0] : NULL;
}

const rl_why_row *rl_median_row(rl_arena *arena, rl_why_rows rows, rl_why_score *score) {
    rl_why_rows ranked = rl_rows_ranked(arena, rows, score);
    return ranked.count ? ranked.items[ranked.count / 2] : NULL;
}
