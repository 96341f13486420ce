"""Sites that measure little: each check makes do with what there is, and says what it lacked."""

import json

import pytest
from evidence import assert_reproduced, causes

T = 1700002800
JOB_COLUMNS = {
    "job": {"domain": "job"},
    "name": {"value": "job_name"},
    "nodes": {"domain": "node", "as": "list"},
    "start": {"domain": "time", "as": "start"},
    "end": {"domain": "time", "as": "end"},
    "gib": {"value": "memory_requested", "units": "GiB"},
}


@pytest.fixture
def diagnose(racklens, write_catalog):
    """Of job 1, which holds the nodes for an hour. Each keyword is a dataset: a meaning, and its
    level or rate on each node, then on `other`. What it finds must be reproduced."""

    def run(nodes=("n1", "n2", "n3"), jobs="", other="n2", **datasets):
        log = f'job,name,nodes,start,end,gib\n1,x,"{",".join(nodes)}",{T},{T + 3600},30\n{jobs}'
        files = {"jobs.csv": log}
        catalog = {"jobs": {"path": "jobs.csv", "columns": JOB_COLUMNS}}
        for name, (meaning, levels) in datasets.items():
            columns = {"t": {"domain": "time"}, "n": {"domain": "node"}, "v": meaning}
            catalog[name] = {"path": f"{name}.csv", "columns": columns}
            files[f"{name}.csv"] = "t,n,v\n" + "".join(
                f"{T + s},{node},{level(s) if callable(level) else level}\n"
                for node, level in zip([*nodes, other], levels, strict=False)
                for s in range(-7200, 3601, 300)
            )
        path = write_catalog({"datasets": catalog}, files)
        diagnosis = json.loads(racklens.ok("why", 1, "--catalog", path, "--format=json"))
        for finding in diagnosis["findings"]:
            assert_reproduced(finding, lambda words: racklens.query(path, *words))
        return diagnosis

    return run


def gauge(name, *levels, **more):
    return {"value": name, **more}, levels


def counter(name, *rates, **more):
    levels = [lambda s, rate=rate: rate * (s + 7200) for rate in rates]
    return {"value": name, "as": "counter", **more}, levels


@pytest.mark.parametrize(
    ("datasets", "title", "phrase"),
    [
        ({"a": gauge("cpu_temperature", 60, 96, 60)}, "Hot CPUs", "n2 were at 96 degC"),
        ({"a": gauge("inlet_temperature", 20, 20, 35)}, "A hot rack", "n3 reached 35 degC"),
        ({"a": gauge("load_average", 8, 8, 12)}, "One straggling node", "n3 had a load of 12"),
        ({"a": gauge("load_average", 8, 0, 0)}, "One node does nearly all the work", "n1 had"),
        ({"a": gauge("cpu_utilization", 0.7, 0.9, 0.7)}, "One straggling node", "90 percent"),
        (
            {"a": gauge("load_average", 8, 8, 12), "b": gauge("load_average", 8, 8, 12)},
            "One straggling node",
            "n3 had a load of 12",
        ),
        (
            {
                "a": gauge("memory_total", 64, 64, units="GiB"),
                "b": gauge("memory_used", 20, 63.5, units="GiB"),
            },
            "Memory pressure",
            "n2 had up to 63.5 GiB of its 64 GiB in use. There are no CPU times",
        ),
        (
            {
                "a": gauge("job_memory_used", 4, 10, 4, units="GiB", at={"job": 1}),
                "b": counter("user_time", 4, 4, 4),
                "c": counter("system_time", 0.1, 2, 0.1),
            },
            "Memory pressure",
            "On n2 the job used up to 10 GiB of the 10 GiB that it asked for",
        ),
    ],
)
def test_makes_do(diagnose, datasets, title, phrase):
    (finding,) = diagnose(**datasets)["findings"]
    assert finding["title"] == title
    assert phrase in finding["evidence"]


def test_a_busier_first_node_is_no_finding_without_earlier_runs(diagnose):
    diagnosis = diagnose(a=gauge("load_average", 12, 8, 8))
    assert not diagnosis["findings"]
    assert "n1 was the busiest, which may be the program's way" in str(diagnosis["clear"])


def test_two_busy_nodes_among_idle_ones_are_no_straggler(diagnose):
    assert not diagnose(["n1", "n2", "n3", "n4"], a=gauge("load_average", 8, 8.1, 0, 0))["findings"]


def test_without_waits_a_flood_counts_only_against_earlier_runs(diagnose):
    meaning, (own,) = counter("bytes_written", 5, units="MB", at={"filesystem": "work"})
    files = meaning, [own, lambda s: 900 * max(s, 0)]
    flood = f"2,y,n2,{T},{T + 3600},1\n"
    alone = diagnose(["n1"], flood, a=files)
    assert "it needs iowait_time, or earlier runs" in str(alone["skipped"])
    assert not diagnose(["n1"], flood + f"0,x,n1,{T - 3600},{T - 60},1\n", a=files)["findings"]
    (finding,) = diagnose(["n1"], flood + f"0,x,n1,{T - 3600},{T - 1200},1\n", a=files)["findings"]
    assert "job 2 wrote 900 MB/s on work" in finding["evidence"]
    assert "was slow, but no waits were counted" in finding["evidence"]


def test_a_flood_from_no_known_node_names_none(diagnose):
    meaning, (own,) = counter("bytes_written", 5, units="MB", at={"filesystem": "work"})
    files = meaning, [own, lambda s: 900 * max(s, 0)]
    earlier = f"0,x,n1,{T - 3600},{T - 1200},1\n"
    (finding,) = diagnose(["n1"], earlier, other="", a=files)["findings"]
    assert "processes outside any job wrote 900 MB/s on work" in finding["evidence"]


def test_a_state_may_be_in_any_case(racklens, write_catalog):
    log = f"job,name,nodes,start,end,gib,state\n1,x,n1,{T},{T + 3600},1,out_of_memory\n"
    columns = {**JOB_COLUMNS, "state": {"value": "job_state"}}
    catalog = {"datasets": {"jobs": {"path": "jobs.csv", "columns": columns}}}
    path = write_catalog(catalog, {"jobs.csv": log})
    diagnosis = json.loads(racklens.ok("why", 1, "--catalog", path, "--format=json"))
    assert [finding["title"] for finding in diagnosis["findings"]] == ["Out of memory"]


def test_nodes_become_a_hostlist_that_names_just_them(diagnose):
    nodes = ("a", "c1-8", "c1-9", "c1-10", "c2-1", "g007", "g008", "g009", "g011", "z5")
    (finding,) = diagnose(nodes, a=gauge("inlet_temperature", *range(33, 43)))["findings"]
    assert finding["nodes"] == list(nodes)
    assert "node=a,c1-[8-9,10],c2-1,g[007-009,011],z5" in finding["question"]


def test_only_the_end_of_a_very_large_job_is_read(racklens, write_catalog):
    log = f"job,name,nodes,start,end,gib\n1,x,n[1-3000],{T},{T + 36000},1\n"
    catalog = {"datasets": {"jobs": {"path": "jobs.csv", "columns": JOB_COLUMNS}}}
    path = write_catalog(catalog, {"jobs.csv": log})
    diagnosis = json.loads(racklens.ok("why", 1, "--catalog", path, "--format=json"))
    assert diagnosis["summary"].endswith("Only its last 8 h are looked at.")
    assert causes(diagnosis, "clear") == ["neighbour"]
