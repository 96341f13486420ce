"""A centre as the oracle sees it. Times are whole microseconds since 1970; None is missing."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

SECOND = 1_000_000
NOW = time.time_ns() // 1000

Keys = dict[str, str | None]
Sample = tuple[int, float]


@dataclass(frozen=True)
class Job:
    labels: Keys  # job, application, user and perhaps account
    nodes: tuple[str, ...]
    start: int | None
    end: int | None
    submit: int | None = None
    cores: int | None = None
    amounts: dict[str, float | None] = field(default_factory=dict)

    @property
    def span(self) -> tuple[int, int] | None:
        end = NOW if self.end is None else self.end
        return None if self.start is None or end < self.start else (self.start, end)

    def runs_at(self, when: float) -> bool:
        return self.span is not None and self.span[0] <= when < self.span[1]

    @property
    def cores_per_node(self) -> float | None:
        return None if self.cores is None else self.cores / len(self.nodes)


@dataclass(frozen=True)
class Column:
    header: str
    value: str
    kind: str = "gauge"  # or counter, amount (stored on a sample) or label
    units: str | None = None
    at: Keys = field(default_factory=dict)
    wraps_at: int | None = None


@dataclass(frozen=True)
class Dataset:
    """Each row maps the domains and the columns' headers to cells."""

    name: str
    domains: tuple[str, ...]
    columns: tuple[Column, ...]
    rows: list[dict]
    declared_interval: int | None = None

    def keys(self, row: dict) -> Keys:
        return {domain: row[domain] for domain in self.domains if domain != "time"}

    @property
    def interval(self) -> int | None:
        if self.declared_interval or "time" not in self.domains:
            return self.declared_interval
        times = defaultdict(set)
        for row in self.rows:
            times[frozenset(self.keys(row).items())].add(row["time"])
        steps = [b - a for each in times.values() for a, b in pairwise(sorted(each))]
        return statistics.median_low(steps)


@dataclass(frozen=True)
class Series:
    keys: Keys
    samples: list[Sample]  # none is missing; without a time domain, one, whose time is None


@dataclass(frozen=True)
class Measure:
    series: list[Series]
    interval: int | None  # None if it does not vary with time


@dataclass(frozen=True)
class Rule:
    """`formula` takes the operands' values, in order."""

    operands: tuple[str, ...]
    formula: Callable[..., float]


@dataclass(frozen=True)
class Centre:
    datasets: list[Dataset] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    rack_of: dict[str, str] = field(default_factory=dict)
    accounts_of: dict[str, list[str]] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)
    rate_of: dict[str, str] = field(default_factory=dict)  # gauge -> amount
    multiples: dict[str, tuple[str, float]] = field(default_factory=dict)  # amount * constant

    def column(self, value: str) -> Column | None:
        return next((c for each in self.datasets for c in each.columns if c.value == value), None)

    def stored(self, value: str) -> Measure:
        """A value's cells as written, by series."""
        (dataset,) = [each for each in self.datasets if value in (c.value for c in each.columns)]
        found = defaultdict(list)
        for column in dataset.columns:
            for row in dataset.rows:
                if column.value == value and row[column.header] is not None:
                    keys = frozenset((dataset.keys(row) | column.at).items())
                    found[keys].append((row.get("time"), row[column.header]))
        series = [Series(dict(keys), sorted(samples)) for keys, samples in found.items()]
        return Measure(series, dataset.interval)
