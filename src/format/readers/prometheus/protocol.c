#include "format/readers/prometheus/protocol.h"

#include "format/readers/prometheus/line.h"

static const rl_point_table tables[] = {
    {"", .measures = {{"node_load1", "{value: load_average}"},
                      {"node_memory_MemTotal_bytes", "{value: memory_total}"},
                      {"node_memory_MemAvailable_bytes", "{value: memory_available}"},
                      {"node_memory_MemFree_bytes", "{value: memory_free}"},
                      {"node_memory_Active_bytes", "{value: memory_active}"},
                      {"node_memory_AnonPages_bytes", "{value: memory_anonymous}"},
                      {"node_memory_Mapped_bytes", "{value: memory_mapped}"},
                      {"node_memory_Dirty_bytes", "{value: memory_dirty}"},
                      {"node_memory_Writeback_bytes", "{value: memory_writeback}"},
                      {"node_context_switches_total", "{value: context_switches, as: counter}"},
                      {"node_vmstat_pgfault", "{value: page_faults, as: counter}"},
                      {"ipmi_dcmi_power_consumption_watts", "{value: power}"}}},
    {"cpu", .keys = {{"cpu", {"cpu"}}},
     .measures = {{"node_cpu_seconds_total.user", "{value: user_time, as: counter}"},
                  {"node_cpu_seconds_total.system", "{value: system_time, as: counter}"},
                  {"node_cpu_seconds_total.idle", "{value: idle_time, as: counter}"},
                  {"node_cpu_seconds_total.iowait", "{value: iowait_time, as: counter}"},
                  {"node_cpu_scaling_frequency_hertz", "{value: current_frequency}"}}},
    {"device", .keys = {{"device", {"device"}}},
     .measures = {{"node_disk_read_bytes_total", "{value: bytes_read, as: counter}"},
                  {"node_disk_written_bytes_total", "{value: bytes_written, as: counter}"},
                  {"node_disk_reads_completed_total", "{value: reads, as: counter}"},
                  {"node_disk_writes_completed_total", "{value: writes, as: counter}"},
                  {"node_network_receive_bytes_total", "{value: bytes_received, as: counter}"},
                  {"node_network_transmit_bytes_total", "{value: bytes_sent, as: counter}"},
                  {"node_network_receive_packets_total", "{value: packets_received, as: counter}"},
                  {"node_network_transmit_packets_total", "{value: packets_sent, as: counter}"}}},
    {"device_port", .keys = {{"device", {"device", "port"}}},
     .measures = {{"node_infiniband_port_data_received_bytes_total",
                   "{value: bytes_received, as: counter}"},
                  {"node_infiniband_port_data_transmitted_bytes_total",
                   "{value: bytes_sent, as: counter}"},
                  {"node_infiniband_port_packets_received_total",
                   "{value: packets_received, as: counter}"},
                  {"node_infiniband_port_packets_transmitted_total",
                   "{value: packets_sent, as: counter}"}}},
    {"chip_sensor", .keys = {{"sensor", {"chip", "sensor"}}},
     .measures = {{"node_hwmon_temp_celsius", "{value: sensor_temperature}"},
                  {"node_hwmon_power_average_watt", "{value: sensor_power}"},
                  {"node_hwmon_fan_rpm", "{value: fan_speed}"},
                  {"node_hwmon_in_volts", "{value: voltage}"},
                  {"node_hwmon_curr_amps", "{value: current}"}}},
    {"rapl", .keys = {{"socket", {"index"}}},
     .measures = {{"node_rapl_package_joules_total", "{value: cpu_energy, as: counter}"},
                  {"node_rapl_dram_joules_total", "{value: memory_energy, as: counter}"}}},
    /* A whole GPU's reading is repeated for each job, pod or MIG instance on it. */
    {"gpu", .keys = {{"gpu", {"gpu"}}},
     .measures = {{"DCGM_FI_DEV_POWER_USAGE", "{value: gpu_power}"},
                  {"DCGM_FI_DEV_GPU_TEMP", "{value: gpu_temperature}"},
                  {"DCGM_FI_DEV_GPU_UTIL", "{value: gpu_utilization, units: percent}"}},
     .asides = {"hpc_job", "container", "namespace", "pod", "GPU_I_ID", "GPU_I_PROFILE"}},
    {0},
};

/* The labels that say where a sample was scraped, and not what it is about. */
static bool names_target(rl_slice label) {
    for (const char *const *name = rl_prometheus_protocol.node_labels; *name; name++)
        if (rl_slice_is(label, *name))
            return true;
    return rl_slice_is(label, "job") || rl_slice_is(label, "cluster");
}

static rl_slice label_set_name(rl_point *point) {
    size_t start = point->scratch.length;
    rl_text_append(&point->scratch, rl_slice_of(""));
    RL_EACH (label, point->labels)
        if (!names_target(label->name)) {
            rl_text_append(&point->scratch, rl_slice_of(point->scratch.length > start ? "_" : ""));
            rl_text_append(&point->scratch, label->name);
        }
    return (rl_slice){point->scratch.data + start, point->scratch.length - start};
}

/* A metric that is known keeps its table, whatever labels a site has added to its targets. */
static rl_slice place(rl_point *point) {
    rl_slice *metric = &point->values.items[0].name;
    if (rl_slice_strip_start(&(rl_slice){metric->data, metric->length}, "DCGM_"))
        return rl_slice_of("gpu");
    if (rl_slice_strip_start(&(rl_slice){metric->data, metric->length}, "node_rapl_"))
        return rl_slice_of("rapl");
    if (rl_slice_is(*metric, "node_cpu_seconds_total")) {
        *metric = rl_point_join(point, *metric, ".", rl_point_take_label(point, "mode"));
        return rl_slice_of("cpu");
    }
    for (const rl_point_table *table = tables; table->name; table++)
        if (rl_point_meaning(table, *metric))
            return rl_slice_of(table->name);
    return label_set_name(point);
}

const rl_point_protocol rl_prometheus_protocol = {
    rl_prometheus_parse, place, {"instance", "Hostname", "hostname", "host"}, .tables = tables};
