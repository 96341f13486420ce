#include "cli/question.h"

#include "catalog/catalog.h"

rl_status rl_cli_plan(rl_plan **out, const rl_invocation *call, rl_error *err) {
    *out = NULL;
    if (!call->words.count) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "the question names no value");
        rl_error_hint(err, "try 'racklens %s power --by node'; 'racklens list' shows the values",
                      call->command->name);
        return RL_ERR_USAGE;
    }
    rl_catalog *catalog = NULL;
    rl_status status = rl_catalog_open_store(&catalog, call->store, call->catalog, err);
    if (status == RL_OK)
        status = rl_plan_create(out, catalog, call->words, NULL, err);
    rl_catalog_destroy(catalog);
    return status;
}
