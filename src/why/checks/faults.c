/* Fault events that named the job, or came on its nodes while it ran. */
#include "base/utf8.h"
#include "why/check.h"

#include <math.h>

enum { MOST_NAMED = 3 };

/* Fewer than this are common on healthy machines, and seldom cost time. */
static const double run_of_faults = 3;
static const double harmless_slowdown = 0.1;

static double count_of(const rl_why_row *row) {
    return rl_number_at(row, "events") > 0 ? rl_number_at(row, "events") : NAN;
}

/* By severity, and then by number. */
static double gravity_of(const rl_why_row *row) {
    return 2 * rl_has_word(row, "severity", "fatal") + rl_has_word(row, "severity", "error") +
           count_of(row) / (count_of(row) + 1);
}

/* Recorded alarms of staging have a check of their own. */
static const rl_why_table *ask(rl_subject *subject, const rl_dataset *log, rl_strings values,
                               rl_strings keys) {
    rl_arena *arena = subject->asker.arena;
    rl_strings options = RL_STRINGS("--by", rl_join(arena, keys, ","));
    if (log && rl_log_has(subject, log, "event_json") && rl_subject_logs(subject, "verdict").count)
        options = rl_strings_concat(arena, options,
                                    RL_STRINGS("--where", "event_space!=racklens.stage.checker"));
    return rl_ask_of_events(subject, values, options);
}

/* Each kind of fault on each node, with as much as the log tells of it. */
static const rl_why_table *ask_for_kinds(rl_subject *subject, const rl_dataset *log) {
    rl_arena *arena = subject->asker.arena;
    rl_strings values = {0}, keys = {0};
    RL_PUSH(arena, &values, rl_format(arena, "events=%s.faults", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "reports=count(%s.faults)", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "first=min(%s.time)", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "last=max(%s.time)", log->name));
    if (rl_log_has(subject, log, "event_payload"))
        RL_PUSH(arena, &values, rl_format(arena, "said=last(%s.event_payload)", log->name));
    rl_strings wanted = RL_STRINGS("node", "event_name", "severity");
    RL_EACH (key, wanted)
        if (!keys.count || rl_log_has(subject, log, *key))
            RL_PUSH(arena, &keys, *key);
    return ask(subject, log, values, keys);
}

/* bad2 had 7 LINK_DOWN events (error) from T to U, the last saying "port 1". */
static void tell_of(rl_why_verdict *out, const rl_why_row *row) {
    rl_text text = {.arena = out->evidence.arena};
    const char *node = rl_text_at(row, "node"), *name = rl_text_at(row, "event_name");
    /* On a shared node the job's share of an event is less than one. */
    const char *count = rl_number_at(row, "reports") > count_of(row) ? "reports" : "events";
    bool is_one = rl_number_at(row, count) == 1;
    rl_text_add(&text, "%s had %s %s event%s", node ? node : "The job", rl_quote(out, row, count),
                name ? name : "fault", is_one ? "" : "s");
    if (rl_text_at(row, "severity"))
        rl_text_add(&text, " (%s)", rl_text_at(row, "severity"));
    if (!isnan(rl_number_at(row, "first"))) {
        const char *first = rl_quote_moment(out, row, "first"),
                   *last = rl_quote_moment(out, row, "last");
        if (rl_equal(first, last))
            rl_text_add(&text, " at %s", first);
        else
            rl_text_add(&text, " from %s to %s", first, last);
    }
    if (rl_text_at(row, "said")) {
        char shown[RL_EXCERPT_SIZE];
        rl_cite(out, row, "said");
        rl_text_add(&text, ", %ssaying \"%s\"", is_one ? "" : "the last ",
                    rl_excerpt(shown, rl_slice_of(rl_text_at(row, "said"))));
    }
    rl_tell(out, "%s.", rl_text_get(&text));
}

/* The gravest first. Most jobs have none, which a plainer question shows. */
static rl_why_rows find_faults(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    rl_datasets logs = rl_subject_logs(subject, "faults");
    const rl_why_table *counts = NULL;
    rl_why_rows kinds = {0};
    bool is_answered = false;
    for (size_t i = 0; i < logs.count || !counts; i++) {
        const rl_dataset *log = logs.count ? logs.items[i] : NULL; /* a formula may give them */
        const char *value = log ? rl_format(arena, "events=%s.faults", log->name) : "events=faults";
        counts = ask(subject, log, RL_STRINGS(value), RL_STRINGS("node"));
        is_answered |= counts->values.count > 0;
        bool has_any = rl_highest_row(arena, counts->rows, count_of) != NULL;
        const rl_why_table *table = has_any && log ? ask_for_kinds(subject, log) : counts;
        RL_EACH (row, table->rows)
            RL_PUSH(arena, &kinds, *row);
    }
    if (!is_answered)
        rl_lack(out, counts, RL_STRINGS("events"), "events that count as faults");
    return rl_rows_ranked(arena, kinds, gravity_of);
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    rl_why_rows kinds = find_faults(out, subject);
    if (!kinds.count)
        return;
    double total = 0;
    rl_strings struck = {0}, nodes = {0};
    RL_EACH (row, kinds) {
        total += count_of(*row);
        if (rl_text_at(*row, "node"))
            rl_strings_add(arena, &struck, rl_text_at(*row, "node"));
    }
    RL_EACH (node, subject->nodes)
        if (rl_strings_has(struck, *node))
            RL_PUSH(arena, &nodes, *node);

    bool has_completed = rl_subject_has_completed(subject);
    bool is_grave = rl_has_word(kinds.items[0], "severity", "fatal") ||
                    rl_has_word(subject->facts, "state", "node_fail");
    bool is_few = total < run_of_faults && !is_grave;
    if (is_few && has_completed && subject->slowdown < harmless_slowdown) {
        const char *name = kinds.count == 1 ? rl_text_at(kinds.items[0], "event_name") : NULL;
        out->note = rl_format(arena, "%s had %s%s, but the job was not slow",
                              nodes.count ? rl_hostlist_word(arena, nodes) : "it",
                              total > 1 ? "faults" : "a fault",
                              name ? rl_format(arena, " (%s)", name) : "");
        return;
    }
    for (size_t i = 0; i < kinds.count && i < MOST_NAMED; i++)
        tell_of(out, kinds.items[i]);
    if (kinds.count > MOST_NAMED)
        rl_tell(out, nodes.count ? "In all, there were faults on %s." : "There were more.%s",
                nodes.count ? rl_hostlist_word(arena, nodes) : "");
    out->nodes = nodes;
    out->is_slight = is_few;
    /* Events do not say what they cost, but one that ends a job costs it all. */
    out->cost = is_grave && !has_completed && !subject->is_running ? 1
                : is_few                                           ? 0.01
                                                                   : 0.2 * total / (total + 10);
}

const rl_why_check rl_check_faults = {"faults", "Fault events on its nodes", .make = make};
