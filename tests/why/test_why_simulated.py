"""A small draw from a simulated day that no threshold was set on. `./run bench why` has more."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from evidence import assert_reproduced, causes

from bench.why import AFFLICTED_FROM, HEALTHY_BELOW, losses

SEED, EACH_CAUSE, HEALTHY = 2001, 2, 8


@pytest.fixture(scope="module")
def day(racklens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("day")
    racklens.ok("demo", folder, "--seed", SEED)
    return folder


@pytest.fixture(scope="module")
def drawn(racklens, day):
    """The diagnoses of some jobs by their chief cause, which is None for the healthy."""
    truth = list(losses(day).items())
    random.Random(SEED).shuffle(truth)
    jobs = {}
    for job, (lost, cause) in truth:
        if lost < HEALTHY_BELOW or lost >= AFFLICTED_FROM:
            jobs.setdefault(cause if lost >= AFFLICTED_FROM else None, []).append(job)

    def diagnose(job):
        return json.loads(racklens.ok("why", job, "--format=json", "--threads=1", cwd=day))

    with ThreadPoolExecutor(2) as pool:
        return {
            cause: list(pool.map(diagnose, all_jobs[: EACH_CAUSE if cause else HEALTHY]))
            for cause, all_jobs in jobs.items()
        }


def test_the_first_finding_is_the_planted_cause(drawn):
    right = [causes(each)[:1] == [cause] for cause in drawn if cause for each in drawn[cause]]
    assert len(drawn) == 7
    assert sum(right) >= 0.9 * len(right)


def test_healthy_jobs_get_no_finding_and_every_check(drawn):
    assert [len(each["clear"]) for each in drawn[None]] == [6] * HEALTHY


def test_each_finding_is_reproduced(racklens, day, drawn):
    findings = [finding for each, *_ in drawn.values() for finding in each["findings"]]
    assert len(findings) >= 5
    for finding in findings:
        assert_reproduced(finding, lambda words: racklens.query(day / "racklens.yaml", *words))


def test_the_manuals_example(racklens, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "why.md").read_text()
    command, shown = page.split("```console\n")[1].split("```")[0].split("\n", 1)
    racklens.ok("demo", tmp_path)
    assert racklens.ok(*command.split()[2:], cwd=tmp_path) == shown
