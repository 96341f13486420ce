#include "why/why.h"
#include "catalog/catalog.h"
#include "cli/arguments.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "plan/json.h"
#include "render/printer.h"

static const rl_cli_flag flags[] = {
    {RL_CLI_OWN, "--cluster", NULL, "NAME", "the job's cluster, if several have that job"},
    RL_REMOTE_FLAGS,
    {0},
};

static rl_status diagnose_here(json_t **out, const rl_invocation *call, rl_error *err) {
    rl_catalog *catalog = NULL;
    rl_status status = rl_catalog_open_store(&catalog, call->store, call->catalog, err);
    if (status != RL_OK)
        return status;
    rl_why_order order = {catalog, call->words.items[0], rl_own_argument(call, "--cluster"),
                          .engine = rl_progress_begin(call)};
    status = rl_why_diagnose(out, &order, err);
    rl_progress_end();
    rl_catalog_destroy(catalog);
    return status;
}

static rl_status diagnose_there(json_t **out, const rl_invocation *call, rl_error *err) {
    const char *cluster = rl_own_argument(call, "--cluster");
    rl_text route = {.arena = call->arena};
    rl_remote_add_encoded(&route, "/api/v1/why?job=", call->words.items[0]);
    if (cluster)
        rl_remote_add_encoded(&route, "&cluster=", cluster);
    const char *text = NULL;
    rl_status status = rl_remote_get(&text, call, rl_text_get(&route), err);
    if (status != RL_OK)
        return status;
    *out = json_loads(text, 0, NULL);
    return json_is_array(json_object_get(*out, "findings")) ? RL_OK : rl_remote_unreadable(err);
}

static rl_status write_json(const rl_invocation *call, FILE *file, const json_t *diagnosis,
                            rl_error *err) {
    rl_printer printer = {.file = file};
    rl_print(&printer, rl_json_dump(call->arena, diagnosis, JSON_ENSURE_ASCII));
    rl_print_char(&printer, '\n');
    return rl_printer_flush(&printer, err);
}

static rl_status run_why(const rl_invocation *call, rl_error *err) {
    if (!call->words.count)
        return rl_fail(err, RL_ERR_USAGE, NULL, "name a job, as in 'racklens why 1005'");
    rl_output output;
    rl_status status = rl_output_prepare(&output, call, err);
    if (status != RL_OK)
        return status;
    json_t *diagnosis = NULL;
    status = rl_is_remote(call) ? diagnose_there(&diagnosis, call, err)
                                : diagnose_here(&diagnosis, call, err);
    if (status == RL_OK)
        status = rl_output_open(&output, err);
    if (status == RL_OK)
        status = rl_equal(call->format, "json")
                     ? write_json(call, output.file, diagnosis, err)
                     : rl_show_diagnosis(call, output.file, diagnosis, err);
    json_decref(diagnosis);
    return rl_output_finish(&output, status, err);
}

const rl_command rl_command_why = {
    .name = "why",
    .operands = "JOB",
    .summary = "find what slowed a job",
    .examples = "  racklens why 1005\n"
                "  racklens why 1005 --cluster north --server https://monitor:8086\n",
    .details = "Holds the job against earlier runs of its application, and its nodes against\n"
               "each other. Each finding comes with the questions that show it. It also says\n"
               "which checks lacked their data.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING | RL_CLI_RUNNING | RL_CLI_CACHING,
    .own_flags = flags,
    .formats = (const char *const[]){"text", "json", NULL},
    .most_operands = 1,
    .run = run_why,
};
