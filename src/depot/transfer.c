#include "depot/transfer.h"

#include <stdio.h>
#include <string.h>

enum { BOX_TEXT_SIZE = 2 * RL_AXES_TEXT_SIZE + 8 };

/* As "16x16 at 0,32". */
static char *box_text(char out[BOX_TEXT_SIZE], const rl_stage_box *box, int dimensions) {
    char count[RL_AXES_TEXT_SIZE], start[RL_AXES_TEXT_SIZE];
    snprintf(out, BOX_TEXT_SIZE, "%s at %s", rl_axes_text(count, box->count, dimensions, 'x'),
             rl_axes_text(start, box->start, dimensions, ','));
    return out;
}

static char *lot_text(char out[BOX_TEXT_SIZE], rl_box box, const rl_variable *variable) {
    rl_stage_box shown;
    for (int axis = 0; axis < RL_AXES; axis++) {
        shown.start[axis] = box.low[axis];
        shown.count[axis] = box.high[axis] - box.low[axis];
    }
    return box_text(out, &shown, variable->grid.dimensions);
}

/* Holds the request's type, box and size against the variable, and fills in `reply->box`. */
static rl_status read_box(rl_exchange *x, rl_error *err) {
    const rl_stage_request *request = x->request;
    const rl_grid *grid = &x->variable->grid;
    char text[BOX_TEXT_SIZE], shape[RL_AXES_TEXT_SIZE];
    rl_field_type type;
    if (rl_exchange_type(&type, x, err) != RL_OK)
        return RL_ERR_USAGE;
    if (type != grid->type)
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' holds %s, not %s", request->name,
                       rl_field_type_name(grid->type), rl_field_type_name(type));
    rl_box box = {.high = {1, 1, 1}};
    for (int axis = 0; axis < grid->dimensions; axis++) {
        int64_t start = request->box.start[axis], count = request->box.count[axis];
        if (start < 0 || count < 0 || count > grid->shape[axis] - start)
            return rl_fail(err, RL_ERR_USAGE, NULL, "the box %s is not within '%s', which is %s",
                           box_text(text, &request->box, grid->dimensions), request->name,
                           rl_axes_text(shape, grid->shape, grid->dimensions, 'x'));
        box.low[axis] = start;
        box.high[axis] = start + count;
    }
    uint64_t size = (uint64_t)rl_box_points(box) * rl_field_type_size(type);
    if (size != request->size)
        return rl_fail(
            err, RL_ERR_USAGE, NULL, "the box %s of '%s' takes %" PRIu64 " bytes, not %" PRIu64,
            box_text(text, &request->box, grid->dimensions), request->name, size, request->size);
    x->reply->box = box;
    return RL_OK;
}

static void lend(rl_exchange *x, rl_version *version, rl_lot lot, bool is_for_put) {
    x->visit->loan = (rl_loan){x->variable, version->number, version->serial, lot, is_for_put};
    version->writers += is_for_put;
    x->reply->piece = lot.cargo.box;
    x->reply->stamp = lot.cargo.stamp;
    x->reply->serial = version->serial;
}

/* NULL if there was no loan, or it has been rolled back. */
static rl_version *version_of(const rl_loan *loan) {
    return loan->variable ? rl_variable_find_again(loan->variable, loan->number, loan->serial)
                          : NULL;
}

void rl_loan_settle(rl_version_shelf *shelf, const rl_loan *loan) {
    rl_version *version = version_of(loan);
    rl_buffer_pool_give(&shelf->pool, loan->lot.buffer);
    if (version && loan->is_for_put) {
        version->writers--;
        rl_version_shelf_tidy(shelf, loan->variable);
    }
}

static rl_status refuse_overlap(const rl_variable *variable, int64_t number, rl_box box,
                                const rl_lot *there, rl_error *err) {
    char new[BOX_TEXT_SIZE], old[BOX_TEXT_SIZE];
    lot_text(new, box, variable);
    if (strcmp(new, lot_text(old, there->cargo.box, variable)) == 0)
        rl_error_set(err, RL_ERR_USAGE, NULL,
                     RL_VERSION_OF " already has other values in the box %s", number,
                     variable->name, new);
    else
        rl_error_set(err, RL_ERR_USAGE, NULL,
                     RL_VERSION_OF " already has the box %s, which overlaps %s", number,
                     variable->name, old, new);
    rl_error_hint(err, "to put a version anew, first roll back to an earlier one");
    return RL_ERR_USAGE;
}

static bool is_at(const rl_lot *lot, rl_box box) {
    return rl_box_holds(lot->cargo.box, box) && rl_box_holds(box, lot->cargo.box);
}

/* It claims no place in the version: of two writers of a box, the first to commit has it. */
rl_status rl_transfer_reserve(rl_exchange *x, rl_error *err) {
    int64_t number = x->request->version;
    rl_status status = read_box(x, err);
    if (status != RL_OK || x->request->size == 0)
        return status;
    rl_version *version = rl_variable_find(x->variable, number);
    if (rl_exchange_is_gone(x, version)) {
        rl_status refusal = rl_refuse_gone(x, RL_ERR_USAGE, err);
        rl_error_hint(err, "to put it anew, first roll back to an earlier one");
        return refusal;
    }
    if (!version && (status = rl_version_shelf_admit(&version, x->shelf, x->variable, number, err)))
        return status;

    rl_lot lot = {.cargo = {x->variable->grid.type, x->reply->box, ++x->shelf->serials}};
    memcpy(lot.job, x->visit->job, sizeof lot.job);
    const rl_lot *there = rl_version_meet(version, lot.cargo.box, 0);
    if (there && !is_at(there, lot.cargo.box))
        return refuse_overlap(x->variable, number, lot.cargo.box, there, err);
    if (there)
        lot.digest = there->digest;
    else
        status = rl_buffer_pool_take(&lot.buffer, &x->shelf->pool, rl_cargo_size(&lot.cargo), err);
    if (status == RL_OK)
        lend(x, version, lot, true);
    else
        rl_version_shelf_tidy(x->shelf, x->variable);
    return status;
}

rl_status rl_transfer_commit(rl_exchange *x, rl_error *err) {
    const rl_loan *loan = &x->returned;
    if (!loan->is_for_put)
        return rl_fail(err, RL_ERR_USAGE, NULL, "no put is under way");
    rl_version *version = version_of(loan);
    if (!version)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, RL_VERSION_OF " was rolled back during the put",
                       loan->number, loan->variable->name);
    rl_lot lot = loan->lot;
    lot.digest = x->request->digest;
    /* With no buffer it is a repeat, of what the loan remembers. */
    const rl_lot *there = lot.buffer ? rl_version_meet(version, lot.cargo.box, 0) : &loan->lot;
    if (there && (!is_at(there, lot.cargo.box) || there->digest != lot.digest))
        return refuse_overlap(loan->variable, loan->number, lot.cargo.box, there, err);
    if (there)
        return RL_OK;
    if (!version->is_held)
        return rl_fail(err, RL_ERR_USAGE, NULL, RL_VERSION_OF " was finished by another writer",
                       loan->number, loan->variable->name);
    return rl_version_add(version, loan->variable, &lot, err);
}

/* Each piece is asked for afresh, so a slow reader holds one buffer and nothing else. */
rl_status rl_transfer_fetch(rl_exchange *x, rl_error *err) {
    const rl_stage_request *request = x->request;
    if (request->flags &
        ~(RL_STAGE_ACCEPT_PENDING | RL_STAGE_ACCEPT_SUSPECT | RL_STAGE_AWAIT_REPAIR))
        return rl_fail(err, RL_ERR_USAGE, NULL, "a get has no flags %#" PRIx32, request->flags);
    rl_status status = read_box(x, err);
    if (status != RL_OK)
        return status;
    rl_version *version = rl_variable_find(x->variable, request->version);
    if (rl_exchange_is_gone(x, version))
        return rl_refuse_gone(x, RL_ERR_NO_ANSWER, err);
    if (!version ||
        (version->verdict.state == RL_STAGE_PENDING &&
         !(request->flags & RL_STAGE_ACCEPT_PENDING && rl_version_covers(version, x->reply->box))))
        return rl_refuse_for_now(x, version, err);
    if (version->verdict.state == RL_STAGE_SUSPECT && !(request->flags & RL_STAGE_ACCEPT_SUSPECT))
        return request->flags & RL_STAGE_AWAIT_REPAIR ? rl_refuse_for_now(x, version, err)
                                                      : rl_refuse_suspect(x, version, err);
    if (request->size == 0)
        return RL_OK;

    size_t first = request->serial == version->serial ? request->cursor : 0;
    const rl_lot *lot = rl_version_meet(version, x->reply->box, first);
    if (!lot)
        return rl_fail(err, RL_ERR_USAGE, NULL, "no piece of the box is left to get");
    x->reply->cursor = (size_t)(lot - version->lots) + 1;
    rl_staged_buffer_share(lot->buffer);
    lend(x, version, *lot, false);
    return RL_OK;
}

rl_status rl_transfer_complain(rl_exchange *x, rl_error *err) {
    const rl_loan *loan = &x->returned;
    if (!loan->variable || loan->is_for_put)
        return rl_fail(err, RL_ERR_USAGE, NULL, "no get is under way");
    rl_version *version = version_of(loan);
    if (version)
        rl_checks_condemn(x->visit->checks, loan->variable, version, &loan->lot);
    loan->lot.buffer->is_retired = true;
    char text[BOX_TEXT_SIZE];
    return rl_fail(err, RL_ERR_SUSPECT, NULL,
                   RL_VERSION_OF " has changed since it was put: the box %s fails its checksum",
                   loan->number, loan->variable->name,
                   lot_text(text, loan->lot.cargo.box, loan->variable));
}
