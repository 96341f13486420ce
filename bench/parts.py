"""The parts of the benchmark, each of which can be run alone."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.agent import measure as measure_agent
from bench.harness import Harness
from bench.results import PEERS
from bench.workloads import HEADLINE, MONTH, WORKLOADS, Set
from tests.spark.spark_cluster import Cluster

SIZES = (2_000_000, 10_000_000, 40_000_000)
MEMORY_ROWS = 100_000_000
MEMORY_LIMIT = "1GB"
FIRST_CACHED, THEN_CACHED = "span", ("energy", "natural")  # they read the same file


@dataclass(frozen=True)
class Choice:
    """What the options select. Without `rows`, each part has its own sizes."""

    rows: Sequence[int]
    formats: Sequence[str]
    orders: Sequence[str]
    workloads: Sequence[str]
    tools: Sequence[str]
    workers: Sequence[int]

    def matrix(self) -> list[Set]:
        """The headline first, then the smallest. One hot set is enough, unless sizes are named."""
        sets = [
            Set(rows, format, order)
            for rows in self.rows or SIZES
            for format in self.formats
            for order in self.orders
            if order != "hot"
            or (format == self.formats[0] and (self.rows or rows == HEADLINE.rows))
        ]
        return sorted(sets, key=lambda each: (each != HEADLINE, each.rows))

    def sets(self, rows: int) -> list[Set]:
        return [Set(each) for each in self.rows or [rows]]


def data(harness: Harness, choice: Choice) -> None:
    """Does beforehand the slow work that is not timed."""
    for each in choice.matrix():
        harness.prepare(each.name, choice.workloads)
    for each in choice.sets(MEMORY_ROWS):
        harness.prepare(each.name, choice.workloads)
        for workload in choice.workloads:
            harness.references(each.name, workload)
    harness.prepare(MONTH)
    harness.references(MONTH, "job")


def matrix(harness: Harness, choice: Choice) -> None:
    for each in choice.matrix():
        harness.prepare(each.name, choice.workloads)
        for number, workload in enumerate(choice.workloads):
            for peer in PEERS:
                if peer in choice.tools:
                    harness.time_peer(each.name, workload, peer)
            if "racklens" in choice.tools:
                harness.time_racklens(each.name, workload)
            if "scan" in choice.tools:
                scan(harness, each.name, workload, choice.workloads[:number])


def scan(harness: Harness, set: str, workload: str, done: Sequence[str]) -> None:
    """Workloads with the same columns share one measurement."""
    for other in done:
        if WORKLOADS[other].columns == WORKLOADS[workload].columns:
            shared = harness.results.latest[set, other, "scan"]
            harness.results.save(replace(shared, workload=workload))
            return
    harness.time_peer(set, workload, "scan")


def memory(harness: Harness, choice: Choice) -> None:
    for each in choice.sets(MEMORY_ROWS):
        for workload in choice.workloads:
            harness.prepare(each.name, [workload])
            harness.time_racklens(each.name, workload, "memory", ["--memory", MEMORY_LIMIT])


def month(harness: Harness, _: Choice) -> None:
    harness.prepare(MONTH)
    job = json.loads((harness.data / MONTH / "job.json").read_text())["job"]
    question = ["power", "--by", "node", "--where", f"job={job}"]
    harness.time_racklens(MONTH, "job", "month", question)


def cache(harness: Harness, choice: Choice) -> None:
    """Each second question finds a cache that only the first has filled."""
    for parquet in choice.sets(HEADLINE.rows):
        csv = replace(parquet, format="csv")
        for each in (parquet, csv):
            harness.prepare(each.name, [FIRST_CACHED])
        for workload in THEN_CACHED:
            with tempfile.TemporaryDirectory(dir=harness.data) as folder:
                env = {"XDG_CACHE_HOME": folder}
                harness.time_racklens(csv.name, FIRST_CACHED, "cache-first", ["--cache"], env)
                harness.time_racklens(csv.name, workload, "cache-second", ["--cache"], env)
            harness.time_racklens(parquet.name, workload, "cache-peer")


def spark(harness: Harness, choice: Choice) -> None:
    """Each worker has one core. A first question warms the JVMs up, as a lasting cluster's are."""
    for workers in choice.workers:
        with (
            tempfile.TemporaryDirectory(dir=harness.data) as folder,
            Cluster(Path(folder), workers, memory_mb=4096, for_timing=True) as cluster,
        ):
            for each in choice.sets(SIZES[0]):
                harness.prepare(each.name, ["natural", *choice.workloads])
                harness.time_racklens(each.name, "natural", "spark-warm-up", cluster.flags)
                for workload in choice.workloads:
                    harness.time_racklens(each.name, workload, f"spark-{workers}", cluster.flags)


def agent(harness: Harness, _: Choice) -> None:
    measure_agent(harness)


PARTS: dict[str, Callable[[Harness, Choice], None]] = {
    part.__name__: part for part in (data, matrix, memory, month, cache, spark, agent)
}
