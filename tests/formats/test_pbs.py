"""PBS and Torque accounting logs, invented and real."""

import collections
import re

import pytest
from job_logs import GIB, KIB, MIB, ask, catalog_for

T = 1709294400  # 2024-03-01T12:00:00Z
TIMES = f"ctime={T - 10} start={T} end={T + 100}"


@pytest.fixture
def catalog(write_catalog):
    return lambda *texts, **keys: catalog_for(write_catalog, "pbs", *texts, **keys)


def record(kind, job, values):
    return f"03/01/2024 12:05:00;{kind};{job};{values}\n"


def test_a_run_is_the_record_that_ends_it(racklens, catalog):
    text = (
        record("Q", "1.s", "queue=short")
        + record("S", "1.s", f"start={T}")
        + record("R", "1.s", f"ctime={T - 10} start={T} exec_host=a/0")
        + record("L", "license", "floating license hour:0 day:0")
        + record("E", "1.s", f"ctime={T} start={T + 400} end={T + 450} Exit_status=0")
        + record("E", "2[1].s", f"{TIMES} Exit_status=1")
        + record("E", "2[].s", f"{TIMES} Exit_status=1")
        + record("D", "3.s", "requestor=u@h")
        + record("E", "3.s", f"ctime={T} start=0 end={T} Exit_status=271")
        + record("E", "4.s", f"{TIMES} Exit_status=0 resources_used.walltime=00:0")[:-1]
    )
    rows, notes = ask(racklens, catalog(text), "job_state", "elapsed", "queue_wait", "--by", "job")
    assert [row for row in rows if row[2]] == [
        ["1.s", "COMPLETED", 50, 400],
        ["1.s", "REQUEUED", 300, 10],
        ["2[1].s", "FAILED", 100, 10],
    ]
    assert "1 record of a whole array left out" in notes
    assert "1 run with no end" in notes
    assert "1 cut-off last line skipped" in notes


def test_resources_as_each_family_writes_them(racklens, catalog):
    jobs = [
        "exec_host=a/0+a/1+b/0+a/2 Resource_List.ncpus=1 Resource_List.pmem=2gb",
        "exec_host=a/0-3,8+b/1 exec_gpus=a-gpu/0-1+b-gpu/0 Resource_List.mem=1mw",
        "exec_host=a/0*0 exec_vnode=(a[0]:ncpus=2:ngpus=1+a[1]:ngpus=3:ncpus=5) "
        "Resource_List.mem=30MB resources_used.mem=5kb resources_used.energy=0.5",
        "exec_host=a/0*16+b/1*16 resources_used.cput=100:00:01",
        "Resource_List.nodes=2:ppn=8:gpus=2+big:ppn=4+3#excl",
    ]
    text = "".join(record("E", n, f"{TIMES} {values}") for n, values in enumerate(jobs))
    values = ["count(node)", "cores", "gpus", "memory_requested", "job_memory_used", "cpu_time"]
    rows, _ = ask(racklens, catalog(text), *values, "energy", "--by", "job")
    assert rows == [
        ["0", 2, 4, 0, 8 * GIB, None, None, None],
        ["1", 2, 6, 3, 8 * MIB, None, None, None],
        ["2", 1, 7, 4, 30 * MIB, 5 * KIB, None, 1.8e6],
        ["3", 2, 32, 0, None, None, 360001, None],
        ["4", 0, 23, 4, None, None, None, None],
    ]


def test_states_follow_the_exit_status(racklens, catalog):
    limit = "Resource_List.walltime=01:00:00 resources_used.walltime"
    cases = {
        "-29 run_count=1": "TIMEOUT",
        "-27 run_count=1": "OUT_OF_MEMORY",
        "-11 run_count=1": "FAILED",
        "-11": "TIMEOUT",
        "-10": "OUT_OF_MEMORY",
        f"271 {limit}=01:00:20": "TIMEOUT",
        f"271 {limit}=00:59:00": "CANCELLED",
        f"267 {limit}=00:59:00": "FAILED",
    }
    text = "".join(record("E", n, f"{TIMES} Exit_status={case}") for n, case in enumerate(cases))
    rows, _ = ask(racklens, catalog(text), "job", "job_state")
    assert [state for _, state in rows] == list(cases.values())


def test_values_with_spaces_and_under_their_own_names(racklens, catalog):
    text = record(
        "E", "1", f'account="a user=b" user=u jobname=two words;x {TIMES} eligible_time=01:00:01'
    ) + record("E", "2", f"user=v project=p jobname=y {TIMES}")
    path = catalog(text, columns={"eligible_time": {"value": "idle_time"}})
    rows, _ = ask(racklens, path, "account", "user", "job_name", "idle_time")
    assert rows[0] == ["a user=b", "u", "two words;x", 3601]
    assert ask(racklens, path, "account", "user")[0] == [["a user=b", "u"], ["p", "v"]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("JobID|User\n", "is not a PBS accounting record"),
        (record("E", "2", f"{TIMES} exec_host=a/7-3"), "exec_host is 'a/7-3'"),
    ],
)
def test_a_bad_line_is_named(racklens, catalog, line, cause):
    path = catalog(record("E", "1", TIMES) + line)
    message = racklens.refused("query", "--catalog", path, "cores")
    assert cause in message
    assert "log0.txt:2" in message


def test_real_logs(racklens, write_catalog, shared):
    folder = shared / "data" / "pbs"
    expected = collections.defaultdict(lambda: [0, 0])
    for path in folder.iterdir():
        for job, start, end in re.findall(
            r";[ER];(.*?);.* start=(\d+).* end=(\d+)", path.read_text()
        ):
            expected[job][0] += 1
            expected[job][1] += int(end) - int(start)
    path = write_catalog({"datasets": {"jobs": {"path": str(folder / "*"), "format": "pbs"}}})
    rows, _ = ask(racklens, path, "count(jobs)", "elapsed", "cores", "count(node)", "--by", "job")
    assert {row[0]: row[1:3] for row in rows} == expected
    sizes = {row[0]: row[3:] for row in rows}
    assert sizes["6.edge.ccr.buffalo.edu"] == [32, 4]
    assert sizes["6464684.anonhost"] == [4, 1]
    assert sizes["2994.pbs"] == [65, 5]
    assert sizes["2995.pbs"] == [12, 2]
    assert sizes["3073070.[hostname_1]"] == [48, 1]
