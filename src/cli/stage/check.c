#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/stage/checking.h"
#include "cli/stage/findings.h"
#include "cli/terminal.h"
#include "train/sequence.h"

#include <stdlib.h>

typedef struct variable {
    const char *name;
    rl_thresholds thresholds;
    rl_sequence clean;
    int64_t versions;
    bool was_doubted;
} variable;

typedef struct inspection {
    const rl_invocation *call;
    rl_threshold_file *file; /* or NULL */
    rl_checker *checker;
    rl_herald *herald;
    RL_ARRAY(variable *) variables;
    bool is_json;
    int64_t versions, alarms;
    rl_printer printer;
} inspection;

static void note_untrained(const inspection *in, const char *name) {
    rl_cli_note(in->call, "with no %s, '%s' is checked only for NaN and infinity",
                in->file ? "thresholds of its own" : "--thresholds", name);
}

/* A file may hold more variables than were trained, but one that was asked for must have been. */
static rl_status find_variable(variable **out, inspection *in, const char *name, rl_error *err) {
    const rl_threshold_entry *entry = rl_threshold_file_entry(in->file, name);
    if (in->file && (!name || rl_own_argument(in->call, "--variable"))) {
        rl_status status = rl_inputs_entry(&entry, in->call, in->file, name, err);
        if (status != RL_OK)
            return status;
    }
    name = entry ? entry->variable : name ? name : RL_UNNAMED_VARIABLE;
    RL_EACH (each, in->variables)
        if (rl_equal((*each)->name, name)) {
            *out = *each;
            return RL_OK;
        }
    *out = RL_NEW(in->call->arena, variable);
    (*out)->name = rl_copy(in->call->arena, rl_slice_of(name));
    (*out)->thresholds = entry ? entry->thresholds : rl_thresholds_untrained();
    RL_PUSH(in->call->arena, &in->variables, *out);
    if (!entry)
        note_untrained(in, name);
    return RL_OK;
}

static void doubt_grid(const inspection *in, variable *v, const rl_grid *grid) {
    char doubt[RL_DOUBT_SIZE];
    if (v->was_doubted || !rl_thresholds_doubt(doubt, &v->thresholds, v->name, grid))
        return;
    v->was_doubted = true;
    rl_report_warnings(in->call, RL_STRINGS(doubt));
}

static rl_status show(inspection *in, const rl_checked *checked, rl_error *err) {
    bool is_suspect = checked->verdict->findings.is_suspect;
    if (in->is_json) {
        rl_print(&in->printer, in->versions ? ",\n" : "{\"version\":1,\"checked\":[\n");
        rl_checked_print_json(&in->printer, checked);
    } else if (is_suspect || !in->call->quiet) {
        rl_checked_print(&in->printer, checked);
    }
    if (is_suspect && rl_own_argument(in->call, "--draw"))
        rl_checked_draw(&in->printer, checked);
    in->versions++;
    in->alarms += is_suspect;
    rl_status status = rl_printer_flush(&in->printer, err);
    const char *image = rl_own_argument(in->call, "--image");
    if (status == RL_OK && image && is_suspect && in->alarms == 1)
        status = rl_checked_save_image(in->call, image, checked, err);
    return status;
}

static rl_status inspect(void *context, const rl_field_input *input, void *values, rl_error *err) {
    inspection *in = context;
    variable *v = NULL;
    rl_status status = find_variable(&v, in, input->frame.variable, err);
    if (status != RL_OK) {
        free(values);
        return status;
    }
    doubt_grid(in, v, &input->frame.grid);
    bool is_trained = rl_threshold_file_find(in->file, v->name);
    rl_sequence_push(&v->clean, &input->frame.grid, values,
                     is_trained && !input->is_unrelated
                         ? rl_thresholds_history(&v->thresholds, RL_DETECT_HISTORY)
                         : 0);
    int history = v->clean.count - 1;
    rl_check check = rl_sequence_check(&v->clean, history, &v->thresholds);
    rl_verdict verdict = {.variable = v->name,
                          .version = input->frame.step >= 0 ? input->frame.step : v->versions,
                          .grid = input->frame.grid,
                          .time_us = rl_time_now()};
    v->versions++;
    int64_t start_us = rl_steady_us();
    status = rl_checker_run(&verdict.findings, in->checker, &check, err);
    if (status != RL_OK)
        return status;
    verdict.wait_us = rl_steady_us() - start_us;
    rl_herald_tell(in->herald, &verdict);
    status = show(in, &(rl_checked){input, &verdict, &check, history}, err);
    /* What came before it goes too, since extrapolation cannot bridge the gap. */
    if (verdict.findings.is_suspect)
        rl_sequence_clear(&v->clean);
    return status;
}

static rl_status inspect_all(inspection *in, rl_error *err) {
    rl_inputs_warn_of_order(in->call);
    rl_status status = rl_inputs_visit(in->call, in->call->words, inspect, in, err);
    if (in->is_json && in->versions) {
        rl_print_json_real(&in->printer, "\n],\"alarms\":", (double)in->alarms);
        rl_print(&in->printer, "}\n");
    }
    rl_status flushed = rl_printer_flush(&in->printer, status == RL_OK ? err : NULL);
    if (status != RL_OK || flushed != RL_OK)
        return status != RL_OK ? status : flushed;
    return in->alarms ? rl_fail(err, RL_ERR_SUSPECT, NULL, "%s", "") : RL_OK;
}

static rl_status run_check(const rl_invocation *call, rl_error *err) {
    inspection *in = RL_NEW(call->arena, inspection);
    in->call = call;
    in->is_json = rl_equal(call->format, "json");
    in->printer = rl_terminal_printer(call, stdout);
    if (in->is_json && rl_own_argument(call, "--draw"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--draw draws text, so with json use --image");
    rl_checking checking;
    rl_status status = rl_checking_read(&checking, call, err);
    if (status == RL_OK && checking.thresholds)
        status = rl_threshold_file_read(&in->file, checking.thresholds, err);
    if (status == RL_OK)
        status = rl_checker_create(&in->checker, &checking.checker, err);
    if (status == RL_OK)
        status = rl_herald_open(&in->herald, &checking.herald, err);
    if (status == RL_OK)
        status = inspect_all(in, err);
    RL_EACH (each, in->variables)
        rl_sequence_clear(&(*each)->clean);
    rl_herald_close(in->herald);
    rl_checker_destroy(in->checker);
    rl_threshold_file_destroy(in->file);
    return status;
}

const rl_command rl_stage_command_check = {
    .name = "stage check",
    .operands = "FILE...",
    .summary = "look for corrupt values in files",
    .examples = "  racklens stage check step-*.npy --thresholds thresholds.json --draw\n"
                "  racklens stage check u.f32 --type f32 --shape 128x128x41 --thresholds t.json\n"
                "  racklens stage check run.bp --thresholds thresholds.json --format json\n",
    .details = "Files are NumPy, BP5 or raw, and are taken as successive versions.\n"
               "Coordinates count from 0, with the fastest index first.\n"
               "It exits with 3 if any version is suspect.\n",
    .options = RL_CHECKING_OPTIONS | RL_CLI_FORMAT,
    .own_flags =
        (const rl_cli_flag[]){
            RL_INPUT_FLAGS,
            {RL_CLI_OWN, "--draw", NULL, NULL, "draw the slice around each alarm"},
            {RL_CLI_OWN, "--image", NULL, "FILE", "save the first alarm's slice as a PNG"},
            RL_CHECKING_FLAGS,
            RL_OWN_NODE_FLAG,
            {0},
        },
    .formats = (const char *const[]){"text", "json", NULL},
    .most_operands = SIZE_MAX,
    .run = run_check,
};
