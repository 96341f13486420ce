/* The lines with which a script says when it ran the tool whose output follows. */
#ifndef RL_FORMAT_STAMP_H
#define RL_FORMAT_STAMP_H

#include "format/listing.h"

/* Zero is no time. */
typedef struct rl_stamp {
    char text[64]; /* for a time cell */
    bool has_label;
} rl_stamp;

/* Takes a line that holds only a time: ISO 8601, epoch seconds or less, or what `date` prints in
 * the C locale. '#', then "Timestamp:", "Time:", "Date:" or "started on" may precede it. After such
 * a label anything is taken, so that a bad time is reported and never merges two snapshots.
 * Otherwise `out` is left alone. */
bool rl_stamp_parse(rl_stamp *out, rl_slice line);

/* Whether the dataset's `filename` has a time. */
bool rl_stamp_is_in_name(const rl_input *input);

/* Gives the row the field `time`, if there is a time. */
void rl_stamp_put(rl_draft *draft, const rl_stamp *stamp);

#endif
