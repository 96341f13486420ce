/* As much of Protocol Buffers' wire format as Spark Connect's few messages need. */
#ifndef RL_SPARK_PROTOBUF_H
#define RL_SPARK_PROTOBUF_H

#include "base/text.h"

#include <stdint.h>

/* Each gives one field, and a message is its fields one after another. */
rl_slice rl_proto_number(rl_arena *arena, unsigned field, uint64_t number);
rl_slice rl_proto_bytes(rl_arena *arena, unsigned field, rl_slice bytes);
rl_slice rl_proto_text(rl_arena *arena, unsigned field, const char *text);

typedef struct rl_proto_value {
    uint64_t number;
    rl_slice bytes; /* of a string or a message, borrowed */
} rl_proto_value;

/* The last value of a field, or zero if there is none. False if the message is malformed. */
bool rl_proto_find(rl_proto_value *out, rl_slice message, unsigned field);

#endif
