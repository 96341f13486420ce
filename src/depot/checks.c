#include "depot/checks.h"

#include "base/time.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

rl_status rl_checks_open(rl_checks *out, rl_version_shelf *shelf, const rl_depot_options *options,
                         rl_error *err) {
    *out = (rl_checks){.options = options, .shelf = shelf};
    rl_status status = options->every ? rl_inspector_create(&out->inspector, options, err) : RL_OK;
    return status == RL_OK ? rl_herald_open(&out->herald, &options->herald, err) : status;
}

static void put_away(rl_checks *checks) {
    RL_EACH (buffer, checks->buffers)
        rl_buffer_pool_give(&checks->shelf->pool, *buffer);
    checks->buffers.items = NULL;
    checks->buffers.count = 0;
    checks->variable = NULL;
    checks->shelf->lingering = 0;
    rl_arena_release(&checks->arena);
}

void rl_checks_close(rl_checks *checks) {
    rl_inspector_destroy(checks->inspector);
    rl_herald_close(checks->herald);
    if (checks->variable)
        put_away(checks);
}

int rl_checks_bell(const rl_checks *checks) {
    return checks->inspector ? rl_inspector_bell(checks->inspector) : -1;
}

/* Records the verdict, and tells it with the job that put the suspect point. */
static void pronounce(rl_checks *checks, const rl_variable *variable, rl_version *version,
                      const rl_findings *findings, bool is_damaged) {
    const rl_finding *alarm = &findings->alarm;
    const rl_lot *lot = version->lots;
    version->is_damaged = is_damaged;
    rl_stage_verdict *kept = &version->verdict;
    *kept = (rl_stage_verdict){.state = RL_STAGE_CLEAN, .is_checked = true};
    if (findings->is_suspect) {
        const int64_t *at = alarm->at;
        *kept = (rl_stage_verdict){.state = RL_STAGE_SUSPECT,
                                   .is_checked = true,
                                   .at = {at[0], at[1], at[2]},
                                   .value = alarm->value,
                                   .score = alarm->score,
                                   .limit = alarm->limit};
        snprintf(kept->detector, sizeof kept->detector, "%s",
                 is_damaged ? "checksum" : rl_detector_names[alarm->detector]);
        lot = rl_version_meet(version, rl_box_of_point(at), 0);
    }
    rl_verdict verdict = {.variable = variable->name,
                          .version = version->number,
                          .grid = variable->grid,
                          .job = lot && lot->job[0] ? lot->job : NULL,
                          .time_us = version->complete_us,
                          .wait_us = rl_steady_us() - version->complete_steady_us,
                          .findings = *findings,
                          .is_damaged = is_damaged};
    rl_herald_tell(checks->herald, &verdict);
    char line[RL_VERDICT_TEXT_SIZE];
    if (findings->is_suspect)
        rl_depot_say(checks->options, "%s", rl_verdict_text(line, &verdict));
}

void rl_checks_condemn(rl_checks *checks, rl_variable *variable, rl_version *version,
                       const rl_lot *lot) {
    if (version->verdict.state != RL_STAGE_CLEAN) /* then it is known, or a check is to come */
        return;
    rl_findings findings = {.is_suspect = true};
    memcpy(findings.alarm.at, lot->cargo.box.low, sizeof findings.alarm.at);
    pronounce(checks, variable, version, &findings, true);
}

static void conclude(rl_checks *checks, rl_variable *variable, rl_version *version) {
    const rl_inspection *work = &checks->inspection;
    if (work->failure.status != RL_OK) {
        version->verdict = (rl_stage_verdict){.state = RL_STAGE_SUSPECT, .detector = "failed"};
        rl_depot_say(checks->options, "cannot check version %" PRId64 " of '%s': %s",
                     version->number, variable->name, work->failure.message);
        return;
    }
    if (work->doubt[0] && !variable->was_doubted)
        rl_depot_say(checks->options, "%s", work->doubt);
    variable->was_doubted = work->doubt[0] != '\0';
    pronounce(checks, variable, version, &work->findings, work->is_damaged);
}

/* NULL if it has been rolled back. */
static rl_version *version_under_way(const rl_checks *checks) {
    return rl_variable_find_again(checks->variable, checks->number, checks->serial);
}

void rl_checks_collect(rl_checks *checks) {
    rl_variable *variable = checks->variable;
    if (!variable || !rl_inspector_has_finished(checks->inspector))
        return;
    rl_version *version = version_under_way(checks);
    if (version)
        conclude(checks, variable, version);
    put_away(checks);
    rl_version_shelf_tidy(checks->shelf, variable);
}

void rl_checks_reconsider(rl_checks *checks) {
    if (!checks->variable || version_under_way(checks))
        return;
    checks->shelf->lingering = 0;
    RL_EACH (buffer, checks->buffers)
        checks->shelf->lingering += (*buffer)->references == 1 ? (int64_t)(*buffer)->size : 0;
}

static void borrow(rl_checks *checks, const rl_version *version) {
    rl_piece *pieces = RL_NEW_ARRAY(&checks->arena, rl_piece, version->lot_count);
    for (size_t i = 0; i < version->lot_count; i++) {
        const rl_lot *lot = &version->lots[i];
        pieces[i] = (rl_piece){lot->cargo.box, lot->buffer->bytes};
        RL_PUSH(&checks->arena, &checks->buffers, rl_staged_buffer_share(lot->buffer));
    }
    rl_inspection *work = &checks->inspection;
    work->fields[work->field_count++] =
        (rl_field){checks->variable->grid, pieces, version->lot_count};
}

/* How many of the versions just before it can be its history. Limits are trained on even steps, so
 * they must be evenly spaced, and a step that is unlike the one before it has none. */
static size_t history_of(const rl_variable *variable, const rl_version *version, size_t most) {
    size_t before = (size_t)(version - variable->versions), count = 0;
    if (before == 0)
        return 0;
    int64_t step = version->number - version[-1].number;
    if (before > 1 && version[-1].number - version[-2].number != step)
        return 0;
    for (; count < most && count < before; count++, version--)
        if (!version[-1].is_held || version[-1].verdict.state != RL_STAGE_CLEAN ||
            version->number - version[-1].number != step)
            break;
    return count;
}

static void begin(rl_checks *checks, rl_variable *variable, const rl_version *version) {
    checks->variable = variable;
    checks->number = version->number;
    checks->serial = version->serial;
    rl_lot *lots = RL_NEW_ARRAY(&checks->arena, rl_lot, version->lot_count);
    memcpy(lots, version->lots, version->lot_count * sizeof *lots);
    checks->inspection = (rl_inspection){.variable = variable->name, .lots = lots};
    size_t history = history_of(variable, version, checks->shelf->history);
    for (size_t i = 0; i <= history; i++)
        borrow(checks, version - i);
    rl_inspector_begin(checks->inspector, &checks->inspection);
}

/* It is the first at or after a multiple of `every`, or it does not follow a clean one. */
static bool needs_check(const rl_variable *variable, const rl_version *version, int64_t every) {
    return every > 0 &&
           (version == variable->versions || version[-1].verdict.state != RL_STAGE_CLEAN ||
            version[-1].number / every != version->number / every);
}

void rl_checks_advance(rl_checks *checks) {
    rl_variable *chosen = NULL;
    const rl_version *oldest = NULL;
    RL_EACH (variable, checks->shelf->variables) {
        rl_version *due;
        while ((due = rl_variable_due(*variable)) &&
               !needs_check(*variable, due, checks->options->every)) {
            due->verdict.state = RL_STAGE_CLEAN;
            rl_version_shelf_tidy(checks->shelf, *variable);
        }
        if (due && (!oldest || due->complete_steady_us < oldest->complete_steady_us)) {
            chosen = *variable;
            oldest = due;
        }
    }
    if (oldest && !checks->variable)
        begin(checks, chosen, oldest);
}
