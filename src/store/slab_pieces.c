#include "store/slab_pieces.h"

#include "parquet/numbers.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *rl_room_for(rl_room *room, size_t count, size_t size) {
    if (!room->bytes || count * size > room->size) {
        free(room->bytes);
        room->size = count * size + count * size / 8 + 1;
        room->bytes = malloc(room->size);
    }
    return room->bytes;
}

void rl_piece_reader_release(rl_piece_reader *reader) {
    rl_parquet_pages_destroy(reader->pages);
    free(reader->stored.bytes);
    free(reader->numbers.bytes);
}

static void read_block(rl_slab_cells out, rl_piece_reader *r, const rl_log_block *block,
                       uint32_t field, const uint32_t *places) {
    rl_block_column column = rl_block_column_of(block, field);
    for (size_t i = 0; i < column.count; i++) {
        rl_block_cell cell = rl_block_cell_at(&column, i);
        uint32_t place = places ? places[cell.row] : cell.row;
        if (place == RL_NOWHERE || !cell.type)
            continue;
        out.types[place] = cell.type;
        out.words[place] = cell.type == RL_STORED_TEXT
                               ? rl_index_add(r->texts, r->arena, rl_block_text(&column, cell))
                               : cell.word;
    }
}

static bool number_texts(rl_parquet_page *page, rl_piece_reader *r) {
    uint64_t *numbers = rl_room_for(&r->numbers, page->text_count + 1, sizeof *numbers);
    if (!numbers)
        return false;
    for (size_t i = 0; i < page->text_count; i++)
        numbers[i] = rl_index_add(r->texts, r->arena, page->texts[i]);
    numbers[page->text_count] = 0;
    uint64_t *values = page->values;
    for (size_t row = 0, rows = page->rows; row < rows; row++)
        values[row] = numbers[values[row]];
    return true;
}

enum { STRIDE = 16 };

/* A short range of time wants few of a series' rows. */
static bool go_nowhere(const uint32_t *places) {
    uint32_t common = RL_NOWHERE;
    for (size_t i = 0; i < STRIDE; i++)
        common &= places[i];
    return common == RL_NOWHERE;
}

static void place_page(rl_slab_cells out, const rl_parquet_page *page, uint8_t type,
                       const uint32_t *places) {
    if (!places && !page->is_present) {
        memset(out.types, type, page->rows);
        memcpy(out.words, page->values, page->rows * sizeof *out.words);
        return;
    }
    for (size_t row = 0; row < page->rows; row++) {
        while (places && row % STRIDE == 0 && row + STRIDE < page->rows && go_nowhere(places + row))
            row += STRIDE;
        size_t place = places ? places[row] : row;
        if (place != RL_NOWHERE && (!page->is_present || page->is_present[row])) {
            out.types[place] = type;
            out.words[place] = page->values[row];
        }
    }
}

/* Gives 0 or an errno, which for damage is EIO or ENOENT. */
static int fetch_chunk(rl_slice *out, rl_piece_reader *r, const rl_stored_piece *piece,
                       const rl_segment_column *column) {
    off_t offset = column->start;
    for (size_t g = 0; g < piece->group; g++)
        offset += column->extents[g].bytes;
    rl_chunk_extent extent = column->extents[piece->group];
    char *bytes = rl_room_for(&r->stored, extent.bytes, 1);
    if (!bytes)
        return ENOMEM;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", r->snapshot->path, piece->segment->path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    bool is_whole = pread(file, bytes, extent.bytes, offset) == extent.bytes;
    close(file);
    *out = (rl_slice){bytes, extent.bytes};
    return is_whole && rl_chunk_checksum(*out) == extent.checksum ? 0 : EIO;
}

static int read_chunk(rl_slab_cells out, rl_piece_reader *r, const rl_stored_piece *piece,
                      const rl_segment_column *column, const uint32_t *places) {
    rl_slice bytes = {0};
    int fault = fetch_chunk(&bytes, r, piece, column);
    if (fault)
        return fault;
    rl_parquet_chunk chunk = {.type = column->type == RL_STORED_TEXT   ? RL_PARQUET_BYTES
                                      : column->type == RL_STORED_REAL ? RL_PARQUET_DOUBLE
                                                                       : RL_PARQUET_INT64,
                              .is_optional = true,
                              .codec = ZSTD,
                              .rows = piece->rows,
                              .bytes = (int64_t)bytes.length};
    rl_parquet_page page;
    rl_parquet_pages_begin_in(r->pages, bytes.data, &chunk);
    if (!rl_parquet_pages_next(&page, r->pages) || page.rows != piece->rows)
        return EIO;
    if (column->type == RL_STORED_TEXT && !number_texts(&page, r))
        return ENOMEM;
    place_page(out, &page, (uint8_t)column->type, places);
    return 0;
}

static const rl_segment_column *first_column_from(const rl_store_segment *segment, uint32_t field) {
    size_t low = 0;
    for (size_t high = segment->columns.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (segment->columns.items[middle].field < field)
            low = middle + 1;
        else
            high = middle;
    }
    return segment->columns.items + low;
}

rl_status rl_piece_read(rl_slab_cells out, rl_piece_reader *reader, const rl_stored_piece *piece,
                        uint32_t field, const uint32_t *places, rl_error *err) {
    const rl_store_segment *segment = piece->segment;
    if (!segment)
        read_block(out, reader, piece->block, field, places);
    if (!segment || !segment->columns.count)
        return RL_OK;
    const rl_segment_column *end = segment->columns.items + segment->columns.count;
    for (const rl_segment_column *c = first_column_from(segment, field);
         c != end && c->field == field; c++) {
        int fault = read_chunk(out, reader, piece, c, places);
        if (fault == EIO || fault == ENOENT) {
            reader->has_met_damage = true;
            rl_snapshot_meet_damage(reader->snapshot, segment->path);
        } else if (fault) {
            errno = fault;
            return rl_fail_on_file(err, "read", segment->path);
        }
    }
    return RL_OK;
}
