#include "cli/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool rl_terminal_is_capable(FILE *stream) {
    return isatty(fileno(stream)) && !rl_equal(getenv("TERM"), "dumb");
}

bool rl_terminal_has_color(const rl_invocation *call, FILE *stream) {
    const char *no_color = getenv("NO_COLOR");
    return !call->no_color && !(no_color && no_color[0]) && rl_terminal_is_capable(stream);
}

rl_printer rl_terminal_printer(const rl_invocation *call, FILE *stream) {
    return (rl_printer){.file = stream, .color = rl_terminal_has_color(call, stream)};
}

size_t rl_terminal_width(FILE *stream) {
    struct winsize size = {0};
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *text = getenv("COLUMNS");
    long columns = text ? strtol(text, NULL, 10) : 0;
    return columns > 0 ? (size_t)columns : 0;
}
