/* The datasets of events, and those of their rows that struck the job. */
#include "why/subject.h"
#include "why/wording.h"

/* A job's last words come after the end that the log has, and so do those of its epilog. */
static const int64_t aftermath_us = 600 * RL_SECOND_US;

bool rl_log_has(const rl_subject *subject, const rl_dataset *log, const char *name) {
    const rl_dictionary *dictionary = &subject->asker.order->catalog->dictionary;
    return rl_dataset_column(log, rl_dictionary_find(dictionary, name));
}

rl_datasets rl_subject_logs(const rl_subject *subject, const char *name) {
    rl_datasets logs = {0};
    RL_EACH (dataset, subject->asker.order->catalog->datasets)
        if (rl_log_has(subject, *dataset, name))
            RL_PUSH(subject->asker.arena, &logs, *dataset);
    return logs;
}

const rl_why_table *rl_ask_of_events(rl_subject *subject, rl_strings values, rl_strings options) {
    rl_arena *arena = subject->asker.arena;
    rl_strings of_job =
        RL_STRINGS("--unmatched", "--where", rl_member_test(arena, "job", subject->job));
    return rl_ask_of_cluster(
        subject, (rl_why_range){subject->span.from_us, subject->span.to_us + aftermath_us}, values,
        rl_strings_concat(arena, options, of_job));
}
