#include "kernel/loader.h"

#include "kernel/tidy.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 4,
    PREFETCH_SAMPLES = 4,         /* a cache line */
    SAMPLES_PER_THREAD = 1 << 14, /* with fewer, starting a thread costs more than it saves */
    CLAIMS_PER_THREAD = 64,       /* enough to even out the load, too few to contend */
};

/* What one thread saw of one series. */
typedef struct piece {
    rl_series series;
    size_t capacity;
    struct piece *next; /* another thread's piece of the same series */
} piece;

struct rl_series_sink {
    rl_key_index keys;
    piece *pieces; /* by the number of their key */
    size_t piece_capacity;
    bool is_counter;
};

rl_series_sink *rl_series_loader_sink(rl_series_loader *loader) {
    rl_series_sink *sink = rl_per_thread_get(&loader->sinks, sizeof *sink);
    if (sink) {
        sink->keys.width = loader->key_width;
        sink->is_counter = loader->is_counter;
    }
    return sink;
}

static size_t doubled(size_t capacity) {
    return capacity > 0 ? 2 * capacity : FIRST_CAPACITY;
}

static bool add_pieces(rl_series_sink *sink) {
    size_t capacity = doubled(sink->piece_capacity);
    piece *pieces = realloc(sink->pieces, capacity * sizeof *pieces);
    if (!pieces)
        return false;
    for (size_t i = sink->piece_capacity; i < capacity; i++)
        pieces[i] = (piece){.series.is_counter = sink->is_counter};
    sink->pieces = pieces;
    sink->piece_capacity = capacity;
    return true;
}

static bool resize(piece *resized, size_t capacity) {
    rl_series *series = &resized->series;
    void *samples = realloc(series->samples, capacity * rl_sample_size(series->is_counter));
    if (!samples)
        return false;
    series->samples = samples;
    resized->capacity = capacity;
    return true;
}

bool rl_series_sink_add(rl_series_sink *sink, const rl_key_part *key, int64_t time, double value,
                        double residue) {
    size_t number = rl_key_index_add(&sink->keys, key);
    if (number == RL_KEY_ABSENT || (number == sink->piece_capacity && !add_pieces(sink)))
        return false;
    piece *target = &sink->pieces[number];
    if (target->series.count == target->capacity && !resize(target, doubled(target->capacity)))
        return false;

    /* Rows in time order visit more arrays in turn than the processor can follow by itself. */
    if (target->capacity - target->series.count > PREFETCH_SAMPLES)
        __builtin_prefetch(rl_series_at(&target->series, target->series.count + PREFETCH_SAMPLES));
    rl_sample *sample = rl_series_at(&target->series, target->series.count++);
    sample->time = time;
    sample->value = value;
    if (sink->is_counter)
        sample->residue[0] = residue;
    return true;
}

void rl_series_loader_release(rl_series_loader *loader) {
    for (rl_thread_block *block = loader->sinks.first; block; block = block->next) {
        rl_series_sink *sink = block->memory;
        for (size_t i = 0; i < sink->piece_capacity; i++)
            free(sink->pieces[i].series.samples);
        free(sink->pieces);
        rl_key_index_release(&sink->keys);
    }
    rl_per_thread_release(&loader->sinks);
}

/* The making of a set, shared by the threads that do it. */
typedef struct assembly {
    rl_series_set *set;
    piece **pieces; /* for each series of the set, a linked list */
    size_t samples;
    size_t claim_size;
    atomic_size_t claimed;
    _Atomic rl_status status;
    const atomic_bool *cancelled;
} assembly;

static rl_status link_sink(assembly *work, rl_series_sink *sink) {
    for (size_t i = 0; i < sink->keys.count; i++) {
        if (*work->cancelled)
            return RL_ERR_CANCELLED;
        size_t number = rl_key_index_add(&work->set->keys, rl_key_index_get(&sink->keys, i));
        if (number == RL_KEY_ABSENT)
            return RL_ERR_SYSTEM;
        sink->pieces[i].next = work->pieces[number];
        work->pieces[number] = &sink->pieces[i];
        work->samples += sink->pieces[i].series.count;
    }
    rl_key_index_release(&sink->keys);
    return RL_OK;
}

/* Numbers the set's keys, and lists the pieces of each. */
static rl_status link_pieces(assembly *work, rl_series_loader *loader) {
    size_t most_series = 0;
    for (rl_thread_block *block = loader->sinks.first; block; block = block->next)
        most_series += ((rl_series_sink *)block->memory)->keys.count;
    work->pieces = (piece **)calloc(most_series + 1, sizeof(piece *));
    if (!work->pieces)
        return RL_ERR_SYSTEM;

    rl_status status = RL_OK;
    for (rl_thread_block *block = loader->sinks.first; block && status == RL_OK;
         block = block->next)
        status = link_sink(work, block->memory);
    return status;
}

/* Moves the pieces end to end into `out`, freeing each as it goes to keep the peak low. */
static bool join_pieces(rl_series *out, piece *first) {
    size_t total = first->series.count;
    for (const piece *other = first->next; other; other = other->next)
        total += other->series.count;
    if (!resize(first, total))
        return false;

    *out = first->series;
    first->series.samples = NULL;
    for (piece *other = first->next; other; other = other->next) {
        memcpy(rl_series_at(out, out->count), other->series.samples,
               other->series.count * rl_sample_size(out->is_counter));
        out->count += other->series.count;
        free(other->series.samples);
        other->series.samples = NULL;
    }
    return true;
}

static rl_status build_series(assembly *work, size_t number) {
    rl_series *series = &work->set->series[number];
    if (*work->cancelled)
        return RL_ERR_CANCELLED;
    if (!join_pieces(series, work->pieces[number]))
        return RL_ERR_SYSTEM;
    return rl_series_tidy(series, work->cancelled);
}

static void *build_share(void *context) {
    assembly *work = context;
    size_t count = work->set->keys.count;
    for (size_t first; (first = atomic_fetch_add(&work->claimed, work->claim_size)) < count;) {
        for (size_t i = first; i < first + work->claim_size && i < count; i++) {
            rl_status status = build_series(work, i);
            if (status != RL_OK)
                work->status = status;
            if (work->status != RL_OK)
                return NULL;
        }
    }
    return NULL;
}

/* This thread works too, so one that cannot be started costs only time. */
static rl_status build_in_parallel(assembly *work, size_t threads) {
    work->claim_size = work->set->keys.count / (threads * CLAIMS_PER_THREAD) + 1;
    pthread_t *others = calloc(threads, sizeof *others);
    size_t started = 0;
    while (others && started + 1 < threads &&
           pthread_create(&others[started], NULL, build_share, work) == 0)
        started++;
    build_share(work);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    free(others);
    return work->status;
}

static rl_status assemble(assembly *work, rl_series_loader *loader, int threads) {
    rl_status status = link_pieces(work, loader);
    if (status != RL_OK)
        return status;

    rl_series_set *set = work->set;
    set->series = calloc(set->keys.count + 1, sizeof *set->series);
    set->offsets = calloc(set->keys.count + 1, sizeof *set->offsets);
    if (!set->series || !set->offsets)
        return RL_ERR_SYSTEM;

    size_t allowed = threads > 1 ? (size_t)threads : 1;
    size_t useful = work->samples / SAMPLES_PER_THREAD + 1;
    status = build_in_parallel(work, allowed < useful ? allowed : useful);
    for (size_t i = 0; i < set->keys.count; i++)
        set->offsets[i + 1] = set->offsets[i] + set->series[i].count;
    return status;
}

rl_status rl_series_loader_finish(rl_series_set **out, rl_series_loader *loader, int threads,
                                  const atomic_bool *cancelled) {
    assembly work = {.set = calloc(1, sizeof *work.set), .cancelled = cancelled};
    rl_status status = RL_ERR_SYSTEM;
    if (work.set) {
        work.set->keys.width = loader->key_width;
        status = assemble(&work, loader, threads);
    }
    free((void *)work.pieces);
    rl_series_loader_release(loader);

    *out = status == RL_OK ? work.set : NULL;
    if (status != RL_OK)
        rl_series_set_destroy(work.set);
    return status;
}
