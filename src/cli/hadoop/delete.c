#include "base/ascii.h"
#include "base/number.h"
#include "cli/diagnostic.h"
#include "cli/hadoop/files.h"
#include "hadoop/hdfs/changes.h"
#include "render/display.h"

#include <inttypes.h>
#include <unistd.h>

static rl_status say(FILE *stream, const char *text, const char *end, rl_error *err) {
    rl_printer printer = {.file = stream};
    rl_display(&printer, rl_slice_of(text));
    rl_print(&printer, end);
    return rl_printer_flush(&printer, err);
}

static rl_status describe(const char **out, const rl_invocation *call, rl_hadoop *hadoop,
                          rl_error *err) {
    const char *path = call->words.items[0];
    rl_hdfs_extent extent;
    rl_status status = rl_hdfs_measure(&extent, hadoop, path, err);
    *out = rl_format(call->arena, "delete %s (%" PRId64 " file%s, %s) %s", path, extent.files,
                     extent.files == 1 ? "" : "s", rl_size_words(call->arena, extent.bytes),
                     rl_own_argument(call, "--permanently") ? "for good" : "to the trash");
    return status;
}

static rl_status confirm(const rl_invocation *call, rl_hadoop *hadoop, rl_error *err) {
    if (!isatty(STDIN_FILENO)) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "there is no terminal on which to confirm");
        rl_error_hint(err, "give --yes");
        return RL_ERR_USAGE;
    }
    const char *action = NULL;
    rl_status status = describe(&action, call, hadoop, err);
    if (status == RL_OK)
        status = say(stderr, action, "? [y/N] ", err);
    if (status != RL_OK)
        return status;
    char line[64];
    rl_slice answer = rl_slice_trim(rl_slice_of(fgets(line, sizeof line, stdin) ? line : ""));
    if (rl_is_word(answer, "y") || rl_is_word(answer, "yes"))
        return RL_OK;
    return rl_fail(err, RL_ERR_CANCELLED, NULL, "nothing was deleted");
}

static rl_status rehearse(const rl_invocation *call, rl_hadoop *hadoop, rl_error *err) {
    const char *action = NULL;
    rl_status status = describe(&action, call, hadoop, err);
    return status == RL_OK ? say(stdout, rl_format(call->arena, "would %s", action), "\n", err)
                           : status;
}

static rl_status discard(const rl_invocation *call, rl_hadoop *hadoop, rl_error *err) {
    const char *path = call->words.items[0], *place = NULL;
    rl_status status = rl_own_argument(call, "--yes") ? RL_OK : confirm(call, hadoop, err);
    if (status != RL_OK)
        return status;
    if (rl_own_argument(call, "--permanently"))
        return rl_hdfs_erase(hadoop, path, err);
    status = rl_hdfs_trash(&place, call->arena, hadoop, path, err);
    if (status == RL_OK)
        rl_cli_note(call, "it is now %s", place);
    return status;
}

static rl_status run_delete(const rl_invocation *call, rl_error *err) {
    return rl_cli_on_hdfs(call, 1, rl_own_argument(call, "--dry-run") ? rehearse : discard, err);
}

const rl_command rl_hadoop_command_delete = {
    .name = "hadoop delete",
    .operands = "PATH",
    .summary = "move a file or directory of HDFS to the trash",
    .examples = "  racklens hadoop delete /user/ann/output --allow-changes\n"
                "  racklens hadoop delete /tmp/scratch --allow-changes --yes --permanently\n",
    .details = "It says how much would go, and asks. Without a terminal it needs --yes.\n",
    .options = RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            RL_CHANGES_FLAG,
            {RL_CLI_OWN, "--yes", NULL, NULL, "do not ask"},
            {RL_CLI_OWN, "--permanently", NULL, NULL,
             "skip the trash, so that it cannot be undone"},
            {RL_CLI_OWN, "--dry-run", NULL, NULL,
             "only say what would go; needs no --allow-changes"},
            RL_HDFS_FLAGS,
            {0},
        },
    .most_operands = 1,
    .run = run_delete,
};
