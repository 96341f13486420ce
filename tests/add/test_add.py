"""`racklens add`, and the questions that follow it."""

import datetime
import gzip
import json
import os
import re
import shlex
import signal
import sqlite3
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NOON = 1709294400
LAYOUT = "node,rack\nn1,r1\nn2,r1\n"
POWER = f"time,host,power_w\n{NOON},n1,100\n{NOON + 60},n1,300\n"


@pytest.fixture
def site(racklens, tmp_path):
    class Site:
        catalog = tmp_path / "racklens.yaml"

        def write(self, files: dict[str, str]) -> None:
            for name, text in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text)

        def add(self, *paths: object) -> str:
            """The output, on lines as long as they need be."""
            return racklens.ok("add", *paths, cwd=tmp_path, env={"COLUMNS": "1000"})

        def query(self, *words: str) -> list[list[str]]:
            return racklens.query(self.catalog, *words)

        def uncomment(self, start: str) -> None:
            text = self.catalog.read_text()
            self.catalog.write_text(re.sub(rf"# ({start})", r"\1", text))

    return Site()


def questions(output: str) -> list[list[str]]:
    return [shlex.split(line) for line in re.findall(r"^  racklens query (.*)", output, re.M)]


def test_three_loose_files_answer_as_the_written_catalog_does(racklens, site, shared):
    data = shared / "data" / "ttu-nocona-2023-05"
    output = site.add(data / "jobs.csv", data / "bmc_sensors.csv.gz", data / "layout.csv")
    assert "units guessed  W for SystemPowerMetrics" in output
    assert questions(output)[0] == ["power", "--by", "application,rack"]
    rows = site.query(*questions(output)[0])
    expected = racklens.query(shared / "cases/nocona/racklens.yaml", *questions(output)[0])
    assert [row[:2] for row in rows] == [row[:2] for row in expected] != []
    assert [float(row[2]) for row in rows] == pytest.approx([float(row[2]) for row in expected])


def test_formats_need_nothing_typed_and_its_questions_have_answers(site):
    site.write(
        {
            "sacct.txt": "JobID|JobName|User|Start|End|AllocCPUS|NodeList\n"
            "1|md|ann|2024-03-01T12:00:00|2024-03-01T13:00:00|8|n[1-2]\n",
            "ldms/meminfo.HEADER": "#Time,Time_usec,ProducerName,job_id,MemTotal,MemAvailable\n",
            f"ldms/meminfo.{NOON}": f"{NOON}.5,500000,n1,1,10,9\n",
            "topology.conf": "SwitchName=s1 Nodes=n[1-2]\n",
        }
    )
    output = site.add("sacct.txt", "ldms/", "topology.conf")
    assert len(questions(output)) == 3
    assert all(site.query(*words) for words in questions(output))
    assert "read as UTC" in output
    assert site.catalog.read_text().count("# timezone: ") == 1

    site.write({f"ldms/meminfo.{NOON + 60}": f"{NOON + 60}.5,500000,n1,1,10,7\n"})
    assert site.query("memory_used", "--by", "user,switch") == [["ann", "s1", "2048"]]


def test_files_of_each_node_and_day_are_one_dataset_with_tomorrows(site):
    rows = f"time,Power (kW)\n{NOON},{{}}\n"
    site.write(
        {"bmc/cpu-1-1-2024-03-01.csv": rows.format(1), "bmc/gpu7-2024-03-01.csv": rows.format(2)}
    )
    assert "2 files" in site.add("bmc")
    site.write({"bmc/login1-2024-03-02.csv": rows.format(3)})
    assert site.query("power", "--by", "node") == [
        ["cpu-1-1", "1000"],
        ["gpu7", "2000"],
        ["login1", "3000"],
    ]


def test_a_glob_takes_in_no_file_that_was_not_given(site):
    site.write({"p-2024-03-01.csv": POWER, "p-2024-03-02.csv": POWER.replace("n1", "n2")})
    site.add("p-2024-03-01.csv")
    assert site.query("node") == [["n1"]]
    assert "Extended p:" in site.add("p-*.csv")
    assert site.query("power", "--by", "node") == [["n1", "200"], ["n2", "200"]]


def test_a_catalog_keeps_its_text_and_gets_nothing_twice(racklens, site, tmp_path):
    before = "# Mine\ndatasets:\n    layout:  # by hand\n        path: layout.csv\n"
    before += "        columns: {node: {domain: node}, rack: {domain: rack}}\n"
    after = "\n# Also mine\nunits: {USD: base}\n"
    site.write(
        {
            "racklens.yaml": before + after,
            "layout.csv": LAYOUT,
            "new/layout.csv": POWER,
            "new/odd.csv": "foo,bar\n1,2\n",
        }
    )
    site.catalog.chmod(0o640)
    racklens.ok("add", ".", "../layout.csv", cwd=tmp_path / "new")
    text = site.catalog.read_text()
    assert text.startswith(before + "    new_layout:\n        path: new/layout.csv\n")
    assert after in text
    assert site.catalog.stat().st_mode & 0o777 == 0o640
    assert site.query("power", "--by", "rack") == [["r1", "200"]]

    assert "already in the catalog, as new_layout" in site.add(".")
    assert site.catalog.read_text() == text


def test_what_is_commented_out_works_once_uncommented(site):
    site.write({"room.csv": "Zeit;Rack;Durchfluss (L/min)\n03.04.2024 10:00;r1;1.250,5\n"})
    assert "commented out  Durchfluss (L/min)" in site.add("room.csv")
    site.uncomment('"Durchfluss|durchfluss|dates')
    site.catalog.write_text(
        re.sub(r"# timezone: \S+", "timezone: Europe/Berlin", site.catalog.read_text())
    )
    assert site.query("durchfluss", "--by", "time") == [["2024-04-03T08:00:00Z", "1250.5"]]


def test_long_and_wide_tables(site):
    # The second metric starts after the rows that a plain table is judged by.
    rows = [f"{NOON + i},n1,Inlet Temp,68,degrees F\n" for i in range(21000)]
    site.write(
        {
            "long.csv": "ts,host,metric,value,unit\n" + "".join(rows) + f"{NOON},n1,Fan1,9,RPM\n",
            "wide.csv": f"time,n1-power_w,n1-load,n2-power_w,n2-load\n{NOON},100,1,200,2\n",
        }
    )
    site.add(".")
    assert site.query("inlet_temperature", "fan_speed", "power", "--by", "node") == [
        ["n1", "20", "9", "100"],
        ["n2", "", "", "200"],
    ]


def test_a_metric_in_several_units_is_not_used(site, tmp_path):
    head = "time,host,metric,value,unit\n"
    # The second unit comes after the rows that a metric is judged by.
    late = "".join(f"{NOON + i},n1,cpu_power,90,W\n" for i in range(3100))
    rows = ["n1,power,0.4,kW", "n2,power,400,W", "n1,flow,1,L/s", "n2,flow,60,L/min"]
    rows += ["n2,cpu_power,0.1,kW", "n1,inlet,20,degrees C", "n2,inlet,22,°C", "n1,gpu_power,70,W"]
    site.write(
        {
            "m-1.csv": head + late + "".join(f"{NOON},{row}\n" for row in rows),
            "m-2.csv": head + f"{NOON},n3,gpu_power,70000,mW\n",
        }
    )
    # Its name must not get the table read as one plain column of power either.
    long = {"time": [NOON] * 2, "node": ["n1", "n2"], "sensor": ["pwr"] * 2}
    long |= {"value": [1, 900], "unit": ["MW", "W"]}
    pq.write_table(pa.table(long), tmp_path / "power.parquet")
    output = site.add(".")
    for metric, units in {
        "power": "'kW' and 'W'",
        "flow": "'L/s' and 'L/min'",
        "cpu_power": "'W' and 'kW'",
        "gpu_power": "'W' and 'mW'",
        "pwr": "('MW' and 'W'|'W' and 'MW')",
    }.items():
        assert re.search(f" {metric} is in {units}", output)
        assert re.search(f"# {metric}: .*UNITS DIFFER.*{units}", site.catalog.read_text())
    assert not re.search(r"^[^#]*value: \w*power", site.catalog.read_text(), re.M)
    assert site.query("inlet_temperature", "--by", "node") == [["n1", "20"], ["n2", "22"]]


@pytest.mark.parametrize(
    "above",
    [
        "Power report, March 2024, cluster A\n\n",
        "Power report, March 2024, cluster A\n",
        "Site,Exported,By\nHPC,2024-03-14,me\n\n",
        "Site,Exported,By\nHPC,2024-03-14,me\n",
        "Cluster,Node,Time\nA,all,2024-03-14\n\n",
        "".join(f"Setting {letter},7\n" for letter in "abcdef"),
    ],
)
def test_what_stands_above_the_header_is_passed_over(site, above):
    rows = f"{NOON},n1,100\n{NOON + 60},n1,300\n{NOON},n2,50\n"
    site.write({"p.csv": above + "Time,Node,Power (W)\n" + rows})
    site.add("p.csv")
    assert site.query("power", "--by", "node") == [["n1", "200"], ["n2", "50"]]


def test_headers_of_other_shapes_below_a_title(site):
    site.write(
        {
            "layout.csv": "Machine room, as built\n" + LAYOUT,
            "wide.csv": f"Report, March, A\n\ntime,n1-power_w,n2-power_w\n{NOON},100,300\n",
            "long.csv": f"A,B,C,D\ntime,host,metric,value\n{NOON},n1,inlet_temp_c,20\n",
        }
    )
    site.add(".")
    assert site.query("power", "inlet_temperature", "--by", "node,rack") == [
        ["n1", "r1", "100", "20"],
        ["n2", "r1", "300", ""],
    ]


def test_files_that_are_being_written_are_added(site):
    line = json.dumps({"time": NOON, "host": "n1", "power_w": 100})
    site.write(
        {
            "p.jsonl": f"{line}\n{line[:24]}",
            "t.csv": f"time,host,inlet_temp_c\n{NOON},n1,20\n{NOON + 60},n",
        }
    )
    assert "fault" not in site.add(".")
    assert site.query("power", "inlet_temperature", "--by", "node") == [["n1", "100", "20"]]


def sent_to_sacct_fields(output: str) -> bool:
    reasons = re.findall(r"^Skipped .*\n  (.*)", output, re.M)
    return len(reasons) == 1 and "'format: sacct' and its 'fields'" in reasons[0]


def test_sacct_with_no_header_is_pointed_to_its_fields(site):
    cells = ["7", "md", "ann", "chem", "batch", "COMPLETED", "n1,n2", "normal"]
    site.write({f"{i}.txt": (mark.join(cells) + "\n") * 2 for i, mark in enumerate("|☃ ;")})
    site.write({"layout.csv": LAYOUT})
    output = site.add(".")
    assert re.findall(r"^Added.* (\w+):", output, re.M) == ["layout"]
    assert sent_to_sacct_fields(output)


@pytest.mark.parametrize(
    ("line", "advice"),
    [("1709294400,n1,250\n", "add a line that names"), ("slot=2,cage=0,up='y'\n", "KEY=VALUE")],
)
def test_other_lines_with_no_header_get_their_own_advice(site, line, advice):
    site.write({"a.txt": line * 3, "layout.csv": LAYOUT})
    assert advice in site.add(".")


@pytest.mark.parametrize("pattern", ["fox_*_noheader_*", "groningen_*", "xdmod_*"])
def test_real_sacct_with_no_header_is_too(racklens, shared, tmp_path, pattern):
    result = racklens.run(
        "add", shared / "data/sacct" / pattern, cwd=tmp_path, env={"COLUMNS": "1000"}
    )
    assert result.returncode == 1
    assert sent_to_sacct_fields(result.stdout)


def bytes_read_of(process: subprocess.Popen, suffix: str) -> int:
    """How far it is into a file that it has open."""
    with suppress(OSError):
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            if os.readlink(link).endswith(suffix):
                return int((link.parent.parent / "fdinfo" / link.name).read_text().split()[1])
    return 0


def test_ctrl_c_stops_it_and_leaves_the_catalog(racklens, site, tmp_path):
    site.write({"layout.csv": LAYOUT, "a.csv": POWER})
    site.add("layout.csv")
    rows = gzip.compress(f"{NOON},n1,power_w,100,x\n".encode() * 100_000, compresslevel=1)
    for i in range(20):
        head = gzip.compress(f"time,host,metric,value,tag{i}\n".encode())
        (tmp_path / f"m{i}.csv.gz").write_bytes(head + rows * 20)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    words = [racklens.path, "add", ".", "--catalog", site.catalog]
    with subprocess.Popen(
        words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            while bytes_read_of(process, ".csv.gz") <= 8 * len(rows):
                assert process.poll() is None
                time.sleep(0.002)
            process.send_signal(signal.SIGINT)
            # With no message, it would have been ended by its timer and not in order.
            assert process.communicate(timeout=1) == (b"", b"error: interrupted\n")
        finally:
            process.kill()
    assert process.returncode == 130
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_parquet_json_lines_and_sqlite(site, tmp_path):
    noon = datetime.datetime.fromtimestamp(NOON, datetime.UTC)
    jobs = {"job": [7], "nodes": [["n1", "n2"]], "start": [noon], "end": [noon.replace(hour=13)]}
    pq.write_table(pa.table(jobs), tmp_path / "jobs.bin")
    long = {"time": [noon], "node": ["n1"], "metric": ["cpu_temp_c"], "value": [50.0]}
    pq.write_table(pa.table(long), tmp_path / "long.parquet")
    lines = [{"ts": NOON + 60 * i, "hostname": "n1", "energy_kj": 5 + i} for i in range(4)]
    site.write({"rapl.log": "".join(json.dumps(line) + "\n" for line in lines)})
    database = sqlite3.connect(tmp_path / "site.db")
    database.executescript("CREATE TABLE racks(node, rack); INSERT INTO racks VALUES ('n1', 'r1');")
    assert "timezone" not in site.add(".")
    assert site.query("energy", "cpu_temperature", "--by", "job,rack") == [
        ["7", "r1", "3000", "50"]
    ]

    database.executescript("CREATE TABLE people(user, account); INSERT INTO people VALUES (1, 2);")
    database.close()
    assert re.findall(r"^Added (\w+)", site.add("site.db"), re.M) == ["people"]


def test_each_skipped_file_has_its_reason_and_the_rest_is_added(site, tmp_path):
    site.write(
        {
            "layout.csv": LAYOUT,
            "empty": "",
            "README": "Hello, you.\nOne, two, three.\n",
            "bare.txt": "1|md|2024-03-01T12:00:00\n",
            "once.lp": "lustre2,name=a read_bytes=1i\n",
            "ragged.csv": POWER + f"{NOON}\n{NOON},n1,1\n",
            ".hidden.csv": LAYOUT,
        }
    )
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "lost").symlink_to("nowhere")
    output = site.add(".")
    assert re.findall(r"^Added (\w+)", output, re.M) == ["layout", "ragged"]
    assert "ragged.csv has a fault: line 4" in output
    reasons = dict(re.findall(r"^Skipped (.*)\n  (.*)", output, re.M))
    expected = {
        "README": "neither a table",
        "bare.txt": "no header",
        "empty": "empty",
        "loop": "a link",
        "lost": "cannot be read",
        "once.lp": "no columns",
        "pipe": "a pipe",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items()), reasons


@pytest.mark.parametrize(
    ("catalog", "path", "message"),
    [
        (None, "missing.csv", "does not exist"),
        (None, "notes.txt", "nothing to add"),
        ("datasets: {a: {path: x, colums: {}}}\n", "layout.csv", "unknown key 'colums'"),
    ],
)
def test_a_failure_writes_nothing(racklens, site, tmp_path, catalog, path, message):
    files = {"layout.csv": LAYOUT, "notes.txt": "hello\n"}
    files |= {"racklens.yaml": catalog} if catalog else {}
    site.write(files)
    result = racklens.run("add", path, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert {file.name: file.read_text() for file in Path(tmp_path).iterdir()} == files


def test_another_catalog_is_named_in_the_questions(site, tmp_path):
    site.write({"data/p.csv": POWER, "my site/c.yaml": "# To do"})
    output = site.add("data/p.csv", "--catalog", "my site/c.yaml")
    assert {tuple(words[:2]) for words in questions(output)} == {("--catalog", "my site/c.yaml")}
    text = (tmp_path / "my site/c.yaml").read_text()
    assert text.startswith("# To do\nversion: 1\ndatasets:\n  p:\n    path: ../data/p.csv\n")
