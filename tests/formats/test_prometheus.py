"""Prometheus and OpenMetrics text, from invented scrapes and from node_exporter's test output."""

import collections
import re

import pytest

T = 1709294400


@pytest.fixture
def catalog(write_catalog):
    def write(files, **keys):
        dataset = {"path": "*.prom", "format": "prometheus", **keys}
        return write_catalog({"datasets": {"p": dataset}}, files)

    return write


def scrape(step):
    return f"""# HELP node_load1 1m load average.
# TYPE node_load1 gauge
node_load1 {1 + step}
node_memory_MemTotal_bytes 8e+09
node_memory_MemAvailable_bytes 3e+09
node_memory_numa_Active{{node="0"}} 7

node_cpu_seconds_total{{cpu="0",mode="idle"}} {100 + 40 * step}
node_cpu_seconds_total{{cpu="0",mode="user"}} {10 + 20 * step}
node_cpu_seconds_total{{mode="user",cpu="1",}} {500 + 5 * step}
\tnode_disk_read_bytes_total {{ device = "sda" }}\t{1000 * step}
node_infiniband_port_data_received_bytes_total{{device="mlx5_0",port="1"}} {3 * step}
node_infiniband_port_data_received_bytes_total{{device="mlx5_0",port="2"}} {90 + 4 * step}
node_rapl_package_joules_total{{index="0",path="/sys/a"}} {6000 * step}
node_rapl_package_joules_total{{index="1",path="/sys/b"}} {3000 * step}
DCGM_FI_DEV_POWER_USAGE{{gpu="0",UUID="GPU-a",hpc_job="7"}} 200
DCGM_FI_DEV_POWER_USAGE{{gpu="0",UUID="GPU-a",hpc_job="8"}} 200
DCGM_FI_DEV_POWER_USAGE{{gpu="1",UUID="GPU-b"}} 50
"""


def test_scrapes_take_node_and_time_from_their_names(racklens, catalog):
    files = {f"n1-{T + 60 * step}.prom": scrape(step) for step in (0, 1)}
    path = catalog(files, filename="{node}-{time}.prom")
    values = "load_average memory_used user_time idle_time bytes_read bytes_received cpu_power"
    rows = racklens.query(path, *values.split(), "sum(gpu_power)", "--by", "node")
    assert rows == [["n1", "1.5", "5000000000", "25", "40", "1000", "7", "75", "250"]]


def test_lines_of_a_scrape_with_no_time_meet_in_rules_and_tests(racklens, catalog):
    path = catalog({"n1.prom": scrape(0)})
    assert racklens.query(path, "memory_used", "--where", "load_average<2") == [["5000000000"]]
    assert racklens.query(path, "count(memory_used)", "--where", "load_average>2") == [["0"]]
    path = catalog({"n2.prom": scrape(5)}, filename="{node}.prom")
    rows = racklens.query(path, "memory_used", "--by", "node", "--where", "load_average>2")
    assert rows == [["n2", "5000000000"]]


def test_openmetrics_and_federated_lines_have_their_own_node_and_time(racklens, catalog):
    files = {
        "a.prom": f'node_load1{{instance="n1",job="node",env="x"}} 1 {T}500\n',
        "b.prom": f"""# UNIT node_load1 ratio
{{"node_load1","instance"="n2"}} 2 {T}.25 # {{trace_id="a b"}} 1 {T}
{{__name__="node_load1",instance="n3"}} +3e0 {T}
node_load1{{instance="n4"}} NaN {T}
node_load1{{instance="n5"}} -Inf {T}
# EOF""",
    }
    words = ["query", "--catalog", catalog(files), "--format", "csv", "load_average"]
    result = racklens.run(*words, "--by", "node,time")
    assert result.stdout.split()[1:] == [
        "n1,2024-03-01T12:00:00.5Z,1",
        "n2,2024-03-01T12:00:00.25Z,2",
        "n3,2024-03-01T12:00:00Z,3",
    ]
    assert "1 infinite value taken as missing" in result.stderr
    assert "cut-off" not in result.stderr


def test_a_table_is_named_by_its_labels(racklens, catalog):
    text = r"""pdu_watts{outlet="a \"1\", \\b}",node="n1",job="pdu"} 100
pdu_watts{node="n1",outlet="b",job="pdu"} 30
pdu_watts_max{job="pdu"} 900
"""
    columns = {"pdu_watts": {"value": "power"}, "node_": {"domain": "node"}}
    path = catalog({"a.prom": text}, table="node_outlet", columns=columns)
    message = racklens.refused("query", "--catalog", path, "power")
    assert "a.prom:2" in message
    assert "outlet=b" in message
    columns["outlet"] = {"domain": "device"}
    path = catalog({"a.prom": text}, table="node_outlet", columns=columns)
    assert racklens.query(path, "power", "--by", "node,device") == [
        ["n1", 'a "1", \\b}', "100"],
        ["n1", "b", "30"],
    ]


BAD_LINES = [
    'node_load1{a="1" 5',
    "node_load1",
    "node_load1 five",
    "node_load1 5x",
    "node_load1 5 6 7",
    "node_load1-5 5",
    "1load 5",
    "node_load1{a=1} 5",
    'node_load1{a="1} 5',
    'node_load1{a="1",a="2"} 5',
    'node_load1{"other"} 5',
    '{a="1"} 5',
]


def test_bad_lines_stop_or_are_counted(racklens, catalog):
    files = {"a.prom": "\n".join(["node_load1 4", *BAD_LINES, "node_load1 1"])}
    message = racklens.refused("query", "--catalog", catalog(files), "load_average")
    assert "a.prom:2" in message
    assert "expected ',' or '}'" in message
    path = catalog(files, on_error="skip")
    result = racklens.run("query", "--catalog", path, "--format", "csv", "load_average")
    assert result.stdout.split()[-1] == "4"
    assert f"{len(BAD_LINES)} bad rows skipped" in result.stderr
    assert "1 cut-off last line skipped" in result.stderr


def test_real_scrape(racklens, write_catalog, shared):
    text = (shared / "data" / "prometheus" / "node_exporter.prom").read_text()
    expected = collections.Counter()
    for line in text.split("\n")[:-1]:
        labels = sorted(name for name, _ in re.findall(r'(\w+)="([^"]*)"', line))
        if line.startswith("node_rapl_"):
            expected["rapl"] += 1
        elif line.startswith("node_cpu_seconds_total"):
            expected["cpu"] += 1
        elif not line.startswith("#"):
            expected["_".join(labels)] += 1
    assert expected.total() == 3027
    tables = ["", "cpu", "device", "device_port", "chip_sensor", "rapl", "node", "uuid", "foo"]
    dataset = {"path": "*.prom", "format": "prometheus", "filename": "{node}-{time}.prom"}
    datasets = {f"t{table}": {**dataset, "table": table} for table in tables[1:]}
    datasets = {"p": dataset, **datasets}
    path = write_catalog({"datasets": datasets}, {f"n1-{T}.prom": text})
    counts = racklens.query(path, *(f"count({name})" for name in datasets))
    assert counts == [[str(expected[table]) for table in tables]]
    heat = [float(x) for x in re.findall(r"^node_hwmon_temp_celsius\S+ (\S+)", text, re.M)]
    row = racklens.query(
        path, "load_average", "memory_total", "sum(tchip_sensor.sensor_temperature)"
    )[0]
    assert [float(cell) for cell in row] == pytest.approx([0.21, 3831959552, sum(heat)])
