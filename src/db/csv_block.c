#include "db/csv_block.h"

#include "base/digits.h"
#include "base/utf8.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_OVERHANG = 4096, /* of a block's last line */
    MOST_BYTES = 1 + 2 * RL_BLOCK_BYTES,
    BUFFER_BYTES = MOST_BYTES + 1 + RL_BLOCK_STRIDE,
};

/* The bytes of a file from `offset` on. */
typedef struct window {
    int file;
    int64_t offset;
    size_t length, available;
    char *bytes;
} window;

/* Ends the file's last line, if nothing else has. */
static bool widen(window *w, size_t length) {
    length = length < w->available ? length : w->available;
    while (w->length < length) {
        ssize_t count = pread(w->file, w->bytes + w->length, length - w->length,
                              w->offset + (int64_t)w->length);
        if (count <= 0)
            return false;
        w->length += (size_t)count;
    }
    if (w->length && w->length == w->available && w->bytes[w->length - 1] != '\n')
        w->bytes[w->length++] = '\n';
    return true;
}

/* Just after the first LF at or after `index`, or NULL. */
static const char *next_line(const window *w, size_t index) {
    const char *line_end = memchr(w->bytes + index, '\n', w->length - index);
    return line_end ? line_end + 1 : NULL;
}

/* The window starts a byte early, to show whether a line begins with the part. */
static bool find_lines(rl_csv_block *block, window *w, const rl_csv_part *part) {
    size_t own = (size_t)(part->start - w->offset) + RL_BLOCK_BYTES;
    if (!widen(w, own + USUAL_OVERHANG))
        return false;
    size_t last = (own < w->length ? own : w->length) - 1;
    if (!next_line(w, last) && !widen(w, MOST_BYTES))
        return false;
    block->end = next_line(w, last);
    if (!block->end)
        return false;
    block->at = part->start ? next_line(w, 0) : w->bytes;
    for (int64_t i = 0; !part->start && i < part->header_lines; i++) {
        if (block->at == block->end)
            return false;
        block->at = next_line(w, (size_t)(block->at - w->bytes));
    }
    return true;
}

static bool is_ascii(rl_slice text) {
    uint64_t bits = 0;
    for (size_t i = 0; i < text.length; i += 2 * sizeof bits)
        bits |= rl_word_at(text.data + i) | rl_word_at(text.data + i + sizeof bits);
    return !(bits & RL_EVERY_BYTE(0x80));
}

static bool is_plain(const char *start, const char *end) {
    rl_slice text = {start, (size_t)(end - start)};
    for (const char *at = start; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at[1] != '\n')
            return false;
    return !memchr(text.data, '"', text.length) && (is_ascii(text) || rl_utf8_is_valid(text));
}

bool rl_csv_block_read(rl_csv_block *block, const rl_csv_part *part) {
    if (!block->buffer && !(block->buffer = malloc(BUFFER_BYTES)))
        return false;
    window w = {.file = open(part->path, O_RDONLY | O_CLOEXEC),
                .offset = part->start - (part->start > 0),
                .bytes = block->buffer};
    if (w.file < 0)
        return false;
    w.available = (size_t)(part->file_size - w.offset);
    bool is_read = find_lines(block, &w, part);
    close(w.file);
    if (!is_read)
        return false;
    memset(w.bytes + w.length, 0, RL_BLOCK_STRIDE);
    block->stride = block->at;
    block->marks = rl_csv_marks(block->stride, block->delimiter);
    return is_plain(block->at, block->end);
}

void rl_csv_block_release(rl_csv_block *block) {
    free(block->buffer);
}
