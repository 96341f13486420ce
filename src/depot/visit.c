#include "depot/visit.h"

#include "base/utf8.h"
#include "depot/transfer.h"

#include <stdio.h>
#include <string.h>

static rl_status hello(rl_exchange *x, rl_error *err) {
    (void)err;
    rl_slice job = {x->request->name, strnlen(x->request->name, RL_STAGE_JOB_SIZE - 1)};
    snprintf(x->visit->job, RL_STAGE_JOB_SIZE, "%.*s", (int)rl_utf8_valid_length(job), job.data);
    return RL_OK;
}

static rl_status define(rl_exchange *x, rl_error *err) {
    const rl_stage_request *request = x->request;
    rl_field_type type;
    rl_grid grid;
    if (rl_stage_name_check(request->name, err) != RL_OK ||
        rl_exchange_type(&type, x, err) != RL_OK ||
        rl_grid_make(&grid, type, request->dimensions, request->box.count, err) != RL_OK)
        return RL_ERR_USAGE;
    return rl_version_shelf_define(x->shelf, request->name, &grid, err);
}

static rl_status await(rl_exchange *x, rl_error *err) {
    const rl_version *version = rl_variable_find(x->variable, x->request->version);
    if (!version && rl_exchange_is_gone(x, NULL))
        return rl_refuse_gone(x, RL_ERR_NO_ANSWER, err);
    if (!version || version->verdict.state == RL_STAGE_PENDING)
        return rl_refuse_for_now(x, version, err);
    x->reply->verdict = version->verdict;
    return RL_OK;
}

static rl_status accept_alarm(rl_exchange *x, rl_error *err) {
    rl_version *version = rl_variable_find(x->variable, x->request->version);
    if (!version || version->verdict.state == RL_STAGE_PENDING)
        return rl_fail(err, RL_ERR_USAGE, NULL, RL_VERSION_OF " has no verdict to overrule",
                       x->request->version, x->request->name);
    if (version->is_damaged)
        return rl_refuse_suspect(x, version, err);
    if (version->verdict.state == RL_STAGE_SUSPECT)
        version->verdict = (rl_stage_verdict){.state = RL_STAGE_CLEAN, .is_checked = true};
    rl_version_shelf_tidy(x->shelf, x->variable);
    return RL_OK;
}

static rl_status last_clean(rl_exchange *x, rl_error *err) {
    (void)err;
    x->reply->version = rl_version_shelf_last_clean(x->shelf, x->variable);
    return RL_OK;
}

static rl_status roll_back(rl_exchange *x, rl_error *err) {
    (void)err;
    rl_version_shelf_roll_back(x->shelf, x->variable, x->request->version);
    rl_checks_reconsider(x->visit->checks);
    return RL_OK;
}

static rl_status release(rl_exchange *x, rl_error *err) {
    (void)err;
    if (x->variable->released < x->request->version)
        x->variable->released = x->request->version;
    rl_version_shelf_tidy(x->shelf, x->variable);
    return RL_OK;
}

/* Past the last variable the name is empty, and `bytes` is the service's memory. Past a variable's
 * last version the version is -1. */
static rl_status list(rl_exchange *x, rl_error *err) {
    (void)err;
    rl_stage_reply *reply = x->reply;
    reply->version = -1;
    if (x->request->cursor >= x->shelf->variables.count) {
        reply->bytes = x->shelf->memory;
        return RL_OK;
    }
    const rl_variable *variable = x->shelf->variables.items[x->request->cursor];
    snprintf(reply->name, sizeof reply->name, "%s", variable->name);
    reply->grid = variable->grid;
    size_t place = rl_variable_place(variable, x->request->version);
    for (; place < variable->count; place++) {
        const rl_version *version = &variable->versions[place];
        if (!version->is_held || version->number == x->request->version)
            continue;
        reply->version = version->number;
        reply->verdict = version->verdict;
        reply->points = version->points;
        reply->bytes = variable->bytes;
        reply->pieces = (uint32_t)version->lot_count;
        reply->is_released = version->number <= variable->released;
        break;
    }
    return RL_OK;
}

static const struct {
    rl_status (*answer)(rl_exchange *x, rl_error *err); /* NULL if there is no more to do */
    rl_status if_undefined; /* RL_OK if it needs no variable. A reader may come before the writer */
    int64_t least_version;
} verbs[RL_STAGE_VERB_COUNT] = {
    [RL_STAGE_HELLO] = {hello, RL_OK, 0},
    [RL_STAGE_DEFINE] = {define, RL_OK, 0},
    [RL_STAGE_DESCRIBE] = {NULL, RL_ERR_TIMEOUT, 0},
    [RL_STAGE_RESERVE] = {rl_transfer_reserve, RL_ERR_USAGE, 0},
    [RL_STAGE_COMMIT] = {rl_transfer_commit, RL_OK, 0},
    [RL_STAGE_FETCH] = {rl_transfer_fetch, RL_ERR_TIMEOUT, 0},
    [RL_STAGE_RETURN] = {NULL, RL_OK, 0},
    [RL_STAGE_COMPLAIN] = {rl_transfer_complain, RL_OK, 0},
    [RL_STAGE_AWAIT] = {await, RL_ERR_TIMEOUT, 0},
    [RL_STAGE_ACCEPT] = {accept_alarm, RL_ERR_USAGE, 0},
    [RL_STAGE_LAST_CLEAN] = {last_clean, RL_ERR_USAGE, 0},
    [RL_STAGE_ROLL_BACK] = {roll_back, RL_ERR_USAGE, -1},
    [RL_STAGE_RELEASE] = {release, RL_ERR_USAGE, -1},
    [RL_STAGE_LIST] = {list, RL_OK, -1},
};

static rl_status refuse_name(const rl_exchange *x, rl_status status, rl_error *err) {
    rl_arena scratch = {0};
    rl_strings names = {0};
    RL_EACH (variable, x->shelf->variables)
        RL_PUSH(&scratch, &names, (*variable)->name);
    rl_error_set(err, status, NULL, "no variable '%s' %s", x->request->name,
                 status == RL_ERR_TIMEOUT ? "was defined in time" : "is defined");
    rl_hint_nearest(err, x->request->name, names);
    rl_arena_release(&scratch);
    return status;
}

static rl_status answer(rl_exchange *x, rl_error *err) {
    const rl_stage_request *request = x->request;
    const __typeof__(*verbs) *verb = &verbs[request->verb];
    if (request->version < verb->least_version)
        return rl_fail(err, RL_ERR_USAGE, NULL, "a version is %" PRId64 " or more, not %" PRId64,
                       verb->least_version, request->version);
    if (verb->if_undefined != RL_OK) {
        x->variable = rl_version_shelf_find(x->shelf, request->name);
        if (!x->variable)
            return refuse_name(x, verb->if_undefined, err);
        x->reply->grid = x->variable->grid;
    }
    return verb->answer ? verb->answer(x, err) : RL_OK;
}

int rl_visit_answer(rl_stage_reply *out, rl_visit *visit, const rl_stage_request *request) {
    *out = (rl_stage_reply){.protocol = RL_STAGE_PROTOCOL};
    rl_exchange x = {visit, visit->shelf, request, out, .returned = visit->loan};
    visit->loan = (rl_loan){0};
    rl_error err;
    out->status = answer(&x, &err);
    rl_loan_settle(visit->shelf, &x.returned);
    if (out->status != RL_OK) {
        memcpy(out->message, err.message, strnlen(err.message, sizeof out->message - 1));
        memcpy(out->hint, err.hint, strnlen(err.hint, sizeof out->hint - 1));
    }
    return visit->loan.lot.buffer ? visit->loan.lot.buffer->descriptor : -1;
}

void rl_visit_end(rl_visit *visit) {
    if (visit->loan.lot.buffer)
        visit->loan.lot.buffer->is_retired = true;
    rl_loan_settle(visit->shelf, &visit->loan);
    visit->loan = (rl_loan){0};
}
