/* Whether compressed files are whole. DuckDB never compares gzip's checksum, and takes the end of
 * a cut zstd file (and, in 1.5, a cut gzip file) for the end of the rows. */
#ifndef RL_SOURCE_INTEGRITY_H
#define RL_SOURCE_INTEGRITY_H

#include "db/db.h"

/* Unpacks the files, several at a time. Fails with the file and line of the fault in the earliest
 * that has one. `db` is asked only whether it was cancelled. */
RL_MUST_CHECK rl_status rl_integrity_check(const rl_db *db, rl_strings paths, rl_error *err);

#endif
