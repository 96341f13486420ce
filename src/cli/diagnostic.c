#include "cli/diagnostic.h"

#include "base/secret.h"
#include "cli/terminal.h"
#include "render/display.h"
#include "render/json.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 200, FARTHEST_LINE_BYTES = 32 << 20 };

/* A compressed or binary file gives itself away by a control byte on the way to the line. */
static bool is_binary_byte(int c) {
    return c < ' ' && c != '\n' && c != '\r' && c != '\t';
}

static bool scan_to_line(char out[LONGEST_LINE + 1], FILE *file, int number) {
    size_t length = 0;
    for (long seen = 0, line = 1; line <= number; seen++) {
        int c = getc_unlocked(file);
        if (c == EOF)
            break;
        if (is_binary_byte(c) || seen > FARTHEST_LINE_BYTES || length == LONGEST_LINE)
            return false;
        if (c == '\n')
            line++;
        else if (line == number && c != '\r')
            out[length++] = (char)(c == '\t' ? ' ' : c);
    }
    out[length] = '\0';
    return length > 0;
}

/* Whether the line is there, and is short, plain text. A FIFO is never waited on. */
static bool read_source_line(char out[LONGEST_LINE + 1], const char *path, int number) {
    struct stat info;
    if (number < 1 || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_plain = scan_to_line(out, file, number);
    fclose(file);
    for (rl_slice rest = rl_slice_of(is_plain ? out : ""); is_plain && rest.length;)
        is_plain = rl_glyph_take(&rest).is_harmless;
    return is_plain;
}

/* An error has no length of its own, but it usually quotes the guilty text. */
static size_t guilty_width(rl_slice text, const char *message) {
    for (const char *open = strchr(message, '\''); open; open = strchr(open + 1, '\'')) {
        rl_slice quoted = {open + 1, strcspn(open + 1, "'")};
        if (quoted.length && quoted.length <= text.length &&
            memcmp(quoted.data, text.data, quoted.length) == 0)
            return rl_display_width(quoted);
    }
    return 1;
}

static void print_source(rl_printer *printer, const rl_error *err) {
    char line[LONGEST_LINE + 1];
    if (!read_source_line(line, err->file, err->line) || rl_line_is_secret(line))
        return;
    char margin[32];
    int margin_width = snprintf(margin, sizeof margin, "%4d | ", err->line);
    rl_print_style(printer, RL_STYLE_ACCENT);
    rl_print(printer, margin);
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_print(printer, line);
    rl_print_char(printer, '\n');
    if (err->column < 1)
        return;

    rl_slice rest = rl_slice_of(line);
    for (int column = 1; column < err->column && rest.length; column++)
        rl_glyph_take(&rest);
    rl_print_repeat(printer, " ", (size_t)margin_width - strlen("| "));
    rl_print_style(printer, RL_STYLE_ACCENT);
    rl_print(printer, "| ");
    rl_print_repeat(printer, " ", rl_display_width((rl_slice){line, (size_t)(rest.data - line)}));
    rl_print_style(printer, RL_STYLE_ERROR);
    rl_print_repeat(printer, "^", guilty_width(rest, err->message));
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_print_char(printer, '\n');
}

static const char *from_here(const char *path) {
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    bool is_beneath = length > 1 && strncmp(path, here, length) == 0 && path[length] == '/';
    return is_beneath ? path + length + 1 : path;
}

static void print_place(rl_printer *printer, const rl_error *err) {
    rl_print_style(printer, RL_STYLE_ACCENT);
    rl_print(printer, "  --> ");
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_display(printer, rl_slice_of(from_here(err->file)));
    int numbers[] = {err->line, err->column};
    for (size_t i = 0; i < RL_COUNT_OF(numbers) && numbers[i] > 0; i++) {
        rl_print_char(printer, ':');
        rl_print_integer(printer, numbers[i]);
    }
    rl_print_char(printer, '\n');
}

static void print_remark(rl_printer *printer, rl_style style, const char *label, const char *text) {
    rl_print_style(printer, style);
    rl_print(printer, label);
    rl_print_style(printer, RL_STYLE_PLAIN);
    rl_display(printer, rl_slice_of(text));
    rl_print_char(printer, '\n');
}

static const char *status_name(rl_status status) {
    switch (status) {
    case RL_ERR_USAGE:
        return "usage";
    case RL_ERR_INPUT:
        return "input";
    case RL_ERR_NO_ANSWER:
        return "no_answer";
    case RL_ERR_CANCELLED:
        return "cancelled";
    case RL_ERR_TIMEOUT:
        return "timeout";
    case RL_ERR_SUSPECT:
        return "suspect";
    default:
        return "system";
    }
}

static void print_text_member(rl_printer *printer, const char *opening, const char *text) {
    rl_print(printer, opening);
    rl_print_json_string(printer, text[0] ? text : NULL);
}

static void print_number_member(rl_printer *printer, const char *opening, int number) {
    rl_print(printer, opening);
    if (number > 0)
        rl_print_integer(printer, number);
    else
        rl_print(printer, "null");
}

static void print_json(rl_printer *printer, const rl_error *err) {
    print_text_member(printer, "{\"version\":1,\"status\":", status_name(err->status));
    print_text_member(printer, ",\"message\":", err->message);
    print_text_member(printer, ",\"file\":", err->file);
    print_number_member(printer, ",\"line\":", err->line);
    print_number_member(printer, ",\"column\":", err->column);
    print_text_member(printer, ",\"hint\":", err->hint);
    rl_print(printer, "}\n");
}

static void print_words(rl_printer *printer, const rl_error *err) {
    print_remark(printer, RL_STYLE_ERROR, "error: ", err->message);
    if (err->file[0]) {
        print_place(printer, err);
        print_source(printer, err);
    }
    if (err->hint[0])
        print_remark(printer, RL_STYLE_ACCENT, "hint: ", err->hint);
}

void rl_report_error(const rl_invocation *call, const rl_error *err) {
    rl_printer printer = rl_terminal_printer(call, stderr);
    (call->json_errors ? print_json : print_words)(&printer, err);
    rl_printer_flush(&printer, NULL);
}

static void report_all(const rl_invocation *call, rl_style style, const char *label,
                       rl_strings remarks) {
    if (call->quiet)
        return;
    rl_printer printer = rl_terminal_printer(call, stderr);
    RL_EACH (remark, remarks)
        print_remark(&printer, style, label, *remark);
    rl_printer_flush(&printer, NULL);
}

void rl_report_notes(const rl_invocation *call, rl_strings notes) {
    report_all(call, RL_STYLE_DIM, "note: ", notes);
}

void rl_report_warnings(const rl_invocation *call, rl_strings warnings) {
    report_all(call, RL_STYLE_WARNING, "warning: ", warnings);
}

RL_PRINTF(3, 0)
static void report_one(void (*report)(const rl_invocation *, rl_strings), const rl_invocation *call,
                       const char *format, va_list args) {
    rl_arena scratch = {0};
    const char *remark = rl_vformat(&scratch, format, args);
    report(call, (rl_strings){&remark, 1});
    rl_arena_release(&scratch);
}

void rl_cli_note(const rl_invocation *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report_one(rl_report_notes, call, format, args);
    va_end(args);
}

void rl_cli_warn(const rl_invocation *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report_one(rl_report_warnings, call, format, args);
    va_end(args);
}

void rl_cli_warn_of_line(void *call, const char *line) {
    rl_cli_warn(call, "%s", line);
}
