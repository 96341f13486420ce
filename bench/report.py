"""Writes the saved results as Markdown."""

import json
import os
import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from bench import targets
from bench.agent import CASES, INTERVAL_S
from bench.parts import FIRST_CACHED, MEMORY_LIMIT
from bench.results import PEERS, Results
from bench.workloads import FORMATS, HEADLINE, MONTH, ORDERS, WORKLOADS, Set

TITLES = {"racklens": "racklens", "duckdb": "DuckDB", "polars": "Polars", "scan": "Scan"}
WORDS = {
    "parquet": "Parquet",
    "csv": "CSV",
    "ordered": "in time order",
    "shuffled": "shuffled",
    "hot": "one hot key",
}


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing, if there are no rows."""
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    if len(lines) == 1:
        return ""
    return "\n".join([f"### {title}", "", lines[0], "|---" * len(header) + "|", *lines[1:], ""])


def describe(set: str) -> str:
    each = Set.named(set)
    return f"{each.rows / 1e6:g} million rows, {WORDS[each.format]}, {WORDS[each.order]}"


def figure(number: float | None) -> str:
    return f"{number:.2f}" if number else ""


def size(bytes: int) -> str:
    return f"{bytes / 1e6:,.{0 if bytes > 1e7 else 1}f} MB"


def cell(results: Results, set: str, workload: str, tool: str, peak: bool = False) -> str:
    if not (result := results.latest.get((set, workload, tool))):
        return ""
    if not result.usage:
        return "failed"
    return f"{result.usage.seconds:.2f} s" + (f", {size(result.usage.peak_bytes)}" if peak else "")


def machine(results: Results) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = sorted({result.version for result in results.latest.values()})
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{memory_gib:.0f} GiB. Results from: {', '.join(versions) or 'nothing yet'}.\n"
    )


def matrix(results: Results) -> Iterator[str]:
    def rank(each: Set) -> tuple[int, int, int]:
        return FORMATS.index(each.format), ORDERS.index(each.order), each.rows

    cases = results.cases("racklens", *PEERS)
    sets = [each.name for each in sorted({Set.named(set) for set, _ in cases}, key=rank)]
    yield table(
        "The faster peer's time over racklens's",
        ["Input", *WORKLOADS, "Geometric mean of the first five"],
        (
            [
                describe(set),
                *(figure(targets.speed_up(results, set, workload)) for workload in WORKLOADS),
                figure(targets.mean_speed_up(results, set)),
            ]
            for set in sets
        ),
    )
    for set in sorted(sets, key=lambda set: set != HEADLINE.name):
        yield table(
            describe(set),
            ["Workload", *TITLES.values(), "Faster peer / racklens", "racklens / scan"],
            (
                [
                    workload,
                    *(cell(results, set, workload, tool, peak=tool != "scan") for tool in TITLES),
                    figure(targets.speed_up(results, set, workload)),
                    figure(targets.over_scan(results, set, workload)),
                ]
                for workload in WORKLOADS
                if (set, workload) in cases
            ),
        )


def memory(results: Results) -> str:
    return table(
        f"With `--memory {MEMORY_LIMIT}`",
        ["Input", "Workload", "Time and peak"],
        (
            [describe(set), workload, cell(results, set, workload, "memory", peak=True)]
            for set, workload in results.cases("memory")
        ),
    )


def month(results: Results, data: Path) -> tuple[str, float | None]:
    """Also gives the bytes read over those needed."""
    usage, path = results.usage(MONTH, "job", "month"), data / MONTH / "job.json"
    if not usage or not path.exists():
        return "", None
    job = json.loads(path.read_text())
    sizes = job["total_bytes"], job["needed_bytes"], usage.read_bytes
    text = table(
        "One job in a month of files",
        ["All files", "The job log and the job's row groups", "Read", "Time"],
        [[*map(size, sizes), cell(results, MONTH, "job", "month")]],
    )
    return text, usage.read_bytes / job["needed_bytes"]


def cache(results: Results) -> str:
    return table(
        f"A second question with `--cache`, after {FIRST_CACHED}",
        [
            "Input",
            "Workload",
            "First question",
            "Second",
            "No cache",
            "Parquet",
            "Second / Parquet",
        ],
        (
            [
                describe(set),
                workload,
                cell(results, set, FIRST_CACHED, "cache-first"),
                cell(results, set, workload, "cache-second"),
                cell(results, set, workload, "racklens"),
                cell(results, Set(Set.named(set).rows).name, workload, "cache-peer"),
                figure(targets.over_parquet(results, set, workload)),
            ]
            for set, workload in results.cases("cache-second")
        ),
    )


def spark(results: Results) -> str:
    tools = sorted({tool for _, _, tool in results.latest if re.fullmatch(r"spark-\d+", tool)})
    return table(
        "On Spark, by the number of workers",
        ["Input", "Workload", "Without Spark", *(tool.removeprefix("spark-") for tool in tools)],
        (
            [describe(set), name, *(cell(results, set, name, t) for t in ("racklens", *tools))]
            for set, name in results.cases(*tools)
        ),
    )


def agent(results: Results) -> str:
    rows = []
    for set, case in results.cases("agent"):
        if not (usage := results.usage(set, case, "agent")):
            rows.append([CASES[case], "failed", "", ""])
            continue
        cpu = [f"{usage.seconds * 1000:.1f} ms", f"{usage.seconds / INTERVAL_S:.3%}"]
        memory = f"{usage.peak_bytes / 1e6:.1f} MB"
        rows.append([CASES[case], *(cpu if usage.seconds else ["", ""]), memory])
    return table("The agent", ["Node", "CPU for a sample", "Of a core", "Peak memory"], rows)


def markdown(results: Results, data: Path) -> str:
    one_job, over_needed = month(results, data)
    verdicts = map(astuple, targets.verdicts(results, over_needed))
    sections = [machine(results), *matrix(results), memory(results), one_job, cache(results)]
    sections += [spark(results), agent(results)]
    sections += [table("Targets", ["Target", "Measured", "Result"], verdicts)]
    return "\n".join(filter(None, sections))
