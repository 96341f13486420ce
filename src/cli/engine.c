#include "cli/engine.h"

#include "spark/server.h"

#include <string.h>

static rl_status refuse(const char *message, const char *hint, rl_error *err) {
    rl_error_set(err, RL_ERR_USAGE, NULL, "%s", message);
    rl_error_hint(err, "%s", hint);
    return RL_ERR_USAGE;
}

rl_status rl_cli_check_engine(const rl_invocation *call, rl_error *err) {
    rl_spark_choice spark = rl_cli_spark_choice(call);
    bool explains = call->command == &rl_command_explain;
    if (!spark.is_chosen && (spark.work_folder || spark.leave_in))
        return refuse("--work-folder and --leave-in are for Spark", "add --engine sc://HOST:PORT",
                      err);
    if (!spark.is_chosen)
        return RL_OK;
    if (call->caching == RL_CLI_CACHE)
        return refuse("Spark does not use the cache", "drop --cache", err);
    if (spark.leave_in && !explains &&
        (call->output || call->format || call->plot || call->table || call->if_exists))
        return refuse("--leave-in leaves no answer here to write",
                      "drop -o, --format, --plot, --table and --if-exists", err);
    if (!spark.address)
        return explains ? RL_OK
                        : refuse("--engine spark names no server",
                                 "use --engine sc://HOST:PORT, or write a script with "
                                 "'racklens explain --format sql --engine spark'",
                                 err);
    if (!strchr(spark.address, ':'))
        return refuse("there is no such engine", "the engines are duckdb, spark and sc://HOST:PORT",
                      err);
    return rl_spark_server_parse(&(rl_spark_server){0}, call->arena, spark.address, err);
}

rl_spark_choice rl_cli_spark_choice(const rl_invocation *call) {
    return (rl_spark_choice){.is_chosen = call->engine != NULL,
                             .address = rl_equal(call->engine, "spark") ? NULL : call->engine,
                             .work_folder = call->work_folder,
                             .leave_in = call->leave_in};
}
