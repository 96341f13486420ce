/* How the lines of sacct's text are laid out. */
#ifndef RL_FORMAT_SACCT_LAYOUT_H
#define RL_FORMAT_SACCT_LAYOUT_H

#include "format/readers/sacct/columns.h"
#include "format/settings.h"

enum { RL_SACCT_MAX_COLUMNS = 500 };

typedef struct rl_sacct_layout {
    RL_ARRAY(rl_sacct_column) columns; /* named as in the header or the settings */
    size_t id;                         /* the column that tells jobs from steps */
    size_t first_free;                 /* the first of RL_SHAPE_FREE, else the count */
    rl_slice delimiter;                /* empty for fixed width */
    size_t width;                      /* of a fixed-width line, less its last blank */
    bool is_closed;                    /* a delimiter, or a blank, follows the last cell too */
    bool may_quote;                    /* a spreadsheet may have saved it */
    size_t title_count;                /* of the lines above the header that are not blank */
    rl_slice header, dashes;           /* those lines, or empty */
} rl_sacct_layout;

/* Works it out from `head`, the start of a file, or if that has no header from the `fields`
 * setting. Keeps nothing of `head`. Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_sacct_layout_find(rl_sacct_layout *out, rl_arena *arena, rl_slice head,
                                             rl_settings settings, rl_error *err);

/* Whether a line starts as sacct's warnings and errors do. */
bool rl_sacct_is_message(rl_slice line);

/* As rl_slice_cut, for a delimiter of any length but 0. */
rl_slice rl_sacct_cut(rl_slice *rest, rl_slice delimiter);
/* One more than the delimiters in `text`. */
size_t rl_sacct_count_pieces(rl_slice text, rl_slice delimiter);

#endif
