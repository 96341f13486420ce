/* The shells' scripts in share/completion know nothing of racklens but this command.
 *
 * What may be typed is read off the names that --help gives to arguments: a word in lower case
 * stands for itself, and one in capitals for a row of `placeholders`. */
#include "analysis/shelf.h"
#include "catalog/catalog.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/remote.h"
#include "cli/shell.h"
#include "plan/survey.h"

#include <ctype.h>
#include <string.h>

typedef struct completion {
    rl_invocation typed; /* the words before the last */
    const char *stem;    /* the end of the last word, which a name must start with */
    rl_strings names;
    const char *otherwise; /* what the shell should offer if there is no name */
} completion;

/* A name that would need quotes is left out, so that no shell can take one for code. */
static void offer(completion *c, const char *name) {
    rl_arena *arena = c->typed.arena;
    if (strncmp(name, c->stem, strlen(c->stem)) == 0 && rl_equal(rl_shell_word(arena, name), name))
        rl_strings_add(arena, &c->names, rl_copy(arena, rl_slice_of(name)));
}

/* NULL if it is faulty, or a server's. */
static rl_catalog *open_catalog(const completion *c) {
    rl_catalog *catalog = NULL;
    rl_error unsaid;
    if (rl_is_remote(&c->typed) ||
        rl_catalog_open_store(&catalog, c->typed.store, c->typed.catalog, &unsaid) != RL_OK)
        return NULL;
    return catalog;
}

static void offer_from_survey(completion *c, bool values, bool dimensions) {
    rl_catalog *catalog = open_catalog(c);
    rl_offers offers = catalog ? rl_offers_of(c->typed.arena, catalog) : (rl_offers){0};
    RL_EACH (value, offers) {
        if (values)
            offer(c, value->name);
        for (size_t i = 0; dimensions && i < value->reaches.count; i++)
            offer(c, value->reaches.items[i]);
    }
    rl_catalog_destroy(catalog);
}

static void offer_values(completion *c) {
    offer_from_survey(c, true, false);
}

static void offer_dimensions(completion *c) {
    offer_from_survey(c, false, true);
}

static void offer_columns(completion *c) {
    c->stem += c->stem[0] == '-'; /* for descending */
    offer_from_survey(c, true, true);
}

static void offer_datasets(completion *c) {
    rl_catalog *catalog = open_catalog(c);
    for (size_t i = 0; catalog && i < catalog->datasets.count; i++)
        offer(c, catalog->datasets.items[i]->name);
    rl_catalog_destroy(catalog);
}

/* Only those built in, since a site's may be modules, which run as they are loaded. */
static void offer_analyses(completion *c) {
    rl_shelf shelf;
    rl_error unsaid;
    if (rl_shelf_open_all(&shelf, c->typed.arena, (rl_shelf_place){0}, &unsaid) != RL_OK)
        return;
    RL_EACH (analysis, shelf.analyses)
        offer(c, analysis->name);
}

static void offer_formats(completion *c) {
    for (const char *const *format = c->typed.command->formats; format && *format; format++)
        offer(c, *format);
}

static void offer_commands_under(completion *c, const rl_command *parent) {
    for (const rl_command *const *each = rl_commands_under(parent); *each; each++)
        offer(c, rl_command_word(*each));
}

static void offer_topics(completion *c) {
    const rl_command *parent = NULL;
    RL_EACH (word, c->typed.words)
        if (rl_command_find(&parent, c->typed.arena, *word, NULL) != RL_OK)
            return;
    offer_commands_under(c, parent);
}

static void offer_files(completion *c) {
    c->otherwise = "files";
}

static void offer_folders(completion *c) {
    c->otherwise = "folders";
}

static const struct {
    const char *name;
    void (*offer)(completion *c);
    bool is_first; /* it stands only for the first operand */
} placeholders[] = {
    {"VALUE", offer_values, false},     {"DIM", offer_dimensions, false},
    {"TEST", offer_columns, false},     {"-NAME", offer_columns, false},
    {"DATASET", offer_datasets, false}, {"ANALYSIS", offer_analyses, true},
    {"FORMAT", offer_formats, false},   {"COMMAND", offer_topics, false},
    {"FOLDER", offer_folders, false},   {"FILE", offer_files, false},
    {"PATH", offer_files, false},       {"LOCAL", offer_files, false},
    {"SOCKET", offer_files, false},     {"PLAN.json", offer_files, false},
    {"FROM", offer_files, false},       {"ARGUMENT", offer_files, false},
};

static void offer_for_word(completion *c, const char *word, bool is_first) {
    if (is_first && islower((unsigned char)word[0]))
        offer(c, word);
    for (size_t i = 0; i < RL_COUNT_OF(placeholders); i++)
        if (rl_equal(placeholders[i].name, word) && (is_first || !placeholders[i].is_first))
            placeholders[i].offer(c);
}

/* `usage` is a flag's argument or a command's operands: "[-]NAME,...", "add NAME | list". */
static void offer_for(completion *c, const char *usage, bool is_first) {
    if (strstr(usage, ",...") && strrchr(c->stem, ','))
        c->stem = strrchr(c->stem, ',') + 1;
    rl_text word = {.arena = c->typed.arena};
    for (const char *at = rl_format(word.arena, "%s ", usage); *at; at++) {
        if (strncmp(at, "...", strlen("...")) == 0) {
            at += strlen("..");
        } else if (strchr(" |,", *at)) {
            offer_for_word(c, rl_text_get(&word), is_first);
            word = (rl_text){.arena = word.arena};
        } else if (!strchr("[]", *at)) {
            rl_text_append(&word, (rl_slice){at, 1});
        }
    }
}

/* `words` follow the command's name, and precede the stem. */
static void complete_arguments(completion *c, rl_strings words) {
    const rl_command *command = c->typed.command;
    rl_arena *arena = c->typed.arena;
    const char *previous = words.count ? words.items[words.count - 1] : "";
    bool is_option = c->stem[0] == '-' && !rl_strings_has(words, "--");
    if (is_option && c->stem[1] == '-' && strchr(c->stem, '=')) {
        previous = rl_copy(arena, (rl_slice){c->stem, strcspn(c->stem, "=")});
        c->stem += strlen(previous) + 1;
    }
    RL_PUSH(arena, &words, NULL);
    /* A line that is half typed is often faulty, and the rest of it still counts. */
    rl_status ignored = rl_arguments_parse(&c->typed, words.items, NULL);
    (void)ignored;

    rl_cli_flag_list flags = rl_all_flags(arena, command);
    RL_EACH (flag, flags)
        if (flag->argument &&
            (rl_equal(flag->name, previous) || rl_equal(flag->letter, previous))) {
            offer_for(c, flag->argument, true);
            return;
        }
    if (is_option) {
        RL_EACH (flag, flags)
            offer(c, flag->name);
    } else if (command->subcommands) {
        offer_commands_under(c, command);
    } else if (command->takes_question || c->typed.words.count < command->most_operands) {
        offer_for(c, command->operands, !c->typed.words.count);
    }
}

/* `words` start with the program's name, and end with the one to complete. */
static void complete(completion *c, rl_strings words) {
    size_t next = 1, last = words.count - 1;
    c->stem = words.items[last];
    while (next < last && *rl_commands_under(c->typed.command))
        if (rl_command_find(&c->typed.command, c->typed.arena, words.items[next++], NULL) != RL_OK)
            return;
    if (c->typed.command) {
        rl_strings arguments = {0};
        while (next < last)
            RL_PUSH(c->typed.arena, &arguments, words.items[next++]);
        complete_arguments(c, arguments);
    } else if (c->stem[0] == '-') {
        offer(c, "--help");
        offer(c, "--version");
    } else {
        offer_commands_under(c, NULL);
    }
}

static rl_status run_complete(const rl_invocation *call, rl_error *err) {
    completion c = {.typed.arena = call->arena, .otherwise = "nothing"};
    complete(&c, rl_shell_split(call->arena, call->words.count ? call->words.items[0] : ""));
    if (c.names.count)
        printf("names\n%s\n%s\n", c.stem, rl_join(call->arena, c.names, "\n"));
    else
        puts(c.otherwise);
    return rl_stdout_finish(RL_OK, err);
}

const rl_command rl_command_complete = {
    .name = "__complete",
    .operands = "LINE",
    .summary = "say how a command line can go on",
    .examples = "  racklens __complete 'racklens query power --by node,ra'\n",
    .details = "For the shells' scripts. It may change in any release. The first line is\n"
               "'files', 'folders', 'nothing' or 'names'. After 'names' comes what has been\n"
               "typed of one, and then each that starts so.\n",
    .most_operands = 1,
    .run = run_complete,
};
