"""`sacct --json`, from invented documents and from five versions of Slurm."""

import json

import pytest
from job_logs import MIB, ask, catalog_for

T = 1709294400


@pytest.fixture
def catalog(write_catalog):
    return lambda *texts, **keys: catalog_for(write_catalog, "sacct", *texts, **keys)


def boxed(number):
    return {"set": number is not None, "infinite": False, "number": number or 0}


def resources(**counts):
    return [
        {"type": "gres" if kind == "gpu" else kind, "name": "gpu" if kind == "gpu" else None}
        | {"count": count}
        for kind, count in counts.items()
    ]


def job(number, **more):
    return {
        "job_id": number,
        "name": 'a "}\\',
        "nodes": "n[1-2]",
        "state": {"current": "COMPLETED"},
        "time": {"submission": T - 5, "start": T, "end": T + 60, "elapsed": 60, "limit": 2},
        "tres": {"allocated": resources(cpu=4), "requested": resources(mem=100)},
        **more,
    }


def document(*jobs, **more):
    return json.dumps({"meta": {"jobs": [1]}, "jobs": jobs, **more}, indent=2) + "\n"


def test_ids_and_numbers_of_old_and_new_versions(racklens, catalog):
    never = {"submission": T, "start": 0, "end": T + 9, "limit": {"set": False, "infinite": True}}
    old = document(
        job(11, array={"job_id": 10, "task_id": 0, "task": None}),
        job(21, het={"job_id": 20, "job_offset": 1}, required={"memory": 2**63 + 100}),
        job(30, array={"job_id": 30, "task_id": None, "task": "4-9%2"}, time=never),
    )
    new = document(
        job(
            40,
            array={"job_id": 0, "task_id": boxed(None), "task": ""},
            het={"job_id": 0, "job_offset": boxed(None)},
            state={"current": ["PENDING", "REQUEUED"]},
            time={"submission": T, "start": boxed(T), "end": boxed(T + 7), "limit": boxed(3)},
        ),
        errors=[{"error": "connection lost"}],
    )
    values = ["job_state", "elapsed", "queue_wait", "time_limit", "cores", "memory_requested"]
    rows, notes = ask(racklens, catalog(old + new), *values, "--by", "job")
    assert rows == [
        ["10_0", "COMPLETED", 60, 5, 120, 4, 100 * MIB],
        ["20+1", "COMPLETED", 60, 5, 120, 4, 100 * MIB],
        ["30_[4-9%2]", "COMPLETED", None, None, None, 4, 100 * MIB],
        ["40", "REQUEUED", 7, 0, 180, 4, 100 * MIB],
    ]
    assert "1 error from sacct" in notes


def test_a_job_may_have_more_steps_than_fit_a_record(racklens, catalog):
    steps = [
        {
            "tres": {"requested": {"max": resources(cpu=10**9, mem=size)}},
            "time": {"total": {"seconds": 1, "microseconds": 500000}},
            "padding": "x" * 10000,
        }
        for size in [*range(150), *range(100)]
    ]
    held = {"allocated": resources(cpu=4, gpu=2, energy=900)}
    unmeasured = {"allocated": resources(cpu=4, energy=-2)}
    text = document(job(1, steps=steps, tres=held), job(2, steps=[], tres=unmeasured))
    values = ["job_name", "job_memory_used", "cpu_time", "gpus", "energy"]
    rows, _ = ask(racklens, catalog(text), *values, "--by", "job")
    assert rows == [["1", 'a "}\\', 149, 375, 2, 900], ["2", 'a "}\\', None, None, 0, None]]


def test_other_values_go_by_their_paths(racklens, catalog):
    columns = {"comment.job": {"value": "application"}, "priority": {"value": "load_average"}}
    path = catalog(document(job(1, comment={"job": "wrf"}, priority=boxed(7))), columns=columns)
    assert ask(racklens, path, "load_average", "--by", "application")[0] == [["wrf", 7]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(job(1), job(2))[:-40], "the file ends before its JSON does"),
        ('{"jobs": [\n{"job_id": 1,\n"time": {\n"start": tru}}]}', "log0.txt:4"),
        ('{"nodes": []}', "has no 'jobs'"),
        ('{"jobs": [{"job_id": 1, "job_state": ["RUNNING"]}]}', "squeue"),
        (document(job(1, script="x" * 2_100_000)), "longer than 2 MB"),
        ('{"meta": ' + "[" * 5000, "more than 100 levels deep"),
    ],
    ids=["cut", "malformed", "other JSON", "squeue", "long", "deep"],
)
def test_refusals(racklens, catalog, text, cause):
    assert cause in racklens.refused("query", "--catalog", catalog(text), "elapsed")


MALFORMED = ["tru", "01", "1.", "-", "1e", "[1,]", "[1}", "[1 2]", '{"a" 1}', '{"a":}', "{1: 2}"]
MALFORMED += ['"\\q"', '"\\u12g4"', '"a\tb"', '"open', "'a'", "\0", ""]


@pytest.mark.parametrize("member", ["time", "unused"])
def test_malformed_values_are_refused_with_their_line(racklens, catalog, member):
    before, after = document(job(1), job(2, **{member: {"x": [0, "HERE", 0]}})).split('"HERE"')
    line = 1 + before.count("\n")
    for value in MALFORMED:
        path = catalog(before + value + after)
        message = racklens.refused("query", "--catalog", path, "elapsed")
        assert "malformed JSON" in message, value
        assert f"log0.txt:{line}\n" in message, value


def test_a_read_may_end_at_any_byte_of_a_job(racklens, catalog):
    odd = [1.5e-7, -2e30, float("nan"), float("-inf"), True, None, {}, [], "\0\ud800"]
    name = "é\U0001f600\t/"
    step = {"odd": odd, "time": {"total": {"seconds": 123456}}}
    compact = json.dumps(job(1234567, name=name, odd=odd, steps=[step]), separators=(",", ":"))
    # Blanks move each job back by a byte from where the first read ends.
    texts = [
        '{"jobs":[' + " " * (2**16 - back) + compact + "]}" for back in range(len(compact) + 40)
    ]
    values = ["count(jobs)", "elapsed", "cores", "cpu_time"]
    rows, _ = ask(racklens, catalog(*texts), *values, "--by", "job_name,job")
    assert rows == [[name, 1234567, *(len(texts) * each for each in [1, 60, 4, 123456])]]


def test_real_exports(racklens, write_catalog, shared):
    dataset = {"path": str(shared / "data" / "sacct-json" / "*.json"), "format": "sacct"}
    path = write_catalog({"datasets": {"jobs": dataset}})
    values = ["job_state", "count(jobs)", "count(node)", "cores", "gpus", "memory_requested:MiB"]
    rows, _ = ask(racklens, path, *values, "queue_wait", "time_limit:min", "--by", "job")
    # Two of the files have the same job.
    assert rows == [
        ["4", "RUNNING", 2, 1, 2 * 4, 2 * 2, 2 * 32768, 0, 7200],
        ["5749", "COMPLETED", 1, 1, 4, 0, 2048, 1, 2],
        ["20247445_100", "FAILED", 1, 4, 96, 16, 262144, 1693740641 - 1692160813, 2880],
        ["55978384", "REQUEUED", 1, 1, 4, 1, 40960, 0, 1440],
    ]
