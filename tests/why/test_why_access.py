"""The command and the route: what they print, what they refuse, and what a token may learn."""

import json
import shlex

import pytest
from evidence import assert_reproduced, causes


@pytest.fixture(scope="module")
def ann(site):
    return site.add_token("ann", "read:user=ann")


@pytest.fixture
def here(site, site_catalog):
    return ["--catalog", site_catalog, "--store", site.store]


@pytest.mark.parametrize("job", [28, 40])
def test_a_user_learns_nothing_of_other_jobs(why, ann, job):
    assert "bob" in json.dumps(why(job))
    diagnosis = why(job, ann)
    assert "bob" not in json.dumps(diagnosis)
    assert "777" not in json.dumps(diagnosis)
    assert not diagnosis["findings"]
    assert causes(diagnosis, "skipped") == ["neighbour", "filesystem"]
    assert all("right to read every job" in each["reason"] for each in diagnosis["skipped"])


def test_a_user_can_rerun_their_own_findings(site, why, ann):
    diagnosis = why(24, ann)
    assert causes(diagnosis) == ["memory", "straggler"]
    assert diagnosis["summary"] == why(24)["summary"]
    for finding in diagnosis["findings"]:
        assert_reproduced(finding, lambda words: site.rows(*words, token=ann))


def test_anothers_job_is_as_one_that_never_ran(site, ann):
    hidden, absent = (site.get(f"/api/v1/why?job={job}", token=ann) for job in (7777, 9999))
    assert hidden.status == absent.status == 422
    assert hidden.text.replace("7777", "9999") == absent.text


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ("", 400, "needs the parameter 'job'"),
        ("job=", 400, "does not name one job"),
        ("job=1,2", 400, "does not name one job"),
        ("job=1&job=2", 400, "given twice"),
        ("job=1&sql=x", 400, "no parameter 'sql'"),
        ("job=%ff", 400, "UTF-8"),
        ("job=--sql", 422, "no job '--sql' has run"),
        ("job=%3D1", 422, "no job '=1' has run"),
        ("job=*", 422, "no job '*' has run"),
    ],
)
def test_refuses(site, query, status, message):
    reply = site.get(f"/api/v1/why?{query}")
    assert (reply.status, message in reply.json["message"]) == (status, True), reply.text


def test_the_command_gives_what_the_server_does(racklens, site, here, why):
    there = {"env": {"RACKLENS_TOKEN": site.token}}
    assert json.loads(racklens.ok("why", 29, *here, "--format=json")) == why(29)
    text = racklens.ok("why", 20, *here)
    assert "\nNothing stands out.\n" in text
    assert racklens.ok("why", 20, "--server", site.url, **there) == text


def test_the_printed_commands_run_as_they_are(racklens, here):
    text = racklens.ok("why", 21, *here)
    assert "\n1. Throttling in a hot rack\n" in text
    clock, air = (line for line in text.splitlines() if line.startswith("   $ racklens "))
    assert ["hot2", "2.1"] in map(str.split, racklens.ok(*shlex.split(clock)[2:]).splitlines())
    assert ["r7", "38"] in map(str.split, racklens.ok(*shlex.split(air)[2:]).splitlines())


def test_a_name_cannot_steer_the_terminal(racklens, site_catalog):
    text = racklens.ok("why", 13, "--catalog", site_catalog)
    assert "\x1b" not in text
    assert r"\x1b[31m" in text


def test_a_job_on_two_clusters_needs_its_cluster(racklens, write_catalog):
    log = (
        "JobID|Cluster|JobName|Start|End|NodeList\n"
        "1|north|a|2024-03-01T00:00:00|2024-03-01T01:00:00|n[1-2]\n"
        "1|south|b|2024-03-01T00:00:00|2024-03-01T02:00:00|n1\n"
    )
    catalog = write_catalog("datasets: {jobs: {path: log, format: sacct}}", {"log": log})
    assert "north or south" in racklens.refused("why", 1, "--catalog", catalog, status=2)
    text = racklens.ok("why", 1, "--catalog", catalog, "--cluster", "south")
    assert text.startswith("Job 1 (b) ran for 2 h on 1 node;")


def test_refuses_what_it_cannot_look_into(racklens, write_catalog):
    assert "name a job" in racklens.refused("why", status=2)
    power = "datasets: {p: {path: p.csv, columns: {n: {domain: node}, w: {value: power}}}}"
    catalog = write_catalog(power, {"p.csv": "n,w\nn1,5\n"})
    assert "error: " in racklens.refused("why", 1, "--catalog", catalog)


def test_a_broken_file_is_an_error_and_not_a_clear_check(racklens, site_catalog, write_catalog):
    files = {path.name: path.read_text() for path in site_catalog.parent.glob("*.*")}
    files["faults.csv"] += "yesterday,bad2,1\n"
    catalog = write_catalog(files.pop("racklens.yaml"), files)
    assert "yesterday" in racklens.refused("why", 29, "--catalog", catalog)
