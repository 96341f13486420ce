#include "plan/build/builder.h"

static const rl_step refused = {.id = "refused"};

static const rl_step *add_step(rl_builder *b, json_t *body) {
    const char *text = rl_json_dump(b->arena, body, JSON_COMPACT);
    const json_t *earlier = json_object_get(b->made, text);
    if (earlier)
        return b->plan->steps.items[json_integer_value(earlier)];
    size_t index = b->plan->steps.count;
    json_t *json = json_pack("{s:s}", "id", rl_format(b->arena, "s%zu", index + 1));
    json_object_update(json, body);
    json_object_set_new_nocheck(b->made, text, json_integer((json_int_t)index));
    return rl_plan_add_step(b->plan, json, b->err);
}

const rl_step *rl_emit(rl_builder *b, const char *op, rl_steps inputs, const char *format, ...) {
    va_list args;
    va_start(args, format);
    json_error_t fault;
    json_t *parameters = json_vpack_ex(&fault, 0, format, args);
    va_end(args);
    if (!parameters && !b->failed)
        b->failed = !rl_step_fault(b->err, "cannot write the step %s: %s", op, fault.text);

    rl_strings ids = {0};
    RL_EACH (input, inputs)
        RL_PUSH(b->arena, &ids, (*input)->id);
    json_t *body = json_pack("{s:s, s:o*}", "op", op, "in", ids.count ? rl_json_list(ids) : NULL);
    json_object_update_new(body, parameters);
    const rl_step *step = b->failed ? NULL : add_step(b, body);
    json_decref(body);
    b->failed = !step;
    return step ? step : &refused;
}

static json_t *test_json(const rl_test *test, const char *column) {
    json_t *values = rl_json_list(test->texts);
    RL_EACH (number, test->numbers)
        json_array_append_new(values, json_real(*number));
    RL_EACH (time, test->times)
        json_array_append_new(values, json_integer(*time));
    return json_pack("{s:s, s:s, s:o}", "column", column, "is", test->relation, "values", values);
}

const rl_step *rl_emit_tests(rl_builder *b, const rl_step *rows, rl_tests tests) {
    if (!tests.count)
        return rows;
    json_t *list = json_array();
    RL_EACH (test, tests)
        json_array_append_new(list, test_json(*test, (*test)->quantity.dimension->name));
    return rl_emit(b, "filter", RL_IN(rows), "{s:o}", "tests", list);
}

const rl_step *rl_emit_present(rl_builder *b, const rl_step *rows, rl_strings columns) {
    return columns.count
               ? rl_emit(b, "filter", RL_IN(rows), "{s:o}", "present", rl_json_list(columns))
               : rows;
}

const rl_step *rl_emit_rename(rl_builder *b, const rl_step *rows, const char *from,
                              const char *to) {
    if (!rl_step_has(rows, from) || rl_equal(from, to))
        return rows;
    return rl_emit(b, "rename", RL_IN(rows), "{s:{s:s}}", "columns", to, from);
}

const rl_step *rl_emit_drop(rl_builder *b, const rl_step *rows, rl_strings columns) {
    columns = rl_columns_in(b, rows, columns);
    return columns.count ? rl_emit(b, "rename", RL_IN(rows), "{s:o}", "drop", rl_json_list(columns))
                         : rows;
}

const rl_step *rl_emit_append(rl_builder *b, rl_steps parts) {
    return parts.count == 1 ? parts.items[0] : rl_emit(b, "append", parts, "{}");
}

/* Even with no range, so that one can be edited into the plan. */
const rl_step *rl_emit_clip(rl_builder *b, const rl_step *rows) {
    return b->is_bounded && rl_has_time(rows) ? rl_emit(b, "clip", RL_IN(rows), "{}") : rows;
}

const rl_step *rl_emit_ends(rl_builder *b, const rl_step *steps) {
    if (rl_step_has(steps, "_time"))
        return steps;
    return rl_emit(b, "rename", RL_IN(steps), "{s:{s:s}, s:o}", "columns", "_time", "_end", "drop",
                   rl_json_list(rl_columns_in(b, steps, RL_STRINGS("_start", "_from", "_to"))));
}

static json_t *unless(double number, double idle) {
    return number == idle ? NULL : json_real(number);
}

const rl_step *rl_emit_convert(rl_builder *b, const rl_step *rows, rl_named_unit from,
                               rl_named_unit to) {
    rl_conversion c = rl_conversion_between(from.unit, to.unit);
    if (rl_conversion_is_identity(c))
        return rows;
    return rl_emit(b, "convert", RL_IN(rows), "{s:s, s:s, s:o*, s:o*, s:o*, s:o*}", "from",
                   from.name, "to", to.name, "before", unless(c.before, 0), "multiply",
                   unless(c.multiply, 1), "divide", unless(c.divide, 1), "after",
                   unless(c.after, 0));
}

const rl_step *rl_emit_distinct(rl_builder *b, const rl_step *rows, rl_strings columns) {
    return rl_emit(b, "distinct", RL_IN(rows), "{s:o}", "columns", rl_json_list(columns));
}

const rl_step *rl_emit_summary(rl_builder *b, const rl_step *rows, rl_strings by,
                               const char *summary, const char *of) {
    return rl_emit(b, "summary", RL_IN(rows), "{s:o, s:s, s:s*}", "by", rl_json_list(by), "summary",
                   summary, "of", of);
}

const rl_step *rl_emit_portion(rl_builder *b, const rl_step *rows, rl_strings of) {
    if (!of.count && !rl_step_has(rows, "_share"))
        return rows;
    return rl_emit(b, "portion", RL_IN(rows), "{s:o}", "of", rl_json_list(of));
}

const rl_step *rl_emit_check(rl_builder *b, const rl_step *rows, const rl_test *test,
                             const char *column) {
    return rl_emit(b, "filter", RL_IN(rows), "{s:[o]}", "tests", test_json(test, column));
}

const rl_step *rl_emit_hold(rl_builder *b, const rl_step *samples, rl_keyset series,
                            const rl_dataset *origin, bool for_instants) {
    return rl_emit(b, "hold", RL_IN(samples), "{s:o, s:s*, s:o*}", "series",
                   rl_json_list(rl_key_columns(b, samples, series)), "clock",
                   origin ? rl_clock_of(origin) : NULL, "continuous", rl_json_if(!for_instants));
}

const rl_step *rl_emit_shorten(rl_builder *b, const rl_step *rows, bool is_amount) {
    if (!rl_step_has(rows, "_share") && !rl_step_has(rows, "_from"))
        return rows;
    rl_strings of = is_amount && rl_step_has(rows, "_from") ? RL_STRINGS("span") : (rl_strings){0};
    return rl_emit(b, "portion", RL_IN(rows), "{s:o, s:b}", "of", rl_json_list(of), "shorten",
                   true);
}
