/* Writing Thrift's compact encoding. */
#ifndef RL_PARQUET_WRITE_THRIFT_H
#define RL_PARQUET_WRITE_THRIFT_H

#include "parquet/thrift.h"

enum { RL_LONGEST_VARINT = 10 };

/* Each gives the end of what it wrote. */
uint8_t *rl_put_varint(uint8_t *out, uint64_t number);
uint8_t *rl_put_zigzag(uint8_t *out, int64_t number);

/* A struct that is being written: `{.out = text}`. Its fields come in order, at most 15 apart. */
typedef struct rl_struct {
    rl_text *out;
    unsigned last_id;
} rl_struct;

void rl_struct_i32(rl_struct *s, unsigned id, int64_t number);
void rl_struct_i64(rl_struct *s, unsigned id, int64_t number);
void rl_struct_binary(rl_struct *s, unsigned id, rl_slice bytes);
void rl_struct_true(rl_struct *s, unsigned id);
rl_struct rl_struct_inner(rl_struct *s, unsigned id);
void rl_struct_empty(rl_struct *s, unsigned id);
/* Its items follow, as structs of their own or by the next two. */
void rl_struct_list(rl_struct *s, unsigned id, rl_wire type, size_t count);
void rl_struct_item_integer(rl_struct *s, int64_t number);
void rl_struct_item_binary(rl_struct *s, rl_slice bytes);
void rl_struct_end(rl_struct *s);

#endif
