/* Tests, as --where and --having take them: `power>0.5kW`, `node=n[01-04]`, `user~a*`. */
#include "plan/question/parser.h"

#include "base/list.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

bool rl_parse_time(int64_t *out, const rl_question_parser *p, const char *text) {
    const char *offset = strncmp(text, "now", 3) == 0 ? text + 3 : text;
    int64_t duration_us = 0;
    if ((offset != text && !*offset) ||
        ((*offset == '-' || *offset == '+') && rl_duration_parse(&duration_us, offset + 1))) {
        *out = p->question->now_us + (*offset == '-' ? -duration_us : duration_us);
        return true;
    }
    if (rl_time_parse(out, rl_slice_of(text), p->question->zone, RL_EPOCH_BY_SIZE))
        return true;
    rl_misuse(p, "'%s' is not a time", text);
    rl_error_hint(p->err, "write it as 2024-03-01, 2024-03-01T12:00:00, now or -24h");
    return false;
}

typedef struct sides {
    const char *left, *right;
} sides;

static bool split(sides *out, rl_test *test, const rl_question_parser *p) {
    static const char *const relations[] = {"!=", "<=", ">=", "==", "=", "<", ">", "~"};
    size_t at = strcspn(test->text, "!<>=~");
    for (size_t i = 0; i < RL_COUNT_OF(relations) && at > 0; i++) {
        size_t length = strlen(relations[i]);
        if (strncmp(test->text + at, relations[i], length) != 0)
            continue;
        test->relation = rl_equal(relations[i], "==") ? "=" : relations[i];
        out->left = rl_copy(p->arena, rl_slice_trim((rl_slice){test->text, at}));
        out->right = rl_copy(p->arena, rl_slice_trim(rl_slice_of(test->text + at + length)));
        if (*out->right)
            return true;
        break;
    }
    rl_misuse(p, "'%s' is not a test", test->text);
    rl_error_hint(
        p->err,
        "write NAME=VALUE, or use != < <= > >= or ~GLOB; quote it, or the shell takes < and >");
    return false;
}

/* "==" is read as "=", which would take the first letter of such a member. */
const char *rl_test_of_members(rl_arena *arena, const char *dimension, const char *members) {
    return rl_format(arena, "%s%s%s", dimension, *members == '=' ? "==" : "=", members);
}

static rl_strings items_of(const rl_test *test, const rl_question_parser *p, const char *right) {
    rl_strings items = {0};
    if (rl_equal(test->relation, "=") || rl_equal(test->relation, "!="))
        return rl_split_commas(p->arena, right);
    RL_PUSH(p->arena, &items, right);
    return items;
}

static bool read_texts(rl_test *test, const rl_question_parser *p, const rl_dimension *dimension,
                       const char *right) {
    test->texts = items_of(test, p, right);
    if (!dimension->hostlist || strpbrk(test->relation, "<>~"))
        return true;
    return rl_list_expand(&test->texts, p->arena, rl_slice_of(right), p->err) == RL_OK;
}

/* A bare number is in the units that `like` is shown in; each ends up in `wanted`. */
static bool read_numbers(rl_test *test, const rl_question_parser *p, const rl_value *like,
                         rl_unit wanted, const char *right) {
    rl_strings items = items_of(test, p, right);
    RL_EACH (item, items) {
        double number = 0;
        size_t length = rl_number_prefix(&number, rl_slice_of(*item));
        const char *units = rl_copy(p->arena, rl_slice_trim(rl_slice_of(*item + length)));
        rl_unit unit = like->unit;
        if (!length)
            return rl_misuse(p, "'%s' in '%s' is not a number", *item, test->text);
        if (*units && !rl_parse_units(&unit, p, like,
                                      *units == '/' ? rl_format(p->arena, "1%s", units) : units))
            return false;
        number = rl_conversion_apply(rl_conversion_between(unit, wanted), number);
        if (!isfinite(number))
            return rl_misuse(p, "'%s' in '%s' is too large", *item, test->text);
        RL_PUSH(p->arena, &test->numbers, number);
    }
    return true;
}

static bool read_times(rl_test *test, const rl_question_parser *p, const char *right) {
    rl_strings items = items_of(test, p, right);
    RL_EACH (item, items) {
        int64_t time_us = 0;
        if (!rl_parse_time(&time_us, p, *item))
            return false;
        RL_PUSH(p->arena, &test->times, time_us);
    }
    return true;
}

static bool read_right(rl_test *test, const rl_question_parser *p, const rl_value *like,
                       rl_unit wanted, const char *right) {
    if (like->type != RL_ANSWER_TEXT && *test->relation == '~')
        return rl_misuse(p, "'~' is for places and labels, and %s is neither", like->unit_less);
    bool ok = like->type == RL_ANSWER_TEXT   ? read_texts(test, p, like->quantity.dimension, right)
              : like->type == RL_ANSWER_TIME ? read_times(test, p, right)
                                             : read_numbers(test, p, like, wanted, right);
    return ok && (test->texts.count || test->numbers.count || test->times.count ||
                  rl_misuse(p, "'%s' names nothing to compare with", test->text));
}

/* A test on time is another way to write --from and --to. */
static bool narrow_range(const rl_test *test, const rl_question_parser *p) {
    rl_question *question = p->question;
    if (test->times.count > 1 || *test->relation == '!')
        return rl_misuse(p, "'%s' is not one range of time", test->text);
    int64_t time_us = test->times.items[0];
    int64_t from_us = time_us + rl_equal(test->relation, ">");
    int64_t to_us = time_us + !rl_equal(test->relation, "<");
    if (*test->relation != '<' && from_us > question->from_us)
        question->from_us = from_us;
    if (*test->relation != '>' && to_us < question->to_us)
        question->to_us = to_us;
    return true;
}

/* Gives `named` the units that the answer shows for it. */
static bool adopt_shown_units(rl_value *named, const rl_test *test, const rl_question_parser *p,
                              const char *right) {
    const rl_value *shown = NULL;
    double number = 0;
    RL_EACH (each, p->question->columns) {
        const rl_value *column = *each;
        if (column->quantity.dimension != named->quantity.dimension ||
            column->quantity.is_rate != named->quantity.is_rate ||
            column->type != RL_ANSWER_NUMBER || rl_equal(column->summary, "coverage"))
            continue;
        if (shown && !rl_unit_equal(shown->unit, column->unit) &&
            rl_number_parse(&number, rl_slice_of(right)))
            return rl_misuse(p, "'%s' needs units, since the answer shows both %s and %s",
                             test->text, shown->units, column->units);
        shown = column;
    }
    if (shown && named->text == named->unit_less)
        named->unit = shown->unit;
    return true;
}

bool rl_parse_where(const rl_question_parser *p, const char *text) {
    rl_test *test = RL_NEW(p->arena, rl_test);
    sides parts;
    test->text = text;
    if (!split(&parts, test, p))
        return false;
    rl_value *named = rl_parse_value(p, parts.left);
    if (!named)
        return false;
    if (!rl_parse_quantity(&test->quantity, p, named->unit_less)) {
        rl_misuse(p, "--where tests rows before they are summarised, so it cannot take '%s'",
                  parts.left);
        rl_error_hint(p->err, "use --having");
        return false;
    }
    if (!adopt_shown_units(named, test, p, parts.right) ||
        !read_right(test, p, named, named->own_unit, parts.right))
        return false;
    if (test->times.count)
        return narrow_range(test, p);
    RL_PUSH(p->arena, &p->question->where, test);
    return true;
}

bool rl_parse_having(const rl_question_parser *p, const char *text) {
    rl_test *test = RL_NEW(p->arena, rl_test);
    sides parts;
    test->text = text;
    test->value = split(&parts, test, p) ? rl_parse_column(p, parts.left, "--having") : NULL;
    if (!test->value || !read_right(test, p, test->value, test->value->unit, parts.right))
        return false;
    RL_PUSH(p->arena, &p->question->having, test);
    return true;
}
