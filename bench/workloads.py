"""The questions that are timed, and the names of the sets of files that they are asked of."""

from dataclasses import dataclass

FORMATS = ("parquet", "csv")
ORDERS = ("ordered", "shuffled", "hot")  # a hot set is in time order too
INTERVALS_S = {"bmc": 10, "system": 10, "air": 3}


@dataclass(frozen=True)
class Set:
    """Each of its sampled datasets has `rows` rows."""

    rows: int
    format: str = "parquet"
    order: str = "ordered"

    @property
    def name(self) -> str:
        return f"{self.rows / 1e6:g}m-{self.format}-{self.order}"

    @staticmethod
    def named(name: str) -> "Set":
        size, format, order = name.split("-")
        return Set(millions(size.removesuffix("m")), format, order)


def millions(text: str) -> int:
    return round(float(text) * 1e6)


@dataclass(frozen=True)
class Workload:
    question: str
    columns: dict[str, str]  # those of each sampled dataset that the answer depends on


WORKLOADS = {
    "align": Workload(
        "cpu_share --by node", {"system": "time node cpu_watts", "bmc": "time node watts"}
    ),
    "rate": Workload("rate(bytes_read) --by node", {"system": "time node read_bytes"}),
    "span": Workload("power --by application", {"bmc": "time node watts"}),
    "energy": Workload("energy --by user", {"bmc": "time node watts"}),
    "heat": Workload("heat --by job,rack", {"air": "time rack aisle height celsius"}),
    "natural": Workload("power --by rack", {"bmc": "node watts"}),
}

HEADLINE = Set(10_000_000)
MONTH = "month"  # the name of a set that is a file a day
