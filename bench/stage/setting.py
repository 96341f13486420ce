"""What every part is given."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setting:
    build: Path
    folder: Path  # the part's own, empty, and removed afterwards
    scale: float
    fields: Path  # of real fields, if it exists

    @property
    def racklens(self) -> Path:
        return self.build / "racklens"

    @property
    def solver(self) -> Path:
        return self.build / "examples/stage/solver"

    def some(self, count: int) -> int:
        return max(1, round(count * self.scale))
