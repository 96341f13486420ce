"""What is written: a simulated cluster's metrics, shaped as LDMS's are, and two real clusters'."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

NODES = 1488
JOB_NODES = 64
START_S = 1_709_251_200  # a midnight
NAMES = [f"n{number:04}" for number in range(NODES)]
GAUGE, COUNTER = "m1", "m2"

Matrix = NDArray[np.int64]  # a row for each minute, and a column for each node


@dataclass(frozen=True)
class Cluster:
    """A third of its metrics are constants, a third slow gauges and a third counters."""

    minutes: int
    width: int

    def times_ms(self) -> Matrix:
        jitter = np.random.default_rng(0).integers(1, 40, (self.minutes, NODES))
        return (START_S + 60 * np.arange(self.minutes)[:, None]) * 1000 + jitter

    def metric(self, number: int) -> Matrix:
        random = np.random.default_rng(1 + number)
        shape = (self.minutes, NODES)
        if number % 3 == 0:
            return np.full(shape, random.choice([0, 0, 2048, 263_842_156]))
        scale = 10 ** (1 + number // 3 % 5)
        if number % 3 == 1:
            moves = random.integers(-scale, scale, shape) * (random.random(shape) < 0.3)
            return np.cumsum(moves, axis=0) + random.integers(100 * scale, 1000 * scale, NODES)
        steps = random.poisson(random.random(NODES) * scale, shape)
        return np.cumsum(steps, axis=0) + random.integers(0, 10**10, NODES)

    def frame(self) -> pl.DataFrame:
        """In order of time."""
        return pl.DataFrame(
            {
                "time": self.times_ms().ravel(),
                "node": pl.Series(NAMES).gather(np.tile(np.arange(NODES), self.minutes)),
                **{f"m{number}": self.metric(number).ravel() for number in range(self.width)},
            }
        )

    def jobs_csv(self) -> str:
        """Each hour, jobs of 64 nodes fill the cluster."""
        lines = ["job,nodes,start,end"]
        for hour in range(self.minutes // 60):
            start = START_S + 3600 * hour
            for first in range(0, NODES - JOB_NODES, JOB_NODES):
                nodes = f"n[{first:04}-{first + JOB_NODES - 1:04}]"
                lines.append(f"{job_name(hour, first)},{nodes},{start},{start + 3600}")
        return "\n".join(lines) + "\n"


def job_name(hour: int, first_node: int) -> str:
    return f"{hour + 1}{first_node:04}"


def real(path: Path) -> pl.DataFrame:
    """A file of time in seconds, node and metrics, less the rows that have no value."""
    frame = pl.read_csv(path, infer_schema_length=None)
    has_value = pl.any_horizontal(pl.exclude("time", "node").is_not_null())
    return frame.filter(has_value).with_columns(pl.col("time") * 1000)


def values_in(frame: pl.DataFrame) -> int:
    return int(frame.drop("time", "node").count().sum_horizontal().item())


def batches(frame: pl.DataFrame, rows: int) -> Iterator[bytes]:
    """Line protocol, with times in milliseconds."""
    fields = [
        pl.format(f"{name}={{}}{'i' * kind.is_integer()}", pl.col(name))
        for name, kind in frame.drop("time", "node").schema.items()
    ]
    line = pl.format(
        "ldms,host={} {} {}",
        "node",
        pl.concat_str(fields, separator=",", ignore_nulls=True),
        "time",
    )
    for part in frame.iter_slices(rows * max(1, 20_000 // rows)):
        lines = part.select(line).to_series().to_list()
        for first in range(0, len(lines), rows):
            yield "\n".join(lines[first : first + rows]).encode() + b"\n"
