#include "add/guess/vocabulary.h"

#include <stddef.h>

/* clang-format off */
const rl_synonyms rl_words[] = {
    {.spellings = "time timestamp datetime ts epoch clock when zeit zeitstempel heure tiempo"},
    {.spellings = "date day datum fecha"},
    {.spellings = "start started begin beginning began from"},
    {.spellings = "end ended finish finished stop stopped completion completed ende until to"},
    {.spellings = "submit submitted submission queued"},
    {.spellings = "span timespan period range"},
    {.spellings = "elapsed duration runtime walltime wallclock"},
    {.spellings = "node host hostname machine server instance producer nid knoten noeud nodo"},
    {.spellings = "nodes hosts"},
    {.spellings = "rack cabinet schrank"},
    {.spellings = "cluster"},
    {.spellings = "switch"},
    {.spellings = "socket package pkg"},
    {.spellings = "cpu processor proc"},
    {.spellings = "core hwthread"},
    {.spellings = "cpus cores ncpus ncores procs nprocs processors slots"},
    {.spellings = "gpu accelerator"},
    {.spellings = "gpus ngpus"},
    {.spellings = "job"},
    {.spellings = "application app executable exe program"},
    {.spellings = "user owner login uid benutzer"},
    {.spellings = "account project acct"},
    {.spellings = "partition queue"},
    {.spellings = "qos"},
    {.spellings = "state states status"},
    {.spellings = "role"},
    {.spellings = "aisle"},
    {.spellings = "height"},
    {.spellings = "filesystem fs mount mountpoint"},
    {.spellings = "device dev interface iface disk nic"},
    {.spellings = "sensor probe"},
    {.spellings = "power pwr pow wattage leistung puissance potencia"},
    {.spellings = "energy energie energia"},
    {.spellings = "temp temps temperature temperatures temperatur temperatura"},
    {.spellings = "inlet intake inl supply"},
    {.spellings = "ambient amb"},
    {.spellings = "outlet exhaust exit"},
    {.spellings = "margin"},
    {.spellings = "humidity humid hum rh feuchte luftfeuchte"},
    {.spellings = "fan fans"},
    {.spellings = "voltage vin spannung"},
    {.spellings = "current amperage"},
    {.spellings = "memory mem ram dram dimm rss"},
    {.spellings = "free"},
    {.spellings = "available avail"},
    {.spellings = "requested req request"},
    {.spellings = "bandwidth bw"},
    {.spellings = "load loadavg"},
    {.spellings = "frequency freq"},
    {.spellings = "base nominal"},
    {.spellings = "read reads rd"},
    {.spellings = "write writes written wr"},
    {.spellings = "received rx recv rcv receive"},
    {.spellings = "sent tx xmit send transmit transmitted"},
    {.spellings = "packets pkts"},
    {.spellings = "flop flops"},
    {.spellings = "instructions instr ins"},
    {.spellings = "cycles cyc"},
    {.spellings = "swap cached buffers idle iowait network psu"},

    {"name", RL_WORD_FILLER},
    {"id ids no nr number index idx", RL_WORD_FILLER},
    {"list", RL_WORD_FILLER},
    {"count num n", RL_WORD_FILLER},
    {"total tot size capacity", RL_WORD_FILLER},
    {"used usage use util utilization utilisation busy", RL_WORD_FILLER},
    {"alloc allocated assigned exec", RL_WORD_FILLER},
    {"value val reading metric metrics data raw measured", RL_WORD_FILLER},
    {"avg average mean instant instantaneous", RL_WORD_FILLER},
    {"draw consumption consumed speed air relative input system sys board", RL_WORD_FILLER},
    {"slurm pbs bmc ipmi idrac ilo embedded rapl dcgm fi papi meminfo hwmon", RL_WORD_FILLER},
    {"stamp unix at in of utc gmt", RL_WORD_FILLER},

    {"max maximum min minimum peak std stddev high low", RL_WORD_VETO},
    {"limit cap threshold crit critical warn warning setpoint target budget", RL_WORD_VETO},
    {"error errors err errs fault alarm factor mode", RL_WORD_VETO},
    {"per rate delta diff dew dewpoint eligible expected estimated deadline", RL_WORD_VETO},
    {0},
};

static const char binary[] = "which may count in 1000s or in 1024s";

const rl_unit_name rl_unit_names[] = {
    {"w watt watts", "W", "power", NULL},
    {"kw kilowatt kilowatts", "kW", "power", NULL},
    {"mW milliwatt milliwatts", "mW", "power", NULL},
    {"MW megawatt megawatts", "MW", "power", NULL},
    {"mw", "mW", "power", "which may be mW or MW"},
    {"uw µW microwatts", "uW", "power", NULL},
    {"j joule joules", "J", "energy", NULL},
    {"kj", "kJ", "energy", NULL},
    {"mJ millijoules", "mJ", "energy", NULL},
    {"MJ", "MJ", "energy", NULL},
    {"mj", "mJ", "energy", "which may be mJ or MJ"},
    {"uj µJ microjoules", "uJ", "energy", NULL},
    {"wh", "Wh", "energy", NULL},
    {"kwh", "kWh", "energy", NULL},
    {"MWh", "MWh", "energy", NULL},
    {"c degc celsius °C ºC ℃", "degC", "temp", NULL},
    {"f degf fahrenheit °F ºF ℉", "degF", "temp", NULL},
    {"k kelvin", "K", NULL, NULL},
    {"% pct percent percentage perc %rh", "percent", "used", NULL},
    {"ratio fraction frac", "1", "used", NULL},
    {"rpm", "rpm", "fan", NULL},
    {"v volt volts", "V", "voltage", NULL},
    {"mv", "mV", "voltage", NULL},
    {"a amp amps ampere amperes", "A", "current", NULL},
    {"hz hertz", "Hz", "frequency", NULL},
    {"khz", "kHz", "frequency", NULL},
    {"mhz", "MHz", "frequency", NULL},
    {"ghz", "GHz", "frequency", NULL},
    {"b byte bytes octets", "B", NULL, NULL},
    {"kib", "KiB", NULL, NULL},
    {"mib", "MiB", NULL, NULL},
    {"gib", "GiB", NULL, NULL},
    {"kb kbytes", "KiB", NULL, binary},
    {"mb mbytes", "MB", NULL, binary},
    {"gb gbytes", "GB", NULL, binary},
    {"s sec secs second seconds", "s", NULL, NULL},
    {"ms msec millis milliseconds", "ms", NULL, NULL},
    {"us usec microseconds", "us", NULL, NULL},
    {"ns nsec nanoseconds", "ns", NULL, NULL},
    {"mins minutes", "min", NULL, NULL},
    {"h hrs hour hours", "h", NULL, NULL},
    {0},
};

/* A size that two units could explain lies in no range, and is left to the user. */
static const rl_scale power[] = {
    {"kW", 0.02, 12, RL_IN_NODES}, {"W", 20, 15000, RL_IN_NODES},
    {"kW", 0.5, 150, RL_OUTSIDE_NODES}, {"W", 2000, 200000, RL_OUTSIDE_NODES}, {0}};
static const rl_scale chip_power[] = {
    {"W", 2, 1500, RL_ANYWHERE}, {"mW", 1e4, 1.5e6, RL_ANYWHERE}, {0}};
static const rl_scale memory_power[] = {{"W", 0.5, 300, RL_ANYWHERE}, {0}};
static const rl_scale heat[] = {
    {"degC", 1, 110, RL_IN_NODES}, {"degC", 1, 48, RL_ANYWHERE}, {"K", 260, 390, RL_ANYWHERE},
    {"degF", 60, 120, RL_OUTSIDE_NODES}, {0}};
static const rl_scale chip_heat[] = {
    {"degC", 10, 110, RL_ANYWHERE}, {"K", 280, 390, RL_ANYWHERE}, {0}};
static const rl_scale air_heat[] = {
    {"degC", 1, 50, RL_ANYWHERE}, {"degF", 60, 120, RL_ANYWHERE}, {"K", 270, 330, RL_ANYWHERE},
    {0}};
static const rl_scale margin[] = {{"K", 1, 100, RL_ANYWHERE}, {0}};
static const rl_scale share[] = {
    {"1", 0, 2, RL_ANYWHERE}, {"percent", 3, 100, RL_ANYWHERE}, {0}};
/* Slurm gives a hundred times the load. */
static const rl_scale load[] = {
    {"1", 0, 512, RL_ANYWHERE}, {"percent", 1000, 50000, RL_ANYWHERE}, {0}};
static const rl_scale fan[] = {{"rpm", 300, 40000, RL_ANYWHERE}, {0}};
static const rl_scale volts[] = {{"V", 0.3, 480, RL_ANYWHERE}, {0}};
static const rl_scale amperes[] = {{"A", 0.05, 200, RL_ANYWHERE}, {0}};
static const rl_scale memory[] = {
    {"MiB", 4096, 1e6, RL_ANYWHERE}, {"KiB", 8e6, 1e9, RL_ANYWHERE}, {"B", 4e9, 1e14, RL_ANYWHERE},
    {0}};
static const rl_scale hertz[] = {
    {"GHz", 0.4, 7, RL_ANYWHERE}, {"MHz", 400, 7e3, RL_ANYWHERE}, {"kHz", 4e5, 7e6, RL_ANYWHERE},
    {"Hz", 4e8, 7e9, RL_ANYWHERE}, {0}};

#define TERM(phrase, name, ...) {.words = (phrase), .dimension = (name), __VA_ARGS__}
#define NAME(phrase, name) {.words = (phrase), .dimension = (name)}
#define TIME(phrase, as) TERM(phrase, "time", .tolerance = RL_UNKNOWN_OTHERS, .form = (as))
#define ABOUT(phrase, name) TERM(phrase, name, .is_domain = true)
#define OF_JOBS(phrase, name) TERM(phrase, name, .scope = RL_IN_JOBS)
#define READING(phrase, name, sizes, place) \
    TERM(phrase, name, .tolerance = RL_UNKNOWN_OTHERS, .scales = (sizes), .numbered = (place))
#define SENSOR(phrase, name, sizes, place) \
    TERM(phrase, name, .tolerance = RL_ANY_OTHERS, .scales = (sizes), .numbered = (place))
#define AMOUNT(phrase, name) READING(phrase, name, NULL, NULL)

const rl_name_term rl_name_terms[] = {
    TIME("date time", NULL), TIME("time", NULL), TIME("date", NULL),
    TIME("start time", "start"), TIME("start", "start"), TIME("start date", "start"),
    TIME("job start time", "start"), TIME("job start", "start"),
    TIME("end time", "end"), TIME("end", "end"), TIME("end date", "end"),
    TIME("job end time", "end"), TIME("job end", "end"),
    TIME("submit time", "submit"), TIME("submit", "submit"), TIME("submit date", "submit"),
    TIME("job submit time", "submit"), TIME("job submit", "submit"),
    TIME("time span", "span"), TIME("span", "span"),

    NAME("nodes count", NULL), NAME("node count", NULL), NAME("nodes total", NULL),
    NAME("nodes list", "node"), NAME("node list", "node"), NAME("nodes", "node"),
    NAME("node", "node"), NAME("rack", "rack"), NAME("cluster", "cluster"),
    NAME("switch", "switch"),
    TERM("socket", "socket", .scope = RL_OUTSIDE_JOBS),
    TERM("cpu", "cpu", .scope = RL_OUTSIDE_JOBS), TERM("core", "cpu", .scope = RL_OUTSIDE_JOBS),
    TERM("gpu", "gpu", .scope = RL_OUTSIDE_JOBS),

    NAME("job id", "job"), NAME("job", "job"), OF_JOBS("id", "job"),
    NAME("job name", "job_name"), OF_JOBS("name", "job_name"),
    NAME("application", "application"), NAME("application name", "application"),
    NAME("user name", "user"), NAME("user", "user"), NAME("user id", "user"),
    NAME("account name", "account"), NAME("account", "account"),
    NAME("partition", "partition"), NAME("partition name", "partition"), NAME("qos", "qos"),
    NAME("job state", "job_state"), OF_JOBS("state", "job_state"),
    NAME("node state", "node_state"), TERM("state", "node_state", .scope = RL_IN_NODES),
    NAME("node role", "node_role"), NAME("role", "node_role"),
    ABOUT("aisle", "aisle"), ABOUT("height", "height"), ABOUT("filesystem", "filesystem"),
    ABOUT("device", "device"), ABOUT("sensor", "sensor"),

    NAME("cpus alloc", "cores"), NAME("cpus", "cores"), NAME("cpu cpus", "cores"),
    NAME("cpu count", "cores"), NAME("core count", "cores"), NAME("requested cpus", "cores"),
    NAME("gpus", "gpus"), NAME("gpu count", "gpus"), NAME("requested gpus", "gpus"),
    OF_JOBS("requested memory", "memory_requested"), OF_JOBS("memory used", "job_memory_used"),
    OF_JOBS("elapsed", "elapsed"), OF_JOBS("elapsed time", "elapsed"),

    READING("power", "power", power, NULL), READING("node power", "power", power, NULL),
    READING("rack power", "power", power, NULL),
    READING("cpu power", "cpu_power", chip_power, "socket"),
    READING("socket power", "cpu_power", chip_power, "socket"),
    SENSOR("gpu power", "gpu_power", chip_power, "gpu"),
    READING("memory power", "memory_power", memory_power, NULL),
    AMOUNT("energy", "energy"), AMOUNT("node energy", "energy"), AMOUNT("job energy", "energy"),
    READING("cpu energy", "cpu_energy", NULL, "socket"),
    READING("socket energy", "cpu_energy", NULL, "socket"),
    AMOUNT("memory energy", "memory_energy"),

    SENSOR("temp", "temperature", heat, NULL),
    SENSOR("cpu temp", "cpu_temperature", chip_heat, "socket"),
    SENSOR("socket temp", "cpu_temperature", chip_heat, "socket"),
    SENSOR("core temp", "cpu_temperature", chip_heat, "cpu"),
    SENSOR("gpu temp", "gpu_temperature", chip_heat, "gpu"),
    SENSOR("inlet temp", "inlet_temperature", air_heat, NULL),
    TERM("inlet", "inlet_temperature", .scales = air_heat),
    TERM("ambient temp", "inlet_temperature", .scales = air_heat, .scope = RL_IN_NODES),
    SENSOR("outlet temp", "outlet_temperature", air_heat, NULL),
    SENSOR("margin", "thermal_margin", margin, NULL),
    SENSOR("humidity", "humidity", share, NULL), SENSOR("fan", "fan_speed", fan, NULL),
    SENSOR("voltage", "voltage", volts, NULL), READING("current", "current", amperes, NULL),

    TERM("memory used", "memory_used", .scales = memory, .scope = RL_OUTSIDE_JOBS),
    TERM("memory total", "memory_total", .scales = memory, .scope = RL_OUTSIDE_JOBS),
    TERM("memory available", "memory_available", .scales = memory),
    TERM("memory free", "memory_free", .scales = memory),
    NAME("gpu memory used", NULL), NAME("gpu memory total", NULL), NAME("gpu memory free", NULL),
    READING("memory bandwidth", "memory_bandwidth", NULL, NULL),
    NAME("load 5", NULL), NAME("load 15", NULL),
    TERM("load", "load_average", .scales = load), TERM("cpu load", "load_average", .scales = load),
    READING("cpu used", "cpu_utilization", share, "cpu"),
    READING("gpu used", "gpu_utilization", share, "gpu"),
    READING("base frequency", "base_frequency", hertz, NULL),
    READING("cpu frequency", "active_frequency", hertz, "cpu"),
    TERM("frequency", "active_frequency", .scales = hertz, .scope = RL_IN_NODES),

    AMOUNT("read", "reads"), AMOUNT("read", "bytes_read"),
    AMOUNT("write", "writes"), AMOUNT("write", "bytes_written"),
    AMOUNT("received", "bytes_received"), AMOUNT("received packets", "packets_received"),
    AMOUNT("sent", "bytes_sent"), AMOUNT("sent packets", "packets_sent"),
    NAME("flop", "flop_count"), AMOUNT("instructions", "instructions"), AMOUNT("cycles", "cycles"),
    {0},
};
/* clang-format on */

const char rl_host_words[] = "node user cpu gpu memory";
const char rl_file_words[] = "part chunk shard log data export dump run test sample out output "
                             "file table sheet copy backup v week month year metrics";

const char rl_metric_columns[] =
    "metric metric_name metricname __name__ _field variable field parameter quantity measurement "
    "sensor sensor_name counter key name";
const char rl_value_columns[] = "value _value val reading metric_value sensor_value wert";
const char rl_unit_columns[] = "unit units uom einheit";
