/* Filling in an rl_error. Every function accepts a NULL `err`. */
#ifndef RL_BASE_ERROR_H
#define RL_BASE_ERROR_H

#include <racklens/error.h>

#define RL_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* A place in a user's file. `file` is borrowed and may be NULL. */
typedef struct rl_location {
    const char *file;
    int line, column;
} rl_location;

/* Overwrites `err`. Control characters in the message become '?', so it stays one line. */
RL_PRINTF(4, 5)
void rl_error_set(rl_error *err, rl_status status, const rl_location *where, const char *format,
                  ...);

/* rl_error_set as an expression whose value is `status`, for `return rl_fail(...)`. */
#define rl_fail(err, status, ...) (rl_error_set(err, status, __VA_ARGS__), (status))

RL_PRINTF(2, 3) void rl_error_hint(rl_error *err, const char *format, ...);

/* Blames `where` for an error that was raised without a place. */
void rl_error_locate(rl_error *err, const rl_location *where);

#endif
