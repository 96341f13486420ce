"""Traces in the Standard Workload Format, invented and real."""

import gzip

import pytest
from job_logs import KIB, ask, catalog_for

HEADER = "; Version: 2.2\n; UnixStartTime: 1709294400\n;\n"


@pytest.fixture
def catalog(write_catalog):
    return lambda *texts, **keys: catalog_for(write_catalog, "swf", *texts, **keys)


def line(job, submit, wait, run, status=1):
    return f"{job} {submit} {wait} {run} 2 -1 -1 -1 -1 -1 {status} -1 -1 -1 -1 -1 -1 -1\n"


def test_each_field_has_its_meaning(racklens, catalog):
    text = HEADER + "  7\t100 20 30.5 4 2.5 10 3 600 50 0 0 12 13 14 15 6 9\n"
    path = catalog(text, columns={"think_time": {"value": "idle_time"}})
    labels = ["job", "job_state", "user", "account", "application", "qos", "partition"]
    values = ["min(time)", "queue_wait", "core_time", "cpu_time", "time_limit", "idle_time"]
    rows, _ = ask(racklens, path, *labels, *values, "job_memory_used", "memory_requested")
    assert rows == [
        ["7", "FAILED", 0, 12, 13, 14, 15]
        + ["2024-03-01T12:02:00Z", 20, 122, 10, 600, 9, 40 * KIB, 150 * KIB]
    ]


def test_unknown_times_and_partial_runs(racklens, catalog):
    text = (
        HEADER
        + line(1, 0, -1, 10)
        + line(2, 0, 50, -1, status=5)
        + line(3, 100, 5, 70)
        + line(3, 100, 5, 30, status=2)
        + line(3, -1, 1000, 40, status=3)
        + line(4, 0, 0, 10)[:12]
    )
    values = ["job_state", "min(time)", "elapsed", "queue_wait"]
    rows, notes = ask(racklens, catalog(text), *values, "--by", "job")
    assert [row for row in rows if row[3]] == [
        ["1", "COMPLETED", "2024-03-01T12:00:00Z", 10, None],
        ["3", "COMPLETED", "2024-03-01T12:18:55Z", 40, 1000],
        ["3", "PREEMPTED", "2024-03-01T12:01:45Z", 30, 5],
    ]
    assert "1 job with no wait time" in notes
    assert "1 summary line left out" in notes
    assert "1 cut-off last line skipped" in notes


def test_a_trace_with_no_start_time_begins_in_1970(racklens, catalog):
    path = catalog(line(1, 0, 0, 10) + line(2, 0, 4, 20))
    rows, notes = ask(racklens, path, "min(time)", "elapsed", "queue_wait")
    assert rows == [["1970-01-02T00:00:00Z", 30, 2]]
    assert "2 jobs dated from 1970" in notes


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("2 0 0 10\n", "4 fields, but SWF has 18"),
        (line(2, 0, "soon", 1), "wait_time is 'soon'"),
        (line(2, "1e300", 0, 1), "outside the years"),
    ],
)
def test_a_bad_line_is_named(racklens, catalog, bad, cause):
    message = racklens.refused("query", "--catalog", catalog(line(1, 0, 0, 1) + bad), "elapsed")
    assert cause in message
    assert "log0.txt:2" in message


@pytest.mark.parametrize("name", ["NASA-iPSC-1993-3.1-cln.swf.gz", "accasim_excerpt.swf"])
def test_real_traces(racklens, write_catalog, shared, name):
    path = shared / "data" / "swf" / name
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    jobs = [text.split() for text in data.decode().splitlines() if not text.startswith(";")]
    catalog = write_catalog({"datasets": {"jobs": {"path": str(path), "format": "swf"}}})
    rows, _ = ask(racklens, catalog, "count(jobs)", "count(user)", "core_time")
    core_time = sum(int(job[3]) * int(job[4]) for job in jobs)
    assert rows == [[str(len(jobs)), len({job[11] for job in jobs}), core_time]]
