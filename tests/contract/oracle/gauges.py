"""Sorting a measure's samples into answer rows."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from oracle.curves import collapse, number_at
from oracle.grouping import Group, Grouping
from oracle.measures import Operand, measure
from oracle.model import Keys, Sample

Rows = dict[Group, list[Sample]]


def selected(grouping: Grouping, name: str) -> Iterator[tuple[Keys, int | None, float]]:
    """The samples that are in range and pass the tests on measures."""
    centre, question = grouping.centre, grouping.question
    own = [test for test in question.measure_tests if test.name == name]
    joined = [
        (test, Operand(centre, question, test.name))
        for test in question.measure_tests
        if test not in own
    ]
    for series in measure(centre, question, name).series:
        for when, value in series.samples:
            if (
                (when is None or question.in_range(when))
                and all(question.passes(test, value) for test in own)
                and all(
                    any(question.passes(test, found) for _, found in other.at(series.keys, when))
                    for test, other in joined
                )
            ):
                yield series.keys, when, value


def whole_samples(grouping: Grouping, name: str) -> Rows:
    """Each sample once in each answer row that it reaches, whatever its share."""
    rows = defaultdict(list)
    for keys, when, value in selected(grouping, name):
        for group in grouping.shares(keys, when, grouping.stamp(when)):
            rows[group].append((when, value))
    return rows


def tick_totals(grouping: Grouping, name: str) -> Rows:
    """For sum(gauge): the total in each tick."""
    question = grouping.question
    interval = measure(grouping.centre, question, name).interval
    parts = defaultdict(list)
    for keys, when, value in selected(grouping, name):
        tick = (when + interval // 2) // interval * interval
        inside = min(max(tick, question.start), question.end - 1) if question.every else tick
        for group, share in grouping.shares(keys, when, grouping.stamp(inside)).items():
            parts[group, tick, frozenset(keys.items())].append(value * share)

    totals = defaultdict(lambda: defaultdict(float))
    for (group, tick, _), values in parts.items():
        totals[group][tick] += fmean(values)
    return {group: list(ticks.items()) for group, ticks in totals.items()}


def interpolated(grouping: Grouping, name: str, groups: set[Group]) -> Rows:
    """For time without --every: each series read at the times of another value's answer rows."""
    question = grouping.question
    found = measure(grouping.centre, question, name)
    times = {group[question.by.index("time")] for group in groups}
    rows = defaultdict(list)
    for series in found.series:
        curve = collapse(series.samples)
        for when in times:
            value = number_at(curve, when, question.window(found.interval))
            if value is not None:
                for group in groups.intersection(grouping.shares(series.keys, when, when)):
                    rows[group].append((when, value))
    return rows
