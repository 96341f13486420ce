#include "spark/reply.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "spark/protobuf.h"

#include <stdlib.h>
#include <string.h>

/* Headers */

static const char *decode_message(rl_arena *arena, rl_slice text) {
    char *decoded = rl_copy(arena, text);
    char *out = decoded;
    for (const char *in = decoded; *in; out++) {
        bool is_escape = *in == '%' && strspn(in + 1, "0123456789ABCDEFabcdef") >= 2;
        *out = (char)(is_escape ? strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : *in);
        in += is_escape ? 3 : 1;
    }
    *out = '\0';
    decoded += strspn(decoded, "\n");
    decoded[strcspn(decoded, "\n")] = '\0';
    decoded[rl_utf8_valid_length(rl_slice_of(decoded))] = '\0';
    return decoded;
}

void rl_reply_header(rl_grpc_outcome *outcome, rl_arena *arena, rl_slice line) {
    rl_slice name = rl_slice_cut(&line, ':');
    rl_slice value = rl_slice_trim(line);
    if (!value.length)
        return;
    if (rl_is_word(name, "grpc-message"))
        outcome->message = decode_message(arena, value);
    if (!rl_is_word(name, "grpc-status"))
        return;
    const char *digits = rl_copy(arena, value);
    outcome->has_status = value.length <= 2 && strspn(digits, "0123456789") == value.length;
    outcome->status = outcome->has_status ? (int)strtol(digits, NULL, 10) : 0;
}

/* Bytes that are read by position. Reading outside them gives zeros, and is remembered. */

typedef struct bytes {
    rl_slice all;
    bool is_overrun;
} bytes;

static rl_slice part(bytes *b, uint64_t at, uint64_t length) {
    b->is_overrun |= at > b->all.length || length > b->all.length - at;
    return b->is_overrun ? (rl_slice){"", 0} : (rl_slice){b->all.data + at, length};
}

static uint64_t little_endian(bytes *b, uint64_t at, size_t size) {
    rl_slice digits = part(b, at, size);
    uint64_t number = 0;
    for (size_t i = digits.length; i-- > 0;)
        number = number << 8 | (unsigned char)digits.data[i];
    return number;
}

/* FlatBuffers, in which Arrow describes its messages */

static uint64_t follow(bytes *b, uint64_t at) {
    return at + little_endian(b, at, 4);
}

/* Where a table keeps a field; 0 if it does not. */
static uint64_t field_of(bytes *b, uint64_t table, unsigned field) {
    uint64_t vtable = table - (uint64_t)(int32_t)little_endian(b, table, 4);
    uint64_t slot = 4 + 2 * (uint64_t)field;
    uint64_t offset = slot < little_endian(b, vtable, 2) ? little_endian(b, vtable + slot, 2) : 0;
    return offset ? table + offset : 0;
}

/* Arrow's stream: a schema, then a batch. Each has a marker and a size before its description, and
 * the batch has its buffers after. A column of text has three, and the last holds the text. */

enum { MESSAGE_HEADER = 2, BATCH_BUFFERS = 2, BATCH_COMPRESSION = 3 };
enum { PREFIX_SIZE = 8, TEXT_BUFFERS = 3, BUFFER_SIZE = 16 };

static bool only_text(rl_slice *out, rl_slice stream) {
    bytes b = {stream, false};
    uint64_t description = PREFIX_SIZE + little_endian(&b, 4, 4) + PREFIX_SIZE;
    uint64_t body = description + little_endian(&b, description - 4, 4);
    uint64_t batch = follow(&b, field_of(&b, follow(&b, description), MESSAGE_HEADER));
    uint64_t buffers = follow(&b, field_of(&b, batch, BATCH_BUFFERS));
    uint64_t last = buffers + 4 + (uint64_t)(TEXT_BUFFERS - 1) * BUFFER_SIZE;
    bool is_plain_text =
        little_endian(&b, buffers, 4) == TEXT_BUFFERS && !field_of(&b, batch, BATCH_COMPRESSION);
    *out = part(&b, body + little_endian(&b, last, 8), little_endian(&b, last + 8, 8));
    return is_plain_text && !b.is_overrun;
}

/* gRPC: each message comes after a byte that says whether it is compressed, and its size. */

enum { FRAME_SIZE = 5 };
enum { CONFIG_SERVER_SESSION = 4, EXECUTE_BATCH = 2, BATCH_ROWS = 1, BATCH_DATA = 2 };

static bool take_message(rl_slice *out, rl_slice *body) {
    if (body->length < FRAME_SIZE || body->data[0] != 0)
        return false;
    size_t length = 0;
    for (size_t i = 1; i < FRAME_SIZE; i++)
        length = length << 8 | (unsigned char)body->data[i];
    if (length > body->length - FRAME_SIZE)
        return false;
    *out = (rl_slice){body->data + FRAME_SIZE, length};
    *body = (rl_slice){out->data + length, body->length - FRAME_SIZE - length};
    return true;
}

bool rl_reply_session(rl_slice *out, rl_slice body) {
    rl_slice message;
    rl_proto_value session = {0};
    bool is_sound =
        take_message(&message, &body) && rl_proto_find(&session, message, CONFIG_SERVER_SESSION);
    *out = session.bytes;
    return is_sound && session.bytes.length;
}

bool rl_reply_cell(rl_slice *out, rl_slice body) {
    *out = (rl_slice){0};
    while (body.length) {
        rl_slice message;
        rl_proto_value batch;
        rl_proto_value rows;
        rl_proto_value data;
        if (!take_message(&message, &body) || !rl_proto_find(&batch, message, EXECUTE_BATCH) ||
            !rl_proto_find(&rows, batch.bytes, BATCH_ROWS) ||
            !rl_proto_find(&data, batch.bytes, BATCH_DATA))
            return false;
        if (rows.number && (rows.number > 1 || out->data || !only_text(out, data.bytes)))
            return false;
    }
    return true;
}
