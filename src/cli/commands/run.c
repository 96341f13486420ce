#include "cli/show.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_PLAN_MIB = 16 };

static rl_status read_all(rl_text *out, FILE *file, const char *name, rl_error *err) {
    char block[BUFSIZ];
    while (!feof(file)) {
        size_t length = fread(block, 1, sizeof block, file);
        if (ferror(file))
            return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", name, strerror(errno));
        rl_text_append(out, (rl_slice){block, length});
        if (out->length > (size_t)LARGEST_PLAN_MIB << 20)
            return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is over %d MiB, too large for a plan",
                           name, LARGEST_PLAN_MIB);
    }
    return RL_OK;
}

static rl_status load_plan(rl_plan **out, rl_arena *arena, const char *name, rl_error *err) {
    bool is_stdin = rl_equal(name, "-");
    FILE *file = is_stdin ? stdin : fopen(name, "re");
    if (!file)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", name, strerror(errno));
    rl_text json = {.arena = arena};
    rl_status status = read_all(&json, file, name, err);
    if (!is_stdin)
        fclose(file);
    if (status != RL_OK)
        return status;
    return rl_plan_parse(out, (rl_slice){rl_text_get(&json), json.length},
                         is_stdin ? "<stdin>" : name, err);
}

static rl_status run_saved_plan(const rl_invocation *call, rl_error *err) {
    if (!call->words.count) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "run needs a plan");
        rl_error_hint(err, "'racklens explain ... -o plan.json' writes one");
        return RL_ERR_USAGE;
    }
    rl_plan *plan = NULL;
    rl_status status = load_plan(&plan, call->arena, call->words.items[0], err);
    if (status == RL_OK)
        status = rl_show_answer(call, plan, err);
    rl_plan_destroy(plan);
    return status;
}

const rl_command rl_command_run = {
    .name = "run",
    .operands = "PLAN.json",
    .summary = "run a saved or edited plan",
    .examples = "  racklens explain energy --by user -o plan.json\n"
                "  racklens run plan.json -o energy.parquet\n",
    .details = "A plan is complete, so no catalog is read. '-' reads it from stdin. A plan\n"
               "can hold SQL and name any file: run only those that you trust.\n",
    .options = RL_CLI_WRITING | RL_CLI_SAVING | RL_CLI_PLOT | RL_CLI_RUNNING | RL_CLI_CACHING |
               RL_CLI_SPARK,
    .formats = rl_answer_formats,
    .most_operands = 1,
    .run = run_saved_plan,
};
