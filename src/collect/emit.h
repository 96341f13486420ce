/* Writes a probe's lines: a start, any tags, any fields, an end. Whatever the kernel or a device
 * calls something, the result is sound line protocol. */
#ifndef RL_COLLECT_EMIT_H
#define RL_COLLECT_EMIT_H

#include "collect/probe.h"

/* With the tags `cluster` and `host`. */
void rl_emit_start(rl_probe *probe, const char *measurement);
/* A line with no field is taken back. */
void rl_emit_end(rl_probe *probe);

/* An empty one is left out. Backslashes, control characters and stray bytes become '_'. */
void rl_emit_tag(rl_probe *probe, const char *name, rl_slice text);
void rl_emit_number_tag(rl_probe *probe, const char *name, uint64_t number);

/* An integer, modulo 2^63 since not every reader takes unsigned ones. */
void rl_emit_count(rl_probe *probe, const char *name, uint64_t count);
/* The same under a name from outside, made of letters, digits and '_': Active(anon) becomes
 * Active_anon. */
void rl_emit_named_count(rl_probe *probe, rl_slice name, uint64_t count);
/* Left out unless it is finite. */
void rl_emit_real(rl_probe *probe, const char *name, double number);
/* `text` is letters, digits and commas. */
void rl_emit_string(rl_probe *probe, const char *name, const char *text);

/* One of a row of counts. */
typedef struct rl_emit_column {
    const char *name; /* NULL to leave it out */
    uint64_t scale;
} rl_emit_column;

void rl_emit_columns(rl_probe *probe, const rl_emit_column *columns, const uint64_t *counts,
                     size_t count);

#endif
