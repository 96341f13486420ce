/* Versions of the job's data that staging found to be corrupt. */
#include "base/utf8.h"
#include "why/check.h"

#include <math.h>

enum { MOST_NAMED = 3 };

static double count_of(const rl_why_row *row) {
    return rl_number_at(row, "alarms") > 0 ? rl_number_at(row, "alarms") : NAN;
}

/* Alarms are counted whole, though the job may have shared the node with others. */
static const rl_why_table *ask(rl_subject *subject, const rl_dataset *log) {
    rl_arena *arena = subject->asker.arena;
    rl_strings values = {0};
    RL_PUSH(arena, &values, rl_format(arena, "alarms=count(%s.corruptions)", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "last=max(%s.time)", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "version=last(%s.variable_version)", log->name));
    RL_PUSH(arena, &values, rl_format(arena, "point=last(%s.alarm_point)", log->name));
    const char *keys = rl_log_has(subject, log, "variable") ? "node,variable" : "node";
    return rl_ask_of_events(subject, values, RL_STRINGS("--by", keys, "--where", "verdict!=clean"));
}

static const char *quoted(rl_why_verdict *out, const rl_why_row *row, const char *column) {
    char shown[RL_EXCERPT_SIZE];
    rl_cite(out, row, column);
    return rl_format(out->evidence.arena, "\"%s\"",
                     rl_excerpt(shown, rl_slice_of(rl_text_at(row, column))));
}

/* n2 wrote 2 corrupt versions of "u", the last at T: version 41, at the point "3,0,7". */
static void tell_of(rl_why_verdict *out, const rl_why_row *row) {
    rl_text text = {.arena = out->evidence.arena};
    const char *node = rl_text_at(row, "node"), *version = rl_text_at(row, "version");
    bool is_one = count_of(row) == 1;
    rl_text_add(&text, "%s wrote %s corrupt version%s", node ? node : "The job",
                rl_quote(out, row, "alarms"), is_one ? "" : "s");
    if (rl_text_at(row, "variable"))
        rl_text_add(&text, " of %s", quoted(out, row, "variable"));
    if (!isnan(rl_number_at(row, "last")))
        rl_text_add(&text, "%s at %s", is_one ? "" : ", the last",
                    rl_quote_moment(out, row, "last"));
    if (version && rl_text_at(row, "point")) {
        char shown[RL_EXCERPT_SIZE];
        rl_cite(out, row, "version");
        rl_text_add(&text, ": version %s, at the point %s", rl_excerpt(shown, rl_slice_of(version)),
                    quoted(out, row, "point"));
    }
    rl_tell(out, "%s.", rl_text_get(&text));
}

static void make(rl_why_verdict *out, rl_subject *subject) {
    rl_arena *arena = subject->asker.arena;
    rl_datasets logs = rl_subject_logs(subject, "verdict");
    rl_why_rows rows = {0};
    RL_EACH (log, logs) {
        const rl_why_table *table = ask(subject, *log);
        RL_EACH (row, table->rows)
            RL_PUSH(arena, &rows, *row);
        if (logs.count == 1 && !rl_strings_has(table->columns, "alarms"))
            rl_lack(out, table, RL_STRINGS("alarms"), "verdicts that count corruptions");
    }
    rows = rl_rows_ranked(arena, rows, count_of);
    double total = 0;
    for (size_t i = 0; i < rows.count; i++) {
        total += count_of(rows.items[i]);
        if (i < MOST_NAMED)
            tell_of(out, rows.items[i]);
    }
    RL_EACH (node, subject->nodes)
        if (rl_rows_with(arena, rows, "node", *node).count)
            RL_PUSH(arena, &out->nodes, *node);
    if (rows.count > MOST_NAMED)
        rl_tell(out, "There were more.");
    /* Each costs a roll-back, of a length that is not known. None makes its node straggle. */
    out->cost = 0.2 * total / (total + 10);
    out->is_slight = true;
}

const rl_why_check rl_check_corruption = {"corruption", "Corrupted data in staging",
                                          .only_with = "verdict", .make = make};
