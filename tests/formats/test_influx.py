"""InfluxDB line protocol, from invented lines and from Telegraf's own test output."""

import collections
import csv
import gzip
import io

import pytest

T = 1709294400


def at(seconds):
    return f"{T + seconds}000000000"


@pytest.fixture
def catalog(write_catalog):
    def write(text, **keys):
        dataset = {"path": "m.lp", "format": "influx", **keys}
        return write_catalog({"datasets": {"m": dataset}}, {"m.lp": text})

    return write


def numbers(rows):
    return [[row[0], *(float(cell) if cell else None for cell in row[1:])] for row in rows]


def test_telegraf_measurements_have_meanings(racklens, catalog):
    text = "# DDL\nCREATE DATABASE telegraf WITH NAME autogen\n# DML\n\n"
    for step, second in enumerate((0, 10)):
        lines = [
            "mem,host=n1,dc=east total=8000i,available=3000i,used=1i",
            "system,host=n1 load1=1.5,n_cpus=2i",
            '> system,host=n1 uptime_format="1 day, 2:03"',
            "cpu,cpu=cpu0,host=n1 usage_idle=90",
            "cpu,host=n1,cpu=cpu1 usage_idle=50",
            "cpu,cpu=cpu-total,host=n1 usage_idle=70",
            f"diskio,host=n1,name=sda read_bytes={2**63 + 70 * step}u",
            f"diskio,host=n1,name=sdb read_bytes={5 * step}i",
            f"infiniband,device=mlx5_0,host=n1,port=1 port_rcv_data={100 * step}i",
            f"infiniband,device=mlx5_0,host=n1,port=2 port_rcv_data={7000 + step}i",
            f"nvidia_smi,host=n1,index=0,name=A\\ 100,pstate=P{step} power_draw={100 + 50 * step}",
            "ipmi_sensor,host=poller,server=n1,name=temp,entity_id=3.1,unit=degrees_c value=40",
            "ipmi_sensor,host=poller,server=n1,name=temp,entity_id=3.2,unit=degrees_c value=60",
            "ipmi_sensor,host=poller,server=n1,name=fan_1,unit=rpm value=9000",
            "ipmi_sensor,host=n1,name=pwr_consumption,unit=watts value=240",
            "ipmi_sensor,host=n1,name=power_supply_1,unit=watts value=110",
        ]
        text += "".join(f"{line} {at(second)}\r\n" for line in lines)
    path = catalog(text)
    values = "memory_used load_average bytes_read bytes_received gpu_power sensor_temperature"
    words = [*values.split(), "fan_speed", "power", "sensor_power", "--by", "node"]
    result = racklens.run("query", "--catalog", path, "--format", "csv", *words)
    rows = list(csv.reader(io.StringIO(result.stdout)))[1:]
    assert numbers(rows) == [["n1", 5000, 1.5, 75, 404, 125, 50, 9000, 240, 110]], result.stderr
    assert "label with no meaning" not in result.stderr
    by_cpu = racklens.query(path, "cpu_utilization:percent", "--by", "cpu")
    assert [[row[-2], round(float(row[-1]), 9)] for row in by_cpu] == [["0", 10], ["1", 50]]
    by_sensor = racklens.query(path, "sensor_temperature", "--by", "sensor")
    assert numbers(by_sensor) == [["temp/3.1", 40], ["temp/3.2", 60]]


def test_escapes_and_types_in_a_table_of_the_users(racklens, catalog):
    text = (
        rf'my\ pdu\,a,out\=let=a\,b\ c\d,host=n1 in\ w=-1.5e2,node="x \"y\", z=\\",on=T {T}'
        "\n"
        rf'my\ pdu\,a,out\=let=e,host=n1 in\ w=7i,node="",on=false {T}000'
        "\nother value=1\n"
    )
    columns = {
        "out=let": {"domain": "device"},
        "in w": {"value": "power"},
        "node_": {"value": "node_role"},
        "on": {"value": "node_state"},
    }
    path = catalog(gzip.compress(text.encode()), table="my pdu,a", columns=columns)
    rows = racklens.query(path, "power", "--by", "device,node_state,node_role,time", "--unmatched")
    assert rows == [
        ["a,b c\\d", "true", 'x "y", z=\\', "2024-03-01T12:00:00Z", "-150"],
        ["e", "false", "", "2024-03-01T12:00:00Z", "7"],
    ]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3)], ids=["by time", "by series"])
def test_series_never_merge_in_silence(racklens, catalog, order):
    lines = [
        f"pdu,host=n1,outlet={outlet} w={watts} {at(second)}\n"
        for second in (0, 10)
        for outlet, watts in (("a", 100), ("b", 30))
    ]
    text = "".join(lines[i] for i in order)
    power = {"w": {"value": "power"}}
    path = catalog(text, table="pdu", columns=power)
    message = racklens.refused("query", "--catalog", path, "power")
    assert "differ only in labels that have no meaning, here 'outlet=b'" in message
    path = catalog(text, table="pdu", columns={**power, "outlet": {"domain": "device"}})
    assert racklens.query(path, "sum(power)", "power") == [["130", "65"]]
    assert racklens.query(path, "power") == [["65"]]


def test_a_label_that_changes_is_noted(racklens, catalog):
    path = catalog(f"system,host=n1,os=8 load1=1 {at(0)}\nsystem,host=n1,os=9 load1=3 {at(9)}\n")
    result = racklens.run("query", "--catalog", path, "--format", "csv", "load_average")
    assert result.stdout.split()[-1] == "2"
    assert "1 change of a label with no meaning" in result.stderr


@pytest.mark.parametrize(("cut", "count"), [(0, "2"), (3, "1"), (21, "1"), (25, "1")])
def test_last_line_counts_only_if_it_is_whole(racklens, catalog, cut, count):
    text = f"system,host=n1 load1=1 {T}000\nsystem,host=n1 load1=25 {T + 9}000"
    path = catalog(text[: len(text) - cut])
    result = racklens.run("query", "--catalog", path, "--format", "csv", "count(load_average)")
    assert result.stdout.split()[-1] == count
    assert ("cut-off last line" in result.stderr) == bool(cut)


BAD_LINES = [
    "system",
    "system,host load1=1",
    "system,host= load1=1",
    "system,host=n1,host=n2 load1=1",
    "system,host=n1 load1=",
    "system,host=n1 load1=1.5i",
    "system,host=n1 load1=-1u",
    "system,host=n1 load1=yes",
    'system,host=n1 load1="open',
    "system,host=n1 load1=1,",
    "system,host=n1 load1=1,load1=2",
    "system,host=n1 load1=1 noon",
    "system" + "".join(f",t{i}=1" for i in range(257)) + " load1=1",
    "system " + ",".join(f"f{i}=1" for i in range(10001)),
]


def test_bad_lines_stop_or_are_counted(racklens, catalog):
    text = "".join(f"{line}\n" for line in [f"system,host=n1 load1=4 {at(0)}", *BAD_LINES])
    message = racklens.refused("query", "--catalog", catalog(text), "load_average")
    assert "m.lp:2" in message
    assert "expected a space and then fields" in message
    path = catalog(text, on_error="skip")
    result = racklens.run("query", "--catalog", path, "--format", "csv", "load_average")
    assert result.stdout.split()[-1] == "4"
    assert f"{len(BAD_LINES)} bad rows skipped" in result.stderr


def test_another_format_is_refused_at_its_first_line(racklens, catalog):
    assert "m.lp:1" in racklens.refused("check", "--catalog", catalog("time,watts\n1,2\n"))


def test_counters_with_no_time_are_refused(racklens, catalog):
    message = racklens.refused("check", "--catalog", catalog("lustre2,name=OST0 read_bytes=1u\n"))
    assert "without a time" in message


def test_an_export_sorted_by_series_is_surveyed_to_its_end(racklens, catalog):
    padding = "x" * 5000
    text = "".join(f'log,host=n1 text="{padding}" {at(i)}\n' for i in range(1000))
    path = catalog(f"{text}system,host=n1 load1=2 {at(0)}\n")
    assert racklens.query(path, "load_average") == [["2"]]


def test_real_slurm_and_lustre_output(racklens, write_catalog, shared):
    slurm, lustre = (
        (shared / "data" / "influx" / name).read_text() for name in ("slurm.lp", "lustre2.lp")
    )
    expected = collections.Counter(line.split(",")[0] for line in slurm.split("\n") if line)
    for line in lustre.splitlines():
        parts = {"jobid=": "_jobs", "client=": "_clients", "brw_section=": "_brw"}
        expected["lustre2" + "".join(part for tag, part in parts.items() if tag in line)] += 1
    datasets = {
        table: {
            "path": f"{table[:5]}-{T}.lp",
            "format": "influx",
            "filename": "*-{time}.lp",
            "table": table,
        }
        for table in expected
    }
    path = write_catalog({"datasets": datasets}, {f"slurm-{T}.lp": slurm, f"lustr-{T}.lp": lustre})
    counts = racklens.query(path, *(f"count({table})" for table in expected))
    assert counts == [[str(count) for count in expected.values()]]
    rows = racklens.query(path, "load_average", "memory_free:MiB", "--by", "node,node_state")
    assert [[*row[:2], round(float(row[2]), 9), row[3]] for row in rows] == [
        ["naboo145", "idle", 0.27, "86423"],
        ["naboo146", "idle", 0, "92151"],
        ["naboo147", "allocated", 29.69, "10908"],
    ]
