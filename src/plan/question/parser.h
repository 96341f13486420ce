/* The parts of a question's parser. Every function that gives false or NULL has set the error. */
#ifndef RL_PLAN_QUESTION_PARSER_H
#define RL_PLAN_QUESTION_PARSER_H

#include "plan/question/question.h"

typedef struct rl_question_parser {
    rl_arena *arena;
    const rl_catalog *catalog;
    rl_question *question;
    rl_error *err;
} rl_question_parser;

/* Always gives false. */
RL_PRINTF(2, 3) bool rl_misuse(const rl_question_parser *p, const char *format, ...);
/* The items of a comma list, trimmed. */
rl_strings rl_split_commas(rl_arena *arena, const char *text);

const rl_dataset *rl_parse_dataset(const rl_question_parser *p, const char *name);
bool rl_parse_quantity(rl_quantity *out, const rl_question_parser *p, const char *text);
rl_value *rl_parse_value(const rl_question_parser *p, const char *text);
/* Reads `units` as units of `value`, and gives how to write them. */
const char *rl_parse_units(rl_unit *out, const rl_question_parser *p, const rl_value *value,
                           const char *units);
/* The column that `name` stands for in --having or --sort. */
const rl_value *rl_parse_column(const rl_question_parser *p, const char *name, const char *flag);

bool rl_parse_time(int64_t *out, const rl_question_parser *p, const char *text);
/* Each adds to the question, whose columns are complete. */
bool rl_parse_where(const rl_question_parser *p, const char *text);
bool rl_parse_having(const rl_question_parser *p, const char *text);

#endif
