#include "parquet/write/thrift.h"

enum { LONGEST_SHORT_LIST = 14 };

uint8_t *rl_put_varint(uint8_t *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

static uint64_t zigzag(int64_t number) {
    return (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
}

uint8_t *rl_put_zigzag(uint8_t *out, int64_t number) {
    return rl_put_varint(out, zigzag(number));
}

static void add_varint(rl_struct *s, uint64_t number) {
    uint8_t bytes[RL_LONGEST_VARINT];
    rl_text_append(s->out,
                   (rl_slice){(char *)bytes, (size_t)(rl_put_varint(bytes, number) - bytes)});
}

static void add_nibbles(rl_struct *s, size_t high, unsigned low) {
    rl_text_append(s->out, (rl_slice){&(char){(char)(high << 4 | low)}, 1});
}

static void begin_field(rl_struct *s, unsigned id, rl_wire type) {
    add_nibbles(s, id - s->last_id, type);
    s->last_id = id;
}

void rl_struct_item_integer(rl_struct *s, int64_t number) {
    add_varint(s, zigzag(number));
}

void rl_struct_item_binary(rl_struct *s, rl_slice bytes) {
    add_varint(s, bytes.length);
    rl_text_append(s->out, bytes);
}

void rl_struct_i32(rl_struct *s, unsigned id, int64_t number) {
    begin_field(s, id, RL_WIRE_I32);
    rl_struct_item_integer(s, number);
}

void rl_struct_i64(rl_struct *s, unsigned id, int64_t number) {
    begin_field(s, id, RL_WIRE_I64);
    rl_struct_item_integer(s, number);
}

void rl_struct_binary(rl_struct *s, unsigned id, rl_slice bytes) {
    begin_field(s, id, RL_WIRE_BINARY);
    rl_struct_item_binary(s, bytes);
}

void rl_struct_true(rl_struct *s, unsigned id) {
    begin_field(s, id, RL_WIRE_TRUE);
}

rl_struct rl_struct_inner(rl_struct *s, unsigned id) {
    begin_field(s, id, RL_WIRE_STRUCT);
    return (rl_struct){.out = s->out};
}

void rl_struct_empty(rl_struct *s, unsigned id) {
    rl_struct inner = rl_struct_inner(s, id);
    rl_struct_end(&inner);
}

void rl_struct_list(rl_struct *s, unsigned id, rl_wire type, size_t count) {
    begin_field(s, id, RL_WIRE_LIST);
    add_nibbles(s, count > LONGEST_SHORT_LIST ? LONGEST_SHORT_LIST + 1 : count, type);
    if (count > LONGEST_SHORT_LIST)
        add_varint(s, count);
}

void rl_struct_end(rl_struct *s) {
    add_nibbles(s, 0, 0);
}
