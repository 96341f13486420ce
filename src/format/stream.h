/* The text of a plain, gzip or zstd file, through a window that slides forward. */
#ifndef RL_FORMAT_STREAM_H
#define RL_FORMAT_STREAM_H

#include "base/text.h"

#include <stdint.h>

/* Readers refuse a longer record, which bounds their memory. */
enum { RL_MAX_RECORD_BYTES = 2000000 };

typedef enum rl_compression { RL_PLAIN, RL_GZIP, RL_ZSTD } rl_compression;

typedef struct rl_stream rl_stream;

/* Tells the compression from the first bytes, whatever the name. The window starts as the first
 * 64 KiB or so, without a byte order mark; text whose mark says UTF-16 or UTF-32 comes as UTF-8.
 * `path` is borrowed. Errors name the file. */
RL_MUST_CHECK rl_status rl_stream_open(rl_stream **out, const char *path, rl_error *err);
/* The same, but text without a mark comes as UTF-8 too: from `encoding`, which is borrowed, or if
 * that is NULL from Windows-1252 wherever it is not UTF-8. A binary file stays as it is. */
RL_MUST_CHECK rl_status rl_stream_open_text(rl_stream **out, const char *path, const char *encoding,
                                            rl_error *err);
/* If the lines in the window end in CR alone, makes every CR from here on an LF. */
void rl_stream_unify_line_ends(rl_stream *stream);
/* Accepts NULL. */
void rl_stream_close(rl_stream *stream);

rl_compression rl_stream_compression(const rl_stream *stream);
/* Whether any text so far differs from the file's bytes, for being in another encoding. */
bool rl_stream_is_converted(const rl_stream *stream);
/* Whether any has been taken for Windows-1252. */
bool rl_stream_has_guessed(const rl_stream *stream);
/* The bytes read and not yet consumed. Valid until the window is extended. */
rl_slice rl_stream_window(const rl_stream *stream);
/* Whether the window reaches the sound end of the file. */
bool rl_stream_is_complete(const rl_stream *stream);
void rl_stream_consume(rl_stream *stream, size_t length);
/* Makes the window longer or complete. Truncation and damage fail only once every byte before them
 * has been in the window, so a reader can add the line that it reached. */
RL_MUST_CHECK rl_status rl_stream_extend(rl_stream *stream, rl_error *err);

/* The last byte that a plain file has now. A compressed one is finished, and gives LF. NUL if there
 * is none to be had. */
char rl_stream_last_byte(const rl_stream *stream);

/* A line of the stream's file, for an error. */
rl_location rl_stream_location(const rl_stream *stream, int64_t line);

#endif
