#include "cli/events/events.h"
#include "cli/output.h"
#include "event/history.h"
#include "render/display.h"
#include "render/json.h"

#include <string.h>

static void print_text(rl_printer *printer, rl_slice state) {
    size_t width = 0;
    const char *key = NULL, *value = NULL;
    for (rl_slice rest = state; rl_detail_next(&key, &value, &rest);)
        width = strlen(key) > width ? strlen(key) : width;
    while (rl_detail_next(&key, &value, &state)) {
        rl_display(printer, rl_slice_of(key));
        rl_print_repeat(printer, " ", width + 2 - strlen(key));
        rl_display(printer, rl_slice_of(value));
        rl_print_char(printer, '\n');
    }
}

static void print_json(rl_printer *printer, rl_slice state) {
    rl_print_char(printer, '{');
    for (const char *key, *value; rl_detail_next(&key, &value, &state);) {
        rl_print_json_string(printer, key);
        rl_print_char(printer, ':');
        rl_print_json_string(printer, value);
        rl_print(printer, state.length ? "," : "");
    }
    rl_print(printer, "}\n");
}

static rl_status run_status(const rl_invocation *call, rl_error *err) {
    rl_slice state;
    rl_status status = rl_agent_state(&state, call->arena, rl_events_socket(call), err);
    if (status != RL_OK)
        return status;
    rl_printer printer = {.file = stdout};
    (rl_equal(call->format, "json") ? print_json : print_text)(&printer, state);
    return rl_stdout_finish(rl_printer_flush(&printer, err), err);
}

const rl_command rl_events_status = {
    .name = "events status",
    .summary = "show the agent's state",
    .examples = "  racklens events status\n",
    .details = "It shows which agent answers, how it is joined to others, and what it has\n"
               "counted. It fails if none answers.\n",
    .options = RL_CLI_FORMAT,
    .own_flags = (const rl_cli_flag[]){RL_SOCKET_FLAG, {0}},
    .formats = (const char *const[]){"text", "json", NULL},
    .run = run_status,
};
