/* Samples from Parquet's pages straight into a stock. By way of DuckDB each row's names would be
 * copied out of their dictionaries, checked and hashed; here that is done once for each series in a
 * row group. */
#ifndef RL_SOURCE_PARQUET_SAMPLES_H
#define RL_SOURCE_PARQUET_SAMPLES_H

#include "kernel/flow.h"
#include "source/source.h"

/* For a source of one RL_READ_TIME column, with numbers and texts. Gives what rl_db_hold would of
 * its `select`, with `offset_us` added to the times; or NULL if that must be used instead, because
 * the files are unusual or at fault, or the kernels have failed. Totals are not for residues. */
const rl_flow *rl_source_hold(const rl_source *source, rl_db *db, int64_t offset_us,
                              bool only_totals);

#endif
