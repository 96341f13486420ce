/* A column's or a file's name as words of the vocabulary, and the term that they spell. */
#ifndef RL_ADD_GUESS_NAME_H
#define RL_ADD_GUESS_NAME_H

#include "add/guess/vocabulary.h"
#include "meaning/dictionary.h"

typedef struct rl_name_word {
    const char *text; /* the vocabulary's first spelling, else as written in lower case */
    const char *written;
    rl_word_role role;
    bool is_known, is_number;
} rl_name_word;

typedef RL_ARRAY(rl_name_word) rl_name_words;

typedef struct rl_name {
    rl_name_words words; /* without its units */
    rl_unit_name unit;   /* zero if it has none; `spellings` is as the name has it */
} rl_name;

/* `CPU1Temp (°C)` is cpu, 1 and temp, in degC. `powerusage_watts` is power and used, in W. */
rl_name rl_name_parse(rl_arena *arena, const rl_dictionary *dictionary, const char *text);
/* Whether `list`, with spaces between its words, has `word` in any case. */
bool rl_list_has_word(const char *list, const char *word);

typedef enum rl_likeness {
    RL_NO_NODE,     /* cpu1, fan12, part-0003, 7 */
    RL_MAY_BE_NODE, /* alpha */
    RL_LIKE_NODE,   /* n1, gpu01, cpu-1-7, 10.1.2.3 */
} rl_likeness;

rl_likeness rl_likeness_to_node(rl_arena *arena, const rl_dictionary *dictionary, const char *text);

typedef struct rl_match {
    const rl_name_term *term; /* NULL if none fits */
    size_t others;            /* words of the name that the term does not explain */
} rl_match;

typedef bool rl_name_term_test(const rl_name_term *term, const void *context);

/* The term that explains most of `name`, among those that `suits` passes. `hints`, such as the
 * words of the file's name, may supply words that a term needs and the name lacks. */
rl_match rl_name_match(const rl_name *name, rl_name_words hints, rl_name_term_test *suits,
                       const void *context);

#endif
