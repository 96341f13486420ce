"""Odd nodes.

Nodes that differ from the other nodes of their jobs, job after job. The work is then alike, so the
likely cause is the node itself: a failing fan, dry thermal paste or a wrong setting.
"""

from bisect import bisect_left
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from racklens import NoAnswerError
from racklens.modules import Column, Count, Measure, Request, Table, panel

metric = Measure("power", about="any that is sampled on nodes, such as cpu_temperature")
least_jobs = Count(3, about="in which a node must have been compared")
top = Count(10, about="how many nodes")

# Of two nodes that differ, either could be the odd one.
LEAST_NODES = 3


class Comparison(NamedTuple):
    job: str
    own: float
    others: float

    @property
    def excess(self) -> float:
        return self.own - self.others


def median_without(ordered: list[float], value: float) -> float:
    """Without making a list of the others for each node of a large job."""
    place, last = bisect_left(ordered, value), len(ordered) - 2
    return median(ordered[i + (i >= place)] for i in (last // 2, (last + 1) // 2))


def find_suspects(request: Request) -> tuple[dict[str, list[Comparison]], str | None]:
    """The oddest nodes first, each with its jobs; and the units."""
    means = request.query(request[metric].summary("mean"), by=["job", "node"])
    jobs: dict[str, dict[str, float]] = defaultdict(dict)
    for job, node, mean in means:
        if mean is not None:
            jobs[job][node] = mean

    nodes: dict[str, list[Comparison]] = defaultdict(list)
    for job, members in jobs.items():
        ordered = sorted(members.values())
        for node, mean in members.items() if len(members) >= LEAST_NODES else ():
            nodes[node].append(Comparison(job, mean, median_without(ordered, mean)))

    known = [node for node, seen in nodes.items() if len(seen) >= request[least_jobs]]
    if not known:
        raise NoAnswerError(
            f"no node was measured in {request[least_jobs]} jobs of {LEAST_NODES} nodes or more",
            hint="widen the range of time, or lower least_jobs",
        )
    known.sort(key=lambda node: -abs(median(each.excess for each in nodes[node])))
    return {node: nodes[node] for node in known[: request[top]]}, means.columns[-1].units


def difference_in(units: str | None) -> str | None:
    return {"degC": "K", "degF": "degR"}.get(units or "", units)


@panel("Nodes that differ most", chart="bars")
def nodes(request: Request) -> Table:
    """The median, over its jobs, of a node's mean less the median of the job's other nodes."""
    suspects, units = find_suspects(request)
    rows = []
    for node, seen in suspects.items():
        excess = median(each.excess for each in seen)
        agreeing = sum(each.excess * excess > 0 for each in seen)
        rows.append((node, excess, len(seen), 100 * agreeing / len(seen)))
    columns = [
        Column("node", str),
        Column("excess", float, difference_in(units)),
        Column("jobs", int),
        Column("on_that_side", float, "percent"),
    ]
    return Table(columns, rows)


@panel("Their jobs")
def evidence(request: Request) -> Table:
    """The five in which each node differed most."""
    suspects, units = find_suspects(request)
    columns = [
        Column("node", str),
        Column("job", str),
        Column("own", float, units),
        Column("others", float, units),
    ]
    rows = [
        (node, *each)
        for node, seen in suspects.items()
        for each in sorted(seen, key=lambda each: -abs(each.excess))[:5]
    ]
    return Table(columns, rows)


@panel("Over time", chart="lines")
def over_time(request: Request) -> Table:
    """A step shows when the trouble began."""
    suspects, _ = find_suspects(request)
    return request.query(
        "value=" + request[metric].summary("mean"),
        by=["time", "node"],
        where=f"node={','.join(suspects)}",
        every="auto",
    )
