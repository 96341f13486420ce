/* Numbers and dates as people and spreadsheets write them, and the same as base/number.h and
 * base/time.h read them. Cells come without blanks around. */
#ifndef RL_FORMAT_SPELLING_H
#define RL_FORMAT_SPELLING_H

#include "base/time.h"

/* What the settings `decimal` and `dates` choose. */
typedef enum rl_convention {
    RL_UNSETTLED,
    RL_DECIMAL_POINT,
    RL_DECIMAL_COMMA,
    RL_DAY_FIRST,
    RL_MONTH_FIRST,
} rl_convention;

typedef struct rl_spelling {
    bool is_valid;         /* under some convention */
    bool is_plain;         /* a number that needs no respelling, if the decimal mark is a point */
    bool is_ambiguous;     /* its value depends on the convention: 1.250, 03/04/2024 */
    rl_convention implies; /* the only one under which it is valid: 1.250,5, 13/04/2024 */
    bool needs_zone;       /* it names its zone by an abbreviation that several share: CST */
} rl_spelling;

/* Thousands may be set off by the other mark, by spaces of any width or by apostrophes. */
rl_spelling rl_number_spelling(rl_slice cell);
/* For a cell that is valid under `decimal`. False if it is too long. */
bool rl_number_respell(char out[RL_TIME_TEXT_SIZE], rl_slice cell, rl_convention decimal);

/* A date with an optional time of day; docs/sources.md lists the forms. */
rl_spelling rl_date_spelling(rl_slice cell);
/* Writes ISO 8601. `zone`, which may be NULL, says what an abbreviation means. False if the cell is
 * no date under `order`, or the zone does not use its abbreviation. */
bool rl_date_respell(char out[RL_TIME_TEXT_SIZE], rl_slice cell, rl_convention order,
                     const rl_zone *zone);

/* Whether a number may be a spreadsheet's count of days, in the years 2000 to 2049. */
bool rl_is_serial_date(double days);
/* Writes such a count as a local time, to the second. False before March 1900 or after 9999. */
bool rl_serial_date_respell(char out[RL_TIME_TEXT_SIZE], double days);

#endif
