/* From a design to its answer: each value summarised, then all of them lined up. */
#include "plan/build/builder.h"

static rl_strings answer_keys(rl_builder *b, const rl_question *question) {
    rl_strings keys = {0};
    RL_EACH (key, question->by)
        RL_PUSH(b->arena, &keys, (*key)->name);
    return keys;
}

/* The answer's keys by their dimensions' names, and a _value in the units that were asked for. */
static const rl_step *build_value(rl_task task, const rl_decision *decision) {
    rl_builder *b = task.b;
    const rl_value *value = task.value = decision->value;
    task.choice = decision->choices.items;
    b->merged = rl_merged_keys(b, task.by);
    RL_EACH (link, task.choice->route.links)
        b->merged = rl_keyset_or(b->merged, rl_merged_keys(b, link->on));
    const rl_step *rows = !rl_is_measure(value->quantity.dimension)
                              ? rl_summarise_members(task, decision)
                          : rl_equal(value->summary, "coverage") ? rl_summarise_coverage(&task)
                                                                 : rl_summarise_measure(&task);
    rl_strings times = rl_columns_in(b, rows, RL_STRINGS("_bucket", "_time", "_end"));
    RL_EACH (time, times)
        rows = rl_emit_rename(b, rows, *time, b->dictionary->time->name);
    rl_strings keys = rl_columns_in(b, rows, answer_keys(b, task.question));
    if (keys.count && !task.question->unmatched) {
        bool adds_up = rl_equal(value->summary, "sum") && rl_quantity_adds(value->quantity);
        rows = rl_emit(b, "matched", RL_IN(rows), "{s:o, s:s, s:o*}", "keys", rl_json_list(keys),
                       "of", value->name, "adds_up", rl_json_if(adds_up));
    }
    return rl_emit_convert(b, rows, (rl_named_unit){value->own_units, value->own_unit},
                           (rl_named_unit){value->units, value->unit});
}

static const rl_step *line_up(rl_builder *b, const rl_design *design) {
    const rl_question *question = design->question;
    rl_task task = {.b = b, .question = question};
    RL_EACH (key, question->by)
        rl_keyset_add(&task.by, *key);

    /* These come first, since a dataset is opened once, for all that any value needs of it. */
    RL_EACH (decision, design->decisions)
        RL_EACH (choice, decision->choices)
            rl_keep_to_spans(&(rl_demand){0}, b, choice, question->where);

    rl_steps values = {0};
    json_t *settings = json_array();
    RL_EACH (decision, design->decisions) {
        task.times = NULL;
        if (decision->follows)
            task.times = rl_emit_rename(b, build_value(task, design->leader),
                                        b->dictionary->time->name, "_time");
        RL_PUSH(b->arena, &values, build_value(task, decision));
        bool makes_rows = !decision->follows && !decision->choices.items[0].cost.timeless;
        json_array_append_new(
            settings, json_pack("{s:o*, s:o*}", "makes_rows", rl_json_if(makes_rows), "or_zero",
                                rl_json_if(decision->value->type == RL_ANSWER_COUNT)));
    }
    return rl_emit(b, "line_up", values, "{s:o, s:o}", "keys",
                   rl_json_list(answer_keys(b, question)), "inputs", settings);
}

static const char *lined_up_as(rl_builder *b, const rl_design *design, const rl_value *value) {
    for (size_t i = 0; value->summary && i < design->decisions.count; i++)
        if (design->decisions.items[i].value == value)
            return rl_format(b->arena, "_%zu", i + 1);
    return value->quantity.dimension->name;
}

const rl_step *rl_build_answer(rl_builder *b, const rl_design *design) {
    static const char *const types[] = {[RL_ANSWER_TEXT] = "text",
                                        [RL_ANSWER_NUMBER] = "number",
                                        [RL_ANSWER_COUNT] = "count",
                                        [RL_ANSWER_TIME] = "time"};
    const rl_question *question = design->question;
    const rl_step *rows = line_up(b, design);
    RL_EACH (test, question->having)
        rows = rl_emit_check(b, rows, *test, lined_up_as(b, design, (*test)->value));

    json_t *columns = json_array();
    RL_EACH (each, question->columns) {
        const rl_value *value = *each;
        json_array_append_new(columns,
                              json_pack("{s:s, s:s, s:s, s:s*, s:o*}", "name", value->name, "from",
                                        lined_up_as(b, design, value), "type", types[value->type],
                                        "units", rl_equal(value->units, "1") ? NULL : value->units,
                                        "key", rl_json_if(!value->summary)));
    }
    rows = rl_emit(b, "answer", RL_IN(rows), "{s:o, s:o, s:o*}", "columns", columns, "sort",
                   rl_json_list(question->sort), "limit",
                   question->limit < 0 ? NULL : json_integer(question->limit));
    return question->sql ? rl_emit(b, "sql", RL_IN(rows), "{s:s, s:s}", "table", "answer", "sql",
                                   question->sql)
                         : rows;
}

const rl_step *rl_build_sql_rule(rl_builder *b, const rl_dataset *rule) {
    const rl_design *design = b->failed ? NULL : rl_search_rule_input(b->search, rule, b->err);
    if (!design) {
        b->failed = true;
        return NULL;
    }
    rl_builder inner = *b;
    inner.is_bounded = false;
    const rl_step *rows =
        rl_emit(&inner, "sql", RL_IN(rl_build_answer(&inner, design)), "{s:s, s:s, s:s}", "table",
                "input", "sql", rule->sql, "dataset", rule->name);
    b->failed = inner.failed;
    return rows;
}
