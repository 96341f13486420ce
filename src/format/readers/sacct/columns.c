#include "format/readers/sacct/columns.h"

#include "base/scanner.h"
#include "format/job_log.h"
#include "format/spelling.h"

#include <string.h>

/* Any other column is a word that tells nothing. */
static const rl_sacct_column columns[] = {
    {"Account", 10, RL_SHAPE_WORD, RL_SACCT_ACCOUNT},
    {"AdminComment", 15, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"AllocCPUS", 10, RL_SHAPE_NUMBER, RL_SACCT_CPUS},
    {"AllocGRES", 12, RL_SHAPE_LIST, RL_SACCT_GRES},
    {"AllocNodes", 10, RL_SHAPE_NUMBER, RL_SACCT_NODE_COUNT},
    {"AllocTRES", 10, RL_SHAPE_TRES, RL_SACCT_TRES},
    {"AssocID", 7, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"AveCPU", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"AveDiskRead", 14, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"AveDiskWrite", 14, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"AvePages", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"AveRSS", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"AveVMSize", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"Cluster", 10, RL_SHAPE_WORD, RL_SACCT_CLUSTER},
    {"Comment", 14, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"Constraints", 19, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"ConsumedEnergy", 14, RL_SHAPE_NUMBER, RL_SACCT_ENERGY},
    {"ConsumedEnergyRaw", 17, RL_SHAPE_NUMBER, RL_SACCT_ENERGY_J},
    {"Container", 19, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"CPUTime", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"CPUTimeRAW", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"DerivedExitCode", 15, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"Elapsed", 10, RL_SHAPE_DURATION, RL_SACCT_ELAPSED},
    {"ElapsedRaw", 10, RL_SHAPE_NUMBER, RL_SACCT_ELAPSED_S},
    {"Eligible", 19, RL_SHAPE_TIME, RL_SACCT_NOTHING},
    {"End", 19, RL_SHAPE_TIME, RL_SACCT_END},
    {"ExitCode", 8, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"Extra", 14, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"Flags", 19, RL_SHAPE_LIST, RL_SACCT_NOTHING},
    {"GID", 6, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"Group", 9, RL_SHAPE_WORD, RL_SACCT_NOTHING},
    {"JobID", 12, RL_SHAPE_ID, RL_SACCT_ID},
    {"JobIDRaw", 12, RL_SHAPE_ID, RL_SACCT_RAW_ID},
    {"JobName", 10, RL_SHAPE_FREE, RL_SACCT_NAME},
    {"Licenses", 10, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"MaxDiskRead", 12, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"MaxDiskWrite", 12, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"MaxPages", 8, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"MaxRSS", 10, RL_SHAPE_NUMBER, RL_SACCT_MAX_RSS},
    {"MaxVMSize", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"MinCPU", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"NCPUS", 10, RL_SHAPE_NUMBER, RL_SACCT_CPUS},
    {"NNodes", 8, RL_SHAPE_NUMBER, RL_SACCT_NODE_COUNT},
    {"NodeList", 15, RL_SHAPE_LIST, RL_SACCT_NODES},
    {"NTasks", 8, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"Partition", 10, RL_SHAPE_LIST, RL_SACCT_PARTITION},
    {"Planned", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"Priority", 10, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"QOS", 10, RL_SHAPE_WORD, RL_SACCT_QOS},
    {"ReqCPUS", 8, RL_SHAPE_NUMBER, RL_SACCT_CPUS_ASKED},
    {"ReqMem", 10, RL_SHAPE_NUMBER, RL_SACCT_MEMORY_ASKED},
    {"ReqNodes", 8, RL_SHAPE_NUMBER, RL_SACCT_NODES_ASKED},
    {"ReqTRES", 10, RL_SHAPE_TRES, RL_SACCT_TRES_ASKED},
    {"Reserved", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"Start", 19, RL_SHAPE_TIME, RL_SACCT_START},
    {"State", 10, RL_SHAPE_STATE, RL_SACCT_STATE},
    {"StdErr", 20, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"StdIn", 20, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"StdOut", 20, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"Submit", 19, RL_SHAPE_TIME, RL_SACCT_SUBMIT},
    {"SubmitLine", 20, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"Suspended", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"SystemComment", 15, RL_SHAPE_FREE, RL_SACCT_NOTHING},
    {"SystemCPU", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"Timelimit", 10, RL_SHAPE_DURATION, RL_SACCT_LIMIT},
    {"TimelimitRaw", 10, RL_SHAPE_NUMBER, RL_SACCT_LIMIT_MIN},
    {"TotalCPU", 10, RL_SHAPE_DURATION, RL_SACCT_CPU_USED},
    {"TRESUsageInAve", 14, RL_SHAPE_TRES, RL_SACCT_NOTHING},
    {"TRESUsageInMax", 14, RL_SHAPE_TRES, RL_SACCT_USAGE_MAX},
    {"TRESUsageInTot", 14, RL_SHAPE_TRES, RL_SACCT_USAGE_TOTAL},
    {"TRESUsageOutTot", 15, RL_SHAPE_TRES, RL_SACCT_NOTHING},
    {"UID", 6, RL_SHAPE_NUMBER, RL_SACCT_NOTHING},
    {"User", 9, RL_SHAPE_WORD, RL_SACCT_USER},
    {"UserCPU", 10, RL_SHAPE_DURATION, RL_SACCT_NOTHING},
    {"WCKey", 10, RL_SHAPE_WORD, RL_SACCT_NOTHING},
    {"WorkDir", 20, RL_SHAPE_FREE, RL_SACCT_NOTHING},
};

static bool starts_name(rl_slice text, const char *name) {
    for (size_t i = 0; i < text.length; i++)
        if (!name[i] || (text.data[i] | 0x20) != (name[i] | 0x20))
            return false;
    return true;
}

const rl_sacct_column *rl_sacct_column_named(rl_slice name, bool may_be_cut) {
    const rl_sacct_column *longer = NULL;
    size_t longer_count = 0;
    for (size_t i = 0; i < RL_COUNT_OF(columns); i++) {
        if (!starts_name(name, columns[i].name))
            continue;
        if (!columns[i].name[name.length])
            return &columns[i];
        longer = &columns[i];
        longer_count++;
    }
    return may_be_cut && longer_count == 1 ? longer : NULL;
}

#define GIVES(field) RL_JOB_BIT(RL_JOB_##field)

unsigned rl_sacct_fields_from(rl_sacct_role role) {
    static const unsigned fields[RL_SACCT_ROLE_COUNT] = {
        [RL_SACCT_ID] = GIVES(ID),
        [RL_SACCT_RAW_ID] = GIVES(ID),
        [RL_SACCT_CLUSTER] = GIVES(CLUSTER),
        [RL_SACCT_NAME] = GIVES(NAME),
        [RL_SACCT_USER] = GIVES(USER),
        [RL_SACCT_ACCOUNT] = GIVES(ACCOUNT),
        [RL_SACCT_PARTITION] = GIVES(PARTITION),
        [RL_SACCT_QOS] = GIVES(QOS),
        [RL_SACCT_STATE] = GIVES(STATE),
        [RL_SACCT_SUBMIT] = GIVES(SUBMIT),
        [RL_SACCT_START] = GIVES(START),
        [RL_SACCT_END] = GIVES(END),
        [RL_SACCT_ELAPSED] = GIVES(ELAPSED) | GIVES(CORE_TIME),
        [RL_SACCT_ELAPSED_S] = GIVES(ELAPSED) | GIVES(CORE_TIME),
        [RL_SACCT_LIMIT] = GIVES(TIME_LIMIT),
        [RL_SACCT_LIMIT_MIN] = GIVES(TIME_LIMIT),
        [RL_SACCT_CPU_USED] = GIVES(CPU_TIME),
        [RL_SACCT_NODES] = GIVES(NODES),
        [RL_SACCT_CPUS] = GIVES(CORES),
        [RL_SACCT_CPUS_ASKED] = GIVES(CORES),
        [RL_SACCT_MEMORY_ASKED] = GIVES(MEMORY_REQUESTED),
        [RL_SACCT_TRES] = GIVES(CORES) | GIVES(GPUS) | GIVES(MEMORY_REQUESTED) | GIVES(ENERGY),
        [RL_SACCT_TRES_ASKED] = GIVES(CORES) | GIVES(GPUS) | GIVES(MEMORY_REQUESTED),
        [RL_SACCT_GRES] = GIVES(GPUS),
        [RL_SACCT_ENERGY] = GIVES(ENERGY),
        [RL_SACCT_ENERGY_J] = GIVES(ENERGY),
        [RL_SACCT_MAX_RSS] = GIVES(MEMORY_USED),
        [RL_SACCT_USAGE_MAX] = GIVES(MEMORY_USED),
        [RL_SACCT_USAGE_TOTAL] = GIVES(MEMORY_USED),
    };
    return fields[role];
}

bool rl_sacct_is_unset(rl_slice text) {
    return !text.length || (!rl_is_digit(*text.data) &&
                            (rl_is_word(text, "unknown") || rl_is_word(text, "none") ||
                             rl_is_word(text, "unlimited") || rl_is_word(text, "partition_limit") ||
                             rl_is_word(text, "partition+") || rl_is_word(text, "invalid")));
}

static bool has(rl_slice text, char c) {
    return memchr(text.data, c, text.length);
}

static bool is_in_number(char c) {
    return rl_is_digit(c) || (c && strchr(".:+?KMGTPcn", c));
}

static bool is_in_state(char c) {
    return (c >= 'A' && c <= 'Z') || c == '_' || c == '+';
}

bool rl_sacct_fits(rl_sacct_shape shape, rl_slice text) {
    if (shape == RL_SHAPE_FREE || !text.length)
        return shape != RL_SHAPE_ID;
    if (has(text, '\n'))
        return false;
    while (text.length > 1 && rl_slice_strip_end(&text, " "))
        continue;
    rl_scanner s = rl_scanner_of(text);
    bool is_numeric = rl_is_digit(*text.data);
    switch (shape) {
    case RL_SHAPE_ID:
        return is_numeric && !has(text, ' ');
    case RL_SHAPE_TIME:
        return (is_numeric && text.length >= strlen("1000000000")) || rl_sacct_is_unset(text) ||
               rl_date_spelling(text).is_valid;
    case RL_SHAPE_DURATION:
        return (is_numeric && has(text, ':') && !has(text, 'T')) || rl_sacct_is_unset(text);
    case RL_SHAPE_NUMBER:
        rl_scan_while(&s, is_in_number);
        return (is_numeric && rl_scan_done(&s)) || rl_sacct_is_unset(text);
    case RL_SHAPE_STATE:
        return rl_scan_while(&s, is_in_state).length && (rl_scan_done(&s) || *s.at == ' ');
    case RL_SHAPE_LIST:
        return (!has(text, ' ') && !has(text, '=')) || rl_slice_is(text, "None assigned");
    case RL_SHAPE_TRES:
        return has(text, '=');
    default:
        return true;
    }
}
