#include "cli/storing.h"

#include "catalog/catalog.h"
#include "cli/diagnostic.h"
#include "store/folder.h"

rl_status rl_cli_store_path(const char **out, const rl_invocation *call, rl_error *err) {
    *out = call->store;
    return *out ? RL_OK : rl_catalog_find_store(out, call->arena, call->catalog, err);
}

static void report_fault(void *call, const rl_error *err) {
    rl_report_error(call, err);
}

rl_status rl_cli_open_store(rl_store **out, const rl_invocation *call, rl_store_options options,
                            rl_error *err) {
    const char *path = NULL;
    options.creates = true;
    options.report = report_fault;
    options.context = (void *)call;
    *out = NULL;
    rl_status status = rl_cli_store_path(&path, call, err);
    if (status == RL_OK)
        status = rl_store_open(out, path, &options, err);
    if (status != RL_OK)
        return status;
    const char *doubt = rl_file_system_doubt(call->arena, path);
    if (doubt)
        rl_cli_warn(call, "%s", doubt);
    return rl_store_start_upkeep(*out, err);
}
