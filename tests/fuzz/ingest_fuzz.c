/* Text as a server takes it, in both protocols, into a real store. The rows that are acknowledged
 * must be in the log, and have the same cells once they are sealed. */
#include "fuzz/fuzzing.h"
#include "ingest/points.h"
#include "store/slab.h"
#include "store/upkeep.h"

#include <ftw.h>

#define STORE "store"

/* Syncing would take most of the time. */
int fsync(int file) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    (void)file;
    return 0;
}

int fdatasync(int file) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    return fsync(file);
}

typedef struct digest {
    size_t logged_rows;
    uint64_t hash;
} digest;

/* Sealing may widen an integer. */
static uint64_t hash_of(const rl_slab_rows *rows, uint8_t type, uint64_t word) {
    if (type == RL_STORED_TEXT)
        return rl_index_hash(rows->texts.names.items[word]);
    int64_t whole = (int64_t)word;
    if (type == RL_STORED_INTEGER && whole >= -(INT64_C(1) << 53) && whole <= INT64_C(1) << 53)
        memcpy(&word, &(double){(double)whole}, sizeof word);
    if (type == RL_STORED_UNSIGNED && word <= UINT64_C(1) << 53)
        memcpy(&word, &(double){(double)word}, sizeof word);
    return word + 1;
}

static void add_slab(digest *d, rl_slab_reader *reader, const rl_slab *slab) {
    const rl_slab_rows *rows = NULL;
    require(rl_slab_open(&rows, reader, slab, NULL) == RL_OK);
    RL_EACH (piece, slab->pieces)
        d->logged_rows += piece->block ? piece->rows : 0;
    RL_EACH (field, slab->lookup->fields) {
        rl_slab_cells cells;
        require(rl_slab_column(&cells, reader, *field, NULL) == RL_OK);
        for (size_t row = 0; row < rows->count; row++)
            d->hash = d->hash * 1099511628211 +
                      (cells.types[row] ? hash_of(rows, cells.types[row], cells.words[row]) : 0);
    }
}

static digest digest_of_store(void) {
    digest d = {0};
    rl_snapshot *snapshot = NULL;
    require(rl_snapshot_open(&snapshot, STORE, RL_ALL_LOGS, NULL) == RL_OK);
    rl_arena *arena = &snapshot->arena;
    rl_slab_reader *reader = rl_slab_reader_create();
    rl_store_tables tables = rl_schema_tables(arena, snapshot->manifest);
    RL_EACH (table, tables) {
        rl_lookup lookup = {snapshot, *table, .from_us = INT64_MIN, .to_us = INT64_MAX};
        RL_EACH (field, (*table)->fields)
            RL_PUSH(arena, &lookup.fields, field);
        rl_slab_list slabs;
        require(rl_lookup_slabs(&slabs, arena, &lookup, NULL) == RL_OK);
        RL_EACH (slab, slabs)
            add_slab(&d, reader, slab);
    }
    require(!snapshot->damage.count);
    rl_slab_reader_destroy(reader);
    rl_snapshot_close(snapshot);
    return d;
}

static void check_sealing(rl_store *store, size_t rows) {
    static const atomic_bool never;
    rl_arena arena = {0};
    digest logged = digest_of_store();
    require(rl_store_seal(&(rl_upkeep){store, true, &never, .arena = &arena}, 0, NULL) == RL_OK);
    digest sealed = digest_of_store();
    require(logged.logged_rows == rows && !sealed.logged_rows && sealed.hash == logged.hash);
    rl_arena_release(&arena);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

/* The store stays open for as long as it is empty. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int64_t precisions[] = {0, 1000, 1000000000, RL_PRECISION_BY_SIZE};
    static rl_store *store;
    rl_error err = {0};
    if (!store) {
        nftw(STORE, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        require(rl_store_open(&store, STORE, &(rl_store_options){.creates = true}, &err) == RL_OK);
    }
    size_t rows = 0;
    for (rl_points_format format = RL_POINTS_INFLUX; format <= RL_POINTS_PROMETHEUS; format++) {
        rl_points_outcome outcome;
        rl_points_options options = {format, precisions[size % RL_COUNT_OF(precisions)],
                                     .node = format == RL_POINTS_PROMETHEUS ? "target" : NULL};
        rl_status status = rl_ingest_points(&outcome, store, slice_of(data, size), &options, &err);
        require(outcome.bad_lines ? outcome.refusal == RL_REFUSED_MALFORMED && err.message[0]
                                  : status == RL_OK);
        rows += outcome.rows;
    }
    if (rows) {
        check_sealing(store, rows);
        rl_store_close(store);
        store = NULL;
    }
    return 0;
}
