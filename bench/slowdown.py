"""How much longer one thing takes than another, from noisy pairs of runs."""

import math
import statistics
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Slowdown:
    """The median of the pairs. Given six or more, its interval is 95% sure, by the sign test."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, pairs: list[float]) -> Self:
        count, ranked, outside = len(pairs), sorted(pairs), 0
        while sum(math.comb(count, k) for k in range(outside + 2)) / 2**count <= 0.025:
            outside += 1
        return cls(ranked[outside], statistics.median(ranked), ranked[-1 - outside])

    def __str__(self) -> str:
        return f"{self.median:+.1%} ({self.low:+.1%} to {self.high:+.1%})"
