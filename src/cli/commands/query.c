#include "cli/question.h"
#include "cli/remote.h"
#include "cli/show.h"

static rl_status run_query(const rl_invocation *call, rl_error *err) {
    if (rl_is_remote(call))
        return rl_remote_show_answer(call, err);
    rl_plan *plan = NULL;
    rl_status status = rl_cli_plan(&plan, call, err);
    if (status == RL_OK)
        status = rl_show_answer(call, plan, err);
    rl_plan_destroy(plan);
    return status;
}

const rl_command rl_command_query = {
    .name = "query",
    .operands = "VALUE...",
    .summary = "answer a question",
    .examples = "  racklens query power inlet_temperature --by application,rack\n"
                "  racklens query 'max(heat):degF' --by job --where rack=17 --from -24h\n"
                "  racklens query energy:kWh --by user --sort -energy --limit 10 -o bill.csv\n"
                "  racklens query power --by rack,time --every 10m --plot\n",
    .details = "A VALUE is [ALIAS=] [SUMMARY(] [DATASET.]NAME or rate(NAME) [)] [:UNITS], and\n"
               "'racklens list' shows the names. The summaries are mean, min, max, sum, count,\n"
               "last, p50, p95 and so on. A TEST is NAME=V, !=, <, <=, >, >= or ~GLOB; quote\n"
               "it for the shell: --where 'power>0.5kW'.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING | RL_CLI_SAVING | RL_CLI_PLOT |
               RL_CLI_RUNNING | RL_CLI_CACHING | RL_CLI_SPARK,
    .own_flags = rl_remote_flags,
    .formats = rl_answer_formats,
    .takes_question = true,
    .run = run_query,
};
