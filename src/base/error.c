#include "base/error.h"

#include "base/secret.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Cuts on a character boundary, so that a shortened message is still UTF-8. */
RL_PRINTF(3, 0) static void write_line(char *out, size_t size, const char *format, va_list args) {
    if (vsnprintf(out, size, format, args) >= (int)size) {
        size_t end = size - sizeof "...";
        while (end > 0 && ((unsigned char)out[end] & 0xC0) == 0x80)
            end--;
        memcpy(out + end, "...", sizeof "...");
    }
    for (char *c = out; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7F)
            *c = '?';
    /* Many messages quote what the user wrote, which may be a server's address out of place. */
    const char *password = rl_password_in(out);
    if (password)
        snprintf(out + (password - out), size - (size_t)(password - out), "...");
}

void rl_error_set(rl_error *err, rl_status status, const rl_location *where, const char *format,
                  ...) {
    if (!err)
        return;
    /* Built aside, since an argument may be the old message. */
    rl_error fresh = {.status = status};
    va_list args;
    va_start(args, format);
    write_line(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    rl_error_locate(&fresh, where);
    *err = fresh;
}

void rl_error_hint(rl_error *err, const char *format, ...) {
    if (!err)
        return;
    va_list args;
    va_start(args, format);
    write_line(err->hint, sizeof err->hint, format, args);
    va_end(args);
}

void rl_error_locate(rl_error *err, const rl_location *where) {
    if (!err || !where || !where->file || err->file[0])
        return;
    snprintf(err->file, sizeof err->file, "%s", where->file);
    err->line = where->line;
    err->column = where->column;
}
