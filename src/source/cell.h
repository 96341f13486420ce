/* Reading one cell of text as the functions of db/cell_functions.h do, or saying why it cannot be.
 */
#ifndef RL_SOURCE_CELL_H
#define RL_SOURCE_CELL_H

#include "source/file_format.h"

/* Fails with RL_ERR_INPUT, the column's name, the text and the cause, but no location. */
RL_MUST_CHECK rl_status rl_cell_check(const rl_dataset_reader *reader,
                                      const rl_source_column *column, rl_slice cell, rl_error *err);

/* Fails likewise. Text in `out` is borrowed from the cell. */
RL_MUST_CHECK rl_status rl_cell_read(rl_cell *out, const rl_dataset_reader *reader,
                                     const rl_source_column *column, rl_slice cell, rl_error *err);

#endif
