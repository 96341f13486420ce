"""A simulated computing centre: its layout, its jobs, and its samples a block of time at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, groupby

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bench.workloads import INTERVALS_S

SEED = 1
EPOCH_S = 1_709_251_200  # 2024-03-01
NODES = 1000
NODES_IN_RACK = 20
EXCLUSIVE_NODES = 896  # the rest run several jobs at once
SLOTS_IN_SHARED_NODE = 4
HEIGHTS = ("bottom", "middle", "top")
APPLICATIONS = 40
USERS = 300

MISSED = 0.005  # of single samples
OUTAGES = 0.003  # of runs of OUTAGE_STEPS samples
OUTAGE_STEPS = 20
RESETS = 0.00005  # of a counter's steps

Integers = NDArray[np.int64]
Columns = dict[str, NDArray[np.generic]]
Random = np.random.Generator
# Gives a block's columns from its times, a row for each step and a column for each series.
Measure = Callable[[Random, Integers], Columns]


def as_time(name: str, unit_us: int) -> pl.Expr:
    return (pl.col(name) * unit_us + EPOCH_S * 1_000_000).cast(pl.Datetime("us", "UTC"))


def layout() -> pl.DataFrame:
    return pl.DataFrame(
        {
            "node": [f"node{node + 1:04}" for node in range(NODES)],
            "rack": [f"rack{node // NODES_IN_RACK + 1:02}" for node in range(NODES)],
        }
    )


def hostlist(nodes: list[int]) -> str:
    if len(nodes) == 1:
        return f"node{nodes[0] + 1:04}"
    ranges = []
    for _, members in groupby(enumerate(sorted(nodes)), lambda pair: pair[1] - pair[0]):
        run = [node + 1 for _, node in members]
        ranges.append(f"{run[0]:04}-{run[-1]:04}" if len(run) > 1 else f"{run[0]:04}")
    return f"node[{','.join(ranges)}]"


def place(free_at: NDArray[np.float64], width: int, scattered: bool) -> NDArray[np.intp]:
    """The places that are free soonest: any, or a block of neighbours."""
    if scattered:
        return np.argpartition(free_at, width)[:width]
    first = int(free_at.reshape(-1, width).max(axis=1).argmin()) * width
    return np.arange(first, first + width)


def jobs(number: int, duration_s: int) -> pl.DataFrame:
    """Schedules the jobs in arbitrary units of time, then stretches them over the duration."""
    random = np.random.default_rng([SEED, 0])
    shared_nodes = NODES - EXCLUSIVE_NODES
    nodes_free_at = np.zeros(EXCLUSIVE_NODES)
    slots_free_at = np.zeros(shared_nodes * SLOTS_IN_SHARED_NODE)
    widths = random.choice(
        [1, 2, 4, 8, 16, 32, 128], number, p=[0.6, 0.17, 0.11, 0.07, 0.035, 0.013, 0.002]
    )
    lengths = random.lognormal(0, 0.7, number)
    waits = random.exponential(0.1, number)
    rows = []
    for width, length, wait in zip(widths.tolist(), lengths, waits, strict=True):
        if width <= 2 and slots_free_at.mean() < nodes_free_at.mean():
            free_at, cores_on_node = slots_free_at, 2 ** int(random.integers(1, 5))
            places = place(free_at, width, scattered=False)
            nodes = EXCLUSIVE_NODES + places % shared_nodes
        else:
            free_at, cores_on_node = nodes_free_at, 64
            nodes = places = place(free_at, width, scattered=random.random() < 0.2)
        start = free_at[places].max() + wait
        free_at[places] = start + length * (2.5 if free_at is slots_free_at else 1)
        rows.append((hostlist(nodes.tolist()), cores_on_node * width, start, free_at[places[0]]))

    def popular(prefix: str, members: int) -> list[str]:
        return [f"{prefix}{int(members * draw**3) + 1:03}" for draw in random.random(number)]

    stretch = duration_s / float(np.median(nodes_free_at))
    return (
        pl.DataFrame(rows, ["nodes", "cores", "start", "end"], orient="row")
        .sort("start", maintain_order=True)
        .with_columns((pl.col("start", "end") * stretch).cast(pl.Int64))
        .select(
            job=pl.int_range(1_000_001, 1_000_001 + number),
            user=pl.Series(popular("user", USERS)),
            application=pl.Series(popular("app", APPLICATIONS)),
            nodes="nodes",
            cores="cores",
            start=as_time("start", 1_000_000),
            end=as_time("end", 1_000_000),
        )
    )


def gauge(random: Random, times_ms: Integers, level: float, swing: float) -> NDArray[np.float64]:
    """A slow wave with noise, which differs for each series, read to one decimal."""
    series = np.arange(times_ms.shape[1])
    wave = np.sin((times_ms / 600_000 + series).astype(np.float32))
    noise = random.random(times_ms.shape) - 0.5
    readings: NDArray[np.float64] = level + swing * (wave + noise + series % 7 / 7)
    return readings.round(1)


def measure_power() -> Measure:
    return lambda random, times_ms: {"watts": gauge(random, times_ms, 400, 120)}


def measure_system() -> Measure:
    carried: Integers | int = 0

    def measure(random: Random, times_ms: Integers) -> Columns:
        nonlocal carried
        totals = carried + random.integers(1, 2_000_000_000, times_ms.shape).cumsum(axis=0)
        lost = np.where(random.random(times_ms.shape) < RESETS, totals, 0)
        counter = totals - np.maximum.accumulate(lost, axis=0)
        carried = counter[-1]
        return {"cpu_watts": gauge(random, times_ms, 150, 50), "read_bytes": counter}

    return measure


def measure_air() -> Measure:
    def measure(random: Random, times_ms: Integers) -> Columns:
        in_hot_aisle = np.arange(times_ms.shape[1]) % 2 == 0
        return {"celsius": (gauge(random, times_ms, 20, 2) + 12 * in_hot_aisle).round(1)}

    return measure


def air_sensors() -> pl.DataFrame:
    racks = layout()["rack"].unique(maintain_order=True)
    rows = [(r, aisle, height) for r in racks for height in HEIGHTS for aisle in ("hot", "cold")]
    return pl.DataFrame(rows, ["rack", "aisle", "height"], orient="row")


@dataclass(frozen=True)
class Sampler:
    """A sampled dataset. Each of SAMPLERS gives ROWS_PER_SECOND, less what it misses."""

    seed: int
    interval_s: int
    series: Callable[[], pl.DataFrame]
    measure: Callable[[], Measure]


ROWS_PER_SECOND = 100
SAMPLERS = {
    "bmc": Sampler(1, INTERVALS_S["bmc"], lambda: layout().select("node"), measure_power),
    "system": Sampler(2, INTERVALS_S["system"], lambda: layout().select("node"), measure_system),
    "air": Sampler(3, INTERVALS_S["air"], air_sensors, measure_air),
}


def clocked(
    random: Random, measure: Measure, series: Integers, step_ms: int, block_s: int
) -> Iterator[pl.DataFrame]:
    """Each series has its own phase, and jitters by 5% of a step without leaving that step."""
    phases = random.uniform(0.05, 0.85, len(series))
    steps = block_s * 1000 // step_ms
    shape = (steps, len(series))
    for block in count():
        offsets = (phases + random.random(shape) * 0.1) * step_ms
        times_ms = (block * steps + np.arange(steps))[:, None] * step_ms + offsets.astype(np.int64)
        down = random.random((steps // OUTAGE_STEPS + 1, len(series))) < OUTAGES
        kept = ~down.repeat(OUTAGE_STEPS, axis=0)[:steps] & (random.random(shape) >= MISSED)
        columns: Columns = {"time": times_ms, "series": np.broadcast_to(series, shape)}
        columns |= measure(random, times_ms)
        yield pl.DataFrame({name: column[kept] for name, column in columns.items()})


def samples(sampler: Sampler, block_s: int, hot: bool = False) -> Iterator[pl.DataFrame]:
    """Blocks in time order, without end. If hot, the first series has a third of the rows."""
    random = np.random.default_rng([SEED, sampler.seed])
    names = sampler.series()
    series = np.arange(len(names))
    clocks = [(series[1:] if hot else series, sampler.interval_s * 1000)]
    if hot:
        clocks.append((series[:1], 2000 // ROWS_PER_SECOND))
    streams = [clocked(random, sampler.measure(), *clock, block_s) for clock in clocks]
    for parts in zip(*streams, strict=True):
        block = pl.concat(parts).sort("time", maintain_order=True)
        yield pl.concat(
            [
                block.select(as_time("time", 1000)),
                names[block["series"]],
                block.drop("time", "series"),
            ],
            how="horizontal",
        )
