"""Comparing answers, whose sums differ in the last digits with the order of the rows."""

import csv
import io
import math


def read_csv(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text)))


def _is_alike(got: str, wanted: str) -> bool:
    try:
        return got == wanted or math.isclose(float(got), float(wanted), rel_tol=1e-9, abs_tol=1e-9)
    except ValueError:
        return False


def assert_alike(got: list[list[str]], wanted: list[list[str]]) -> None:
    assert len(got) == len(wanted), f"{len(got)} rows, not {len(wanted)}: {got[:5]}, {wanted[:5]}"
    for row, other in zip(got, wanted, strict=True):
        assert len(row) == len(other) and all(map(_is_alike, row, other)), f"{row} is not {other}"
