"""Spark gives the worked answers, and the same rows and notes as DuckDB."""

import csv
import gzip
import json
import shlex
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from centre_files import centre_files
from random_centre import FIVE_MONTHS, STILL_RUNNING, random_centre
from spark_answers import assert_alike, read_csv
from spark_relay import Relay

pytestmark = pytest.mark.spark
MEANS = [["n1", "200"], ["n2", "50"]]


def test_the_shared_cases(racklens, shared, cluster):
    def check(folder):
        command = [sys.executable, shared / "cases/check", racklens.path, folder, "--"]
        return subprocess.run(
            [*command, *cluster.flags], capture_output=True, text=True, check=False
        )

    lists = sorted(shared.glob("cases/*/cases.txt"), key=lambda path: -path.stat().st_size)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(check, (path.parent for path in lists)))
    assert results
    assert not [result.stdout + result.stderr for result in results if result.returncode]
    assert not list(cluster.work_folder.iterdir())


@pytest.mark.parametrize(
    ("question", "shape"),
    [
        ("efficiency p95(power) last(cpu_power) --by node --max-gap 15s", STILL_RUNNING),
        ("power count(power) --by node_state --unmatched", STILL_RUNNING),
        ("energy:kWh core_time:h --by time --every month --timezone Asia/Kathmandu", FIVE_MONTHS),
        ("load_average power --by node,time", FIVE_MONTHS),
    ],
)
def test_a_random_centre(same, write_catalog, question, shape):
    """Over five months, most samples have their neighbours in other bins of time."""
    same(write_catalog(*centre_files(random_centre(question, shape))), *shlex.split(question))


HOT_CATALOG = """
version: 1
datasets:
  bmc:
    path: bmc.parquet
    interval: 10s
    columns: {time: {domain: time, units: s}, node: {domain: node}, w: {value: power}}
  rapl:
    path: rapl.parquet
    interval: 10s
    columns: {time: {domain: time, units: s}, node: {domain: node}, w: {value: cpu_power}}
dimensions:
  rest: {kind: gauge, units: W}
rules:
  rest: power - cpu_power
"""


def test_a_hot_key_is_shared_between_tasks(same, cluster, write_catalog, tmp_path):
    """Both series are straight lines, 7 W apart, and 99% of their samples are of one node."""
    for name, shift, extra in [("bmc", 3, 7), ("rapl", 0, 0)]:
        duckdb.sql(f"""
            SELECT IF(i < 200000, 'hot', 'cool') AS node, 10 * i + {shift} AS time,
                   (time + {extra})::DOUBLE AS w FROM range(202000) r(i)
            WHERE {shift} = 0 OR i NOT IN (199999, 201999) ORDER BY hash(i)
        """).write_parquet(str(tmp_path / f"{name}.parquet"))
    before = max((stage["stageId"] for stage in cluster.status("stages")), default=-1)
    rows = same(write_catalog(HOT_CATALOG), "rest", "count(rest)", "--by=node")
    assert_alike(rows, [["cool", "7", "1999"], ["hot", "7", "199999"]])

    stages = [stage for stage in cluster.status("stages?details=true") if stage["stageId"] > before]
    join = max(stages, key=lambda stage: stage["shuffleReadRecords"])
    metrics = [task["taskMetrics"]["shuffleReadMetrics"] for task in join["tasks"].values()]
    assert join["shuffleReadRecords"] > 400_000
    assert max(each["recordsRead"] for each in metrics) < 0.7 * join["shuffleReadRecords"]


def converts(same, cluster, catalog, question="power --by=node", wanted=MEANS):
    """Whether racklens gave Spark a copy in the work folder, in place of the dataset's file."""
    copies = set()

    def watch(_):
        copies.update(cluster.work_folder.glob("*/*/part-00000.parquet"))

    with Relay(cluster.port, watch=watch) as relay:
        flags = ["--engine", relay.address, "--work-folder", cluster.work_folder]
        rows = same(catalog, *question.split(), flags=flags)
    assert rows == wanted
    assert not list(cluster.work_folder.iterdir())
    return bool(copies)


def parquet(folder, query):
    duckdb.sql(query).write_parquet(str(folder / "rows"))
    return (folder / "rows").read_bytes()


ROWS = "(VALUES (10, 'n1', 100), (20, 'n1', 300), (10, 'n2', 50)) r(time, node, w)"
CSV = "time,node,w\n10,n1,100\n20,n1,300\n10,n2,50\n"
JSON_LINES = "".join(json.dumps(row) + "\n" for row in csv.DictReader(CSV.splitlines()))


def test_executors_read_parquet_and_plain_csv(same, cluster, watts, tmp_path):
    assert not converts(same, cluster, watts("a.parquet", parquet(tmp_path, f"FROM {ROWS}")))
    quoted = 'time;node;w\r\n10;"n1";1e2\r\n20; n1 ;"300"\r\n30;n1;NA\r\n10;n2;50.0\r\n'
    assert not converts(same, cluster, watts("a.csv", quoted))


def test_executors_read_times_in_text(same, cluster, watts):
    times = ["1709294400.25", "1709294400250", "1709294400250000", "1709294400250000999"]
    times += ["2024-03-01 12:00:00.25", "2024-03-01T12:00:00.250000Z", "2024-03-01 12:00:00.25 UTC"]
    times += ["2024-03-01T17:30:00.25+05:30", "2024-03-01 06:00:00.25 -0600"]
    catalog = watts(content="time,node,w\n" + "".join(f"{t},n{t},1\n" for t in times))
    wanted = [["2024-03-01T12:00:00.25Z", str(len(times))]]
    assert not converts(same, cluster, catalog, "count(power) --by=time", wanted)


def test_executors_read_parquets_types(same, cluster, watts, tmp_path):
    noon = "'2024-03-01 12:00:00'"
    rows = [
        f"{noon}::TIMESTAMP, 17::UTINYINT, 1::FLOAT",
        f"{noon}::TIMESTAMP_NS, 17::DOUBLE, 1::DECIMAL(9, 2)",
        f"{noon}::TIMESTAMP_MS, 17::UBIGINT, 1::UINTEGER",
        "'2024-03-01 13:00:00+01'::TIMESTAMPTZ, ' 17', '1.0'",
        "1709294400::DOUBLE, 17::DECIMAL(4, 0), 1::SMALLINT",
        "1709294400::DECIMAL(18, 3), 17, 'NaN'::DOUBLE",
    ]
    for number, row in enumerate(rows):
        query = f"FROM (VALUES ({row})) r(time, node, w)"
        duckdb.sql(query).write_parquet(str(tmp_path / f"{number}.parquet"))
    question, wanted = "count(power) power --by=node,time", ["17", "2024-03-01T12:00:00Z", "5", "1"]
    assert not converts(same, cluster, watts(path="*.parquet"), question, [wanted])


def test_counters_are_exact_to_64_bits(same, cluster, watts, tmp_path):
    readings = [(10, 2**64 - 5000), (20, 2**64 - 4999), (30, 2**64 - 3)]
    text = "time,node,b\n" + "".join(f"{time},n1,{count}\n" for time, count in readings)
    rows = ", ".join(f"({time}, 'n1', {count}::UBIGINT)" for time, count in readings)
    query = f"FROM (VALUES {rows}) r(time, node, b)"
    columns = {"time": {"domain": "time"}, "node": {"domain": "node"}}
    columns["b"] = {"value": "bytes_read", "as": "counter"}
    for name, content in [("a.csv", text), ("a.parquet", parquet(tmp_path, query))]:
        catalog = watts(name, content, columns=columns)
        assert not converts(same, cluster, catalog, "bytes_read --by=node", [["n1", "4997"]])


def test_executors_read_many_files(same, cluster, watts, tmp_path):
    for day, rows in enumerate(["10,n1,100\n", "20,n1,300\n", "10,n2,50\n"]):
        (tmp_path / f"day={day}").mkdir()
        (tmp_path / f"day={day}/a b.csv").write_text("time,node,w\n" + rows)
    assert not converts(same, cluster, watts(path="day=*/*.csv"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv", CSV.encode("utf-16")),
        ("a.csv", CSV + "# a comment, which only racklens can tell from a bad row\n"),
        ("{a},[b].csv", CSV),
        ("a.jsonl", JSON_LINES),
    ],
    ids=["gzip", "utf-16", "comment", "name", "jsonl"],
)
def test_other_files_are_converted(same, cluster, watts, name, content):
    assert converts(same, cluster, watts(name, content, path="*a*" + name[name.index(".") :]))


def test_a_database_is_converted(same, cluster, watts, tmp_path):
    database = sqlite3.connect(tmp_path / "site.db")
    database.execute("CREATE TABLE samples (time INTEGER, node TEXT, w REAL)")
    database.executemany("INSERT INTO samples VALUES (?, ?, ?)", read_csv(CSV)[1:])
    database.commit()
    database.close()
    assert converts(same, cluster, watts(path="site.db", format="sqlite", table="samples"))


def test_a_bad_cell_is_named_as_without_spark(racklens, cluster, watts, tmp_path):
    faulty = parquet(tmp_path, f"SELECT time, node, IF(w = 50, 'lots', w::TEXT) AS w FROM {ROWS}")
    for name, content in [("a.csv", CSV + "30,n1,lots\n"), ("a.parquet", faulty)]:
        words = ["query", "--catalog", watts(name, content), "power", "--by=node"]
        message = racklens.refused(*words, *cluster.flags)
        assert "lots" in message
        assert message == racklens.refused(*words)


def test_local_times_and_their_notes(same, watts):
    times = ["2024-03-10 02:30:00", "2024-11-03 01:30:00", "2024-06-01T00:00:00+02:00"]
    text = "time,node,w\n" + "".join(f"{time},n1,1\n" for time in times)
    rows = same(watts(content=text, timezone="America/Chicago"), "power", "--by=time")
    assert [time for time, _ in rows] == [
        "2024-03-10T08:30:00Z",
        "2024-05-31T22:00:00Z",
        "2024-11-03T06:30:00Z",
    ]


AWKWARD = [
    "it's",
    "x' OR '1'='1",
    "a\\nb\\",
    "${system:user.name}",
    "a;b -- c /* d",
    '`e` "f"',
    "100%_$1",
    "Zürich 😀",
]


@pytest.fixture
def awkward(watts):
    quoted = [name.replace('"', '""') for name in [*AWKWARD, "plain"]]
    return watts("awkward.csv", "time,node,w\n" + "".join(f'10,"{name}",1\n' for name in quoted))


def test_text_stays_text(same, awkward):
    assert {row[0] for row in same(awkward, "power", "--by=node")} == {*AWKWARD, "plain"}
    others = [f"--where=node!={name}" for name in AWKWARD]
    assert same(awkward, "power", "--by=node", *others) == [["plain", "1"]]
    assert same(awkward, "power", "--by=node", "--where=node~${*.*}") == [[AWKWARD[3], "1"]]


def test_a_columns_name_stays_a_name(same, write_catalog, tmp_path):
    host, watts = "a`b c.d", "w'; ${x}"
    for name in (watts, "w`--"):
        query = f'SELECT time, node AS "{host}", w AS "{name}" FROM {ROWS}'
        columns = {"time": {"domain": "time"}, host: {"domain": "node"}, name: {"value": "power"}}
        catalog = {"datasets": {"power": {"path": "a.parquet", "columns": columns}}}
        path = write_catalog(catalog, {"a.parquet": parquet(tmp_path, query)})
        assert same(path, "max(power):kW", "--by=node") == [["n1", "0.3"], ["n2", "0.05"]]


def test_a_pattern_means_what_it_does_in_re2(same, watts):
    catalog = watts(node_names={"pattern": r"^n([[:digit:]])\Q\E$", "replace": r"$0\1\\"})
    assert same(catalog, "power", "--by=node") == [["$01\\", "200"], ["$02\\", "50"]]


def test_users_sql_is_duckdbs(same, watts):
    query = "SELECT node[2] AS digit, power // 2 AS half FROM answer ORDER BY 1"
    assert same(watts(), "power", "--by=node", "--sql", query) == [["1", "100"], ["2", "25"]]


def test_an_empty_answer_has_its_header(racklens, cluster, watts):
    words = ["query", "--catalog", watts(), "power", "--by=node", "--where=node=n9", "--format=csv"]
    assert racklens.ok(*words, *cluster.flags) == "node,power\n"


def test_a_saved_plan_runs(racklens, cluster, watts):
    plan = racklens.ok("explain", "--catalog", watts(), "power", "--by=node", "--format=json")
    text = racklens.ok("run", "-", "--format=csv", *cluster.flags, input=plan)
    assert read_csv(text)[1:] == MEANS


def read_parts(folder):
    parts = sorted(map(str, folder.glob("part-*.parquet")))
    return [list(map(str, row)) for row in duckdb.read_parquet(parts).fetchall()]


def test_an_answer_can_stay_on_the_cluster(racklens, cluster, watts, tmp_path):
    words = ["query", "--catalog", watts(), "power", "--by=node", *cluster.flags]
    assert racklens.ok(*words, "--leave-in", "kept", cwd=tmp_path) == ""
    assert (tmp_path / "kept/_SUCCESS").exists()
    assert_alike(read_parts(tmp_path / "kept"), MEANS)
    assert "exists already" in racklens.refused(*words, "--leave-in", tmp_path / "kept")
    assert_alike(read_parts(tmp_path / "kept"), MEANS)

    racklens.ok(*words, "--sql=SELECT sum(power) FROM answer", "--leave-in", tmp_path / "sum")
    assert_alike(read_parts(tmp_path / "sum"), [["250"]])
    assert not list(tmp_path.glob("racklens-*"))


def test_batch_scripts_give_the_same_answers(racklens, cluster, write_catalog, awkward, tmp_path):
    """They run as one file, since spark-sql is slow to start."""
    explain = ["explain", "--format=sql", "--engine=spark", "--work-folder", tmp_path]
    others = [f"--where=node!={name}" for name in AWKWARD]
    question = ["--catalog", awkward, "power", "--by=node", *others]
    script = racklens.ok(*explain, *question, "--leave-in", tmp_path / "kept")

    catalog = write_catalog(*centre_files(random_centre("batch", STILL_RUNNING)))
    question = ["energy", "--by=application,rack", "--sort=-energy"]
    script += racklens.ok(*explain, "--catalog", catalog, *question)
    (tmp_path / "plan.sql").write_text(script)
    result = cluster.run_script(tmp_path / "plan.sql")
    assert result.returncode == 0, result.stderr[-3000:]

    assert_alike(read_parts(tmp_path / "kept"), [["plain", "1"]])
    lines = [line.split("\t") for line in result.stdout.splitlines()]
    wanted = racklens.query(catalog, *question)
    assert len(wanted) > 2
    assert_alike([line for line in lines if not line[0].startswith(("spark.", "fs."))], wanted)
