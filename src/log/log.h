/* A file of checksummed records, which survives being cut off or damaged anywhere.
 *
 * A record's checksum covers its place in the file and the log's salt, so bytes that only look like
 * a record are never taken for one. A log never shrinks: a record that failed is written over. */
#ifndef RL_LOG_LOG_H
#define RL_LOG_LOG_H

#include "base/text.h"

#include <stdint.h>

enum { RL_LOG_FRAME_BYTES = 24, RL_LOG_MOST_RECORD_BYTES = 1 << 30 };

/* Writes a record at `*end` and moves that on. It does not sync. False leaves the cause in errno.
 */
bool rl_log_append(int file, uint64_t salt, size_t *end, rl_slice record);

/* Set `bytes` and `salt`, and `end` to go on from an earlier reading. */
typedef struct rl_log_reader {
    rl_slice bytes; /* the whole file */
    uint64_t salt;
    size_t end; /* of the last sound record. Whatever follows the very last is a torn tail */
    size_t damaged_bytes, first_damage; /* passed over between sound records */
} rl_log_reader;

/* The next sound record, borrowed from the bytes. False if there is none. */
bool rl_log_next(rl_slice *record, rl_log_reader *reader);

/* Maps the file as long as it is now. False leaves the cause in errno. */
bool rl_log_map(rl_slice *out, int file);
void rl_log_unmap(rl_slice bytes);

#endif
