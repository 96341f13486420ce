"""Each cause is found in the agent's tables, with the right figures, and its look-alike is not."""

import json

import pytest
from evidence import assert_reproduced, causes

ALL = ["throttling", "memory", "straggler", "neighbour", "filesystem", "faults"]


@pytest.mark.parametrize(
    ("job", "found", "phrases"),
    [
        (21, ["throttling"], ["hot2 ran at 2.10 GHz", "against 3 GHz", "rack r7 reached 38 degC"]),
        (22, ["throttling"], ["cap2 ran at 1.50 GHz", "power cap"]),
        (24, ["memory", "straggler"], ["mem3 was down to 0.50 GiB available of its 64 GiB"]),
        (26, ["straggler"], ["lag2 kept 7.50 CPUs busy, against a median of 5 "]),
        (28, ["filesystem"], ["job 7778 (bob) read 5000 MB/s on scratch", "come to 780"]),
        (29, ["faults"], ["bad2 had 7 fault events"]),
        (31, ["straggler"], ["run2 kept 7.50 CPUs busy"]),
        (32, ["memory"], ["killed for want of memory"]),
        (33, ["filesystem"], ["outside any job, above all on login1, read 900 MB/s on home"]),
        (40, ["neighbour"], ["share1 with job 7777 (bob)", "8 CPUs", "used 6 core hours", "for 4"]),
    ],
)
def test_finds_the_cause(site, why, job, found, phrases):
    diagnosis = why(job)
    assert causes(diagnosis) == found
    for phrase in phrases:
        assert phrase in diagnosis["findings"][0]["evidence"]
    for finding in diagnosis["findings"]:
        assert_reproduced(finding, lambda words: site.rows(*words))


@pytest.mark.parametrize(
    ("job", "cause", "note"),
    [
        (20, "faults", None),  # one came just before it, and the flood did it no harm
        (23, "throttling", None),  # an idle node's clock is low
        (25, "memory", "it nearly filled full[1-3], with no sign of harm"),
        (27, "straggler", "head1 was the busiest, by as much as in earlier runs"),
        (30, "faults", "once1 had a fault, but the job was not slow"),
        (41, "neighbour", "it shared, but no neighbour took its CPUs"),
        (7777, "neighbour", "it shared, but no neighbour took its CPUs"),  # the culprit
    ],
)
def test_clears_a_healthy_job(why, job, cause, note):
    diagnosis = why(job)
    assert causes(diagnosis, "clear") == ALL
    assert diagnosis["clear"][ALL.index(cause)].get("note") == note


def test_earlier_runs_have_the_same_user_name_and_size_and_completed(why):
    assert why(21)["earlier_runs"] == ["3", "2", "1"]
    assert why(21)["summary"] == (
        "Job 21 (solver) ran for 1 h on 3 nodes, 33% longer than the median of 45 min over its "
        "last 3 runs (40 min to 50 min)."
    )
    assert ", about as long as the median" in why(20)["summary"]


def test_a_generic_name_makes_no_earlier_run(why):
    assert why(11)["earlier_runs"] == []
    assert "the name 'bash' does not say what ran" in why(11)["summary"]


def test_an_odd_name_matches_only_itself(why):
    assert why(13)["earlier_runs"] == ["12"]


def test_a_running_job(why):
    assert "has run for" in why(31)["summary"]
    assert ", already " in why(31)["summary"]


def test_tells_missing_samples_from_missing_meanings(racklens, site_catalog, why):
    unwatched = {each["cause"]: each["reason"] for each in why(32)["skipped"]}
    assert list(unwatched) == ["throttling", "filesystem"]
    assert all("no such samples" in reason for reason in unwatched.values())

    bare = json.loads(racklens.ok("why", 40, "--catalog", site_catalog, "--format=json"))
    assert causes(bare, "skipped") == ["throttling", "memory", "neighbour", "filesystem"]
    assert all("which the catalog lacks" in each["reason"] for each in bare["skipped"])


SHARED = """
datasets:
  jobs:
    path: jobs.csv
    columns:
      job: {domain: job}
      node: {domain: node}
      start: {domain: time, as: start}
      end: {domain: time, as: end}
      cores: {value: cores}
  load:
    path: load.csv
    columns: {t: {domain: time}, node: {domain: node}, load: {value: load_average}}
"""


def test_without_cpu_times_it_blames_only_whom_the_load_came_and_went_with(racklens, write_catalog):
    """As on a real cluster: job 2 is the hog, 3 passes through meanwhile, and 4 stays on."""
    base = 1700002800
    spans = {1: (0, 600), 2: (100, 300), 3: (150, 200), 4: (20, 560)}
    jobs = "".join(f"{j},n1,{base + 60 * a},{base + 60 * b},2\n" for j, (a, b) in spans.items())
    loads = [26 if 150 <= t < 200 else 24 if 100 <= t < 300 else 4 for t in range(600)]
    files = {
        "jobs.csv": f"job,node,start,end,cores\n{jobs}9,n2,{base},{base + 36000},8\n",
        "load.csv": "t,node,load\n"
        + "".join(f"{base + 60 * t},n1,{load}\n" for t, load in enumerate(loads)),
    }
    catalog = write_catalog(SHARED, files)
    victim, hog = (
        json.loads(racklens.ok("why", job, "--catalog", catalog, "--format=json")) for job in (1, 2)
    )
    (finding,) = victim["findings"]
    assert "For 200 min it shared n1 with job 2, and the load was then 24.5" in finding["evidence"]
    assert_reproduced(finding, lambda words: racklens.query(catalog, *words))
    assert not hog["findings"]
    assert "n1 was overloaded, but it needs cpu_time to tell by whom" in str(hog["skipped"])
