#include "format/readers/influx/protocol.h"

#include "format/readers/influx/agent.h"
#include "format/readers/influx/line.h"
#include "format/readers/ipmi/sensor.h"

static const rl_point_table tables[] = {
    {"cpu", .keys = {{"cpu", {"cpu"}}},
     .measures = {{"usage_busy", "{value: cpu_utilization, units: percent}"},
                  {"time_user", "{value: user_time, as: counter}"},
                  {"time_system", "{value: system_time, as: counter}"},
                  {"time_idle", "{value: idle_time, as: counter}"},
                  {"time_iowait", "{value: iowait_time, as: counter}"}},
     .asides = {"core_id", "physical_id"}},
    {"cpu_total", .measures = {{"usage_busy", "{value: cpu_utilization, units: percent}"},
                               {"time_user", "{value: user_time, as: counter}"},
                               {"time_system", "{value: system_time, as: counter}"},
                               {"time_idle", "{value: idle_time, as: counter}"},
                               {"time_iowait", "{value: iowait_time, as: counter}"}}},
    {"mem", .measures = {{"total", "{value: memory_total}"},
                         {"available", "{value: memory_available}"},
                         {"free", "{value: memory_free}"},
                         {"active", "{value: memory_active}"},
                         {"mapped", "{value: memory_mapped}"},
                         {"dirty", "{value: memory_dirty}"},
                         {"write_back", "{value: memory_writeback}"}}},
    {"system", .measures = {{"load1", "{value: load_average}"}}},
    {"kernel", .measures = {{"context_switches", "{value: context_switches, as: counter}"}}},
    {"kernel_vmstat", .measures = {{"pgfault", "{value: page_faults, as: counter}"}}},
    {"diskio", .keys = {{"device", {"name"}}},
     .measures = {{"read_bytes", "{value: bytes_read, as: counter}"},
                  {"write_bytes", "{value: bytes_written, as: counter}"},
                  {"reads", "{value: reads, as: counter}"},
                  {"writes", "{value: writes, as: counter}"}}},
    {"net", .keys = {{"device", {"interface"}}},
     .measures = {{"bytes_recv", "{value: bytes_received, as: counter}"},
                  {"bytes_sent", "{value: bytes_sent, as: counter}"},
                  {"packets_recv", "{value: packets_received, as: counter}"},
                  {"packets_sent", "{value: packets_sent, as: counter}"}}},
    /* InfiniBand ports count data in words of four bytes. */
    {"infiniband", .keys = {{"device", {"device", "port"}}},
     .measures = {{"port_rcv_data", "{value: bytes_received, units: 4 B, as: counter}"},
                  {"port_xmit_data", "{value: bytes_sent, units: 4 B, as: counter}"},
                  {"port_rcv_packets", "{value: packets_received, as: counter}"},
                  {"port_xmit_packets", "{value: packets_sent, as: counter}"}}},
    {"temp", .keys = {{"sensor", {"sensor"}}},
     .measures = {{"temp", "{value: sensor_temperature}"}}},
    {"sensors", .keys = {{"sensor", {"chip", "feature", "device", "sensor"}}},
     .measures = {{"temp_input", "{value: sensor_temperature}"},
                  {"power_average", "{value: sensor_power}"},
                  {"fan_input", "{value: fan_speed}"},
                  {"in_input", "{value: voltage}"},
                  {"curr_input", "{value: current}"}}},
    {"ipmi_sensor", .node_label = "server", .keys = {{"sensor", {"name", "entity_id"}}},
     .measures = {{"value.degrees_c", "{value: sensor_temperature}"},
                  {"value.watts", "{value: sensor_power}"},
                  {"value.rpm", "{value: fan_speed}"},
                  {"value.volts", "{value: voltage}"},
                  {"value.amps", "{value: current}"}},
     .asides = {"host", "status_code", "status_desc"}},
    {"ipmi_power", .node_label = "server", .measures = {{"value.watts", "{value: power}"}},
     .asides = {"host", "status_code", "status_desc"}},
    {"nvidia_smi", .keys = {{"gpu", {"index"}}},
     .measures = {{"power_draw", "{value: gpu_power}"},
                  {"temperature_gpu", "{value: gpu_temperature}"},
                  {"utilization_gpu", "{value: gpu_utilization, units: percent}"}},
     .asides = {"pstate", "compute_mode"}},
    {"powerstat_package", .keys = {{"socket", {"package_id"}}},
     .measures = {{"current_power_consumption_watts", "{value: cpu_power}"},
                  {"current_dram_power_consumption_watts", "{value: memory_power}"}}},
    {"lustre2", .keys = {{"device", {"name"}}},
     .measures = {{"read_bytes", "{value: bytes_read, as: counter}"},
                  {"write_bytes", "{value: bytes_written, as: counter}"},
                  {"read_calls", "{value: reads, as: counter}"},
                  {"write_calls", "{value: writes, as: counter}"},
                  {"open", "{value: file_opens, as: counter}"}}},
    /* The host is a file server, on which the job does not run. */
    {"lustre2_jobs", .node_label = "", .keys = {{"job", {"jobid"}}, {"device", {"name"}}},
     .measures = {{"jobstats_read_bytes", "{value: bytes_read, as: counter}"},
                  {"jobstats_write_bytes", "{value: bytes_written, as: counter}"},
                  {"jobstats_read_calls", "{value: reads, as: counter}"},
                  {"jobstats_write_calls", "{value: writes, as: counter}"},
                  {"jobstats_open", "{value: file_opens, as: counter}"}},
     .asides = {"host"}},
    {"lustre2_clients", .keys = {{"device", {"name"}}}},
    {"lustre2_brw", .keys = {{"device", {"name"}}}},
    {"slurm_nodes", .node_label = "name",
     .measures = {{"state", "{value: node_state}"},
                  {"cpu_load", "{value: load_average, units: percent}"},
                  {"real_memory", "{value: memory_total, units: MiB}"},
                  {"free_memory", "{value: memory_free, units: MiB}"}},
     .asides = {"host"}},
    {"slurm_jobs", .node_label = "", .keys = {{"job", {"job_id"}}}},
    {0},
};

/* Telegraf gives the busy share only if it is asked to, but always the idle one. */
static void add_busy_share(rl_point *point) {
    char text[RL_NUMBER_TEXT_SIZE];
    RL_EACH (value, point->values) {
        double idle = 0;
        if (!rl_slice_is(value->name, "usage_idle") || !rl_number_parse(&idle, value->text) ||
            point->values.count == RL_POINT_MAX_VALUES)
            continue;
        rl_slice busy = rl_point_keep(point, rl_slice_of(rl_number_format(text, 100 - idle)));
        point->values.items[point->values.count++] =
            (rl_point_value){rl_slice_of("usage_busy"), busy, .type = RL_POINT_NUMBER};
        return;
    }
}

static rl_slice place_cpu(rl_point *point) {
    add_busy_share(point);
    RL_EACH (label, point->labels)
        if (rl_slice_is(label->name, "cpu") && !rl_slice_is(label->text, "cpu-total")) {
            rl_slice_strip_start(&label->text, "cpu");
            return point->name;
        }
    return rl_point_take_label(point, "cpu").length ? rl_slice_of("cpu_total") : point->name;
}

/* One measurement holds a target's totals, and the same again for each job and client. */
static rl_slice place_lustre(const rl_point *point) {
    return rl_slice_of(rl_point_label_text(point, "jobid").length         ? "lustre2_jobs"
                       : rl_point_label_text(point, "client").length      ? "lustre2_clients"
                       : rl_point_label_text(point, "brw_section").length ? "lustre2_brw"
                                                                          : "lustre2");
}

/* A sensor that is known to measure the whole node is that node's, as in the format `ipmi`. */
static rl_slice place_sensor(rl_point *point) {
    rl_slice unit = rl_point_take_label(point, "unit");
    RL_EACH (value, point->values)
        if (rl_slice_is(value->name, "value")) {
            value->name = rl_point_join(point, value->name, ".", unit);
            break;
        }
    rl_ipmi_sensor sensor = {rl_point_label_text(point, "name"), .unit = RL_IPMI_WATTS};
    rl_ipmi_role role = RL_IPMI_POWER;
    bool is_node_power =
        rl_slice_is(unit, "watts") && rl_ipmi_rank(&role, &sensor) && role == RL_IPMI_POWER;
    return is_node_power ? rl_slice_of("ipmi_power") : point->name;
}

static rl_slice place(rl_point *point) {
    if (rl_slice_is(point->name, "cpu"))
        return place_cpu(point);
    if (rl_slice_is(point->name, "lustre2"))
        return place_lustre(point);
    if (rl_slice_is(point->name, "ipmi_sensor"))
        return place_sensor(point);
    return point->name;
}

/* `telegraf --test` marks each line, and `influx_inspect export` starts with a statement. */
static rl_status parse(rl_point *point, rl_slice line, rl_error *err) {
    rl_slice_strip_start(&line, "> ");
    if (rl_slice_strip_start(&line, "CREATE DATABASE "))
        line.length = 0;
    return rl_influx_parse(point, line, err);
}

const rl_point_protocol rl_influx_protocol = {
    parse, place, {"host", "hostname", "node"}, tables, rl_agent_tables};
