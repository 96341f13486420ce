#include "depot/exchange.h"

rl_status rl_exchange_type(rl_field_type *out, const rl_exchange *x, rl_error *err) {
    uint32_t type = x->request->type;
    *out = type == RL_STAGE_FLOAT ? RL_FIELD_F32 : RL_FIELD_F64;
    if (type == RL_STAGE_FLOAT || type == RL_STAGE_DOUBLE)
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL,
                   "a type is RL_STAGE_FLOAT or RL_STAGE_DOUBLE, not %" PRIu32, type);
}

bool rl_exchange_is_gone(const rl_exchange *x, const rl_version *version) {
    return version ? !version->is_held : x->request->version <= x->variable->forgotten;
}

rl_status rl_refuse_gone(const rl_exchange *x, rl_status status, rl_error *err) {
    return rl_fail(err, status, NULL, RL_VERSION_OF " was released, and is gone",
                   x->request->version, x->request->name);
}

rl_status rl_refuse_for_now(const rl_exchange *x, const rl_version *version, rl_error *err) {
    int64_t number = x->request->version;
    const char *name = x->request->name;
    if (!version)
        return rl_fail(err, RL_ERR_TIMEOUT, NULL, RL_VERSION_OF " was not put in time", number,
                       name);
    if (version->verdict.state == RL_STAGE_SUSPECT)
        return rl_fail(err, RL_ERR_TIMEOUT, NULL,
                       RL_VERSION_OF " is suspect, and was not repaired in time", number, name);
    if (rl_version_is_complete(version))
        return rl_fail(err, RL_ERR_TIMEOUT, NULL, RL_VERSION_OF " was not checked in time", number,
                       name);
    return rl_fail(err, RL_ERR_TIMEOUT, NULL,
                   RL_VERSION_OF " was not complete in time: it has %" PRId64 " of %" PRId64
                                 " points",
                   number, name, version->points, rl_box_points(rl_grid_box(&x->variable->grid)));
}

rl_status rl_refuse_suspect(const rl_exchange *x, const rl_version *version, rl_error *err) {
    const rl_stage_verdict *verdict = &version->verdict;
    char at[RL_AXES_TEXT_SIZE];
    if (!verdict->is_checked)
        return rl_fail(err, RL_ERR_SUSPECT, NULL,
                       RL_VERSION_OF " is suspect: its check failed to run", version->number,
                       x->variable->name);
    return rl_fail(err, RL_ERR_SUSPECT, NULL, RL_VERSION_OF " is suspect: a %s alarm at %s",
                   version->number, x->variable->name, verdict->detector,
                   rl_axes_text(at, verdict->at, x->variable->grid.dimensions, ','));
}
