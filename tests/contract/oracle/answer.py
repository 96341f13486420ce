"""Summarising each value, lining the results up, and putting the rows in order."""

import math
import re
from statistics import fmean

from oracle import amounts, gauges, jobs
from oracle.grouping import Group, Grouping
from oracle.measures import rates
from oracle.members import members
from oracle.model import Centre, Sample
from oracle.question import LABELS, Question, Value
from oracle.units import to_units

Results = dict[Group, float]


def summarise(summary: str, samples: list[Sample]) -> float:
    numbers = sorted(number for _, number in samples)
    if summary == "last":
        latest = max(when for when, _ in samples)
        return fmean(number for when, number in samples if when == latest)
    if match := re.fullmatch(r"p(\d+)", summary):
        rank = int(match[1]) / 100 * (len(numbers) - 1)
        below, above = numbers[math.floor(rank)], numbers[math.ceil(rank)]
        return below + (above - below) * (rank % 1)
    return {"mean": fmean, "min": min, "max": max, "sum": math.fsum, "count": len}[summary](numbers)


def _amount_rows(grouping: Grouping, name: str) -> gauges.Rows | None:
    """None if `name` is a gauge."""
    centre = grouping.centre
    column = centre.column(name)
    if name in centre.multiples:
        amount, factor = centre.multiples[name]
        rows = _amount_rows(grouping, amount)
        return {group: [(t, factor * v) for t, v in samples] for group, samples in rows.items()}
    if jobs.is_job_value(centre.jobs, name):
        return jobs.job_rows(grouping, name)
    if column and column.kind == "amount":
        return amounts.at_instants(grouping, name)
    if (column and column.kind == "counter") or name in rates(centre).values():
        return amounts.over_time(grouping, name)
    return None


def _results(grouping: Grouping, value: Value, instants: set[Group] | None) -> Results:
    """`instants` are the first value's answer rows, when they set the times for the others."""
    name, summary = value.name, value.summary
    if summary == "coverage":
        return amounts.coverage(grouping, name)
    if name in LABELS or name == "time":
        combine = {"count": len, "min": min, "max": max}[summary]
        return {group: combine(found) for group, found in members(grouping, name).items()}

    if (rows := _amount_rows(grouping, name)) is not None:
        summary = summary or ("mean" if name == "queue_wait" else "sum")
    elif summary == "sum" or value.of_ticks:
        rows, summary = gauges.tick_totals(grouping, name), summary if value.of_ticks else "mean"
    elif instants is not None:
        rows = gauges.interpolated(grouping, name, instants)
    else:
        rows = gauges.whole_samples(grouping, name)
    return {group: summarise(summary or "mean", samples) for group, samples in rows.items()}


def _natural(key: str | int | None) -> tuple:
    if not isinstance(key, str):
        return key is None, key or 0
    return False, [int(run) if i % 2 else run for i, run in enumerate(re.split(r"(\d+)", key))]


def _line_up(grouping: Grouping) -> dict[Group, list]:
    question = grouping.question
    at_sample_times = "time" in question.by and not question.every
    columns = []
    for value in question.values:
        instants = set(columns[0]) if at_sample_times and columns else None
        columns.append(_results(grouping, value, instants))

    groups = set().union(*columns) if columns else set(members(grouping, None))
    defaults = [0 if value.summary == "count" else None for value in question.values]
    return {
        group: [column.get(group, other) for column, other in zip(columns, defaults, strict=True)]
        for group in sorted(groups if question.by else [()], key=lambda g: [*map(_natural, g)])
    }


def answer(centre: Centre, question: Question) -> list[list]:
    """Rows of text for labels, microseconds for times, and numbers."""
    rows = list(_line_up(Grouping(centre, question)).items())
    for test in question.having:
        at = question.position_of(test.name)
        value = question.values[at]
        rows = [row for row in rows if test.accepts_number(row[1][at], value.name, value.units)]
    if question.sort:
        at = question.position_of(question.sort.removeprefix("-"))
        sign = -1 if question.sort.startswith("-") else 1
        rows.sort(key=lambda row: math.inf if row[1][at] is None else sign * row[1][at])

    def shown(number: float | None, value: Value) -> float | None:
        return (
            number if None in (number, value.units) else to_units(number, value.name, value.units)
        )

    return [
        [*group, *map(shown, numbers, question.values)] for group, numbers in rows[: question.limit]
    ]
