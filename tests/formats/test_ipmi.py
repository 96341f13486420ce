"""The `ipmi` format: ipmitool's and FreeIPMI's listings."""

import re
from statistics import mean

import pytest


@pytest.fixture
def bmc(write_catalog):
    """A catalog of the files NODE.txt."""

    def write(files, **more):
        dataset = {"path": "*.txt", "format": "ipmi", "filename": "{node}.txt", **more}
        return write_catalog({"datasets": {"bmc": dataset}}, files)

    return write


def snapshot(stamp, watts):
    return f"{stamp}\nSys Power        | {watts} Watts         | ok\n"


LISTINGS = {
    "sdr": "Inlet Temp | 21 degrees C | ok\nCPUs | 0x00 | ok\nAll CPUs | Not Readable | ns\n"
    "Pwr Consumption | 154 Watts | ok\nFan1 | 3000 RPM | ok\nFan2 | no reading | ns\n",
    "elist": "Inlet Temp | 04h | ok  |  7.1 | 21 degrees C\nPresence | 50h | ok  | 10.1 | Absent\n"
    "Pwr Consumption | 77h | ok  |  7.1 | 154 Watts, Device Enabled\n"
    "Fan1 | 30h | ok  |  7.1 | 3000 RPM\nFan2 | 31h | ns  |  7.1 | No Reading\n",
    "sensor": "01-Inlet Ambient | 21.000 | degrees C | ok | na | na | na | na | 42.000 | 47.000\n"
    "Power Meter | 154 | Watts | ok | na | na | na | na | na | na\n"
    "VRM 1 | 0x0 | discrete | 0x0280| na | na | na | na | na | na\n"
    "Fan1 | 3000.000 | RPM | ok | na | 600.000 | na | na | na | na\n",
    "commas": "Inlet_Temp,21,degrees C,ok\r\nTotal_Power,154,Watts,ok\r\nFan1,3000,RPM,ok\r\n"
    "Fan2,,,ns\r\nPresence,50h,ok,10.1,Absent, Failed\r\n",
    "freeipmi": "ID | Name | Type | Reading | Units | Event\n"
    "4 | Inlet Temp | Temperature | 69.80 | F | 'OK'\n5 | Fan1 | Fan | 3000.00 | RPM | 'OK'\n"
    "6 | Fan2 | Fan | N/A | RPM | N/A\n"
    "7 | System Board Pwr Consumption | Current | 154.00 | W | 'OK'\n",
    "freeipmi-commas": "4,Inlet Temp,Temperature,Nominal,21.00,C,'OK'\n5,Fan1,3000.00,RPM,'OK'\n"
    "7,Sys Power,Current,Warning,154.00,W,N/A,N/A,N/A,100.00,900.00,N/A,'At or Above, Upper'\n",
}


def test_every_listing_gives_the_same_values(racklens, bmc):
    catalog = bmc({f"{name}.txt": text for name, text in LISTINGS.items()})
    rows = racklens.query(catalog, "power", "inlet_temperature", "fan_speed", "--by", "node")
    assert {node: [float(cell) for cell in cells] for node, *cells in rows} == {
        name: pytest.approx([154, 21, 3000]) for name in LISTINGS
    }


def test_spellings_of_a_time_stamp(racklens, bmc):
    stamps = [
        "Timestamp: 2024-03-01 12:00:00 UTC",
        "2024-03-01T14:01:00+02:00",
        "# 1709294520",
        "Fri Mar  1 12:03:00 UTC 2024",
        "Date: 2024-03-01 13:04:00",
    ]
    text = "".join(snapshot(stamp, 100 + i) for i, stamp in enumerate(stamps))
    catalog = bmc({"n1.txt": text}, timezone="Europe/Berlin")
    assert racklens.query(catalog, "power", "--by", "time") == [
        [f"2024-03-01T12:0{i}:00Z", str(100 + i)] for i in range(5)
    ]


def test_the_time_may_be_in_the_name(racklens, bmc):
    files = {"n1-1709294400.txt": snapshot("", 100), "n1-1709294460.txt": snapshot("", 200)}
    catalog = bmc(files, filename="{node}-{time}.txt")
    assert racklens.query(catalog, "energy", "--by", "node") == [["n1", "9000"]]


def test_only_one_sensor_of_the_whole_node_is_its_power(racklens, bmc):
    files = {
        "ranked.txt": "Total Power | 900 Watts | ok\nNode Power | 200 Watts | ok\n"
        "PSU Power | 65 Watts | ok\nChassis Power | 800 Watts | ok\n",
        "supplies.txt": "PS1 Input Power | 120 Watts | ok\nPS2 Input Power | 100 Watts | ok\n",
        "twins.txt": "Sys Power | 10 Watts | ok\nSys Power | 30 Watts | ok\n",
        "amps.txt": "Power Meter | 3 Amps | ok\n",
    }
    result = racklens.run("query", "power", "--by=node", "--format=csv", "--catalog", bmc(files))
    assert result.stdout.splitlines()[1:] == ["ranked,200"]
    assert "1 value left out because two sensors of a snapshot have the same name" in result.stderr


def test_sockets_count_from_0_whatever_the_bmc_does(racklens, bmc):
    files = {
        "a.txt": "CPU 1 Temp | 51 degrees C | ok\nCPU 2 Temp | 52 degrees C | ok\n"
        "CPU 1 DTS | -40 degrees C | ok\nCPU1 VR Temp | 70 degrees C | ok\n",
        "b.txt": "CPU0_TEMP | 61 degrees C | ok\nCPU1_TEMP | 62 degrees C | ok\n",
        "c.txt": "CPU1 Temp | no reading | ns\nCPU2 Temp | 72 degrees C | ok\n",
    }
    rows = racklens.query(bmc(files), "cpu_temperature", "--by", "node,socket")
    assert [" ".join(row) for row in rows] == ["a 0 51", "a 1 52", "b 0 61", "b 1 62", "c 1 72"]


def test_each_sensor_is_a_member_and_repeated_names_stay_apart(racklens, bmc):
    lines = (
        'Temp | 40 degrees C | ok\nTemp | 90 degrees C | ucr\nit\'s "x": {y} | 5 degrees C | ok\n'
    )
    catalog = bmc({"n1.txt": f"1709294400\n{lines}1709294460\n{lines}"})
    assert racklens.query(catalog, "sensor_temperature", "--by", "sensor,sensor_state") == [
        ["Temp", "ok", "40"],
        ["Temp #2", "ucr", "90"],
        ['it\'s "x": {y}', "ok", "5"],
    ]


def test_the_catalog_can_choose_another_sensor(racklens, bmc):
    files = {"n1.txt": "Sys Power | 10 Watts | ok\nPSU Power | 65 Watts | ok\n"}
    catalog = bmc(files, columns={"PSU Power": {"value": "power"}})
    assert racklens.query(catalog, "power") == [["65"]]


BROKEN = (
    snapshot("Timestamp: 1709294400", 100)
    + "Timestamp: 1709294460\nError: Unable to establish IPMI v2 / RMCP+ session\n"
    + snapshot("Timestamp: soon", 900)
    + snapshot("Timestamp: 1709294580", 200)
    + "Timestamp: 1709294640\nSys Power | 77h | ok | 7.1 | 3"
)


def test_a_bad_line_stops_the_reading(racklens, bmc):
    message = racklens.refused("query", "power", "--catalog", bmc({"n1.txt": BROKEN}))
    assert "is neither a sensor nor a time stamp" in message and "n1.txt:4" in message


def test_skipped_lines_are_counted(racklens, bmc):
    catalog = bmc({"n1.txt": BROKEN}, on_error="skip")
    result = racklens.run("query", "power", "--by=time", "--format=csv", "--catalog", catalog)
    assert [line[-3:] for line in result.stdout.splitlines()[1:]] == ["100", "200"]
    for note in "2 bad rows skipped", "1 cut-off last line skipped", "2 snapshots with no sensors":
        assert note in result.stderr


def test_too_many_sensors_are_refused(racklens, bmc):
    catalog = bmc({"n1.txt": snapshot("", 1) + "T|1 RPM|ok\n" * 100_000})
    assert "more than 100000 fields" in racklens.refused("query", "power", "--catalog", catalog)


def test_a_sites_logs(racklens, write_catalog, shared):
    folder = shared / "data/ipmi/harvard"
    dataset = {"path": f"{folder}/holy*", "format": "ipmi", "filename": "{node}-2025-06-03.txt"}
    catalog = write_catalog({"datasets": {"bmc": dataset}})
    values = "count(bmc)", "count(bmc_sensors)", "power", "inlet_temperature", "fan_speed"
    rows = racklens.query(catalog, *values, "--by", "node")
    assert len(rows) == 7
    for node, *cells in rows:
        text = (folder / f"{node}-2025-06-03.txt").read_text()
        expected = [text.count("Timestamp"), text.count("|") / 2]
        for pattern in r"^Sys Power +\| (\d+)", r"^Ambient Temp +\| (\d+)", r"(\d+) RPM":
            expected.append(mean(map(int, re.findall(pattern, text, re.MULTILINE) or [0])))
        assert [float(cell or 0) for cell in cells] == pytest.approx(expected), node


@pytest.mark.parametrize(
    ("name", "unit"), [("ipmitool_sensor", "degrees C"), ("freeipmi_sensors", "C")]
)
def test_single_listings(racklens, write_catalog, shared, name, unit):
    path = shared / f"data/ipmi/{name}.txt"
    catalog = write_catalog({"datasets": {"bmc": {"path": str(path), "format": "ipmi"}}})
    degrees = re.findall(rf"([\d.]+) +\| {unit} +\|", path.read_text())
    [[count, average]] = racklens.query(catalog, "count(sensor)", "sensor_temperature")
    assert int(count) == len(path.read_text().splitlines())
    assert float(average) == pytest.approx(mean(map(float, degrees)))
