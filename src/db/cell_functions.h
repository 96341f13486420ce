/* The SQL functions that read cells. Each gives NULL for NULL, and fails the statement on a cell
 * that it cannot read. "Missing" is rl_is_missing; `unit` is an rl_epoch_unit, and `zone` a zone's
 * name or NULL for UTC.
 *
 *   rl_cell_name(text) -> VARCHAR              without blanks around; NULL if that leaves nothing
 *   rl_cell_label(text) -> VARCHAR             the same; NULL if missing
 *   rl_cell_list(text) -> VARCHAR              a label that rl_list_check accepts
 *   rl_cell_number(text or DOUBLE) -> DOUBLE   finite; NULL if missing or NaN
 *   rl_cell_residue(text) -> DOUBLE            see rl_number_residue
 *   rl_cell_time(text, unit, zone) -> BIGINT   see rl_time_parse; NULL if missing
 *   rl_cell_epoch(BIGINT or DOUBLE, unit) -> BIGINT     NULL if NaN
 *   rl_cell_local(microseconds or TIMESTAMP, zone) -> BIGINT    the time of a wall-clock reading
 *   rl_cell_local(TIMESTAMPTZ) -> BIGINT
 *   rl_cell_nonzero(BIGINT) -> BIGINT          NULL if 0; nullif would read its cell twice
 *   rl_cell_edge(text, 0 or 1) -> VARCHAR      see rl_span_split; NULL if missing */
#ifndef RL_DB_CELL_FUNCTIONS_H
#define RL_DB_CELL_FUNCTIONS_H

#include "db/db.h"

bool rl_db_register_cell_functions(rl_db *db);

#endif
