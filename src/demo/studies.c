#include "demo/demo.h"

#include <stddef.h>

/* clang-format off */
static const char *const heat_question[] = {
    "heat", "max(heat)", "power",
    "--by", "application,rack", "--where", "partition=batch", "--sort", "-heat", "--limit", "8",
    NULL,
};

static const char *const throttling_question[] = {
    "base_frequency:GHz", "active_frequency:GHz", "instruction_rate", "memory_traffic", "power",
    "thermal_margin",
    "--by", "application", "--where", "partition=probe", NULL,
};
/* clang-format on */

const rl_demo_study rl_demo_studies[RL_DEMO_STUDY_COUNT] = {
    {
        .title = "Which application heats which rack?",
        .look_for = "Heat is the hot aisle's temperature minus the cold aisle's. The first pair "
                    "stands well above the rest, and its nodes' power shows why.",
        .words = heat_question,
    },
    {
        .title = "Which of two workloads is throttled?",
        .look_for = "One runs below its base frequency, with high power and almost no thermal "
                    "margin. The other waits on memory, stays cool and keeps its turbo clock.",
        .words = throttling_question,
    },
};
