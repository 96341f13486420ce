/* The cells of one field in one piece of a slab. */
#ifndef RL_STORE_SLAB_PIECES_H
#define RL_STORE_SLAB_PIECES_H

#include "parquet/pages.h"
#include "store/slab.h"

/* Memory from malloc that is used again and again. */
typedef struct rl_room {
    void *bytes;
    size_t size;
} rl_room;

/* In place of what it held. NULL if memory ran out. */
void *rl_room_for(rl_room *room, size_t count, size_t size);

typedef struct rl_piece_reader {
    rl_snapshot *snapshot;
    rl_arena *arena; /* for the texts */
    rl_index *texts;
    rl_parquet_pages *pages;
    rl_room stored, numbers;
    bool has_met_damage; /* the caller clears it */
} rl_piece_reader;

/* The place of a row that is not wanted. */
#define RL_NOWHERE UINT32_MAX

/* Puts each cell that the piece has at its row's place in `out`, or with NULL for `places` at its
 * row. Other cells are left as they are. */
RL_MUST_CHECK rl_status rl_piece_read(rl_slab_cells out, rl_piece_reader *reader,
                                      const rl_stored_piece *piece, uint32_t field,
                                      const uint32_t *places, rl_error *err);
void rl_piece_reader_release(rl_piece_reader *reader);

#endif
