#include "add/guess/name.h"

#include "base/ascii.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_COMPOUND = 40, SHORTEST_PART = 3 };

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_alphabetic(char c) {
    return rl_is_letter(c) || (c & 0x80) || c == '%';
}

static bool is_spelled(rl_slice word, rl_slice spelling) {
    if (word.length != spelling.length)
        return false;
    bool has_capital = false;
    for (size_t i = 0; i < spelling.length; i++)
        has_capital |= is_upper(spelling.data[i]);
    return (has_capital ? strncmp : strncasecmp)(word.data, spelling.data, word.length) == 0;
}

static bool is_listed(const char *list, rl_slice word) {
    for (rl_slice rest = rl_slice_of(list); rest.data;)
        if (is_spelled(word, rl_slice_cut(&rest, ' ')))
            return true;
    return false;
}

bool rl_list_has_word(const char *list, const char *word) {
    return is_listed(list, rl_slice_of(word));
}

static const rl_synonyms *find_word(rl_slice text) {
    for (const rl_synonyms *word = rl_words; word->spellings; word++)
        if (is_listed(word->spellings, text))
            return word;
    return NULL;
}

static bool take_unit(rl_name *name, rl_arena *arena, rl_slice text) {
    for (const rl_unit_name *unit = rl_unit_names; unit->spellings && !name->unit.units; unit++)
        if (is_listed(unit->spellings, text)) {
            name->unit = *unit;
            name->unit.spellings = rl_copy(arena, text);
            return true;
        }
    return false;
}

static void add_word(rl_name *name, rl_arena *arena, rl_slice text, const rl_synonyms *known) {
    rl_slice spellings = known ? rl_slice_of(known->spellings) : text;
    char *first = rl_copy(arena, rl_slice_cut(&spellings, ' '));
    for (char *c = first; *c; c++)
        *c = (char)(is_upper(*c) ? *c | 0x20 : *c);
    RL_PUSH(arena, &name->words,
            {first, rl_copy(arena, text), known ? known->role : RL_WORD_SUBJECT, known != NULL,
             rl_is_digit(text.data[0])});
}

/* Words run together, as in `nodelist`. Short words are inside too many others to be looked for,
 * except for the `id` of `jobid`. */
static bool add_compound(rl_name *name, rl_arena *arena, rl_slice text) {
    size_t count = name->words.count;
    for (size_t length = text.length; length >= SHORTEST_PART; length--) {
        rl_slice rest = {text.data + length, text.length - length};
        const rl_synonyms *word = find_word((rl_slice){text.data, length});
        if (!word)
            continue;
        add_word(name, arena, (rl_slice){text.data, length}, word);
        if (rl_is_word(rest, "id"))
            add_word(name, arena, rest, find_word(rest));
        if (!rest.length || rl_is_word(rest, "id") || add_compound(name, arena, rest))
            return true;
        name->words.count = count;
    }
    return false;
}

/* Whether a word starts at `at`: CPU|Power, cpu|Temp, cpu|1|temp. */
static bool starts_word(rl_slice chunk, size_t at) {
    const char *c = chunk.data + at;
    bool starts_capitalised = at + 1 < chunk.length && c[1] >= 'a' && c[1] <= 'z';
    return rl_is_digit(c[-1]) != rl_is_digit(*c) ||
           (is_upper(*c) && (!is_upper(c[-1]) || starts_capitalised));
}

/* A chunk is letters and digits. A unit of one letter counts only at the end of the name or of a
 * bracket, and not after a number, where it is more likely the A of fan 1A. */
static void add_chunk(rl_name *name, rl_arena *arena, rl_slice chunk, bool is_last) {
    for (size_t start = 0, end = 0; start < chunk.length; start = end) {
        rl_slice rest = {chunk.data + start, chunk.length - start};
        bool may_be_unit = rest.length > 1 || rest.data[0] == '%' ||
                           (is_last && !(start && rl_is_digit(rest.data[-1])));
        if (may_be_unit && take_unit(name, arena, rest))
            return;
        for (end = start + 1; end < chunk.length && !starts_word(chunk, end);)
            end++;
        if (find_word(rest))
            end = chunk.length;
        rl_slice text = {rest.data, end - start};
        const rl_synonyms *word = find_word(text);
        if (word || text.length > LONGEST_COMPOUND || !add_compound(name, arena, text))
            add_word(name, arena, text, word);
    }
}

/* Takes `(W)` or `[km/h]` off the end of `text`, if it is a unit. */
static void take_bracket(rl_name *name, rl_arena *arena, const rl_dictionary *dictionary,
                         rl_slice *text) {
    rl_slice inside = *text;
    bool is_round = rl_slice_strip_end(&inside, ")");
    if (!is_round && !rl_slice_strip_end(&inside, "]"))
        return;
    const char *open = memrchr(inside.data, is_round ? '(' : '[', inside.length);
    if (!open)
        return;
    size_t before = (size_t)(open - text->data);
    inside = rl_slice_trim((rl_slice){open + 1, inside.length - before - 1});
    /* As ipmitool writes them. */
    if (!rl_slice_strip_start(&inside, "degrees "))
        rl_slice_strip_start(&inside, "deg ");
    rl_unit unit;
    const char *units = rl_copy(arena, inside);
    if (!inside.length || rl_is_digit(units[0]))
        return;
    if (!take_unit(name, arena, inside) && (!find_word(inside) || rl_equal(units, "min")) &&
        rl_unit_parse(&unit, dictionary->units, units, &(rl_error){0}) == RL_OK)
        name->unit = (rl_unit_name){.spellings = units, .units = units};
    if (name->unit.units)
        text->length = before;
}

static bool is_quantity(const char *word) {
    for (const rl_unit_name *unit = rl_unit_names; unit->spellings; unit++)
        if (rl_equal(unit->implies, word))
            return true;
    return false;
}

/* The c of temp_c is a unit, that of inlet_c may be, and those of power_c and phase_c are not. */
static void check_letter(rl_name *name, rl_arena *arena) {
    bool is_confirmed = !name->unit.implies;
    bool is_refuted = false;
    RL_EACH (word, name->words) {
        is_confirmed |= rl_equal(word->text, name->unit.implies);
        is_refuted |= word->role == RL_WORD_SUBJECT && !word->is_number &&
                      (!word->is_known || is_quantity(word->text));
    }
    if (is_confirmed)
        return;
    name->unit.doubt = "which is only a letter";
    if (is_refuted) {
        add_word(name, arena, rl_slice_of(name->unit.spellings), NULL);
        name->unit = (rl_unit_name){0};
    }
}

rl_name rl_name_parse(rl_arena *arena, const rl_dictionary *dictionary, const char *text) {
    rl_name name = {0};
    rl_slice all = rl_slice_trim(rl_slice_of(text));
    take_bracket(&name, arena, dictionary, &all);
    for (size_t start = 0, end = 0; start < all.length; start = end + 1) {
        for (end = start; end < all.length; end++)
            if (!is_alphabetic(all.data[end]) && !rl_is_digit(all.data[end]))
                break;
        add_chunk(&name, arena, (rl_slice){all.data + start, end - start},
                  end == all.length || strchr(")]", all.data[end]));
    }
    const char *unit = name.unit.spellings;
    if (unit && rl_is_letter(unit[0]) && !unit[1] && !strpbrk(text, ")]"))
        check_letter(&name, arena);
    return name;
}

static bool has_word(rl_name_words words, rl_slice text) {
    RL_EACH (word, words)
        if (rl_slice_is(text, word->text))
            return true;
    return false;
}

/* How well a term fits, or 0. What the name says counts most, then what its units imply. */
static int score(size_t *others, const rl_name_term *term, const rl_name *name,
                 rl_name_words hints) {
    enum { HINTED = 1, IMPLIED = 8, SAID = 16, SAID_OF_SUBJECT = 24, LEFT_OVER = 4 };
    int points = 0;
    bool is_generic = true;
    *others = 0;
    RL_EACH (word, name->words) {
        bool is_subject = word->role == RL_WORD_SUBJECT && !word->is_number &&
                          !(term->scales && rl_equal(word->text, "node"));
        is_generic &= !is_subject;
        if (rl_list_has_word(term->words, word->text))
            continue;
        if (word->role == RL_WORD_VETO || (word->is_number && !term->scales && !term->tolerance) ||
            (is_subject && term->tolerance < (word->is_known ? RL_ANY_OTHERS : RL_UNKNOWN_OTHERS)))
            return 0;
        *others += is_subject;
    }
    for (rl_slice rest = rl_slice_of(term->words); rest.data;) {
        rl_slice word = rl_slice_cut(&rest, ' ');
        if (has_word(name->words, word))
            points += find_word(word) && find_word(word)->role == RL_WORD_SUBJECT ? SAID_OF_SUBJECT
                                                                                  : SAID;
        else if (name->unit.implies && rl_slice_is(word, name->unit.implies))
            points += IMPLIED;
        else if (has_word(hints, word))
            points += HINTED;
        else
            return 0;
    }
    return points >= IMPLIED || is_generic ? points * LEFT_OVER - (*others > 0) : 0;
}

rl_match rl_name_match(const rl_name *name, rl_name_words hints, rl_name_term_test *suits,
                       const void *context) {
    rl_match best = {0};
    int most = 0;
    for (const rl_name_term *term = rl_name_terms; term->words; term++) {
        size_t others = 0;
        int points = score(&others, term, name, hints);
        if (points > most && suits(term, context)) {
            best = (rl_match){term, others};
            most = points;
        }
    }
    return best;
}

rl_likeness rl_likeness_to_node(rl_arena *arena, const rl_dictionary *dictionary,
                                const char *text) {
    rl_name name = rl_name_parse(arena, dictionary, text);
    size_t digits = 0;
    bool may_be_part = false;
    RL_EACH (word, name.words) {
        bool is_hardware = rl_list_has_word(rl_host_words, word->text);
        if (!is_hardware && ((word->is_known && word->role == RL_WORD_SUBJECT) ||
                             rl_list_has_word(rl_file_words, word->written)))
            return RL_NO_NODE;
        digits += word->is_number ? strlen(word->text) : 0;
        may_be_part |= is_hardware && !rl_list_has_word("node user", word->text);
    }
    if (!digits)
        return RL_MAY_BE_NODE;
    return name.words.count == 1 || (may_be_part && digits == 1) ? RL_NO_NODE : RL_LIKE_NODE;
}
