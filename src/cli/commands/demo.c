#include "demo/demo.h"
#include "cli/arguments.h"
#include "cli/demo/live.h"
#include "cli/demo/narration.h"
#include "cli/serving.h"
#include "cli/shell.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <string.h>

static const char DEFAULT_FOLDER[] = "racklens-demo";

static rl_status show_study(const rl_invocation *call, const char *catalog, size_t index,
                            rl_error *err) {
    const rl_demo_study *study = &rl_demo_studies[index];
    const char *title = rl_format(call->arena, "Study %zu: %s", index + 1, study->title);
    rl_status status = rl_narrate(call, RL_STYLE_BOLD, title, RL_PROSE_WIDTH, err);
    if (status == RL_OK)
        status = rl_narrate_command(call, &rl_command_query, catalog, study->words, err);
    if (status == RL_OK)
        status = rl_narrate(call, RL_STYLE_PLAIN, study->look_for, RL_PROSE_WIDTH, err);
    return status;
}

static rl_status serve(const rl_invocation *call, const char *folder, const char *catalog,
                       rl_error *err) {
    rl_server_options options = {
        .store = rl_format(call->arena, "%s/store", folder),
        .catalog = catalog,
        .is_simulated = true,
    };
    return rl_cli_serve_page(call, options, "", err);
}

static rl_status run_centre(const rl_invocation *call, rl_error *err) {
    const char *folder = call->words.count ? call->words.items[0] : DEFAULT_FOLDER;
    uint64_t seed = RL_DEMO_DEFAULT_SEED;
    if (!folder[0])
        return rl_fail(err, RL_ERR_USAGE, NULL, "the folder's name is empty");
    rl_status status = RL_OK;
    if (call->seed)
        status = rl_argument_number(&seed, "--seed", call->seed, 0, UINT64_MAX, err);
    if (status == RL_OK)
        status = rl_demo_write(folder, seed, err);
    if (status != RL_OK)
        return status;

    const char *opening = rl_format(call->arena,
                                    "Wrote a simulated computing centre (seed %" PRIu64
                                    ") to %s. None of it is real data.",
                                    seed, folder);
    const char *catalog = rl_format(call->arena, "%s%s" RL_DEMO_CATALOG, folder,
                                    folder[strlen(folder) - 1] == '/' ? "" : "/");
    const char *closing = rl_format(call->arena, "To see what else can be asked:  %s %s",
                                    "racklens list --catalog", rl_shell_word(call->arena, catalog));
    status = rl_narrate(call, RL_STYLE_PLAIN, opening, 0, err);
    if (status == RL_OK && rl_own_argument(call, "--serve"))
        return serve(call, folder, catalog, err);
    for (size_t i = 0; i < RL_DEMO_STUDY_COUNT && status == RL_OK; i++)
        status = show_study(call, catalog, i, err);
    if (status == RL_OK)
        status = rl_narrate(call, RL_STYLE_PLAIN, closing, 0, err);
    return status;
}

static rl_status run_demo(const rl_invocation *call, rl_error *err) {
    bool is_live = rl_own_argument(call, "--live");
    if (is_live && (call->words.count || call->seed || rl_own_argument(call, "--serve")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--live takes no folder, --seed or --serve");
    rl_status status = is_live ? rl_cli_demo_live(call, err) : run_centre(call, err);
    return status == RL_ERR_SYSTEM && rl_signals_pipe_closed() ? RL_OK : status;
}

const rl_command rl_command_demo = {
    .name = "demo",
    .operands = "[FOLDER]",
    .summary = "simulate a centre and answer two studies of it",
    .examples = "  racklens demo\n"
                "  racklens demo --serve\n"
                "  racklens demo --live\n"
                "  racklens demo another-centre --seed 7\n",
    .details = "Writes a simulated centre's files and their catalog into FOLDER (by default\n"
               "racklens-demo), which must be new, empty or an earlier demo. With --live it\n"
               "runs agents, staging and a reaction in a temporary folder instead, and leaves\n"
               "nothing behind.\n",
    .options = RL_CLI_SEED | RL_CLI_RUNNING,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--serve", NULL, NULL, "show it in the page, on a free port of loopback"},
            {RL_CLI_OWN, "--live", NULL, NULL, "follow a flipped bit through every part"},
            {0},
        },
    .most_operands = 1,
    .run = run_demo,
};
