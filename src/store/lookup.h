/* Finding the parts of a table that a reader needs, and dividing them into slabs.
 *
 * A slab is the rows of one day whose lead lies in some range, from whichever segments and logs
 * have them. It has every version of its rows, so slabs can be read apart and in any order. */
#ifndef RL_STORE_LOOKUP_H
#define RL_STORE_LOOKUP_H

#include "store/segment.h"
#include "store/snapshot.h"

/* Only rows whose key is one of these. */
typedef struct rl_key_test {
    const rl_store_field *key;
    const rl_index *members;
} rl_key_test;

typedef struct rl_lookup {
    rl_snapshot *snapshot;
    const rl_store_table *table;
    rl_store_fields fields; /* those that will be read */
    /* Rows that have no time in [from_us, to_us) are not wanted, though some spans may come. Rows
     * with no clock always do. */
    int64_t from_us, to_us;
    RL_ARRAY(rl_key_test) tests;
} rl_lookup;

/* A block of the log, or else a row group of a segment. */
typedef struct rl_stored_piece {
    const rl_log_block *block;
    const rl_store_segment *segment;
    size_t group;
    uint32_t rows;
} rl_stored_piece;

typedef RL_ARRAY(rl_stored_piece) rl_pieces;

typedef struct rl_slab {
    const rl_lookup *lookup;
    int32_t day;
    rl_pieces pieces;  /* oldest first */
    rl_slice from, to; /* of the lead, the second not included and empty for no end */
    size_t piece_rows;
} rl_slab;

typedef RL_ARRAY(rl_slab) rl_slab_list;

enum { RL_MOST_SLAB_ROWS = 1 << 20 };

/* Slabs as small as is efficient, by day. `lookup` is borrowed. */
RL_MUST_CHECK rl_status rl_lookup_slabs(rl_slab_list *out, rl_arena *arena, const rl_lookup *lookup,
                                        rl_error *err);

/* The steps of that, for a caller with its own choice of pieces. */
void rl_add_segment_pieces(rl_pieces *pieces, rl_arena *arena, const rl_lookup *lookup,
                           rl_store_segment *segment);
/* The table's blocks in the snapshot's logs, by day and then oldest first. */
rl_pieces rl_log_pieces(rl_arena *arena, const rl_snapshot *snapshot, uint32_t table);
/* Takes the first day's off such a list. */
rl_pieces rl_take_day(rl_pieces *rest);
/* `pieces` are of one day. With 0 for `rows`, the slabs are small. */
void rl_add_slabs(rl_slab_list *slabs, rl_arena *arena, const rl_lookup *lookup, rl_pieces pieces,
                  size_t rows);

#endif
