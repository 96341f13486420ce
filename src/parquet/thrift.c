#include "parquet/thrift.h"

enum { DEEPEST = 32 };

void rl_thrift_fail(rl_thrift *t) {
    t->rest.length = 0;
    t->failed = true;
}

rl_slice rl_thrift_take(rl_thrift *t, uint64_t length) {
    if (length > t->rest.length) {
        rl_thrift_fail(t);
        return t->rest;
    }
    rl_slice taken = {t->rest.data, length};
    t->rest = (rl_slice){t->rest.data + length, t->rest.length - length};
    return taken;
}

uint64_t rl_little_endian(rl_slice bytes) {
    uint64_t number = 0;
    for (size_t i = bytes.length; i-- > 0;)
        number = number << 8 | (unsigned char)bytes.data[i];
    return number;
}

uint64_t rl_thrift_varint(rl_thrift *t) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = rl_little_endian(rl_thrift_take(t, 1));
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    rl_thrift_fail(t);
    return 0;
}

int64_t rl_thrift_integer(rl_thrift *t) {
    uint64_t zigzag = rl_thrift_varint(t);
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

rl_slice rl_thrift_binary(rl_thrift *t) {
    return rl_thrift_take(t, rl_thrift_varint(t));
}

bool rl_thrift_next(rl_thrift *t, rl_thrift_field *f) {
    uint64_t header = rl_little_endian(rl_thrift_take(t, 1));
    if (!header)
        return false;
    *f = (rl_thrift_field){header >> 4 ? f->id + (header >> 4) : (uint64_t)rl_thrift_integer(t),
                           header & 0xF};
    return true;
}

/* Gives its length. */
static size_t begin_list(rl_thrift *t, rl_wire *members) {
    uint64_t header = rl_little_endian(rl_thrift_take(t, 1));
    uint64_t length = header >> 4 == 0xF ? rl_thrift_varint(t) : header >> 4;
    *members = header & 0xF;
    if (length > t->rest.length)
        rl_thrift_fail(t);
    return t->failed ? 0 : length;
}

size_t rl_thrift_begin_structs(rl_thrift *t) {
    rl_wire members = 0;
    size_t length = begin_list(t, &members);
    if (length && members != RL_WIRE_STRUCT)
        rl_thrift_fail(t);
    return t->failed ? 0 : length;
}

static void skip(rl_thrift *t, rl_wire type, int depth) {
    rl_wire members = 0;
    switch (depth < DEEPEST ? type : 0) {
    case RL_WIRE_TRUE:
    case RL_WIRE_FALSE:
        break;
    case RL_WIRE_BYTE:
    case RL_WIRE_DOUBLE:
        rl_thrift_take(t, type == RL_WIRE_BYTE ? 1 : sizeof(double));
        break;
    case RL_WIRE_I16:
    case RL_WIRE_I32:
    case RL_WIRE_I64:
        rl_thrift_varint(t);
        break;
    case RL_WIRE_BINARY:
        rl_thrift_binary(t);
        break;
    case RL_WIRE_LIST: /* only here does a flag take a byte */
        for (size_t left = begin_list(t, &members); left > 0 && !t->failed; left--)
            skip(t, members <= RL_WIRE_FALSE ? RL_WIRE_BYTE : members, depth + 1);
        break;
    case RL_WIRE_STRUCT:
        for (rl_thrift_field f = {0}; rl_thrift_next(t, &f);)
            skip(t, f.type, depth + 1);
        break;
    default:
        rl_thrift_fail(t);
    }
}

void rl_thrift_skip(rl_thrift *t, rl_wire type) {
    skip(t, type, 0);
}

bool rl_thrift_find(rl_thrift *t, rl_thrift_field *f, uint64_t id, rl_wire type) {
    while (rl_thrift_next(t, f)) {
        if (rl_thrift_is(*f, id, type))
            return true;
        skip(t, f->type, 0);
    }
    return false;
}
