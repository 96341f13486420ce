/* A segment is a Parquet file with some of one table's rows of one day, sorted by series and time.
 * The manifest has all that is needed to read it, so its footer is only for other programs.
 *
 * The segments of a day that have the same sequence are a layer, in which no row comes twice. */
#ifndef RL_STORE_SEGMENT_H
#define RL_STORE_SEGMENT_H

#include "store/manifest.h"
#include "store/table.h"

/* A segment's level is the number of merges that its rows have been through, or this. */
enum { RL_LEVEL_FINAL = 99 };
/* A row group ends with the first series of another lead after that many rows, or at twice that. */
enum { RL_GROUP_ROWS = 16384 };

typedef struct rl_row_group {
    uint32_t rows;
    uint32_t weight;        /* its rows, and more for long texts */
    int64_t from_us, to_us; /* of all its times, both included */
    rl_slice first, last;   /* of the table's lead */
} rl_row_group;

typedef struct rl_chunk_extent {
    uint32_t bytes, checksum;
} rl_chunk_extent;

/* The cells of one field that have one type. Its chunks follow each other in the file. */
typedef struct rl_segment_column {
    uint32_t field;
    rl_cell_type type;
    int64_t start;
    const rl_chunk_extent *extents; /* one for each row group */
    /* For a key: for each row group, a count and then the sorted hashes of its members. */
    RL_ARRAY(uint32_t) members;
} rl_segment_column;

typedef struct rl_store_segment {
    int64_t id;
    uint32_t table;
    int32_t day;
    int64_t sequence; /* the last log that it has rows of; a later one's cells count */
    int64_t level;
    int64_t rows, values;
    int64_t from_us, to_us;
    int64_t steps, interval_us; /* between one series' rows: how many, and their median */
    int64_t written_us, bytes;
    uint64_t checksum;
    const char *path; /* from the store's folder */

    /* Once it is loaded: */
    RL_ARRAY(rl_row_group) groups;
    RL_ARRAY(rl_segment_column) columns; /* by ascending field */
} rl_store_segment;

typedef RL_ARRAY(rl_store_segment) rl_segments;
typedef RL_ARRAY(const rl_store_field *) rl_store_fields;

/* The table's, of those days and of none, by day and then sequence. Failures here stay in the
 * manifest. */
rl_segments rl_segments_of(rl_arena *arena, rl_manifest *manifest, uint32_t table,
                           int32_t first_day, int32_t last_day);
/* Takes those of one day, if any, off the start of such a list. */
rl_segments rl_take_segments_of(rl_segments *rest, int32_t day);
/* Its row groups, and the columns of `fields`, which ascend. False if what the manifest says of it
 * makes no sense. */
bool rl_segment_load(rl_store_segment *segment, rl_arena *arena, rl_manifest *manifest,
                     rl_store_fields fields);
void rl_segment_insert(const rl_store_segment *segment, rl_manifest *manifest);
/* Its file is garbage from the next generation on. */
void rl_segment_retire(const rl_store_segment *segment, rl_manifest *manifest);

uint32_t rl_member_hash(rl_slice member);
/* For qsort and bsearch. */
int rl_compare_hashes(const void *a, const void *b);
uint32_t rl_chunk_checksum(rl_slice bytes);
/* Of a whole file, as a segment has it. False leaves the cause in errno. */
bool rl_segment_checksum(uint64_t *out, const char *file);

#endif
