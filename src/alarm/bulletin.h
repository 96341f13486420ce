/* What composite events and alerts share: how they are named, worded and sent. */
#ifndef RL_ALARM_BULLETIN_H
#define RL_ALARM_BULLETIN_H

#include "catalog/document.h"
#include "event/event.h"

/* The event that ends NAME is NAME_ENDED. */
#define RL_ENDED "_ENDED"

/* With its terminator, it fills the payload of FTB. */
enum { RL_LONGEST_BULLETIN = 367 };

typedef struct rl_bulletin_sink {
    /* The event's text lasts for the call. After false it is offered again later, as things then
     * stand. */
    bool (*send)(void *context, const rl_event *event);
    void *context;
} rl_bulletin_sink;

/* The entry's key in capitals, if that can name an event, and one that ends it. */
bool rl_read_bulletin_name(const char **out, const rl_reader *reader, const rl_entry *entry);
/* These leave `*out` as it is when `entry` is NULL. */
bool rl_read_severity(rl_severity *out, const rl_reader *reader, const rl_entry *entry);
bool rl_read_duration(int64_t *out_us, const rl_reader *reader, const rl_entry *entry,
                      int64_t least_us, int64_t most_us);

/* At most `most` bytes of `text`, with "..." if there is more, and '?' for a control character or a
 * stray byte. */
const char *rl_fitted(rl_arena *arena, rl_slice text, size_t most);

#endif
