"""The words of a well-formed question, parsed."""

import fnmatch
import math
import operator
import re
from collections import defaultdict
from dataclasses import dataclass

from oracle.clock import parse_duration, parse_time
from oracle.units import from_units

JOB_LABELS = {"job", "application", "user", "account"}
LABELS = JOB_LABELS | {"cpu", "socket", "node", "rack", "aisle", "height", "node_state"}
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Value:
    text: str
    alias: str | None
    summary: str | None
    of_ticks: bool  # SUMMARY(sum(X))
    name: str  # X or rate(X)
    units: str | None

    @classmethod
    def parse(cls, text: str) -> "Value":
        alias, body, units = re.fullmatch(r"(?:(\w+)=)?([^:]+)(?::(.+))?", text).groups()
        summaries = []
        while match := re.fullmatch(r"(?!rate\()(\w+)\((.+)\)", body):
            summary, body = match.groups()
            summaries.append(summary)
        return cls(text, alias, next(iter(summaries), None), len(summaries) == 2, body, units)


def expand_list(text: str) -> list[str]:
    """A comma list whose items may hold one bracket group, as in n[01-03,7],gpu1."""
    names = []
    for prefix, group in re.findall(r"([^,\[]+)(?:\[(.*?)\])?", text):
        if not group:
            names.append(prefix)
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", group):
            numbers = range(int(first), int(last or first) + 1)
            names += [f"{prefix}{number:0{len(first)}}" for number in numbers]
    return names


@dataclass(frozen=True)
class Condition:
    name: str
    comparison: str
    operand: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        return cls(*re.fullmatch(r"(.+?)(!=|<=|>=|[=<>~])(.+)", text).groups())

    def accepts_label(self, label: str | None) -> bool:
        if label is None:
            return False
        if self.comparison == "~":
            return fnmatch.fnmatchcase(label, self.operand)
        return (label in expand_list(self.operand)) == {"=": True, "!=": False}[self.comparison]

    def accepts_number(self, number: float | None, name: str, shown_units: str | None) -> bool:
        """`number` is in the units of the dimension `name`."""
        digits, units = re.fullmatch(r"([-\d.]+)(.*)", self.operand).groups()
        limit = from_units(float(digits), name, units or shown_units)
        return number is not None and COMPARISONS[self.comparison](number, limit)


class Question:
    def __init__(self, words: list[str]):
        values, options = [], defaultdict(list)
        remaining = iter(words)
        for word in remaining:
            if word.startswith("--"):
                options[word].append(word == "--unmatched" or next(remaining))
            else:
                values.append(Value.parse(word))

        def option(name, parse=str, default=None):
            return parse(options[name][0]) if options[name] else default

        # Bare labels group. The tests write them first, which keeps the columns in order.
        bare = [value for value in values if value.name in LABELS and not value.summary]
        self.values = [value for value in values if value not in bare]
        self.by = option("--by", expand_list, []) + [value.name for value in bare]
        where = [Condition.parse(text) for text in options["--where"]]
        self.label_tests = [test for test in where if test.name in LABELS]
        self.measure_tests = [test for test in where if test.name not in LABELS]
        self.having = [Condition.parse(text) for text in options["--having"]]
        self.zone = option("--timezone", default="UTC")
        self.start = option("--from", lambda text: parse_time(text, self.zone), -math.inf)
        self.end = option("--to", lambda text: parse_time(text, self.zone), math.inf)
        self.every = option("--every")
        self.max_gap = option("--max-gap", parse_duration)
        self.using = option("--using", expand_list)
        self.unmatched = option("--unmatched", bool, False)
        self.sort = option("--sort")
        self.limit = option("--limit", int)
        self.labels = set(self.by) - {"time"} | {test.name for test in self.label_tests}

    def window(self, interval: int) -> float:
        return self.max_gap or 2.5 * interval

    def in_range(self, when: int | None) -> bool:
        """What has no time is in no range."""
        if when is None:
            return (self.start, self.end) == (-math.inf, math.inf)
        return self.start <= when < self.end

    def passes(self, test: Condition, number: float | None) -> bool:
        shown = next((value.units for value in self.values if value.name == test.name), None)
        return test.accepts_number(number, test.name, shown)

    def position_of(self, name: str) -> int:
        """Among the values, of the one that --having or --sort names."""
        exact = [i for i, value in enumerate(self.values) if name in (value.alias, value.text)]
        (position,) = exact or [i for i, value in enumerate(self.values) if value.name == name]
        return position
