/* Databases that are emptied and kept, since starting DuckDB takes longer than many questions. */
#include "db/internal.h"

#include <stdlib.h>

enum { MOST_SPARES = 4 };

struct rl_db_spares {
    pthread_mutex_t lock;
    rl_db *kept[MOST_SPARES];
    size_t count;
    size_t unneeded; /* the least that `count` has been since they were thinned */
};

rl_db_spares *rl_db_spares_create(void) {
    rl_db_spares *spares = calloc(1, sizeof *spares);
    if (spares)
        pthread_mutex_init(&spares->lock, NULL);
    return spares;
}

void rl_db_spares_destroy(rl_db_spares *spares) {
    if (!spares)
        return;
    for (size_t i = 0; i < spares->count; i++)
        rl_db_destroy(spares->kept[i]);
    pthread_mutex_destroy(&spares->lock);
    free(spares);
}

rl_db *rl_db_spares_take(rl_db_spares *spares) {
    pthread_mutex_lock(&spares->lock);
    rl_db *db = spares->count ? spares->kept[--spares->count] : NULL;
    if (spares->unneeded > spares->count)
        spares->unneeded = spares->count;
    pthread_mutex_unlock(&spares->lock);
    return db;
}

void rl_db_spares_thin(rl_db_spares *spares) {
    if (!spares)
        return;
    rl_db *surplus[MOST_SPARES];
    size_t count = 0;
    pthread_mutex_lock(&spares->lock);
    while (count < spares->unneeded && spares->count > 1)
        surplus[count++] = spares->kept[--spares->count];
    spares->unneeded = spares->count;
    pthread_mutex_unlock(&spares->lock);
    for (size_t i = 0; i < count; i++)
        rl_db_destroy(surplus[i]);
}

bool rl_db_spares_keep(rl_db_spares *spares, rl_db *db) {
    pthread_mutex_lock(&spares->lock);
    bool has_room = spares->count < MOST_SPARES;
    if (has_room)
        spares->kept[spares->count++] = db;
    pthread_mutex_unlock(&spares->lock);
    return has_room;
}
