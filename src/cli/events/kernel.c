#include "bridge/kernel.h"

#include "base/time.h"
#include "bridge/tail.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/events/sender.h"
#include "cli/output.h"

typedef struct bridge {
    const rl_invocation *call;
    rl_tail tail;
    rl_kernel_log log;
    rl_sender sender; /* not opened for a dry run */
    const char *node;
} bridge;

/* dmesg and journalctl can be told to colour even what goes into a pipe. */
static rl_slice without_colours(rl_arena *arena, rl_slice line) {
    rl_text plain = {.arena = arena};
    rl_text_append(&plain, rl_slice_cut(&line, '\033'));
    while (line.data) {
        rl_slice piece = rl_slice_cut(&line, '\033');
        if (rl_slice_strip_start(&piece, "["))
            rl_slice_cut(&piece, 'm');
        if (piece.data)
            rl_text_append(&plain, piece);
    }
    return (rl_slice){rl_text_get(&plain), plain.length};
}

static rl_status pass_on(bridge *b, rl_arena *scratch, rl_slice line, rl_error *err) {
    rl_event event;
    int64_t now_us = rl_time_now();
    rl_log_entry entry = rl_log_entry_parse(without_colours(scratch, line), now_us);
    if (!rl_kernel_event(&event, scratch, &b->log, &entry))
        return RL_OK;
    /* The log's clock drifts, so it is used only where the past is read too. */
    int64_t age_us = b->tail.is_kmsg && !b->tail.skips_past ? rl_steady_us() - entry.uptime_us : 0;
    if (!event.time_us)
        event.time_us = now_us - (age_us > 0 ? age_us : 0);
    event.node = b->node ? b->node : event.node;
    return b->sender.publisher ? rl_sender_send(&b->sender, &event, err)
                               : rl_events_print(b->call, &event, err);
}

static rl_status read_log(bridge *b, rl_error *err) {
    rl_arena scratch = {0};
    rl_status status = RL_OK;
    while (status == RL_OK && !b->tail.has_ended && !rl_events_should_stop()) {
        rl_slice line;
        status = rl_tail_next(&line, &b->tail, err);
        if (line.data)
            status = pass_on(b, &scratch, line, err);
        else
            rl_sender_keep_up(&b->sender);
        if (b->tail.overruns)
            rl_cli_warn(b->call, "the kernel overwrote some lines before they were read");
        b->tail.overruns = 0;
        rl_arena_clear(&scratch);
    }
    rl_arena_release(&scratch);
    return status;
}

static rl_status run_kernel(const rl_invocation *call, rl_error *err) {
    bridge *b = RL_NEW(call->arena, bridge);
    b->call = call;
    b->node = rl_own_argument(call, "--node");
    b->tail = (rl_tail){call->words.count ? call->words.items[0] : "/dev/kmsg",
                        .follows = rl_own_argument(call, "--follow"),
                        .skips_past = !rl_own_argument(call, "--all")};
    rl_status status = rl_tail_open(&b->tail, call->arena, err);
    if (status != RL_OK && !call->words.count)
        rl_error_hint(err, "it may need root; or try: journalctl -kf | racklens events kernel -");
    b->sender.is_patient = b->tail.follows || !b->tail.is_regular;
    if (status == RL_OK && !rl_own_argument(call, "--dry-run"))
        status = rl_sender_open(&b->sender, call, rl_events_socket(call), err);
    if (status == RL_OK && (b->tail.follows || b->tail.is_kmsg))
        status = rl_events_ready(call, "following the log", err);
    if (status == RL_OK)
        status = read_log(b, err);
    rl_tail_close(&b->tail);
    status = rl_sender_finish(&b->sender, status, err);
    return rl_stdout_finish(status, err);
}

const rl_command rl_events_kernel = {
    .name = "events kernel",
    .operands = "[FILE]",
    .summary = "publish the faults in the kernel's log",
    .examples = "  racklens events kernel\n"
                "  racklens events kernel /var/log/kern.log --follow\n"
                "  dmesg | racklens events kernel - --dry-run\n",
    .details = "It finds out-of-memory kills, machine checks, memory errors and Lustre's errors.\n"
               "FILE is /dev/kmsg, or text from dmesg, the journal or syslog; - is stdin.\n",
    .options = RL_CLI_FORMAT | RL_CLI_QUIET,
    .own_flags =
        (const rl_cli_flag[]){
            {RL_CLI_OWN, "--follow", NULL, NULL,
             "take a file's new lines as they come, also once it is rotated"},
            {RL_CLI_OWN, "--all", NULL, NULL,
             "start with the lines that /dev/kmsg or a followed file already has"},
            {RL_CLI_OWN, "--node", NULL, "NAME",
             "whose log it is; else the host in each line, else the agent's node"},
            {RL_CLI_OWN, "--dry-run", NULL, NULL, "print the events, and publish none"},
            RL_SOCKET_FLAG,
            {0},
        },
    .formats = rl_notice_forms,
    .most_operands = 1,
    .run = run_kernel,
};
