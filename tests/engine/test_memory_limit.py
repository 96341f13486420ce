"""--memory: samples that do not fit go to disk, and the answer is the same."""

import csv
import io

import duckdb
import pytest

NODES, STEPS = 50, 20_000
CATALOG = """
version: 1
datasets:
  jobs:
    path: jobs.csv
    columns:
      job: {domain: job}
      nodes: {domain: node, as: list}
      start: {domain: time, as: start}
      end: {domain: time, as: end}
  bmc:
    path: bmc.parquet
    interval: 10s
    columns:
      time: {domain: time, units: s}
      node: {domain: node}
      watts: {value: power}
"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    """32 MB of shuffled samples, half of them of n0, whose power is the time since the start."""
    folder = tmp_path_factory.mktemp("memory")
    duckdb.sql(f"""
        SELECT 'n' || node AS node, 1000 + second AS time, second::DOUBLE AS watts FROM (
            SELECT node, 10 * step AS second
            FROM range(1, {NODES + 1}) n(node), range({STEPS}) s(step)
            UNION ALL SELECT 0, second FROM range({NODES * STEPS}) s(second))
        ORDER BY hash(node, second)
    """).write_parquet(str(folder / "bmc.parquet"))
    (folder / "jobs.csv").write_text('job,nodes,start,end\n1,"n[0-3]",1005,101005\n')
    (folder / "racklens.yaml").write_text(CATALOG)
    return folder / "racklens.yaml"


def test_the_answer_is_exact_past_the_limit(racklens, catalog):
    words = ["energy", "--by=job,node", "--memory=100MB", "--threads=2", "--format=csv"]
    rows = list(csv.reader(io.StringIO(racklens.ok("query", "--catalog", catalog, *words))))
    integral = (100_005**2 - 5**2) / 2
    assert [(job, node, float(energy)) for job, node, energy in rows[1:]] == [
        ("1", f"n{node}", integral) for node in range(4)
    ]


def test_totals_by_time_that_do_not_fit_are_left_to_sql(racklens, catalog):
    """There are 200,000, and the kernels have room for fewer."""
    words = ["energy", "--by=job,node,time", "--every=2s", "--memory=100MB", "--threads=2"]
    totals = "SELECT node, count(*) AS n, round(sum(energy), 1) FROM answer GROUP BY 1 ORDER BY 1"
    rows = racklens.query(catalog, *words, "--sql", totals)
    assert [(node, int(count), float(energy)) for node, count, energy in rows] == [
        (f"n{node}", 50_001, (100_005**2 - 5**2) / 2) for node in range(4)
    ]


@pytest.mark.parametrize(("every", "buckets"), [("10ms", 6000), ("1s", 60), ("59s", 2)])
def test_narrow_buckets_are_each_listed_once(racklens, write_catalog, every, buckets):
    """They are listed in runs, one of which ends as 1970 begins."""
    times = {"a": {"domain": "time", "as": "start"}, "b": {"domain": "time", "as": "end"}}
    jobs = {"path": "a.csv", "columns": {"id": {"domain": "job"}, **times}}
    text = "id,a,b\n1,1969-12-31T23:59:30,1970-01-01T00:00:30\n"
    catalog = write_catalog({"datasets": {"jobs": jobs}}, {"a.csv": text})
    rows = racklens.query(catalog, "elapsed:s", "--by=time", f"--every={every}")
    assert [float(seconds) for _, seconds in rows] == pytest.approx([60 / buckets] * buckets)


@pytest.mark.parametrize("size", ["lots", "4", "99MB", "-1GB"])
def test_a_size_needs_a_unit_and_a_floor(racklens, catalog, size):
    result = racklens.run("query", "--catalog", catalog, "power", "--memory", size)
    assert result.returncode == 2
    assert f"at least 100MB, such as 4GB or 512MiB, not '{size}'" in result.stderr


def test_there_are_no_more_threads_than_the_memory_can_serve(racklens, write_catalog):
    columns = {"host": {"domain": "node"}, "w": {"value": "power"}}
    catalog = write_catalog(
        {"datasets": {"bmc": {"path": "a.csv", "columns": columns}}}, {"a.csv": "host,w\nn1,5\n"}
    )
    words = ["power", "--threads=7", "--sql", "SELECT current_setting('threads')::INT AS n"]
    assert racklens.query(catalog, *words, "--memory=100MB") == [["2"]]
    assert racklens.query(catalog, *words, "--memory=1GB") == [["7"]]
