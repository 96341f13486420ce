/* The SQL functions that read cells. Each gives NULL for NULL and fails the statement on a cell
 * that it cannot read. */
#ifndef RL_DB_CELL_FUNCTIONS_H
#define RL_DB_CELL_FUNCTIONS_H

#include "db/db.h"

bool rl_db_register_cell_functions(rl_db *db);

#endif
