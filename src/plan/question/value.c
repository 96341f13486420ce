/* VALUE = [ALIAS=] [SUMMARY(] [sum(] [DATASET.]NAME | rate([DATASET.]NAME) [)] [)] [:UNITS] */
#include "plan/question/parser.h"

#include "base/number.h"
#include "plan/step.h"

#include <string.h>

const char *rl_quantity_name(rl_arena *arena, rl_quantity quantity) {
    return rl_format(arena, quantity.is_rate ? "rate(%s)" : "%s", quantity.dimension->name);
}

static const char *per_second(rl_arena *arena, const char *units) {
    return rl_format(arena, strpbrk(units, "/ ") ? "(%s)/s" : "%s/s", units);
}

const char *rl_quantity_units(rl_arena *arena, rl_quantity quantity) {
    return quantity.is_rate ? per_second(arena, quantity.dimension->units)
                            : quantity.dimension->units;
}

rl_unit rl_quantity_unit(rl_quantity quantity) {
    rl_unit unit = quantity.dimension->unit;
    return quantity.is_rate ? rl_unit_product(unit, RL_UNIT_SECOND, -1) : unit;
}

bool rl_quantity_adds(rl_quantity quantity) {
    return !quantity.is_rate && quantity.dimension->kind >= RL_KIND_AMOUNT;
}

bool rl_quantity_is_amount(rl_quantity quantity) {
    return !quantity.is_rate && quantity.dimension->kind == RL_KIND_AMOUNT;
}

static const char *part(const rl_question_parser *p, const char *from, const char *to) {
    return rl_copy(p->arena, rl_slice_trim((rl_slice){from, (size_t)(to - from)}));
}

/* If `*text` is "f(x)", makes it "x" and gives "f". */
static const char *peel(const rl_question_parser *p, const char **text) {
    const char *open = strchr(*text, '(');
    const char *end = strchr(*text, '\0');
    if (!open || end[-1] != ')')
        return NULL;
    const char *function = part(p, *text, open);
    *text = part(p, open + 1, end - 1);
    return function;
}

static bool peel_if(const rl_question_parser *p, const char **text, const char *function) {
    const char *inner = *text;
    if (!rl_equal(peel(p, &inner), function))
        return false;
    *text = inner;
    return true;
}

const rl_dataset *rl_parse_dataset(const rl_question_parser *p, const char *name) {
    const rl_dataset *found = rl_catalog_dataset(p->catalog, name);
    if (found)
        return found;
    rl_strings names = {0};
    RL_EACH (dataset, p->catalog->datasets)
        RL_PUSH(p->arena, &names, (*dataset)->name);
    rl_misuse(p, "unknown dataset '%s'", name);
    if (!rl_hint_nearest(p->err, name, names) && names.count)
        rl_error_hint(p->err, "the catalog has %s", rl_join_words(p->arena, names, "and"));
    return NULL;
}

bool rl_parse_quantity(rl_quantity *out, const rl_question_parser *p, const char *text) {
    const char *name = text;
    *out = (rl_quantity){.is_rate = peel_if(p, &name, "rate")};
    if (!*name || strpbrk(name, "(),")) {
        rl_misuse(p, "expected a name, or rate() of one, but found '%s'", text);
        rl_error_hint(p->err, "values are separate words, such as: power 'max(heat):degF'");
        return false;
    }
    const char *dot = strrchr(name, '.');
    if (dot) {
        out->dataset = rl_parse_dataset(p, part(p, name, dot));
        if (!out->dataset)
            return false;
    }
    out->dimension = rl_dictionary_need(&p->catalog->dictionary, dot ? dot + 1 : name, p->err);
    if (!out->dimension)
        return false;
    if (!out->is_rate || out->dimension->kind == RL_KIND_AMOUNT)
        return true;
    rl_misuse(p, "'%s' means nothing: only an amount has a rate, and %s is of kind %s", text,
              out->dimension->name, rl_kind_names[out->dimension->kind]);
    return false;
}

static bool check_summary_name(const rl_question_parser *p, const char *summary) {
    const rl_strings names =
        RL_STRINGS("mean", "min", "max", "sum", "count", "last", "coverage", "p50", "p95");
    double percent = 0;
    if (rl_strings_has(names, summary) ||
        (*summary == 'p' && rl_number_parse(&percent, rl_slice_of(summary + 1)) && percent >= 0 &&
         percent <= 100))
        return true;
    rl_misuse(p, "unknown summary '%s'", summary);
    rl_error_hint(p->err,
                  "use mean, min, max, sum, count, last, coverage, or a percentile such as p95");
    return false;
}

static bool check_summary_fits(const rl_question_parser *p, const rl_value *value) {
    const rl_dimension *dimension = value->quantity.dimension;
    rl_strings fitting =
        rl_is_key(dimension) ? RL_STRINGS("count", "last") : RL_STRINGS("min", "max", "count");
    if (!rl_is_measure(dimension) &&
        (value->of_totals || !rl_strings_has(fitting, value->summary))) {
        rl_misuse(p, "'%s' means nothing: %s is a %s", value->unit_less, dimension->name,
                  rl_kind_names[dimension->kind]);
        rl_error_hint(p->err, "it has %s", rl_join_words(p->arena, fitting, "and"));
        return false;
    }
    if (value->of_totals && rl_strings_has(RL_STRINGS("sum", "coverage"), value->summary))
        return rl_misuse(p, "'%s' means nothing", value->unit_less);
    return true;
}

/* A table may well be called `faults`. Unless something gives that amount, the name is its own. */
static bool is_in_use(const rl_catalog *catalog, const char *name) {
    const rl_dimension *dimension = rl_dictionary_find(&catalog->dictionary, name);
    if (!dimension || dimension->kind != RL_KIND_AMOUNT || dimension->rule || dimension->length_of)
        return dimension != NULL;
    RL_EACH (dataset, catalog->datasets)
        RL_EACH (column, (*dataset)->columns)
            if (column->dimension == dimension || column->dimension->rate_of == dimension)
                return true;
    return false;
}

/* count(DATASET) counts its rows, which is what a table of events is for. */
static bool parse_row_count(rl_value *value, const rl_question_parser *p, const char *name) {
    const rl_dataset *dataset = rl_catalog_dataset(p->catalog, name);
    if (!dataset || !rl_equal(value->summary, "count") || is_in_use(p->catalog, name))
        return false;
    value->quantity = (rl_quantity){p->catalog->dictionary.time, dataset, false};
    return true;
}

static bool parse_summarised(rl_value *value, const rl_question_parser *p) {
    const char *inner = value->unit_less;
    value->summary = peel(p, &inner);
    if (rl_equal(value->summary, "rate")) {
        value->summary = NULL;
        inner = value->unit_less;
    }
    if (value->summary && !check_summary_name(p, value->summary))
        return false;
    value->of_totals = value->summary && peel_if(p, &inner, "sum");
    if (!parse_row_count(value, p, inner) && !rl_parse_quantity(&value->quantity, p, inner))
        return false;
    if (value->summary)
        return check_summary_fits(p, value);
    if (rl_is_measure(value->quantity.dimension))
        value->summary = rl_quantity_adds(value->quantity) ? "sum" : "mean";
    return true;
}

static void settle_type(rl_value *value, const rl_question_parser *p) {
    const rl_dimension *dimension = value->quantity.dimension;
    value->type = rl_equal(value->summary, "count") ? RL_ANSWER_COUNT
                  : rl_is_measure(dimension)        ? RL_ANSWER_NUMBER
                  : rl_is_key(dimension)            ? RL_ANSWER_TEXT
                                                    : RL_ANSWER_TIME;
    bool is_plain = value->type != RL_ANSWER_NUMBER || rl_equal(value->summary, "coverage");
    value->units = value->own_units = is_plain ? "1" : rl_quantity_units(p->arena, value->quantity);
    value->unit = value->own_unit = is_plain ? RL_UNIT_ONE : rl_quantity_unit(value->quantity);
}

const char *rl_parse_units(rl_unit *out, const rl_question_parser *p, const rl_value *value,
                           const char *units) {
    const rl_dictionary *dictionary = &p->catalog->dictionary;
    rl_dimension shown = {.name = value->unit_less,
                          .units = value->own_units,
                          .unit = value->own_unit,
                          .difference = value->quantity.dimension->difference};
    /* rate(bytes_read):MB is in MB each second. */
    if (value->quantity.is_rate && !rl_equal(value->own_units, "1") &&
        rl_dimension_unit(out, dictionary, value->quantity.dimension, units, NULL) == RL_OK) {
        *out = rl_unit_product(*out, RL_UNIT_SECOND, -1);
        return per_second(p->arena, units);
    }
    return rl_dimension_unit(out, dictionary, &shown, units, p->err) == RL_OK ? units : NULL;
}

rl_value *rl_parse_value(const rl_question_parser *p, const char *text) {
    rl_value *value = RL_NEW(p->arena, rl_value);
    const char *end = strchr(text, '\0');
    const char *equals = strchr(text, '=');
    value->alias = equals ? part(p, text, equals) : NULL;
    if (value->alias && (!*value->alias || strpbrk(value->alias, "<>!~,"))) {
        rl_misuse(p, "'%s' is not a value", text);
        rl_error_hint(p->err, "a test goes after --where or --having");
        return NULL;
    }
    value->text = part(p, equals ? equals + 1 : text, end);
    const char *colon = strchr(value->text, ':');
    value->unit_less = colon ? part(p, value->text, colon) : value->text;
    if (!parse_summarised(value, p))
        return NULL;
    settle_type(value, p);
    if (!colon)
        return value;
    if (value->type != RL_ANSWER_NUMBER) {
        rl_misuse(p, "%s has no units", value->unit_less);
        return NULL;
    }
    value->units = rl_parse_units(&value->unit, p, value, part(p, colon + 1, strchr(colon, '\0')));
    return value->units ? value : NULL;
}

static bool goes_by(const rl_question_parser *p, const rl_value *value, const char *name,
                    int closeness) {
    const char *names[] = {value->name, value->text, value->unit_less,
                           rl_quantity_name(p->arena, value->quantity),
                           value->quantity.dimension->name};
    return rl_equal(names[closeness], name);
}

const rl_value *rl_parse_column(const rl_question_parser *p, const char *name, const char *flag) {
    enum { WAYS_TO_NAME = 5 };
    rl_strings names = {0};
    for (int closeness = 0; closeness < WAYS_TO_NAME; closeness++) {
        const rl_value *found = NULL;
        RL_EACH (column, p->question->columns)
            if (goes_by(p, *column, name, closeness)) {
                found = *column;
                RL_PUSH(p->arena, &names, found->name);
            }
        if (names.count == 1)
            return found;
        if (names.count > 1) {
            rl_misuse(p, "'%s' in %s could be %s", name, flag,
                      rl_join_words(p->arena, names, "or"));
            return NULL;
        }
    }
    RL_EACH (column, p->question->columns)
        RL_PUSH(p->arena, &names, (*column)->name);
    rl_misuse(p, "'%s' in %s is not a column of the answer", name, flag);
    rl_error_hint(p->err, "its columns are %s", rl_join_words(p->arena, names, "and"));
    return NULL;
}
