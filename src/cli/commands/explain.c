#include "cli/output.h"
#include "cli/progress.h"
#include "cli/question.h"
#include "cli/remote.h"
#include "render/display.h"

#include <unistd.h>

static rl_status describe(const char **out, const rl_invocation *call, rl_plan *plan,
                          rl_error *err) {
    if (rl_equal(call->format, "words") || rl_equal(call->format, "dot")) {
        *out = (rl_equal(call->format, "dot") ? rl_plan_dot : rl_plan_words)(call->arena, plan);
        return RL_OK;
    }
    rl_engine_options options = rl_progress_begin(call);
    rl_status status = rl_engine_rehearse(rl_equal(call->format, "sql") ? out : NULL, call->arena,
                                          plan, &options, err);
    rl_progress_end();
    if (status == RL_OK && rl_equal(call->format, "json"))
        status = rl_plan_json(out, call->arena, plan, err);
    return status;
}

/* A program gets the text exactly; a person gets its control characters escaped. */
static rl_status write_text(const rl_invocation *call, rl_output *output, const char *text,
                            rl_error *err) {
    rl_status status = rl_output_open(output, err);
    if (status != RL_OK)
        return status;
    rl_printer printer = {.file = output->file};
    bool is_for_people = rl_equal(call->format, "words") || isatty(fileno(output->file));
    (is_for_people ? rl_display_lines : rl_print_slice)(&printer, rl_slice_of(text));
    return rl_printer_flush(&printer, err);
}

static rl_status run_explain(const rl_invocation *call, rl_error *err) {
    rl_output output;
    rl_plan *plan = NULL;
    const char *text = NULL;
    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK)
        status =
            rl_is_remote(call) ? rl_remote_plan(&text, call, err) : rl_cli_plan(&plan, call, err);
    if (status == RL_OK && plan)
        status = describe(&text, call, plan, err);
    if (status == RL_OK)
        status = rl_output_finish(&output, write_text(call, &output, text, err), err);
    rl_plan_destroy(plan);
    return status;
}

const rl_command rl_command_explain = {
    .name = "explain",
    .operands = "VALUE...",
    .summary = "show how a question would be answered",
    .examples = "  racklens explain heat --by application,rack\n"
                "  racklens explain energy --by user -o plan.json\n"
                "  racklens explain heat --by job --format dot | dot -Tsvg > plan.svg\n",
    .details = "The question is written as for 'racklens query'. Words and DOT read no data.\n"
               "JSON and SQL read enough to measure the datasets' intervals, and\n"
               "'racklens run' repeats a JSON plan.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING | RL_CLI_RUNNING | RL_CLI_SPARK,
    .own_flags = rl_remote_flags,
    .formats = (const char *const[]){"words", "json", "dot", "sql", NULL},
    .takes_question = true,
    .run = run_explain,
};
