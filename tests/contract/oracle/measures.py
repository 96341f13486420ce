"""The rows of a gauge, whether it is stored, a rate or a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from oracle.curves import collapse, increases, number_at
from oracle.model import SECOND, Centre, Keys, Measure, Rule, Series
from oracle.question import Question
from oracle.units import SCALES, from_units

BUILT_IN_RATES = {"power": "energy", "cpu_power": "cpu_energy"}
BUILT_IN_RULES = {
    "heat": Rule(("temperature[aisle=hot]", "temperature[aisle=cold]"), lambda h, c: h - c),
    "active_frequency": Rule(
        ("base_frequency", "rate(aperf)", "rate(mperf)"), lambda base, a, m: base * a / m
    ),
}


def rates(centre: Centre) -> dict[str, str]:
    return BUILT_IN_RATES | centre.rate_of


def measure(centre: Centre, question: Question, name: str) -> Measure:
    """In the dimension's own units."""
    if match := re.fullmatch(r"rate\((\w+)\)", name):
        return _rate(centre, question, match[1])
    if match := re.fullmatch(r"(\w+)\[(\w+)=(\w+)\]", name):
        return _selection(measure(centre, question, match[1]), match[2], match[3])
    if column := centre.column(name):
        stored = centre.stored(name)
        series = [
            Series(each.keys, [(t, from_units(v, name, column.units)) for t, v in each.samples])
            for each in stored.series
        ]
        return Measure(series, stored.interval)
    if name in rates(centre):
        return _rate(centre, question, rates(centre)[name])
    return _evaluate(centre, question, (BUILT_IN_RULES | centre.rules)[name])


def _rate(centre: Centre, question: Question, name: str) -> Measure:
    column, counter = centre.column(name), centre.stored(name)
    series = []
    for each in counter.series:
        steps = increases(each.samples, question.window(counter.interval), column.wraps_at)
        scale = SCALES[column.units] * SECOND
        series.append(Series(each.keys, [(t1, scale * rise / (t1 - t0)) for t0, t1, rise in steps]))
    return Measure(series, counter.interval)


def _selection(whole: Measure, domain: str, member: str) -> Measure:
    series = [
        Series({k: v for k, v in each.keys.items() if k != domain}, each.samples)
        for each in whole.series
        if each.keys[domain] == member
    ]
    return Measure(series, whole.interval)


@dataclass
class Operand:
    """A measure that can be looked up at another's rows, or the allocation `cores`."""

    centre: Centre
    question: Question
    name: str

    def __post_init__(self):
        self.adds_up = self.name == "cores" or self.name.startswith("rate(")
        self.interval, self.curves, self.domains = None, [], {"node", "job"}
        if self.name != "cores":
            found = measure(self.centre, self.question, self.name)
            self.interval = found.interval
            self.curves = [Series(each.keys, collapse(each.samples)) for each in found.series]
            self.domains = set(found.series[0].keys)

    def at(self, keys: Keys, when: int) -> Iterator[tuple[Keys, float]]:
        """The value of each series that is about the same things as `keys`, if it has one."""
        if self.name == "cores":
            for job in self.centre.jobs:
                if job.cores is not None and keys["node"] in job.nodes and job.runs_at(when):
                    yield {"node": keys["node"], "job": job.labels["job"]}, job.cores_per_node
        for curve in self.curves:
            if self._related(keys, curve.keys) and (value := self._read(curve, when)) is not None:
                yield curve.keys, value

    def _read(self, curve: Series, when: int) -> float | None:
        if self.interval is None:
            return curve.samples[0][1]
        return number_at(curve.samples, when, self.question.window(self.interval))

    def _related(self, *sides: Keys) -> bool:
        a, b = (
            {"rack": self.centre.rack_of.get(keys["node"])} | keys if "node" in keys else keys
            for keys in sides
        )
        return all(a[domain] == b[domain] for domain in a.keys() & b.keys())


def _summed_over(operand: Operand, sampled: list[Operand]) -> set[str]:
    if not operand.adds_up:
        return set()
    others = [other for other in sampled if other is not operand and other.domains]
    return {domain for other in others for domain in operand.domains - other.domains}


def _join(operand: Operand, dropped: set[str], keys: Keys, when: int) -> list[tuple[Keys, float]]:
    totals = defaultdict(float)
    for found, value in operand.at(keys, when):
        totals[frozenset(item for item in found.items() if item[0] not in dropped)] += value
    return [(keys | dict(found), total) for found, total in totals.items()]


def _evaluate(centre: Centre, question: Question, rule: Rule) -> Measure:
    operands = [Operand(centre, question, name) for name in rule.operands]
    sampled = [operand for operand in operands if operand.interval]
    anchor = next((each for each in sampled if not _summed_over(each, sampled)), sampled[0])
    dropped = _summed_over(anchor, sampled)
    instants = {
        (frozenset(item for item in curve.keys.items() if item[0] not in dropped), when)
        for curve in anchor.curves
        for when, _ in curve.samples
    }

    results = defaultdict(list)
    for anchor_keys, when in instants:
        rows = [(dict(anchor_keys), [])]
        for operand in operands:
            rows = [
                (joined, [*values, value])
                for keys, values in rows
                for joined, value in _join(operand, _summed_over(operand, sampled), keys, when)
            ]
        for keys, values in rows:
            with suppress(ZeroDivisionError):
                results[frozenset(keys.items())].append((when, rule.formula(*values)))
    series = [Series(dict(keys), sorted(samples)) for keys, samples in results.items()]
    return Measure(series, anchor.interval)
