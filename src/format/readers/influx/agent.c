#include "format/readers/influx/agent.h"

#define COUNTER(dimension) "{value: " dimension ", as: counter}"
#define COUNTER_IN(units, dimension) "{value: " dimension ", units: " units ", as: counter}"

/* clang-format off */
#define BY_CPU {{"socket", {"socket"}}, {"cpu", {"cpu"}}}
#define CPU_TIMES \
    {"busy_percent", "{value: cpu_utilization, units: percent}"}, \
    {"user_ms", COUNTER_IN("ms", "user_time")}, \
    {"system_ms", COUNTER_IN("ms", "system_time")}, \
    {"idle_ms", COUNTER_IN("ms", "idle_time")}, \
    {"iowait_ms", COUNTER_IN("ms", "iowait_time")}
#define TRANSFERS \
    {"read_bytes", COUNTER("bytes_read")}, \
    {"written_bytes", COUNTER("bytes_written")}, \
    {"reads", COUNTER("reads")}, \
    {"writes", COUNTER("writes")}
#define READINGS \
    {"celsius", "{value: sensor_temperature}"}, \
    {"watts", "{value: sensor_power}"}, \
    {"rpm", "{value: fan_speed}"}, \
    {"volts", "{value: voltage}"}, \
    {"amps", "{value: current}"}
/* clang-format on */

const rl_point_table rl_agent_tables[] = {
    {"node_memory", .measures = {{"MemTotal", "{value: memory_total}"},
                                 {"MemAvailable", "{value: memory_available}"},
                                 {"MemFree", "{value: memory_free}"},
                                 {"Active", "{value: memory_active}"},
                                 {"AnonPages", "{value: memory_anonymous}"},
                                 {"Mapped", "{value: memory_mapped}"},
                                 {"Dirty", "{value: memory_dirty}"},
                                 {"Writeback", "{value: memory_writeback}"}}},
    {"node_vmstat", .measures = {{"pgfault", COUNTER("page_faults")}}},
    {"node_load", .measures = {{"load1", "{value: load_average}"}}},
    {"node_cpu", .keys = BY_CPU, .measures = {CPU_TIMES}},
    {"node_cpu_total", .measures = {CPU_TIMES, {"context_switches", COUNTER("context_switches")}}},
    {"node_cpu_frequency", .keys = BY_CPU,
     .measures = {{"mhz", "{value: current_frequency, units: MHz}"}}},
    {"node_cpu_counters", .keys = BY_CPU,
     .measures = {{"cycles", COUNTER("cycles")},
                  {"instructions", COUNTER("instructions")},
                  {"cache_misses", COUNTER("cache_misses")},
                  {"aperf", COUNTER("aperf")},
                  {"mperf", COUNTER("mperf")},
                  {"base_mhz", "{value: base_frequency, units: MHz}"}}},
    {"node_memory_traffic", .keys = {{"socket", {"socket"}}},
     .measures = {{"bytes", COUNTER("memory_traffic")}}},
    {"node_energy", .keys = {{"socket", {"socket"}}},
     .measures = {{"package_uj", COUNTER_IN("uJ", "cpu_energy")},
                  {"memory_uj", COUNTER_IN("uJ", "memory_energy")}}},
    {"node_network", .keys = {{"device", {"device"}}},
     .measures = {{"received_bytes", COUNTER("bytes_received")},
                  {"sent_bytes", COUNTER("bytes_sent")},
                  {"received_packets", COUNTER("packets_received")},
                  {"sent_packets", COUNTER("packets_sent")}}},
    {"node_disk", .keys = {{"device", {"device"}}}, .measures = {TRANSFERS}},
    {"node_filesystem", .keys = {{"filesystem", {"filesystem"}}},
     .measures = {TRANSFERS,
                  {"open", COUNTER("file_opens")},
                  {"close", COUNTER("file_closes")},
                  {"create", COUNTER("file_creates")},
                  {"unlink", COUNTER("file_unlinks")}}},
    {"node_sensor", .keys = {{"sensor", {"sensor"}}}, .measures = {READINGS}},
    /* Apart from the kernel's sensors, since it has another interval. */
    {"node_bmc_sensor", .keys = {{"sensor", {"sensor"}}}, .measures = {READINGS}},
    {"node_bmc", .measures = {{"watts", "{value: power}"},
                              {"inlet_celsius", "{value: inlet_temperature}"},
                              {"outlet_celsius", "{value: outlet_temperature}"}}},
    {"node_job", .keys = {{"job", {"job"}}},
     .measures = {{"cpu_us", COUNTER_IN("us", "cpu_time")},
                  {"memory_bytes", "{value: job_memory_used}"}}},
    {"node_gpu", .keys = {{"gpu", {"gpu"}}},
     .measures = {{"milliwatts", "{value: gpu_power, units: mW}"},
                  {"celsius", "{value: gpu_temperature}"},
                  {"busy_percent", "{value: gpu_utilization, units: percent}"},
                  {"memory_bytes", "{value: gpu_memory_used}"},
                  {"job", "{value: job, as: list}"}}},
    {0},
};
