"""Small random centres, full of the cases that joins in time get wrong.

A centre lasts DURATION beats. Each value is in one dataset only, so every question has one plan.
Most times fall on a half beat, so that ties and exact hits are common.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from oracle.clock import parse_time
from oracle.model import SECOND, Centre, Column, Dataset, Job, Rule

DURATION = 600
NODES = ("n1", "n2", "n3", "n4", "n10", "stray")
# One node is in no rack, and one has no sensors.
RACK_OF = {"n1": "r1", "n2": "r1", "n3": "r1", "n4": "r2", "n10": "r2", "dark": "r2"}
ACCOUNTS_OF = {"ann": ["physics"], "bob": ["biology", "physics"], "cy": ["chemistry"]}
USERS = (*ACCOUNTS_OF, "guest")
APPLICATIONS = ("cfd", "md", "md2", "qcd")
STATES = ("busy", "drained", "idle")
RAPL_MODULUS = 262_144_000_000

RULES = {
    "efficiency": Rule(("rate(flop_count)", "power"), lambda flops, power: flops / power),
    "load_per_core": Rule(("load_average", "cores"), lambda load, cores: load / cores),
    "temperature_rise": Rule(("cpu_temperature", "inlet_temperature"), lambda a, b: a - b),
    "thermal_resistance": Rule(
        ("cpu_temperature", "outside_temperature", "power"), lambda a, b, power: (a - b) / power
    ),
    "flops_per_humidity": Rule(("rate(flop_count)", "humidity"), lambda a, b: a / b),
    "flops_per_joule": Rule(("rate(flop_count)", "rate(cpu_energy)"), lambda a, b: a / b),
}
VOCABULARY = {
    "dimensions": {
        "outside_temperature": {"kind": "gauge", "units": "degC"},
        "cooling_energy": {"kind": "amount", "units": "J"},
        "cooling_power": {"kind": "gauge", "units": "W", "rate_of": "cooling_energy"},
        "efficiency": {"kind": "gauge", "units": "1/J"},
        "load_per_core": {"kind": "gauge", "units": "1"},
        "temperature_rise": {"kind": "gauge", "units": "K", "difference": True},
        "thermal_resistance": {"kind": "gauge", "units": "K/W"},
        "flops_per_humidity": {"kind": "gauge", "units": "1/s"},
        "flops_per_joule": {"kind": "gauge", "units": "1/J"},
        "cost": {"kind": "amount", "units": "USD"},
    },
    "units": {"USD": "base"},
    "rules": {
        "efficiency": "rate(flop_count) / power",
        "load_per_core": "load_average / cores",
        "temperature_rise": "cpu_temperature - inlet_temperature",
        "thermal_resistance": "(cpu_temperature - outside_temperature) / power",
        "flops_per_humidity": "rate(flop_count) / humidity",
        "flops_per_joule": "rate(flop_count) / rate(cpu_energy)",
        "cost": "energy * {0.12 USD/kWh}",
    },
}


@dataclass(frozen=True)
class Shape:
    origin: str = "2024-03-01T00:00:00"
    beat: int = SECOND
    open_ends: bool = False  # a job that is still running makes unbounded answers depend on now


TEN_MINUTES = Shape()
STILL_RUNNING = Shape(open_ends=True)
FIVE_MONTHS = Shape("2023-12-01T00:00:00", 6 * 3600 * SECOND)  # a new year, and changes of clocks

Cell = Callable[[], object]  # gives one series' next cell


class Generator:
    def __init__(self, seed: object, shape: Shape):
        self.random = random.Random(seed)
        self.shape = shape
        self.origin = parse_time(shape.origin)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def at(self, beats: float) -> int:
        return self.origin + round(beats * self.shape.beat / 1000) * 1000

    def steady_clock(self, interval: int) -> list[float]:
        """Regular but for lost samples, so that its median step is beyond doubt."""
        first = self.random.randrange(interval)
        return [beats for beats in range(first, DURATION, interval) if not self.chance(0.15)]

    def rough_clock(self, interval: int) -> list[float]:
        """With jitter, repeated times, gaps, and steps of exactly and almost the window."""
        window = 2.5 * interval
        steps = [interval] * 10 + [interval - 0.5, interval + 0.5, interval + 1.5, interval / 2] * 2
        steps += [0, 0, 2 * interval, window - 0.5, window, 2 * window, 3 * window]
        beats, clock = self.random.randrange(2 * interval) / 2, []
        while beats < DURATION:
            clock.append(beats + (self.random.random() / 4 if self.chance(0.1) else 0))
            beats += self.random.choice(steps)
        return sorted(clock)

    def level(self, low: float, high: float) -> Cell:
        return lambda: None if self.chance(0.08) else round(self.random.uniform(low, high), 2)

    def counter(self, step: int, start: int = 0, wraps_at: int | None = None) -> Cell:
        count = start + self.random.randrange(wraps_at or 100 * step)

        def read() -> int | None:
            nonlocal count
            if self.chance(0.06):
                count = self.random.randrange(step)
            elif not self.chance(0.05):
                count += self.random.randrange(1, step)
            count %= wraps_at or 2**64
            return None if self.chance(0.06) else count

        return read

    def sampled(
        self,
        name: str,
        interval: int,
        members: dict[str, tuple],
        columns: list[tuple[Column, Callable[[], Cell]]],
        declared: bool = True,
    ) -> Dataset:
        rows = []
        for combination in product(*members.values()):
            keys = dict(zip(members, combination, strict=True))
            cells = {column.header: make() for column, make in columns}
            clock = self.rough_clock(interval) if declared else self.steady_clock(interval)
            for beats in clock:
                read = {header: cell() for header, cell in cells.items()}
                rows.append({"time": self.at(beats), **keys, **read})
        if self.chance(0.5):
            self.random.shuffle(rows)
        else:
            rows.sort(key=lambda row: row["time"])
        declared_interval = interval * self.shape.beat if declared else None
        described = tuple(column for column, _ in columns)
        return Dataset(name, ("time", *members), described, rows, declared_interval)

    def gauge(self, header: str, value: str, low: float, high: float, **more) -> tuple:
        return Column(header, value, **more), lambda: self.level(low, high)

    def node_datasets(self) -> list[Dataset]:
        nodes = {"node": NODES}
        bmc = [
            self.gauge("watts", "power", 100, 500),
            self.gauge("cpu1", "cpu_temperature", 40, 70, at={"socket": "1"}),
            self.gauge("cpu2", "cpu_temperature", 50, 90, at={"socket": "2"}),
        ]
        load = self.gauge("load", "load_average", 0, 3200, units="percent")
        rapl = (
            Column("rapl", "cpu_energy", "counter", "uJ", wraps_at=RAPL_MODULUS),
            lambda: self.counter(RAPL_MODULUS // 4, wraps_at=RAPL_MODULUS),
        )
        reads = self.gauge("read", "bytes_read", 1, 900, kind="amount", units="KiB")
        return [
            self.sampled("bmc", 10, nodes, bmc),
            self.sampled("load", 16, nodes, [load], declared=False),
            self.sampled("rapl", 12, nodes, [rapl]),
            self.sampled("io", 30, nodes, [reads]),
            self.states(),
        ]

    def states(self) -> Dataset:
        """Two labels at one time have no meaning, so these have no repeats."""
        rows = [
            {"time": when, "node": node, "state": self.random.choice(STATES)}
            for node in NODES[1:]
            for when in sorted({self.at(beats) for beats in self.rough_clock(20)})
        ]
        column = Column("state", "node_state", "label")
        return Dataset("states", ("time", "node"), (column,), rows, 20 * self.shape.beat)

    def cpu_datasets(self) -> list[Dataset]:
        cpus = {"node": NODES[:4], "cpu": ("0", "1")}

        def counter(name: str, start: int) -> tuple:
            return Column(name, name, "counter"), lambda: self.counter(1000, start)

        # A double cannot hold these counts, so rounding them would spoil their small steps.
        counters = [counter("flop_count", 2**53), counter("aperf", 2**63), counter("mperf", 0)]
        inventory = [
            {"node": node, "cpu": cpu, "mhz": self.random.choice((2000, 2400, 3100))}
            for node, cpu in product(*cpus.values())
        ]
        frequency = Column("mhz", "base_frequency", units="MHz")
        return [
            self.sampled("papi", 20, cpus, counters),
            Dataset("cpus", ("node", "cpu"), (frequency,), inventory),
        ]

    def room_datasets(self) -> list[Dataset]:
        racks = {"rack": ("r1", "r2")}
        sensors = racks | {"aisle": ("hot", "cold"), "height": ("top", "bottom")}
        door = [
            self.gauge("kw", "cooling_power", 1, 9, units="kW"),
            self.gauge("inlet", "inlet_temperature", 15, 25),
        ]
        weather = [
            self.gauge("outside", "outside_temperature", -5, 10),
            self.gauge("damp", "humidity", 30, 90, units="percent"),
        ]
        air = [self.gauge("temp", "temperature", 60, 110, units="degF")]
        return [
            self.sampled("air", 30, sensors, air),
            self.sampled("doors", 24, racks, door),
            self.sampled("weather", 50, {}, weather),
        ]

    def job(self, number: int) -> Job:
        """The first few are each odd in one way, and the rest are ordinary."""
        pick = self.random
        first = pick.randrange(-40, DURATION, 5) + pick.choice((0, 0, 0.5, 3))
        start, end = self.at(first), self.at(first + pick.randrange(5, 300, 5))
        submit = self.at(first - pick.randrange(100))
        nodes = tuple(pick.sample((*NODES, "dark"), pick.randint(1, 3)))
        written = None if self.chance(0.15) else pick.randrange(1, 10**6)
        cores = None if self.chance(0.2) else pick.randint(1, 64)
        match number:
            case 1:
                end = start
            case 2:
                start, end, nodes = None, None, ()
            case 3:
                start, end, submit = end, start, None
            case 4 if self.shape.open_ends:
                end, written = None, None
        labels = {
            "job": str(number),
            "application": pick.choice(APPLICATIONS),
            "user": USERS[number % len(USERS)],
        }
        return Job(labels, nodes, start, end, submit, cores, {"bytes_written": written})


def random_centre(seed: object, shape: Shape = TEN_MINUTES) -> Centre:
    generator = Generator(seed, shape)
    return Centre(
        datasets=generator.node_datasets() + generator.cpu_datasets() + generator.room_datasets(),
        jobs=[generator.job(number) for number in range(1, 17)],
        rack_of=RACK_OF,
        accounts_of=ACCOUNTS_OF,
        rules=RULES,
        rate_of={"cooling_power": "cooling_energy"},
        multiples={"cost": ("energy", 0.12 / 3.6e6)},
    )
