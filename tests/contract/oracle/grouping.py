"""Which answer rows a source row reaches at one instant, and with what share."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from oracle.clock import bucket
from oracle.curves import label_at
from oracle.model import Centre, Job, Keys
from oracle.question import JOB_LABELS, Question

Group = tuple  # an answer row's keys, in the order of --by
Paths = list[tuple[Keys, float]]


def equally(name: str, members: list[str] | tuple[str, ...]) -> Paths:
    return [({name: member}, 1 / len(members)) for member in members]


class Grouping:
    def __init__(self, centre: Centre, question: Question):
        self.centre = centre
        self.question = question
        self.needs_jobs = bool(question.labels & JOB_LABELS)
        self.states = {}
        self.edges = {edge for job in centre.jobs for edge in job.span or ()}
        if "node_state" in question.labels:
            self._read_states()

    def _read_states(self) -> None:
        measure = self.centre.stored("node_state")
        self.state_window = self.question.window(measure.interval)
        for series in measure.series:
            self.states[series.keys["node"]] = series.samples
            times = [when for when, _ in series.samples]
            self.edges |= {(a + b) // 2 for a, b in pairwise(times)}
            self.edges |= {t + side * int(self.state_window) for t in times for side in (-1, 1)}

    def bucket(self, when: int) -> tuple[int, int]:
        return bucket(when, self.question.every, self.question.zone)

    def stamp(self, when: int | None) -> int | None:
        """The time key of an instant."""
        return self.bucket(when)[0] if self.question.every and when is not None else when

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The part of a span that is in range, cut so that nothing changes within a piece."""
        start, end = max(start, self.question.start), min(end, self.question.end)
        while start < end:
            cuts = [end, *(edge for edge in self.edges if start < edge < end)]
            if self.question.every:
                cuts.append(self.bucket(start)[1])
            yield start, min(cuts)
            start = min(cuts)

    def paths(self, keys: Keys, when: float | None, job: Job | None = None) -> Paths:
        """Every way from a row to the question's labels. The shares add up to 1."""
        links = [
            lambda known: self._nodes(known, job),
            self._rack,
            lambda known: self._jobs(known, when),
            self._accounts,
            lambda known: self._state(known, when),
        ]
        paths = [(keys, 1.0)]
        for link in links:
            paths = [
                (known | more, share * part)
                for known, share in paths
                for more, part in link(known) or [({}, 1.0)]
            ]
        return paths

    def group(self, known: Keys, stamp: int | None) -> Group | None:
        """The answer row at the end of a path, or None if the path is left out."""
        if not all(test.accepts_label(known.get(test.name)) for test in self.question.label_tests):
            return None
        group = tuple(stamp if name == "time" else known.get(name) for name in self.question.by)
        return group if self.question.unmatched or None not in group else None

    def shares(
        self, keys: Keys, when: float | None, stamp: int | None, job: Job | None = None
    ) -> dict[Group, float]:
        """Filters come after the division, so they never change a share."""
        shares = defaultdict(float)
        for known, share in self.paths(keys, when, job):
            if (group := self.group(known, stamp)) is not None:
                shares[group] += share
        return shares

    def _nodes(self, known: Keys, job: Job | None) -> Paths:
        if job:
            return equally("node", job.nodes)
        if "node" in known or "rack" not in known:
            return []
        layout = self.centre.rack_of
        return equally("node", [node for node in layout if layout[node] == known["rack"]])

    def _rack(self, known: Keys) -> Paths:
        rack = self.centre.rack_of.get(known.get("node"))
        return [({"rack": rack}, 1.0)] if rack else []

    def _jobs(self, known: Keys, when: float | None) -> Paths:
        if "job" in known or not self.needs_jobs:
            return []
        jobs = [job for job in self.centre.jobs if when is None or job.runs_at(when)]
        if not known:  # the weather
            return [(job.labels, 1 / len(jobs)) for job in jobs]
        jobs = [job for job in jobs if known.get("node") in job.nodes]
        weights = [job.cores_per_node for job in jobs]
        if None in weights:
            weights = [1] * len(jobs)
        return [(j.labels, weight / sum(weights)) for j, weight in zip(jobs, weights, strict=True)]

    def _accounts(self, known: Keys) -> Paths:
        return equally("account", self.centre.accounts_of.get(known.get("user"), []))

    def _state(self, known: Keys, when: float | None) -> Paths:
        curve = self.states.get(known.get("node"))
        if not curve or when is None:
            return []
        return [({"node_state": label_at(curve, when, self.state_window)}, 1.0)]
