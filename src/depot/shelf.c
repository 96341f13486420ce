#include "depot/shelf.h"

#include "base/number.h"
#include "base/time.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VARIABLES = 1024,
    MOST_VERDICTS = 1024, /* of each variable's versions that are no longer held */
    SHARE = 2, /* of versions, which a variable needs: its last clean one, and the next */
};

static void let_go(rl_version_shelf *shelf, rl_variable *variable, rl_version *version) {
    if (!version->is_held)
        return;
    for (size_t i = 0; i < version->lot_count; i++)
        rl_buffer_pool_give(&shelf->pool, version->lots[i].buffer);
    free(version->lots);
    version->lots = NULL;
    version->lot_count = 0;
    version->is_held = false;
    variable->held--;
    shelf->used -= variable->bytes;
}

static void forget(rl_version_shelf *shelf, rl_variable *variable, size_t place) {
    rl_version *version = &variable->versions[place];
    let_go(shelf, variable, version);
    memmove(version, version + 1, (--variable->count - place) * sizeof *version);
}

void rl_version_shelf_roll_back(rl_version_shelf *shelf, rl_variable *variable, int64_t number) {
    while (variable->count > 0 && variable->versions[variable->count - 1].number > number)
        forget(shelf, variable, variable->count - 1);
    if (variable->released > number)
        variable->released = number;
    if (variable->forgotten > number)
        variable->forgotten = number;
}

void rl_version_shelf_release(rl_version_shelf *shelf) {
    RL_EACH (variable, shelf->variables) {
        rl_version_shelf_roll_back(shelf, *variable, -1);
        free((*variable)->versions);
    }
    rl_buffer_pool_free_spares(&shelf->pool);
    rl_arena_release(&shelf->arena);
}

rl_variable *rl_version_shelf_find(const rl_version_shelf *shelf, const char *name) {
    size_t number = rl_index_find(&shelf->names, rl_slice_of(name));
    return number < shelf->variables.count ? shelf->variables.items[number] : NULL;
}

static rl_status refuse_size(const rl_version_shelf *shelf, const char *name, int64_t bytes,
                             int64_t kept, rl_error *err) {
    rl_arena scratch = {0};
    const char *beside = rl_format(&scratch, " beside the %s of last clean versions that it keeps",
                                   rl_size_words(&scratch, kept));
    rl_error_set(err, RL_ERR_SYSTEM, NULL,
                 "a version of '%s' takes %s, which can never fit in the service's %s%s", name,
                 rl_size_words(&scratch, bytes), rl_size_words(&scratch, shelf->memory),
                 kept ? beside : "");
    rl_error_hint(err, "give 'racklens stage serve' more --memory");
    rl_arena_release(&scratch);
    return RL_ERR_SYSTEM;
}

static rl_status refuse_grid(const rl_variable *variable, const rl_grid *grid, rl_error *err) {
    char old[RL_AXES_TEXT_SIZE], new[RL_AXES_TEXT_SIZE];
    rl_error_set(err, RL_ERR_USAGE, NULL, "'%s' is defined as %s %s, not %s %s", variable->name,
                 rl_field_type_name(variable->grid.type),
                 rl_axes_text(old, variable->grid.shape, variable->grid.dimensions, 'x'),
                 rl_field_type_name(grid->type),
                 rl_axes_text(new, grid->shape, grid->dimensions, 'x'));
    rl_error_hint(err, "to define it anew, first roll it back to version -1");
    return RL_ERR_USAGE;
}

rl_status rl_version_shelf_define(rl_version_shelf *shelf, const char *name, const rl_grid *grid,
                                  rl_error *err) {
    rl_variable *variable = rl_version_shelf_find(shelf, name);
    if (variable && variable->count > 0 && !rl_grid_equal(&variable->grid, grid))
        return refuse_grid(variable, grid, err);
    int64_t bytes = (int64_t)rl_grid_bytes(grid);
    if (bytes > shelf->memory)
        return refuse_size(shelf, name, bytes, 0, err);
    if (!variable) {
        if (shelf->variables.count == MOST_VARIABLES)
            return rl_fail(err, RL_ERR_USAGE, NULL, "a staging service has at most %d variables",
                           MOST_VARIABLES);
        size_t number = rl_index_add(&shelf->names, &shelf->arena, rl_slice_of(name));
        variable = RL_NEW(&shelf->arena, rl_variable);
        variable->name = shelf->names.names.items[number].data;
        variable->released = variable->forgotten = -1;
        RL_PUSH(&shelf->arena, &shelf->variables, variable);
    }
    variable->grid = *grid;
    variable->bytes = bytes;
    return RL_OK;
}

size_t rl_variable_place(const rl_variable *variable, int64_t number) {
    size_t low = 0, high = variable->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (variable->versions[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

rl_version *rl_variable_find(const rl_variable *variable, int64_t number) {
    size_t place = rl_variable_place(variable, number);
    bool is_there = place < variable->count && variable->versions[place].number == number;
    return is_there ? &variable->versions[place] : NULL;
}

rl_version *rl_variable_find_again(const rl_variable *variable, int64_t number, uint64_t serial) {
    rl_version *version = rl_variable_find(variable, number);
    return version && version->serial == serial ? version : NULL;
}

/* It is asked after every request, and so stops short of the old verdicts. */
rl_version *rl_variable_due(const rl_variable *variable) {
    rl_version *due = NULL;
    for (size_t i = variable->count, unseen = variable->held; unseen > 0;) {
        rl_version *version = &variable->versions[--i];
        unseen -= version->is_held;
        if (rl_version_is_complete(version) && version->verdict.state == RL_STAGE_PENDING)
            due = version;
    }
    return due;
}

/* The place of the first suspect version, or the count. */
static size_t first_suspect(const rl_variable *variable) {
    size_t place = 0;
    while (place < variable->count && variable->versions[place].verdict.state != RL_STAGE_SUSPECT)
        place++;
    return place;
}

static bool is_trusted(const rl_version_shelf *shelf, const rl_version *version) {
    return version->is_held && version->verdict.state == RL_STAGE_CLEAN &&
           (version->verdict.is_checked || !shelf->is_checking);
}

int64_t rl_version_shelf_last_clean(const rl_version_shelf *shelf, const rl_variable *variable) {
    for (size_t i = first_suspect(variable); i-- > 0;)
        if (is_trusted(shelf, &variable->versions[i]))
            return variable->versions[i].number;
    return -1;
}

/* Walks from the latest version back, and lets go of each that is released, unless it still awaits
 * its verdict, or is among the `history` latest clean ones, or is the last clean one, or would
 * become that if a pending one proved suspect. */
static void thin_out(rl_version_shelf *shelf, rl_variable *variable, size_t history) {
    size_t suspect = first_suspect(variable), clean = 0;
    bool wants_refuge = true;
    for (size_t i = variable->count; i-- > 0;) {
        rl_version *version = &variable->versions[i];
        bool is_needed = version->number > variable->released;
        if (version->verdict.state == RL_STAGE_PENDING) {
            is_needed = wants_refuge = true;
            clean = 0;
        } else if (i < suspect && wants_refuge && is_trusted(shelf, version)) {
            is_needed = true;
            wants_refuge = false;
        }
        /* The first suspect one is soon put anew, which takes its history, or else accepted. */
        clean = i == suspect ? 0 : clean + (version->verdict.state == RL_STAGE_CLEAN);
        bool is_wanted = version->verdict.state == RL_STAGE_CLEAN ? clean <= history
                                                                  : i == suspect && history > 0;
        if (!is_needed && !is_wanted)
            let_go(shelf, variable, version);
    }
}

/* Those that are empty, and those that were released half put and have been overtaken. */
static void forget_the_abandoned(rl_version_shelf *shelf, rl_variable *variable) {
    bool is_overtaken = false;
    for (size_t i = variable->count; i-- > 0;) {
        const rl_version *version = &variable->versions[i];
        if (rl_version_is_complete(version))
            is_overtaken = true;
        else if (version->writers == 0 &&
                 (version->points == 0 || (is_overtaken && version->number <= variable->released)))
            forget(shelf, variable, i);
    }
}

/* The first suspect one stays, since it decides which is the last clean one. */
static void forget_old_verdicts(rl_version_shelf *shelf, rl_variable *variable) {
    for (size_t i = 0; variable->count - variable->held > MOST_VERDICTS;) {
        const rl_version *version = &variable->versions[i];
        if (version->is_held || i == first_suspect(variable)) {
            i++;
            continue;
        }
        if (variable->forgotten < version->number)
            variable->forgotten = version->number;
        forget(shelf, variable, i);
    }
}

void rl_version_shelf_tidy(rl_version_shelf *shelf, rl_variable *variable) {
    forget_the_abandoned(shelf, variable);
    thin_out(shelf, variable, shelf->history);
    forget_old_verdicts(shelf, variable);
}

/* A variable that has its share must leave the others theirs. Else its writer could fill the memory
 * while a reader waits for the same version of another. */
static bool has_room(const rl_version_shelf *shelf, const rl_variable *variable) {
    int64_t room = shelf->memory - shelf->used - shelf->lingering - variable->bytes;
    for (size_t i = 0; variable->held >= SHARE && room >= 0 && i < shelf->variables.count; i++) {
        const rl_variable *other = shelf->variables.items[i];
        if (other->held < SHARE)
            room -= (int64_t)(SHARE - other->held) * other->bytes;
    }
    return room >= 0;
}

/* History gives way, the oldest first, but not while a check is about to use it. */
static bool make_room(rl_version_shelf *shelf, const rl_variable *variable) {
    for (size_t history = shelf->history; history-- > 0;)
        RL_EACH (other, shelf->variables) {
            if (has_room(shelf, variable))
                return true;
            if (!rl_variable_due(*other))
                thin_out(shelf, *other, history);
        }
    return has_room(shelf, variable);
}

static rl_status refuse_version(const rl_version_shelf *shelf, const rl_variable *variable,
                                int64_t number, rl_error *err) {
    int64_t kept = 0;
    RL_EACH (other, shelf->variables)
        kept += rl_version_shelf_last_clean(shelf, *other) >= 0 ? (*other)->bytes : 0;
    if (kept + variable->bytes > shelf->memory)
        return refuse_size(shelf, variable->name, variable->bytes, kept, err);
    rl_error_set(err, RL_ERR_TIMEOUT, NULL,
                 "there was no room in time for version %" PRId64 " of '%s', which has %zu staged",
                 number, variable->name, variable->held);
    rl_error_hint(err, "a version stays until it is released: see 'racklens stage list'");
    RL_EACH (each, shelf->variables) {
        const rl_variable *other = *each;
        size_t place = first_suspect(other);
        if (place < other->count && other->versions[place].number > other->released)
            rl_error_hint(err,
                          "readers may be held at version %" PRId64 " of '%s', which is suspect",
                          other->versions[place].number, other->name);
    }
    return RL_ERR_TIMEOUT;
}

static rl_status out_of_memory(rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "the staging service is out of memory");
}

rl_status rl_version_shelf_admit(rl_version **out, rl_version_shelf *shelf, rl_variable *variable,
                                 int64_t number, rl_error *err) {
    if (!make_room(shelf, variable))
        return refuse_version(shelf, variable, number, err);
    rl_version *versions = reallocarray(variable->versions, variable->count + 1, sizeof *versions);
    if (!versions)
        return out_of_memory(err);
    variable->versions = versions;
    size_t place = rl_variable_place(variable, number);
    *out = &versions[place];
    memmove(*out + 1, *out, (variable->count++ - place) * sizeof *versions);
    **out = (rl_version){.number = number, .serial = ++shelf->serials, .is_held = true};
    variable->held++;
    shelf->used += variable->bytes;
    return RL_OK;
}

rl_status rl_version_add(rl_version *version, const rl_variable *variable, const rl_lot *lot,
                         rl_error *err) {
    rl_lot *lots = reallocarray(version->lots, version->lot_count + 1, sizeof *lots);
    if (!lots)
        return out_of_memory(err);
    version->lots = lots;
    lots[version->lot_count++] = *lot;
    rl_staged_buffer_share(lot->buffer);
    version->points += rl_box_points(lot->cargo.box);
    if (version->points == rl_box_points(rl_grid_box(&variable->grid))) {
        version->complete_us = rl_time_now();
        version->complete_steady_us = rl_steady_us();
    }
    return RL_OK;
}

const rl_lot *rl_version_meet(const rl_version *version, rl_box box, size_t first) {
    for (size_t i = first; i < version->lot_count; i++)
        if (rl_box_points(rl_box_meet(version->lots[i].cargo.box, box)) > 0)
            return &version->lots[i];
    return NULL;
}

bool rl_version_covers(const rl_version *version, rl_box box) {
    if (rl_version_is_complete(version))
        return true;
    int64_t points = 0;
    for (size_t i = 0; i < version->lot_count; i++)
        points += rl_box_points(rl_box_meet(version->lots[i].cargo.box, box));
    return points == rl_box_points(box);
}
