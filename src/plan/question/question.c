/* Sorting a question's words into values and options, and reading the options. */
#include "plan/question/parser.h"

#include "plan/step.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_WORDS = 1000 };
enum {
    BY,
    WHERE,
    HAVING,
    FROM,
    TO,
    EVERY,
    TIMEZONE,
    MAX_GAP,
    USING,
    UNMATCHED,
    SORT,
    LIMIT,
    SQL,
    OPTION_COUNT
};

const rl_question_option rl_question_options[OPTION_COUNT + 1] = {
    [BY] = {"--by", "DIM,...", "one row for each combination of these"},
    [WHERE] = {"--where", "TEST",
               "keep rows before summarising: rack=17, 'power>0.5kW', 'user~a*'"},
    [HAVING] = {"--having", "TEST", "keep rows of the answer"},
    [FROM] = {"--from", "TIME", "from this time on: 2024-03-01, now, -24h"},
    [TO] = {"--to", "TIME", "up to this time, which is left out"},
    [EVERY] = {"--every", "PERIOD", "buckets for --by time: 5m, 1h, day, week, month, year"},
    [TIMEZONE] = {"--timezone", "ZONE", "for --from, --to, calendar buckets and the table (UTC)"},
    [MAX_GAP] = {"--max-gap", "DURATION", "samples this far apart are a gap (2.5 intervals)"},
    [USING] = {"--using", "DATASET,...", "use only these datasets"},
    [UNMATCHED] = {"--unmatched", NULL, "keep what reaches no member of a --by dimension"},
    [SORT] = {"--sort", "[-]NAME,...", "sort by these columns; '-' for descending"},
    [LIMIT] = {"--limit", "N", "keep the first N rows"},
    [SQL] = {"--sql", "SELECT", "run this over the answer, a table named 'answer'"},
};

typedef struct sorted_words {
    rl_strings values, options[OPTION_COUNT];
} sorted_words;

bool rl_misuse(const rl_question_parser *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    rl_error_set(p->err, RL_ERR_USAGE, NULL, "%s", rl_vformat(p->arena, format, args));
    va_end(args);
    return false;
}

rl_strings rl_split_commas(rl_arena *arena, const char *text) {
    rl_strings items = {0};
    while (*text) {
        rl_slice item = {text, strcspn(text, ",")};
        text += item.length + (text[item.length] == ',');
        if (rl_slice_trim(item).length)
            RL_PUSH(arena, &items, rl_copy(arena, rl_slice_trim(item)));
    }
    return items;
}

static bool check_words(const rl_question_parser *p, rl_strings words) {
    if (words.count > MOST_WORDS)
        return rl_misuse(p, "a question has at most %d words", MOST_WORDS);
    for (size_t i = 0; i < words.count; i++) {
        json_t *checked = json_string(words.items[i]);
        if (!checked)
            return rl_misuse(p, "word %zu of the question is not UTF-8", i + 1);
        json_decref(checked);
    }
    return true;
}

static int find_option(const rl_question_parser *p, const char *flag) {
    rl_strings flags = {0};
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (rl_equal(rl_question_options[i].flag, flag))
            return i;
        RL_PUSH(p->arena, &flags, rl_question_options[i].flag);
    }
    rl_misuse(p, "unknown option '%s'", flag);
    rl_hint_nearest(p->err, flag, flags);
    return -1;
}

static bool sort_words(sorted_words *out, const rl_question_parser *p, rl_strings words) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (*word != '-') {
            RL_PUSH(p->arena, &out->values, word);
            continue;
        }
        size_t length = strcspn(word, "=");
        int option = find_option(p, rl_copy(p->arena, (rl_slice){word, length}));
        if (option < 0)
            return false;
        const rl_question_option *known = &rl_question_options[option];
        const char *argument = word[length] ? word + length + 1 : NULL;
        if (known->argument && !argument && i + 1 < words.count)
            argument = words.items[++i];
        if (!known->argument != !argument || (argument && !*argument))
            return rl_misuse(p, "%s takes %s", known->flag,
                             known->argument ? known->argument : "no argument");
        bool repeats = option <= HAVING || option == USING || option == SORT || option == UNMATCHED;
        if (out->options[option].count && !repeats)
            return rl_misuse(p, "%s is given twice", known->flag);
        RL_PUSH(p->arena, &out->options[option], argument);
    }
    return true;
}

static const char *single(const sorted_words *words, int option) {
    return words->options[option].count ? words->options[option].items[0] : NULL;
}

static rl_strings listed(const rl_question_parser *p, const sorted_words *words, int option) {
    return rl_split_commas(p->arena, rl_join(p->arena, words->options[option], ","));
}

/* SQL does not tell names apart by case. */
static bool is_name_taken(const rl_question *question, const char *name) {
    RL_EACH (column, question->columns)
        if (strcasecmp((*column)->name, name) == 0)
            return true;
    return false;
}

static bool add_column(const rl_question_parser *p, rl_value *value) {
    rl_question *question = p->question;
    const rl_dimension *dimension = value->quantity.dimension;
    value->name = value->alias                                ? value->alias
                  : is_name_taken(question, value->unit_less) ? value->text
                                                              : value->unit_less;
    if (is_name_taken(question, value->name)) {
        rl_misuse(p, "the answer would have two columns named '%s'", value->name);
        rl_error_hint(p->err, "drop one, or give it an alias, as in other=%s", value->text);
        return false;
    }
    RL_PUSH(p->arena, &question->columns, value);
    if (value->summary)
        return true;
    RL_EACH (key, question->by)
        if (*key == dimension)
            return true;
    RL_PUSH(p->arena, &question->by, dimension);
    question->by_time = question->by_time || dimension->kind == RL_KIND_TIME;
    return true;
}

static bool read_by(const rl_question_parser *p, rl_strings names) {
    RL_EACH (name, names) {
        rl_value *value = rl_parse_value(p, *name);
        if (value && (value->summary || value->quantity.dataset)) {
            rl_misuse(p, "--by takes places, labels and time by their bare names, not '%s'", *name);
            rl_error_hint(p->err, value->summary ? "ask for it as a value"
                                                 : "--using chooses among datasets");
            return false;
        }
        if (!value || !add_column(p, value))
            return false;
    }
    return true;
}

static bool read_values(const rl_question_parser *p, rl_strings texts) {
    rl_question *question = p->question;
    if (!texts.count) {
        rl_misuse(p, "the question names no value");
        rl_error_hint(p->err,
                      "ask for one, as in 'power --by rack'; 'racklens list' shows them all");
        return false;
    }
    bool summarises = false;
    RL_EACH (text, texts) {
        rl_value *value = rl_parse_value(p, *text);
        if (!value || !add_column(p, value))
            return false;
        summarises = summarises || value->summary;
        if (!question->listed || question->listed->type == RL_ANSWER_TIME)
            question->listed = value;
    }
    if (summarises)
        question->listed = NULL;
    return true;
}

static bool check_duration(const rl_question_parser *p, const char *text, const char *flag,
                           const char *examples) {
    int64_t duration_us = 0;
    if (!text || (rl_duration_parse(&duration_us, text) && duration_us > 0))
        return true;
    return rl_misuse(p, "%s takes a duration such as %s, not '%s'", flag, examples, text);
}

static bool read_times(const rl_question_parser *p, const sorted_words *words) {
    rl_question *question = p->question;
    question->timezone = single(words, TIMEZONE);
    question->every = single(words, EVERY);
    question->max_gap = single(words, MAX_GAP);
    if (question->every && !question->by_time) {
        rl_misuse(p, "--every makes buckets of time, and time is not in --by");
        rl_error_hint(p->err, "add --by time");
        return false;
    }
    rl_period period;
    bool is_period = question->every && rl_period_parse(&period, question->every);
    return (!question->timezone ||
            rl_zone_load(&question->zone, p->arena, question->timezone, p->err) == RL_OK) &&
           (!single(words, FROM) || rl_parse_time(&question->from_us, p, single(words, FROM))) &&
           (!single(words, TO) || rl_parse_time(&question->to_us, p, single(words, TO))) &&
           (is_period ||
            check_duration(p, question->every, "--every", "5m, or day, week, month or year")) &&
           check_duration(p, question->max_gap, "--max-gap", "30s or 5m");
}

static bool read_tests(const rl_question_parser *p, const sorted_words *words,
                       const rl_principal *principal) {
    RL_EACH (text, words->options[WHERE])
        if (!rl_parse_where(p, *text))
            return false;
    for (size_t i = 0; principal && i < principal->tests.count; i++)
        if (!rl_parse_where(p, principal->tests.items[i]))
            return false;
    RL_EACH (text, words->options[HAVING])
        if (!rl_parse_having(p, *text))
            return false;
    return p->question->from_us < p->question->to_us || rl_misuse(p, "--from is not before --to");
}

static bool read_using(const rl_question_parser *p, rl_strings names) {
    RL_EACH (name, names) {
        size_t before = p->question->using.count;
        RL_EACH (dataset, p->catalog->datasets)
            if (rl_equal((*dataset)->name, *name) ||
                ((*dataset)->parent && rl_equal((*dataset)->parent->name, *name)))
                RL_PUSH(p->arena, &p->question->using, *dataset);
        if (p->question->using.count == before && !rl_parse_dataset(p, *name))
            return false;
    }
    return true;
}

static bool read_order(const rl_question_parser *p, rl_strings sort, const char *limit) {
    rl_question *question = p->question;
    RL_EACH (order, sort) {
        const rl_value *column =
            rl_parse_column(p, *order + (**order == '-' || **order == '+'), "--sort");
        if (!column)
            return false;
        RL_PUSH(p->arena, &question->sort,
                rl_format(p->arena, "%c%s", **order == '-' ? '-' : '+', column->name));
    }
    RL_EACH (column, question->columns)
        if (!(*column)->summary)
            rl_strings_add(p->arena, &question->sort, rl_format(p->arena, "+%s", (*column)->name));

    char *end = NULL;
    errno = 0;
    question->limit = limit ? strtoll(limit, &end, 10) : -1;
    return !limit || (!errno && !*end && question->limit >= 0) ||
           rl_misuse(p, "--limit takes a number of rows, not '%s'", limit);
}

rl_status rl_question_parse(rl_question *out, rl_arena *arena, const rl_catalog *catalog,
                            rl_strings words, const rl_principal *principal, rl_error *err) {
    *out = (rl_question){
        .words = words, .now_us = rl_time_now(), .from_us = -RL_FOREVER, .to_us = RL_FOREVER};
    const rl_question_parser p = {arena, catalog, out, err};
    sorted_words sorted = {0};
    if (check_words(&p, words) && sort_words(&sorted, &p, words) &&
        read_by(&p, listed(&p, &sorted, BY)) && read_values(&p, sorted.values) &&
        read_times(&p, &sorted) && read_tests(&p, &sorted, principal) &&
        read_using(&p, listed(&p, &sorted, USING)) &&
        read_order(&p, listed(&p, &sorted, SORT), single(&sorted, LIMIT))) {
        out->unmatched = sorted.options[UNMATCHED].count > 0;
        out->sql = single(&sorted, SQL);
        return RL_OK;
    }
    if (err)
        err->status = RL_ERR_USAGE;
    return RL_ERR_USAGE;
}

bool rl_question_has_range(const rl_question *question) {
    return question->from_us != -RL_FOREVER || question->to_us != RL_FOREVER;
}
