"""Markdown tables of figures beside their targets, printed as they are measured."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bench.process import Failure


@dataclass(frozen=True)
class Row:
    what: str
    figures: Sequence[str]  # for three columns, of which racklens's is the first
    ratio: str
    target: str = ""
    is_met: bool = False

    def cells(self) -> list[str]:
        verdict = self.target and f"{self.target}: {'met' if self.is_met else 'missed'}"
        return [self.what, *[*self.figures, "", "", ""][:3], self.ratio, verdict]


def print_row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(header: Sequence[str]) -> None:
    print_row(header)
    print("|---" * len(header) + "|", flush=True)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table of any shape, with a blank line after it."""
    print_header(header)
    for row in rows:
        print_row(row)
    print()


def print_table(header: Sequence[str], parts: Mapping[str, Iterable[Row]]) -> int:
    """Goes on after a part fails, and gives the exit status."""
    print_header(header)
    status = 0
    for name, rows in parts.items():
        try:
            for row in rows:
                print_row(row.cells())
        except Failure as failure:
            print(f"failed: {name}: {failure}", file=sys.stderr)
            status = 1
    return status
