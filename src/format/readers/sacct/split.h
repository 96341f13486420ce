/* Splits sacct's text for one job or step into cells. sacct neither quotes nor escapes, so a name
 * may hold the delimiter, and only the shapes of the other cells tell where it ends. */
#ifndef RL_FORMAT_SACCT_SPLIT_H
#define RL_FORMAT_SACCT_SPLIT_H

#include "format/readers/sacct/layout.h"
#include "format/readers/sacct/run.h"

/* Delimiters inside the cells of one record. */
enum { RL_SACCT_MAX_SURPLUS = 2000 };

typedef struct rl_sacct_splitter rl_sacct_splitter;

/* `layout` is borrowed. */
rl_sacct_splitter *rl_sacct_splitter_create(rl_arena *arena, const rl_sacct_layout *layout);

/* Fills in a cell for each column, leaving doubled any quotes inside quotes. The cells' shapes are
 * checked if `is_suspect`, or if the text is in any way out of the ordinary. Fails with
 * RL_ERR_INPUT and no location; `err` may be NULL. */
RL_MUST_CHECK rl_status rl_sacct_split(rl_sacct_cell *out, rl_sacct_splitter *splitter,
                                       rl_slice text, bool is_suspect, rl_error *err);

/* Whether `text` ends inside a cell that a spreadsheet has quoted. */
bool rl_sacct_ends_in_quotes(const rl_sacct_layout *layout, rl_slice text);

#endif
