#include "cli/hadoop/files.h"
#include "cli/shell.h"

#include <inttypes.h>

static const rl_heading fields[] = {
    {"path", .is_key = true},
    {"kind", .type = RL_TYPE_TEXT},
    {"length", "B", RL_TYPE_INTEGER, false},
    {"replication", .type = RL_TYPE_INTEGER},
    {"erasure_policy", .type = RL_TYPE_TEXT},
    {"owner", .type = RL_TYPE_TEXT},
    {"group", .type = RL_TYPE_TEXT},
    {"permission", .type = RL_TYPE_TEXT},
    {"modified", .type = RL_TYPE_TIME},
};

static rl_status add_entry(void *context, const rl_hdfs_entry *entry, rl_error *err) {
    (void)err;
    static const char *const kinds[] = {"file", "directory", "symlink"};
    rl_sheet *sheet = context;
    bool is_file = entry->kind == RL_HDFS_FILE;
    rl_cli_add_copy(sheet, entry->path);
    rl_sheet_add_text(sheet, kinds[entry->kind]);
    rl_cli_add_count(sheet, is_file ? entry->length : -1);
    rl_cli_add_count(sheet, is_file && !entry->erasure_policy ? entry->replication : -1);
    rl_cli_add_copy(sheet, entry->erasure_policy);
    rl_cli_add_copy(sheet, entry->owner);
    rl_cli_add_copy(sheet, entry->group);
    rl_cli_add_copy(sheet, entry->permission);
    rl_cli_add_count(sheet, entry->modified_us);
    return RL_OK;
}

static rl_status add_pages(rl_strings *notes, rl_sheet *sheet, const rl_invocation *call,
                           rl_hadoop *hadoop, const char *path, rl_error *err) {
    const char *after = rl_own_argument(call, "--after");
    uint64_t room = UINT64_MAX;
    rl_status status = rl_own_number(&room, call, "--limit", 1, INT64_MAX, err);
    int64_t remaining = 1;
    while (status == RL_OK && remaining && room) {
        rl_hdfs_entries page;
        status = rl_hdfs_list(&page, &remaining, call->arena, hadoop, path, after, err);
        size_t taken = 0;
        for (; status == RL_OK && taken < page.count && room; taken++, room--) {
            status = add_entry(sheet, &page.items[taken], err);
            after = page.items[taken].name;
        }
        remaining += (int64_t)(page.count - taken);
    }
    if (status == RL_OK && remaining)
        RL_PUSH(call->arena, notes,
                rl_format(call->arena, "%" PRId64 " more follow, with --after %s", remaining,
                          rl_shell_word(call->arena, after)));
    return status;
}

static rl_status list(const rl_invocation *call, rl_hadoop *hadoop, rl_error *err) {
    const char *path = call->words.count ? call->words.items[0] : "/";
    bool is_recursive = rl_own_argument(call, "--recursive");
    if (is_recursive && (rl_own_argument(call, "--limit") || rl_own_argument(call, "--after")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--limit and --after are not for --recursive");
    rl_sheet *sheet = rl_sheet_create(call->arena, fields, RL_COUNT_OF(fields));
    rl_strings notes = {0};
    size_t denied = 0;
    rl_status status = is_recursive ? rl_hdfs_walk(&denied, hadoop, path, add_entry, sheet, err)
                                    : add_pages(&notes, sheet, call, hadoop, path, err);
    if (denied)
        RL_PUSH(call->arena, &notes,
                rl_format(call->arena, "directories left out for want of access: %zu", denied));
    return status == RL_OK ? rl_cli_show_sheet(call, sheet, notes, err) : status;
}

static rl_status run_list(const rl_invocation *call, rl_error *err) {
    return rl_cli_on_hdfs(call, 0, list, err);
}

const rl_command rl_hadoop_command_list = {
    .name = "hadoop list",
    .operands = "[PATH]",
    .summary = "list a directory of HDFS",
    .examples = "  racklens hadoop list /user/ann\n"
                "  racklens hadoop list /logs --limit 100 --after part-00099\n",
    .details = "A long directory is read in pages, which are not of one moment.\n",
    .options = RL_CLI_WRITING | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--recursive", NULL, NULL, "list all that is beneath it"},
            {RL_CLI_OWN, "--limit", NULL, "N", "list at most N"},
            {RL_CLI_OWN, "--after", NULL, "NAME", "start after that name"},
            RL_HDFS_FLAGS,
            {0},
        },
    .formats = rl_row_formats,
    .most_operands = 1,
    .run = run_list,
};
