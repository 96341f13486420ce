/* Saving a board's changes, as the JSON lines that docs/hadoop-traces.md describes.
 *
 *     rl_trace_file_open(&file, path, cluster, err);
 *     rl_board_create(&board, rl_trace_file_add, file, err);
 *     ...
 *     rl_trace_file_flush(file, err);                          after each poll */
#ifndef RL_HADOOP_TRACE_FILE_H
#define RL_HADOOP_TRACE_FILE_H

#include "hadoop/board.h"

#include <stdio.h>

enum { RL_TRACE_FORMAT = 1 };

/* The first line, and the line of a change. The caller looks at ferror. `cluster` may be NULL. */
void rl_trace_write_header(FILE *file, const char *cluster, int64_t seen_ms);
void rl_trace_write_change(FILE *file, const rl_board_entry *entry, const rl_board_cause *cause);

typedef struct rl_trace_file rl_trace_file;

/* Starts a trace, or adds to one, in which the board then starts afresh. Refuses a file that holds
 * anything else, or that another tracer is writing. */
RL_MUST_CHECK rl_status rl_trace_file_open(rl_trace_file **out, const char *path,
                                           const char *cluster, rl_error *err);
/* An rl_board_listener, whose context is the file. */
void rl_trace_file_add(void *file, const rl_board_entry *entry, const rl_board_cause *cause);
/* From any thread. Once a write has failed nothing more is written, and this always fails. */
RL_MUST_CHECK rl_status rl_trace_file_flush(rl_trace_file *file, rl_error *err);
/* Accepts NULL. Flush first, to learn of a failure. */
void rl_trace_file_close(rl_trace_file *file);

#endif
