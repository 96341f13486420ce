"""Amounts that sampled series measure, and how much of the time they cover."""

import math
from collections import defaultdict
from collections.abc import Iterator

from oracle.curves import collapse, increases, neighbours, on_line
from oracle.gauges import Rows, selected
from oracle.grouping import Group, Grouping
from oracle.measures import measure, rates
from oracle.model import SECOND, Keys, Sample
from oracle.units import SCALES

Step = tuple[Sample, Sample]  # between its ends, the amount per second follows a straight line


def flows(grouping: Grouping, name: str) -> Iterator[tuple[Keys, list[Step]]]:
    """Each series of a counter, of a gauge or of a gauge's integral, with its steps."""
    centre, question = grouping.centre, grouping.question
    column = centre.column(name)
    if column and column.kind == "counter":
        counter = centre.stored(name)
        for series in counter.series:
            steps = []
            window = question.window(counter.interval)
            for start, end, rise in increases(series.samples, window, column.wraps_at):
                per_second = rise * SCALES[column.units] * SECOND / (end - start)
                steps.append(((start, per_second), (end, per_second)))
            yield series.keys, steps
    else:
        gauge = measure(centre, question, _source(grouping, name))
        window = question.window(gauge.interval)
        for series in gauge.series:
            yield series.keys, list(neighbours(collapse(series.samples), window))


def _source(grouping: Grouping, name: str) -> str:
    """The stored value behind a name: itself, or the gauge whose integral it is."""
    if grouping.centre.column(name):
        return name
    return next(gauge for gauge, amount in rates(grouping.centre).items() if amount == name)


def over_time(grouping: Grouping, name: str) -> Rows:
    rows = defaultdict(list)
    for keys, steps in flows(grouping, name):
        for first, second in steps:
            for start, end in grouping.pieces(first[0], second[0]):
                height = (on_line(first, second, start) + on_line(first, second, end)) / 2
                amount = height * (end - start) / SECOND
                stamp = grouping.stamp(start) if grouping.question.every else second[0]
                for group, share in grouping.shares(keys, (start + end) / 2, stamp).items():
                    rows[group].append((stamp, amount * share))
    return rows


def at_instants(grouping: Grouping, name: str) -> Rows:
    rows = defaultdict(list)
    for keys, when, amount in selected(grouping, name):
        for group, share in grouping.shares(keys, when, grouping.stamp(when)).items():
            rows[group].append((when, amount * share))
    return rows


def _expected_span(grouping: Grouping, name: str) -> tuple[int, int]:
    """When there should have been samples. A job's span bounds that by itself."""
    centre, question = grouping.centre, grouping.question
    if grouping.needs_jobs:
        times = [edge for job in centre.jobs for edge in job.span or ()]
    else:
        source = centre.column(_source(grouping, name))
        (dataset,) = (each for each in centre.datasets if source in each.columns)
        times = [row["time"] for row in dataset.rows]
    return (
        question.start if math.isfinite(question.start) else min(times),
        question.end if math.isfinite(question.end) else max(times),
    )


def coverage(grouping: Grouping, name: str) -> dict[Group, float]:
    def time_in_groups(keys: Keys, spans: list[tuple[int, int]], totals: dict) -> None:
        for start, end in (piece for span in spans for piece in grouping.pieces(*span)):
            for group in grouping.shares(keys, (start + end) / 2, grouping.stamp(start)):
                totals[group] += end - start

    expected, covered = defaultdict(int), defaultdict(int)
    for keys, steps in flows(grouping, name):
        time_in_groups(keys, [_expected_span(grouping, name)], expected)
        time_in_groups(keys, [(first[0], second[0]) for first, second in steps], covered)
    return {group: covered[group] / length for group, length in expected.items()}
