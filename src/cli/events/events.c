#include "cli/events/events.h"

#include "base/program.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/signals.h"
#include "cli/terminal.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *rl_events_socket(const rl_invocation *call) {
    const char *program = rl_own_program(call->arena);
    const char *path = getenv("PATH");
    if (program) {
        const char *folder = dirname(rl_copy(call->arena, rl_slice_of(program)));
        const char *own = rl_format(call->arena, ":%s", folder);
        rl_slice others = rl_slice_of(path && path[0] ? path : "/usr/local/bin:/usr/bin:/bin");
        if (!rl_slice_strip_end(&others, own))
            setenv("PATH", rl_format(call->arena, "%s%s", others.data, own), 1);
    }
    return rl_own_argument(call, "--socket");
}

bool rl_events_should_stop(void) {
    if (!*rl_signals_flag())
        return false;
    rl_signals_await_stop();
    return true;
}

rl_status rl_events_ready(const rl_invocation *call, const char *doing, rl_error *err) {
    const char *path = rl_own_argument(call, "--ready-file");
    rl_cli_note(call, "%s", doing);
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (path && (!file || fclose(file) != 0))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write '%s': %s", path, strerror(errno));
    return RL_OK;
}

rl_status rl_events_operands(rl_subscriptions *out, const rl_invocation *call, rl_error *err) {
    out->count = call->words.count ? call->words.count : 1;
    out->items = RL_NEW_ARRAY(call->arena, rl_subscription, out->count);
    for (size_t i = 0; i < call->words.count; i++)
        if (rl_subscription_parse(&out->items[i], rl_slice_of(call->words.items[i]), err) !=
            RL_SUBSCRIPTION_OK)
            return err->status = RL_ERR_USAGE;
    return RL_OK;
}

rl_status rl_events_time(int64_t *out_us, const rl_invocation *call, const char *flag,
                         rl_error *err) {
    const char *text = rl_own_argument(call, flag);
    int64_t ago_us = 0;
    if (!text || rl_time_parse(out_us, rl_slice_of(text), NULL, RL_EPOCH_BY_SIZE))
        return RL_OK;
    if (!rl_duration_parse(&ago_us, text + (text[0] == '-')))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "%s takes a time or how long ago, such as 2024-03-01T12:00Z or 2h, not '%s'",
                       flag, text);
    *out_us = rl_time_now() - ago_us;
    return RL_OK;
}

rl_status rl_events_print(const rl_invocation *call, const rl_event *event, rl_error *err) {
    rl_notice_form form = RL_NOTICE_TEXT;
    while (!rl_equal(rl_notice_forms[form], call->format))
        form++;
    rl_printer printer = {.file = stdout};
    printer.color = form == RL_NOTICE_TEXT && rl_terminal_has_color(call, stdout);
    rl_notice_print(&printer, event, form);
    rl_print_char(&printer, '\n');
    return rl_printer_flush(&printer, err);
}
