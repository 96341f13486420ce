#include "train/feedback.h"
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/stage/inputs.h"
#include "cli/stage/revising.h"
#include "cli/stage/wish.h"
#include "render/display.h"
#include "train/lesson.h"
#include "train/sequence.h"

#include <stdlib.h>

typedef struct hearing {
    const rl_invocation *call;
    rl_feedback_kind kind;
    rl_threshold_file *file; /* as it was when the scores were worked out */
    const rl_threshold_entry *entry;
    rl_sequence sequence;
    rl_feedbacks scores;
    rl_strings changes, warnings;
} hearing;

static rl_status read_kind(hearing *h, rl_error *err) {
    const char *word = h->call->words.count ? h->call->words.items[0] : NULL;
    for (h->kind = 0; h->kind < RL_FEEDBACK_KIND_COUNT; h->kind++)
        if (rl_equal(word, rl_feedback_names[h->kind]))
            return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL,
                   "stage feedback needs false-alarm, true-alarm or miss as its first word");
}

static rl_status take_given_score(hearing *h, const char *score, rl_error *err) {
    const char *detector = rl_own_argument(h->call, "--detector");
    const char *history = rl_own_argument(h->call, "--history");
    rl_feedback feedback = {.kind = h->kind, .detector = RL_DETECT_PREDICT};
    uint64_t depth = (uint64_t)rl_thresholds_history(&h->entry->thresholds, RL_DETECT_HISTORY);
    if (!rl_number_parse(&feedback.score, rl_slice_of(score)) || feedback.score < 0)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--score takes a finite number from 0, not '%s'",
                       score);
    if ((detector && rl_cli_detector(&feedback.detector, h->call->arena, rl_slice_of(detector),
                                     err) != RL_OK) ||
        (history &&
         rl_argument_number(&depth, "--history", history, 0, RL_DETECT_HISTORY, err) != RL_OK))
        return RL_ERR_USAGE;
    feedback.history = (int)depth;
    RL_PUSH(h->call->arena, &h->scores, feedback);
    return RL_OK;
}

static rl_status keep(void *context, const rl_field_input *input, void *values, rl_error *err) {
    (void)err;
    hearing *h = context;
    if (input->frame.variable && !rl_equal(input->frame.variable, h->entry->variable))
        free(values);
    else
        rl_sequence_push(&h->sequence, &input->frame.grid, values,
                         input->is_unrelated
                             ? 0
                             : rl_thresholds_history(&h->entry->thresholds, RL_DETECT_HISTORY));
    return RL_OK;
}

static void take_score(hearing *h, const rl_finding *finding) {
    RL_PUSH(h->call->arena, &h->scores,
            (rl_feedback){h->kind, finding->detector, h->sequence.count - 1, finding->score});
}

/* A false alarm is every detector's that rang. A true one needs only the one that was told of. */
static rl_status take_alarm(hearing *h, const rl_findings *findings, rl_error *err) {
    if (!findings->is_suspect) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the last version gives no alarm");
        rl_error_hint(err, "give the versions before it too, as they were checked");
        return RL_ERR_INPUT;
    }
    for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++) {
        const rl_finding *highest = &findings->highest[detector];
        if (h->kind == RL_FALSE_ALARM ? highest->score > highest->limit
                                      : detector == (int)findings->alarm.detector)
            take_score(h, highest);
    }
    return RL_OK;
}

static bool is_near(const rl_finding *finding, const int64_t at[RL_AXES], const rl_grid *grid) {
    for (int axis = 0; axis < RL_AXES; axis++)
        if (llabs(finding->at[axis] - at[axis]) > rl_detect_halo(grid))
            return false;
    return finding->score > 0;
}

/* Of the detectors whose highest score is the error's, the one that came nearest to its limit. */
static rl_status take_miss(hearing *h, const rl_findings *findings, rl_error *err) {
    const rl_grid *grid = &h->sequence.fields[0].grid;
    const char *point = rl_own_argument(h->call, "--position");
    int64_t at[RL_AXES] = {0};
    if (!point || rl_axes_parse(at, point, ',') != grid->dimensions)
        return rl_fail(
            err, RL_ERR_USAGE, NULL,
            "a miss needs --position and the error's %d coordinates, fastest index first",
            grid->dimensions);
    if (findings->is_suspect)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "the last version gives an alarm, so it is no miss");
    const rl_finding *best = NULL;
    RL_EACH_LEARNER (detector, h->entry->thresholds.detectors) {
        const rl_finding *highest = &findings->highest[detector];
        if (is_near(highest, at, grid) &&
            (!best || highest->score / highest->limit > best->score / best->limit))
            best = highest;
    }
    if (!best)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "clean points score higher than %s does, so no limit can single it out",
                       point);
    take_score(h, best);
    return RL_OK;
}

static rl_status score_files(hearing *h, rl_strings paths, rl_error *err) {
    rl_status status = rl_inputs_visit(h->call, paths, keep, h, err);
    if (status != RL_OK)
        return status;
    if (!h->sequence.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the files have no '%s'", h->entry->variable);
    char doubt[RL_DOUBT_SIZE];
    if (rl_thresholds_doubt(doubt, &h->entry->thresholds, h->entry->variable,
                            &h->sequence.fields[0].grid))
        rl_report_warnings(h->call, RL_STRINGS(doubt));
    rl_checker *checker = NULL;
    rl_findings findings;
    rl_check check = rl_sequence_check(&h->sequence, h->sequence.count - 1, &h->entry->thresholds);
    status = rl_checker_create(&checker, &(rl_checker_options){0}, err);
    if (status == RL_OK)
        status = rl_checker_run(&findings, checker, &check, err);
    rl_checker_destroy(checker);
    if (status != RL_OK)
        return status;
    return (h->kind == RL_MISS ? take_miss : take_alarm)(h, &findings, err);
}

static void describe(hearing *h, const rl_feedback *feedback, const rl_adjustment *change) {
    rl_arena *arena = h->call->arena;
    const char *name = rl_detector_names[feedback->detector];
    RL_PUSH(arena, &h->changes,
            rl_format(arena,
                      "%s: for a score of %.6g, the limit of %s with a history of %d %s %.6g",
                      h->entry->variable, feedback->score, name, feedback->history,
                      change->after == change->before
                          ? "stays at"
                          : rl_format(arena, "goes from %.6g to", change->before),
                      change->after));
    if (change->is_overruled)
        RL_PUSH(
            arena, &h->warnings,
            rl_format(arena, "%s will now %s, which it scored %.6g", name,
                      h->kind == RL_FALSE_ALARM ? "miss a confirmed error" : "repeat a false alarm",
                      change->rival));
}

static rl_status adjust(void *context, rl_threshold_file *file, rl_error *err) {
    hearing *h = context;
    const rl_threshold_entry *found = NULL;
    rl_status status = rl_inputs_entry(&found, h->call, file, h->entry->variable, err);
    if (status != RL_OK)
        return status;
    rl_threshold_entry entry = *found;
    RL_EACH (feedback, h->scores) {
        rl_adjustment change;
        status = rl_feedback_apply(&change, &entry, h->call->arena, feedback,
                                   rl_own_argument(h->call, "--overrule"), err);
        if (status != RL_OK)
            return status;
        describe(h, feedback, &change);
    }
    rl_threshold_file_put(file, &entry);
    return RL_OK;
}

static rl_status hear(hearing *h, rl_error *err) {
    const rl_invocation *call = h->call;
    const char *path = rl_own_argument(call, "--thresholds");
    const char *score = rl_own_argument(call, "--score");
    rl_strings paths = {call->words.items + 1, call->words.count - 1};
    if (!path)
        return rl_fail(err, RL_ERR_USAGE, NULL, "stage feedback needs --thresholds");
    if (!score == !paths.count)
        return rl_fail(err, RL_ERR_USAGE, NULL, "stage feedback needs either files or --score");
    if (!score && (rl_own_argument(call, "--detector") || rl_own_argument(call, "--history")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--detector and --history go with --score");
    rl_status status = rl_threshold_file_read(&h->file, path, err);
    if (status == RL_OK)
        status =
            rl_inputs_entry(&h->entry, call, h->file, rl_own_argument(call, "--variable"), err);
    if (status == RL_OK)
        status = score ? take_given_score(h, score, err) : score_files(h, paths, err);
    return status == RL_OK ? rl_cli_revise(call, path, adjust, h, err) : status;
}

static rl_status run_feedback(const rl_invocation *call, rl_error *err) {
    hearing h = {.call = call};
    rl_status status = read_kind(&h, err);
    if (status == RL_OK)
        status = hear(&h, err);
    rl_sequence_clear(&h.sequence);
    rl_threshold_file_destroy(h.file);
    if (status != RL_OK)
        return status;
    rl_printer printer = {.file = stdout};
    RL_EACH (change, h.changes) {
        rl_display(&printer, rl_slice_of(*change));
        rl_print(&printer, "\n");
    }
    status = rl_printer_flush(&printer, err);
    rl_report_warnings(call, h.warnings);
    return status;
}

const rl_command rl_stage_command_feedback = {
    .name = "stage feedback",
    .operands = "false-alarm|true-alarm|miss [FILE]...",
    .summary = "adjust thresholds by what an alarm turned out to be",
    .examples = "  racklens stage feedback false-alarm step-040[6-9].npy --thresholds t.json\n"
                "  racklens stage feedback true-alarm --score 0.31 --thresholds t.json\n"
                "  racklens stage feedback miss bad.npy --position 17,4,30 --thresholds t.json\n",
    .details = "It is about the last version in the files, and those before are its history.\n"
               "A false alarm raises a limit and a miss lowers it. A true alarm is remembered,\n"
               "so that no false one raises the limit past it.\n",
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--thresholds", NULL, "FILE", "the thresholds to adjust"},
            RL_INPUT_FLAGS,
            {RL_CLI_OWN, "--position", NULL, "X,Y,Z",
             "where the missed error is, fastest index first"},
            {RL_CLI_OWN, "--score", NULL, "NUMBER", "the alarm's score, in place of files"},
            {RL_CLI_OWN, "--detector", NULL, "range|slom|temporal|predict",
             "that gave the score (predict)"},
            {RL_CLI_OWN, "--history", NULL, "N",
             "earlier versions that it had (as many as trained)"},
            {RL_CLI_OWN, "--overrule", NULL, NULL, "drop earlier feedback that contradicts this"},
            {0},
        },
    .most_operands = SIZE_MAX,
    .run = run_feedback,
};
