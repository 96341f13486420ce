#include "store/log_index.h"

#include <pthread.h>

/* The one being written, and any that are still being sealed. */
enum { LOGS_REMEMBERED = 4 };

typedef struct known_block {
    rl_block_head head;
    size_t offset, text_offset, text_length;
} known_block;

typedef struct known_log {
    rl_arena arena;
    int64_t number;
    rl_log_reader reader; /* without its bytes */
    RL_ARRAY(known_block) blocks;
} known_log;

static struct {
    pthread_mutex_t lock;
    bool is_on;
    known_log logs[LOGS_REMEMBERED];
} memory = {.lock = PTHREAD_MUTEX_INITIALIZER};

void rl_log_index_remember(void) {
    pthread_mutex_lock(&memory.lock);
    memory.is_on = true;
    pthread_mutex_unlock(&memory.lock);
}

static bool is_about(const known_log *known, const rl_snapshot_log *log) {
    return known->number == log->number && known->reader.salt == log->reader.salt;
}

/* Another thread may have seen more of the log than this one has mapped. */
static void recall(rl_snapshot_log *log, rl_arena *arena, const known_log *known) {
    rl_slice bytes = log->reader.bytes;
    if (!is_about(known, log) || known->reader.end > bytes.length)
        return;
    log->reader = known->reader;
    log->reader.bytes = bytes;
    RL_EACH (block, known->blocks)
        RL_PUSH(arena, &log->blocks,
                {block->head,
                 bytes.data + block->offset,
                 {bytes.data + block->text_offset, block->text_length}});
}

static void remember(known_log *known, const rl_snapshot_log *log) {
    const char *start = log->reader.bytes.data;
    if (!is_about(known, log)) {
        rl_arena_release(&known->arena);
        *known = (known_log){.number = log->number};
    }
    if (known->reader.end > log->reader.end)
        return;
    known->reader = log->reader;
    known->reader.bytes = (rl_slice){0};
    for (size_t i = known->blocks.count; i < log->blocks.count; i++) {
        const rl_log_block *block = &log->blocks.items[i];
        RL_PUSH(&known->arena, &known->blocks,
                {block->head, (size_t)(block->bytes - start), (size_t)(block->text.data - start),
                 block->text.length});
    }
}

void rl_log_index(rl_snapshot_log *log, rl_arena *arena, bool is_thorough) {
    known_log *known = &memory.logs[log->number % LOGS_REMEMBERED];
    pthread_mutex_lock(&memory.lock);
    bool remembers = memory.is_on && !is_thorough;
    if (remembers)
        recall(log, arena, known);
    pthread_mutex_unlock(&memory.lock);

    for (rl_slice record; rl_log_next(&record, &log->reader);)
        for (rl_log_block block = {0}; rl_block_next(&block, record);)
            RL_PUSH(arena, &log->blocks, block);

    pthread_mutex_lock(&memory.lock);
    if (remembers)
        remember(known, log);
    pthread_mutex_unlock(&memory.lock);
}
