#include "cli/arguments.h"
#include "cli/show.h"
#include "cli/storing.h"
#include "server/ledger.h"

static rl_status add(const rl_invocation *call, rl_ledger *ledger, rl_error *err) {
    const char *secret = NULL;
    int64_t lifetime_us = 0;
    rl_status status = rl_own_duration(&lifetime_us, call, "--expires", err);
    if (status == RL_OK)
        status =
            rl_ledger_add(&secret, call->arena, ledger, rl_local_actor(call->arena),
                          call->words.items[1], rl_own_argument(call, "--scope"), lifetime_us, err);
    if (status != RL_OK)
        return status;
    puts(secret);
    return rl_stdout_finish(RL_OK, err);
}

static rl_status revoke_named(const rl_invocation *call, rl_ledger *ledger, rl_error *err) {
    return rl_ledger_revoke(ledger, rl_local_actor(call->arena), call->words.items[1], err);
}

static rl_status show(const rl_invocation *call, rl_ledger *ledger, rl_error *err) {
    rl_ledger_table *table =
        rl_equal(call->words.items[0], "list") ? rl_ledger_token_table : rl_ledger_audit_table;
    rl_cursor *rows = NULL;
    rl_status status = table(&rows, call->arena, ledger, err);
    if (status == RL_OK)
        status =
            rl_show_rows(call, &(rl_output){.file = stdout}, rows, (rl_render_options){0}, err);
    return rl_stdout_finish(status, err);
}

typedef struct action {
    const char *name;
    bool takes_name;
    rl_status (*run)(const rl_invocation *call, rl_ledger *ledger, rl_error *err);
} action;

static const action actions[] = {
    {"add", true, add},
    {"list", false, show},
    {"revoke", true, revoke_named},
    {"audit", false, show},
};

static rl_status choose(const action **out, const rl_invocation *call, rl_error *err) {
    for (size_t i = 0; call->words.count && i < RL_COUNT_OF(actions); i++)
        if (rl_equal(actions[i].name, call->words.items[0]) &&
            call->words.count == (actions[i].takes_name ? 2 : 1))
            *out = &actions[i];
    if (!*out)
        rl_error_set(err, RL_ERR_USAGE, NULL, "token takes add NAME, list, revoke NAME or audit");
    else if ((*out)->run == add && !rl_own_argument(call, "--scope"))
        rl_error_set(err, RL_ERR_USAGE, NULL, "a new token needs a --scope");
    else if ((*out)->run != add && call->own.count)
        rl_error_set(err, RL_ERR_USAGE, NULL, "%s is for 'token add'", call->own.items[0]);
    else
        return RL_OK;
    rl_error_hint(err, "see 'racklens token --help'");
    return RL_ERR_USAGE;
}

static rl_status run_token(const rl_invocation *call, rl_error *err) {
    const action *chosen = NULL;
    const char *path = NULL;
    rl_store *store = NULL;
    rl_ledger *ledger = NULL;
    rl_status status = choose(&chosen, call, err);
    if (status == RL_OK)
        status = rl_cli_store_path(&path, call, err);
    if (status == RL_OK)
        status =
            rl_store_open(&store, path, &(rl_store_options){.creates = chosen->run == add}, err);
    if (status == RL_OK)
        status = rl_ledger_open(&ledger, rl_store_path(store), err);
    if (status == RL_OK)
        status = chosen->run(call, ledger, err);
    rl_ledger_close(ledger);
    rl_store_close(store);
    return status;
}

const rl_command rl_command_token = {
    .name = "token",
    .operands = "add NAME | list | revoke NAME | audit",
    .summary = "manage the tokens of a store's server",
    .examples = "  racklens token add agents --scope 'write:n[001-128]' > agents.token\n"
                "  racklens token add ann --scope read:user=ann --expires 90d\n"
                "  racklens token revoke ann\n",
    .details = "'add' prints the token, which cannot be shown again. A running server heeds each\n"
               "change at its next request. 'audit' shows who changed what.\n",
    .options = RL_CLI_STORE | RL_CLI_FORMAT,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--scope", NULL, "SCOPE",
             "write, write:NODES, read, read:user=NAME, read:account=NAME, proxy or admin"},
            {RL_CLI_OWN, "--expires", NULL, "DURATION", "how long it lasts; else until revoked"},
            {0},
        },
    .formats = rl_row_formats,
    .most_operands = 2,
    .run = run_token,
};
