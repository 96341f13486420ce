#include "cli/diagnosis.h"

#include "cli/arguments.h"
#include "cli/remote.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "plan/json.h"
#include "render/display.h"

enum { INDENT = 3, WIDEST_PROSE = 100 };

typedef struct page {
    const rl_invocation *call;
    rl_printer printer;
    size_t width;
} page;

static const char *text_of(const json_t *object, const char *key) {
    const char *text = rl_json_text(object, key);
    return text ? text : "";
}

/* A width of 0 keeps a command on one line, for copying. */
static void say(page *p, rl_style style, size_t indent, size_t width, const char *text) {
    rl_print_repeat(&p->printer, " ", indent);
    rl_print_style(&p->printer, style);
    rl_display_wrapped(&p->printer, text, indent, width);
    rl_print_style(&p->printer, RL_STYLE_PLAIN);
    rl_print_char(&p->printer, '\n');
}

static void add_option(rl_text *text, const char *flag, const char *value) {
    if (value)
        rl_text_add(text, " %s %s", flag, rl_shell_word(text->arena, value));
}

/* It asks the same data as the call did. */
static void show_question(page *p, const json_t *words) {
    rl_text text = {.arena = p->call->arena};
    rl_text_add(&text, "$ racklens query");
    RL_EACH_JSON (word, words)
        if (json_is_string(word))
            rl_text_add(&text, " %s", rl_shell_word(text.arena, json_string_value(word)));
    add_option(&text, "--catalog", p->call->catalog);
    add_option(&text, "--store", p->call->store);
    for (const rl_cli_flag *flag = rl_remote_flags; flag->name; flag++)
        add_option(&text, flag->name, rl_own_argument(p->call, flag->name));
    say(p, RL_STYLE_ACCENT, INDENT, 0, rl_text_get(&text));
}

static void show_finding(page *p, size_t rank, const json_t *finding) {
    rl_print_char(&p->printer, '\n');
    say(p, RL_STYLE_BOLD, 0, p->width,
        rl_format(p->call->arena, "%zu. %s", rank, text_of(finding, "title")));
    say(p, RL_STYLE_PLAIN, INDENT, p->width, text_of(finding, "evidence"));
    show_question(p, json_object_get(finding, "question"));
    RL_EACH_JSON (words, json_object_get(finding, "further_questions"))
        show_question(p, words);
}

static void show_checks(page *p, const char *heading, const json_t *checks, const char *key) {
    if (!json_array_size(checks))
        return;
    rl_print_char(&p->printer, '\n');
    say(p, RL_STYLE_BOLD, 0, p->width, heading);
    RL_EACH_JSON (check, checks) {
        const char *more = text_of(check, key);
        say(p, RL_STYLE_PLAIN, INDENT, p->width,
            rl_format(p->call->arena, "%s%s%s", text_of(check, "title"), *more ? ": " : "", more));
    }
}

rl_status rl_show_diagnosis(const rl_invocation *call, FILE *file, const json_t *diagnosis,
                            rl_error *err) {
    size_t width = rl_terminal_width(file);
    page p = {call, rl_terminal_printer(call, file),
              width && width < WIDEST_PROSE ? width : WIDEST_PROSE};
    const json_t *findings = json_object_get(diagnosis, "findings");
    const json_t *clear = json_object_get(diagnosis, "clear");
    say(&p, RL_STYLE_PLAIN, 0, p.width, text_of(diagnosis, "summary"));
    for (size_t i = 0; i < json_array_size(findings); i++)
        show_finding(&p, i + 1, json_array_get(findings, i));
    if (!json_array_size(findings)) {
        rl_print_char(&p.printer, '\n');
        say(&p, RL_STYLE_BOLD, 0, p.width,
            json_array_size(clear) ? "Nothing stands out." : "No check could be made.");
    }
    show_checks(&p, "No sign of", clear, "note");
    show_checks(&p, "Not checked", json_object_get(diagnosis, "skipped"), "reason");
    return rl_printer_flush(&p.printer, err);
}
