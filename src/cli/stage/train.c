#include "base/utf8.h"
#include "cli/arguments.h"
#include "cli/stage/inputs.h"
#include "cli/stage/outlook.h"
#include "cli/stage/revising.h"
#include "cli/stage/wish.h"

#include <stdlib.h>

typedef struct pupil {
    rl_trained trained;
    rl_trainer *trainer;
    bool has_learnt;
} pupil;

typedef struct school {
    const rl_invocation *call;
    rl_wish wish;
    rl_checker *checker;
    RL_ARRAY(pupil) pupils;
} school;

static pupil *find_pupil(school *s, const rl_field_input *input) {
    const char *variable = input->frame.variable ? input->frame.variable : RL_UNNAMED_VARIABLE;
    RL_EACH (each, s->pupils)
        if (rl_equal(each->trained.variable, variable))
            return each;
    RL_PUSH(s->call->arena, &s->pupils,
            (pupil){.trained = {.variable = rl_copy(s->call->arena, rl_slice_of(variable))},
                    .trainer = rl_trainer_create(&s->wish, s->checker)});
    return &s->pupils.items[s->pupils.count - 1];
}

static rl_status blame(const rl_field_input *input, rl_status status, rl_error *err) {
    if (status != RL_OK) {
        rl_error why = *err;
        rl_error_set(err, status, NULL, "in %s, %s", input->path, why.message);
        rl_error_hint(err, "%s", why.hint);
    }
    return status;
}

static rl_status survey(void *context, const rl_field_input *input, void *values, rl_error *err) {
    rl_status status =
        rl_trainer_survey(find_pupil(context, input)->trainer, &input->frame.grid, values, err);
    free(values);
    return blame(input, status, err);
}

static rl_status learn(void *context, const rl_field_input *input, void *values, rl_error *err) {
    pupil *p = find_pupil(context, input);
    p->has_learnt = true;
    p->trained.dimensions = input->frame.grid.dimensions;
    return blame(
        input, rl_trainer_learn(p->trainer, &input->frame.grid, values, !input->is_unrelated, err),
        err);
}

static rl_status save(void *context, rl_threshold_file *file, rl_error *err) {
    (void)err;
    const school *s = context;
    RL_EACH (p, s->pupils) {
        const rl_threshold_entry *old = rl_threshold_file_entry(file, p->trained.variable);
        p->trained.dropped_feedback = old ? old->feedback.count : 0;
        rl_threshold_file_put(file,
                              &(rl_threshold_entry){.variable = p->trained.variable,
                                                    .thresholds = p->trained.result.thresholds});
    }
    return RL_OK;
}

static rl_status teach(school *s, const char *path, rl_error *err) {
    const rl_invocation *call = s->call;
    rl_inputs_warn_of_order(call);
    rl_status status = rl_inputs_visit(call, call->words, survey, s, err);
    if (status == RL_OK)
        status = rl_inputs_visit(call, call->words, learn, s, err);
    if (status != RL_OK)
        return status;
    RL_EACH (p, s->pupils) {
        if (!p->has_learnt)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the files changed while they were read");
        rl_trainer_finish(&p->trained.result, p->trainer);
    }
    status = rl_cli_revise(call, path, save, s, err);
    if (status != RL_OK)
        return status;
    rl_trained *all = RL_NEW_ARRAY(call->arena, rl_trained, s->pupils.count);
    for (size_t i = 0; i < s->pupils.count; i++)
        all[i] = s->pupils.items[i].trained;
    return rl_outlook_report(call, &s->wish, all, s->pupils.count, err);
}

static rl_status run_train(const rl_invocation *call, rl_error *err) {
    const char *path = rl_own_argument(call, "--output");
    const char *variable = rl_own_argument(call, "--variable");
    if (!path || rl_equal(path, "-"))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "stage train needs -o and a file for the thresholds");
    if (variable && !rl_utf8_is_valid(rl_slice_of(variable)))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--variable takes a name in UTF-8");
    school s = {.call = call};
    rl_status status = rl_cli_wish(&s.wish, call, err);
    if (status == RL_OK)
        status = rl_cli_revise(call, path, NULL, NULL, err);
    /* Its regions are too small to share among threads. */
    if (status == RL_OK)
        status = rl_checker_create(&s.checker, &(rl_checker_options){.threads = 1}, err);
    if (status == RL_OK)
        status = teach(&s, path, err);
    RL_EACH (p, s.pupils)
        rl_trainer_destroy(p->trainer);
    rl_checker_destroy(s.checker);
    return status;
}

const rl_command rl_stage_command_train = {
    .name = "stage train",
    .operands = "FILE... -o THRESHOLDS",
    .summary = "learn thresholds from clean data",
    .examples = "  racklens stage train clean/step-*.npy --variable heat -o thresholds.json\n"
                "  racklens stage train u.f32 --type f32 --shape 128x128x41 -o thresholds.json\n"
                "  racklens stage train run.bp --recall 99% --errors-above 0.1% -o t.json\n",
    .details = "It fits the tail of the clean scores, flips bits to see what would be caught,\n"
               "and reports what to expect. Files are NumPy, BP5 or raw, and are taken as\n"
               "successive versions; give at least four, as far apart as those that will be\n"
               "checked. Other variables in THRESHOLDS are kept.\n",
    .options = RL_CLI_FORMAT | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--output", "-o", "FILE", "the thresholds to make or add to"},
            RL_INPUT_FLAGS,
            RL_WISH_FLAGS,
            {0},
        },
    .formats = (const char *const[]){"text", "json", NULL},
    .most_operands = SIZE_MAX,
    .run = run_train,
};
