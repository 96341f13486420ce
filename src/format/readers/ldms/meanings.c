/* What the columns of the common samplers mean. */
#include "format/readers/ldms/header.h"

#include <string.h>

typedef struct metric {
    const char *name, *meaning;
    const char *beside; /* a column that must be there too, where the name alone says too little */
} metric;

#define COUNTER(dimension) "value: " dimension ", as: counter"
/* /proc/stat counts in USER_HZ, which is 100, and /proc/diskstats in sectors of 512 B on any disk.
 */
#define TICKS(dimension) COUNTER(dimension) ", units: 10 ms"
#define SECTORS(dimension) COUNTER(dimension) ", units: 512 B"

static const metric metrics[] = {
    {"Time", "domain: time", NULL},
    {"Time_msec", "domain: time, units: ms", NULL},
    {"timestamp", "domain: time", NULL},
    {"ProducerName", "domain: node", NULL},
    {"producer", "domain: node", NULL},
    {RL_LDMS_JOB, "value: job", NULL},
    /* The kernel writes kB and means KiB. */
    {"MemTotal", "value: memory_total, units: KiB", NULL},
    {"MemFree", "value: memory_free, units: KiB", NULL},
    {"MemAvailable", "value: memory_available, units: KiB", NULL},
    {"Active", "value: memory_active, units: KiB", "MemTotal"},
    {"AnonPages", "value: memory_anonymous, units: KiB", "MemTotal"},
    {"Mapped", "value: memory_mapped, units: KiB", "MemTotal"},
    {"Dirty", "value: memory_dirty, units: KiB", "MemTotal"},
    {"Writeback", "value: memory_writeback, units: KiB", "MemTotal"},
    {"load1min", "value: load_average", NULL},
    {"pgfault", COUNTER("page_faults"), NULL},
    {"context_switches", COUNTER("context_switches"), NULL},
    {"user", TICKS("user_time"), "iowait"},
    {"sys", TICKS("system_time"), "iowait"},
    {"idle", TICKS("idle_time"), "iowait"},
    {"iowait", TICKS("iowait_time"), "idle"},
    {"name", "domain: device", "rx_bytes"},
    {"device", "domain: device", NULL},
    {"rx_bytes", COUNTER("bytes_received"), NULL},
    {"tx_bytes", COUNTER("bytes_sent"), NULL},
    {"rx_packets", COUNTER("packets_received"), NULL},
    {"tx_packets", COUNTER("packets_sent"), NULL},
    {"sect_read", SECTORS("bytes_read"), NULL},
    {"sect_written", SECTORS("bytes_written"), NULL},
    {"reads_comp", COUNTER("reads"), NULL},
    {"writes_comp", COUNTER("writes"), NULL},
    {"fs_name", "domain: filesystem", "llite"},
    {"read_bytes.sum", COUNTER("bytes_read"), "llite"},
    {"write_bytes.sum", COUNTER("bytes_written"), "llite"},
    {"open", COUNTER("file_opens"), "llite"},
    {"close", COUNTER("file_closes"), "llite"},
    {"create", COUNTER("file_creates"), "llite"},
    {"unlink", COUNTER("file_unlinks"), "llite"},
};

/* Of the older Lustre client sampler, whose columns are like client.read_bytes#llite.scratch. */
static const metric lustre_metrics[] = {
    {"read_bytes", COUNTER("bytes_read"), NULL}, {"write_bytes", COUNTER("bytes_written"), NULL},
    {"open", COUNTER("file_opens"), NULL},       {"close", COUNTER("file_closes"), NULL},
    {"create", COUNTER("file_creates"), NULL},   {"unlink", COUNTER("file_unlinks"), NULL},
};

static const char *look_up(const metric *table, size_t count, rl_slice name,
                           const rl_found_table *columns) {
    for (const metric *m = table; m != table + count; m++)
        if (rl_slice_is(name, m->name) &&
            (!m->beside || rl_found_field_named(columns, rl_slice_of(m->beside))))
            return m->meaning;
    return NULL;
}

const char *rl_ldms_meaning(rl_arena *arena, const char *name, const rl_found_table *columns) {
    rl_slice member = rl_slice_of(name);
    rl_slice bare = rl_slice_cut(&member, '#');
    bool is_lustre =
        rl_slice_strip_start(&member, "llite.") || rl_slice_strip_start(&member, "stats.");
    if (is_lustre) {
        rl_slice_strip_start(&bare, "client.");
        rl_slice_strip_start(&bare, "lstats.");
    }
    const char *meaning = is_lustre
                              ? look_up(lustre_metrics, RL_COUNT_OF(lustre_metrics), bare, columns)
                              : look_up(metrics, RL_COUNT_OF(metrics), bare, columns);
    if (!meaning || !member.data)
        return meaning ? rl_format(arena, "{%s}", meaning) : NULL;
    if (!member.length || !strstr(meaning, "counter"))
        return NULL;
    return rl_format(arena, "{%s, at: {%s: %s}}", meaning, is_lustre ? "filesystem" : "device",
                     rl_meaning_text(arena, member));
}
