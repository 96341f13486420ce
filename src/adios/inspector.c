#include "adios/inspector.h"

#include "adios/tell.h"
#include "base/time.h"

#include <string.h>

typedef struct rl_track {
    const char *name;
    rl_thresholds thresholds;
    rl_grid grid;
    int64_t last_step, stride;
    rl_part earlier[RL_DETECT_HISTORY]; /* the latest first */
    size_t depth;
} rl_track;

rl_status rl_rank_checker_open(rl_rank_checker *out, rl_ranks *ranks, const rl_orders *orders,
                               rl_error *err) {
    *out = (rl_rank_checker){.ranks = ranks, .wanted = orders->variables};
    rl_checker_options options = {.path = (rl_detect_path)orders->path,
                                  .threads = (int)orders->threads};
    rl_status status = RL_OK;
    if (orders->thresholds)
        status = rl_threshold_file_read(&out->thresholds, orders->thresholds, err);
    if (status == RL_OK)
        status = rl_checker_create(&out->checker, &options, err);
    return rl_ranks_agree(ranks, status, err);
}

static void forget(rl_track *track) {
    while (track->depth)
        rl_part_release(&track->earlier[--track->depth]);
}

static void remember(rl_track *track, rl_part part) {
    if (track->depth == RL_DETECT_HISTORY)
        rl_part_release(&track->earlier[--track->depth]);
    memmove(track->earlier + 1, track->earlier, track->depth++ * sizeof part);
    track->earlier[0] = part;
}

void rl_rank_checker_close(rl_rank_checker *inspector) {
    RL_EACH (track, inspector->tracks)
        forget(track);
    rl_checker_destroy(inspector->checker);
    rl_threshold_file_destroy(inspector->thresholds);
    rl_arena_release(&inspector->arena);
    *inspector = (rl_rank_checker){0};
}

static rl_track *find_track(const rl_rank_checker *inspector, const char *name) {
    RL_EACH (track, inspector->tracks)
        if (rl_equal(track->name, name))
            return track;
    return NULL;
}

static rl_track *add_track(rl_rank_checker *inspector, const char *name) {
    const rl_thresholds *trained = rl_threshold_file_find(inspector->thresholds, name);
    if (!trained && inspector->thresholds && inspector->ranks->self == 0)
        rl_tell_warning("'%s' has no thresholds, so only NaN and infinities are alarms in it",
                        name);
    rl_track track = {.name = rl_copy(&inspector->arena, rl_slice_of(name)),
                      .thresholds = trained ? *trained : rl_thresholds_untrained()};
    RL_PUSH(&inspector->arena, &inspector->tracks, track);
    return &inspector->tracks.items[inspector->tracks.count - 1];
}

/* Detectors extrapolate, so the earlier versions must be of this grid, and evenly spaced. */
static void advance(rl_track *track, const rl_grid *grid, int64_t step) {
    int64_t stride = step - track->last_step;
    if (!rl_grid_equal(grid, &track->grid) || (track->depth > 1 && stride != track->stride))
        forget(track);
    track->grid = *grid;
    track->stride = stride;
    track->last_step = step;
}

static rl_status check_part(rl_findings *out, rl_checker *checker, const rl_track *track,
                            const rl_part *part, rl_error *err) {
    *out = (rl_findings){0};
    if (!part->count)
        return RL_OK;
    rl_thresholds thresholds = track->thresholds;
    rl_field field = {track->grid, part->pieces, part->count}, earlier[RL_DETECT_HISTORY];
    rl_check check = {.field = &field, .region = part->region, .thresholds = &thresholds};
    bool has_holes = part->has_holes;
    for (size_t i = 0; i < track->depth; i++) {
        earlier[i] = (rl_field){track->grid, track->earlier[i].pieces, track->earlier[i].count};
        check.earlier[i] = &earlier[i];
        has_holes |= track->earlier[i].has_holes;
    }
    if (has_holes && !thresholds.has_fill) {
        thresholds.has_fill = true;
        thresholds.fill = RL_PART_HOLE;
    }
    return rl_checker_run(out, checker, &check, err);
}

static rl_findings merge_parts(const rl_ranks *ranks, const rl_findings *mine) {
    rl_arena scratch = {0};
    rl_findings whole = {0}, *each = RL_NEW_ARRAY(&scratch, rl_findings, (size_t)ranks->count);
    rl_ranks_gather(each, ranks, mine, sizeof *mine);
    for (int rank = 0; rank < ranks->count; rank++)
        rl_findings_merge(&whole, &each[rank]);
    rl_arena_release(&scratch);
    return whole;
}

static rl_status judge_variable(rl_findings *out, rl_rank_checker *inspector, rl_track *track,
                                const rl_adios_variable *variable, rl_error *err) {
    const unsigned looks_back =
        RL_DETECTOR_BIT(RL_DETECT_TEMPORAL) | RL_DETECTOR_BIT(RL_DETECT_PREDICT);
    const rl_thresholds *thresholds = &track->thresholds;
    rl_ranks *ranks = inspector->ranks;
    rl_part part;
    rl_findings mine;
    rl_status status =
        rl_part_assemble(&part, ranks, variable, &track->grid, thresholds->is_periodic,
                         thresholds->has_fill ? thresholds->fill : RL_PART_HOLE, err);
    if (status == RL_OK)
        status =
            rl_ranks_agree(ranks, check_part(&mine, inspector->checker, track, &part, err), err);
    if (status == RL_OK)
        *out = merge_parts(ranks, &mine);
    if (status == RL_OK && (thresholds->detectors & looks_back))
        remember(track, part);
    else
        rl_part_release(&part);
    return status;
}

static int find_writer(const rl_adios_variable *variable, const rl_findings *findings) {
    if (!findings->is_suspect)
        return variable->blocks.count ? variable->blocks.items[0].writer : -1;
    const int64_t *at = findings->alarm.at;
    rl_box point = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
    int writer = -1;
    RL_EACH (block, variable->blocks)
        if (rl_box_holds(rl_adios_block_box(variable, block), point))
            writer = block->writer;
    return writer;
}

rl_status rl_rank_checker_judge(bool *is_suspect, rl_rank_checker *inspector,
                                const rl_adios_step *step, rl_error *err) {
    int64_t began_us = rl_steady_us();
    rl_news news = {.kind = RL_NEWS_VERDICT, .step = step->number, .time_us = rl_time_now()};
    *is_suspect = false;
    RL_EACH (variable, step->variables) {
        bool is_wanted =
            !inspector->wanted.count || rl_strings_has(inspector->wanted, variable->name);
        if (!is_wanted || !rl_adios_variable_grid(&news.grid, variable))
            continue;
        rl_track *track = find_track(inspector, variable->name);
        if (!track)
            track = add_track(inspector, variable->name);
        advance(track, &news.grid, step->number);
        rl_status status = judge_variable(&news.findings, inspector, track, variable, err);
        if (status != RL_OK)
            return status;
        *is_suspect |= news.findings.is_suspect;
        news.writer = find_writer(variable, &news.findings);
        news.wait_us = rl_steady_us() - began_us;
        if (inspector->ranks->self == 0)
            rl_tell_news(news, variable->name);
    }
    /* The steps before this one go too. The next may follow a roll-back, and even if not, a past
     * that fell further behind with each alarm would make one of every later step. */
    RL_EACH (track, inspector->tracks)
        if (*is_suspect)
            forget(track);
    return RL_OK;
}

void rl_rank_checker_review(const rl_rank_checker *inspector) {
    static const char *const FIELD = "global array of floats or doubles, of 1 to 3 dimensions";
    if (inspector->ranks->self > 0)
        return;
    if (!inspector->wanted.count && !inspector->tracks.count)
        rl_tell_warning("nothing was checked: no step had a %s", FIELD);
    RL_EACH (name, inspector->wanted)
        if (!find_track(inspector, *name))
            rl_tell_warning("'%s' was not checked: no step had it as a %s", *name, FIELD);
}
