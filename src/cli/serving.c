#include "cli/serving.h"

#include "cli/diagnostic.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "render/printer.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

static rl_status announce(const rl_invocation *call, const char *link, rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, stdout);
    rl_print_style(&printer, RL_STYLE_BOLD);
    rl_print(&printer, rl_format(call->arena, "Open %s in a browser. Ctrl-C stops it.", link));
    rl_print_style(&printer, RL_STYLE_PLAIN);
    rl_print(&printer, "\n\n");
    return rl_printer_flush(&printer, err);
}

/* Other users of the machine can reach loopback too, so even this has a token. It is stored
 * nowhere, and ends with the process. */
rl_status rl_cli_page_start(rl_cli_page *out, const rl_invocation *call, rl_server_options options,
                            rl_error *err) {
    *out = (rl_cli_page){0};
    uint64_t secret[2];
    if (getentropy(secret, sizeof secret) != 0)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot make a token: %s", strerror(errno));
    options.listen = "127.0.0.1:0";
    options.admin_token = rl_format(call->arena, "%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    options.limits = rl_default_limits;
    options.threads = call->threads;
    options.log = rl_cli_warn_of_line;
    options.context = (void *)call;
    out->token = options.admin_token;
    rl_signals_allow_longer();
    return rl_server_start(&out->server, &options, err);
}

rl_status rl_cli_page_show(const rl_invocation *call, const rl_cli_page *page, const char *place,
                           rl_error *err) {
    const char *link =
        rl_format(call->arena, "%s/#%stoken=%s", rl_server_url(page->server), place, page->token);
    rl_status status = announce(call, link, err);
    if (status == RL_OK)
        rl_signals_await_stop();
    return status;
}

rl_status rl_cli_serve_page(const rl_invocation *call, rl_server_options options, const char *place,
                            rl_error *err) {
    rl_cli_page page;
    rl_status status = rl_cli_page_start(&page, call, options, err);
    if (status == RL_OK)
        status = rl_cli_page_show(call, &page, place, err);
    rl_server_stop(page.server);
    return status;
}
