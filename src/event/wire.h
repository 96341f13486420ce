/* The frames that pass between a client and an agent, and that hold events in spools and in NATS.
 *
 * A frame is its body's length in four bytes, its kind in one, and the body. Numbers are
 * little-endian. An event's body is described in wire.c; any other is two numbers of eight bytes
 * and a text that ends with a NUL. Programs keep the libftb that they were linked with, so kinds
 * and fields are only ever added, and a reader ignores whatever follows the fields that it knows.
 */
#ifndef RL_EVENT_WIRE_H
#define RL_EVENT_WIRE_H

#include "base/bytes.h"
#include "event/event.h"

enum { RL_WIRE_VERSION = 1, RL_FRAME_HEAD_BYTES = 5, RL_LONGEST_FRAME = 16384 };

typedef enum rl_frame_kind {
    RL_FRAME_EVENT = 1,

    /* From a client, which starts with HELLO and then keeps to one of the four roles. */
    RL_FRAME_HELLO = 16,  /* the version; a token */
    RL_FRAME_PUBLISH,     /* the publisher. Events follow, and the agent drops those that it has */
    RL_FRAME_FOLLOW,      /* the tape and the place reached on it, or zeros to start now */
    RL_FRAME_HISTORY,     /* a time; a subscription */
    RL_FRAME_STATE,       /* answered by DONE */
    RL_FRAME_SUBSCRIBE,   /* an id, and the place that it began after or 0; a subscription */
    RL_FRAME_UNSUBSCRIBE, /* an id */
    RL_FRAME_BYE,         /* the agent may forget this client */

    /* From an agent. */
    RL_FRAME_WELCOME = 32, /* its tape and the last place on it; the client's address */
    RL_FRAME_ACCEPTED,     /* the last serial */
    RL_FRAME_PAUSED,       /* why it reads no more for now */
    RL_FRAME_SUBSCRIBED,   /* an id, and the place that it begins after */
    RL_FRAME_REACHED,      /* a place, up to which it has sent all that it will */
    RL_FRAME_DONE,         /* any details */
    RL_FRAME_REFUSED,      /* why it hangs up */

    /* Between agents, and in their files. */
    RL_FRAME_TRAIL = 48, /* a sequence; the topic that it was the last of, or none for any other */
    RL_FRAME_BEAT, /* its last sequence if not yet in the journal, its silence or 0 to leave; a node
                    */
    RL_FRAME_LEASE,     /* where the watcher's roll is in the journal */
    RL_FRAME_IDENTITY,  /* the origin, and the place that it began after; the boot's id */
    RL_FRAME_PROGRESS,  /* the place journaled, the journal's message swept; when that was made */
    RL_FRAME_WATERMARK, /* an origin and a sequence */
    RL_FRAME_INTEREST,  /* the time it began or 0 once settled, the place it began after; a pattern
                         */
} rl_frame_kind;

typedef struct rl_frame {
    rl_frame_kind kind;
    rl_slice whole, body;
} rl_frame;

/* Takes a frame off `*rest`. False if it has not all come, or is too long. */
bool rl_frame_take(rl_frame *out, rl_slice *rest);
/* Whether the frame that starts `rest` never will be taken. */
bool rl_frame_is_too_long(rl_slice rest);

typedef struct rl_message {
    rl_frame_kind kind;
    uint64_t first, second;
    rl_slice text; /* once read, followed by a NUL */
} rl_message;

void rl_message_write(rl_bytes *out, rl_message message);
bool rl_message_read(rl_message *out, const rl_frame *frame);

/* `event` has passed rl_event_check. */
void rl_event_write(rl_bytes *out, const rl_event *event);
/* Borrows from the frame. Checks its structure only, so a stranger's needs rl_event_check too. */
bool rl_event_read(rl_event *out, const rl_frame *frame);
/* Takes the next event off `*rest`, passing over anything else. `frame` may be NULL. */
bool rl_event_take(rl_event *out, rl_frame *frame, rl_slice *rest);

#endif
