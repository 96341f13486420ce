#include "event/wire.h"

#include <assert.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are little-endian");

enum { IS_RESPONSE = 1, MAY_QUENCH = 2, IS_FOREIGN = 4, TEXT_COUNT = 12 };

/* An event's body is this, and then each text with a NUL after it. */
typedef struct event_head {
    uint64_t origin, sequence, place, publisher, serial, repeats;
    int64_t time_us, accepted_us;
    uint32_t pid;
    uint16_t seqnum, flags;
    uint16_t lengths[TEXT_COUNT];
} event_head;

static_assert(sizeof(event_head) == 96, "a head has no padding");

/* Frames */

static size_t whole_length(rl_slice rest) {
    uint32_t body = 0;
    if (rest.length >= sizeof body)
        memcpy(&body, rest.data, sizeof body);
    return (size_t)body + RL_FRAME_HEAD_BYTES;
}

bool rl_frame_is_too_long(rl_slice rest) {
    return whole_length(rest) > RL_LONGEST_FRAME;
}

bool rl_frame_take(rl_frame *out, rl_slice *rest) {
    size_t length = whole_length(*rest);
    if (length > rest->length || length > RL_LONGEST_FRAME)
        return false;
    *out = (rl_frame){(unsigned char)rest->data[RL_FRAME_HEAD_BYTES - 1],
                      {rest->data, length},
                      {rest->data + RL_FRAME_HEAD_BYTES, length - RL_FRAME_HEAD_BYTES}};
    *rest = (rl_slice){rest->data + length, rest->length - length};
    return true;
}

/* There is room. */
static void put(rl_bytes *bytes, const void *data, size_t length) {
    if (length)
        memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
}

static void write_frame(rl_bytes *out, rl_frame_kind kind, rl_slice head, const rl_slice *texts,
                        size_t count) {
    uint32_t length = (uint32_t)head.length;
    for (size_t i = 0; i < count; i++)
        length += (uint32_t)texts[i].length + 1;
    if (!rl_bytes_reserve(out, RL_FRAME_HEAD_BYTES + length))
        return;
    put(out, &length, sizeof length);
    out->data[out->length++] = (char)kind;
    put(out, head.data, head.length);
    for (size_t i = 0; i < count; i++) {
        put(out, texts[i].data, texts[i].length);
        out->data[out->length++] = '\0';
    }
}

void rl_message_write(rl_bytes *out, rl_message message) {
    const uint64_t numbers[] = {message.first, message.second};
    write_frame(out, message.kind, (rl_slice){(const char *)numbers, sizeof numbers}, &message.text,
                1);
}

bool rl_message_read(rl_message *out, const rl_frame *frame) {
    uint64_t numbers[2];
    rl_slice body = frame->body;
    if (frame->kind == RL_FRAME_EVENT || body.length <= sizeof numbers ||
        body.data[body.length - 1])
        return false;
    memcpy(numbers, body.data, sizeof numbers);
    *out = (rl_message){frame->kind,
                        numbers[0],
                        numbers[1],
                        {body.data + sizeof numbers, body.length - sizeof numbers - 1}};
    return true;
}

/* Events */

#define EACH_STRING(X, e)                                                                          \
    X((e)->space), X((e)->name), X((e)->severity), X((e)->job), X((e)->client), X((e)->node),      \
        X((e)->started), X((e)->address), X((e)->user), X((e)->reporter)
#define AS_SLICE(string) rl_slice_of((string) ? (string) : "")
#define AS_ADDRESS(string) &(string)

void rl_event_write(rl_bytes *out, const rl_event *event) {
    const rl_slice texts[TEXT_COUNT] = {EACH_STRING(AS_SLICE, event), event->payload,
                                        event->details};
    event_head head = {
        .origin = event->origin,
        .sequence = event->sequence,
        .place = event->place,
        .publisher = event->publisher,
        .serial = event->serial,
        .repeats = event->repeats,
        .time_us = event->time_us,
        .accepted_us = event->accepted_us,
        .pid = event->pid,
        .seqnum = event->seqnum,
        .flags = (uint16_t)(event->is_response * IS_RESPONSE | event->may_quench * MAY_QUENCH |
                            event->is_foreign * IS_FOREIGN),
    };
    for (size_t i = 0; i < TEXT_COUNT; i++)
        head.lengths[i] = (uint16_t)texts[i].length;
    write_frame(out, RL_FRAME_EVENT, (rl_slice){(const char *)&head, sizeof head}, texts,
                TEXT_COUNT);
}

bool rl_event_read(rl_event *out, const rl_frame *frame) {
    event_head head;
    if (frame->kind != RL_FRAME_EVENT || frame->body.length < sizeof head)
        return false;
    memcpy(&head, frame->body.data, sizeof head);
    rl_slice texts[TEXT_COUNT];
    for (size_t i = 0, at = sizeof head; i < TEXT_COUNT; at += texts[i++].length + 1) {
        if (head.lengths[i] >= frame->body.length - at || frame->body.data[at + head.lengths[i]])
            return false;
        texts[i] = (rl_slice){frame->body.data + at, head.lengths[i]};
    }
    *out = (rl_event){
        .origin = head.origin,
        .sequence = head.sequence,
        .place = head.place,
        .publisher = head.publisher,
        .serial = head.serial,
        .repeats = head.repeats,
        .time_us = head.time_us,
        .accepted_us = head.accepted_us,
        .pid = head.pid,
        .seqnum = head.seqnum,
        .is_response = head.flags & IS_RESPONSE,
        .may_quench = head.flags & MAY_QUENCH,
        .is_foreign = head.flags & IS_FOREIGN,
        .payload = texts[TEXT_COUNT - 2],
        .details = texts[TEXT_COUNT - 1],
    };
    const char **strings[] = {EACH_STRING(AS_ADDRESS, out)};
    for (size_t i = 0; i < RL_COUNT_OF(strings); i++)
        *strings[i] = texts[i].data;
    return true;
}

bool rl_event_take(rl_event *out, rl_frame *frame, rl_slice *rest) {
    rl_frame unwanted;
    for (frame = frame ? frame : &unwanted; rl_frame_take(frame, rest);)
        if (rl_event_read(out, frame))
            return true;
    return false;
}
