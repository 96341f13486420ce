"""Values that belong to jobs. Each job is one source row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from oracle.gauges import Rows
from oracle.grouping import Group, Grouping
from oracle.model import SECOND, Job

SUPPLIED = {"elapsed", "node_time", "core_time", "cores", "queue_wait"}


@dataclass(frozen=True)
class Part:
    """A piece of a job's span."""

    middle: float | None
    stamp: int | None
    length: int
    fraction: float


def is_job_value(jobs: list[Job], name: str) -> bool:
    return name in SUPPLIED or any(name in job.amounts for job in jobs)


def whole_value(job: Job, name: str) -> float | None:
    if name == "cores":
        return job.cores
    if name == "queue_wait":
        return None if None in (job.start, job.submit) else (job.start - job.submit) / SECOND
    if name in job.amounts:
        return job.amounts[name]
    factor = {"elapsed": 1, "node_time": len(job.nodes), "core_time": job.cores}[name]
    return None if None in (job.span, factor) else factor * (job.span[1] - job.span[0]) / SECOND


def parts(grouping: Grouping, job: Job) -> Iterator[Part]:
    """None if the job is out of range or fails a test on one of its values."""
    question = grouping.question
    tests = question.measure_tests
    if not all(question.passes(test, whole_value(job, test.name)) for test in tests):
        return
    first, last = job.span or (None, None)
    if first == last:
        if question.in_range(first):
            yield Part(first, grouping.stamp(first), 0, 1)
        return
    for start, end in grouping.pieces(first, last):
        length = end - start
        yield Part((start + end) / 2, grouping.stamp(start), length, length / (last - first))


def _whole_on_each_node(grouping: Grouping, job: Job, part: Part) -> dict[Group, float]:
    accounts = defaultdict(set)
    for known, _ in grouping.paths(job.labels, part.middle, job):
        if (group := grouping.group(known, part.stamp)) is not None:
            accounts[group].add(known.get("account"))
    count = len(grouping.centre.accounts_of.get(job.labels.get("user"), [None]))
    return {group: len(reached) / count for group, reached in accounts.items()}


def _fraction_of_bucket(grouping: Grouping, part: Part) -> float:
    if part.stamp is None:
        return 1
    start, end = grouping.bucket(part.stamp)
    return part.length / (min(end, grouping.question.end) - max(start, grouping.question.start))


def _weights(grouping: Grouping, job: Job, name: str) -> dict[Group, float]:
    """How much of the job's value each answer row gets."""
    weights = defaultdict(float)
    for part in parts(grouping, job):
        if name == "elapsed":
            shares = _whole_on_each_node(grouping, job, part)
        else:
            shares = grouping.shares(job.labels, part.middle, part.stamp, job)
        for group, share in shares.items():
            if name == "queue_wait":
                weights[group] = 1
            elif name != "cores":
                weights[group] += share * part.fraction
            elif grouping.question.every:
                weights[group] += share * _fraction_of_bucket(grouping, part)
            else:
                weights[group] = share
    return weights


def job_rows(grouping: Grouping, name: str) -> Rows:
    rows = defaultdict(list)
    for job in grouping.centre.jobs:
        if (value := whole_value(job, name)) is not None:
            for group, weight in _weights(grouping, job, name).items():
                rows[group].append((job.start, value * weight))
    return rows
