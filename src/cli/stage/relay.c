#include "base/list.h"
#include "base/time.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/signals.h"
#include "cli/stage/checking.h"
#include "relay/envoy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct session {
    const rl_invocation *call;
    rl_herald *herald;
    rl_strings writer_nodes;
    uint64_t ranks_per_node;
    int64_t passed, withheld;
} session;

static rl_status read_stream(rl_stream_orders *out, const rl_invocation *call, const char *name,
                             const char *side, rl_error *err) {
    const char *flag = rl_format(call->arena, "--%s-parameter", side);
    *out =
        (rl_stream_orders){name, rl_own_argument(call, rl_format(call->arena, "--%s-engine", side)),
                           rl_own_arguments(call, flag)};
    RL_EACH (parameter, out->parameters)
        if (**parameter == '=' || !strchr(*parameter, '='))
            return rl_fail(err, RL_ERR_USAGE, NULL, "%s needs KEY=VALUE, not '%s'", flag,
                           *parameter);
    return RL_OK;
}

static bool are_one(const char *a, const char *b) {
    struct stat first, second;
    return rl_equal(a, b) || (a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
                              first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static rl_status check_names(const rl_orders *orders, rl_error *err) {
    const char *from = orders->from.name, *to = orders->to.name, *kept = orders->quarantine.name;
    struct stat info;
    if (are_one(from, to) || are_one(from, kept) || are_one(to, kept))
        return rl_fail(err, RL_ERR_USAGE, NULL, "FROM, TO and the quarantine must all differ");
    if (!kept || lstat(kept, &info) != 0)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s is there already", kept);
    rl_error_hint(err, "a quarantine is never overwritten: move it, or name another");
    return RL_ERR_INPUT;
}

static rl_status read_orders(rl_orders *out, const rl_invocation *call, const rl_checking *checking,
                             rl_error *err) {
    if (call->words.count != 2)
        return rl_fail(err, RL_ERR_USAGE, NULL, "name the stream to read, and the one to write");
    *out = (rl_orders){
        .task = RL_TASK_RELAY,
        .quarantine = {rl_own_argument(call, "--quarantine"), .engine = "BP5"},
        .configuration = rl_own_argument(call, "--config"),
        .thresholds = checking->thresholds,
        .variables = rl_own_arguments(call, "--variable"),
        .path = checking->checker.path,
        .threads = checking->checker.threads,
        .skips_unreadable = rl_own_argument(call, "--skip-unreadable") != NULL,
        .timeout_us = 3600 * RL_SECOND_US,
        .open_timeout_us = 60 * RL_SECOND_US,
    };
    rl_status status = read_stream(&out->from, call, call->words.items[0], "from", err);
    if (status == RL_OK)
        status = read_stream(&out->to, call, call->words.items[1], "to", err);
    if (status == RL_OK)
        status = rl_own_duration(&out->timeout_us, call, "--timeout", err);
    if (status == RL_OK)
        status = rl_own_duration(&out->open_timeout_us, call, "--open-timeout", err);
    return status == RL_OK ? check_names(out, err) : status;
}

static rl_status read_writers(session *s, rl_error *err) {
    const char *nodes = rl_own_argument(s->call, "--writer-nodes");
    s->ranks_per_node = 1;
    if (!nodes)
        return rl_own_argument(s->call, "--ranks-per-node")
                   ? rl_fail(err, RL_ERR_USAGE, NULL, "--ranks-per-node needs --writer-nodes")
                   : RL_OK;
    rl_error fault = {0};
    if (rl_list_expand(&s->writer_nodes, s->call->arena, rl_slice_of(nodes), &fault) != RL_OK)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--writer-nodes: %s", fault.message);
    return rl_own_number(&s->ranks_per_node, s->call, "--ranks-per-node", 1, INT32_MAX, err);
}

/* NULL if it is not known. */
static const char *node_of(const session *s, int writer) {
    uint64_t index = (uint64_t)writer / s->ranks_per_node;
    return writer >= 0 && index < s->writer_nodes.count ? s->writer_nodes.items[index] : NULL;
}

static void print_alarm(const rl_verdict *verdict, int writer, const char *node) {
    char text[RL_VERDICT_TEXT_SIZE];
    printf("%s; ADIOS2's C index is ", rl_verdict_text(text, verdict));
    for (int axis = verdict->grid.dimensions - 1; axis >= 0; axis--)
        printf("[%" PRId64 "]", verdict->findings.alarm.at[axis]);
    if (writer >= 0)
        printf(", written by rank %d%s%s", writer, node ? " on " : "", node ? node : "");
    putchar('\n');
    fflush(stdout);
}

static void take_verdict(const session *s, const rl_news *news, const char *variable) {
    const char *node = node_of(s, news->writer);
    rl_verdict verdict = {
        .variable = variable,
        .version = news->step,
        .grid = news->grid,
        .node = node ? node : "unknown", /* or the relay's own would get the blame */
        .job = rl_own_argument(s->call, "--job"),
        .time_us = news->time_us,
        .wait_us = news->wait_us,
        .findings = news->findings,
    };
    rl_herald_tell(s->herald, &verdict);
    if (verdict.findings.is_suspect)
        print_alarm(&verdict, news->writer, node);
}

static rl_status follow(session *s, rl_envoy *envoy, const rl_herald_options *herald,
                        rl_error *err) {
    rl_news news;
    const char *text;
    rl_status status = RL_OK;
    while (status == RL_OK && (status = rl_envoy_next(&news, &text, envoy, err)) == RL_OK &&
           news.kind != RL_NEWS_END) {
        s->passed += news.kind == RL_NEWS_PASSED;
        s->withheld += news.kind == RL_NEWS_WITHHELD;
        if (news.kind == RL_NEWS_LEADING &&
            (status = rl_herald_open(&s->herald, herald, err)) == RL_OK)
            rl_envoy_release(envoy);
        if (news.kind == RL_NEWS_VERDICT)
            take_verdict(s, &news, text);
        if (news.kind == RL_NEWS_WARNING)
            rl_cli_warn(s->call, "%s", text);
    }
    return status;
}

/* Under MPI only the first rank hears of steps, so it alone prints, and exits with 3. */
static rl_status sum_up(const session *s, rl_status status, rl_error *err) {
    if (s->passed || s->withheld)
        rl_cli_note(s->call, "passed on %" PRId64 " step%s, and withheld %" PRId64, s->passed,
                    s->passed == 1 ? "" : "s", s->withheld);
    if (status == RL_OK && s->withheld)
        return rl_fail(err, RL_ERR_SUSPECT, NULL, "%s", "");
    return status;
}

static rl_status run(const rl_invocation *call, rl_error *err) {
    session s = {.call = call};
    rl_checking checking;
    rl_orders orders;
    rl_envoy *envoy = NULL;
    rl_signals_allow_longer();
    rl_status status = rl_checking_read(&checking, call, err);
    if (status == RL_OK)
        status = read_orders(&orders, call, &checking, err);
    if (status == RL_OK)
        status = read_writers(&s, err);
    if (status == RL_OK)
        status = rl_envoy_start(&envoy, &orders, rl_signals_flag(), err);
    if (status == RL_OK)
        status = follow(&s, envoy, &checking.herald, err);
    rl_envoy_end(envoy);
    rl_herald_close(s.herald);
    return sum_up(&s, status, err);
}

static const rl_cli_flag flags[] = {
    RL_CHECKING_FLAGS,
    {RL_CLI_OWN, "--variable", NULL, "NAME", "check only that one; repeat for more"},
    {RL_CLI_OWN, "--quarantine", NULL, "FILE", "keep suspect steps in a new BP5 file"},
    {RL_CLI_OWN, "--skip-unreadable", NULL, NULL,
     "leave out structs, and local values that are strings"},
    {RL_CLI_OWN, "--config", NULL, "FILE", "ADIOS2's XML, with an io racklens-from or racklens-to"},
    {RL_CLI_OWN, "--from-engine", NULL, "ENGINE", "else BP5 if the name ends in .bp, else SST"},
    {RL_CLI_OWN, "--to-engine", NULL, "ENGINE", "likewise"},
    {RL_CLI_OWN, "--from-parameter", NULL, "KEY=VALUE", "for that engine; repeat for more"},
    {RL_CLI_OWN, "--to-parameter", NULL, "KEY=VALUE", "likewise"},
    {RL_CLI_OWN, "--open-timeout", NULL, "DURATION",
     "to wait for the writer or a reader to start (1m)"},
    {RL_CLI_OWN, "--timeout", NULL, "DURATION", "to wait for anything after that (1h)"},
    {RL_CLI_OWN, "--writer-nodes", NULL, "HOSTLIST",
     "where the writer's ranks run, in their order"},
    {RL_CLI_OWN, "--ranks-per-node", NULL, "N", "how many of them on each (1)"},
    {RL_CLI_OWN, "--job", NULL, "ID", "the writer's job, for the verdicts"},
    {0},
};

const rl_command rl_stage_command_relay = {
    .name = "stage relay",
    .operands = "FROM TO",
    .summary = "check an ADIOS2 stream, and pass its clean steps on",
    .examples = "  racklens stage relay raw checked --thresholds thresholds.json\n"
                "  racklens stage relay run.bp clean.bp --quarantine suspect.bp\n"
                "  mpiexec -n 16 racklens stage relay raw checked --config adios2.xml\n",
    .details = "Global arrays of floats and doubles, of 1 to 3 dimensions, are checked. A clean\n"
               "step goes on whole, and a suspect one is withheld. Exits with 3 after an alarm.\n",
    .options = RL_CHECKING_OPTIONS,
    .own_flags = flags,
    .most_operands = 2,
    .run = run,
};
