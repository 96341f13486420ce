/* How a table lies in time, and which of its columns say what a row is about. */
#include "add/guess/table.h"

#include "base/utf8.h"

static void drop(rl_guessed_column *column, const char *why) {
    if (column && !column->why_unused)
        column->why_unused = why;
}

static void check_time(const rl_guessed_table *table, rl_guessed_column *column) {
    const rl_profile *values = &column->values;
    char shown[RL_EXCERPT_SIZE];
    const char *units = column->name.unit.units;
    if (units && rl_list_has_word("s ms us ns", units) && values->numbers)
        column->units = units;
    /* Jobs that are running have no end yet, or 0. */
    if (rl_equal(column->form, "end") && !values->first_word && values->high == 0)
        return;
    if (!values->filled)
        drop(column, "it is empty");
    if (values->times + values->spans < values->filled)
        drop(column,
             rl_format(table->arena, "not all are times that racklens reads; it starts with '%s'",
                       rl_excerpt(shown, rl_slice_of(values->first))));
    /* With the time of day in another column, a day's samples would all fall at midnight. */
    RL_EACH (other, table->columns)
        if (values->days && !column->form && other->values.clocks == other->values.filled &&
            other->values.filled && other->dimension == column->dimension)
            column->why_unused =
                rl_format(table->arena, "only the day: join it with '%s' in the file", other->text);
}

static void settle_times(rl_guessed_table *table) {
    RL_EACH (column, table->columns)
        if (column->dimension == table->dictionary->time)
            check_time(table, column);
    rl_guessed_column *instant = rl_guessed_find(table, "time", NULL);
    rl_guessed_column *start = rl_guessed_find(table, "time", "start");
    rl_guessed_column *end = rl_guessed_find(table, "time", "end");
    rl_guessed_column *span = rl_guessed_find(table, "time", "span");
    if (instant && !table->is_of_jobs) {
        RL_EACH (column, table->columns)
            if (column->dimension == instant->dimension && column != instant)
                drop(column, "a dataset has one time or one span");
        return;
    }
    drop(instant, "a table of jobs has spans");
    if (!start != !end && !span && !table->is_of_jobs) {
        (start ? start : end)->form = NULL;
    } else if (!start != !end || span) {
        const char *why = span ? "a dataset has one span" : "a span needs a start and an end";
        drop(start, why);
        drop(end, why);
    }
    if (!span && !(start && end))
        drop(rl_guessed_find(table, "time", "submit"), "it needs a span");
}

static rl_column_numbers numbers_of(const rl_guessed_table *table, const char *const *dimensions) {
    rl_column_numbers numbers = {0};
    for (; *dimensions; dimensions++) {
        const rl_guessed_column *column = rl_guessed_find(table, *dimensions, NULL);
        if (column)
            RL_PUSH(table->arena, &numbers, column->number);
    }
    return numbers;
}

/* With one row for each node and time, a `cpu` of 37 is a reading, and not the 37th CPU. */
static void check_part(const rl_guessed_table *table, rl_guessed_column *column) {
    const rl_dimension *node = rl_dictionary_find(table->dictionary, "node");
    bool is_bare = column->name.words.count == 1 && column->values.numbers;
    if (is_bare && rl_is_within(column->dimension, node) && column->values.high > 1 &&
        !rl_sample_repeats(table->sample,
                           numbers_of(table, (const char *[]){"time", "node", NULL})))
        drop(column, "with one row for each node, it may be a reading");
}

static bool has_readings(const rl_guessed_table *table) {
    RL_EACH (column, table->columns)
        if (rl_column_is_used(column) && rl_is_measure(column->dimension) &&
            column->dimension->kind != RL_KIND_ALLOCATION)
            return true;
    return false;
}

static void settle_key(const rl_guessed_table *table, rl_guessed_column *column) {
    const rl_dimension *dimension = column->dimension;
    bool is_job = rl_equal(dimension->name, "job");
    bool is_job_node = table->is_of_jobs && dimension->hostlist;
    check_part(table, column);
    if (is_job_node && column->values.phrases)
        drop(column, "its lists are neither hostlists nor separated by commas");
    if (is_job_node || (column->values.lists && (dimension->hostlist || is_job)))
        column->form = "list";
    /* As a domain, a sample's job would cut its node's series in pieces. */
    column->is_domain = dimension->kind == RL_KIND_PLACE ||
                        (is_job && !(table->is_of_nodes && has_readings(table))) ||
                        (column->match.term && column->match.term->is_domain);
}

void rl_settle_roles(rl_guessed_table *table) {
    settle_times(table);
    bool has_domain = false;
    RL_EACH (column, table->columns) {
        if (column->dimension && rl_is_key(column->dimension))
            settle_key(table, column);
        has_domain |= column->is_domain && rl_column_is_used(column);
        column->is_domain |= column->dimension == table->dictionary->time;
    }
    /* A table of users and their accounts is about users. */
    RL_EACH (column, table->columns)
        if (!has_domain && rl_column_is_used(column) && rl_is_key(column->dimension) &&
            !table->is_of_jobs)
            has_domain = column->is_domain = true;
}
