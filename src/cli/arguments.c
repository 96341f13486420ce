#include "cli/arguments.h"

#include "base/number.h"
#include "base/time.h"
#include "cli/engine.h"
#include "plan/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 1024, LEAST_MEMORY = 100 * 1000 * 1000 };

static const rl_cli_flag common_flags[] = {
    {RL_CLI_CATALOG, "--catalog", NULL, "FILE",
     "the catalog; else $RACKLENS_CATALOG, else racklens.yaml here or in a parent folder"},
    {RL_CLI_STORE, "--store", NULL, "FOLDER", "the metric store; else $RACKLENS_STORE"},
    {RL_CLI_FORMAT, "--format", NULL, "FORMAT", "by default the extension after -o"},
    {RL_CLI_OUTPUT, "--output", "-o", "FILE", "write to FILE, which appears only once it is whole"},
    {RL_CLI_TABLE, "--table", NULL, "NAME",
     "write a new table, where -o is a SQLite file, postgresql://, cassandra:// or a module"},
    {RL_CLI_IF_EXISTS, "--if-exists", NULL, "fail|replace|append",
     "if that table exists; fail by default"},
    {RL_CLI_PLOT, "--plot", NULL, NULL, "draw bars, or sparklines if the answer is by time"},
    {RL_CLI_SEED, "--seed", NULL, "N", "simulate another centre; one seed gives one set of files"},
    {RL_CLI_QUIET, "--quiet", "-q", NULL, "leave out notes, warnings and progress"},
    {RL_CLI_MEMORY, "--memory", NULL, "SIZE",
     "use the disk for work that needs more than about SIZE, such as 4GB"},
    {RL_CLI_CACHE, "--cache", NULL, NULL, "keep parsed files and results for later questions"},
    {RL_CLI_NO_CACHE, "--no-cache", NULL, NULL, "use no cache, whatever the catalog says"},
    {RL_CLI_NO_KERNELS, "--no-kernels", NULL, NULL, "run every step as plain SQL"},
    {RL_CLI_THREADS, "--threads", NULL, "N", "use N threads rather than all cores"},
    {RL_CLI_ENGINE, "--engine", NULL, "ENGINE",
     "duckdb (the default), a Spark Connect server as sc://HOST:PORT, or spark for a script"},
    {RL_CLI_WORK_FOLDER, "--work-folder", NULL, "FOLDER",
     "for Spark: a folder that this machine and the cluster share"},
    {RL_CLI_LEAVE_IN, "--leave-in", NULL, "FOLDER",
     "for Spark: leave the answer in a new folder, as Parquet, rather than fetch it"},
    {RL_CLI_NO_COLOR, "--no-color", NULL, NULL, "never use colour"},
    {RL_CLI_HELP, "--help", "-h", NULL, "show this help"},
    {0},
};

static const rl_cli_flag *flag_among(const rl_cli_flag *flags, const char *name) {
    for (const rl_cli_flag *flag = flags; flag && flag->name; flag++)
        if (rl_equal(flag->name, name) || rl_equal(flag->letter, name))
            return flag;
    return NULL;
}

static const rl_cli_flag *find_flag(const rl_invocation *call, const char *name) {
    const rl_cli_flag *own = flag_among(call->command->own_flags, name);
    return own ? own : flag_among(common_flags, name);
}

static const rl_question_option *find_question_option(const char *name) {
    for (const rl_question_option *option = rl_question_options; option->flag; option++)
        if (rl_equal(option->flag, name))
            return option;
    return NULL;
}

rl_status rl_argument_number(uint64_t *out, const char *flag, const char *text, uint64_t least,
                             uint64_t most, rl_error *err) {
    errno = 0;
    *out = strtoull(text, NULL, 10);
    if (!text[0] || text[strspn(text, "0123456789")] || errno || *out < least || *out > most)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", flag,
                       least, most, text);
    return RL_OK;
}

rl_strings rl_own_arguments(const rl_invocation *call, const char *flag) {
    rl_strings arguments = {0};
    for (size_t i = 0; i < call->own.count; i += 2)
        if (rl_equal(call->own.items[i], flag))
            RL_PUSH(call->arena, &arguments, call->own.items[i + 1]);
    return arguments;
}

const char *rl_own_argument(const rl_invocation *call, const char *flag) {
    rl_strings arguments = rl_own_arguments(call, flag);
    return arguments.count ? arguments.items[arguments.count - 1] : NULL;
}

rl_status rl_own_duration(int64_t *out_us, const rl_invocation *call, const char *flag,
                          rl_error *err) {
    const char *text = rl_own_argument(call, flag);
    if (!text || (rl_duration_parse(out_us, text) && *out_us > 0))
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL, "%s takes a duration, such as 30s or 2h, not '%s'",
                   flag, text);
}

rl_status rl_own_size(int64_t *out, const rl_invocation *call, const char *flag, rl_error *err) {
    const char *text = rl_own_argument(call, flag);
    if (!text || rl_size_parse(out, text))
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL, "%s takes a size, such as 64MB, not '%s'", flag, text);
}

rl_status rl_own_number(uint64_t *out, const rl_invocation *call, const char *flag, uint64_t least,
                        uint64_t most, rl_error *err) {
    const char *text = rl_own_argument(call, flag);
    return text ? rl_argument_number(out, flag, text, least, most, err) : RL_OK;
}

rl_status rl_own_speed(double *out, const rl_invocation *call, rl_error *err) {
    const char *text = rl_own_argument(call, "--speed");
    if (rl_equal(text, "max"))
        *out = INFINITY;
    else if (text && !(rl_number_parse(out, rl_slice_of(text)) && *out > 0))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--speed takes a number over 0, or max, not '%s'",
                       text);
    return RL_OK;
}

rl_strings rl_command_formats(rl_arena *arena, const rl_command *command) {
    rl_strings formats = {0};
    for (const char *const *format = command->formats; format && *format; format++)
        RL_PUSH(arena, &formats, *format);
    return formats;
}

static rl_status set_format(rl_invocation *call, const char *format, rl_error *err) {
    rl_strings formats = rl_command_formats(call->arena, call->command);
    call->format = format;
    call->json_errors = rl_equal(format, "json");
    if (rl_strings_has(formats, format))
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "%s has no format '%s'", call->command->name, format);
    if (!rl_hint_nearest(err, format, formats))
        rl_error_hint(err, "its formats are %s", rl_join_words(call->arena, formats, "and"));
    return RL_ERR_USAGE;
}

static rl_status set_memory(rl_invocation *call, const char *size, rl_error *err) {
    int64_t bytes = 0;
    if (!rl_size_parse(&bytes, size) || bytes < LEAST_MEMORY)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--memory takes a size of at least 100MB, such as 4GB or 512MiB, not '%s'",
                       size);
    call->memory = (size_t)bytes;
    return RL_OK;
}

static rl_status set_option(rl_invocation *call, const rl_cli_flag *flag, const char *value,
                            rl_error *err) {
    uint64_t threads = 0;
    rl_status status = RL_OK;
    switch (flag->option) {
    case RL_CLI_OWN:
        RL_PUSH(call->arena, &call->own, flag->name);
        RL_PUSH(call->arena, &call->own, value);
        break;
    case RL_CLI_STORE:
        call->store = value;
        break;
    case RL_CLI_CATALOG:
        call->catalog = value;
        break;
    case RL_CLI_FORMAT:
        return set_format(call, value, err);
    case RL_CLI_OUTPUT:
        call->output = value;
        break;
    case RL_CLI_TABLE:
        call->table = value;
        break;
    case RL_CLI_IF_EXISTS:
        call->if_exists = value;
        break;
    case RL_CLI_CACHE:
    case RL_CLI_NO_CACHE:
        call->caching = flag->option;
        break;
    case RL_CLI_SEED:
        call->seed = value;
        break;
    case RL_CLI_ENGINE:
        call->engine = rl_equal(value, "duckdb") ? NULL : value;
        break;
    case RL_CLI_WORK_FOLDER:
        call->work_folder = value;
        break;
    case RL_CLI_LEAVE_IN:
        call->leave_in = value;
        break;
    case RL_CLI_MEMORY:
        return set_memory(call, value, err);
    case RL_CLI_THREADS:
        status = rl_argument_number(&threads, flag->name, value, 1, MOST_THREADS, err);
        call->threads = status == RL_OK ? (int)threads : 0;
        break;
    default:
        call->plot |= flag->option == RL_CLI_PLOT;
        call->quiet |= flag->option == RL_CLI_QUIET;
        call->no_kernels |= flag->option == RL_CLI_NO_KERNELS;
        call->no_color |= flag->option == RL_CLI_NO_COLOR;
        call->help |= flag->option == RL_CLI_HELP;
    }
    return status;
}

static bool accepts(const rl_command *command, const rl_cli_flag *flag) {
    return flag &&
           (flag->option == RL_CLI_OWN || (command->options | RL_CLI_EVERYWHERE) & flag->option);
}

rl_cli_flag_list rl_question_flags(rl_arena *arena, const rl_command *command) {
    rl_cli_flag_list flags = {0};
    for (const rl_question_option *option = rl_question_options; option->flag; option++)
        if (command->takes_question)
            RL_PUSH(arena, &flags,
                    (rl_cli_flag){RL_CLI_OWN, option->flag, NULL, option->argument, option->help});
    return flags;
}

rl_cli_flag_list rl_command_flags(rl_arena *arena, const rl_command *command) {
    rl_cli_flag_list flags = {0};
    for (const rl_cli_flag *flag = command->own_flags; flag && flag->name; flag++)
        RL_PUSH(arena, &flags, *flag);
    for (const rl_cli_flag *flag = common_flags; flag->name; flag++)
        if (accepts(command, flag))
            RL_PUSH(arena, &flags, *flag);
    return flags;
}

rl_cli_flag_list rl_all_flags(rl_arena *arena, const rl_command *command) {
    rl_cli_flag_list flags = rl_command_flags(arena, command);
    rl_cli_flag_list of_question = rl_question_flags(arena, command);
    RL_EACH (flag, of_question)
        RL_PUSH(arena, &flags, *flag);
    return flags;
}

static rl_status refuse_option(const rl_invocation *call, const char *name, rl_error *err) {
    const rl_command *command = call->command;
    rl_cli_flag_list flags = rl_all_flags(call->arena, command);
    rl_strings known = {0};
    RL_EACH (flag, flags)
        RL_PUSH(call->arena, &known, flag->name);

    bool is_elsewhere = find_flag(call, name) || find_question_option(name);
    if (is_elsewhere)
        rl_error_set(err, RL_ERR_USAGE, NULL, "%s does not take %s", command->name, name);
    else
        rl_error_set(err, RL_ERR_USAGE, NULL, "unknown option '%s'", name);
    if (is_elsewhere || !rl_hint_nearest(err, name, known))
        rl_error_hint(err, "see 'racklens %s --help'", command->name);
    return RL_ERR_USAGE;
}

/* An argument may start with a dash, as -heat and -24h do, but another long option is not one. */
static bool is_argument(const rl_invocation *call, const char *word) {
    return word &&
           !(strncmp(word, "--", 2) == 0 && (find_flag(call, word) || find_question_option(word)));
}

/* Reads the option at `**next`, with its argument, and moves past them. */
static rl_status read_option(rl_invocation *call, const char *const **next, rl_error *err) {
    const char *word = *(*next)++;
    size_t length = strcspn(word, "=");
    const char *name = rl_copy(call->arena, (rl_slice){word, length});
    const char *value = word[length] ? word + length + 1 : NULL;

    const rl_cli_flag *flag = find_flag(call, name);
    const rl_question_option *option =
        call->command->takes_question ? find_question_option(name) : NULL;
    if (!option && !accepts(call->command, flag))
        return refuse_option(call, name, err);

    const char *argument = option ? option->argument : flag->argument;
    if (!argument && value)
        return rl_fail(err, RL_ERR_USAGE, NULL, "%s takes no argument", name);
    if (argument && !value && is_argument(call, **next))
        value = *(*next)++;
    if (argument && (!value || !value[0]))
        return rl_fail(err, RL_ERR_USAGE, NULL, "%s needs an argument: %s", name, argument);
    if (!option)
        return set_option(call, flag, value ? value : "", err);
    RL_PUSH(call->arena, &call->words, name);
    if (value)
        RL_PUSH(call->arena, &call->words, value);
    return RL_OK;
}

static rl_status read_operand(rl_invocation *call, const char *word, rl_error *err) {
    const rl_command *command = call->command;
    RL_PUSH(call->arena, &call->words, word);
    if (command->takes_question || call->words.count <= command->most_operands)
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "unexpected argument '%s'", word);
    rl_error_hint(err, "see 'racklens %s --help'", command->name);
    return RL_ERR_USAGE;
}

static const char *implied_format(const rl_invocation *call) {
    const char *const *formats = call->command->formats;
    const char *dot = call->output ? strrchr(call->output, '.') : NULL;
    for (const char *const *format = formats; dot && *format; format++)
        if (strcasecmp(dot + 1, *format) == 0)
            return *format;
    return formats[0];
}

rl_status rl_arguments_parse(rl_invocation *call, const char *const *words, rl_error *err) {
    rl_status status = RL_OK;
    bool has_options = true;
    while (*words) {
        rl_error *first = status == RL_OK ? err : NULL;
        rl_status result = RL_OK;
        if (has_options && rl_equal(*words, "--")) {
            has_options = false;
            words++;
        } else if (has_options && (*words)[0] == '-' && (*words)[1]) {
            result = read_option(call, &words, first);
        } else {
            result = read_operand(call, *words++, first);
        }
        status = status == RL_OK ? result : status;
    }
    if (status == RL_OK)
        status = rl_cli_check_engine(call, err);
    if (!call->format && call->command->formats)
        call->format = implied_format(call);
    if (status == RL_OK && call->plot && !rl_equal(call->format, "table"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--plot draws text, so it cannot be written as %s",
                       call->format);
    return status;
}
