"""What every measurement is given, and what it gives."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.store.servers import Racklens


@dataclass(frozen=True)
class Setting:
    program: Path
    folder: Path

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    def racklens(self, folder: Path, catalog: str | None = None) -> Racklens:
        return Racklens(folder / "racklens", self.program, catalog)


@dataclass(frozen=True)
class Row:
    what: str
    figures: Sequence[str]  # racklens's, VictoriaMetrics's and InfluxDB's, as far as there are any
    ratio: str
    target: str = ""
    is_met: bool = False

    def cells(self) -> list[str]:
        verdict = self.target and f"{self.target}: {'met' if self.is_met else 'missed'}"
        return [self.what, *[*self.figures, "", "", ""][:3], self.ratio, verdict]
