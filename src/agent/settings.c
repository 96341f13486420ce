#include "agent/settings.h"

#include "base/number.h"
#include "base/time.h"
#include "collect/sampler.h"

#define LEAST_INTERVAL_US (RL_SECOND_US / 100)
#define MOST_INTERVAL_US (24 * 3600 * RL_SECOND_US)

enum { DISK_BYTES = 100 * 1000 * 1000, LEAST_SPOOL_BYTES = 1000 };

/* Those that only matter with a server come before PRINT. */
typedef enum flag {
    SERVER,
    TOKEN_FILE,
    CA_FILE,
    SPOOL,
    SPOOL_SIZE,
    PRINT,
    INTERVAL,
    COUNT,
    NODE,
    CLUSTER,
    WITHOUT,
    ROOT,
    HELP,
    VERSION,
    FLAG_COUNT,
} flag;

static const struct {
    const char *name, *argument, *help;
} flags[FLAG_COUNT] = {
    [SERVER] = {"--server", "URL", "send samples to this racklens serve"},
    [TOKEN_FILE] = {"--token-file", "FILE", "holds the token (default: $RACKLENS_TOKEN)"},
    [CA_FILE] = {"--ca-file", "FILE", "trust these authorities in place of the system's"},
    [SPOOL] = {"--spool", "FOLDER", "keep unsent samples here (default: in memory)"},
    [SPOOL_SIZE] = {"--spool-size", "SIZE", "the most to keep (default: 100MB, or 4MiB of memory)"},
    [PRINT] = {"--print", NULL, "write samples to stdout, as InfluxDB line protocol"},
    [INTERVAL] = {"--interval", "DURATION", "the time between samples (default: 10s)"},
    [COUNT] = {"--count", "N", "stop after this many samples"},
    [NODE] = {"--node", "NAME", "this node's name (default: the short host name)"},
    [CLUSTER] = {"--cluster", "NAME", "its cluster's name (default: none)"},
    [WITHOUT] = {"--without", "SAMPLER,...", "leave these samplers out"},
    [ROOT] = {"--root", "FOLDER", "find proc/, sys/ and dev/ here (default: /)"},
    [HELP] = {"--help", NULL, "show this"},
    [VERSION] = {"--version", NULL, "show the version"},
};

void rl_agent_help(FILE *file) {
    fputs("Samples this node on the wall clock's boundaries, for racklens.\n\n"
          "Examples:\n"
          "  racklens-agent --print --interval 1s --count 5 > node.lp\n"
          "  racklens-agent --server https://monitor:8086 --token-file /etc/racklens/token\n\n"
          "Options:\n",
          file);
    for (flag f = 0; f < FLAG_COUNT; f++) {
        int width =
            fprintf(file, "  %s %s", flags[f].name, flags[f].argument ? flags[f].argument : "");
        fprintf(file, "%*s%s\n", 25 - width, "", flags[f].help);
    }
    fputs("\nSamplers:", file);
    for (size_t i = 0; rl_samplers[i]; i++)
        fprintf(file, "%s%s", i % 8 ? " " : "\n  ", rl_samplers[i]->name);
    fputs("\n", file);
}

/* Of a word that is no flag, only what precedes any '=' is shown: the rest may be a secret. */
static rl_status refuse_word(rl_arena *arena, rl_slice word, rl_error *err) {
    const char *name = rl_copy(arena, word);
    rl_strings names = {0};
    for (flag f = 0; f < FLAG_COUNT; f++)
        RL_PUSH(arena, &names, flags[f].name);
    rl_error_set(err, RL_ERR_USAGE, NULL, "unknown option '%s'", name);
    if (rl_equal(name, "--token"))
        rl_error_hint(err, "any user can see a command line: use --token-file or $RACKLENS_TOKEN");
    else if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "see racklens-agent --help");
    return RL_ERR_USAGE;
}

/* FLAG_COUNT if there is none. */
static flag find_flag(rl_slice name) {
    flag f = 0;
    while (f < FLAG_COUNT && !rl_slice_is(name, flags[f].name))
        f++;
    return rl_slice_is(name, "-h") ? HELP : rl_slice_is(name, "-V") ? VERSION : f;
}

/* A flag with no argument is given as "". */
static rl_status gather(const char *given[FLAG_COUNT], rl_arena *arena, const char *const *words,
                        rl_error *err) {
    for (; *words; words++) {
        rl_slice attached = rl_slice_of(*words), name = rl_slice_cut(&attached, '=');
        flag f = find_flag(name);
        if (f == FLAG_COUNT)
            return refuse_word(arena, name, err);
        if (!flags[f].argument && attached.data)
            return rl_fail(err, RL_ERR_USAGE, NULL, "%s takes no argument", flags[f].name);
        const char *text = !flags[f].argument ? "" : attached.data ? attached.data : *++words;
        if (flags[f].argument && (!text || !*text))
            return rl_fail(err, RL_ERR_USAGE, NULL, "%s needs an argument: %s", flags[f].name,
                           flags[f].argument);
        if (given[f] && f != WITHOUT)
            return rl_fail(err, RL_ERR_USAGE, NULL, "%s is given twice", flags[f].name);
        given[f] = given[f] ? rl_format(arena, "%s,%s", given[f], text) : text;
    }
    return RL_OK;
}

static rl_status check_destination(const char *const given[FLAG_COUNT], rl_error *err) {
    if (!given[PRINT] && !given[SERVER]) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "the samples have nowhere to go");
        rl_error_hint(err, "give --server URL, or --print; see racklens-agent --help");
        return RL_ERR_USAGE;
    }
    for (flag f = 0; f < PRINT && given[PRINT]; f++)
        if (given[f])
            return rl_fail(err, RL_ERR_USAGE, NULL, "--print sends nothing, so takes no %s",
                           flags[f].name);
    return RL_OK;
}

static rl_status refuse_argument(const char *const given[FLAG_COUNT], flag f, const char *wanted,
                                 rl_error *err) {
    return rl_fail(err, RL_ERR_USAGE, NULL, "%s takes %s, not '%s'", flags[f].name, wanted,
                   given[f]);
}

static rl_status read_numbers(rl_agent_settings *out, const char *const given[FLAG_COUNT],
                              rl_error *err) {
    int64_t *interval_us = &out->collect.interval_us;
    if (given[INTERVAL] && (!rl_duration_parse(interval_us, given[INTERVAL]) ||
                            *interval_us < LEAST_INTERVAL_US || *interval_us > MOST_INTERVAL_US))
        return refuse_argument(given, INTERVAL, "a duration from 10ms to 1d", err);
    if (given[COUNT] && (!rl_count_parse(&out->count, rl_slice_of(given[COUNT])) || !out->count))
        return refuse_argument(given, COUNT, "a whole number from 1", err);
    if (given[SPOOL_SIZE] && (!rl_size_parse(&out->spool_bytes, given[SPOOL_SIZE]) ||
                              out->spool_bytes < LEAST_SPOOL_BYTES))
        return refuse_argument(given, SPOOL_SIZE, "a size from 1kB, such as 100MB", err);
    return RL_OK;
}

rl_status rl_agent_settings_parse(rl_agent_settings *out, rl_arena *arena, const char *const *words,
                                  rl_error *err) {
    const char *given[FLAG_COUNT] = {0};
    if (gather(given, arena, words, err) != RL_OK)
        return RL_ERR_USAGE;
    *out = (rl_agent_settings){
        .wants_help = given[HELP] != NULL,
        .wants_version = given[VERSION] != NULL,
        .collect = {.interval_us = 10 * RL_SECOND_US,
                    .node = given[NODE],
                    .cluster = given[CLUSTER],
                    .root = given[ROOT]},
        .uplink = {given[SERVER], given[TOKEN_FILE], given[CA_FILE]},
        .spool = given[SPOOL],
        .spool_bytes = given[SPOOL] ? DISK_BYTES : RL_AGENT_MEMORY_BYTES,
    };
    if (out->wants_help || out->wants_version)
        return RL_OK;
    for (rl_slice rest = rl_slice_of(given[WITHOUT] ? given[WITHOUT] : ""); rest.length;)
        RL_PUSH(arena, &out->collect.without,
                rl_copy(arena, rl_slice_trim(rl_slice_cut(&rest, ','))));
    rl_status status = read_numbers(out, given, err);
    return status == RL_OK ? check_destination(given, err) : status;
}
