"""Comparing the cells of a CSV answer with the oracle's."""

import math

from oracle.clock import parse_time
from oracle.question import Question


def read_answer(question: Question, rows: list[list[str]]) -> list[list]:
    """Gives CSV cells the types that the oracle uses."""
    parsers = [parse_time if name == "time" else str for name in question.by]
    parsers += [parse_time if value.name == "time" else float for value in question.values]
    return [
        [parse(cell) if cell else None for parse, cell in zip(parsers, row, strict=True)]
        for row in rows
    ]


def _same(got: object, expected: object, tolerance: float) -> bool:
    if isinstance(got, float) and expected is not None:
        return math.isclose(got, expected, rel_tol=tolerance, abs_tol=1e-12)
    return got == expected


def first_difference(got: list[list], expected: list[list], tolerance: float = 1e-8) -> str | None:
    sizes = f"({len(got)} rows, expected {len(expected)})"
    for number, (row, wanted) in enumerate(zip(got, expected, strict=False), 1):
        if not all(_same(a, b, tolerance) for a, b in zip(row, wanted, strict=True)):
            return f"row {number} is {row}, expected {wanted} {sizes}"
    if len(got) == len(expected):
        return None
    return f"rows end with {got[-1:]}, expected {expected[-1:]} {sizes}"
