"""What processes and folders hold, and whether that stays flat.

A gauge's level in a period is the lower quartile of its readings: a leak raises that, and a burst
of work does not. It is flat if its later level is within an allowance of its earlier one.
"""

import os
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

# By the last word of a gauge's name: a share of the earlier level, and an amount on top.
ALLOWANCES = {"MB": (0.1, 0.25), "descriptors": (0, 6), "threads": (0, 6), "files": (0.2, 6)}


def process_gauges(name: str, pid: int) -> dict[str, float]:
    """Memory is what no file backs, whether resident or swapped."""
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    if "RssAnon" not in status:
        raise ProcessLookupError(f"the {name} has ended")
    return {
        f"{name} MB": sum(int(status[key]) for key in ("RssAnon", "RssShmem", "VmSwap")) * 1.024e-3,
        f"{name} descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        f"{name} threads": int(status["Threads"]),
    }


def folder_gauges(name: str, folder: Path) -> dict[str, float]:
    return {f"{name} files": sum(len(subs) + len(files) for _, subs, files in os.walk(folder))}


@dataclass(frozen=True)
class Comparison:
    gauge: str
    earlier: float
    later: float

    @classmethod
    def of(cls, gauge: str, earlier: list[dict], later: list[dict]) -> "Comparison":
        def level(readings: list[dict]) -> float:
            return statistics.quantiles((each[gauge] for each in readings), method="inclusive")[0]

        return cls(gauge, level(earlier), level(later))

    @property
    def limit(self) -> float:
        share, amount = ALLOWANCES[self.gauge.split()[-1]]
        return self.earlier * (1 + share) + amount

    @property
    def is_flat(self) -> bool:
        return self.later <= self.limit
