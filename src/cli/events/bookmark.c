/* The first line has the format's name and two times. Each other has the id of the latest event
 * from one agent. */
#include "cli/events/bookmark.h"

#include "base/small_file.h"
#include "base/time.h"
#include "cli/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADING "racklens bookmark 1 "
#define LONGEST_ABSENCE_US (3600 * RL_SECOND_US)
/* For clocks that differ, and events that were on their way. The marks keep any from coming twice.
 */
#define OVERLAP_US (300 * RL_SECOND_US)

static bool parse(rl_bookmark *b, rl_feed *feed, rl_slice text) {
    rl_slice line = rl_slice_cut(&text, '\n');
    if (!rl_slice_strip_start(&line, HEADING) ||
        !rl_time_parse(&b->first_us, rl_slice_cut(&line, ' '), NULL, RL_EPOCH_US) || !line.data ||
        !rl_time_parse(&b->reached_us, line, NULL, RL_EPOCH_US))
        return false;
    while (text.length) {
        rl_event event;
        if (!rl_notice_read_id(&event, rl_copy(feed->call->arena, rl_slice_cut(&text, '\n'))))
            return false;
        rl_marks_add(&feed->marks, feed->call->arena, &event);
    }
    return true;
}

static rl_status cannot(const char *verb, const char *path, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot %s '%s': %s", verb, path, strerror(errno));
}

rl_status rl_bookmark_open(rl_bookmark *b, rl_feed *feed, rl_error *err) {
    rl_arena *arena = feed->call->arena;
    const char *lock = rl_format(arena, "%s.lock", b->path);
    int file = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600); /* held until the process ends */
    if (file < 0)
        return cannot("write", lock, err);
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        close(file);
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "another reactor is using '%s'", b->path);
    }
    b->reached_us = b->first_us;
    if (access(b->path, F_OK) != 0)
        return rl_bookmark_save(b, feed, err);

    rl_slice text;
    rl_status status = rl_small_file_read(&text, arena, b->path, err);
    if (status != RL_OK)
        return status;
    if (!parse(b, feed, text))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is not a bookmark", b->path);
    int64_t earliest_us =
        feed->since_us != INT64_MIN ? feed->since_us : rl_time_now() - LONGEST_ABSENCE_US;
    char from[RL_TIME_TEXT_SIZE], to[RL_TIME_TEXT_SIZE];
    if (earliest_us > b->reached_us)
        rl_cli_warn(feed->call, "events from %s to %s are too old to act on (see --since)",
                    rl_time_format(from, b->reached_us, NULL),
                    rl_time_format(to, earliest_us, NULL));
    feed->since_us = b->reached_us - OVERLAP_US;
    feed->since_us = feed->since_us > earliest_us ? feed->since_us : earliest_us;
    return RL_OK;
}

rl_status rl_bookmark_save(const rl_bookmark *b, const rl_feed *feed, rl_error *err) {
    rl_arena scratch = {0};
    const char *temporary = rl_format(&scratch, "%s.new", b->path);
    FILE *file = fopen(temporary, "we");
    if (file) {
        char first[RL_TIME_TEXT_SIZE], reached[RL_TIME_TEXT_SIZE], id[RL_EVENT_ID_SIZE];
        fprintf(file, HEADING "%s %s\n", rl_time_format(first, b->first_us, NULL),
                rl_time_format(reached, b->reached_us, NULL));
        /* Agents come and go, and the next run will not look back as far as the old ones' events.
         */
        RL_EACH (mark, feed->marks.latest)
            if (mark->added_us > b->reached_us - OVERLAP_US - LONGEST_ABSENCE_US)
                fprintf(file, "%s\n",
                        rl_event_id(
                            id, &(rl_event){.origin = mark->origin, .sequence = mark->sequence}));
    }
    bool is_whole = file && fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0;
    rl_status status =
        is_whole && rename(temporary, b->path) == 0 ? RL_OK : cannot("write", b->path, err);
    if (file)
        fclose(file);
    rl_arena_release(&scratch);
    return status;
}
