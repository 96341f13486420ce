#include "source/integrity.h"

#include "base/cores.h"
#include "base/thread.h"
#include "format/stream.h"

#include <stdatomic.h>

enum { MOST_THREADS = 16 };

typedef struct queue {
    const rl_db *db;
    rl_strings paths;
    atomic_size_t next;
    atomic_size_t first_bad; /* `paths.count` if none */
} queue;

/* Counting lines is worth its time only when there is an error to put them in. */
static rl_status unpack(const rl_db *db, const char *path, rl_error *err) {
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    if (status != RL_OK)
        return status;
    int64_t line = 1;
    while (status == RL_OK && !rl_stream_is_complete(stream)) {
        rl_slice window = rl_stream_window(stream);
        for (size_t i = 0; err && i < window.length; i++)
            line += window.data[i] == '\n';
        rl_stream_consume(stream, window.length);
        if (rl_db_cancelled(db))
            status = rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
        else
            status = rl_stream_extend(stream, err);
    }
    rl_location where = rl_stream_location(stream, line);
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &where);
    rl_stream_close(stream);
    return status;
}

/* Files are handed out in order, so all before a bad one are finished by the time all stop. */
static void *work(void *context) {
    queue *q = context;
    for (size_t index; (index = q->next++) < q->first_bad;) {
        if (unpack(q->db, q->paths.items[index], NULL) == RL_OK)
            continue;
        size_t known = q->first_bad;
        while (index < known && !atomic_compare_exchange_weak(&q->first_bad, &known, index)) {
        }
    }
    return NULL;
}

rl_status rl_integrity_check(const rl_db *db, rl_strings paths, rl_error *err) {
    queue q = {.db = db, .paths = paths, .first_bad = paths.count};
    pthread_t helpers[MOST_THREADS - 1];
    size_t wanted = (size_t)rl_usable_cores();
    size_t started = 0;
    /* This thread works too, so a helper that cannot start only costs time. */
    while (started < RL_COUNT_OF(helpers) && started + 1 < wanted && started + 1 < paths.count &&
           rl_thread_start(&helpers[started], work, &q, NULL) == RL_OK)
        started++;
    work(&q);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);

    /* If the fault has gone, as when a writer has finished the file, the rest are still to do. */
    rl_status status = RL_OK;
    for (size_t i = q.first_bad; i < paths.count && status == RL_OK; i++)
        status = unpack(db, paths.items[i], err);
    return status;
}
