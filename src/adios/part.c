#include "adios/part.h"

#include <stdlib.h>
#include <string.h>

/* One exchange: what this rank sends to each other, and gets from it. A parcel holds the points
 * that its sender's blocks share with its receiver's pieces, in the order of the blocks. */
typedef struct exchange {
    rl_arena arena;
    const rl_ranks *ranks;
    const rl_adios_variable *variable;
    rl_field_type type;
    rl_part *parts; /* of each rank, without values */
    rl_rank_parcel *outgoing, *incoming;
} exchange;

/* The slowest that has a plane for each rank, or else the longest. */
static int axis_to_cut(const rl_grid *grid, int ranks) {
    int longest = grid->dimensions - 1;
    for (int axis = longest; axis >= 0; axis--) {
        if (grid->shape[axis] >= ranks)
            return axis;
        if (grid->shape[axis] > grid->shape[longest])
            longest = axis;
    }
    return longest;
}

static rl_box slab(const rl_grid *grid, int axis, int64_t low, int64_t high) {
    rl_box box = rl_grid_box(grid);
    box.low[axis] = low > 0 ? low : 0;
    box.high[axis] = high < grid->shape[axis] ? high : grid->shape[axis];
    return box;
}

static rl_part lay_out(const rl_grid *grid, const bool is_periodic[RL_AXES], int rank, int ranks) {
    int axis = axis_to_cut(grid, ranks);
    int64_t length = grid->shape[axis], each = length / ranks, extra = length % ranks;
    int64_t low = rank * each + (rank < extra ? rank : extra), high = low + each + (rank < extra);
    rl_part part = {.region = slab(grid, axis, low, high)};
    if (low == high)
        return part;
    low -= rl_detect_halo(grid);
    high += rl_detect_halo(grid);
    if (is_periodic[axis] && high - low >= length) {
        low = 0;
        high = length;
    }
    part.pieces[part.count++].box = slab(grid, axis, low, high);
    if (is_periodic[axis] && low < 0)
        part.pieces[part.count++].box = slab(grid, axis, low + length, length);
    else if (is_periodic[axis] && high > length)
        part.pieces[part.count++].box = slab(grid, axis, 0, high - length);
    return part;
}

static size_t bytes_of(rl_box box, rl_field_type type) {
    return (size_t)rl_box_points(box) * rl_field_type_size(type);
}

static size_t shared_bytes(const exchange *x, rl_box block, const rl_part *part) {
    size_t size = 0;
    for (size_t i = 0; i < part->count; i++)
        size += bytes_of(rl_box_meet(block, part->pieces[i].box), x->type);
    return size;
}

static bool make_parcels(exchange *x) {
    int self = x->ranks->self;
    RL_EACH (block, x->variable->blocks) {
        rl_box box = rl_adios_block_box(x->variable, block);
        if (block->holder != self)
            x->incoming[block->holder].size += shared_bytes(x, box, &x->parts[self]);
        for (int peer = 0; block->holder == self && peer < x->ranks->count; peer++)
            x->outgoing[peer].size += peer == self ? 0 : shared_bytes(x, box, &x->parts[peer]);
    }
    for (int peer = 0; peer < x->ranks->count; peer++) {
        rl_rank_parcel *in = &x->incoming[peer], *out = &x->outgoing[peer];
        if ((in->size && !(in->bytes = malloc(in->size))) ||
            (out->size && !(out->bytes = malloc(out->size))))
            return false;
    }
    return true;
}

static void pack(const exchange *x, int peer) {
    const rl_part *part = &x->parts[peer];
    char *next = x->outgoing[peer].bytes;
    RL_EACH (block, x->variable->blocks) {
        rl_piece held = {rl_adios_block_box(x->variable, block), block->values};
        for (size_t i = 0; block->holder == x->ranks->self && i < part->count; i++) {
            rl_box shared = rl_box_meet(held.box, part->pieces[i].box);
            next +=
                (size_t)rl_piece_copy(next, shared, &held, x->type) * rl_field_type_size(x->type);
        }
    }
}

static void unpack(rl_part *part, exchange *x) {
    size_t *used = RL_NEW_ARRAY(&x->arena, size_t, (size_t)x->ranks->count);
    RL_EACH (block, x->variable->blocks) {
        for (rl_piece *piece = part->pieces; piece < part->pieces + part->count; piece++) {
            rl_piece source = {rl_adios_block_box(x->variable, block), block->values};
            rl_box shared = rl_box_meet(source.box, piece->box);
            if (!rl_box_points(shared))
                continue;
            if (block->holder != x->ranks->self) {
                source = (rl_piece){shared, x->incoming[block->holder].bytes + used[block->holder]};
                used[block->holder] += bytes_of(shared, x->type);
            }
            rl_piece_copy((void *)piece->values, piece->box, &source, x->type);
        }
    }
}

static int64_t points_of(const rl_part *part) {
    return rl_box_points(part->pieces[0].box) + rl_box_points(part->pieces[1].box);
}

static bool make_room(rl_part *part, rl_field_type type, double fill) {
    int64_t points = points_of(part);
    if (!points)
        return true;
    if (!(part->memory = malloc((size_t)points * rl_field_type_size(type))))
        return false;
    part->pieces[0].values = part->memory;
    part->pieces[1].values = (char *)part->memory + bytes_of(part->pieces[0].box, type);
    for (int64_t i = 0; type == RL_FIELD_F32 && i < points; i++)
        ((float *)part->memory)[i] = (float)fill;
    for (int64_t i = 0; type == RL_FIELD_F64 && i < points; i++)
        ((double *)part->memory)[i] = fill;
    return true;
}

static bool has_value(const rl_part *part, rl_field_type type, double value) {
    int64_t points = points_of(part);
    bool is_found = false;
    for (int64_t i = 0; type == RL_FIELD_F32 && i < points; i++)
        is_found |= ((const float *)part->memory)[i] == (float)value;
    for (int64_t i = 0; type == RL_FIELD_F64 && i < points; i++)
        is_found |= ((const double *)part->memory)[i] == value;
    return is_found;
}

rl_status rl_part_assemble(rl_part *out, rl_ranks *ranks, const rl_adios_variable *variable,
                           const rl_grid *grid, const bool is_periodic[RL_AXES], double fill,
                           rl_error *err) {
    exchange x = {.ranks = ranks, .variable = variable, .type = grid->type};
    x.parts = RL_NEW_ARRAY(&x.arena, rl_part, (size_t)ranks->count);
    x.outgoing = RL_NEW_ARRAY(&x.arena, rl_rank_parcel, (size_t)ranks->count);
    x.incoming = RL_NEW_ARRAY(&x.arena, rl_rank_parcel, (size_t)ranks->count);
    for (int rank = 0; rank < ranks->count; rank++)
        x.parts[rank] = lay_out(grid, is_periodic, rank, ranks->count);
    *out = x.parts[ranks->self];

    rl_status status = RL_OK;
    if (!make_room(out, grid->type, fill) || !make_parcels(&x))
        status =
            rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for a part of '%s'", variable->name);
    if (rl_ranks_agree(ranks, status, err) == RL_OK && status == RL_OK) {
        for (int peer = 0; peer < ranks->count; peer++)
            if (x.outgoing[peer].size)
                pack(&x, peer);
        rl_ranks_trade(x.incoming, ranks, x.outgoing);
        unpack(out, &x);
        out->has_holes = has_value(out, grid->type, fill);
    }
    for (int peer = 0; peer < ranks->count; peer++) {
        free(x.outgoing[peer].bytes);
        free(x.incoming[peer].bytes);
    }
    rl_arena_release(&x.arena);
    return ranks->failure;
}

void rl_part_release(rl_part *part) {
    free(part->memory);
    *part = (rl_part){0};
}
