#include "format/readers/sacct/run.h"

#include "base/list.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

#define MIB 1048576.0

/* A row and where it goes. */
typedef struct job {
    rl_job_log *log;
    const rl_sacct_row *row;
} job;

static const struct {
    rl_sacct_role role;
    rl_job_field field;
} names[] = {
    {RL_SACCT_CLUSTER, RL_JOB_CLUSTER},     {RL_SACCT_NAME, RL_JOB_NAME},
    {RL_SACCT_USER, RL_JOB_USER},           {RL_SACCT_ACCOUNT, RL_JOB_ACCOUNT},
    {RL_SACCT_PARTITION, RL_JOB_PARTITION}, {RL_SACCT_QOS, RL_JOB_QOS},
};

/* Cells */

static rl_slice refuse(rl_job_log *log, const rl_sacct_cell *cell, rl_sacct_damage damage) {
    char shown[RL_EXCERPT_SIZE];
    if (damage == RL_SACCT_CUT)
        rl_job_spoil(log, "export again with `sacct --parsable2`, which cuts nothing short",
                     "%s is cut short: '%s'", cell->column, rl_excerpt(shown, cell->text));
    else
        rl_job_spoil(log, "export again with a `--delimiter` that no name or comment holds",
                     "some cell holds the delimiter, and it is not clear which text is the %s",
                     cell->column);
    return (rl_slice){0};
}

rl_slice rl_sacct_text(rl_job_log *log, const rl_sacct_cell *cell) {
    if (!cell)
        return (rl_slice){0};
    return cell->damage == RL_SACCT_SOUND ? cell->text : refuse(log, cell, cell->damage);
}

rl_slice rl_sacct_name(rl_job_log *log, const rl_sacct_cell *cell, int64_t line) {
    if (!cell || cell->damage != RL_SACCT_CUT)
        return rl_sacct_text(log, cell);
    rl_job_note(log, line, "name{s} cut short with + (`sacct --parsable2` writes them whole)");
    return cell->text;
}

static bool has(job j, rl_sacct_role role) {
    return j.row->of[role];
}

static rl_slice text_of(job j, rl_sacct_role role) {
    return rl_sacct_text(j.log, j.row->of[role]);
}

static rl_slice if_set(job j, rl_sacct_role role) {
    rl_slice text = text_of(j, role);
    return rl_sacct_is_unset(text) ? (rl_slice){0} : text;
}

/* No id or host ends with a +, so one that does was cut, whatever has become of the file since. */
static rl_slice whole(job j, rl_sacct_role role) {
    rl_slice text = text_of(j, role);
    bool is_cut = text.length && text.data[text.length - 1] == '+';
    return is_cut ? refuse(j.log, j.row->of[role], RL_SACCT_CUT) : text;
}

static double scaled(job j, rl_sacct_role role, rl_slice text, double base, double plain) {
    if (!text.length)
        return NAN;
    return rl_job_expect(j.log, rl_job_scaled(text, base, plain), j.row->of[role]->column,
                         j.row->of[role]->text, "a number as sacct writes it");
}

static double count_of(job j, rl_sacct_role role) {
    return scaled(j, role, if_set(j, role), 1024, 1);
}

static double duration_of(job j, rl_sacct_role role) {
    rl_slice text = if_set(j, role);
    if (!text.length)
        return NAN;
    /* A bare number could be the seconds of ElapsedRaw or the minutes of TimelimitRaw. */
    double seconds = memchr(text.data, ':', text.length) ? rl_job_duration(text) : NAN;
    return rl_job_expect(j.log, seconds, j.row->of[role]->column, text, "a duration");
}

/* What a list of resources has after `key`, such as "mem=". */
static double resource(job j, rl_sacct_role role, const char *key, double plain) {
    for (rl_slice rest = text_of(j, role); rest.length;) {
        rl_slice entry = rl_slice_cut(&rest, ',');
        if (rl_slice_strip_start(&entry, key))
            return scaled(j, role, entry, 1024, plain);
    }
    return NAN;
}

/* State and time */

static rl_slice state_of(job j) {
    static const char *const long_states[] = {"OUT_OF_MEMORY", "SPECIAL_EXIT", "CONFIGURING",
                                              "LAUNCH_FAILED", "CANCELLED by"};
    const rl_sacct_cell *cell = j.row->of[RL_SACCT_STATE];
    if (!cell || !cell->text.length || cell->damage == RL_SACCT_UNSURE)
        return text_of(j, RL_SACCT_STATE);
    rl_slice rest = cell->text;
    rl_slice word = rl_slice_cut(&rest, ' ');
    if (!rl_slice_strip_end(&word, "+"))
        return word;
    /* Five letters tell these from every other state. */
    for (size_t i = 0; word.length >= 5 && i < RL_COUNT_OF(long_states); i++) {
        rest = rl_slice_of(long_states[i]);
        if (word.length <= rest.length && memcmp(word.data, rest.data, word.length) == 0)
            return rl_slice_cut(&rest, ' ');
    }
    return refuse(j.log, cell, RL_SACCT_CUT);
}

static bool holds_nodes(rl_slice state) {
    static const char *const states[] = {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING",
                                         "STOPPED", "SIGNALING", "STAGE_OUT"};
    for (size_t i = 0; i < RL_COUNT_OF(states); i++)
        if (rl_slice_is(state, states[i]))
            return true;
    return false;
}

static bool has_elapsed(job j) {
    return has(j, RL_SACCT_ELAPSED) || has(j, RL_SACCT_ELAPSED_S);
}

static bool has_span(job j) {
    return has(j, RL_SACCT_START) + has(j, RL_SACCT_END) + has_elapsed(j) >= 2;
}

static double elapsed_of(job j) {
    return has(j, RL_SACCT_ELAPSED_S) ? count_of(j, RL_SACCT_ELAPSED_S)
                                      : duration_of(j, RL_SACCT_ELAPSED);
}

/* Gives the span that has one edge in the column `known`, and lasts as long as the job ran. */
static void give_span_from(job j, rl_sacct_role known, rl_slice edge) {
    double elapsed = elapsed_of(j);
    int64_t time_us;
    if (isnan(elapsed) || !edge.length)
        return;
    if (!rl_time_parse(&time_us, edge, j.log->sink->zone, RL_EPOCH_BY_SIZE)) {
        rl_job_expect(j.log, NAN, j.row->of[known]->column, edge, "a time");
        return;
    }
    bool is_start = known == RL_SACCT_START;
    rl_job_set(j.log, is_start ? RL_JOB_START : RL_JOB_END, edge);
    rl_job_set_epoch(j.log, is_start ? RL_JOB_END : RL_JOB_START,
                     (double)time_us / 1e6 + (is_start ? elapsed : -elapsed));
}

static void give_span(job j) {
    rl_slice start = if_set(j, RL_SACCT_START);
    rl_slice end = if_set(j, RL_SACCT_END);
    /* Older versions say that a job which was cancelled in the queue started as it ended. */
    bool has_no_nodes =
        has(j, RL_SACCT_NODES) && rl_slice_is(j.row->of[RL_SACCT_NODES]->text, "None assigned");
    if (has_no_nodes && (!start.length || !end.length || rl_slice_equal(start, end)))
        return;
    if (!has(j, RL_SACCT_START)) {
        give_span_from(j, RL_SACCT_END, end);
        return;
    }
    rl_slice state = end.length ? (rl_slice){0} : state_of(j);
    if (!start.length || rl_slice_is(state, "PENDING"))
        return;
    if (end.length || (state.length ? holds_nodes(state) : has(j, RL_SACCT_END))) {
        rl_job_set(j.log, RL_JOB_START, start);
        rl_job_set(j.log, RL_JOB_END, end);
        return;
    }
    /* With an empty end, a job that is over would run until now. */
    give_span_from(j, RL_SACCT_START, start);
    if (has(j, RL_SACCT_END))
        rl_job_note(j.log, j.row->line,
                    has_elapsed(j) ? "finished job{s} with no End, taken to last for Elapsed"
                                   : "finished job{s} with no End, and so no span");
}

/* Resources */

static bool has_allocation(job j) {
    return has(j, RL_SACCT_CPUS) || has(j, RL_SACCT_TRES);
}

static double cores_asked(job j) {
    return has(j, RL_SACCT_CPUS_ASKED) ? count_of(j, RL_SACCT_CPUS_ASKED)
                                       : resource(j, RL_SACCT_TRES_ASKED, "cpu=", 1);
}

static double cores_held(job j) {
    return has(j, RL_SACCT_CPUS) ? count_of(j, RL_SACCT_CPUS)
                                 : resource(j, RL_SACCT_TRES, "cpu=", 1);
}

static double cores_of(job j) {
    if (has_allocation(j))
        return cores_held(j);
    double cores = cores_asked(j);
    if (!isnan(cores))
        rl_job_note(j.log, j.row->line, "job{s} taken to hold the cores asked for (no AllocCPUS)");
    return cores;
}

static double listed_nodes(job j) {
    rl_slice list = whole(j, RL_SACCT_NODES);
    if (!list.length || rl_slice_is(list, "None assigned"))
        return NAN;
    if (!memchr(list.data, '[', list.length) && !memchr(list.data, ',', list.length))
        return 1;
    rl_arena scratch = {0};
    rl_strings hosts;
    double count =
        rl_list_expand(&hosts, &scratch, list, NULL) == RL_OK ? (double)hosts.count : NAN;
    rl_arena_release(&scratch);
    return rl_job_expect(j.log, count, j.row->of[RL_SACCT_NODES]->column, list, "a host list");
}

static double node_count_of(job j) {
    double count = count_of(j, RL_SACCT_NODE_COUNT);
    if (!(count > 0))
        count = listed_nodes(j);
    if (!(count > 0))
        count = resource(j, RL_SACCT_TRES, "node=", 1);
    return count > 0 ? count : count_of(j, RL_SACCT_NODES_ASKED);
}

/* Before Slurm 21.08, ReqMem is for each core or for each node. 0 asks for all that there is. */
static double memory_asked(job j) {
    /* Slurm once marked "for each core" with bit 31, which later versions print as 2^31 MiB more.
     */
    const double mark = 2147483648.0 * MIB;
    rl_slice text = if_set(j, RL_SACCT_MEMORY_ASKED);
    if (!text.length || text.data[text.length - 1] == '?')
        return NAN;
    bool is_per_core = rl_slice_strip_end(&text, "c");
    bool is_per_node = !is_per_core && rl_slice_strip_end(&text, "n");
    double bytes = scaled(j, RL_SACCT_MEMORY_ASKED, text, 1024, MIB);
    if (is_per_node && bytes >= mark && bytes < 2 * mark) {
        bytes -= mark;
        is_per_core = true;
        rl_job_note(j.log, j.row->line, "overflowed ReqMem value{s} read as memory for each core");
    }
    if (!(bytes > 0))
        return NAN;
    if (!is_per_core && !is_per_node)
        return bytes;
    double count = is_per_core ? cores_held(j) : node_count_of(j);
    if (is_per_core && !(count > 0))
        count = cores_asked(j);
    return count > 0 ? bytes * count : NAN;
}

static double memory_of(job j) {
    double bytes = memory_asked(j);
    if (!(bytes > 0))
        bytes = resource(j, RL_SACCT_TRES_ASKED, "mem=", MIB);
    if (!(bytes > 0))
        bytes = resource(j, RL_SACCT_TRES, "mem=", MIB);
    return bytes > 0 ? bytes : NAN;
}

/* The sum of the entries that start with `prefix`, each of which has its count after `mark`. */
static double sum_of(job j, rl_sacct_role role, const char *prefix, char mark) {
    double sum = 0;
    for (rl_slice rest = text_of(j, role); rest.length;) {
        rl_slice entry = rl_slice_cut(&rest, ',');
        if (!rl_slice_strip_start(&entry, prefix))
            continue;
        rl_slice count = entry;
        while (entry.data)
            count = rl_slice_cut(&entry, mark);
        sum += scaled(j, role, count, 1024, 1);
    }
    return sum;
}

static double gpus_in(job j, rl_sacct_role role) {
    /* Entries with a type, such as gres/gpu:a100, are parts of the one without. */
    double all = resource(j, role, "gres/gpu=", 1);
    return isnan(all) ? sum_of(j, role, "gres/gpu:", '=') : all;
}

static double gpus_of(job j) {
    if (has(j, RL_SACCT_TRES) || has(j, RL_SACCT_GRES))
        return fmax(gpus_in(j, RL_SACCT_TRES), sum_of(j, RL_SACCT_GRES, "gpu:", ':'));
    double gpus = has(j, RL_SACCT_TRES_ASKED) ? gpus_in(j, RL_SACCT_TRES_ASKED) : NAN;
    if (gpus > 0)
        rl_job_note(j.log, j.row->line, "job{s} taken to hold the GPUs asked for (no AllocTRES)");
    return gpus;
}

static double energy_of(job j) {
    double joules;
    if (has(j, RL_SACCT_ENERGY_J))
        joules = count_of(j, RL_SACCT_ENERGY_J);
    else if (has(j, RL_SACCT_ENERGY))
        joules = scaled(j, RL_SACCT_ENERGY, text_of(j, RL_SACCT_ENERGY), 1000, 1);
    else
        joules = resource(j, RL_SACCT_TRES, "energy=", 1);
    /* Where it was not measured, it is 0 or one of Slurm's marks for no value. */
    return joules > 0 && joules < 1e18 && joules != 4294967294.0 ? joules : NAN;
}

static double limit_of(job j) {
    return has(j, RL_SACCT_LIMIT) ? duration_of(j, RL_SACCT_LIMIT)
                                  : 60 * count_of(j, RL_SACCT_LIMIT_MIN);
}

/* It is counted as steps end, so 0 is what a job has before that, or when they were not exported.
 */
static double cpu_time_of(job j) {
    double seconds = duration_of(j, RL_SACCT_CPU_USED);
    return seconds > 0 ? seconds : NAN;
}

static double core_time_of(job j) {
    return elapsed_of(j) * cores_of(j);
}

double rl_sacct_elapsed(const rl_sacct_row *row) {
    return elapsed_of((job){&(rl_job_log){0}, row});
}

double rl_sacct_peak_memory(rl_job_log *log, const rl_sacct_row *row) {
    job j = {log, row};
    if (has(j, RL_SACCT_MAX_RSS))
        return count_of(j, RL_SACCT_MAX_RSS);
    return resource(j, has(j, RL_SACCT_USAGE_MAX) ? RL_SACCT_USAGE_MAX : RL_SACCT_USAGE_TOTAL,
                    "mem=", 1);
}

void rl_sacct_give(rl_job_log *log, const rl_sacct_row *row) {
    static double (*const measures[RL_JOB_FIELD_COUNT])(job) = {
        [RL_JOB_CORES] = cores_of,
        [RL_JOB_GPUS] = gpus_of,
        [RL_JOB_MEMORY_REQUESTED] = memory_of,
        [RL_JOB_TIME_LIMIT] = limit_of,
        [RL_JOB_CPU_TIME] = cpu_time_of,
        [RL_JOB_ENERGY] = energy_of,
        [RL_JOB_ELAPSED] = elapsed_of,
        [RL_JOB_CORE_TIME] = core_time_of,
    };
    job j = {log, row};
    if (rl_job_wants(log, RL_JOB_ID))
        rl_job_set(log, RL_JOB_ID, whole(j, has(j, RL_SACCT_ID) ? RL_SACCT_ID : RL_SACCT_RAW_ID));
    if (rl_job_wants(log, RL_JOB_NODES))
        rl_job_set(log, RL_JOB_NODES, whole(j, RL_SACCT_NODES));
    if (log->sink && log->wanted & RL_JOB_SPAN)
        give_span(j);
    if (rl_job_wants(log, RL_JOB_SUBMIT))
        rl_job_set(log, RL_JOB_SUBMIT, if_set(j, RL_SACCT_SUBMIT));
    if (rl_job_wants(log, RL_JOB_STATE))
        rl_job_set(log, RL_JOB_STATE, state_of(j));
    for (size_t i = 0; i < RL_COUNT_OF(names); i++)
        if (rl_job_wants(log, names[i].field))
            rl_job_set(log, names[i].field, rl_sacct_name(log, row->of[names[i].role], row->line));
    for (rl_job_field field = RL_JOB_CORES; field < RL_JOB_FIELD_COUNT; field++)
        if (measures[field] && rl_job_wants(log, field))
            rl_job_set_number(log, field, measures[field](j));
}

static unsigned bit_if(bool condition, rl_job_field field) {
    return condition ? RL_JOB_BIT(field) : 0;
}

void rl_sacct_declare(rl_job_log *log, const rl_sacct_row *row) {
    job j = {log, row};
    bool has_tres = has(j, RL_SACCT_TRES) || has(j, RL_SACCT_TRES_ASKED);
    bool has_cores = has_tres || has(j, RL_SACCT_CPUS) || has(j, RL_SACCT_CPUS_ASKED);
    unsigned certain =
        RL_JOB_BIT(RL_JOB_ID) | bit_if(has(j, RL_SACCT_NODES), RL_JOB_NODES) |
        bit_if(has(j, RL_SACCT_STATE), RL_JOB_STATE) | bit_if(has_cores, RL_JOB_CORES) |
        bit_if(has(j, RL_SACCT_MEMORY_ASKED), RL_JOB_MEMORY_REQUESTED) |
        bit_if(has(j, RL_SACCT_LIMIT) || has(j, RL_SACCT_LIMIT_MIN), RL_JOB_TIME_LIMIT);
    for (size_t i = 0; i < RL_COUNT_OF(names); i++)
        certain |= bit_if(has(j, names[i].role), names[i].field);
    if (has_span(j))
        certain |= RL_JOB_SPAN | bit_if(has(j, RL_SACCT_SUBMIT), RL_JOB_SUBMIT);
    else if (has_elapsed(j))
        certain |= RL_JOB_BIT(RL_JOB_ELAPSED) | bit_if(has_cores, RL_JOB_CORE_TIME);

    bool has_usage =
        has(j, RL_SACCT_MAX_RSS) || has(j, RL_SACCT_USAGE_MAX) || has(j, RL_SACCT_USAGE_TOTAL);
    bool has_energy = has(j, RL_SACCT_ENERGY) || has(j, RL_SACCT_ENERGY_J) || has(j, RL_SACCT_TRES);
    rl_job_log_declare(
        log, certain,
        bit_if(has_tres || has(j, RL_SACCT_GRES), RL_JOB_GPUS) |
            bit_if(has_tres, RL_JOB_MEMORY_REQUESTED) | bit_if(has_usage, RL_JOB_MEMORY_USED) |
            bit_if(has(j, RL_SACCT_CPU_USED), RL_JOB_CPU_TIME) | bit_if(has_energy, RL_JOB_ENERGY));
}
