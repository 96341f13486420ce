/* The names of the columns of an LDMS store_csv file, and what they mean. */
#ifndef RL_FORMAT_LDMS_HEADER_H
#define RL_FORMAT_LDMS_HEADER_H

#include "format/lines.h"
#include "format/reader.h"

/* The sampler's own record of the job on a node, which is 0 when there is none. */
#define RL_LDMS_JOB "job_id"

bool rl_ldms_is_header(rl_slice line);
/* A store's notes on its columns' types, which a glob may match among the data. */
bool rl_ldms_is_sidecar(const char *path);
/* Takes the next cell, without its quotes, as rl_slice_cut does. */
rl_slice rl_ldms_cut(rl_slice *rest);
RL_MUST_CHECK rl_status rl_ldms_names(rl_strings *out, rl_arena *arena, rl_slice header,
                                      rl_error *err);
/* The header beside a file: NAME.HEADER or, for NAME.STAMP, first NAME.HEADER.STAMP. NULL if none.
 */
const char *rl_ldms_header_path(rl_arena *arena, const char *path);
/* The names in the file's first line if that is a header, else in the header beside it. Consumes
 * nothing of the stream. An empty file has none. */
RL_MUST_CHECK rl_status rl_ldms_first_names(rl_strings *out, rl_arena *arena, const char *path,
                                            rl_stream *stream, rl_error *err);

/* meanings.c. NULL if the column has none. */
const char *rl_ldms_meaning(rl_arena *arena, const char *name, const rl_found_table *columns);

#endif
