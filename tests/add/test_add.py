"""`racklens add`, and the questions that follow it."""

import datetime
import json
import os
import re
import shlex
import sqlite3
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
