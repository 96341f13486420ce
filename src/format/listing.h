/* What a tool prints for people, in which a row is spread over many lines. One parser serves both
 * the survey and the reading, so the two cannot disagree:
 *
 *     rl_listing listing = rl_listing_of(findings, sink, input, err);
 *     rl_draft row = {.listing = &listing, .table = ""};
 *     while (rl_listing_next(&listing))
 *         ... rl_draft_set(&row, ...); ... rl_draft_emit(&row, line); ...
 *     return rl_listing_finish(&listing);
 *
 * The first failure stays in the listing and makes the later calls do nothing. */
#ifndef RL_FORMAT_LISTING_H
#define RL_FORMAT_LISTING_H

#include "base/utf8.h"
#include "format/lines.h"
#include "format/reader.h"

enum { RL_LISTING_MAX_NAME = 256 };

typedef struct rl_listing {
    rl_file_facts *findings; /* in a survey, else NULL */
    rl_sink *sink;           /* in a reading, else NULL */
    const rl_input *input;
    rl_lines lines;
    bool is_handwritten;   /* its last line needs no line end */
    uint64_t survey_bytes; /* a survey that has found a row reads no further */

    rl_status status;
    rl_error *err;
    bool has_row, has_fault;
} rl_listing;

/* One of `findings` and `sink` is NULL. */
rl_listing rl_listing_of(rl_file_facts *findings, rl_sink *sink, const rl_input *input,
                         rl_error *err);
/* Moves `lines` on. A cut-off last line is skipped with a note. */
bool rl_listing_next(rl_listing *listing);
/* The latest line is bad. A survey goes on, and fails only if it finds no row. `hint` may be NULL.
 */
RL_PRINTF(3, 4)
void rl_listing_fault(rl_listing *listing, const char *hint, const char *format, ...);
/* The file cannot be read past the latest line, even by skipping it. */
RL_PRINTF(3, 4)
void rl_listing_refuse(rl_listing *listing, const char *hint, const char *format, ...);
/* See rl_sink_note. */
void rl_listing_note(rl_listing *listing, int64_t line, const char *what);
RL_MUST_CHECK rl_status rl_listing_finish(const rl_listing *listing);

/* A line or name as a message shows it. */
#define RL_SHOWN(slice) rl_excerpt((char[RL_EXCERPT_SIZE]){0}, slice)

/* The row of one table that is being put together. Set `listing` and `table`, and zero the rest. */
typedef struct rl_draft {
    rl_listing *listing;
    const char *table;

    rl_index fields;
    RL_ARRAY(struct rl_draft_cell) cells; /* one for each field */
    RL_ARRAY(size_t) filled;              /* its first `filled_count` are this row's */
    size_t filled_count;
} rl_draft;

/* Declares the field, with a `meaning` that may be NULL, and copies the cell. */
void rl_draft_set(rl_draft *draft, rl_slice field, const char *meaning, rl_slice cell);
static inline void rl_draft_put(rl_draft *draft, const char *field, const char *meaning,
                                rl_slice cell) {
    rl_draft_set(draft, rl_slice_of(field), meaning, cell);
}
/* Sets a field with no meaning: `name`, or "NAME #2" and so on if this row has that. Gives the
 * name that it took, which lasts as long as the draft. */
rl_slice rl_draft_add(rl_draft *draft, rl_slice name, rl_slice cell);
bool rl_draft_has(const rl_draft *draft, const char *field);
/* Each starts the next row. */
void rl_draft_emit(rl_draft *draft, int64_t line);
void rl_draft_clear(rl_draft *draft);

/* For `recognises`: takes the next whole line that is not blank off `head`, and trims it. */
bool rl_head_next(rl_slice *line, rl_slice *head);

#endif
