/* Thrift's compact encoding, in which Parquet describes itself. After a fault there is nothing left
 * to read, so every loop ends, and a caller need look at `failed` only once. */
#ifndef RL_PARQUET_THRIFT_H
#define RL_PARQUET_THRIFT_H

#include "base/text.h"

#include <stdint.h>

typedef enum rl_wire {
    RL_WIRE_TRUE = 1,
    RL_WIRE_FALSE,
    RL_WIRE_BYTE,
    RL_WIRE_I16,
    RL_WIRE_I32,
    RL_WIRE_I64,
    RL_WIRE_DOUBLE,
    RL_WIRE_BINARY,
    RL_WIRE_LIST,
    RL_WIRE_STRUCT = 12,
} rl_wire;

typedef struct rl_thrift {
    rl_slice rest;
    bool failed;
} rl_thrift;

typedef struct rl_thrift_field {
    uint64_t id;
    rl_wire type;
} rl_thrift_field;

/* Of at most 8 bytes. */
uint64_t rl_little_endian(rl_slice bytes);

void rl_thrift_fail(rl_thrift *t);
/* Empty, after failing, if there are fewer bytes. */
rl_slice rl_thrift_take(rl_thrift *t, uint64_t length);
uint64_t rl_thrift_varint(rl_thrift *t);
int64_t rl_thrift_integer(rl_thrift *t);
rl_slice rl_thrift_binary(rl_thrift *t);
/* Gives the length of a list of structs. */
size_t rl_thrift_begin_structs(rl_thrift *t);
void rl_thrift_skip(rl_thrift *t, rl_wire type);

/* `f` holds the struct's previous field, or zero. False at its end. */
bool rl_thrift_next(rl_thrift *t, rl_thrift_field *f);
/* Skips to the struct's next field of that number and type, or past its end. */
bool rl_thrift_find(rl_thrift *t, rl_thrift_field *f, uint64_t id, rl_wire type);

static inline bool rl_thrift_is(rl_thrift_field f, uint64_t id, rl_wire type) {
    return f.id == id && f.type == type;
}

#endif
