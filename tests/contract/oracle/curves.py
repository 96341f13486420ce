"""One series read as a curve: its value between samples, its steps and its increases."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean

from oracle.model import Sample


def collapse(samples: list[Sample], combine: Callable = fmean) -> list[Sample]:
    """Makes the rows at one time count as one."""
    groups = groupby(samples, key=itemgetter(0))
    return [(when, combine([value for _, value in rows])) for when, rows in groups]


def around(curve: list[Sample], when: float, window: float) -> list[Sample]:
    """The last sample at or before a time and the first at or after it, each if close enough."""
    before = [sample for sample in curve if when - window < sample[0] <= when]
    after = [sample for sample in curve if when <= sample[0] < when + window]
    return before[-1:] + after[:1]


def on_line(first: Sample, second: Sample, when: float) -> float:
    (t0, v0), (t1, v1) = first, second
    return v0 if t0 == t1 else v0 + (v1 - v0) * (when - t0) / (t1 - t0)


def number_at(curve: list[Sample], when: int, window: float) -> float | None:
    near = around(curve, when, window)
    return on_line(near[0], near[-1], when) if near else None


def label_at(curve: list[tuple[int, str]], when: float, window: float) -> str | None:
    near = around(curve, when, window)
    return min(near, key=lambda sample: abs(sample[0] - when))[1] if near else None


def neighbours(curve: list[Sample], window: float) -> Iterator[tuple[Sample, Sample]]:
    return ((a, b) for a, b in pairwise(curve) if b[0] - a[0] < window)


def increases(
    samples: list[tuple[int, int]], window: float, wraps_at: int | None
) -> Iterator[tuple[int, int, int]]:
    """The start, end and increase of each step of a counter that is neither a gap nor a reset."""
    for (t0, v0), (t1, v1) in neighbours(collapse(samples, max), window):
        if v1 >= v0:
            yield t0, t1, v1 - v0
        elif wraps_at and 2 * (v1 - v0 + wraps_at) < wraps_at:
            yield t0, t1, v1 - v0 + wraps_at
