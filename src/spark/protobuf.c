#include "spark/protobuf.h"

enum { VARINT = 0, FIXED_64 = 1, SIZED = 2, FIXED_32 = 5, TYPE_BITS = 3, TYPE_MASK = 7 };
enum { MORE = 0x80, PAYLOAD = 0x7f, PAYLOAD_BITS = 7 };

static void put_varint(rl_text *out, uint64_t number) {
    do {
        char byte = (char)((number & PAYLOAD) | (number > PAYLOAD ? MORE : 0));
        rl_text_append(out, (rl_slice){&byte, 1});
        number >>= PAYLOAD_BITS;
    } while (number);
}

rl_slice rl_proto_number(rl_arena *arena, unsigned field, uint64_t number) {
    rl_text out = {.arena = arena};
    put_varint(&out, field << TYPE_BITS | VARINT);
    put_varint(&out, number);
    return (rl_slice){out.data, out.length};
}

rl_slice rl_proto_bytes(rl_arena *arena, unsigned field, rl_slice bytes) {
    rl_text out = {.arena = arena};
    put_varint(&out, field << TYPE_BITS | SIZED);
    put_varint(&out, bytes.length);
    rl_text_append(&out, bytes);
    return (rl_slice){out.data, out.length};
}

rl_slice rl_proto_text(rl_arena *arena, unsigned field, const char *text) {
    return rl_proto_bytes(arena, field, rl_slice_of(text));
}

static bool take_bytes(rl_slice *out, rl_slice *rest, uint64_t length) {
    if (length > rest->length)
        return false;
    *out = (rl_slice){rest->data, length};
    *rest = (rl_slice){rest->data + length, rest->length - length};
    return true;
}

static bool take_varint(uint64_t *out, rl_slice *rest) {
    *out = 0;
    rl_slice byte;
    for (int shift = 0; shift < 64 && take_bytes(&byte, rest, 1); shift += PAYLOAD_BITS) {
        *out |= (uint64_t)(*byte.data & PAYLOAD) << shift;
        if (!(*byte.data & MORE))
            return true;
    }
    return false;
}

static bool take_value(rl_proto_value *out, rl_slice *rest, uint64_t type) {
    uint64_t length = 0;
    rl_slice skipped;
    switch (type) {
    case VARINT:
        return take_varint(&out->number, rest);
    case SIZED:
        return take_varint(&length, rest) && take_bytes(&out->bytes, rest, length);
    case FIXED_64:
        return take_bytes(&skipped, rest, sizeof(uint64_t));
    case FIXED_32:
        return take_bytes(&skipped, rest, sizeof(uint32_t));
    default:
        return false;
    }
}

bool rl_proto_find(rl_proto_value *out, rl_slice message, unsigned field) {
    *out = (rl_proto_value){0};
    while (message.length) {
        uint64_t tag = 0;
        rl_proto_value value = {0};
        if (!take_varint(&tag, &message) || !take_value(&value, &message, tag & TYPE_MASK))
            return false;
        if (tag >> TYPE_BITS == field)
            *out = value;
    }
    return true;
}
