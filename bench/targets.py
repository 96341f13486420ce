"""Holds the saved results against the project's targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import geometric_mean

from bench.agent import CASES, INTERVAL_S
from bench.parts import MEMORY_LIMIT, MEMORY_ROWS, SIZES
from bench.results import PEERS, Results
from bench.workloads import HEADLINE, WORKLOADS, Set

SLACK = 1.25
JOINS = ("align", "rate", "span", "energy", "heat")


@dataclass(frozen=True)
class Verdict:
    target: str
    measured: str
    outcome: str


def ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def speed_up(results: Results, set: str, workload: str) -> float | None:
    """Over the faster peer, if both have run."""
    peers = [seconds for peer in PEERS if (seconds := results.seconds(set, workload, peer))]
    faster = min(peers) if len(peers) == len(PEERS) else None
    return ratio(faster, results.seconds(set, workload, "racklens"))


def mean_speed_up(results: Results, set: str) -> float | None:
    found = [figure for workload in JOINS if (figure := speed_up(results, set, workload))]
    return geometric_mean(found) if len(found) == len(JOINS) else None


def over_scan(results: Results, set: str, workload: str) -> float | None:
    return ratio(results.seconds(set, workload, "racklens"), results.seconds(set, workload, "scan"))


def over_parquet(results: Results, set: str, workload: str) -> float | None:
    parquet = results.seconds(Set(Set.named(set).rows).name, workload, "cache-peer")
    return ratio(results.seconds(set, workload, "cache-second"), parquet)


def at_most(target: str, limit: float, figures: Mapping[str, float | None]) -> Verdict:
    """A figure is None if it failed or has not been measured, and the target is then not met."""
    known = {case: figure for case, figure in figures.items() if figure is not None}
    if not known:
        return Verdict(target, "", "not measured")
    worst = max(known, key=known.__getitem__)
    measured = f"{known[worst]:.2f}" + (f" at worst ({worst})" if len(figures) > 1 else "")
    if misses := sum(figure > limit for figure in known.values()):
        return Verdict(target, measured, f"missed in {misses} of {len(known)}")
    if len(known) < len(figures):
        return Verdict(target, measured, f"only {len(known)} of {len(figures)} measured")
    return Verdict(target, measured, "met")


def growth(results: Results, workload: str, fewer: int, more: int) -> float | None:
    before, after = (results.seconds(Set(n).name, workload, "racklens") for n in (fewer, more))
    return ratio(ratio(after, before), more / fewer)


def verdicts(results: Results, month_over_needed: float | None) -> Iterator[Verdict]:
    target = "At least 2 times the faster peer, as a geometric mean"
    if mean := mean_speed_up(results, HEADLINE.name):
        yield Verdict(target, f"{mean:.2f}", "met" if mean >= 2 else "missed")
    else:
        yield Verdict(target, "", "not measured")
    yield at_most(
        f"At most {SLACK} times the faster peer's time, on each input",
        SLACK,
        {
            f"{workload}, {set}": ratio(1, speed_up(results, set, workload))
            for set, workload in results.cases(*PEERS)
        },
    )
    yield at_most(
        "align, rate and span take at most 3 times the scan",
        3,
        {name: over_scan(results, HEADLINE.name, name) for name in ("align", "rate", "span")},
    )
    yield at_most(
        f"Linear: the time for a row grows at most {SLACK} times from one size to the next",
        SLACK,
        {
            f"{workload}, to {more // 10**6} million": growth(results, workload, fewer, more)
            for workload in WORKLOADS
            for fewer, more in pairwise(SIZES)
        },
    )
    limited = {name: results.usage(Set(MEMORY_ROWS).name, name, "memory") for name in WORKLOADS}
    yield at_most(
        f"With `--memory {MEMORY_LIMIT}`, {MEMORY_ROWS // 10**6} million rows peak under 1.5 GB",
        1.5,
        {name: usage.peak_bytes / 1e9 if usage else None for name, usage in limited.items()},
    )
    yield at_most(
        "One job in a month reads at most 2 times the job log and its row groups",
        2,
        {"job": month_over_needed},
    )
    yield at_most(
        f"A second question over cached CSV takes at most {SLACK} times Parquet's time",
        SLACK,
        {
            f"{workload}, {set}": over_parquet(results, set, workload)
            for set, workload in results.cases("cache-second")
        },
    )
    agents = {case: results.usage("agent", case, "agent") for case in CASES}
    steady = {case: use for case, use in agents.items() if case != "outage"}
    yield at_most(
        "The agent takes under 0.1% of a core",
        0.1,
        {case: 100 * use.seconds / INTERVAL_S if use else None for case, use in steady.items()},
    )
    yield at_most(
        "The agent keeps under 15 MB in memory",
        15,
        {case: use.peak_bytes / 1e6 if use else None for case, use in agents.items()},
    )
