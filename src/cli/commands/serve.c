#include "analysis/shelf.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/reporting.h"
#include "cli/signals.h"
#include "cli/storing.h"
#include "server/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SCRAPE_S = 60, SHORTEST_SCRAPE_US = 100 * 1000, SHORTEST_SAFE_TOKEN = 16 };

static rl_status read_numbers(rl_server_options *out, const rl_invocation *call, rl_error *err) {
    rl_strings limits = rl_own_arguments(call, "--max");
    RL_EACH (setting, limits)
        if (rl_limits_set(&out->limits, call->arena, *setting, err) != RL_OK)
            return RL_ERR_USAGE;
    if (rl_own_size(&out->seal_bytes, call, "--seal-size", err) != RL_OK ||
        rl_own_duration(&out->seal_age_us, call, "--seal-age", err) != RL_OK ||
        rl_own_duration(&out->scrape_every_us, call, "--scrape-every", err) != RL_OK)
        return RL_ERR_USAGE;
    if (out->scrape_every_us < SHORTEST_SCRAPE_US)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--scrape-every takes 100ms or more");
    return RL_OK;
}

static rl_status read_options(rl_server_options *out, const rl_invocation *call, rl_error *err) {
    const char *listen = rl_own_argument(call, "--listen");
    const char *hadoop = rl_own_argument(call, "--hadoop");
    const char *token = getenv("RACKLENS_ADMIN_TOKEN");
    *out = (rl_server_options){
        .catalog = call->catalog,
        .analyses = rl_cli_analyses(call),
        .listen = listen ? listen : "127.0.0.1:8086",
        .certificate = rl_own_argument(call, "--tls-cert"),
        .key = rl_own_argument(call, "--tls-key"),
        .hosts = rl_own_arguments(call, "--host"),
        .admin_token = token && *token ? token : NULL,
        .scrape_targets = rl_own_arguments(call, "--scrape"),
        .scrape_file = rl_own_argument(call, "--scrape-file"),
        .scrape_every_us = DEFAULT_SCRAPE_S * RL_SECOND_US,
        .events = rl_own_argument(call, "--events"),
        .limits = rl_default_limits,
        .threads = call->threads,
        .log = rl_cli_warn_of_line,
        .context = (void *)call,
    };
    if (!out->certificate != !out->key)
        return rl_fail(err, RL_ERR_USAGE, NULL, "TLS needs both --tls-cert and --tls-key");
    if (out->admin_token && strlen(token) < SHORTEST_SAFE_TOKEN)
        rl_cli_warn(call, "$RACKLENS_ADMIN_TOKEN is short enough to be guessed");
    rl_status status = read_numbers(out, call, err);
    if (status == RL_OK && hadoop)
        status = rl_hadoop_sources_read(&out->hadoop, call->arena, hadoop, err);
    if (status == RL_OK)
        status = rl_shelf_check(call->arena, out->analyses, err);
    return status == RL_OK ? rl_cli_store_path(&out->store, call, err) : status;
}

/* A browser sends nothing after the '#', so the token stays out of every log on the way. */
static void announce(const rl_server *server) {
    const char *url = rl_server_url(server);
    printf("listening on %s\n", url);
    if (rl_server_first_token(server))
        printf("the administrator's link, shown only this once: %s/#token=%s\n", url,
               rl_server_first_token(server));
    fflush(stdout);
}

static rl_status run_serve(const rl_invocation *call, rl_error *err) {
    rl_server_options options;
    rl_server *server = NULL;
    rl_signals_allow_longer();
    rl_status status = read_options(&options, call, err);
    if (status == RL_OK)
        status = rl_server_start(&server, &options, err);
    if (status != RL_OK)
        return status;
    announce(server);
    rl_signals_await_stop();
    rl_server_stop(server);
    return RL_OK;
}

const rl_command rl_command_serve = {
    .name = "serve",
    .summary = "take metrics and answer questions over HTTP",
    .examples = "  racklens serve --store metrics\n"
                "  racklens serve --store metrics --scrape 'n[001-128]:9100' --scrape-every 30s\n"
                "  racklens serve --store metrics --events /run/racklens/agent.sock\n"
                "  racklens serve --listen 0.0.0.0:8086 --tls-cert cert.pem --tls-key key.pem\n",
    .details = "Takes InfluxDB line protocol at /write and /api/v2/write, scrapes Prometheus\n"
               "exporters, and answers questions at /api/v1. Every request needs a token: the\n"
               "first start prints an administrator's, unless $RACKLENS_ADMIN_TOKEN gives one,\n"
               "and 'racklens token' makes more. It serves no catalog but one after --catalog.\n",
    .options = RL_CLI_STORE | RL_CLI_CATALOG | RL_CLI_THREADS,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--listen", NULL, "HOST:PORT", "127.0.0.1:8086; port 0 is any free one"},
            {RL_CLI_OWN, "--tls-cert", NULL, "FILE", "serve HTTPS with this PEM chain"},
            {RL_CLI_OWN, "--tls-key", NULL, "FILE", "and this PEM key"},
            {RL_CLI_OWN, "--host", NULL, "NAME", "a further name that clients know the server by"},
            {RL_CLI_OWN, "--scrape", NULL, "TARGET", "exporters, as HOSTLIST:PORT or a URL"},
            {RL_CLI_OWN, "--scrape-file", NULL, "FILE", "more of them, one on each line"},
            {RL_CLI_OWN, "--scrape-every", NULL, "DURATION", "the interval of scrapes (1m)"},
            {RL_CLI_OWN, "--events", NULL, "SOCKET", "record the fault events of this agent"},
            {RL_CLI_OWN, "--hadoop", NULL, "FILE", "trace and show these clusters and recordings"},
            RL_ANALYSES_FLAG,
            {RL_CLI_OWN, "--seal-size", NULL, "SIZE", "seal the log into Parquet at this size"},
            {RL_CLI_OWN, "--seal-age", NULL, "DURATION", "or at this age"},
            {RL_CLI_OWN, "--max", NULL, "LIMIT=VALUE",
             "change a limit: body, inflated, tables, columns, series, query-time, query-memory, "
             "answer, connections or upload"},
            {0},
        },
    .run = run_serve,
};
