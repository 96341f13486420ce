#include "server/latest.h"

#include <stdlib.h>

static rl_status renew(rl_latest *latest, int64_t version, rl_edition_maker *make, void *context,
                       rl_error *err) {
    rl_edition *edition = malloc(sizeof *edition);
    if (!edition)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *edition = (rl_edition){.version = version, .holders = 1};
    rl_status status = make(edition, context, err);
    if (status != RL_OK) {
        free(edition);
        return status;
    }
    rl_edition_give_back(latest->edition);
    latest->edition = edition;
    return RL_OK;
}

rl_status rl_latest_borrow(rl_edition **out, rl_latest *latest, int64_t version,
                           rl_edition_maker *make, void *context, rl_error *err) {
    rl_status status = RL_OK;
    pthread_mutex_lock(&latest->lock);
    if (!latest->edition || latest->edition->version != version || version < 0)
        status = renew(latest, version, make, context, err);
    *out = status == RL_OK ? latest->edition : NULL;
    if (*out)
        (*out)->holders++;
    pthread_mutex_unlock(&latest->lock);
    return status;
}

void rl_edition_give_back(rl_edition *edition) {
    if (!edition || --edition->holders)
        return;
    edition->destroy(edition->content);
    free(edition);
}

void rl_latest_release(rl_latest *latest) {
    rl_edition_give_back(latest->edition);
    latest->edition = NULL;
}
