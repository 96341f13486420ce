"""Compares answers: CSV files in one order, whose rows are keys and then one number."""

import csv
import math
from itertools import islice, zip_longest
from pathlib import Path

# Room for sums in another order and for differences of running totals, which reach 1e-10.
TOLERANCE = 1e-8


def agree(row: list[str], other: list[str]) -> bool:
    try:
        numbers = float(row[-1]), float(other[-1])
    except (IndexError, ValueError):
        return False
    return row[:-1] == other[:-1] and math.isclose(*numbers, rel_tol=TOLERANCE)


def disagreement(answer: Path, reference: Path) -> str | None:
    with answer.open(newline="") as ours, reference.open(newline="") as theirs:
        nothing: list[str] = []
        pairs = zip_longest(csv.reader(ours), csv.reader(theirs), fillvalue=nothing)
        rows = 0
        for rows, (row, other) in enumerate(islice(pairs, 1, None), 1):
            if not agree(row, other):
                found, wanted = (",".join(cells) or "missing" for cells in (row, other))
                return f"row {rows} is {found}, but in {reference.name} it is {wanted}"
    return None if rows else "the answer is empty"
